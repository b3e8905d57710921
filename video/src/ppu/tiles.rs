//! Scrolling tile maps.

use std::ops::Range;

use sd8516_isa::ADDRESS_MASK;
use sd8516_map as map;

use super::blit::{Brush, Rows, Run, Style, in_formats};
use super::{Canvas, Outcome, Space, read, read_u16, read_u32};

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

    /// Bytes in a row of a tile.
    fn stride(&self) -> u32 {
        self.style.row_size(self.tile_width)
    }

    /// The address of a cell's pixels.
    fn tile(&self, cell: u16) -> u32 {
        let number = u32::from(cell & !(CELL_FLIP_X | CELL_FLIP_Y));
        self.tiles.wrapping_add(number * self.tile_height * self.stride())
    }

    fn column_after(&self, column: u32) -> u32 {
        if column + 1 == self.columns { 0 } else { column + 1 }
    }

    /// Whether `count` cells of a row from `column` on, or their tiles, may lie in `target`.
    fn reads(&self, memory: &Space, row: u32, column: u32, count: u32, target: Range<u32>) -> bool {
        let meets_target = |start: u32, size: u32| {
            target.start.wrapping_sub(start) & ADDRESS_MASK < size
                || start.wrapping_sub(target.start) & ADDRESS_MASK < target.len() as u32
        };
        let cell_size = if self.style.has(map::DRAW_WIDE_CELLS) { 2 } else { 1 };
        let cells = self.cells.wrapping_add((row * self.columns).wrapping_mul(cell_size));
        let columns = std::iter::successors(Some(column), |&last| Some(self.column_after(last)));
        meets_target(cells, self.columns * cell_size)
            || columns.take(count as usize).any(|column| {
                let tile = self.tile(self.cell(memory, row, column));
                meets_target(tile, self.tile_height * self.stride())
            })
    }

    fn cell(&self, memory: &Space, row: u32, column: u32) -> u16 {
        let index = row * self.columns + column;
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
        let cell_count = (first_skipped as u32 + columns.len() as u32).div_ceil(tile_width);
        let (brush, stride) = (Brush::<SOURCE, TARGET>::new(tiles.style), tiles.stride());
        self.each_band(tiles.extent(height, scroll.1), columns.len(), |canvas, mut band| {
            while !band.is_empty() {
                let map_y = (band.start + scroll.1).rem_euclid(height) as u32;
                let (row, top) = (map_y / tile_height, map_y % tile_height);
                // A tile at a time is quicker than a line at a time, and the same unless the map draws over itself.
                let mut lines = (tile_height - top).min(band.len() as u32);
                let drawn = canvas.row(band.start)..canvas.row(band.start + lines as i32);
                if lines > 1 && tiles.reads(canvas.memory, row, first_column, cell_count, drawn) {
                    lines = 1;
                }
                let (target, width) = (canvas.rows_from(band.start), tile_width as i32);
                let (mut x, mut column, mut skipped) = (columns.start, first_column, first_skipped);
                while x < columns.end {
                    let cell = tiles.cell(canvas.memory, row, column);
                    let (mirrored, flipped) = (cell & CELL_FLIP_X != 0, cell & CELL_FLIP_Y != 0);
                    let source =
                        Rows::of_picture(tiles.tile(cell), stride, tile_height, top, flipped);
                    let count = (columns.end - x).min(width - skipped);
                    let run = Run { x, count, width, skipped, mirrored };
                    brush.draw(canvas.memory, run, source, target, lines);
                    (x, column, skipped) = (x + count, tiles.column_after(column), 0);
                }
                band.start += lines as i32;
            }
        })
    }
}
