//! Phis that choose nothing, and the ranges of those that do.

use sd8516_ir::{BinaryOp, Block, Flags, Inst, Predicate, Value};
use smallvec::SmallVec;

use super::{Simplifier, Visit};
use crate::analysis::range::Range;
use crate::analysis::signs;

/// How many of a block's earlier phis are searched for an equal one.
const MAX_TWINS: usize = 16;

impl Simplifier<'_> {
    pub(super) fn phi(&mut self, phi: Value) {
        self.function.values[phi].inst.map_operands(|operand| self.replacements.get(operand));
        let Inst::Phi(incoming) = self.function.inst(phi) else { return };
        let live: SmallVec<[(Block, Value); 4]> = incoming
            .iter()
            .copied()
            .filter(|entry| entry.1 != phi && self.is_live_edge(entry.0))
            .collect();
        if let Some(same) = self.only_value(&live).or_else(|| self.twin(phi)) {
            return self.replace(phi, same);
        }
        let ranges = live.iter().map(|&(source, value)| self.range_on_edge(source, value));
        let range = self.counter_range(phi, &live).or_else(|| ranges.reduce(Range::union));
        let (ty, mut range) = (self.ty(phi), range.unwrap_or(Range::full(self.ty(phi))));
        if self.never_negative.get(phi.0 as usize) == Some(&true) {
            range = range.given(ty, Predicate::Sge, Range::constant(ty, 0));
        }
        self.knowledge.define(phi, range);
        self.insts.push(phi);
    }

    fn only_value(&self, live: &[(Block, Value)]) -> Option<Value> {
        let is_undefined = |value| *self.function.inst(value) == Inst::Undef;
        let &(_, value) = live.iter().find(|entry| !is_undefined(entry.1)).or(live.first())?;
        // An instruction can stand in for an undefined entry only if it dominates that edge too.
        let agrees = |entry: &(Block, Value)| {
            entry.1 == value || (is_undefined(entry.1) && self.function.inst(value).is_leaf())
        };
        let was_visited = live.iter().any(|entry| self.visits[entry.0] == Visit::Live);
        (was_visited && live.iter().all(agrees)).then_some(value)
    }

    /// An earlier phi of this block that always has the same value, such as a second counter.
    fn twin(&self, phi: Value) -> Option<Value> {
        let Inst::Phi(ours) = self.function.inst(phi) else { return None };
        self.insts.iter().rev().take(MAX_TWINS).copied().find(|&other| {
            let Inst::Phi(theirs) = self.function.inst(other) else { return false };
            let in_step =
                |a: Value, b: Value| match (self.as_binary_const(a), self.as_binary_const(b)) {
                    (Some((BinaryOp::Add, x, m)), Some((BinaryOp::Add, y, n))) => {
                        (x, y, m) == (phi, other, n) && self.has(a, self.function[b].flags)
                    }
                    _ => false,
                };
            let agree = |(a, b): (&(Block, Value), &(Block, Value))| {
                a.0 == b.0 && (a.1 == b.1 || in_step(a.1, b.1))
            };
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(agree)
        })
    }

    fn range_on_edge(&self, source: Block, value: Value) -> Range {
        let ty = self.ty(value);
        let range = match (self.visits[source], self.function.inst(value)) {
            // The loop's body is still to come, but these need nothing from it.
            (
                Visit::Pending,
                inst @ (Inst::Cast(..)
                | Inst::Binary(BinaryOp::And | BinaryOp::URem | BinaryOp::LShr, ..)),
            ) => self.range_of(inst, ty, Flags::empty()).0,
            _ => self.range(value),
        };
        let test = self
            .edge_condition(source)
            .and_then(|(condition, holds)| self.test_of(value, condition, holds));
        test.map_or(range, |(predicate, other)| range.given(ty, predicate, self.range(other)))
    }

    /// The range of a phi that every way round its loop moves by constants of one sign.
    fn counter_range(&self, phi: Value, live: &[(Block, Value)]) -> Option<Range> {
        let ty = self.ty(phi);
        let (entries, latches): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) =
            live.iter().copied().partition(|entry| self.visits[entry.0] == Visit::Live);
        latches.first()?;
        let start = entries
            .iter()
            .map(|&(source, value)| self.range_on_edge(source, value))
            .reduce(Range::union)?;
        let (mut min, mut max) = (start.min, start.max);
        let mut steps = SmallVec::<[_; 2]>::new();
        for &(source, next) in &latches {
            let Some((BinaryOp::Add, stepped, step)) = self.as_binary_const(next) else {
                return None;
            };
            let step = (stepped == phi).then_some(ty.signed(step))?;
            let mut reach = self.range_on_edge(source, next);
            // Single steps cannot pass over a value that ends the loop.
            let test = self
                .edge_condition(source)
                .and_then(|(condition, holds)| self.test_of(next, condition, holds));
            if let (Some((Predicate::Ne, end)), 1 | -1, 1) = (test, step, latches.len())
                && let Some(end) = self.bits(end).map(|bits| Range::constant(ty, bits))
                && let toward = (if step > 0 { Predicate::Slt } else { Predicate::Sgt })
                && start.decide(toward, &end) == Some(true)
            {
                reach = reach.given(ty, toward, end);
            }
            if step > 0 {
                max = max.max(reach.max)
            } else {
                min = min.min(reach.min)
            }
            steps.push((next, step));
        }
        let limits = Range::full(ty);
        let cannot_wrap = |&(next, step): &(Value, i64)| {
            let furthest = i128::from(if step > 0 { max } else { min }) + i128::from(step);
            (self.has(next, Flags::NSW) && !signs::starts_near_limit(ty, start.min))
                || (limits.min.into()..=limits.max.into()).contains(&furthest)
        };
        steps.iter().all(cannot_wrap).then(|| Range::signed(ty, min, max))
    }
}
