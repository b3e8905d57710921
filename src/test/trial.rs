//! Builds and runs one test.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Write;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use sd8516_machine::{Pause, Stream};
use sd8516_video::Picture;

use super::case::{Case, Settings};
use super::expectation::{Expectation, Seen, is_program};
use super::{Command, counted};
use crate::messages::{Rendered, one_line, render};
use crate::run::{Feed, Guest, Hardware, Options, Script, Session, Streams};
use crate::signals;

const USUAL_CYCLE_LIMIT: u64 = 2_000_000_000;
/// How long a game is left to run after its last input.
const FRAMES_AFTER_INPUT: u64 = 60;
const LINES_OF_OUTPUT_SHOWN: usize = 40;

#[derive(Default)]
pub struct Outcome {
    /// Lines that say why it failed. None if it passed.
    pub problems: String,
    /// Follows the test's name.
    pub summary: String,
    pub warnings: String,
}

/// A program, or the messages that say why there is none.
type SharedBuild = Arc<OnceLock<Result<Guest, String>>>;

pub struct Runner<'a> {
    command: &'a Command,
    /// The whole command line, for the compiler's flags in it.
    arguments: Vec<OsString>,
    /// A game is built once for all of its tests.
    builds: Mutex<HashMap<String, SharedBuild>>,
}

/// What was noticed during a run.
#[derive(Default)]
struct Sights {
    /// With the endings of their files' names.
    pictures: Vec<(String, Picture)>,
    dropped_frames: Vec<u64>,
}

impl<'a> Runner<'a> {
    pub fn new(command: &'a Command, mut arguments: Vec<OsString>) -> Self {
        arguments.truncate(arguments.iter().position(|word| word == "--").unwrap_or(usize::MAX));
        Self { command, arguments, builds: Mutex::default() }
    }

    pub fn run(&self, case: &Case) -> Outcome {
        let mut outcome = Outcome::default();
        if let Err(error) = self.try_run(case, &mut outcome) {
            outcome.problems += &render(&error);
        }
        outcome
    }

    fn try_run(&self, case: &Case, outcome: &mut Outcome) -> Result<()> {
        let settings = case.settings()?;
        let disk = tempfile::tempdir().context("cannot make a temporary disk")?;
        let options =
            Options { dir: Some(disk.path().to_owned()), ..self.options(case, &settings)? };
        let guest = self.build(case, &options, &settings, &mut outcome.warnings)?;
        let stdin = Expectation::read(&case.file("", "stdin")?)?.unwrap_or_default();
        let streams = Streams { input: Feed::Bytes(stdin), capture: true };
        let mut session = Session::with_streams(&options, guest, streams)?;
        let Sights { pictures, dropped_frames } = watch(&mut session, &settings)?;
        if signals::status().is_some() {
            return Ok(());
        }

        let output = session.take_output();
        let (frames, cycles) =
            (counted(session.frames(), "frame"), counted(session.cycles(), "cycle"));
        outcome.summary = format!(" ({frames}, {cycles})");
        outcome.problems = problems_of(&session, &settings, &dropped_frames)?;
        if !outcome.problems.is_empty() {
            outcome.problems.insert_str(0, &last_lines(&output));
            if case.path.is_dir() {
                outcome.problems +=
                    "the project has no tests folder, so it was run as a test itself\n";
            }
            return Ok(());
        }

        for expectation in expectations(case, &session, &settings, pictures, output)? {
            expectation.check(self.command.accept, &session.guest.sources, outcome)?;
        }
        Ok(())
    }

    fn options(&self, case: &Case, settings: &Settings) -> Result<Options> {
        let mut frames = settings.frames;
        if case.is_play() && frames.is_none() {
            let last = Script::read(&case.path)?.events.last().map_or(0, |event| event.0);
            frames = settings.pictures.iter().copied().chain([last + FRAMES_AFTER_INPUT]).max();
        }
        let usual_limit = frames.is_none().then_some(USUAL_CYCLE_LIMIT);
        let (own, common) = (settings.hardware, self.command.hardware);
        Ok(Options {
            files: case.files.clone(),
            arguments: settings.arguments.clone(),
            headless: true,
            frames,
            max_cycles: settings.max_cycles.or(self.command.max_cycles).or(usual_limit),
            hardware: Hardware {
                clock: own.clock.or(common.clock),
                ram: own.ram.or(common.ram),
                ..common
            },
            input: case.input.clone(),
            ..Options::default()
        })
    }

    fn build(
        &self,
        case: &Case,
        options: &Options,
        settings: &Settings,
        warnings: &mut String,
    ) -> Result<Guest> {
        let flags = sd8516_driver::Options::take_flags(
            &mut [&self.arguments[..], &settings.words].concat(),
        )?;
        let mut shared = SharedBuild::default();
        if case.is_play() {
            let key = format!("{:?}", (&options.files, options.hardware.ram, &flags));
            let mut builds = self.builds.lock().unwrap_or_else(PoisonError::into_inner);
            shared = builds.entry(key).or_default().clone();
        }
        let guest = shared.get_or_init(|| {
            let built = Guest::build(options, flags);
            *warnings = built.messages;
            built.guest.map_err(|error| render(&error))
        });
        Ok(guest.clone().map_err(Rendered)?)
    }
}

/// Runs to the end. The machine is left with the picture that `run --screenshot` would save.
fn watch(session: &mut Session, settings: &Settings) -> Result<Sights> {
    let mut sights = Sights::default();
    while session.end().is_none() && !session.is_over() {
        let frame = session.frames() + 1;
        let is_pictured = settings.pictures.contains(&frame);
        session.draws = is_pictured || session.options.frames == Some(frame);
        while session.run(u64::MAX)? != Pause::FrameEnd {}
        if is_pictured {
            sights.pictures.push((format!("-{frame}"), session.machine.picture().clone()));
        }
        let is_late = session.end().is_none() && !session.machine.waited_for_frame();
        if is_late && settings.full_speed.iter().any(|range| range.contains(&frame)) {
            sights.dropped_frames.push(frame);
        }
    }
    if session.end().is_some() {
        session.draws = true;
        session.run_last_frame()?;
    }
    session.finish()?;
    Ok(sights)
}

/// All that a finished run is held to: the `pictures` that it asked for, and perhaps its last one and its output.
fn expectations(
    case: &Case,
    session: &Session,
    settings: &Settings,
    mut pictures: Vec<(String, Picture)>,
    output: Vec<(Stream, Vec<u8>)>,
) -> Result<Vec<Expectation>> {
    // What does not end cannot pass by its status alone.
    let needs_expectations = session.options.frames.is_some();
    if !settings.no_picture && (needs_expectations || case.file("", "png")?.exists()) {
        pictures.push((String::new(), session.machine.picture().clone()));
    }
    let printed = output.into_iter().filter(|(stream, _)| *stream == Stream::Output);
    let printed: Vec<u8> = printed.flat_map(|(_, bytes)| bytes).collect();
    let has_output = Expectation::read(&case.file("", "out")?)?.is_some_and(|it| !is_program(&it));
    let checks_output = needs_expectations && !printed.is_empty() || has_output;
    let pictures = pictures.into_iter().map(|(ending, picture)| (ending, Seen::Picture(picture)));
    let seen = pictures.chain(checks_output.then(|| (String::new(), Seen::Output(printed))));
    seen.map(|(ending, seen)| Expectation::new(case, &ending, seen)).collect()
}

/// What is wrong with a run, whatever it showed and printed.
fn problems_of(session: &Session, settings: &Settings, dropped: &[u64]) -> Result<String> {
    let mut problems = String::new();
    let (status, expected, frames) = (session.status()?, settings.status, session.frames());
    if status != expected {
        problems += &session.report();
        writeln!(problems, "it ended with status {status}, and {expected} was expected")?;
        return Ok(problems);
    }
    let ends = settings.full_speed.iter().flat_map(|range| [range.start(), range.end()]);
    let named = settings.pictures.iter().chain(ends).filter(|&&frame| frame != u64::MAX);
    if let Some(missed) = named.filter(|&&frame| frame > frames).min() {
        writeln!(problems, "it stopped after {}, before frame {missed}", counted(frames, "frame"))?;
    }
    if !dropped.is_empty() {
        let first: Vec<_> = dropped.iter().take(12).map(u64::to_string).collect();
        let more = if dropped.len() > first.len() { ", ..." } else { "" };
        let (count, first) = (counted(dropped.len() as u64, "frame"), first.join(", "));
        writeln!(problems, "it was still busy at the end of {count}: {first}{more}")?;
    }
    Ok(problems)
}

fn last_lines(output: &[(Stream, Vec<u8>)]) -> String {
    let bytes: Vec<u8> = output.iter().flat_map(|(_, bytes)| bytes).copied().collect();
    let text = String::from_utf8_lossy(&bytes);
    let mut lines: Vec<_> = text.lines().rev().take(LINES_OF_OUTPUT_SHOWN).collect();
    lines.reverse();
    lines.into_iter().map(|line| one_line(&format!("{line:.200}")) + "\n").collect()
}
