//! Runs each C file of this folder at every optimisation level, and with `--check`. A file checks itself, and exits with 0.
//!
//! A first line `// flags: …` adds to the command line.

use libtest_mimic::{Arguments, Failed, Trial};
use std::path::Path;
use std::process::Command;

const LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-Os", "--check"];

fn main() -> std::io::Result<()> {
    let mut trials = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c").read_dir()? {
        let entry = entry?;
        let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".c").map(String::from)
        else {
            continue;
        };
        for level in LEVELS {
            let path = entry.path();
            trials.push(Trial::test(format!("{name} {level}"), move || run(&path, level)));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn run(path: &Path, level: &str) -> Result<(), Failed> {
    let text = std::fs::read_to_string(path)?;
    let flags =
        text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default();
    let run = Command::new(env!("CARGO_BIN_EXE_sd8516"))
        .args(["run", "--headless", "--max-cycles", "100000000", "-fverify", "-Werror", level])
        .args(flags.split_whitespace())
        .arg(path)
        .output()?;
    if run.status.success() {
        Ok(())
    } else {
        Err(format!("{}\n{}", run.status, String::from_utf8_lossy(&run.stderr)).into())
    }
}
