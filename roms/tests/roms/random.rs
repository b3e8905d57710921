//! Seeded programs that store anything to any device, and draw anywhere.

use fastrand::Rng;
use sd8516_isa::PpuOp;
use sd8516_machine::{Input, Mode, Pause, Picture, Snapshot};
use sd8516_map::{self as map, Kind};

use crate::bench::{Bench, ENGINES, assemble};

const FRAMES: usize = 12;

/// Mostly the small numbers that commands and coordinates are, and the addresses of what is shown.
fn value(random: &mut Rng) -> u32 {
    match random.u8(..8) {
        0..3 => random.u32(..16),
        3..5 => random.u32(..300),
        5 => random.u32(map::FONT..map::HIGH_MEMORY),
        6 => random.u32(..300).wrapping_neg(),
        _ => random.u32(..),
    }
}

fn statement(random: &mut Rng, registers: &[(u32, u32)]) -> String {
    match random.u8(..12) {
        0 => format!("POKE BYTE [VIDEO_MODE], #{}", random.choice(Mode::ALL).unwrap().number),
        1 => format!("P{}", random.choice(PpuOp::ALL).unwrap().suffix()),
        2..4 => format!(
            "LD{} #{}",
            random.choice(["X", "Y", "I", "J", "C", "D"]).unwrap(),
            value(random) as u16
        ),
        4 => format!("LDAB #{0}\nSTAB [{0} % $8000 + FRAME_BUFFER]", value(random)),
        _ => {
            let (address, size) = *random.choice(registers).unwrap();
            let (width, bits) =
                [("BYTE", 8), ("WORD", 16), ("LONG", 32)][size.ilog2().min(2) as usize];
            format!("POKE {width} [{address}], #{}", value(random) & (u32::MAX >> (32 - bits)))
        }
    }
}

fn program(random: &mut Rng) -> String {
    // These would end the run at once, or make it long.
    let spared = [map::SYSTEM_EXIT, map::SYSTEM_QUIT, map::SYSTEM_ABORT, map::CLOCK_HZ];
    let mut registers: Vec<_> = map::entries()
        .filter(|entry| !matches!(entry.kind, Kind::Value | Kind::Area(_)))
        .map(|entry| (entry.value as u32, entry.kind.size()))
        .filter(|(address, _)| !spared.contains(address))
        .collect();
    registers
        .extend((map::VOICES..map::TEXT_CHARACTERS - 4).step_by(5).map(|address| (address, 4)));
    let body: Vec<_> = (0..250).map(|_| statement(random, &registers)).collect();
    let clock = random.u32(4_000_000..5_000_000);
    format!(
        ".include \"vc3.inc\"\n.address $C000\nagain:\n{}\nPOKE LONG [CLOCK_HZ], #{clock}\nJMP again",
        body.join("\n")
    )
}

#[test]
fn neither_the_engine_nor_the_outputs_change_a_run() {
    let seeds = std::env::var("SD8516_SEEDS").map_or(8, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let program = assemble("random.sda", &program(&mut Rng::with_seed(seed)));
        let run = |engine, outputs: bool| {
            let mut bench = Bench::new(engine, Some(&program)).with_stdin("line\nrest");
            if outputs {
                bench.machine.start_sound();
            }
            for _ in 0..FRAMES {
                bench.frame(outputs);
                bench.machine.take_samples(&mut Vec::new());
                bench.machine.input(Input::Text(b'\r'));
            }
            let end = bench.frame(true);
            let picture: Picture = bench.machine.picture().clone();
            (end, bench.machine.state_hash(), bench.host.streams.stdout, picture)
        };
        assert!(run(ENGINES[0], true) == run(ENGINES[1], false), "seed {seed}");
    }
}

#[test]
fn a_machine_that_is_stored_and_revived_all_the_time_runs_the_same() {
    let seeds = std::env::var("SD8516_SEEDS").map_or(8, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let program = assemble("random.sda", &program(&mut random));
        let mut run = |is_revived: bool| {
            let mut bench = Bench::new(ENGINES[0], Some(&program)).with_stdin("line\nrest");
            let (mut pictures, mut samples) = (Vec::new(), Vec::new());
            bench.machine.start_sound();
            while pictures.len() < FRAMES && bench.machine.end().is_none() {
                let until = bench.machine.cpu().cycles + random.u64(1..100_000);
                if bench.machine.run(&mut bench.host, true, until) == Pause::FrameEnd {
                    pictures.push(bench.machine.picture().clone());
                    bench.machine.take_samples(&mut samples);
                } else if is_revived {
                    let bytes = bench.machine.snapshot_with_picture().to_bytes();
                    bench.machine = Bench::new(ENGINES[0], None).machine;
                    bench.machine.restore(&Snapshot::from_bytes(&bytes).unwrap());
                }
            }
            (bench.machine.state_hash(), bench.host.streams.stdout, pictures, samples)
        };
        assert!(run(false) == run(true), "seed {seed}");
    }
}
