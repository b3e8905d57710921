//! Rules for conversions. C widens everything to `int` or more; these undo that where only the low
//! bits are wanted.

use sd8516_ir::CastOp::{self, *};
use sd8516_ir::{BinaryOp, Flags, Inst, Predicate, Type, Value, fold, target};

use super::Simplifier;

/// How far into an expression a truncation is pushed.
const MAX_NARROWING_DEPTH: u32 = 5;

impl Simplifier<'_> {
    pub(super) fn cast_rules(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        if let Inst::Cast(inner, source) = *self.function.inst(value)
            && let Some(simpler) = self.two_casts(inner, op, source, value, to)
        {
            return Some(simpler);
        }
        let from = self.ty(value);
        match op {
            SExt if self.is_non_negative(value) => Some(self.cast(ZExt, value, to)),
            Trunc if to == Type::I1 => {
                let bit = self.binary_const(BinaryOp::And, value, 1, Flags::empty());
                Some(self.compare_const(Predicate::Ne, bit, 0))
            }
            Trunc => match self.as_binary_const(value) {
                Some((BinaryOp::And, x, mask)) if mask & to.mask() == to.mask() => {
                    Some(self.cast(Trunc, x, to))
                }
                Some((BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add, x, bits))
                    if bits & to.mask() == 0 =>
                {
                    Some(self.cast(Trunc, x, to))
                }
                _ => self.gains_by_narrowing(value, to, 0).then(|| self.narrowed(value, to, 0)),
            },
            SiToFp | UiToFp if from == Type::I64 => {
                let signed = op == SiToFp;
                self.range(value).fits(target::LONG, signed).then_some(())?;
                let narrow = self.cast(Trunc, value, target::LONG);
                Some(self.cast(op, narrow, to))
            }
            // A double has over twice a float's digits, so rounding twice gives what rounding once does.
            FpTrunc if self.has_one_use(value) => {
                let (operation, a, b) = self.as_binary(value)?;
                let (a, b) = (self.as_float(a)?, self.as_float(b)?);
                Some(self.binary(operation, a, b))
            }
            _ => None,
        }
    }

    /// The `float` that a `double` is exactly equal to.
    pub(super) fn as_float(&mut self, value: Value) -> Option<Value> {
        match *self.function.inst(value) {
            Inst::Cast(FpExt, source) => Some(source),
            Inst::Const(bits) => {
                let narrow = fold::cast(FpTrunc, Type::F64, Type::F32, bits)?;
                (fold::cast(FpExt, Type::F32, Type::F64, narrow) == Some(bits))
                    .then(|| self.constant(Type::F32, narrow))
            }
            _ => None,
        }
    }

    fn two_casts(
        &mut self,
        inner: CastOp,
        outer: CastOp,
        source: Value,
        middle: Value,
        to: Type,
    ) -> Option<Value> {
        let (from, via) = (self.ty(source), self.ty(middle));
        Some(match (inner, outer) {
            (PtrToInt, IntToPtr) | (IntToPtr, PtrToInt) | (Bitcast, Bitcast) | (FpExt, FpTrunc) => {
                source
            }
            (ZExt, ZExt | SExt | Trunc) | (SExt, SExt | Trunc) | (Trunc, Trunc) => {
                self.resize(source, to, inner == SExt)
            }
            // From a wider type, the narrow value may be the very index that an address wants.
            (Trunc, ZExt | SExt) if to <= from.max(target::INT) || via == Type::I8 => {
                self.range(source).fits(via, outer == SExt).then_some(())?;
                (via < target::INT || from == Type::I64 || !self.has_one_use(source))
                    .then(|| self.resize(source, to, outer == SExt))?
            }
            (FpExt, FpToSi | FpToUi) => self.cast(outer, source, to),
            (SiToFp | UiToFp, FpTrunc) if from <= Type::I32 => self.cast(inner, source, to),
            (SiToFp | UiToFp, FpExt) if from <= Type::I16 => self.cast(inner, source, to),
            _ => return None,
        })
    }

    /// The operands of `value` that a truncation to `to` can be moved onto.
    fn narrowable_operands(&self, value: Value, to: Type, depth: u32) -> Option<(Value, Value)> {
        if depth >= MAX_NARROWING_DEPTH || !self.has_one_use(value) {
            return None;
        }
        let (op, a, b) = match *self.function.inst(value) {
            Inst::Select(_, a, b) => return Some((a, b)),
            Inst::Binary(op, a, b) => (op, a, b),
            _ => return None,
        };
        let count_fits = || self.range(b).unsigned_max < to.bits().into();
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => true,
            // Bytes gain nothing from these: the machine does them in words.
            _ if to < target::INT => false,
            BinaryOp::Mul => true,
            BinaryOp::Shl => count_fits(),
            BinaryOp::LShr | BinaryOp::AShr => {
                count_fits() && self.range(a).fits(to, op == BinaryOp::AShr)
            }
            _ => false,
        }
        .then_some((a, b))
    }

    /// A truncation is free, so narrower arithmetic always pays, down to a word. Below that it pays
    /// only if an extension disappears.
    fn gains_by_narrowing(&self, value: Value, to: Type, depth: u32) -> bool {
        match self.narrowable_operands(value, to, depth) {
            Some((a, b)) => {
                to >= target::INT
                    || self.ty(value) > target::INT
                    || [a, b].iter().any(|&operand| self.gains_by_narrowing(operand, to, depth + 1))
            }
            None => {
                depth > 0
                    && self.as_extension(value).is_some_and(|(source, _)| self.ty(source) == to)
            }
        }
    }

    /// The low bits of `value`, computed in `to` as far as can be.
    pub(super) fn narrowed(&mut self, value: Value, to: Type, depth: u32) -> Value {
        let Some((a, b)) = self.narrowable_operands(value, to, depth) else {
            // At the limit of depth, the rules are kept from starting all over again.
            let resume = self.depth;
            if depth >= MAX_NARROWING_DEPTH && self.as_extension(value).is_none() {
                self.depth = super::MAX_DEPTH;
            }
            let cut = self.cast(Trunc, value, to);
            self.depth = resume;
            return cut;
        };
        let (a, b) = (self.narrowed(a, to, depth + 1), self.narrowed(b, to, depth + 1));
        match *self.function.inst(value) {
            Inst::Binary(op, ..) => self.binary(op, a, b),
            Inst::Select(condition, ..) => self.select(condition, a, b),
            _ => unreachable!("only these have narrowable operands"),
        }
    }
}
