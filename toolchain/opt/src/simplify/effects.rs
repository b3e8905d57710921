//! Rules for loads, stores, calls, block operations and terminators.

use sd8516_ir::{
    Attributes, BinaryOp, Flags, Inst, Intrinsic, Passing, Predicate, Terminator, Type, Value,
    target,
};

use super::Simplifier;
use crate::edit::repeated;
use crate::scalar::promote::MAX_BLOCK_BYTES;

impl Simplifier<'_> {
    /// Keeps or replaces an instruction that is not pure, and returns its value.
    pub(super) fn effect(&mut self, value: Value) -> Value {
        let simpler = match *self.function.inst(value) {
            _ if self.has(value, Flags::VOLATILE) => None,
            Inst::Load(address) => self.load_constant(address, self.ty(value)),
            Inst::Store { value: stored, .. } if *self.function.inst(stored) == Inst::Undef => {
                Some(self.nothing())
            }
            Inst::Intrinsic(
                op @ (Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet),
                ref args,
            ) => self.small_block(op, args[0], args[1], args[2]),
            _ => None,
        };
        simpler.unwrap_or_else(|| {
            self.insts.push(value);
            value
        })
    }

    /// What replaces an instruction that has no result and no longer any effect.
    fn nothing(&mut self) -> Value {
        self.function.undef(Type::Void)
    }

    fn load_constant(&mut self, address: Value, ty: Type) -> Option<Value> {
        let Inst::Symbol(id, offset @ 0..) = *self.function.inst(address) else { return None };
        let symbol = &self.context.module[id];
        let (start, end) = (offset as u32, offset as u32 + ty.bytes());
        let data = symbol
            .variable()
            .filter(|variable| variable.constant && symbol.is_final() && end <= variable.size)?
            .data
            .as_ref()?;
        let after = data
            .relocations
            .partition_point(|relocation| relocation.offset + target::POINTER_BYTES <= start);
        match data.relocations.get(after).filter(|relocation| relocation.offset < end) {
            None => Some(self.constant(ty, data.bits_at(start, ty.bytes()))),
            Some(relocation)
                if relocation.offset == start && (ty == Type::Ptr || ty == target::SIZE) =>
            {
                let pointer = self.function.symbol(relocation.symbol, relocation.addend);
                Some(self.cast(sd8516_ir::CastOp::PtrToInt, pointer, ty))
            }
            Some(_) => None,
        }
    }

    /// A block the size of a register becomes a load and a store.
    fn small_block(
        &mut self,
        op: Intrinsic,
        to: Value,
        source: Value,
        len: Value,
    ) -> Option<Value> {
        if self.bits(len) == Some(0) || to == source {
            return Some(self.nothing());
        }
        // `promote` can cut a copy of a local struct into its members, but not a load and a store.
        if op != Intrinsic::MemSet && (self.may_become_local(to) || self.may_become_local(source)) {
            return None;
        }
        let ty = Type::int(u32::try_from(self.bits(len)?).ok().filter(|&len| len <= 4)? * 8)?;
        let value = match op {
            Intrinsic::MemSet if ty == Type::I8 => source,
            Intrinsic::MemSet => self.constant(ty, repeated(self.bits(source)?)),
            _ => {
                let load = self.function.add_inst(Inst::Load(source), ty, Flags::empty(), self.loc);
                self.effect(load)
            }
        };
        let store = self.function.add_inst(
            Inst::Store { value, address: to },
            Type::Void,
            Flags::empty(),
            self.loc,
        );
        Some(self.effect(store))
    }

    fn may_become_local(&self, pointer: Value) -> bool {
        let base = match *self.function.inst(pointer) {
            Inst::PtrAdd(base, offset) if self.bits(offset).is_some() => base,
            _ => pointer,
        };
        match *self.function.inst(base) {
            Inst::Param(index) => {
                self.function.signature.params[index as usize].passing != Passing::Direct
            }
            Inst::Slot(slot) => self.function.slots[slot].size <= MAX_BLOCK_BYTES,
            _ => false,
        }
    }

    pub(super) fn never_returns(&self, value: Value) -> bool {
        match self.function.inst(value) {
            Inst::Call(call) => {
                self.context.callee_attributes(self.function, call).contains(Attributes::NO_RETURN)
            }
            inst => matches!(inst, Inst::Intrinsic(Intrinsic::Trap, _)),
        }
    }

    pub(super) fn terminator(&mut self) {
        let mut terminator = std::mem::take(&mut self.function[self.block].terminator);
        terminator
            .operand_mut()
            .into_iter()
            .for_each(|operand| *operand = self.replacements.get(*operand));
        let known = terminator.operand().and_then(|value| match self.function.inst(value) {
            Inst::Undef => Some(0),
            _ => self.range(value).as_constant(),
        });
        let simpler = match (&mut terminator, known) {
            (&mut Terminator::Branch(_, then, otherwise), Some(bit)) => {
                Some(Terminator::Jump(if bit != 0 { then } else { otherwise }))
            }
            (&mut Terminator::Branch(condition, then, otherwise), None) => {
                match self.as_binary_const(condition) {
                    Some((BinaryOp::Xor, inverse, 1)) => {
                        Some(Terminator::Branch(inverse, otherwise, then))
                    }
                    _ => None,
                }
            }
            (Terminator::Switch(switch), Some(bits)) => Some(Terminator::Jump(
                switch
                    .cases
                    .iter()
                    .find(|case| case.0 == bits)
                    .map_or(switch.default, |case| case.1),
            )),
            (Terminator::Switch(switch), None) => self.switch(switch),
            _ => None,
        };
        self.lost_edges |= matches!(simpler, Some(Terminator::Jump(_)));
        self.changed |= simpler.is_some();
        self.function[self.block].terminator = simpler.unwrap_or(terminator);
    }

    fn switch(&mut self, switch: &mut sd8516_ir::Switch) -> Option<Terminator> {
        let (ty, range, count) =
            (self.ty(switch.value), self.range(switch.value), switch.cases.len());
        let default = switch.default;
        let is_possible = |bits| {
            range.decide(Predicate::Eq, &crate::analysis::range::Range::constant(ty, bits))
                != Some(false)
        };
        switch.cases.retain(|case| case.1 != default && is_possible(case.0));
        self.lost_edges |= switch.cases.len() < count;
        if let Some((source, _)) = self.as_extension(switch.value).filter(|_| ty > target::INT)
            && let (narrow, signed) = (self.ty(source).max(target::INT), range.min < 0)
            && narrow < ty
            && range.fits(narrow, signed)
        {
            switch.value = self.resize(switch.value, narrow, signed);
            switch.cases.iter_mut().for_each(|case| case.0 &= narrow.mask());
            self.changed = true;
        }
        match switch.cases[..] {
            [] => Some(Terminator::Jump(default)),
            [(bits, target)] => Some(Terminator::Branch(
                self.compare_const(Predicate::Eq, switch.value, bits),
                target,
                default,
            )),
            _ => None,
        }
    }
}
