//! Where the guest's registers are at one point of a region.
//!
//! A register is loaded from the scratch space when it is first read, and written back only where something outside
//! could see it. A pair stays one value until a half is used, and a flag stays a recipe until it is read.

use cranelift_codegen::ir::Value;
use sd8516_isa::Width;

use super::abi::{self, recipe_code, scratch};
use super::alu::Term;
use super::effects::{Units, flag_unit, pair_units};
use super::path::Emitter;
use crate::cpu::RegisterFile;
use crate::semantics::{Alu, Binary, Flag, FlagSource, Shift};

#[derive(Clone, Copy)]
pub(super) struct State {
    pub origin: Value,
    /// The host address of the guest's stack at depth 0.
    pub frame: Value,
    pub depth: i32,
    pub budget: Value,
    /// What is yet to be taken off `budget`.
    pub spent: i64,
    pub pairs: [Option<Term>; 8],
    pub words: [Option<Term>; 16],
    /// The low byte of a word that was last written through it.
    pub low_bytes: [Option<Term>; 16],
    pub flags: [Option<FlagSource<Term>>; 4],
    /// What the scratch space does not have yet.
    pub dirty: Units,
}

impl State {
    /// Every register is in the scratch space.
    pub fn in_memory(origin: Value, budget: Value, frame: Value, depth: i32) -> State {
        let (pairs, words, low_bytes, flags) = Default::default();
        State { origin, frame, depth, budget, spent: 0, pairs, words, low_bytes, flags, dirty: 0 }
    }

    /// The units that are in host values.
    pub fn held(&self) -> Units {
        let words = (0..16)
            .filter(|&unit| self.words[unit].or(self.pairs[unit / 2]).is_some())
            .map(|unit| 1 << unit);
        let flags = Flag::ALL
            .into_iter()
            .filter(|&flag| self.flags[flag as usize].is_some())
            .map(flag_unit);
        words.chain(flags).sum()
    }

    pub fn set_pair(&mut self, pair: usize, value: Term) {
        self.pairs[pair] = Some(value);
        self.words[2 * pair..][..2].fill(None);
        self.low_bytes[2 * pair..][..2].fill(None);
        self.dirty |= pair_units(pair);
    }
}

impl Emitter<'_> {
    pub fn word(&mut self, unit: usize) -> Term {
        let word = match (self.state.words[unit], self.state.pairs[unit / 2]) {
            (Some(word), _) => word,
            (None, Some(pair)) => self.part(Width::Long, pair, Width::Word, unit % 2 == 1),
            (None, None) => self.load_scratch(Width::Word, 2 * unit),
        };
        *self.state.words[unit].insert(word)
    }

    pub fn pair(&mut self, pair: usize) -> Term {
        let value = match self.state.pairs[pair] {
            Some(value) => value,
            None if self.state.words[2 * pair..][..2] == [None; 2] => {
                self.load_scratch(Width::Long, 4 * pair)
            }
            None => {
                let (low, high) = (self.word(2 * pair), self.word(2 * pair + 1));
                self.join(Width::Word, low, Width::Word, high, Width::Long)
            }
        };
        *self.state.pairs[pair].insert(value)
    }

    pub fn byte(&mut self, at: u8) -> Term {
        let (unit, is_high) = (at as usize / 2, at % 2 == 1);
        self.state.low_bytes[unit].filter(|_| !is_high).unwrap_or_else(|| {
            let word = self.word(unit);
            self.part(Width::Word, word, Width::Byte, is_high)
        })
    }

    pub fn set_word(&mut self, unit: usize, value: Term) {
        if self.state.pairs[unit / 2].is_some() {
            self.word(unit ^ 1);
            self.state.pairs[unit / 2] = None;
        }
        (self.state.words[unit], self.state.low_bytes[unit]) = (Some(value), None);
        self.state.dirty |= 1 << unit;
    }

    pub fn set_byte(&mut self, at: u8, value: Term) {
        let unit = at as usize / 2;
        let (low, high) =
            if at % 2 == 1 { (self.byte(at - 1), value) } else { (value, self.byte(at + 1)) };
        let word = self.join(Width::Byte, low, Width::Byte, high, Width::Word);
        self.set_word(unit, word);
        self.state.low_bytes[unit] = Some(low);
    }

    /// The lowest `part` of `whole`, or what lies above it.
    pub fn part(&mut self, width: Width, whole: Term, part: Width, upper: bool) -> Term {
        let shifted =
            if upper { self.shift_by(Shift::Right, width, whole, part.bits()) } else { whole };
        self.resize(width, part, shifted)
    }

    pub fn join(
        &mut self,
        low_width: Width,
        low: Term,
        high_width: Width,
        high: Term,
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
        for pair in 0..8 {
            let dirty = self.state.dirty & pair_units(pair);
            if let Some(value) = self.state.pairs[pair].filter(|_| dirty & units != 0) {
                self.store_scratch(4 * pair, value);
                self.state.dirty &= !dirty;
            }
        }
        let units = units & self.state.dirty;
        for unit in (0..16).filter(|unit| units >> unit & 1 != 0) {
            let value = self.word(unit);
            self.store_scratch(2 * unit, value);
        }
        self.flush_flags(units);
        self.state.dirty &= !units;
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
