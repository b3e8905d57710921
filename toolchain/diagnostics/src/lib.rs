//! Source files and messages for the sd8516 toolchain.
//!
//! Every stage adds the text that it reads to a [`SourceMap`], marks what it builds with [`Span`]s,
//! and reports [`Diagnostic`]s. Whoever owns the map renders them:
//!
//! ```text
//! game.c:3:12: error: use of undeclared identifier 'scor'
//!   |
//! 3 |     return scor;
//!   |            ^^^^
//! ```

mod read;
mod render;
mod source;
mod transcript;

pub use read::{read_source, read_source_from, without_utf16};
pub use render::printable;
pub use source::{FileId, Position, Presumed, SourceFile, SourceMap, Span};
pub use transcript::Transcript;

/// Whether a message stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Warning,
    Error,
}

/// One message to the user. With [`Span::NONE`] it is shown without a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// The name that `-W` and `-Wno-` know this message by.
    pub flag: Option<&'static str>,
    pub notes: Vec<Note>,
}

/// More about a [`Diagnostic`], often at another place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub message: String,
    pub span: Span,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            span,
            flag: None,
            notes: Vec::new(),
        }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    #[must_use]
    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

const LONGEST_SLIP: usize = 100;

/// The candidate that `name` is most likely a slip for, if any is close enough.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // Comparing two names takes the product of their lengths.
    if name.len() > LONGEST_SLIP {
        return None;
    }
    let most_edits = (name.len() / 3).min(4);
    let lower = name.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| {
            *candidate != name && candidate.len().abs_diff(name.len()) <= most_edits
        })
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(edits, _)| edits <= most_edits)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_near_names() {
        assert_eq!(did_you_mean("pritnf", ["puts", "printf"]), Some("printf"));
        assert_eq!(did_you_mean("Score", ["score", "store"]), Some("score"));
        assert_eq!(did_you_mean("x", ["y"]), None);
        let long = "a".repeat(1_000_000);
        assert_eq!(did_you_mean(&long, [&long[1..]]), None);
    }
}
