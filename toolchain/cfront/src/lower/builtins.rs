//! The builtins that the checker could not spell with operators.

use super::statements::Body;
use crate::ast::BinaryOp as Op;
use crate::tree::{Builtin, Expr};
use crate::types::Type;
use sd8516_ir::{self as ir, BinaryOp, CastOp, Flags, Predicate, Value};

impl<'a> Body<'_, 'a> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[&Expr<'a>], ty: Type<'a>) -> Value {
        let values: Vec<Value> = arguments.iter().map(|argument| self.value(argument)).collect();
        match builtin {
            Builtin::Intrinsic(intrinsic) => {
                let result = self.builder.intrinsic(intrinsic, &values, Flags::empty());
                // `memcpy` and its kin give their first argument.
                if self.builder.ty(result) == ir::Type::Void {
                    values.first().copied().unwrap_or_else(|| self.nothing())
                } else {
                    result
                }
            }
            Builtin::Unary(op) => self.builder.unary(op, values[0]),
            Builtin::Expect(_) => values[0],
            Builtin::Reinterpret => self.builder.cast(CastOp::Bitcast, values[0], ty.ir()),
            Builtin::ExactDivide => {
                self.builder.binary_with(BinaryOp::SDiv, values[0], values[1], Flags::EXACT)
            }
            Builtin::Overflow(op) => {
                let target = arguments[2].ty.pointee().unwrap_or(Type::INT);
                let (result, overflows) = self.checked(
                    op,
                    [(values[0], arguments[0].ty), (values[1], arguments[1].ty)],
                    target,
                );
                self.builder.store(result, values[2], Flags::empty());
                self.builder.cast(CastOp::ZExt, overflows, ty.ir())
            }
            Builtin::VaArg => {
                let argument = self.builder.load(ir::Type::Ptr, values[0], Flags::empty());
                let next = self.builder.ptr_add(argument, values[1], Flags::INBOUNDS);
                self.builder.store(next, values[0], Flags::empty());
                argument
            }
            Builtin::ArgumentPack => self.nothing(),
            Builtin::Unreachable => {
                self.builder.unreachable();
                self.nothing()
            }
        }
    }

    /// The result wrapped to `target`, and whether that differs from the exact one.
    pub fn checked(
        &mut self,
        op: Op,
        operands: [(Value, Type<'a>); 2],
        target: Type<'a>,
    ) -> (Value, Value) {
        let widest = operands[0].1.ir().max(operands[1].1.ir()).max(target.ir());
        let wide = ir::Type::int(widest.bits() * 2).unwrap_or(widest);
        let [a, b] = operands.map(|(value, ty)| self.builder.resize(value, wide, ty.is_signed()));
        let code = match op {
            Op::Add => BinaryOp::Add,
            Op::Subtract => BinaryOp::Sub,
            _ => BinaryOp::Mul,
        };
        let low = self.builder.binary(code, a, b);
        let result = self.builder.resize(low, target.ir(), false);
        let restored = self.builder.resize(result, wide, target.is_signed());
        let was_cut = self.builder.compare(Predicate::Ne, restored, low);
        if wide != widest {
            return (result, was_cut);
        }

        // With no wider type, the bits above the lowest 64 are worked out apart. They must be the result's sign.
        let zero = self.builder.constant(wide, 0);
        let signs = [(a, operands[0].1), (b, operands[1].1), (restored, target)];
        let [sign_a, sign_b, wanted] = signs.map(|(value, ty)| {
            if ty.is_signed() { self.builder.binary_const(BinaryOp::AShr, value, 63) } else { zero }
        });
        let (high, is_huge) = if op == Op::Multiply {
            let [size_a, size_b] = [(a, sign_a), (b, sign_b)].map(|(value, sign)| {
                let flipped = self.builder.binary(BinaryOp::Xor, value, sign);
                self.builder.binary(BinaryOp::Sub, flipped, sign)
            });
            let (is_zero, one) =
                (self.builder.compare(Predicate::Eq, size_a, zero), self.builder.constant(wide, 1));
            let (divisor, most) =
                (self.builder.select(is_zero, one, size_a), self.builder.constant(wide, u64::MAX));
            let limit = self.builder.binary(BinaryOp::UDiv, most, divisor);
            let (has_sign, sign) = (
                self.builder.compare(Predicate::Ne, low, zero),
                self.builder.binary(BinaryOp::Xor, sign_a, sign_b),
            );
            (
                self.builder.select(has_sign, sign, zero),
                self.builder.compare(Predicate::Ugt, size_b, limit),
            )
        } else {
            let carry = if op == Op::Add {
                self.builder.compare(Predicate::Ult, low, a)
            } else {
                self.builder.compare(Predicate::Ult, a, b)
            };
            let (carry, high) = (
                self.builder.cast(CastOp::ZExt, carry, wide),
                self.builder.binary(code, sign_a, sign_b),
            );
            (self.builder.binary(code, high, carry), was_cut)
        };
        let has_wrong_sign = self.builder.compare(Predicate::Ne, high, wanted);
        let is_out = self.builder.binary(BinaryOp::Or, is_huge, has_wrong_sign);
        (result, self.builder.binary(BinaryOp::Or, was_cut, is_out))
    }
}
