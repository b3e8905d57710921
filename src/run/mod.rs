//! `sd8516 run`: builds a program, and joins the machine to this computer.
//!
//! `test`, `debug` and `profile` drive the same [`Session`].

mod capture;
mod console;
mod disk;
mod finding;
mod front;
pub mod input;
mod journal;
mod options;
mod output;
mod outside;
pub mod program;
pub mod report;
mod session;
pub mod signals;
pub mod state_file;
mod timeline;
mod watch;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

pub use capture::{Draft, check_outputs, write_png};
pub use console::{Feed, Streams};
pub use front::Front;
pub use input::Event;
pub use input::script::Script;
pub use options::{Hardware, Options, quantity};
pub use program::Guest;
pub use session::{PIPE_CLOSED, Session};
use watch::{Edition, Watcher};
#[cfg(feature = "window")]
pub use window::Bindings;
use window::Window;

pub const CANNOT_RUN: u8 = 125;

/// Build a program if need be, load it and run it
#[derive(Parser)]
#[command(name = "sd8516 run", bin_name = "sd8516 run", no_binary_name = true, args_override_self = true, after_help = AFTER_HELP)]
struct Command {
    #[command(flatten)]
    options: Options,
    /// Build and start the program again whenever a source, header or asset is saved
    #[arg(long)]
    watch: bool,
}

const AFTER_HELP: &str = "\
The flags of `sd8516 cc`, such as -O0, -I and -D, may come before or after the files.
Among them, --check makes a fault of memory errors and undefined behaviour.

Exit status: the program's own; 124 at the cycle limit; 125 if it cannot be built or loaded;
134 after a fault or abort.

Examples:
  sd8516 run duskwing
  sd8516 run --watch mygame
  sd8516 run --check mygame
  sd8516 run --headless hello.c -- one two
  sd8516 run --headless game.c --input keys.txt --frames 600 --screenshot end.png";

pub fn command() -> clap::Command {
    Command::command()
}

/// A message that is laid out already, with its own "error:" and line breaks.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rendered(pub String);

/// `arguments` are those after `run`.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    exit_code(run(arguments), CANNOT_RUN)
}

/// A command's status, or `failure` once its error has been told. A request for help is no failure.
pub fn exit_code(result: Result<u8>, failure: u8) -> ExitCode {
    ExitCode::from(result.unwrap_or_else(|error| match error.downcast_ref::<clap::Error>() {
        Some(usage) if usage.print().is_ok() && !usage.use_stderr() => 0,
        Some(_) => failure,
        None => {
            tell(&render(&error));
            failure
        }
    }))
}

/// As lines for the user.
pub fn render(error: &anyhow::Error) -> String {
    let rendered = error.is::<Rendered>() || error.is::<sd8516_driver::Error>();
    if rendered {
        error.to_string()
    } else {
        sd8516_diagnostics::printable(&format!("error: {error:#}\n"))
    }
}

/// Writes to stderr, which may be closed.
pub fn tell(message: &str) {
    _ = output::write(sd8516_machine::Stream::Error, message.as_bytes());
}

fn run(mut arguments: Vec<OsString>) -> Result<u8> {
    let flags = sd8516_driver::Options::take_flags(&mut arguments)?;
    let Command { options, watch } = Command::try_parse_from(arguments)?;
    if watch {
        return run_each_build(options, flags);
    }
    run_guest(&options, Guest::find(&options, flags)?)
}

/// Returns the exit status.
pub fn run_guest(options: &Options, guest: Guest) -> Result<u8> {
    let mut session = Session::start(options, guest)?;
    signals::listen()?;
    play(&mut session, &mut None, None)?;
    session.status()
}

/// Goes on until the window is closed or a signal comes.
fn run_each_build(mut options: Options, flags: sd8516_driver::Options) -> Result<u8> {
    let mut watcher = Watcher::start(&options, flags)?;
    signals::listen()?;
    let mut window = None;
    while let Some(Edition { guest, is_outdated }) = watcher.next_edition() {
        let mut session = Session::start(&options, guest)?;
        if options.headless {
            session.stop_when(is_outdated);
        }
        play(&mut session, &mut window, Some(&mut watcher))?;
        let has_no_reader = matches!(session.end(), Some(sd8516_machine::End::OutputFailed(_)));
        if has_no_reader || window.is_some() && !watcher.has_news() {
            return session.status();
        }
        // The state belongs to the first build.
        options.load_state = None;
    }
    Ok(signals::status().unwrap_or(CANNOT_RUN))
}

/// Runs until the session is over or `watcher` has a new program. Whatever stops it, what it has recorded is kept.
fn play(
    session: &mut Session,
    window: &mut Option<Window>,
    watcher: Option<&mut Watcher>,
) -> Result<()> {
    let ran = match window {
        _ if session.options.headless => session.run_headless(),
        Some(window) => window.play(session, watcher),
        None => Window::open(session).and_then(|new| window.insert(new).play(session, watcher)),
    };
    ran.and(session.finish())
}
