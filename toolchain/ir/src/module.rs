//! Modules: the functions, variables and aliases of a translation unit or a whole program.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashSet;

use crate::debug::ModuleDebug;
use crate::{Function, Inst, Loc, SymbolId, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    /// Seen only in this module: C's `static`, and string literals.
    Private,
    #[default]
    External,
    /// A definition that another may replace, or a declaration that is null if nothing defines it.
    Weak,
    /// A zeroed variable that merges with others of its name.
    Common,
    /// One of several equivalent definitions (C++'s inline functions). It may be inlined, and is
    /// emitted as a weak symbol.
    LinkOnce,
    /// A body that may be inlined but is never emitted: C's `inline` without `extern`.
    AvailableExternally,
}

/// The four bytes at `offset` hold a symbol's address plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub offset: u32,
    pub symbol: SymbolId,
    pub addend: i32,
}

/// A variable's first contents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Data {
    /// Zeros follow, up to the variable's size. The bytes under a relocation are zero.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
}

impl Data {
    /// Up to eight bytes, as a number.
    pub fn bits_at(&self, offset: u32, len: u32) -> u64 {
        let stored = self.bytes.iter().skip(offset as usize).take(len as usize);
        stored.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    pub fn is_zero(&self) -> bool {
        self.relocations.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    pub size: u32,
    /// Never written.
    pub constant: bool,
    /// `None` in a declaration.
    pub data: Option<Data>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    Function(Box<Function>),
    Variable(Variable),
    /// Another name for a symbol that this module defines.
    Alias(SymbolId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// Unique in its module.
    pub name: String,
    pub linkage: Linkage,
    pub definition: Definition,
    pub align: u32,
    pub section: Option<String>,
    /// Kept even if nothing refers to it.
    pub used: bool,
    /// Its address does not matter, so it may merge with an equal constant.
    pub unnamed_address: bool,
    pub loc: Loc,
    /// An index into [`ModuleDebug::globals`].
    pub global: Option<u32>,
}

impl Symbol {
    pub fn new(name: impl Into<String>, linkage: Linkage, definition: Definition) -> Self {
        let (name, loc) = (name.into(), Loc::default());
        Symbol {
            name,
            linkage,
            definition,
            align: 1,
            section: None,
            used: false,
            unnamed_address: false,
            loc,
            global: None,
        }
    }

    pub fn function(&self) -> Option<&Function> {
        if let Definition::Function(function) = &self.definition { Some(function) } else { None }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        if let Definition::Function(function) = &mut self.definition {
            Some(function)
        } else {
            None
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let Definition::Variable(variable) = &self.definition { Some(variable) } else { None }
    }

    /// Whether it is a variable that nothing may write.
    pub fn is_constant(&self) -> bool {
        self.variable().is_some_and(|variable| variable.constant)
    }

    pub fn is_declaration(&self) -> bool {
        match &self.definition {
            Definition::Function(function) => function.is_declaration(),
            Definition::Variable(variable) => variable.data.is_none(),
            Definition::Alias(_) => false,
        }
    }

    /// Visits each symbol that this one's definition refers to.
    pub fn for_each_reference(&self, mut visit: impl FnMut(SymbolId)) {
        match &self.definition {
            Definition::Function(function) => function.for_each_use(|value| {
                if let Inst::Symbol(symbol, _) = function[value].inst {
                    visit(symbol);
                }
            }),
            Definition::Variable(variable) => {
                variable
                    .data
                    .iter()
                    .flat_map(|data| &data.relocations)
                    .for_each(|relocation| visit(relocation.symbol));
            }
            Definition::Alias(target) => visit(*target),
        }
    }

    pub fn rename_references(&mut self, mut rename: impl FnMut(SymbolId) -> SymbolId) {
        match &mut self.definition {
            Definition::Function(function) => function.rename_symbols(rename),
            Definition::Variable(variable) => {
                for relocation in variable.data.iter_mut().flat_map(|data| &mut data.relocations) {
                    relocation.symbol = rename(relocation.symbol);
                }
            }
            Definition::Alias(target) => *target = rename(*target),
        }
    }

    /// Whether the code generator emits it.
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    /// Whether the definition here is sure to behave as the one that the program ends up with.
    pub fn is_final(&self) -> bool {
        !self.is_declaration() && !matches!(self.linkage, Linkage::Weak | Linkage::Common)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    /// The main source file, for messages.
    pub name: String,
    pub symbols: Table<SymbolId, Symbol>,
    /// The source files that [`Loc`]s refer to.
    pub files: Vec<String>,
    /// `asm("...")` outside any function.
    pub assembly: Vec<String>,
    pub debug: ModuleDebug,
}

impl Module {
    pub fn add(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol)
    }

    /// Looks through all symbols; keep a map of your own to find many.
    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.symbols.entries().find(|(_, symbol)| symbol.name == name).map(|(id, _)| id)
    }

    /// Every word of the module's assembly text: these may name symbols, unseen by the optimiser.
    pub fn assembly_words(&self) -> FxHashSet<&str> {
        let nodes = self.bodies().flat_map(|(_, function)| function.values.iter());
        let inline = nodes.filter_map(|node| {
            if let Inst::Asm(asm) = &node.inst { Some(&asm.template) } else { None }
        });
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
        self.assembly.iter().chain(inline).flat_map(|text| text.split(is_separator)).collect()
    }

    /// Declares that this module is the whole program, but for the names that `is_wanted` outside it.
    /// Every other definition becomes private, which frees the optimiser to change or drop it.
    pub fn internalise(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for symbol in
            self.symbols.iter_mut().filter(|symbol| symbol.is_emitted() && !is_wanted(&symbol.name))
        {
            symbol.linkage = Linkage::Private;
        }
    }

    /// The functions that have a body.
    pub fn bodies(&self) -> impl Iterator<Item = (SymbolId, &Function)> {
        self.symbols.entries().filter_map(|(id, symbol)| {
            Some((id, symbol.function().filter(|f| !f.is_declaration())?))
        })
    }
}

impl Index<SymbolId> for Module {
    type Output = Symbol;
    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id]
    }
}

impl IndexMut<SymbolId> for Module {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id]
    }
}
