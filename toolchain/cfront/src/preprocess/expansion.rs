//! Expanding macros.

use super::definitions::{Macro, Piece, Source};
use super::lexer::{Lexeme, scan};
use super::{Preprocessor, escape_into};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::token::{Token, TokenKind};
use smallvec::SmallVec;
use std::ops::Range;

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
        let mut result = self.new_list();
        self.substitute(self.body_of(definition).unwrap_or_default(), &mut call, &mut result);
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
        self.keep_spare(result);
        if definition.parameters.is_some() {
            self.keep_spare(call.tokens);
            call.expanded.into_iter().flatten().for_each(|list| self.keep_spare(list));
        }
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
        call.tokens = self.new_list();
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
        let is_too_long = text.len() > limits::TOKEN_BYTES;
        self.spend(
            if is_too_long { usize::MAX } else { text.len() / limits::BYTES_PER_TOKEN },
            loc,
        );
        Token::new(kind, self.cx.intern(text), loc)
    }
}
