//! `sd8516 run`: builds a program, and joins the machine to this computer.

mod capture;
mod console;
mod disk;
mod input;
mod options;
mod program;
mod report;
mod session;
mod signals;
#[cfg(feature = "window")]
mod window;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use sd8516_machine::End;

use options::Options;
use program::Guest;
use session::Session;

const CYCLE_LIMIT: u8 = 124;
const CANNOT_RUN: u8 = 125;
const FAULT: u8 = 134;
/// As if killed by SIGPIPE.
const PIPE_CLOSED: u8 = 141;

/// A message that is laid out already, with its own "error:" and line breaks.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Rendered(String);

/// `arguments` are those after `run`.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    ExitCode::from(run(arguments).unwrap_or_else(|error| {
        let rendered = error.is::<Rendered>() || error.is::<sd8516_driver::Error>();
        tell(&if rendered { error.to_string() } else { format!("error: {error:#}\n") });
        CANNOT_RUN
    }))
}

/// Writes to stderr, which may be closed.
fn tell(message: &str) {
    _ = io::stderr().write_all(message.as_bytes());
}

fn run(mut arguments: Vec<OsString>) -> Result<u8> {
    let flags = sd8516_driver::Options::take_flags(&mut arguments)?;
    let options = match Options::try_parse_from(arguments) {
        Ok(options) => options,
        Err(error) => {
            _ = error.print();
            return Ok(if error.use_stderr() { CANNOT_RUN } else { 0 });
        }
    };
    let guest = Guest::find(&options, flags)?;
    let mut session = Session::start(&options, guest)?;
    signals::listen()?;
    let ran = if options.headless {
        session.run_headless()
    } else {
        run_in_window(&options, &mut session)
    };
    // Whatever stopped the run, what it has recorded is kept.
    let finished = session.finish();
    ran.and(finished)?;

    Ok(match session.end() {
        Some(End::Exit(status) | End::Quit(status)) => status,
        Some(End::CycleLimit) => CYCLE_LIMIT,
        Some(End::Abort | End::Fault(_)) => FAULT,
        Some(End::OutputFailed(ErrorKind::BrokenPipe)) => PIPE_CLOSED,
        Some(End::OutputFailed(kind)) => bail!("cannot write the program's output: {kind}"),
        None => signals::status().unwrap_or(0),
    })
}

#[cfg(feature = "window")]
use window::run as run_in_window;

#[cfg(not(feature = "window"))]
fn run_in_window(_: &Options, _: &mut Session) -> Result<()> {
    bail!("this sd8516 was built without a window: use --headless")
}
