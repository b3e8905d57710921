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
mod outside;
mod program;
pub mod report;
mod session;
pub mod state_file;
mod timeline;
mod watch;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

use std::ffi::OsString;

use anyhow::Result;
use clap::Parser;

use crate::signals;
pub use capture::{Draft, check_outputs, encode_png, save};
pub use console::{Feed, Streams};
pub use front::Front;
pub use input::Event;
pub use input::script::Script;
pub use options::{Hardware, Options, quantity, require_files};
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
pub struct Command {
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

pub fn main(mut arguments: Vec<OsString>) -> Result<u8> {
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
        None => Window::open(&session.options, &session.guest.name)
            .and_then(|new| window.insert(new).play(session, watcher)),
    };
    ran.and(session.finish())
}
