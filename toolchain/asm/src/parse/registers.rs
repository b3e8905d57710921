//! Names that could be a register or a symbol.
//!
//! Words such as `alt` and `fly` spell pointers. A symbol of the file hides such a pointer, unless
//! that is a published one. Any other register wins, with a warning.

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_diagnostics::{Diagnostic, Span};
use sd8516_isa::Reg;

use crate::Unit;
use crate::unit::Definition;

const PUBLISHED_POINTERS: [&str; 8] = ["BLX", "ELM", "ELD", "ELX", "FLD", "FLM", "GLD", "GLK"];

pub fn can_be_hidden(name: &str) -> bool {
    matches!(Reg::parse(name), Some(Reg::Far { .. }))
        && !PUBLISHED_POINTERS.iter().any(|pointer| pointer.eq_ignore_ascii_case(name))
}

/// Whether a compiler writes a register so. Its symbol of that name must not be taken for it.
pub fn is_printed_register(name: &str) -> bool {
    Reg::parse(name).is_some_and(|reg| reg.to_string() == name)
}

#[derive(Default)]
pub struct RegisterNames {
    /// Those that are defined as symbols.
    symbols: FxHashSet<String>,
    /// Where each was first read as a register.
    uses: FxHashMap<String, Span>,
}

impl RegisterNames {
    pub fn of(unit: &Unit) -> Self {
        let mut names = Self::default();
        for entry in &unit.entries {
            let is_defined =
                !entry.name.is_empty() && !matches!(entry.definition, Definition::None);
            if is_defined && !is_printed_register(&entry.name) {
                names.define(&entry.name);
            }
        }
        names
    }

    pub fn define(&mut self, name: &str) {
        if Reg::parse(name).is_some() {
            self.symbols.insert(name.to_owned());
        }
    }

    /// The register that a bare name stands for.
    pub fn read(&mut self, name: &str, span: Span) -> Option<Reg> {
        let reg = Reg::parse(name)?;
        if self.symbols.contains(name) && can_be_hidden(name) {
            return None;
        }
        if !self.uses.contains_key(name) {
            self.uses.insert(name.to_owned(), span);
        }
        Some(reg)
    }

    /// A register in an address, and whether `.S` asks for its sign.
    pub fn read_index(&mut self, name: &str, span: Span) -> Option<(Reg, bool)> {
        let stem = name.strip_suffix(".S").or(name.strip_suffix(".s"));
        Some((self.read(stem.unwrap_or(name), span)?, stem.is_some()))
    }

    /// Whether a name was read as a register before the symbol that hides it was defined.
    pub fn were_misread(&self) -> bool {
        self.symbols.iter().any(|name| can_be_hidden(name) && self.uses.contains_key(name))
    }

    pub fn learn_symbols(&mut self, earlier: Self) {
        self.symbols.extend(earlier.symbols);
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let mut clashes: Vec<_> =
            self.symbols.iter().filter_map(|name| self.uses.get_key_value(name)).collect();
        clashes.sort_by_key(|(_, span)| span.start);
        clashes.into_iter().map(|(name, &span)| {
            Diagnostic::warning(
                span,
                format!("'{name}' is the register here; write '@{name}' for the symbol"),
            )
        })
    }
}
