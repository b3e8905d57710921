//! Reading checks every index and range, so that the linker and the loader can trust what they get.

use object::LittleEndian;
use object::elf::{self, FileHeader32, SectionHeader32};
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym, SymbolTable};

use super::{FILE_COMPILED, FORMAT_VERSION, IR_SECTION, MACHINE, SECTION_FIXED, SECTION_NEAR};
use crate::{
    ADDRESS_SPACE, Binding, DebugData, Detail, Error, FileKind, Object, Part, Place, Relocation,
    Section, SectionKind, Symbol, SymbolKind, dwarf,
};

type Header = FileHeader32<LittleEndian>;
const LE: LittleEndian = LittleEndian;

pub fn kind(bytes: &[u8]) -> Option<FileKind> {
    let linked = Header::parse(bytes).is_ok_and(|header| header.e_type(LE) == elf::ET_EXEC);
    bytes.starts_with(&elf::ELFMAG).then_some(if linked {
        FileKind::Program
    } else {
        FileKind::Object
    })
}

fn header(bytes: &[u8], wanted: FileKind) -> Result<&Header, Error> {
    let refuse = |reason: &str| Err(Error(reason.to_owned()));
    let Some(found) = kind(bytes) else { return refuse("not an ELF file") };
    let Some(header) = Header::parse(bytes).ok().filter(|header| header.e_machine(LE) == MACHINE)
    else {
        return refuse("an ELF file, but not one for the SD-8516");
    };
    match (header.e_ident().abi_version, found) {
        (FORMAT_VERSION, _) if found == wanted => Ok(header),
        (FORMAT_VERSION, FileKind::Program) => refuse("a linked program, not an object file"),
        (FORMAT_VERSION, _) => refuse("an object file, not a linked program"),
        (version, _) => refuse(&format!(
            "its format has version {version}, but this sd8516 reads version {FORMAT_VERSION}"
        )),
    }
}

/// The contents and the entry point.
pub fn read(bytes: &[u8], wanted: FileKind, detail: Detail) -> Result<(Object, u32), Error> {
    let header = header(bytes, wanted)?;
    let linked = wanted == FileKind::Program;
    let table = header.sections(LE, bytes)?;
    let mut object =
        Object { compiled: header.e_flags(LE).contains(FILE_COMPILED), ..Object::default() };
    // Our index for each ELF section that is loaded.
    let mut indexes = vec![None; table.len()];
    let mut debug = dwarf::Encoded::default();
    for (index, section) in table.enumerate() {
        let name = String::from_utf8_lossy(table.section_name(LE, section)?);
        if section.sh_flags(LE).contains(elf::SHF_ALLOC) {
            indexes[index.0] = Some(object.sections.len());
            object.sections.push(read_section(name.into_owned(), section, bytes)?);
        } else if name == IR_SECTION {
            object.ir = section.data(LE, bytes)?.to_vec();
        } else if detail == Detail::Whole
            && let Some(contents) = debug.section_mut(&name)
        {
            *contents = section.data(LE, bytes)?.to_vec();
        }
    }
    if linked {
        check_layout(&object, header.e_entry(LE))?;
    }
    read_symbols(&table.symbols(LE, bytes, elf::SHT_SYMTAB)?, &indexes, linked, &mut object)?;
    if detail == Detail::Outline {
        return Ok((object, header.e_entry(LE)));
    }
    for section in table.iter() {
        let Some((entries, _)) = section.rela(LE, bytes)? else { continue };
        let target = &mut object.sections[loaded(&indexes, section.sh_info(LE) as usize)?];
        for entry in entries {
            let relocation = read_relocation(entry, target, object.symbols.len());
            target
                .relocations
                .push(relocation.ok_or_else(|| Error::damaged("a relocation is out of range"))?);
        }
    }
    if let table @ [_, ..] = debug.section(gimli::SectionId::DebugLine) {
        dwarf::read_lines(table, &mut object, linked)?;
        object.debug = DebugData::encoded(debug);
    }
    Ok((object, header.e_entry(LE)))
}

fn loaded(indexes: &[Option<usize>], index: usize) -> Result<usize, Error> {
    indexes.get(index).copied().flatten().ok_or_else(|| Error::damaged("a section is missing"))
}

fn is_alignment(value: u32) -> bool {
    value.is_power_of_two() && value <= ADDRESS_SPACE
}

fn read_section(
    name: String,
    header: &SectionHeader32<LittleEndian>,
    file: &[u8],
) -> Result<Section, Error> {
    let flags = header.sh_flags(LE);
    let kind = if header.sh_type(LE) == elf::SHT_NOBITS {
        SectionKind::Zero
    } else if flags.contains(elf::SHF_EXECINSTR) {
        SectionKind::Code
    } else if flags.contains(elf::SHF_WRITE) {
        SectionKind::Data
    } else {
        SectionKind::ReadOnly
    };
    let (address, size, align) =
        (header.sh_addr(LE), header.sh_size(LE), header.sh_addralign(LE).max(1));
    if address.saturating_add(size) > ADDRESS_SPACE || !is_alignment(align) {
        return Err(Error::damaged(format_args!("section {name} lies outside memory")));
    }
    Ok(Section {
        name,
        kind,
        address: flags.contains(SECTION_FIXED).then_some(address),
        align,
        near: flags.contains(SECTION_NEAR),
        keep: flags.contains(elf::SHF_GNU_RETAIN),
        size,
        bytes: header.data(LE, file)?.to_vec(),
        ..Section::default()
    })
}

fn check_layout(object: &Object, entry: u32) -> Result<(), Error> {
    let mut end = 0;
    for section in &object.sections {
        let address = section.address.filter(|&address| address >= end);
        end = address.ok_or_else(|| Error::damaged("its sections overlap"))? + section.size;
    }
    if entry < ADDRESS_SPACE {
        Ok(())
    } else {
        Err(Error::damaged("its entry point lies outside memory"))
    }
}

fn read_symbols(
    table: &SymbolTable<'_, Header>,
    indexes: &[Option<usize>],
    linked: bool,
    object: &mut Object,
) -> Result<(), Error> {
    for (index, symbol) in table.enumerate().skip(1) {
        let (value, size) = (symbol.st_value(LE), symbol.st_size(LE));
        let place = match table.symbol_section(LE, symbol, index)? {
            Some(section) => {
                let index = loaded(indexes, section.0)?;
                let section = &object.sections[index];
                let offset = value.wrapping_sub(section.address.filter(|_| linked).unwrap_or(0));
                (offset <= section.size).then_some(Place::Section { section: index as u32, offset })
            }
            None if symbol.is_absolute(LE) => Some(Place::Absolute(value)),
            None if symbol.is_common(LE) => (is_alignment(value) && size <= ADDRESS_SPACE)
                .then_some(Place::Common { align: value }),
            None => Some(Place::Undefined),
        };
        object.symbols.push(Symbol {
            name: String::from_utf8_lossy(table.symbol_name(LE, symbol)?).into_owned(),
            binding: match symbol.st_bind() {
                elf::STB_LOCAL => Binding::Local,
                elf::STB_WEAK => Binding::Weak,
                _ if symbol.st_visibility() == elf::STV_PROTECTED => Binding::Implicit,
                _ => Binding::Global,
            },
            kind: match symbol.st_type() {
                elf::STT_FUNC if symbol.st_other().0 & super::STO_ADDRESSED != 0 => {
                    SymbolKind::AddressedFunction
                }
                elf::STT_FUNC => SymbolKind::Function,
                elf::STT_OBJECT => SymbolKind::Data,
                _ => SymbolKind::Label,
            },
            place: place.ok_or_else(|| Error::damaged("a symbol is out of range"))?,
            size,
        });
    }
    Ok(())
}

fn read_relocation(
    entry: &elf::Rela32<LittleEndian>,
    section: &Section,
    symbols: usize,
) -> Option<Relocation> {
    let kind = entry.r_type(LE).0;
    let relocation = Relocation {
        offset: entry.r_offset(LE),
        width: (kind & 15) as u8,
        part: *Part::ALL.get(kind as usize >> 4)?,
        symbol: entry.r_sym(LE).checked_sub(1)?,
        addend: entry.r_addend(LE),
    };
    let end = u64::from(relocation.offset) + u64::from(relocation.width);
    let valid = (1..=8).contains(&relocation.width) && end <= section.bytes.len() as u64;
    (valid && (relocation.symbol as usize) < symbols).then_some(relocation)
}
