//! `sd8516 debug`: GDB's commands, from the keyboard or from scripts.

use std::cell::Cell;
use std::ffi::OsString;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use clap::{CommandFactory, FromArgMatches, Parser};
use sd8516_debugger::{Console, Debugger};
use sd8516_machine::Stream;

use super::keyboard::{Answer, Ask, Keyboard, Vocabulary};
use super::target::{Debuggee, User};
use crate::messages::tell;
use crate::run::{self, Feed, Options, Streams, require_files};
use crate::{output, signals};

/// Debug a program at the level of its source, forwards and backwards
#[derive(Parser)]
#[command(name = "sd8516 debug", bin_name = "sd8516 debug", no_binary_name = true, args_override_self = true, after_help = AFTER_HELP)]
#[command(mut_args(require_files))]
pub struct Command {
    /// Run the commands in a file first. Also -x
    #[arg(long = "command", value_name = "F")]
    scripts: Vec<String>,
    /// Run a command first. Also -ex
    #[arg(long = "eval-command", value_name = "COMMAND")]
    lines: Vec<String>,
    /// Leave when those have run. stdin is then the program's
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    options: Options,
}

const AFTER_HELP: &str = "\
The commands are GDB's; 'help' lists them. The program is built with -g, at -O0 unless a level is given.
The flags of `sd8516 cc`, such as -O2, -I, -D and --check, may come before or after the files.

Exit status: 0, or the one given to 'quit'; 1 if a command in a script failed; 125 if the program
cannot be built or loaded.

Examples:
  sd8516 debug mygame
  sd8516 debug --headless sort.c -- one two
  sd8516 debug --headless --batch -ex run -ex bt crash.c
  sd8516 debug --input bug.input -x find-it.gdb mygame";

struct Terminal {
    keyboard: Keyboard,
    /// Otherwise stdin holds commands, and the guest gets none of it.
    shares_stdin: bool,
    has_interrupted: Arc<AtomicBool>,
    failure: Cell<Option<io::ErrorKind>>,
}

impl User for Terminal {
    fn streams(self: Rc<Self>, is_headless: bool) -> Streams {
        let input = match (is_headless, self.shares_stdin) {
            (false, _) => Feed::Keyboard,
            (true, false) => Feed::Bytes(Vec::new()),
            (true, true) => Feed::Asked(Box::new(move || self.line_for_guest())),
        };
        Streams { input, capture: false }
    }

    fn print(&self, text: &str) {
        if let Err(error) = output::write(Stream::Output, text.as_bytes()) {
            self.failure.set(Some(error.kind()));
        }
    }

    fn warn(&self, text: &str) {
        tell(text);
    }

    fn is_interrupting(&self) -> bool {
        self.has_interrupted.load(Ordering::Relaxed) || self.must_leave()
    }
}

impl Terminal {
    fn must_leave(&self) -> bool {
        self.failure.get().is_some() || signals::status().is_some()
    }

    fn line_for_guest(&self) -> Option<Vec<u8>> {
        self.keyboard.ask(Ask::Plain);
        while !self.is_interrupting() {
            match self.keyboard.answer() {
                Some(Answer::Line(line)) => return Some(line),
                Some(_) => return Some(Vec::new()),
                None => {}
            }
        }
        None
    }

    fn next_command(&self, console: &mut Console) -> Result<Answer> {
        let prompt = if console.is_in_block() { "> " } else { "(sd8516) " };
        if self.keyboard.is_terminal {
            let (commands, words) = console.vocabulary();
            if !self
                .keyboard
                .ask(Ask::Edited { prompt, vocabulary: Vocabulary { commands, words } })
            {
                self.print(prompt);
            }
        } else {
            self.keyboard.ask(Ask::Plain);
        }
        loop {
            if let Some(answer) = self.keyboard.answer() {
                self.has_interrupted.store(false, Ordering::Relaxed);
                return Ok(answer);
            }
            console.debugger.target::<Debuggee>().map_or(Ok(()), Debuggee::idle)?;
            let has_interrupted = self.has_interrupted.swap(false, Ordering::Relaxed);
            if has_interrupted && !self.keyboard.is_terminal || self.must_leave() {
                return Ok(Answer::End);
            }
        }
    }

    /// Tells whether every command that was not typed succeeded.
    fn converse(&self, console: &mut Console) -> Result<bool> {
        let mut has_succeeded = true;
        while console.quit.is_none() && !self.must_leave() {
            let text = match self.next_command(console)? {
                Answer::End => break,
                Answer::Cancelled => {
                    console.cancel();
                    continue;
                }
                Answer::Line(line) => String::from_utf8_lossy(&line).replace("\r\n", "\n"),
            };
            // A paste holds several lines, and so does a file whose lines end in CR.
            let mut lines = text.trim_start_matches('\u{FEFF}').trim_end().split(['\n', '\r']);
            if self.keyboard.is_terminal {
                succeeded(lines.try_for_each(|line| console.type_line(line)));
            } else {
                lines.for_each(|line| has_succeeded &= succeeded(console.execute(line)));
            }
        }
        Ok(has_succeeded)
    }
}

fn succeeded(result: sd8516_debugger::Result<()>) -> bool {
    result.inspect_err(|error| tell(&format!("{error}\n"))).is_ok()
}

/// GDB spells its long options with one dash, and `cc` would take `-x` for its own.
fn respell(arguments: Vec<OsString>) -> Vec<OsString> {
    let (mut respelt, mut words) = (Vec::new(), arguments.into_iter());
    while let Some(word) = words.next() {
        let mut joined = |option: &str| match words.next() {
            Some(value) => [option.into(), "=".into(), value].into_iter().collect::<OsString>(),
            None => option.into(),
        };
        match word.to_str() {
            Some("-x" | "--command") => respelt.push(joined("--command")),
            Some("-ex" | "--ex" | "--eval-command") => respelt.push(joined("--eval-command")),
            Some("-batch") => respelt.push("--batch".into()),
            Some("-q" | "--quiet") => {}
            Some("--") => respelt.extend([word].into_iter().chain(&mut words)),
            _ => respelt.push(word),
        }
    }
    respelt
}

pub fn main(arguments: Vec<OsString>) -> Result<u8> {
    let mut arguments = respell(arguments);
    let flags = super::take_flags(&mut arguments)?;
    let matches = Command::command().try_get_matches_from(arguments)?;
    let Command { scripts, lines, batch, options } = Command::from_arg_matches(&matches)?;
    let positions = |id| matches.indices_of(id).into_iter().flatten();
    let scripts = scripts.into_iter().map(|path| format!("source {path}"));
    let mut first: Vec<_> =
        positions("scripts").zip(scripts).chain(positions("lines").zip(lines)).collect();
    first.sort();

    let keyboard = Keyboard::new();
    let terminal = Rc::new(Terminal {
        shares_stdin: batch || keyboard.is_terminal,
        keyboard,
        has_interrupted: Arc::default(),
        failure: Cell::new(None),
    });
    let mut console =
        Console::new(Debugger::new(Box::new(Debuggee::start(options, flags, terminal.clone())?)));
    signal_hook::flag::register(signal_hook::consts::SIGINT, terminal.has_interrupted.clone())?;
    signals::listen_for_termination()?;
    let mut has_succeeded = true;
    for (_, text) in first.into_iter().take_while(|_| !terminal.must_leave()) {
        has_succeeded &= succeeded(text.lines().try_for_each(|line| console.execute(line)));
        terminal.has_interrupted.store(false, Ordering::Relaxed);
    }
    let conversed = if batch { Ok(true) } else { terminal.converse(&mut console) };
    has_succeeded &= succeeded(console.finish_input());
    console.debugger.target::<Debuggee>().map_or(Ok(()), Debuggee::finish)?;
    has_succeeded &= conversed?;
    match terminal.failure.get() {
        Some(io::ErrorKind::BrokenPipe) => Ok(run::PIPE_CLOSED),
        Some(kind) => bail!("cannot write to stdout: {kind}"),
        None => {
            let asked = signals::status().or(console.quit).filter(|&status| status != 0);
            Ok(asked.unwrap_or(u8::from(!has_succeeded)))
        }
    }
}
