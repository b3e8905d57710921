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
    /// Its signed distance from the end of the field.
    Relative,
}

impl Part {
    /// In the order of their numbers in a file.
    pub(crate) const ALL: [Self; 6] =
        [Self::Whole, Self::LowByte, Self::HighByte, Self::Offset, Self::Bank, Self::Relative];

    /// This part of `address`, for a field that ends at `field_end`.
    pub fn of(self, address: i64, field_end: i64) -> i64 {
        match self {
            Self::Whole => address,
            Self::LowByte => address & 0xFF,
            Self::HighByte => address >> 8 & 0xFF,
            Self::Offset => address & 0xFFFF,
            Self::Bank => address >> 16 & 0xFFFF,
            Self::Relative => address.wrapping_sub(field_end),
        }
    }

    /// Whether `width` bytes hold `value`. All but distances may be signed or unsigned.
    pub fn fits(self, value: i64, width: u8) -> bool {
        let half = (1_i128 << (8 * u32::from(width))) / 2;
        let end = if self == Self::Relative { half } else { 2 * half };
        (-half..end).contains(&i128::from(value))
    }
}

impl Relocation {
    /// Fills in the field of a section at `section_address`, or returns the value that does not fit.
    pub fn apply(&self, bytes: &mut [u8], section_address: u32, symbol: u32) -> Result<(), i64> {
        let (start, width) = (self.offset as usize, usize::from(self.width));
        let field_end = i64::from(section_address) + (start + width) as i64;
        let value = self.part.of(i64::from(symbol) + i64::from(self.addend), field_end);
        if !self.part.fits(value, self.width) {
            return Err(value);
        }
        bytes[start..start + width].copy_from_slice(&value.to_le_bytes()[..width]);
        Ok(())
    }
}
