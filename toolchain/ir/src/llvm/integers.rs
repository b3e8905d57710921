//! Integers of any width up to 64 bits, kept zero-extended in the next type that the IR has.

use super::Result;
use super::body::{Body, Parts};
use super::constants::low_bits;
use super::types::Ty;
use crate::verify::is_valid_cast;
use crate::{BinaryOp, CastOp, Flags, Inst, Predicate, Type, Value, target};

/// Whether the IR can compute in the type itself.
pub(super) fn is_native(ty: &Ty) -> bool {
    ty.bits() == ty.held_in().bits() && *ty != Ty::Int(1)
}

impl Body<'_, '_> {
    /// The same number in a type that the IR can compute in.
    pub fn widen(&mut self, value: Value, ty: &Ty, signed: bool) -> Value {
        if *ty == Ty::Int(1) {
            return self.builder.resize(value, Type::I8, signed);
        }
        if is_native(ty) || !signed {
            return value;
        }
        let spare = u64::from(ty.held_in().bits().saturating_sub(ty.bits()));
        let at_top = self.builder.binary_const(BinaryOp::Shl, value, spare);
        self.builder.binary_const(BinaryOp::AShr, at_top, spare)
    }

    /// The low bits of a value that is held in at least as wide a type.
    pub fn narrow(&mut self, value: Value, ty: &Ty) -> Value {
        let value = self.builder.resize(value, ty.held_in(), false);
        if ty.bits() == ty.held_in().bits() {
            value
        } else {
            self.builder.binary_const(BinaryOp::And, value, low_bits(ty.bits()))
        }
    }

    pub fn resize(&mut self, value: Value, from: &Ty, to: &Ty, signed: bool) -> Value {
        let value = if *from == Ty::Int(1) {
            value
        } else {
            self.widen(value, from, signed && to.bits() > from.bits())
        };
        let value = self.builder.resize(value, to.held_in(), signed);
        if signed || to.bits() < from.bits() { self.narrow(value, to) } else { value }
    }

    pub fn binary(&mut self, op: BinaryOp, ty: &Ty, a: Value, b: Value, flags: Flags) -> Value {
        if is_native(ty) || matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
            return self.builder.binary_with(op, a, b, flags);
        }
        let signed_division = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let (a, b) = (
            self.widen(a, ty, signed_division || op == BinaryOp::AShr),
            self.widen(b, ty, signed_division),
        );
        let wide = self.builder.binary(op, a, b);
        self.narrow(wide, ty)
    }

    pub fn compare(&mut self, predicate: Predicate, ty: &Ty, a: Value, b: Value) -> Value {
        let (a, b) =
            (self.widen(a, ty, predicate.is_signed()), self.widen(b, ty, predicate.is_signed()));
        self.builder.compare(predicate, a, b)
    }

    pub fn cast(
        &mut self,
        op: CastOp,
        value: Value,
        from: &Ty,
        to: &Ty,
        flags: Flags,
    ) -> Option<Value> {
        let is_whole = |ty: &Ty| matches!(ty, Ty::Int(_) | Ty::Ptr);
        let (source, target) = (from.held_in(), to.held_in());
        Some(match op {
            CastOp::Bitcast if from == to => value,
            CastOp::ZExt if is_native(from) && is_valid_cast(op, source, target) => {
                self.builder.push(Inst::Cast(op, value), target, flags & Flags::NON_NEGATIVE)
            }
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr => {
                (is_whole(from) && is_whole(to))
                    .then(|| self.resize(value, from, to, op == CastOp::SExt))?
            }
            _ if !is_valid_cast(op, source, target) => return None,
            CastOp::FpToSi | CastOp::FpToUi => {
                let whole = self.builder.cast(op, value, target.max(Type::I8));
                self.narrow(whole, to)
            }
            _ => {
                let value = self.widen(value, from, op == CastOp::SiToFp);
                self.builder.cast(op, value, target)
            }
        })
    }

    pub fn mask_pointer(&mut self, pointer: Value, mask: Value) -> Value {
        let address = self.builder.resize(pointer, target::SIZE, false);
        let masked = self.builder.binary(BinaryOp::And, address, mask);
        self.builder.resize(masked, Type::Ptr, false)
    }

    pub fn load(&mut self, ty: &Ty, address: Value, flags: Flags) -> Result<Parts> {
        let scalars = self.reader.layout.scalars(ty, self.reader.tokens.peek())?;
        Ok(scalars
            .iter()
            .map(|(offset, ty)| self.load_scalar(ty, address, *offset, flags))
            .collect())
    }

    fn load_scalar(&mut self, ty: &Ty, base: Value, start: u32, flags: Flags) -> Value {
        let held = ty.held_in().max(Type::I8);
        let mut whole = self.builder.constant(held, 0);
        for (offset, piece) in pieces(ty) {
            let address = self.builder.field(base, start + offset);
            let loaded = self.builder.load(piece, address, flags);
            let loaded = self.builder.resize(loaded, held, false);
            whole = if offset == 0 {
                loaded
            } else {
                let shifted =
                    self.builder.binary_const(BinaryOp::Shl, loaded, u64::from(offset) * 8);
                self.builder.binary(BinaryOp::Or, whole, shifted)
            };
        }
        if ty.bits().is_multiple_of(8) { whole } else { self.narrow(whole, ty) }
    }

    pub fn store(&mut self, ty: &Ty, parts: &[Value], base: Value, flags: Flags) -> Result<()> {
        for ((start, ty), &part) in
            self.reader.layout.scalars(ty, self.reader.tokens.peek())?.iter().zip(parts)
        {
            for (offset, piece) in pieces(ty) {
                let shifted = if offset == 0 {
                    part
                } else {
                    self.builder.binary_const(BinaryOp::LShr, part, u64::from(offset) * 8)
                };
                let (value, address) = (
                    self.builder.resize(shifted, piece, false),
                    self.builder.field(base, start + offset),
                );
                self.builder.store(value, address, flags);
            }
        }
        Ok(())
    }
}

/// The accesses, as offset and type, that touch just the bytes of a scalar.
fn pieces(ty: &Ty) -> Vec<(u32, Type)> {
    if is_native(ty) {
        return vec![(0, ty.held_in())];
    }
    let bytes = ty.bits().div_ceil(8);
    let present = [Type::I64, Type::I32, Type::I16, Type::I8]
        .into_iter()
        .filter(|piece| bytes & piece.bytes() != 0);
    present.map(|piece| (bytes & !(2 * piece.bytes() - 1), piece)).collect()
}
