//! Memory as the devices use it.

use std::ops::Range;

use sd8516_cpu::Memory;
use sd8516_isa::{ADDRESS_MASK, Width};

pub(crate) fn overlap(first: &Range<u32>, second: &Range<u32>) -> bool {
    first.start < second.end && second.start < first.end
}

pub(crate) trait Fields {
    fn byte(&self, address: u32) -> u8;
    fn word(&self, address: u32) -> u16;
    fn long(&self, address: u32) -> u32;
    fn pointer(&self, address: u32) -> u32;
    /// The bytes before the next 0, or before the end of memory.
    fn string(&self, address: u32) -> &[u8];
    fn fill(&mut self, address: u32, count: u32, byte: u8);
}

impl Fields for Memory {
    fn byte(&self, address: u32) -> u8 {
        self.load(Width::Byte, address) as u8
    }

    fn word(&self, address: u32) -> u16 {
        self.load(Width::Word, address) as u16
    }

    fn long(&self, address: u32) -> u32 {
        self.load(Width::Long, address) as u32
    }

    fn pointer(&self, address: u32) -> u32 {
        self.long(address) & ADDRESS_MASK
    }

    fn string(&self, address: u32) -> &[u8] {
        let rest = &self.bytes()[address as usize..];
        std::ffi::CStr::from_bytes_until_nul(rest).map_or(rest, |string| string.to_bytes())
    }

    fn fill(&mut self, address: u32, count: u32, byte: u8) {
        self.modify(address..address + count, |bytes| bytes.fill(byte));
    }
}
