//! Finds the sections that the program can reach, and the undefined names that those use.

use rustc_hash::FxHashSet;
use sd8516_diagnostics::did_you_mean;
use sd8516_object::{Binding, Part, Relocation};

use crate::resolve::{Linker, SectionId, SymbolId};
use crate::synthetic::list_of;
use crate::{Error, Options};

const MOST_ERRORS: usize = 20;

/// A section that goes into the program.
#[derive(Clone, Copy)]
pub(crate) struct Live {
    pub id: SectionId,
    /// It asks for bank 0, or a 16-bit field holds its address.
    pub near: bool,
}

impl Linker {
    /// Without an `entry` the program is bare assembly, and all that the user wrote by hand is kept.
    pub(crate) fn collect(
        &self,
        entry: Option<SymbolId>,
        options: &Options,
    ) -> Result<Vec<Live>, Vec<Error>> {
        let is_root = |id: &SectionId| {
            let (module, section) = (&self.modules[id.module], self.section(*id));
            let by_hand = module.taken.is_none()
                && !module.object.compiled
                && id.module + 1 < self.modules.len();
            section.keep
                || section.address.is_some()
                || list_of(section).is_some()
                || (by_hand && entry.is_none())
        };
        let required = options.required.iter().filter_map(|name| self.globals.get(name).copied());
        let mut pending: Vec<_> = self.sections().filter(is_root).collect();
        pending.extend(entry.into_iter().chain(required).filter_map(|id| self.section_of(id)));
        pending.reverse();

        let (mut live, mut near) = (self.per_section(false), self.per_section(false));
        let (mut errors, mut reported) = (Vec::new(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut live[id.module][id.index], true) {
                continue;
            }
            for relocation in &self.section(id).relocations {
                let wanted = id.symbol_of(relocation);
                let symbol = self.symbol(wanted);
                match *self.meanings(&wanted) {
                    [found] if self.hides_library_from_c(wanted, found) => {
                        if errors.len() < MOST_ERRORS && reported.insert(&symbol.name) {
                            let message = format!(
                                "C uses '{0}', which is both this label and a library's; write '.global {0}' to replace the library's, or '.local {0}' not to",
                                symbol.name
                            );
                            errors.push(self.error_at_symbol(found, message));
                        }
                    }
                    [found] => {
                        let Some(target) = self.section_of(found) else { continue };
                        near[target.module][target.index] |=
                            relocation.part == Part::Whole && relocation.width <= 2;
                        pending.push(target);
                    }
                    [] if symbol.binding == Binding::Weak => {}
                    _ if errors.len() == MOST_ERRORS || !reported.insert(&symbol.name) => {}
                    [] => errors.push(self.undefined(id, relocation, &symbol.name)),
                    [first, second, ..] => errors.push(self.clash(first, second)),
                }
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let kept = self.sections().filter(|id| live[id.module][id.index]);
        Ok(kept
            .map(|id| Live { id, near: near[id.module][id.index] || self.section(id).near })
            .collect())
    }

    /// A label such as `exit:` may have nothing to do with the function that C means.
    fn hides_library_from_c(&self, wanted: SymbolId, found: SymbolId) -> bool {
        let symbol = self.symbol(found);
        let is_undeclared =
            symbol.binding == Binding::Implicit && self.modules[found.module].taken.is_none();
        is_undeclared
            && self.modules[wanted.module].object.compiled
            && self.globals.contains_key(&symbol.name)
    }

    fn undefined(&self, user: SectionId, relocation: &Relocation, name: &str) -> Error {
        if name == "main"
            && self.modules[user.module].object.exports().any(|s| s.name == crate::START_SYMBOL)
        {
            return Error::new(
                "undefined symbol 'main': a C program starts there, but no file defines it",
            );
        }
        let defined = || {
            self.symbols().filter(|&id| self.symbol(id).place != sd8516_object::Place::Undefined)
        };
        let visible = defined()
            .filter(|&id| id.module == user.module || self.symbol(id).binding != Binding::Local);
        let hint = if let Some(hidden) = defined().find(|&id| self.symbol(id).name == name) {
            format!("; {} has one, but keeps it private", self.modules[hidden.module].name)
        } else {
            let near = did_you_mean(name, visible.map(|id| self.symbol(id).name.as_str()));
            near.map_or(String::new(), |near| format!("; did you mean '{near}'?"))
        };
        let message = format!(
            "undefined symbol '{name}', wanted by {}{hint}",
            self.describe(user, relocation.offset)
        );
        self.error_at(user, relocation.offset, name, message)
    }
}
