//! Sprites, and the source pixel formats that they share with tiles.

use sd8516_map as map;

use super::canvas::{GROUP, Paint, Row};
use super::{Arguments, Canvas, Outcome, Ram, read, read_u16, read_u32};

/// Fetching a record: a cycle for each 16 bits.
const RECORD_CYCLES: u32 = map::SPRITE_SIZE / 2;

/// A colour and `DRAW_` flags, which say how to read source pixels.
#[derive(Clone, Copy)]
pub(super) struct Style {
    colour: u8,
    flags: u8,
}

impl Style {
    pub fn new(colour_and_flags: u16) -> Style {
        let [colour, flags] = colour_and_flags.to_le_bytes();
        Style { colour, flags }
    }

    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    fn bits(self) -> u32 {
        match self {
            _ if self.has(map::DRAW_1_BIT) => 1,
            _ if self.has(map::DRAW_4_BIT) => 4,
            _ => 8,
        }
    }

    /// Bytes in a row of `width` source pixels.
    pub fn row_size(self, width: u32) -> u32 {
        (width * self.bits()).div_ceil(8)
    }

    pub fn paint(self) -> Paint {
        // A set bit is the pixel 1, and must come out as the colour itself.
        let added = if self.bits() == 1 { self.colour.wrapping_sub(1) } else { self.colour };
        Paint { added, opaque: self.has(map::DRAW_OPAQUE) && self.bits() != 1 }
    }

    /// Unpacks `count` pixels of the row at `address`, from pixel `first` on or, mirrored, back to it.
    /// May write up to a group of pixels more.
    #[inline]
    pub fn fetch(self, memory: &[u8], row: Source, pixels: &mut [u8]) {
        let Source { address, first, count, mirrored } = row;
        match self.bits() {
            8 => {
                for offset in (0..count).step_by(GROUP) {
                    let group: [u8; GROUP] =
                        read(memory, address.wrapping_add(first + offset as u32));
                    pixels[offset..][..GROUP].copy_from_slice(&group);
                }
            }
            bits => {
                for (pixel, x) in pixels[..count].iter_mut().zip(first..) {
                    let [byte] = read(memory, address.wrapping_add(x * bits / 8));
                    *pixel =
                        if bits == 4 { byte >> (x % 2 * 4) & 15 } else { byte >> (7 - x % 8) & 1 };
                }
            }
        }
        if mirrored {
            pixels[..count].reverse();
        }
    }
}

/// Part of a row of source pixels.
#[derive(Clone, Copy)]
pub(super) struct Source {
    address: u32,
    first: u32,
    count: usize,
    mirrored: bool,
}

impl Source {
    /// `count` pixels, `skipped` from the left as drawn, of a row of `width` at `address`.
    pub fn new(address: u32, width: u32, skipped: u32, count: usize, mirrored: bool) -> Source {
        let first = if mirrored { width - skipped - count as u32 } else { skipped };
        Source { address, first, count, mirrored }
    }
}

pub(super) struct Sprite {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
    pixels: u32,
    style: Style,
    stride: u16,
}

impl Sprite {
    pub fn from_arguments(arguments: &Arguments) -> Sprite {
        Sprite {
            x: arguments.x.into(),
            y: arguments.y.into(),
            width: arguments.i.into(),
            height: arguments.j.into(),
            pixels: arguments.ab,
            style: Style::new(arguments.c),
            stride: arguments.d,
        }
    }

    /// The next sprite of a list, moved by X and Y.
    fn from_list(memory: &[u8], list: &Arguments) -> Sprite {
        let word = |offset| read_u16(memory, list.ab.wrapping_add(offset));
        Sprite::from_arguments(&Arguments {
            x: list.x.wrapping_add(word(map::SPRITE_X) as i16),
            y: list.y.wrapping_add(word(map::SPRITE_Y) as i16),
            i: word(map::SPRITE_WIDTH) as i16,
            j: word(map::SPRITE_HEIGHT) as i16,
            ab: read_u32(memory, list.ab.wrapping_add(map::SPRITE_PIXELS)),
            c: word(map::SPRITE_COLOUR),
            d: word(map::SPRITE_STRIDE),
        })
    }
}

impl<R: Ram> Canvas<'_, R> {
    pub fn sprite(&mut self, sprite: &Sprite) -> Outcome {
        let Some(columns) = self.clip(sprite.x..sprite.x + sprite.width) else { return Ok(()) };
        let (style, width) = (sprite.style, sprite.width as u32);
        let stride = if sprite.stride == 0 { style.row_size(width) } else { sprite.stride.into() };
        let (skipped, paint) = ((columns.start - sprite.x) as u32, style.paint());
        let mut pixels: Row = [0; _];
        self.each_row(sprite.y..sprite.y + sprite.height, |canvas, y| {
            let row = y - sprite.y;
            let row = if style.has(map::DRAW_FLIP_Y) { sprite.height - 1 - row } else { row };
            let address = sprite.pixels.wrapping_add(row as u32 * stride);
            let mirrored = style.has(map::DRAW_FLIP_X);
            let source = Source::new(address, width, skipped, columns.len(), mirrored);
            style.fetch(canvas.ram.bytes(), source, &mut pixels);
            canvas.blend(&columns, y, &pixels, paint);
        })
    }

    /// Steps AB through the list and counts C down, so that the progress is only the current sprite's.
    pub fn sprite_list(&mut self, list: &mut Arguments) -> Outcome {
        while list.c != 0 {
            self.begin_step(0)?;
            self.sprite(&Sprite::from_list(self.ram.bytes(), list))?;
            self.elapsed += RECORD_CYCLES;
            self.progress = 0;
            list.ab = list.ab.wrapping_add(map::SPRITE_SIZE);
            list.c -= 1;
        }
        Ok(())
    }
}
