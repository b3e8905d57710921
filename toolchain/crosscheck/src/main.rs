//! Runs C programs on `sd8516` at every optimisation level, and compares them with what they should do.
//!
//! Each build is a process of its own, so a crash or a hang is one more finding. `docs/testing.md` has the set-up.

mod csmith;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;

/// Far more than any program that the oracle finishes needs.
const MOST_CYCLES: &str = "20000000000";
const MOST_SECONDS: u32 = 30;

/// Checks the compiler on csmith's programs, or on self-checking C files.
#[derive(Parser)]
struct Arguments {
    /// Programs that must exit with status 0. Without any, csmith makes the programs
    files: Vec<PathBuf>,
    /// The binary to check
    #[arg(long, default_value = "target/release/sd8516")]
    sd8516: PathBuf,
    /// How many csmith programs to check. Those that the oracle cannot finish do not count
    #[arg(long, default_value_t = 2000)]
    count: usize,
    /// csmith's first seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where programs and the oracle's answers are kept between runs
    #[arg(long, default_value = "target/csmith")]
    cache: PathBuf,
    /// The folder of csmith.h
    #[arg(long, default_value = "/usr/include/csmith")]
    include: PathBuf,
    /// Optimisation levels
    #[arg(long, value_delimiter = ',', default_value = "0,1,2,s")]
    levels: Vec<String>,
    /// Programs to work on at once [default: one for each core]
    #[arg(long)]
    jobs: Option<usize>,
    /// More arguments for `sd8516 run`
    #[arg(last = true)]
    extra: Vec<OsString>,
}

/// A program, and what it must print if that matters.
struct Case {
    arguments: Vec<OsString>,
    output: Option<String>,
}

/// A command that is killed after `seconds` of processor time, however busy the machine is.
fn limited(program: &Path, seconds: u32) -> Command {
    let mut command = Command::new("prlimit");
    command.arg(format!("--cpu={seconds}")).arg("--core=0").arg(program).stdin(Stdio::null());
    command
}

/// Prints each level at which `case` goes wrong, as a command that shows it again. True if there is none.
fn passes(case: &Case, arguments: &Arguments) -> Result<bool> {
    let mut passed = true;
    for level in &arguments.levels {
        let mut command = limited(&arguments.sd8516, MOST_SECONDS);
        command.args([
            "run",
            "--headless",
            "--max-cycles",
            MOST_CYCLES,
            "-w",
            "-fverify",
            &format!("-O{level}"),
        ]);
        let run = command
            .args(&arguments.extra)
            .args(&case.arguments)
            .output()
            .context("cannot run prlimit")?;
        let (printed, messages) =
            (String::from_utf8_lossy(&run.stdout), String::from_utf8_lossy(&run.stderr));
        let problem = match &case.output {
            _ if !run.status.success() => {
                format!(
                    "{}: {}",
                    run.status,
                    messages.trim().lines().take(2).collect::<Vec<_>>().join(" ")
                )
            }
            Some(expected) if printed != *expected => {
                format!("printed {printed:?}, not {expected:?}")
            }
            _ => continue,
        };
        let words = command.get_args().skip(2).map(|word| format!("'{}'", word.display()));
        println!("FAIL {problem}\n    {}", words.collect::<Vec<_>>().join(" "));
        passed = false;
    }
    Ok(passed)
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    ensure!(
        arguments.sd8516.is_file(),
        "{} is missing; build it first",
        arguments.sd8516.display()
    );
    rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0)).build_global()?;
    let mut cases: Vec<_> = arguments
        .files
        .iter()
        .map(|file| Case { arguments: vec![file.into()], output: None })
        .collect();
    if cases.is_empty() {
        let cache = csmith::Cache::open(&arguments.cache, &arguments.include)?;
        let mut seed = arguments.seed;
        while cases.len() < arguments.count {
            let seeds = seed..seed + (arguments.count - cases.len()) as u64;
            seed = seeds.end;
            let found = seeds.into_par_iter().filter_map(|seed| cache.case(seed).transpose());
            cases.extend(found.collect::<Result<Vec<_>>>()?);
        }
    }
    let results = cases.par_iter().with_max_len(1).map(|case| passes(case, &arguments));
    let results: Vec<_> = results.collect::<Result<_>>()?;
    let passed = results.iter().filter(|&&passed| passed).count();
    println!("{passed} of {} programs pass at -O{}", cases.len(), arguments.levels.join(", -O"));
    Ok(if passed == cases.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
