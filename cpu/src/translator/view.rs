//! The registers as a tree: eight pairs, their words, and the words' bytes.

use sd8516_isa::Width;

use crate::semantics::Flag;

/// A set of the register file's 32 bytes, and of the four flags above them.
pub(super) type Units = u64;

pub(super) const ALL_UNITS: Units = (1 << 36) - 1;

pub(super) const fn flag_unit(flag: Flag) -> Units {
    1 << (32 + flag as u32)
}

/// A pair, word or byte, numbered so that the halves of view `n` are `2n` and `2n + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct View(u8);

impl View {
    pub const COUNT: usize = 64;

    /// `at` is its place in the register file.
    pub fn new(width: Width, at: u8) -> View {
        View((32 + at) / width.bytes() as u8)
    }

    pub fn pairs() -> impl Iterator<Item = View> {
        (8..16).map(View)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn width(self) -> Width {
        match self.0 {
            ..16 => Width::Long,
            16..32 => Width::Word,
            32.. => Width::Byte,
        }
    }

    pub fn at(self) -> usize {
        self.index() * self.width().bytes() as usize - 32
    }

    pub fn units(self) -> Units {
        ((1 << self.width().bytes()) - 1) << self.at()
    }

    pub fn parent(self) -> Option<View> {
        (self.0 >= 16).then_some(View(self.0 / 2))
    }

    pub fn halves(self) -> impl Iterator<Item = View> {
        (2 * self.0..2 * self.0 + 2).filter(|&half| half < View::COUNT as u8).map(View)
    }

    pub fn sibling(self) -> View {
        View(self.0 ^ 1)
    }

    pub fn is_upper(self) -> bool {
        self.0 % 2 == 1
    }
}
