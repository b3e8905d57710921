//! Messages as text: a first line that editors can parse, then the source line with a caret.

use crate::{Diagnostic, Presumed, Severity, SourceMap, Span};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet, renderer};

/// How much of a long line is kept on each side of the caret.
const CONTEXT_BYTES: usize = 200;

impl SourceMap {
    /// The message and its notes, ending in a line break. `colour` adds terminal escapes.
    pub fn render(&self, diagnostic: &Diagnostic, colour: bool) -> String {
        let mut out = self.include_trail(diagnostic.span);
        let (kind, option) = match diagnostic.severity {
            Severity::Error => (Kind::Error, "-Werror="),
            Severity::Warning => (Kind::Warning, "-W"),
        };
        let mut message = diagnostic.message.clone();
        message.extend(diagnostic.flag.map(|flag| format!(" [{option}{flag}]")));
        out += &self.render_part(kind, &message, diagnostic.span, colour);
        for note in &diagnostic.notes {
            out += &self.render_part(Kind::Note, &note.message, note.span, colour);
        }
        out
    }

    fn include_trail(&self, mut span: Span) -> String {
        let mut trail = Vec::new();
        while let Some(file) = self.file_at(span.start) {
            span = self.file(file).included_from();
            if let Some(Presumed { name, line, .. }) = self.presumed(span) {
                trail.push(format!("In file included from {}:{line}:\n", printable(name)));
            }
        }
        // Files that include themselves would bury the message.
        let mut seen = std::collections::HashSet::new();
        trail.iter().rev().map(String::as_str).filter(|&line| seen.insert(line)).collect()
    }

    fn render_part(&self, kind: Kind, message: &str, span: Span, colour: bool) -> String {
        let (name, level, style) = match kind {
            Kind::Error => ("error", Level::ERROR, renderer::DEFAULT_ERROR_STYLE),
            Kind::Warning => ("warning", Level::WARNING, renderer::DEFAULT_WARNING_STYLE),
            Kind::Note => ("note", Level::NOTE, renderer::DEFAULT_NOTE_STYLE),
        };
        let message = printable(message);
        let title = if colour {
            format!("{style}{name}{style:#}: {message}")
        } else {
            format!("{name}: {message}")
        };
        let (Some(at), Some(Presumed { name, line: number, .. })) =
            (self.position(span), self.presumed(span))
        else {
            return title + "\n";
        };
        let file = self.file(at.file);

        let line = file.line(at.line);
        let start = (at.column as usize - 1).min(line.len());
        let end = (start + (span.end.saturating_sub(span.start) as usize).min(CONTEXT_BYTES))
            .min(line.len());
        let shown = |bytes| printable(&String::from_utf8_lossy(bytes));
        let mut text = shown(&line[start.saturating_sub(CONTEXT_BYTES)..start]);
        let marked_start = text.len();
        text += &shown(&line[start..end]);
        let marked = marked_start..text.len();
        text += &shown(&line[end..line.len().min(end + CONTEXT_BYTES)]);

        let snippet = Snippet::source(text)
            .line_start(number as usize)
            .annotation(AnnotationKind::Primary.span(marked));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let picture = renderer.render(&[Group::with_level(level).element(snippet)]);
        format!("{}:{number}:{}: {title}\n{picture}\n", printable(name), at.column)
    }
}

enum Kind {
    Error,
    Warning,
    Note,
}

/// Keeps the user's text from acting on the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_place_line_and_caret_whatever_the_encoding() {
        let mut map = SourceMap::new();
        let main = map.add("a.c", &b"\xEF\xBB\xBF#include \"b.h\"\r\n"[..]);
        let header =
            map.add_included("b.h", &b"\r\n/* \xE9 */ oops;"[..], map.file(main).span(0..8));
        let message =
            Diagnostic::error(map.file(header).span(10..14), "bad").with_note(Span::NONE, "why");
        assert_eq!(
            map.render(&message, false),
            "In file included from a.c:1:\nb.h:2:9: error: bad\n  |\n2 | /* \u{FFFD} */ oops;\n  |         ^^^^\nnote: why\n"
        );
    }

    #[test]
    fn a_file_that_includes_itself_is_named_once() {
        let mut map = SourceMap::new();
        let mut file = map.add("a.c", &b"#"[..]);
        for _ in 0..200 {
            file = map.add_included("a.c", &b"#"[..], map.file(file).span(0..1));
        }
        let text = map.render(&Diagnostic::error(map.file(file).span(0..1), "deep"), false);
        assert!(text.starts_with("In file included from a.c:1:\na.c:1:1: error"), "{text}");
    }

    #[test]
    fn any_span_renders() {
        let mut map = SourceMap::new();
        map.add("empty", Vec::new());
        map.add("odd", "é\t\x1b\n\r\r\n".as_bytes());
        for start in 0..14 {
            for end in 0..14 {
                let text = map.render(&Diagnostic::warning(Span::new(start, end), "w"), false);
                assert!(text.contains("warning: w\n") && !text.contains('\x1b'), "{text}");
            }
        }
    }
}
