//! Places in memory: finding, reading and writing them.

use super::statements::Body;
use crate::tree::{Definition, Expr, ExprKind, Global, Local};
use crate::types::{Bits, Type};
use sd8516_ir::target::POINTER_BYTES;
use sd8516_ir::{self as ir, BinaryOp, Flags, Intrinsic, Value};

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub address: Value,
    pub ty: Type<'a>,
    pub bits: Option<Bits>,
}

/// The part of a bit-field that one load or store reaches.
struct Piece {
    offset: u32,
    unit: ir::Type,
    /// Where its bits lie in the unit.
    bits: Bits,
    /// Where they lie in the field's value.
    position: u32,
}

/// Covers just the bytes that the field touches, so that no neighbour is written.
fn pieces(field: Bits) -> impl Iterator<Item = Piece> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let unit = ir::Type::int(8 << (field.bytes() - offset).checked_ilog2()?)?;
        let (low, high) = (
            (offset * 8).max(field.start),
            (offset * 8 + unit.bits()).min(field.start + field.width),
        );
        let piece = Piece {
            offset,
            unit,
            bits: Bits { start: low - offset * 8, width: high - low },
            position: low - field.start,
        };
        offset += unit.bytes();
        Some(piece)
    })
}

fn access(ty: Type) -> Flags {
    if ty.is_volatile() { Flags::VOLATILE } else { Flags::empty() }
}

fn low_bits(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

impl<'a> Body<'_, 'a> {
    pub fn local(&mut self, local: &'a Local<'a>) -> Value {
        if local.id < self.function.first_own_id {
            let index =
                self.captures.iter().position(|known| known.id == local.id).unwrap_or_else(|| {
                    self.captures.push(local);
                    self.captures.len() - 1
                });
            let table = self.own_captures();
            let entry = self.builder.field(table, index as u32 * POINTER_BYTES);
            return self.builder.load(ir::Type::Ptr, entry, Flags::empty());
        }
        if let Some(&address) = self.locals.get(&local.id) {
            return address;
        }
        let address = self.builder.slot(local.ty.get().size().unwrap_or(0) as u32, local.alignment);
        self.locals.insert(local.id, address);
        self.name_object(local, address);
        address
    }

    fn own_captures(&mut self) -> Value {
        self.builder.param(self.function.signature.result.is_aggregate().into())
    }

    /// The hidden argument of a nested function: the addresses of the outer variables that it uses.
    pub fn captures_for(&mut self, callee: &'a Global<'a>) -> Value {
        if matches!(callee.definition(), Definition::Function(function) if std::ptr::eq(function, self.function))
        {
            return self.own_captures();
        }
        // Lowering it shows which those are.
        let id = self.unit.symbol(callee);
        self.unit.define(id);
        let captures = self.unit.captures.get(&callee.id).cloned().unwrap_or_default();
        let table = self.builder.slot(captures.len() as u32 * POINTER_BYTES, 1);
        for (index, local) in (0..).zip(captures) {
            let (address, entry) =
                (self.local(local), self.builder.field(table, index * POINTER_BYTES));
            self.builder.store(address, entry, Flags::empty());
        }
        table
    }

    pub fn temporary(&mut self, ty: Type<'a>) -> Value {
        self.builder.slot(ty.size().unwrap_or(0) as u32, ty.align())
    }

    /// Where a place is, or where a struct value is held.
    pub fn place(&mut self, expr: &Expr<'a>) -> Place<'a> {
        self.find_place(expr, false)
    }

    /// A place that is about to be read or written, so that it must lie within its array.
    pub fn accessed_place(&mut self, expr: &Expr<'a>) -> Place<'a> {
        self.find_place(expr, self.has_checks())
    }

    fn find_place(&mut self, expr: &Expr<'a>, checks_index: bool) -> Place<'a> {
        let mut bits = None;
        let address = match expr.kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Global(global) => self.builder.symbol(self.unit.symbol(global)),
            ExprKind::Dereference(pointer) if checks_index => self.accessed_pointer(pointer),
            ExprKind::Dereference(pointer) => self.value(pointer),
            ExprKind::Member(base, field) => {
                let mut address = self.find_place(base, checks_index).address;
                if let Some(offset) = field.variable_offset {
                    let offset = self.value(offset);
                    address = self.builder.ptr_add(address, offset, Flags::INBOUNDS);
                }
                bits = field.bits;
                self.builder.field(address, field.offset)
            }
            ExprKind::CompoundLiteral(local, entries) => self.initialize(local, entries),
            _ => self.value(expr),
        };
        Place { address, ty: expr.ty, bits }
    }

    fn shift(&mut self, op: BinaryOp, value: Value, count: u32) -> Value {
        if count == 0 { value } else { self.builder.binary_const(op, value, count.into()) }
    }

    /// Some bits of a value, moved down and extended.
    pub fn extract(&mut self, value: Value, Bits { start, width }: Bits, signed: bool) -> Value {
        let spare = self.builder.ty(value).bits() - width;
        if signed {
            let raised = self.shift(BinaryOp::Shl, value, spare - start);
            return self.shift(BinaryOp::AShr, raised, spare);
        }
        let lowered = self.shift(BinaryOp::LShr, value, start);
        if start == spare {
            lowered
        } else {
            self.builder.binary_const(BinaryOp::And, lowered, low_bits(width))
        }
    }

    /// An aggregate stays where it is, and its address is returned.
    pub fn load(&mut self, place: Place<'a>) -> Value {
        let (ty, flags) = (place.ty.ir(), access(place.ty));
        let Some(field) = place.bits else {
            return if place.ty.is_scalar() {
                self.builder.load(ty, place.address, flags)
            } else {
                place.address
            };
        };
        let mut whole = None;
        for piece in pieces(field) {
            let address = self.builder.field(place.address, piece.offset);
            let unit = self.builder.load(piece.unit, address, flags);
            let has_sign = place.ty.is_signed() && piece.position + piece.bits.width == field.width;
            let part = self.extract(unit, piece.bits, has_sign);
            let part = self.builder.resize(part, ty, has_sign);
            let part = self.shift(BinaryOp::Shl, part, piece.position);
            whole =
                Some(whole.map_or(part, |lower| self.builder.binary(BinaryOp::Or, lower, part)));
        }
        whole.unwrap_or(place.address)
    }

    /// Stores a scalar. Returns the value that the place now has.
    pub fn store(&mut self, place: Place<'a>, value: Value) -> Value {
        let flags = access(place.ty);
        let Some(field) = place.bits else {
            self.builder.store(value, place.address, flags);
            return value;
        };
        for Piece { offset, unit, bits, position } in pieces(field) {
            let address = self.builder.field(place.address, offset);
            let part = self.shift(BinaryOp::LShr, value, position);
            let mut part = self.builder.resize(part, unit, false);
            if bits.width < unit.bits() {
                let mask = low_bits(bits.width) << bits.start;
                let old = self.builder.load(unit, address, flags);
                let kept = self.builder.binary_const(BinaryOp::And, old, !mask);
                part = self.shift(BinaryOp::Shl, part, bits.start);
                part = self.builder.binary_const(BinaryOp::And, part, mask);
                part = self.builder.binary(BinaryOp::Or, kept, part);
            }
            self.builder.store(part, address, flags);
        }
        self.extract(value, Bits { start: 0, width: field.width }, place.ty.is_signed())
    }

    pub fn size(&mut self, ty: Type<'a>) -> Value {
        self.value(Expr::size_of(ty, self.unit.cx, Default::default()))
    }

    /// Copies an aggregate whose address is the value of `source`.
    pub fn copy(&mut self, target: Place<'a>, source: &Expr<'a>, from: Value) {
        let read =
            if let ExprKind::Load(place) = source.kind { access(place.ty) } else { Flags::empty() };
        let size = self.size(source.ty);
        self.block_operation(
            Intrinsic::MemCopy,
            [target.address, from, size],
            access(target.ty) | read,
        );
    }

    pub fn block_operation(&mut self, intrinsic: Intrinsic, arguments: [Value; 3], flags: Flags) {
        if self.builder.function.as_const(arguments[2]) != Some(0) {
            self.builder.intrinsic(intrinsic, &arguments, flags);
        }
    }
}
