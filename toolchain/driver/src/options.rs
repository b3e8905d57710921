//! The one set of options that every flavour's flags turn into.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::input::{Input, Language};
use sd8516_cfront as cfront;
use sd8516_opt as opt;

/// Which tool the driver acts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flavour {
    #[default]
    Cc,
    As,
    Ld,
    Llc,
}

impl Flavour {
    const ALL: [Self; 4] = [Self::Cc, Self::As, Self::Ld, Self::Llc];

    pub const fn name(self) -> &'static str {
        ["cc", "as", "ld", "llc"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|flavour| flavour.name() == name)
    }

    /// The flavour of a binary that is called `sd8516-cc`, `ld.sd8516`, `cc` or the like.
    pub fn from_program_name(program: &OsStr) -> Option<Self> {
        Path::new(program).file_name()?.to_str()?.split(['-', '.']).find_map(Self::from_name)
    }
}

/// The last stage to run, from the earliest to the latest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Preprocess,
    Check,
    Assembly,
    Object,
    #[default]
    Program,
}

/// What the user wants in place of a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    Help,
    Version,
    VersionNumber,
    Target,
    Commands,
}

/// The `-M` flags.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    /// `-M`: they replace the preprocessor's output.
    pub only: bool,
    /// `-MD`: they come beside the usual output.
    pub also: bool,
    pub file: Option<PathBuf>,
    pub targets: Vec<String>,
    pub phony_headers: bool,
}

/// Make one with [`Options::from_flags`] or [`Options::take_flags`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The RAM that a program must fit in.
    pub ram: Option<u32>,
    /// Whether messages have terminal colours. `None` leaves it to the caller, and means no.
    pub colour: Option<bool>,

    pub(crate) flavour: Flavour,
    pub(crate) query: Option<Query>,
    pub(crate) verbose: bool,
    pub(crate) inputs: Vec<Input>,
    pub(crate) response_files: Vec<PathBuf>,
    /// What `-x` has said of the inputs that follow.
    pub(crate) language: Option<Language>,
    pub(crate) output: Option<PathBuf>,
    pub(crate) stage: Stage,
    pub(crate) rules: Rules,

    pub(crate) front: cfront::Options,
    pub(crate) no_standard_headers: bool,
    /// `None` if no `-O` was given.
    pub(crate) level: Option<opt::Level>,
    pub(crate) disabled_passes: Vec<String>,
    pub(crate) dumped_passes: Vec<String>,
    pub(crate) verify: bool,
    pub(crate) separate_compilation: bool,
    pub(crate) emit_llvm: bool,
    pub(crate) debug: bool,
    pub(crate) listing: Option<PathBuf>,

    pub(crate) link: sd8516_link::Options,
    pub(crate) libraries: Vec<String>,
    pub(crate) library_dirs: Vec<PathBuf>,
    pub(crate) no_start: bool,
    pub(crate) no_standard_library: bool,
    pub(crate) map: Option<PathBuf>,
    pub(crate) strip: bool,
    pub(crate) raw_binary: bool,

    /// The flags of the compiling and the linking stages, for `-###`.
    pub(crate) compile_words: Vec<String>,
    pub(crate) link_words: Vec<String>,
}

impl Options {
    /// The `@FILE`s that the flags came from. They are inputs too.
    pub fn response_files(&self) -> &[PathBuf] {
        &self.response_files
    }

    /// Whether `--check` was given.
    pub fn checks(&self) -> bool {
        self.front.check
    }

    /// These options at each level, with its flag. The code is what it would be without `-g`.
    pub fn at_each_level(&self) -> [(&'static str, Self); 4] {
        use opt::Level::{O0, O1, O2, Os};
        [("-O2", O2), ("-O0", O0), ("-Os", Os), ("-O1", O1)].map(|(flag, level)| {
            let mut options = Self { level: Some(level), ..self.clone() };
            options.front.same_code = true;
            (flag, options)
        })
    }

    pub(crate) fn level(&self) -> opt::Level {
        self.level.unwrap_or(opt::Level::O2)
    }

    /// Whether a program that is linked at `level` is optimised as a whole.
    pub(crate) fn merges(&self, level: opt::Level) -> bool {
        level != opt::Level::O0 && !self.separate_compilation
    }
}

/// Reads a size in bytes, such as `4096`, `0x1000`, `256K` or `16M`.
pub fn parse_size(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    if let Some(hex) = text.strip_prefix("0x").or(text.strip_prefix('$')) {
        return u32::from_str_radix(hex, 16).ok();
    }
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit {
        "" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        _ => return None,
    };
    digits.parse::<u32>().ok()?.checked_mul(unit)
}
