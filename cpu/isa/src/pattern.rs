//! The vocabulary of the encoding table: which operands a form accepts, and in how many bits.

use crate::{Pair, Reg, Width, Word};

/// A set of registers that one field can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Low,
    Byte,
    Word,
    Pair,
    Far,
    Sp,
    /// A byte, word or pair.
    Plain,
    /// Any view up to 32 bits, but not SP.
    Narrow,
    /// Any view but SP.
    Any,
    /// Any view, or SP.
    Source,
    /// A word, pair or 24-bit pointer.
    Pointer,
    /// A pointer, or SP.
    Base,
}

/// The wide classes share one numbering: bytes, words, pairs, ABCD, SP, and from 256 the 24-bit pointers.
const FIRST_WORD: u32 = 32;
const FIRST_PAIR: u32 = 48;
const QUAD: u32 = 56;
const SP: u32 = 57;
const FIRST_FAR: u32 = 256;

impl Class {
    /// The class's first register in the shared numbering, and the size of its field.
    const fn field(self) -> (u32, u32) {
        match self {
            Class::Low => (0, 4),
            Class::Byte => (0, 5),
            Class::Word => (FIRST_WORD, 4),
            Class::Pair => (FIRST_PAIR, 3),
            Class::Far => (FIRST_FAR, 8),
            Class::Sp => (SP, 0),
            Class::Plain => (0, 6),
            Class::Narrow | Class::Any | Class::Source | Class::Pointer | Class::Base => (0, 9),
        }
    }

    pub const fn bits(self) -> u32 {
        self.field().1
    }

    fn admits(self, reg: Reg) -> bool {
        match reg {
            Reg::Sp => matches!(self, Class::Sp | Class::Source | Class::Base),
            Reg::Quad => matches!(self, Class::Any | Class::Source),
            Reg::Low(_) | Reg::High(_) => !matches!(self, Class::Pointer | Class::Base),
            Reg::Far { bank, offset } => bank != offset,
            Reg::Word(_) | Reg::Pair(_) => true,
        }
    }

    #[inline]
    pub fn code(self, reg: Reg) -> Option<u32> {
        let shared = match reg {
            Reg::Low(word) => word as u32,
            Reg::High(word) => 16 + word as u32,
            Reg::Word(word) => FIRST_WORD + word as u32,
            Reg::Pair(pair) => FIRST_PAIR + pair as u32,
            Reg::Quad => QUAD,
            Reg::Sp => SP,
            Reg::Far { bank, offset } => FIRST_FAR + bank as u32 * 16 + offset as u32,
        };
        let (first, bits) = self.field();
        shared.checked_sub(first).filter(|code| code >> bits == 0 && self.admits(reg))
    }

    pub fn reg(self, code: u32) -> Option<Reg> {
        let shared = self.field().0 + code;
        let word = |number: u32| Word::ALL[number as usize % 16];
        let reg = match shared {
            0..16 => Reg::Low(word(shared)),
            16..FIRST_WORD => Reg::High(word(shared)),
            FIRST_WORD..FIRST_PAIR => Reg::Word(word(shared)),
            FIRST_PAIR..QUAD => Reg::Pair(Pair::ALL[shared as usize % 8]),
            QUAD => Reg::Quad,
            SP => Reg::Sp,
            FIRST_FAR.. => Reg::Far { bank: word(shared / 16), offset: word(shared) },
            _ => return None,
        };
        self.admits(reg).then_some(reg)
    }
}

/// How the bytes that trail an instruction's head become a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Unsigned,
    Signed,
    /// Signed, and counted from the end of the instruction.
    Relative,
}

/// Its fields are narrow because every process builds some thousands of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    /// `first + field * step`, in the head.
    Small { bits: u8, first: i16, step: u8 },
    /// Little-endian bytes after the head. Only these can be relocated.
    Tail { bytes: u8, extension: Extension },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IndexPattern {
    pub class: Class,
    /// `None` takes one bit.
    pub signed: Option<bool>,
    /// `None` takes two bits.
    pub scale: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub base: Option<Class>,
    pub index: Option<IndexPattern>,
    pub displacement: Number,
    pub post_increment: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Reg(Class),
    Imm(Number),
    /// Memory, with the width that the operand states if it states one.
    Mem(Option<Width>, Mode),
    Pairs,
}

impl Pattern {
    pub const fn number(self) -> Option<Number> {
        match self {
            Pattern::Imm(number) | Pattern::Mem(_, Mode { displacement: number, .. }) => {
                Some(number)
            }
            Pattern::Reg(_) | Pattern::Pairs => None,
        }
    }

    pub fn head_bits(self) -> u32 {
        let registers = match self {
            Pattern::Reg(class) => class.bits(),
            Pattern::Pairs => 8,
            Pattern::Imm(_) => 0,
            Pattern::Mem(_, mode) => {
                let index_bits = |index: IndexPattern| {
                    index.class.bits()
                        + u32::from(index.signed.is_none())
                        + 2 * u32::from(index.scale.is_none())
                };
                mode.base.map_or(0, Class::bits) + mode.index.map_or(0, index_bits)
            }
        };
        match self.number() {
            Some(Number::Small { bits, .. }) => registers + u32::from(bits),
            _ => registers,
        }
    }

    pub const fn tail_bytes(self) -> u32 {
        match self.number() {
            Some(Number::Tail { bytes, .. }) => bytes as u32,
            _ => 0,
        }
    }
}
