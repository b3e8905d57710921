//! The integer and floating types. Their sizes come from the IR's description of the target.

use sd8516_ir::{self as ir, target};

/// In order of rank. From `SignedChar` on, each unsigned type follows its signed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Integer {
    Bool,
    Char,
    /// Plain `char` under `-funsigned-char`.
    CharWithoutSign,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
}

impl Integer {
    pub const SIZE: Self = Self::UnsignedLong;
    pub const PTRDIFF: Self = Self::Long;
    pub const WCHAR: Self = Self::Long;
    pub const CHAR16: Self = Self::UnsignedShort;
    pub const CHAR32: Self = Self::UnsignedLong;
    /// The types that arithmetic is done in.
    pub const PROMOTED: [Self; 6] = [
        Self::Int,
        Self::UnsignedInt,
        Self::Long,
        Self::UnsignedLong,
        Self::LongLong,
        Self::UnsignedLongLong,
    ];
    /// One signed type of each size.
    pub const SIZES: [Self; 4] = [Self::SignedChar, Self::Int, Self::Long, Self::LongLong];

    pub fn plain_char(unsigned: bool) -> Self {
        if unsigned || !target::CHAR_IS_SIGNED { Self::CharWithoutSign } else { Self::Char }
    }

    pub fn ir(self) -> ir::Type {
        match self {
            Self::Short | Self::UnsignedShort => target::SHORT,
            Self::Int | Self::UnsignedInt => target::INT,
            Self::Long | Self::UnsignedLong => target::LONG,
            Self::LongLong | Self::UnsignedLongLong => target::LONG_LONG,
            _ => ir::Type::I8,
        }
    }

    pub fn bits(self) -> u32 {
        if self == Self::Bool { 1 } else { self.ir().bits() }
    }

    pub fn is_signed(self) -> bool {
        matches!(
            self,
            Self::Char | Self::SignedChar | Self::Short | Self::Int | Self::Long | Self::LongLong
        )
    }

    pub fn unsigned(self) -> Self {
        match self {
            Self::Char | Self::CharWithoutSign | Self::SignedChar => Self::UnsignedChar,
            Self::Short => Self::UnsignedShort,
            Self::Int => Self::UnsignedInt,
            Self::Long => Self::UnsignedLong,
            Self::LongLong => Self::UnsignedLongLong,
            unsigned => unsigned,
        }
    }

    pub fn with_sign(self, signed: bool) -> Self {
        if signed { self } else { self.unsigned() }
    }

    pub fn max(self) -> i128 {
        (1 << (self.bits() - u32::from(self.is_signed()))) - 1
    }

    pub fn min(self) -> i128 {
        if self.is_signed() { -Self::max(self) - 1 } else { 0 }
    }

    pub fn holds(self, value: i128) -> bool {
        (Self::min(self)..=Self::max(self)).contains(&value)
    }

    pub fn promoted(self) -> Self {
        if self >= Self::Int { self } else { Self::Int.with_sign(Self::Int.holds(Self::max(self))) }
    }

    /// What a constant of the promoted type ends in.
    pub fn suffix(self) -> &'static str {
        ["", "U", "L", "UL", "LL", "ULL"][self.promoted() as usize - Self::Int as usize]
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char | Self::CharWithoutSign => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Floating {
    Float,
    Double,
    LongDouble,
}

impl Floating {
    pub fn name(self) -> &'static str {
        ["float", "double", "long double"][self as usize]
    }

    pub fn ir(self) -> ir::Type {
        [target::FLOAT, target::DOUBLE, target::LONG_DOUBLE][self as usize]
    }
}
