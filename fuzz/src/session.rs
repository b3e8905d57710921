//! Targets for the files that `run` and `test` read.

use std::io::Cursor;

use clap::{Args, FromArgMatches};
use sd8516::fuzzed::{
    Bindings, Bundle, Feed, Guest, Options, Script, Seen, Session, Streams, TestSettings, script,
    state_file,
};
use sd8516_cpu::CHUNK_BYTES;
use sd8516_machine::Picture;
use sd8516_object::Program;

use crate::scratch_file;

/// The most memory that a fuzzed state can claim.
const FILLER_BYTES: usize = 24 * CHUNK_BYTES as usize;

/// The guest's disk is a temporary folder.
pub fn start(program: Option<Program>, flags: &[&str]) -> Option<Session> {
    let words = [&["run", "--headless", "--engine=interp"], flags].concat();
    let matches = Options::augment_args(clap::Command::new("run")).get_matches_from(words);
    let mut options = Options::from_arg_matches(&matches).unwrap();
    options.dir = Some(crate::scratch_path("disk"));
    let guest =
        Guest { program, name: "input".into(), disk_name: "input".into(), sources: Vec::new() };
    let streams = Streams { input: Feed::Bytes(b"line\nrest".into()), capture: true };
    Session::with_streams(&options, guest, streams).ok()
}

/// An input file, a controls file, a test's options, or what a test expects.
pub fn text_file(input: &[u8]) {
    input_or_controls(input);
    // `@` would name a response file, anywhere.
    if !input.contains(&b'@') {
        let _ = TestSettings::of(Vec::new()).unwrap().changed_by("test", input.into());
    }
    Seen::Output(b"sd8516 input 1\n".into()).difference(input);
    Seen::Picture(Picture { width: 4, height: 2, pixels: vec![0; 8] }).difference(input);
}

/// The end of an executable.
pub fn bundle(input: &[u8]) {
    let _ = Bundle::read(Cursor::new(input));
}

/// What an input file says must read back the same once it is recorded.
fn input_or_controls(input: &[u8]) {
    if let Ok(read) = Script::parse("input", input.into()) {
        let recorded = script::text(read.events.iter().copied());
        if let Ok(again) = Script::parse("recorded", recorded.into()) {
            assert_eq!(again.events, read.events);
        }
    }
    if let Ok(bindings) = Bindings::default().changed_by("controls", input.into()) {
        Bindings::default().changed_by("saved", bindings.to_text().into()).unwrap();
    }
}

/// A state's contents up to its memory, which comes last and would draw most mutations.
pub fn state_seed(mut program: Program, cycle: u64) -> Option<Vec<u8>> {
    let mut session = start(None, &["--clock=500K", "--ram=256K"])?;
    session.machine.load(&mut program, &["input"]).ok()?;
    for _ in 0..4 {
        session.run(cycle).ok()?;
    }
    let mut contents = state_file::unwrap(&session.state().to_bytes().ok()?).ok()?;
    let memory = session.machine.memory().chunks().count() * CHUNK_BYTES as usize;
    contents.truncate(contents.len() - memory);
    Some(contents)
}

/// The input fills the memory too, and gets a true checksum. If it loads, it runs with picture and sound.
pub fn state(input: &[u8]) {
    let _ = state_file::SavedState::from_bytes(input);
    let contents = input.repeat(1 + FILLER_BYTES.div_ceil(input.len().max(1)));
    let path = scratch_file("state", &state_file::wrap(&contents));
    let Some(mut session) = start(None, &["--load-state", path.to_str().unwrap()]) else { return };
    (session.draws, session.audible) = (true, true);
    let until = session.machine.cpu().cycles + 20_000;
    for _ in 0..3 {
        let _ = session.run(until);
    }
    let _ = (session.report(), session.state().to_bytes());
}
