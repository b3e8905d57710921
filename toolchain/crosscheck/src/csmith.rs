//! csmith's programs, with the checksums that avr-gcc and simavr give them. The AVR's `int` has 16 bits too.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{Case, limited};

/// Small arrays keep a program within the AVR's 16 KB of RAM.
const CSMITH_FLAGS: &str =
    "--no-argc --concise --max-funcs 4 --max-array-dim 2 --max-array-len-per-dim 5";
const CHIP: &str = "atmega1284p";
const HARNESS: &str = "harness.c";

/// Some programs never end.
const ORACLE_SECONDS: u32 = 1;

/// A folder with `SEED.c`, and `SEED.sum`, which is empty if the oracle had no answer.
pub struct Cache {
    folder: PathBuf,
    include: PathBuf,
}

impl Cache {
    pub fn open(folder: &Path, include: &Path) -> Result<Self> {
        ensure!(include.join("csmith.h").is_file(), "csmith.h is not in {}", include.display());
        fs::create_dir_all(folder)?;
        fs::write(folder.join("platform.info"), "integer size = 2\npointer size = 4\n")?;
        fs::write(folder.join(HARNESS), include_str!("harness.c"))?;
        Ok(Self { folder: folder.canonicalize()?, include: include.canonicalize()? })
    }

    /// `None` if the oracle cannot build or finish this seed's program.
    pub fn case(&self, seed: u64) -> Result<Option<Case>> {
        let arguments = vec![
            format!("-I{}", self.include.display()).into(),
            format!("-DPROGRAM=\"{seed}.c\"").into(),
            self.folder.join(HARNESS).into(),
        ];
        let mut case = Case { arguments, output: None };
        let answer = self.folder.join(format!("{seed}.sum"));
        if !answer.exists() {
            self.generate(seed)?;
            fs::write(&answer, self.ask_oracle(seed, &case)?.unwrap_or_default())?;
        }
        let checksum = fs::read_to_string(answer)?;
        case.output = Some(format!("={checksum}\n"));
        Ok((!checksum.is_empty()).then_some(case))
    }

    fn generate(&self, seed: u64) -> Result<()> {
        let mut csmith = Command::new("csmith");
        csmith.current_dir(&self.folder).args(CSMITH_FLAGS.split(' '));
        let status =
            csmith.args(["--seed", &seed.to_string(), "-o", &format!("{seed}.c")]).status();
        ensure!(status.context("cannot run csmith")?.success(), "csmith failed on seed {seed}");
        Ok(())
    }

    fn ask_oracle(&self, seed: u64, case: &Case) -> Result<Option<String>> {
        let image = self.folder.join(format!("{seed}.elf"));
        let mut gcc = Command::new("avr-gcc");
        gcc.args(["-w", "-O0", &format!("-mmcu={CHIP}")])
            .args(&case.arguments)
            .arg("-o")
            .arg(&image);
        let build = gcc.output().context("cannot run avr-gcc")?;
        if !build.status.success() {
            let messages = String::from_utf8_lossy(&build.stderr);
            ensure!(!messages.contains("No such file"), "avr-gcc lacks a file:\n{messages}");
            return Ok(None);
        }
        let mut simavr = limited("simavr".as_ref(), ORACLE_SECONDS);
        let run = simavr
            .args(["-m", CHIP, "-f", "16000000"])
            .arg(&image)
            .output()
            .context("cannot run prlimit")?;
        fs::remove_file(image)?;
        ensure!(run.status.code() != Some(127), "cannot run simavr");
        // simavr shows the serial port on standard error, in colour.
        let serial = String::from_utf8_lossy(&run.stderr);
        let mut candidates = serial.split('=').skip(1).filter_map(|after| after.get(..8));
        Ok(candidates
            .find(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .map(String::from))
    }
}
