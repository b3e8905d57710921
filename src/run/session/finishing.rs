//! What a session leaves behind.

use anyhow::Result;

use super::Session;
use crate::run::input::script;
use crate::run::{encode_png, report, save};

impl Session {
    /// Completes the output, the disk and every file that was asked for, even if one of them fails.
    /// A run that never began leaves none.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.keep_last_state();
        // Output that is held back belongs to whichever run goes on from the state.
        if self.last_state.is_none() {
            self.machine.flush_output(&mut self.outside);
        }
        self.outside.console.flush();
        self.outside.close_files(&self.machine);
        let captures = std::mem::take(&mut self.captures);
        if !self.has_run {
            return Ok(());
        }
        let options = &self.options;
        let results = [
            save(&options.record, || Ok(self.recording().into())),
            self.last_state.iter().try_for_each(|it| save(&options.save_state, || it.to_bytes())),
            save(&options.stats, || Ok(format!("{:#}\n", self.stats()).into())),
            save(&options.screenshot, || self.screenshot()),
            captures.finish(),
        ];
        results.into_iter().collect()
    }

    /// It includes any future that a debugger has gone back from without forgetting it.
    fn recording(&self) -> String {
        let played = self.events[self.origin.events..].iter();
        script::text(played.map(|&(frame, event)| (frame - self.origin.frames, event)))
    }

    fn stats(&self) -> serde_json::Value {
        let mut stats = report::stats(&self.machine, self.started.elapsed());
        if !self.options.headless {
            stats["longest_frame_seconds"] = self.longest_frame_time.as_secs_f64().into();
        }
        self.extra_stats.iter().for_each(|(name, value)| stats[name] = value.clone());
        stats
    }

    fn screenshot(&self) -> Result<Vec<u8>> {
        match self.machine.picture() {
            // A debugger can end a run before any frame has been drawn.
            undrawn if undrawn.width == 0 => encode_png(&self.machine.picture_now()),
            picture => encode_png(picture),
        }
    }
}
