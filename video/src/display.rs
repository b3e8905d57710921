//! What a program has told the display.

use std::ops::Range;

use sd8516_map as map;
use serde::{Deserialize, Serialize};

use crate::{Layout, Mode, palette};

/// The display's own state. Pixels, text, the font and the cursor are in memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Display {
    pub mode: Mode,
    /// The frame buffer's address.
    pub base: u32,
    pub scroll_x: i16,
    pub scroll_y: i16,
    /// Each colour as `0xRRGGBB`.
    #[serde(with = "palette")]
    pub palette: [u32; 256],
    /// Frames since power-on, which blink the cursor.
    pub frame: u64,
}

impl Default for Display {
    fn default() -> Self {
        let (mode, palette) = (Mode::ALL[0], palette::power_on());
        Display { mode, base: map::FRAME_BUFFER, scroll_x: 0, scroll_y: 0, palette, frame: 0 }
    }
}

impl Display {
    /// The frame buffer's addresses. One that would pass the end of memory is moved back to fit.
    pub fn buffer(&self) -> Range<u32> {
        let size = self.mode.buffer_size();
        let start = (self.base % map::ADDRESS_SPACE).min(map::ADDRESS_SPACE - size);
        start..start + size
    }

    /// All memory that the picture depends on.
    pub fn sources(&self) -> [Range<u32>; 3] {
        match self.mode.layout {
            Layout::Text => [
                map::FONT..map::FONT + map::FONT_SIZE,
                map::CURSOR_BLINK..map::CURSOR_Y + 1,
                map::TEXT_CHARACTERS..map::TEXT_COLOURS + map::TEXT_CELLS,
            ],
            Layout::Nibbles | Layout::Bytes => [self.buffer(), 0..0, 0..0],
        }
    }

    /// The column and row of the cursor, while it is lit.
    pub(crate) fn cursor(&self, memory: &[u8]) -> Option<(usize, usize)> {
        let register = |address: u32| memory[address as usize];
        let half_periods = self.frame.checked_div(register(map::CURSOR_BLINK).into()).unwrap_or(0);
        (register(map::CURSOR_STATE) != 0 && half_periods.is_multiple_of(2))
            .then(|| (register(map::CURSOR_X).into(), register(map::CURSOR_Y).into()))
    }
}
