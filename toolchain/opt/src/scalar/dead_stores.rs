//! Removes stores that nothing can read: every path onward overwrites the bytes, or ends their life.

use sd8516_ir::{Block, Flags, Function, Inst, Intrinsic, Table, Terminator, Value};
use smallvec::{SmallVec, smallvec};

use crate::analysis::alias::{self, Aliases, Extent, Location, Object, Use};
use crate::edit::bindings;
use crate::manager::Context;

/// How many accesses and blocks one search may look at.
const BUDGET: usize = 48;

struct Access {
    value: Value,
    reads: Extent,
    writes: Extent,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    if function.calls_setjmp(context.module) {
        return false;
    }
    let aliases = Aliases::new(function, context);
    let access = |&value: &Value| {
        function.may_access_memory(value).then(|| Access {
            value,
            reads: aliases.reads(function, value),
            writes: aliases.writes(function, value),
        })
    };
    let accesses: Table<Block, Vec<Access>> = function
        .blocks
        .iter()
        .map(|block| block.insts.iter().filter_map(access).collect())
        .collect();
    let mut is_read = Table::filled(function.values.len(), false);
    if !function.slots.is_empty() {
        let origins = alias::origins(function);
        alias::for_each_pointer_use(function, |pointer, kind| {
            is_read[origins[pointer]] |= kind != Use::Write
        });
    }
    let search = Search { function, accesses: &accesses };
    let (mut dead, mut stale) = (Vec::new(), Vec::new());
    for (block, list) in accesses.entries() {
        for (position, access) in
            list.iter().enumerate().filter(|(_, access)| is_plain_write(function, access.value))
        {
            let Extent::Only(location) = access.writes else { continue };
            let never_read = match location.object {
                Object::Local(slot) => {
                    matches!(function.inst(slot), Inst::Slot(_)) && !is_read[slot]
                }
                _ => false,
            };
            if never_read || search.is_overwritten(&location, block, position + 1).is_some() {
                dead.push(access.value);
                stale.push(location.object);
            }
        }
    }
    stale.into_iter().for_each(|object| bindings::forget_object(function, object));
    dead.sort_unstable();
    for block in function.blocks.iter_mut().filter(|_| !dead.is_empty()) {
        block.insts.retain(|value| dead.binary_search(value).is_err());
    }
    !dead.is_empty()
}

pub fn is_plain_write(function: &Function, value: Value) -> bool {
    !function[value].flags.contains(Flags::VOLATILE)
        && matches!(
            function.inst(value),
            Inst::Store { .. }
                | Inst::Intrinsic(Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet, _)
        )
}

struct Search<'a> {
    function: &'a Function,
    accesses: &'a Table<Block, Vec<Access>>,
}

impl Search<'_> {
    fn is_overwritten(&self, location: &Location, start: Block, position: usize) -> Option<()> {
        let mut budget = BUDGET;
        let mut pending: SmallVec<[(Block, usize); 8]> = smallvec![(start, position)];
        let is_local = matches!(location.object, Object::Local(_));
        'paths: while let Some((block, first)) = pending.pop() {
            for access in &self.accesses[block][first..] {
                budget = budget.checked_sub(1)?;
                // An interrupt handler may be waiting on a volatile flag to read what came before it.
                let may_signal =
                    !is_local && self.function[access.value].flags.contains(Flags::VOLATILE);
                if may_signal || access.reads.may_touch(location) {
                    return None;
                }
                let Extent::Only(written) = access.writes else { continue };
                let ends_life = matches!(
                    self.function.inst(access.value),
                    Inst::Intrinsic(Intrinsic::LifetimeEnd, _)
                );
                if (ends_life && is_local && written.object == location.object)
                    || (is_plain_write(self.function, access.value)
                        && written.position_of(location).is_some())
                {
                    continue 'paths;
                }
            }
            match &self.function[block].terminator {
                Terminator::Return(_) | Terminator::Unreachable => is_local.then_some(())?,
                // Every cycle has an edge back, and a loop might never end.
                terminator => {
                    for next in terminator.successors() {
                        budget = budget.checked_sub(1)?;
                        (next > block).then_some(())?;
                        pending.push((next, 0));
                    }
                }
            }
        }
        Some(())
    }
}
