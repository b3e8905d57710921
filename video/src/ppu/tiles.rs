//! Scrolling tile maps.

use std::ops::Range;

use sd8516_map as map;

use super::blit::{Brush, Run, Style, in_formats};
use super::{Canvas, Outcome, Space, read, read_u16, read_u32};

const CELL_FLIP_X: u16 = 1 << 14;
const CELL_FLIP_Y: u16 = 1 << 15;
const USUAL_WIDTH: i32 = 16;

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
    fn at(memory: &Space, record: u32) -> TileMap {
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

    fn cell(&self, memory: &Space, index: u32) -> u16 {
        if self.style.has(map::DRAW_WIDE_CELLS) {
            read_u16(memory, self.cells.wrapping_add(index.wrapping_mul(2)))
        } else {
            read::<1>(memory, self.cells.wrapping_add(index))[0].into()
        }
    }
}

impl Canvas<'_> {
    /// Draws the map so that its pixel `scroll` is at the screen's top left corner.
    pub fn tile_map(&mut self, record: u32, scroll: (i32, i32)) -> Outcome {
        let (tiles, canvas) = (TileMap::at(self.memory, record), self);
        in_formats!(tiles.style, canvas.map_rows(&tiles, scroll))
    }

    fn map_rows<const SOURCE: u32, const TARGET: u32>(
        &mut self,
        tiles: &TileMap,
        scroll: (i32, i32),
    ) -> Outcome {
        let TileMap { tile_width, tile_height, .. } = *tiles;
        let (width, height) =
            ((tiles.columns * tile_width) as i32, (tiles.rows * tile_height) as i32);
        let Some(columns) = self.clip(tiles.extent(width, scroll.0)) else { return Ok(()) };
        let map_x = (columns.start + scroll.0).rem_euclid(width) as u32;
        let (first_column, first_skipped) = (map_x / tile_width, (map_x % tile_width) as i32);
        let (brush, stride) =
            (Brush::<SOURCE, TARGET>::new(tiles.style), tiles.style.row_size(tile_width));
        self.each_row(tiles.extent(height, scroll.1), |canvas, y| {
            canvas.pay_for_run(columns.len());
            let (map_y, target) = ((y + scroll.1).rem_euclid(height) as u32, canvas.row(y));
            let (first_cell, row) = (map_y / tile_height * tiles.columns, map_y % tile_height);
            let (mut x, mut column, mut skipped) = (columns.start, first_column, first_skipped);
            while x < columns.end {
                let cell = tiles.cell(canvas.memory, first_cell + column);
                let row = if cell & CELL_FLIP_Y == 0 { row } else { tile_height - 1 - row };
                let tile = u32::from(cell & !(CELL_FLIP_X | CELL_FLIP_Y));
                let source = tiles.tiles.wrapping_add((tile * tile_height + row) * stride);
                let (width, mirrored) = (tile_width as i32, cell & CELL_FLIP_X != 0);
                let count = (columns.end - x).min(width - skipped);
                let run = Run { x, count, width, skipped, mirrored };
                if (count, skipped, mirrored) == (USUAL_WIDTH, 0, false) {
                    // With these known, the copy is a few instructions.
                    brush.draw(
                        canvas.memory,
                        Run { count: USUAL_WIDTH, skipped: 0, mirrored: false, ..run },
                        source,
                        target,
                    );
                } else {
                    brush.draw(canvas.memory, run, source, target);
                }
                (x, skipped) = (x + count, 0);
                column = if column + 1 == tiles.columns { 0 } else { column + 1 };
            }
        })
    }
}
