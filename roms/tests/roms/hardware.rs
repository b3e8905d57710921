//! The self-checking ROMs in `hardware/`.

use sd8516_machine::{End, Input};
use sd8516_map as map;

use crate::bench::{Bench, ENGINES, assemble};

/// Runs a ROM on each engine, with and without outputs. `input` gives what follows each frame.
fn check(name: &str, input: fn(u64) -> Vec<Input>) {
    let path = format!("hardware/{name}.sda");
    let program = assemble(&path, &std::fs::read_to_string(&path).unwrap());
    let mut hashes = Vec::new();
    for (engine, outputs) in
        ENGINES.into_iter().flat_map(|engine| [(engine, false), (engine, true)])
    {
        let mut bench = Bench::new(engine, Some(&program)).with_stdin("kabcdef\r\nxy");
        if outputs {
            bench.machine.start_sound();
        }
        let end = (1..200).find_map(|frame| {
            let end = bench.frame(outputs);
            bench.machine.take_samples(&mut Vec::new());
            input(frame).into_iter().for_each(|input| bench.machine.input(input));
            end
        });
        let cpu = bench.machine.cpu();
        let place = program.line_at(cpu.ip - 1);
        assert_eq!(end, Some(End::Exit(0)), "at {place:?} on {engine:?}: {cpu:02X?}");
        hashes.push(bench.machine.state_hash());
    }
    assert!(hashes.iter().all(|&hash| hash == hashes[0]), "the states differ: {hashes:X?}");
}

macro_rules! roms {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), |_| Vec::new());
        }
    )*};
}

roms! { beam console disk frames interrupts kernal ppu sound timers }

#[test]
fn input() {
    check("input", |frame| {
        let mut inputs =
            [map::KEY_SHIFT, b'a'].map(|code| Input::Key { code, down: frame == 1 }).to_vec();
        match frame {
            1 => inputs.extend([
                Input::Text(b'A'),
                Input::Text(map::KEY_ENTER),
                Input::Pad { pad: 0, buttons: map::PAD_LEFT | map::PAD_A },
                Input::Pad { pad: 1, buttons: map::PAD_START },
                Input::Mouse { x: 300, y: -4, buttons: map::MOUSE_RIGHT },
                Input::Wheel(1),
                Input::Wheel(-3),
            ]),
            3 => inputs.extend((b'0'..b'0' + 40).map(Input::Text)),
            _ => {}
        }
        inputs
    });
}

#[test]
fn a_check_that_fails_aborts() {
    let program = assemble("hardware/wrong.sda", ".include \"check.inc\"\nexpect A, 1\nHALT");
    assert_eq!(Bench::new(ENGINES[0], Some(&program)).finish(), End::Abort);
}
