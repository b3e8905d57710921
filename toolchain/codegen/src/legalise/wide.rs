//! 64-bit integers, as two pairs.

use sd8516_ir::{BinaryOp, Predicate, Type, UnaryOp};
use sd8516_isa::Op::{self as MachineOp, *};
use sd8516_isa::Width;

use super::{Legaliser, Parts};
use crate::lir::{Id, Known, Op};
use crate::registers::Class;

impl Legaliser<'_, '_> {
    fn wide_number(&self, [low, high]: Parts) -> Option<u64> {
        let function = &self.build.function;
        Some(u64::from(function.number(high)?) << 32 | u64::from(function.number(low)?))
    }

    /// Whether the high pair only repeats the low pair's sign.
    fn is_sign_extended(&self, [low, high]: Parts) -> bool {
        let function = &self.build.function;
        match (function.binary(high, Sar), self.wide_number([low, high])) {
            (Some((shifted, count)), _) => shifted == low && function.number(count) == Some(31),
            (_, Some(bits)) => i32::try_from(bits as i64).is_ok(),
            _ => self.build.is_zero(high) && self.build.is_non_negative(low),
        }
    }

    fn each_half(&mut self, op: MachineOp, a: Parts, b: Parts) -> Parts {
        [0, 1].map(|half| self.build.binary(op, a[half], b[half]))
    }

    fn with_two_results(&mut self, op: Op, args: &[Id]) -> Parts {
        let node = self.build.push_with_results(op, args, &[Class::Pair; 2]);
        [node.result(0), node.result(1)]
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, mut a: Parts, mut b: Parts) -> Parts {
        if op.is_commutative() && self.wide_number(a).is_some() {
            (a, b) = (b, a);
        }
        match op {
            BinaryOp::Add if self.build.is_zero(a[0]) || self.build.is_zero(b[0]) => {
                self.each_half(Add, a, b)
            }
            BinaryOp::Sub if self.build.is_zero(b[0]) => self.each_half(Sub, a, b),
            BinaryOp::Add => self.with_two_results(Op::Wide(Add), &[a[0], a[1], b[0], b[1]]),
            BinaryOp::Sub => self.with_two_results(Op::Wide(Sub), &[a[0], a[1], b[0], b[1]]),
            BinaryOp::And => self.each_half(And, a, b),
            BinaryOp::Or => self.each_half(Or, a, b),
            BinaryOp::Xor => self.each_half(Xor, a, b),
            BinaryOp::Shl => self.wide_shift(Shl, a, b[0]),
            BinaryOp::LShr => self.wide_shift(Shr, a, b[0]),
            BinaryOp::AShr => self.wide_shift(Sar, a, b[0]),
            BinaryOp::RotL | BinaryOp::RotR => {
                let rest = self.build.unary(Neg, b[0]);
                let (left, right) = if op == BinaryOp::RotL { (b[0], rest) } else { (rest, b[0]) };
                let (left, right) = (self.wide_shift(Shl, a, left), self.wide_shift(Shr, a, right));
                self.each_half(Or, left, right)
            }
            _ => self.wide_multiply(a, b),
        }
    }

    fn wide_multiply(&mut self, a: Parts, b: Parts) -> Parts {
        if let Some(factor) = self.wide_number(b).filter(|factor| factor.is_power_of_two()) {
            let count = self.build.number(Class::Half, factor.ilog2());
            return self.wide_shift(Shl, a, count);
        }
        let high = if self.is_sign_extended(a) && self.is_sign_extended(b) {
            self.build.binary(Mulhs, a[0], b[0])
        } else {
            let crossed = [self.multiply(a[1], b[0]), self.multiply(b[1], a[0])];
            let crossed = self.build.binary(Add, crossed[0], crossed[1]);
            let carried = self.build.binary(Mulh, a[0], b[0]);
            self.build.binary(Add, carried, crossed)
        };
        [self.multiply(a[0], b[0]), high]
    }

    fn wide_shift(&mut self, op: MachineOp, [low, high]: Parts, count: Id) -> Parts {
        let count = self.build.shift_count(count);
        let Some(bits) = self.build.function.number(count) else {
            return self.with_two_results(Op::WideShift(op), &[low, high, count]);
        };
        let build = &mut self.build;
        match (op, bits) {
            (_, 0) => [low, high],
            (Shl, 32..) => [build.number(Class::Pair, 0), build.with_number(Shl, low, bits - 32)],
            (Shr, 32..) => [build.with_number(Shr, high, bits - 32), build.number(Class::Pair, 0)],
            (_, 32..) => {
                [build.with_number(Sar, high, bits - 32), build.with_number(Sar, high, 31)]
            }
            (Shl, _) if build.is_zero(high) || build.known(low).ones >> (32 - bits) == 0 => {
                let (kept, carried) =
                    (build.with_number(Shl, high, bits), build.with_number(Shr, low, 32 - bits));
                [build.with_number(Shl, low, bits), build.binary(Or, kept, carried)]
            }
            (Shr | Sar, _) if build.is_zero(low) || build.known(high).ones << (32 - bits) == 0 => {
                let (kept, carried) =
                    (build.with_number(Shr, low, bits), build.with_number(Shl, high, 32 - bits));
                [build.binary(Or, kept, carried), build.with_number(op, high, bits)]
            }
            _ => {
                let (low_ones, high_ones) = (build.known(low).ones, build.known(high).ones);
                let results = self.with_two_results(Op::WideShift(op), &[low, high, count]);
                let ones = u64::from(high_ones) << 32 | u64::from(low_ones);
                let ones = match op {
                    Shl => ones << bits,
                    Shr => ones >> bits,
                    _ => (ones as i64 >> bits) as u64,
                };
                for (result, ones) in results.into_iter().zip([ones as u32, (ones >> 32) as u32]) {
                    self.build.function.nodes[result.index()].known =
                        Known::within(Class::Pair, ones);
                }
                results
            }
        }
    }

    /// A 64-bit division that needs no helper: by a power of two, or of operands that fit 32 bits.
    pub(super) fn narrow_division(&mut self, op: BinaryOp, a: Parts, b: Parts) -> Option<Parts> {
        if !op.is_division() {
            return None;
        }
        let remainder = matches!(op, BinaryOp::URem | BinaryOp::SRem);
        if self.build.is_zero(a[1]) && self.build.is_zero(b[1]) {
            let low =
                self.divide(if remainder { BinaryOp::URem } else { BinaryOp::UDiv }, a[0], b[0]);
            return Some([low, a[1]]);
        }
        let divisor = self
            .wide_number(b)
            .filter(|&divisor| divisor.is_power_of_two() && divisor < 1 << 63)?;
        let (mask, count) =
            (self.numbers(Type::I64, divisor - 1), self.build.number(Class::Half, divisor.ilog2()));
        let bias = match op {
            BinaryOp::SDiv | BinaryOp::SRem => {
                let sign = self.build.with_number(Sar, a[1], 31);
                self.each_half(And, [sign; 2], mask)
            }
            _ => self.numbers(Type::I64, 0),
        };
        let biased = if self.wide_number(bias) == Some(0) {
            a
        } else {
            self.wide_binary(BinaryOp::Add, a, bias)
        };
        Some(if remainder {
            let kept = self.each_half(And, biased, mask);
            self.wide_binary(BinaryOp::Sub, kept, bias)
        } else {
            self.wide_shift(if op == BinaryOp::SDiv { Sar } else { Shr }, biased, count)
        })
    }

    pub(super) fn wide_unary(&mut self, op: UnaryOp, [low, high]: Parts) -> Parts {
        let [of_low, of_high] = [low, high].map(|half| self.bit_operation(op, 32, half));
        let (first, of_first, of_second) = match op {
            UnaryOp::Bswap => return [of_high, of_low],
            UnaryOp::Ctlz => (high, of_high, of_low),
            _ => (low, of_low, of_high),
        };
        let further = self.build.with_number(Add, of_second, 32);
        let is_empty = self.build.compare_with(Predicate::Eq, first, 0);
        [self.build.select(is_empty, further, of_first), self.build.number(Class::Pair, 0)]
    }

    pub(super) fn wide_compare(
        &mut self,
        mut predicate: Predicate,
        mut a: Parts,
        mut b: Parts,
    ) -> Id {
        use Predicate::*;
        if self.build.is_zero(a[1]) && self.build.is_zero(b[1]) {
            return self.build.compare(predicate.unsigned(), Width::Long, a[0], b[0]);
        }
        if self.is_sign_extended(a) && self.is_sign_extended(b) {
            return self.build.compare(predicate, Width::Long, a[0], b[0]);
        }
        if predicate.is_equality() {
            let [low, high] = self.each_half(Xor, a, b);
            let difference = self.build.binary(Or, low, high);
            return self.build.compare_with(predicate, difference, 0);
        }
        // A subtraction with carry leaves Z for the high pair alone, so only `<` and `>=` can be tested.
        if matches!(predicate, Ugt | Ule | Sgt | Sle) {
            let largest = if predicate.is_signed() { i64::MAX as u64 } else { u64::MAX };
            if let Some(bound) = self.wide_number(b).filter(|&bound| bound != largest) {
                (predicate, b) =
                    (predicate.swapped().inverse(), self.numbers(Type::I64, bound.wrapping_add(1)));
            } else {
                (predicate, a, b) = (predicate.swapped(), b, a);
            }
        }
        if self.build.is_zero(b[0]) {
            return self.build.compare(predicate, Width::Long, a[1], b[1]);
        }
        let args = [a[0], a[1], b[0], b[1]];
        self.build.push_known(
            Op::CompareWide(predicate),
            Class::Half,
            &args,
            Known::within(Class::Half, 1),
        )
    }
}
