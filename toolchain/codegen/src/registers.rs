//! The register file as the compiler sees it: sixteen 16-bit *units*, numbered so that units `2n` and `2n + 1` are the
//! halves of pair `n`. Two registers interfere exactly when they share a unit.

use sd8516_isa::{Reg, Width, Word};

/// How much of the register file a value needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Half,
    Pair,
}

impl Class {
    pub fn units(self) -> u8 {
        match self {
            Class::Half => 1,
            Class::Pair => 2,
        }
    }

    pub fn bits(self) -> u32 {
        16 * u32::from(self.units())
    }

    pub fn bytes(self) -> u32 {
        2 * u32::from(self.units())
    }

    pub fn width(self) -> Width {
        match self {
            Class::Half => Width::Word,
            Class::Pair => Width::Long,
        }
    }

    /// The smallest class that holds this many bits, or a pair.
    pub fn holding(bits: u32) -> Class {
        if bits <= 16 { Class::Half } else { Class::Pair }
    }

    /// All ones, at this width.
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }

    /// The first unit of every register of this class.
    pub fn registers(self) -> impl Iterator<Item = Unit> {
        (0..UNIT_COUNT as Unit).step_by(self.units().into())
    }

    /// The units of the register that starts at `first`.
    pub fn at(self, first: Unit) -> Units {
        ((1 << self.units()) - 1) << first
    }
}

/// A unit's number. With a [`Class`] it names a register.
pub type Unit = u8;
/// A set of units, one bit each.
pub type Units = u16;

pub const UNIT_COUNT: usize = 16;

pub const A: Unit = 0;
pub const B: Unit = 1;
pub const C: Unit = 2;
pub const D: Unit = 3;
pub const X: Unit = 4;
pub const Y: Unit = 5;
pub const I: Unit = 6;
pub const J: Unit = 7;
/// LM holds the frame's address in functions that move SP by a run-time amount.
pub const FRAME_POINTER: Unit = 14;

/// AB, CD, XY and IJ.
pub const CALLER_SAVED: Units = 0x00FF;
/// KT, EF, GZ and LM.
pub const CALLEE_SAVED: Units = !CALLER_SAVED;

/// Widens a set to whole pairs.
pub fn whole_pairs(units: Units) -> Units {
    let low_halves = (units | units >> 1) & 0x5555;
    low_halves | low_halves << 1
}

/// The register of a width that starts at a unit.
pub fn register(unit: Unit, width: Width) -> Reg {
    let word = Word::from_unit(unit.into());
    match width {
        Width::Byte => Reg::Low(word),
        Width::Word => Reg::Word(word),
        _ => Reg::Pair(word.pair()),
    }
}

/// A register's name under an inline assembly modifier: `b` is its low byte, `h` its high byte, `w` its low word, `u` its upper word.
pub fn register_name(reg: Reg, modifier: char) -> String {
    let first = reg.units().trailing_zeros() as usize % UNIT_COUNT;
    let part = match modifier {
        'b' => Reg::Low(Word::from_unit(first)),
        'h' => Reg::High(Word::from_unit(first)),
        'w' => Reg::Word(Word::from_unit(first)),
        'u' if reg.width() == Width::Long => Reg::Word(Word::from_unit(first | 1)),
        _ => reg,
    };
    part.to_string()
}
