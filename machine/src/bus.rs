//! The devices that act while the CPU runs: the beam, which watches stores, and the PPU.

use std::ops::Range;

use sd8516_cpu::{Bus, Cpu, Drawn, Memory, Watch};
use sd8516_isa::{Pair, PpuOp, Word};
use sd8516_video::ppu::{self, Arguments, Job, Observer, Slice, Space};
use sd8516_video::{Display, Screen};

use crate::clock::Clock;
use crate::fields::overlap;

/// The display in time.
pub(crate) struct Video {
    pub clock: Clock,
    pub display: Display,
    /// The tick of this frame at which `VIDEO_RASTER` is still to come.
    pub raster: Option<u32>,
    /// The next event's cycle, at which the PPU lets interrupts in.
    pub pause: u64,
    pub screen: Screen,
    /// Whether this frame's picture is wanted. The guest cannot tell.
    pub drawing: bool,
    /// The memory that is watched for the picture's sake.
    observed: [Range<u32>; 3],
}

impl Video {
    pub fn new(hz: u32) -> Video {
        let (display, screen, observed) = Default::default();
        Video {
            clock: Clock::new(hz),
            display,
            raster: None,
            pause: 0,
            screen,
            drawing: false,
            observed,
        }
    }

    /// Draws what the beam has passed before `cycle`, in which something that it shows changes.
    #[inline]
    pub fn catch_up(&mut self, cycle: u64, memory: &Memory) {
        if self.drawing {
            self.screen.catch_up(self.clock.beam_at(cycle), &self.display, memory.bytes());
        }
    }

    /// Watches exactly the memory that a wanted picture depends on.
    pub fn update_watches(&mut self, memory: &mut Memory) {
        let wanted = if self.drawing { self.display.sources() } else { Default::default() };
        if wanted != self.observed {
            for range in std::mem::replace(&mut self.observed, wanted.clone()) {
                memory.unwatch(range, Watch::OBSERVED);
            }
            wanted.into_iter().for_each(|range| memory.watch(range, Watch::OBSERVED));
        }
    }

    /// Lets the PPU work from cycle `start` to the next event. `None` if it has nowhere to draw.
    fn work(&mut self, job: &mut Job, space: &mut Space, ram: u32, start: u64) -> Option<Slice> {
        let target = ppu::target(space, self.display.mode, ram)?;
        let budget = self.pause.saturating_sub(start).try_into().unwrap_or(u32::MAX);
        let mut catch_up = |memory: &[u8], elapsed| {
            self.screen.catch_up(
                self.clock.beam_at(start + u64::from(elapsed) - 1),
                &self.display,
                memory,
            );
        };
        let is_shown = self.observed.iter().any(|shown| overlap(shown, &target));
        let observer = is_shown.then_some(&mut catch_up as Observer);
        Some(job.work(space, self.display.mode, target.start, budget, observer))
    }
}

impl Bus for Video {
    fn observe(&mut self, memory: &Memory, _: u32, _: &[u8], cycle: u64) {
        self.catch_up(cycle, memory);
    }

    fn draw(&mut self, op: PpuOp, cpu: &mut Cpu, memory: &mut Memory) -> Drawn {
        let (ab, cd) = (cpu.get(Pair::AB) as u32, cpu.get(Pair::CD));
        let (xy, ij) = (cpu.get(Pair::XY), cpu.get(Pair::IJ));
        let [x, y, i, j] = [xy as i16, (xy >> 16) as i16, ij as i16, (ij >> 16) as i16];
        let arguments = Arguments { x, y, i, j, ab, c: cd as u16, d: (cd >> 16) as u16 };
        let mut job = Job { op, arguments, progress: cpu.progress };
        let ram = memory.fitted();
        let drawn = memory.modify_anywhere(|bytes| {
            let slice = bytes
                .first_chunk_mut()
                .and_then(|space| self.work(&mut job, space, ram, cpu.cycles));
            let Slice { cycles, done, changed } =
                slice.unwrap_or(Slice { cycles: 0, done: true, changed: ram..ram });
            (Drawn { cycles, done }, changed)
        });
        cpu.progress = job.progress;
        if op == PpuOp::Sprites {
            cpu.set(Pair::AB, job.arguments.ab.into());
            cpu.set(Word::C, job.arguments.c.into());
        }
        drawn
    }
}
