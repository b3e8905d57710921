//! What a debugger can see and change while the machine is paused.

use sd8516_cpu::Cpu;
use sd8516_video::beam::Position;
use sd8516_video::{Picture, Screen};

use crate::Machine;
use crate::fields::overlap;
use crate::snapshot::DEVICE_REGISTERS;

impl Machine {
    pub fn beam(&self) -> Position {
        Position::at(self.video.clock.beam_at(self.cpu.cycles), self.mode())
    }

    /// The whole cycles in a frame, at the clock's present speed.
    pub fn frame_cycles(&self) -> u64 {
        self.video.clock.frame_cycles()
    }

    /// What a whole frame would show if nothing changed any more.
    pub fn picture_now(&self) -> Picture {
        let mut screen = Screen::default();
        screen.finish_frame(&self.video.display, self.memory.bytes());
        screen.picture().clone()
    }

    pub fn cpu_mut(&mut self) -> &mut Cpu {
        &mut self.cpu
    }

    /// Writes memory. A store of up to eight bytes to device registers is acted on when the machine next runs.
    pub fn poke(&mut self, address: u32, bytes: &[u8]) {
        self.catch_up_beam();
        self.memory.write(address, bytes);
        self.memory.take_trapped_write();
        let addresses = address..address.saturating_add(bytes.len() as u32);
        if addresses.len() <= size_of::<u64>() && overlap(&addresses, &DEVICE_REGISTERS) {
            self.last_store = Some(addresses);
        }
    }

    /// Undoes [`Machine::pass_breakpoint`].
    pub fn honour_breakpoint(&mut self) {
        self.engine.pass_breakpoint_at(None);
    }
}
