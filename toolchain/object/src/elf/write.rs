//! Lays a file out once to reserve its parts, and then writes them in the same order.

use object::Endianness;
use object::elf::{self, FileFlags, RelocationType, SectionFlags, SymbolInfo, SymbolOther};
use object::write::StringId;
use object::write::elf::{
    FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer,
};

use super::{FILE_COMPILED, FORMAT_VERSION, IR_SECTION, MACHINE, SECTION_FIXED, SECTION_NEAR};
use crate::{
    Binding, Error, Object, Place, Program, Section, SectionKind, Symbol, SymbolKind, dwarf,
};

/// Writes an object, or the `program` that it is the image of.
pub fn write(object: &Object, program: Option<&Program>) -> Result<Vec<u8>, Error> {
    let failed = |cause: &dyn std::fmt::Display| Error(format!("cannot write ELF: {cause}"));
    let debug = dwarf::write(object, program).map_err(|error| failed(&error))?;
    let mut notes: Vec<(&str, &[u8])> =
        debug.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
    if !object.ir.is_empty() {
        notes.push((IR_SECTION, &object.ir));
    }
    write_file(object, program.map(|program| program.entry), &notes).map_err(|error| failed(&error))
}

/// `notes` are the sections that are not loaded.
fn write_file(
    object: &Object,
    entry: Option<u32>,
    notes: &[(&str, &[u8])],
) -> object::write::Result<Vec<u8>> {
    let sections = &object.sections;
    let relocated: Vec<_> =
        (0..sections.len()).filter(|&index| !sections[index].relocations.is_empty()).collect();
    let relocation_names: Vec<_> =
        relocated.iter().map(|&index| format!(".rela{}", sections[index].name)).collect();
    // ELF wants local symbols first.
    let mut order: Vec<usize> = (0..object.symbols.len()).collect();
    order.sort_by_key(|&index| object.symbols[index].binding != Binding::Local);
    let locals = order.partition_point(|&index| object.symbols[index].binding == Binding::Local);

    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, false, &mut file);
    writer.reserve_file_header();
    writer.reserve_program_headers(entry.map_or(0, |_| sections.len() as u32));
    writer.reserve_null_section_index();
    let contents: Vec<(&str, &[u8])> = sections
        .iter()
        .map(|section| (&section.name[..], &section.bytes[..]))
        .chain(notes.iter().copied())
        .collect();
    let mut places: Vec<(StringId, u64)> = Vec::new();
    for (name, bytes) in &contents {
        writer.reserve_section_index();
        places.push((
            writer.add_section_name(name.as_bytes()),
            writer.reserve(bytes.len() as u64, 1),
        ));
    }
    let mut relocation_places = Vec::new();
    for (&index, name) in relocated.iter().zip(&relocation_names) {
        writer.reserve_section_index();
        let offset = writer.reserve_relocations(sections[index].relocations.len(), true);
        relocation_places.push((writer.add_section_name(name.as_bytes()), offset));
    }
    writer.reserve_null_symbol_index();
    let mut numbers = vec![0; order.len()];
    let mut names = Vec::new();
    for &index in &order {
        let symbol = &object.symbols[index];
        numbers[index] = writer.reserve_symbol_index(section_of(symbol).map(SectionIndex)).0;
        names.push((!symbol.name.is_empty()).then(|| writer.add_string(symbol.name.as_bytes())));
    }
    let symbol_table = writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    if writer.symtab_shndx_needed() {
        writer.reserve_symtab_shndx_section_index();
    }
    writer.reserve_symtab_shndx();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab()?;
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab()?;
    writer.reserve_section_headers();

    writer.write_file_header(&file_header(object, entry))?;
    if entry.is_some() && !sections.is_empty() {
        writer.write_align_program_headers();
        for (section, &(_, offset)) in sections.iter().zip(&places) {
            writer.write_program_header(&program_header(section, offset));
        }
    }
    contents.iter().for_each(|(_, bytes)| writer.write(bytes));
    for &index in &relocated {
        writer.write_align_relocation();
        for relocation in &sections[index].relocations {
            let r_type =
                RelocationType((relocation.part as u32) << 4 | u32::from(relocation.width));
            let (r_offset, r_addend) = (relocation.offset.into(), relocation.addend.into());
            let r_sym = numbers[relocation.symbol as usize];
            writer.write_relocation(true, &Rel { r_offset, r_sym, r_type, r_addend });
        }
    }
    writer.write_null_symbol();
    for (&index, &name) in order.iter().zip(&names) {
        let symbol =
            elf_symbol(object, &object.symbols[index], writer.string_offset(name), entry.is_some());
        writer.write_symbol(&symbol);
    }
    writer.write_symtab_shndx();
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    for (index, &(name, sh_offset)) in places.iter().enumerate() {
        let mut header = SectionHeader {
            sh_name: writer.section_name_offset(Some(name)),
            sh_type: elf::SHT_PROGBITS,
            sh_offset,
            sh_size: contents[index].1.len() as u64,
            sh_addralign: 1,
            ..SectionHeader::default()
        };
        if let Some(section) = sections.get(index) {
            describe(section, &mut header);
        }
        writer.write_section_header(&header);
    }
    for (&index, &(name, offset)) in relocated.iter().zip(&relocation_places) {
        let (target, count) = (SectionIndex(index as u32 + 1), sections[index].relocations.len());
        writer.write_relocation_section_header(name, target, symbol_table, offset, count, true);
    }
    writer.write_symtab_section_header(locals as u32 + 1);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(file)
}

fn file_header(object: &Object, entry: Option<u32>) -> FileHeader {
    FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: FORMAT_VERSION,
        e_type: if entry.is_some() { elf::ET_EXEC } else { elf::ET_REL },
        e_machine: MACHINE,
        e_entry: entry.unwrap_or(0).into(),
        e_flags: if object.compiled { FILE_COMPILED } else { FileFlags(0) },
    }
}

fn program_header(section: &Section, p_offset: u64) -> ProgramHeader {
    let address = section.address.unwrap_or(0).into();
    ProgramHeader {
        p_type: elf::PT_LOAD,
        p_flags: match section.kind {
            SectionKind::Code => elf::PF_R | elf::PF_X,
            SectionKind::ReadOnly => elf::PF_R,
            SectionKind::Data | SectionKind::Zero => elf::PF_R | elf::PF_W,
        },
        p_offset,
        p_vaddr: address,
        p_paddr: address,
        p_filesz: section.bytes.len() as u64,
        p_memsz: section.size.into(),
        p_align: 1,
    }
}

fn describe(section: &Section, header: &mut SectionHeader) {
    let flags = [
        (elf::SHF_ALLOC, true),
        (elf::SHF_EXECINSTR, section.kind == SectionKind::Code),
        (elf::SHF_WRITE, section.kind >= SectionKind::Data),
        (elf::SHF_GNU_RETAIN, section.keep),
        (SECTION_NEAR, section.near),
        (SECTION_FIXED, section.address.is_some()),
    ];
    header.sh_flags =
        flags.iter().filter(|flag| flag.1).fold(SectionFlags(0), |all, flag| all | flag.0);
    if section.kind == SectionKind::Zero {
        header.sh_type = elf::SHT_NOBITS;
    }
    header.sh_addr = section.address.unwrap_or(0).into();
    header.sh_size = section.size.into();
    header.sh_addralign = section.align.into();
}

fn section_of(symbol: &Symbol) -> Option<u32> {
    match symbol.place {
        Place::Section { section, .. } => Some(section + 1),
        _ => None,
    }
}

fn elf_symbol(object: &Object, symbol: &Symbol, st_name: u32, linked: bool) -> Sym {
    let (st_shndx, value) = match symbol.place {
        Place::Undefined => (elf::SHN_UNDEF, 0),
        Place::Absolute(value) => (elf::SHN_ABS, value),
        Place::Common { align } => (elf::SHN_COMMON, align),
        Place::Section { section, offset } => {
            let base = object.sections[section as usize].address.filter(|_| linked);
            (elf::SHN_UNDEF, base.unwrap_or(0) + offset)
        }
    };
    let (binding, visibility) = match symbol.binding {
        Binding::Local => (elf::STB_LOCAL, elf::STV_DEFAULT),
        Binding::Global => (elf::STB_GLOBAL, elf::STV_DEFAULT),
        Binding::Weak => (elf::STB_WEAK, elf::STV_DEFAULT),
        Binding::Implicit => (elf::STB_GLOBAL, elf::STV_PROTECTED),
    };
    let kind = match symbol.kind {
        SymbolKind::Label if symbol.name.is_empty() => elf::STT_SECTION,
        SymbolKind::Label => elf::STT_NOTYPE,
        SymbolKind::Function | SymbolKind::AddressedFunction => elf::STT_FUNC,
        SymbolKind::Data => elf::STT_OBJECT,
    };
    Sym {
        section: section_of(symbol),
        st_name,
        st_info: SymbolInfo::new(binding, kind),
        st_other: SymbolOther(
            visibility.0
                | if symbol.kind == SymbolKind::AddressedFunction {
                    super::STO_ADDRESSED
                } else {
                    0
                },
        ),
        st_shndx,
        st_value: value.into(),
        st_size: symbol.size.into(),
    }
}
