//! Takes one source file through the stages, in memory.

use std::path::{Path, PathBuf};

use sd8516_asm as asm;
use sd8516_cfront::{self as cfront, MacroOption};
use sd8516_codegen as codegen;
use sd8516_diagnostics::{FileId, SourceMap, Span, Transcript};
use sd8516_ir as ir;
use sd8516_object::Object;
use sd8516_opt::{self as opt, Level};

use crate::input::{File, Input, Kind, Language};
use crate::options::Flavour;
use crate::preprocessed::{Origins, has_directives};
use crate::{Options, Result, Runtime, carried, files, float_formats};

/// How much of the program a module is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Unit,
    Program,
}

/// One run of the toolchain.
pub struct Build<'a> {
    pub(crate) options: &'a Options,
    pub(crate) runtime: Runtime,
    pub(crate) map: SourceMap,
    pub(crate) messages: Transcript,
    pub(crate) dependencies: Vec<PathBuf>,
    pub(crate) listing: String,
    pub(crate) link_map: String,
}

impl<'a> Build<'a> {
    pub fn new(options: &'a Options, runtime: Runtime) -> Self {
        let (messages, listing, link_map) = Default::default();
        Self {
            options,
            runtime,
            map: SourceMap::new(),
            messages,
            dependencies: Vec::new(),
            listing,
            link_map,
        }
    }

    /// The warnings so far, ready to print. An [`crate::Error`] takes them with it.
    pub fn take_messages(&mut self) -> String {
        std::mem::take(&mut self.messages).to_string()
    }

    /// Every file that was read from disk, whether or not the build succeeded.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.dependencies
    }

    /// Compiles a file of C, assembly or IR.
    pub fn compile(&mut self, path: &Path) -> Result<Object> {
        let file = self.read(&Input::new(path))?;
        self.on_big_stack(|build| build.object(file))
    }

    /// The same for text that is in no file. The extension of `name` gives the language.
    pub fn compile_text(&mut self, name: &str, text: impl Into<Vec<u8>>) -> Result<Object> {
        let file = Input::new(name.as_ref()).with_bytes(text.into())?;
        self.on_big_stack(|build| build.object(file))
    }

    pub(crate) fn read(&mut self, input: &Input) -> Result<File> {
        if !files::is_standard(&input.path) {
            self.dependencies.push(input.path.clone());
        }
        input.read()
    }

    pub(crate) fn add_source(&mut self, name: impl AsRef<Path>, text: Vec<u8>) -> Result<FileId> {
        // Half is left for headers.
        if text.len() > self.map.room() / 2 {
            let name = name.as_ref().display();
            return self
                .fail(Span::NONE, format!("{name}: the sources come to too much for one build"));
        }
        Ok(self.map.add(name, text))
    }

    pub(crate) fn object(&mut self, file: File) -> Result<Object> {
        match file.kind {
            Kind::Source(Language::Assembly | Language::AssemblyWithMacros) => {
                self.assemble(file).map(float_formats::with_parts)
            }
            Kind::Source(Language::C | Language::Ir) => {
                let mut module = self.optimised_unit(file)?;
                // IR that is marked as -O0 is never merged, and only serves to check calls.
                let level = if self.options.separate_compilation {
                    Level::O0
                } else {
                    self.optimiser_level()
                };
                let ir = carried::write(&module, level);
                let unit = self.finish_unit(&mut module)?;
                Ok(Object { ir, ..self.assemble_unit(unit)? })
            }
            Kind::Binary(_) => {
                self.fail(Span::NONE, format!("{}: this is not source code", file.name))
            }
        }
    }

    pub(crate) fn front_options(&self, language: Kind) -> cfront::Options {
        let mut front = self.options.front.clone();
        front.optimize = self.options.level() != Level::O0;
        front.optimize_size = self.options.level() == Level::Os;
        front.debug = self.options.debug;
        front.assembler = language != Kind::Source(Language::C);
        if !self.options.no_standard_headers {
            front.system_headers.extend(self.runtime.headers);
        }
        front
    }

    pub(crate) fn preprocess(&mut self, file: File, line_markers: bool) -> Result<Vec<u8>> {
        let front = cfront::Options { line_markers, ..self.front_options(file.kind) };
        let source = self.add_source(file.path, file.bytes)?;
        let output = cfront::preprocess(&mut self.map, source, &front);
        self.dependencies.extend(output.dependencies);
        self.accept(output.result, &output.diagnostics)
    }

    /// The IR of a file of C or IR, before any optimisation.
    pub(crate) fn module(&mut self, file: File) -> Result<ir::Module> {
        let mut module = self.parse(file)?;
        float_formats::request_parts(&mut module);
        if self.options.checks() && !sd8516_check::is_instrumented(&module) {
            sd8516_check::instrument(&mut module);
        }
        if let Some(Ok(folder)) = self.options.debug.then(std::env::current_dir) {
            module.debug.directory = folder.to_string_lossy().into_owned();
        }
        Ok(module)
    }

    fn parse(&mut self, file: File) -> Result<ir::Module> {
        let source = self.add_source(file.path, file.bytes)?;
        if file.kind == Kind::Source(Language::Ir) {
            let text = self.map.file(source).clone();
            return ir::llvm::parse(&file.name, &String::from_utf8_lossy(text.text())).or_else(
                |error| {
                    let span = self.map.span_at(&file.name, error.line, error.column);
                    let place =
                        if span.is_none() { format!("{}: ", file.name) } else { String::new() };
                    self.fail(span, place + &error.message)
                },
            );
        }
        let front = self.front_options(file.kind);
        let output = cfront::compile(&mut self.map, source, &front);
        self.dependencies.extend(output.dependencies);
        self.accept(output.result, &output.diagnostics)
    }

    /// `llc` is the back end alone, so its `-O` is for that only.
    fn optimiser_level(&self) -> Level {
        if self.options.flavour == Flavour::Llc { Level::O0 } else { self.options.level() }
    }

    pub(crate) fn optimised_unit(&mut self, file: File) -> Result<ir::Module> {
        let is_foreign = file.kind == Kind::Source(Language::Ir);
        let mut module = self.module(file)?;
        if is_foreign {
            let libc = crate::library::built_in(self.runtime)?
                .filter(|_| !self.options.no_standard_library);
            module = self.check_library_calls(module, &Default::default(), libc.as_slice())?;
        }
        self.optimise(&mut module, self.optimiser_level(), opt::improve)?;
        Ok(module)
    }

    /// The passes that shape code for the machine come after the IR is stored, since they would
    /// hamper optimising it again with the whole program.
    pub(crate) fn finish_unit(&mut self, module: &mut ir::Module) -> Result<asm::Unit> {
        self.optimise(module, self.options.level(), opt::finish)?;
        sd8516_check::finish(module);
        self.generate(module, self.options.level(), Scope::Unit)
    }

    pub(crate) fn optimise(
        &mut self,
        module: &mut ir::Module,
        level: Level,
        passes: fn(&mut ir::Module, &opt::Options) -> std::result::Result<String, String>,
    ) -> Result<()> {
        let mut disabled = self.options.disabled_passes.clone();
        disabled.extend((!self.options.front.language.builtins).then(|| "library".to_owned()));
        if sd8516_check::is_instrumented(module) {
            disabled.extend(sd8516_check::HARMFUL_PASSES.map(String::from));
        }
        let options = opt::Options {
            level,
            disabled,
            dump_after: self.options.dumped_passes.clone(),
            verify: self.options.verify,
        };
        let dumps = passes(module, &options).or_else(|message| self.fail(Span::NONE, message))?;
        self.messages.add_text(dumps);
        Ok(())
    }

    pub(crate) fn generate(
        &mut self,
        module: &ir::Module,
        level: Level,
        scope: Scope,
    ) -> Result<asm::Unit> {
        let goal = match level {
            Level::O0 => codegen::Goal::Debug,
            Level::O1 | Level::O2 => codegen::Goal::Speed,
            Level::Os => codegen::Goal::Size,
        };
        let options = codegen::Options {
            goal,
            whole_program: scope == Scope::Program,
            verify: self.options.verify,
        };
        codegen::generate(module, &options)
            .or_else(|error| self.fail_at(&error.file, error.line, "", &error.message))
    }

    fn assembler_options(&self) -> asm::Options {
        let front = &self.options.front;
        asm::Options {
            include_dirs: [&front.quote_dirs[..], &front.include_dirs, &front.system_dirs].concat(),
            built_in_files: self.runtime.headers,
            constants: Vec::new(),
            listing: self.options.listing.is_some(),
        }
    }

    fn accept_assembled(&mut self, output: asm::Output) -> Result<Object> {
        self.dependencies.extend(output.dependencies);
        self.listing += &output.listing;
        self.accept(output.object, &output.diagnostics)
    }

    pub(crate) fn assemble_unit(&mut self, unit: asm::Unit) -> Result<Object> {
        let options = self.assembler_options();
        if options.listing {
            let name = unit
                .files
                .first()
                .map_or("<compiled>".to_owned(), |file| format!("<assembly of {file}>"));
            let text = self.add_source(name, unit.to_string().into_bytes())?;
            self.listing += &asm::assemble_file(&mut self.map, text, &options).listing;
        }
        let output =
            asm::assemble(&mut self.map, unit, &asm::Options { listing: false, ..options });
        self.accept_assembled(output)
    }

    fn assemble(&mut self, file: File) -> Result<Object> {
        // A file that is called .S only because its whole name is in capitals needs no preprocessor.
        if file.kind == Kind::Source(Language::AssemblyWithMacros) && has_directives(&file.bytes) {
            return self.assemble_preprocessed(file);
        }
        let mut options = self.assembler_options();
        for option in &self.options.front.macros {
            match option {
                MacroOption::Define(definition) => options.constants.push(definition.clone()),
                MacroOption::Undefine(name) => {
                    options.constants.retain(|old| old.split('=').next() != Some(name))
                }
            }
        }
        let source = self.add_source(file.path, file.bytes)?;
        let output = asm::assemble_file(&mut self.map, source, &options);
        self.accept_assembled(output)
    }

    fn assemble_preprocessed(&mut self, file: File) -> Result<Object> {
        let mut name = file.path.clone().into_os_string();
        name.push(" (preprocessed)");
        let mut origins = Origins::default();
        let text = origins.read(&self.preprocess(file, true)?);
        let (source, options) = (self.add_source(&name, text)?, self.assembler_options());
        let mut output = asm::assemble_file(&mut self.map, source, &options);
        for diagnostic in &mut output.diagnostics {
            let at = self.map.position(diagnostic.span).filter(|at| at.file == source);
            if let Some((file, line)) = at.and_then(|at| origins.of(at.line)) {
                let expanded =
                    std::mem::replace(&mut diagnostic.span, self.locate(file, line, "", "").0);
                *diagnostic = diagnostic.clone().with_note(expanded, "after preprocessing");
            }
        }
        output
            .object
            .iter_mut()
            .for_each(|object| origins.restore(object, &name.to_string_lossy()));
        self.accept_assembled(output)
    }
}
