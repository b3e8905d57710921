//! Linked programs: what the loader, the fault reporter and the debugger need of them.

use std::ops::Range;

use crate::{
    Detail, Error, FileKind, NEAR_END, Object, Place, Section, SectionKind, Symbol, SymbolKind, elf,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    pub entry: u32,
    /// Its sections have addresses, do not overlap and are in order.
    pub image: Object,
}

/// `size` bytes of memory: `bytes`, then zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment<'a> {
    pub address: u32,
    pub bytes: &'a [u8],
    pub size: u32,
}

impl Program {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (image, entry) = elf::read(bytes, FileKind::Program, Detail::Whole)?;
        Ok(Self { entry, image })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        elf::write(&self.image, Some(self))
    }

    /// What to put in memory. Call [`Program::fit_ram`] first.
    pub fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.image.sections.iter().map(|section| Segment {
            address: start(section),
            bytes: &section.bytes,
            size: section.size,
        })
    }

    /// The address of the first initialised byte, and memory from there to the last.
    pub fn to_binary(&self) -> (u32, Vec<u8>) {
        let filled = || self.segments().filter(|segment| !segment.bytes.is_empty());
        let origin = filled().next().map_or(0, |segment| segment.address);
        let mut memory = Vec::new();
        for segment in filled() {
            memory.resize((segment.address - origin) as usize, 0);
            memory.extend_from_slice(segment.bytes);
        }
        (origin, memory)
    }

    /// Drops symbols and debugging data, but for what the loader looks up.
    pub fn strip(&mut self) {
        self.image.symbols.retain(|symbol| {
            [crate::MemoryPlan::SYMBOLS[0], crate::CHECK_SYMBOL].contains(&&*symbol.name)
        });
        self.image.files.clear();
        self.image.debug = Default::default();
        self.image.sections.iter_mut().for_each(|section| section.lines.clear());
    }

    pub fn address_of(&self, name: &str) -> Option<u32> {
        self.address(self.image.symbols.iter().rfind(|symbol| symbol.name == name)?)
    }

    pub fn address(&self, symbol: &Symbol) -> Option<u32> {
        match symbol.place {
            Place::Absolute(value) => Some(value),
            Place::Section { section, offset } => {
                Some(start(&self.image.sections[section as usize]) + offset)
            }
            Place::Undefined | Place::Common { .. } => None,
        }
    }

    /// The function or variable that holds `address`, or else the label before it, and the distance from it.
    pub fn symbol_at(&self, address: u32) -> Option<(&Symbol, u32)> {
        let (index, offset) = self.locate(address)?;
        let candidates =
            self.image.symbols.iter().filter(|symbol| symbol.is_named()).filter_map(|symbol| {
                match symbol.place {
                    Place::Section { section, offset: from }
                        if section as usize == index && from <= offset =>
                    {
                        Some((symbol, offset - from))
                    }
                    _ => None,
                }
            });
        candidates.min_by_key(|&(symbol, distance)| (distance >= symbol.size, distance))
    }

    /// The code of each function in bank 0 that has a size, as compiled ones do, and whose address is never taken.
    pub fn near_functions(&self) -> impl Iterator<Item = Range<u32>> {
        let functions =
            self.image.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        let ranges = functions.filter_map(|symbol| {
            self.address(symbol).map(|start| start..start.saturating_add(symbol.size))
        });
        ranges.filter(|range| range.end <= NEAR_END)
    }

    /// The file and line that produced the byte at `address`.
    pub fn line_at(&self, address: u32) -> Option<(&str, u32)> {
        let (index, offset) = self.locate(address)?;
        let line = self.image.sections[index].line_at(offset)?;
        Some((&self.image.files[line.file as usize], line.line))
    }

    pub fn section_at(&self, address: u32) -> Option<&Section> {
        self.locate(address).map(|(index, _)| &self.image.sections[index])
    }

    /// What the file holds from `address` to the end of its section.
    pub fn bytes_at(&self, address: u32) -> Option<&[u8]> {
        let (index, offset) = self.locate(address)?;
        self.image.sections[index].bytes.get(offset as usize..)
    }

    pub fn is_code(&self, address: u32) -> bool {
        self.section_at(address).is_some_and(|section| section.kind == SectionKind::Code)
    }

    /// The section that holds `address`, and the offset in it.
    pub(crate) fn locate(&self, address: u32) -> Option<(usize, u32)> {
        let sections = &self.image.sections;
        let index = sections.partition_point(|section| start(section) <= address).checked_sub(1)?;
        let offset = address - start(&sections[index]);
        (offset < sections[index].size).then_some((index, offset))
    }
}

fn start(section: &Section) -> u32 {
    section.address.unwrap_or(0)
}
