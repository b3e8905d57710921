//! Lines, and the directives that act on runs of them: conditionals and repeats.

use std::ops::Range;

use sd8516_diagnostics::{Diagnostic, FileId, SourceFile, Span};

use super::lexer::{Cursor, Token};
use super::symbols::Name;
use super::{Parser, Result};
use crate::unit::Definition;

/// The lines of part of a file, whatever ends them.
pub struct Lines<'a> {
    pub file: FileId,
    pub source: &'a SourceFile,
    rest: Range<usize>,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Cursor<'a>;

    fn next(&mut self) -> Option<Cursor<'a>> {
        let text = Some(&self.source.text()[self.rest.clone()]).filter(|text| !text.is_empty())?;
        let length =
            text.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len());
        let line = Cursor::new(&text[..length], self.source.start() + self.rest.start as u32);
        let ending = if text[length..].starts_with(b"\r\n") { 2 } else { 1 };
        self.rest.start = self.rest.end.min(self.rest.start + length + ending);
        Some(line)
    }
}

impl<'a> Lines<'a> {
    pub fn new(file: FileId, source: &'a SourceFile, rest: Range<usize>) -> Self {
        Self { file, source, rest }
    }

    /// Takes the lines up to the directive that closes the `opener` at `span`, and returns their range.
    pub fn block(&mut self, opener: &str, closers: &[&str], span: Span) -> Result<Range<usize>> {
        let (start, mut depth) = (self.rest.start, 0_usize);
        loop {
            let end = self.rest.start;
            let unclosed =
                || Diagnostic::error(span, format!("this '{opener}' has no '{}'", closers[0]));
            let mut line = self.next().ok_or_else(unclosed)?;
            while line.eat_label().is_some() {}
            let word = if let Ok(Token::Name(word)) = line.next() { word } else { "" };
            if word.eq_ignore_ascii_case(opener) {
                depth += 1;
            } else if closers.iter().any(|closer| word.eq_ignore_ascii_case(closer)) {
                let Some(outer) = depth.checked_sub(1) else {
                    // Labels before the closer belong to the block.
                    let closer = (line.last.start - self.source.start()) as usize;
                    let labelled = !self.source.text()[end..closer].trim_ascii().is_empty();
                    return Ok(start..if labelled { closer } else { end });
                };
                depth = outer;
            }
        }
    }
}

/// An open `.if`.
pub struct Conditional {
    pub span: Span,
    active: bool,
    /// No later branch may be taken.
    decided: bool,
    in_else: bool,
}

impl Parser<'_> {
    /// Acts on a conditional directive. True if this is some other line, and is not being skipped.
    pub(super) fn conditional(
        &mut self,
        mut line: Cursor<'_>,
        open: &mut Vec<Conditional>,
    ) -> Result<bool> {
        let active = open.last().is_none_or(|innermost| innermost.active);
        if !line.rest().starts_with(b".") {
            return Ok(active);
        }
        let Ok(Token::Name(word)) = line.next() else { return Ok(active) };
        let word = word.to_ascii_lowercase();
        match word.as_str() {
            _ if line.peek() == Some(Token::Mark(":")) => return Ok(active),
            ".if" | ".ifdef" | ".ifndef" => {
                open.push(Conditional {
                    span: line.last,
                    active: false,
                    decided: !active,
                    in_else: false,
                });
            }
            ".elif" | ".elseif" | ".else" | ".endif" => {}
            _ => return Ok(active),
        }
        let Some(innermost) = open.last_mut() else {
            return Err(line.error(format!("this '{word}' has no '.if'")));
        };
        if word == ".endif" {
            open.pop();
            return Ok(false);
        } else if innermost.in_else {
            return Err(line.error(format!("this '{word}' follows '.else'")));
        }
        (innermost.active, innermost.in_else) = (false, word == ".else");
        // If the condition has an error, no branch is taken.
        if !std::mem::replace(&mut innermost.decided, true) {
            let holds = match word.as_str() {
                ".else" => true,
                ".ifdef" | ".ifndef" => {
                    self.is_defined(&Name::read(&mut line)?) == (word == ".ifdef")
                }
                _ => self.constant(&mut line)? != 0,
            };
            if !line.at_end() {
                return Err(line.expected("the end of the line"));
            }
            (innermost.active, innermost.decided) = (holds, holds);
        }
        Ok(false)
    }

    /// `.rept count` or `.rept count, counter`.
    pub(super) fn repeat(&mut self, line: &mut Cursor<'_>, lines: &mut Lines<'_>) -> Result<()> {
        let span = line.last;
        let body = lines.block(".rept", &[".endr"], span)?;
        let count = self.constant_in(line, 0, super::MOST_NESTED_LINES as i64)?;
        let counter = if line.eat(",") { Some(Name::read(line)?) } else { None };
        for turn in 0..count {
            if let Some(counter) = &counter {
                self.assign(counter, Definition::Constant(turn))?;
            }
            self.read_nested(lines.file, Some(body.clone()), span)?;
            if self.stopped {
                break;
            }
        }
        Ok(())
    }
}
