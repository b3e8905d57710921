//! Terminators and the edges that leave them.

use sd8516_ir::{self as ir, CastOp, Id as _, Inst, Predicate, Terminator, Value};
use sd8516_isa::Op as MachineOp;

use super::Legaliser;
use crate::lir::{Edge, Exit, Id, Op};
use crate::{Goal, abi};

/// An equality is taken to hold this often, for each time that it does not.
const EQUAL: f32 = 0.5;
/// A block that returns after this many cheap instructions is copied to each way in.
const LONGEST_RETURN: i32 = 2;
/// A condition made of more tests than 2 to this power is computed, not branched on.
const DEEPEST_CONDITION: u32 = 4;

impl Legaliser<'_, '_> {
    pub(super) fn terminator(&mut self, block: ir::Block) {
        match self.source[block].terminator {
            Terminator::Unreachable => self.build.finish(Exit::Unreachable, Vec::new()),
            Terminator::Return(value) => self.return_from(block, value),
            Terminator::Jump(target) => self.jump(block, target),
            Terminator::Branch(_, then, otherwise) if then == otherwise => self.jump(block, then),
            Terminator::Branch(condition, then, otherwise) => {
                let (then, otherwise) = (self.edge(block, then), self.edge(block, otherwise));
                self.branch_on(condition, then, otherwise, 0);
            }
            Terminator::Switch(ref switch) => self.switch(block, switch),
        }
    }

    /// Whether a block does little but return.
    fn is_short_return(&self, block: ir::Block) -> bool {
        let source = self.source;
        if self.goal == Goal::Debug || !matches!(source[block].terminator, Terminator::Return(_)) {
            return false;
        }
        let mut room = if self.goal == Goal::Speed { LONGEST_RETURN } else { 0 };
        source[block].insts[source.phis(block).len()..].iter().all(|&value| {
            match *source.inst(value) {
                Inst::Intrinsic(ir::Intrinsic::LifetimeEnd, _) => true,
                Inst::Binary(ir::BinaryOp::Add, ..)
                | Inst::PtrAdd(..)
                | Inst::Cast(CastOp::SExt | CastOp::ZExt | CastOp::Trunc, _) => {
                    room -= 1;
                    room >= 0
                }
                _ => false,
            }
        })
    }

    /// Ends the current block with a copy of a short return.
    ///
    /// That spares a jump, and lets early returns do without the prologue and calls become jumps.
    fn copy_return(&mut self, from: ir::Block, to: ir::Block) {
        let (source, phis) = (self.source, self.source.phis(to));
        let Terminator::Return(mut result) = source[to].terminator else { return };
        let own: Vec<_> = phis.iter().map(|&phi| self.values[phi]).collect();
        for (&phi, (_, value)) in phis.iter().zip(self.passed(from, to).to_vec()) {
            self.values[phi] = Some(self.parts(value));
            result = if result == Some(phi) { Some(value) } else { result };
        }
        for &value in &source[to].insts[phis.len()..] {
            self.values[value] = self.instruction(value).ok().flatten();
        }
        self.return_from(from, result);
        phis.iter().zip(own).for_each(|(&phi, parts)| self.values[phi] = parts);
    }

    fn passed(&self, from: ir::Block, to: ir::Block) -> &[(ir::Block, Value)] {
        let all = &self.phi_arguments[from];
        &all[all.partition_point(|entry| entry.0 < to)..all.partition_point(|entry| entry.0 <= to)]
    }

    fn jump(&mut self, from: ir::Block, to: ir::Block) {
        if self.is_short_return(to) {
            return self.copy_return(from, to);
        }
        let edge = self.edge(from, to);
        self.build.finish(Exit::Jump, vec![edge]);
    }

    pub(super) fn edge(&mut self, from: ir::Block, to: ir::Block) -> Edge {
        let mut edge = Edge { to: to.index(), arguments: Vec::new(), weight: 1.0 };
        if self.is_short_return(to) {
            let current = self.build.block;
            edge.to = self.build.add_block();
            self.build.block = edge.to;
            self.copy_return(from, to);
            self.build.block = current;
            return edge;
        }
        for (_, value) in self.passed(from, to).to_vec() {
            let count = abi::classes(self.source.ty(value)).len();
            edge.arguments.extend(&self.parts(value)[..count]);
        }
        edge
    }

    /// Branches on each test of an `and` or `or` in turn, which is shorter than combining their results.
    fn branch_on(&mut self, condition: Value, then: Edge, otherwise: Edge, depth: u32) {
        let source = self.source;
        let tests = match *source.inst(condition) {
            Inst::Binary(ir::BinaryOp::And, a, b) => Some((a, b, true)),
            Inst::Binary(ir::BinaryOp::Or, a, b) => Some((a, b, false)),
            Inst::Select(a, b, c) if source.as_const(c) == Some(0) => Some((a, b, true)),
            Inst::Select(a, b, c) if source.as_const(b) == Some(1) => Some((a, c, false)),
            _ => None,
        };
        match tests.filter(|_| self.use_counts[condition] == 1 && depth < DEEPEST_CONDITION) {
            Some((first, second, both)) => {
                let middle = self.new_edge();
                match both {
                    true => self.branch_on(first, middle.clone(), otherwise.clone(), depth + 1),
                    false => self.branch_on(first, then.clone(), middle.clone(), depth + 1),
                }
                self.build.block = middle.to;
                self.branch_on(second, then, otherwise, depth + 1);
            }
            None => {
                let condition = self.low(condition);
                self.guessed_branch(condition, then, otherwise);
            }
        }
    }

    fn guessed_branch(&mut self, condition: Id, mut then: Edge, mut otherwise: Edge) {
        let function = &self.build.function;
        if let Some((inverse, one)) = function.binary(condition, MachineOp::Xor)
            && function.number(one) == Some(1)
        {
            return self.branch(inverse, otherwise, then);
        }
        if let Op::Compare(predicate, _) = function[condition].op {
            match (predicate, self.build.is_zero(function[condition].args[1])) {
                (Predicate::Eq, _) | (Predicate::Slt | Predicate::Sle, true) => {
                    then.weight *= EQUAL
                }
                (Predicate::Ne, _) | (Predicate::Sge | Predicate::Sgt, true) => {
                    otherwise.weight *= EQUAL
                }
                _ => {}
            }
        }
        self.branch(condition, then, otherwise);
    }

    /// An edge to a new block.
    pub(super) fn new_edge(&mut self) -> Edge {
        Edge { to: self.build.add_block(), arguments: Vec::new(), weight: 1.0 }
    }

    pub(super) fn branch(&mut self, condition: Id, then: Edge, otherwise: Edge) {
        match self.build.function.number(condition) {
            Some(0) => self.build.finish(Exit::Jump, vec![otherwise]),
            None if then.to != otherwise.to => {
                self.build.finish(Exit::Branch(condition), vec![then, otherwise])
            }
            _ => self.build.finish(Exit::Jump, vec![then]),
        }
    }
}
