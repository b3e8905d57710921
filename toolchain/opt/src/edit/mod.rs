//! Edits that several passes share.

pub mod bindings;
pub mod copy;
pub mod ssa;

use sd8516_ir::{BinaryOp, Builder, CastOp, Function, Id, Type, Value};

pub type Appender<'a> = Builder<&'a mut Function>;

/// Values to be replaced by others. There are no use lists: a pass gathers these, and applies them
/// all in one sweep.
#[derive(Default)]
pub struct Replacements(Vec<Option<Value>>);

impl Replacements {
    pub fn set(&mut self, old: Value, new: Value) {
        let new = self.get(new);
        if self.0.len() <= old.index() {
            self.0.resize(2 * old.index() + 16, None);
        }
        self.0[old.index()] = (new != old).then_some(new);
    }

    #[inline]
    pub fn get(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = self.0.get(value.index()) {
            value = next;
        }
        value
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Rewrites every use, and takes the replaced instructions out of their blocks.
    pub fn apply(&self, function: &mut Function) -> bool {
        if !self.is_empty() {
            function
                .blocks
                .iter_mut()
                .for_each(|block| block.insts.retain(|&value| self.get(value) == value));
            function.map_uses(|value| self.get(value));
        }
        !self.is_empty()
    }
}

/// Appends a value's bits as an integer of type `to`, cut or padded with zeros.
pub fn to_bits(builder: &mut Appender, value: Value, to: Type) -> Value {
    let ty = builder.ty(value);
    let value =
        if ty.is_float() { builder.cast(CastOp::Bitcast, value, ty.as_int()) } else { value };
    builder.resize(value, to, false)
}

/// Appends what a load of `ty` would give, `offset` bytes into where `whole` was stored.
pub fn extract(builder: &mut Appender, whole: Value, offset: u32, ty: Type) -> Value {
    if builder.ty(whole) == ty {
        return whole;
    }
    let mut bits = to_bits(builder, whole, builder.ty(whole).as_int());
    if offset > 0 {
        bits = builder.binary_const(BinaryOp::LShr, bits, u64::from(offset) * 8);
    }
    let bits = builder.resize(bits, ty.as_int(), false);
    builder.cast(if ty.is_float() { CastOp::Bitcast } else { CastOp::IntToPtr }, bits, ty)
}

/// A byte in every position.
pub fn repeated(byte: u64) -> u64 {
    (byte & 0xff) * 0x0101_0101_0101_0101
}
