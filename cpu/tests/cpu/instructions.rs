//! Runs each line of `instructions.txt` on both engines.

use sd8516_cpu::{Activity, Bus, Cpu, Drawn, EngineKind, Memory};
use sd8516_isa::{Instruction, Op, PpuOp, Reg, Status, decode};

use crate::support::{Computer, EXACT_ENGINES, ORIGIN, assemble};

/// Each run ends at a `HALT`, which leaves the translator cycles to spare.
const HALT_CYCLES: u64 = 2;
const JUMP_TARGETS: [u32; 3] = [0x1040, 0x5000, 0x3_5000];

struct TwoSlices;

impl Bus for TwoSlices {
    fn observe(&mut self, _: &Memory, _: u32, _: &[u8], _: u64) {}

    fn draw(&mut self, _: PpuOp, cpu: &mut Cpu, _: &mut Memory) -> Drawn {
        cpu.progress += 1;
        Drawn { cycles: 10, done: cpu.progress == 2 }
    }
}

fn cases() -> impl Iterator<Item = [&'static str; 4]> {
    let lines = include_str!("instructions.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split('|').map(str::trim).collect::<Vec<_>>().try_into().expect(line))
}

fn apply(settings: &str, Computer { cpu, memory, .. }: &mut Computer) {
    let number = |text: &str| u64::from_str_radix(text, 16).expect(text);
    for (name, value) in
        settings.split_whitespace().map(|setting| setting.split_once('=').expect(setting))
    {
        match name {
            "SR" => cpu.set_status(Status::from_bits(number(value) as u16).expect(value)),
            "IP" => cpu.ip = number(value) as u32,
            "LIMIT" => cpu.stack_limit = number(value) as u32,
            "PROGRESS" => cpu.progress = number(value) as u16,
            _ if name.starts_with('[') => {
                let bytes: Vec<u8> = (0..value.len())
                    .step_by(2)
                    .map(|at| number(&value[at..at + 2]) as u8)
                    .collect();
                memory.write(number(name.trim_matches(['[', ']'])) as u32, &bytes);
            }
            _ => cpu.set(Reg::parse(name).expect(name), number(value)),
        }
    }
}

fn check(kind: EngineKind, [text, before, changes, outcome]: [&str; 4]) -> Result<(), String> {
    let [mut actual, mut expected] = [(); 2].map(|()| {
        let mut computer = Computer::new(kind, &format!("{text}\nHALT"));
        for target in JUMP_TARGETS {
            computer.memory.write(target, &Instruction::new(Op::Halt, &[]).encode(target).unwrap());
        }
        // A first store to a chunk would leave the instruction to the interpreter.
        for data in [0x2000..0x4000, 0x8000..0xA000] {
            computer.memory.modify(data, |_| ());
        }
        apply(before, &mut computer);
        computer
    });
    let mut stop = actual.run_with(&mut TwoSlices, if text == "YIELD" { 1 } else { 10_000 });
    if actual.cpu.activity == Activity::Waiting {
        actual.cpu.wake();
        stop = actual.run(10_000);
    }
    let expected_stop = match outcome.parse::<u64>() {
        Ok(cycles) => {
            expected.cpu.ip = ORIGIN + assemble(text).len() as u32;
            apply(changes, &mut expected);
            let halts = u64::from(text != "HALT");
            expected.cpu.ip += halts as u32;
            expected.cpu.cycles = cycles + halts * HALT_CYCLES;
            expected.cpu.instructions =
                1 + halts + u64::from(text == "PPIXEL" || before.contains("I=42"));
            expected.cpu.activity = Activity::Halted;
            "Halted".to_string()
        }
        Err(_) => format!("Fault({outcome})"),
    };
    let same_memory = actual.memory.chunks().eq(expected.memory.chunks());
    if format!("{stop:?}") == expected_stop && actual.cpu == expected.cpu && same_memory {
        return Ok(());
    }
    Err(format!(
        "{kind:?}: {text} | {before}: {stop:?}, same memory {same_memory}\n  got  {:x?}\n  want {:x?}",
        actual.cpu, expected.cpu
    ))
}

#[test]
fn each_instruction_does_what_the_manual_says() {
    let failures: Vec<String> = cases()
        .flat_map(|case| EXACT_ENGINES.map(|kind| check(kind, case).err()))
        .flatten()
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn no_operation_lacks_a_case() {
    let tested: Vec<Op> = cases()
        .filter_map(|[text, ..]| Some(decode(&assemble(text), ORIGIN)?.instruction.op))
        .collect();
    for op in Op::all() {
        // CMOV and SET share their conditions with the jumps, and the PPU's operations differ only in the machine.
        let by_kin = matches!(op, Op::MovIf(_) | Op::SetIf(_) | Op::Ppu(_));
        assert!(
            tested.iter().any(|&case| case == op || by_kin && case.stem() == op.stem()),
            "{op} has no case"
        );
    }
}
