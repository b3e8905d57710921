//! libFuzzer, on the target that `SD8516_FUZZ` names. It runs in a folder of that target's own.
//!
//! A panic does not end the run. The shortest input for each place that panics is kept in `faults/`.

#![no_main]

use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{fs, panic};

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use sd8516_fuzz::{TARGETS, Target, mutate};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("SD8516_FUZZ").unwrap_or_default();
    let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("the targets are {names:?}"))
});

/// The place and text of the first panic for this input, on any thread.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

fn start() {
    let is_empty = fs::read_dir("corpus").is_ok_and(|mut entries| entries.next().is_none());
    let seeds = TARGET.seeds;
    for (number, seed) in is_empty.then(seeds).into_iter().flatten().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed).unwrap();
    }
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or(String::new(), |at| at.to_string());
        let name = place.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        PANIC.lock().unwrap().get_or_insert((name, panic.to_string()));
    }));
}

fn keep_fault(name: &str, message: &str, input: &[u8]) -> std::io::Result<()> {
    let path = Path::new("faults").join(name);
    match path.metadata() {
        Ok(known) if known.len() <= input.len() as u64 => return Ok(()),
        Ok(_) => {}
        Err(_) => eprintln!("{}: {message}", path.display()),
    }
    fs::create_dir_all("faults")?;
    fs::write(path.with_extension("txt"), message)?;
    fs::write(path, input)
}

fuzz_target!(init: start(), |input: &[u8]| -> Corpus {
    let _ = panic::catch_unwind(|| (TARGET.run)(input));
    let Some((name, message)) = PANIC.lock().unwrap().take() else { return Corpus::Keep };
    keep_fault(&name, &message, input).unwrap();
    Corpus::Reject
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let edited =
        (TARGET.is_text && random.u8(..4) > 0).then(|| mutate::text(&buffer[..size], &mut random));
    match edited.filter(|text| (1..=most).contains(&text.len())) {
        Some(text) => {
            buffer[..text.len()].copy_from_slice(&text);
            text.len()
        }
        None => fuzzer_mutate(buffer, size, most),
    }
});
