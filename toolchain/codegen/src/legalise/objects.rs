//! Gives stack objects their room. Those that are never alive together, as after inlining, share it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use sd8516_ir::{Block, Cfg, Function, Inst, Intrinsic, SlotId, Table};
use sd8516_isa::Op as MachineOp;

use super::Legaliser;
use crate::template::{Base, Constant};

/// A block's place in reverse post-order, and an instruction's in the block.
type Point = (u32, usize);

const ALWAYS: (Point, Point) = ((0, 0), (u32::MAX, 0));

#[derive(Clone, Default)]
struct Markers {
    starts: Vec<(Block, usize)>,
    /// Sorted.
    ends: Vec<(Block, usize)>,
}

/// Each slot's lifetime markers, unless one of them does not say plainly which slot it means.
fn find_markers(function: &Function, cfg: &Cfg) -> Option<Table<SlotId, Markers>> {
    let mut markers: Table<SlotId, Markers> =
        Table::filled(function.slots.len(), Markers::default());
    for (block, data) in function.blocks.entries().filter(|&(block, _)| cfg.is_reachable(block)) {
        for (index, &value) in data.insts.iter().enumerate() {
            if let Inst::Intrinsic(
                kind @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd),
                args,
            ) = function.inst(value)
            {
                let &Inst::Slot(slot) = function.inst(args[0]) else { return None };
                let Markers { starts, ends } = &mut markers[slot];
                if *kind == Intrinsic::LifetimeStart { starts } else { ends }.push((block, index));
            }
        }
    }
    Some(markers)
}

/// The first and last points that can be reached from a start without passing an end.
fn extent(function: &Function, cfg: &Cfg, markers: &Markers) -> (Point, Point) {
    if markers.starts.is_empty() {
        return ALWAYS;
    }
    let (mut last, mut first) = ALWAYS;
    let (mut pending, mut entered) = (markers.starts.clone(), rustc_hash::FxHashSet::default());
    while let Some((block, index)) = pending.pop() {
        let next_end = markers.ends.get(markers.ends.partition_point(|&end| end < (block, index)));
        let end = next_end.filter(|end| end.0 == block).map(|end| end.1);
        first = first.min((cfg.position(block), index));
        last = last.max((cfg.position(block), end.unwrap_or(usize::MAX)));
        if end.is_none() {
            pending.extend(
                function[block]
                    .terminator
                    .successors()
                    .filter(|&next| entered.insert(next))
                    .map(|next| (next, 0)),
            );
        }
    }
    (first, last)
}

impl Legaliser<'_, '_> {
    pub(super) fn place_objects(&mut self, cfg: &Cfg) {
        let source = self.source;
        let markers = find_markers(source, cfg).filter(|_| !self.build.function.returns_twice);
        let mut slots: Vec<_> = (source.values.entries())
            .filter_map(|(value, node)| match node.inst {
                Inst::Slot(slot) if self.use_counts[value] > 0 => Some((
                    markers.as_ref().map_or(ALWAYS, |markers| extent(source, cfg, &markers[slot])),
                    slot,
                    value,
                )),
                _ => None,
            })
            .collect();
        slots.sort_unstable();
        let (mut busy, mut free) = (BinaryHeap::new(), BTreeSet::new());
        for ((first, last), slot, value) in slots {
            let sizes = &mut self.build.function.stack.objects;
            while let Some(&Reverse((_, area))) =
                busy.peek().filter(|Reverse((end, _))| *end < first)
            {
                busy.pop();
                free.insert((sizes[area], area));
            }
            // SP has no alignment, so an object that asks for one gets spare room and an address rounded at run time.
            let slack = source.slots[slot].align.max(1) - 1;
            let size = source.slots[slot].size.saturating_add(slack);
            let fitting = free.range((size, 0)..).next().or(free.last()).copied();
            let area =
                fitting.and_then(|entry| free.take(&entry)).map_or(sizes.len(), |(_, area)| area);
            sizes.resize(sizes.len().max(area + 1), 0);
            sizes[area] = sizes[area].max(size);
            busy.push(Reverse((last, area)));
            let end = self
                .build
                .address(Constant { base: Base::Object(area as u32), offset: slack as i32 });
            self.values[value] = Some([self.build.with_number(MachineOp::And, end, !slack); 2]);
        }
    }
}
