//! Tests the shadow in line, and calls the library only if it is not zero.
//!
//! Optimisation has by now shown which object many pointers come from. Those are also held to its bounds, which
//! finds an access that leaps over the margins into another object.

use sd8516_ir::{
    BinaryOp, Block, Builder, Flags, Function, Inst, Intrinsic, Module, Predicate, Type, Value,
};

use crate::layout::{NULL_PAGE, REPORT_READ, REPORT_WRITE, SHADOW};
use crate::objects::Origin;
use crate::{Routine, Routines};

struct Pass<'a> {
    cursor: Builder<&'a mut Function>,
    module: &'a mut Module,
    routines: &'a mut Routines,
    /// Each `Take`, and the value that stands for it whether or not it was called.
    taken: rustc_hash::FxHashMap<Value, Value>,
}

pub(crate) fn add(function: &mut Function, module: &mut Module, routines: &mut Routines) {
    let mut order = Vec::new();
    let blocks = function.blocks.ids();
    let cursor = function.append_to(Block::ENTRY, Default::default());
    let mut pass = Pass { cursor, module, routines, taken: Default::default() };
    for block in blocks {
        let first_new = pass.cursor.function.blocks.len();
        pass.split(block);
        order.push(block);
        order.extend((first_new..pass.cursor.function.blocks.len()).map(|n| Block(n as u32)));
    }
    let taken = pass.taken;
    function.map_uses(|value| taken.get(&value).copied().unwrap_or(value));
    function.reorder_blocks(&order);
    function.remove_unreachable_blocks();
}

impl Pass<'_> {
    fn split(&mut self, block: Block) {
        let old = std::mem::take(&mut self.cursor.function[block]);
        self.cursor.switch_to(block);
        for value in old.insts {
            self.cursor.loc = self.cursor.function[value].loc;
            let called = self.routines.called(self.cursor.function, value);
            let called = called.map(|(routine, arguments)| (routine, arguments.to_vec()));
            if called.is_some_and(|(routine, arguments)| self.replace(value, routine, &arguments)) {
                continue;
            }
            let current = self.cursor.current_block();
            self.cursor.function[current].insts.push(value);
        }
        let last = self.cursor.current_block();
        if last != block {
            for next in old.terminator.successors() {
                self.cursor.function.rename_predecessor(next, block, last);
            }
        }
        self.cursor.loc = old.loc;
        self.cursor.terminate(old.terminator);
    }

    /// Returns whether the call is now needless.
    fn replace(&mut self, call: Value, routine: Routine, arguments: &[Value]) -> bool {
        let kind = match routine {
            Routine::Read | Routine::ReadBits | Routine::Take => REPORT_READ,
            Routine::Write | Routine::WriteBits => REPORT_WRITE,
            Routine::Copy => {
                self.keep_within(arguments[1], arguments[2], REPORT_READ);
                self.keep_within(arguments[0], arguments[2], REPORT_WRITE);
                return false;
            }
            Routine::Fill | Routine::Pass => {
                let kind = if routine == Routine::Fill { REPORT_WRITE } else { REPORT_READ };
                self.keep_within(arguments[0], arguments[1], kind);
                return false;
            }
            _ => return false,
        };
        let (address, size) = (arguments[0], arguments[1]);
        let bits = self.cursor.function.as_const(size).map(|bytes| 8 * bytes as u32);
        let Some(ty) = bits.and_then(Type::int) else { return false };
        let size = self.cursor.resize(size, Type::I32, false);
        let is_global = self.keep_within(address, size, kind);
        let nothing = self.cursor.constant(Type::I16, 0);
        let result =
            if is_global { nothing } else { self.call_unless_clear(routine, arguments, ty) };
        if routine == Routine::Take {
            self.taken.insert(call, result);
        }
        true
    }

    /// Checks an access against the object that its pointer came from. Returns whether that is a global variable,
    /// of which the shadow can tell nothing more.
    fn keep_within(&mut self, address: Value, size: Value, kind: u8) -> bool {
        let function = &mut *self.cursor.function;
        let origin = Origin::of(function, address);
        let (base, is_symbol) = match *function.inst(origin.base) {
            Inst::Symbol(symbol, _) => (function.symbol(symbol, 0), true),
            _ => (origin.base, false),
        };
        let Some(room) = self.room(origin) else {
            let is_near = origin.offset.is_some_and(|offset| offset < NULL_PAGE.into());
            // An operation on no bytes may be given any pointer.
            let is_empty = self.cursor.function.as_const(size).is_none_or(|size| size == 0);
            let is_fixed = is_symbol || self.cursor.function.as_const(base).is_some();
            if !is_near && !is_empty && !is_fixed {
                let null = self.cursor.constant(Type::Ptr, 0);
                let is_null = self.cursor.compare(Predicate::Eq, base, null);
                self.stray_if(is_null, [address, size, base], kind);
            }
            return false;
        };
        let offset = match origin.offset {
            Some(offset) => self.cursor.int(Type::I32, offset),
            None => {
                let [to, from] =
                    [address, base].map(|end| self.cursor.resize(end, Type::I32, false));
                self.cursor.binary(BinaryOp::Sub, to, from)
            }
        };
        let last = self.cursor.binary(BinaryOp::Sub, room, size);
        for (value, most) in [(size, room), (offset, last)] {
            let is_outside = self.cursor.compare(Predicate::Ugt, value, most);
            self.stray_if(is_outside, [address, size, base], kind);
        }
        is_symbol
    }

    /// The size of the object that starts at `origin`'s base.
    fn room(&mut self, origin: Origin) -> Option<Value> {
        let function = &mut *self.cursor.function;
        let size = match function.inst(origin.base) {
            Inst::Intrinsic(Intrinsic::Alloca, arguments) => arguments[0],
            Inst::Call(call) => {
                let callee = &self.module[function.as_symbol(call.callee)?];
                match (callee.name.as_str(), &call.args[..]) {
                    _ if !callee.is_declaration() => return None,
                    ("malloc", &[size]) | ("realloc", &[_, size]) => size,
                    ("calloc", &[count, size]) if function.ty(count) == function.ty(size) => {
                        self.cursor.binary(BinaryOp::Mul, count, size)
                    }
                    _ => return None,
                }
            }
            _ => {
                let size = origin.variable_size(function, self.module)?;
                function.constant(Type::I32, size.into())
            }
        };
        (self.cursor.ty(size) == Type::I32).then_some(size)
    }

    fn stray_if(&mut self, condition: Value, [address, size, base]: [Value; 3], kind: u8) {
        if self.cursor.function.as_const(condition) == Some(0) {
            return;
        }
        let (stray, next) = (self.cursor.new_block(), self.cursor.new_block());
        self.cursor.branch(condition, stray, next);
        self.cursor.switch_to(stray);
        let arguments = [address, size, base, self.cursor.constant(Type::I16, kind.into())];
        self.routines.call(self.module, &mut self.cursor, Routine::Stray, &arguments);
        self.cursor.switch_to(next);
    }

    fn call_unless_clear(&mut self, routine: Routine, arguments: &[Value], ty: Type) -> Value {
        let cursor = &mut self.cursor;
        let mut address = cursor.resize(arguments[0], Type::I32, false);
        let origin = Origin::of(cursor.function, arguments[0]);
        if origin.slot(cursor.function).is_none() {
            // A wild pointer has no shadow, and is given that of a null one.
            let [null, end] = [0, SHADOW].map(|number| cursor.constant(Type::I32, number.into()));
            let is_wild = cursor.compare(Predicate::Uge, address, end);
            address = cursor.select(is_wild, null, address);
        }
        let shadow = cursor.binary_const(BinaryOp::Add, address, SHADOW.into());
        let shadow = cursor.resize(shadow, Type::Ptr, false);
        let (codes, zero) = (cursor.load(ty, shadow, Flags::VOLATILE), cursor.constant(ty, 0));
        let mut is_needed = cursor.compare(Predicate::Ne, codes, zero);
        let nothing = cursor.constant(Type::I16, 0);
        if routine == Routine::Write && arguments[2] != nothing {
            let has_unwritten = cursor.compare(Predicate::Ne, arguments[2], nothing);
            is_needed = cursor.binary(BinaryOp::Or, is_needed, has_unwritten);
        }
        let (fast, slow, next) = (cursor.current_block(), cursor.new_block(), cursor.new_block());
        cursor.branch(is_needed, slow, next);
        cursor.switch_to(slow);
        let result = self.routines.call(self.module, cursor, routine, arguments);
        self.routines.mark_cold(self.module, routine);
        cursor.continue_in(next);
        if routine == Routine::Take {
            cursor.phi(Type::I16, vec![(fast, nothing), (slow, result)])
        } else {
            nothing
        }
    }
}
