//! Puts margins round the objects of a stack frame, and links the frame into the chain of callers.
//!
//! Each object gets a margin after it, so that its own address stays what the debug information says. A frame has its
//! largest objects highest, so that margin also lies before the next object, and an empty object comes before all.

use rustc_hash::FxHashMap;
use sd8516_ir::target::POINTER_BYTES;
use sd8516_ir::{
    Attributes, BinaryOp, Block, Builder, Flags, Function, Inst, Intrinsic, Module, Terminator,
    Type, Value,
};

use crate::objects::{copied_bytes, exposed_slots};
use crate::{Routine, Routines};

const LEAST_MARGIN: u32 = 32;

/// A larger array is indexed in longer strides.
fn margin_after(size: u32) -> u32 {
    size.saturating_mul(4).clamp(LEAST_MARGIN, 256)
}

struct Frame<'a> {
    cursor: Builder<&'a mut Function>,
    module: &'a mut Module,
    routines: &'a mut Routines,
    /// The string that names each object.
    names: FxHashMap<Value, Value>,
    /// Holds the caller's link and the return address. `malloc` and `free` follow these to record who called them.
    link: Option<Value>,
}

pub(crate) fn guard(function: &mut Function, module: &mut Module, routines: &mut Routines) {
    let exposed = exposed_slots(function, module, routines);
    let (mut names, mut calls_out, mut grows) = (FxHashMap::default(), false, false);
    for value in function.insts() {
        match (routines.called(function, value), function.inst(value)) {
            (Some((Routine::Name, arguments)), _) => _ = names.insert(arguments[0], arguments[1]),
            (None, Inst::Call(_)) => calls_out = true,
            (_, Inst::Intrinsic(Intrinsic::Alloca, _)) => grows = true,
            _ => {}
        }
    }
    let mut guarded = Vec::new();
    if exposed.iter().any(|&exposed| exposed) {
        let mut in_use = vec![false; function.slots.len()];
        function.for_each_use(|value| {
            if let Inst::Slot(slot) = *function.inst(value) {
                in_use[slot.0 as usize] = true;
            }
        });
        let is_guarded = |&slot: &sd8516_ir::SlotId| {
            exposed[slot] || (in_use[slot.0 as usize] && function.slots[slot].size >= LEAST_MARGIN)
        };
        guarded.extend(function.slots.ids().filter(is_guarded));
        function.add_slot(0, 1);
        guarded.extend(function.slots.ids().last());
    }
    let has_link = calls_out && !function.attributes.contains(Attributes::INTERRUPT);
    let link = has_link.then(|| function.add_slot(2 * POINTER_BYTES, 1));
    let mut params = function.signature.params.iter().enumerate();
    let last_copy = params.rfind(|(_, param)| copied_bytes(param.passing).is_some());
    let last_copy =
        last_copy.and_then(|(index, param)| Some((index, copied_bytes(param.passing)?)));
    let leaves_marks = grows || !guarded.is_empty() || last_copy.is_some();

    let blocks = function.blocks.ids();
    let loc = function[Block::ENTRY].insts.first().map(|&first| function[first].loc);
    let cursor = function.append_to(Block::ENTRY, loc.unwrap_or_default());
    let mut frame = Frame { cursor, module, routines, names, link };
    for block in blocks {
        let old = std::mem::take(&mut frame.cursor.function[block].insts);
        frame.cursor.switch_to(block);
        if block == Block::ENTRY {
            for &slot in &guarded {
                let size = frame.cursor.function.slots[slot].size;
                frame.cursor.function.slots[slot].size = size.saturating_add(margin_after(size));
                let object = frame.cursor.function.leaf(Inst::Slot(slot), Type::Ptr);
                let size = frame.cursor.constant(Type::I32, size.into());
                frame.guard_object(object, size, object);
            }
            frame.join_chain();
        }
        old.into_iter().for_each(|value| frame.visit(value));
        if let Terminator::Return(_) = frame.cursor.function[block].terminator {
            frame.cursor.loc = frame.cursor.function[block].loc;
            frame.leave_chain();
            if leaves_marks {
                frame.unwind_all(last_copy);
            }
        }
    }
}

impl Frame<'_> {
    fn call(&mut self, routine: Routine, arguments: &[Value]) {
        self.routines.call(self.module, &mut self.cursor, routine, arguments);
    }

    fn guard_object(&mut self, object: Value, size: Value, known_as: Value) {
        let name = self.names.get(&known_as).copied();
        let name = name.unwrap_or_else(|| self.cursor.constant(Type::Ptr, 0));
        let is_slot = matches!(self.cursor.function.inst(object), Inst::Slot(_));
        let fixed_size = self.cursor.function.as_const(size).filter(|_| is_slot);
        let margin = margin_after(fixed_size.unwrap_or(0) as u32);
        let margin = self.cursor.constant(Type::I16, margin.into());
        self.call(Routine::Guard, &[object, size, name, margin]);
    }

    fn chain(&mut self) -> Value {
        self.cursor.symbol(self.routines.callers(self.module))
    }

    fn join_chain(&mut self) {
        let Some(link) = self.link else { return };
        let chain = self.chain();
        let outer = self.cursor.load(Type::Ptr, chain, Flags::VOLATILE);
        self.cursor.store(outer, link, Flags::VOLATILE);
        let caller = self.cursor.intrinsic(Intrinsic::ReturnAddress, &[], Flags::empty());
        let second = self.cursor.field(link, POINTER_BYTES);
        self.cursor.store(caller, second, Flags::VOLATILE);
        self.cursor.store(link, chain, Flags::VOLATILE);
    }

    fn leave_chain(&mut self) {
        let Some(link) = self.link else { return };
        let (chain, outer) = (self.chain(), self.cursor.load(Type::Ptr, link, Flags::VOLATILE));
        self.cursor.store(outer, chain, Flags::VOLATILE);
    }

    /// Clears the shadow of the frame, and of the structs that were passed to it.
    fn unwind_all(&mut self, last_copy: Option<(usize, u32)>) {
        let end = match last_copy {
            Some((index, size)) => {
                let copy = self.cursor.param(index);
                self.cursor.field(copy, size)
            }
            None => self.cursor.intrinsic(Intrinsic::FrameAddress, &[], Flags::empty()),
        };
        self.call(Routine::Unwind, &[end]);
    }

    fn append(&mut self, value: Value) {
        let block = self.cursor.current_block();
        self.cursor.function[block].insts.push(value);
    }

    fn visit(&mut self, value: Value) {
        let function = &*self.cursor.function;
        self.cursor.loc = function[value].loc;
        match function.inst(value) {
            _ if matches!(self.routines.called(function, value), Some((Routine::Name, _))) => {}
            // Objects must not share room, since their margins last as long as the frame.
            Inst::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {}
            Inst::Intrinsic(Intrinsic::Alloca, arguments) => self.allocate(value, arguments[0]),
            Inst::Intrinsic(Intrinsic::StackRestore, arguments) => {
                self.call(Routine::Unwind, &[arguments[0]]);
                self.append(value);
            }
            Inst::Call(call) => {
                let callee =
                    function.as_symbol(call.callee).and_then(|id| self.module[id].function());
                let is_setjmp = callee
                    .is_some_and(|callee| callee.attributes.contains(Attributes::RETURNS_TWICE));
                self.append(value);
                if is_setjmp {
                    self.land();
                }
            }
            _ => self.append(value),
        }
    }

    /// Takes a margin more on each side. The old instruction becomes the address between them.
    fn allocate(&mut self, alloca: Value, size: Value) {
        let whole = self.cursor.binary_const(BinaryOp::Add, size, (2 * LEAST_MARGIN).into());
        let start = self.cursor.intrinsic(Intrinsic::Alloca, &[whole], Flags::empty());
        let [empty, margin] =
            [0, LEAST_MARGIN].map(|bytes| self.cursor.constant(Type::I32, bytes.into()));
        self.guard_object(start, empty, start);
        self.cursor.function[alloca].inst = Inst::PtrAdd(start, margin);
        self.append(alloca);
        self.guard_object(alloca, size, alloca);
    }

    /// Forgets the frames that a `longjmp` has left.
    fn land(&mut self) {
        let top = self.cursor.intrinsic(Intrinsic::StackSave, &[], Flags::empty());
        self.call(Routine::Unwind, &[top]);
        if let Some(link) = self.link {
            let chain = self.chain();
            self.cursor.store(link, chain, Flags::VOLATILE);
        }
    }
}
