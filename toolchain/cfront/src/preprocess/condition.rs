//! The arithmetic of `#if`, where every number has 64 bits.

use super::Preprocessor;
use crate::ast::BinaryOp;
use crate::context::Loc;
use crate::literal::{self, Number};
use crate::messages::catalogue as msg;
use crate::token::{Token, TokenKind};
use crate::types::Integer;
use crate::{arithmetic, limits};

#[derive(Clone, Copy)]
struct Value {
    number: i128,
    unsigned: bool,
}

impl Value {
    fn new(number: i128, unsigned: bool) -> Self {
        Self { number: arithmetic::wrap(number, 64, !unsigned), unsigned }
    }
}

struct Evaluator<'p, 'a> {
    preprocessor: &'p Preprocessor<'a>,
    tokens: &'p [Token<'a>],
    /// Just after the last token.
    end: Loc,
    depth: u32,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn evaluate(&mut self, directive: Loc, line: &[Token<'a>]) -> Option<i128> {
        let outer = std::mem::replace(&mut self.in_condition, true);
        let tokens = self.expand_all(line);
        self.in_condition = outer;
        let end = line.last().map_or(directive, |last| last.loc).just_after();
        let mut evaluator = Evaluator { preprocessor: self, tokens: &tokens, end, depth: 0 };
        let value = evaluator.conditional(true)?;
        match evaluator.tokens.first() {
            Some(extra) => self.fail(extra.loc, msg::expected_operator(extra.text)),
            None => Some(value.number),
        }
    }
}

/// Each method takes `live`, which is false in an operand that `&&`, `||` or `?:` passes over.
impl Evaluator<'_, '_> {
    fn eat(&mut self, kind: TokenKind) -> bool {
        self.tokens.first().is_some_and(|token| token.kind == kind)
            && self.tokens.split_off_first().is_some()
    }

    fn here(&self) -> Loc {
        self.tokens.first().map_or(self.end, |token| token.loc)
    }

    fn expect(&mut self, kind: TokenKind) -> Option<()> {
        if self.eat(kind) {
            Some(())
        } else {
            self.preprocessor.fail(self.here(), msg::expected_token(kind.spelling()))
        }
    }

    fn nested(&mut self, live: bool, read: fn(&mut Self, bool) -> Option<Value>) -> Option<Value> {
        if self.depth == limits::NESTING {
            return self.preprocessor.fail(self.here(), msg::nested_too_deeply(limits::NESTING));
        }
        self.depth += 1;
        let value = read(self, live);
        self.depth -= 1;
        value
    }

    fn list(&mut self, live: bool) -> Option<Value> {
        loop {
            let value = self.conditional(live)?;
            if !self.eat(TokenKind::Comma) {
                return Some(value);
            }
        }
    }

    fn conditional(&mut self, live: bool) -> Option<Value> {
        let condition = self.binary(0, live)?;
        if !self.eat(TokenKind::Question) {
            return Some(condition);
        }
        let holds = condition.number != 0;
        let then = self.nested(live && holds, Self::list)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(live && !holds, Self::conditional)?;
        Some(Value::new(
            if holds { then.number } else { otherwise.number },
            then.unsigned || otherwise.unsigned,
        ))
    }

    fn binary(&mut self, above: u8, live: bool) -> Option<Value> {
        let mut left = self.unary(live)?;
        while let [token, rest @ ..] = self.tokens
            && let Some(op) = BinaryOp::from_token(token.kind).filter(|op| op.precedence() > above)
        {
            self.tokens = rest;
            let is_decided = op.is_logical() && (left.number != 0) == (op == BinaryOp::LogicalOr);
            let right = self.binary(op.precedence(), live && !is_decided)?;
            let unsigned = left.unsigned || (right.unsigned && !op.is_shift());
            let right = if op.is_shift() {
                right.number.clamp(0, 64)
            } else {
                Value::new(right.number, unsigned).number
            };
            let number =
                match arithmetic::integer(op, Value::new(left.number, unsigned).number, right) {
                    None if live => {
                        return self
                            .preprocessor
                            .fail(token.loc, msg::division_by_zero_in_condition());
                    }
                    number => number.unwrap_or(0),
                };
            left = Value::new(number, unsigned && !op.is_comparison() && !op.is_logical());
        }
        Some(left)
    }

    fn unary(&mut self, live: bool) -> Option<Value> {
        let (preprocessor, loc) = (self.preprocessor, self.here());
        let Some(token) = self.tokens.split_off_first() else {
            return preprocessor.fail(loc, msg::expected("an expression"));
        };
        Some(match token.kind {
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang => {
                let Value { number, unsigned } = self.nested(live, Self::unary)?;
                match token.kind {
                    TokenKind::Plus => Value::new(number, unsigned),
                    TokenKind::Minus => Value::new(-number, unsigned),
                    TokenKind::Tilde => Value::new(!number, unsigned),
                    _ => Value::new((number == 0).into(), false),
                }
            }
            TokenKind::LeftParen => {
                let value = self.nested(live, Self::list)?;
                self.expect(TokenKind::RightParen)?;
                value
            }
            TokenKind::Number => match literal::number(preprocessor.cx, token)? {
                Number::Integer { value, unsigned_suffix, .. } => {
                    Value::new(value.into(), unsigned_suffix || i64::try_from(value).is_err())
                }
                Number::Float(..) => return preprocessor.fail(loc, msg::float_in_condition()),
            },
            TokenKind::Character => {
                let (value, kind) = literal::character(preprocessor.cx, token);
                Value::new(value, kind != Integer::Int && !kind.is_signed())
            }
            TokenKind::Identifier if self.eat(TokenKind::LeftParen) => {
                return preprocessor.fail(loc, msg::undefined_function_macro(token.text));
            }
            TokenKind::Identifier => {
                if live && !token.text.is("true") && !token.text.is("false") {
                    preprocessor.cx.report(loc, msg::undefined_in_condition(token.text));
                }
                Value::new(token.text.is("true").into(), false)
            }
            _ => return preprocessor.fail(loc, msg::expected("an expression")),
        })
    }
}
