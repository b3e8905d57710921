//! `sd8516 completions`.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command, CommandFactory, Parser, ValueHint};
use clap_complete::Shell;
use sd8516_driver::{Error, Flag, write_output};

const EXAMPLES: &str = "\
Examples:
  sd8516 completions bash > ~/.local/share/bash-completion/completions/sd8516
  sd8516 completions fish > ~/.config/fish/completions/sd8516.fish
  echo 'source <(sd8516 completions zsh)' >> ~/.zshrc";

/// clap has no flags such as `-fno-lto`, so they go in as `--one-dash-fno-lto` and the script is put right.
const ONE_DASH: &str = "one-dash-";

/// Write a script that completes commands and flags in a shell
#[derive(Parser)]
#[command(name = "sd8516 completions", bin_name = "sd8516 completions", no_binary_name = true, after_help = EXAMPLES)]
struct Arguments {
    shell: Shell,
}

pub fn main(arguments: Vec<OsString>) -> Result<(), Error> {
    let Some(Arguments { shell }) = crate::parse(arguments)? else { return Ok(()) };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole_command(), "sd8516", &mut script);
    let script = String::from_utf8_lossy(&script)
        .replace(&format!("--{ONE_DASH}"), "-")
        .replace(&format!("-l {ONE_DASH}"), "-o ")
        .replace(ONE_DASH, "-");
    write_output("-".as_ref(), script.as_bytes())
}

fn whole_command() -> Command {
    let flags = sd8516_driver::flags();
    let tool = |name, about| {
        let files = Arg::new("FILE").num_args(0..).value_hint(ValueHint::FilePath);
        let command = Command::new(name).about(about).disable_help_flag(true);
        command.arg(files).args(flags.iter().filter_map(argument))
    };
    let building = |command: Command| {
        command.args(flags.iter().filter(|flag| flag.is_for_any_build).filter_map(argument))
    };
    let commands = [
        building(crate::run::command().name("run")),
        crate::new::command().name("new"),
        building(crate::test::command().name("test")),
        building(crate::bundle::command().name("bundle")),
        building(crate::profile::command().name("profile")),
        building(crate::debug::terminal::command().name("debug")),
        crate::debug::dap::command().name("dap"),
        tool("cc", "Compile C, assembly and LLVM IR into a program"),
        tool("as", "Assemble"),
        tool("ld", "Link"),
        tool("llc", "Turn LLVM IR into assembly or an object"),
        crate::objdump::command().name("objdump"),
        Arguments::command().name("completions"),
    ];
    // The generators find a subcommand by the words that lead to it.
    let placed = |command: Command| {
        let words = format!("sd8516 {}", command.get_name());
        command.bin_name(words).no_binary_name(false)
    };
    Command::new("sd8516").version(env!("CARGO_PKG_VERSION")).subcommands(commands.map(placed))
}

/// `None` for a flag that a shell would read as a comment.
fn argument(flag: &Flag) -> Option<Arg> {
    let one_dash = || format!("{ONE_DASH}{}", &flag.name[1..]);
    let long: &str = flag.name.strip_prefix("--").map_or_else(one_dash, String::from).leak();
    let argument = Arg::new(long).long(long);
    (!long.contains('#')).then(|| match flag.takes_value {
        true => {
            argument.action(ArgAction::Append).value_name("VALUE").value_hint(ValueHint::AnyPath)
        }
        false => argument.action(ArgAction::Count),
    })
}
