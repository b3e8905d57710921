//! Source lines as a DWARF line table, with one sequence per section.
//!
//! In an object, addresses count as if its sections lay end to end, so the table needs no relocations.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Sections,
};
use gimli::{DebugLine, DebugLineOffset, Encoding, Format, LineEncoding, LittleEndian};

use crate::{Error, Line, Object};

const ENCODING: Encoding = Encoding { address_size: 4, format: Format::Dwarf32, version: 4 };

/// The address of each section in the table.
fn bases(object: &Object, linked: bool) -> Vec<u64> {
    let mut next = 0;
    let base = |section: &crate::Section| {
        let base = section.address.filter(|_| linked).map_or(next, u64::from);
        next = base + u64::from(section.size);
        base
    };
    object.sections.iter().map(base).collect()
}

/// The names and contents of the debugging sections.
pub fn write(
    object: &Object,
    linked: bool,
) -> Result<Vec<(&'static str, Vec<u8>)>, gimli::write::Error> {
    let Some(first_file) = object.files.first() else { return Ok(Vec::new()) };
    // DWARF's strings end in 0, and an empty one ends the list.
    let text = |name: &str| {
        if name.is_empty() { b"?".to_vec() } else { name.replace('\0', "?").into_bytes() }
    };
    let string = |name: &str| LineString::String(text(name));
    let mut program = LineProgram::new(
        ENCODING,
        LineEncoding::default(),
        string("."),
        None,
        string(first_file),
        None,
    );
    let directory = program.default_directory();
    let files: Vec<_> =
        object.files.iter().map(|name| program.add_file(string(name), directory, None)).collect();
    for (section, base) in object.sections.iter().zip(bases(object, linked)) {
        if section.lines.is_empty() {
            continue;
        }
        program.begin_sequence(Some(Address::Constant(base)));
        for line in &section.lines {
            let row = program.row();
            (row.address_offset, row.file, row.line) =
                (line.offset.into(), files[line.file as usize], line.line.into());
            program.generate_row();
        }
        program.end_sequence(section.size.into());
    }
    let mut dwarf = DwarfUnit::new(ENCODING);
    dwarf.unit.line_program = program;
    let root = dwarf.unit.root();
    dwarf.unit.get_mut(root).set(gimli::DW_AT_name, AttributeValue::String(text(first_file)));
    let mut sections = Sections::new(EndianVec::new(LittleEndian));
    dwarf.write(&mut sections)?;
    let mut written = Vec::new();
    sections.for_each_mut(|id, contents| {
        if !contents.slice().is_empty() {
            written.push((id.name(), contents.take()));
        }
        Ok::<(), gimli::write::Error>(())
    })?;
    Ok(written)
}

/// Gives `object` the files and lines of a `.debug_line` section.
pub fn read(table: &[u8], object: &mut Object, linked: bool) -> Result<(), Error> {
    let program = DebugLine::new(table, LittleEndian)
        .program(DebugLineOffset(0), ENCODING.address_size, None, None)
        .map_err(Error::damaged)?;
    for file in program.header().file_names() {
        let gimli::AttributeValue::String(name) = file.path_name() else {
            return Err(Error::damaged("a source file has no name"));
        };
        object.files.push(name.to_string_lossy().into_owned());
    }
    let bases = bases(object, linked);
    let mut rows = program.rows();
    while let Some((_, row)) = rows.next_row().map_err(Error::damaged)? {
        if row.end_sequence() {
            continue;
        }
        let stray = || Error::damaged("a source line belongs to no code");
        let index = bases
            .partition_point(|&base| base <= row.address())
            .checked_sub(1)
            .ok_or_else(stray)?;
        let section = &mut object.sections[index];
        let (offset, file) = (row.address() - bases[index], row.file_index().wrapping_sub(1));
        let in_order = section.lines.last().is_none_or(|last| u64::from(last.offset) <= offset);
        if offset >= section.size.into() || file >= object.files.len() as u64 || !in_order {
            return Err(stray());
        }
        let line = row.line().map_or(0, |line| line.get() as u32);
        section.lines.push(Line { offset: offset as u32, file: file as u32, line });
    }
    Ok(())
}
