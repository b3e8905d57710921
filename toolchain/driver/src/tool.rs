//! `cc`, `as`, `ld` and `llc` as commands: their defaults and their output files.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sd8516_diagnostics::{Diagnostic, Span, printable};
use sd8516_object::FileKind;

use crate::input::{Input, Kind, Language};
use crate::options::{Flavour, Query, Stage};
use crate::outputs::Outputs;
use crate::{Build, Error, Options, Result, Runtime, depend, files};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Runs a tool on its arguments. Messages go to standard error.
pub fn run_tool(flavour: Flavour, arguments: Vec<OsString>, runtime: Runtime) -> ExitCode {
    let result = Options::parse(flavour, arguments).and_then(|mut options| {
        options.apply_defaults();
        match options.query {
            Some(query) => answer(query, &options),
            None => build(&options, runtime),
        }
    });
    result.map_or_else(
        |error| {
            tell(&error.to_string());
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// If standard error is closed there is nobody left to tell.
fn tell(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

fn banner(flavour: Flavour) -> String {
    format!("sd8516 {} {VERSION}\nTarget: sd8516\n", flavour.name())
}

fn answer(query: Query, options: &Options) -> Result<()> {
    let text = match query {
        Query::Help => format!(
            "Usage: sd8516 {} [FLAGS] FILE...\n\n{}",
            options.flavour.name(),
            include_str!("help.txt")
        ),
        Query::Version => banner(options.flavour),
        Query::VersionNumber => format!("{VERSION}\n"),
        Query::Target => "sd8516\n".to_owned(),
        Query::Commands => {
            options.check_inputs()?;
            tell(&options.commands());
            return Ok(());
        }
    };
    files::write_output(files::STANDARD.as_ref(), text.as_bytes())
}

fn build(options: &Options, runtime: Runtime) -> Result<()> {
    if options.verbose {
        tell(&banner(options.flavour));
        if options.inputs.is_empty() {
            return Ok(());
        }
        tell(&printable(&options.commands()));
    }
    options.check_inputs()?;
    let mut build = Build::new(options, runtime);
    let result = build.on_big_stack(|build| {
        let mut outputs = Outputs::default();
        let result = if options.stage == Stage::Program {
            build.whole(&mut outputs)
        } else {
            build.each(&mut outputs)
        };
        if let (Some(path), Ok(())) = (&options.listing, &result) {
            outputs.push(path.clone(), std::mem::take(&mut build.listing).into());
        }
        outputs.write(options, &build.dependencies).and(result)
    });
    tell(&build.take_messages());
    result
}

impl Options {
    fn apply_defaults(&mut self) {
        self.colour.get_or_insert_with(|| {
            std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()
        });
        let (language, stage) = match self.flavour {
            Flavour::Cc | Flavour::Ld => return,
            Flavour::As => (Language::Assembly, Stage::Object),
            Flavour::Llc => (Language::Ir, Stage::Assembly),
        };
        if self.stage == Stage::Program && !self.raw_binary {
            self.stage = stage;
        }
        if self.inputs.is_empty() && !self.verbose {
            self.inputs.push(Input::new(files::STANDARD.as_ref()));
        }
        for input in &mut self.inputs {
            let with_macros = Language::from_extension(&input.path)
                .filter(|&own| own == Language::AssemblyWithMacros);
            input.language = input.language.or(with_macros).or(Some(language));
        }
    }

    fn check_inputs(&self) -> Result<()> {
        let one_file_each = matches!(self.stage, Stage::Assembly | Stage::Object);
        let sources = self.inputs.iter().filter(|input| !input.is_only_assets());
        Err(Error::new(if self.inputs.is_empty() {
            "no input files"
        } else if one_file_each && self.output.is_some() && sources.count() > 1 {
            "-o names one file, but each input makes its own"
        } else if self.emit_llvm && self.stage > Stage::Assembly {
            "-emit-llvm needs -S: IR is written as text"
        } else {
            return Ok(());
        }))
    }

    pub(crate) fn program_path(&self) -> PathBuf {
        self.output
            .clone()
            .unwrap_or_else(|| if self.raw_binary { "a.bin" } else { "a.out" }.into())
    }

    /// Where an input's result goes when there is no link.
    pub(crate) fn output_for(&self, input: &Input) -> PathBuf {
        self.output.clone().unwrap_or_else(|| match self.stage {
            Stage::Assembly if !files::is_standard(&input.path) => {
                // Unlike the others, `llc` writes beside its input.
                let folder = input
                    .path
                    .parent()
                    .filter(|_| self.flavour == Flavour::Llc)
                    .unwrap_or(Path::new(""));
                folder.join(renamed(input, if self.emit_llvm { "ll" } else { "s" }))
            }
            Stage::Object => renamed(input, "o"),
            _ => files::STANDARD.into(),
        })
    }
}

/// The input's name, in the current folder and with another extension.
fn renamed(input: &Input, extension: &str) -> PathBuf {
    let name = input.path.file_name().filter(|_| !files::is_standard(&input.path));
    Path::new(name.unwrap_or("a".as_ref())).with_extension(extension)
}

impl Build<'_> {
    fn whole(&mut self, outputs: &mut Outputs) -> Result<()> {
        let options = self.options;
        let program = self.program_from(&options.inputs)?;
        let bytes = if options.raw_binary {
            program.to_binary().1
        } else {
            program.to_bytes().map_err(Error::new)?
        };
        let path = options.program_path();
        self.add_rule(&path, 0, outputs);
        outputs.push(path, bytes);
        if let Some(path) = &options.map {
            outputs.push(path.clone(), std::mem::take(&mut self.link_map).into());
        }
        Ok(())
    }

    fn each(&mut self, outputs: &mut Outputs) -> Result<()> {
        let options = self.options;
        let (inputs, _) = self.take_assets(&options.inputs)?;
        self.for_each_input(&inputs, Self::translate, |build, input, first_read, bytes| {
            let path = options.output_for(input);
            if options.rules.only {
                let read = &build.dependencies[first_read..];
                let rule = depend::rule(&options.rules, &renamed(input, "o"), read);
                outputs.extend(options.rules.file.clone().unwrap_or(path), rule.into());
            } else if let Some(bytes) = bytes {
                let is_named = options.stage != Stage::Preprocess && !files::is_standard(&path);
                let target = if is_named { path.clone() } else { renamed(input, "o") };
                build.add_rule(&target, first_read, outputs);
                if is_named && outputs.has(&path) {
                    let path = path.display();
                    return Err(Error::new(format!("two inputs would both be written to {path}")));
                }
                outputs.extend(path, bytes);
            }
            Ok(())
        })
    }

    /// One input, up to the last stage. `None` if that leaves nothing to write.
    fn translate(&mut self, input: &Input) -> Result<Option<Vec<u8>>> {
        let options = self.options;
        let file = self.read(input)?;
        Ok(Some(match (options.stage, file.kind) {
            (_, Kind::Binary(FileKind::Object | FileKind::Archive))
                if options.flavour == Flavour::Cc =>
            {
                let message = format!("{} is not used, because nothing is linked", file.name);
                self.accept(Some(()), &[Diagnostic::warning(Span::NONE, message)])?;
                return Ok(None);
            }
            (Stage::Preprocess, Kind::Source(Language::C | Language::AssemblyWithMacros)) => {
                self.preprocess(file, options.front.line_markers)?
            }
            (Stage::Check, Kind::Source(Language::C | Language::Ir)) => {
                return self.module(file).map(|_| None);
            }
            (Stage::Assembly, Kind::Source(Language::C | Language::Ir)) => {
                let mut module = self.optimised_unit(file)?;
                if options.emit_llvm {
                    sd8516_ir::llvm::print(&module).into()
                } else {
                    let unit = self.finish_unit(&mut module)?;
                    if options.debug { format!("{unit:#}") } else { unit.to_string() }.into()
                }
            }
            (Stage::Object, _) => self.object(file)?.to_bytes().map_err(Error::new)?,
            (Stage::Check, _) => return self.object(file).map(|_| None),
            (Stage::Preprocess, _) if options.rules.only => return self.object(file).map(|_| None),
            _ => {
                return Err(Error::new(format!(
                    "{}: this is already past the stage that -E or -S stops at",
                    file.name
                )));
            }
        }))
    }

    /// `-MD`, for the files read from `first_read` on.
    fn add_rule(&self, target: &Path, first_read: usize, outputs: &mut Outputs) {
        let rules = &self.options.rules;
        if rules.also {
            let path = rules.file.clone().unwrap_or_else(|| target.with_extension("d"));
            outputs
                .extend(path, depend::rule(rules, target, &self.dependencies[first_read..]).into());
        }
    }
}
