//! The builtins that classify and compare floats.

use super::names::{Class, Relation};
use crate::ast::{self, BinaryOp as Op};
use crate::check::Checker;
use crate::check::constants::constant_bits;
use crate::check::conversions::{Purpose, common_type};
use crate::context::Loc;
use crate::tree::{Builtin, Expr, ExprKind};
use crate::types::{Floating, Integer, Type};

impl<'a> Checker<'a> {
    pub(super) fn is_of_class(&mut self, class: Class, argument: &ast::Expr<'a>) -> &'a Expr<'a> {
        let value = self.float_argument(argument);
        self.with_bits(value, |checker, bits| checker.classify(class, bits))
    }

    /// `fpclassify`
    pub(super) fn choose_by_class(
        &mut self,
        arguments: &[&'a ast::Expr<'a>],
        loc: Loc,
    ) -> &'a Expr<'a> {
        let [nan, infinite, normal, subnormal, zero] =
            [0, 1, 2, 3, 4].map(|index| self.argument(arguments, index, Type::INT));
        let value = self.float_argument(arguments[5]);
        self.with_bits(value, |checker, bits| {
            let small = checker.select(checker.magnitude(bits), subnormal, zero, loc);
            let classes = [(Class::Normal, normal), (Class::Infinite, infinite), (Class::Nan, nan)];
            classes.into_iter().fold(small, |rest, (class, result)| {
                checker.select(checker.classify(class, bits), result, rest, loc)
            })
        })
    }

    pub(super) fn compare_floats(
        &mut self,
        relation: Relation,
        arguments: &[&'a ast::Expr<'a>],
    ) -> &'a Expr<'a> {
        let [a, b] = [0, 1].map(|index| self.float_argument(arguments[index]));
        let ty = common_type(a.ty, b.ty);
        let [(save_a, a), (save_b, b)] = [a, b].map(|value| self.save(self.convert(value, ty)));
        let either = |one, other| self.logical(Op::LogicalOr, one, other);
        let result = match relation {
            Relation::Plain(op) => self.operate(op, a, b),
            Relation::LessOrGreater => {
                either(self.operate(Op::Less, a, b), self.operate(Op::Greater, a, b))
            }
            Relation::Unordered => {
                either(self.operate(Op::NotEqual, a, a), self.operate(Op::NotEqual, b, b))
            }
        };
        self.after(save_a, self.after(save_b, result))
    }

    pub(super) fn copy_sign(
        &mut self,
        kind: Floating,
        arguments: &[&'a ast::Expr<'a>],
    ) -> &'a Expr<'a> {
        let values = [0, 1].map(|index| self.argument(arguments, index, kind.into()));
        let [size, sign] = values.map(|value| self.float_bits(value));
        let sign = self.with_constant(Op::And, sign, 1 << (kind.ir().bits() - 1));
        self.reinterpret(self.operate(Op::Or, self.magnitude(size), sign), kind.into())
    }

    fn float_argument(&mut self, argument: &ast::Expr<'a>) -> &'a Expr<'a> {
        let value = self.value(argument);
        if value.ty.is_floating() {
            value
        } else {
            self.assignable(value, Type::DOUBLE, Purpose::Argument(1))
        }
    }

    fn reinterpret(&self, value: &'a Expr<'a>, ty: Type<'a>) -> &'a Expr<'a> {
        match constant_bits(value) {
            _ if value.ty.is_error() => value,
            Some(bits) => self.constant_from_bits(bits, ty, value.loc),
            None => self.node(
                ExprKind::Builtin(Builtin::Reinterpret, self.cx.slice(&[value])),
                ty,
                value.loc,
            ),
        }
    }

    fn float_bits(&self, value: &'a Expr<'a>) -> &'a Expr<'a> {
        self.reinterpret(
            value,
            if value.ty.bits() == 32 { Integer::UnsignedLong } else { Integer::UnsignedLongLong }
                .into(),
        )
    }

    /// Tests on the bits of a float need no floating-point code.
    fn with_bits(
        &mut self,
        value: &'a Expr<'a>,
        test: impl FnOnce(&Self, &'a Expr<'a>) -> &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        let (save, bits) = self.save(self.float_bits(value));
        if bits.ty.is_error() { bits } else { self.after(save, test(self, bits)) }
    }

    fn magnitude(&self, bits: &'a Expr<'a>) -> &'a Expr<'a> {
        self.with_constant(Op::And, bits, (1 << bits.ty.bits().saturating_sub(1)) - 1)
    }

    fn classify(&self, class: Class, bits: &'a Expr<'a>) -> &'a Expr<'a> {
        let (infinity, least_normal): (i128, i128) = if bits.ty.bits() == 32 {
            (f32::INFINITY.to_bits().into(), f32::MIN_POSITIVE.to_bits().into())
        } else {
            (f64::INFINITY.to_bits().into(), f64::MIN_POSITIVE.to_bits().into())
        };
        let (magnitude, loc) = (self.magnitude(bits), bits.loc);
        match class {
            Class::Nan => self.with_constant(Op::Greater, magnitude, infinity),
            Class::Infinite => self.with_constant(Op::Equal, magnitude, infinity),
            Class::Finite => self.with_constant(Op::Less, magnitude, infinity),
            Class::Normal => self.with_constant(
                Op::Less,
                self.with_constant(Op::Subtract, magnitude, least_normal),
                infinity - least_normal,
            ),
            Class::Negative => {
                self.with_constant(Op::GreaterEqual, bits, 1 << (bits.ty.bits() - 1))
            }
            Class::SignedInfinite => {
                let is_infinite = self.classify(Class::Infinite, bits);
                self.select(
                    self.classify(Class::Negative, bits),
                    self.negate(is_infinite),
                    is_infinite,
                    loc,
                )
            }
        }
    }
}
