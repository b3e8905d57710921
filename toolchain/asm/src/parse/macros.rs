//! Macros. An expansion is text of its own in the source map, and remembers the call that made it.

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
    /// The `.local` labels that the body defines. Each expansion has its own.
    locals: FxHashSet<Vec<u8>>,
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
        let locals = Lines::new(lines.file, lines.source, range.clone()).filter_map(|mut line| {
            match line.next() {
                Ok(Token::Name(label)) if label.starts_with('.') && line.eat(":") => {
                    Some(label.as_bytes().to_vec())
                }
                _ => None,
            }
        });
        let definition = Macro {
            parameters,
            locals: locals.collect(),
            body: lines.source.text()[range].to_vec(),
        };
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

impl Macro {
    /// `\name` is an argument, `\@` the number of the expansion, and `\()` nothing.
    fn substitute(&self, arguments: &FxHashMap<&[u8], &[u8]>, serial: usize) -> Vec<u8> {
        let mut text = Vec::new();
        let mut rest = &self.body[..];
        // Past the limit, the text is refused anyway.
        while let Some((&first, after)) =
            rest.split_first().filter(|_| text.len() <= MOST_NESTED_BYTES)
        {
            let run = |bytes: &[u8], dots| {
                bytes.iter().take_while(|&&b| is_name_byte(b) && (dots || b != b'.')).count()
            };
            let name = if first == b'\\' {
                &after[..run(after, false)]
            } else {
                &rest[..run(rest, true).max(1)]
            };
            rest = match (first, after, arguments.get(name)) {
                (b'\\', [b'@', after @ ..], _) => {
                    text.extend(serial.to_string().bytes());
                    after
                }
                (b'\\', [b'(', b')', after @ ..], _) => after,
                (b'\\', _, Some(argument)) => {
                    text.extend(*argument);
                    &after[name.len()..]
                }
                (b'\\', ..) => {
                    let length = if after.starts_with(b"\\") { 2 } else { 1 };
                    text.extend(&rest[..length]);
                    &rest[length..]
                }
                _ => {
                    if self.locals.contains(name) {
                        text.extend(format!(".L{serial}").bytes());
                    }
                    text.extend(name);
                    &rest[name.len()..]
                }
            };
        }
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
