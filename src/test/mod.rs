//! `sd8516 test`: runs self-checking programs and recorded input, several at a time.

mod case;
mod expectation;
mod find;
mod trial;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};

use anyhow::{Result, ensure};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};

use crate::messages::{one_line, say, tell};
use crate::run::{Hardware, quantity};
use crate::signals;
use case::Case;
pub use case::Settings;
pub use expectation::Seen;
use trial::{Outcome, Runner};

/// Run self-checking programs, and recorded input with expected pictures and output
#[derive(Parser)]
#[command(name = "sd8516 test", bin_name = "sd8516 test", no_binary_name = true, args_override_self = true, after_help = AFTER_HELP)]
pub struct Command {
    /// Projects, folders of tests, programs or .input files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Make what the tests show and print their expectations
    #[arg(long)]
    accept: bool,
    /// How many run at once [default: one for each processor]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fail a test after N cycles, unless it has its own limit [default: 2G, or none with frames]
    #[arg(long, value_name = "N", value_parser = |text: &str| quantity(text, 0..=u64::MAX))]
    max_cycles: Option<u64>,
    #[command(flatten)]
    hardware: Hardware,
}

const AFTER_HELP: &str = "\
A project's tests are in its tests folder. NAME.c passes if it ends with status 0. NAME.input is
played to the game, and passes if it shows NAME.png and prints NAME.out.

A comment in a test gives it options:  # test: --frames 600 --picture 120 --full-speed 10..600

The flags of `sd8516 cc`, such as -O0, -I and -D, may come before or after the paths.

Examples:
  sd8516 test mygame
  sd8516 run mygame --record mygame/tests/level1.input
  sd8516 test mygame/tests/level1.input --accept";

pub fn main(given: Vec<OsString>) -> Result<u8> {
    let mut arguments = given.clone();
    sd8516_driver::Options::take_flags(&mut arguments)?;
    let command = Command::try_parse_from(arguments)?;
    let mut cases = Vec::new();
    for path in &command.paths {
        let found = find::cases(path)?;
        ensure!(!found.is_empty(), "{} holds no tests", path.display());
        cases.extend(found);
    }
    // Two runs of one test would write the same files.
    let mut seen = std::collections::HashSet::new();
    cases.retain(|case| seen.insert(case.path.canonicalize().unwrap_or(case.path.clone())));

    signals::listen()?;
    let jobs = command.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let mut outcomes = run_all(&cases, &Runner::new(&command, given), jobs)?;
    for case in &cases {
        // It goes only if it is empty.
        _ = std::fs::remove_dir(case.path.with_file_name(expectation::FAILURES_FOLDER));
    }
    if let Some(status) = signals::status() {
        return Ok(status);
    }
    outcomes.retain(|(_, outcome)| !outcome.problems.is_empty());
    outcomes.sort_by_key(|(case, _)| &case.path);
    for (case, outcome) in &outcomes {
        tell(&format!("\n---- {} ----\n{}", case.name(), outcome.problems));
    }
    let failed = outcomes.len();
    say(&format!("\n{} passed, {failed} failed\n", cases.len() - failed))?;
    Ok(u8::from(failed > 0))
}

/// Tells of each test as it ends. Plain threads are used because builds need rayon's to be free.
fn run_all<'a>(
    cases: &'a [Case],
    runner: &Runner,
    jobs: usize,
) -> Result<Vec<(&'a Case, Outcome)>> {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {elapsed}")?;
    let progress = ProgressBar::new(cases.len() as u64).with_style(style);
    progress.enable_steady_tick(std::time::Duration::from_millis(250));
    let waiting = Mutex::new(cases.iter());
    let next = || waiting.lock().ok()?.next().filter(|_| signals::status().is_none());
    let outcomes = std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in vec![sender; jobs.min(cases.len())] {
            scope.spawn(move || {
                while let Some(case) = next()
                    && sender.send((case, runner.run(case))).is_ok()
                {}
            });
        }
        let announce = |(case, outcome): (&'a Case, Outcome)| {
            let verdict = if outcome.problems.is_empty() { "ok  " } else { "FAIL" };
            progress.suspend(|| {
                tell(&outcome.warnings);
                say(&format!("{verdict} {}{}\n", case.name(), outcome.summary))
            })?;
            progress.inc(1);
            Ok((case, outcome))
        };
        results.into_iter().take_while(|_| signals::status().is_none()).map(announce).collect()
    });
    progress.finish_and_clear();
    outcomes
}

/// `path` on one line.
fn shown(path: &Path) -> String {
    one_line(&path.to_string_lossy())
}

/// Such as "1 frame" and "2 frames".
fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
