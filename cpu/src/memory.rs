//! The address space, and the one test that every store makes.
//!
//! A load is a mask and a move. A store also tests the byte of its 64-byte line in a table. A line is *open*
//! when nothing needs to know of a store that starts in it, even one that reaches through the next line. Every
//! other store takes the slow way, which looks at the watch flags of each byte. Lines start closed, so the
//! slow way also learns which chunks were ever written, and nothing has to visit all 16 MiB.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use sd8516_isa::{ADDRESS_MASK, GUARDED_BYTES, Width};

use crate::Fault;
use crate::block::{Block, zeroed_block};
use crate::cpu::{read_le, write_le};

pub const ADDRESS_SPACE: u32 = ADDRESS_MASK + 1;

/// RAM is fitted, and reported as written, in chunks of this size.
pub const CHUNK_BYTES: u32 = 4096;

pub(crate) const LINE_BYTES: u32 = 64;

/// An open line vouches for this many bytes from any address in it: a burst, or the fields of a small structure.
pub(crate) const OVERHANG: u32 = 64;

/// Marks bytes that translated code stores to without a test. Watching one makes it stale code.
const UNTESTED: u8 = 1 << 7;

/// The first bytes appear again after the last, so that a load near the end wraps without a test.
pub(crate) const MIRROR_BYTES: u32 = GUARDED_BYTES;

/// One allocation holds the line table, the translator's scratch space and the bytes, so that translated code
/// finds all three from one address.
pub(crate) const BYTES_OFFSET: usize = (ADDRESS_SPACE / LINE_BYTES + CHUNK_BYTES) as usize;
const BLOCK_BYTES: usize = BYTES_OFFSET + (ADDRESS_SPACE + MIRROR_BYTES) as usize;

bitflags::bitflags! {
    /// Who needs to know of a store to a byte.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Watch: u8 {
        /// [`crate::Bus::observe`] sees the store just before it lands.
        const OBSERVED = 1 << 0;
        /// The store lands, and the run ends with [`crate::Stop::Control`].
        const CONTROL = 1 << 1;
        /// The engine has decoded this byte. Only the engine sets and clears this.
        const CODE = 1 << 2;
        /// A write lands, be it a device's, and waits for [`Memory::take_trapped_write`].
        const TRAPPED = 1 << 3;
        /// Under the null guard, a store is [`Fault::CodeStore`].
        const PROTECTED = 1 << 4;
    }
}

#[derive(Clone, Copy, Default)]
struct Chunk {
    written: bool,
    /// Every flag that may be set on one of its bytes.
    watches: u8,
}

pub struct Memory {
    block: Block<BLOCK_BYTES>,
    /// A mapping like the bytes': the allocator would clear all of it for each memory after the first.
    watches: Block<{ (ADDRESS_SPACE + LINE_BYTES) as usize }>,
    chunks: Vec<Chunk>,
    fitted: u32,
    /// Code that has changed since the engine last looked.
    pub(crate) stale_code: Vec<Range<u32>>,
    /// The last write that touched [`Watch::TRAPPED`] bytes.
    pub(crate) trapped_write: Option<Range<u32>>,
    /// Bytes around the stack that nothing watches.
    unwatched: Range<u32>,
    /// Tells an engine that what it decoded came from another memory.
    pub(crate) identity: u64,
}

/// The one or two ranges that `length` bytes from `address` cover, since addresses wrap.
fn spans(address: u32, length: u32) -> impl Iterator<Item = Range<u32>> {
    let start = address & ADDRESS_MASK;
    let end = start + length.min(ADDRESS_SPACE);
    [start..end.min(ADDRESS_SPACE), 0..end.saturating_sub(ADDRESS_SPACE)]
        .into_iter()
        .filter(|span| !span.is_empty())
}

#[inline]
fn indexes(span: &Range<u32>) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// The numbers of the pieces of `size` bytes that `span` overlaps.
#[inline]
fn pieces(span: &Range<u32>, size: u32) -> Range<u32> {
    span.start / size..span.end.div_ceil(size)
}

impl Memory {
    /// Zeroed memory, of which the first `fitted` bytes (rounded up to a chunk) are RAM.
    pub fn new(fitted: u32) -> Memory {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(1);
        Memory {
            block: zeroed_block(),
            watches: zeroed_block(),
            chunks: vec![Chunk::default(); (ADDRESS_SPACE / CHUNK_BYTES) as usize],
            fitted: fitted.min(ADDRESS_SPACE).next_multiple_of(CHUNK_BYTES),
            stale_code: Vec::new(),
            trapped_write: None,
            unwatched: 0..0,
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
        }
    }

    pub fn fitted(&self) -> u32 {
        self.fitted
    }

    /// The whole address space. What is not fitted reads 0.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.block[BYTES_OFFSET..][..ADDRESS_SPACE as usize]
    }

    /// At least 256 bytes from `address` on, wrapping at 24 bits.
    #[inline(always)]
    pub fn bytes_from(&self, address: u32) -> &[u8] {
        &self.block[BYTES_OFFSET + (address & ADDRESS_MASK) as usize..]
    }

    #[inline(always)]
    pub fn load(&self, width: Width, address: u32) -> u64 {
        read_le(width, self.bytes_from(address))
    }

    /// Writes as a device or loader does: nobody is told, and what falls outside the fitted RAM is dropped.
    #[inline]
    pub fn write(&mut self, address: u32, mut bytes: &[u8]) {
        for span in spans(address, bytes.len() as u32) {
            let (these, rest) = bytes.split_at(span.len());
            // Rewriting code with the same bytes must not cost its translation.
            if self.bytes()[indexes(&span)] != *these {
                self.modify(span, |target| target.copy_from_slice(&these[..target.len()]));
            }
            bytes = rest;
        }
    }

    /// Lets a device change `range` in place. `change` gets only the part that lies in fitted RAM.
    #[inline]
    pub fn modify<T>(&mut self, range: Range<u32>, change: impl FnOnce(&mut [u8]) -> T) -> T {
        let end = range.end.min(self.fitted);
        let span = range.start.min(end)..end;
        self.mark_written(&span);
        let watches = self.watches_in(&span, Watch::CODE | Watch::TRAPPED);
        if watches.contains(Watch::CODE) {
            self.stale_code.push(span.clone());
        }
        if watches.contains(Watch::TRAPPED) {
            self.trapped_write = Some(span.clone());
        }
        let bytes = &mut self.block[BYTES_OFFSET..];
        let result = change(&mut bytes[indexes(&span)]);
        if span.start < MIRROR_BYTES {
            bytes.copy_within(..MIRROR_BYTES as usize, ADDRESS_SPACE as usize);
        }
        result
    }

    /// Lends a device the whole address space, followed by its first 256 bytes again. `change` must
    /// stay within fitted RAM, and gives back a range that covers what it changed.
    #[inline]
    pub fn modify_anywhere<T>(&mut self, change: impl FnOnce(&mut [u8]) -> (T, Range<u32>)) -> T {
        let (result, changed) = change(&mut self.block[BYTES_OFFSET..]);
        self.modify(changed, |_| result)
    }

    /// Each chunk that holds anything but zeros, with its address.
    pub fn chunks(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let written = |number: usize| self.chunks.get(number).is_some_and(|chunk| chunk.written);
        let chunks = self.bytes().chunks_exact(CHUNK_BYTES as usize).enumerate();
        chunks
            // A store may have reached over from the chunk before.
            .filter(move |&(number, _)| written(number) || written(number.wrapping_sub(1)))
            .filter(|(_, bytes)| *bytes != [0; CHUNK_BYTES as usize])
            .map(|(number, bytes)| (number as u32 * CHUNK_BYTES, bytes))
    }

    /// Sets `watch` on `range`, which may wrap past the last address.
    pub fn watch(&mut self, range: Range<u32>, watch: Watch) {
        for span in spans(range.start, range.len() as u32) {
            if self.watches_in(&span, Watch::from_bits_retain(UNTESTED)).bits() != 0 {
                self.stale_code.push(span.clone());
            }
            self.watches[indexes(&span)]
                .iter_mut()
                .for_each(|flags| *flags = *flags & !UNTESTED | watch.bits());
            for chunk in &mut self.chunks[indexes(&pieces(&span, CHUNK_BYTES))] {
                chunk.watches |= watch.bits();
            }
            self.block[indexes(&lines_that_reach(&span))].fill(0);
            if span.start < self.unwatched.end && self.unwatched.start < span.end {
                self.unwatched = 0..0;
            }
        }
    }

    pub fn unwatch(&mut self, range: Range<u32>, watch: Watch) {
        for span in spans(range.start, range.len() as u32) {
            self.watches[indexes(&span)].iter_mut().for_each(|flags| *flags &= !watch.bits());
            let whole_chunks = span.start.div_ceil(CHUNK_BYTES)..span.end / CHUNK_BYTES;
            whole_chunks.for_each(|number| self.chunks[number as usize].watches &= !watch.bits());
            self.open_lines(lines_that_reach(&span));
        }
    }

    /// The engine does not run on until this is called.
    pub fn take_trapped_write(&mut self) -> Option<Range<u32>> {
        self.trapped_write.take()
    }

    /// Makes a store that nobody needs to know of, if its line is open.
    #[inline(always)]
    pub(crate) fn store_if_open(&mut self, width: Width, address: u32, value: u64) -> bool {
        let address = address & ADDRESS_MASK;
        let open = self.block[(address / LINE_BYTES) as usize] != 0;
        if open {
            write_le(width, &mut self.block[BYTES_OFFSET + address as usize..], value);
        }
        open
    }

    /// [`Memory::store_if_open`] for one to 64 bytes.
    #[inline]
    pub(crate) fn burst_if_open(&mut self, address: u32, bytes: &[u8]) -> bool {
        let start = (address & ADDRESS_MASK) as usize;
        let open = self.block[start / LINE_BYTES as usize] != 0;
        if open {
            self.block[BYTES_OFFSET + start..][..bytes.len()].copy_from_slice(bytes);
        }
        open
    }

    /// Makes a store that is no fault, and whose bytes have the flags `watches`.
    #[inline]
    pub(crate) fn land(&mut self, address: u32, bytes: &[u8], watches: Watch) {
        let span = address..address + bytes.len() as u32;
        if watches.contains(Watch::TRAPPED) {
            self.trapped_write = Some(span.clone());
        }
        if watches.contains(Watch::CODE) || span.end > ADDRESS_SPACE {
            return self.write(address, bytes);
        }
        if !self.is_written(address) {
            self.mark_written(&span);
        }
        let memory = &mut self.block[BYTES_OFFSET..];
        match *bytes {
            [byte] => memory[address as usize] = byte,
            [low, high] => memory[address as usize..][..2].copy_from_slice(&[low, high]),
            _ => memory[indexes(&span)].copy_from_slice(bytes),
        }
        if address < MIRROR_BYTES {
            memory.copy_within(..MIRROR_BYTES as usize, ADDRESS_SPACE as usize);
        }
    }

    #[inline]
    pub(crate) fn is_written(&self, address: u32) -> bool {
        self.chunks[((address & ADDRESS_MASK) / CHUNK_BYTES) as usize].written
    }

    /// Who watches any of the bytes of a store, unless it is a fault. `length` is at most a burst.
    #[inline]
    pub(crate) fn check_store(
        &self,
        address: u32,
        length: u32,
        guard: bool,
    ) -> Result<Watch, Fault> {
        let (end, wraps) = (address + length, address + length > ADDRESS_SPACE);
        if end.min(ADDRESS_SPACE) > self.fitted {
            return Err(Fault::UnfittedStore(address.max(self.fitted)));
        }
        if guard && (address < GUARDED_BYTES || wraps) {
            return Err(Fault::NullStore(if wraps { 0 } else { address }));
        }
        let flags =
            (address..end).fold(0, |all, at| all | self.watches[(at & ADDRESS_MASK) as usize]);
        if guard && flags & Watch::PROTECTED.bits() != 0 {
            return Err(Fault::CodeStore(address));
        }
        Ok(Watch::from_bits_truncate(flags))
    }

    #[inline]
    fn watches_in(&self, span: &Range<u32>, wanted: Watch) -> Watch {
        let chunks = &self.chunks[indexes(&pieces(span, CHUNK_BYTES))];
        if chunks.iter().all(|chunk| chunk.watches & wanted.bits() == 0) {
            return Watch::empty();
        }
        Watch::from_bits_retain(
            self.watches[indexes(span)].iter().fold(0, |all, flags| all | flags),
        ) & wanted
    }

    /// Marks the chunks of `span`, which lies in fitted RAM, and opens what it can of their lines.
    #[inline]
    pub(crate) fn mark_written(&mut self, span: &Range<u32>) {
        for number in pieces(span, CHUNK_BYTES) {
            if !std::mem::replace(&mut self.chunks[number as usize].written, true) {
                self.open_lines(pieces(
                    &(number * CHUNK_BYTES..(number + 1) * CHUNK_BYTES),
                    LINE_BYTES,
                ));
            }
        }
    }

    fn open_lines(&mut self, lines: Range<u32>) {
        // A frame buffer is let go at each page flip, so most of its lines are judged at once.
        let inner = lines.start + 1..lines.end.saturating_sub(2).max(lines.start + 1);
        let all_reach =
            inner.start * LINE_BYTES..(inner.end * LINE_BYTES + OVERHANG).min(ADDRESS_SPACE);
        let inner_is_clear =
            !inner.is_empty() && self.watches_in(&all_reach, Watch::all()).is_empty();
        for line in lines {
            let reach = line * LINE_BYTES..(line + 1) * LINE_BYTES + OVERHANG;
            let open = self.chunks[(reach.start / CHUNK_BYTES) as usize].written
                && reach.start >= MIRROR_BYTES
                && reach.end <= self.fitted
                && (inner_is_clear && inner.contains(&line)
                    || self.watches_in(&reach, Watch::all()).is_empty());
            self.block[line as usize] = open.into();
        }
    }
}

#[cfg(feature = "translator")]
impl Memory {
    /// How far from SP an unwatched range is sought, each way.
    const STACK_REACH: u32 = 256 * 1024;

    /// The host address of the byte at address 0. Translated code also uses what lies before it.
    #[inline]
    pub(crate) fn origin(&mut self) -> usize {
        self.block.as_mut_ptr().expose_provenance() + BYTES_OFFSET
    }

    /// The last `N` bytes before the origin, which no line of the table uses.
    #[inline]
    pub(crate) fn scratch<const N: usize>(&mut self) -> &mut [u8; N] {
        self.block[..BYTES_OFFSET].last_chunk_mut().expect("the block is longer")
    }

    /// Whether the engine must act on a write before another instruction runs.
    #[inline]
    pub(crate) fn has_news(&self) -> bool {
        !self.stale_code.is_empty() || self.trapped_write.is_some()
    }

    /// Whether stores to `span` can go untested until it is reported as stale code.
    pub(crate) fn spare_from_test(&mut self, span: &Range<u32>) -> bool {
        let is_plain = span.start >= MIRROR_BYTES
            && span.end <= self.fitted
            && self.watches_in(span, Watch::all()).is_empty();
        if is_plain {
            self.mark_written(span);
            self.watches[indexes(span)].fill(UNTESTED);
            self.chunks[indexes(&pieces(span, CHUNK_BYTES))]
                .iter_mut()
                .for_each(|chunk| chunk.watches |= UNTESTED);
        }
        is_plain
    }

    /// A range around `sp` in which stores need no test at all. It is empty if there is none.
    #[inline]
    pub(crate) fn stack_window(&mut self, sp: u32) -> Range<u32> {
        if !(self.unwatched.start..=self.unwatched.end).contains(&sp) {
            self.centre_stack_window(sp);
        }
        self.unwatched.clone()
    }

    pub(crate) fn centre_stack_window(&mut self, sp: u32) {
        let end = (sp + Self::STACK_REACH).min(self.fitted);
        let start = sp.saturating_sub(Self::STACK_REACH).max(MIRROR_BYTES).min(end);
        let sp = sp.clamp(start, end);
        let watched_in = |span: Range<u32>| {
            let watched_chunks = pieces(&span, CHUNK_BYTES)
                .filter(|&number| self.chunks[number as usize].watches & !UNTESTED != 0);
            watched_chunks
                .flat_map(move |number| {
                    span.start.max(number * CHUNK_BYTES)..span.end.min((number + 1) * CHUNK_BYTES)
                })
                .filter(|&address| self.watches[address as usize] & !UNTESTED != 0)
        };
        let below = watched_in(start..sp).next_back();
        let window =
            below.map_or(start, |address| address + 1)..watched_in(sp..end).next().unwrap_or(end);
        self.mark_written(&window);
        self.unwatched = window;
    }
}

/// The lines from which a store can reach into `span`.
fn lines_that_reach(span: &Range<u32>) -> Range<u32> {
    pieces(&(span.start.saturating_sub(OVERHANG)..span.end), LINE_BYTES)
}
