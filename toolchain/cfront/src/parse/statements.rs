//! Statements and blocks.

use super::Parser;
use crate::ast::{Asm, AsmOperand, Expr, ExprKind, Loop, Stmt, StmtKind};
use crate::messages::catalogue as msg;
use crate::token::TokenKind as T;

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Option<&'a [Stmt<'a>]> {
        let open = self.token;
        self.expect(T::LeftBrace)?;
        let mut items = Vec::new();
        self.scoped(|parser| {
            while !parser.at(T::RightBrace) && !parser.at(T::End) {
                items.extend(parser.recovering(|parser| parser.nested(Self::item)));
            }
        });
        if let (T::End, Some(inner)) = (self.token.kind, self.nested_function) {
            let message = msg::expected_token("}").note(open.loc, msg::to_match("{"));
            return self
                .fail(self.gap(), message.note(inner.loc, msg::function_begins(inner.name)));
        }
        self.expect_closing(T::RightBrace, open)?;
        Some(self.cx.slice(&items))
    }

    /// The body of an `if`, a loop or a `switch`: one statement, with its labels.
    fn body(&mut self) -> Option<Stmt<'a>> {
        let mut items = Vec::new();
        loop {
            let item = self.nested(Self::item)?;
            if let StmtKind::Declaration(_) = item.kind {
                self.cx.report(item.loc, msg::declaration_as_body());
            }
            let is_label =
                matches!(item.kind, StmtKind::Label(..) | StmtKind::Case(..) | StmtKind::Default);
            if !is_label && items.is_empty() {
                return Some(item);
            }
            items.push(item);
            if !is_label {
                return Some(Stmt { kind: StmtKind::Block(self.cx.slice(&items)), loc: item.loc });
            }
        }
    }

    /// A body that is surely there by mistake if it is a `;` on the line of its head.
    fn guarded_body(&mut self, keyword: T) -> Option<Stmt<'a>> {
        let is_glued = self.at(T::Semicolon)
            && self.token.loc.span.start == self.previous.span.end
            && !self.token.loc.is_from_macro();
        if is_glued
            && (keyword == T::If || self.peek(1).kind == T::LeftBrace)
            && self.peek(1).kind != T::Else
        {
            self.cx.report(self.token.loc, msg::empty_body(keyword.spelling()));
        }
        self.body()
    }

    fn condition(&mut self) -> Option<&'a Expr<'a>> {
        let (loc, has_paren) = (self.token.loc, self.at(T::LeftParen));
        self.head(Self::expression)
            .or_else(|| has_paren.then(|| self.cx.alloc(Expr { kind: ExprKind::Error, loc })))
    }

    fn item(&mut self) -> Option<Stmt<'a>> {
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let (first, loc) = (self.token.kind, self.token.loc);
        let kind = match first {
            T::Semicolon => {
                self.advance();
                let falls_through =
                    attributes.iter().any(|attribute| attribute.name.name.bare() == "fallthrough");
                if falls_through { StmtKind::Fallthrough } else { StmtKind::Empty }
            }
            T::LeftBrace => StmtKind::Block(self.block()?),
            T::If => self.if_statement()?,
            T::While | T::Do | T::For => {
                StmtKind::Loop(self.cx.alloc(self.scoped(Self::loop_statement)?))
            }
            T::Switch => {
                self.advance();
                StmtKind::Switch(self.condition()?, self.cx.alloc(self.body()?))
            }
            T::Case | T::Default => {
                let range = if self.advance().kind == T::Case { Some(self.range()?) } else { None };
                self.expect(T::Colon)?;
                range.map_or(StmtKind::Default, |(first, last)| StmtKind::Case(first, last))
            }
            T::Goto | T::Break | T::Continue | T::Return | T::Asm | T::LocalLabel => {
                self.keyword_statement()?
            }
            T::Else => return self.fail(loc, msg::else_without_if()),
            T::Identifier if self.peek(1).kind == T::Colon => {
                let name = self.identifier()?;
                self.advance();
                if self.at(T::Attribute) {
                    self.attributes(&mut attributes)?;
                }
                StmtKind::Label(name, self.cx.slice(&attributes))
            }
            _ if first == T::StaticAssert
                || self.starts_specifiers(self.token)
                || self.at_unknown_type(false) =>
            {
                StmtKind::Declaration(self.declaration(&attributes, true)?)
            }
            _ => {
                let value = self.expression()?;
                self.semicolon("expression")?;
                StmtKind::Expr(value)
            }
        };
        Some(Stmt { kind, loc })
    }

    fn if_statement(&mut self) -> Option<StmtKind<'a>> {
        let mut arms = Vec::new();
        let otherwise = loop {
            self.advance();
            arms.push((self.condition()?, self.guarded_body(T::If)?));
            if !self.eat(T::Else) {
                break None;
            }
            if !self.at(T::If) {
                break Some(self.cx.alloc(self.body()?));
            }
        };
        Some(StmtKind::If(self.cx.slice(&arms), otherwise))
    }

    fn loop_statement(&mut self) -> Option<Loop<'a>> {
        let keyword = self.advance();
        let (mut start, mut condition, mut step) = (None, None, None);
        let body;
        if keyword.kind == T::Do {
            body = self.body()?;
            self.expect_closing(T::While, keyword)?;
            condition = Some(self.condition()?);
            self.semicolon("'do' … 'while'")?;
        } else {
            if keyword.kind == T::While {
                condition = Some(self.condition()?);
            } else {
                self.head(|parser| {
                    let errors = parser.cx.error_count();
                    let first = parser.item()?;
                    if !matches!(
                        first.kind,
                        StmtKind::Empty | StmtKind::Expr(_) | StmtKind::Declaration(_)
                    ) {
                        return parser
                            .fail(first.loc, msg::expected("an expression or a declaration"));
                    }
                    start = Some(first);
                    // Skipping the rest of a broken clause may have taken the next one too.
                    if parser.cx.error_count() > errors {
                        return None;
                    }
                    condition = parser.expression_before(T::Semicolon)?;
                    parser.expect(T::Semicolon)?;
                    step = parser.expression_before(T::RightParen)?;
                    Some(())
                });
            }
            body = self.guarded_body(keyword.kind)?;
        }
        Some(Loop { start, condition, step, body, tests_first: keyword.kind != T::Do })
    }

    fn expression_before(&mut self, end: T) -> Option<Option<&'a Expr<'a>>> {
        if self.at(end) { Some(None) } else { self.expression().map(Some) }
    }

    fn keyword_statement(&mut self) -> Option<StmtKind<'a>> {
        let keyword = self.advance();
        let kind = match keyword.kind {
            T::Goto if self.eat(T::Star) => StmtKind::ComputedGoto(self.expression()?),
            T::Goto => StmtKind::Goto(self.identifier()?),
            T::Break => StmtKind::Break,
            T::Continue => StmtKind::Continue,
            T::Return => StmtKind::Return(self.expression_before(T::Semicolon)?),
            T::LocalLabel => StmtKind::LocalLabels(self.list(Self::identifier)?),
            _ => StmtKind::Asm(self.cx.alloc(self.asm()?)),
        };
        if !self.eat(T::Semicolon) {
            self.semicolon(&format!("'{}'", keyword.text))?;
        }
        Some(kind)
    }

    fn asm(&mut self) -> Option<Asm<'a>> {
        let mut is_volatile = false;
        while self.at(T::Volatile) || self.at(T::Inline) {
            is_volatile |= self.advance().kind == T::Volatile;
        }
        if self.at(T::Goto) {
            return self.fail(self.token.loc, msg::unsupported("jumps out of inline assembly"));
        }
        self.parenthesized(|parser| {
            let template = parser.text()?;
            let is_basic = !parser.at(T::Colon);
            let outputs = parser.asm_section(Self::asm_operand)?;
            let inputs = parser.asm_section(Self::asm_operand)?;
            Some(Asm {
                template,
                is_volatile,
                is_basic,
                outputs,
                inputs,
                clobbers: parser.asm_section(Self::text)?,
            })
        })
    }

    fn asm_section<R: Copy>(&mut self, item: fn(&mut Self) -> Option<R>) -> Option<&'a [R]> {
        if self.eat(T::Colon) && !self.at(T::Colon) && !self.at(T::RightParen) {
            self.list(item)
        } else {
            Some(&[])
        }
    }

    fn asm_operand(&mut self) -> Option<AsmOperand<'a>> {
        let mut name = None;
        if self.eat(T::LeftBracket) {
            name = Some(self.identifier()?.name);
            self.expect(T::RightBracket)?;
        }
        Some(AsmOperand {
            name,
            constraint: self.text()?,
            value: self.parenthesized(Self::expression)?,
        })
    }
}
