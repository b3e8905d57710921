//! One run: the machine with its input, its host and its recordings. Every command that runs a program drives this.

mod events;
mod finishing;
mod history;
mod saving;
#[cfg(test)]
mod tests;

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use sd8516_machine::{Config, End, Machine, Observer, Pause, Stream};
use sd8516_map as map;
use sd8516_object::Program;

use super::capture::{Captures, check_outputs};
use super::console::{Feed, Streams};
use super::input::Event;
use super::input::script::Script;
use super::outside::Outside;
use super::program::{self, Guest};
use super::state_file::SavedState;
use super::timeline::Progress;
use super::{Options, report};
use crate::signals;
use history::History;

const CYCLE_LIMIT: u8 = 124;
const FAULT: u8 = 134;
/// As if killed by SIGPIPE.
pub const PIPE_CLOSED: u8 = 141;

pub struct Session {
    pub(crate) options: Options,
    pub(crate) guest: Guest,
    /// Change it only through [`Session::edit`], apart from its breakpoints and watchpoints.
    pub machine: Machine,
    config: Config,
    outside: Outside,
    script: Script,
    captures: Captures,
    progress: Progress,
    /// Where this run began: at power-on, or in the state that it loaded.
    origin: Progress,
    /// The machine's count when it was last reset or loaded, and the cycles that this run had taken by then.
    first_cycle: u64,
    earlier_cycles: u64,
    /// Every event since power-on, with its frame.
    events: Vec<(u64, Event)>,
    /// What the player has done since the last frame began.
    pending: Vec<Event>,
    history: Option<History>,
    /// Whether any frame has begun.
    has_run: bool,
    has_reported: bool,
    /// The run had been asked to stop, or output had failed, when this frame began, so it is the last.
    interrupted: bool,
    /// Whether pictures and sound are computed, from the next frame on, though no output needs them.
    pub draws: bool,
    pub audible: bool,
    /// Whether this frame is being drawn.
    drawing: bool,
    /// The sound of the last frame.
    pub(crate) samples: Vec<i16>,
    /// For `--save-state`, once the program has stopped for good.
    last_state: Option<SavedState>,
    /// What the front end adds to `--stats`.
    pub(crate) extra_stats: serde_json::Map<String, serde_json::Value>,
    started: Instant,
    /// In a window, the host's time in the machine: for this frame so far, and for the slowest.
    frame_time: Duration,
    longest_frame_time: Duration,
}

impl Session {
    /// With this process's streams. In a window, the console's input is the keyboard.
    pub(crate) fn start(options: &Options, guest: Guest) -> Result<Self> {
        let input = if options.headless { Feed::Stdin } else { Feed::Keyboard };
        Self::with_streams(options, guest, Streams { input, capture: false })
    }

    pub fn with_streams(options: &Options, mut guest: Guest, streams: Streams) -> Result<Self> {
        let script = options.input.as_deref().map(Script::read).transpose()?.unwrap_or_default();
        if let Some(dir) = &options.dir {
            ensure!(dir.is_dir() || !dir.exists(), "--dir {} is not a folder", dir.display());
        }
        let refusal = || {
            format!(
                "cannot load the state {}",
                options.load_state.clone().unwrap_or_default().display()
            )
        };
        let state = options
            .load_state
            .as_deref()
            .map(SavedState::read)
            .transpose()
            .with_context(refusal)?;
        let mut config =
            options.hardware.config(state.as_ref().map(|state| state.machine.config()));
        if guest.program.as_ref().is_some_and(Program::is_checked) {
            config.ram = map::ADDRESS_SPACE;
        }
        let machine = power_on(&config, options, &mut guest)?;
        // A bad path is found now, rather than after the run.
        check_outputs(options, &guest.sources, std::iter::empty())?;
        let mut session = Self {
            options: options.clone(),
            outside: Outside::new(streams, options.dir.clone(), guest.disk_name.clone()),
            captures: Captures::create(options)?,
            guest,
            machine,
            config,
            script,
            progress: Progress::default(),
            origin: Progress::default(),
            first_cycle: 0,
            earlier_cycles: 0,
            events: Vec::new(),
            pending: Vec::new(),
            history: None,
            has_run: false,
            has_reported: false,
            interrupted: false,
            draws: false,
            audible: false,
            drawing: false,
            samples: Vec::new(),
            last_state: None,
            extra_stats: Default::default(),
            started: Instant::now(),
            frame_time: Duration::ZERO,
            longest_frame_time: Duration::ZERO,
        };
        if let Some(state) = state {
            session.resume(state).with_context(refusal)?;
            session.origin = session.progress.clone();
        }
        Ok(session)
    }

    /// How the program ended, if it has.
    pub(crate) fn end(&self) -> Option<End> {
        self.outside.console.failure().map(End::OutputFailed).or(self.machine.end())
    }

    /// The exit status of `run`.
    pub(crate) fn status(&self) -> Result<u8> {
        Ok(match self.end() {
            Some(End::Exit(status) | End::Quit(status)) => status,
            Some(End::CycleLimit) => CYCLE_LIMIT,
            Some(End::Abort | End::Fault(_)) => FAULT,
            Some(End::OutputFailed(ErrorKind::BrokenPipe)) => PIPE_CLOSED,
            Some(End::OutputFailed(kind)) => bail!("cannot write the program's output: {kind}"),
            None => signals::status().unwrap_or(0),
        })
    }

    /// The program that the monitor has launched, or else the guest's own.
    pub(crate) fn program(&self) -> Option<Program> {
        let launched = self.outside.launched.as_deref().and_then(program::bundled);
        launched.or_else(|| self.guest.program.clone())
    }

    /// The lines that explain a fault or the cycle limit; none for an ordinary end.
    pub fn report(&self) -> String {
        match self.machine.end() {
            None | Some(End::Exit(_) | End::Quit(_)) => String::new(),
            Some(end) => report::describe(end, &self.machine, self.program().as_ref()),
        }
    }

    /// The frames that have ended since the run began.
    pub(crate) fn frames(&self) -> u64 {
        self.progress.frames - self.origin.frames
    }

    /// The cycles since the run began, whatever resets and states came between.
    pub(crate) fn cycles(&self) -> u64 {
        self.earlier_cycles + self.machine.cpu().cycles.saturating_sub(self.first_cycle)
    }

    pub(crate) fn is_between_frames(&self) -> bool {
        !self.progress.in_frame
    }

    /// Whether the run must stop, wherever the program has got to.
    pub(crate) fn is_over(&self) -> bool {
        !self.progress.in_frame && self.is_over_after(self.frames())
    }

    /// Lets another thread stop the run as a signal would, even while the guest waits for standard input.
    pub(crate) fn stop_when(&mut self, flag: Arc<AtomicBool>) {
        self.outside.console.stop = Some(flag);
    }

    fn is_over_after(&self, frames: u64) -> bool {
        self.interrupted || self.options.frames.is_some_and(|limit| frames >= limit)
    }

    /// What the guest has written since the last call, if its streams are captured.
    pub(crate) fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        self.outside.console.take_captured()
    }

    /// Runs at full speed for as long as the program and the options allow.
    pub(crate) fn run_headless(&mut self) -> Result<()> {
        while self.run_frame(false)? {}
        Ok(())
    }

    /// Runs the rest of a frame. If the program ends in it, runs one more to show all that it drew,
    /// and gives any [`Session::report`] on its stderr. False once the run or the program is over.
    pub(crate) fn run_frame(&mut self, draw: bool) -> Result<bool> {
        self.draws = draw;
        while self.run(u64::MAX)? != Pause::FrameEnd {
            self.machine.pass_breakpoint();
        }
        if self.machine.end().is_some() && !std::mem::replace(&mut self.has_reported, true) {
            self.run_last_frame()?;
            self.outside.console.report(&self.report());
        }
        Ok(self.machine.end().is_none() && !self.is_over())
    }

    /// Runs the beam and the sound for a frame after the program's end, which `--frames` does not count.
    pub(crate) fn run_last_frame(&mut self) -> Result<()> {
        let draw = self.draws || self.options.screenshot.is_some() || self.options.gif.is_some();
        self.machine.run_frame(&mut self.outside, draw);
        self.collect_frame(true)
    }

    /// As [`Machine::run`]. Behind the [`Session::present`] it replays, and writes nothing to the host.
    pub fn run(&mut self, until: u64) -> Result<Pause> {
        self.run_with(until, None)
    }

    /// As [`Machine::run_observed`].
    pub(crate) fn run_observed(&mut self, until: u64, observer: Observer) -> Result<Pause> {
        self.run_with(until, Some(observer))
    }

    fn run_with(&mut self, until: u64, mut observer: Option<Observer>) -> Result<Pause> {
        if !self.progress.in_frame {
            self.begin_frame()?;
        } else if !self.has_run {
            self.prepare_frame();
        }
        let mut limit = self.cycle_limit();
        loop {
            let stop = until.min(limit).min(self.next_edit());
            let (host, draw) = (&mut self.outside, self.drawing);
            let start = (!self.options.headless).then(Instant::now);
            let pause = match &mut observer {
                Some(observer) => self.machine.run_observed(host, draw, stop, observer),
                None => self.machine.run(host, draw, stop),
            };
            self.frame_time += start.map_or(Duration::ZERO, |start| start.elapsed());
            self.longest_frame_time = self.longest_frame_time.max(self.frame_time);
            self.note_present();
            let cycles = self.machine.cpu().cycles;
            match pause {
                Pause::FrameEnd => return self.end_frame().map(|()| pause),
                Pause::Reached if cycles >= self.next_edit() => self.redo_edit(),
                Pause::Reached if cycles < until => {
                    self.keep_last_state();
                    self.machine.limit_cycles(std::mem::replace(&mut limit, u64::MAX));
                }
                _ => {
                    self.outside.console.flush();
                    return Ok(pause);
                }
            }
        }
    }

    fn cycle_limit(&self) -> u64 {
        let Some(allowed) = self.options.max_cycles else { return u64::MAX };
        let left = allowed.saturating_mul(self.machine.boost()).saturating_sub(self.earlier_cycles);
        self.first_cycle.saturating_add(left)
    }

    fn begin_frame(&mut self) -> Result<()> {
        self.send_events()?;
        self.progress.in_frame = true;
        self.frame_time = Duration::ZERO;
        self.prepare_frame();
        Ok(())
    }

    /// Decides what the frame is asked for, which the guest cannot tell, and where its console reads.
    fn prepare_frame(&mut self) {
        self.has_run = true;
        self.interrupted = self.outside.console.is_interrupted();
        let Options { screenshot, gif, wav, save_state, frames, .. } = &self.options;
        // A script that types is the console's input, unless the run would then wait for ever.
        let scripted =
            self.script.types && (self.script.goes_on_after(self.frames()) || frames.is_some());
        self.outside.typing = scripted || !self.progress.typed.is_empty();

        // A state that is saved in mid-frame holds the picture and the sound so far.
        let longest_frame = u64::from(map::CLOCK_MOST / map::FRAME_RATE + 1) * self.machine.boost();
        let may_save =
            save_state.is_some() && self.cycle_limit() <= self.machine.cpu().cycles + longest_frame;
        let is_last = self.is_over_after(self.frames() + 1);
        self.drawing = self.draws || may_save || gif.is_some() || screenshot.is_some() && is_last;
        if self.audible || may_save || wav.is_some() {
            self.machine.start_sound();
        } else {
            self.machine.stop_sound();
        }
    }

    fn end_frame(&mut self) -> Result<()> {
        self.progress.frames += 1;
        self.progress.in_frame = false;
        self.collect_frame(self.is_new_frame())?;
        self.note_frame_end();
        if self.machine.end().is_some() {
            self.keep_last_state();
            self.outside.console.flush();
        }
        self.outside.console.flush_if_stale();
        Ok(())
    }

    fn collect_frame(&mut self, is_new: bool) -> Result<()> {
        self.samples.clear();
        self.machine.take_samples(&mut self.samples);
        if is_new { self.captures.add_frame(self.machine.picture(), &self.samples) } else { Ok(()) }
    }
}

fn power_on(config: &Config, options: &Options, guest: &mut Guest) -> Result<Machine> {
    let mut machine = Machine::new(config, sd8516_roms::KERNAL);
    if let Some(program) = &mut guest.program {
        let given = options.arguments.iter().map(|argument| argument.as_encoded_bytes());
        let arguments: Vec<_> = [guest.name.as_bytes()].into_iter().chain(given).collect();
        machine.load(program, &arguments).with_context(|| format!("cannot load {}", guest.name))?;
    }
    Ok(machine)
}
