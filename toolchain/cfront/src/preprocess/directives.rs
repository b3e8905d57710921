//! Lines that start with `#`.

use super::include::Guard;
use super::{Condition, Preprocessor};
use crate::context::Loc;
use crate::literal;
use crate::messages::{Message, catalogue as msg};
use crate::names::Name;
use crate::token::{Token, TokenKind, spell};
use sd8516_diagnostics::Span;

const DIRECTIVES: [&str; 11] = [
    "define", "undef", "include", "embed", "ifdef", "ifndef", "elif", "else", "endif", "error",
    "pragma",
];

impl<'a> Preprocessor<'a> {
    pub(super) fn fail<T>(&self, loc: Loc, message: Message) -> Option<T> {
        self.cx.report(loc, message);
        None
    }

    /// Reads the whole line, even if it then fails.
    pub(super) fn directive(&mut self, hash: Token<'a>) -> Option<()> {
        let file = self.files.last_mut()?;
        let name = file.lexer.next_on_line();
        let word = name.text.as_str();
        let line = match word {
            "define" => file.lexer.macro_head(),
            "include" | "include_next" | "embed" => {
                file.lexer.header_name().into_iter().chain(file.lexer.rest_of_line()).collect()
            }
            _ => file.lexer.rest_of_line(),
        };
        let body = file.lexer.skip_line();
        if file.conditions.is_empty() {
            file.guard = match (file.guard, word, &line[..]) {
                (Guard::Unknown, "ifndef", [guard]) => Guard::Open(guard.text),
                _ => Guard::Absent,
            };
        }
        match word {
            "define" => self.define(self.macro_name(name, &line)?, &line[1..], body)?,
            "undef" => {
                self.macros.set(self.macro_name(name, &line)?.text, None);
                self.expect_no_more(name, &line[1..]);
            }
            "include" | "include_next" => self.include(name, &line)?,
            "embed" => self.embed(name, &line)?,
            "if" | "ifdef" | "ifndef" => {
                let was_taken = self.holds(name, &line);
                self.files.last_mut()?.conditions.push(Condition {
                    loc: name.loc,
                    was_taken,
                    had_else: false,
                });
                if !was_taken {
                    self.skip_groups()?;
                }
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if !self.next_group(name, &line)? {
                    self.skip_groups()?;
                }
            }
            "line" => {
                let line = self.expand_all(&line);
                self.set_line(name, &line)?;
            }
            "error" => {
                self.cx.report(name.loc, msg::user_error(String::from_utf8_lossy(&spell(&line))))
            }
            "warning" => {
                self.cx.report(name.loc, msg::user_warning(String::from_utf8_lossy(&spell(&line))))
            }
            "pragma" => self.pragma(name.loc, &line),
            "ident" | "sccs" => {}
            _ if name.kind == TokenKind::End => {}
            _ if self.cx.options.assembler => {
                self.pending.extend(line.iter().rev());
                self.pending.extend([name, hash]);
            }
            _ if name.kind == TokenKind::Number => {
                self.set_line(name, &[&[name], &line[..]].concat())?
            }
            _ => self
                .cx
                .report(name.loc, msg::unknown_directive(name.text).suggest(word, DIRECTIVES)),
        }
        Some(())
    }

    fn macro_name(&self, directive: Token, line: &[Token<'a>]) -> Option<Token<'a>> {
        match line.first() {
            Some(name) if name.kind == TokenKind::Identifier && !name.text.is("defined") => {
                Some(*name)
            }
            other => self.fail(
                other.map_or(directive.loc, |token| token.loc),
                msg::expected("a macro name"),
            ),
        }
    }

    pub(super) fn expect_no_more(&self, directive: Token, rest: &[Token]) {
        if let Some(extra) = rest.first() {
            self.cx.report(extra.loc, msg::extra_tokens(directive.text));
        }
    }

    /// Whether the condition of any kind of `#if` or `#elif` is true.
    fn holds(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> bool {
        let word = directive.text.as_str();
        if !word.ends_with("def") {
            return self.evaluate(directive.loc, line).is_some_and(|value| value != 0);
        }
        let Some(name) = self.macro_name(directive, line) else { return false };
        self.expect_no_more(directive, &line[1..]);
        self.is_defined(name.text) != word.ends_with("ndef")
    }

    /// Handles `#elif`, `#else` or `#endif`. Returns whether the lines after it count.
    fn next_group(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Option<bool> {
        let word = directive.text.as_str();
        let file = self.files.last_mut()?;
        let Some(mut condition) = file.conditions.pop() else {
            return self.fail(directive.loc, msg::directive_without_if(word));
        };
        if file.conditions.is_empty() {
            file.guard = match file.guard {
                Guard::Open(name) if word == "endif" => Guard::Closed(name),
                _ => Guard::Absent,
            };
        }
        if !word.starts_with("elif") {
            self.expect_no_more(directive, line);
        }
        if word == "endif" {
            return Some(true);
        }
        if condition.had_else {
            self.cx.report(directive.loc, msg::directive_after_else(word));
        }
        let counts = !condition.was_taken && (word == "else" || self.holds(directive, line));
        condition.was_taken |= counts;
        condition.had_else |= word == "else";
        self.files.last_mut()?.conditions.push(condition);
        Some(counts)
    }

    /// Passes lines until a group of the innermost condition counts, or it ends.
    fn skip_groups(&mut self) -> Option<()> {
        let mut depth = 0;
        loop {
            let lexer = &mut self.files.last_mut()?.lexer;
            let first = lexer.next();
            if first.kind == TokenKind::End {
                return None;
            }
            if first.kind == TokenKind::Hash {
                let name = lexer.next_on_line();
                match name.text.bytes() {
                    b"if" | b"ifdef" | b"ifndef" => depth += 1,
                    b"endif" if depth > 0 => depth -= 1,
                    b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => {
                        let line = lexer.rest_of_line();
                        if self.next_group(name, &line)? {
                            return Some(());
                        }
                    }
                    _ => {}
                }
            }
            self.files.last_mut()?.lexer.skip_line();
        }
    }

    fn set_line(&mut self, directive: Token, line: &[Token<'a>]) -> Option<()> {
        let Some(number) = line.first().and_then(|token| token.text.as_str().parse::<u32>().ok())
        else {
            return self.fail(directive.loc, msg::expected("a line number"));
        };
        let offset = self.files.last()?.lexer.offset();
        let here = Span::new(offset, offset);
        let name = match line.get(1) {
            Some(name) if name.kind == TokenKind::String => self.string_contents(name),
            Some(other) => return self.fail(other.loc, msg::expected("a file name in quotes")),
            None => self.presumed(here).0,
        };
        self.cx.sources.borrow_mut().renumber(offset, name.to_string(), number);
        Some(())
    }

    pub(super) fn string_contents(&self, token: &Token<'a>) -> Name<'a> {
        self.cx.intern(&literal::text(self.cx, std::slice::from_ref(token)))
    }
}
