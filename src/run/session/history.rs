//! Going back in time: the nearest checkpoint is restored, and the logs replay the rest.

use std::time::Instant;

use anyhow::{Context, Result};
use sd8516_machine::{Machine, Pause, Snapshot};

use super::Session;
use crate::run::timeline::{Checkpoint, Timeline};

/// It reaches back to the last reset or loaded state, at most.
pub(super) struct History {
    timeline: Timeline,
    /// The session as it was just after each of the debugger's edits.
    edits: Vec<Checkpoint>,
    /// How far the machine has ever come.
    frames_begun: u64,
    frames_ended: u64,
    cycles: u64,
    /// The frames that had ended when the program did.
    lifetime: Option<u64>,
}

impl Session {
    /// Makes it possible to come back to any time from now on, in about `cap` bytes of host memory.
    pub fn keep_history(&mut self, cap: usize) {
        self.outside.journal.is_kept = true;
        self.outside.journal.forget_past(u64::MAX);
        self.progress.edits = 0;
        let timeline = Timeline::new(cap, self.checkpoint(None));
        self.history = Some(History::beginning(timeline, self));
    }

    /// The host memory that the history takes now.
    pub(crate) fn history_size(&self) -> usize {
        self.history.as_ref().map_or(0, |history| history.timeline.size())
            + self.outside.journal.size()
    }

    /// The first cycle that can be sought. It moves on only if the host's answers outgrow half the cap.
    pub fn earliest(&self) -> u64 {
        let first = self.history.as_ref().map(|history| history.timeline.first());
        first.map_or(self.machine.cpu().cycles, |first| first.machine.cycles())
    }

    /// The last cycle that can be sought.
    pub(crate) fn present(&self) -> u64 {
        self.history.as_ref().map_or(self.machine.cpu().cycles, |history| history.cycles)
    }

    /// The last cycle before `cycle` that is quick to seek.
    pub fn checkpoint_before(&self, cycle: u64) -> Option<u64> {
        let timeline = &self.history.as_ref()?.timeline;
        Some(timeline.last(|it| it.machine.cycles() < cycle).machine.cycles())
            .filter(|&at| at < cycle)
    }

    /// Goes to the first instruction boundary at or after `cycle`, past any breakpoints and watchpoints.
    ///
    /// A fault is undone even at its own cycle, since the instruction took no time.
    pub fn seek(&mut self, cycle: u64) -> Result<()> {
        let cycle = cycle.clamp(self.earliest(), self.present());
        self.return_to(|checkpoint| checkpoint.machine.cycles() <= cycle)?;
        self.replay(cycle, u64::MAX)
    }

    /// Goes back to the end of a frame, as many before the last as there are, and draws it. [`Session::branch`]
    /// or a run follows. False if there is no earlier frame.
    pub(crate) fn rewind(&mut self, frames: u64) -> Result<bool> {
        let Some(history) = &self.history else { return Ok(false) };
        let now = history.lifetime.unwrap_or(u64::MAX).min(self.progress.frames);
        let target = now.saturating_sub(frames).max(history.timeline.first().progress.frames + 1);
        if target >= now {
            return Ok(false);
        }
        self.return_to(|checkpoint| checkpoint.progress.frames < target)?;
        self.replay(u64::MAX, target).map(|()| true)
    }

    /// Forgets the future, so that the machine goes its own way from here.
    pub(crate) fn branch(&mut self) {
        let Some(History { mut timeline, mut edits, .. }) = self.history.take() else { return };
        timeline.forget_after(self.progress.frames);
        edits.truncate(self.progress.edits);
        self.history = Some(History { edits, ..History::beginning(timeline, self) });
        self.events.truncate(self.progress.events);
        self.outside.rejoin(&self.machine);
    }

    /// Lets a debugger change the machine. The future is forgotten, and a replay makes the change again.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Machine) -> T) -> Result<T> {
        let cycle = self.machine.cpu().cycles;
        if self.machine.end().is_some() && self.history.is_some() {
            self.seek(cycle)?;
        }
        // A replay can stop only where all that is due in the cycle has been done.
        while self.machine.end().is_none() && self.run(cycle)? != Pause::Reached {}
        self.branch();
        let result = change(&mut self.machine);
        if let Some(mut history) = self.history.take() {
            self.progress.edits += 1;
            let similar = history.edits.last().unwrap_or(history.timeline.at_or_before(u64::MAX));
            history.edits.push(self.checkpoint(Some(similar)));
            self.history = Some(history);
        }
        Ok(result)
    }

    /// Whether the next frame to begin has begun before.
    pub(crate) fn is_replaying(&self) -> bool {
        let next = self.progress.frames + u64::from(self.progress.in_frame);
        self.history.as_ref().is_some_and(|history| next < history.frames_begun)
    }

    /// Puts in a machine that does not follow from this one, and begins the history again.
    pub(super) fn start_afresh(&mut self, machine: &Snapshot) {
        self.outside.close_files(&self.machine);
        (self.earlier_cycles, self.first_cycle) = (self.cycles(), machine.cycles());
        self.restore_machine(machine);
        self.outside.rejoin(&self.machine);
        if let Some(history) = self.history.take() {
            self.keep_history(history.timeline.cap());
        }
    }

    /// The cycle of the next edit that a replay must make.
    pub(super) fn next_edit(&self) -> u64 {
        let next = self.history.as_ref().and_then(|history| history.edits.get(self.progress.edits));
        next.map_or(u64::MAX, |edit| edit.machine.cycles())
    }

    pub(super) fn redo_edit(&mut self) {
        if let Some(history) = self.history.take() {
            self.restore(&history.edits[self.progress.edits]);
            self.history = Some(history);
        }
    }

    pub(super) fn note_present(&mut self) {
        if let Some(history) = &mut self.history {
            history.frames_begun = history.frames_begun.max(self.progress.frames + 1);
            history.cycles = history.cycles.max(self.machine.cpu().cycles);
        }
    }

    /// Whether the frame that has just ended had never ended before.
    pub(super) fn is_new_frame(&self) -> bool {
        self.history.as_ref().is_none_or(|history| self.progress.frames > history.frames_ended)
    }

    /// Takes a checkpoint if one is due.
    pub(super) fn note_frame_end(&mut self) {
        let Some(history) = &mut self.history else { return };
        let frames = self.progress.frames;
        history.frames_ended = history.frames_ended.max(frames);
        let is_crowded = self.outside.journal.size() > history.timeline.cap() / 2;
        if self.machine.end().is_some() {
            history.lifetime.get_or_insert(frames);
        } else if is_crowded || history.timeline.wants(frames, self.machine.cpu().cycles) {
            self.add_checkpoint();
        }
    }

    fn add_checkpoint(&mut self) {
        let Some(mut history) = self.history.take() else { return };
        let (timeline, frames, start) =
            (&mut history.timeline, self.progress.frames, Instant::now());
        let before = timeline.at_or_before(frames);
        if before.progress.frames < frames {
            let checkpoint = self.checkpoint(Some(before));
            let journal = &mut self.outside.journal;
            timeline.add(checkpoint, journal.size());
            while journal.size() > timeline.cap() / 2 && timeline.forget_first(frames) {
                journal.forget_past(timeline.first().asked);
            }
            timeline.rest_after(start.elapsed());
        }
        self.history = Some(history);
    }

    fn checkpoint(&self, similar: Option<&Checkpoint>) -> Checkpoint {
        Checkpoint {
            machine: self.machine.snapshot(similar.map(|similar| &similar.machine)),
            progress: self.progress.clone(),
            launched: self.outside.launched.clone(),
            asked: self.outside.journal.asked,
        }
    }

    fn return_to(&mut self, is_early_enough: impl Fn(&Checkpoint) -> bool) -> Result<()> {
        let history = self.history.take().context("no history is kept")?;
        self.restore(history.timeline.last(is_early_enough));
        self.history = Some(history);
        self.pending.clear();
        Ok(())
    }

    fn restore(&mut self, checkpoint: &Checkpoint) {
        self.restore_machine(&checkpoint.machine);
        self.progress = checkpoint.progress.clone();
        self.outside.launched.clone_from(&checkpoint.launched);
        self.outside.journal.asked = checkpoint.asked;
    }

    fn restore_machine(&mut self, snapshot: &Snapshot) {
        self.machine.restore(snapshot);
        self.machine.limit_cycles(u64::MAX);
        self.samples.clear();
        (self.last_state, self.has_reported) = (None, false);
    }

    /// Runs up to `cycle`, or until `frames` have ended, and computes only the last picture and sound.
    fn replay(&mut self, cycle: u64, frames: u64) -> Result<()> {
        let wanted = (self.draws, self.audible);
        let result = loop {
            let machine = &self.machine;
            let by_cycles = cycle.saturating_sub(machine.cpu().cycles) / machine.frame_cycles();
            let distance = by_cycles.min(frames - self.progress.frames);
            // Going back step by step then replays each frame only a few times.
            if !self.progress.in_frame && (distance == 0 || distance.is_power_of_two()) {
                self.add_checkpoint();
            }
            (self.draws, self.audible) = if distance <= 1 { wanted } else { (false, false) };
            match self.run(cycle) {
                Ok(Pause::FrameEnd)
                    if self.progress.frames < frames && self.machine.end().is_none() => {}
                Ok(Pause::Breakpoint | Pause::Watchpoint(_)) => self.machine.pass_breakpoint(),
                done => break done.map(drop),
            }
        };
        (self.draws, self.audible) = wanted;
        self.machine.honour_breakpoint();
        result
    }
}

impl History {
    /// With no future beyond where `session` stands.
    fn beginning(timeline: Timeline, session: &Session) -> Self {
        let frames = session.progress.frames;
        Self {
            timeline,
            edits: Vec::new(),
            frames_begun: frames + u64::from(session.progress.in_frame),
            frames_ended: frames,
            cycles: session.machine.cpu().cycles,
            lifetime: session.machine.end().map(|_| frames),
        }
    }
}
