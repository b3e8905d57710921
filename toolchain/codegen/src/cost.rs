//! What instructions cost, taken from the instruction table.

use sd8516_isa::{Address, Instruction, MAX_LENGTH, Op, Operand};

use crate::Goal;
use crate::registers::{A, Class, register};

/// Counted on top of an instruction's cycles, since a longer sequence also costs registers, bytes and host time.
const PER_INSTRUCTION: u32 = 1;

pub fn length(instruction: &Instruction) -> usize {
    instruction.form(0).map_or(MAX_LENGTH, |form| form.length())
}

fn instruction(op: Op, class: Class, source: Operand, goal: Goal) -> u32 {
    let instruction = Instruction::new(op, &[register(A, class.width()).into(), source]);
    match goal {
        Goal::Speed => instruction.cycles(length(&instruction)) + PER_INSTRUCTION,
        Goal::Size | Goal::Debug => length(&instruction) as u32,
    }
}

/// A two-operand instruction, with a number or else a register as its source.
pub fn of(op: Op, class: Class, number: Option<u32>, goal: Goal) -> u32 {
    let source =
        number.map_or(register(A, class.width()).into(), |number| Operand::Imm(number.into()));
    instruction(op, class, source, goal)
}

/// `LEA a, [b + c * scale]`.
pub fn scaled_add(class: Class, goal: Goal) -> u32 {
    let reg = register(A, class.width());
    instruction(Op::Lea, class, Address::based(reg, 0).indexed(reg, false, 2).into(), goal)
}
