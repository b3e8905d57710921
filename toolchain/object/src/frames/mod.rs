//! Where each instruction's caller is, worked out from the finished code.
//!
//! Every path from every entry is followed, noting how far SP has moved and which registers were pushed or changed.
//! So compiled code, hand-written assembly and interrupt handlers all unwind alike, and none needs directives.

mod rule;

pub(crate) use rule::CALLER_SAVED;
pub use rule::{FrameRule, ReturnAddress};

use std::ops::Range;

use rustc_hash::FxHashSet;
use sd8516_isa::{Flow, Instruction, MAX_LENGTH, Op, Operand, decode};

use crate::{CODE_MARK, DATA_MARK, LineFlags, Program, SectionKind, SymbolKind};
use rule::RETURN_ADDRESS_BYTES;

const INTERRUPT_FRAME_BYTES: i32 = 8;

/// What is known at one byte of code. A length of 0 means that no instruction is known to start there.
#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    rule: u32,
    length: u8,
    is_data: bool,
    starts_function: bool,
    /// The compiler says that the call before it never returns.
    follows_dead_end: bool,
}

/// The frame rule of each instruction of a program that can be reached.
#[derive(Debug, Default)]
pub struct FrameTable {
    /// The address and the cells of each section of code.
    sections: Vec<(u32, Vec<Cell>)>,
    rules: Vec<FrameRule>,
    entries: Vec<u32>,
    exits: Vec<u32>,
}

/// How much is known of the way that an entry is entered.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Called,
    /// It is called, or else it is a handler.
    Function,
    /// A label that nothing plainly leads to. Only the way that it leaves says what was on the stack.
    Orphan,
}

impl FrameTable {
    pub fn new(program: &Program) -> FrameTable {
        let mut table = FrameTable::default();
        for section in
            program.image.sections.iter().filter(|section| section.kind == SectionKind::Code)
        {
            let mut cells = vec![Cell::default(); section.bytes.len()];
            for line in
                section.lines.iter().filter(|line| line.flags.contains(LineFlags::FOLLOWS_DEAD_END))
            {
                cells
                    .get_mut(line.offset as usize)
                    .into_iter()
                    .for_each(|cell| cell.follows_dead_end = true);
            }
            table.sections.push((section.address.unwrap_or(0), cells));
        }
        let placed = || {
            program
                .image
                .symbols
                .iter()
                .filter_map(|symbol| Some((program.address(symbol)?, symbol)))
        };
        table.mark_data(
            placed()
                .filter(|(_, symbol)| [DATA_MARK, CODE_MARK].contains(&symbol.name.as_str()))
                .map(|(address, symbol)| (address, symbol.name == DATA_MARK))
                .collect(),
        );

        // Functions come first, and local labels, whose names have a full stop, last.
        let mut labels: Vec<_> = placed()
            .filter(|(_, symbol)| symbol.is_named())
            .map(|(address, symbol)| {
                (
                    matches!(symbol.kind, SymbolKind::Label | SymbolKind::Data),
                    symbol.name.contains('.'),
                    address,
                )
            })
            .collect();
        labels.sort_unstable();
        let (functions, orphans) =
            labels.split_at(labels.partition_point(|&(is_label, ..)| !is_label));
        for &(_, _, address) in functions {
            table.cell_mut(address).into_iter().for_each(|cell| cell.starts_function = true);
        }
        let mut called = vec![program.entry];
        for &(_, _, address) in functions {
            table.enter(program, address, Entry::Function, &mut called);
            table.entries.push(address);
        }
        for orphan in orphans.iter().map(Some).chain([None]) {
            while let Some(address) = called.pop() {
                table.enter(program, address, Entry::Called, &mut called);
                table.entries.push(address);
            }
            if let Some(&(_, is_local, address)) = orphan
                && table.enter(program, address, Entry::Orphan, &mut called)
                && !is_local
            {
                table.entries.push(address);
            }
        }
        for list in [&mut table.entries, &mut table.exits] {
            list.sort_unstable();
            list.dedup();
        }
        table
    }

    /// Each mark has an address, and says whether data starts there. Of those at one address, the last counts.
    fn mark_data(&mut self, mut marks: Vec<(u32, bool)>) {
        marks.sort_by_key(|&(address, _)| address);
        for (index, &(start, _)) in marks.iter().enumerate().filter(|(_, mark)| mark.1) {
            let length = marks.get(index + 1).map_or(u32::MAX, |next| next.0 - start);
            if let Some((section, offset)) = self.locate(start) {
                self.sections[section].1[offset..]
                    .iter_mut()
                    .take(length as usize)
                    .for_each(|cell| cell.is_data = true);
            }
        }
    }

    fn locate(&self, address: u32) -> Option<(usize, usize)> {
        let index = self.sections.partition_point(|section| section.0 <= address).checked_sub(1)?;
        let offset = (address - self.sections[index].0) as usize;
        (offset < self.sections[index].1.len()).then_some((index, offset))
    }

    fn cell(&self, address: u32) -> Option<Cell> {
        self.locate(address).map(|(section, offset)| self.sections[section].1[offset])
    }

    fn cell_mut(&mut self, address: u32) -> Option<&mut Cell> {
        self.locate(address).map(|(section, offset)| &mut self.sections[section].1[offset])
    }

    /// Follows the code from `start`, and returns whether it was new.
    fn enter(
        &mut self,
        program: &Program,
        start: u32,
        entry: Entry,
        called: &mut Vec<u32>,
    ) -> bool {
        if self.cell(start).is_none_or(|cell| cell.length != 0 || cell.is_data) {
            return false;
        }
        let mut walk = Walk { table: self, program, start, entry, seen: Vec::new(), called };
        if let Err(rule) = walk.run(FrameRule::ENTRY) {
            for address in std::mem::take(&mut walk.seen) {
                walk.table.cell_mut(address).into_iter().for_each(|cell| cell.length = 0);
            }
            walk.entry = Entry::Called;
            _ = walk.run(rule);
        }
        true
    }

    /// Where the instruction that holds `address` starts.
    pub fn instruction_start(&self, address: u32) -> Option<u32> {
        (address.saturating_sub(MAX_LENGTH as u32)..=address).rev().find(|&start| {
            self.cell(start).is_some_and(|cell| u32::from(cell.length) > address - start)
        })
    }

    pub fn rule_at(&self, address: u32) -> Option<&FrameRule> {
        Some(&self.rules[self.cell(self.instruction_start(address)?)?.rule as usize])
    }

    /// Where functions, subroutines and handlers start, in order.
    pub fn entries(&self) -> &[u32] {
        &self.entries
    }

    /// The jumps within `range` that may go to another function.
    pub fn exits(&self, range: Range<u32>) -> &[u32] {
        let before = |limit| self.exits.partition_point(|&address| address < limit);
        &self.exits[before(range.start)..before(range.end)]
    }

    /// Each instruction's bytes and rule, in order.
    pub fn instructions(&self) -> impl Iterator<Item = (Range<u32>, &FrameRule)> {
        let cells = self.sections.iter().flat_map(|(base, cells)| (*base..).zip(cells));
        cells.filter(|(_, cell)| cell.length != 0).map(|(address, cell)| {
            (address..address + u32::from(cell.length), &self.rules[cell.rule as usize])
        })
    }
}

/// One pass over all that an entry leads to, short of its callees.
struct Walk<'a> {
    table: &'a mut FrameTable,
    program: &'a Program,
    start: u32,
    entry: Entry,
    seen: Vec<u32>,
    called: &'a mut Vec<u32>,
}

impl Walk<'_> {
    /// Fails with the right first rule, if the code shows that `first` was not.
    fn run(&mut self, first: FrameRule) -> Result<(), FrameRule> {
        let own_rules = self.table.rules.len() as u32;
        // Assembly does not say which calls never return, so what follows a call waits, and yields to any jump there.
        let (mut pending, mut after_calls) = (vec![(self.start, first)], Vec::new());
        let mut tables = FxHashSet::default();
        loop {
            let follows_call = pending.is_empty();
            let Some((address, mut rule)) = pending.pop().or_else(|| after_calls.pop()) else {
                return Ok(());
            };
            let Some(cell) = self.table.cell(address) else {
                continue;
            };
            if cell.starts_function && address != self.start
                || follows_call && cell.follows_dead_end
            {
                continue;
            }
            if cell.length != 0 {
                let known = self.table.rules[cell.rule as usize];
                if cell.rule < own_rules && !follows_call {
                    self.confirm(&rule, known.depth, known.is_handler)?;
                }
                let is_misfit =
                    known.depth.zip(rule.depth).is_some_and(|(known, new)| known != new);
                rule = known.meet(&rule);
                if rule == known || is_misfit && (follows_call || cell.rule < own_rules) {
                    continue;
                }
            }
            // Bytes that are no instruction get a rule too, for the fault that they cause.
            let decoded = self
                .program
                .bytes_at(address)
                .filter(|_| !cell.is_data)
                .and_then(|bytes| decode(bytes, address));
            let halt = || (Instruction::new(Op::Halt, &[]), 1);
            let (instruction, length) =
                decoded.map_or_else(halt, |decoded| (decoded.instruction, decoded.length()));
            if self.table.rules.len() as u32 == own_rules || self.table.rules.last() != Some(&rule)
            {
                self.table.rules.push(rule);
            }
            let index = self.table.rules.len() as u32 - 1;
            self.table
                .cell_mut(address)
                .into_iter()
                .for_each(|cell| (cell.rule, cell.length) = (index, length as u8));
            self.seen.extend((cell.length == 0).then_some(address));

            let next = address + length as u32;
            let target = instruction.target();
            rule.step(&instruction);
            match (instruction.op, instruction.op.flow()) {
                (Op::Rti, _) => self.confirm(&rule, Some(INTERRUPT_FRAME_BYTES), true)?,
                (Op::Ret, _) => self.confirm(&rule, Some(RETURN_ADDRESS_BYTES), false)?,
                (Op::Halt, _) => {}
                (_, Flow::Call) => {
                    self.called.extend(target.filter(|_| cell.length == 0));
                    after_calls.push((next, rule));
                }
                (_, flow @ (Flow::Jump | Flow::Branch)) => {
                    let leaves = |target| {
                        target != self.start
                            && self.table.cell(target).is_some_and(|cell| cell.starts_function)
                    };
                    if target.map_or(flow == Flow::Jump, leaves) {
                        self.table.exits.push(address);
                    }
                    tables.clear();
                    let entries =
                        self.table_entries(&instruction).filter(|&entry| tables.insert(entry));
                    pending.extend(
                        entries
                            .chain(target)
                            .chain((flow == Flow::Branch).then_some(next))
                            .map(|to| (to, rule)),
                    );
                }
                _ => pending.push((next, rule)),
            }
        }
    }

    /// Checks the first guess against a place where the depth must be `wanted`.
    fn confirm(
        &mut self,
        rule: &FrameRule,
        wanted: Option<i32>,
        is_handler: bool,
    ) -> Result<(), FrameRule> {
        let depth = match std::mem::replace(&mut self.entry, Entry::Called) {
            Entry::Function if is_handler => INTERRUPT_FRAME_BYTES,
            Entry::Orphan if let (Some(found), Some(wanted)) = (rule.depth, wanted) => {
                RETURN_ADDRESS_BYTES
                    .saturating_add(wanted)
                    .saturating_sub(found)
                    .max(RETURN_ADDRESS_BYTES)
            }
            Entry::Orphan if is_handler => INTERRUPT_FRAME_BYTES,
            _ => return Ok(()),
        };
        let first = FrameRule { depth: Some(depth), is_handler, ..FrameRule::ENTRY };
        if first == FrameRule::ENTRY { Ok(()) } else { Err(first) }
    }

    /// Where a `JTAB` may go.
    fn table_entries(&self, instruction: &Instruction) -> impl Iterator<Item = u32> {
        let (count, bytes) = match (instruction.op, instruction.operands()) {
            (Op::Jtab, &[_, Operand::Imm(count), Operand::Imm(table)]) => {
                (count as usize, self.program.bytes_at(table as u32))
            }
            _ => (0, None),
        };
        bytes
            .unwrap_or_default()
            .as_chunks()
            .0
            .iter()
            .take(count)
            .map(|&[low, high, bank]| u32::from_le_bytes([low, high, bank, 0]))
    }
}
