//! Expressions, from the loosest operator to the tightest.

use super::Parser;
use crate::ast::{BinaryOp, Designator, Expr, ExprKind, Identifier, TypeName, TypeOrExpr, UnaryOp};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::token::TokenKind as T;

type Parsed<'a> = Option<&'a Expr<'a>>;

fn step(kind: T) -> BinaryOp {
    if kind == T::PlusPlus { BinaryOp::Add } else { BinaryOp::Subtract }
}

impl<'a> Parser<'a> {
    /// A node that reaches from `start` to the last token read.
    fn node(&mut self, start: Loc, kind: ExprKind<'a>) -> Parsed<'a> {
        self.operators += u32::from(!matches!(kind, ExprKind::Name(_) | ExprKind::Constant(_)));
        if self.operators > limits::OPERATORS {
            return self.fail(start, msg::expression_too_long(limits::OPERATORS));
        }
        Some(self.cx.alloc(Expr { kind, loc: start.to(self.previous) }))
    }

    /// Counts an operand's operators apart from those of its neighbours, which add nothing to its depth.
    fn counted_apart(&mut self, operand: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        let neighbours = std::mem::take(&mut self.operators);
        let result = operand(self);
        self.operators = self.operators.max(neighbours);
        result
    }

    pub(super) fn expression(&mut self) -> Parsed<'a> {
        self.counted_apart(|parser| {
            let mut left = parser.assignment_expression()?;
            while parser.eat(T::Comma) {
                let right = parser.assignment_expression()?;
                left = parser.node(left.loc, ExprKind::Comma(left, right))?;
            }
            Some(left)
        })
    }

    pub(super) fn assignment_expression(&mut self) -> Parsed<'a> {
        self.counted_apart(|parser| {
            let target = parser.conditional_expression()?;
            let op = BinaryOp::from_assignment(parser.token.kind);
            if op.is_none() && !parser.at(T::Equal) {
                return Some(target);
            }
            let operator = parser.advance().loc;
            let value = parser.nested(Self::assignment_expression)?;
            parser.node(target.loc, ExprKind::Assign(op, target, value, operator))
        })
    }

    pub(super) fn conditional_expression(&mut self) -> Parsed<'a> {
        self.counted_apart(|parser| {
            let condition = parser.binary(0)?;
            if !parser.at(T::Question) {
                return Some(condition);
            }
            let question = parser.advance();
            let then =
                if parser.at(T::Colon) { None } else { Some(parser.nested(Self::expression)?) };
            parser.expect_closing(T::Colon, question)?;
            let otherwise = parser.nested(Self::conditional_expression)?;
            parser.node(condition.loc, ExprKind::Conditional(condition, then, otherwise))
        })
    }

    /// Takes the operators whose precedence is higher than `above`.
    fn binary(&mut self, above: u8) -> Parsed<'a> {
        let mut left = self.unary()?;
        while let Some(op) =
            BinaryOp::from_token(self.token.kind).filter(|op| op.precedence() > above)
        {
            let operator = self.advance().loc;
            let right = self.binary(op.precedence())?;
            left = self.node(left.loc, ExprKind::Binary(op, left, right, operator))?;
        }
        Some(left)
    }

    fn at_parenthesized_type(&mut self) -> bool {
        self.at(T::LeftParen) && {
            let next = self.peek(1);
            let is_unknown = next.kind == T::Identifier && self.names.get(next.text).is_none();
            self.starts_specifiers(next)
                || (is_unknown
                    && self.peek(2).kind == T::Star
                    && self.peek(3).kind == T::RightParen)
        }
    }

    pub(super) fn type_or_expression(&mut self) -> Option<TypeOrExpr<'a>> {
        Some(if self.starts_specifiers(self.token) {
            TypeOrExpr::Type(self.type_name()?)
        } else {
            TypeOrExpr::Expr(self.expression()?)
        })
    }

    /// Casts too.
    fn unary(&mut self) -> Parsed<'a> {
        let start = self.token.loc;
        let kind = self.token.kind;
        let op = match kind {
            T::Plus => UnaryOp::Plus,
            T::Minus => UnaryOp::Negate,
            T::Tilde => UnaryOp::Complement,
            T::Bang => UnaryOp::Not,
            T::Star => UnaryOp::Dereference,
            T::Amp => UnaryOp::AddressOf,
            T::PlusPlus | T::MinusMinus => UnaryOp::Prefix(step(kind)),
            T::AmpAmp => {
                self.advance();
                let label = self.identifier()?;
                return self.node(start, ExprKind::LabelAddress(label));
            }
            T::Real | T::Imaginary => {
                self.advance();
                let (base, name) = (
                    self.nested(Self::unary)?,
                    Identifier { name: self.cx.name(kind.spelling()), loc: start },
                );
                return self.node(start, ExprKind::Member { base, name, arrow: false });
            }
            T::Sizeof | T::Alignof => {
                self.advance();
                let operand = self.nested(Self::size_operand)?;
                return self.node(
                    start,
                    if kind == T::Sizeof {
                        ExprKind::Sizeof(operand)
                    } else {
                        ExprKind::Alignof(operand)
                    },
                );
            }
            _ if self.at_parenthesized_type() => {
                let ty = self.parenthesized(Self::type_name)?;
                if self.at(T::LeftBrace) {
                    return self.compound_literal(start, ty);
                }
                let operand = self.nested(Self::unary)?;
                return self.node(start, ExprKind::Cast(ty, operand));
            }
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        self.node(start, ExprKind::Unary(op, operand))
    }

    fn size_operand(&mut self) -> Option<TypeOrExpr<'a>> {
        if !self.at_parenthesized_type() {
            return Some(TypeOrExpr::Expr(self.unary()?));
        }
        let start = self.token.loc;
        let ty = self.parenthesized(Self::type_name)?;
        Some(if self.at(T::LeftBrace) {
            TypeOrExpr::Expr(self.compound_literal(start, ty)?)
        } else {
            TypeOrExpr::Type(ty)
        })
    }

    fn compound_literal(&mut self, start: Loc, ty: &'a TypeName<'a>) -> Parsed<'a> {
        let initializer = self.cx.alloc(self.initializer()?);
        let is_static = ty.specifiers.storage == Some(T::Static);
        let literal = self.node(start, ExprKind::CompoundLiteral { ty, initializer, is_static })?;
        self.postfix(literal)
    }

    pub(super) fn arguments(&mut self) -> Option<&'a [&'a Expr<'a>]> {
        self.parenthesized(|parser| {
            if parser.at(T::RightParen) {
                Some(&[][..])
            } else {
                parser.list(Self::assignment_expression)
            }
        })
    }

    fn postfix(&mut self, mut base: &'a Expr<'a>) -> Parsed<'a> {
        loop {
            let kind = match self.token.kind {
                T::LeftParen => ExprKind::Call(base, self.arguments()?),
                T::LeftBracket => {
                    let open = self.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect_closing(T::RightBracket, open)?;
                    ExprKind::Index(base, index)
                }
                T::Dot | T::Arrow => {
                    let arrow = self.advance().kind == T::Arrow;
                    ExprKind::Member { base, name: self.identifier()?, arrow }
                }
                T::PlusPlus | T::MinusMinus => {
                    ExprKind::Unary(UnaryOp::Postfix(step(self.advance().kind)), base)
                }
                _ => return Some(base),
            };
            base = self.node(base.loc, kind)?;
        }
    }

    fn primary(&mut self) -> Parsed<'a> {
        let start = self.token.loc;
        let kind = match self.token.kind {
            T::Identifier => ExprKind::Name(self.advance().text),
            T::Number | T::Character => ExprKind::Constant(self.advance()),
            T::String => ExprKind::String(self.cx.slice(&self.string_tokens())),
            T::LeftParen => self.parenthesized(|parser| {
                Some(if parser.at(T::LeftBrace) {
                    ExprKind::Statements(parser.block()?)
                } else {
                    ExprKind::Parenthesized(parser.expression()?)
                })
            })?,
            T::Generic | T::VaArg | T::Offsetof | T::TypesCompatible => {
                let keyword = self.advance().kind;
                self.parenthesized(|parser| parser.special_form(keyword))?
            }
            T::Bytes => return self.fail(start, msg::embed_outside_list()),
            _ => return self.expected("an expression"),
        };
        self.node(start, kind)
    }

    /// The inside of what looks like a call, but has types among its arguments.
    fn special_form(&mut self, keyword: T) -> Option<ExprKind<'a>> {
        let takes_type = keyword == T::Offsetof || keyword == T::TypesCompatible;
        let first = if takes_type || (keyword == T::Generic && self.starts_specifiers(self.token)) {
            TypeOrExpr::Type(self.type_name()?)
        } else {
            TypeOrExpr::Expr(self.assignment_expression()?)
        };
        self.expect(T::Comma)?;
        Some(match (keyword, first) {
            (T::VaArg, TypeOrExpr::Expr(list)) => ExprKind::VaArg(list, self.type_name()?),
            (T::TypesCompatible, TypeOrExpr::Type(ty)) => {
                ExprKind::TypesCompatible(ty, self.type_name()?)
            }
            (T::Offsetof, TypeOrExpr::Type(ty)) => {
                let member = Designator::Member(self.identifier()?);
                ExprKind::Offsetof(ty, self.designators(vec![member])?)
            }
            _ => {
                let associations = self.list(|parser| {
                    let ty = if parser.eat(T::Default) { None } else { Some(parser.type_name()?) };
                    parser.expect(T::Colon)?;
                    Some((ty, parser.assignment_expression()?))
                })?;
                ExprKind::Generic(first, associations)
            }
        })
    }
}
