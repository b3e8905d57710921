//! Fields whose value is known only once addresses are.

/// A little-endian field of `width` bytes that receives `part` of `symbol + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub width: u8,
    pub part: Part,
    /// An index into the object's symbols.
    pub symbol: u32,
    pub addend: i32,
}

/// Which part of an address a field holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// All of it, which must fit.
    #[default]
    Whole,
    /// Bits 0-7.
    LowByte,
    /// Bits 8-15.
    HighByte,
    /// Bits 0-15.
    Offset,
    /// Bits 16-31.
    Bank,
}

impl Part {
    /// In the order of their numbers in a file.
    pub const ALL: [Self; 5] =
        [Self::Whole, Self::LowByte, Self::HighByte, Self::Offset, Self::Bank];

    /// This part is `address >> shift & mask`.
    pub const fn shift_and_mask(self) -> (i64, i64) {
        match self {
            Self::Whole => (0, -1),
            Self::LowByte => (0, 0xFF),
            Self::HighByte => (8, 0xFF),
            Self::Offset => (0, 0xFFFF),
            Self::Bank => (16, 0xFFFF),
        }
    }
}

/// Writes `value`, signed or not, into a little-endian field. False if it does not fit.
#[must_use]
pub fn store(value: i64, field: &mut [u8]) -> bool {
    let half = (1_i128 << (8 * field.len())) / 2;
    field.copy_from_slice(&value.to_le_bytes()[..field.len()]);
    (-half..2 * half).contains(&i128::from(value))
}

impl Relocation {
    /// Fills in the field, or returns the value that does not fit.
    pub fn apply(&self, section: &mut [u8], symbol: u32) -> Result<(), i64> {
        let (shift, mask) = self.part.shift_and_mask();
        let value = (i64::from(symbol) + i64::from(self.addend)) >> shift & mask;
        let field = &mut section[self.offset as usize..][..self.width.into()];
        if store(value, field) { Ok(()) } else { Err(value) }
    }
}
