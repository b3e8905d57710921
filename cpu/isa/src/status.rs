//! The status register, and the conditions that test it.

bitflags::bitflags! {
    /// SR. Bits that have no name here read as 0.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Status: u16 {
        const Z = 1 << 0;
        const N = 1 << 1;
        /// After a subtraction or comparison, set when there was no borrow.
        const C = 1 << 2;
        const V = 1 << 3;
        /// `SEF`: `LD` and `DEC` leave the flags alone.
        const FAST = 1 << 8;
        /// `EI`: interrupt lines are served.
        const INTERRUPTS = 1 << 9;
        /// A store or jump into the first 256 bytes is a fault.
        const GUARD = 1 << 10;
    }
}

impl Status {
    pub const ZN: Status = Status::Z.union(Status::N);
    pub const ZNC: Status = Status::ZN.union(Status::C);
    pub const ZNCV: Status = Status::ZNC.union(Status::V);
}

/// A test of the flags. The names say what holds after `CMP left, right`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Condition {
    Equal,
    NotEqual,
    /// Carry set.
    AboveOrEqual,
    /// Carry clear.
    Below,
    Above,
    BelowOrEqual,
    GreaterOrEqual,
    Less,
    Greater,
    LessOrEqual,
    Negative,
    NotNegative,
    Overflow,
    NoOverflow,
}

impl Condition {
    /// Each condition stands beside its inverse.
    pub const ALL: [Condition; 14] = {
        use Condition::*;
        [
            Equal,
            NotEqual,
            AboveOrEqual,
            Below,
            Above,
            BelowOrEqual,
            GreaterOrEqual,
            Less,
            Greater,
            LessOrEqual,
            Negative,
            NotNegative,
            Overflow,
            NoOverflow,
        ]
    };

    pub const fn inverse(self) -> Condition {
        Condition::ALL[self as usize ^ 1]
    }

    pub const fn flags_read(self) -> Status {
        use Condition::*;
        match self {
            Equal | NotEqual => Status::Z,
            AboveOrEqual | Below => Status::C,
            Above | BelowOrEqual => Status::Z.union(Status::C),
            GreaterOrEqual | Less => Status::N.union(Status::V),
            Greater | LessOrEqual => Status::ZN.union(Status::V),
            Negative | NotNegative => Status::N,
            Overflow | NoOverflow => Status::V,
        }
    }

    /// What may follow `J`, `B`, `CMOV` or `SET` in a mnemonic. The first is the usual spelling.
    pub const fn suffixes(self) -> &'static [&'static str] {
        use Condition::*;
        match self {
            Equal => &["Z", "E", "EQ"],
            NotEqual => &["NZ", "NE"],
            AboveOrEqual => &["C", "AE"],
            Below => &["NC", "B"],
            Above => &["A"],
            BelowOrEqual => &["BE"],
            GreaterOrEqual => &["GE"],
            Less => &["L", "LT"],
            Greater => &["G", "GT"],
            LessOrEqual => &["LE"],
            Negative => &["N", "MI"],
            NotNegative => &["NN", "PL"],
            Overflow => &["V"],
            NoOverflow => &["NV"],
        }
    }
}
