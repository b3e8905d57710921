//! The driver: turns flags into [`Options`], and runs the stages that they ask for.
//!
//! [`Build`] works in memory, for `sd8516 run` and for build scripts. [`run_tool`] adds the output files of
//! `cc`, `as`, `ld` and `llc`. The C library comes in as a [`Runtime`], because this crate builds it.

mod assets;
mod build;
mod carried;
mod commands;
mod depend;
mod editor;
mod files;
mod flags;
mod float_formats;
mod folder;
mod input;
mod library;
mod messages;
mod options;
mod outputs;
mod preprocessed;
mod program;
mod threads;
mod tool;
mod words;

pub use build::Build;
pub use files::{same_file, write_output, write_output_from};
pub use flags::{Flag, flags};
pub use folder::Folder;
pub use input::is_input_name;
pub use options::{Flavour, Options, parse_size};
pub use sd8516_object as object;
pub use tool::run_tool;

use std::fmt;

use sd8516_diagnostics::{Diagnostic, SourceMap, Span, Transcript};

/// What C programs are built with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Runtime {
    /// Names and texts, for `#include <...>` and the assembler's `.include`.
    pub headers: &'static [(&'static str, &'static str)],
    /// The object that defines `_start`.
    pub start: &'static [u8],
    /// An archive: the C library, the compiler's helpers and the game library.
    pub library: &'static [u8],
    /// The archive that goes before it under `--check`: the same with checks, and what they call.
    pub checked_library: &'static [u8],
}

/// Messages for the user, ready to print. They end in a line break.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Transcript);

impl Error {
    /// A message that concerns no line of source.
    pub fn new(message: impl fmt::Display) -> Self {
        let mut messages = Transcript::default();
        messages.add(&SourceMap::new(), &Diagnostic::error(Span::NONE, message.to_string()), false);
        Self(messages)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The same text, so that a build script's `unwrap` is readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;
