//! Folds sums into `[base + index * scale + displacement]`.

use sd8516_isa::{Op as MachineOp, Width};
use smallvec::SmallVec;

use super::Selector;
use crate::Goal;
use crate::lir::{Id, Op};
use crate::mir::Role;
use crate::registers::Class;
use crate::template::{Base, Constant, Memory};

/// How deep in a tree of additions to look.
const DEEPEST_SUM: u32 = 4;

/// The low `width` of a value, extended and scaled.
#[derive(Clone, Copy)]
pub struct Term {
    id: Id,
    width: Width,
    signed: bool,
    scale: u8,
    /// The value that all of this computes.
    whole: Id,
}

impl Term {
    fn can_be_base(&self) -> bool {
        self.scale == 1 && !self.signed && self.width != Width::Byte
    }
}

#[derive(Clone, Default)]
pub struct Sum {
    terms: SmallVec<[Term; 2]>,
    constant: Constant,
    /// How many operations it absorbed.
    pub folded: u32,
}

impl Sum {
    fn fits(&self) -> bool {
        self.terms.len() + usize::from(!self.constant.is_immediate()) <= 2
    }

    /// Whether one `ADD` would do: it extends its source with zeros for free.
    pub fn is_plain_addition(&self) -> bool {
        let has_full_register = self.terms.iter().any(|term| term.id == term.whole);
        let extensions = self.terms.iter().filter(|term| term.id != term.whole).count() as u32;
        let is_unscaled = self.terms.iter().all(|term| term.scale == 1 && !term.signed);
        has_full_register
            && is_unscaled
            && self.folded == 1 + extensions
            && self.constant.is_immediate()
    }
}

impl Selector<'_> {
    fn plain_term(&self, id: Id) -> Term {
        Term { id, width: self.source[id].class.width(), signed: false, scale: 1, whole: id }
    }

    /// Folding a step that is computed anyway would only keep its operand alive, so arithmetic folds only private ones.
    fn term(&self, id: Id, is_access: bool, is_root: bool) -> (Term, u32) {
        let (mut term, mut folded) = (self.plain_term(id), 0);
        if let Some((shifted, count)) = self.source.binary(id, MachineOp::Shl)
            && let Some(count @ 1..=3) = self.source.number(count)
            && (is_access || is_root || self.usage[id.index()].count == 1)
        {
            (term.id, term.scale, folded) = (shifted, 1 << count, 1);
        }
        let node = &self.source[term.id];
        if let Op::Extend { signed, from } = node.op
            && (from == Width::Word || is_access && self.goal == Goal::Speed)
        {
            (term.id, term.width, term.signed, folded) = (node.args[0], from, signed, folded + 1);
        }
        (term, folded)
    }

    /// Whether to redo an addition inside the instruction being selected, rather than read its result.
    fn should_fold(&self, id: Id, is_access: bool) -> bool {
        let (node, usage) = (&self.source[id], self.usage[id.index()]);
        let same_loop = self.flow.loop_of(node.block as usize) == self.flow.loop_of(self.block);
        let constants =
            node.args.iter().filter(|&&arg| self.source.constant(arg).is_some()).count();
        if is_access && self.source.number(node.args[1]).is_some() {
            return !usage.escapes || usage.count == 1 || node.block as usize == self.block;
        }
        if !is_access {
            return usage.count == 1 && same_loop;
        }
        let most_accesses = match self.goal {
            Goal::Speed => 3 + constants as u32,
            _ => 2,
        };
        same_loop && usage.accesses <= most_accesses && (!usage.escapes || usage.count == 1)
    }

    fn gather(&self, id: Id, is_access: bool, depth: u32, sum: &mut Sum) {
        if let Some(constant) =
            self.source.constant(id).and_then(|constant| sum.constant.plus(constant))
        {
            sum.constant = constant;
            return;
        }
        if let Some((a, b)) = self.source.binary(id, MachineOp::Add)
            && depth < DEEPEST_SUM
            && (depth == 0 && !is_access || self.should_fold(id, is_access))
        {
            for depths in [[depth + 1; 2], [depth + 1, DEEPEST_SUM], [DEEPEST_SUM; 2]] {
                let mut attempt = Sum { folded: sum.folded + 1, ..sum.clone() };
                self.gather(b, is_access, depths[1], &mut attempt);
                self.gather(a, is_access, depths[0], &mut attempt);
                if attempt.fits() {
                    *sum = attempt;
                    return;
                }
            }
        }
        let (term, folded) = self.term(id, is_access, depth == 0);
        sum.terms.push(term);
        sum.folded += folded;
    }

    /// `id` as an address. With `is_access` false, `id` is the value that a `LEA` would compute.
    pub(super) fn sum(&self, id: Id, is_access: bool) -> Sum {
        let mut sum = Sum::default();
        self.gather(id, is_access, 0, &mut sum);
        if let [first, second] = sum.terms[..] {
            let merit = |term: &Term| (term.can_be_base(), term.width);
            let (base, index) =
                if merit(&first) > merit(&second) { (first, second) } else { (second, first) };
            sum.terms[..].copy_from_slice(&[
                if base.can_be_base() { base } else { self.plain_term(base.whole) },
                index,
            ]);
        }
        sum
    }

    /// Adds a sum's registers to the instruction being built.
    pub(super) fn memory(&mut self, sum: Sum, class: Class) -> Memory {
        let mut memory = Memory { displacement: sum.constant, ..Memory::default() };
        if class == Class::Half {
            memory.displacement.offset = (sum.constant.offset as i16).into();
        }
        // Only a displacement within bank 0 has a short form with a 16-bit base.
        let is_near = match sum.constant.base {
            Base::Symbol(symbol) => self.program.is_near(symbol),
            _ => (0..0x1_0000).contains(&sum.constant.offset),
        };
        for (number, term) in sum.terms.iter().enumerate() {
            let view = self.in_register(term.id, term.width);
            let register = (self.operand(view, Role::Use), term.width);
            let suits_base = term.width == class.width() || is_near || sum.terms.len() == 2;
            if number == 0 && term.can_be_base() && sum.constant.is_immediate() && suits_base {
                memory.base = Some(register);
            } else {
                memory.index = Some((register, term.signed, term.scale));
            }
        }
        memory
    }
}
