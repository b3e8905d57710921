//! The `sd8516` command: picks a subcommand, by its first argument or by the name that it is called by.
//!
//! It is a library only so that the fuzzer can reach its readers, and promises no stable interface.

mod bundle;
mod completions;
mod debug;
mod new;
mod objdump;
mod profile;
#[doc(hidden)]
pub mod run;
mod test;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use sd8516_driver::{Error, Flavour, run_tool, write_output};
use sd8516_runtime::RUNTIME;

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

pub fn main() -> ExitCode {
    if let Some(status) = bundle::play_own() {
        return status;
    }
    let mut words = std::env::args_os();
    let called_as = words.next().and_then(|name| Flavour::from_program_name(&name));
    let mut arguments: Vec<OsString> = words.collect();
    if arguments.len() > 1 && arguments[0] == "-flavor" {
        let name = arguments.drain(..2).nth(1).unwrap_or_default();
        return match name.to_str().and_then(Flavour::from_name) {
            Some(flavour) => run_tool(flavour, arguments, RUNTIME),
            None => {
                finish(Err(Error::new(format!("'-flavor' takes cc, as, ld or llc, not {name:?}"))))
            }
        };
    }
    match called_as {
        Some(flavour) => run_tool(flavour, arguments, RUNTIME),
        None if arguments.is_empty() => print(USAGE),
        None => subcommand(&arguments.remove(0).to_string_lossy(), arguments),
    }
}

fn subcommand(name: &str, mut arguments: Vec<OsString>) -> ExitCode {
    if let Some(flavour) = Flavour::from_name(name) {
        return run_tool(flavour, arguments, RUNTIME);
    }
    match name {
        "run" => run::main(arguments),
        "new" => new::main(arguments),
        "test" => test::main(arguments),
        "bundle" => bundle::main(arguments),
        "profile" => profile::main(arguments),
        "debug" => debug::terminal::main(arguments),
        "dap" => finish(debug::dap::main(arguments)),
        "objdump" => finish(objdump::main(arguments)),
        "completions" => finish(completions::main(arguments)),
        "help" if !arguments.is_empty() => {
            subcommand(&arguments.remove(0).to_string_lossy(), vec!["--help".into()])
        }
        "help" | "--help" | "-h" => print(USAGE),
        "--version" | "-V" => print(concat!("sd8516 ", env!("CARGO_PKG_VERSION"), "\n")),
        _ if std::path::Path::new(name).is_file() => finish(Err(Error::new(format!(
            "unknown command '{name}'; to run that file, say 'sd8516 run {name}'"
        )))),
        _ => finish(Err(Error::new(format!(
            "unknown command '{name}'; 'sd8516 --help' lists the commands"
        )))),
    }
}

/// A subcommand's arguments, or `None` once its help has been printed.
fn parse<T: clap::Parser>(arguments: Vec<OsString>) -> Result<Option<T>, Error> {
    match T::try_parse_from(arguments) {
        Ok(arguments) => Ok(Some(arguments)),
        Err(error) if error.use_stderr() => {
            Err(Error::new(error.to_string().trim_start_matches("error: ").trim_end()))
        }
        Err(help) => write_output("-".as_ref(), help.to_string().as_bytes()).map(|()| None),
    }
}

fn print(text: &str) -> ExitCode {
    finish(write_output("-".as_ref(), text.as_bytes()))
}

fn finish(result: Result<(), Error>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let _ = write!(std::io::stderr(), "{error}");
    ExitCode::FAILURE
}
