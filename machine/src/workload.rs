//! Keeps a guest from making the host work without limit in a few cycles.
//!
//! Devices work alongside the CPU, for up to a frame's cycles in each frame. The CPU waits for any more.

use sd8516_map as map;
use serde::{Deserialize, Serialize};

use crate::Machine;

/// Cycles to scroll or erase the text screen.
pub(crate) const ERASURE: u64 = 16;
/// Cycles for each name in a listing of the disk.
pub(crate) const LISTED_NAME: u64 = 20;
/// The longest wait for one piece of work.
const LONGEST_WAIT: u64 = 1 << 24;

/// Cycles for a command, apart from the bytes that it moves.
pub(crate) fn io_command(command: u8, handle: u8) -> u64 {
    match command {
        map::IO_OPEN | map::IO_CLOSE | map::IO_REMOVE | map::IO_RENAME => 2000,
        map::IO_LIST | map::IO_LOAD => 2000,
        map::IO_KEY => 0,
        map::IO_READ | map::IO_WRITE if handle <= map::IO_STDERR => 0,
        _ => 100,
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Workload {
    frame: u64,
    /// What the devices have done in that frame without keeping the CPU waiting.
    cycles: u64,
}

impl Machine {
    #[inline]
    pub(crate) fn work_for(&mut self, cycles: u64) {
        if cycles == 0 {
            return;
        }
        if self.workload.frame != self.frames {
            self.workload = Workload { frame: self.frames, cycles: 0 };
        }
        let spare = self.video.clock.frame_cycles().saturating_sub(self.workload.cycles);
        self.workload.cycles += cycles.min(spare);
        self.cpu.cycles += cycles.saturating_sub(spare).min(LONGEST_WAIT);
    }

    /// Devices move 16 bits a cycle.
    pub(crate) fn transfer(&mut self, bytes: u32) {
        self.work_for(bytes.div_ceil(2).into());
    }
}
