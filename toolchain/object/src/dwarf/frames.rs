//! Frame rules as `.debug_frame`. Only other tools read it: ours work the rules out from the code again.

use gimli::Register;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, FrameDescriptionEntry, FrameTable,
};
use sd8516_isa::Pair;

use super::ENCODING;
use crate::frames::CALLER_SAVED;
use crate::{FrameRule, Program, ReturnAddress};

/// Registers 0 to 15 are the units.
const FIRST_PAIR: u16 = 16;
const SP: Register = Register(24);
const IP: Register = Register(25);
/// The base, the return address, and each unit.
const COLUMNS: usize = 18;

fn pair(pair: Pair) -> Register {
    Register(FIRST_PAIR + pair as u16)
}

fn column(rule: &FrameRule, number: usize) -> CallFrameInstruction {
    use CallFrameInstruction::{Cfa, Offset, SameValue, Undefined};
    let base = rule
        .depth
        .map(|depth| Cfa(SP, depth))
        .or(rule.pointer.map(|(pointer, depth)| Cfa(pair(pointer), depth)));
    match (number, rule.return_address) {
        (0, _) => base.unwrap_or(Cfa(SP, 0)),
        (1, ReturnAddress::OnStack) if base.is_some() => Offset(IP, -4),
        (1, ReturnAddress::In(holder)) if base.is_some() => {
            CallFrameInstruction::Register(IP, pair(holder))
        }
        (1, _) => Undefined(IP),
        _ => {
            let unit = number - 2;
            let (register, lost) = (
                Register(unit as u16),
                rule.changed | if rule.is_handler { 0 } else { CALLER_SAVED },
            );
            match rule.saved[unit] {
                0 if lost >> unit & 1 == 0 => SameValue(register),
                0 => Undefined(register),
                depth => Offset(register, -i32::from(depth)),
            }
        }
    }
}

pub fn table(program: &Program) -> FrameTable {
    let (mut table, mut common) =
        (FrameTable::default(), CommonInformationEntry::new(ENCODING, 1, -1, IP));
    (0..COLUMNS).for_each(|number| common.add_instruction(column(&FrameRule::ENTRY, number)));
    let common = table.add_cie(common);
    let rules = crate::FrameTable::new(program);
    let instructions: Vec<_> = rules.instructions().collect();
    let runs = instructions.chunk_by(|(a, _), (b, _)| {
        a.end == b.start && rules.entries().binary_search(&b.start).is_err()
    });
    for run in runs {
        let (start, end) = (run[0].0.start, run[run.len() - 1].0.end);
        let mut entry = FrameDescriptionEntry::new(Address::Constant(start.into()), end - start);
        let mut before = &FrameRule::ENTRY;
        for &(ref range, rule) in run {
            for number in (0..COLUMNS).take_while(|_| rule != before) {
                if column(rule, number) != column(before, number) {
                    entry.add_instruction(range.start - start, column(rule, number));
                }
            }
            before = rule;
        }
        table.add_fde(common, entry);
    }
    table
}
