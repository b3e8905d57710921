//! The target of an operation: clipping, steps and their costs, and plain colour.

use std::ops::Range;

use sd8516_map as map;

use super::blit::Rows;
use super::{Observer, Outcome, Paused, Space, read_u16};
use crate::{Layout, Mode};

/// What a run of `count` pixels in a row costs.
fn run_cycles(count: usize) -> u32 {
    const PIXELS_PER_CYCLE: u32 = 8;
    1 + (count as u32).div_ceil(PIXELS_PER_CYCLE)
}

pub(super) struct Canvas<'a> {
    pub memory: &'a mut Space,
    observer: Option<Observer<'a>>,
    target: u32,
    stride: u32,
    is_packed: bool,
    columns: Range<i32>,
    rows: Range<i32>,
    /// The rows that may have been drawn in.
    touched: Range<i32>,
    budget: u32,
    pub elapsed: u32,
    /// The step to go on from.
    pub progress: u16,
}

impl<'a> Canvas<'a> {
    #[inline]
    pub fn new(
        memory: &'a mut Space,
        mode: Mode,
        target: u32,
        budget: u32,
        observer: Option<Observer<'a>>,
    ) -> Self {
        let edge = |register| i32::from(read_u16(memory, register) as i16);
        let clip = |first, end, size: u32| edge(first).max(0)..edge(end).min(size as i32);
        Canvas {
            observer,
            target,
            stride: mode.stride(),
            is_packed: mode.layout == Layout::Nibbles,
            columns: clip(map::PPU_CLIP_LEFT, map::PPU_CLIP_RIGHT, mode.width),
            rows: clip(map::PPU_CLIP_TOP, map::PPU_CLIP_BOTTOM, mode.height),
            touched: Range { start: mode.height as i32, end: 0 },
            // Each slice makes some headway.
            budget: budget.max(1),
            elapsed: 0,
            progress: 0,
            memory,
        }
    }

    /// Whether a byte holds two pixels.
    pub fn is_packed(&self) -> bool {
        self.is_packed
    }

    pub fn changed(&self) -> Range<u32> {
        self.row(self.touched.start.min(self.touched.end))..self.row(self.touched.end)
    }

    /// The address of row `y`.
    pub fn row(&self, y: i32) -> u32 {
        self.target + y as u32 * self.stride
    }

    /// Row `y` and those below it.
    pub fn rows_from(&self, y: i32) -> Rows {
        Rows { first: self.row(y), step: self.stride }
    }

    /// Pauses before `step` once the budget is spent.
    pub fn begin_step(&self, step: u16) -> Outcome {
        if self.elapsed >= self.budget { Err(Paused(step)) } else { Ok(()) }
    }

    /// Takes a step for each of `rows` that is visible and still to be drawn.
    #[inline(always)]
    pub fn each_row(&mut self, rows: Range<i32>, mut step: impl FnMut(&mut Self, i32)) -> Outcome {
        for y in self.take_on(rows) {
            self.begin_step(y as u16)?;
            step(self, y);
        }
        Ok(())
    }

    /// [`Canvas::each_row`], where a row is one run of `count` pixels. It pays for them, and unless
    /// someone is watching, gives `draw` at once all the rows that the budget allows.
    #[inline(always)]
    pub fn each_band(
        &mut self,
        rows: Range<i32>,
        count: usize,
        mut draw: impl FnMut(&mut Self, Range<i32>),
    ) -> Outcome {
        let (mut rows, cycles) = (self.take_on(rows), run_cycles(count));
        while !rows.is_empty() {
            self.begin_step(rows.start as u16)?;
            let (spare, all) = (self.budget - self.elapsed, rows.len() as u32);
            let height = match self.observer {
                Some(_) => 1,
                None if all * cycles <= spare => all,
                None => spare.div_ceil(cycles),
            };
            self.elapsed += height * cycles;
            self.announce();
            draw(self, rows.start..rows.start + height as i32);
            rows.start += height as i32;
        }
        Ok(())
    }

    /// Those of `rows` that are visible and still to be drawn.
    #[inline(always)]
    fn take_on(&mut self, rows: Range<i32>) -> Range<i32> {
        let first = rows.start.max(self.rows.start).max(self.progress.into());
        let rows = first..rows.end.min(self.rows.end);
        self.touch(&rows);
        rows
    }

    /// The visible part of `columns`, if any.
    pub fn clip(&self, columns: Range<i32>) -> Option<Range<i32>> {
        let visible = columns.start.max(self.columns.start)..columns.end.min(self.columns.end);
        (!visible.is_empty()).then_some(visible)
    }

    /// A point costs one cycle, visible or not.
    #[inline]
    pub fn point(&mut self, x: i32, y: i32, colour: u8) {
        self.elapsed += 1;
        if self.columns.contains(&x) && self.rows.contains(&y) {
            self.announce();
            self.touch(&(y..y + 1));
            self.put(self.row(y), x, colour);
        }
    }

    /// Pays for `columns`, which are visible, and fills them.
    #[inline(always)]
    pub fn fill(&mut self, columns: &Range<i32>, y: i32, colour: u8) {
        self.elapsed += run_cycles(columns.len());
        self.announce();
        let (row, first, end) = (self.row(y), columns.start as u32, columns.end as u32);
        let (bytes, value) = if self.is_packed {
            if first % 2 == 1 {
                self.put(row, columns.start, colour);
            }
            if end % 2 == 1 {
                self.put(row, columns.end - 1, colour);
            }
            (first.div_ceil(2)..end / 2, (colour & 15) * 0x11)
        } else {
            (first..end, colour)
        };
        self.memory[(row + bytes.start) as usize..(row + bytes.end) as usize].fill(value);
    }

    #[inline(always)]
    fn put(&mut self, row: u32, x: i32, colour: u8) {
        if self.is_packed {
            let byte = &mut self.memory[(row + x as u32 / 2) as usize];
            *byte = if x % 2 == 0 { *byte & 0xF0 | colour & 15 } else { *byte & 15 | colour << 4 };
        } else {
            self.memory[(row + x as u32) as usize] = colour;
        }
    }

    #[inline(always)]
    fn announce(&mut self) {
        if let Some(observer) = &mut self.observer {
            observer(self.memory, self.elapsed);
        }
    }

    fn touch(&mut self, rows: &Range<i32>) {
        if !rows.is_empty() {
            self.touched = self.touched.start.min(rows.start)..self.touched.end.max(rows.end);
        }
    }
}
