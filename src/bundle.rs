//! `sd8516 bundle`: a copy of this executable with a program after its end.
//!
//! No byte of the executable itself changes, so the pages that macOS has signed stay valid. The
//! price is that each start reads the end of its own file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, CommandFactory, FromArgMatches, Parser};
use sd8516_driver::{is_input_name, same_file, write_output_from};
use sd8516_object::Program;
use serde::{Deserialize, Serialize};

use crate::run::{self, CANNOT_RUN, Guest, Hardware, Options};

/// The last bytes of a bundle, with the format's version. The payload's size and checksum come before.
const MARK: &[u8; 16] = b"\0sd8516 bundle 1";

/// Make one executable for this kind of computer that opens straight into a program
#[derive(Parser)]
#[command(name = "sd8516 bundle", bin_name = "sd8516 bundle", no_binary_name = true, args_override_self = true, after_help = AFTER_HELP)]
struct Command {
    /// A project folder, or anything else that `run` takes
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The executable to make
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// For the window's title and the folder of saved games [default: that of OUT]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    hardware: Hardware,
}

const AFTER_HELP: &str = "\
The executable takes the options of `sd8516 run`. --clock and --ram given here are its defaults.
The flags of `sd8516 cc`, such as -Os, -I and -D, may come before or after the files.

Examples:
  sd8516 bundle mygame -o gems
  sd8516 bundle mygame --clock 16M --name 'Gem Hunt' -o gems";

#[derive(Serialize, Deserialize)]
struct Payload<'a> {
    name: &'a str,
    clock: Option<u32>,
    ram: Option<u32>,
    program: &'a [u8],
}

pub fn command() -> clap::Command {
    Command::command()
}

pub fn main(arguments: Vec<OsString>) -> ExitCode {
    run::exit_code(bundle(arguments).map(|()| 0), 1)
}

fn bundle(arguments: Vec<OsString>) -> Result<()> {
    // The compiler would take the short form for its own.
    let spell_out = |word: OsString| match word.to_str().and_then(|word| word.strip_prefix("-o")) {
        Some("") => "--output".into(),
        Some(path) => format!("--output={path}").into(),
        None => word,
    };
    let mut arguments = arguments.into_iter().map(spell_out).collect();
    let flags = sd8516_driver::Options::take_flags(&mut arguments)?;
    let Command { files, mut output, name, hardware } = Command::try_parse_from(arguments)?;
    if output.extension().is_none() {
        output.set_extension(std::env::consts::EXE_EXTENSION);
    }
    let shown = output.display();
    ensure!(!output.is_dir(), "will not write {shown}: it is a folder");
    let name = name.unwrap_or(output.file_stem().unwrap_or_default().to_string_lossy().into());
    let is_unusable = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    ensure!(
        !name.is_empty() && !name.contains(is_unusable),
        "{name:?} cannot name a folder of saved games"
    );

    let guest = Guest::find(&Options { files, hardware, ..Options::default() }, flags)?;
    let own_path = std::env::current_exe().context("cannot find this executable")?;
    let is_input = guest.sources.iter().chain([&own_path]).any(|path| same_file(path, &output));
    ensure!(!is_input, "will not write {shown}: it is also an input");
    ensure!(
        !is_input_name(&output),
        "will not write {shown}: that is the name of a source or an object"
    );
    let holds_data = output.metadata().is_ok_and(|old| old.is_file() && old.len() > 0);
    ensure!(
        !holds_data || Trailer::of(&output).is_some(),
        "will not write {shown}: it is there already, and is not a bundle"
    );

    let program = guest.program.context("there is no program")?.to_bytes()?;
    let Hardware { clock, ram, .. } = hardware;
    let mut tail = postcard::to_stdvec(&Payload { name: &name, clock, ram, program: &program })?;
    let (size, checksum) = (u32::try_from(tail.len())?, crc32fast::hash(&tail));
    tail.extend([&size.to_le_bytes()[..], &checksum.to_le_bytes(), MARK].concat());
    let own =
        File::open(&own_path).with_context(|| format!("cannot read {}", own_path.display()))?;
    write_output_from(&output, own.chain(&tail[..]))?;
    make_executable(&output).with_context(|| format!("cannot make {shown} executable"))
}

/// Whoever may read it may run it.
#[cfg(unix)]
fn make_executable(path: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let Some(metadata) = path.metadata().ok().filter(std::fs::Metadata::is_file) else {
        return Ok(());
    };
    let mode = metadata.permissions().mode();
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}

/// What the last bytes of a bundle say.
struct Trailer {
    file: File,
    /// Of the payload.
    end: u64,
    size: u64,
    checksum: u32,
}

impl Trailer {
    fn of(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let mut bytes = [0; 8 + MARK.len()];
        let end = file.seek(SeekFrom::End(-(bytes.len() as i64))).ok()?;
        file.read_exact(&mut bytes).ok()?;
        let [size, checksum] = bytes.strip_suffix(MARK)?.as_chunks().0 else { return None };
        let (size, checksum) = (u32::from_le_bytes(*size).into(), u32::from_le_bytes(*checksum));
        Some(Self { file, end, size, checksum })
    }
}

/// If this executable is a bundle, runs its program.
pub fn play_own() -> Option<ExitCode> {
    let Trailer { mut file, end, size, checksum } = Trailer::of(&std::env::current_exe().ok()?)?;
    let mut play_payload = || {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(end.saturating_sub(size)))?;
        (&file).take(size).read_to_end(&mut bytes)?;
        ensure!(crc32fast::hash(&bytes) == checksum, "this file is damaged; get it again");
        play(postcard::from_bytes(&bytes)?)
    };
    Some(run::exit_code(play_payload(), CANNOT_RUN))
}

fn play(Payload { name, clock, ram, program }: Payload) -> Result<u8> {
    let command = Options::augment_args(clap::Command::new("game"))
        .about(format!("{name}, for the SD-8516 fantasy computer. F1 shows the keys"))
        .args_override_self(true)
        .mut_args(|option| if option.get_id() == "files" { option.hide(true) } else { option });
    let mut options = Options::from_arg_matches(&command.try_get_matches()?)?;
    ensure!(options.files.is_empty(), "{name} takes no files; its own arguments go after --");
    options.hardware.clock = options.hardware.clock.or(clock);
    options.hardware.ram = options.hardware.ram.or(ram);
    let guest = Guest {
        program: Some(Program::from_bytes(program)?),
        name: name.to_owned(),
        // The same for each release of a game, wherever its player keeps it.
        disk_name: format!("{name}-bundle"),
        sources: std::env::current_exe().into_iter().collect(),
    };
    run::run_guest(&options, guest)
}
