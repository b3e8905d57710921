//! Custom lowerings of 16- and 32-bit arithmetic: multiplication and division, and the bit operations that the CPU lacks.

use sd8516_ir::{BinaryOp, Extension, Predicate, Type, UnaryOp};
use sd8516_isa::Op::{self, *};
use smallvec::SmallVec;

use super::Legaliser;
use crate::lir::{Edge, Exit, Id};
use crate::registers::Class;
use crate::{Goal, cost};

/// One instruction of a multiplication by a constant, applied to the product so far.
#[derive(Clone, Copy)]
enum Step {
    Shift(u32),
    /// `LEA p, [p + p * 2^n]`.
    AddSelf(u32),
    /// `LEA p, [x + p * 2^n]`.
    AddOriginal(u32),
    SubtractOriginal,
    Negate,
}

/// The cheapest steps that make `factor` from 1, if some cost less than `limit`. A shift or subtraction costs `plain`.
fn plan_multiplication(
    factor: u32,
    class: Class,
    (plain, lea): (u32, u32),
    mut limit: u32,
) -> Option<(u32, Vec<Step>)> {
    if factor == 1 {
        return Some((0, Vec::new()));
    }
    if factor == 0 || limit <= plain {
        return None;
    }
    let zeros = factor.trailing_zeros();
    let mut last_steps = SmallVec::<[_; 10]>::new();
    if zeros > 0 {
        last_steps.push((Step::Shift(zeros), factor >> zeros, plain));
    }
    for shift in 1..=3 {
        if factor.is_multiple_of((1 << shift) + 1) {
            last_steps.push((Step::AddSelf(shift), factor / ((1 << shift) + 1), lea));
        }
        if (factor - 1).trailing_zeros() >= shift {
            last_steps.push((Step::AddOriginal(shift), (factor - 1) >> shift, lea));
        }
    }
    if zeros == 0 {
        // These keep the original, which takes a copy.
        last_steps.push((Step::AddOriginal(0), factor - 1, 2 * plain));
        last_steps.push((Step::SubtractOriginal, factor.wrapping_add(1) & class.mask(), 2 * plain));
    }
    if factor >> (class.bits() - 1) != 0 {
        last_steps.push((Step::Negate, factor.wrapping_neg() & class.mask(), plain));
    }
    let mut best = None;
    for (step, rest, cost) in last_steps {
        if cost < limit
            && let Some((before, mut steps)) =
                plan_multiplication(rest, class, (plain, lea), limit - cost)
        {
            steps.push(step);
            limit = before + cost;
            best = Some((limit, steps));
        }
    }
    best
}

/// The least `shift` and its `m` for which `x * m >> (bits + shift)` is `x / divisor` whenever `x < 2^used_bits`
/// (Granlund and Montgomery). `m` may need one bit more than `bits`.
fn reciprocal(divisor: u32, bits: u32, used_bits: u32) -> (u64, u32) {
    let mut shift = 0;
    loop {
        let scale = 1_u128 << (bits + shift);
        let multiplier = scale.div_ceil(divisor.into());
        if (multiplier * u128::from(divisor) - scale) << used_bits <= scale {
            return (multiplier as u64, shift);
        }
        shift += 1;
    }
}

impl Legaliser<'_, '_> {
    pub(super) fn multiply(&mut self, mut a: Id, mut b: Id) -> Id {
        let (class, build) = (self.build.class(a), &mut self.build);
        if build.function.number(a).is_some() {
            (a, b) = (b, a);
        }
        let plan = build.function.number(b).and_then(|factor| {
            let steps = (cost::of(Sub, class, None, self.goal), cost::scaled_add(class, self.goal));
            plan_multiplication(factor, class, steps, cost::of(Mul, class, Some(factor), self.goal))
        });
        let Some((_, steps)) = plan else { return build.binary(Mul, a, b) };
        steps.into_iter().fold(a, |product, step| match step {
            Step::Shift(count) => build.with_number(Shl, product, count),
            Step::AddSelf(count) | Step::AddOriginal(count) => {
                let scaled = build.with_number(Shl, product, count);
                build.binary(
                    Add,
                    if matches!(step, Step::AddSelf(_)) { product } else { a },
                    scaled,
                )
            }
            Step::SubtractOriginal => build.binary(Sub, product, a),
            Step::Negate => build.unary(Neg, product),
        })
    }

    pub(super) fn divide(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        let class = self.build.class(a);
        let remainder = matches!(op, BinaryOp::URem | BinaryOp::SRem);
        let instruction = if remainder { Mod } else { Div };
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem)
            && !(self.build.is_non_negative(a) && self.build.is_non_negative(b));
        let quotient = match self.build.function.number(b).filter(|&divisor| divisor != 0) {
            Some(divisor) if signed => {
                self.signed_quotient(a, class.width().signed(divisor.into()))
            }
            Some(divisor) if divisor.is_power_of_two() && remainder => {
                return self.build.with_number(And, a, divisor - 1);
            }
            Some(divisor) if divisor.is_power_of_two() => {
                Some(self.build.with_number(Shr, a, divisor.ilog2()))
            }
            Some(divisor) => self.unsigned_quotient(a, divisor, remainder),
            None => None,
        };
        match quotient {
            Some(quotient) if remainder => {
                let whole = self.multiply(quotient, b);
                self.build.binary(Sub, a, whole)
            }
            Some(quotient) => quotient,
            None if !signed => self.build.binary(instruction, a, b),
            None if self.goal == Goal::Speed => self.signed_division(instruction, a, b),
            None => {
                let (names, ty) = match class {
                    Class::Half => (["__divhi3", "__modhi3"], Type::I16),
                    Class::Pair => (["__divsi3", "__modsi3"], Type::I32),
                };
                self.helper(names[usize::from(remainder)], &[(ty, [a; 2]), (ty, [b; 2])], ty)[0]
            }
        }
    }

    /// A multiplication by the reciprocal, if that costs less than dividing.
    fn unsigned_quotient(&mut self, a: Id, divisor: u32, for_remainder: bool) -> Option<Id> {
        let (class, build) = (self.build.class(a), &mut self.build);
        let (multiplier, shift) =
            reciprocal(divisor, class.bits(), 32 - build.known(a).ones.leading_zeros());
        let overflows = multiplier > class.mask().into();
        let cost = |op, number| cost::of(op, class, number, self.goal);
        let plain_steps = 1 + 4 * u32::from(overflows) + 2 * u32::from(for_remainder);
        let total = cost(Mulh, Some(multiplier as u32 & class.mask()))
            + plain_steps * cost(Sub, None)
            + if for_remainder { cost(Mul, Some(divisor)) } else { 0 };
        if total >= cost(Div, Some(divisor)) {
            return None;
        }
        let high = build.with_number(Mulh, a, multiplier as u32);
        if !overflows {
            return Some(build.with_number(Shr, high, shift));
        }
        let difference = build.binary(Sub, a, high);
        let half = build.with_number(Shr, difference, 1);
        let mean = build.binary(Add, half, high);
        Some(build.with_number(Shr, mean, shift - 1))
    }

    fn signed_quotient(&mut self, a: Id, divisor: i64) -> Option<Id> {
        let (bits, build) = (self.build.class(a).bits(), &mut self.build);
        let magnitude = divisor.unsigned_abs() as u32;
        let quotient = if magnitude == 1 {
            a
        } else if magnitude.is_power_of_two() {
            // Adding `magnitude - 1` to a negative number makes the shift round toward zero.
            let count = magnitude.ilog2();
            let biased = if count == 1 {
                let bias = build.with_number(Shr, a, bits - 1);
                build.binary(Add, bias, a)
            } else {
                let (raised, negative) = (
                    build.with_number(Add, a, magnitude - 1),
                    build.compare_with(Predicate::Slt, a, 0),
                );
                build.select(negative, raised, a)
            };
            build.with_number(Sar, biased, count)
        } else if self.goal == Goal::Speed {
            let (multiplier, shift) = reciprocal(magnitude, bits, bits - 1);
            let mut high = build.with_number(Mulhs, a, multiplier as u32);
            if multiplier >> (bits - 1) != 0 {
                high = build.binary(Add, high, a);
            }
            let floor = build.with_number(Sar, high, shift);
            let negative = build.with_number(Shr, a, bits - 1);
            build.binary(Add, floor, negative)
        } else {
            return None;
        };
        Some(if divisor < 0 { build.unary(Neg, quotient) } else { quotient })
    }

    /// Divides at once when neither operand is negative, and otherwise divides their magnitudes and mends the sign.
    fn signed_division(&mut self, op: Op, a: Id, b: Id) -> Id {
        let (class, build) = (self.build.class(a), &mut self.build);
        let [plain, negative, join] = [(); 3].map(|()| build.add_block());
        let result = build.add_param(join, class.bits());
        let signs = match (build.is_non_negative(a), build.is_non_negative(b)) {
            (true, _) => b,
            (_, true) => a,
            _ => build.binary(Or, a, b),
        };
        let any_negative = build.compare_with(Predicate::Slt, signs, 0);
        let edge =
            |to, arguments: &[Id], weight| Edge { to, arguments: arguments.to_vec(), weight };
        build.finish(
            Exit::Branch(any_negative),
            vec![edge(negative, &[], 0.15), edge(plain, &[], 1.0)],
        );

        build.block = plain;
        let direct = build.binary(op, a, b);
        build.finish(Exit::Jump, vec![edge(join, &[direct], 1.0)]);

        build.block = negative;
        let [a_sign, b_sign] = [a, b].map(|value| build.with_number(Sar, value, class.bits() - 1));
        let negate_if = |build: &mut super::Builder, value, sign| {
            let flipped = build.binary(Xor, value, sign);
            build.binary(Sub, flipped, sign)
        };
        let (a, b) = (negate_if(build, a, a_sign), negate_if(build, b, b_sign));
        let sign = if op == Mod { a_sign } else { build.binary(Xor, a_sign, b_sign) };
        let magnitude = build.binary(op, a, b);
        let mended = negate_if(build, magnitude, sign);
        build.finish(Exit::Jump, vec![edge(join, &[mended], 1.0)]);
        build.block = join;
        result
    }

    /// Rotates a byte, or takes the high byte of a product.
    pub(super) fn byte_binary(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        let extension = if op == BinaryOp::SMulHigh { Extension::Sign } else { Extension::Zero };
        let (a, b) = (self.promote(a, extension), self.promote(b, extension));
        if let BinaryOp::RotL | BinaryOp::RotR = op {
            let shifted = self.build.with_number(Shl, a, 8);
            let doubled = self.build.binary(Or, shifted, a);
            return self.build.binary(if op == BinaryOp::RotL { Rol } else { Ror }, doubled, b);
        }
        let product = self.build.binary(Mul, a, b);
        self.build.with_number(Shr, product, 8)
    }

    /// Counts zeros in, or reverses the bytes of, the low `bits` of a value.
    pub(super) fn bit_operation(&mut self, op: UnaryOp, bits: u32, a: Id) -> Id {
        let (class, build) = (self.build.class(a), &mut self.build);
        let mask = u32::MAX >> (32 - bits);
        match op {
            UnaryOp::Ctlz => {
                let clean = build.with_number(And, a, mask);
                let zeros = build.unary(Clz, clean);
                build.with_number(Sub, zeros, class.bits() - bits)
            }
            UnaryOp::Cttz => {
                let (below, inverse) = (build.with_number(Sub, a, 1), build.unary(Not, a));
                let trailing = build.binary(And, below, inverse);
                let trailing = build.with_number(And, trailing, mask);
                let (width, zeros) =
                    (build.number(class, class.bits()), build.unary(Clz, trailing));
                build.binary(Sub, width, zeros)
            }
            _ if bits <= 8 => a,
            _ if bits == 16 => build.with_number(Rol, a, 8),
            _ => {
                let [even, odd] = [(8, 0x00FF_00FF), (24, 0xFF00_FF00)].map(|(count, mask)| {
                    let rotated = build.with_number(Rol, a, count);
                    build.with_number(And, rotated, mask)
                });
                build.binary(Or, even, odd)
            }
        }
    }
}
