//! What is said about a run when it ends.

use std::time::Duration;

use sd8516_debugger::registers;
use sd8516_inspect::{Inspector, Registers};
use sd8516_isa::{Op, Operand, Width, Word, decode};
use sd8516_machine::{End, Fault, Machine};
use sd8516_map as map;
use sd8516_object::Program;
use serde_json::{Map, Value, json};

/// How far below the KERNAL's stack an overflow is looked for.
const TRAIL: usize = 4096;
/// An overflow is put down to one frame or array if that has this many bytes.
const LARGE_FRAME: u64 = 1024;

const KERNAL_OVERRUN: &str =
    "the stack has probably overflowed the KERNAL's 1 KiB, and overwritten what lies below
  for a larger one, start with 'MOV SP, #$040000' and end with HALT";
const LOST_RETURN_ADDRESS: &str =
    "no call leads here, so a return address on the stack may have been overwritten
  in C, --check finds the store that did it";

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
    let ip = match end {
        End::Fault(_) | End::CycleLimit => cpu.ip,
        End::Abort => cpu.ip.saturating_sub(1),
        End::Exit(_) | End::Quit(_) | End::OutputFailed(_) => return String::new(),
    };
    let inspector = inspector(program);
    let (registers, memory) = (Registers { ip, ..registers(machine) }, machine.memory().bytes());
    let registers = super::finding::outside_checker(&inspector, registers, memory);
    let aborted = program.filter(|_| end == End::Abort);
    if let Some(finding) = aborted.and_then(|program| sd8516_check::Finding::read(program, memory))
    {
        return super::finding::describe(&finding, &inspector, registers, memory);
    }
    let backtrace = inspector.backtrace(registers, memory);
    let fault = match end {
        End::Fault(fault) => fault,
        End::Abort if backtrace.passes_through("__assert_failed") => {
            return format!("fault: an assertion failed\n{backtrace}");
        }
        End::Abort => return format!("fault: the program aborted\n{backtrace}"),
        _ => {
            return format!("stopped at the cycle limit, after {} cycles\n{backtrace}", cpu.cycles);
        }
    };
    let is_astray = backtrace.is_cut_short() && inspector.function_at(ip).is_none();
    let note = match fault {
        _ if has_overrun_kernal(machine) => Some(KERNAL_OVERRUN.into()),
        Fault::StackOverflow => program.and_then(|program| stack_shortfall(machine, program)),
        _ if is_astray => Some(lost_return_address(&inspector, registers.sp, memory)),
        _ => None,
    };
    // The call is at fault, and nothing lies where it went.
    let backtrace = if fault == Fault::NullJump { backtrace.callers() } else { backtrace };
    let mut text = format!("fault: {fault}\n{backtrace}");
    let registers: Vec<_> =
        named_registers(machine).map(|(name, value)| format!("{name}=${value:04X}")).collect();
    registers.chunks(8).for_each(|row| text += &format!("  {}\n", row.join(" ")));
    text + &note.map(|note| format!("note: {note}\n")).unwrap_or_default()
}

/// Names the function that has just returned, as far as the calls that it made have left traces.
fn lost_return_address(inspector: &Inspector, sp: u32, memory: &[u8]) -> String {
    let suspect = inspector.last_call_below(sp, memory).map(|call| {
        let place = inspector.backtrace_of([call]).to_string();
        format!("\n  the last trace of a function that returns here is a call {}", place.trim())
    });
    format!("{LOST_RETURN_ADDRESS}{}", suspect.unwrap_or_default())
}

/// How a C program's stack was used when it overflowed.
fn stack_shortfall(machine: &Machine, program: &Program) -> Option<String> {
    let (cpu, memory) = (machine.cpu(), machine.memory());
    let top = memory.load(Width::Long, program.address_of("__stack_top")?) as u32;
    let (size, left) = (top.checked_sub(cpu.stack_limit)?, cpu.sp().checked_sub(cpu.stack_limit)?);
    let instruction = decode(memory.bytes_from(cpu.ip), cpu.ip)?.instruction;
    let wanted = match (instruction.op, instruction.operands()) {
        (Op::Sub, &[_, Operand::Imm(bytes)]) => bytes as u64,
        (Op::Sub, &[_, Operand::Reg(bytes)]) => cpu.get(bytes),
        _ => 0,
    };
    let state = match wanted >= LARGE_FRAME {
        true => format!("this needs {wanted} bytes of stack, but only {left} of {size} are left"),
        false => format!("all {size} bytes of the stack are in use"),
    };
    Some(state + "; --stack-size sets its size")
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
