//! Targets in the toolchain. Each goes as far down the pipeline as its input gets.

use sd8516_asm::{Style, disassemble};
use sd8516_driver::{Build, Error, Options};
use sd8516_ir::binary;
use sd8516_object::{Archive, Detail, Object};
use sd8516_runtime::RUNTIME;

use crate::{chosen, scratch_file};

const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-Os"];

/// `flags`, with the folders of the seeds' own headers.
pub fn options(flags: &[&str]) -> Options {
    let folders = ["tests/c", "benches/programs", "roms/hardware"]
        .map(|folder| format!("-I{}/../{folder}", env!("CARGO_MANIFEST_DIR")));
    Options::from_flags(&[flags, &folders.each_ref().map(String::as_str)].concat()).unwrap()
}

/// A message must be safe to print, and must not come from one of `-fverify`'s checks.
fn accept<T>(result: Result<T, Error>) -> Option<T> {
    let error = match result {
        Ok(value) => return Some(value),
        Err(error) => error.to_string(),
    };
    assert!(
        !error.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()),
        "not plain text: {error:?}"
    );
    assert!(!error.starts_with("error: invalid IR"), "{error}");
    assert!(!error.starts_with("error: after "), "{error}");
    assert!(!error.lines().any(|line| line.contains("error: internal")), "{error}");
    None
}

fn build(name: &str, text: &[u8], flags: &[&str]) {
    let options = options(flags);
    let mut build = Build::new(&options, RUNTIME);
    let Some(object) = accept(build.compile_text(name, text)) else { return };
    let Ok(bytes) = object.to_bytes() else { return };
    let object = Object::from_bytes(&bytes).expect("what we write, we can read");
    if let Some(program) = accept(build.link(vec![(name.into(), object)])) {
        let _ = program.to_bytes();
    }
}

pub fn c(input: &[u8]) {
    build("input.c", input, &[chosen(input, &LEVELS), "-g", "-Wall", "-Wextra", "-fverify"]);
}

pub fn assembly(input: &[u8]) {
    build(chosen(input, &["input.sda", "input.sda", "input.S"]), input, &["--listing=unwritten"]);
}

pub fn llvm(input: &[u8]) {
    build("input.ll", input, &[chosen(input, &LEVELS), "-fverify"]);
}

/// As a response file. Nothing is built, so no flag can write anywhere.
pub fn flags(input: &[u8]) {
    let word = format!("@{}", scratch_file("flags", input).display());
    accept(Options::from_flags(&[&word]));
    accept(Options::take_flags(&mut vec![word.into()]));
}

/// An object or an archive, through the disassembler and the linker. Or the IR that one carries, past its checksum.
pub fn objects(input: &[u8]) {
    if let [_level, b'S', b'D', b'I', b'R', ..] = input {
        let body = input.get(1 + binary::seal(&[]).len()..).unwrap_or_default();
        return drop(binary::read(&binary::seal(body)).map(|module| sd8516_ir::verify(&module)));
    }
    if let Ok(object) = Object::from_bytes(input) {
        disassemble(&object, |_| true, Style::Annotated(&mut |_, _| None));
    }
    if let Ok(archive) = Archive::from_bytes(input) {
        archive
            .members()
            .into_iter()
            .flatten()
            .for_each(|member| drop(archive.member(member, Detail::Whole)));
    }
    let options = options(&[chosen(input, &["-O0", "-O2"]), "-Map=unwritten"]);
    let built = Build::new(&options, RUNTIME).program(&[scratch_file("input.o", input)]);
    if let Some(program) = accept(built) {
        let _ = (program.to_bytes(), program.to_binary());
    }
}
