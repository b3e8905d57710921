//! Which accesses may touch the same bytes.
//!
//! Only where a pointer came from counts, never its C type, so code that puns types stays correct.

use sd8516_ir::{
    Attributes, Definition, Flags, Function, Id, Inst, Intrinsic, Passing, SymbolId, Table, Type,
    Value,
};

use crate::manager::Context;

/// For each pointer, the value that it is some offset from.
pub fn origins(function: &Function) -> Table<Value, Value> {
    let mut origins: Table<Value, Value> = function.values.ids().collect();
    let mut unsettled = Vec::new();
    for (value, node) in function.values.entries() {
        if let Inst::PtrAdd(base, _) = node.inst {
            origins[value] = origins[base];
            if matches!(function.inst(origins[value]), Inst::PtrAdd(..)) {
                unsettled.push(value);
            }
        }
    }
    // Each round doubles the distance covered. Dead instructions may form a cycle, hence the limit.
    for _ in 0..u32::BITS {
        unsettled.retain(|&value| {
            let further = origins[origins[value]];
            std::mem::replace(&mut origins[value], further) != further
        });
    }
    origins
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
    /// Anything after which the object can be reached unseen. A volatile access counts.
    Escape,
}

/// Visits each use of a pointer, except for offsetting and comparing it.
pub fn for_each_pointer_use(function: &Function, mut visit: impl FnMut(Value, Use)) {
    let mut visit = |value, kind| {
        if function.ty(value) == Type::Ptr {
            visit(value, kind);
        }
    };
    for block in function.blocks.iter() {
        for &value in &block.insts {
            let node = &function[value];
            match node.inst {
                ref inst if node.flags.contains(Flags::VOLATILE) => {
                    inst.for_each_operand(|operand| visit(operand, Use::Escape))
                }
                Inst::Load(address) => visit(address, Use::Read),
                Inst::Store { value, address } => {
                    visit(value, Use::Escape);
                    visit(address, Use::Write);
                }
                Inst::Intrinsic(
                    Intrinsic::MemCopy
                    | Intrinsic::MemMove
                    | Intrinsic::MemSet
                    | Intrinsic::VaStart,
                    ref args,
                ) => {
                    visit(args[0], Use::Write);
                    args[1..].iter().for_each(|&source| visit(source, Use::Read));
                }
                Inst::Call(ref call) => {
                    visit(call.callee, Use::Escape);
                    for (&arg, param) in call.args.iter().zip(&call.signature.params) {
                        visit(
                            arg,
                            if matches!(param.passing, Passing::ByVal { .. }) {
                                Use::Read
                            } else {
                                Use::Escape
                            },
                        );
                    }
                }
                Inst::PtrAdd(..)
                | Inst::Compare(..)
                | Inst::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {}
                ref inst => inst.for_each_operand(|operand| visit(operand, Use::Escape)),
            }
        }
        block.terminator.operand().into_iter().for_each(|operand| visit(operand, Use::Escape));
    }
}

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    /// A slot, or the copy of a struct argument.
    Local(Value),
    Global(SymbolId),
    /// What a `restrict` parameter reaches.
    Restricted(Value),
    /// What any other parameter reaches: anything but a local.
    Argument,
    /// Memory at a fixed address, such as the frame buffer.
    Absolute,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Anchor {
    Value(Value),
    Symbol(SymbolId),
    Zero,
}

/// `size` bytes at `anchor + index + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub object: Object,
    /// Whether the object can be reached by pointers of unknown origin.
    pub is_exposed: bool,
    /// Whether it is in a variable that nothing may write.
    is_constant: bool,
    anchor: Anchor,
    index: Option<Value>,
    offset: i64,
    /// `None` if it is known only at run time.
    pub size: Option<u32>,
}

impl Location {
    /// How far `self` starts after `other`, if that is a constant.
    pub fn distance_from(&self, other: &Location) -> Option<i64> {
        (self.anchor == other.anchor && self.index == other.index)
            .then(|| (self.offset - other.offset) as i32 as i64)
    }

    /// Where `inner` starts in `self`, if `self` surely has all of it.
    pub fn position_of(&self, inner: &Location) -> Option<u32> {
        let position = u32::try_from(inner.distance_from(self)?).ok()?;
        (u64::from(position) + u64::from(inner.size?) <= self.size?.into()).then_some(position)
    }

    pub fn may_overlap(&self, other: &Location) -> bool {
        if let Some(distance) = self.distance_from(other) {
            let size = if distance >= 0 { other.size } else { self.size };
            return size.is_none_or(|size| distance.abs() < size.into());
        }
        self.may_share_object(other)
    }

    /// Whether the two can overlap at any values of their indices.
    pub fn may_share_object(&self, other: &Location) -> bool {
        use Object::*;
        match (self.object, other.object) {
            (a, b) if a == b => true,
            (Unknown, _)
            | (_, Unknown)
            | (Argument, Global(_) | Absolute)
            | (Global(_) | Absolute, Argument) => self.is_exposed && other.is_exposed,
            _ => false,
        }
    }

    /// The values that the address is computed from.
    pub fn inputs(&self) -> impl Iterator<Item = Value> + use<> {
        self.index.into_iter().chain(if let Anchor::Value(value) = self.anchor {
            Some(value)
        } else {
            None
        })
    }

    /// The offset from the start of a slot or a variable, if it is a constant.
    pub fn offset_in_object(&self) -> Option<i64> {
        let at_start = match (self.object, self.anchor) {
            (Object::Local(object), Anchor::Value(anchor)) => object == anchor,
            (Object::Global(_), Anchor::Symbol(_)) => true,
            _ => false,
        };
        (at_start && self.index.is_none()).then_some(self.offset)
    }
}

/// What an instruction may read, or may write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Nothing,
    Only(Location),
    /// Whatever can be reached through a pointer kept elsewhere.
    Exposed,
    /// The same, and every variable of the program.
    Shared,
    Everything,
}

impl Extent {
    pub fn may_touch(&self, location: &Location) -> bool {
        match self {
            Extent::Nothing => false,
            // This is asked of a write and a location, or of a read and a location that is written.
            _ if location.is_constant => false,
            Extent::Only(own) => own.may_overlap(location),
            Extent::Exposed => location.is_exposed,
            Extent::Shared => location.is_exposed || !matches!(location.object, Object::Local(_)),
            Extent::Everything => true,
        }
    }
}

pub struct Aliases<'a> {
    context: &'a Context<'a>,
    origins: Table<Value, Value>,
    escaped_values: Table<Value, bool>,
    /// Sorted. A pass may have put a variable's address in a phi since the module was surveyed.
    escaped_symbols: Vec<SymbolId>,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &Function, context: &'a Context) -> Self {
        let origins = origins(function);
        let (mut escaped_values, mut escaped_symbols) =
            (Table::filled(function.values.len(), false), Vec::new());
        for_each_pointer_use(function, |pointer, kind| match *function.inst(origins[pointer]) {
            _ if kind != Use::Escape => {}
            Inst::Symbol(id, _) => escaped_symbols.extend((!context.escapes(id)).then_some(id)),
            _ => escaped_values[origins[pointer]] = true,
        });
        escaped_symbols.sort_unstable();
        Aliases { context, origins, escaped_values, escaped_symbols }
    }

    fn object(&self, function: &Function, mut pointer: Value) -> (Object, bool) {
        while let (None, &Inst::PtrAdd(base, _)) =
            (self.origins.get(pointer.index()), function.inst(pointer))
        {
            pointer = base;
        }
        let origin = self.origins.get(pointer.index()).copied().unwrap_or(pointer);
        let escaped = self.escaped_values.get(origin.index()) == Some(&true);
        match *function.inst(origin) {
            Inst::Slot(_) => (Object::Local(origin), escaped),
            Inst::Symbol(id, _)
                if matches!(self.context.module[id].definition, Definition::Variable(_)) =>
            {
                (
                    Object::Global(id),
                    self.context.escapes(id) || self.escaped_symbols.binary_search(&id).is_ok(),
                )
            }
            Inst::Param(index) => match function.signature.params[index as usize] {
                param if matches!(param.passing, Passing::ByVal { .. }) => {
                    (Object::Local(origin), escaped)
                }
                param if param.no_alias => (Object::Restricted(origin), escaped),
                _ => (Object::Argument, true),
            },
            // An offset from a null pointer is an old way to turn an integer into any address.
            Inst::Const(256..) => (Object::Absolute, true),
            _ => (Object::Unknown, true),
        }
    }

    pub fn location(&self, function: &Function, address: Value, size: Option<u32>) -> Location {
        let (object, is_exposed) = self.object(function, address);
        let is_constant =
            matches!(object, Object::Global(id) if self.context.module[id].is_constant());
        let mut location = Location {
            object,
            is_exposed,
            is_constant,
            anchor: Anchor::Value(address),
            index: None,
            offset: 0,
            size,
        };
        for _ in 0..8 {
            let Anchor::Value(pointer) = location.anchor else { break };
            let (anchor, offset) = match *function.inst(pointer) {
                Inst::Symbol(id, offset) => (Anchor::Symbol(id), offset.into()),
                Inst::Const(address) => (Anchor::Zero, address as i64),
                Inst::PtrAdd(base, offset) => match function.as_signed(offset) {
                    Some(offset) => (Anchor::Value(base), offset),
                    None if location.index.is_some() => break,
                    None => {
                        location.index = Some(offset);
                        (Anchor::Value(base), 0)
                    }
                },
                _ => break,
            };
            (location.anchor, location.offset) = (anchor, location.offset + offset);
        }
        location
    }

    /// The same location with the pointer `new` in place of `old`, if that is all that it depends on.
    pub fn rebased(
        &self,
        function: &Function,
        location: &Location,
        old: Value,
        new: Value,
    ) -> Option<Location> {
        let moved = self.location(function, new, location.size);
        (location.anchor == Anchor::Value(old) && location.index.is_none())
            .then_some(Location { offset: moved.offset + location.offset, ..moved })
    }

    fn span(&self, function: &Function, address: Value, len: Value) -> Extent {
        Extent::Only(self.location(function, address, function.as_const(len).map(|len| len as u32)))
    }

    /// A store to a device register may start a transfer to or from any buffer that it was told of.
    fn is_command(function: &Function, value: Value) -> bool {
        function[value].flags.contains(Flags::VOLATILE)
            && matches!(*function.inst(value), Inst::Store { address, .. } if function.as_const(address).is_some())
    }

    pub fn writes(&self, function: &Function, value: Value) -> Extent {
        match *function.inst(value) {
            _ if Self::is_command(function, value) => Extent::Exposed,
            Inst::Store { value, address } => {
                Extent::Only(self.location(function, address, Some(function.ty(value).bytes())))
            }
            Inst::Intrinsic(
                Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet,
                ref args,
            ) => self.span(function, args[0], args[2]),
            Inst::Intrinsic(
                Intrinsic::VaStart | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd,
                ref args,
            ) => Extent::Only(self.location(function, args[0], None)),
            Inst::Intrinsic(Intrinsic::StackRestore, _) => Extent::Exposed,
            Inst::Call(ref call) => match self.context.callee_attributes(function, call) {
                attributes if attributes.contains(Attributes::RETURNS_TWICE) => Extent::Everything,
                attributes
                    if attributes.contains(Attributes::NO_WRITES)
                        && call.signature.result != Type::Void =>
                {
                    Extent::Nothing
                }
                _ => Extent::Shared,
            },
            // Assembly often forgets its "memory" clobber.
            Inst::Asm(_) => Extent::Shared,
            _ => Extent::Nothing,
        }
    }

    pub fn reads(&self, function: &Function, value: Value) -> Extent {
        match *function.inst(value) {
            _ if Self::is_command(function, value) => Extent::Exposed,
            Inst::Load(address) => {
                Extent::Only(self.location(function, address, Some(function.ty(value).bytes())))
            }
            Inst::Intrinsic(Intrinsic::MemCopy | Intrinsic::MemMove, ref args) => {
                self.span(function, args[1], args[2])
            }
            Inst::Call(ref call)
                if call.signature.params.iter().any(|param| param.passing != Passing::Direct) =>
            {
                Extent::Everything
            }
            Inst::Call(ref call) => match self.context.callee_attributes(function, call) {
                attributes if attributes.contains(Attributes::RETURNS_TWICE) => Extent::Everything,
                attributes if attributes.contains(Attributes::NO_READS | Attributes::NO_WRITES) => {
                    Extent::Nothing
                }
                _ => Extent::Shared,
            },
            Inst::Asm(_) | Inst::Intrinsic(Intrinsic::Trap, _) => Extent::Shared,
            _ => Extent::Nothing,
        }
    }

    /// Whether a location is surely inside a slot or a variable.
    pub fn is_in_bounds(&self, function: &Function, location: &Location) -> bool {
        let size = match location.object {
            Object::Local(origin) => object_size(function, self.context, origin),
            Object::Global(id) => self.context.module[id]
                .variable()
                .filter(|_| self.context.module[id].is_final())
                .map(|variable| variable.size),
            _ => None,
        };
        let end = |start: i64| Some(start + i64::from(location.size?));
        location.offset_in_object().is_some_and(|start| {
            start >= 0 && end(start).is_some_and(|end| Some(end) <= size.map(i64::from))
        })
    }
}

/// The size of the slot or variable that a leaf points into.
pub fn object_size(function: &Function, context: &Context, leaf: Value) -> Option<u32> {
    match *function.inst(leaf) {
        Inst::Slot(slot) => Some(function.slots[slot].size),
        Inst::Symbol(id, _)
            if context.module[id].is_final() && context.module[id].section.is_none() =>
        {
            Some(context.module[id].variable()?.size)
        }
        _ => None,
    }
}
