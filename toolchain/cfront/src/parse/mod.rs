//! A recursive-descent parser. It knows which names are typedefs, and nothing else about meaning.
//!
//! A method returns `None` once it has reported an error. The nearest enclosing statement, declaration or bracket
//! then skips to a place where parsing can go on.

mod declarations;
mod expressions;
mod initializers;
mod specifiers;
mod statements;

use crate::ast::{Declaration, Identifier};
use crate::context::{Context, Loc};
use crate::messages::{Message, catalogue as msg};
use crate::names::{Name, Scopes};
use crate::preprocess::Preprocessor;
use crate::token::{Token, TokenKind as T};
use crate::{check, limits, literal};
use std::collections::VecDeque;

pub struct Parser<'a> {
    cx: &'a Context<'a>,
    pub preprocessor: Preprocessor<'a>,
    token: Token<'a>,
    ahead: VecDeque<Token<'a>>,
    previous: Loc,
    /// Whether each name is a typedef.
    names: Scopes<'a, bool>,
    open_parens: i32,
    open_braces: i32,
    nesting: u32,
    /// A bound on the depth of the expression being parsed.
    operators: u32,
    /// The first function defined inside the current one. It is the likely place of a missing brace.
    nested_function: Option<Identifier<'a>>,
    /// Names in text that was skipped after an error, which may have declared them.
    pub skipped_names: Vec<Name<'a>>,
}

impl<'a> Parser<'a> {
    pub fn new(cx: &'a Context<'a>, preprocessor: Preprocessor<'a>) -> Self {
        let mut parser = Self {
            cx,
            preprocessor,
            token: Token::new(T::End, cx.name(""), Loc::default()),
            ahead: VecDeque::new(),
            previous: Loc::default(),
            names: Scopes::default(),
            open_parens: 0,
            open_braces: 0,
            nesting: 0,
            operators: 0,
            nested_function: None,
            skipped_names: Vec::new(),
        };
        for (name, _) in check::predeclared_types(cx) {
            parser.names.declare(name, true);
        }
        parser.advance();
        parser
    }

    /// The next declaration or function of the file.
    pub fn next_declaration(&mut self) -> Option<Declaration<'a>> {
        while !self.at(T::End) {
            if self.at(T::RightBrace) {
                // After an error, it most likely closes something that was skipped.
                if !self.cx.has_errors() {
                    self.cx.report(self.token.loc, msg::extra_closing_brace());
                }
                self.advance();
            } else if !self.eat(T::Semicolon)
                && let Some(declaration) = self.recovering(Self::external_declaration)
            {
                return Some(declaration);
            }
        }
        None
    }

    fn read(&mut self) -> Token<'a> {
        loop {
            let mut token = self.preprocessor.next();
            match token.kind {
                T::Identifier => token.kind = token.text.0.kind,
                T::Stray if token.text.is("\"") || token.text.is("'") => {
                    self.cx.report(token.loc, msg::unterminated_quote(token.text));
                }
                T::Stray => self.cx.report(token.loc, stray(token.text)),
                _ => {}
            }
            if token.kind != T::Extension {
                return token;
            }
        }
    }

    /// Moves on, and returns the token that was current.
    fn advance(&mut self) -> Token<'a> {
        match self.token.kind {
            T::LeftParen => self.open_parens += 1,
            T::RightParen => self.open_parens -= 1,
            T::LeftBrace => self.open_braces += 1,
            T::RightBrace => self.open_braces -= 1,
            _ => {}
        }
        self.previous = self.token.loc;
        let next = self.ahead.pop_front().unwrap_or_else(|| self.read());
        std::mem::replace(&mut self.token, next)
    }

    /// The token `distance` places after the current one.
    fn peek(&mut self, distance: usize) -> Token<'a> {
        while self.ahead.len() < distance {
            let token = self.read();
            self.ahead.push_back(token);
        }
        self.ahead[distance - 1]
    }

    fn at(&self, kind: T) -> bool {
        self.token.kind == kind
    }

    fn eat(&mut self, kind: T) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn fail<R>(&self, loc: Loc, message: Message) -> Option<R> {
        // A stray token has been reported already, and an early end follows from any earlier error.
        if !(self.at(T::Stray) || self.at(T::End) && self.cx.has_errors()) {
            self.cx.report(loc, message);
        }
        None
    }

    /// Where something is missing: at this token, or at the end of the line before.
    fn gap(&self) -> Loc {
        if self.token.starts_line || self.at(T::End) {
            self.previous.just_after()
        } else {
            self.token.loc
        }
    }

    fn expected<R>(&self, what: &str) -> Option<R> {
        self.fail(if self.at(T::End) { self.gap() } else { self.token.loc }, msg::expected(what))
    }

    fn expect(&mut self, kind: T) -> Option<Loc> {
        if self.at(kind) {
            Some(self.advance().loc)
        } else {
            self.fail(self.gap(), msg::expected_token(kind.spelling()))
        }
    }

    fn expect_closing(&mut self, kind: T, open: Token) -> Option<Loc> {
        if self.at(kind) {
            return Some(self.advance().loc);
        }
        self.fail(
            self.gap(),
            msg::expected_token(kind.spelling()).note(open.loc, msg::to_match(open.text)),
        )
    }

    /// A `;` that is missing at the end of a line is reported, and then taken as read.
    fn semicolon(&mut self, after: &str) -> Option<()> {
        if !self.eat(T::Semicolon) {
            self.fail::<()>(self.previous.just_after(), msg::expected_semicolon(after));
            (self.token.starts_line || self.at(T::RightBrace) || self.at(T::End)).then_some(())?;
        }
        Some(())
    }

    fn identifier(&mut self) -> Option<Identifier<'a>> {
        if !self.at(T::Identifier) {
            return self.expected("a name");
        }
        let token = self.advance();
        Some(Identifier { name: token.text, loc: token.loc })
    }

    fn string_tokens(&mut self) -> Vec<Token<'a>> {
        std::iter::from_fn(|| self.at(T::String).then(|| self.advance())).collect()
    }

    /// The contents of a string literal that the compiler itself reads.
    fn text(&mut self) -> Option<Name<'a>> {
        if !self.at(T::String) {
            return self.expected("a string literal");
        }
        let bytes = literal::text(self.cx, &self.string_tokens());
        Some(self.cx.name(&String::from_utf8_lossy(&bytes)))
    }

    fn parenthesized<R>(&mut self, inside: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        let open = self.token;
        self.expect(T::LeftParen)?;
        let result = self.nested(inside)?;
        self.expect_closing(T::RightParen, open)?;
        Some(result)
    }

    /// One or more items with commas between.
    fn list<R: Copy>(&mut self, mut item: impl FnMut(&mut Self) -> Option<R>) -> Option<&'a [R]> {
        let mut items = smallvec::SmallVec::<[R; 4]>::new();
        loop {
            items.push(item(self)?);
            if !self.eat(T::Comma) {
                return Some(self.cx.slice(&items));
            }
        }
    }

    /// Items in braces with commas between, and perhaps one after.
    fn braced_list<R: Copy>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Option<R>,
    ) -> Option<&'a [R]> {
        let open = self.advance();
        let mut items = Vec::new();
        while !self.at(T::RightBrace) {
            items.push(self.nested(&mut item)?);
            if !self.eat(T::Comma) && !self.at(T::RightBrace) {
                return self.fail(
                    self.gap(),
                    msg::expected("',' or '}'").note(open.loc, msg::to_match(open.text)),
                );
            }
        }
        self.advance();
        Some(self.cx.slice(&items))
    }

    fn nested<R>(&mut self, inside: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        if self.nesting >= limits::NESTING || self.cx.has_stopped() {
            return self.fail(self.token.loc, msg::nested_too_deeply(limits::NESTING));
        }
        self.nesting += 1;
        let result = inside(self);
        self.nesting -= 1;
        result
    }

    fn scoped<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        self.names.open();
        let result = inside(self);
        self.names.close();
        result
    }

    fn skip(&mut self) {
        let token = self.advance();
        if token.kind == T::Identifier {
            self.skipped_names.push(token.text);
        }
    }

    /// Parses a statement or declaration. If that fails, skips the rest of it.
    fn recovering<R>(&mut self, item: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        let braces = self.open_braces;
        let result = item(self);
        let mut in_open_quote = false;
        while result.is_none() && !self.at(T::End) {
            let (kind, depth) = (self.token.kind, self.open_braces - braces);
            // A quote that is never closed swallows its line's semicolon.
            if (kind == T::RightBrace || in_open_quote && self.token.starts_line) && depth <= 0 {
                break;
            }
            in_open_quote |=
                kind == T::Stray && (self.token.text.is("\"") || self.token.text.is("'"));
            self.skip();
            let ends_block =
                kind == T::RightBrace && depth == 1 && self.token.starts_line && !self.at(T::Else);
            if (kind == T::Semicolon && depth <= 0) || ends_block {
                break;
            }
        }
        result
    }

    /// Parses the head of an `if`, a loop or a `switch`. If that fails, skips to the body.
    fn head<R>(&mut self, inside: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        let parens = self.open_parens;
        let result = self.parenthesized(inside);
        while result.is_none()
            && self.open_parens > parens
            && !matches!(self.token.kind, T::End | T::LeftBrace | T::RightBrace)
        {
            self.skip();
        }
        result
    }
}

fn stray(text: Name) -> Message {
    match text.as_str().chars().next() {
        Some(character) if character.is_ascii_graphic() => {
            msg::stray(format_args!("'{character}'"))
        }
        Some(character) => msg::stray(format_args!("character U+{:04X}", u32::from(character))),
        None => msg::stray_byte(text.bytes().escape_ascii()),
    }
}
