//! The data path that the semantics are written against.

use sd8516_isa::{Status, Width};

use super::{Flag, FlagSource};
use crate::Fault;
use crate::operands::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    /// The divisor is never 0.
    Div,
    Mod,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    Arithmetic,
    RotateLeft,
    RotateRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    /// Unsigned.
    Below,
    /// Signed.
    Less,
}

/// Arithmetic on values of a stated width. A *bit* is a byte that is 0 or 1.
pub(crate) trait Alu {
    type Value: Copy + PartialEq;

    fn constant(&mut self, width: Width, value: u64) -> Self::Value;
    fn binary(
        &mut self,
        op: Binary,
        width: Width,
        left: Self::Value,
        right: Self::Value,
    ) -> Self::Value;
    /// `count` is a byte, taken modulo 64. Rotations take it modulo the width.
    fn shift(
        &mut self,
        op: Shift,
        width: Width,
        value: Self::Value,
        count: Self::Value,
    ) -> Self::Value;
    /// Cuts `value`, or extends it with zeros.
    fn resize(&mut self, from: Width, to: Width, value: Self::Value) -> Self::Value;
    /// Cuts `value`, or extends it with its sign.
    fn resize_signed(&mut self, from: Width, to: Width, value: Self::Value) -> Self::Value;
    fn leading_zeros(&mut self, width: Width, value: Self::Value) -> Self::Value;
    fn compare(
        &mut self,
        relation: Relation,
        width: Width,
        left: Self::Value,
        right: Self::Value,
    ) -> Self::Value;
    fn not(&mut self, bit: Self::Value) -> Self::Value;
    fn select(
        &mut self,
        bit: Self::Value,
        if_set: Self::Value,
        if_clear: Self::Value,
    ) -> Self::Value;

    #[inline(always)]
    fn with_constant(
        &mut self,
        op: Binary,
        width: Width,
        left: Self::Value,
        right: u64,
    ) -> Self::Value {
        let right = self.constant(width, right);
        self.binary(op, width, left, right)
    }

    #[inline(always)]
    fn shift_by(&mut self, op: Shift, width: Width, value: Self::Value, count: u32) -> Self::Value {
        let count = self.constant(Width::Byte, count.into());
        self.shift(op, width, value, count)
    }

    #[inline(always)]
    fn is_zero(&mut self, width: Width, value: Self::Value) -> Self::Value {
        let zero = self.constant(width, 0);
        self.compare(Relation::Equal, width, value, zero)
    }

    #[inline(always)]
    fn is_negative(&mut self, width: Width, value: Self::Value) -> Self::Value {
        let zero = self.constant(width, 0);
        self.compare(Relation::Less, width, value, zero)
    }
}

/// Registers, flags and memory. Addresses and lengths are 32-bit values, and accesses wrap at 24 bits.
///
/// An instruction does all that can be refused before it changes a register or flag. So a fast path can give up
/// at any of those points, and leave the whole instruction to a slower one.
pub(crate) trait DataPath: Alu {
    type Refusal;

    fn read(&mut self, width: Width, place: Place) -> Self::Value;
    /// Never SP.
    fn write(&mut self, width: Width, place: Place, value: Self::Value);
    fn flag_source(&mut self, flag: Flag) -> FlagSource<Self::Value>;
    fn set_flags(&mut self, flags: Status, source: FlagSource<Self::Value>);

    fn load(&mut self, width: Width, base: Self::Value, offset: i32) -> Self::Value;
    fn store(
        &mut self,
        width: Width,
        base: Self::Value,
        offset: i32,
        value: Self::Value,
    ) -> Attempt<Self>;
    /// Reads up to a burst of bytes, and then writes them.
    fn copy(
        &mut self,
        target: Self::Value,
        source: Self::Value,
        length: Self::Value,
    ) -> Attempt<Self>;
    fn fill(
        &mut self,
        target: Self::Value,
        byte: Self::Value,
        length: Self::Value,
    ) -> Attempt<Self>;
    /// How many of the first `length` bytes, at most a burst, are equal before two differ.
    fn count_equal(
        &mut self,
        left: Self::Value,
        right: Self::Value,
        length: Self::Value,
    ) -> Self::Value;

    /// Faults unless SP may go down by `bytes`.
    fn check_stack_room(&mut self, bytes: u32) -> Attempt<Self>;
    fn move_stack(&mut self, bytes: i32);
    /// `address` has 24 bits.
    fn set_stack(&mut self, address: Self::Value);
    fn stack_limit(&mut self) -> Self::Value;

    fn fault_if(&mut self, bit: Self::Value, fault: Fault) -> Attempt<Self>;
    /// Charges for transfers whose number is not known until now.
    fn spend(&mut self, cycles: Self::Value);
}

pub(crate) type Attempt<P, T = ()> = Result<T, <P as DataPath>::Refusal>;
