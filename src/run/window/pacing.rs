//! Sixty frames a second by the host's clock, whatever the display's own rate.

use std::time::{Duration, Instant};

use sd8516_map::FRAME_RATE;

/// Time lost beyond this many frames is given up rather than raced through.
const MOST_OWED: u32 = 4;

pub struct Pacer {
    start: Instant,
    frames: u32,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self { start: now, frames: 0 }
    }

    /// Counted from the start, so that late wake-ups do not add up.
    pub fn next_due(&self) -> Instant {
        self.start + Duration::from_secs(self.frames.into()) / FRAME_RATE
    }

    /// Takes the frames that are due by `now`: at least one.
    pub fn take_due(&mut self, now: Instant) -> u32 {
        let late = now.saturating_duration_since(self.next_due());
        let owed = (late.as_secs_f64() * f64::from(FRAME_RATE)) as u32 + 1;
        if owed > MOST_OWED {
            *self = Self { start: now, frames: 1 };
            return 1;
        }
        self.frames += owed;
        owed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_wake_ups_do_not_add_up_and_a_long_stall_is_forgiven() {
        let start = Instant::now();
        let mut pacer = Pacer::new(start);
        let after =
            |pacer: &Pacer, milliseconds| pacer.next_due() + Duration::from_millis(milliseconds);
        let frames: u32 = (0..60).map(|_| pacer.take_due(after(&pacer, 20))).sum();
        assert_eq!((frames, pacer.next_due()), (120, start + Duration::from_secs(2)));
        assert_eq!(pacer.take_due(after(&pacer, 5000)), 1);
    }
}
