//! Targets in the machine: what a guest, or a file that claims to be one, can do to the host.

use std::sync::LazyLock;

use sd8516_asm::{Style, disassemble};
use sd8516_audio::Sound;
use sd8516_machine::{BufferHost, Config, End, EngineKind, Machine, Pause, Snapshot};
use sd8516_map as map;
use sd8516_object::Program;
use sd8516_roms::KERNAL;

use crate::chosen;

/// Where the seeds were assembled to run.
const ORIGIN: u32 = 0xC000;
/// Long enough for the KERNAL to start a program, and slow enough that frames end within it.
const CYCLES: u64 = 40_000;
const CLOCK: u32 = 500_000;
/// A guest can slow the clock down, and make every frame a few cycles long.
const MOST_FRAMES: usize = 6;

fn machine(engine: EngineKind) -> Machine {
    let mut machine = Machine::new(&Config { engine, clock: CLOCK, ram: map::STOCK_RAM }, KERNAL);
    machine.limit_cycles(CYCLES);
    machine
}

/// How the run ended, and what it printed.
fn finish(machine: &mut Machine, outputs: bool) -> (Option<End>, Vec<u8>) {
    let mut host = BufferHost { stdin: Some(b"line\nrest".to_vec().into()), ..Default::default() };
    if outputs {
        machine.start_sound();
    }
    let end = (0..MOST_FRAMES).find_map(|_| machine.run_frame(&mut host, outputs));
    (end, host.stdout)
}

/// The moment when the KERNAL has called a program. Translating its start again and again would take most of the time.
static STARTED: LazyLock<Snapshot> = LazyLock::new(|| {
    let mut machine = machine(EngineKind::Interp);
    let mut program = crate::seeds::assembled(format!(".address {ORIGIN}\nRET"));
    machine.load(&mut program, &["input"]).unwrap();
    machine.set_breakpoints([ORIGIN]);
    while machine.run(&mut BufferHost::default(), false, u64::MAX) != Pause::Breakpoint {
        assert_eq!(machine.end(), None);
    }
    machine.snapshot(None)
});

/// Any bytes as code. Neither the engine nor the outputs may change the result.
pub fn engines(input: &[u8]) {
    let run = |engine, outputs| {
        let mut machine = machine(engine);
        machine.restore(&STARTED);
        machine.poke(ORIGIN, input);
        (finish(&mut machine, outputs), machine.cpu().clone(), machine.state_hash())
    };
    assert_eq!(run(EngineKind::Interp, true), run(EngineKind::JitEager, false));
}

pub fn loader(input: &[u8]) {
    crate::session::bundle(input);
    let Ok(mut program) = Program::from_bytes(input) else { return };
    disassemble(&program.image, |_| true, Style::Source);
    let mut machine = machine(EngineKind::Interp);
    if machine.load(&mut program, &["input"]).is_ok() {
        finish(&mut machine, false);
        let _ = (program.symbol_at(program.entry), program.line_at(program.entry));
        let _ = program.to_binary();
    }
}

/// MML, heard for a moment or followed in silence for longer.
pub fn music(input: &[u8]) {
    let mut memory = vec![0; map::STOCK_RAM as usize];
    let mut sound = Sound::new(&mut memory);
    memory[ORIGIN as usize..][..input.len()].copy_from_slice(input);
    let [low, middle, high, _] = ORIGIN.to_le_bytes();
    let command = [low, middle, high, 0, chosen(input, &[0, 0, 0, 3]), chosen(input, &[1, 2, 3])];
    let registers = map::MUSIC_TEXT as usize..map::MUSIC_COMMAND as usize + 1;
    memory[registers.clone()].copy_from_slice(&command);
    let heard = chosen(input, &[true, false, false, false, false]);
    if heard {
        sound.start_rendering();
    }
    sound.written(0, registers, &mut memory);
    sound.advance(if heard { map::TICK_RATE / 20 } else { map::TICK_RATE * 10 }, &mut memory);
    sound.take_samples(&mut Vec::new());
}
