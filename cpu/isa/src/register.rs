//! The sixteen registers and the views of them.

use std::fmt;

/// The width of a register or of a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    Byte,
    Word,
    /// A 24-bit pointer.
    Far,
    Long,
    Quad,
}

impl Width {
    pub const ALL: [Width; 5] = [Width::Byte, Width::Word, Width::Far, Width::Long, Width::Quad];

    pub const fn bytes(self) -> u32 {
        match self {
            Width::Byte => 1,
            Width::Word => 2,
            Width::Far => 3,
            Width::Long => 4,
            Width::Quad => 8,
        }
    }

    pub const fn bits(self) -> u32 {
        self.bytes() * 8
    }

    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Reads the low bits of `value` as a signed number of this width.
    pub const fn signed(self, value: u64) -> i64 {
        let unused = 64 - self.bits();
        (value << unused) as i64 >> unused
    }

    /// How many times the 16-bit data bus moves for one access.
    pub const fn transfers(self) -> u32 {
        self.bytes().div_ceil(2)
    }

    /// A pointer is padded to four bytes on the stack, so that `PUSH ELM` then `RET` jumps to it.
    pub const fn on_stack(self) -> Width {
        match self {
            Width::Far => Width::Long,
            other => other,
        }
    }
}

/// A 16-bit register. `word as u8` is its published number.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Word { A, B, X, Y, I, J, K, T, M, D, E, C, F, G, L, Z }

impl Word {
    pub const ALL: [Word; 16] = {
        use Word::*;
        [A, B, X, Y, I, J, K, T, M, D, E, C, F, G, L, Z]
    };

    /// Numbers the words so that pair `p` is units `2p` (low) and `2p + 1` (high).
    pub const fn unit(self) -> usize {
        const UNITS: [u8; 16] = {
            let mut units = [0; 16];
            let mut unit = 0;
            while unit < 16 {
                units[Word::from_unit(unit) as usize] = unit as u8;
                unit += 1;
            }
            units
        };
        UNITS[self as usize] as usize
    }

    pub const fn from_unit(unit: usize) -> Word {
        use Word::*;
        [A, B, C, D, X, Y, I, J, K, T, E, F, G, Z, L, M][unit]
    }

    pub const fn pair(self) -> Pair {
        Pair::ALL[self.unit() / 2]
    }

    fn from_letter(letter: u8) -> Option<Word> {
        b"ABXYIJKTMDECFGLZ"
            .iter()
            .position(|&known| known == letter)
            .map(|number| Word::ALL[number])
    }
}

/// A 32-bit view of two words. The first letter is the low half.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Pair { AB, CD, XY, IJ, KT, EF, GZ, LM }

impl Pair {
    pub const ALL: [Pair; 8] = {
        use Pair::*;
        [AB, CD, XY, IJ, KT, EF, GZ, LM]
    };

    pub const fn low(self) -> Word {
        Word::from_unit(self as usize * 2)
    }

    pub const fn high(self) -> Word {
        Word::from_unit(self as usize * 2 + 1)
    }
}

/// Any register that an instruction can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reg {
    /// `AL`.
    Low(Word),
    /// `AH`.
    High(Word),
    Word(Word),
    Pair(Pair),
    /// `BLX`: the low byte of one word is the bank, and another word the offset.
    Far {
        bank: Word,
        offset: Word,
    },
    /// `ABCD`.
    Quad,
    /// Reads as 32 bits whose top byte is 0.
    Sp,
}

impl Reg {
    pub const fn width(self) -> Width {
        match self {
            Reg::Low(_) | Reg::High(_) => Width::Byte,
            Reg::Word(_) => Width::Word,
            Reg::Far { .. } => Width::Far,
            Reg::Pair(_) | Reg::Sp => Width::Long,
            Reg::Quad => Width::Quad,
        }
    }

    /// A bit for each [`Word::unit`] that this view overlaps.
    pub const fn units(self) -> u16 {
        match self {
            Reg::Low(word) | Reg::High(word) | Reg::Word(word) => 1 << word.unit(),
            Reg::Pair(pair) => 0b11 << pair.low().unit(),
            Reg::Far { bank, offset } => 1 << bank.unit() | 1 << offset.unit(),
            Reg::Quad => 0b1111,
            Reg::Sp => 0,
        }
    }

    /// Reads a register's name, in either case.
    pub fn parse(name: &str) -> Option<Reg> {
        let mut upper = [0; 4];
        let upper = upper.get_mut(..name.len())?;
        upper.copy_from_slice(name.as_bytes());
        upper.make_ascii_uppercase();
        let word = Word::from_letter;
        match *upper {
            [b'S', b'P'] => Some(Reg::Sp),
            [b'A', b'B', b'C', b'D'] => Some(Reg::Quad),
            [letter] => word(letter).map(Reg::Word),
            [letter, b'L'] => word(letter).map(Reg::Low),
            [letter, b'H'] => word(letter).map(Reg::High),
            [low, high] => {
                let halves = (word(low)?, word(high)?);
                let pair = halves.0.pair();
                (halves == (pair.low(), pair.high())).then_some(Reg::Pair(pair))
            }
            [bank, b'L', offset] if bank != offset => {
                Some(Reg::Far { bank: word(bank)?, offset: word(offset)? })
            }
            _ => None,
        }
    }
}

impl From<Word> for Reg {
    fn from(word: Word) -> Reg {
        Reg::Word(word)
    }
}

impl From<Pair> for Reg {
    fn from(pair: Pair) -> Reg {
        Reg::Pair(pair)
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reg::Low(word) => write!(f, "{word:?}L"),
            Reg::High(word) => write!(f, "{word:?}H"),
            Reg::Word(word) => write!(f, "{word:?}"),
            Reg::Pair(pair) => write!(f, "{pair:?}"),
            Reg::Far { bank, offset } => write!(f, "{bank:?}L{offset:?}"),
            Reg::Quad => f.write_str("ABCD"),
            Reg::Sp => f.write_str("SP"),
        }
    }
}
