//! Initialisers and their designators.

use super::Parser;
use crate::ast::{Designator, Expr, Initializer};
use crate::limits;
use crate::literal::{self, Number};
use crate::messages::catalogue as msg;
use crate::token::{Token, TokenKind as T};
use crate::types::Integer;

/// This many items of a list each keep their own place, for messages.
const PLAIN_ITEMS: usize = 256;

impl<'a> Parser<'a> {
    pub(super) fn initializer(&mut self) -> Option<Initializer<'a>> {
        if !self.at(T::LeftBrace) {
            return Some(Initializer::Expr(self.assignment_expression()?));
        }
        let start = self.token.loc;
        let mut count = 0;
        let items = self.braced_list(|parser| {
            count += 1;
            if count > PLAIN_ITEMS
                && let Some(bytes) = parser.byte_run()
            {
                return Some((&[][..], bytes));
            }
            if parser.at(T::Bytes) {
                let token = parser.advance();
                return Some((&[][..], Initializer::Bytes(token.text.bytes(), token.loc)));
            }
            Some((parser.designation()?, parser.initializer()?))
        })?;
        Some(Initializer::List(items, start.to(self.previous)))
    }

    /// Reads as many small numbers as follow one another. Converted pictures and sounds have millions.
    fn byte_run(&mut self) -> Option<Initializer<'a>> {
        let start = self.token.loc;
        let mut bytes = vec![self.byte_item(self.token, 1)?];
        self.advance();
        while self.at(T::Comma) {
            let next = self.peek(1);
            let Some(byte) = self.byte_item(next, 2) else { break };
            bytes.push(byte);
            self.advance();
            self.advance();
        }
        Some(Initializer::Bytes(self.cx.slice(&bytes), start.to(self.previous)))
    }

    /// The value of a token that is a whole item, given how far ahead the token after it is.
    fn byte_item(&mut self, token: Token<'a>, after: usize) -> Option<u8> {
        let is_item =
            token.kind == T::Number && matches!(self.peek(after).kind, T::Comma | T::RightBrace);
        match is_item.then(|| literal::number(self.cx, &token))?? {
            Number::Integer { value, kind: Integer::Int, .. } => value.try_into().ok(),
            _ => None,
        }
    }

    fn designation(&mut self) -> Option<&'a [Designator<'a>]> {
        // Old GNU C wrote `member: value` and `[index] value`.
        if self.at(T::Identifier) && self.peek(1).kind == T::Colon {
            let member = Designator::Member(self.identifier()?);
            self.advance();
            return Some(self.cx.slice(&[member]));
        }
        let designators = self.designators(Vec::new())?;
        if !designators.is_empty()
            && !self.eat(T::Equal)
            && !matches!(designators, [Designator::Index(..)])
        {
            self.expect(T::Equal)?;
        }
        Some(designators)
    }

    pub(super) fn designators(
        &mut self,
        mut designators: Vec<Designator<'a>>,
    ) -> Option<&'a [Designator<'a>]> {
        loop {
            if designators.len() > limits::NESTING as usize {
                return self.fail(self.token.loc, msg::nested_too_deeply(limits::NESTING));
            } else if self.eat(T::Dot) {
                designators.push(Designator::Member(self.identifier()?));
            } else if self.at(T::LeftBracket) {
                let open = self.advance();
                let (first, last) = self.range()?;
                self.expect_closing(T::RightBracket, open)?;
                designators.push(Designator::Index(first, last));
            } else {
                return Some(self.cx.slice(&designators));
            }
        }
    }

    /// `first` or `first ... last`
    pub(super) fn range(&mut self) -> Option<(&'a Expr<'a>, Option<&'a Expr<'a>>)> {
        let first = self.conditional_expression()?;
        Some((
            first,
            if self.eat(T::Ellipsis) { Some(self.conditional_expression()?) } else { None },
        ))
    }
}
