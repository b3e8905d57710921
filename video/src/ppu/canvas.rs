//! The target of an operation: clipping, pixel formats and the cost of each step.

use std::ops::Range;

use sd8516_map as map;

use super::{Outcome, Paused, Ram, read_u16, read_u32};
use crate::{Layout, Mode};

/// A span of a row costs one cycle, and one for each so many pixels.
const PIXELS_PER_CYCLE: u32 = 8;

/// Pixels that are handled at once.
pub(super) const GROUP: usize = 16;

/// Source pixels for one row of the widest mode, and slack so that whole groups can be moved.
pub(super) type Row = [u8; 320 + 2 * GROUP];

pub(super) struct Canvas<'a, R> {
    pub ram: &'a mut R,
    mode: Mode,
    target: u32,
    columns: Range<i32>,
    rows: Range<i32>,
    budget: u32,
    pub elapsed: u32,
    /// The step to go on from.
    pub progress: u16,
}

impl<'a, R: Ram> Canvas<'a, R> {
    /// `None` in a text mode.
    pub fn new(ram: &'a mut R, mode: Mode, budget: u32, progress: u16) -> Option<Self> {
        let edge = |register| i32::from(read_u16(ram.bytes(), register) as i16);
        let clip = |first, end, size: u32| edge(first).max(0)..edge(end).min(size as i32);
        (mode.layout != Layout::Text).then_some(Canvas {
            mode,
            target: read_u32(ram.bytes(), map::PPU_TARGET) % map::ADDRESS_SPACE,
            columns: clip(map::PPU_CLIP_LEFT, map::PPU_CLIP_RIGHT, mode.width),
            rows: clip(map::PPU_CLIP_TOP, map::PPU_CLIP_BOTTOM, mode.height),
            budget,
            elapsed: 0,
            progress,
            ram,
        })
    }

    /// Pauses before `step` once the budget is spent. Each call of `draw` makes some headway.
    pub fn begin_step(&self, step: u16) -> Outcome {
        if self.elapsed >= self.budget.max(1) { Err(Paused(step)) } else { Ok(()) }
    }

    /// Takes a step for each of `rows` that is visible and still to be drawn.
    pub fn each_row(&mut self, rows: Range<i32>, mut step: impl FnMut(&mut Self, i32)) -> Outcome {
        let first = rows.start.max(self.rows.start).max(self.progress.into());
        for y in first..rows.end.min(self.rows.end) {
            self.begin_step(y as u16)?;
            step(self, y);
        }
        Ok(())
    }

    /// The visible part of `columns`, if any.
    pub fn clip(&self, columns: Range<i32>) -> Option<Range<i32>> {
        let visible = columns.start.max(self.columns.start)..columns.end.min(self.columns.end);
        (!visible.is_empty()).then_some(visible)
    }

    /// A point costs one cycle, visible or not.
    pub fn point(&mut self, x: i32, y: i32, colour: u8) {
        self.elapsed += 1;
        if self.columns.contains(&x) && self.rows.contains(&y) {
            self.modify(&(x..x + 1), y, |bytes, layout| match layout {
                Layout::Nibbles => bytes[0] = with_nibble(bytes[0], x, colour),
                _ => bytes[0] = colour,
            });
        }
    }

    pub fn fill(&mut self, columns: Range<i32>, y: i32, colour: u8) {
        let Some(columns) = self.clip(columns) else { return };
        self.span(&columns, y, |bytes, layout| match layout {
            Layout::Nibbles => fill_nibbles(bytes, &columns, colour),
            _ => bytes.fill(colour),
        });
    }

    /// Draws source pixels over visible `columns`.
    #[inline]
    pub fn blend(&mut self, columns: &Range<i32>, y: i32, source: &Row, paint: Paint) {
        let source = &source[..columns.len()];
        self.span(columns, y, |bytes, layout| match layout {
            Layout::Nibbles => blend_nibbles(bytes, columns.start, source, paint),
            _ => combine::<_, GROUP>(bytes, source, |old, new| paint.over(old, new)),
        });
    }

    /// Pays for a span, and changes its bytes.
    #[inline]
    fn span(&mut self, columns: &Range<i32>, y: i32, change: impl FnOnce(&mut [u8], Layout)) {
        self.elapsed += 1 + (columns.len() as u32).div_ceil(PIXELS_PER_CYCLE);
        self.modify(columns, y, change);
    }

    #[inline]
    fn modify(&mut self, columns: &Range<i32>, y: i32, change: impl FnOnce(&mut [u8], Layout)) {
        let (row, layout) = (self.target + y as u32 * self.mode.stride(), self.mode.layout);
        let shift = u32::from(layout == Layout::Nibbles);
        let (first, last) = (columns.start as u32 >> shift, (columns.end as u32 - 1) >> shift);
        self.ram.modify(row + first..row + last + 1, self.elapsed, |bytes| change(bytes, layout));
    }
}

fn fill_nibbles(bytes: &mut [u8], columns: &Range<i32>, colour: u8) {
    let last = bytes.len() - 1;
    let (left, right) = (bytes[0], bytes[last]);
    bytes.fill((colour & 15) * 0x11);
    if columns.start % 2 == 1 {
        bytes[0] = with_nibble(bytes[0], 0, left);
    }
    if columns.end % 2 == 1 {
        bytes[last] = with_nibble(bytes[last], 1, right >> 4);
    }
}

#[inline]
fn blend_nibbles(mut bytes: &mut [u8], x: i32, mut source: &[u8], paint: Paint) {
    if x % 2 == 1 {
        bytes[0] = with_nibble(bytes[0], 1, paint.over(bytes[0] >> 4, source[0]));
        (bytes, source) = (&mut bytes[1..], &source[1..]);
    }
    let (pairs, odd) = source.as_chunks();
    let (bytes, last) = bytes.split_at_mut(pairs.len());
    combine::<_, { GROUP / 2 }>(bytes, pairs, |old, new| paint.over_pair(old, new));
    if let ([byte], &[pixel]) = (last, odd) {
        *byte = with_nibble(*byte, 0, paint.over(*byte, pixel));
    }
}

/// Works on `N` bytes at a time, so that even a sprite's short rows use vector instructions.
#[inline(always)]
fn combine<T: Copy, const N: usize>(bytes: &mut [u8], source: &[T], over: impl Fn(u8, T) -> u8) {
    let ((groups, rest), (sources, source_rest)) =
        (bytes.as_chunks_mut::<N>(), source.as_chunks::<N>());
    for (old, new) in groups.iter_mut().zip(sources) {
        *old = std::array::from_fn(|index| over(old[index], new[index]));
    }
    rest.iter_mut().zip(source_rest).for_each(|(old, &new)| *old = over(*old, new));
}

/// How source pixels become colours.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub added: u8,
    pub opaque: bool,
}

impl Paint {
    #[inline(always)]
    fn over(self, old: u8, source: u8) -> u8 {
        if (source != 0) | self.opaque { source.wrapping_add(self.added) } else { old }
    }

    #[inline(always)]
    fn over_pair(self, old: u8, [left, right]: [u8; 2]) -> u8 {
        self.over(old, left) & 15 | self.over(old >> 4, right) << 4
    }
}

/// Replaces the nibble that holds column `x`.
fn with_nibble(byte: u8, x: i32, colour: u8) -> u8 {
    if x % 2 == 0 { byte & 0xF0 | colour & 15 } else { byte & 15 | colour << 4 }
}
