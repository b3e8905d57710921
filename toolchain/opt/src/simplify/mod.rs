//! Constant propagation, algebra, value ranges and value numbering, in one walk of the dominator tree.
//!
//! Each instruction is offered to the rules in this folder. A rule answers with a value, which it may
//! build with [`Simplifier::emit`]; what it builds meets the rules in turn. An instruction that no rule
//! changes is looked up among those that dominate it. Branches that become certain are folded on the
//! way, so a constant reaches as far as it can in one run.

mod addresses;
mod arithmetic;
mod casts;
mod comparisons;
mod effects;
mod knowledge;
mod phis;

use rustc_hash::FxHashMap;
use sd8516_ir::{
    BinaryOp, Block, CastOp, Cfg, Dominators, Flags, Function, Id, Inst, Loc, Predicate, Table,
    Terminator, Type, Value, fold,
};

use crate::analysis::signs;
use crate::edit::Replacements;
use crate::manager::Context;
use knowledge::Knowledge;

/// How deeply rules may call on each other.
const MAX_DEPTH: u32 = 12;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut simplifier = Simplifier {
        uses: function.use_counts(),
        knowledge: Knowledge::new(function),
        never_negative: signs::never_negative(function, &cfg),
        visits: Table::filled(function.blocks.len(), Visit::Pending),
        known: FxHashMap::with_capacity_and_hasher(function.values.len() / 2, Default::default()),
        function,
        context,
        cfg: &cfg,
        dominators: &dominators,
        replacements: Replacements::default(),
        block: Block::ENTRY,
        insts: Vec::new(),
        loc: Loc::default(),
        depth: 0,
        changed: false,
        lost_edges: false,
    };
    dominators.preorder.iter().for_each(|&block| simplifier.visit(block));
    let Simplifier { replacements, changed, lost_edges, .. } = simplifier;
    if lost_edges {
        function.remove_unreachable_blocks();
    }
    // Everything but phis was rewritten as it was visited.
    for block in function.blocks.ids().filter(|_| !replacements.is_empty()) {
        function.edit_phis(block, |incoming| {
            incoming.iter_mut().for_each(|entry| entry.1 = replacements.get(entry.1))
        });
    }
    if !replacements.is_empty() {
        function.debug.map_values(|value| replacements.get(value));
    }
    changed || lost_edges
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Pending,
    Live,
    Dead,
}

struct Simplifier<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// Kept only roughly up to date: it decides what is worthwhile, never what is right.
    uses: Table<Value, u32>,
    knowledge: Knowledge,
    never_negative: Table<Value, bool>,
    visits: Table<Block, Visit>,
    /// The latest instruction to compute each expression, and its block.
    known: FxHashMap<Expression, (Value, Block)>,
    replacements: Replacements,
    block: Block,
    /// The current block's instructions so far.
    insts: Vec<Value>,
    loc: Loc,
    depth: u32,
    changed: bool,
    lost_edges: bool,
}

/// A pure instruction's operation, type and operands.
type Expression = (u64, u64);

fn expression(inst: &Inst, ty: Type) -> Expression {
    let none = Value(0);
    let (kind, op, a, b, c) = match *inst {
        Inst::Binary(op, a, b) if op.is_commutative() => (0, op as u64, a.min(b), a.max(b), none),
        Inst::Binary(op, a, b) => (0, op as u64, a, b, none),
        Inst::Unary(op, a) => (1, op as u64, a, none, none),
        Inst::Cast(op, a) => (2, op as u64, a, none, none),
        Inst::Compare(predicate, a, b) => (3, predicate as u64, a, b, none),
        Inst::FloatCompare(predicate, a, b) => (4, predicate as u64, a, b, none),
        Inst::Select(a, b, c) => (5, 0, a, b, c),
        Inst::PtrAdd(a, b) => (6, 0, a, b, none),
        _ => unreachable!("only pure instructions are numbered"),
    };
    (u64::from(a.0) << 32 | u64::from(b.0), u64::from(c.0) << 32 | kind << 16 | op << 8 | ty as u64)
}

impl Simplifier<'_> {
    fn visit(&mut self, block: Block) {
        self.block = block;
        let may_enter = |&source: &Block| {
            !self.dominators.dominates(block, source) && self.is_live_edge(source)
        };
        let parent_is_dead = self.visits[self.dominators.parent(block)] == Visit::Dead;
        if block != Block::ENTRY
            && (parent_is_dead || !self.cfg.predecessors(block).iter().any(may_enter))
        {
            self.visits[block] = Visit::Dead;
            return;
        }
        self.enter_scope();
        let mut insts = std::mem::take(&mut self.function[block].insts);
        let phi_count =
            insts.iter().take_while(|&&value| self.function.inst(value).is_phi()).count();
        insts[..phi_count].iter().for_each(|&phi| self.phi(phi));
        let mut returns = true;
        for &value in &insts[phi_count..] {
            self.instruction(value);
            returns = !self.never_returns(value);
            if !returns {
                break;
            }
        }
        self.loc = self.function[block].loc;
        if returns {
            self.terminator();
        } else {
            self.changed |= insts.last() != self.insts.last();
            self.lost_edges |=
                std::mem::take(&mut self.function[block].terminator) != Terminator::Unreachable;
        }
        insts.clear();
        self.function[block].insts = std::mem::replace(&mut self.insts, insts);
        self.visits[block] = Visit::Live;
    }

    /// Whether control may still come to the current block from one of its predecessors.
    fn is_live_edge(&self, source: Block) -> bool {
        match (self.visits[source], &self.function[source].terminator) {
            (Visit::Dead, _) | (Visit::Live, Terminator::Unreachable) => false,
            (Visit::Live, Terminator::Jump(target)) => *target == self.block,
            _ => true,
        }
    }

    fn instruction(&mut self, value: Value) {
        let node = &mut self.function.values[value];
        node.inst.map_operands(|operand| self.replacements.get(operand));
        self.loc = node.loc;
        let (ty, flags) = (node.ty, node.flags);
        let result = if node.inst.is_pure() {
            let inst = node.inst.clone();
            self.simplified(inst, ty, flags, Some(value))
        } else {
            self.effect(value)
        };
        if result != value {
            self.replace(value, result);
        }
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.uses.resize(self.function.values.len(), 0);
        self.uses[new] += self.uses[old];
        self.replacements.set(old, new);
        self.changed = true;
    }

    /// The value of a pure instruction: something simpler, an earlier equal, or else itself.
    fn emit(&mut self, inst: Inst, ty: Type, flags: Flags) -> Value {
        self.simplified(inst, ty, flags, None)
    }

    fn simplified(&mut self, inst: Inst, ty: Type, flags: Flags, original: Option<Value>) -> Value {
        if let Some(bits) = fold::inst(self.function, &inst, ty) {
            return self.constant(ty, bits);
        }
        let (range, flags) = self.range_of(&inst, ty, flags);
        if let Some(bits) = range.as_constant().filter(|_| !ty.is_float()) {
            return self.constant(ty, bits);
        }
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            let simpler = self.apply_rules(&inst, ty, flags);
            self.depth -= 1;
            if let Some(simpler) = simpler {
                return simpler;
            }
        }
        let key = expression(&inst, ty);
        if let Some(&(earlier, home)) = self.known.get(&key)
            && self.dominators.dominates(home, self.block)
        {
            // Ranges were drawn from the earlier one's promises, so it stands in only if they hold
            // here too. No range is drawn from those of an address.
            if ty == Type::Ptr {
                self.function[earlier].flags &= flags;
            }
            if flags.contains(self.function[earlier].flags) {
                return earlier;
            }
        }
        let value = original.unwrap_or_else(|| self.function.add_inst(inst, ty, flags, self.loc));
        self.function[value].flags = flags;
        self.known.insert(key, (value, self.block));
        self.knowledge.define(value, range);
        self.insts.push(value);
        value
    }

    fn apply_rules(&mut self, inst: &Inst, ty: Type, flags: Flags) -> Option<Value> {
        if let Some(settled) = self.with_known_operands(inst) {
            return Some(self.emit(settled, ty, flags));
        }
        match *inst {
            Inst::Binary(op, a, b) => self.binary_rules(op, ty, a, b, flags),
            Inst::Unary(op, a) => self.unary_rules(op, a),
            Inst::Cast(op, a) => self.cast_rules(op, a, ty),
            Inst::Compare(predicate, a, b) => self.compare_rules(predicate, a, b),
            Inst::FloatCompare(predicate, a, b) => self.float_compare_rules(predicate, a, b),
            Inst::Select(condition, a, b) => self.select_rules(condition, a, b),
            Inst::PtrAdd(base, offset) => self.address_rules(base, offset, flags),
            _ => None,
        }
    }

    /// The instruction with constants for operands that are undefined, or can have only one value here.
    fn with_known_operands(&mut self, inst: &Inst) -> Option<Inst> {
        let mut settled = None;
        // A select with an undefined arm has a better rule of its own.
        let is_arm = |operand| matches!(*inst, Inst::Select(condition, ..) if condition != operand);
        inst.for_each_operand(|operand| match self.function.inst(operand) {
            Inst::Const(_) => {}
            Inst::Undef if !is_arm(operand) => settled = Some((operand, 0)),
            _ => settled = settled.or(self.knowledge.constant(operand).map(|bits| (operand, bits))),
        });
        let (old, bits) = settled?;
        let (new, mut inst) = (self.constant(self.ty(old), bits), inst.clone());
        inst.map_operands(|operand| if operand == old { new } else { operand });
        Some(inst)
    }

    fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.function.as_const(value)
    }

    fn has(&self, value: Value, flags: Flags) -> bool {
        self.function[value].flags.contains(flags)
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.uses.get(value.index()).is_none_or(|&count| count <= 1)
    }

    fn as_binary(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        if let Inst::Binary(op, a, b) = *self.function.inst(value) {
            Some((op, a, b))
        } else {
            None
        }
    }

    /// `value` as `x OP constant`.
    fn as_binary_const(&self, value: Value) -> Option<(BinaryOp, Value, u64)> {
        self.as_binary(value).and_then(|(op, a, b)| Some((op, a, self.bits(b)?)))
    }

    /// `value` as an extension of something narrower, and whether it is by sign.
    fn as_extension(&self, value: Value) -> Option<(Value, bool)> {
        match *self.function.inst(value) {
            Inst::Cast(op @ (CastOp::ZExt | CastOp::SExt), source) => {
                Some((source, op == CastOp::SExt))
            }
            _ => None,
        }
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Inst::Binary(op, a, b), self.ty(a), Flags::empty())
    }

    fn binary_const(&mut self, op: BinaryOp, a: Value, bits: u64, flags: Flags) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.emit(Inst::Binary(op, a, b), self.ty(a), flags)
    }

    fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.ty(value) == to {
            value
        } else {
            self.emit(Inst::Cast(op, value), to, Flags::empty())
        }
    }

    fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if to < self.ty(value) { CastOp::Trunc } else { extend }, value, to)
    }

    fn compare(&mut self, predicate: Predicate, a: Value, b: Value) -> Value {
        self.emit(Inst::Compare(predicate, a, b), Type::I1, Flags::empty())
    }

    fn compare_const(&mut self, predicate: Predicate, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.compare(predicate, a, b)
    }

    fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.emit(Inst::Select(condition, a, b), self.ty(a), Flags::empty())
    }

    fn not(&mut self, value: Value) -> Value {
        self.binary_const(BinaryOp::Xor, value, u64::MAX, Flags::empty())
    }
}
