//! Where the beam is at each tick of a frame.
//!
//! A frame is its vertical blank and then its picture, so that it ends with its last pixel in any
//! mode. Likewise a line is its horizontal blank and then its pixels.

use sd8516_map::{FRAME_RATE, TICK_RATE, VIDEO_LINES};

use crate::Mode;

pub const LINE_TICKS: u32 = 1600;
pub const FRAME_TICKS: u32 = LINE_TICKS * VIDEO_LINES;
const BLANK_TICKS: u32 = 320;
/// Every mode's width divides this.
const VISIBLE_TICKS: u32 = LINE_TICKS - BLANK_TICKS;

const _: () = assert!((FRAME_TICKS * FRAME_RATE) as u64 == TICK_RATE);

/// The first pixel that the beam has not begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// Negative in the horizontal blank.
    pub x: i32,
    /// Negative in the vertical blank.
    pub y: i32,
}

impl Position {
    /// `tick` counts from the frame's start.
    pub fn at(tick: u32, mode: Mode) -> Position {
        let x = (tick % LINE_TICKS * mode.width).div_ceil(VISIBLE_TICKS) as i32
            - (BLANK_TICKS * mode.width / VISIBLE_TICKS) as i32;
        Position { x, y: (tick / LINE_TICKS) as i32 - (VIDEO_LINES - mode.height) as i32 }
    }

    /// The line as programs number it: the blank follows the picture.
    pub fn line(self) -> u32 {
        self.y.rem_euclid(VIDEO_LINES as i32) as u32
    }
}

/// The tick of a frame at which a [`Position::line`] begins.
pub fn line_start(line: u32, mode: Mode) -> u32 {
    (line + VIDEO_LINES - mode.height) % VIDEO_LINES * LINE_TICKS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_by_hand() {
        let (text, small) = (Mode::ALL[0], Mode::ALL[5]);
        let at = |tick, mode| {
            let position = Position::at(tick, mode);
            (position.x, position.y, position.line())
        };
        assert_eq!(at(0, text), (-80, -62, 200));
        assert_eq!(at(62 * 1600 + 320, text), (0, 0, 0));
        assert_eq!(at(62 * 1600 + 321, text), (1, 0, 0));
        assert_eq!(at(62 * 1600 + 324, text), (1, 0, 0));
        assert_eq!(at(FRAME_TICKS - 10, small), (127, 127, 127));
        assert_eq!((line_start(0, small), line_start(128, small)), (134 * 1600, 0));
    }
}
