//! Passes that look across functions. They do most when the module is a whole program, and so nearly
//! every symbol is private.

pub mod arguments;
pub mod callbacks;
pub mod effects;
pub mod globals;
pub mod inline;
pub mod library;
pub mod merge;
pub mod prune;
pub mod structs;
pub mod tables;

use std::hash::BuildHasher;

use sd8516_ir::{Data, Definition, Linkage, Module, Symbol, SymbolId, Variable};

/// Adds a private constant. Its name is made of its number and a hash of its contents, so that it
/// cannot meet that of another made earlier, perhaps in another module.
fn add_constant(module: &mut Module, kind: &str, size: u32, data: Data) -> SymbolId {
    let salt = (&data, module.symbols.last().map(|symbol| &symbol.name));
    let name = format!(
        ".{kind}.{}.{:08x}",
        module.symbols.len(),
        rustc_hash::FxBuildHasher.hash_one(salt) as u32
    );
    let mut symbol = Symbol::new(
        name,
        Linkage::Private,
        Definition::Variable(Variable { size, constant: true, data: Some(data) }),
    );
    symbol.unnamed_address = true;
    module.add(symbol)
}
