//! What the caller can choose, and the command-line flags that choose it.

use crate::messages::Warnings;
use std::path::PathBuf;

/// `-D` or `-U`. They act in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `NAME`, `NAME=body` or `NAME(parameters)=body`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Debug)]
pub struct Options {
    /// `-iquote`
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem`
    pub system_dirs: Vec<PathBuf>,
    /// The name and text of each built-in header. They are searched last.
    pub system_headers: Vec<(&'static str, &'static str)>,
    /// `-include`
    pub forced_includes: Vec<PathBuf>,
    pub macros: Vec<MacroOption>,
    pub optimize: bool,
    pub optimize_size: bool,
    /// `--check`: test arithmetic and indexes at run time.
    pub check: bool,
    /// `-g`: record types and variables.
    pub debug: bool,
    /// `-g` must leave the code as it is, even at `-O0`.
    pub same_code: bool,
    /// Whether preprocessed output says where its lines came from.
    pub line_markers: bool,
    /// Whether preprocessing gives the macros that are defined at the end, in place of the text.
    pub list_macros: bool,
    /// The text is assembly, where `#` also marks a number.
    pub assembler: bool,
    pub language: Language,
    pub warnings: Warnings,
    /// 0 for no limit.
    pub error_limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            quote_dirs: Vec::new(),
            include_dirs: Vec::new(),
            system_dirs: Vec::new(),
            system_headers: Vec::new(),
            forced_includes: Vec::new(),
            macros: Vec::new(),
            optimize: false,
            optimize_size: false,
            check: false,
            debug: false,
            same_code: false,
            line_markers: true,
            list_macros: false,
            assembler: false,
            language: Language {
                year: 2017,
                strict: false,
                trigraphs: false,
                hosted: true,
                builtins: true,
                gnu89_inline: false,
                wrapping: false,
                unsigned_char: false,
                short_enums: false,
                common: false,
            },
            warnings: Warnings::default(),
            error_limit: 20,
        }
    }
}

/// The dialect of C.
#[derive(Clone, Copy, Debug)]
pub struct Language {
    pub(crate) year: u16,
    /// `-std=c…` rather than `-std=gnu…`.
    pub(crate) strict: bool,
    pub(crate) trigraphs: bool,
    pub(crate) hosted: bool,
    /// Whether a function with a library function's name is known to do that job.
    pub builtins: bool,
    pub(crate) gnu89_inline: bool,
    /// Whether signed overflow wraps round.
    pub(crate) wrapping: bool,
    pub(crate) unsigned_char: bool,
    pub(crate) short_enums: bool,
    /// Whether tentative definitions in several files are one object.
    pub(crate) common: bool,
}

impl Language {
    /// A strict standard leaves to the program the words that later ones, or GNU C, took.
    pub(crate) fn reserves(&self, word: &str) -> bool {
        match word {
            "asm" => !self.strict,
            "restrict" => self.year >= 1999,
            "inline" => !self.strict || self.year >= 1999,
            "typeof" | "typeof_unqual" | "constexpr" | "alignas" | "alignof" | "static_assert" => {
                !self.strict || self.year >= 2023
            }
            _ => true,
        }
    }

    fn select(&mut self, standard: &str) -> bool {
        let version = standard.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let (family @ ("c" | "gnu"), _) = standard.split_at(standard.len() - version.len()) else {
            return false;
        };
        self.year = match version {
            "89" | "90" => 1989,
            "99" | "9x" => 1999,
            "11" | "1x" => 2011,
            "17" | "18" => 2017,
            "23" | "2x" => 2023,
            _ => return false,
        };
        self.strict = family == "c";
        self.trigraphs = self.strict && self.year < 2023;
        self.gnu89_inline = self.year == 1989;
        true
    }
}

impl Options {
    /// The usual flags that [`Self::apply_flag`] takes.
    pub fn flags() -> impl Iterator<Item = String> {
        let others = "-w -Wall -Wextra -Werror -ansi -trigraphs -fwrapv -funsigned-char -fshort-enums \
            -fgnu89-inline -fcommon -ffreestanding -fno-builtin";
        let standards = ["89", "99", "11", "17", "23"]
            .into_iter()
            .flat_map(|year| [format!("-std=c{year}"), format!("-std=gnu{year}")]);
        let warnings =
            Warnings::names().flat_map(|name| [format!("-W{name}"), format!("-Wno-{name}")]);
        others.split(' ').map(String::from).chain(standards).chain(warnings)
    }

    /// Acts on a `-w`, `-W…`, `-std=…` or `-f…` flag. Returns false if it is not the front end's.
    pub fn apply_flag(&mut self, flag: &str) -> bool {
        if let Some(standard) = flag.strip_prefix("-std=") {
            return self.language.select(standard);
        }
        if let Some(limit) =
            flag.strip_prefix("-ferror-limit=").or(flag.strip_prefix("-fmax-errors="))
        {
            return limit.parse().map(|limit| self.error_limit = limit).is_ok();
        }
        if let Some(feature) = flag.strip_prefix("-f") {
            let (feature, on) =
                feature.strip_prefix("no-").map_or((feature, true), |feature| (feature, false));
            let language = &mut self.language;
            match feature {
                "wrapv" => language.wrapping = on,
                "strict-overflow" => language.wrapping = !on,
                "unsigned-char" => language.unsigned_char = on,
                "signed-char" => language.unsigned_char = !on,
                "short-enums" => language.short_enums = on,
                "gnu89-inline" => language.gnu89_inline = on,
                "common" => language.common = on,
                "hosted" => (language.hosted, language.builtins) = (on, on),
                "freestanding" => (language.hosted, language.builtins) = (!on, !on),
                _ if feature == "builtin" || feature.starts_with("builtin-") => {
                    language.builtins = on
                }
                _ => return false,
            }
            return true;
        }
        match flag {
            "-ansi" => return self.language.select("c89"),
            "-trigraphs" => self.language.trigraphs = true,
            "-pedantic" | "-pedantic-errors" => {}
            _ => return self.warnings.apply_flag(flag),
        }
        true
    }
}
