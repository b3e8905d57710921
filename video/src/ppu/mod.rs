//! The XY-85's drawing operations.
//!
//! An operation is a series of steps: the points of a line, or the rows of anything else. It can
//! stop after any step and go on later from a 16-bit `progress`, which is 0 at the start. It costs
//! the same wherever it stops, and each step lands in memory at its own cycle.

mod blit;
mod canvas;
mod shapes;
mod sprites;
mod tiles;

use std::ops::Range;

use sd8516_isa::{ADDRESS_MASK, PpuOp};
use sd8516_map as map;

use crate::{Layout, Mode};
use canvas::Canvas;

/// The address space, followed by its first bytes again. An access to it needs a mask and no test.
pub type Space = [u8; map::ADDRESS_SPACE as usize + size_of::<u128>()];

/// Is shown memory just before a step lands, with the cycles spent up to the end of that step.
pub type Observer<'a> = &'a mut dyn FnMut(&[u8], u32);

/// The CPU registers that hold an operation's arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    pub x: i16,
    pub y: i16,
    pub i: i16,
    pub j: i16,
    pub ab: u32,
    pub c: u16,
    pub d: u16,
}

/// An operation under way.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub op: PpuOp,
    pub arguments: Arguments,
    pub progress: u16,
}

/// What one call of [`Job::work`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    pub cycles: u32,
    pub done: bool,
    /// No byte outside these addresses has changed.
    pub changed: Range<u32>,
}

/// The budget ran out, and the operation must go on from this progress.
struct Paused(u16);

type Outcome = Result<(), Paused>;

/// The frame buffer that `PPU_TARGET` names, down to the bottom of the clip rectangle. There is none in a text
/// mode, or if it passes the end of `ram`.
#[inline]
pub fn target(memory: &Space, mode: Mode, ram: u32) -> Option<Range<u32>> {
    let start = read_u32(memory, map::PPU_TARGET) & ADDRESS_MASK;
    let rows = (read_u16(memory, map::PPU_CLIP_BOTTOM) as i16).max(0) as u32;
    let end = start + mode.stride() * rows.min(mode.height);
    (mode.layout != Layout::Text && end <= ram).then_some(start..end)
}

impl Job {
    /// Draws in the [`target`] at `address` until the job is done, or a step ends with `budget` cycles spent.
    #[inline]
    pub fn work<'a>(
        &mut self,
        memory: &'a mut Space,
        mode: Mode,
        address: u32,
        budget: u32,
        observer: Option<Observer<'a>>,
    ) -> Slice {
        let mut canvas = Canvas::new(memory, mode, address, budget, observer);
        canvas.progress = self.progress;
        let arguments = &mut self.arguments;
        let [x, y, i, j] = [arguments.x, arguments.y, arguments.i, arguments.j].map(i32::from);
        let colour = arguments.c as u8;
        let outcome = match self.op {
            PpuOp::Pixel => {
                canvas.point(x, y, colour);
                Ok(())
            }
            PpuOp::Line => canvas.line((x, y), (i, j), colour),
            PpuOp::Rect => canvas.rectangle(x..x + i, y..y + j, colour),
            PpuOp::Box => canvas.outline(x..x + i, y..y + j, colour),
            PpuOp::Circle => canvas.circle((x, y), i, colour),
            PpuOp::Disc => canvas.disc((x, y), i, colour),
            PpuOp::Clear => canvas.rectangle(0..i32::MAX, 0..i32::MAX, colour),
            PpuOp::Sprite => canvas.sprite(arguments),
            PpuOp::Sprites => canvas.sprite_list(arguments),
            PpuOp::Map => canvas.tile_map(arguments.ab, (x, y)),
        };
        self.progress = outcome.as_ref().err().map_or(0, |paused| paused.0);
        Slice { cycles: canvas.elapsed, done: outcome.is_ok(), changed: canvas.changed() }
    }
}

/// The `N` bytes at `address`, which wraps as the CPU's addresses do.
#[inline(always)]
fn read<const N: usize>(memory: &Space, address: u32) -> [u8; N] {
    let mut bytes = [0; N];
    bytes.copy_from_slice(&memory[(address & ADDRESS_MASK) as usize..][..N]);
    bytes
}

#[inline(always)]
fn read_u16(memory: &Space, address: u32) -> u16 {
    u16::from_le_bytes(read(memory, address))
}

#[inline(always)]
fn read_u32(memory: &Space, address: u32) -> u32 {
    u32::from_le_bytes(read(memory, address))
}
