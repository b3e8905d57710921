//! Input files, and what kind each is.

use std::path::{Path, PathBuf};

use sd8516_diagnostics::without_utf16;
use sd8516_object::FileKind;

use crate::{Error, Result, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Assembly,
    /// Assembly that goes through the C preprocessor first.
    AssemblyWithMacros,
    Ir,
}

impl Language {
    const NAMES: [(Self, &str); 4] = [
        (Self::C, "c"),
        (Self::Assembly, "assembler"),
        (Self::AssemblyWithMacros, "assembler-with-cpp"),
        (Self::Ir, "ir"),
    ];

    /// The value of `-x`.
    pub fn from_flag(name: &str) -> std::result::Result<Option<Self>, &'static str> {
        let found = Self::NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0);
        if found.is_some() || name == "none" {
            Ok(found)
        } else {
            Err("c, assembler, assembler-with-cpp, ir or none")
        }
    }

    pub fn flag(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn from_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        match extension.to_ascii_lowercase().as_str() {
            "s" if extension == "S" => Some(Self::AssemblyWithMacros),
            "c" | "h" | "i" => Some(Self::C),
            "s" | "sda" | "asm" => Some(Self::Assembly),
            "ll" => Some(Self::Ir),
            _ => None,
        }
    }
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

/// Whether the name is that of a source file or a header.
pub(crate) fn is_source_name(path: &Path) -> bool {
    Language::from_extension(path).is_some() || has_extension(path, &["inc"])
}

/// Whether the name is that of a source file, a header, an object or an archive.
pub fn is_input_name(path: &Path) -> bool {
    is_source_name(path) || has_extension(path, &["o", "a"])
}

/// How other tools' files start, where a user may well expect them to work.
const REFUSED: [(&[u8], &str); 2] = [
    (b"BC\xC0\xDE", "this is LLVM bitcode; give IR as text, with -S"),
    (b"!<thin>\n", "this is a thin archive; make it without the T of 'ar'"),
];

/// A file named on the command line.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub path: PathBuf,
    /// From `-x`.
    pub language: Option<Language>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Source(Language),
    Binary(FileKind),
}

/// An input that has been read.
pub(crate) struct File {
    /// For messages.
    pub name: String,
    /// The same, exactly, for finding the files beside it.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub kind: Kind,
}

impl Input {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), language: None }
    }

    /// `None` unless a flag or the name says that it is source. Standard input is C.
    pub fn language(&self) -> Option<Language> {
        let piped = files::is_standard(&self.path).then_some(Language::C);
        self.language.or_else(|| Language::from_extension(&self.path)).or(piped)
    }

    pub fn read(&self) -> Result<File> {
        self.with_bytes(files::read(&self.path)?)
    }

    pub fn with_bytes(&self, bytes: Vec<u8>) -> Result<File> {
        let path =
            if files::is_standard(&self.path) { "<stdin>".into() } else { self.path.clone() };
        let name = path.to_string_lossy().into_owned();
        if let Some((_, advice)) = REFUSED.iter().find(|(mark, _)| bytes.starts_with(mark)) {
            return Err(Error::new(format!("{name}: {advice}")));
        }
        let kind = FileKind::of(&bytes).map(Kind::Binary).or(self.language().map(Kind::Source)).ok_or_else(|| {
            Error::new(format!(
                "{name}: not C (.c), assembly (.sda, .asm, .s), IR (.ll), an object, an archive or a linked program"
            ))
        })?;
        Ok(File { name, path, bytes: without_utf16(bytes.into()).into_owned(), kind })
    }
}
