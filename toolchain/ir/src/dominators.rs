//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use crate::{Block, Cfg, Table};

#[derive(Clone, Debug)]
pub struct Dominators {
    /// The reachable blocks, each followed at once by all that it dominates. Like reverse postorder,
    /// it has each block after its predecessors, except along edges that close a cycle.
    pub preorder: Vec<Block>,
    parent: Table<Block, Block>,
    /// Each block's index in `preorder`, and the number of blocks that it dominates.
    span: Table<Block, (u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let parents = parents_by_position(cfg);
        let mut sizes = vec![1; parents.len()];
        for position in (1..parents.len()).rev() {
            sizes[parents[position] as usize] += sizes[position];
        }
        let mut tree = Dominators {
            preorder: vec![Block::ENTRY; parents.len()],
            parent: Table::filled(cfg.block_count(), Block::ENTRY),
            span: Table::filled(cfg.block_count(), (u32::MAX, 0)),
        };
        tree.span[Block::ENTRY] = (0, sizes[0]);
        let mut next_child = vec![1; parents.len()];
        for (position, &block) in cfg.order.iter().enumerate().skip(1) {
            let parent = parents[position] as usize;
            let start = next_child[parent];
            next_child[parent] += sizes[position];
            next_child[position] = start + 1;
            tree.preorder[start as usize] = block;
            tree.parent[block] = cfg.order[parent];
            tree.span[block] = (start, sizes[position]);
        }
        tree
    }

    /// The immediate dominator. The entry is its own.
    #[inline]
    pub fn parent(&self, block: Block) -> Block {
        self.parent[block]
    }

    /// Whether every path to `b` goes through `a`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (start, size) = self.span[a];
        self.span[b].0.wrapping_sub(start) < size
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut a: Block, b: Block) -> Block {
        while a != Block::ENTRY && !self.dominates(a, b) {
            a = self.parent(a);
        }
        a
    }
}

fn parents_by_position(cfg: &Cfg) -> Vec<u32> {
    const UNKNOWN: u32 = u32::MAX;
    let mut parents = vec![UNKNOWN; cfg.order.len()];
    parents[0] = 0;
    // What one block's search has climbed through lies under its result so far, so no climb repeats.
    let (mut climbed, mut search) = (vec![0; parents.len()], 0_u32);
    // Without a cycle, one sweep meets each block after all its predecessors, and is right.
    let (mut changed, mut has_cycle) = (true, false);
    while std::mem::take(&mut changed) {
        for (position, &block) in cfg.order.iter().enumerate().skip(1) {
            search += 1;
            let mut parent = UNKNOWN;
            for &predecessor in cfg.predecessors(block).iter().rev() {
                let mut other = cfg.position(predecessor);
                if parents[other as usize] == UNKNOWN {
                    has_cycle = true;
                    continue;
                }
                parent = if parent == UNKNOWN { other } else { parent };
                while parent != other && climbed[other as usize] != search {
                    let lower = if parent > other { &mut parent } else { &mut other };
                    climbed[*lower as usize] = search;
                    *lower = parents[*lower as usize];
                }
            }
            changed |= std::mem::replace(&mut parents[position], parent) != parent;
        }
        changed &= has_cycle;
    }
    parents
}
