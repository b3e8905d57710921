//! Jump threading: where the way into a small block decides the way out, that way gets its own copy.

use rustc_hash::FxHashMap;
use sd8516_ir::{Block, Cfg, Function, Inst, Table, Terminator, Type, Value, fold};

use crate::Level;
use crate::analysis::cost;
use crate::analysis::range::Range;
use crate::edit::copy::split_off;
use crate::edit::ssa::Temporaries;
use crate::manager::Context;

/// Each round takes a constant through one more block.
const ROUNDS: usize = 4;
/// How far back from a terminator its operand is evaluated.
const MAX_DEPTH: u32 = 4;
const MAX_PREDECESSORS: usize = 256;

pub fn run(function: &mut Function, context: &Context) -> bool {
    // A compare and its branch cost 2, and vanish from the copy.
    let limit = if context.level == Level::O2 { 8 } else { 2 };
    (0..ROUNDS).take_while(|_| function.blocks.len() > 3 && round(function, limit)).count() > 0
}

fn round(function: &mut Function, limit: usize) -> bool {
    let cfg = Cfg::new(function);
    let mut plans: Vec<(Block, Option<Block>, Vec<Block>)> = Vec::new();
    let mut regions = Table::filled(function.blocks.len(), None);
    for &block in &cfg.order {
        let (sources, data) = (cfg.predecessors(block), &function[block]);
        let (Terminator::Branch(..) | Terminator::Switch(_), Some(operand), [_, .., last]) =
            (&data.terminator, data.terminator.operand(), sources)
        else {
            continue;
        };
        // A copy of a loop's header would give the loop a second way in.
        if cfg.position(*last) >= cfg.position(block)
            || sources.len() > MAX_PREDECESSORS
            || data.insts.len() > 32
        {
            continue;
        }
        let size =
            1 + data.insts.iter().map(|&value| cost::of_inst(function, value)).sum::<usize>();
        if size > limit || !cost::can_copy(function, block) {
            continue;
        }
        let mut groups: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
        for &source in sources {
            let edge = Edge { function, source, block };
            match (edge.range(operand, 0).as_constant(), &data.terminator) {
                (Some(bit), &Terminator::Branch(_, then, otherwise)) => {
                    groups.entry(if bit != 0 { then } else { otherwise }).or_default().push(source)
                }
                (Some(bits), Terminator::Switch(switch)) => {
                    groups
                        .entry(
                            switch
                                .cases
                                .iter()
                                .find(|case| case.0 == bits)
                                .map_or(switch.default, |case| case.1),
                        )
                        .or_default()
                        .push(source);
                }
                _ if size <= 2 && edge.brings_comparison(operand) => {
                    plans.push((block, None, vec![source]))
                }
                _ => continue,
            }
            regions[block] = Some(block);
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_unstable();
        plans.extend(groups.into_iter().map(|(target, sources)| (block, Some(target), sources)));
    }
    if plans.is_empty() {
        return false;
    }
    let temporaries = Temporaries::isolate(function, &regions);
    // Earlier blocks go first, so each plan finds its block's successors as they were.
    for (block, target, sources) in plans {
        split_off(function, block, &sources, target);
    }
    temporaries.restore(function);
    true
}

struct Edge<'a> {
    function: &'a Function,
    source: Block,
    block: Block,
}

impl Edge<'_> {
    /// What is known of a value in the block when it is entered by this edge.
    fn range(&self, value: Value, depth: u32) -> Range {
        let (node, deeper) = (&self.function[value], depth + 1);
        if !self.function[self.block].insts.contains(&value) {
            return self.range_before(value);
        }
        match node.inst {
            _ if depth >= MAX_DEPTH || node.ty.is_float() => None,
            Inst::Phi(_) => self
                .function
                .incoming(value, self.source)
                .map(|incoming| self.range_before(incoming)),
            Inst::Cast(op, a) => Some(self.range(a, deeper).cast(op, node.ty)),
            Inst::Binary(op, a, b) => {
                let (a, b) = (self.range(a, deeper), self.range(b, deeper));
                let folded = a
                    .as_constant()
                    .zip(b.as_constant())
                    .and_then(|(a, b)| fold::binary(op, node.ty, a, b));
                folded.map(|bits| Range::constant(node.ty, bits))
            }
            Inst::Compare(predicate, a, b) => self
                .range(a, deeper)
                .decide(predicate, &self.range(b, deeper))
                .map(|holds| Range::constant(Type::I1, holds.into())),
            _ => None,
        }
        .unwrap_or(Range::full(node.ty))
    }

    /// The same for a value from before the block, given the branch that the edge is part of.
    fn range_before(&self, value: Value) -> Range {
        let (function, ty) = (self.function, self.function.ty(value));
        let range = match *function.inst(value) {
            Inst::Const(bits) => return Range::constant(ty, bits),
            Inst::Slot(_) => Range::unsigned(ty, 1, ty.mask()),
            Inst::Cast(op, source) => Range::full(function.ty(source)).cast(op, ty),
            _ => Range::full(ty),
        };
        let Terminator::Branch(condition, then, otherwise) = function[self.source].terminator
        else {
            return range;
        };
        match *function.inst(condition) {
            _ if then == otherwise => range,
            _ if condition == value => Range::constant(ty, (then == self.block).into()),
            Inst::Compare(predicate, a, b)
                if a == value
                    && let Some(bits) = function.as_const(b) =>
            {
                range.given(
                    ty,
                    if then == self.block { predicate } else { predicate.inverse() },
                    Range::constant(ty, bits),
                )
            }
            _ => range,
        }
    }

    /// Whether the branch tests a truth value that the source has just computed. A copy can then
    /// branch on the flags, and need not make a 0 or a 1.
    fn brings_comparison(&self, condition: Value) -> bool {
        let function = self.function;
        let phi = match *function.inst(condition) {
            Inst::Compare(_, a, b) if function.as_const(b).is_some() => a,
            _ => condition,
        };
        let incoming = function
            .incoming(phi, self.source)
            .filter(|_| function[self.block].insts.contains(&phi));
        let is_truth = |value| {
            function.ty(value) == Type::I1
                || matches!(*function.inst(value), Inst::Cast(_, source) if function.ty(source) == Type::I1)
        };
        matches!(
            (&function[self.block].terminator, &function[self.source].terminator),
            (Terminator::Branch(..), Terminator::Jump(_))
        ) && incoming.is_some_and(is_truth)
    }
}
