//! What is said about a run when it ends.

use std::time::Duration;

use sd8516_inspect::{Inspector, Registers};
use sd8516_isa::Word;
use sd8516_machine::{End, Machine};
use sd8516_map as map;
use sd8516_object::Program;
use serde_json::{Map, Value, json};

/// How far below the KERNAL's stack an overflow is looked for.
const TRAIL: usize = 4096;

/// For `--stats`.
pub fn stats(machine: &Machine, elapsed: Duration) -> Value {
    let cpu = machine.cpu();
    let registers: Map<_, _> =
        named_registers(machine).map(|(name, value)| (name, value.into())).collect();
    json!({
        "instructions": cpu.instructions,
        "cycles": cpu.cycles,
        "frames": machine.frames(),
        "host_seconds": elapsed.as_secs_f64(),
        "state_hash": format!("{:016x}", machine.state_hash()),
        "registers": registers,
    })
}

fn named_registers(machine: &Machine) -> impl Iterator<Item = (String, u64)> {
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
    let (inspector, registers) =
        (inspector(program), Registers { ip: address, ..registers(machine) });
    let (aborted, memory) = (program.filter(|_| end == End::Abort), machine.memory().bytes());
    if let Some(finding) = aborted.and_then(|program| sd8516_check::Finding::read(program, memory))
    {
        return super::finding::describe(&finding, &inspector, registers, memory);
    }
    let mut text = format!("{cause}\n{}", inspector.backtrace(registers, machine.memory().bytes()));
    if let End::Fault(_) = end {
        let registers: Vec<_> =
            named_registers(machine).map(|(name, value)| format!("{name}=${value:04X}")).collect();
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

/// What is known of `program` and of the KERNAL.
pub fn inspector(program: Option<&Program>) -> Inspector {
    Inspector::new(program.into_iter().chain([&sd8516_roms::kernal_program()]))
}

/// The registers that unwinding starts from.
pub fn registers(machine: &Machine) -> Registers {
    let cpu = machine.cpu();
    Registers::new(cpu.ip, cpu.sp(), |word| cpu.get(word) as u16)
}
