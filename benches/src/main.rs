//! Builds the same C programs for sd8516 and for its peers, checks their outputs, and compares them.

#![forbid(unsafe_code)]

mod measure;
mod process;
mod report;
mod tools;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use measure::Program;
use tools::{Runner, Tools};

/// Compares sd8516 with QEMU, gcc and clang on the same C programs.
///
/// It needs these Debian packages: qemu-user qemu-system-misc gcc-riscv64-unknown-elf
/// picolibc-riscv64-unknown-elf clang-19
#[derive(Parser)]
struct Arguments {
    /// C files, or folders whose C files make one program [default: all of benches/programs]
    programs: Vec<PathBuf>,
    /// Runs of each program on each engine. The best time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Engines to leave out, such as the slow ones: interp,icount
    #[arg(long, value_delimiter = ',')]
    skip: Vec<Runner>,
    /// The binary to measure [default: build it with `cargo build --release`]
    #[arg(long)]
    sd8516: Option<PathBuf>,
    /// The clang to measure against
    #[arg(long, default_value = "clang-19")]
    clang: PathBuf,
    /// A macro for every compiler. -DQUICK shortens the bundled programs
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// A folder of headers for every compiler
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut paths = arguments.programs;
    if paths.is_empty() {
        paths = c_files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("programs"))?;
    }
    let defines = arguments.defines.iter().map(|define| format!("-D{define}"));
    let flags = defines.chain(arguments.includes.iter().map(|folder| format!("-I{folder}")));
    let sd8516 = arguments.sd8516.map_or_else(build_sd8516, Ok)?;
    let tools = Tools::new(sd8516, arguments.clang, flags.collect())?;
    let runners: Vec<_> =
        Runner::ALL.into_iter().filter(|runner| !arguments.skip.contains(runner)).collect();

    let mut programs = Vec::new();
    for (number, path) in paths.iter().enumerate() {
        let sources = if path.is_dir() { c_files_in(path)? } else { vec![path.clone()] };
        let name = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        programs.push(Program::new(name, sources, tools.folder().join(number.to_string())));
    }
    // Rounds are outermost, so that a slow spell of the host falls on every engine alike.
    for round in 1..=arguments.rounds {
        for program in &mut programs {
            eprintln!("round {round} of {}: {}", arguments.rounds, program.name);
            program.measure(&tools, &runners).with_context(|| format!("in {}", program.name))?;
        }
    }
    print!("{}", report::tables(&programs));
    Ok(())
}

fn c_files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    files.sort();
    ensure!(!files.is_empty(), "{} holds no C file", folder.display());
    Ok(files)
}

/// Cargo puts the release binary beside this one's profile folder.
fn build_sd8516() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--release", "--package", "sd8516"])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    ensure!(cargo.status()?.success(), "cannot build sd8516");
    Ok(env::current_exe()?.with_file_name("..").join("release/sd8516"))
}
