//! The regions that exist: how to enter them, and which guest bytes they came from.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::CELL_COUNT;
use super::compiler::{Code, Translation};
use super::region::Region;
use crate::interpreter::{Key, Steps};

/// Regions are found by the guest pages that they depend on.
const PAGE_BYTES: u32 = 256;

struct Record {
    spans: Vec<Range<u32>>,
    /// Its own instructions, without those of inlined callees.
    covers: Vec<Key>,
    /// `None` while it is being translated.
    code: Option<Code>,
    /// The entries that no newer region has taken over.
    entries: Vec<Key>,
}

pub(super) struct Catalogue {
    /// The code that translated calls and jumps go to, by the low bits of their key.
    cells: Box<[usize]>,
    empty_region: usize,
    records: FxHashMap<u32, Record>,
    /// The region and code of each entry.
    entries: FxHashMap<Key, (u32, usize)>,
    pages: FxHashMap<u32, Vec<u32>>,
    /// Bytes that no region depends on. Code that has just changed tends to change again.
    unclaimed: Range<u32>,
    last_id: u32,
    pub mapped_bytes: usize,
}

fn pages(span: &Range<u32>) -> Range<u32> {
    span.start / PAGE_BYTES..span.end.div_ceil(PAGE_BYTES)
}

impl Catalogue {
    pub fn new(mut cells: Box<[usize]>, empty_region: usize) -> Catalogue {
        cells.fill(empty_region);
        let (records, entries, pages, unclaimed) = Default::default();
        Catalogue {
            cells,
            empty_region,
            records,
            entries,
            pages,
            unclaimed,
            last_id: 0,
            mapped_bytes: 0,
        }
    }

    /// The code to enter at `key`. It takes the key's cell back from any entry that shares it.
    #[inline]
    pub fn code_at(&mut self, key: Key) -> Option<usize> {
        let &(_, code) = self.entries.get(&key)?;
        self.cells[key.0 as usize % CELL_COUNT] = code;
        Some(code)
    }

    /// Notes a region that is about to be translated, so that a change to its bytes in the meantime is caught.
    pub fn announce(&mut self, region: &Region, steps: &mut Steps) -> u32 {
        (self.last_id, self.unclaimed) = (self.last_id.wrapping_add(1), 0..0);
        let covers: Vec<Key> =
            region.nodes.iter().filter(|node| !node.is_copy).map(|node| node.step.key).collect();
        for &key in &covers {
            steps.update_profile(key, |profile| profile.cover());
        }
        for page in region.spans.iter().flat_map(pages) {
            let ids = self.pages.entry(page).or_default();
            if ids.last() != Some(&self.last_id) {
                ids.push(self.last_id);
            }
        }
        let record =
            Record { spans: region.spans.clone(), covers, code: None, entries: Vec::new() };
        self.records.insert(self.last_id, record);
        self.last_id
    }

    pub fn install(&mut self, Translation { id, bytes, entries }: Translation, steps: &mut Steps) {
        let Some(record) = self.records.get_mut(&id) else { return };
        let Some(code) = bytes.and_then(|bytes| Code::map(&bytes, id)) else { return };
        let address = code.address();
        self.mapped_bytes += code.mapped_bytes();
        (record.code, record.entries) = (Some(code), entries.clone());
        for key in entries {
            self.cells[key.0 as usize % CELL_COUNT] = address;
            steps.update_profile(key, |profile| profile.become_entry());
            if let Some((older, _)) = self.entries.insert(key, (id, address)) {
                let record = self.records.get_mut(&older).expect("entries belong to records");
                record.entries.retain(|&entry| entry != key);
                if record.entries.is_empty() {
                    self.remove(older);
                }
            }
        }
    }

    /// Drops every region that depends on a byte of `changed`, and lets its code earn a new one.
    #[inline]
    pub fn invalidate(&mut self, changed: &Range<u32>, steps: &mut Steps) {
        if self.unclaimed != *changed {
            self.drop_dependants(changed, steps);
            self.unclaimed = changed.clone();
        }
    }

    fn drop_dependants(&mut self, changed: &Range<u32>, steps: &mut Steps) {
        let overlaps = |id: &u32| {
            let spans = &self.records[id].spans;
            spans
                .get(spans.partition_point(|span| span.end <= changed.start))
                .is_some_and(|span| span.start < changed.end)
        };
        let candidates = pages(changed).filter_map(|page| self.pages.get(&page)).flatten();
        for id in candidates.copied().filter(overlaps).collect::<Vec<_>>() {
            let Some(record) = self.remove(id) else { continue };
            for &key in &record.entries {
                steps.update_profile(key, |profile| profile.is_entry = false);
            }
            for &key in &record.covers {
                steps.update_profile(key, |profile| profile.uncover());
            }
        }
    }

    fn remove(&mut self, id: u32) -> Option<Record> {
        let record = self.records.remove(&id)?;
        for key in &record.entries {
            self.entries.remove(key);
            self.cells[key.0 as usize % CELL_COUNT] = self.empty_region;
        }
        for page in record.spans.iter().flat_map(pages) {
            self.pages.entry(page).or_default().retain(|&other| other != id);
        }
        self.mapped_bytes -= record.code.as_ref().map_or(0, Code::mapped_bytes);
        Some(record)
    }
}
