//! The control-flow graph, and edits that keep phis in step with it.

use std::ops::Range;

use crate::{Block, Function, Id, Inst, Table, Terminator, Value};

/// The edges among reachable blocks. It goes stale when a terminator changes.
#[derive(Clone, Debug)]
pub struct Cfg {
    /// The reachable blocks in reverse postorder: each comes after the blocks that dominate it.
    pub order: Vec<Block>,
    position: Table<Block, u32>,
    /// Each block's part of `sources`.
    predecessors: Table<Block, Range<u32>>,
    sources: Vec<Block>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn new(function: &Function) -> Self {
        Self::from_successors(function.blocks.len(), |block| {
            function[block].terminator.successors()
        })
    }

    /// The graph of any `count` blocks, entered at the first.
    pub fn from_successors<I: Iterator<Item = Block>>(
        count: usize,
        successors: impl Fn(Block) -> I,
    ) -> Self {
        let mut position = Table::filled(count, UNREACHED);
        let mut order = Vec::with_capacity(count);
        // A block is pushed once to be entered, and again to be left. The last successor is entered
        // first, so that the order follows the source where it can.
        let mut stack = Vec::with_capacity(2 * count);
        stack.push((Block::ENTRY, false));
        // Until the edges are counted, each part is only a length.
        let mut predecessors = Table::filled(count, 0..0);
        while let Some((block, leaving)) = stack.pop() {
            if leaving {
                order.push(block);
            } else if position[block] == UNREACHED {
                position[block] = 0;
                stack.push((block, true));
                successors(block).for_each(|next| {
                    predecessors[next].end += 1;
                    if position[next] == UNREACHED {
                        stack.push((next, false));
                    }
                });
            }
        }
        order.reverse();
        let mut edges = 0;
        for part in predecessors.iter_mut() {
            let room = part.end;
            *part = edges..edges;
            edges += room;
        }
        let mut sources = vec![Block::ENTRY; edges as usize];
        for (index, &block) in order.iter().enumerate() {
            position[block] = index as u32;
            successors(block).for_each(|next| {
                let Range { start, end } = &mut predecessors[next];
                if start == end || sources[*end as usize - 1] != block {
                    sources[*end as usize] = block;
                    *end += 1;
                }
            });
        }
        Cfg { order, position, predecessors, sources }
    }

    /// Distinct and reachable, in the order of [`Self::order`].
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let Range { start, end } = self.predecessors[block];
        &self.sources[start as usize..end as usize]
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block] != UNREACHED
    }

    /// A reachable block's index in [`Self::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.position[block]
    }

    pub fn has_edge(&self, from: Block, to: Block) -> bool {
        self.predecessors(to)
            .binary_search_by_key(&self.position(from), |&block| self.position(block))
            .is_ok()
    }

    /// How many blocks the function had, reachable or not.
    pub fn block_count(&self) -> usize {
        self.position.len()
    }
}

impl Function {
    /// Edits the entries of each phi of `block`.
    pub fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Vec<(Block, Value)>)) {
        for &value in &self.blocks[block].insts {
            let Inst::Phi(incoming) = &mut self.values[value].inst else { break };
            edit(incoming);
        }
    }

    /// Tells the phis of `block` that what came from `old` now comes from `new`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        self.edit_phis(block, |incoming| {
            incoming.iter_mut().filter(|entry| entry.0 == old).for_each(|entry| entry.0 = new);
        });
    }

    /// Puts a new, empty block on every edge from `from` to `to`.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.add_block();
        self[middle].terminator = Terminator::Jump(to);
        self[middle].loc = self[from].loc;
        self[from].terminator.map_successors(|target| if target == to { middle } else { target });
        self.rename_predecessor(to, from, middle);
        middle
    }

    /// Drops unreachable blocks, and phi entries for edges that do not exist. The other blocks keep
    /// their order, but are renumbered.
    pub fn remove_unreachable_blocks(&mut self) {
        let cfg = Cfg::new(self);
        for &block in &cfg.order {
            self.edit_phis(block, |incoming| incoming.retain(|entry| cfg.has_edge(entry.0, block)));
        }
        if cfg.order.len() < self.blocks.len() {
            let kept: Vec<Block> =
                self.blocks.ids().filter(|&block| cfg.is_reachable(block)).collect();
            self.reorder_blocks(&kept);
        }
    }

    /// Keeps only the given blocks, numbered in that order. They must not refer to any other.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        let mut renamed = Table::filled(self.blocks.len(), Block::ENTRY);
        order.iter().enumerate().for_each(|(index, &block)| renamed[block] = Block::new(index));
        self.blocks = order.iter().map(|&block| std::mem::take(&mut self.blocks[block])).collect();
        for block in self.blocks.ids() {
            self[block].terminator.map_successors(|target| renamed[target]);
            self.edit_phis(block, |incoming| {
                incoming.iter_mut().for_each(|entry| entry.0 = renamed[entry.0])
            });
        }
    }
}
