//! The two timers, and the latch that shows a program the time.

use sd8516_map as map;
use sd8516_video::beam::Position;

use crate::Machine;
use crate::fields::Fields;
use crate::schedule::Event;

/// What tells one timer from the other.
pub(crate) struct Timer {
    index: usize,
    event: Event,
    period: u32,
    control: u32,
    latch: u32,
    irq: u8,
}

pub(crate) const TIMERS: [Timer; 2] = [
    Timer {
        index: 0,
        event: Event::Timer0,
        period: map::TIMER0_PERIOD,
        control: map::TIMER0_CONTROL,
        latch: map::LATCH_TIMER0,
        irq: map::IRQ_TIMER0,
    },
    Timer {
        index: 1,
        event: Event::Timer1,
        period: map::TIMER1_PERIOD,
        control: map::TIMER1_CONTROL,
        latch: map::LATCH_TIMER1,
        irq: map::IRQ_TIMER1,
    },
];

impl Machine {
    /// The first period starts as the instruction ends. A period of 0 never ends.
    pub(crate) fn control_timer(&mut self, timer: &Timer) {
        let (period, control) = (self.memory.long(timer.period), self.memory.byte(timer.control));
        let runs = period != 0 && matches!(control, map::TIMER_ONCE | map::TIMER_REPEAT);
        self.timer_reloads[timer.index] = (control == map::TIMER_REPEAT).then_some(period);
        let cycles = u64::from(period) * self.video.clock.boost();
        self.schedule.set(timer.event, runs.then(|| self.cpu.cycles + cycles));
    }

    pub(crate) fn expire_timer(&mut self, timer: &Timer, due: u64) {
        // Periods that ended within one instruction make one interrupt, and keep the beat.
        let next = self.timer_reloads[timer.index]
            .map(|period| u64::from(period) * self.video.clock.boost())
            .map(|period| due + (self.reached() - due + 1).next_multiple_of(period));
        self.schedule.set(timer.event, next);
        self.signal(timer.irq);
    }

    pub(crate) fn latch(&mut self) {
        let (cycles, clock) = (self.cpu.cycles, &self.video.clock);
        let microseconds =
            u128::from(clock.uptime(self.now())) * 1_000_000 / u128::from(map::TICK_RATE);
        let beam = Position::at(clock.beam_at(self.now()), self.video.display.mode);
        self.memory.write(map::LATCH_CYCLES, &(cycles / clock.boost()).to_le_bytes());
        self.memory.write(map::LATCH_MICROSECONDS, &(microseconds as u64).to_le_bytes());
        self.memory.write(map::LATCH_BEAM_X, &(beam.x as i16).to_le_bytes());
        self.memory.write(map::LATCH_BEAM_LINE, &(beam.line() as u16).to_le_bytes());
        for timer in &TIMERS {
            let remaining = self
                .schedule
                .get(timer.event)
                .map_or(0, |due| (due - cycles).div_ceil(clock.boost()));
            self.memory.write(timer.latch, &(remaining as u32).to_le_bytes());
        }
    }
}
