//! Block layout: which blocks there are, and which falls into which.

use rustc_hash::FxHashMap;

use super::code::{Block, Code, Exit, Sight, Step};
use crate::Goal;

/// The bytes of a short jump.
const JUMP_BYTES: usize = 2;
/// A block runs rarely if it runs less often than this for each call.
const RARE: f32 = 0.002;
/// A jump in a loop is replaced by a copy of its target if that has at most this many instructions.
const LONGEST_COPY: usize = 3;
/// How many other blocks to try when looking for a common tail.
const TAIL_CANDIDATES: usize = 16;

/// Sends edges past empty blocks.
pub fn skip_empty_blocks(code: &mut Code) {
    let mut destinations: Vec<_> = (0..code.blocks.len()).collect();
    for (index, block) in code.blocks.iter().enumerate().rev() {
        if let (Exit::Jump(target), true) = (&block.exit, block.steps.is_empty()) {
            destinations[index] = destinations[*target];
        }
    }
    for block in &mut code.blocks {
        block.exit.map_targets(|target| destinations[target]);
        if let Exit::Branch(_, then, otherwise) = block.exit
            && then == otherwise
        {
            block.exit = Exit::Jump(then);
        }
    }
}

/// Appends each block to its predecessor, if they have only each other.
pub fn join_blocks(code: &mut Code) {
    let entries = code.entry_counts();
    for index in (0..code.blocks.len()).filter(|&index| entries[index] > 0) {
        while let Exit::Jump(next) = code.blocks[index].exit
            && entries[next] == 1
            && next > index
        {
            let next = std::mem::take(&mut code.blocks[next]);
            code.blocks[index].append(next);
        }
    }
}

/// Lets blocks that end alike share their ending. For speed, only where that adds no jump and hides no call's line.
pub fn merge_tails(code: &mut Code, goal: Goal) {
    let entries = code.entry_counts();
    let mut by_ending: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for index in (1..entries.len()).rev().filter(|&index| entries[index] > 0) {
        let block = &code.blocks[index];
        let Some(last) =
            block.steps.last().filter(|_| matches!(block.exit, Exit::None | Exit::Jump(_)))
        else {
            continue;
        };
        let earlier =
            by_ending.entry((block.exit.clone(), last.instruction, last.symbols)).or_default();
        let shared = |other: usize| {
            let is_shareable = |step: &Step| {
                step.text.is_none() && (goal == Goal::Size || step.op() != sd8516_isa::Op::Call)
            };
            let pairs = block.steps.iter().rev().zip(code.blocks[other].steps.iter().rev());
            pairs.take_while(|(a, b)| a.same_code(b) && is_shareable(a)).count()
        };
        let best =
            earlier.iter().rev().take(TAIL_CANDIDATES).map(|&other| (shared(other), other)).max();
        let Some((count, other)) = best.filter(|&(count, other)| {
            let is_whole = count == block.steps.len();
            let bytes: usize =
                block.steps[block.steps.len() - count..].iter().map(Step::length).sum();
            match goal {
                Goal::Size => is_whole || bytes > JUMP_BYTES,
                _ => {
                    is_whole
                        && count == code.blocks[other].steps.len()
                        && block.exit == Exit::None
                        && block.frequency < 0.2
                }
            }
        }) else {
            earlier.push(index);
            continue;
        };
        let mut tail = other;
        let kept = code.blocks[other].steps.len() - count;
        // The shared steps now stand for two places in the source.
        let shared = &mut code.blocks[other];
        shared.steps[kept..].iter_mut().for_each(|step| step.sight = Sight::default());
        shared.sight = Sight::default();
        if kept > 0 {
            tail = code.blocks.len();
            let head = &mut code.blocks[other];
            let (steps, exit) =
                (head.steps.split_off(kept), std::mem::replace(&mut head.exit, Exit::Jump(tail)));
            let split = Block {
                steps,
                exit,
                loc: head.loc,
                sight: head.sight,
                frequency: head.frequency,
                probability: 1.0,
            };
            code.blocks.push(split);
            earlier.retain(|&candidate| candidate != other);
            earlier.push(tail);
        }
        let block = &mut code.blocks[index];
        block.steps.truncate(block.steps.len() - count);
        (block.exit, block.sight) = (Exit::Jump(tail), Sight::default());
    }
}

/// The reachable blocks in the order to write them: chains along the most frequent edges (Pettis and Hansen).
pub fn order(code: &Code, goal: Goal) -> Vec<usize> {
    let entries = code.entry_counts();
    let mut edges = Vec::new();
    for (from, block) in code.blocks.iter().enumerate().filter(|&(index, _)| entries[index] > 0) {
        let frequency = if goal == Goal::Speed { block.frequency } else { 1.0 };
        match block.exit {
            Exit::None => {}
            // Falling through saves a whole jump here, but only the cycle of a taken branch below.
            Exit::Jump(to) | Exit::Table(_, _, to) => edges.push((frequency * 1.5, from, to)),
            Exit::Branch(_, then, otherwise) => {
                for (to, probability) in
                    [(then, block.probability), (otherwise, 1.0 - block.probability)]
                {
                    if to > from {
                        edges.push((frequency * probability, from, to));
                    }
                }
            }
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    let count = code.blocks.len();
    let (mut next, mut has_previous) = (vec![None; count], vec![false; count]);
    // For the first and the last block of each chain, the block at its other end.
    let mut other_end: Vec<_> = (0..count).collect();
    for (_, from, to) in edges {
        if next[from].is_none() && !has_previous[to] && to != 0 && other_end[from] != to {
            (next[from], has_previous[to]) = (Some(to), true);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let chain = |first| std::iter::successors(Some(first), |&block| next[block]);
    let mut firsts: Vec<_> =
        (0..count).filter(|&block| entries[block] > 0 && !has_previous[block]).collect();
    firsts.sort_by_cached_key(|&first| {
        (
            goal == Goal::Speed && chain(first).all(|block| code.blocks[block].frequency < RARE),
            chain(first).min(),
        )
    });
    firsts.into_iter().flat_map(chain).collect()
}

/// Replaces a jump to a short block that ends in a return, or in a loop's lopsided test, by a copy of it.
pub fn copy_short_targets(code: &mut Code, order: &[usize]) {
    for (position, &index) in order.iter().enumerate() {
        let Exit::Jump(target) = code.blocks[index].exit else { continue };
        let (frequency, block) = (code.blocks[index].frequency, &code.blocks[target]);
        let is_worthwhile = match block.exit {
            Exit::None => frequency > 0.05,
            Exit::Branch(..) => frequency > 1.0 && !(0.2..0.8).contains(&block.probability),
            _ => false,
        };
        let is_short =
            block.steps.len() <= LONGEST_COPY && block.steps.iter().all(|step| step.text.is_none());
        if is_worthwhile && is_short && order.get(position + 1) != Some(&target) {
            let copy = block.clone();
            code.blocks[index].append(copy);
        }
    }
}
