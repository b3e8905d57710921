//! Makes a program: joins the IR of all its files, optimises that as a whole, and links the result.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use sd8516_diagnostics::Span;
use sd8516_ir as ir;
use sd8516_link::{self as link, Library, Linker, Module, START_SYMBOL};
use sd8516_object::{
    Archive, Binding, CHECK_SYMBOL, Detail, FileKind, Object, Place, Program, Symbol,
};
use sd8516_opt::{self as opt, Level};

use crate::build::Scope;
use crate::input::{File, Input, Kind, Language};
use crate::threads::side_by_side;
use crate::{Build, Error, Result, carried, library};

const MAIN: &str = "main";
/// The name of the C that describes the assets.
const ASSET_RECORDS: &str = "<built-in>/assets.c";

/// Less stored IR than this is read sooner than threads start.
const IR_BYTES_FOR_THREADS: usize = 64 << 10;

/// `-l` names that the built-in library stands for.
const BUILT_IN_LIBRARIES: [&str; 4] = ["c", "m", "gcc", "sd8516"];

/// A program's inputs, sorted by what happens to them next.
#[derive(Default)]
struct Parts {
    /// Fresh from the front end.
    modules: Vec<ir::Module>,
    objects: Vec<Module>,
    archives: Vec<(String, Vec<u8>)>,
    /// Whether the first code given was written by hand.
    starts_by_hand: Option<bool>,
}

enum Part {
    Ir(ir::Module),
    Object(Module),
    Archive(String, Vec<u8>),
}

impl Parts {
    fn add(&mut self, part: Part) {
        match part {
            Part::Ir(module) => {
                self.starts_by_hand.get_or_insert(false);
                self.modules.push(module);
            }
            Part::Object(module) => {
                self.starts_by_hand.get_or_insert(!module.object.compiled);
                self.objects.push(module);
            }
            Part::Archive(name, bytes) => self.archives.push((name, bytes)),
        }
    }

    fn is_checked(&self) -> bool {
        let mut symbols = self.objects.iter().flat_map(|module| &module.object.symbols);
        self.modules.iter().any(sd8516_check::is_instrumented)
            || symbols.any(|symbol| symbol.name == CHECK_SYMBOL)
    }
}

/// The IR of a program's files as one module, and the level that it was optimised at.
type Joined = (ir::Module, Level);

impl Build<'_> {
    /// Builds a program from sources, assets, folders of them, objects and archives, or reads one that is already linked.
    pub fn program(&mut self, paths: &[PathBuf]) -> Result<Program> {
        let language = self.options.language;
        let inputs: Vec<_> =
            paths.iter().map(|path| Input { language, ..Input::new(path) }).collect();
        self.on_big_stack(|build| build.program_from(&inputs))
    }

    /// Builds a program from named objects.
    pub fn link(&mut self, objects: Vec<(String, Object)>) -> Result<Program> {
        let starts_by_hand = objects.first().map(|(_, object)| !object.compiled);
        let objects = objects.into_iter().map(|(name, object)| Module::new(name, object)).collect();
        self.on_big_stack(|build| {
            build.link_parts(Parts { objects, starts_by_hand, ..Parts::default() })
        })
    }

    pub(crate) fn program_from(&mut self, inputs: &[Input]) -> Result<Program> {
        let (inputs, assets) = self.take_assets(inputs)?;
        let mut parts = Parts::default();
        if let [input] = &inputs[..] {
            let file = self.read(input)?;
            if file.kind == Kind::Binary(FileKind::Program) {
                return Program::from_bytes(&file.bytes)
                    .map_err(|error| in_file(&file.name, error));
            }
            parts.add(self.part(file)?);
        } else {
            let prepare = |build: &mut Self, input: &Input| {
                build.read(input).and_then(|file| build.part(file))
            };
            self.for_each_input(&inputs, prepare, |_, _, _, part| {
                parts.add(part);
                Ok(())
            })?;
        }
        if let Some(assets) = assets {
            let records = Input::new(ASSET_RECORDS.as_ref()).with_bytes(assets.source.into())?;
            parts.add(self.part(records)?);
            parts.objects.push(Module::new("the assets", assets.object));
        }
        self.link_parts(parts)
    }

    fn part(&mut self, file: File) -> Result<Part> {
        let name = file.name.clone();
        let object = match file.kind {
            Kind::Binary(FileKind::Archive) => return Ok(Part::Archive(name, file.bytes)),
            Kind::Source(Language::C | Language::Ir) if !self.options.separate_compilation => {
                return self.module(file).map(Part::Ir);
            }
            Kind::Source(_) => self.object(file)?,
            Kind::Binary(_) => {
                Object::from_bytes(&file.bytes).map_err(|error| in_file(&name, error))?
            }
        };
        Ok(Part::Object(Module::new(name, object)))
    }

    fn link_parts(&mut self, mut parts: Parts) -> Result<Program> {
        let mut archives = std::mem::take(&mut parts.archives);
        let mut wants_built_in = !self.options.no_standard_library;
        for name in &self.options.libraries {
            match self.find_library(name) {
                Some(path) => archives
                    .push(self.read(&Input::new(&path)).map(|file| (file.name, file.bytes))?),
                None if BUILT_IN_LIBRARIES.contains(&name.as_str()) => wants_built_in = true,
                None => {
                    return self.fail(
                        Span::NONE,
                        format!("cannot find the library '{name}'; -L adds a folder"),
                    );
                }
            }
        }
        let mut libraries = Vec::new();
        for (name, bytes) in &archives {
            let archive = Archive::from_bytes(bytes).map_err(|error| in_file(name, error))?;
            libraries.push(Library { name: name.clone(), archive });
        }
        let is_checked = parts.is_checked();
        if wants_built_in {
            if is_checked {
                libraries.push(library::checked(self.runtime)?);
            }
            libraries.extend(library::built_in(self.runtime)?);
        }
        let mut options = link::Options {
            ram: self.options.ram,
            map: self.options.map.is_some(),
            ..self.options.link.clone()
        };
        options.required.extend(is_checked.then(|| CHECK_SYMBOL.to_owned()));
        if self.needs_start(&parts) {
            let start = Object::from_bytes(self.runtime.start)
                .map_err(|error| in_file("the start-up code", error))?;
            let taken = Some(START_SYMBOL.to_owned());
            parts.objects.insert(0, Module { taken, ..Module::new("the start-up code", start) });
        }
        let (native, joined) = self.optimise_together(parts, &libraries, &options)?;
        // The linker can put margins round variables only if each has a section of its own.
        let is_whole =
            !is_checked && joined.as_ref().is_some_and(|&(_, level)| self.options.merges(level));
        let mut link = |scope| {
            let mut objects = native.clone();
            if let Some((program, level)) = &joined {
                let unit = self.generate(program, *level, scope)?;
                objects.push(Module::new(&program.name, self.assemble_unit(unit)?));
            }
            Ok(link::link(objects, &libraries, &options))
        };
        let mut linked = link(if is_whole { Scope::Program } else { Scope::Unit })?;
        if is_whole
            && linked.as_ref().is_err_and(|errors| errors.iter().any(|error| error.lacks_room))
        {
            // With a section for each function, and no data tied to bank 0, it may yet fit.
            linked = link(Scope::Unit)?;
        }
        let mut linked = linked.or_else(|errors| self.fail_to_link(&errors))?;
        if self.options.strip {
            linked.program.strip();
        }
        self.link_map = sd8516_diagnostics::printable(&linked.map);
        Ok(linked.program)
    }

    fn find_library(&self, name: &str) -> Option<PathBuf> {
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), String::from);
        self.options
            .library_dirs
            .iter()
            .map(|folder| folder.join(&file))
            .find(|path| Path::is_file(path))
    }

    /// Assembly that comes first and exports no `main` runs bare, even if it calls C.
    fn needs_start(&self, parts: &Parts) -> bool {
        let exported = |name: &str| {
            let in_ir = parts
                .modules
                .iter()
                .any(|module| module.find(name).is_some_and(|id| is_exported(&module[id])));
            let symbols = parts.objects.iter().flat_map(|module| module.object.exports());
            let bindings =
                symbols.filter(|symbol| symbol.name == name).map(|symbol| symbol.binding);
            bindings
                .chain(in_ir.then_some(Binding::Global))
                .min_by_key(|&binding| binding == Binding::Implicit)
        };
        let has_c =
            !parts.modules.is_empty() || parts.objects.iter().any(|module| module.object.compiled);
        let is_c_program = match exported(MAIN) {
            Some(Binding::Implicit) => has_c,
            Some(_) => true,
            None => parts.starts_by_hand != Some(true),
        };
        let has_own_start =
            exported(START_SYMBOL).is_some_and(|binding| binding != Binding::Implicit);
        is_c_program && !has_own_start && !self.options.no_start && !self.runtime.start.is_empty()
    }

    /// Returns the objects that keep their own code, and one module in place of all else.
    fn optimise_together(
        &mut self,
        parts: Parts,
        libraries: &[Library<'_>],
        options: &link::Options,
    ) -> Result<(Vec<Module>, Option<Joined>)> {
        let Parts { mut modules, objects, .. } = parts;
        let has_sources = !modules.is_empty();
        let recorded =
            || carried::level(objects.iter().map(|module| &module.object)).filter(|_| !has_sources);
        let level = self.options.level.or_else(recorded).unwrap_or(Level::O2);
        let merges = self.options.merges(level);
        let (mut native, mut unmerged) = (Vec::new(), Vec::new());
        let read = |Module { object, .. }: &Module| {
            carried::level([object]).map(|own_level| (own_level, carried::read(object)))
        };
        let bytes: usize = objects.iter().map(|module| module.object.ir.len()).sum();
        let stored = match bytes < IR_BYTES_FOR_THREADS {
            true => objects.iter().map(read).collect(),
            false => side_by_side(&objects, read),
        };
        for (module, stored) in objects.into_iter().zip(stored) {
            let Some((own_level, ir)) = stored else {
                native.push(module);
                continue;
            };
            let ir = ir.map_err(|error| in_file(&module.name, error))?;
            if merges && own_level != Level::O0 {
                modules.push(ir);
            } else {
                unmerged.push(ir);
                native.push(module);
            }
        }
        let mut program = None;
        let exports = native.iter().flat_map(|module| module.object.exports());
        let mut replaced: FxHashSet<_> = exports.map(|symbol| symbol.name.clone()).collect();
        if !modules.is_empty() {
            let is_one_file = modules.len() == 1;
            let mut joined = self.join(modules)?;
            if !is_one_file {
                joined.name = "the program".to_owned();
            }
            program = Some(self.check_library_calls(joined, &replaced, libraries)?);
        }
        if !unmerged.is_empty() {
            // Only to check the calls from these files, and then those between them and the rest.
            let symbols = program.iter().flat_map(|program| program.symbols.iter());
            replaced.extend(symbols.filter(|own| is_exported(own)).map(|own| own.name.clone()));
            let unmerged = self.join(unmerged)?;
            let unmerged = self.check_library_calls(unmerged, &replaced, libraries)?;
            self.join(program.iter().cloned().chain([unmerged]).collect())?;
        }
        let Some(mut program) = program else { return Ok((native, None)) };

        if merges {
            program = self.close(program, &native, libraries, options, level)?;
        }
        let passes = if has_sources { opt::optimise } else { opt::optimise_again };
        self.optimise(&mut program, level, passes)?;
        sd8516_check::finish(&mut program);
        Ok((native, Some((program, level))))
    }

    pub(crate) fn join(&mut self, modules: Vec<ir::Module>) -> Result<ir::Module> {
        ir::link(modules)
            .or_else(|error| self.fail_at(&error.file, error.line, &error.name, &error.message))
    }

    /// Brings in the library functions that are worth optimising with the program, and makes private all that
    /// no finished code can refer to.
    fn close(
        &mut self,
        program: ir::Module,
        native: &[Module],
        libraries: &[Library<'_>],
        options: &link::Options,
        level: Level,
    ) -> Result<ir::Module> {
        let outline = |module: &Module| Module {
            name: module.name.clone(),
            object: Object { symbols: module.object.symbols.clone(), ..Object::default() },
            taken: module.taken.clone(),
        };
        let outlines = native
            .iter()
            .map(outline)
            .chain([Module::new(&program.name, interface(&program))])
            .collect();
        // A clash is reported by the real link, which knows the lines.
        let Ok(linker) = Linker::resolve(outlines, libraries, options, Detail::Outline) else {
            return Ok(program);
        };
        let others = linker.modules.iter().enumerate().filter(|&(index, _)| index != native.len());
        let symbols = others.flat_map(|(_, module)| &module.object.symbols);
        let mut wanted: FxHashSet<&str> = symbols
            .filter(|symbol| symbol.binding != Binding::Local)
            .map(|symbol| symbol.name.as_str())
            .collect();
        wanted.extend(
            options.entry.iter().chain(&options.required).map(String::as_str).chain([START_SYMBOL]),
        );

        let mut program = library::import(program, &linker.modules, level);
        // The optimiser and the code generator may yet add calls to any library function, which the program may override.
        program.internalise(|name| {
            wanted.contains(name)
                || libraries.iter().any(|library| library.archive.find(name).is_some())
        });
        Ok(program)
    }
}

fn in_file(name: &str, error: impl std::fmt::Display) -> Error {
    Error::new(format!("{name}: {error}"))
}

fn is_exported(symbol: &ir::Symbol) -> bool {
    symbol.is_emitted() && symbol.linkage != ir::Linkage::Private
}

/// An object with only the names that `module` defines for others and needs from them.
fn interface(module: &ir::Module) -> Object {
    let public = module.symbols.iter().filter(|symbol| symbol.linkage != ir::Linkage::Private);
    let named = public.map(|symbol| Symbol {
        name: symbol.name.clone(),
        binding: match symbol.linkage {
            ir::Linkage::External | ir::Linkage::AvailableExternally => Binding::Global,
            _ => Binding::Weak,
        },
        place: if symbol.is_emitted() { Place::Absolute(0) } else { Place::Undefined },
        ..Symbol::default()
    });
    let in_assembly = module.assembly_words().into_iter().map(|word| Symbol {
        name: word.to_owned(),
        binding: Binding::Global,
        ..Symbol::default()
    });
    Object { symbols: named.chain(in_assembly).collect(), ..Object::default() }
}
