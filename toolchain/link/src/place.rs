//! Gives each section an address: in bank 0 while there is room, then from bank 3 up.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sd8516_map::{HIGH_MEMORY, KERNAL_STACK};
use sd8516_object::{CHECK_SYMBOL, NEAR_END, NEAR_MARGIN, SectionKind, checked_margin};

use crate::Error;
use crate::collect::Live;
use crate::resolve::{Linker, SectionId};
use crate::synthetic::{LISTS, list_of};

/// The emulator slows stores to a line of memory that holds code, so a C program's variables get lines of their own.
const LINE: u32 = 64;
/// How far the emulator's test of a line looks into the next.
const SPARE: u32 = 64;

pub(crate) struct Layout {
    /// By module and section. `None` for one that is dropped.
    pub addresses: Vec<Vec<Option<u32>>>,
    /// The sections that are kept, with their addresses, in order.
    pub order: Vec<(u32, SectionId)>,
    /// Where the heaps of bank 0 and of high memory can start.
    pub first_free: (u32, u32),
}

/// Sections that go one after another.
struct Block {
    members: Vec<SectionId>,
    kind: SectionKind,
    near: bool,
    size: u32,
    align: u32,
    /// Bytes to leave free on each side.
    margin: u32,
}

/// Free memory, which is taken from its start.
#[derive(Clone)]
struct Gap {
    free: Range<u32>,
    /// Whether what was last put here is writable.
    writable: Option<bool>,
}

impl Gap {
    /// Where `block` would start, and how many bytes too many it would have.
    fn offer(&self, block: &Block, keep_apart: bool) -> (u32, u32) {
        let changes_use = self.writable == Some(block.kind < SectionKind::Data);
        let mut start = self.free.start;
        if keep_apart && changes_use {
            let spare = if block.kind < SectionKind::Data { SPARE } else { 0 };
            start = (start + spare).next_multiple_of(LINE);
        }
        let start = (start + block.margin).next_multiple_of(block.align);
        let end =
            if block.near { self.free.end.min(NEAR_END - NEAR_MARGIN) } else { self.free.end };
        (start, (start + block.margin).saturating_add(block.size).saturating_sub(end))
    }
}

impl Linker {
    pub(crate) fn is_checked(&self) -> bool {
        self.globals.contains_key(CHECK_SYMBOL)
    }

    pub(crate) fn place(&self, live: &[Live], bare: bool, ram: u32) -> Result<Layout, Error> {
        let mut order: Vec<_> = live
            .iter()
            .filter_map(|live| Some((self.section(live.id).address?, live.id)))
            .collect();
        // The other sections of a bare program follow its first.
        let first = order
            .iter()
            .find(|(_, id)| bare && self.section(*id).size > 0)
            .map(|&(address, _)| address);
        order.sort();
        self.check_fixed(&order)?;
        let gaps = self.gaps(&order, first, ram);
        let mut blocks = self.blocks(live);
        blocks.sort_by_key(|block| block.kind);
        let placed = self.fill(gaps.clone(), &blocks, bare).or_else(|_| {
            // Bank 0 is crowded, so what must be there goes first.
            blocks.sort_by_key(|block| !block.near);
            self.fill(gaps, &blocks, bare)
        });
        order.extend(placed?);
        order.sort_by_key(|&(address, _)| address);

        let mut addresses = self.per_section(None);
        let mut first_free = (NEAR_MARGIN, HIGH_MEMORY);
        for &(address, id) in &order {
            addresses[id.module][id.index] = Some(address);
            let end = (address + self.section(id).size).next_multiple_of(LINE);
            if address < NEAR_END {
                first_free.0 = first_free.0.max(end.min(NEAR_END));
            }
            first_free.1 = first_free.1.max(end);
        }
        Ok(Layout { addresses, order, first_free })
    }

    /// Refuses sections whose own addresses make them overlap each other or the KERNAL.
    fn check_fixed(&self, fixed: &[(u32, SectionId)]) -> Result<(), Error> {
        let mut previous: Option<(u32, SectionId)> = None;
        for &(address, id) in fixed.iter().filter(|(_, id)| self.section(*id).size > 0) {
            if let Some((end, other)) = previous.filter(|&(end, _)| end > address) {
                let (one, other) = (self.describe(id, 0), self.describe(other, 0));
                let message = format!(
                    "{one} starts at ${address:06X}, but {other} runs {} bytes past that",
                    end - address
                );
                return Err(self.error_at(id, 0, "", message));
            }
            let end = address + self.section(id).size;
            if address < NEAR_END && end > NEAR_END {
                let offset = NEAR_END - address;
                let message = format!(
                    "{} runs {} bytes past the end of bank 0, into the KERNAL; there is room from '.address ${HIGH_MEMORY:06X}' up",
                    self.describe(id, offset),
                    end - NEAR_END
                );
                return Err(self.error_at(id, offset, "", message));
            }
            previous = Some((end, id));
        }
        Ok(())
    }

    /// What the `fixed` sections leave of programs' memory, in the order in which to use it.
    fn gaps(&self, fixed: &[(u32, SectionId)], first: Option<u32>, ram: u32) -> Vec<Gap> {
        let mut areas = vec![NEAR_MARGIN..NEAR_END, HIGH_MEMORY..ram];
        // A program that takes the KERNAL's place has its room too.
        areas.extend(
            first
                .filter(|first| (NEAR_END..KERNAL_STACK).contains(first))
                .map(|first| first..KERNAL_STACK),
        );
        let mut between = Vec::new();
        let mut start = 0;
        for &(address, id) in fixed.iter().filter(|(_, id)| self.section(*id).size > 0) {
            between.push(start..address);
            start = address + self.section(id).size;
        }
        between.push(start..ram);
        let overlaps = between
            .iter()
            .flat_map(|a| areas.iter().map(|b| a.start.max(b.start)..a.end.min(b.end)));
        let mut gaps: Vec<_> = overlaps
            .filter(|free| !free.is_empty())
            .map(|free| Gap { free, writable: None })
            .collect();
        gaps.sort_by_key(|gap| (first.is_some_and(|first| gap.free.start < first), gap.free.start));
        gaps
    }

    fn blocks(&self, live: &[Live]) -> Vec<Block> {
        let is_checked = self.is_checked();
        let block = |members: Vec<Live>| {
            let sections = || members.iter().map(|live| self.section(live.id));
            let kind = sections().map(|section| section.kind).max().unwrap_or_default();
            let size = sections().fold(0u32, |size, section| size.saturating_add(section.size));
            Block {
                kind,
                margin: if is_checked && kind != SectionKind::Code {
                    checked_margin(size)
                } else {
                    0
                },
                near: members.iter().any(|live| live.near),
                size,
                align: sections().map(|section| section.align).max().unwrap_or(1),
                members: members.iter().map(|live| live.id).collect(),
            }
        };
        let (mut blocks, mut lists) = (Vec::new(), LISTS.map(|_| Vec::new()));
        for &live in live.iter().filter(|live| self.section(live.id).address.is_none()) {
            match list_of(self.section(live.id)) {
                Some((list, _)) => lists[list].push(live),
                None => blocks.push(block(vec![live])),
            }
        }
        for mut list in lists {
            list.sort_by_key(|live| list_of(self.section(live.id)));
            blocks.push(block(list));
        }
        blocks
    }

    /// Puts each block in the first gap that holds it.
    fn fill(
        &self,
        mut gaps: Vec<Gap>,
        blocks: &[Block],
        bare: bool,
    ) -> Result<Vec<(u32, SectionId)>, Error> {
        let mut placed = Vec::new();
        // Gaps only shrink, so a search resumes where that for the last block of its shape ended.
        let mut first_hopeful = FxHashMap::default();
        for block in blocks {
            let shape = (
                block.size,
                block.margin,
                block.align,
                block.near,
                block.kind >= SectionKind::Data,
            );
            let index = first_hopeful.entry(shape).or_insert(0);
            let offer = |gap: &Gap| gap.offer(block, !bare);
            *index += gaps[*index..].iter().take_while(|gap| offer(gap).1 > 0).count();
            let mut address = match gaps.get_mut(*index) {
                Some(gap) => {
                    let (start, _) = offer(gap);
                    if block.size > 0 {
                        (gap.free.start, gap.writable) = (
                            start + block.size + block.margin,
                            Some(block.kind >= SectionKind::Data),
                        );
                    }
                    start
                }
                None if block.size == 0 => NEAR_MARGIN,
                None => {
                    let excess = gaps.iter().map(|gap| offer(gap).1).min();
                    return Err(self.no_room(block, excess.unwrap_or(block.size)));
                }
            };
            for &id in &block.members {
                placed.push((address, id));
                address += self.section(id).size;
            }
        }
        Ok(placed)
    }

    fn no_room(&self, block: &Block, excess: u32) -> Error {
        let id = block.members[0];
        let memory = if block.near {
            "bank 0, where 16-bit addresses need it"
        } else {
            "the RAM that is left"
        };
        let message = format!(
            "{} ({} bytes) does not fit in {memory}, by {excess} bytes",
            self.describe(id, 0),
            block.size
        );
        Error { lacks_room: true, ..self.error_at(id, 0, "", message) }
    }
}
