//! Frame rules as `.debug_frame`. Only other tools read it: ours work the rules out from the code again.

use std::ops::Range;

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, DebugFrame, EndianVec,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{LittleEndian, Register};
use sd8516_isa::Pair;

use super::ENCODING;
use crate::frames::CALLER_SAVED;
use crate::{FrameRule, Program, ReturnAddress};

/// Registers 0 to 15 are the units.
const FIRST_PAIR: u16 = 16;
const SP: Register = Register(24);
const IP: Register = Register(25);

fn pair(pair: Pair) -> Register {
    Register(FIRST_PAIR + pair as u16)
}

/// The register that the base is counted from, and how far above it that is.
fn base(rule: &FrameRule) -> Option<(Register, i32)> {
    let from_pointer = rule.pointer.map(|(pointer, depth)| (pair(pointer), depth));
    rule.depth.map(|depth| (SP, depth)).or(from_pointer)
}

/// What DWARF is told of a rule.
#[derive(Clone, Copy, PartialEq)]
struct Row {
    base: (Register, i32),
    return_address: ReturnAddress,
    lost: u16,
    saved: [u16; 16],
}

impl Row {
    fn new(rule: &FrameRule) -> Row {
        let base = base(rule);
        Row {
            base: base.unwrap_or((SP, 0)),
            return_address: base.map_or(ReturnAddress::Lost, |_| rule.return_address),
            lost: rule.changed | if rule.is_handler { 0 } else { CALLER_SAVED },
            saved: rule.saved,
        }
    }

    /// How far below the base a unit is saved, 0 if it is where it was, or `None` if it is lost.
    fn unit(&self, unit: usize) -> Option<u16> {
        Some(self.saved[unit]).filter(|&depth| depth != 0 || self.lost >> unit & 1 == 0)
    }

    /// States what differs from the row `before`.
    fn state(&self, before: Option<&Row>, mut add: impl FnMut(CallFrameInstruction)) {
        use CallFrameInstruction::{Cfa, Offset, SameValue, Undefined};
        if before.is_none_or(|before| before.base != self.base) {
            add(Cfa(self.base.0, self.base.1));
        }
        if before.is_none_or(|before| before.return_address != self.return_address) {
            add(match self.return_address {
                ReturnAddress::OnStack => Offset(IP, -4),
                ReturnAddress::In(holder) => CallFrameInstruction::Register(IP, pair(holder)),
                ReturnAddress::Lost => Undefined(IP),
            });
        }
        for unit in 0..self.saved.len() {
            if before.is_none_or(|before| before.unit(unit) != self.unit(unit)) {
                let register = Register(unit as u16);
                add(match self.unit(unit) {
                    None => Undefined(register),
                    Some(0) => SameValue(register),
                    Some(depth) => Offset(register, -i32::from(depth)),
                });
            }
        }
    }
}

/// A function, as far as its instructions adjoin, and its rule from each address on.
struct Run<'a> {
    code: Range<u32>,
    rules: Vec<(u32, &'a FrameRule)>,
}

fn runs(table: &crate::FrameTable) -> Vec<Run<'_>> {
    let (mut runs, mut entries) = (Vec::<Run>::new(), table.entries().iter().peekable());
    table.instructions().for_each(|(code, rule)| {
        while entries.next_if(|&&entry| entry < code.start).is_some() {}
        match runs.last_mut() {
            Some(run) if run.code.end == code.start && entries.peek() != Some(&&code.start) => {
                run.code.end = code.end;
                if run.rules.last().is_none_or(|last| !std::ptr::eq(last.1, rule)) {
                    run.rules.push((code.start, rule));
                }
            }
            _ => runs.push(Run { rules: vec![(code.start, rule)], code }),
        }
    });
    runs
}

pub fn write(program: &Program) -> gimli::write::Result<DebugFrame<EndianVec<LittleEndian>>> {
    let first = Row::new(&FrameRule::ENTRY);
    let (mut table, mut common) =
        (FrameTable::default(), CommonInformationEntry::new(ENCODING, 1, -1, IP));
    first.state(None, |instruction| common.add_instruction(instruction));
    let common = table.add_cie(common);
    for Run { code, rules } in runs(&crate::FrameTable::new(program)) {
        let start = Address::Constant(code.start.into());
        let (mut entry, mut before) = (FrameDescriptionEntry::new(start, code.len() as u32), first);
        for (address, rule) in rules {
            let row = Row::new(rule);
            if row != before {
                row.state(Some(&before), |change| {
                    entry.add_instruction(address - code.start, change)
                });
                before = row;
            }
        }
        table.add_fde(common, entry);
    }
    let mut section = DebugFrame::from(EndianVec::new(LittleEndian));
    table.write_debug_frame(&mut section)?;
    Ok(section)
}
