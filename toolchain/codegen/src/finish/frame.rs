//! The stack frame, from SP upward:
//!
//! ```text
//! outgoing arguments | spill slots | objects, smallest first | saved pairs | return address | incoming arguments
//! ```
//!
//! SP stays put between prologue and epilogue, except in a function with `alloca` or a variable-length array.
//! There LM keeps the prologue's SP, and new space opens between the outgoing arguments and the rest.

use sd8516_ir::Loc;
use sd8516_ir::target::MAX_OBJECT_BYTES;
use sd8516_isa::{Address, Op, Operand, Pair, PairSet, Reg, Width};

use super::code::Step;
use crate::abi::RETURN_ADDRESS_BYTES;
use crate::lir::StackUse;
use crate::registers::{Class, FRAME_POINTER, Units, register};
use crate::template::{Base, Constant};

const INTERRUPT_FRAME_BYTES: u32 = 8;

#[derive(Clone)]
pub struct Frame {
    outgoing: u32,
    objects: Vec<u32>,
    /// The bytes below the saved pairs.
    size: u32,
    saved: PairSet,
    dynamic: bool,
    /// What the call or the interrupt pushed.
    entry_bytes: u32,
}

impl Frame {
    /// `None` if the frame is larger than the address space.
    pub fn new(
        stack: &StackUse,
        spill_cells: u32,
        mut saved: Units,
        is_handler: bool,
    ) -> Option<Frame> {
        let mut order: Vec<_> = (0..stack.objects.len()).collect();
        order.sort_by_key(|&object| stack.objects[object]);
        // The short forms of SP-relative addresses are the even ones.
        let outgoing = stack.outgoing.checked_next_multiple_of(2)?;
        let mut size = outgoing.checked_add(2 * spill_cells)?;
        let mut objects = vec![0; order.len()];
        for object in order {
            objects[object] = size;
            size = size.checked_add(stack.objects[object].checked_next_multiple_of(2)?)?;
        }
        if stack.dynamic {
            saved |= Class::Pair.at(FRAME_POINTER);
        }
        let saved =
            Pair::ALL.into_iter().filter(|&pair| Reg::Pair(pair).units() & saved != 0).collect();
        (size < MAX_OBJECT_BYTES).then_some(Frame {
            outgoing,
            objects,
            size,
            saved,
            dynamic: stack.dynamic,
            entry_bytes: if is_handler { INTERRUPT_FRAME_BYTES } else { RETURN_ADDRESS_BYTES },
        })
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0 && self.saved.count() == 0
    }

    fn base(&self) -> Reg {
        if self.dynamic { register(FRAME_POINTER, Width::Long) } else { Reg::Sp }
    }

    pub fn slot(&self, cell: u32) -> Address {
        Address::based(self.base(), (self.outgoing + 2 * cell) as i32)
    }

    /// A constant as an address, less its symbol. `framed` says whether the prologue has run.
    pub fn address(&self, constant: Constant, framed: bool) -> Address {
        let below_return_address = if framed { self.size + 4 * self.saved.count() } else { 0 };
        let (base, offset) = match constant.base {
            Base::Zero | Base::Symbol(_) => return Address::absolute(constant.offset as u32),
            Base::Object(object) => (self.base(), self.objects[object as usize]),
            Base::Incoming | Base::Parameter => {
                (self.base(), below_return_address + RETURN_ADDRESS_BYTES)
            }
            Base::Outgoing => (Reg::Sp, 0),
            Base::Dynamic => (Reg::Sp, self.outgoing),
        };
        Address::based(base, constant.offset.wrapping_add(offset as i32))
    }

    /// How far the prologue's SP is below the caller's, which debugging data counts from.
    fn depth(&self) -> i32 {
        (self.size + 4 * self.saved.count() + self.entry_bytes) as i32
    }

    pub fn slot_from_base(&self, cell: u32) -> i32 {
        self.slot(cell).displacement - self.depth()
    }

    /// `None` unless the constant is an object or an incoming argument.
    pub fn offset_from_base(&self, constant: Constant) -> Option<i32> {
        matches!(constant.base, Base::Object(_) | Base::Incoming | Base::Parameter)
            .then(|| self.address(constant, true).displacement.wrapping_sub(self.depth()))
    }

    fn saved_operand(&self) -> Option<Operand> {
        let first = self.saved.iter().next()?;
        Some(if self.saved.count() == 1 { first.into() } else { self.saved.into() })
    }

    fn move_sp(&self, op: Op, loc: Loc) -> Option<Step> {
        (self.size > 0)
            .then(|| Step::new(op, &[Reg::Sp.into(), Operand::Imm(self.size.into())], loc))
    }

    pub fn prologue(&self, loc: Loc, steps: &mut Vec<Step>) {
        steps.extend(self.saved_operand().map(|saved| Step::new(Op::Push, &[saved], loc)));
        steps.extend(self.move_sp(Op::Sub, loc));
        steps.extend(
            self.dynamic.then(|| Step::new(Op::Mov, &[self.base().into(), Reg::Sp.into()], loc)),
        );
    }

    pub fn epilogue(&self, loc: Loc, steps: &mut Vec<Step>) {
        if self.dynamic {
            steps.push(Step::new(
                Op::Lea,
                &[Reg::Sp.into(), Address::based(self.base(), self.size as i32).into()],
                loc,
            ));
        } else {
            steps.extend(self.move_sp(Op::Add, loc));
        }
        steps.extend(self.saved_operand().map(|saved| Step::new(Op::Pop, &[saved], loc)));
    }
}
