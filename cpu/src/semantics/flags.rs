//! Z, N, C and V as functions of the operation that last set them, so that an engine can put off computing them.

use sd8516_isa::{Condition, Status, Width};

use super::{Alu, Binary, DataPath, Relation, Shift};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    Z,
    N,
    C,
    V,
}

impl Flag {
    pub const ALL: [Flag; 4] = [Flag::Z, Flag::N, Flag::C, Flag::V];

    #[inline(always)]
    pub const fn bit(self) -> Status {
        Status::from_bits_retain(1 << self as u16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlagSource<V> {
    Bit(V),
    /// Gives Z and N.
    Result(Width, V),
    /// The sum, and one of its two terms.
    Sum(Width, V, V),
    /// The two sides of a subtraction.
    Difference(Width, V, V),
    /// Gives C: the value before a shift, and the count.
    ShiftedOut(Shift, Width, V, V),
}

impl<V: Copy> FlagSource<V> {
    #[inline(always)]
    pub fn evaluate<A: Alu<Value = V>>(self, alu: &mut A, flag: Flag) -> V {
        match (self, flag) {
            (Self::Bit(bit), _) => bit,
            (Self::Result(width, value) | Self::Sum(width, value, _), Flag::Z) => {
                alu.is_zero(width, value)
            }
            (Self::Result(width, value), _) | (Self::Sum(width, value, _), Flag::N) => {
                alu.is_negative(width, value)
            }
            (Self::Sum(width, sum, term), Flag::C) => {
                alu.compare(Relation::Below, width, sum, term)
            }
            (Self::Difference(width, left, right), Flag::Z) => {
                alu.compare(Relation::Equal, width, left, right)
            }
            (Self::Difference(width, left, right), Flag::N) => {
                let difference = alu.binary(Binary::Sub, width, left, right);
                alu.is_negative(width, difference)
            }
            (Self::Difference(width, left, right), Flag::C) => {
                let borrow = alu.compare(Relation::Below, width, left, right);
                alu.not(borrow)
            }
            // An addition overflows exactly when taking a term from its sum again would.
            (Self::Sum(width, left, right) | Self::Difference(width, left, right), Flag::V) => {
                let difference = alu.binary(Binary::Sub, width, left, right);
                sum_overflows(alu, width, difference, right, left)
            }
            (Self::ShiftedOut(op, width, value, count), _) => {
                shifted_out(alu, op, width, value, count)
            }
        }
    }
}

/// Whether the sign of `sum` differs from that of both terms.
#[inline(always)]
pub(super) fn sum_overflows<A: Alu>(
    alu: &mut A,
    width: Width,
    a: A::Value,
    b: A::Value,
    sum: A::Value,
) -> A::Value {
    let from_a = alu.binary(Binary::Xor, width, a, sum);
    let from_b = alu.binary(Binary::Xor, width, b, sum);
    let from_both = alu.binary(Binary::And, width, from_a, from_b);
    alu.is_negative(width, from_both)
}

#[inline(always)]
fn shifted_out<A: Alu>(
    alu: &mut A,
    op: Shift,
    width: Width,
    value: A::Value,
    count: A::Value,
) -> A::Value {
    if matches!(op, Shift::RotateLeft | Shift::RotateRight) {
        let rotated = alu.shift(op, width, value, count);
        return end_bit(alu, width, rotated, op == Shift::RotateRight);
    }
    let count = alu.with_constant(Binary::And, Width::Byte, count, 63);
    let one_less = alu.with_constant(Binary::Sub, Width::Byte, count, 1);
    let nearly = alu.shift(op, width, value, one_less);
    let last_out = end_bit(alu, width, nearly, op == Shift::Left);
    let unmoved = alu.is_zero(Width::Byte, count);
    let moved = alu.not(unmoved);
    alu.binary(Binary::And, Width::Byte, last_out, moved)
}

#[inline(always)]
pub(super) fn end_bit<A: Alu>(alu: &mut A, width: Width, value: A::Value, top: bool) -> A::Value {
    if top {
        return alu.is_negative(width, value);
    }
    let low_byte = alu.resize(width, Width::Byte, value);
    alu.with_constant(Binary::And, Width::Byte, low_byte, 1)
}

#[inline(always)]
pub(super) fn read_flag<P: DataPath>(path: &mut P, flag: Flag) -> P::Value {
    path.flag_source(flag).evaluate(path, flag)
}

#[inline(always)]
pub(super) fn holds<P: DataPath>(path: &mut P, condition: Condition) -> P::Value {
    use Condition::*;
    let bit = match condition {
        Equal | NotEqual => read_flag(path, Flag::Z),
        AboveOrEqual | Below => read_flag(path, Flag::C),
        Negative | NotNegative => read_flag(path, Flag::N),
        Overflow | NoOverflow => read_flag(path, Flag::V),
        Above | BelowOrEqual => match comparison(path, Flag::Z, Flag::C) {
            Some((width, left, right)) => path.compare(Relation::Below, width, right, left),
            None => {
                let carry = read_flag(path, Flag::C);
                and_not_zero(path, carry)
            }
        },
        GreaterOrEqual | Less => greater_or_equal(path),
        Greater | LessOrEqual => {
            match comparison(path, Flag::Z, Flag::N).zip(comparison(path, Flag::N, Flag::V)) {
                Some(((width, left, right), _)) => path.compare(Relation::Less, width, right, left),
                None => {
                    let at_least = greater_or_equal(path);
                    and_not_zero(path, at_least)
                }
            }
        }
    };
    if matches!(
        condition,
        NotEqual | Below | NotNegative | NoOverflow | BelowOrEqual | Less | LessOrEqual
    ) {
        path.not(bit)
    } else {
        bit
    }
}

/// The two sides of the subtraction that set both flags, where the data path still knows them.
#[inline(always)]
fn comparison<P: DataPath>(
    path: &mut P,
    one: Flag,
    other: Flag,
) -> Option<(Width, P::Value, P::Value)> {
    match path.flag_source(one) {
        source @ FlagSource::Difference(width, left, right)
            if source == path.flag_source(other) =>
        {
            Some((width, left, right))
        }
        _ => None,
    }
}

#[inline(always)]
fn greater_or_equal<P: DataPath>(path: &mut P) -> P::Value {
    let less = match comparison(path, Flag::N, Flag::V) {
        Some((width, left, right)) => path.compare(Relation::Less, width, left, right),
        None => {
            let (negative, overflow) = (read_flag(path, Flag::N), read_flag(path, Flag::V));
            path.binary(Binary::Xor, Width::Byte, negative, overflow)
        }
    };
    path.not(less)
}

#[inline(always)]
fn and_not_zero<P: DataPath>(path: &mut P, bit: P::Value) -> P::Value {
    let zero = read_flag(path, Flag::Z);
    let not_zero = path.not(zero);
    path.binary(Binary::And, Width::Byte, bit, not_zero)
}
