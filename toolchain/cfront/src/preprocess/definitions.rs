//! Defining macros. Headers are full of ones that are never used, so a body is read only when it is wanted.

use super::Preprocessor;
use super::lexer::Unread;
use super::predefined::Dynamic;
use crate::context::{Context, Loc};
use crate::limits;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::token::{Token, TokenKind, spell};
use std::cell::{Cell, OnceCell};

#[derive(Default)]
pub struct Macro<'a> {
    pub loc: Loc,
    /// `None` for an object-like macro.
    pub parameters: Option<&'a [Name<'a>]>,
    /// Whether the last parameter takes all remaining arguments.
    pub variadic: bool,
    pub dynamic: Option<Dynamic>,
    pub is_expanding: Cell<bool>,
    text: Unread<'a>,
    /// Holds `None` if the text has an error.
    body: OnceCell<Option<&'a [Piece<'a>]>>,
}

impl<'a> Macro<'a> {
    pub fn dynamic(dynamic: Dynamic) -> Self {
        Self { dynamic: Some(dynamic), ..Self::default() }
    }

    /// The line that would define it. A macro such as `__LINE__` has none.
    pub fn as_directive(&self, cx: &'a Context<'a>, name: Name) -> Option<Vec<u8>> {
        let mut head = format!("#define {name}");
        if let Some(parameters) = self.parameters {
            let names: Vec<_> = parameters.iter().map(Name::to_string).collect();
            let dots = if self.variadic { "..." } else { "" };
            head += &format!("({}{dots})", names.join(",").trim_end_matches("__VA_ARGS__"));
        }
        let line = [head.as_bytes(), b" ", &spell(&self.text.tokens(cx)), b"\n"].concat();
        self.dynamic.is_none().then_some(line)
    }

    fn is_same_as(&self, other: &Self, cx: &'a Context<'a>) -> bool {
        let [own, others] = [self, other]
            .map(|it| (it.parameters, it.variadic, it.dynamic, spell(&it.text.tokens(cx))));
        own == others
    }
}

/// A part of a macro's body, with the operators that apply to it.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub token: Token<'a>,
    pub source: Source<'a>,
    pub stringized: bool,
    /// Whether `##` comes before it.
    pub pasted: bool,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Token,
    Argument(usize),
    /// `__VA_OPT__(…)`
    Optional(&'a [Piece<'a>]),
}

impl<'a> Preprocessor<'a> {
    /// `head` is the parameters in their parentheses, or nothing.
    pub(super) fn define(
        &mut self,
        name: Token<'a>,
        head: &[Token<'a>],
        text: Unread<'a>,
    ) -> Option<()> {
        let (parameters, variadic) = match head {
            [open, rest @ ..] => {
                self.parameters(open, rest).map(|(names, variadic)| (Some(names), variadic))?
            }
            [] => (None, false),
        };
        let new =
            self.cx.alloc(Macro { loc: name.loc, parameters, variadic, text, ..Macro::default() });
        // Only `#`, `##` and `__VA_OPT__` can be misused, which is an error even in a macro that is never expanded.
        if variadic || text.text.contains(&b'#') {
            self.body_of(new)?;
        }
        let old = self.macros.set(name.text, Some(new));
        if let Some(old) = old.filter(|old| !old.is_same_as(new, self.cx)) {
            let message = msg::macro_redefined(name.text).note(old.loc, msg::previous_definition());
            self.cx.report(name.loc, message);
        }
        Some(())
    }

    pub(super) fn body_of(&self, definition: &Macro<'a>) -> Option<&'a [Piece<'a>]> {
        let Macro { text, parameters, variadic, .. } = *definition;
        *definition.body.get_or_init(|| self.pieces(&text.tokens(self.cx), parameters, variadic))
    }

    /// The parameters, and whether they end in `...`.
    fn parameters(&self, open: &Token, mut rest: &[Token<'a>]) -> Option<(&'a [Name<'a>], bool)> {
        use TokenKind::{Comma, Ellipsis, Identifier, RightParen};
        let mut names = Vec::new();
        loop {
            let (name, variadic, length) =
                match [0, 1, 2].map(|at| rest.get(at).map(|token| token.kind)) {
                    [Some(RightParen), ..] if names.is_empty() => return Some((&[], false)),
                    [Some(Ellipsis), Some(RightParen), _] => (self.cx.name("__VA_ARGS__"), true, 2),
                    [Some(Identifier), Some(Ellipsis), Some(RightParen)] => (rest[0].text, true, 3),
                    [Some(Identifier), Some(Comma | RightParen), _] => (rest[0].text, false, 2),
                    _ => {
                        return self.fail(
                            rest.first().map_or(open.loc, |token| token.loc),
                            msg::bad_macro_parameters(),
                        );
                    }
                };
            if names.contains(&name) {
                return self.fail(rest[0].loc, msg::duplicate_macro_parameter(name));
            }
            if names.len() == limits::MACRO_PARAMETERS {
                return self.fail(rest[0].loc, msg::too_many_macro_parameters(names.len()));
            }
            names.push(name);
            if rest[length - 1].kind == RightParen {
                return Some((self.cx.slice(&names), variadic));
            }
            rest = &rest[length..];
        }
    }

    fn pieces(
        &self,
        tokens: &[Token<'a>],
        parameters: Option<&[Name<'a>]>,
        variadic: bool,
    ) -> Option<&'a [Piece<'a>]> {
        let parameter = |token: &Token| parameters?.iter().position(|&name| name == token.text);
        let is_optional = |token: &Token| variadic && token.text.is("__VA_OPT__");
        let mut pieces = Vec::with_capacity(tokens.len());
        let (mut at, mut pasted) = (0, false);
        while let Some(&token) = tokens.get(at) {
            at += 1;
            if token.kind == TokenKind::HashHash {
                if pieces.is_empty() || at == tokens.len() {
                    return self.fail(token.loc, msg::paste_at_edge());
                }
                pasted = true;
                continue;
            }
            let is_operator = token.kind == TokenKind::Hash && parameters.is_some();
            let stringized = is_operator
                && tokens
                    .get(at)
                    .is_some_and(|next| parameter(next).is_some() || is_optional(next));
            if is_operator && !stringized && !self.cx.options.assembler {
                return self.fail(token.loc, msg::stringize_needs_parameter());
            }
            at += usize::from(stringized);
            let operand = &tokens[at - 1];
            let source = if is_optional(operand) {
                let Some(inside) = parenthesized(&tokens[at..]) else {
                    return self.fail(operand.loc, msg::needs_parentheses(operand.text));
                };
                at += inside.len() + 2;
                Source::Optional(self.pieces(inside, parameters, false)?)
            } else {
                parameter(operand).map_or(Source::Token, Source::Argument)
            };
            pieces.push(Piece { token, source, stringized, pasted: std::mem::take(&mut pasted) });
        }
        Some(self.cx.slice(&pieces))
    }
}

/// What lies between the parenthesis that starts `tokens` and its partner.
pub fn parenthesized<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    tokens.first().filter(|open| open.kind == TokenKind::LeftParen)?;
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.kind == TokenKind::LeftParen)
            - i32::from(token.kind == TokenKind::RightParen);
        depth == 0
    })?;
    Some(&tokens[1..close])
}
