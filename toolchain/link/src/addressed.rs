//! Finds the functions that a program may mean to read or patch. The null guard protects only the others.

use sd8516_isa::decode;
use sd8516_object::{Object, Place, Section, SectionKind, SymbolKind};

use crate::place::Layout;
use crate::resolve::Linker;

impl Linker {
    pub(crate) fn mark_addressed_functions(&self, layout: &Layout, image: &mut Object) {
        let mut taken = Vec::new();
        for &(_, id) in &layout.order {
            let section = self.section(id);
            let transfers = transfer_ends(section);
            for relocation in &section.relocations {
                let end = relocation.offset + u32::from(relocation.width);
                if transfers.binary_search(&end).is_err() {
                    let found = self.meant_address(id.symbol_of(relocation), layout);
                    taken.extend(
                        found.map(|address| address.wrapping_add_signed(relocation.addend)),
                    );
                }
            }
        }
        taken.sort_unstable();
        for symbol in image.symbols.iter_mut().filter(|it| it.kind == SymbolKind::Function) {
            let Place::Section { section, offset } = symbol.place else { continue };
            let start = image.sections[section as usize].address.unwrap_or(0) + offset;
            let next = taken.get(taken.partition_point(|&address| address < start));
            if next.is_some_and(|address| address - start < symbol.size) {
                symbol.kind = SymbolKind::AddressedFunction;
            }
        }
    }
}

/// Where each direct call or jump that has a relocation ends, in order. Its target is its last bytes.
fn transfer_ends(section: &Section) -> Vec<u32> {
    if section.kind != SectionKind::Code {
        return Vec::new();
    }
    let mut fields: Vec<_> =
        section.relocations.iter().map(|relocation| relocation.offset).collect();
    fields.sort_unstable();
    let (mut ends, mut offset, mut lines) = (Vec::new(), 0, section.lines.iter().peekable());
    for field in fields {
        // A line starts with an instruction, so what comes before it need not be decoded.
        while let Some(line) = lines.next_if(|line| line.offset <= field) {
            offset = offset.max(line.offset);
        }
        while offset < field {
            let decoded = decode(&section.bytes[offset as usize..], offset);
            offset += decoded.as_ref().map_or(1, |decoded| decoded.length() as u32);
            ends.extend(decoded.and_then(|decoded| decoded.instruction.target()).map(|_| offset));
        }
    }
    ends
}
