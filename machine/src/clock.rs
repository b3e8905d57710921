//! Converts between the CPU's cycles and the beam's ticks, by exact fractions.

use sd8516_map::{CLOCK_MOST, FRAME_RATE, TICK_RATE};
use sd8516_video::beam::FRAME_TICKS;
use serde::{Deserialize, Serialize};

use crate::Config;

/// How much faster a program that was built with `--check` is run, so that it still keeps up with the beam.
const BOOST: u64 = 16;

/// Ticks here count from the start of the current frame, which keeps every product within 64 bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Clock {
    hz: u64,
    /// Whether the CPU really runs [`BOOST`] times as fast as `hz`.
    pub is_boosted: bool,
    /// Ticks from power-on to this frame.
    frame_start: u64,
    /// A tick that falls `fraction / TICK_RATE` of the way through `cycle`.
    tick: u32,
    cycle: u64,
    fraction: u64,
}

impl Clock {
    pub fn new(hz: u32) -> Clock {
        Clock { hz: hz.into(), is_boosted: false, frame_start: 0, tick: 0, cycle: 0, fraction: 0 }
    }

    /// The CPU's cycles in each cycle that the guest's timers count.
    pub fn boost(&self) -> u64 {
        if self.is_boosted { BOOST } else { 1 }
    }

    /// Whether the beam could be here when the CPU is at `cycle`, with room to count on for centuries.
    pub fn is_possible(&self, cycle: u64) -> bool {
        // A frame at the fastest clock, and the longest wait for a device.
        const FURTHEST_APART: u64 = 1 << 27;
        (Config::SLOWEST_CLOCK.into()..=CLOCK_MOST.into()).contains(&self.hz)
            && self.tick <= FRAME_TICKS
            && self.fraction < TICK_RATE
            && self.cycle.max(self.frame_start) < 1 << 62
            && self.cycle.abs_diff(cycle) < FURTHEST_APART * self.boost()
    }

    /// The whole cycles in a frame.
    pub fn frame_cycles(&self) -> u64 {
        self.hz * self.boost() / u64::from(FRAME_RATE)
    }

    /// The cycle in which `tick` falls.
    pub fn cycle_at(&self, tick: u32) -> u64 {
        self.cycle + self.distance_to(tick) / TICK_RATE
    }

    /// The first tick that falls in `cycle` or later: the first that sees a store made in it.
    pub fn tick_at(&self, cycle: u64) -> u64 {
        let distance = (cycle.saturating_sub(self.cycle) * TICK_RATE).saturating_sub(self.fraction);
        u64::from(self.tick) + distance.div_ceil(self.hz * self.boost())
    }

    /// As [`Clock::tick_at`], but no later than the frame's end.
    pub fn beam_at(&self, cycle: u64) -> u32 {
        self.tick_at(cycle).min(FRAME_TICKS.into()) as u32
    }

    pub fn frame_start(&self) -> u64 {
        self.frame_start
    }

    /// Ticks from power-on to `cycle`.
    pub fn uptime(&self, cycle: u64) -> u64 {
        self.frame_start + self.tick_at(cycle)
    }

    pub fn next_frame(&mut self) {
        let distance = self.distance_to(FRAME_TICKS);
        (self.cycle, self.fraction) = (self.cycle + distance / TICK_RATE, distance % TICK_RATE);
        self.frame_start += u64::from(FRAME_TICKS);
        self.tick = 0;
    }

    /// Changes speed from `cycle`, which is in the current frame, on.
    pub fn set_hz(&mut self, hz: u32, cycle: u64) {
        if u64::from(hz) != self.hz {
            *self = Clock { hz: hz.into(), tick: self.beam_at(cycle), cycle, fraction: 0, ..*self };
        }
    }

    /// From the start of `self.cycle`, in `TICK_RATE`ths of a cycle.
    fn distance_to(&self, tick: u32) -> u64 {
        self.fraction + u64::from(tick.saturating_sub(self.tick)) * self.hz * self.boost()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_never_drift() {
        for hz in [1_000, 4_000_000, 3_579_545, u32::MAX] {
            let mut clock = Clock::new(hz);
            for frame in 1..5000 {
                assert_eq!(clock.cycle_at(FRAME_TICKS), frame * u64::from(hz) / 60);
                clock.next_frame();
            }
        }
    }

    #[test]
    fn a_store_is_seen_from_the_first_tick_of_its_cycle() {
        for hz in [4_000_000, 100_000_000] {
            let mut clock = Clock::new(hz);
            clock.next_frame();
            for cycle in (clock.cycle_at(0) + 1..clock.cycle_at(FRAME_TICKS)).step_by(97) {
                let tick = clock.beam_at(cycle);
                assert!(clock.cycle_at(tick - 1) < cycle && cycle <= clock.cycle_at(tick));
            }
        }
    }

    #[test]
    fn a_new_speed_holds_for_the_rest_of_the_frame() {
        let mut clock = Clock::new(6_000_000);
        clock.set_hz(12_000_000, 50_000);
        assert_eq!(clock.cycle_at(FRAME_TICKS), 150_000);
    }
}
