//! The command line. Flags follow GCC's conventions, which no argument parser's grammar covers.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::PathBuf;

use sd8516_diagnostics::did_you_mean;

use crate::input::{Input, Language};
use crate::options::{Flavour, Options, Query, Stage, parse_size};
use crate::words::Words;
use crate::{Error, Result, depend, files};
use sd8516_cfront::MacroOption;
use sd8516_link::Meaning;
use sd8516_opt::Level;

const TARGET: &str = "sd8516";

/// How a flag takes its value.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    /// `-Idir` or `-I dir`.
    Joined,
    /// `--name=value` or `--name value`.
    Equals,
}

/// The stages that a flag is passed on to.
#[derive(Clone, Copy, PartialEq)]
enum For {
    Driver,
    Compile,
    Link,
    Both,
}

type Action = fn(&mut Options, &str) -> std::result::Result<(), &'static str>;

/// Each row is a flag's names, its value, its stages, and statements that act on `$options` and `$value`.
macro_rules! flags {
    (|$options:ident, $value:ident| $($($name:literal)|+ $takes:ident $stages:ident => $action:expr;)*) => {
        &[$((&[$($name),+], Takes::$takes, For::$stages, |$options, $value| {
            let _ = (&$options, $value);
            $action;
            Ok(())
        })),*]
    };
}

const FLAGS: &[(&[&str], Takes, For, Action)] = flags! { |o, value|
    "--help" | "-help" | "-h"   Nothing Driver => o.query = Some(Query::Help);
    "--version" | "-V"          Nothing Driver => o.query = Some(Query::Version);
    "-dumpversion"              Nothing Driver => o.query = Some(Query::VersionNumber);
    "-dumpmachine"              Nothing Driver => o.query = Some(Query::Target);
    "-###"                      Nothing Driver => o.query = Some(Query::Commands);
    "-v" | "--verbose"          Nothing Driver => o.verbose = true;
    "--target" | "-target" | "-mtriple" | "--mtriple" | "-march" | "-mcpu" Equals Driver => check_target(value)?;
    "-fdiagnostics-color" | "-fcolor-diagnostics" | "-fdiagnostics-color=always" Nothing Driver => o.colour = Some(true);
    "-fno-diagnostics-color" | "-fno-color-diagnostics" | "-fdiagnostics-color=never" Nothing Driver => o.colour = Some(false);

    "-E"                        Nothing Driver => o.stage = Stage::Preprocess;
    "-fsyntax-only"             Nothing Driver => o.stage = o.stage.min(Stage::Check);
    "-S"                        Nothing Driver => o.stage = o.stage.min(Stage::Assembly);
    "-c"                        Nothing Driver => o.stage = o.stage.min(Stage::Object);
    "-filetype" | "--filetype"  Equals  Driver => o.stage = file_type(value)?;
    "-emit-llvm"                Nothing Compile => o.emit_llvm = true;
    "-x"                        Joined  Driver => o.language = Language::from_flag(value)?;
    "--output"                  Equals  Driver => o.output = Some(value.into());
    "-o"                        Joined  Driver => o.output = Some(value.into());

    "-M" | "-MM"                Nothing Compile => (o.rules.only, o.stage) = (true, Stage::Preprocess);
    "-MD" | "-MMD"              Nothing Compile => o.rules.also = true;
    "-MP"                       Nothing Compile => o.rules.phony_headers = true;
    "-MF"                       Joined  Compile => o.rules.file = Some(value.into());
    "-MT"                       Joined  Compile => o.rules.targets.push(value.into());
    "-MQ"                       Joined  Compile => o.rules.targets.push(depend::escape(value));

    "-P"                        Nothing Compile => o.front.line_markers = false;
    "-dM"                       Nothing Compile => o.front.list_macros = true;
    "-nostdinc"                 Nothing Compile => o.no_standard_headers = true;
    "-I"                        Joined  Compile => o.front.include_dirs.push(value.into());
    "-iquote"                   Joined  Compile => o.front.quote_dirs.push(value.into());
    "-isystem" | "-idirafter"   Joined  Compile => o.front.system_dirs.push(value.into());
    "-include"                  Joined  Compile => o.front.forced_includes.push(value.into());
    "-D"                        Joined  Compile => o.front.macros.push(MacroOption::Define(value.into()));
    "--defsym"                  Equals  Compile => o.front.macros.push(MacroOption::Define(value.into()));
    "-U"                        Joined  Compile => o.front.macros.push(MacroOption::Undefine(value.into()));
    "-g" | "-g1" | "-g2" | "-g3" | "-ggdb" | "-ggdb3" Nothing Compile => o.debug = true;
    "-g0"                       Nothing Compile => o.debug = false;
    "--listing"                 Equals  Compile => o.listing = Some(value.into());

    "-O0"                       Nothing Both => o.level = Some(Level::O0);
    "-O" | "-O1" | "-Og"        Nothing Both => o.level = Some(Level::O1);
    "-O2" | "-O3" | "-Ofast"    Nothing Both => o.level = Some(Level::O2);
    "-Os" | "-Oz"               Nothing Both => o.level = Some(Level::Os);
    "-flto" | "-flto=auto" | "-flto=thin" Nothing Both => o.separate_compilation = false;
    "-fno-lto"                  Nothing Both => o.separate_compilation = true;
    "-fdisable-pass"            Equals  Both => o.disabled_passes.extend(value.split(',').map(String::from));
    "-fdump-after"              Equals  Both => o.dumped_passes.extend(value.split(',').map(String::from));
    "--check"                   Nothing Compile => o.front.check = true;
    "-fverify"                  Nothing Both => o.verify = true;

    "-nostdlib"                 Nothing Link => (o.no_start, o.no_standard_library) = (true, true);
    "-nostartfiles"             Nothing Link => o.no_start = true;
    "-nodefaultlibs"            Nothing Link => o.no_standard_library = true;
    "-s" | "--strip-all"        Nothing Link => o.strip = true;
    "--print-map"               Nothing Link => o.map = Some(files::STANDARD.into());
    "-Map" | "--Map" | "--map"  Equals  Link => o.map = Some(value.into());
    "--oformat"                 Equals  Link => o.raw_binary = is_raw_format(value)?;
    "--ram"                     Equals  Link => o.ram = Some(size(value)?);
    "--stack-size" | "--stack"  Equals  Link => o.link.stack_size = Some(size(value)?);
    "-e" | "--entry"            Equals  Link => o.link.entry = Some(value.into());
    "-u" | "--undefined"        Equals  Link => o.link.required.push(value.into());
    "--define-symbol"           Equals  Link => o.link.definitions.push(symbol_definition(value)?);
    "-L"                        Joined  Link => o.library_dirs.push(value.into());
    "-l"                        Joined  Link => o.libraries.push(value.into());
};

/// A flag, as shell completions need it.
pub struct Flag {
    pub name: String,
    pub takes_value: bool,
    /// Whether [`Options::take_flags`] takes it too.
    pub is_for_any_build: bool,
}

/// Every flag that has an effect.
pub fn flags() -> Vec<Flag> {
    let own = FLAGS.iter().flat_map(|&(names, takes, ..)| {
        names.iter().map(move |&name| (name.to_owned(), takes != Takes::Nothing))
    });
    let front = sd8516_cfront::Options::flags().map(|name| (name, false));
    let describe = |(name, takes_value): (String, bool)| {
        let mut words = vec![name.as_str().into()];
        words.extend(takes_value.then(|| "1".into()));
        let is_taken = Options::take_flags(&mut words).is_ok() && words.is_empty();
        Flag { name, takes_value, is_for_any_build: is_taken }
    };
    own.chain(front).map(describe).collect()
}

/// Flags that build systems pass, and that ask for what is already so or cannot matter here.
/// Each also stands for its `-fno-` form, and may have `=value`.
const IGNORED: &str = "-pipe -static -static-libgcc -rdynamic -no-pie -pie -pthread -gdwarf -gdwarf-4 -gdwarf-5 \
    --gc-sections --start-group --end-group -( -) -Bstatic --as-needed --no-undefined --build-id --export-dynamic \
    -fPIC -fpic -fPIE -fpie -fdata-sections -ffunction-sections -fomit-frame-pointer -fstrict-aliasing -fstack-protector \
    -fstack-protector-strong -fexceptions -funwind-tables -fasynchronous-unwind-tables -fvisibility -ffast-math \
    -fmath-errno -ffp-contract -fexcess-precision -ftrapping-math -funroll-loops -finline -finline-functions -fident \
    -fdiagnostics-color -fdiagnostics-show-option -fmessage-length -fpermissive -ffat-lto-objects -fverbose-asm -fasm";

fn check_target(value: &str) -> std::result::Result<(), &'static str> {
    if value.split('-').next() == Some(TARGET) { Ok(()) } else { Err(TARGET) }
}

fn file_type(value: &str) -> std::result::Result<Stage, &'static str> {
    match value {
        "asm" => Ok(Stage::Assembly),
        "obj" => Ok(Stage::Object),
        _ => Err("asm or obj"),
    }
}

fn is_raw_format(value: &str) -> std::result::Result<bool, &'static str> {
    if matches!(value, "binary" | "elf") { Ok(value == "binary") } else { Err("binary or elf") }
}

fn size(value: &str) -> std::result::Result<u32, &'static str> {
    let in_range = |size: &u32| (1..=sd8516_object::ADDRESS_SPACE).contains(size);
    parse_size(value).filter(in_range).ok_or("a size up to 16M, such as 4096 or 256K")
}

fn symbol_definition(text: &str) -> std::result::Result<(String, Meaning), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| is_symbol(name));
    let definition = parts.and_then(|(name, value)| Some((name.to_owned(), sum(value)?)));
    definition.ok_or("NAME=VALUE, such as top=0x31000+4K or second=table+2")
}

fn is_symbol(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit() && c != '$')
        && word.chars().all(|c| c.is_alphanumeric() || "_.$".contains(c))
}

/// Numbers that are added and subtracted, with at most one symbol added among them.
fn sum(text: &str) -> Option<Meaning> {
    let (mut symbol, mut total) = (None, 0u32);
    let terms = text.replace('-', "+-");
    for term in terms.strip_prefix('+').unwrap_or(&terms).split('+').map(str::trim) {
        match term.strip_prefix('-') {
            Some(number) => total = total.wrapping_sub(parse_size(number.trim())?),
            None if is_symbol(term) && symbol.is_none() => symbol = Some(term.to_owned()),
            None => total = total.wrapping_add(parse_size(term)?),
        }
    }
    Some(symbol.map_or(Meaning::Number(total), |name| Meaning::Alias(name, total as i32)))
}

fn is_ignored(flag: &str) -> bool {
    let stem = flag.split('=').next().unwrap_or(flag).replacen("-fno-", "-f", 1);
    IGNORED.split(' ').any(|ignored| ignored == stem)
}

/// A linker's own spelling of a flag that means something else to `cc`.
fn as_linker_flag(word: &str) -> String {
    match word {
        "-M" => "--print-map".into(),
        "-E" => "--export-dynamic".into(),
        "-S" => "--strip-all".into(),
        _ => match word.strip_prefix("--defsym").or(word.strip_prefix("-defsym")) {
            Some(rest) => format!("--define-symbol{rest}"),
            None => word.into(),
        },
    }
}

fn is_passing(flag: &str) -> bool {
    flag == "-Xlinker" || ["-Wl,", "-Wa,", "-Wp,"].iter().any(|start| flag.starts_with(start))
}

fn is_flag(word: &OsString) -> bool {
    word.len() > 1 && word.as_encoded_bytes().starts_with(b"-")
}

impl Options {
    /// Reads a tool's whole command line.
    pub(crate) fn parse(
        flavour: Flavour,
        words: impl IntoIterator<Item = OsString>,
    ) -> Result<Self> {
        let mut options = Self { flavour, ..Self::default() };
        let mut words = Words::new(words);
        let mut flags_ended = false;
        while let Some(word) = words.next()? {
            if word == "--" && !flags_ended {
                flags_ended = true;
            } else if is_flag(&word) && !flags_ended {
                options.flag(word, &mut words)?;
            } else {
                options
                    .inputs
                    .push(Input { path: PathBuf::from(word), language: options.language });
            }
        }
        Ok(Self { response_files: words.response_files, ..options })
    }

    /// Options from `cc`'s flags.
    pub fn from_flags(flags: &[&str]) -> Result<Self> {
        Self::parse(Flavour::Cc, flags.iter().map(OsString::from))
    }

    /// Takes `cc`'s flags out of another command's arguments. Files, `-h`, `--` and all that follows it stay,
    /// and so do long options other than `--target`, `--stack-size` and `--check`.
    pub fn take_flags(arguments: &mut Vec<OsString>) -> Result<Self> {
        let mut options = Self::default();
        let mut words = Words::new(std::mem::take(arguments));
        while let Some(word) = words.next()? {
            let name = word.to_str().and_then(|word| word.split('=').next()).unwrap_or_default();
            let is_ours = matches!(name, "--target" | "--stack-size" | "--check")
                || !(name.starts_with("--") || name == "-h");
            if is_flag(&word) && is_ours {
                options.flag(word, &mut words)?;
            } else {
                let rest =
                    if word == "--" { std::mem::take(&mut words.queue) } else { VecDeque::new() };
                arguments.extend(std::iter::once(word).chain(rest));
            }
        }
        arguments.splice(0..0, options.inputs.drain(..).map(|input| input.path.into()));
        if options.stage != Stage::Program || options.emit_llvm {
            return Err(Error::new("-c, -S and -E make no program; use them with 'sd8516 cc'"));
        }
        let rules = &options.rules;
        let files = [&options.output, &options.map, &options.listing];
        if options.query.is_some() || rules.also || files.iter().any(|file| file.is_some()) {
            return Err(Error::new("only 'sd8516 cc' takes -o, -MD, -Map and -###"));
        }
        Ok(Self { response_files: words.response_files, ..options })
    }

    fn flag(&mut self, word: OsString, words: &mut Words) -> Result<()> {
        let word = word
            .into_string()
            .map_err(|word| Error::new(format!("the flag {word:?} is not UTF-8")))?;
        let flag = &*if self.flavour == Flavour::Ld { as_linker_flag(&word) } else { word };
        if is_passing(flag) {
            return self.passed_on(flag, words);
        }
        let named = || FLAGS.iter().flat_map(|row| row.0.iter().map(move |name| (*name, row)));
        let exact = named().find(|(name, _)| *name == flag).map(|(name, row)| (name, row, None));
        let with_value = || {
            let matches =
                named().filter_map(|(name, row)| match (row.1, flag.strip_prefix(name)?) {
                    (Takes::Joined, value) => Some((name, row, Some(value))),
                    (Takes::Equals, rest) => Some((name, row, Some(rest.strip_prefix('=')?))),
                    (Takes::Nothing, _) => None,
                });
            matches.max_by_key(|(name, ..)| name.len())
        };
        let Some((name, &(_, takes, stages, action), value)) = exact.or_else(with_value) else {
            if self.front.apply_flag(flag) {
                self.compile_words.push(flag.to_owned());
            } else if !is_ignored(flag) {
                let hint = did_you_mean(flag, named().map(|(name, _)| name));
                let hint = hint.map_or(String::new(), |name| format!("; did you mean '{name}'?"));
                return Err(Error::new(format!("unknown flag '{flag}'{hint}")));
            }
            return Ok(());
        };
        let value = match value {
            None if takes != Takes::Nothing => Some(words.value_of(name)?),
            given => given.map(String::from),
        };
        let text = value.as_deref().unwrap_or_default();
        action(self, text)
            .map_err(|wanted| Error::new(format!("'{name}' takes {wanted}, not '{text}'")))?;
        let said = || std::iter::once(name.to_owned()).chain(value.clone());
        if matches!(stages, For::Compile | For::Both) {
            self.compile_words.extend(said());
        }
        if matches!(stages, For::Link | For::Both) {
            self.link_words.extend(said());
        }
        Ok(())
    }

    /// `-Wl,a,b`, `-Wa,a,b`, `-Wp,a,b` or `-Xlinker a`. All stages share one set of flags.
    fn passed_on(&mut self, flag: &str, words: &mut Words) -> Result<()> {
        let for_linker = |flag: &str| flag == "-Xlinker" || flag.starts_with("-Wl,");
        let mut inner = Vec::new();
        let mut flag = flag.to_owned();
        loop {
            let list = if flag == "-Xlinker" {
                vec![words.value_of(&flag)?]
            } else {
                flag[4..].split(',').map(String::from).collect()
            };
            inner.extend(
                list.into_iter().map(
                    |word| {
                        if for_linker(&flag) { as_linker_flag(&word) } else { word }
                    },
                ),
            );
            // A flag's value may come in the next one: `-Wl,-Map -Wl,out.map`.
            match words
                .queue
                .front()
                .and_then(|next| next.to_str())
                .filter(|next| for_linker(next) && for_linker(&flag))
            {
                Some(next) => flag = next.to_owned(),
                None => break,
            }
            words.queue.pop_front();
        }
        // They are read here, so that `run` does not take a long one for its own.
        let others = words.queue.len();
        words.insert(inner);
        while words.queue.len() > others
            && let Some(word) = words.next()?
        {
            if word.to_str().is_some_and(is_passing) {
                return Err(Error::new(format!("{word:?} cannot be passed on again")));
            } else if is_flag(&word) {
                self.flag(word, words)?;
            } else {
                self.inputs.push(Input { path: word.into(), language: self.language });
            }
        }
        Ok(())
    }
}
