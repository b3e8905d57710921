//! The command lines of sd8516 and its peers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Runner {
    /// qemu-riscv32
    Qemu,
    /// sd8516 with its translator
    Jit,
    /// qemu-system-riscv32 -icount
    Icount,
    /// sd8516 with its interpreter
    Interp,
}

impl Runner {
    pub const ALL: [Runner; 4] = [Runner::Qemu, Runner::Jit, Runner::Icount, Runner::Interp];
}

#[derive(Clone, Copy)]
pub enum Compiler {
    Ours,
    /// For the msp430, the 16-bit processor that LLVM knows best.
    Clang,
}

pub struct Tools {
    sd8516: PathBuf,
    clang: PathBuf,
    /// For every compiler.
    flags: Vec<String>,
    folder: TempDir,
}

impl Tools {
    pub fn new(sd8516: PathBuf, clang: PathBuf, flags: Vec<String>) -> Result<Tools> {
        let folder = TempDir::new()?;
        fs::write(folder.path().join("riscv.c"), include_str!("../peers/riscv.c"))?;
        fs::write(folder.path().join("riscv.ld"), include_str!("../peers/riscv.ld"))?;
        // Clang reads our headers, so that both compilers are given the same text.
        for (name, text) in sd8516_runtime::RUNTIME.headers {
            let path = folder.path().join("include").join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, text)?;
        }
        Ok(Tools { sd8516, clang, flags, folder })
    }

    /// For temporary files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn compile(
        &self,
        compiler: Compiler,
        level: &str,
        source: &Path,
        object: &Path,
    ) -> Command {
        let mut command;
        match compiler {
            Compiler::Ours => {
                command = Command::new(&self.sd8516);
                command.arg("cc");
            }
            Compiler::Clang => {
                command = Command::new(&self.clang);
                command
                    .args(["--target=msp430", "-nostdinc", "-isystem"])
                    .arg(self.folder().join("include"));
            }
        }
        command.args([level, "-w", "-c"]).args(&self.flags).arg(source).arg("-o").arg(object);
        command
    }

    pub fn link(&self, objects: &[PathBuf], program: &Path) -> Command {
        let mut command = Command::new(&self.sd8516);
        command.arg("cc").args(objects).arg("-o").arg(program);
        command
    }

    /// Builds for one of the two QEMUs, with picolibc's fast variant as the C library.
    pub fn build_riscv(&self, runner: Runner, sources: &[PathBuf], program: &Path) -> Command {
        let mut gcc = Command::new("riscv64-unknown-elf-gcc");
        gcc.args(["-march=rv32im", "-mabi=ilp32", "-O2", "-w", "-nostartfiles"]);
        gcc.args(["--specs=picolibc.specs", "--picolibc-buildtype=release"]);
        if runner == Runner::Icount {
            gcc.args(["-DON_VIRT_BOARD", "-Wl,--defsym=__origin=0x80000000"]);
        } else {
            gcc.arg("-Wl,--defsym=__origin=0x10000");
        }
        gcc.arg("-T").arg(self.folder().join("riscv.ld")).arg(self.folder().join("riscv.c"));
        gcc.args(&self.flags).args(sources).args(["-lm", "-o"]).arg(program);
        gcc
    }

    /// `file` is the program that QEMU runs, or where sd8516 writes its statistics.
    pub fn run(&self, runner: Runner, sources: &[PathBuf], file: &Path) -> Command {
        let mut command;
        match runner {
            Runner::Qemu => command = Command::new("qemu-riscv32"),
            Runner::Icount => {
                command = Command::new("qemu-system-riscv32");
                command.args(["-M", "virt", "-bios", "none", "-nographic", "-nic", "none"]);
                command.args(["-monitor", "none", "-icount", "shift=0", "-kernel"]);
            }
            Runner::Jit | Runner::Interp => {
                let engine = if runner == Runner::Jit { "jit" } else { "interp" };
                command = Command::new(&self.sd8516);
                command
                    .args(["run", "--headless", "-w", "--engine", engine])
                    .args(&self.flags)
                    .args(sources);
                command.arg("--dir").arg(self.folder()).arg("--stats");
            }
        }
        command.arg(file);
        command
    }
}
