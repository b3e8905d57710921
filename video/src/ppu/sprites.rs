//! Sprites, one at a time or from a list.

use sd8516_map as map;

use super::blit::{Brush, Rows, Run, Style, in_formats};
use super::{Arguments, Canvas, Outcome, Space, read_u16, read_u32};

/// Fetching a record: a cycle for each 16 bits.
const RECORD_CYCLES: u32 = map::SPRITE_SIZE / 2;

/// The next record of a list, moved by X and Y, as the arguments of `PSPRITE`.
fn next_record(memory: &Space, list: &Arguments) -> Arguments {
    let word = |offset| read_u16(memory, list.ab.wrapping_add(offset));
    Arguments {
        x: list.x.wrapping_add(word(map::SPRITE_X) as i16),
        y: list.y.wrapping_add(word(map::SPRITE_Y) as i16),
        i: word(map::SPRITE_WIDTH) as i16,
        j: word(map::SPRITE_HEIGHT) as i16,
        ab: read_u32(memory, list.ab.wrapping_add(map::SPRITE_PIXELS)),
        c: word(map::SPRITE_COLOUR),
        d: word(map::SPRITE_STRIDE),
    }
}

impl Canvas<'_> {
    pub fn sprite(&mut self, sprite: &Arguments) -> Outcome {
        let (canvas, style) = (self, Style::new(sprite.c));
        in_formats!(style, canvas.sprite_rows(sprite, style))
    }

    /// Steps AB through the list and counts C down, so that the progress is only the current sprite's.
    pub fn sprite_list(&mut self, list: &mut Arguments) -> Outcome {
        while list.c != 0 {
            self.begin_step(0)?;
            self.sprite(&next_record(self.memory, list))?;
            self.elapsed += RECORD_CYCLES;
            self.progress = 0;
            list.ab = list.ab.wrapping_add(map::SPRITE_SIZE);
            list.c -= 1;
        }
        Ok(())
    }

    fn sprite_rows<const SOURCE: u32, const TARGET: u32>(
        &mut self,
        sprite: &Arguments,
        style: Style,
    ) -> Outcome {
        let [left, top, width, height] = [sprite.x, sprite.y, sprite.i, sprite.j].map(i32::from);
        let Some(columns) = self.clip(left..left + width) else { return Ok(()) };
        let stride = if sprite.d == 0 { style.row_size(width as u32) } else { sprite.d.into() };
        let (x, count, mirrored) =
            (columns.start, columns.len() as i32, style.has(map::DRAW_FLIP_X));
        let run = Run { x, count, width, skipped: x - left, mirrored };
        let (brush, flipped) = (Brush::<SOURCE, TARGET>::new(style), style.has(map::DRAW_FLIP_Y));
        self.each_band(top..top + height, columns.len(), |canvas, band| {
            let skipped = (band.start - top) as u32;
            let source = Rows::of_picture(sprite.ab, stride, height as u32, skipped, flipped);
            let target = canvas.rows_from(band.start);
            brush.draw(canvas.memory, run, source, target, band.len() as u32);
        })
    }
}
