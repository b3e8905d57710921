//! Where control enters a line or an inlined call.
//!
//! Optimised code is laid out in no useful order, so neither the lowest address nor each of its pieces will do for a
//! breakpoint: the one may run once for a whole loop, and the others several times for one pass.

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_isa::{Flow, decode};

use crate::{Call, Function, Inspector};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// Of what is looked for, in the copy that has this scope.
    Inside(usize),
    Outside,
    /// It starts no statement, so it neither enters nor leaves.
    Passing,
}

impl Inspector {
    /// The instructions of a compiled function at which control comes from elsewhere to a call that `is_wanted`.
    pub(crate) fn entrances(
        &self,
        function: &Function,
        is_wanted: impl Fn(&Call) -> bool,
    ) -> Vec<u32> {
        let sources = self.predecessors(function);
        let part_at = |address| match self.row_at(address) {
            Some(row) if row.is_statement => (self.calls_at(address).into_iter().find(&is_wanted))
                .and_then(|call| call.scope)
                .map_or(Part::Outside, Part::Inside),
            _ => Part::Passing,
        };
        let parts: FxHashMap<_, _> = sources.keys().map(|&at| (at, part_at(at))).collect();
        let is_entrance = |&start: &u32| {
            let (mut pending, mut seen) = (vec![start], FxHashSet::default());
            while let Some(address) = pending.pop() {
                // Only a table of jumps leads to an instruction that has none.
                if address == function.range.start || sources[&address].is_empty() {
                    return true;
                }
                for &source in &sources[&address] {
                    match parts[&source] {
                        Part::Passing => pending.extend(seen.insert(source).then_some(source)),
                        part if part != parts[&start] => return true,
                        _ => {}
                    }
                }
            }
            false
        };
        let inside = parts.iter().filter(|(_, part)| matches!(part, Part::Inside(_)));
        let mut entrances: Vec<_> = inside.map(|(&at, _)| at).filter(is_entrance).collect();
        entrances.sort_unstable();
        entrances
    }

    /// For each instruction, those that run on or jump straight to it.
    fn predecessors(&self, function: &Function) -> FxHashMap<u32, Vec<u32>> {
        let instruction_at = |address: u32| {
            self.code.iter().find_map(|(start, bytes)| {
                decode(
                    bytes
                        .get(address.checked_sub(*start)? as usize..)
                        .filter(|rest| !rest.is_empty())?,
                    address,
                )
            })
        };
        let (mut sources, mut edges) = (FxHashMap::default(), Vec::new());
        let mut address = function.range.start;
        while address < function.range.end
            && let Some(decoded) = instruction_at(address)
        {
            let (next, flow) = (address + decoded.length() as u32, decoded.instruction.op.flow());
            let target = decoded.instruction.target().filter(|_| flow != Flow::Call);
            let is_dead_end = matches!(flow, Flow::Jump | Flow::Return)
                || self
                    .row_at(next)
                    .is_some_and(|row| row.follows_dead_end && row.range.start == next);
            let sequel = (!is_dead_end).then_some(next);
            edges.extend(target.into_iter().chain(sequel).map(|to| (address, to)));
            sources.insert(address, Vec::new());
            address = next;
        }
        for (from, to) in edges {
            sources.get_mut(&to).into_iter().for_each(|sources| sources.push(from));
        }
        sources
    }
}
