//! Rewrites late uses of a loop variable in terms of its next value.
//!
//! If `i` is still wanted after `next = i + 1`, the two need a register each and a move on every trip. Reading `next - 1`
//! there instead is free in an address, a sum or a test for equality, and costs one instruction on a way out of the loop.

use rustc_hash::FxHashMap;
use sd8516_isa::Op as MachineOp;

use crate::flow::Flow;
use crate::lir::{Block, Edge, Exit, Function, Id, Known, Node, Op};
use crate::template::Constant;

/// `next = old + step`, which some edge passes on.
struct Update {
    next: Id,
    step: u32,
    /// The moves saved if `old` dies here, less the instructions added.
    gain: f32,
    has_late_use: bool,
}

struct Rebaser<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    updates: FxHashMap<Id, Update>,
}

/// Returns whether blocks were added, which makes `flow` stale.
pub fn rebase(function: &mut Function, flow: &Flow) -> bool {
    let mut rebaser = Rebaser { updates: find_updates(function, flow), function, flow };
    if rebaser.updates.is_empty() {
        return false;
    }
    rebaser.count_costs();
    rebaser.updates.retain(|_, update| update.has_late_use && update.gain > 0.0);
    let count = rebaser.function.blocks.len();
    if !rebaser.updates.is_empty() {
        (0..count).for_each(|block| rebaser.rewrite_block(block));
    }
    function.blocks.len() > count
}

/// For each block parameter, the earliest update of it.
fn find_updates(function: &Function, flow: &Flow) -> FxHashMap<Id, Update> {
    let mut updates: FxHashMap<Id, Update> = FxHashMap::default();
    for (index, block) in function.blocks.iter().enumerate() {
        for (edge, weighted) in block.edges.iter().zip(flow.successors(index)) {
            for &next in &edge.arguments {
                let Some((old, step)) = function.binary(next, MachineOp::Add) else { continue };
                let (Op::Phi { .. }, Some(step)) = (&function[old].op, function.number(step))
                else {
                    continue;
                };
                let fresh = || Update { next, step, gain: 0.0, has_late_use: false };
                let update = updates.entry(old).or_insert_with(fresh);
                if function[next].block < function[update.next].block {
                    *update = fresh();
                }
                if update.next == next {
                    update.gain += weighted.frequency;
                }
            }
        }
    }
    updates
}

impl Rebaser<'_> {
    /// Whether a use of `old` in a block comes after its update for good. Others in the update's own block do not,
    /// as the update can move below them.
    fn is_late(&self, old: Id, block: usize, is_at_exit: bool) -> bool {
        let Some(update) = self.updates.get(&old) else { return false };
        let home = self.function[update.next].block as usize;
        if home == block { is_at_exit } else { self.flow.dominates(home, block) }
    }

    /// Whether the node is a comparison that only the branch just after it reads.
    fn is_final_test(&self, block: usize, id: Id) -> bool {
        let block = &self.function.blocks[block];
        matches!(block.exit, Exit::Branch(condition) if condition == id)
            && block.nodes.last() == Some(&id)
    }

    /// The constant beside the node's first argument, if a change in that argument can be made up for in it.
    fn adjustable(&self, node: &Node) -> Option<u32> {
        match node.op {
            Op::Binary(MachineOp::Add) => self.function.number(node.args[1]),
            Op::Compare(predicate, width)
                if predicate.is_equality()
                    && width == self.function[node.args[0]].class.width() =>
            {
                self.function.number(node.args[1])
            }
            _ => None,
        }
    }

    fn count_costs(&mut self) {
        let mut costs = Vec::new();
        for (index, block) in self.function.blocks.iter().enumerate() {
            let frequency = self.flow.frequency(index);
            for &id in &block.nodes {
                let node = &self.function[id];
                for (number, &arg) in node.args.iter().enumerate() {
                    if self.is_late(arg, index, self.is_final_test(index, id)) {
                        let is_free = number == 0
                            && (matches!(node.op, Op::Load { .. } | Op::Store { .. })
                                || self.adjustable(node).is_some());
                        costs.push((arg, if is_free { 0.0 } else { frequency }));
                    }
                }
            }
            let at_exit = block.exit_operands().into_iter().map(|operand| (operand, frequency));
            let edges = block.edges.iter().zip(self.flow.successors(index));
            let on_edges = edges.flat_map(|(edge, weighted)| {
                edge.arguments.iter().map(|&argument| (argument, weighted.frequency))
            });
            costs
                .extend(at_exit.chain(on_edges).filter(|&(old, _)| self.is_late(old, index, true)));
        }
        for (old, cost) in costs {
            self.updates.entry(old).and_modify(|update| {
                (update.gain, update.has_late_use) = (update.gain - cost * 1.01, true)
            });
        }
    }

    fn number_like(&mut self, like: Id, bits: u32) -> Id {
        let class = self.function[like].class;
        let op = Op::Constant(Constant::number(bits & class.mask()));
        self.function.add(Node {
            op,
            args: Default::default(),
            known: Known::nothing(class),
            ..self.function[like].clone()
        })
    }

    /// Computes `old` from its next value, at the end of a block.
    fn recompute(&mut self, old: Id, block: usize) -> Id {
        let Update { next, step, .. } = self.updates[&old];
        let args = [next, self.number_like(next, step.wrapping_neg())].into_iter().collect();
        let id =
            self.function.add(Node { args, block: block as u32, ..self.function[next].clone() });
        self.function.blocks[block].nodes.push(id);
        id
    }

    fn rewrite_node(&mut self, id: Id, block: usize, is_at_exit: bool) {
        for number in 0..self.function[id].args.len() {
            let old = self.function[id].args[number];
            if !self.is_late(old, block, is_at_exit) {
                continue;
            }
            let Update { next, step, .. } = self.updates[&old];
            let Some(constant) = self.adjustable(&self.function[id]) else {
                self.function.nodes[id.index()].args[number] = self.recompute(old, block);
                continue;
            };
            let is_sum = matches!(self.function[id].op, Op::Binary(_));
            let adjusted = self.number_like(
                next,
                if is_sum { constant.wrapping_sub(step) } else { constant.wrapping_add(step) },
            );
            self.function.nodes[id.index()].args[..].copy_from_slice(&[next, adjusted]);
        }
    }

    fn rewrite_block(&mut self, block: usize) {
        let final_test = self.function.blocks[block]
            .nodes
            .last()
            .copied()
            .filter(|&id| self.is_final_test(block, id));
        for id in std::mem::take(&mut self.function.blocks[block].nodes) {
            self.rewrite_node(id, block, Some(id) == final_test);
            self.function.blocks[block].nodes.push(id);
        }
        let mut exit = std::mem::take(&mut self.function.blocks[block].exit);
        for operand in exit.operands_mut() {
            if self.is_late(*operand, block, true) {
                *operand = self.recompute(*operand, block);
            }
        }
        let mut edges = std::mem::take(&mut self.function.blocks[block].edges);
        for edge in &mut edges {
            if !edge.arguments.iter().any(|&argument| self.is_late(argument, block, true)) {
                continue;
            }
            let middle = self.function.blocks.len();
            self.function.blocks.push(Block {
                exit: Exit::Jump,
                loc: self.function.blocks[block].loc,
                ..Block::default()
            });
            let mut onward = std::mem::replace(
                edge,
                Edge { to: middle, arguments: Vec::new(), weight: edge.weight },
            );
            for argument in &mut onward.arguments {
                if self.is_late(*argument, block, true) {
                    *argument = self.recompute(*argument, middle);
                }
            }
            self.function.blocks[middle].edges.push(onward);
        }
        (self.function.blocks[block].exit, self.function.blocks[block].edges) = (exit, edges);
    }
}
