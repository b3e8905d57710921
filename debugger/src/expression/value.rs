//! Values: where they live, their bytes and their parts.

use std::rc::Rc;

use sd8516_inspect::{Bits, Member};
use sd8516_isa::{ADDRESS_MASK, GUARDED_BYTES, Status};

use super::arithmetic::wrap;
use super::{Change, Evaluator, Register};
use crate::types::{DEEPEST_TYPE, Shape, Ty};
use crate::{Error, Result, fail};

/// A larger value is not copied, but read from memory whenever it is used.
const LARGEST_COPY: u32 = 1 << 16;

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Ty,
    pub(super) home: Home,
    /// `None` while they are still to be read from memory. Bytes that are missing or `None` are optimised out.
    pub(super) bytes: Option<Rc<[Option<u8>]>>,
    /// The width that arithmetic wraps at, if it comes from a bit-field that is wider than `long`.
    pub(super) precision: Option<u32>,
}

/// What an assignment would change.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Home {
    Nowhere,
    Memory(u32),
    BitField(u32, Bits),
    Register(Register),
    Variable(String),
}

impl Value {
    pub fn at(ty: Ty, address: u32) -> Value {
        Value { ty, home: Home::Memory(address & ADDRESS_MASK), bytes: None, precision: None }
    }

    pub fn of_bytes(ty: Ty, bytes: impl IntoIterator<Item = Option<u8>>) -> Value {
        Value { ty, home: Home::Nowhere, bytes: Some(bytes.into_iter().collect()), precision: None }
    }

    /// A number or a pointer. Its type says how many of the bits count.
    pub fn of_bits(ty: Ty, bits: u64) -> Value {
        Value::of_bytes(ty, bits.to_le_bytes().map(Some))
    }

    pub fn address(&self) -> Option<u32> {
        if let Home::Memory(address) = self.home { Some(address) } else { None }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.home, Home::Memory(_) | Home::BitField(..))
    }

    /// Forgets any copy, so that it follows memory again.
    pub fn live(self) -> Value {
        if self.is_in_memory() { Value { bytes: None, ..self } } else { self }
    }

    /// The bytes from `offset` on, as another type.
    pub(super) fn part(&self, ty: Ty, offset: u32, size: Option<u32>) -> Value {
        let home = self
            .address()
            .map_or(Home::Nowhere, |at| Home::Memory(at.wrapping_add(offset) & ADDRESS_MASK));
        let size = size.map_or(usize::MAX, |size| size as usize);
        let bytes = self
            .bytes
            .as_ref()
            .map(|all| all.iter().skip(offset as usize).take(size).copied().collect());
        Value { ty, home, bytes, precision: None }
    }
}

fn bit_field_size(bits: Bits) -> u32 {
    (bits.start % 8 + bits.width.min(64)).div_ceil(8)
}

fn little_endian(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u128::from(byte))
}

impl Evaluator<'_> {
    /// Memory as it would be after the changes so far.
    pub(super) fn read(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        let memory = self.machine.memory();
        if self.is_unevaluated {
            return Ok(vec![0; size.min(memory.fitted()) as usize]);
        }
        let is_null =
            address < GUARDED_BYTES && self.machine.cpu().status().contains(Status::GUARD);
        let end = address.saturating_add(size);
        if is_null || end > memory.fitted() {
            fail!("Cannot access memory at address {address:#x}");
        }
        self.reads.push(address..end);
        let mut bytes = memory.bytes()[address as usize..end as usize].to_vec();
        for change in &self.changes {
            if let Change::Memory(start, changed) = change {
                let overlap = (*start..).zip(changed).filter(|(at, _)| (address..end).contains(at));
                overlap.for_each(|(at, &byte)| bytes[(at - address) as usize] = byte);
            }
        }
        Ok(bytes)
    }

    pub fn size_of(&self, ty: &Ty) -> Result<u32> {
        ty.size(self.types())
            .ok_or_else(|| Error(format!("The type {} has no size.", ty.name(self.types()))))
    }

    pub fn bytes(&mut self, value: &Value) -> Result<Vec<u8>> {
        let size = self.size_of(&value.ty)?;
        match (&value.home, &value.bytes) {
            (_, Some(bytes)) => {
                let known: Vec<_> =
                    bytes.iter().take(size as usize).map_while(|&byte| byte).collect();
                if known.len() == size as usize {
                    Ok(known)
                } else if self.is_unevaluated {
                    self.read(0, size)
                } else {
                    fail!("optimised out")
                }
            }
            (&Home::BitField(address, bits), None) => {
                let container = self.read(address, bit_field_size(bits))?;
                Ok(self.extract(&container, bits, &value.ty).take(size as usize).collect())
            }
            (_, None) => self.read(value.address().unwrap_or(0), size),
        }
    }

    fn extract(&self, container: &[u8], bits: Bits, ty: &Ty) -> impl Iterator<Item = u8> + use<> {
        let signed = matches!(ty.shape(self.types()), Shape::Integer { signed: true, .. });
        let field = (little_endian(container) >> (bits.start % 8)) as i128;
        wrap(field, bits.width, signed).to_le_bytes().into_iter()
    }

    /// The bytes of a number or pointer.
    pub(super) fn bits(&mut self, value: &Value) -> Result<u64> {
        Ok(little_endian(&self.bytes(value)?) as u64)
    }

    /// The value as it is now, whatever later becomes of memory.
    pub fn fixed(&mut self, value: Value) -> Result<Value> {
        if value.bytes.is_some()
            || value.ty.size(self.types()).is_none_or(|size| size > LARGEST_COPY)
        {
            return Ok(value);
        }
        let bytes = Some(self.bytes(&value)?.into_iter().map(Some).collect());
        Ok(Value { bytes, ..value })
    }

    /// Gives what `target` then holds.
    pub fn assign(&mut self, target: &Value, value: &Value) -> Result<Value> {
        let value = match target.home {
            Home::Variable(_) => self.fixed(value.clone())?,
            _ => self.convert(value, &target.ty)?,
        };
        let change = match &target.home {
            Home::Nowhere => fail!(
                "Left operand of assignment is not an lvalue. An optimised variable may have no address: try -O0."
            ),
            Home::Variable(name) => Change::Variable(name.clone(), value.clone()),
            Home::Register(register) => Change::Register(*register, self.bits(&value)?),
            &Home::Memory(address) => {
                let bytes = self.bytes(&value)?;
                self.read(address, bytes.len() as u32)?;
                Change::Memory(address, bytes)
            }
            &Home::BitField(address, bits) => {
                let old = self.read(address, bit_field_size(bits))?;
                let mask = (wrap(-1, bits.width, false) as u128) << (bits.start % 8);
                let new = little_endian(&old) & !mask
                    | u128::from(self.bits(&value)?) << (bits.start % 8) & mask;
                Change::Memory(address, new.to_le_bytes()[..old.len()].into())
            }
        };
        if !self.is_unevaluated {
            self.changes.push(change);
        }
        if target.is_in_memory() { self.fixed(target.clone().live()) } else { Ok(value) }
    }

    pub fn member(&self, record: &Value, member: &Member) -> Value {
        let ty = Ty::Declared(member.ty);
        let Some(bits) = member.bits else {
            let size = ty.size(self.types());
            let part = record.part(ty, member.offset, size);
            // A flexible array lies beyond what was copied.
            return if size.is_none() { part.live() } else { part };
        };
        let container = record.part(ty, member.offset, Some(bit_field_size(bits)));
        let bytes = container.bytes.as_ref().map(|bytes| {
            let known: Option<Vec<u8>> = bytes.iter().copied().collect();
            let known = known.filter(|known| known.len() as u32 == bit_field_size(bits));
            known
                .iter()
                .flat_map(|known| self.extract(known, bits, &container.ty))
                .map(Some)
                .collect()
        });
        let home =
            container.address().map_or(Home::Nowhere, |address| Home::BitField(address, bits));
        let precision = Some(bits.width).filter(|width| (u32::BITS + 1..u64::BITS).contains(width));
        Value { home, bytes, precision, ..container }
    }

    /// The named members of a struct or union, with those of its anonymous ones.
    pub fn members(&self, record: &Value) -> Vec<(String, Value)> {
        let (mut members, mut waiting) = (Vec::new(), vec![(String::new(), record.clone())]);
        let mut budget = DEEPEST_TYPE * DEEPEST_TYPE;
        while let Some((name, value)) = waiting.pop() {
            match value.ty.shape(self.types()) {
                _ if !name.is_empty() => members.push((name, value)),
                Shape::Record(inner) if budget > 0 => {
                    budget -= 1;
                    waiting.extend(
                        inner.iter().rev().map(|it| (it.name.clone(), self.member(&value, it))),
                    );
                }
                _ => {}
            }
        }
        members
    }

    /// An element of an array, which need have no address.
    pub fn element(&self, array: &Value, element: &Ty, index: u32) -> Value {
        let size = element.size(self.types());
        array.part(element.clone(), index.wrapping_mul(size.unwrap_or(0)), size)
    }
}
