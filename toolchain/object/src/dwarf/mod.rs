//! How lines, scopes, variables, types and frame rules are spelled in DWARF 4. `docs/debug-info.md` describes it.
//!
//! There is one compilation unit. In an object, addresses count as if its sections lay end to end, so nothing needs
//! relocations.

mod frames;
mod lines;
mod locations;
mod read;
mod write;

pub use lines::read as read_lines;
pub use read::read as read_entries;

use gimli::write::{DwarfUnit, EndianVec, Sections};
use gimli::{DwAte, DwTag, Format, LittleEndian, SectionId};
use sd8516_debuginfo::{Encoding, Qualifier};

use crate::{Object, Program, SectionKind};

const ENCODING: gimli::Encoding =
    gimli::Encoding { address_size: 4, format: Format::Dwarf32, version: 4 };

const BASE_TYPES: [(Encoding, DwAte); 6] = [
    (Encoding::Bool, gimli::DW_ATE_boolean),
    (Encoding::Signed, gimli::DW_ATE_signed),
    (Encoding::Unsigned, gimli::DW_ATE_unsigned),
    (Encoding::SignedChar, gimli::DW_ATE_signed_char),
    (Encoding::UnsignedChar, gimli::DW_ATE_unsigned_char),
    (Encoding::Float, gimli::DW_ATE_float),
];

const QUALIFIERS: [(Qualifier, DwTag); 3] = [
    (Qualifier::Const, gimli::DW_TAG_const_type),
    (Qualifier::Volatile, gimli::DW_TAG_volatile_type),
    (Qualifier::Restrict, gimli::DW_TAG_restrict_type),
];

/// The sections that hold the entries, as a file has them.
#[derive(Debug, Default)]
pub struct Encoded([Vec<u8>; 5]);

impl Encoded {
    const SECTIONS: [SectionId; 5] = [
        SectionId::DebugInfo,
        SectionId::DebugAbbrev,
        SectionId::DebugRanges,
        SectionId::DebugLoc,
        SectionId::DebugLine,
    ];

    /// Where a section's contents go, if it is one of them.
    pub fn section_mut(&mut self, name: &str) -> Option<&mut Vec<u8>> {
        Self::SECTIONS.iter().position(|id| id.name() == name).map(|index| &mut self.0[index])
    }

    pub fn section(&self, id: SectionId) -> &[u8] {
        Self::SECTIONS.iter().position(|&known| known == id).map_or(&[], |index| &self.0[index])
    }
}

/// DWARF's strings end in 0, and an empty one ends a list.
fn text(name: &str) -> Vec<u8> {
    if name.is_empty() { b"?".to_vec() } else { name.replace('\0', "?").into_bytes() }
}

/// The names and contents of the debugging sections. `program` is the one that `object` is the image of.
pub fn write(
    object: &Object,
    program: Option<&Program>,
) -> gimli::write::Result<Vec<(&'static str, Vec<u8>)>> {
    if object.files.is_empty() {
        return Ok(Vec::new());
    }
    let placed = object.sections.iter().zip(object.debug_bases(program.is_some()));
    let code: Vec<_> = placed
        .filter(|(section, _)| section.kind == SectionKind::Code && section.size > 0)
        .map(|(section, base)| base..base.saturating_add(section.size))
        .collect();
    let mut dwarf = DwarfUnit::new(ENCODING);
    let (lines, files) = lines::write(object, program.is_some());
    dwarf.unit.line_program = lines;
    let info = object.debug_info();
    let main = info.routines.iter().find(|routine| &*routine.name == "main");
    let name = main.and_then(|main| object.files.get(main.declared.file as usize));
    write::write(&mut dwarf.unit, &info, name.unwrap_or(&object.files[0]), &code, &files);
    let mut sections = Sections::new(EndianVec::new(LittleEndian));
    dwarf.write(&mut sections)?;
    // Only `-g` gives a function a type. The rules would be a tenth of every other small link.
    let is_for_debugging = info.routines.iter().any(|routine| routine.result.is_some());
    if let Some(program) = program.filter(|_| is_for_debugging) {
        sections.debug_frame = frames::write(program)?;
    }
    let mut written = Vec::new();
    sections.for_each_mut(|id, contents| {
        if !contents.slice().is_empty() {
            written.push((id.name(), contents.take()));
        }
        Ok::<(), gimli::write::Error>(())
    })?;
    Ok(written)
}
