//! The IR's text form, which is LLVM's.
//!
//! The printer writes what `opt` accepts. The reader takes that back, and also what `opt` and `clang`
//! make for any little-endian target with 32-bit pointers. On the way in it splits aggregates into
//! scalars, keeps integers of odd widths zero-extended in the next wider type, and turns element
//! addresses into byte offsets under the module's own data layout.

mod asm;
mod body;
mod calls;
mod check;
mod constants;
mod foreign;
mod integers;
mod intrinsics;
mod lexer;
mod print;
mod print_function;
mod reader;
mod types;

use std::fmt;

pub use check::check;
pub use print::{print, print_symbol};

use crate::{Attributes, Linkage, Module};

/// Why a text was refused. Lines and columns count from 1; line 0 means the module as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;

/// Reads and verifies a module. `name` is the file that source locations will name.
pub fn parse(name: &str, text: &str) -> Result<Module> {
    let module = reader::read(name, text.strip_prefix('\u{feff}').unwrap_or(text))?;
    crate::verify(&module).map_err(|message| Error { line: 0, column: 0, message })?;
    Ok(module)
}

/// LLVM's words for linkages. The first for each is the one that is printed.
const LINKAGES: &[(&str, Linkage)] = &[
    ("internal", Linkage::Private),
    ("private", Linkage::Private),
    ("external", Linkage::External),
    ("appending", Linkage::External),
    ("weak", Linkage::Weak),
    ("extern_weak", Linkage::Weak),
    ("linkonce", Linkage::Weak),
    ("common", Linkage::Common),
    ("linkonce_odr", Linkage::LinkOnce),
    ("weak_odr", Linkage::LinkOnce),
    ("available_externally", Linkage::AvailableExternally),
];

const ATTRIBUTES: &[(&str, Attributes)] = &[
    ("noinline", Attributes::NO_INLINE),
    ("alwaysinline", Attributes::ALWAYS_INLINE),
    ("inlinehint", Attributes::INLINE_HINT),
    ("noreturn", Attributes::NO_RETURN),
    ("returns_twice", Attributes::RETURNS_TWICE),
    ("naked", Attributes::NAKED),
    ("cold", Attributes::COLD),
    ("\"interrupt\"", Attributes::INTERRUPT),
];
