//! One program's measurements.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, SectionKind};

use crate::process::run;
use crate::tools::{Compiler, Runner, Tools};

/// peers/riscv.c ends its output on the bare board with this many digits of instruction count.
const COUNT_DIGITS: usize = 16;

/// A figure is `None` where its tool was skipped, or cannot take the program.
#[derive(Default)]
pub struct Program {
    pub name: String,
    sources: Vec<PathBuf>,
    /// Names its temporary files.
    stem: PathBuf,
    /// The first run's, which every other must equal.
    output: Option<(Runner, Vec<u8>)>,

    /// The best so far, by [`Runner`].
    pub run_seconds: [Option<f64>; 4],
    pub instructions: Option<f64>,
    pub cycles: Option<f64>,
    pub riscv_instructions: Option<f64>,
    /// By [`Compiler`].
    pub compile_seconds: [Option<f64>; 2],
    pub bytes: [Option<f64>; 2],
    /// Of our own objects.
    pub link_seconds: Option<f64>,
}

impl Program {
    pub fn new(name: String, sources: Vec<PathBuf>, stem: PathBuf) -> Program {
        Program { name, sources, stem, ..Program::default() }
    }

    /// Runs and compiles it once more with each tool.
    pub fn measure(&mut self, tools: &Tools, runners: &[Runner]) -> Result<()> {
        let is_first = self.bytes[Compiler::Ours as usize].is_none();
        for &runner in runners {
            self.run_on(tools, runner)?;
        }
        let objects = self.compile_with(tools, Compiler::Ours)?;
        let linked = run(&mut tools.link(&objects, &self.stem.with_extension("linked")))?;
        keep_best(&mut self.link_seconds, linked.seconds);
        // A program may well be too large for the msp430's 64 KiB.
        if let Err(error) = self.compile_with(tools, Compiler::Clang)
            && is_first
        {
            eprintln!("{} is left out of the comparison with clang: {error:#}", self.name);
        }
        Ok(())
    }

    fn run_on(&mut self, tools: &Tools, runner: Runner) -> Result<()> {
        let file = self.stem.with_extension(format!("{runner:?}"));
        if matches!(runner, Runner::Qemu | Runner::Icount) && !file.exists() {
            run(&mut tools.build_riscv(runner, &self.sources, &file))?;
        }
        let mut finished = run(&mut tools.run(runner, &self.sources, &file))?;
        keep_best(&mut self.run_seconds[runner as usize], finished.seconds);
        match runner {
            Runner::Qemu => {}
            Runner::Icount => {
                let digits =
                    finished.stdout.split_off(finished.stdout.len().saturating_sub(COUNT_DIGITS));
                let count = u64::from_str_radix(&String::from_utf8_lossy(&digits), 16);
                self.riscv_instructions = Some(count.context("no instruction count")? as f64);
            }
            Runner::Jit | Runner::Interp => {
                let stats: serde_json::Value = serde_json::from_slice(&fs::read(file)?)?;
                let cycles = stats["cycles"].as_f64();
                ensure!(
                    self.cycles.is_none() || self.cycles == cycles,
                    "the cycle count is not repeatable"
                );
                (self.instructions, self.cycles) = (stats["instructions"].as_f64(), cycles);
            }
        }
        let (first, expected) =
            self.output.get_or_insert_with(|| (runner, finished.stdout.clone()));
        ensure!(
            *expected == finished.stdout,
            "the outputs differ\n{first:?}:\n{}\n{runner:?}:\n{}",
            String::from_utf8_lossy(expected),
            String::from_utf8_lossy(&finished.stdout),
        );
        Ok(())
    }

    /// Returns the objects that it made at -O2.
    fn compile_with(&mut self, tools: &Tools, compiler: Compiler) -> Result<Vec<PathBuf>> {
        let (mut seconds, mut bytes, mut objects) = (0.0, 0, Vec::new());
        for (number, source) in self.sources.iter().enumerate() {
            let object = self.stem.with_extension(format!("{number}.o"));
            if self.bytes[compiler as usize].is_none() {
                run(&mut tools.compile(compiler, "-Os", source, &object))?;
                bytes += code_bytes(&object)?;
            }
            seconds += run(&mut tools.compile(compiler, "-O2", source, &object))?.seconds;
            objects.push(object);
        }
        keep_best(&mut self.compile_seconds[compiler as usize], seconds);
        self.bytes[compiler as usize].get_or_insert(bytes as f64);
        Ok(objects)
    }
}

fn keep_best(best: &mut Option<f64>, seconds: f64) {
    *best = Some(best.map_or(seconds, |best| best.min(seconds)));
}

/// Constants count too, since one compiler keeps its jump tables among them and the other in its code.
fn code_bytes(object: &Path) -> Result<u64> {
    let bytes = fs::read(object)?;
    let file = object::File::parse(&*bytes)?;
    let kinds = [SectionKind::Text, SectionKind::ReadOnlyData, SectionKind::ReadOnlyString];
    Ok(file
        .sections()
        .filter(|section| kinds.contains(&section.kind()))
        .map(|section| section.size())
        .sum())
}
