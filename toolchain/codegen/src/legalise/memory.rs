//! Loads, stores, block operations and the other intrinsics.

use sd8516_ir::{CastOp, Flags, Inst, Intrinsic, Type, Value};
use sd8516_isa::{Op as MachineOp, Width};

use super::{Legaliser, Parts, is_wide, width_of};
use crate::abi::RETURN_ADDRESS_BYTES;
use crate::lir::{Id, Op};
use crate::registers::Class;
use crate::template::{Base, Constant};

/// The one or two accesses, with their offsets, that cover a short block.
fn short_block(size: u32) -> Option<&'static [(u32, Width)]> {
    use Width::*;
    Some(match size {
        0 => &[],
        1 => &[(0, Byte)],
        2 => &[(0, Word)],
        3 => &[(0, Word), (2, Byte)],
        4 => &[(0, Long)],
        5 => &[(0, Long), (4, Byte)],
        6 => &[(0, Long), (4, Word)],
        8 => &[(0, Long), (4, Long)],
        _ => return None,
    })
}

impl Legaliser<'_, '_> {
    /// A narrow load extends as its users want, which makes their extensions vanish.
    pub(super) fn load(&mut self, value: Value, address: Value) -> Parts {
        let (source, address) = (self.source, self.low(address));
        let (ty, volatile) = (source.ty(value), source[value].flags.contains(Flags::VOLATILE));
        let mut class = Class::holding(ty.bits());
        let mut signed = false;
        if let Some(extension) = self.extensions[value].filter(|_| ty.bits() < 32) {
            signed = matches!(source.inst(extension), Inst::Cast(CastOp::SExt, _));
            if self.use_counts[value] == 1 {
                class = Class::holding(source.ty(extension).bits());
            }
        }
        let low = self.build.load(address, width_of(ty), signed, class, volatile);
        if is_wide(ty) {
            let next = self.build.with_number(MachineOp::Add, address, 4);
            return [low, self.build.load(next, Width::Long, false, class, volatile)];
        }
        [if ty.bits() < 32 { self.build.half(low, false) } else { low }; 2]
    }

    pub(super) fn store(&mut self, address: Id, ty: Type, [low, high]: Parts, volatile: bool) {
        self.store_part(address, 0, width_of(ty), low, volatile);
        if is_wide(ty) {
            self.store_part(address, 4, Width::Long, high, volatile);
        }
    }

    fn store_part(
        &mut self,
        address: Id,
        offset: u32,
        width: Width,
        mut value: Id,
        volatile: bool,
    ) {
        while let Op::Extend { from, .. } = self.build.function[value].op
            && from >= width
        {
            value = self.build.function[value].args[0];
        }
        let address = self.build.with_number(MachineOp::Add, address, offset);
        if volatile || self.join_stores(address, width, value).is_none() {
            self.build.push(Op::Store { width, volatile }, Class::Half, &[address, value]);
        }
    }

    /// An address as a value, if it is not constant, and a constant to add to it.
    fn base_and_offset(&self, address: Id) -> (Option<Id>, Constant) {
        let function = &self.build.function;
        let sum = function
            .binary(address, MachineOp::Add)
            .and_then(|(base, offset)| Some((Some(base), function.constant(offset)?)));
        sum.or(function.constant(address).map(|constant| (None, constant)))
            .unwrap_or((Some(address), Constant::default()))
    }

    /// Stores a number together with the one that the last store put beside it, as in an initialiser.
    fn join_stores(&mut self, address: Id, width: Width, value: Id) -> Option<()> {
        let function = &self.build.function;
        let wider = match width {
            Width::Byte => Width::Word,
            Width::Word => Width::Long,
            _ => return None,
        };
        let bits = function.number(value)?;
        let nodes = &function.blocks[self.build.block].nodes;
        let last = nodes.iter().rposition(|&id| function.binary(id, MachineOp::Add).is_none())?;
        let store = &function[nodes[last]];
        if !matches!(store.op, Op::Store { width: other, volatile: false } if other == width) {
            return None;
        }
        let mut both = [(store.args[0], function.number(store.args[1])?), (address, bits)];
        both.sort_by_key(|&(address, _)| self.base_and_offset(address).1.offset);
        let [(base, low), (other_base, high)] =
            both.map(|(address, _)| self.base_and_offset(address));
        if base != other_base || low.plus(Constant::number(width.bytes())) != Some(high) {
            return None;
        }
        self.build.function.blocks[self.build.block].nodes.remove(last);
        let joined = self.build.number(
            Class::holding(wider.bits()),
            both[0].1 & width.mask() as u32 | both[1].1 << width.bits(),
        );
        self.store_part(both[0].0, 0, wider, joined, false);
        Some(())
    }

    /// The two blocks may overlap.
    pub(super) fn copy(&mut self, to: Id, from: Id, count: Id) {
        let Some(accesses) = self.build.function.number(count).and_then(short_block) else {
            self.build.push(Op::Block(MachineOp::Memcopy), Class::Half, &[to, from, count]);
            return;
        };
        let load = |&(offset, width): &(u32, Width)| {
            let address = self.build.with_number(MachineOp::Add, from, offset);
            self.build.load(address, width, false, Class::holding(width.bits()), false)
        };
        let values: Vec<_> = accesses.iter().map(load).collect();
        for (&(offset, width), value) in accesses.iter().zip(values) {
            self.store_part(to, offset, width, value, false);
        }
    }

    fn fill(&mut self, to: Id, byte: Id, count: Id) {
        let function = &self.build.function;
        let (Some(byte), Some(accesses)) =
            (function.number(byte), function.number(count).and_then(short_block))
        else {
            self.build.push(Op::Block(MachineOp::Memfill), Class::Half, &[to, byte, count]);
            return;
        };
        for &(offset, width) in accesses {
            let value =
                self.build.number(Class::holding(width.bits()), (byte & 0xFF) * 0x0101_0101);
            self.store_part(to, offset, width, value, false);
        }
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Id> {
        let args: Vec<_> = args.iter().map(|&arg| self.low(arg)).collect();
        let incoming = |offset| Constant { base: Base::Incoming, offset };

        match intrinsic {
            Intrinsic::MemCopy | Intrinsic::MemMove => self.copy(args[0], args[1], args[2]),
            Intrinsic::MemSet => self.fill(args[0], args[1], args[2]),
            Intrinsic::VaStart => {
                let first = self.build.address(incoming(self.named_stack_bytes as i32));
                self.store(args[0], Type::Ptr, [first; 2], false);
            }
            Intrinsic::Alloca => return Some(self.build.push(Op::Alloca, Class::Pair, &args)),
            Intrinsic::StackSave => return Some(self.build.push(Op::ReadSp, Class::Pair, &[])),
            Intrinsic::StackRestore => _ = self.build.push(Op::WriteSp, Class::Half, &args),
            Intrinsic::FrameAddress => {
                return Some(self.build.address(incoming(-(RETURN_ADDRESS_BYTES as i32))));
            }
            Intrinsic::ReturnAddress => {
                let place = self.build.address(incoming(-(RETURN_ADDRESS_BYTES as i32)));
                return Some(self.build.load(place, Width::Long, false, Class::Pair, false));
            }
            Intrinsic::Trap => self.trap(),
            Intrinsic::Unlikely => self.build.function.blocks[self.build.block].cold = true,
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {}
        }
        None
    }
}
