//! What is known of values at the point that the walk has reached: from how each is computed, and
//! from the branches that led here.

use rustc_hash::FxHashMap;
use sd8516_ir::{
    BinaryOp, Block, CastOp, Flags, Function, Id, Inst, Linkage, Predicate, Terminator, Type,
    UnaryOp, Value,
};

use super::Simplifier;
use crate::analysis::range::Range;

/// A set of the five ways in which two numbers can compare: equal, or less or greater when read as
/// signed together with less or greater when read as unsigned.
type Outcomes = u8;

fn outcomes(predicate: Predicate) -> Outcomes {
    const EQUAL: u8 = 0b10000;
    match predicate {
        Predicate::Eq => EQUAL,
        Predicate::Ult => 0b0101,
        Predicate::Ugt => 0b1010,
        Predicate::Slt => 0b0011,
        Predicate::Sgt => 0b1100,
        other => 0b11111 ^ outcomes(other.inverse()),
    }
}

enum Undo {
    Range(Value, u32),
    Relation((Value, Value), Outcomes),
}

pub(super) struct Knowledge {
    /// For each value, 0 or one more than an index into `ranges`.
    places: Vec<u32>,
    ranges: Vec<Range>,
    /// The outcomes that are ruled out.
    relations: FxHashMap<(Value, Value), Outcomes>,
    undo: Vec<Undo>,
    /// The blocks that dominate the current one, each with the length of `undo` before it.
    scopes: Vec<(Block, usize)>,
}

impl Knowledge {
    pub fn new(function: &Function) -> Self {
        let (places, ranges) =
            (vec![0; function.values.len()], Vec::with_capacity(function.values.len()));
        Knowledge {
            places,
            ranges,
            relations: FxHashMap::default(),
            undo: Vec::new(),
            scopes: Vec::new(),
        }
    }

    fn get(&self, value: Value) -> Option<&Range> {
        self.ranges.get(self.places.get(value.index())?.checked_sub(1)? as usize)
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        self.get(value)?.as_constant()
    }

    /// Returns the place of the range that it replaces.
    pub fn define(&mut self, value: Value, range: Range) -> u32 {
        if self.places.len() <= value.index() {
            self.places.resize(value.index() + 16, 0);
        }
        self.ranges.push(range);
        std::mem::replace(&mut self.places[value.index()], self.ranges.len() as u32)
    }

    fn refine(&mut self, value: Value, range: Range) {
        let old = self.define(value, range);
        self.undo.push(Undo::Range(value, old));
    }
}

/// A comparison with its operands in one order.
fn ordered(predicate: Predicate, a: Value, b: Value) -> ((Value, Value), Outcomes) {
    if a <= b { ((a, b), outcomes(predicate)) } else { ((b, a), outcomes(predicate.swapped())) }
}

impl Simplifier<'_> {
    pub(super) fn range(&self, value: Value) -> Range {
        let node = &self.function[value];
        match node.inst {
            Inst::Const(bits) => Range::constant(node.ty, bits),
            Inst::Symbol(id, 0..) if self.context.module[id].linkage != Linkage::Weak => {
                Range::unsigned(Type::Ptr, 1, Type::Ptr.mask())
            }
            Inst::Slot(_) => Range::unsigned(Type::Ptr, 1, Type::Ptr.mask()),
            _ => self.knowledge.get(value).copied().unwrap_or_else(|| Range::full(node.ty)),
        }
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.range(value).min >= 0
    }

    /// The range of a pure instruction, and its flags with whatever can be proved added.
    pub(super) fn range_of(&self, inst: &Inst, ty: Type, flags: Flags) -> (Range, Flags) {
        let range = match *inst {
            _ if ty.is_float() => Range::full(ty),
            Inst::Binary(op, a, b) => {
                return Range::binary(op, ty, self.range(a), self.range(b), flags);
            }
            Inst::Cast(op, a) => {
                let source = self.range(a);
                let proved = if op == CastOp::ZExt && source.min >= 0 {
                    Flags::NON_NEGATIVE
                } else {
                    Flags::empty()
                };
                return (source.cast(op, ty), flags | proved);
            }
            Inst::Unary(UnaryOp::Ctlz | UnaryOp::Cttz | UnaryOp::Ctpop, _) => {
                Range::unsigned(ty, 0, ty.bits().into())
            }
            Inst::Compare(predicate, a, b) => self
                .decide(predicate, a, b)
                .map_or(Range::full(ty), |holds| Range::constant(ty, holds.into())),
            Inst::Select(condition, a, b) => {
                self.range_if(a, condition, true).union(self.range_if(b, condition, false))
            }
            Inst::PtrAdd(base, _)
                if flags.contains(Flags::INBOUNDS)
                    && self.function.inst(base).is_leaf()
                    && self.bits(base).is_none() =>
            {
                Range::unsigned(ty, self.range(base).unsigned_min.min(1), ty.mask())
            }
            _ => Range::full(ty),
        };
        (range, flags)
    }

    fn decide(&self, predicate: Predicate, a: Value, b: Value) -> Option<bool> {
        let (pair, passing) = ordered(predicate, a, b);
        let ruled_out = if a == b {
            outcomes(Predicate::Ne)
        } else {
            self.knowledge.relations.get(&pair).copied().unwrap_or(0)
        };
        match (passing & !ruled_out, 0b11111 & !passing & !ruled_out) {
            (0, _) => Some(false),
            (_, 0) => Some(true),
            _ => self.range(a).decide(predicate, &self.range(b)),
        }
    }

    /// `condition == holds` as a comparison of `value` with something else.
    pub(super) fn test_of(
        &self,
        value: Value,
        condition: Value,
        holds: bool,
    ) -> Option<(Predicate, Value)> {
        let Inst::Compare(predicate, a, b) = *self.function.inst(condition) else { return None };
        let predicate = if holds { predicate } else { predicate.inverse() };
        let (a, b) = (self.replacements.get(a), self.replacements.get(b));
        if a == value {
            Some((predicate, b))
        } else {
            (b == value).then_some((predicate.swapped(), a))
        }
    }

    pub(super) fn range_if(&self, value: Value, condition: Value, holds: bool) -> Range {
        let range = self.range(value);
        self.test_of(value, condition, holds).map_or(range, |(predicate, other)| {
            range.given(self.ty(value), predicate, self.range(other))
        })
    }

    /// The condition of the branch from `source` to the current block, and its value on that edge.
    pub(super) fn edge_condition(&self, source: Block) -> Option<(Value, bool)> {
        match self.function[source].terminator {
            Terminator::Branch(condition, then, otherwise) if then != otherwise => {
                Some((condition, then == self.block))
            }
            _ => None,
        }
    }

    /// Forgets what held only in the blocks just left, and learns what holds in the current one.
    pub(super) fn enter_scope(&mut self) {
        let (knowledge, block) = (&mut self.knowledge, self.block);
        while let Some((_, mark)) =
            knowledge.scopes.pop_if(|scope| !self.dominators.dominates(scope.0, block))
        {
            for undo in knowledge.undo.drain(mark..).rev() {
                match undo {
                    Undo::Range(value, place) => knowledge.places[value.index()] = place,
                    Undo::Relation(pair, ruled_out) => {
                        _ = knowledge.relations.insert(pair, ruled_out)
                    }
                }
            }
        }
        knowledge.scopes.push((block, knowledge.undo.len()));
        let mut entries = self
            .cfg
            .predecessors(block)
            .iter()
            .filter(|&&source| !self.dominators.dominates(block, source));
        if let (Some(&source), None) = (entries.next(), entries.next())
            && let Some((condition, holds)) = self.edge_condition(source)
        {
            self.assume(condition, holds, 0);
        }
    }

    fn assume(&mut self, condition: Value, holds: bool, depth: u32) {
        self.knowledge.refine(condition, Range::constant(Type::I1, holds.into()));
        match *self.function.inst(condition) {
            Inst::Binary(op, a, b)
                if depth < 4 && op == if holds { BinaryOp::And } else { BinaryOp::Or } =>
            {
                self.assume(a, holds, depth + 1);
                self.assume(b, holds, depth + 1);
            }
            Inst::Compare(predicate, a, b) => {
                let predicate = if holds { predicate } else { predicate.inverse() };
                let (ty, first, second) = (self.ty(a), self.range(a), self.range(b));
                self.narrow_to(a, first.given(ty, predicate, second));
                if self.bits(b).is_none() {
                    self.narrow_to(b, second.given(ty, predicate.swapped(), first));
                }
                let (pair, passing) = ordered(predicate, a, b);
                let ruled_out = self.knowledge.relations.entry(pair).or_insert(0);
                self.knowledge.undo.push(Undo::Relation(pair, *ruled_out));
                *ruled_out |= 0b11111 & !passing;
            }
            _ => {}
        }
    }

    /// Records a value's range, and what follows for the value that it was made from.
    fn narrow_to(&mut self, value: Value, range: Range) {
        self.knowledge.refine(value, range);
        let (source, implied) = match (self.as_extension(value), self.as_binary_const(value)) {
            (Some((source, _)), _) => (source, range.cast(CastOp::Trunc, self.ty(source))),
            (_, Some((BinaryOp::Add, source, bits))) => {
                let ty = self.ty(value);
                let negated = Range::constant(ty, bits.wrapping_neg() & ty.mask());
                (source, Range::binary(BinaryOp::Add, ty, range, negated, Flags::empty()).0)
            }
            _ => return,
        };
        self.knowledge
            .refine(source, self.range(source).given(self.ty(source), Predicate::Eq, implied));
    }
}
