//! Runs the CPU from one event to the next.

use sd8516_cpu::Stop;
use sd8516_map as map;
use sd8516_video::beam::FRAME_TICKS;

use crate::fields::Fields;
use crate::schedule::Event;
use crate::timers::TIMERS;
use crate::{End, Host, Machine};

impl Machine {
    /// Runs to the end of the frame, and makes its [`Machine::picture`] if `draw` is set.
    ///
    /// Gives the program's end, once it has come. The beam and the sound carry on after it, so the
    /// next frame shows all that the program drew.
    pub fn run_frame(&mut self, host: &mut dyn Host, draw: bool) -> Option<End> {
        if self.video.drawing != draw {
            self.video.drawing = draw;
            self.video.update_watches(&mut self.memory);
        }
        loop {
            let (due, event) = self.schedule.next();
            if due <= self.reached() || self.end.is_some() {
                self.fire(event, due);
                if event == Event::FrameEnd {
                    return self.end;
                }
            } else if let Some(addresses) = self.last_store.take() {
                self.stored(addresses, host);
            } else if self.cpu.cycles >= self.cycle_limit {
                self.finish(End::CycleLimit, host);
            } else {
                self.run_cpu(due, host);
            }
        }
    }

    fn run_cpu(&mut self, due: u64, host: &mut dyn Host) {
        self.video.pause = due;
        let deadline = due.min(self.cycle_limit);
        match self.engine.run(&mut self.cpu, &mut self.memory, &mut self.video, deadline) {
            Stop::Deadline => {}
            Stop::Control { address, length } => self.last_store = Some(address..address + length),
            Stop::Halted => self.finish(End::Exit(0), host),
            Stop::Fault(fault) => self.finish(End::Fault(fault), host),
        }
    }

    pub(crate) fn finish(&mut self, end: End, host: &mut dyn Host) {
        self.flush_output(host);
        self.end.get_or_insert(end);
    }

    /// The last cycle of the last instruction, in which its store takes effect.
    pub(crate) fn now(&self) -> u64 {
        self.cpu.cycles.saturating_sub(1)
    }

    /// The cycle up to which events are due. Those after a store wait until it has been acted on.
    pub(crate) fn reached(&self) -> u64 {
        if self.last_store.is_some() { self.now() } else { self.cpu.cycles }
    }

    /// Reports that an interrupt source, an `IRQ_` bit, has fired.
    pub(crate) fn signal(&mut self, source: u8) {
        let status = self.memory.byte(map::IRQ_STATUS);
        if status & source == 0 {
            self.memory.write(map::IRQ_STATUS, &[status | source]);
        }
        if self.memory.byte(map::IRQ_ENABLE) & source != 0 {
            self.cpu.raise(source.trailing_zeros() as u8);
        }
    }

    fn fire(&mut self, event: Event, due: u64) {
        match event {
            Event::FrameEnd => self.end_frame(),
            Event::Sound => {
                self.advance_sound(self.audio.next_event().unwrap_or(0));
                self.schedule_beam_events();
            }
            _ if self.end.is_some() => self.schedule.set(event, None),
            Event::Raster => {
                self.video.raster = None;
                self.schedule.set(event, None);
                self.signal(map::IRQ_RASTER);
            }
            Event::Timer0 => self.expire_timer(&TIMERS[0], due),
            Event::Timer1 => self.expire_timer(&TIMERS[1], due),
        }
    }

    fn end_frame(&mut self) {
        let video = &mut self.video;
        if video.drawing {
            video.screen.finish_frame(&video.display, self.memory.bytes());
        }
        video.display.frame += 1;
        self.advance_sound(self.video.clock.frame_start() + u64::from(FRAME_TICKS));
        self.video.clock.next_frame();
        self.video.raster = self.raster_tick();
        self.schedule_beam_events();
        if self.end.is_none() {
            self.frames += 1;
            let frame_clock = self.memory.long(map::VIDEO_FRAME).wrapping_add(1).to_le_bytes();
            let register = map::VIDEO_FRAME..map::VIDEO_FRAME + frame_clock.len() as u32;
            self.memory.modify(register, |bytes| bytes.copy_from_slice(&frame_clock));
            self.signal(map::IRQ_VBLANK);
            self.cpu.wake();
        }
    }
}
