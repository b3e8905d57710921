//! Macros. An expansion is text of its own in the source map, and remembers the call that made it.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_diagnostics::{Diagnostic, FileId, SourceMap, Span};

use super::blocks::Lines;
use super::lexer::{Cursor, Token, is_name_byte};
use super::{MOST_NESTED_BYTES, Parser, Result};

pub struct Macro {
    /// With their defaults.
    parameters: Vec<(String, Option<Vec<u8>>)>,
    body: Vec<u8>,
}

/// The place that asked for each expansion.
#[derive(Default)]
pub(crate) struct Expansions(FxHashMap<FileId, Span>);

impl Expansions {
    pub(super) fn contains(&self, file: FileId) -> bool {
        self.0.contains_key(&file)
    }

    /// The place in a real file that `span` comes from.
    pub(super) fn written_at(&self, map: &SourceMap, span: Span) -> Span {
        let site = |span: &Span| {
            self.0.get(&map.file_at(span.start)?).copied().filter(|site| !site.is_none())
        };
        std::iter::successors(Some(span), site).last().unwrap_or(span)
    }

    /// Moves a message about expanded text to the line that the user wrote, and shows that text in a note.
    pub fn trace(&self, map: &SourceMap, mut diagnostic: Diagnostic) -> Diagnostic {
        let inner = diagnostic.span;
        diagnostic.span = self.written_at(map, inner);
        if diagnostic.span == inner {
            diagnostic
        } else {
            diagnostic.with_note(inner, "it expands to this")
        }
    }
}

impl Parser<'_> {
    /// `.macro name first, second=default`
    pub(super) fn define_macro(
        &mut self,
        line: &mut Cursor<'_>,
        lines: &mut Lines<'_>,
    ) -> Result<()> {
        let range = lines.block(".macro", &[".endm", ".endmacro"], line.last)?;
        let name = word(line, "the macro's name")?;
        if self.macros.contains_key(name) {
            return Err(line.error(format!("the macro '{name}' is already defined")));
        }
        let mut parameters = Vec::new();
        while !line.at_end() {
            line.eat(",");
            let parameter = word(line, "a parameter's name")?.to_owned();
            parameters.push((
                parameter,
                if line.eat("=") { Some(argument(line)?.to_vec()) } else { None },
            ));
        }
        let definition = Macro { parameters, body: with_own_labels(lines, range) };
        self.macros.insert(name.to_owned(), Rc::new(definition));
        Ok(())
    }

    pub(super) fn call_macro(
        &mut self,
        name: &str,
        definition: &Macro,
        mut line: Cursor<'_>,
    ) -> Result<()> {
        let call = line.last;
        let mut arguments = FxHashMap::default();
        for (parameter, default) in &definition.parameters {
            let given =
                Some(argument(&mut line)?).filter(|text| !text.is_empty()).or(default.as_deref());
            let missing = || {
                Diagnostic::error(
                    call,
                    format!("the macro '{name}' needs a value for '{parameter}'"),
                )
            };
            arguments.insert(parameter.as_bytes(), given.ok_or_else(missing)?);
            line.eat(",");
        }
        if !line.at_end() {
            return Err(Diagnostic::error(
                line.here(),
                format!("too many arguments for the macro '{name}'"),
            ));
        }
        let text = definition.substitute(&arguments, self.expansions.0.len());
        self.expand(&format!("macro {name}"), text, call)
    }

    /// Reads `text` as if it stood at `site`.
    pub(super) fn expand(&mut self, what: &str, text: Vec<u8>, site: Span) -> Result<()> {
        let file = self.map.add(format!("<{what}>"), text);
        self.expansions.0.insert(file, site);
        self.read_nested(file, None, site)
    }
}

/// A macro's body, with the number of the expansion put into the name of each `.local` label that it defines.
fn with_own_labels(file: &Lines<'_>, body: Range<usize>) -> Vec<u8> {
    let (mut defined, mut mentions) = (FxHashSet::default(), Vec::new());
    for mut line in Lines::new(file.file, file.source, body.clone()) {
        while let Some((label, span)) = line.eat_label() {
            if let Token::Name(name) = label
                && name.starts_with('.')
            {
                defined.insert(name);
                mentions.push((name, span));
            }
        }
        // The first word is a directive, even if a label has its name.
        _ = line.next();
        while !line.at_end() {
            if let Ok(Token::Name(name)) = line.next() {
                mentions.push((name, line.last));
            }
        }
    }
    let (source, mut text, mut copied) = (file.source.text(), Vec::new(), body.start);
    for (_, span) in mentions.iter().filter(|(name, _)| defined.contains(name)) {
        let start = (span.start - file.source.start()) as usize;
        text.extend([&source[copied..start], b".L\\@"].concat());
        copied = start;
    }
    text.extend(&source[copied..body.end]);
    text
}

impl Macro {
    /// `\name` is an argument, `\@` the number of the expansion, and `\()` nothing.
    fn substitute(&self, arguments: &FxHashMap<&[u8], &[u8]>, serial: usize) -> Vec<u8> {
        let (serial, mut text, mut rest) = (serial.to_string(), Vec::new(), &self.body[..]);
        // Past the limit, the text is refused anyway.
        while let Some(at) = rest.iter().position(|&byte| byte == b'\\')
            && text.len() <= MOST_NESTED_BYTES
        {
            let after = &rest[at + 1..];
            let name = after.iter().take_while(|&&byte| is_name_byte(byte) && byte != b'.').count();
            let (replacement, used): (&[u8], _) = match after {
                [b'@', ..] => (serial.as_bytes(), 1),
                [b'(', b')', ..] => (b"", 2),
                [b'\\', ..] => (b"\\\\", 1),
                _ => arguments.get(&after[..name]).map_or((b"\\", 0), |argument| (argument, name)),
            };
            text.extend(&rest[..at]);
            text.extend(replacement);
            rest = &after[used..];
        }
        text.extend(rest);
        text
    }
}

fn word<'a>(line: &mut Cursor<'a>, what: &str) -> Result<&'a str> {
    let before = *line;
    if let Token::Name(name) = line.next()? { Ok(name) } else { Err(before.expected(what)) }
}

/// The text up to the next comma outside brackets.
fn argument<'a>(line: &mut Cursor<'a>) -> Result<&'a [u8]> {
    let (text, start) = (line.rest(), line.here().start);
    let (mut depth, mut length) = (0_usize, 0);
    while !(line.at_end() || (depth == 0 && line.peek() == Some(Token::Mark(",")))) {
        match line.next()? {
            Token::Mark("(" | "[" | "{") => depth += 1,
            Token::Mark(")" | "]" | "}") => depth = depth.saturating_sub(1),
            _ => {}
        }
        length = line.last.end - start;
    }
    Ok(&text[..length as usize])
}
