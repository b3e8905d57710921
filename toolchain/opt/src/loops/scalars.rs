//! Keeps a variable that a loop writes in a register: loaded before the loop, stored on the way out.

use sd8516_ir::{Block, Flags, Function, Inst, Linkage, Type, Value};

use super::{Nest, Shape};
use crate::Level;
use crate::analysis::alias::{Aliases, Extent, Location, Object};
use crate::analysis::cost;
use crate::edit::bindings;
use crate::edit::ssa::Temporaries;
use crate::manager::Context;

const MAX_ACCESSES: usize = 128;
const MAX_PER_LOOP: usize = 4;
const MAX_EXITS: usize = 4;

struct Access {
    value: Value,
    block: Block,
    extents: [Extent; 2],
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    if context.level == Level::Os {
        return false;
    }
    let Some(nest) = Nest::prepare(function) else { return false };
    let aliases = Aliases::new(function, context);
    let (mut temporaries, mut changed) = (Temporaries::default(), false);
    // Outer loops go first: what is added for an inner one is in blocks that the analysis has not seen.
    for shape in nest.shapes().into_iter().rev() {
        let mut exits = nest.exits(function, shape);
        let variables = if (1..=MAX_EXITS).contains(&exits.len()) {
            choose(function, context, &nest, shape, &aliases, &exits)
        } else {
            Vec::new()
        };
        for (from, to) in exits.iter_mut().filter(|_| !variables.is_empty()) {
            *to = function.split_edge(*from, *to);
        }
        for (address, ty, accesses) in variables {
            bindings::forget_object(function, aliases.location(function, address, None).object);
            let (slot, loc, none) =
                (temporaries.add(function, ty), function[accesses[0]].loc, Flags::empty());
            let mut builder = function.append_to(shape.preheader, loc);
            let address = match *builder.function.inst(address) {
                Inst::PtrAdd(base, offset)
                    if !nest.is_invariant(builder.function, shape, address) =>
                {
                    builder.ptr_add(base, offset, none)
                }
                _ => address,
            };
            for (block, from, to) in exits.iter().map(|exit| (exit.1, slot, address)).chain([(
                shape.preheader,
                address,
                slot,
            )]) {
                builder.switch_to(block);
                let value = builder.load(ty, from, none);
                builder.store(value, to, none);
            }
            for access in accesses {
                if let Inst::Load(address) | Inst::Store { address, .. } =
                    &mut function[access].inst
                {
                    *address = slot;
                }
            }
            changed = true;
        }
    }
    if changed {
        temporaries.restore(function);
    }
    changed
}

/// The address, type and accesses of each variable to promote.
fn choose(
    function: &Function,
    context: &Context,
    nest: &Nest,
    shape: Shape,
    aliases: &Aliases,
    exits: &[(Block, Block)],
) -> Vec<(Value, Type, Vec<Value>)> {
    let mut accesses = Vec::new();
    for &block in nest.blocks(shape) {
        for &value in &function[block].insts {
            if cost::is_call(function, value) || accesses.len() > MAX_ACCESSES {
                return Vec::new();
            }
            if function.may_access_memory(value) {
                accesses.push(Access {
                    value,
                    block,
                    extents: [aliases.reads(function, value), aliases.writes(function, value)],
                });
            }
        }
    }
    let is_volatile = |access: &Access| function[access.value].flags.contains(Flags::VOLATILE);
    let is_invariant = |value| nest.is_invariant(function, shape, value);
    let mut chosen: Vec<(Value, Type, Vec<Value>)> = Vec::new();
    for store in &accesses {
        let (&Inst::Store { value, address }, Extent::Only(location)) =
            (function.inst(store.value), store.extents[1])
        else {
            continue;
        };
        let is_fixed = match *function.inst(address) {
            Inst::PtrAdd(base, offset) => is_invariant(base) && is_invariant(offset),
            _ => is_invariant(address),
        };
        if !is_fixed
            || chosen.len() == MAX_PER_LOOP
            || chosen.iter().any(|variable| variable.2.contains(&store.value))
        {
            continue;
        }
        let ty = function.ty(value);
        let is_same_variable = |access: &&Access| {
            let held = if let Inst::Store { value, .. } = *function.inst(access.value) {
                value
            } else {
                access.value
            };
            access.extents.contains(&Extent::Only(location))
                && function.ty(held) == ty
                && !is_volatile(access)
        };
        let touching: Vec<&Access> = accesses
            .iter()
            .filter(|access| access.extents.iter().any(|extent| extent.may_touch(&location)))
            .collect();
        // A loop that waits on something volatile may be sharing its variables with an interrupt handler.
        let may_be_watched = !matches!(location.object, Object::Local(_))
            && accesses
                .iter()
                .any(|access| is_volatile(access) && function.ty(access.value) != Type::Void);
        let always_stores = exits.iter().all(|exit| nest.dominators.dominates(store.block, exit.0));
        let is_temporary =
            matches!(location.object, Object::Local(slot) if slot.0 as usize >= nest.homes.len());
        if touching.iter().all(is_same_variable)
            && !may_be_watched
            && !is_temporary
            && (always_stores || may_store_again(function, context, aliases, &location))
        {
            chosen.push((address, ty, touching.iter().map(|access| access.value).collect()));
        }
    }
    chosen
}

/// Whether nothing could notice a location being given the value that it already has.
fn may_store_again(
    function: &Function,
    context: &Context,
    aliases: &Aliases,
    location: &Location,
) -> bool {
    let is_ours =
        |id| context.module[id].linkage == Linkage::Private && !context.facts.has_interrupts;
    aliases.is_in_bounds(function, location)
        && !matches!(location.object, Object::Global(id) if !is_ours(id))
}
