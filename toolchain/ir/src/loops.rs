//! Natural loops and their nesting. A cycle with more than one way in is not a loop.

use crate::{Block, Cfg, Dominators, LoopId, Table};

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
    /// Its blocks' range in `Loops::blocks`.
    start: u32,
    len: u32,
}

#[derive(Clone, Debug)]
pub struct Loops {
    /// Each loop comes before those that contain it.
    pub loops: Table<LoopId, Loop>,
    innermost: Table<Block, Option<LoopId>>,
    blocks: Vec<Block>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut loops: Table<LoopId, Loop> = Table::default();
        let mut innermost = Table::filled(cfg.block_count(), None);
        // For each loop, some loop around it; following these finds the outermost one so far.
        let mut outer: Table<LoopId, LoopId> = Table::default();
        let mut stack = Vec::new();
        for &header in cfg.order.iter().rev() {
            stack.extend(
                cfg.predecessors(header)
                    .iter()
                    .filter(|&&latch| dominators.dominates(header, latch)),
            );
            if stack.is_empty() {
                continue;
            }
            let id = loops.push(Loop {
                header,
                parent: None,
                depth: 1,
                is_innermost: true,
                start: 0,
                len: 1,
            });
            outer.push(id);
            innermost[header] = Some(id);
            while let Some(block) = stack.pop() {
                let Some(mut inner) = innermost[block] else {
                    innermost[block] = Some(id);
                    loops[id].len += 1;
                    stack.extend(cfg.predecessors(block));
                    continue;
                };
                while outer[inner] != inner {
                    inner = std::mem::replace(&mut outer[inner], id);
                }
                if inner != id {
                    (outer[inner], loops[inner].parent, loops[id].is_innermost) =
                        (id, Some(id), false);
                    loops[id].len += loops[inner].len;
                    stack.extend(cfg.predecessors(loops[inner].header));
                }
            }
        }
        let blocks = lay_out(cfg, &mut loops, &innermost);
        Loops { loops, innermost, blocks }
    }

    /// The innermost loop around a block. Blocks made since the analysis are in none.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<LoopId> {
        self.innermost.get(block.0 as usize).copied().flatten()
    }

    /// How many loops are around a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |id| self.loops[id].depth)
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        let outer = &self.loops[id];
        self.loop_of(block)
            .is_some_and(|inner| self.loops[inner].start.wrapping_sub(outer.start) < outer.len)
    }

    /// A loop's blocks, those of inner loops included. Each comes after those that dominate it.
    pub fn blocks(&self, id: LoopId) -> &[Block] {
        &self.blocks[self.loops[id].start as usize..][..self.loops[id].len as usize]
    }
}

/// Lists the blocks so that those of each loop are together, and sets each loop's start and depth.
fn lay_out(
    cfg: &Cfg,
    loops: &mut Table<LoopId, Loop>,
    innermost: &Table<Block, Option<LoopId>>,
) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut next: Table<LoopId, u32> = Table::filled(loops.len(), 0);
    for &block in &cfg.order {
        let Some(id) = innermost[block] else { continue };
        if loops[id].header == block {
            let len = loops[id].len;
            if let Some(parent) = loops[id].parent {
                (loops[id].start, loops[id].depth) = (next[parent], loops[parent].depth + 1);
                next[parent] += len;
            } else {
                loops[id].start = blocks.len() as u32;
                blocks.resize(blocks.len() + len as usize, block);
            }
            next[id] = loops[id].start;
        }
        blocks[next[id] as usize] = block;
        next[id] += 1;
    }
    blocks
}
