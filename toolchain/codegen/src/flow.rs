//! The control-flow graph of a legalised function: its loops, and an estimate of how often each block and edge runs.

use sd8516_ir::{Block, Cfg, Dominators, Id, LoopId, Loops};
use smallvec::SmallVec;

use crate::lir::{self, Exit};

/// Factors on an edge's weight.
const LEAVES_LOOP: f32 = 0.08;
const RETURNS: f32 = 0.5;
const CALLS: f32 = 0.35;
const COLD: f32 = 0.001;
/// No loop is thought to go round more often than this.
const MOST_TRIPS: f32 = 32.0;
/// Frequencies stay in this range, however deep the nesting.
const RAREST: f32 = 1e-4;
const HOTTEST: f32 = 1e12;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: usize,
    pub frequency: f32,
}

/// Frequencies count runs for each call of the function.
pub struct Flow {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    successors: Vec<SmallVec<[Edge; 2]>>,
    frequencies: Vec<f32>,
}

fn graph(blocks: &[lir::Block]) -> Cfg {
    Cfg::from_successors(blocks.len(), |block| {
        blocks[block.index()].edges.iter().map(|edge| Block::new(edge.to))
    })
}

/// Drops unreachable blocks and numbers the rest in reverse post-order.
fn sort_blocks(function: &mut lir::Function) {
    let cfg = graph(&function.blocks);
    let mut old = std::mem::take(&mut function.blocks);
    for (index, block) in cfg.order.iter().enumerate() {
        let mut block = std::mem::take(&mut old[block.index()]);
        block
            .edges
            .iter_mut()
            .for_each(|edge| edge.to = cfg.position(Block::new(edge.to)) as usize);
        block
            .params
            .iter()
            .chain(&block.nodes)
            .for_each(|id| function.nodes[id.index()].block = index as u32);
        function.blocks.push(block);
    }
}

impl Flow {
    /// Also puts the function's blocks in reverse post-order.
    pub fn new(function: &mut lir::Function) -> Flow {
        sort_blocks(function);
        let cfg = graph(&function.blocks);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let frequencies = vec![0.0; function.blocks.len()];
        let mut flow = Flow { cfg, dominators, loops, successors: Vec::new(), frequencies };
        flow.guess_probabilities(function);
        flow.solve_frequencies();
        flow
    }

    /// Leaves each edge's probability in its `frequency`.
    fn guess_probabilities(&mut self, function: &lir::Function) {
        let blocks = &function.blocks;
        let mut cold = vec![false; blocks.len()];
        for (index, block) in blocks.iter().enumerate().rev() {
            let returns = matches!(block.exit, Exit::Return(_) | Exit::TailCall(_));
            cold[index] = block.cold || !returns && block.edges.iter().all(|edge| cold[edge.to]);
        }
        for (index, block) in blocks.iter().enumerate() {
            let weigh = |edge: &lir::Edge| {
                let leaves = self
                    .loop_of(index)
                    .is_some_and(|id| !self.loops.contains(id, Block::new(edge.to)));
                let returns = matches!(blocks[edge.to].exit, Exit::Return(_))
                    && blocks[edge.to].nodes.len() <= 2;
                let calls = self.predecessors(edge.to).len() == 1
                    && blocks[edge.to]
                        .nodes
                        .iter()
                        .any(|&id| matches!(function[id].op, lir::Op::Call(_)));
                let weight = match (leaves, returns) {
                    (true, _) => LEAVES_LOOP * edge.weight.min(1.0),
                    (_, true) => RETURNS * edge.weight,
                    _ if calls && matches!(block.exit, Exit::Branch(_)) => CALLS * edge.weight,
                    _ => edge.weight,
                };
                Edge { to: edge.to, frequency: if cold[edge.to] { weight * COLD } else { weight } }
            };
            let mut edges: SmallVec<[Edge; 2]> = block.edges.iter().map(weigh).collect();
            let total: f32 = edges.iter().map(|edge| edge.frequency).sum();
            edges.iter_mut().for_each(|edge| edge.frequency /= total);
            self.successors.push(edges);
        }
    }

    /// Wu and Larus's method: find each loop's trip count from the inside out, then push one run through the function.
    fn solve_frequencies(&mut self) {
        let mut trips = vec![1.0; self.frequencies.len()];
        for id in self.loops.loops.ids() {
            let mut blocks: Vec<_> =
                self.loops.blocks(id).iter().map(|block| block.index()).collect();
            blocks.sort_unstable();
            let repeats = self.propagate(&blocks, &trips);
            trips[blocks[0]] = 1.0 / (1.0 - repeats).max(1.0 / MOST_TRIPS);
        }
        self.propagate(&(0..trips.len()).collect::<Vec<_>>(), &trips);
        for (edges, frequency) in self.successors.iter_mut().zip(&self.frequencies) {
            edges.iter_mut().for_each(|edge| edge.frequency *= frequency);
        }
    }

    /// Enters the first of `blocks` once, and returns how much comes back to it.
    fn propagate(&mut self, blocks: &[usize], trips: &[f32]) -> f32 {
        blocks.iter().for_each(|&block| self.frequencies[block] = 0.0);
        self.frequencies[blocks[0]] = 1.0;
        let mut repeats = 0.0;
        for &block in blocks {
            let frequency = self.frequencies[block].clamp(RAREST, HOTTEST) * trips[block];
            self.frequencies[block] = frequency;
            for edge in &self.successors[block] {
                if edge.to == blocks[0] {
                    repeats += frequency * edge.frequency;
                } else if edge.to > block {
                    self.frequencies[edge.to] += frequency * edge.frequency;
                }
            }
        }
        repeats
    }

    pub fn successors(&self, block: usize) -> &[Edge] {
        &self.successors[block]
    }

    pub fn predecessors(&self, block: usize) -> impl ExactSizeIterator<Item = usize> {
        self.cfg.predecessors(Block::new(block)).iter().map(|block| block.index())
    }

    pub fn frequency(&self, block: usize) -> f32 {
        self.frequencies[block]
    }

    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.dominators.dominates(Block::new(a), Block::new(b))
    }

    /// The innermost loop around a block.
    pub fn loop_of(&self, block: usize) -> Option<LoopId> {
        self.loops.loop_of(Block::new(block))
    }

    /// The nearest block outside a loop that every way into it passes.
    pub fn before_loop(&self, id: LoopId) -> usize {
        self.dominators.parent(self.loops.loops[id].header).index()
    }

    /// The innermost loop that holds both; `None` stands for the whole function.
    pub fn common_loop(&self, mut a: Option<LoopId>, b: Option<LoopId>) -> Option<LoopId> {
        let header = self.loops.loops[b?].header;
        while !self.loops.contains(a?, header) {
            a = self.loops.loops[a?].parent;
        }
        a
    }

    /// The loop directly inside `outer` that holds `inner`, unless the two are the same.
    pub fn child_loop(&self, outer: Option<LoopId>, inner: Option<LoopId>) -> Option<LoopId> {
        let mut child = inner.filter(|_| inner != outer)?;
        while self.loops.loops[child].parent != outer {
            child = self.loops.loops[child].parent?;
        }
        Some(child)
    }

    /// About how many blocks a value lives through, from its definition to a use: those between, and any loop on the way.
    pub fn span(&self, definition: usize, user: usize) -> usize {
        let outer = self.common_loop(self.loop_of(definition), self.loop_of(user));
        let around_use =
            self.child_loop(outer, self.loop_of(user)).map_or(0, |id| self.loops.blocks(id).len());
        user.saturating_sub(definition).max(around_use)
    }

    /// Which blocks can run before the prologue, given those that need it.
    ///
    /// The prologue goes on every edge from such a block to another. A block needs it as soon as one predecessor has it,
    /// which keeps it out of loops, and also when all its successors need it, which keeps the copies few.
    pub fn frameless_blocks(&self, needs_frame: &[bool]) -> Vec<bool> {
        let mut framed = needs_frame.to_vec();
        loop {
            let mut pending: Vec<_> = (0..framed.len()).filter(|&block| framed[block]).collect();
            while let Some(block) = pending.pop() {
                for edge in self.successors(block) {
                    if !std::mem::replace(&mut framed[edge.to], true) {
                        pending.push(edge.to);
                    }
                }
            }
            let mut changed = false;
            for block in (0..framed.len()).rev() {
                let edges = self.successors(block);
                if !framed[block] && !edges.is_empty() && edges.iter().all(|edge| framed[edge.to]) {
                    (framed[block], changed) = (true, true);
                }
            }
            if !changed {
                return framed.iter().map(|&framed| !framed).collect();
            }
        }
    }
}
