//! Puts a check before each access to memory, before the optimiser can remove or merge any.
//!
//! Reading what was never written is a fault only if the program looks at it. A value that goes straight back to
//! memory takes its unwritten bytes along, and a bit-field is judged by its own bits.

use rustc_hash::FxHashMap;
use sd8516_ir::{
    BinaryOp, Builder, Flags, Function, Inst, Intrinsic, Module, SlotId, Table, Type, Value,
};

use crate::layout::NULL_PAGE;
use crate::objects::{Origin, copied_bytes, exposed_slots, is_volatile};
use crate::{Routine, Routines};

/// The only instruction that uses each value, if there is just one.
struct Users(Table<Value, Option<Value>>);

impl Users {
    fn new(function: &Function) -> Self {
        let counts = function.use_counts();
        let mut users = Table::filled(function.values.len(), None);
        for user in function.insts() {
            function.inst(user).for_each_operand(|operand| {
                users[operand] = Some(user).filter(|_| counts[operand] == 1)
            });
        }
        Self(users)
    }

    /// The operation with a constant that is all that becomes of `value`, the constant, and the result.
    fn with_constant(&self, function: &Function, value: Value) -> Option<(BinaryOp, u64, Value)> {
        let user = self.0[value]?;
        let &Inst::Binary(op, _, right) = function.inst(user) else { return None };
        Some((op, function.as_const(right)?, user))
    }

    /// The bits of `value` that survive the shifts and the mask that extract a bit-field.
    fn bits_used(&self, function: &Function, value: Value, steps: u32) -> u64 {
        let ty = function.ty(value);
        let later = |result| self.bits_used(function, result, steps - 1);
        let bits = match self.with_constant(function, value).filter(|_| steps > 0) {
            Some((BinaryOp::And, mask, _)) => mask,
            Some((_, count, _)) if count >= ty.bits().into() => u64::MAX,
            Some((BinaryOp::Shl, count, result)) => later(result) >> count,
            Some((BinaryOp::LShr, count, result)) => later(result) << count,
            Some((BinaryOp::AShr, count, _)) => u64::MAX << count,
            _ => u64::MAX,
        };
        bits & ty.mask()
    }

    /// The store that puts `load` back with some bits replaced, and those bits.
    fn field_update(&self, function: &Function, load: Value, from: Value) -> Option<(Value, u64)> {
        let (BinaryOp::And, kept, masked) = self.with_constant(function, load)? else {
            return None;
        };
        let is_merge =
            |&user: &Value| matches!(function.inst(user), Inst::Binary(BinaryOp::Or, ..));
        let store = self.0[self.0[masked].filter(is_merge)?]?;
        matches!(*function.inst(store), Inst::Store { address, .. } if address == from)
            .then_some((store, !kept & function.ty(load).mask()))
    }

    /// Where `load` is stored, if that is all that becomes of it.
    fn copied_to(&self, function: &Function, load: Value) -> Option<Origin> {
        let store = self.0[load]?;
        let &Inst::Store { value, address } = function.inst(store) else { return None };
        (value == load && !is_volatile(function, load) && !is_volatile(function, store))
            .then(|| Origin::of(function, address))
    }
}

struct Pass<'a> {
    module: &'a mut Module,
    routines: &'a mut Routines,
    users: Users,
    exposed: Table<SlotId, bool>,
    /// For each local that only holds a value on its way through, the slot that holds its unwritten bytes.
    companions: FxHashMap<SlotId, Value>,
    /// For each loaded value that is only copied, its unwritten bytes.
    unwritten: FxHashMap<Value, Value>,
    /// For each store of a bit-field, its bits.
    fields: FxHashMap<Value, u64>,
}

type Cursor<'f> = Builder<&'f mut Function>;

pub(crate) fn instrument(function: &mut Function, module: &mut Module, routines: &mut Routines) {
    let (users, exposed) = (Users::new(function), exposed_slots(function, module, routines));
    let (companions, unwritten, fields) = Default::default();
    let mut pass = Pass { module, routines, users, exposed, companions, unwritten, fields };
    pass.find_companions(function);
    for block in function.blocks.ids() {
        for value in std::mem::take(&mut function[block].insts) {
            let loc = function[value].loc;
            pass.visit(&mut function.append_to(block, loc), value);
        }
    }
}

impl Pass<'_> {
    /// Whether the shadow there can remember that bytes are unwritten.
    fn is_tracked(&self, function: &Function, origin: Origin) -> bool {
        match *function.inst(origin.base) {
            Inst::Slot(slot) => self.exposed[slot],
            Inst::Symbol(..) | Inst::Const(_) => false,
            _ => true,
        }
    }

    /// Finds locals like the `held` of a swap.
    fn find_companions(&mut self, function: &mut Function) {
        let mut only_copied: Table<SlotId, Option<bool>> =
            Table::filled(function.slots.len(), None);
        for value in function.insts() {
            let &Inst::Load(address) = function.inst(value) else { continue };
            let Some(slot) = Origin::of(function, address).slot(function) else { continue };
            let target = self.users.copied_to(function, value);
            let is_copy = target.is_some_and(|target| self.is_tracked(function, target))
                && function.ty(value).bytes() == function.slots[slot].size;
            only_copied[slot] = Some(is_copy && only_copied[slot] != Some(false));
        }
        for (slot, &only_copied) in only_copied.entries() {
            if only_copied == Some(true) && !self.exposed[slot] {
                let companion = function.add_slot(Type::I16.bytes(), 1);
                self.companions.insert(slot, companion);
                let (value, loc) = (function.constant(Type::I16, 0), Default::default());
                let clear = Inst::Store { value, address: companion };
                let clear = function.add_inst(clear, Type::Void, Flags::empty(), loc);
                function[sd8516_ir::Block::ENTRY].insts.insert(0, clear);
            }
        }
    }

    fn companion(&self, function: &Function, origin: Origin) -> Option<Value> {
        self.companions.get(&origin.slot(function)?).copied()
    }

    fn is_safe(&self, function: &Function, address: Value, size: Option<u64>) -> bool {
        let origin = Origin::of(function, address);
        match *function.inst(origin.base) {
            Inst::Slot(slot) => self.exposed.get(slot.0 as usize) != Some(&true),
            // A device's register.
            Inst::Const(base) => base >= NULL_PAGE.into() && origin.offset.is_some(),
            _ => size.is_some_and(|size| origin.holds(size, function, self.module)),
        }
    }

    fn call(&mut self, cursor: &mut Cursor, routine: Routine, arguments: &[Value]) -> Value {
        self.routines.call(self.module, cursor, routine, arguments)
    }

    /// Appends the instruction, with its checks.
    fn visit(&mut self, cursor: &mut Cursor, value: Value) {
        if let Some((Routine::Name, &[object, _])) = self.routines.called(cursor.function, value) {
            let slot = Origin::of(cursor.function, object).slot(cursor.function);
            if slot.is_some_and(|slot| !self.exposed[slot]) {
                return;
            }
        }
        let mut afterwards = None;
        match cursor.function.inst(value).clone() {
            // An address that leaves its object must still come out as the machine would make it.
            Inst::PtrAdd(..) => cursor.function[value].flags = Flags::empty(),
            Inst::Load(address) => self.load(cursor, value, address),
            Inst::Store { value: command, address }
                if cursor.function.as_const(address) == Some(sd8516_map::IO_COMMAND.into())
                    && cursor.ty(command) == Type::I8 =>
            {
                let command = cursor.resize(command, Type::I16, false);
                self.call(cursor, Routine::BeforeIo, &[command]);
                afterwards = Some((Routine::AfterIo, vec![command]));
            }
            Inst::Store { value: stored, address } => self.store(cursor, value, stored, address),
            Inst::Intrinsic(Intrinsic::MemSet, args)
                if !self.is_safe(cursor.function, args[0], cursor.function.as_const(args[2])) =>
            {
                self.call(cursor, Routine::Fill, &[args[0], args[2]]);
            }
            // The front end moves each struct parameter to a local.
            Inst::Intrinsic(Intrinsic::MemCopy, args)
                if let Inst::Param(index) = *cursor.function.inst(args[1])
                    && copied_bytes(cursor.function.signature.params[index as usize].passing)
                        .is_some() =>
            {
                let position = cursor.constant(Type::I16, index.into());
                afterwards = Some((Routine::Receive, vec![args[0], args[2], position]));
            }
            Inst::Intrinsic(Intrinsic::MemCopy | Intrinsic::MemMove, args) => {
                let size = cursor.function.as_const(args[2]);
                if args[..2].iter().any(|&end| !self.is_safe(cursor.function, end, size)) {
                    self.call(cursor, Routine::Copy, &args);
                }
            }
            Inst::Call(call) => {
                let passed = call.args.iter().zip(&call.signature.params);
                for (index, (&argument, param)) in (0..).zip(passed) {
                    let Some(size) = copied_bytes(param.passing) else { continue };
                    if !self.is_safe(cursor.function, argument, Some(size.into())) {
                        let size = cursor.constant(Type::I32, size.into());
                        let position = cursor.constant(Type::I16, index);
                        self.call(cursor, Routine::Pass, &[argument, size, position]);
                    }
                }
            }
            _ => {}
        }
        let block = cursor.current_block();
        cursor.function[block].insts.push(value);
        if let Some((routine, arguments)) = afterwards {
            self.call(cursor, routine, &arguments);
        }
    }

    fn load(&mut self, cursor: &mut Cursor, load: Value, address: Value) {
        let ty = cursor.ty(load);
        let size = cursor.constant(Type::I16, ty.bytes().into());
        let function = &*cursor.function;
        if let Some(companion) = self.companion(function, Origin::of(function, address)) {
            self.unwritten.insert(load, cursor.load(Type::I16, companion, Flags::empty()));
            return;
        }
        if self.is_safe(function, address, Some(ty.bytes().into())) {
            return;
        }
        let keeps_track = |target| {
            self.is_tracked(function, target) || self.companion(function, target).is_some()
        };
        if let Some((store, bits)) = self.users.field_update(function, load, address) {
            self.fields.insert(store, bits);
        } else if self.users.copied_to(function, load).is_some_and(keeps_track) {
            let unwritten = self.call(cursor, Routine::Take, &[address, size]);
            self.unwritten.insert(load, unwritten);
        } else if let bits = self.users.bits_used(function, load, 2)
            && bits != ty.mask()
        {
            let bits = cursor.constant(Type::I64, bits);
            self.call(cursor, Routine::ReadBits, &[address, size, bits]);
        } else {
            self.call(cursor, Routine::Read, &[address, size]);
        }
    }

    fn store(&mut self, cursor: &mut Cursor, store: Value, stored: Value, address: Value) {
        let bytes = cursor.ty(stored).bytes().into();
        let size = cursor.constant(Type::I16, bytes);
        let unwritten = self.unwritten.get(&stored).copied();
        let unwritten = unwritten.unwrap_or_else(|| cursor.constant(Type::I16, 0));
        let origin = Origin::of(cursor.function, address);
        if let Some(companion) = self.companion(cursor.function, origin) {
            cursor.store(unwritten, companion, Flags::empty());
        } else if let Some(&bits) = self.fields.get(&store) {
            let bits = cursor.constant(Type::I64, bits);
            self.call(cursor, Routine::WriteBits, &[address, size, bits]);
        } else if !self.is_safe(cursor.function, address, Some(bytes)) {
            self.call(cursor, Routine::Write, &[address, size, unwritten]);
        }
    }
}
