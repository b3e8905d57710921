//! Rules for comparisons. Those that ranges or earlier branches decide never get here.

use sd8516_ir::Predicate::{self, *};
use sd8516_ir::{BinaryOp, CastOp, Flags, FloatPredicate, Inst, Type, Value, fold, target};

use super::Simplifier;
use crate::analysis::range::Range;

impl Simplifier<'_> {
    pub(super) fn compare_rules(
        &mut self,
        predicate: Predicate,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if self.bits(a).is_some() {
            return Some(self.compare(predicate.swapped(), b, a));
        }
        if self.ty(a) == Type::Ptr {
            return self.compare_addresses(predicate, a, b);
        }
        if let (Some((BinaryOp::And, x, mask)), Some((BinaryOp::And, y, same))) =
            (self.as_binary(a), self.as_binary(b))
            && predicate.is_equality()
            && mask == same
            && self.has_one_use(a)
            && self.has_one_use(b)
        {
            let different = self.binary(BinaryOp::Xor, x, y);
            let masked = self.binary(BinaryOp::And, different, mask);
            return Some(self.compare_const(predicate, masked, 0));
        }
        let simpler = self.bits(b).and_then(|bits| self.compare_with_constant(predicate, a, bits));
        simpler.or_else(|| self.compare_narrower(predicate, a, b))
    }

    fn compare_with_constant(
        &mut self,
        predicate: Predicate,
        a: Value,
        bits: u64,
    ) -> Option<Value> {
        let ty = self.ty(a);
        // A test for zero often needs no compare instruction.
        match (predicate, ty.signed(bits)) {
            _ if ty == Type::I1 => {
                return Some(if fold::compare(predicate, ty, 1, bits) { a } else { self.not(a) });
            }
            (Ult, 1) | (Ule, 0) => return Some(self.compare_const(Eq, a, 0)),
            (Ugt, 0) | (Uge, 1) => return Some(self.compare_const(Ne, a, 0)),
            (Slt, 1) | (Sle, 0) if self.is_non_negative(a) => {
                return Some(self.compare_const(Eq, a, 0));
            }
            (Sgt, 0) | (Sge, 1) if self.is_non_negative(a) => {
                return Some(self.compare_const(Ne, a, 0));
            }
            (Sgt, -1) => return Some(self.compare_const(Sge, a, 0)),
            (Sle, -1) => return Some(self.compare_const(Slt, a, 0)),
            (Eq | Ne, _) if bits.is_power_of_two() && self.range(a).ones == bits => {
                return Some(self.compare_const(predicate.inverse(), a, 0));
            }
            _ => {}
        }
        if let Inst::Select(condition, then, otherwise) = *self.function.inst(a) {
            let [then, otherwise] = [self.bits(then)?, self.bits(otherwise)?]
                .map(|arm| fold::compare(predicate, ty, arm, bits));
            let (then, otherwise) =
                (self.constant(Type::I1, then.into()), self.constant(Type::I1, otherwise.into()));
            return Some(self.select(condition, then, otherwise));
        }
        let (op, x, y) = self.as_binary(a).filter(|_| self.has_one_use(a))?;
        let (is_equality, none) = (predicate.is_equality(), Flags::empty());
        let no_wrap = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
        Some(match (op, self.bits(y)) {
            (BinaryOp::Add, Some(addend)) => {
                let (_, exact) = Range::binary(
                    BinaryOp::Sub,
                    ty,
                    Range::constant(ty, bits),
                    Range::constant(ty, addend),
                    none,
                );
                // Only a proof will do, not a promise: such a test is often there to detect an overflow.
                let (_, proved) = Range::binary(op, ty, self.range(x), self.range(y), none);
                (is_equality || (proved & exact).contains(no_wrap))
                    .then(|| self.compare_const(predicate, x, bits.wrapping_sub(addend)))?
            }
            (BinaryOp::Xor, Some(flipped)) if is_equality => {
                self.compare_const(predicate, x, bits ^ flipped)
            }
            _ if bits != 0 => return None,
            (BinaryOp::Sub | BinaryOp::Xor, None) if is_equality => self.compare(predicate, x, y),
            _ if !is_equality => return None,
            (BinaryOp::Shl, Some(_)) if self.has(a, Flags::NUW) || self.has(a, Flags::NSW) => {
                self.compare_const(predicate, x, 0)
            }
            (BinaryOp::SRem, Some(divisor)) if divisor.is_power_of_two() => {
                let low = self.binary_const(BinaryOp::And, x, divisor - 1, none);
                self.compare_const(predicate, low, 0)
            }
            (BinaryOp::And, Some(mask)) if mask == ty.sign_bit() => {
                self.compare_const(if predicate == Eq { Sge } else { Slt }, x, 0)
            }
            (BinaryOp::And, Some(mask))
                if let Some((BinaryOp::LShr, shifted, count)) = self.as_binary_const(x)
                    && count < ty.bits().into()
                    && self.has_one_use(x) =>
            {
                let tested = self.binary_const(BinaryOp::And, shifted, mask << count, none);
                self.compare_const(predicate, tested, 0)
            }
            (BinaryOp::LShr | BinaryOp::AShr, Some(count)) if count < ty.bits().into() => {
                self.compare_const(if predicate == Eq { Ult } else { Uge }, x, 1 << count)
            }
            _ => return None,
        })
    }

    /// Compares values as they were before they were converted.
    fn compare_narrower(&mut self, predicate: Predicate, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        match (self.function.inst(a), self.function.inst(b)) {
            (&Inst::Cast(CastOp::PtrToInt, x), &Inst::Cast(CastOp::PtrToInt, y)) => {
                return Some(self.compare(predicate, x, y));
            }
            // A byte that is kept in a word, as a widened counter is.
            (&Inst::Cast(CastOp::Trunc, x), &Inst::Const(_))
                if self.ty(x) == target::INT && self.range(x).fits(ty, predicate.is_signed()) =>
            {
                let wide = self.resize(b, target::INT, predicate.is_signed());
                return Some(self.compare(predicate, x, wide));
            }
            _ => {}
        }
        let source_type = |value| match self.as_extension(value) {
            Some((source, _)) => Some(self.ty(source)),
            None => self.bits(value).map(|_| Type::I1),
        };
        let mut narrow = source_type(a)
            .zip(source_type(b))
            .map(|(x, y)| x.max(y))
            .or((ty == Type::I64).then_some(Type::I32))?;
        // A byte that is extended as it is loaded need not be kept as a byte too.
        let is_shared = |value| {
            !self.has_one_use(value)
                && self.as_extension(value).is_some_and(|(source, _)| {
                    matches!(self.function.inst(source), Inst::Load(_)) && self.has_one_use(source)
                })
        };
        if narrow == Type::I8 && (is_shared(a) || is_shared(b)) {
            narrow = target::INT;
        }
        if narrow >= ty || (narrow == Type::I1 && self.bits(b).is_none()) {
            return None;
        }
        let (first, second) = (self.range(a), self.range(b));
        let both_fit = |signed| first.fits(narrow, signed) && second.fits(narrow, signed);
        let predicate = if both_fit(true) {
            predicate
        } else {
            both_fit(false).then_some(predicate.unsigned())?
        };
        let (a, b) = (self.resize(a, narrow, false), self.resize(b, narrow, false));
        Some(self.compare(predicate, a, b))
    }

    pub(super) fn float_compare_rules(
        &mut self,
        predicate: FloatPredicate,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if matches!(predicate, FloatPredicate::False | FloatPredicate::True) {
            return Some(self.constant(Type::I1, (predicate == FloatPredicate::True).into()));
        }
        (self.ty(a) == Type::F64).then_some(())?;
        let (a, b) = (self.as_float(a)?, self.as_float(b)?);
        Some(self.emit(Inst::FloatCompare(predicate, a, b), Type::I1, Flags::empty()))
    }
}
