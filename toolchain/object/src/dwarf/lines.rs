//! Source lines as a line table, with one sequence per section.

use gimli::write::{Address, FileId, LineProgram, LineString};
use gimli::{DebugLine, DebugLineOffset, LineEncoding, LittleEndian};

use super::{ENCODING, text};
use crate::{Error, Line, LineFlags, Object};

/// The table, and the number that it gives each file.
pub fn write(object: &Object, linked: bool) -> (LineProgram, Vec<FileId>) {
    let string = |name: &str| LineString::String(text(name));
    let first_file = string(object.files.first().map_or("", String::as_str));
    let mut program =
        LineProgram::new(ENCODING, LineEncoding::default(), string("."), None, first_file, None);
    let directory = program.default_directory();
    let files: Vec<_> =
        object.files.iter().map(|name| program.add_file(string(name), directory, None)).collect();
    for (section, base) in object.sections.iter().zip(object.debug_bases(linked)) {
        if section.lines.is_empty() {
            continue;
        }
        program.begin_sequence(Some(Address::Constant(base.into())));
        for line in &section.lines {
            let row = program.row();
            (row.address_offset, row.file, row.line) =
                (line.offset.into(), files[line.file as usize], line.line.into());
            row.is_statement = !line.flags.contains(LineFlags::RESUMES);
            row.prologue_end = line.flags.contains(LineFlags::ENDS_PROLOGUE);
            row.basic_block = line.flags.contains(LineFlags::FOLLOWS_DEAD_END);
            program.generate_row();
        }
        program.end_sequence(section.size.into());
    }
    (program, files)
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
    let bases = object.debug_bases(linked);
    let mut rows = program.rows();
    while let Some((_, row)) = rows.next_row().map_err(Error::damaged)? {
        if row.end_sequence() {
            continue;
        }
        let stray = || Error::damaged("a source line belongs to no code");
        let index = bases
            .partition_point(|&base| u64::from(base) <= row.address())
            .checked_sub(1)
            .ok_or_else(stray)?;
        let section = &mut object.sections[index];
        let (offset, file) =
            (row.address() - u64::from(bases[index]), row.file_index().wrapping_sub(1));
        let in_order = section.lines.last().is_none_or(|last| u64::from(last.offset) <= offset);
        if offset >= section.size.into() || file >= object.files.len() as u64 || !in_order {
            return Err(stray());
        }
        let line = row.line().map_or(0, |line| line.get() as u32);
        let mut flags = LineFlags::empty();
        flags.set(LineFlags::RESUMES, !row.is_stmt());
        flags.set(LineFlags::ENDS_PROLOGUE, row.prologue_end());
        flags.set(LineFlags::FOLLOWS_DEAD_END, row.basic_block());
        section.lines.push(Line { offset: offset as u32, file: file as u32, line, flags });
    }
    Ok(())
}
