//! Passes over loops, and the shape that they all want a loop to have.

mod affine;
pub mod counters;
pub mod hoist;
pub mod idioms;
pub mod reduce;
pub mod rotate;
pub mod scalars;
mod trips;
pub mod unroll;
pub mod unswitch;

use sd8516_ir::{
    Block, Cfg, Dominators, Flags, Function, Id, Inst, LoopId, Loops, Table, Terminator, Value,
};

use crate::edit::ssa::Temporaries;

/// Passes that look at a loop with all that is inside it go only this many levels out from the deepest.
const MAX_LEVELS: u32 = 12;

/// A function's loops. Each has a *preheader*, which only jumps to it and is the only way in, and one
/// *latch*, which is the only way round.
pub struct Nest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    homes: Table<Value, Block>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub id: LoopId,
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
}

/// A quick test: every cycle has an edge that does not go up in number.
pub fn may_have_loops(function: &Function) -> bool {
    function
        .blocks
        .entries()
        .any(|(block, data)| data.terminator.successors().any(|next| next <= block))
}

impl Nest {
    /// Adds the blocks that the shape needs; `cfg` removes those that stay empty. `None` without loops.
    pub fn prepare(function: &mut Function) -> Option<Nest> {
        may_have_loops(function).then_some(())?;
        let mut cfg = Cfg::new(function);
        let mut dominators = Dominators::new(&cfg);
        let mut has_loops = false;
        for &header in &cfg.order {
            let is_latch = |source: &Block| dominators.dominates(header, *source);
            if !cfg.predecessors(header).iter().any(is_latch) {
                continue;
            }
            has_loops = true;
            let (latches, entries): (Vec<Block>, Vec<Block>) =
                cfg.predecessors(header).iter().partition(|source| is_latch(source));
            if entries.len() > 1 || function[entries[0]].terminator != Terminator::Jump(header) {
                funnel(function, header, entries);
            }
            if latches.len() > 1 {
                funnel(function, header, latches);
            }
        }
        has_loops.then_some(())?;
        if function.blocks.len() > cfg.block_count() {
            cfg = Cfg::new(function);
            dominators = Dominators::new(&cfg);
        }
        Some(Nest {
            loops: Loops::new(&cfg, &dominators),
            cfg,
            dominators,
            homes: function.defining_blocks(),
        })
    }

    /// Inner loops first.
    pub fn shapes(&self) -> Vec<Shape> {
        let deepest = self.loops.loops.iter().map(|details| details.depth).max().unwrap_or(0);
        let shape = |(id, details): (LoopId, &sd8516_ir::Loop)| match *self
            .cfg
            .predecessors(details.header)
        {
            [preheader, latch] if details.is_innermost || details.depth + MAX_LEVELS > deepest => {
                Some(Shape { id, preheader, header: details.header, latch })
            }
            _ => None,
        };
        self.loops.loops.entries().filter_map(shape).collect()
    }

    pub fn innermost(&self) -> Vec<Shape> {
        self.shapes().into_iter().filter(|shape| self.loops.loops[shape.id].is_innermost).collect()
    }

    pub fn blocks(&self, shape: Shape) -> &[Block] {
        self.loops.blocks(shape.id)
    }

    pub fn insts<'a>(
        &'a self,
        function: &'a Function,
        shape: Shape,
    ) -> impl Iterator<Item = Value> + 'a {
        self.blocks(shape).iter().flat_map(|&block| function[block].insts.iter().copied())
    }

    /// An instruction made since the analysis is taken to vary.
    pub fn is_invariant(&self, function: &Function, shape: Shape, value: Value) -> bool {
        self.homes
            .get(value.index())
            .map_or(function.inst(value).is_leaf(), |&home| !self.loops.contains(shape.id, home))
    }

    pub fn runs_every_time(&self, shape: Shape, block: Block) -> bool {
        self.dominators.dominates(block, shape.latch)
    }

    /// The distinct edges that leave a loop.
    pub fn exits(&self, function: &Function, shape: Shape) -> Vec<(Block, Block)> {
        let edges = self.blocks(shape).iter().flat_map(|&block| {
            function[block].terminator.successors().map(move |next| (block, next))
        });
        let mut exits: Vec<_> =
            edges.filter(|edge| !self.loops.contains(shape.id, edge.1)).collect();
        exits.sort_unstable();
        exits.dedup();
        exits
    }

    /// Makes loops ready to be copied. None may be inside another.
    pub fn isolate(
        &self,
        function: &mut Function,
        shapes: impl Iterator<Item = Shape>,
    ) -> Temporaries {
        let mut regions = Table::filled(function.blocks.len(), None);
        shapes.for_each(|shape| {
            self.blocks(shape).iter().for_each(|&block| regions[block] = Some(shape.header))
        });
        Temporaries::isolate(function, &regions)
    }

    /// Which values are used outside the innermost loop that defines them.
    pub fn used_outside(&self, function: &Function) -> Table<Value, bool> {
        let mut outside = Table::filled(function.values.len(), false);
        for (block, data) in function.blocks.entries() {
            let mut note = |value: Value| {
                outside[value] |= self.loops.loop_of(self.homes[value]) != self.loops.loop_of(block)
            };
            data.insts.iter().for_each(|&value| function.inst(value).for_each_operand(&mut note));
            data.terminator.operand().map(note);
        }
        outside
    }
}

/// Sends the edges from `sources` to `target` through one new block.
fn funnel(function: &mut Function, target: Block, mut sources: Vec<Block>) {
    sources.sort_unstable();
    let (middle, loc) = (function.add_block(), function[target].loc.moved());
    function.append_to(middle, loc).jump(target);
    for &source in &sources {
        function[source]
            .terminator
            .map_successors(|next| if next == target { middle } else { next });
    }
    for phi in function.phis(target).to_vec() {
        let Inst::Phi(incoming) = function.inst(phi) else { continue };
        let (moved, mut kept): (Vec<_>, Vec<_>) =
            incoming.iter().partition(|entry| sources.binary_search(&entry.0).is_ok());
        let agreed = moved
            .first()
            .map(|entry: &(Block, Value)| entry.1)
            .filter(|&first| moved.iter().all(|entry| entry.1 == first));
        let ty = function.ty(phi);
        kept.push((
            middle,
            agreed.unwrap_or_else(|| {
                function.append_to(middle, loc).push(Inst::Phi(moved), ty, Flags::empty())
            }),
        ));
        function[phi].inst = Inst::Phi(kept);
    }
}
