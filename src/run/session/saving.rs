//! Saves a session's state, and goes on from one.

use anyhow::{Result, ensure};

use super::Session;
use crate::run::input::Event;
use crate::run::state_file::{Owner, SavedState};
use crate::run::timeline::Progress;

impl Session {
    pub fn state(&self) -> SavedState {
        SavedState {
            owner: Owner::of(&self.guest),
            machine: self.machine.snapshot_with_picture(),
            progress: self.progress.clone(),
            launched: self.outside.launched.clone(),
            events: self.events[..self.progress.events].into(),
        }
    }

    /// Jumps to `state` in the middle of a run.
    ///
    /// So that a recording stays exact, the input that led to the state takes the place of this run's.
    /// If this run began with a state, the recording starts with a reset.
    pub(crate) fn load(&mut self, mut state: SavedState) -> Result<()> {
        self.check(&state)?;
        if self.options.load_state.is_some() {
            let start = self.origin.frames + u64::from(self.origin.in_frame);
            let earlier = self.events[..self.origin.events].iter().copied();
            let later = state.events.iter().map(|&(frame, event)| (start + frame, event));
            state.events = earlier.chain([(start, Event::Reset)]).chain(later).collect();
            state.progress.frames += start;
        }
        self.resume(state)
    }

    pub(super) fn resume(&mut self, state: SavedState) -> Result<()> {
        self.check(&state)?;
        self.progress = Progress { events: state.events.len(), ..state.progress };
        self.events = state.events;
        self.pending.clear();
        self.outside.launched = state.launched;
        self.start_afresh(&state.machine);
        Ok(())
    }

    fn check(&self, state: &SavedState) -> Result<()> {
        let (saved, ours) = (state.machine.config(), &self.config);
        ensure!(saved.ram == ours.ram, "it was saved with --ram {}K", saved.ram >> 10);
        ensure!(saved.clock == ours.clock, "it was saved with --clock {}", saved.clock);
        state.owner.must_be(&Owner::of(&self.guest))
    }

    /// Keeps the state for `--save-state`, at the first moment from which the program will not go on.
    pub(super) fn keep_last_state(&mut self) {
        if self.options.save_state.is_some() && self.last_state.is_none() {
            self.last_state = Some(self.state());
        }
    }
}
