//! Where the guest's registers are at one point of a region.
//!
//! A register is loaded from the scratch space when it is first read, and written back only where something outside
//! could see it. A pair stays one value until a half is used, and a flag stays a recipe until it is read.

use cranelift_codegen::ir::Value;
use sd8516_isa::Width;

use super::abi::{self, recipe_code, scratch};
use super::alu::Term;
use super::path::Emitter;
use super::view::{Units, View, flag_unit};
use crate::cpu::RegisterFile;
use crate::semantics::{Alu, Binary, Flag, FlagSource, Shift};

#[derive(Clone, Copy)]
pub(super) struct State {
    /// The host address of the guest's stack at depth 0.
    pub frame: Value,
    pub depth: i32,
    /// What is yet to be taken off the budget.
    pub spent: i64,
    /// A view that is not here may be part of a wider one, or made of narrower ones, or in the scratch space.
    pub views: [Option<Term>; View::COUNT],
    pub flags: [Option<FlagSource<Term>>; 4],
    /// What the scratch space does not have yet.
    pub dirty: Units,
    /// The path to here is rare, so its blocks go out of line.
    pub cold: bool,
    /// The last addresses whose lines were found open, as an index and an offset.
    pub open_lines: [Option<(Value, i32)>; 2],
}

impl State {
    /// Every register is in the scratch space.
    pub fn in_memory(frame: Value, depth: i32) -> State {
        let (views, flags, open_lines) = ([None; _], [None; _], [None; _]);
        State { frame, depth, spent: 0, views, flags, dirty: 0, cold: false, open_lines }
    }

    /// The units that are in host values.
    pub fn held(&self) -> Units {
        let flags = Flag::ALL
            .into_iter()
            .filter(|&flag| self.flags[flag as usize].is_some())
            .map(flag_unit);
        View::pairs().map(|pair| self.held_within(pair)).chain(flags).sum()
    }

    fn held_within(&self, view: View) -> Units {
        match self.views[view.index()] {
            Some(_) => view.units(),
            None => view.halves().map(|half| self.held_within(half)).sum(),
        }
    }

    fn is_in_wider_view(&self, view: View) -> bool {
        view.parent().is_some_and(|parent| {
            self.views[parent.index()].is_some() || self.is_in_wider_view(parent)
        })
    }

    fn forget(&mut self, view: View) {
        self.views[view.index()] = None;
        view.halves().for_each(|half| self.forget(half));
    }
}

impl Emitter<'_> {
    pub fn view(&mut self, view: View) -> Term {
        let width = view.width();
        let value = match (self.state.views[view.index()], view.parent()) {
            (Some(value), _) => value,
            (None, Some(parent)) if self.state.is_in_wider_view(view) => {
                let whole = self.view(parent);
                self.part(parent.width(), whole, width, view.is_upper())
            }
            _ if self.state.held_within(view) == 0 => self.load_scratch(width, view.at()),
            _ => {
                let halves: Vec<_> =
                    view.halves().map(|half| (half.width(), self.view(half))).collect();
                self.join(halves[0], halves[1], width)
            }
        };
        *self.state.views[view.index()].insert(value)
    }

    pub fn set_view(&mut self, view: View, value: Term) {
        self.break_out(view);
        self.state.forget(view);
        self.state.views[view.index()] = Some(value);
        self.state.dirty |= view.units();
    }

    /// Splits the wider views around `view`, and keeps their other parts.
    fn break_out(&mut self, view: View) {
        let Some(parent) = view.parent() else { return };
        // The other byte of a word is seldom wanted again.
        let is_wanted =
            view.width() != Width::Byte || self.state.dirty & view.sibling().units() != 0;
        if is_wanted && self.state.is_in_wider_view(view) {
            self.view(view.sibling());
        }
        self.break_out(parent);
        self.state.views[parent.index()] = None;
    }

    /// The lowest `part` of `whole`, or what lies above it.
    pub fn part(&mut self, width: Width, whole: Term, part: Width, upper: bool) -> Term {
        let shifted =
            if upper { self.shift_by(Shift::Right, width, whole, part.bits()) } else { whole };
        self.resize(width, part, shifted)
    }

    pub fn join(
        &mut self,
        (low_width, low): (Width, Term),
        (high_width, high): (Width, Term),
        width: Width,
    ) -> Term {
        // A 24-bit value needs no mask here.
        let width_used = if width == Width::Far { Width::Long } else { width };
        let (low, high) =
            (self.resize(low_width, width_used, low), self.resize(high_width, width_used, high));
        let high = self.shift_by(Shift::Left, width_used, high, low_width.bits());
        self.binary(Binary::Or, width_used, low, high)
    }

    pub fn flag(&mut self, flag: Flag) -> FlagSource<Term> {
        let source = self.state.flags[flag as usize].unwrap_or_else(|| {
            let nothing = Term::Constant(Width::Long, 0);
            self.call_helper(abi::settle, nothing, Term::Constant(Width::Quad, 0), nothing);
            FlagSource::Bit(
                self.load_scratch(Width::Byte, RegisterFile::FLAGS as usize + flag as usize),
            )
        });
        *self.state.flags[flag as usize].insert(source)
    }

    /// Writes the dirty ones of `units` to the scratch space.
    pub fn flush(&mut self, units: Units) {
        View::pairs().for_each(|pair| self.flush_view(pair, units));
        self.flush_flags(units & self.state.dirty);
        self.state.dirty &= !units;
    }

    fn flush_view(&mut self, view: View, units: Units) {
        match self.state.views[view.index()] {
            _ if view.units() & units & self.state.dirty == 0 => {}
            Some(value) => {
                self.store_scratch(view.at(), value);
                self.state.dirty &= !view.units();
            }
            None => view.halves().for_each(|half| self.flush_view(half, units)),
        }
    }

    /// Each operation that a recipe's values come from sets all the flags that could still have named the older ones.
    fn flush_flags(&mut self, units: Units) {
        let mut bytes = [None; 4];
        let mut recorded = Vec::new();
        for flag in Flag::ALL.into_iter().filter(|&flag| units & flag_unit(flag) != 0) {
            let source = self.flag(flag);
            bytes[flag as usize] = Some(match recipe_code(&source) {
                Some(code) => Term::Constant(Width::Byte, code.into()),
                None => source.evaluate(self, flag),
            });
            if recorded.contains(&source) {
                continue;
            }
            recorded.push(source);
            match source {
                FlagSource::Result(_, value) => self.store_scratch(scratch::RESULT, value),
                FlagSource::Sum(_, left, right) | FlagSource::Difference(_, left, right) => {
                    self.store_scratch(scratch::LEFT, left);
                    self.store_scratch(scratch::RIGHT, right);
                }
                FlagSource::Bit(_) | FlagSource::ShiftedOut(..) => {}
            }
        }
        self.store_flag_bytes(0, &bytes);
    }

    /// Neighbouring constants share a store.
    fn store_flag_bytes(&mut self, first: usize, bytes: &[Option<Term>]) {
        let constant = bytes.iter().rev().try_fold(0, |all, byte| match byte {
            Some(Term::Constant(_, byte)) => Some(all << 8 | byte),
            _ => None,
        });
        let place = RegisterFile::FLAGS as usize + first;
        match (bytes, constant) {
            ([None], _) => {}
            (&[Some(byte)], _) => self.store_scratch(place, byte),
            ([_, _], Some(both)) => self.store_scratch(place, Term::Constant(Width::Word, both)),
            (_, Some(all)) => self.store_scratch(place, Term::Constant(Width::Long, all)),
            (_, None) => {
                let (low, high) = bytes.split_at(bytes.len() / 2);
                self.store_flag_bytes(first, low);
                self.store_flag_bytes(first + low.len(), high);
            }
        }
    }
}
