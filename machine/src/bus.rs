//! The devices that act while the CPU runs: the beam, which watches stores, and the PPU.

use std::ops::Range;

use sd8516_cpu::{Bus, Cpu, Drawn, Memory, Watch};
use sd8516_isa::{Pair, PpuOp, Word};
use sd8516_video::ppu::{self, Arguments};
use sd8516_video::{Display, Screen};

use crate::clock::Clock;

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
}

impl Bus for Video {
    fn observe(&mut self, memory: &Memory, _: u32, _: &[u8], cycle: u64) {
        self.catch_up(cycle, memory);
    }

    fn draw(&mut self, op: PpuOp, cpu: &mut Cpu, memory: &mut Memory) -> Drawn {
        let [x, y, i, j] = [Word::X, Word::Y, Word::I, Word::J].map(|word| cpu.get(word) as i16);
        let (ab, c, d) =
            (cpu.get(Pair::AB) as u32, cpu.get(Word::C) as u16, cpu.get(Word::D) as u16);
        let mut arguments = Arguments { x, y, i, j, ab, c, d };
        let budget = self.pause.saturating_sub(cpu.cycles).try_into().unwrap_or(u32::MAX);
        let mode = self.display.mode;
        let mut port = PpuPort { video: self, memory, start: cpu.cycles };
        let slice = ppu::draw(op, &mut arguments, &mut cpu.progress, mode, budget, &mut port);
        cpu.set(Pair::AB, arguments.ab.into());
        cpu.set(Word::C, arguments.c.into());
        Drawn { cycles: slice.cycles, done: slice.done }
    }
}

/// Memory for one slice of a PPU operation, which began in cycle `start`.
struct PpuPort<'a> {
    video: &'a mut Video,
    memory: &'a mut Memory,
    start: u64,
}

impl ppu::Ram for PpuPort<'_> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        self.memory.bytes()
    }

    #[inline]
    fn modify(&mut self, addresses: Range<u32>, elapsed: u32, change: impl FnOnce(&mut [u8])) {
        if addresses.end > self.memory.fitted() {
            return;
        }
        // The PPU works only in bitmap modes, which show one range.
        let shown = &self.video.observed[0];
        if addresses.start < shown.end && shown.start < addresses.end {
            self.video.catch_up(self.start + u64::from(elapsed) - 1, self.memory);
        }
        self.memory.modify(addresses, change);
    }
}
