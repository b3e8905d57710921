//! The video modes.

use sd8516_map as map;
use serde::{Deserialize, Serialize};

/// How memory makes a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Cells of 8x8 pixels, each a glyph in two colours.
    Text,
    /// Two pixels a byte, the left one in the low nibble.
    Nibbles,
    /// A pixel a byte.
    Bytes,
}

/// A mode's number, and its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub struct Mode {
    pub number: u8,
    pub width: u32,
    pub height: u32,
    pub layout: Layout,
}

const fn mode(number: u8, width: u32, height: u32, layout: Layout) -> Mode {
    Mode { number, width, height, layout }
}

impl Mode {
    /// Every mode, the one of power-on first.
    pub const ALL: [Mode; 6] = [
        mode(map::MODE_TEXT_40, 320, 200, Layout::Text),
        mode(map::MODE_TEXT_80, 640, 200, Layout::Text),
        mode(map::MODE_320X200X16, 320, 200, Layout::Nibbles),
        mode(map::MODE_256X224X256, 256, 224, Layout::Bytes),
        mode(map::MODE_320X200X256, 320, 200, Layout::Bytes),
        mode(map::MODE_128X128X16, 128, 128, Layout::Nibbles),
    ];

    /// The width and height of a text cell.
    pub const CELL: u32 = 8;

    pub fn numbered(number: u8) -> Option<Mode> {
        Mode::ALL.into_iter().find(|mode| mode.number == number)
    }

    pub const fn columns(self) -> u32 {
        self.width / Mode::CELL
    }

    pub const fn rows(self) -> u32 {
        self.height / Mode::CELL
    }

    /// Bytes in a row of the frame buffer.
    pub const fn stride(self) -> u32 {
        match self.layout {
            Layout::Text => 0,
            Layout::Nibbles => self.width / 2,
            Layout::Bytes => self.width,
        }
    }

    /// Bytes in the frame buffer.
    pub const fn buffer_size(self) -> u32 {
        self.stride() * self.height
    }
}

impl From<Mode> for u8 {
    fn from(mode: Mode) -> u8 {
        mode.number
    }
}

impl TryFrom<u8> for Mode {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Mode, Self::Error> {
        Mode::numbered(number).ok_or("no such video mode")
    }
}
