//! Joins modules into one, resolving symbols by name as the linker would.

mod calls;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Definition, Linkage, Loc, Module, Symbol, SymbolId, Table};

/// Why modules cannot be joined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkError {
    pub message: String,
    /// The symbol at fault, and the file and line that name it. The line is 0 if it is not known.
    pub name: String,
    pub file: String,
    pub line: u32,
}

/// Fails if a name has two strong definitions, or a call does not suit the function that it reaches.
pub fn link(modules: Vec<Module>) -> Result<Module, LinkError> {
    let mut linker = Linker::default();
    linker.program.name = modules.first().map(|module| module.name.clone()).unwrap_or_default();
    for module in modules {
        linker.add(module)?;
    }
    linker.rename_private_symbols()?;
    calls::check_and_adapt(&mut linker.program, &linker.origins)?;
    Ok(linker.program)
}

#[derive(Default)]
struct Linker {
    program: Module,
    public: FxHashMap<String, SymbolId>,
    files: FxHashMap<String, u16>,
    origins: Origins,
    /// Private symbols that assembly text names, so that they cannot be renamed.
    pinned: Vec<SymbolId>,
}

/// Which module each symbol of the program came from.
#[derive(Default)]
struct Origins {
    modules: Table<SymbolId, usize>,
    names: Vec<String>,
}

impl Origins {
    fn file_and_line<'a>(
        &'a self,
        program: &'a Module,
        symbol: SymbolId,
        loc: Loc,
    ) -> (&'a str, u32) {
        match program.files.get(usize::from(loc.file)) {
            Some(file) if loc.line != 0 => (file, loc.line),
            _ => (&self.names[self.modules[symbol]], 0),
        }
    }

    fn place(&self, program: &Module, symbol: SymbolId, loc: Loc) -> String {
        match self.file_and_line(program, symbol, loc) {
            (file, 0) => file.to_owned(),
            (file, line) => format!("{file}:{line}"),
        }
    }

    /// An error about `name`, at a place in the module that `symbol` came from.
    fn error(
        &self,
        program: &Module,
        (symbol, loc): (SymbolId, Loc),
        name: &str,
        message: String,
    ) -> LinkError {
        let (file, line) = self.file_and_line(program, symbol, loc);
        LinkError { message, name: name.to_owned(), file: file.to_owned(), line }
    }
}

/// Of two symbols with one name, the one of higher rank is kept.
fn rank(symbol: &Symbol) -> u8 {
    match symbol.linkage {
        Linkage::Weak if symbol.is_declaration() => 0,
        _ if symbol.is_declaration() => 1,
        Linkage::AvailableExternally => 2,
        Linkage::Weak | Linkage::LinkOnce => 3,
        Linkage::Common => 4,
        Linkage::External | Linkage::Private => STRONG,
    }
}

const STRONG: u8 = 5;

impl Linker {
    fn add(&mut self, mut module: Module) -> Result<(), LinkError> {
        let origin = self.origins.names.len();
        let files: Vec<u16> =
            std::mem::take(&mut module.files).into_iter().map(|name| self.file(name)).collect();
        let file = |old: u32| u32::from(files.get(old as usize).copied().unwrap_or(0));
        let relocate = |loc: &mut Loc| loc.file = file(loc.file.into()) as u16;
        let (debug, own) = (&mut self.program.debug, std::mem::take(&mut module.debug));
        let (ty, first_global) = (debug.types.append(own.types), debug.globals.len() as u32);
        debug.globals.extend(own.globals.into_iter().map(|mut global| {
            (global.declared.file, global.ty) = (file(global.declared.file), ty(global.ty));
            global
        }));
        if debug.directory.is_empty() {
            debug.directory = own.directory;
        }
        let words = module.assembly_words();
        let ids: Table<SymbolId, SymbolId> =
            module.symbols.iter().map(|symbol| self.reserve(symbol, &words)).collect();
        self.origins.names.push(module.name);
        self.origins.modules.resize(self.program.symbols.len(), origin);
        self.program.assembly.extend(module.assembly);
        for (mut symbol, &id) in module.symbols.into_vec().into_iter().zip(ids.iter()) {
            relocate(&mut symbol.loc);
            symbol.global = symbol.global.map(|index| first_global + index);
            let old = &self.program[id];
            if rank(old) == STRONG && rank(&symbol) == STRONG {
                let first = self.origins.place(&self.program, id, old.loc);
                self.origins.modules[id] = origin;
                let message = format!("'{}' is defined twice: here and at {first}", symbol.name);
                return Err(self.origins.error(
                    &self.program,
                    (id, symbol.loc),
                    &symbol.name,
                    message,
                ));
            }
            let old = &mut self.program[id];
            if rank(&symbol) > rank(old) || old.name.is_empty() {
                symbol.rename_references(|referred| ids[referred]);
                if let Some(function) = symbol.function_mut() {
                    function.for_each_loc(relocate);
                    function.debug.renumber(file, ty);
                }
                std::mem::swap(old, &mut symbol);
                self.origins.modules[id] = origin;
            }
            absorb(old, &symbol);
        }
        Ok(())
    }

    fn file(&mut self, name: String) -> u16 {
        *self.files.entry(name).or_insert_with_key(|name| {
            self.program.files.push(name.clone());
            (self.program.files.len() - 1) as u16
        })
    }

    /// The place in the program of a symbol about to be added. A new place has no name yet.
    fn reserve(&mut self, symbol: &Symbol, assembly_words: &FxHashSet<&str>) -> SymbolId {
        let mut vacant = || {
            self.program.add(Symbol::new(
                "",
                Linkage::Weak,
                Definition::Variable(Default::default()),
            ))
        };
        if symbol.linkage != Linkage::Private {
            return *self.public.entry(symbol.name.clone()).or_insert_with(vacant);
        }
        let id = vacant();
        self.pinned.extend(assembly_words.contains(symbol.name.as_str()).then_some(id));
        id
    }

    fn rename_private_symbols(&mut self) -> Result<(), LinkError> {
        let mut taken = std::mem::take(&mut self.public);
        for &id in &self.pinned {
            let symbol = &self.program[id];
            if taken.insert(symbol.name.clone(), id).is_some() {
                let name = &symbol.name;
                let message = format!(
                    "assembly names the static '{name}', but another file has a '{name}' too"
                );
                return Err(self.origins.error(&self.program, (id, symbol.loc), name, message));
            }
        }
        for id in self.program.symbols.ids().filter(|_| self.origins.names.len() > 1) {
            let symbol = &mut self.program[id];
            while symbol.linkage == Linkage::Private
                && *taken.entry(symbol.name.clone()).or_insert(id) != id
            {
                symbol.name = format!("{}.{}", symbol.name, self.origins.modules[id]);
            }
        }
        Ok(())
    }
}

/// Keeps what still matters of a symbol that lost to `kept`.
fn absorb(kept: &mut Symbol, dropped: &Symbol) {
    // A `used` declaration only asks for a definition to be linked.
    kept.used |= dropped.used;
    kept.global = kept.global.or(dropped.global);
    kept.align = kept.align.max(dropped.align);
    if let (Linkage::Common, Linkage::Common) = (kept.linkage, dropped.linkage)
        && let (Definition::Variable(kept), Some(dropped)) =
            (&mut kept.definition, dropped.variable())
    {
        kept.size = kept.size.max(dropped.size);
    }
}
