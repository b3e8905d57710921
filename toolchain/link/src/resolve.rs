//! Decides which definition each name means, and takes from libraries what is still missing.
//!
//! The order of libraries matters only where two define the same name. The user's own definitions beat theirs.

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_object::{Archive, Binding, Detail, Object, Place, Relocation, Section, Symbol};

use crate::{Error, Meaning, Options};

pub struct Library<'a> {
    pub name: String,
    pub archive: Archive<'a>,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: String,
    pub object: Object,
    /// For a library member: the symbol that it was taken for.
    pub taken: Option<String>,
}

impl Module {
    pub fn new(name: impl Into<String>, object: Object) -> Self {
        Self { name: name.into(), object, taken: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SymbolId {
    pub module: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SectionId {
    pub module: usize,
    pub index: usize,
}

impl SectionId {
    /// The symbol that one of this section's relocations names.
    pub fn symbol_of(self, relocation: &Relocation) -> SymbolId {
        SymbolId { module: self.module, index: relocation.symbol as usize }
    }
}

/// Of two definitions of a name, the stronger wins, or else the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Weak,
    Library,
    Common,
    Strong,
}

pub struct Linker {
    /// The user's objects, then the library members that they need.
    pub modules: Vec<Module>,
    pub(crate) globals: FxHashMap<String, SymbolId>,
    /// The labels of files that declare no globals.
    pub(crate) implicit: FxHashMap<String, Vec<SymbolId>>,
}

/// A module that defines each number, and asks for each symbol that is to get another name.
fn defining(definitions: &[(String, Meaning)]) -> Option<Module> {
    let symbol = |(defined, meaning): &(String, Meaning)| {
        let (name, place) = match meaning {
            Meaning::Number(value) => (defined.clone(), Place::Absolute(*value)),
            Meaning::Alias(other, _) => (other.clone(), Place::Undefined),
        };
        Symbol { name, binding: Binding::Global, place, ..Symbol::default() }
    };
    let object = Object { symbols: definitions.iter().map(symbol).collect(), ..Object::default() };
    (!definitions.is_empty()).then(|| Module::new("--defsym", object))
}

impl Linker {
    /// The first step of a link. What is still undefined is no error yet: it may turn out to be unused.
    pub fn resolve(
        objects: Vec<Module>,
        libraries: &[Library<'_>],
        options: &Options,
        detail: Detail,
    ) -> Result<Self, Vec<Error>> {
        let mut linker = Self {
            modules: Vec::new(),
            globals: FxHashMap::default(),
            implicit: FxHashMap::default(),
        };
        let duplicates: Vec<_> = objects
            .into_iter()
            .chain(defining(&options.definitions))
            .flat_map(|module| linker.add(module))
            .collect();
        if !duplicates.is_empty() {
            return Err(duplicates);
        }
        let mut taken = FxHashSet::default();
        let mut wanted: Vec<String> =
            options.entry.iter().chain(&options.required).cloned().collect();
        for index in 0.. {
            for name in wanted {
                linker.take(name, libraries, detail, &mut taken).map_err(|error| vec![error])?;
            }
            let Some(module) = linker.modules.get(index) else { break };
            let missing = module.object.symbols.iter().filter(|symbol| {
                (symbol.place, symbol.binding) == (Place::Undefined, Binding::Global)
            });
            wanted = missing.map(|symbol| symbol.name.clone()).collect();
        }
        for (name, meaning) in &options.definitions {
            let Meaning::Alias(other, distance) = meaning else { continue };
            let label = || linker.implicit.get(other)?.first();
            let Some(&id) = linker.globals.get(other).or_else(label) else {
                return Err(vec![Error::new(format!(
                    "undefined symbol '{other}', wanted by --defsym"
                ))]);
            };
            let id = linker.symbol_past(id, *distance, name).ok_or_else(|| {
                vec![Error::new(format!(
                    "--defsym: {other}{distance:+} is outside the section of '{other}'"
                ))]
            })?;
            linker.globals.insert(name.clone(), id);
        }
        Ok(linker)
    }

    /// A symbol that lies `distance` bytes after another.
    fn symbol_past(&mut self, id: SymbolId, distance: i32, name: &str) -> Option<SymbolId> {
        let object = &mut self.modules[id.module].object;
        let place = match object.symbols[id.index].place {
            _ if distance == 0 => return Some(id),
            Place::Absolute(value) => Place::Absolute(value.wrapping_add_signed(distance)),
            Place::Section { section, offset } => {
                let offset = offset.checked_add_signed(distance)?;
                // An object that is only an outline has no sections.
                let fits = object.sections.get(section as usize).is_none_or(|it| offset <= it.size);
                fits.then_some(Place::Section { section, offset })?
            }
            _ => return None,
        };
        object.symbols.push(Symbol {
            name: name.into(),
            binding: Binding::Global,
            place,
            ..Symbol::default()
        });
        Some(SymbolId { index: object.symbols.len() - 1, ..id })
    }

    fn take(
        &mut self,
        name: String,
        libraries: &[Library<'_>],
        detail: Detail,
        taken: &mut FxHashSet<(usize, u64)>,
    ) -> Result<(), Error> {
        if self.globals.contains_key(&name) {
            return Ok(());
        }
        let found = libraries
            .iter()
            .enumerate()
            .find_map(|(index, library)| Some((index, library.archive.find(&name)?)));
        if let Some((index, member)) = found.filter(|&found| taken.insert(found)) {
            let library = &libraries[index];
            let (member, object) = library
                .archive
                .member(member, detail)
                .map_err(|error| Error::new(format!("{}: {error}", library.name)))?;
            self.add(Module {
                name: format!("{}({member})", library.name),
                object,
                taken: Some(name),
            });
        }
        Ok(())
    }

    /// Returns the clashes.
    pub(crate) fn add(&mut self, module: Module) -> Vec<Error> {
        let (count, in_library) = (module.object.symbols.len(), module.taken.is_some());
        let module = {
            self.modules.push(module);
            self.modules.len() - 1
        };
        let mut clashes = Vec::new();
        for id in (0..count).map(|index| SymbolId { module, index }) {
            let symbol = &self.modules[module].object.symbols[id.index];
            if symbol.binding == Binding::Local || symbol.place == Place::Undefined {
                continue;
            } else if symbol.binding == Binding::Implicit && !in_library {
                self.implicit.entry(symbol.name.clone()).or_default().push(id);
                continue;
            }
            match self.globals.get(&symbol.name).copied() {
                Some(old)
                    if self.strength(old) == Strength::Strong
                        && self.strength(id) == Strength::Strong =>
                {
                    clashes.push(self.clash(old, id));
                }
                Some(old) if self.strength(old) >= self.strength(id) => {}
                _ => drop(self.globals.insert(symbol.name.clone(), id)),
            }
        }
        clashes
    }

    fn strength(&self, id: SymbolId) -> Strength {
        let symbol = self.symbol(id);
        match (symbol.binding, symbol.place) {
            (Binding::Weak | Binding::Implicit, _) => Strength::Weak,
            (_, Place::Common { .. }) => Strength::Common,
            _ if self.modules[id.module].taken.is_some() => Strength::Library,
            _ => Strength::Strong,
        }
    }

    pub(crate) fn clash(&self, first: SymbolId, second: SymbolId) -> Error {
        let (one, other) = (&self.modules[first.module].name, &self.modules[second.module].name);
        let message =
            format!("'{}' is defined twice, in {one} and in {other}", self.symbol(first).name);
        let note = self.error_at_symbol(first, "the first definition is here".to_owned());
        let error = self.error_at_symbol(second, message);
        if note.at.is_some() { error.with_note(note) } else { error }
    }

    /// The definitions that a symbol may stand for. More than one is an ambiguity.
    pub(crate) fn meanings<'a>(&'a self, id: &'a SymbolId) -> &'a [SymbolId] {
        let symbol = self.symbol(*id);
        if matches!(symbol.binding, Binding::Local | Binding::Implicit) {
            return std::slice::from_ref(id);
        }
        let labels = || self.implicit.get(&symbol.name).map(Vec::as_slice);
        match self.globals.get(&symbol.name) {
            // A label overrides a library's name for the user's files, but not for the library itself.
            Some(global)
                if self.modules[global.module].taken.is_some()
                    && self.modules[id.module].taken.is_none() =>
            {
                labels().unwrap_or(std::slice::from_ref(global))
            }
            Some(global) => std::slice::from_ref(global),
            None => labels().unwrap_or_default(),
        }
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.modules[id.module].object.symbols[id.index]
    }

    pub(crate) fn section(&self, id: SectionId) -> &Section {
        &self.modules[id.module].object.sections[id.index]
    }

    pub(crate) fn section_of(&self, id: SymbolId) -> Option<SectionId> {
        let Place::Section { section, .. } = self.symbol(id).place else { return None };
        Some(SectionId { module: id.module, index: section as usize })
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = SectionId> {
        let counts = self.modules.iter().map(|module| module.object.sections.len()).enumerate();
        counts.flat_map(|(module, count)| (0..count).map(move |index| SectionId { module, index }))
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        let counts = self.modules.iter().map(|module| module.object.symbols.len()).enumerate();
        counts.flat_map(|(module, count)| (0..count).map(move |index| SymbolId { module, index }))
    }

    /// A value for each section, indexed by module and then section.
    pub(crate) fn per_section<T: Clone>(&self, value: T) -> Vec<Vec<T>> {
        self.modules
            .iter()
            .map(|module| vec![value.clone(); module.object.sections.len()])
            .collect()
    }
}
