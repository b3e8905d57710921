//! Removes the need for copies of structs and arrays; `dead-stores` then removes the copies.
//!
//! What reads a fresh copy reads the original instead. A call puts its struct result straight where it
//! was going. A local table that is only read is the constant that it was filled from.

use sd8516_ir::{Block, Flags, Function, Inst, Intrinsic, Passing, Table, Value};

use crate::analysis::alias::{self, Aliases, Extent, Location, Object, Use};
use crate::manager::Context;

/// How many instructions are searched, backwards from each use.
const WINDOW: usize = 32;

/// The destination, source and length of a plain copy.
fn as_copy(function: &Function, value: Value) -> Option<(Value, Value, u32)> {
    let Inst::Intrinsic(Intrinsic::MemCopy | Intrinsic::MemMove, args) = function.inst(value)
    else {
        return None;
    };
    Some((args[0], args[1], function.as_const(args[2])? as u32))
        .filter(|_| !function[value].flags.contains(Flags::VOLATILE))
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    if !function.insts().any(|value| as_copy(function, value).is_some()) {
        return false;
    }
    let origins = alias::origins(function);
    let [mut uses, mut changes] = [(); 2].map(|()| Table::filled(function.values.len(), 0u32));
    alias::for_each_pointer_use(function, |pointer, kind| {
        uses[origins[pointer]] += 1;
        changes[origins[pointer]] += u32::from(kind != Use::Read);
    });
    let shared = share_constants(function, context, &changes);
    let (aliases, mut changed) = (Aliases::new(function, context), false);
    for block in function.blocks.ids() {
        for place in 0..function[block].insts.len() {
            changed |= read_originals(function, &aliases, block, place);
        }
    }
    // Each of these lets an address escape, which `aliases` does not know of, so each object gets one.
    let mut touched = Vec::new();
    for block in function.blocks.ids().filter(|_| !changed) {
        for place in 0..function[block].insts.len() {
            redirect_result(function, &aliases, &uses, &mut touched, block, place);
        }
    }
    shared || changed || !touched.is_empty()
}

fn share_constants(
    function: &mut Function,
    context: &Context,
    changes: &Table<Value, u32>,
) -> bool {
    let mut shared = rustc_hash::FxHashMap::default();
    for value in function.insts() {
        if let Some((to, from, len)) = as_copy(function, value)
            && let (&Inst::Slot(slot), &Inst::Symbol(id, _)) =
                (function.inst(to), function.inst(from))
            && context.module[id].is_constant()
            && (changes[to], function.slots[slot].size) == (1, len)
            && context.module[id].align >= function.slots[slot].align
        {
            shared.insert(to, from);
        }
    }
    for block in function.blocks.iter_mut().filter(|_| !shared.is_empty()) {
        let writes_slot = |value: &Value| match &function.values[*value].inst {
            Inst::Intrinsic(_, args) => args.first().is_some_and(|to| shared.contains_key(to)),
            _ => false,
        };
        block.insts.retain(|value| !writes_slot(value));
    }
    if !shared.is_empty() {
        function.map_uses(|value| shared.get(&value).copied().unwrap_or(value));
    }
    !shared.is_empty()
}

fn read_originals(function: &mut Function, aliases: &Aliases, block: Block, place: usize) -> bool {
    let value = function[block].insts[place];
    let original =
        |address, len| original(function, aliases, &function[block].insts[..place], address, len);
    let inst = match (as_copy(function, value), function.inst(value)) {
        // The original may overlap the destination.
        (Some((to, from, len)), Inst::Intrinsic(_, args)) => original(from, len)
            .map(|from| Inst::Intrinsic(Intrinsic::MemMove, [to, from, args[2]].into())),
        (_, Inst::Call(call)) => {
            let mut changed: Option<Box<sd8516_ir::Call>> = None;
            for (index, param) in call.signature.params.iter().enumerate() {
                if let Passing::ByVal { size, .. } = param.passing
                    && let Some(from) = original(call.args[index], size)
                {
                    changed.get_or_insert_with(|| call.clone()).args[index] = from;
                }
            }
            changed.map(Inst::Call)
        }
        _ => None,
    };
    inst.map(|inst| function[value].inst = inst).is_some()
}

/// Where the `len` bytes at `address` were just copied from, if neither has changed since.
fn original(
    function: &Function,
    aliases: &Aliases,
    before: &[Value],
    address: Value,
    len: u32,
) -> Option<Value> {
    let wanted = aliases.location(function, address, Some(len));
    let writes =
        |value: Value, location: &Location| aliases.writes(function, value).may_touch(location);
    let recent = &before[before.len().saturating_sub(WINDOW)..];
    let place = recent.iter().rposition(|&value| writes(value, &wanted))?;
    let (to, from, copied) = as_copy(function, recent[place])?;
    let source = aliases.location(function, from, Some(len));
    let is_whole = aliases.location(function, to, Some(copied)).position_of(&wanted) == Some(0)
        && matches!(wanted.object, Object::Local(_));
    let is_apart = !source.may_overlap(&wanted);
    (is_whole && is_apart && !recent[place + 1..].iter().any(|&value| writes(value, &source)))
        .then_some(from)
}

/// `f(&temporary); result = temporary` becomes `f(&result)`, if `f` has no other way to reach `result`.
fn redirect_result(
    function: &mut Function,
    aliases: &Aliases,
    uses: &Table<Value, u32>,
    touched: &mut Vec<Value>,
    block: Block,
    place: usize,
) -> Option<()> {
    let copy = function[block].insts[place];
    let (to, temporary, len) = as_copy(function, copy)?;
    let Inst::Slot(slot) = *function.inst(temporary) else { return None };
    let target = aliases.location(function, to, Some(len));
    let is_hidden = matches!(function.inst(to), Inst::Slot(_))
        && !target.is_exposed
        && !touched.contains(&to)
        && !touched.contains(&temporary);
    (is_hidden
        && uses[temporary] == 2
        && function.slots[slot].size == len
        && touched.len() < 4 * WINDOW)
        .then_some(())?;
    for &earlier in function[block].insts[..place].iter().rev().take(WINDOW) {
        if let Inst::Call(call) = function.inst(earlier)
            && call.args.first() == Some(&temporary)
            && call.signature.params[0].passing == (Passing::StructReturn { size: len })
        {
            touched.extend([to, temporary]);
            for value in [earlier, copy] {
                function.values[value]
                    .inst
                    .map_operands(|operand| if operand == temporary { to } else { operand });
            }
            return Some(());
        }
        let extents: [Extent; 2] =
            [aliases.reads(function, earlier), aliases.writes(function, earlier)];
        (!extents.iter().any(|extent| extent.may_touch(&target))).then_some(())?;
    }
    None
}
