//! `sd8516 completions`.

use std::ffi::OsString;

use anyhow::Result;
use clap::{Arg, ArgAction, Parser, ValueHint};
use clap_complete::Shell;
use sd8516_driver::Flag;

use crate::messages::say;
use crate::{SUBCOMMANDS, Subcommand};

const EXAMPLES: &str = "\
Examples:
  sd8516 completions bash > ~/.local/share/bash-completion/completions/sd8516
  sd8516 completions fish > ~/.config/fish/completions/sd8516.fish
  echo 'source <(sd8516 completions zsh)' >> ~/.zshrc";

/// clap has no flags such as `-fno-lto`, so they go in as `--one-dash-fno-lto` and the script is put right.
const ONE_DASH: &str = "one-dash-";

const STAGES: [(&str, &str); 4] = [
    ("cc", "Compile C, assembly and LLVM IR into a program"),
    ("as", "Assemble"),
    ("ld", "Link"),
    ("llc", "Turn LLVM IR into assembly or an object"),
];

/// Write a script that completes commands and flags in a shell
#[derive(Parser)]
#[command(name = "sd8516 completions", bin_name = "sd8516 completions", no_binary_name = true, after_help = EXAMPLES)]
pub struct Command {
    shell: Shell,
}

pub fn main(arguments: Vec<OsString>) -> Result<u8> {
    let Command { shell } = Command::try_parse_from(arguments)?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole_command(), "sd8516", &mut script);
    let script = String::from_utf8_lossy(&script)
        .replace(&format!("--{ONE_DASH}"), "-")
        .replace(&format!("-l {ONE_DASH}"), "-o ")
        .replace(ONE_DASH, "-");
    say(&script).map(|()| 0)
}

fn whole_command() -> clap::Command {
    let flags = sd8516_driver::flags();
    let own = SUBCOMMANDS.iter().map(|&Subcommand { name, command, builds, .. }| {
        let taken = flags.iter().filter(|flag| builds && flag.is_for_any_build);
        command().name(name).args(taken.filter_map(argument))
    });
    let stages = STAGES.map(|(name, about)| {
        let files = Arg::new("FILE").num_args(0..).value_hint(ValueHint::FilePath);
        let command = clap::Command::new(name).about(about).disable_help_flag(true);
        command.arg(files).args(flags.iter().filter_map(argument))
    });
    // The generators find a subcommand by the words that lead to it.
    let placed = own.chain(stages).map(|command| {
        let words = format!("sd8516 {}", command.get_name());
        command.bin_name(words).no_binary_name(false)
    });
    clap::Command::new("sd8516").version(env!("CARGO_PKG_VERSION")).subcommands(placed)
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
