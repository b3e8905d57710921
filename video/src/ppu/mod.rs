//! The XY-85's drawing operations.
//!
//! An operation is a series of steps: the points of a line, or the rows of anything else. It can
//! stop after any step and go on later from a 16-bit `progress`, which is 0 at the start. It costs
//! the same wherever it stops, and each step lands in memory at its own cycle.

mod canvas;
mod shapes;
mod sprites;
mod tiles;

use std::ops::Range;

use sd8516_isa::PpuOp;

use crate::Mode;
use canvas::Canvas;

/// Memory, as the PPU reaches it.
pub trait Ram {
    /// The whole address space.
    fn bytes(&self) -> &[u8];

    /// Changes bytes, `elapsed` cycles into this call of [`draw`], unless some are not fitted.
    fn modify(&mut self, addresses: Range<u32>, elapsed: u32, change: impl FnOnce(&mut [u8]));
}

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

/// What one call of [`draw`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    pub cycles: u32,
    pub done: bool,
}

/// The budget ran out, and the operation must go on from this progress.
struct Paused(u16);

type Outcome = Result<(), Paused>;

/// Works on `op` until it is done, or a step ends with `budget` cycles spent.
pub fn draw(
    op: PpuOp,
    arguments: &mut Arguments,
    progress: &mut u16,
    mode: Mode,
    budget: u32,
    ram: &mut impl Ram,
) -> Slice {
    let Some(mut canvas) = Canvas::new(ram, mode, budget, *progress) else {
        *progress = 0;
        return Slice { cycles: 0, done: true };
    };
    let [x, y, i, j] = [arguments.x, arguments.y, arguments.i, arguments.j].map(i32::from);
    let colour = arguments.c as u8;
    let outcome = match op {
        PpuOp::Pixel => canvas.line((x, y), (x, y), colour),
        PpuOp::Line => canvas.line((x, y), (i, j), colour),
        PpuOp::Rect => canvas.rectangle(x..x + i, y..y + j, colour),
        PpuOp::Box => canvas.outline(x..x + i, y..y + j, colour),
        PpuOp::Circle => canvas.circle((x, y), i, colour),
        PpuOp::Disc => canvas.disc((x, y), i, colour),
        PpuOp::Clear => canvas.rectangle(0..i32::MAX, 0..i32::MAX, colour),
        PpuOp::Sprite => canvas.sprite(&sprites::Sprite::from_arguments(arguments)),
        PpuOp::Sprites => canvas.sprite_list(arguments),
        PpuOp::Map => canvas.tile_map(arguments.ab, (x, y)),
    };
    *progress = outcome.as_ref().err().map_or(0, |paused| paused.0);
    Slice { cycles: canvas.elapsed, done: outcome.is_ok() }
}

/// `N` bytes from `address`, which wraps as the CPU's addresses do.
fn read<const N: usize>(memory: &[u8], address: u32) -> [u8; N] {
    let wrapped = |offset: usize| (address as usize + offset) % sd8516_map::ADDRESS_SPACE as usize;
    match memory[wrapped(0)..].first_chunk() {
        Some(bytes) => *bytes,
        None => std::array::from_fn(|offset| memory[wrapped(offset)]),
    }
}

fn read_u16(memory: &[u8], address: u32) -> u16 {
    u16::from_le_bytes(read(memory, address))
}

fn read_u32(memory: &[u8], address: u32) -> u32 {
    u32::from_le_bytes(read(memory, address))
}
