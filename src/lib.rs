//! The `sd8516` command: picks a subcommand, by its first argument or by the name that it is called by.
//!
//! It is a library only so that the fuzzer can reach its readers, and promises no stable interface.

// Only the window rewinds, loads states in mid-run and sends a player's events.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

mod bundle;
mod completions;
mod debug;
mod messages;
mod new;
mod objdump;
mod output;
mod profile;
mod quotes;
mod run;
mod signals;
mod test;

/// All that `fuzz/` reaches. The rest is private, so that the compiler reports what nothing uses.
#[doc(hidden)]
pub mod fuzzed {
    pub use crate::bundle::Bundle;
    pub use crate::debug::dap::{Request, Server, read_request};
    #[cfg(feature = "window")]
    pub use crate::run::Bindings;
    pub use crate::run::input::script::{self, Script};
    pub use crate::run::{Feed, Guest, Options, Session, Streams, state_file};
    pub use crate::test::{Seen, Settings as TestSettings};
}

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::CommandFactory;
use sd8516_driver::{Flavour, run_tool};
use sd8516_runtime::RUNTIME;

use messages::{exit_code, say};
use run::CANNOT_RUN;

const USAGE: &str = "\
The SD-8516 fantasy computer, with its own C compiler, assembler and linker.

Usage: sd8516 COMMAND [ARGUMENTS]

Commands:
  new          start a project, with a small game in it
  run          build if needed, then run C, assembly, a linked program or a bundled game
  test         run self-checking programs and recorded input
  bundle       make one executable that opens straight into a game
  debug        debug in the terminal, forwards and backwards
  dap          serve the debugger to an editor
  profile      run, and show where the cycles and memory go
  cc           compile C, assembly and LLVM IR into a program
  as           assemble
  ld           link
  llc          turn LLVM IR into assembly or an object
  objdump      disassemble, with bytes, cycles, symbols and source lines
  completions  write a script that completes commands and flags in a shell

Examples:
  sd8516 new mygame && sd8516 run mygame
  sd8516 run game.c
  sd8516 run --headless hello.c
  sd8516 cc -Os game.c -o game

'sd8516 COMMAND --help' says more about each.
";

/// A command other than the toolchain's stages, which the driver has.
struct Subcommand {
    name: &'static str,
    /// For completions.
    command: fn() -> clap::Command,
    /// From the arguments after the name, to the exit status.
    main: fn(Vec<OsString>) -> Result<u8>,
    /// The status after an error.
    failure: u8,
    /// Whether it takes the flags of `cc`.
    builds: bool,
}

macro_rules! subcommands {
    ($($name:literal $($module:ident)::+, $failure:expr, $builds:literal;)*) => {
        &[$(Subcommand {
            name: $name,
            command: $($module)::+::Command::command,
            main: $($module)::+::main,
            failure: $failure,
            builds: $builds,
        }),*]
    };
}

const SUBCOMMANDS: &[Subcommand] = subcommands! {
    "run" run, CANNOT_RUN, true;
    "new" new, 1, false;
    "test" test, 1, true;
    "bundle" bundle, 1, true;
    "profile" profile, CANNOT_RUN, true;
    "debug" debug::terminal, CANNOT_RUN, true;
    "dap" debug::dap, 1, false;
    "objdump" objdump, 1, false;
    "completions" completions, 1, false;
};

pub fn main() -> ExitCode {
    if let Some(result) = bundle::play_own() {
        return exit_code(result, CANNOT_RUN);
    }
    let mut words = std::env::args_os();
    let called_as = words.next().and_then(|name| Flavour::from_program_name(&name));
    let mut arguments: Vec<OsString> = words.collect();
    if arguments.len() > 1 && arguments[0] == "-flavor" {
        let name = arguments.drain(..2).nth(1).unwrap_or_default();
        return match name.to_str().and_then(Flavour::from_name) {
            Some(flavour) => run_tool(flavour, arguments, RUNTIME),
            None => exit_code(Err(anyhow!("'-flavor' takes cc, as, ld or llc, not {name:?}")), 1),
        };
    }
    match called_as {
        Some(flavour) => run_tool(flavour, arguments, RUNTIME),
        None if arguments.is_empty() => dispatch("help", arguments),
        None => dispatch(&arguments.remove(0).to_string_lossy(), arguments),
    }
}

fn dispatch(name: &str, mut arguments: Vec<OsString>) -> ExitCode {
    if let Some(flavour) = Flavour::from_name(name) {
        return run_tool(flavour, arguments, RUNTIME);
    }
    if let Some(subcommand) = SUBCOMMANDS.iter().find(|known| known.name == name) {
        return exit_code((subcommand.main)(arguments), subcommand.failure);
    }
    let result = match name {
        "help" if !arguments.is_empty() => {
            return dispatch(&arguments.remove(0).to_string_lossy(), vec!["--help".into()]);
        }
        "help" | "--help" | "-h" => say(USAGE),
        "--version" | "-V" => say(concat!("sd8516 ", env!("CARGO_PKG_VERSION"), "\n")),
        _ if Path::new(name).is_file() => {
            Err(anyhow!("unknown command '{name}'; to run that file, say 'sd8516 run {name}'"))
        }
        _ => Err(anyhow!("unknown command '{name}'; 'sd8516 --help' lists the commands")),
    };
    exit_code(result.map(|()| 0), 1)
}

/// The whole of a file that the user has named.
fn read_input(path: &Path) -> Result<Vec<u8>> {
    sd8516_diagnostics::read_source(path).with_context(|| format!("cannot read {}", path.display()))
}
