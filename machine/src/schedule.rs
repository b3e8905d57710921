//! The events that the CPU must stop for.

use serde::{Deserialize, Serialize};

/// Events that are due in the same cycle happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Raster,
    Sound,
    Timer0,
    Timer1,
    FrameEnd,
}

const EVENTS: [Event; 5] =
    [Event::Raster, Event::Sound, Event::Timer0, Event::Timer1, Event::FrameEnd];
const NEVER: u64 = u64::MAX;

/// The cycle at which each event is next due.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Schedule([u64; EVENTS.len()]);

impl Schedule {
    pub fn new() -> Schedule {
        Schedule([NEVER; _])
    }

    pub fn get(&self, event: Event) -> Option<u64> {
        Some(self.0[event as usize]).filter(|&cycle| cycle != NEVER)
    }

    pub fn set(&mut self, event: Event, cycle: Option<u64>) {
        self.0[event as usize] = cycle.unwrap_or(NEVER);
    }

    pub fn next(&self) -> (u64, Event) {
        let earlier = |first: (u64, Event), other: (u64, Event)| {
            if other.0 < first.0 { other } else { first }
        };
        self.0.into_iter().zip(EVENTS).fold((NEVER, Event::FrameEnd), earlier)
    }
}
