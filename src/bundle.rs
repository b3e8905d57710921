//! `sd8516 bundle`: a copy of this executable with a program after its end.
//!
//! No byte of the executable itself changes, so the pages that macOS has signed stay valid. The
//! price is that each start reads the end of its own file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, FromArgMatches, Parser};
use sd8516_driver::{is_input_name, same_file, write_output_from};
use sd8516_object::Program;
use serde::{Deserialize, Serialize};

use crate::run::{self, Guest, Hardware, Options};

/// The last bytes of a bundle, with the format's version. The payload's size and checksum come before.
const MARK: &[u8; 16] = b"\0sd8516 bundle 1";
const TRAILER_SIZE: usize = 8 + MARK.len();

/// Make one executable for this kind of computer that opens straight into a program
#[derive(Parser)]
#[command(name = "sd8516 bundle", bin_name = "sd8516 bundle", no_binary_name = true, args_override_self = true, after_help = AFTER_HELP)]
pub struct Command {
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

/// What follows the executable.
pub struct Bundle {
    pub name: String,
    pub clock: Option<u32>,
    pub ram: Option<u32>,
    pub program: Program,
}

#[derive(Serialize, Deserialize)]
struct Payload<'a> {
    name: &'a str,
    clock: Option<u32>,
    ram: Option<u32>,
    program: &'a [u8],
}

impl Bundle {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (&Self { ref name, clock, ram, .. }, program) = (self, &self.program.to_bytes()?);
        let payload = postcard::to_stdvec(&Payload { name, clock, ram, program })?;
        let numbers = [u32::try_from(payload.len())?, crc32fast::hash(&payload)];
        Ok([&payload[..], numbers.map(u32::to_le_bytes).as_flattened(), MARK].concat())
    }

    /// `None` unless the file ends as a bundle does.
    pub fn read(mut file: impl Read + Seek) -> Option<Result<Self>> {
        let mut trailer = [0; TRAILER_SIZE];
        let end = file.seek(SeekFrom::End(-(TRAILER_SIZE as i64))).ok()?;
        file.read_exact(&mut trailer).ok()?;
        let &[size, checksum] = trailer.strip_suffix(MARK)?.as_chunks().0 else { return None };
        let (size, checksum) = (u32::from_le_bytes(size).into(), u32::from_le_bytes(checksum));
        let read_payload = move || {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(end.saturating_sub(size)))?;
            file.take(size).read_to_end(&mut bytes)?;
            ensure!(crc32fast::hash(&bytes) == checksum, "this file is damaged; get it again");
            let Payload { name, clock, ram, program } = postcard::from_bytes(&bytes)?;
            Ok(Self { name: name.into(), clock, ram, program: Program::from_bytes(program)? })
        };
        Some(read_payload())
    }
}

pub fn main(arguments: Vec<OsString>) -> Result<u8> {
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
        !holds_data || File::open(&output).ok().and_then(Bundle::read).is_some(),
        "will not write {shown}: it is there already, and is not a bundle"
    );

    let program = guest.program.context("there is no program")?;
    let tail = Bundle { name, clock: hardware.clock, ram: hardware.ram, program }.to_bytes()?;
    let own =
        File::open(&own_path).with_context(|| format!("cannot read {}", own_path.display()))?;
    write_output_from(&output, own.chain(&tail[..]))?;
    make_executable(&output).with_context(|| format!("cannot make {shown} executable"))?;
    Ok(0)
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

/// If this executable is a bundle, runs its program.
pub fn play_own() -> Option<Result<u8>> {
    let own = File::open(std::env::current_exe().ok()?).ok()?;
    Some(Bundle::read(own)?.and_then(play))
}

fn play(Bundle { name, clock, ram, program }: Bundle) -> Result<u8> {
    let command = Options::augment_args(clap::Command::new("game"))
        .about(format!("{name}, for the SD-8516 fantasy computer. F1 shows the keys"))
        .args_override_self(true)
        .mut_args(|option| if option.get_id() == "files" { option.hide(true) } else { option });
    let mut options = Options::from_arg_matches(&command.try_get_matches()?)?;
    ensure!(options.files.is_empty(), "{name} takes no files; its own arguments go after --");
    options.hardware.clock = options.hardware.clock.or(clock);
    options.hardware.ram = options.hardware.ram.or(ram);
    let guest = Guest {
        program: Some(program),
        // The same for each release of a game, wherever its player keeps it.
        disk_name: format!("{name}-bundle"),
        name,
        sources: std::env::current_exe().into_iter().collect(),
    };
    run::run_guest(&options, guest)
}
