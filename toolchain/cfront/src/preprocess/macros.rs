//! Defining and expanding macros.

use super::lexer::{Lexeme, scan};
use super::predefined::Dynamic;
use super::{Preprocessor, USUAL_TOKENS, escape_into};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::token::{Name, Token, TokenKind};
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;

pub struct Macro<'a> {
    loc: Loc,
    /// `None` for an object-like macro.
    parameters: Option<&'a [Name<'a>]>,
    /// Whether the last parameter takes all remaining arguments.
    variadic: bool,
    tokens: &'a [Token<'a>],
    body: &'a [Piece<'a>],
    pub(super) dynamic: Option<Dynamic>,
    pub(super) is_expanding: Cell<bool>,
}

impl Macro<'_> {
    pub(super) fn dynamic(dynamic: Dynamic) -> Self {
        let is_expanding = Cell::new(false);
        let (loc, dynamic) = (Loc::default(), Some(dynamic));
        Self {
            loc,
            parameters: None,
            variadic: false,
            tokens: &[],
            body: &[],
            dynamic,
            is_expanding,
        }
    }

    /// The line that would define it. A macro such as `__LINE__` has none.
    pub(super) fn as_directive(&self, name: Name) -> Option<Vec<u8>> {
        let mut line = format!("#define {name}");
        if let Some(parameters) = self.parameters {
            let names: Vec<_> = parameters.iter().map(Name::to_string).collect();
            let dots = if self.variadic { "..." } else { "" };
            line += &format!("({}{dots})", names.join(",").trim_end_matches("__VA_ARGS__"));
        }
        let mut line = line.into_bytes();
        line.push(b' ');
        for (index, token) in self.tokens.iter().enumerate() {
            line.extend((index > 0 && token.follows_space).then_some(b' '));
            line.extend(token.text.bytes());
        }
        line.push(b'\n');
        self.dynamic.is_none().then_some(line)
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let same = |(at, (a, b)): (usize, (&Token, &Token))| {
            a.text == b.text && (at == 0 || a.follows_space == b.follows_space)
        };
        (self.parameters, self.variadic, self.dynamic, self.tokens.len())
            == (other.parameters, other.variadic, other.dynamic, other.tokens.len())
            && self.tokens.iter().zip(other.tokens).enumerate().all(same)
    }
}

/// A part of a macro's body, with the operators that apply to it.
#[derive(Clone, Copy)]
struct Piece<'a> {
    token: Token<'a>,
    source: Source<'a>,
    stringized: bool,
    /// Whether `##` comes before it.
    pasted: bool,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Token,
    Argument(usize),
    /// `__VA_OPT__(…)`
    Optional(&'a [Piece<'a>]),
}

/// One use of a macro.
#[derive(Default)]
struct Call<'a> {
    expansion: u32,
    tokens: Vec<Token<'a>>,
    arguments: SmallVec<[Range<usize>; 6]>,
    /// Each argument once it has been expanded.
    expanded: SmallVec<[Option<Vec<Token<'a>>>; 6]>,
    variadic: bool,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn define(&mut self, name: Token<'a>, line: &[Token<'a>]) -> Option<()> {
        let (parameters, variadic, tokens) = match line {
            [open, rest @ ..] if open.kind == TokenKind::LeftParen && !open.follows_space => self
                .parameters(open, rest)
                .map(|(names, variadic, body)| (Some(names), variadic, body))?,
            _ => (None, false, line),
        };
        let tokens = self.cx.slice(tokens);
        let body = self.pieces(tokens, parameters, variadic)?;
        let is_expanding = Cell::new(false);
        let new = self.cx.alloc(Macro {
            loc: name.loc,
            parameters,
            variadic,
            tokens,
            body,
            dynamic: None,
            is_expanding,
        });
        if let Some(old) = self.macros.set(name.text, Some(new)).filter(|old| !old.is_same_as(new))
        {
            self.cx.report(
                name.loc,
                msg::macro_redefined(name.text).note(old.loc, msg::previous_definition()),
            );
        }
        Some(())
    }

    /// The parameters, whether they end in `...`, and the tokens after them.
    fn parameters<'t>(
        &self,
        open: &Token,
        mut rest: &'t [Token<'a>],
    ) -> Option<(&'a [Name<'a>], bool, &'t [Token<'a>])> {
        use TokenKind::{Comma, Ellipsis, Identifier, RightParen};
        let mut names = Vec::new();
        loop {
            let (name, variadic, length) =
                match [0, 1, 2].map(|at| rest.get(at).map(|token| token.kind)) {
                    [Some(RightParen), ..] if names.is_empty() => {
                        return Some((&[], false, &rest[1..]));
                    }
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
                return Some((self.cx.slice(&names), variadic, &rest[length..]));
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

    /// Replaces a use of a macro by its expansion. Returns false if `name` turns out not to be a use.
    pub(super) fn expand(&mut self, name: Token<'a>, definition: &'a Macro<'a>) -> bool {
        if let Some(dynamic) = definition.dynamic {
            return self.expand_dynamic(name, dynamic);
        }
        let mut call = Call { variadic: definition.variadic, ..Call::default() };
        let mut used_at = name.loc;
        if let Some(parameters) = definition.parameters {
            let next = self.next_unexpanded();
            if next.kind != TokenKind::LeftParen {
                self.pending.push(next);
                return false;
            }
            let Some(close) = self.collect_arguments(name, definition, parameters.len(), &mut call)
            else {
                // A stand-in keeps the parser from complaining about the gap.
                self.pending.push(Token {
                    kind: TokenKind::Number,
                    text: self.cx.name("0"),
                    ..name
                });
                return true;
            };
            used_at = used_at.to(close);
        }
        call.expansion = self.cx.begin_expansion(name.text, used_at);
        let mut result = Vec::with_capacity(definition.body.len() + 2 * call.tokens.len());
        self.substitute(definition.body, &mut call, &mut result);
        let bytes: usize = result.iter().map(|token| token.text.bytes().len()).sum();
        self.spend(result.len() + 1 + bytes / limits::BYTES_PER_TOKEN, name.loc);
        if let Some(first) = result.first_mut() {
            first.follows_space = false;
        }
        // A directive among the arguments may have redefined the macro. The marker finds the new one.
        self.macros.get(name.text).unwrap_or(definition).is_expanding.set(true);
        self.pending.push(Token { kind: TokenKind::EndOfMacro, ..name });
        self.pending.extend(result.iter().rev());
        self.owed_spacing = (name.starts_line, name.follows_space);
        true
    }

    fn spend(&mut self, tokens: usize, loc: Loc) {
        self.allowance = self.allowance.saturating_sub(tokens as u64);
        if self.allowance == 0 {
            self.cx.report(loc, msg::expansion_too_large());
        }
    }

    /// Reads up to the closing parenthesis, and returns where that is.
    fn collect_arguments(
        &mut self,
        name: Token<'a>,
        definition: &Macro,
        wanted: usize,
        call: &mut Call<'a>,
    ) -> Option<Loc> {
        let (mut start, mut depth) = (0, 0);
        call.tokens.reserve(USUAL_TOKENS);
        let close = loop {
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::End => {
                    self.pending.push(token);
                    return self.fail(name.loc, msg::unterminated_macro_call(name.text));
                }
                TokenKind::RightParen if depth == 0 => break token.loc,
                TokenKind::Comma
                    if depth == 0 && !(call.variadic && call.arguments.len() + 1 == wanted) =>
                {
                    call.arguments.push(start..call.tokens.len());
                    start = call.tokens.len();
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                _ => {}
            }
            call.tokens.push(Token { starts_line: false, ..token });
        };
        self.spend(call.tokens.len(), name.loc);
        if wanted > 0 || !call.tokens.is_empty() || !call.arguments.is_empty() {
            call.arguments.push(start..call.tokens.len());
        }
        if call.variadic && call.arguments.len() + 1 == wanted {
            call.arguments.push(0..0);
        }
        if call.arguments.len() != wanted {
            let message = msg::macro_argument_count(name.text, wanted, call.arguments.len());
            return self.fail(
                name.loc.to(close),
                message.note(definition.loc, msg::defined_here(name.text)),
            );
        }
        call.expanded.resize(wanted, None);
        Some(close)
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call<'a>, index: usize) -> &'c [Token<'a>] {
        let tokens = &call.tokens[call.arguments[index].clone()];
        if tokens.iter().all(|token| self.macro_named_by(token).is_none()) {
            return tokens;
        }
        call.expanded[index].get_or_insert_with(|| self.expand_all(tokens))
    }

    fn substitute(&mut self, body: &[Piece<'a>], call: &mut Call<'a>, out: &mut Vec<Token<'a>>) {
        // Where the tokens start that a `##` would take its left operand from.
        let mut operand_start = out.len();
        for (index, piece) in body.iter().enumerate() {
            let start = out.len();
            let loc = Loc { expansion: call.expansion, ..piece.token.loc };
            let is_operand = piece.stringized
                || piece.pasted
                || body.get(index + 1).is_some_and(|next| next.pasted);
            match piece.source {
                Source::Token => out.push(Token { loc, ..piece.token }),
                Source::Argument(argument) if is_operand => {
                    out.extend(&call.tokens[call.arguments[argument].clone()])
                }
                Source::Argument(argument) => out.extend(self.expanded_argument(call, argument)),
                Source::Optional(inside) => {
                    if !self.expanded_argument(call, call.arguments.len() - 1).is_empty() {
                        self.substitute(inside, call, out);
                    }
                }
            }
            if out.len() as u64 > self.allowance {
                return self.spend(out.len(), loc);
            }
            if piece.stringized {
                let literal = self.stringize(&out[start..], loc);
                out.truncate(start);
                out.push(literal);
            }
            // GNU C drops the comma of `, ## __VA_ARGS__` when there are no such arguments.
            let is_optional_comma = piece.pasted
                && call.variadic
                && matches!(piece.source, Source::Argument(argument) if argument + 1 == call.arguments.len())
                && body[index - 1].token.kind == TokenKind::Comma;
            if is_optional_comma {
                out.truncate(if out.len() == start { start - 1 } else { out.len() });
            } else if !piece.pasted {
                operand_start = start;
                if let Some(first) = out.get_mut(start) {
                    first.follows_space = piece.token.follows_space;
                }
            } else if operand_start < start
                && start < out.len()
                && let Some(joined) = self.paste(out[start - 1], out[start], loc)
            {
                out[start - 1] = joined;
                out.remove(start);
            }
        }
    }

    fn stringize(&mut self, tokens: &[Token<'a>], loc: Loc) -> Token<'a> {
        let mut literal = vec![b'"'];
        for (index, token) in tokens.iter().enumerate() {
            if token.follows_space && index > 0 {
                literal.push(b' ');
            }
            match token.kind {
                TokenKind::Stray if token.text.is("\\") => literal.push(b'\\'),
                _ => escape_into(&mut literal, token.text.bytes()),
            }
        }
        literal.push(b'"');
        self.made_token(TokenKind::String, &literal, loc)
    }

    fn paste(&mut self, left: Token<'a>, right: Token<'a>, loc: Loc) -> Option<Token<'a>> {
        let text = [left.text.bytes(), right.text.bytes()].concat();
        let kind = match scan(&text) {
            (Lexeme::Other(kind), length) if length == text.len() => kind,
            (Lexeme::Punctuator, length) if length == text.len() => self.cx.intern(&text).0.kind,
            _ if self.cx.options.assembler => return None,
            _ => return self.fail(loc, msg::bad_paste(String::from_utf8_lossy(&text))),
        };
        Some(Token { follows_space: left.follows_space, ..self.made_token(kind, &text, loc) })
    }

    fn made_token(&mut self, kind: TokenKind, text: &[u8], loc: Loc) -> Token<'a> {
        self.spend(
            if text.len() > limits::TOKEN_BYTES { usize::MAX } else { text.len() / 16 },
            loc,
        );
        Token::new(kind, self.cx.intern(text), loc)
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
