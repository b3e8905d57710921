//! Runs the CPU from one event to the next.

use std::ops::Range;

use sd8516_cpu::{Act, Activity, Observer, Stop, Watch};
use sd8516_map as map;
use sd8516_video::beam::FRAME_TICKS;

use crate::fields::Fields;
use crate::schedule::Event;
use crate::timers::TIMERS;
use crate::{End, Host, Machine};

/// Why [`Machine::run`] returned. Pausing changes nothing that the guest, the picture or the sound shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pause {
    FrameEnd,
    /// The processor is at the first instruction boundary at or after the cycle asked for.
    Reached,
    /// The next instruction has a breakpoint. See [`Machine::pass_breakpoint`].
    Breakpoint,
    /// The last instruction or a device wrote these bytes, some of which are watched.
    Watchpoint(Range<u32>),
}

impl Machine {
    /// Runs to the end of the frame, and makes its [`Machine::picture`] if `draw` is set.
    ///
    /// Gives the program's end, once it has come. The beam and the sound carry on after it, so the
    /// next frame shows all that the program drew.
    pub fn run_frame(&mut self, host: &mut dyn Host, draw: bool) -> Option<End> {
        while self.run(host, draw, u64::MAX) != Pause::FrameEnd {
            self.pass_breakpoint();
        }
        self.end
    }

    /// Runs a frame like [`Machine::run_frame`], but pauses on the way at cycle `until`, at breakpoints and at watchpoints.
    pub fn run(&mut self, host: &mut dyn Host, draw: bool, until: u64) -> Pause {
        self.run_with(host, draw, until, None)
    }

    /// [`Machine::run`] on the interpreter. The cycles that `observer` hears of are all that the processor counts.
    pub fn run_observed(
        &mut self,
        host: &mut dyn Host,
        draw: bool,
        until: u64,
        observer: Observer,
    ) -> Pause {
        self.run_with(host, draw, until, Some(observer))
    }

    pub fn end(&self) -> Option<End> {
        self.end
    }

    /// Whether the program was waiting when the frame that was just run ended, and so was done with it in time.
    pub fn waited_for_frame(&self) -> bool {
        self.waited_for_frame
    }

    /// Replaces the addresses before whose instructions a run pauses.
    pub fn set_breakpoints(&mut self, addresses: impl IntoIterator<Item = u32>) {
        self.engine.set_breakpoints(addresses);
        self.engine.pass_breakpoint_at(None);
    }

    /// Lets the next instruction run, though it has a breakpoint.
    pub fn pass_breakpoint(&mut self) {
        self.engine.pass_breakpoint_at(Some(self.cpu.cycles));
    }

    /// Replaces the bytes after a write to which a run pauses, and forgets any write that is not reported yet.
    pub fn set_watchpoints(&mut self, ranges: impl IntoIterator<Item = Range<u32>>) {
        let ranges: Vec<_> = ranges.into_iter().collect();
        if ranges != self.watchpoints {
            self.watchpoints.drain(..).for_each(|old| self.memory.unwatch(old, Watch::TRAPPED));
            ranges.iter().for_each(|new| self.memory.watch(new.clone(), Watch::TRAPPED));
            self.watchpoints = ranges;
        }
        self.memory.take_trapped_write();
    }

    fn run_with(
        &mut self,
        host: &mut dyn Host,
        draw: bool,
        until: u64,
        mut observer: Option<Observer>,
    ) -> Pause {
        if self.video.drawing != draw {
            self.video.drawing = draw;
            self.video.update_watches(&mut self.memory);
        }
        loop {
            let (due, event) = self.schedule.next();
            if due <= self.reached() || self.end.is_some() {
                self.fire(event, due);
                if event == Event::FrameEnd {
                    return Pause::FrameEnd;
                }
            } else if let Some(addresses) = self.last_store.take() {
                let start = self.cpu.cycles;
                self.stored(addresses, host);
                if let Some(observer) = observer.as_mut().filter(|_| self.cpu.cycles > start) {
                    observer(Act::Stall, self.cpu.cycles - start, &self.cpu, &self.memory);
                }
            } else if let Some(addresses) = self.memory.take_trapped_write() {
                return Pause::Watchpoint(addresses);
            } else if self.cpu.cycles >= self.cycle_limit {
                self.finish(End::CycleLimit, host);
            } else if self.cpu.cycles >= until {
                return Pause::Reached;
            } else {
                self.video.pause = due;
                let deadline = due.min(until).min(self.cycle_limit);
                let (cpu, memory, bus) = (&mut self.cpu, &mut self.memory, &mut self.video);
                let stop = match &mut observer {
                    Some(observer) => {
                        self.engine.run_observed(cpu, memory, bus, deadline, observer)
                    }
                    None => self.engine.run(cpu, memory, bus, deadline),
                };
                match stop {
                    Stop::Deadline | Stop::Trapped => {}
                    Stop::Breakpoint => return Pause::Breakpoint,
                    Stop::Control { address, length } => {
                        self.last_store = Some(address..address + length)
                    }
                    Stop::Halted => self.finish(End::Exit(0), host),
                    Stop::Fault(fault) => self.finish(End::Fault(fault), host),
                }
            }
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
        } else {
            video.screen.start_over();
        }
        video.display.frame += 1;
        self.advance_sound(self.video.clock.frame_start() + u64::from(FRAME_TICKS));
        self.video.clock.next_frame();
        self.video.raster = self.raster_tick();
        self.schedule_beam_events();
        if self.end.is_none() {
            self.frames += 1;
            self.waited_for_frame = self.cpu.activity == Activity::Waiting;
            let frame_clock = self.memory.long(map::VIDEO_FRAME).wrapping_add(1).to_le_bytes();
            let register = map::VIDEO_FRAME..map::VIDEO_FRAME + frame_clock.len() as u32;
            self.memory.modify(register, |bytes| bytes.copy_from_slice(&frame_clock));
            self.signal(map::IRQ_VBLANK);
            self.cpu.wake();
        }
    }
}
