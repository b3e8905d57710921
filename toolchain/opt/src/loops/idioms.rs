//! Turns loops that fill or copy into block operations, which run at two bytes a transfer with no
//! other cost, and removes loops that then do nothing.

use sd8516_ir::{
    BinaryOp, Block, Flags, Function, Inst, Intrinsic, Predicate, Table, Terminator, Type, Value,
    target,
};

use super::affine::Affine;
use super::trips::{Counter, Exit};
use super::{Nest, Shape};
use crate::Level;
use crate::analysis::alias::{Aliases, Extent, Location};
use crate::edit::{Appender, Replacements, bindings, repeated};
use crate::manager::Context;
use crate::scalar::dead_code::must_run;

const MAX_ACCESSES: usize = 16;

enum Source {
    Byte(Value),
    /// The load, and its address.
    Memory(Value, Affine),
}

struct Idiom {
    store: Value,
    to: Affine,
    from: Source,
    /// In bytes, and negative if the loop goes down.
    step: i64,
    /// Whether the copy might read what it has just written, as a decompressor's does.
    needs_check: bool,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let (aliases, outside, uses) =
        (Aliases::new(function, context), nest.used_outside(function), function.use_counts());
    let (mut replacements, mut changed) = (Replacements::default(), false);
    for shape in nest.innermost() {
        let Some(exit) = Exit::of(function, &nest, shape)
            .filter(|exit| exit.is_countable(function) && nest.exits(function, shape).len() == 1)
        else {
            continue;
        };
        // A body with a cycle that is no loop might never end.
        let goes_back = |&block: &Block| {
            block != shape.latch
                && function[block]
                    .terminator
                    .successors()
                    .any(|next| nest.cfg.position(next) <= nest.cfg.position(block))
        };
        if nest.blocks(shape).iter().any(goes_back) {
            continue;
        }
        let mut idioms = find(function, &nest, shape, &aliases, &uses);
        let effects =
            nest.insts(function, shape).filter(|&value| must_run(function, context, value)).count();
        let results = results(function, &nest, shape, &outside).filter(|_| effects == idioms.len());
        let can_check = results.is_some() && idioms.len() == 1 && context.level == Level::O2;
        idioms.retain(|idiom| can_check || !idiom.needs_check);
        let results = results.filter(|_| effects == idioms.len());
        if idioms.is_empty() && results.is_none() {
            continue;
        }
        changed = true;
        let mut builder = function.append_to(shape.preheader, function[shape.latch].loc);
        let repeats = exit.emit_repeats(&mut builder);
        for (value, counter) in results.iter().flatten() {
            replacements.set(*value, final_value(&mut builder, *counter, *value, repeats));
        }
        idioms.iter().for_each(|idiom| emit(&mut builder, shape, idiom, repeats));
        if results.is_some() {
            let bypass = builder.current_block();
            builder.jump(exit.target);
            function.edit_phis(exit.target, |incoming| {
                let from_loop = incoming
                    .iter()
                    .find(|entry| entry.0 == shape.latch)
                    .map(|entry| (bypass, entry.1));
                incoming.extend(from_loop);
            });
        }
        for idiom in idioms.iter().filter(|idiom| !idiom.needs_check) {
            function[nest.homes[idiom.store]].insts.retain(|&value| value != idiom.store);
            // What is left of the loop finds its stores done already.
            if let (None, Extent::Only(stored)) = (&results, aliases.writes(function, idiom.store))
            {
                bindings::forget_object(function, stored.object);
            }
        }
    }
    // A loop that is kept behind a check still needs its counters for itself.
    for block in function.blocks.ids().filter(|_| !replacements.is_empty()) {
        let is_outside = |value: Value| {
            nest.homes
                .get(value.0 as usize)
                .is_some_and(|&home| nest.loops.loop_of(home) != nest.loops.loop_of(block))
        };
        let map = |value| if is_outside(value) { replacements.get(value) } else { value };
        let data = &mut function.blocks[block];
        data.insts.iter().for_each(|&value| function.values[value].inst.map_operands(map));
        data.terminator.operand_mut().into_iter().for_each(|operand| *operand = map(*operand));
    }
    if changed {
        function.remove_unreachable_blocks();
    }
    changed
}

/// The loop's values that are used after it, if each is a counter, before or after its step.
fn results(
    function: &Function,
    nest: &Nest,
    shape: Shape,
    outside: &Table<Value, bool>,
) -> Option<Vec<(Value, Counter)>> {
    let counters = || {
        function
            .phis(shape.header)
            .iter()
            .filter_map(|&phi| Counter::of(function, nest, shape, phi))
    };
    let result = |value| {
        Some((value, counters().find(|counter| [counter.phi, counter.next].contains(&value))?))
    };
    nest.insts(function, shape).filter(|&value| outside[value]).map(result).collect()
}

fn final_value(builder: &mut Appender, counter: Counter, value: Value, repeats: Value) -> Value {
    let repeats = builder.resize(repeats, builder.ty(counter.step), false);
    let steps = builder.binary_const(BinaryOp::Add, repeats, (value == counter.next).into());
    let distance = builder.binary(BinaryOp::Mul, steps, counter.step);
    match builder.ty(value) {
        Type::Ptr => builder.ptr_add(counter.start, distance, Flags::empty()),
        _ => builder.binary(BinaryOp::Add, counter.start, distance),
    }
}

fn find(
    function: &Function,
    nest: &Nest,
    shape: Shape,
    aliases: &Aliases,
    uses: &Table<Value, u32>,
) -> Vec<Idiom> {
    let touches_memory = |&value: &Value| function.may_access_memory(value);
    let location = |value: Value| match (
        function.inst(value),
        aliases.reads(function, value),
        aliases.writes(function, value),
    ) {
        _ if function[value].flags.contains(Flags::VOLATILE) => None,
        (Inst::Load(_), Extent::Only(location), _)
        | (Inst::Store { .. }, _, Extent::Only(location)) => Some((value, location)),
        _ => None,
    };
    let accesses: Option<Vec<(Value, Location)>> =
        nest.insts(function, shape).filter(touches_memory).map(location).collect();
    let accesses = accesses.filter(|accesses| accesses.len() <= MAX_ACCESSES).unwrap_or_default();
    let idiom = |&(store, written): &(Value, Location)| {
        let Inst::Store { value, address } = *function.inst(store) else { return None };
        let (ty, to) = (function.ty(value), Affine::of(function, nest, shape, address)?);
        let step = to.constant_step(function).filter(|step| {
            step.unsigned_abs() == ty.bytes().into()
                && nest.runs_every_time(shape, nest.homes[store])
        })?;
        let is_apart = |location: &Location, also: Value| {
            accesses.iter().all(|other| {
                other.0 == store || other.0 == also || !other.1.may_share_object(location)
            })
        };
        let mut needs_check = false;
        let from = match *function.inst(value) {
            Inst::Const(bits) if bits == repeated(bits) & ty.mask() => Source::Byte(value),
            _ if nest.is_invariant(function, shape, value) => {
                (ty == Type::I8).then_some(Source::Byte(value))?
            }
            Inst::Load(source) => {
                let read = accesses.iter().find(|access| access.0 == value)?.1;
                let from = Affine::of(function, nest, shape, source).filter(|from| {
                    from.constant_step(function) == Some(step) && is_apart(&read, value)
                })?;
                let is_behind = written
                    .distance_from(&read)
                    .is_some_and(|distance| distance.signum() == -step.signum());
                needs_check = read.may_share_object(&written) && !is_behind;
                // Another user of the load would see the finished copy.
                (!read.may_share_object(&written) || uses[value] == 1)
                    .then_some(Source::Memory(value, from))?
            }
            _ => return None,
        };
        let partner = if let Source::Memory(load, _) = from { load } else { store };
        is_apart(&written, partner).then_some(Idiom { store, to, from, step, needs_check })
    };
    accesses.iter().filter_map(idiom).collect()
}

/// Appends the block operation. After a check, the builder is left where the check has passed.
fn emit(builder: &mut Appender, shape: Shape, idiom: &Idiom, repeats: Value) {
    let none = Flags::empty();
    let repeats = builder.resize(repeats, target::SIZE, false);
    let travel = builder.binary_const(BinaryOp::Mul, repeats, idiom.step as u64);
    let trips = builder.binary_const(BinaryOp::Add, repeats, 1);
    let len = builder.binary_const(BinaryOp::Mul, trips, idiom.step.unsigned_abs());
    let lowest = |builder: &mut Appender, address: &Affine| {
        let first = address.emit(builder, target::SIZE).0;
        if idiom.step > 0 { first } else { builder.ptr_add(first, travel, none) }
    };
    let to = lowest(builder, &idiom.to);
    let (op, from) = match &idiom.from {
        Source::Byte(value) => (
            Intrinsic::MemSet,
            builder
                .function
                .as_const(*value)
                .map_or(*value, |bits| builder.constant(Type::I8, bits)),
        ),
        Source::Memory(_, address) => (Intrinsic::MemMove, lowest(builder, address)),
    };
    if idiom.needs_check {
        let [ahead, behind] = if idiom.step > 0 { [to, from] } else { [from, to] }
            .map(|pointer| builder.resize(pointer, target::SIZE, false));
        let lead = builder.binary(BinaryOp::Sub, ahead, behind);
        let (is_clear, fast) = (builder.compare(Predicate::Uge, lead, len), builder.new_block());
        builder.terminate(Terminator::Branch(is_clear, fast, shape.header));
        builder.switch_to(fast);
    }
    builder.intrinsic(op, &[to, from, len], none);
}
