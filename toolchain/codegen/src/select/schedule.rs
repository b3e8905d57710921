//! Moves updates such as `p + 2` below the last use of the old value, so that both can have the same register.
//! C's `*p++` and `a[i++]` arrive the other way round.

use crate::mir::{Function, Role, Value};
use crate::template::Template;

pub fn sink_updates(function: &mut Function) {
    // For each value, the places of its first and last use in the block at hand. Instructions keep the order of their
    // places: an even one is where an instruction was, and an odd one just after it.
    let mut uses: Vec<Option<(u32, u32)>> = vec![None; function.values.len()];
    let mut places = Vec::new();
    for block in 0..function.blocks.len() {
        let range = function.blocks[block].insts.clone();
        let here = |uses: &[Option<(u32, u32)>], value: Value| {
            uses[value.index()].filter(|&(first, _)| range.contains(&(first / 2)))
        };
        let mut group_end = range.end - 1;
        let mut moved = false;
        let exit_group = range
            .clone()
            .rfind(|&inst| !function.insts[inst as usize].glued)
            .unwrap_or(range.start);
        places.clear();
        for inst in range.clone().rev() {
            let details = &function.insts[inst as usize];
            if inst + 1 < range.end && !function.insts[inst as usize + 1].glued {
                group_end = inst;
            }
            let mut place = 2 * inst;
            if let ([result, old], Template::Machine(..)) =
                (function.operands_of(inst), &details.template)
                && old.role == Role::Tied
                && !details.glued
                && group_end == inst
            {
                let first_use = here(&uses, result.view.value).map_or(u32::MAX, |(first, _)| first);
                let after_old = here(&uses, old.view.value).map(|(_, last)| last | 1);
                // Directly before the comparison that tests it, its flags may do the comparison's work.
                let before_test = (first_use == 2 * exit_group).then(|| first_use - 1);
                let target = after_old
                    .max(before_test)
                    .filter(|&target| target < first_use.min(2 * exit_group));
                (place, moved) = (target.unwrap_or(place), moved || target.is_some());
            }
            places.push(place);
            let last = place.max(2 * group_end);
            for operand in
                function.operands_of(inst).iter().filter(|operand| !operand.role.is_def())
            {
                let known = here(&uses, operand.view.value);
                uses[operand.view.value.index()] =
                    Some(known.map_or((place, last), |(a, b)| (a.min(place), b.max(last))));
            }
        }
        if moved {
            let insts = &mut function.insts[range.start as usize..range.end as usize];
            let mut sorted: Vec<_> = places.iter().rev().zip(insts.to_vec()).collect();
            for (place, inst) in sorted.iter_mut().filter(|(place, _)| **place % 2 == 1) {
                if insts[(**place / 2 - range.start) as usize].loc.line != inst.loc.line {
                    inst.loc = inst.loc.moved();
                }
            }
            sorted.sort_by_key(|&(place, _)| place);
            insts.iter_mut().zip(sorted).for_each(|(inst, (_, sorted))| *inst = sorted);
        }
    }
}
