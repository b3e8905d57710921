//! Guest software for the VC-3, built from the sources beside this crate by its build script.

#![forbid(unsafe_code)]

use sd8516_object::Program;

/// The KERNAL's bytes, from the reset address on.
pub const KERNAL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernal.bin"));

/// The games, and then the demos.
pub const PROGRAMS: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// A linked program that comes with the machine.
#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    pub name: &'static str,
    pub bytes: &'static [u8],
}

/// The bundled program of this name.
pub fn program(name: &str) -> Option<Program> {
    PROGRAMS.iter().find(|bundled| bundled.name == name).map(|bundled| read(bundled.bytes))
}

/// The KERNAL with its symbols and source lines, for reports.
pub fn kernal_program() -> Program {
    read(include_bytes!(concat!(env!("OUT_DIR"), "/kernal.elf")))
}

fn read(bytes: &[u8]) -> Program {
    Program::from_bytes(bytes).expect("the build script wrote it")
}
