//! Renders what the stages have to say. Those after the front end know only a file and a line.

use sd8516_diagnostics::{Diagnostic, Span, read_source};

use crate::{Build, Error, Result};

impl Build<'_> {
    /// Keeps the diagnostics, and fails with all messages so far if the stage had no result.
    pub(crate) fn accept<T>(&mut self, result: Option<T>, diagnostics: &[Diagnostic]) -> Result<T> {
        for diagnostic in diagnostics {
            self.messages.add(&self.map, diagnostic, self.options.colour == Some(true));
        }
        result.ok_or_else(|| Error(std::mem::take(&mut self.messages)))
    }

    pub(crate) fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Result<T> {
        self.accept(None, &[Diagnostic::error(span, message)])
    }

    /// Fails at `name` on a line, or in the file as a whole if the line is 0.
    pub(crate) fn fail_at<T>(
        &mut self,
        file: &str,
        line: u32,
        name: &str,
        message: &str,
    ) -> Result<T> {
        let (span, message) = match line {
            0 if file.is_empty() => (Span::NONE, message.to_owned()),
            0 => (Span::NONE, format!("{file}: {message}")),
            _ => self.locate(file, line, name, message),
        };
        self.fail(span, message)
    }

    pub(crate) fn fail_to_link<T>(&mut self, errors: &[sd8516_link::Error]) -> Result<T> {
        let diagnostics: Vec<_> = errors
            .iter()
            .map(|error| {
                let (span, message) = self.locate_link_error(error);
                error.note.iter().fold(Diagnostic::error(span, message), |diagnostic, note| {
                    let (span, message) = self.locate_link_error(note);
                    diagnostic.with_note(span, message)
                })
            })
            .collect();
        self.accept(None, &diagnostics)
    }

    fn locate_link_error(&mut self, error: &sd8516_link::Error) -> (Span, String) {
        let Some(at) = &error.at else { return (Span::NONE, error.message.clone()) };
        self.locate(&at.file, at.line, &at.name, &error.message)
    }

    /// The span of `name` on a line, or else of the line's start. If the file is gone, the message says where.
    pub(crate) fn locate(
        &mut self,
        file: &str,
        line: u32,
        name: &str,
        message: &str,
    ) -> (Span, String) {
        let path = std::path::Path::new(file);
        if self.map.span_at(file, 1, 1).is_none()
            && let Some(text) = path.is_file().then(|| read_source(path).ok()).flatten()
        {
            self.map.add(file, text);
        }
        let start = self.map.span_at(file, line, 1);
        let Some(at) = self.map.position(start) else {
            return (Span::NONE, format!("{file}:{line}: {message}"));
        };
        let text = self.map.file(at.file).line(at.line);
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let is_name = |&column: &usize| {
            let ends = text[column..]
                .strip_prefix(name.as_bytes())
                .is_some_and(|rest| !rest.first().is_some_and(is_part));
            ends && !name.is_empty() && !text[..column].last().is_some_and(is_part)
        };
        let (column, length) = match (0..text.len()).find(is_name) {
            Some(column) => (column, name.len()),
            None => (text.len() - text.trim_ascii_start().len(), 1),
        };
        let first = start.start + column as u32;
        (Span::new(first, first + length as u32), message.to_owned())
    }
}
