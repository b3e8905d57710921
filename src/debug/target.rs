//! Joins the debugger to a [`Session`] and its window.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use sd8516_debugger::{self as debugger, Launch, Run, Symbols, Target};
use sd8516_diagnostics::{read_source, without_utf16};
use sd8516_machine::{End, Machine, Pause, Stream};

use crate::messages::render;
use crate::read_input;
use crate::run::state_file::SavedState;
use crate::run::{self, Feed, Front, Guest, Options, Session, Streams};

/// The host memory for going back in time.
const HISTORY_BYTES: usize = 256 << 20;

/// What differs between the terminal and an editor.
pub trait User {
    /// The guest's streams, for a run with or without a window.
    fn streams(self: Rc<Self>, is_headless: bool) -> Streams;

    /// Shows what the guest wrote, if that is captured.
    fn show_output(&self, _stream: Stream, _bytes: &[u8]) {}

    fn print(&self, text: &str);

    /// Shows the compiler's messages and the like.
    fn warn(&self, text: &str);

    fn is_interrupting(&self) -> bool;
}

pub struct Debuggee {
    session: Session,
    /// `None` once the window has been closed. Running on opens another.
    front: Option<Front>,
    user: Rc<dyn User>,
    flags: sd8516_driver::Options,
    /// From `run < FILE`.
    input: Option<PathBuf>,
    /// The scripts and other files that commands have named for reading.
    files_read: RefCell<Vec<PathBuf>>,
}

fn explained(error: anyhow::Error) -> debugger::Error {
    debugger::Error(render(&error).trim_start_matches("error: ").trim_end().into())
}

fn build(options: &Options, flags: &sd8516_driver::Options, user: &dyn User) -> Result<Guest> {
    let built = Guest::build(options, flags.clone());
    user.warn(&built.messages);
    built.guest
}

/// A state fits only the very code that saved it, and `run` builds at another level than `debug`. So this changes `flags`
/// to the level that `--load-state` needs. Any other trouble with the state is left for the session to report.
fn build_for_state(
    options: &Options,
    flags: &mut sd8516_driver::Options,
    user: &dyn User,
) -> Result<Guest> {
    let guest = build(options, flags, user)?;
    let state = options.load_state.as_deref().and_then(|path| SavedState::read(path).ok());
    let Some(state) = state.filter(|state| !state.is_of(&guest)) else { return Ok(guest) };
    for (level, other) in flags.at_each_level() {
        if let Ok(guest) = Guest::build(options, other.clone()).guest
            && state.is_of(&guest)
        {
            user.warn(&format!("note: debugging the build that saved the state, at {level}\n"));
            *flags = other;
            return Ok(guest);
        }
    }
    Ok(guest)
}

fn open_session(
    options: &Options,
    guest: Guest,
    user: &Rc<dyn User>,
    input: Option<&Path>,
) -> Result<Session> {
    let mut streams = user.clone().streams(options.headless);
    if let Some(path) = input {
        streams.input = Feed::Bytes(read_input(path)?);
    }
    let mut session = Session::with_streams(options, guest, streams)?;
    session.keep_history(HISTORY_BYTES);
    Ok(session)
}

impl Debuggee {
    /// Builds the program and powers on. Without a display, it goes on headless.
    pub fn start(
        mut options: Options,
        mut flags: sd8516_driver::Options,
        user: Rc<dyn User>,
    ) -> Result<Self> {
        let guest = build_for_state(&options, &mut flags, &*user)?;
        let front = Front::open_if_possible(&mut options, &guest.name, |text| user.warn(text))?;
        let session = open_session(&options, guest, &user, None)?;
        Ok(Self {
            session,
            front: Some(front),
            user,
            flags,
            input: None,
            files_read: RefCell::default(),
        })
    }

    pub fn has_closed_window(&self) -> bool {
        self.front.is_none()
    }

    /// Looks after the window while the program is stopped.
    pub fn idle(&mut self) -> Result<()> {
        self.front.as_mut().map_or(Ok(()), |front| front.idle(&self.session, ""))?;
        self.front.take_if(|front| !front.is_open());
        Ok(())
    }

    /// Refuses any output, `more` included, that would replace a file which was read.
    fn check_outputs(&self, more: Option<&PathBuf>) -> Result<()> {
        let inputs = [&self.session.guest.sources[..], &self.files_read.borrow()].concat();
        run::check_outputs(&self.session.options, &inputs, more.into_iter())
    }

    fn note_input(&self, path: &Path) -> Result<()> {
        self.files_read.borrow_mut().push(path.into());
        self.check_outputs(None)
    }

    /// Writes the files that the options ask for.
    pub fn finish(&mut self) -> Result<()> {
        self.check_outputs(None)?;
        if self.session.machine.end().is_some() {
            self.session.run_last_frame()?;
        }
        let finished = self.session.finish();
        self.show_output();
        finished
    }

    fn show_output(&mut self) {
        self.session
            .take_output()
            .iter()
            .for_each(|(stream, bytes)| self.user.show_output(*stream, bytes));
    }

    fn hush(&mut self) {
        (self.session.draws, self.session.audible) =
            (self.session.options.screenshot.is_some(), false);
    }

    fn run_machine(&mut self, Run { until, passes, is_search }: Run) -> Result<Pause> {
        if passes {
            self.session.machine.pass_breakpoint();
        }
        self.hush();
        let pause = match &mut self.front {
            _ if is_search => self.session.run(until),
            Some(front) => front.run(&mut self.session, until),
            None => {
                let front = Front::open(&self.session.options, &self.session.guest.name)?;
                self.front.insert(front).run(&mut self.session, until)
            }
        }?;
        if pause == Pause::FrameEnd {
            self.front.take_if(|front| !front.is_open());
        }
        self.show_output();
        Ok(pause)
    }

    fn start_again(&mut self, launch: &Launch) -> Result<()> {
        let mut options = self.session.options.clone();
        if let Some(arguments) = &launch.arguments {
            options.arguments = arguments.iter().map(Into::into).collect();
        }
        let input = launch.input.as_ref().map(PathBuf::from).or(self.input.clone());
        input.iter().try_for_each(|path| self.note_input(path))?;
        let session = open_session(
            &options,
            build(&options, &self.flags, &*self.user)?,
            &self.user,
            input.as_deref(),
        )?;
        let finished = self.finish();
        (self.session, self.input) = (session, input);
        finished.unwrap_or_else(|error| self.user.warn(&render(&error)));
        Ok(())
    }
}

impl Target for Debuggee {
    fn machine(&self) -> &Machine {
        &self.session.machine
    }

    fn symbols(&self) -> Symbols {
        let read = |path: &Path| path.is_file().then(|| read_source(path).ok())?;
        Symbols::new(self.session.program().as_ref(), &sd8516_roms::kernal_program(), read)
    }

    fn set_traps(&mut self, breakpoints: Vec<u32>, watchpoints: Vec<Range<u32>>) {
        self.session.machine.set_breakpoints(breakpoints);
        self.session.machine.set_watchpoints(watchpoints);
    }

    fn run(&mut self, run: Run) -> debugger::Result<Pause> {
        self.run_machine(run).map_err(explained)
    }

    fn seek(&mut self, cycle: u64) -> debugger::Result<()> {
        self.hush();
        self.session.seek(cycle).map_err(explained)
    }

    fn earliest(&self) -> u64 {
        self.session.earliest()
    }

    fn checkpoint_before(&self, cycle: u64) -> Option<u64> {
        self.session.checkpoint_before(cycle)
    }

    fn edit(&mut self, change: &dyn Fn(&mut Machine)) -> debugger::Result<()> {
        self.session.edit(change).map_err(explained)
    }

    fn restart(&mut self, launch: &Launch) -> debugger::Result<()> {
        self.start_again(launch).map_err(explained)
    }

    fn is_interrupted(&self) -> bool {
        self.user.is_interrupting()
    }

    fn limit(&self) -> Option<String> {
        match self.session.options.frames {
            _ if self.has_closed_window() => Some("its window was closed".into()),
            Some(limit) if self.session.frames() == limit => {
                Some(format!("it has run its {limit} frames"))
            }
            _ => None,
        }
    }

    /// The report, without the backtrace and registers that are indented below its first line.
    fn cause_of_end(&self) -> String {
        if let Some(End::OutputFailed(kind)) = self.session.end() {
            return format!("its output cannot be written: {kind}");
        }
        let report = self.session.report();
        let mut lines = report.lines();
        let first = lines
            .next()
            .map(|line| line.trim_start_matches("fault: ").trim_start_matches("stopped "));
        first
            .into_iter()
            .chain(lines.skip_while(|line| line.starts_with(' ')))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn print(&mut self, text: &str) {
        self.user.print(text);
    }

    fn read_script(&self, path: &str) -> debugger::Result<String> {
        self.note_input(path.as_ref()).map_err(explained)?;
        let bytes = read_input(path.as_ref()).map_err(explained)?;
        Ok(String::from_utf8_lossy(&without_utf16(bytes.into())).into())
    }

    fn save_screenshot(&self, path: &str) -> debugger::Result<()> {
        let save = |path: PathBuf| {
            ensure!(path != *"-", "standard output is the debugger's own; name a file");
            self.check_outputs(Some(&path))?;
            run::save(&Some(path), || run::encode_png(&self.session.machine.picture_now()))
        };
        save(path.into()).map_err(explained)
    }
}
