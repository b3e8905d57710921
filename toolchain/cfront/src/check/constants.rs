//! What can be worked out before the program runs, beyond arithmetic: addresses, and the contents of static objects.

use super::Checker;
use crate::ast::BinaryOp;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::tree::{
    Address, AttributeFlags, Data, Definition, Entry, Expr, ExprKind, Global, Origin,
};
use crate::types::{Bits, Type};
use sd8516_ir::{self as ir, target::POINTER_BYTES};
use std::collections::BTreeMap;

/// The bits of a constant as memory holds them.
pub fn constant_bits(value: &Expr) -> Option<u64> {
    match value.kind {
        ExprKind::Integer(bits) => Some(bits as u64),
        ExprKind::Float(number) if value.ty.ir() == ir::Type::F32 => {
            Some((number as f32).to_bits().into())
        }
        ExprKind::Float(number) => Some(number.to_bits()),
        _ => None,
    }
}

/// An object's bytes while its entries are written into them.
#[derive(Default)]
struct Image<'a> {
    bytes: Vec<u8>,
    pointers: BTreeMap<u32, Address<'a>>,
}

impl Image<'_> {
    /// The bytes of an entry, with any pointers among them forgotten.
    fn claim(&mut self, offset: u32, size: u32) -> &mut [u8] {
        let end = offset + size;
        while let Some((&at, _)) = self
            .pointers
            .range(offset.saturating_sub(POINTER_BYTES - 1)..end)
            .next()
            .filter(|_| size > 0)
        {
            self.pointers.remove(&at);
        }
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
        &mut self.bytes[offset as usize..end as usize]
    }
}

fn read(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

fn write(bytes: &mut [u8], Bits { start, width }: Bits, value: u64) {
    let mask = ((1 << width) - 1) << start;
    let merged = read(bytes) & !mask | u128::from(value) << start & mask;
    bytes.copy_from_slice(&merged.to_le_bytes()[..bytes.len()]);
}

impl<'a> Checker<'a> {
    /// Where a place is, if the linker can tell.
    pub(super) fn constant_place(&self, place: &Expr<'a>) -> Option<Address<'a>> {
        match place.kind {
            ExprKind::Global(global) => Some(Address { base: Some(global), offset: 0 }),
            ExprKind::Dereference(pointer) => self.constant_address(pointer),
            ExprKind::Member(base, field) if field.variable_offset.is_none() => {
                Some(moved(self.constant_place(base)?, field.offset.into()))
            }
            _ => None,
        }
    }

    /// The value of a pointer, or of an integer that holds one, if the linker can tell.
    pub(super) fn constant_address(&self, value: &Expr<'a>) -> Option<Address<'a>> {
        if value.ty.is_floating() || value.ty.bits() != POINTER_BYTES * 8 {
            return None;
        }
        match value.kind {
            ExprKind::Integer(offset) => Some(Address { base: None, offset }),
            ExprKind::AddressOf(place) => self.constant_place(place),
            ExprKind::Convert(inner) => self.constant_address(inner),
            ExprKind::Binary(BinaryOp::Add, bytes, base) if bytes.is_constant() => {
                Some(moved(self.constant_address(base)?, bytes.integer()?))
            }
            ExprKind::Offset(base, bytes) | ExprKind::Binary(BinaryOp::Add, base, bytes) => {
                bytes.integer().and_then(|bytes| Some(moved(self.constant_address(base)?, bytes)))
            }
            ExprKind::Binary(BinaryOp::Subtract, base, bytes) => {
                bytes.integer().and_then(|bytes| Some(moved(self.constant_address(base)?, -bytes)))
            }
            _ => None,
        }
    }

    /// The data that a place lies in and its offset there, if that data is what a read must find.
    fn constant_data(&self, place: &Expr<'a>, size: u32) -> Option<(&'a Data<'a>, u32)> {
        let Address { base: Some(global), offset } = self.constant_place(place)? else {
            return None;
        };
        let Definition::Data(data) = global.definition() else { return None };
        let is_fixed = match global.origin {
            Origin::String => true,
            Origin::CompoundLiteral if self.in_static_initializer => true,
            _ => global.ty().is_const() && !global.has(AttributeFlags::WEAK),
        };
        let offset = u32::try_from(offset)
            .ok()
            .filter(|&offset| u64::from(offset) + u64::from(size) <= data.size.into())?;
        (is_fixed && !place.ty.is_volatile()).then_some((data, offset))
    }

    /// The value of a scalar that can never change.
    pub(super) fn constant_contents(&self, place: &Expr<'a>) -> Option<&'a Expr<'a>> {
        let (ty, loc) = (place.ty.unqualified(), place.loc);
        if let ExprKind::Local(local) = place.kind {
            return local.constant.get().map(|value| self.node(value.kind, ty, loc));
        }
        if !ty.is_scalar() || place.bit_field().is_some() {
            return None;
        }
        let size = ty.ir().bytes();
        let (data, offset) = self.constant_data(place, size)?;
        let first_near = data.pointers.partition_point(|&(at, _)| at + POINTER_BYTES <= offset);
        match data.pointers.get(first_near) {
            Some(&(at, Address { base: Some(base), offset: bytes }))
                if at == offset && ty.is_pointer() =>
            {
                let start = self.node(ExprKind::AddressOf(self.global(base, loc)), ty, loc);
                Some(self.offset(start, self.integer(bytes.into(), Type::PTRDIFF, loc), loc))
            }
            Some(&(at, _)) if at < offset + size => None,
            _ => Some(self.constant_from_bits(read(stored(data, offset, size)) as u64, ty, loc)),
        }
    }

    pub(super) fn constant_from_bits(
        &self,
        bits: u64,
        ty: Type<'a>,
        loc: crate::context::Loc,
    ) -> &'a Expr<'a> {
        match ty.ir() {
            ir::Type::F32 => self.float(f32::from_bits(bits as u32).into(), ty, loc),
            ir::Type::F64 => self.float(f64::from_bits(bits), ty, loc),
            _ => self.integer(bits.into(), ty, loc),
        }
    }

    /// Fails with the first value that is not constant.
    pub(super) fn evaluate_entries(
        &self,
        entries: &[Entry<'a>],
        size: u32,
    ) -> Result<Data<'a>, &'a Expr<'a>> {
        let mut image = Image::default();
        self.write_entries(&mut image, 0, entries)?;
        self.data_bytes.update(|bytes| bytes + image.bytes.len() as u64);
        if self.data_bytes.get() > limits::DATA_BYTES {
            let value = entries.iter().find_map(|entry| entry.value);
            let message = msg::too_much_data(limits::DATA_BYTES >> 20);
            self.report(value.map(|value| value.loc).unwrap_or_default(), message);
        }
        let pointers: Vec<_> = image.pointers.into_iter().collect();
        Ok(Data {
            size: size.max(image.bytes.len() as u32),
            bytes: self.cx.slice(&image.bytes),
            pointers: self.cx.slice(&pointers),
        })
    }

    fn write_entries(
        &self,
        image: &mut Image<'a>,
        start: u32,
        entries: &[Entry<'a>],
    ) -> Result<(), &'a Expr<'a>> {
        for entry in entries {
            let (offset, size) = (start + entry.offset, entry.size);
            let bytes = image.claim(offset, size);
            if entry.bits.is_none() {
                bytes.fill(0);
            }
            let Some(value) = entry.value.filter(|value| !value.ty.is_error()) else { continue };
            let place = if let ExprKind::Load(place) = value.kind { place } else { value };
            if let Some(bits) = constant_bits(value) {
                write(bytes, entry.bits.unwrap_or(Bits { start: 0, width: size * 8 }), bits);
            } else if let (ExprKind::CompoundLiteral(_, inner), true) =
                (place.kind, self.in_static_initializer)
            {
                self.write_entries(image, offset, inner)?;
            } else if value.ty.is_aggregate() {
                let (data, from) = self.constant_data(place, size).ok_or(value)?;
                let source = stored(data, from, size);
                bytes[..source.len()].copy_from_slice(source);
                let inside =
                    data.pointers.iter().filter(|&&(at, _)| (from..from + size).contains(&at));
                image.pointers.extend(inside.map(|&(at, address)| (at - from + offset, address)));
            } else if value.ty.is_bool() && self.is_never_null(value.without_conversions()) {
                write(bytes, entry.bits.unwrap_or(Bits { start: 0, width: 8 }), 1);
            } else {
                // A wider integer takes the address in its low bytes.
                let address = if size > POINTER_BYTES && value.ty.is_integer() {
                    value.without_conversions()
                } else {
                    value
                };
                image.pointers.insert(
                    offset,
                    self.constant_address(address).filter(|_| entry.bits.is_none()).ok_or(value)?,
                );
            }
        }
        Ok(())
    }

    pub(super) fn is_never_null(&self, value: &Expr<'a>) -> bool {
        self.constant_address(value)
            .and_then(|address| address.base)
            .is_some_and(|base| !base.has(AttributeFlags::WEAK))
    }

    /// The bytes of the narrow string literal that a pointer leads into, up to the first zero.
    pub(super) fn constant_string(&self, pointer: &Expr<'a>) -> Option<&'a [u8]> {
        let Address { base: Some(global @ Global { origin: Origin::String, .. }), offset } =
            self.constant_address(pointer)?
        else {
            return None;
        };
        let bytes = global.name.bytes().get(usize::try_from(offset).ok()?..)?;
        (global.ty().element()?.size() == Some(1)).then_some(&bytes[..memchr::memchr(0, bytes)?])
    }
}

fn moved(address: Address, bytes: i128) -> Address {
    Address { offset: address.offset.wrapping_add(bytes as i64), ..address }
}

/// Those of the bytes asked for that are stored. The rest are zero.
fn stored<'a>(data: &Data<'a>, offset: u32, size: u32) -> &'a [u8] {
    let rest = data.bytes.get(offset as usize..).unwrap_or_default();
    &rest[..rest.len().min(size as usize)]
}
