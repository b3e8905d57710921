//! The VC-3 memory map, written once.
//!
//! Every area, register and named value is a Rust constant and an [`Entry`] of a [`Section`].
//! The C header, the assembly constants and the manual's tables are printed from the sections.
//!
//! Two rules hold for every register. Reading never has a side effect. A register that makes
//! something happen does so when its last byte is written.

mod print;

pub use print::{assembly_constants, c_header, manual};

/// What an [`Entry`]'s value means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The address of this many bytes.
    Area(u32),
    /// The address of an unsigned register of this many bytes.
    Unsigned(u32),
    /// The address of a signed register of this many bytes.
    Signed(u32),
    /// The address of a four-byte register that holds an address.
    Pointer,
    /// A plain number: a command, a bit or an offset.
    Value,
}

impl Kind {
    /// The bytes of address space taken.
    pub const fn size(self) -> u32 {
        match self {
            Kind::Area(size) | Kind::Unsigned(size) | Kind::Signed(size) => size,
            Kind::Pointer => 4,
            Kind::Value => 0,
        }
    }
}

/// Who defined an [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The machine's author.
    Published,
    /// This project.
    Ours,
}

/// One named address or number.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: &'static str,
    pub value: i64,
    pub kind: Kind,
    pub origin: Origin,
    pub doc: &'static str,
}

/// The entries of one device.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub title: &'static str,
    pub entries: &'static [Entry],
}

/// Declares a [`Section`] and a constant for each of its entries.
macro_rules! section {
    ($section:ident $title:literal
     $($(#[doc = $doc:literal])+ $origin:ident $name:ident: $type:ty = $value:expr, $kind:expr;)+) => {
        $($(#[doc = $doc])+ pub const $name: $type = $value;)+

        pub(crate) const $section: crate::Section = {
            use crate::{Entry, Kind::*, Origin::*};
            crate::Section {
                title: $title,
                entries: &[$(Entry {
                    name: stringify!($name),
                    value: $name as i64,
                    kind: $kind,
                    origin: $origin,
                    doc: concat!($($doc),+).trim_ascii(),
                }),+],
            }
        };
    };
}

mod input;
mod io;
mod layout;
mod sound;
mod system;
mod video;

pub use {input::*, io::*, layout::*, sound::*, system::*, video::*};

/// The whole map, in the manual's order.
pub const SECTIONS: &[Section] = &[
    LAYOUT,
    SYSTEM,
    INTERRUPTS,
    CONSOLE,
    FILES,
    KEYBOARD,
    POINTING,
    DISPLAY,
    PPU,
    VOICE_SECTION,
    MUSIC_SECTION,
    SAMPLE_SECTION,
];

/// Every entry of every section.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    SECTIONS.iter().flat_map(|section| section.entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_overlaps() {
        let mut placed: Vec<_> = entries().filter(|entry| entry.kind != Kind::Value).collect();
        placed.sort_by_key(|entry| entry.value);
        for pair in placed.windows(2) {
            let end = pair[0].value + i64::from(pair[0].kind.size());
            assert!(end <= pair[1].value, "{} runs into {}", pair[0].name, pair[1].name);
        }
    }

    #[test]
    fn published_addresses_hold() {
        assert_eq!((KERNAL_CODE, FONT, VECTORS), (0x01_0100, 0x01_E000, 0x01_E900));
        assert_eq!((VIDEO_MODE, VIDEO_FRAME, CURSOR_BLINK), (0x01_EF00, 0x01_EF05, 0x01_EF0C));
        assert_eq!((KEY_MODIFIERS, KEY_QUEUE + KEY_QUEUE_SIZE), (0x01_EF10, 0x01_EF32));
        assert_eq!((VOICES, FRAME_BUFFER), (0x01_EF80, 0x02_0000));
    }

    #[test]
    fn c_and_assembly_get_the_same_addresses() {
        assert!(
            c_header().contains("#define VC3_VIDEO_MODE (*(volatile unsigned char *)0x01EF00UL)")
        );
        assert!(assembly_constants().contains(".equ VIDEO_MODE $01EF00"));
    }
}
