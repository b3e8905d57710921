//! Draws the picture behind the beam.

use sd8516_map as map;
use serde::{Deserialize, Serialize};

use crate::beam::{FRAME_TICKS, Position};
use crate::{Display, Layout, Mode};

const CELL: usize = Mode::CELL as usize;

/// A frame at its mode's own size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// `0xRRGGBB`, row by row.
    pub pixels: Vec<u32>,
}

impl Picture {
    /// Red, green and blue bytes for each pixel.
    pub fn to_rgb(&self) -> Vec<u8> {
        let channels = |pixel: &u32| [(pixel >> 16) as u8, (pixel >> 8) as u8, *pixel as u8];
        self.pixels.iter().flat_map(channels).collect()
    }
}

/// A picture in the making.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Screen {
    picture: Picture,
    /// The tick of the frame up to which the picture is drawn.
    drawn: u32,
}

impl Screen {
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Whether some of this frame's picture has been drawn.
    pub fn has_begun(&self) -> bool {
        self.drawn != 0
    }

    /// Draws this frame from its top again, over the picture that is there.
    pub fn start_over(&mut self) {
        self.drawn = 0;
    }

    /// One read from a file may not be.
    pub fn is_possible(&self) -> bool {
        let Picture { width, height, ref pixels } = self.picture;
        let sizes = Mode::ALL.map(|mode| (mode.width as usize, mode.height as usize));
        self.drawn <= FRAME_TICKS
            && ((width, height) == (0, 0) || sizes.contains(&(width, height)))
            && pixels.len() == width * height
    }

    /// Draws the rest of the frame, and gets ready for the next.
    pub fn finish_frame(&mut self, display: &Display, memory: &[u8]) {
        self.catch_up(FRAME_TICKS, display, memory);
        self.start_over();
    }

    /// Draws the pixels that the beam began before this tick of the frame.
    pub fn catch_up(&mut self, tick: u32, display: &Display, memory: &[u8]) {
        let (tick, mode) = (tick.min(FRAME_TICKS), display.mode);
        if tick <= self.drawn {
            return;
        }
        let (from, to) = (Position::at(self.drawn, mode), Position::at(tick, mode));
        self.drawn = tick;
        let (width, height) = (mode.width as usize, mode.height as usize);
        let Ok(last_line) = usize::try_from(to.y) else { return };
        if (self.picture.width, self.picture.height) != (width, height) {
            // What the beam drew at another size has no place in this picture.
            self.picture = Picture { width, height, pixels: vec![0; width * height] };
        }
        for y in from.y.max(0) as usize..height.min(last_line + 1) {
            let left = if y as i32 == from.y { from.x.max(0) as usize } else { 0 };
            let right = if y == last_line { to.x.max(0) as usize } else { width };
            if left < right {
                let pixels = &mut self.picture.pixels[y * width..][left..right];
                draw_scrolled(pixels, left, y, display, memory);
            }
        }
    }
}

/// Fills `pixels` with what the screen shows from (`x`, `y`) rightwards.
fn draw_scrolled(pixels: &mut [u32], x: usize, y: usize, display: &Display, memory: &[u8]) {
    let wrap = |place: usize, scroll: i16, size: u32| match scroll {
        0 => place,
        _ => (place as i32 + i32::from(scroll)).rem_euclid(size as i32) as usize,
    };
    let mode = display.mode;
    let (x, y) = (wrap(x, display.scroll_x, mode.width), wrap(y, display.scroll_y, mode.height));
    let (before_edge, after_edge) = pixels.split_at_mut(pixels.len().min(mode.width as usize - x));
    draw(before_edge, x, y, display, memory);
    if !after_edge.is_empty() {
        draw(after_edge, 0, y, display, memory);
    }
}

fn draw(pixels: &mut [u32], x: usize, y: usize, display: &Display, memory: &[u8]) {
    let row = || &memory[display.buffer().start as usize + y * display.mode.stride() as usize..];
    let colour = |index: u8| display.palette[usize::from(index)];
    match display.mode.layout {
        Layout::Bytes => {
            pixels.iter_mut().zip(&row()[x..]).for_each(|(pixel, &byte)| *pixel = colour(byte));
        }
        Layout::Nibbles => {
            let pairs = row()[x / 2..].iter().map(|byte| [colour(byte & 15), colour(byte >> 4)]);
            copy_groups(pixels, x, pairs);
        }
        Layout::Text => {
            let first = y / CELL * display.mode.columns() as usize + x / CELL;
            let glyphs = &memory[map::TEXT_CHARACTERS as usize + first..];
            let colours = &memory[map::TEXT_COLOURS as usize + first..];
            let font = &memory[map::FONT as usize + y % CELL..][..map::FONT_SIZE as usize];
            let cursor = display
                .cursor(memory)
                .filter(|&(_, row)| row == y / CELL)
                .map(|(column, _)| column);
            let cells =
                glyphs.iter().zip(colours).zip(x / CELL..).map(|((&glyph, colours), column)| {
                    let inverse = if cursor == Some(column) { 0xFF } else { 0 };
                    let masks = &BIT_MASKS[usize::from(font[usize::from(glyph) * CELL] ^ inverse)];
                    let (ink, paper) = (colour(colours & 15), colour(colours >> 4));
                    masks.map(|mask| paper ^ ((ink ^ paper) & mask))
                });
            copy_groups(pixels, x, cells);
        }
    }
}

/// Each byte's bits, from bit 7, as masks: a cell's row is then a few vector operations.
static BIT_MASKS: [[u32; CELL]; 256] = {
    let mut masks = [[0; CELL]; 256];
    let mut index = 0;
    while index < 256 * CELL {
        let (byte, bit) = (index / CELL, index % CELL);
        masks[byte][bit] = if byte << bit & 0x80 == 0 { 0 } else { u32::MAX };
        index += 1;
    }
    masks
};

/// Fills `pixels`, which start at column `x`, from groups of `N` whose first holds that column.
#[inline(always)]
fn copy_groups<const N: usize>(
    pixels: &mut [u32],
    x: usize,
    mut groups: impl Iterator<Item = [u32; N]> + Clone,
) {
    let (head, rest) = pixels.split_at_mut(pixels.len().min(x.next_multiple_of(N) - x));
    if !head.is_empty()
        && let Some(group) = groups.next()
    {
        head.copy_from_slice(&group[x % N..][..head.len()]);
    }
    let (whole, tail) = rest.as_chunks_mut::<N>();
    if !tail.is_empty()
        && let Some(group) = groups.clone().nth(whole.len())
    {
        tail.copy_from_slice(&group[..tail.len()]);
    }
    whole.iter_mut().zip(groups).for_each(|(pixels, group)| *pixels = group);
}
