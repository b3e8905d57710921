//! What is said about a run when it ends.

use std::time::Duration;

use sd8516_isa::{Op, Operand, Word, decode};
use sd8516_machine::{End, Machine};
use sd8516_map as map;
use sd8516_object::Program;
use serde_json::{Map, Value, json};

const MOST_CALLERS: usize = 8;
/// How far above one return address the next is looked for.
const LARGEST_FRAME: usize = 1 << 16;
const LONGEST_CALL: u32 = 8;
/// How far below the KERNAL's stack an overflow is looked for.
const TRAIL: usize = 4096;

/// For `--stats`.
pub fn stats(machine: &Machine, elapsed: Duration) -> Value {
    let cpu = machine.cpu();
    let registers: Map<_, _> =
        registers(machine).map(|(name, value)| (name, value.into())).collect();
    json!({
        "instructions": cpu.instructions,
        "cycles": cpu.cycles,
        "frames": machine.frames(),
        "host_seconds": elapsed.as_secs_f64(),
        "state_hash": format!("{:016x}", machine.state_hash()),
        "registers": registers,
    })
}

fn registers(machine: &Machine) -> impl Iterator<Item = (String, u64)> {
    let cpu = machine.cpu();
    let others = [("IP", cpu.ip), ("SP", cpu.sp()), ("SR", cpu.status().bits().into())];
    let words = Word::ALL.into_iter().map(|word| (format!("{word:?}"), cpu.get(word)));
    words.chain(others.map(|(name, value)| (name.to_owned(), value.into())))
}

/// The lines for stderr; none for an ordinary end.
pub fn describe(end: End, machine: &Machine, program: Option<&Program>) -> String {
    let cpu = machine.cpu();
    let (cause, address) = match end {
        End::Fault(fault) => (format!("fault: {fault}"), cpu.ip),
        End::Abort => ("fault: the program aborted".into(), cpu.ip.saturating_sub(1)),
        End::CycleLimit => {
            (format!("stopped at the cycle limit, after {} cycles", cpu.cycles), cpu.ip)
        }
        End::Exit(_) | End::Quit(_) | End::OutputFailed(_) => return String::new(),
    };
    let mut text = format!("{cause}\n  at {}\n", place(address, program));
    for call in program.map(|program| callers(address, machine, program)).unwrap_or_default() {
        text += &format!("  called from {}\n", place(call, program));
    }
    if let End::Fault(_) = end {
        let registers: Vec<_> =
            registers(machine).map(|(name, value)| format!("{name}=${value:04X}")).collect();
        registers.chunks(8).for_each(|row| text += &format!("  {}\n", row.join(" ")));
        if has_overrun_kernal(machine) {
            text += "note: the stack has probably overflowed the KERNAL's 1 KiB, and overwritten what lies below\n  \
                for a larger one, start with 'MOV SP, #$040000' and end with HALT\n";
        }
    }
    text
}

/// Whether the stack seems to have grown from the KERNAL's down into its code, or further.
fn has_overrun_kernal(machine: &Machine) -> bool {
    let cpu = machine.cpu();
    let code_end = map::KERNAL_CODE + sd8516_roms::KERNAL.len() as u32;
    // A stack that was put in bank 0 has left no trail through the KERNAL's spare room.
    let spare = machine.memory().bytes()[..map::KERNAL_STACK as usize].iter().rev();
    let left_trail = spare.take(TRAIL).any(|&byte| byte != 0);
    cpu.stack_limit == 0 && cpu.sp() < code_end && (cpu.sp() >= map::KERNAL_VARIABLES || left_trail)
}

fn place(address: u32, program: Option<&Program>) -> String {
    let kernal = sd8516_roms::kernal_program();
    let program = program.into_iter().chain([&kernal]).find(|program| program.is_code(address));
    let line = program
        .and_then(|program| program.line_at(address))
        .map(|(file, line)| format!("{file}:{line}, "));
    let symbol = program
        .and_then(|program| program.symbol_at(address))
        .map(|(symbol, _)| format!("in {}, ", symbol.name));
    let text = format!("{}{}${address:06X}", line.unwrap_or_default(), symbol.unwrap_or_default());
    // Names come from the program, and must not steer the terminal.
    text.replace(char::is_control, "?")
}

/// The calls that led to `address`, innermost first, as far as the stack shows them.
///
/// A number on the stack counts as a return address only if it follows a call that can have reached
/// the function in hand. The trail therefore ends at a tail call.
fn callers(mut address: u32, machine: &Machine, program: &Program) -> Vec<u32> {
    let memory = machine.memory().bytes();
    let mut stack = memory.get(machine.cpu().sp() as usize..).unwrap_or_default();
    let mut calls = Vec::new();
    while calls.len() < MOST_CALLERS {
        let function = program
            .symbol_at(address)
            .filter(|_| program.is_code(address))
            .map(|(_, offset)| address - offset);
        let found =
            stack.array_windows().take(LARGEST_FRAME).enumerate().find_map(|(depth, &bytes)| {
                Some((depth, call_before(u32::from_le_bytes(bytes), function, memory, program)?))
            });
        let Some((depth, call)) = found else { break };
        calls.push(call);
        (address, stack) = (call, &stack[depth + size_of::<u32>()..]);
    }
    calls
}

fn call_before(next: u32, function: Option<u32>, memory: &[u8], program: &Program) -> Option<u32> {
    (next.saturating_sub(LONGEST_CALL)..next).filter(|&start| program.is_code(start)).find(
        |&start| {
            let decoded = memory.get(start as usize..).and_then(|bytes| decode(bytes, start));
            decoded.is_some_and(|decoded| {
                let (instruction, length) = (decoded.instruction, decoded.length() as u32);
                let reaches = match instruction.operands() {
                    &[Operand::Imm(target)] => Some(target as u32) == function,
                    _ => true,
                };
                instruction.op == Op::Call && start + length == next && reaches
            })
        },
    )
}
