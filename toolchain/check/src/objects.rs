//! Which object an address lies in, as far as one function shows.

use sd8516_ir::{Flags, Function, Inst, Intrinsic, Module, Passing, SlotId, Table, Value};

use crate::{Routine, Routines};

/// A longer chain of additions is taken to start at an unknown pointer.
const MOST_STEPS: usize = 64;

/// An address, as a pointer that is no sum and the distance from it.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub base: Value,
    /// `None` unless it is constant. For a symbol, it counts from the symbol's start.
    pub offset: Option<i64>,
}

impl Origin {
    pub fn of(function: &Function, address: Value) -> Self {
        let (mut base, mut offset) = (address, Some(0));
        for _ in 0..MOST_STEPS {
            let &Inst::PtrAdd(inner, step) = function.inst(base) else { break };
            (base, offset) = (inner, offset.zip(function.as_signed(step)).map(|(a, b)| a + b));
        }
        if let Inst::Symbol(_, start) = *function.inst(base) {
            offset = offset.map(|offset| offset + i64::from(start));
        }
        Self { base, offset }
    }

    pub fn slot(self, function: &Function) -> Option<SlotId> {
        if let Inst::Slot(slot) = *function.inst(self.base) { Some(slot) } else { None }
    }

    /// The size of the local or global variable.
    pub fn variable_size(self, function: &Function, module: &Module) -> Option<u32> {
        match *function.inst(self.base) {
            Inst::Slot(slot) => Some(function.slots[slot].size),
            // A program that names a section may walk from one of its variables to the next.
            Inst::Symbol(id, _) if module[id].is_final() && module[id].section.is_none() => {
                module[id].variable().map(|variable| variable.size)
            }
            _ => None,
        }
    }

    /// Whether `size` bytes here are sure to lie within a variable.
    pub fn holds(self, size: u64, function: &Function, module: &Module) -> bool {
        let room = self.variable_size(function, module).zip(self.offset);
        room.is_some_and(|(room, offset)| offset >= 0 && offset as u64 + size <= room.into())
    }
}

/// The slots that need a shadow: those that are used in any way but in place and within bounds.
pub(crate) fn exposed_slots(
    function: &Function,
    module: &Module,
    routines: &Routines,
) -> Table<SlotId, bool> {
    let mut exposed = Table::filled(function.slots.len(), false);
    let holds = |address, size: Option<u64>| {
        size.is_some_and(|size| Origin::of(function, address).holds(size, function, module))
    };
    // A size of `None` stands for any use but an access of known size.
    let mut uses = |address: Value, size: Option<u64>| {
        if let Some(slot) = Origin::of(function, address).slot(function) {
            exposed[slot] |= !holds(address, size);
        }
    };
    let bytes = |value| Some(function.ty(value).bytes().into());
    for value in function.insts() {
        match function.inst(value) {
            &Inst::PtrAdd(base, _) if Origin::of(function, value).slot(function).is_none() => {
                uses(base, None)
            }
            Inst::PtrAdd(..)
            | Inst::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {}
            &Inst::Load(address) => uses(address, bytes(value)),
            &Inst::Store { value, address } => {
                uses(address, bytes(value));
                uses(value, None);
            }
            Inst::Intrinsic(Intrinsic::VaStart, args) => uses(args[0], bytes(args[0])),
            Inst::Intrinsic(Intrinsic::MemSet, args) => uses(args[0], function.as_const(args[2])),
            // A global has no uninitialised bytes to pass on.
            Inst::Intrinsic(Intrinsic::MemCopy, args)
                if matches!(function.inst(args[1]), Inst::Symbol(..))
                    && holds(args[1], function.as_const(args[2])) =>
            {
                uses(args[0], function.as_const(args[2]))
            }
            _ if matches!(routines.called(function, value), Some((Routine::Name, _))) => {}
            Inst::Call(call) => {
                uses(call.callee, None);
                for (&argument, param) in call.args.iter().zip(&call.signature.params) {
                    uses(argument, copied_bytes(param.passing).map(u64::from));
                }
            }
            inst => inst.for_each_operand(|operand| uses(operand, None)),
        }
    }
    let results = function.blocks.iter().filter_map(|block| block.terminator.operand());
    results.for_each(|result| uses(result, None));
    exposed
}

/// The size of an argument that is passed as a copy.
pub(crate) fn copied_bytes(passing: Passing) -> Option<u32> {
    if let Passing::ByVal { size, .. } = passing { Some(size) } else { None }
}

pub(crate) fn is_volatile(function: &Function, value: Value) -> bool {
    function[value].flags.contains(Flags::VOLATILE)
}
