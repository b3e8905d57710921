//! Scrolling tile maps.

use std::ops::Range;

use sd8516_map as map;

use super::canvas::Row;
use super::sprites::{Source, Style};
use super::{Canvas, Outcome, Ram, read, read_u16, read_u32};

const CELL_FLIP_X: u16 = 1 << 14;
const CELL_FLIP_Y: u16 = 1 << 15;

struct TileMap {
    cells: u32,
    tiles: u32,
    columns: u32,
    rows: u32,
    style: Style,
    tile_width: u32,
    tile_height: u32,
}

impl TileMap {
    fn at(memory: &[u8], record: u32) -> TileMap {
        let field = |offset| record.wrapping_add(offset);
        let byte = |offset| u32::from(read::<1>(memory, field(offset))[0]);
        TileMap {
            cells: read_u32(memory, field(map::MAP_CELLS)),
            tiles: read_u32(memory, field(map::MAP_TILES)),
            columns: read_u16(memory, field(map::MAP_COLUMNS)).into(),
            rows: read_u16(memory, field(map::MAP_ROWS)).into(),
            style: Style::new(read_u16(memory, field(map::MAP_COLOUR))),
            tile_width: byte(map::MAP_TILE_WIDTH),
            tile_height: byte(map::MAP_TILE_HEIGHT),
        }
    }

    /// The screen columns, or rows, that a map of `size` pixels covers.
    fn extent(&self, size: i32, scroll: i32) -> Range<i32> {
        if self.style.has(map::DRAW_WRAP) && size > 0 {
            0..i32::MAX
        } else {
            -scroll..size - scroll
        }
    }

    fn cell(&self, memory: &[u8], index: u32) -> u16 {
        if self.style.has(map::DRAW_WIDE_CELLS) {
            read_u16(memory, self.cells.wrapping_add(index.wrapping_mul(2)))
        } else {
            read::<1>(memory, self.cells.wrapping_add(index))[0].into()
        }
    }

    /// Unpacks `count` pixels from the map's (`x`, `y`) rightwards.
    fn fetch(&self, memory: &[u8], x: u32, y: u32, count: usize, pixels: &mut Row) {
        let stride = self.style.row_size(self.tile_width);
        let (first_cell, row) = (y / self.tile_height * self.columns, y % self.tile_height);
        let (mut column, mut skipped) = (x / self.tile_width, x % self.tile_width);
        let mut filled = 0;
        while filled < count {
            let cell = self.cell(memory, first_cell + column);
            let row = if cell & CELL_FLIP_Y == 0 { row } else { self.tile_height - 1 - row };
            let tile = u32::from(cell & !(CELL_FLIP_X | CELL_FLIP_Y));
            let address = self.tiles.wrapping_add((tile * self.tile_height + row) * stride);
            let taken = (count - filled).min((self.tile_width - skipped) as usize);
            let source =
                Source::new(address, self.tile_width, skipped, taken, cell & CELL_FLIP_X != 0);
            self.style.fetch(memory, source, &mut pixels[filled..]);
            filled += taken;
            skipped = 0;
            column = if column + 1 == self.columns { 0 } else { column + 1 };
        }
    }
}

impl<R: Ram> Canvas<'_, R> {
    /// Draws the map so that its pixel `scroll` is at the screen's top left corner.
    pub fn tile_map(&mut self, record: u32, scroll: (i32, i32)) -> Outcome {
        let tiles = TileMap::at(self.ram.bytes(), record);
        let width = (tiles.columns * tiles.tile_width) as i32;
        let height = (tiles.rows * tiles.tile_height) as i32;
        let Some(columns) = self.clip(tiles.extent(width, scroll.0)) else { return Ok(()) };
        let x = (columns.start + scroll.0).rem_euclid(width) as u32;
        let mut pixels: Row = [0; _];
        self.each_row(tiles.extent(height, scroll.1), |canvas, y| {
            let map_y = (y + scroll.1).rem_euclid(height) as u32;
            tiles.fetch(canvas.ram.bytes(), x, map_y, columns.len(), &mut pixels);
            canvas.blend(&columns, y, &pixels, tiles.style.paint());
        })
    }
}
