//! What the fuzzer feeds: a target for each reader of outside input, and the seeds that it starts from.
//!
//! A target may refuse its input in any way that it likes. It fails by a panic, a hang or running out of memory.

#![forbid(unsafe_code)]

mod assets;
mod dap;
mod debugging;
mod machine;
pub mod mutate;
mod seeds;
mod session;
mod toolchain;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    /// Made from this repository's own files.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Whether the input is made of words and lines.
    pub is_text: bool,
}

const fn text(name: &'static str, run: fn(&[u8]), seeds: fn() -> Vec<Vec<u8>>) -> Target {
    Target { name, run, seeds, is_text: true }
}

const fn binary(name: &'static str, run: fn(&[u8]), seeds: fn() -> Vec<Vec<u8>>) -> Target {
    Target { name, run, seeds, is_text: false }
}

pub const TARGETS: &[Target] = &[
    text("c", toolchain::c, seeds::c),
    text("assembly", toolchain::assembly, seeds::assembly),
    text("llvm", toolchain::llvm, seeds::llvm),
    text("flags", toolchain::flags, seeds::flags),
    binary("objects", toolchain::objects, seeds::objects),
    text("assets", assets::convert, seeds::assets),
    text("input", session::text_file, seeds::input),
    binary("state", session::state, seeds::states),
    text("debugger", debugging::commands, seeds::commands),
    text("dap", dap::requests, seeds::requests),
    binary("debug-info", debugging::information, seeds::debug_information),
    text("music", machine::music, seeds::music),
    binary("loader", machine::loader, seeds::programs),
    binary("machine", machine::engines, seeds::code),
];

fn scratch_path(name: &str) -> std::path::PathBuf {
    thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap());
    FOLDER.with(|folder| folder.path().join(name))
}

/// Writes an input where a reader that wants a path can find it.
fn scratch_file(name: &str, bytes: &[u8]) -> std::path::PathBuf {
    let path = scratch_path(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// One of `choices`, by the input alone, so that a fault repeats.
fn chosen<T: Copy>(input: &[u8], choices: &[T]) -> T {
    choices[input.len() % choices.len()]
}
