//! Where each instruction's caller is, worked out from the finished code.
//!
//! Every path from every entry is followed, noting how far SP has moved and which registers were pushed or changed.
//! So compiled code, hand-written assembly and interrupt handlers all unwind alike, and none needs directives.

mod rule;
mod walk;

pub(crate) use rule::CALLER_SAVED;
pub use rule::{FrameRule, ReturnAddress};

use std::ops::Range;

use sd8516_isa::MAX_LENGTH;

use crate::{CODE_MARK, DATA_MARK, LineFlags, Program, Section, SectionKind, SymbolKind};
use walk::Entry;

/// What is known at one byte of code. A length of 0 means that no instruction is known to start there.
#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    rule: u32,
    length: u8,
    is_data: bool,
    starts_function: bool,
    /// A call just before it never returns: the compiler says so, or the call ends its function.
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

fn blank_cells(section: &Section) -> Vec<Cell> {
    let mut cells = vec![Cell::default(); section.bytes.len()];
    for line in section.lines.iter().filter(|line| line.flags.contains(LineFlags::FOLLOWS_DEAD_END))
    {
        if let Some(cell) = cells.get_mut(line.offset as usize) {
            cell.follows_dead_end = true;
        }
    }
    cells
}

impl FrameTable {
    pub fn new(program: &Program) -> FrameTable {
        let code =
            program.image.sections.iter().filter(|section| section.kind == SectionKind::Code);
        let sections = code.map(|section| (section.address.unwrap_or(0), blank_cells(section)));
        let mut table = FrameTable { sections: sections.collect(), ..FrameTable::default() };
        let (mut marks, mut functions, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        for symbol in &program.image.symbols {
            let Some(address) = program.address(symbol) else { continue };
            // Local labels, whose names have a full stop, are tried last.
            let entry = (symbol.name.contains('.'), address);
            match (symbol.name.as_str(), symbol.kind) {
                ("", _) => {}
                (name @ (DATA_MARK | CODE_MARK), _) => marks.push((address, name == DATA_MARK)),
                (_, SymbolKind::Function | SymbolKind::AddressedFunction) => {
                    functions.push(entry);
                    if let Some(after) = table.cell_mut(address.saturating_add(symbol.size)) {
                        after.follows_dead_end = true;
                    }
                }
                (_, SymbolKind::Label | SymbolKind::Data) => labels.push(entry),
            }
        }
        functions.sort_unstable();
        labels.sort_unstable();
        table.mark_data(marks);
        table.enter_all(program, &functions, &labels);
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
                let cells = self.sections[section].1[offset..].iter_mut();
                cells.take(length as usize).for_each(|cell| cell.is_data = true);
            }
        }
    }

    /// Follows the functions, then what they call, then the labels that are left. Each is its address, after
    /// whether it is local.
    fn enter_all(&mut self, program: &Program, functions: &[(bool, u32)], labels: &[(bool, u32)]) {
        for &(_, address) in functions {
            self.cell_mut(address).into_iter().for_each(|cell| cell.starts_function = true);
        }
        let mut called = vec![program.entry];
        for &(_, address) in functions {
            self.enter(program, address, Entry::Function, &mut called);
            self.entries.push(address);
        }
        for label in labels.iter().map(Some).chain([None]) {
            while let Some(address) = called.pop() {
                self.enter(program, address, Entry::Called, &mut called);
                self.entries.push(address);
            }
            if let Some(&(is_local, address)) = label
                && self.enter(program, address, Entry::Orphan, &mut called)
                && !is_local
            {
                self.entries.push(address);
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
