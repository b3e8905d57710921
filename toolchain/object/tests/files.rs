//! Objects, programs and archives survive a trip through their files, and damage is refused.

use sd8516_object::*;

fn symbol(name: &str, binding: Binding, place: Place) -> Symbol {
    Symbol { name: name.into(), binding, place, ..Symbol::default() }
}

fn sample() -> Object {
    let code = Section {
        name: ".text.f".into(),
        align: 1,
        size: 6,
        bytes: vec![1, 2, 3, 0, 0, 0],
        relocations: vec![Relocation {
            offset: 3,
            width: 3,
            part: Part::Whole,
            symbol: 2,
            addend: -4,
        }],
        lines: vec![
            Line { offset: 0, file: 0, line: 7, flags: LineFlags::ENDS_PROLOGUE },
            Line {
                offset: 2,
                file: 1,
                line: 3,
                flags: LineFlags::RESUMES | LineFlags::FOLLOWS_DEAD_END,
            },
        ],
        ..Section::default()
    };
    let zero = Section {
        name: ".bss".into(),
        kind: SectionKind::Zero,
        align: 4,
        size: 99,
        near: true,
        ..Section::default()
    };
    Object {
        sections: vec![code, zero],
        symbols: vec![
            symbol("buffer", Binding::Local, Place::Section { section: 1, offset: 8 }),
            symbol("f", Binding::Implicit, Place::Section { section: 0, offset: 0 }),
            symbol("g", Binding::Weak, Place::Undefined),
            symbol("shared", Binding::Global, Place::Common { align: 2 }),
        ],
        files: vec!["main.c".into(), "lib/é.h".into()],
        compiled: true,
        ir: b"ir".to_vec(),
        ..Object::default()
    }
}

fn program() -> Program {
    let mut image = sample();
    image.sections[0].relocations.clear();
    (image.sections[0].address, image.sections[1].address) = (Some(0x100), Some(0x3_0000));
    Program { entry: 0x100, image }
}

#[test]
fn objects_round_trip() {
    let bytes = sample().to_bytes().unwrap();
    assert_eq!(FileKind::of(&bytes), Some(FileKind::Object));
    assert_eq!(Object::from_bytes(&bytes).unwrap(), sample());
    assert_eq!(
        Object::from_bytes(&Object::default().to_bytes().unwrap()).unwrap(),
        Object::default()
    );
}

#[test]
fn programs_round_trip_and_name_their_addresses() {
    let read = Program::from_bytes(&program().to_bytes().unwrap()).unwrap();
    assert_eq!(read, program());
    assert_eq!(read.line_at(0x103), Some(("lib/é.h", 3)));
    assert_eq!(read.line_at(0x106), None);
    assert_eq!(read.address_of("buffer"), Some(0x3_0008));
    assert_eq!(
        read.symbol_at(0x104).map(|(symbol, distance)| (&symbol.name[..], distance)),
        Some(("f", 4))
    );
}

#[test]
fn more_sections_than_16_bits_count() {
    let mut object = sample();
    object
        .sections
        .resize(70_000, Section { name: ".data".into(), align: 1, ..Section::default() });
    object.symbols[0].place = Place::Section { section: 69_999, offset: 0 };
    assert!(Object::from_bytes(&object.to_bytes().unwrap()).unwrap() == object);
}

#[test]
fn another_version_is_refused() {
    let mut bytes = program().to_bytes().unwrap();
    bytes[8] = 2;
    assert!(Program::from_bytes(&bytes).unwrap_err().0.contains("version 2"));
}

#[test]
fn damage_is_refused_or_harmless() {
    let file = program().to_bytes().unwrap();
    let mut refused = 0;
    for (index, value) in (0..file.len()).flat_map(|index| [(index, 0), (index, 0xFF)]) {
        let mut bytes = file.clone();
        bytes[index] = value;
        match Program::from_bytes(&bytes) {
            Ok(program) => {
                assert!(program.to_bytes().is_ok() && program.to_binary().1.len() <= 1 << 24)
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 50);
}

#[test]
fn archives_find_the_member_that_defines_a_symbol() {
    let members =
        [("empty.o".to_owned(), Object::default()), ("a rather long name.o".to_owned(), sample())];
    let bytes = Archive::write(&members).unwrap();
    let archive = Archive::from_bytes(&bytes).unwrap();
    assert_eq!(archive.member(archive.find("shared").unwrap(), Detail::Whole).unwrap(), members[1]);
    let (_, outline) = archive.member(archive.find("shared").unwrap(), Detail::Outline).unwrap();
    assert_eq!((&outline.symbols, &outline.ir), (&members[1].1.symbols, &members[1].1.ir));
    let relocates =
        |object: &Object| object.sections.iter().any(|section| !section.relocations.is_empty());
    assert!(relocates(&members[1].1) && !relocates(&outline));
    assert_eq!(archive.members().unwrap().last().copied(), archive.find("f"));
    assert_eq!(archive.find("g"), None);
}
