//! Sessions that go back, are saved and are loaded must agree with a straight run.

use fastrand::Rng;
use sd8516_isa::Word;
use sd8516_machine::{EngineKind, Fault, Picture, Snapshot};
use tempfile::TempDir;

use super::*;
use crate::run::input::Control;
use crate::run::state_file;

const BUSY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/states/busy.sda");
const ENGINES: [EngineKind; 3] = [EngineKind::Interp, EngineKind::Jit, EngineKind::JitEager];
const FRAME: u64 = 66_667;
const TEXT: &[u8] =
    b"The quick brown fox jumps over the lazy dog, and then it runs off into the woods.";
const FIRE: Control = Control::Pad { pad: 0, button: map::PAD_A };
const START: Control = Control::Pad { pad: 0, button: map::PAD_START };

/// A session with captured streams and a disk of its own.
struct Trial {
    session: Session,
    folder: TempDir,
}

/// All that a stretch of a run gave.
#[derive(PartialEq)]
struct Outcome {
    hash: u64,
    pictures: Vec<Picture>,
    sound: Vec<i16>,
}

fn start(program: &str, change: impl FnOnce(&mut Options)) -> Trial {
    let folder = tempfile::tempdir().unwrap();
    let mut options = Options {
        files: vec![program.into()],
        dir: Some(folder.path().into()),
        ..Options::default()
    };
    options.hardware.engine = EngineKind::Interp;
    change(&mut options);
    let guest = Guest::find(&options, Default::default()).unwrap();
    let streams = Streams { input: Feed::Bytes(TEXT.into()), capture: true };
    let mut session = Session::with_streams(&options, guest, streams).unwrap();
    (session.draws, session.audible) = (true, true);
    Trial { session, folder }
}

impl Session {
    fn run_to(&mut self, cycle: u64) {
        while self.run(cycle).unwrap() != Pause::Reached {}
    }

    /// Runs until `frames` have ended since power-on.
    fn outcome(&mut self, frames: u64) -> Outcome {
        let (mut pictures, mut sound) = (Vec::new(), Vec::new());
        while self.progress.frames < frames {
            assert!(self.run_frame(true).unwrap(), "{:?}", self.end());
            pictures.push(self.machine.picture().clone());
            sound.extend(&self.samples);
        }
        Outcome { hash: self.machine.state_hash(), pictures, sound }
    }

    fn output(&mut self) -> Vec<u8> {
        self.take_output().into_iter().flat_map(|(_, bytes)| bytes).collect()
    }
}

impl Outcome {
    fn ends_as(&self, whole: &Outcome) -> bool {
        self.hash == whole.hash
            && whole.pictures.ends_with(&self.pictures)
            && self.sound.len() == self.pictures.len() * 800
            && whole.sound.ends_with(&self.sound)
    }
}

#[test]
fn saving_and_loading_at_any_cycle_on_any_engine_changes_nothing() {
    let mut random = Rng::with_seed(8516);
    for (program, frames, rounds) in [(BUSY, 12, 30), ("raster", 10, 8), ("duskwing", 40, 5)] {
        let begin = |engine| {
            let mut trial = start(program, |options| options.hardware.engine = engine);
            trial.session.send(Event::Press(START));
            trial
        };
        let whole = begin(EngineKind::Interp).session.outcome(frames);
        assert!(program != BUSY || whole.sound.iter().any(|&sample| sample != 0));
        // Translating a whole game at once would take most of the test's time.
        let engines = &ENGINES[..if program == "duskwing" { 2 } else { 3 }];
        for _ in 0..rounds {
            let cycle = random.u64(..(frames - 1) * FRAME);
            let [first, second] = [(); 2].map(|()| *random.choice(engines).unwrap());
            let mut saver = begin(first);
            saver.session.run_to(cycle);
            let file = saver.folder.path().join("state");
            std::fs::write(&file, saver.session.state().to_bytes().unwrap()).unwrap();
            let mut loader = start(program, |options| {
                (options.load_state, options.dir) = (Some(file), Some(saver.folder.path().into()));
                options.hardware.engine = second;
            });
            std::mem::swap(&mut loader.session.outside.console, &mut saver.session.outside.console);
            let rest = loader.session.outcome(frames);
            assert!(rest.ends_as(&whole), "{program} at {cycle}, from {first:?} to {second:?}");
        }
    }
}

#[test]
fn seeking_replays_exactly_and_repeats_no_write() {
    let mut random = Rng::with_seed(2);
    for engine in ENGINES {
        let mut straight = start(BUSY, |_| {});
        let mut trial = start(BUSY, |options| options.hardware.engine = engine);
        trial.session.keep_history(400_000);
        let mut visited = Vec::new();
        for step in 0..40 {
            let cycle = (step + 1) * 100_000 + random.u64(..50_000);
            for session in [&mut straight.session, &mut trial.session] {
                session.send(if step % 2 == 0 { Event::Press(FIRE) } else { Event::Release(FIRE) });
                session.run_to(cycle);
            }
            visited.push((cycle, straight.session.machine.state_hash()));
            let session = &mut trial.session;
            let &(earlier, hash) = random.choice(&visited).unwrap();
            session.seek(earlier).unwrap();
            assert_eq!(session.machine.state_hash(), hash, "{engine:?} from {cycle} to {earlier}");
            session.run_to(cycle);
            // The journal grows a little between checkpoints.
            assert!(session.history_size() < 405_000, "{}", session.history_size());
            assert_eq!(session.earliest(), 0);
        }
        assert!(trial.session.outcome(70) == straight.session.outcome(70));
        let output = trial.session.output();
        assert!(output.len() > 20 && TEXT.starts_with(&output));
        assert_eq!(std::fs::read(trial.folder.path().join("log")).unwrap(), output);
    }
}

#[test]
fn an_edit_is_made_again_in_a_replay_and_unread_input_comes_back() {
    let Trial { mut session, folder } = start(BUSY, |_| {});
    session.keep_history(1 << 20);
    session.run_to(20 * FRAME);
    session.seek(5 * FRAME + 30_000).unwrap();
    session.edit(|machine| machine.cpu_mut().set(Word::M, 77)).unwrap();
    assert!(session.present() < 6 * FRAME);
    let edited = session.outcome(30);
    session.seek(2 * FRAME).unwrap();
    assert_eq!(session.machine.cpu().get(Word::M), 0);
    assert!(edited.ends_as(&session.outcome(30)));
    assert_eq!(session.machine.cpu().get(Word::M), 77);
    let log = std::fs::read(folder.path().join("log")).unwrap();
    assert!(log.len() > 10 && TEXT.starts_with(&log), "{}", log.escape_ascii());
}

#[test]
fn going_back_undoes_a_fault_and_keeps_the_breakpoints() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("fault.sda");
    std::fs::write(&source, "YIELD\nLDA #6\nLDB #0\ndivide: DIV A, B\nSTAL [$01E840]\nRET")
        .unwrap();
    let Trial { mut session, .. } = start(source.to_str().unwrap(), |_| {});
    session.keep_history(1 << 20);
    session.run_headless().unwrap();
    assert_eq!(session.end(), Some(End::Fault(Fault::DivisionByZero)));
    let at_fault = session.machine.cpu().clone();
    session.machine.set_breakpoints([at_fault.ip]);
    session.seek(at_fault.cycles - 3).unwrap();
    assert_eq!((session.end(), session.run(u64::MAX).unwrap()), (None, Pause::Breakpoint));
    session.edit(|machine| machine.cpu_mut().set(Word::B, 2)).unwrap();
    session.take_output();
    session.run_headless().unwrap();
    assert_eq!((session.end(), session.output()), (Some(End::Exit(0)), vec![3]));
}

#[test]
fn a_recording_is_exact_across_a_rewind_and_a_load() {
    let folder = tempfile::tempdir().unwrap();
    let (recording, origin) = (folder.path().join("input"), folder.path().join("state"));
    let play = |session: &mut Session, event, frames| {
        session.send(event);
        session.outcome(session.progress.frames + frames)
    };
    let mut first = start("raster", |_| {}).session;
    first.send(Event::Move(1, 2));
    first.run_to(FRAME * 5 / 2);
    std::fs::write(&origin, first.state().to_bytes().unwrap()).unwrap();

    for load_state in [None, Some(origin)] {
        let Trial { mut session, .. } = start("raster", |options| {
            (options.record, options.load_state) = (Some(recording.clone()), load_state.clone());
        });
        session.keep_history(1 << 20);
        let shown = play(&mut session, Event::Press(FIRE), 8).pictures;
        play(&mut session, Event::Type(b'x'), 2);
        assert!(session.rewind(4).unwrap() && *session.machine.picture() == shown[5]);
        session.branch();
        play(&mut session, Event::Wheel(3), 2);
        let saved = session.state();
        play(&mut session, Event::Press(START), 2);
        session.load(saved).unwrap();
        let hash = play(&mut session, Event::Move(5, 6), 3).hash;
        session.finish().unwrap();

        let mut replay = start("raster", |options| {
            (options.input, options.load_state) = (Some(recording.clone()), load_state);
            options.frames = Some(session.frames());
        });
        replay.session.run_headless().unwrap();
        assert_eq!(replay.session.machine.state_hash(), hash);
        assert!(session.is_held(FIRE) && !session.is_held(START));
    }
}

#[test]
fn a_recording_keeps_the_future_that_a_debugger_has_gone_back_from() {
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("input");
    let mut session = start("raster", |options| options.record = Some(recording.clone())).session;
    session.keep_history(1 << 20);
    session.outcome(3);
    session.send(Event::Press(FIRE));
    session.outcome(5);
    session.seek(FRAME).unwrap();
    session.finish().unwrap();
    assert_eq!(std::fs::read_to_string(recording).unwrap(), "sd8516 input 1\n3 press pad.a\n");
}

#[test]
fn the_oldest_history_goes_when_the_hosts_answers_outgrow_the_cap() {
    let Trial { mut session, .. } = start(BUSY, |_| {});
    session.keep_history(2000);
    let hash = session.outcome(80).hash;
    assert!(session.earliest() > 0 && session.outside.journal.size() <= 1000);
    session.seek(0).unwrap();
    assert_eq!(session.outcome(80).hash, hash);
}

/// Changes bytes behind the checksum.
#[test]
fn a_crafted_state_is_refused_or_runs_harmlessly() {
    let mut random = Rng::with_seed(3);
    let Trial { mut session, folder: _folder } = start(BUSY, |_| {});
    // With no picture, most of the bytes before the memory describe devices.
    session.draws = false;
    session.run_to(3 * FRAME + 9000);
    session.draws = true;
    let (state, contents) = (session.state(), session.machine.snapshot(None).to_bytes());
    let described = contents.len() - session.machine.memory().chunks().count() * 4096;
    let mut accepted = 0;
    for _ in 0..800 {
        let mut crafted = contents.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..described);
            match random.u8(..4) {
                0 => crafted[at] = 0,
                1 => crafted[at] ^= 1 << random.u8(..8),
                2 => crafted[at] = random.u8(..),
                // A longer number.
                _ => {
                    crafted.splice(at..at, (0..random.usize(1..9)).map(|_| random.u8(128..)));
                }
            }
        }
        let Ok(machine) = Snapshot::from_bytes(&crafted) else { continue };
        accepted += 1;
        session.machine.restore(&machine);
        session.outside.rejoin(&session.machine);
        session.progress = state.progress.clone();
        (0..2).for_each(|_| _ = session.run_frame(true).unwrap());
    }
    assert!(accepted > 100, "{accepted}");

    let contents = state_file::unwrap(&state.to_bytes().unwrap()).unwrap();
    for _ in 0..80 {
        let mut crafted = contents.clone();
        crafted[random.usize(..64)] = random.u8(..);
        let mut trial = start(BUSY, |_| {});
        if SavedState::from_bytes(&state_file::wrap(&crafted))
            .and_then(|state| trial.session.load(state))
            .is_ok()
        {
            trial.session.run_frame(true).unwrap();
        }
    }
}
