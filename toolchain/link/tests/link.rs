//! The linker, on small programs in assembly.

use sd8516_diagnostics::SourceMap;
use sd8516_link::{Error, Library, Linked, Module, Options, link};
use sd8516_object::{Archive, Object, Program};

fn assemble(name: &str, text: &str) -> Object {
    let mut map = SourceMap::new();
    let file = map.add(name, text.replace('|', "\n").into_bytes());
    let output = sd8516_asm::assemble_file(&mut map, file, &sd8516_asm::Options::default());
    output.object.unwrap_or_else(|| panic!("{:?}", output.diagnostics))
}

/// Lines are separated by `|`.
fn attempt(files: &[&str], members: &[&str], options: &Options) -> Result<Linked, Vec<Error>> {
    let named = |stem: &str, texts: &[&str]| {
        let names = (0..).map(|index| format!("{stem}{index}.s"));
        names
            .zip(texts)
            .map(|(name, text)| (name.clone(), assemble(&name, text)))
            .collect::<Vec<_>>()
    };
    let bytes = Archive::write(&named("member", members)).unwrap();
    let library = Library { name: "lib.a".into(), archive: Archive::from_bytes(&bytes).unwrap() };
    link(
        named("file", files).into_iter().map(|(name, object)| Module::new(name, object)).collect(),
        &[library],
        options,
    )
}

fn program(files: &[&str], members: &[&str]) -> Program {
    let program = attempt(files, members, &Options::default()).unwrap().program;
    Program::from_bytes(&program.to_bytes().unwrap()).unwrap()
}

fn error(files: &[&str], options: &Options) -> Error {
    attempt(files, &[], options).unwrap_err().remove(0)
}

/// The 32-bit values from a symbol on.
fn longs<const N: usize>(program: &Program, name: &str) -> [u32; N] {
    let (origin, memory) = program.to_binary();
    let words = memory[(program.address_of(name).unwrap() - origin) as usize..].as_chunks().0;
    std::array::from_fn(|index| u32::from_le_bytes(words[index]))
}

const START: &str = ".global _start|_start:";

#[test]
fn a_bare_program_starts_at_its_first_byte() {
    assert_eq!(program(&[".address $C000|RET|.address $200|NOP"], &[]).entry, 0xC000);
    assert_eq!(program(&[".data|.byte 1|.text|RET"], &[]).entry, 0x100);
    let kernal = program(&[".address $010100|RET|.data|count: .byte 1"], &[]);
    assert_eq!(kernal.address_of("count"), Some(0x01_0101));
}

#[test]
fn a_basic_line_names_the_entry() {
    assert_eq!(
        program(&[".address $100|.bytes $FB, 10, 0, \"SYS 269\", 0, 0, 0|RET"], &[]).entry,
        269
    );
}

#[test]
fn only_what_is_reached_is_kept() {
    let members = [
        ".global used, unused|.section .text.a|used: JMP helper|.section .text.b|unused: JMP absent",
        ".global helper|helper: RET",
        ".global other|other: RET",
    ];
    let program = program(&[&format!("{START} JMP used")], &members);
    assert_eq!(program.to_binary().1.len(), 9);
    assert_eq!(
        ["helper", "unused", "other"].map(|name| program.address_of(name)),
        [Some(0x108), None, None]
    );
    assert_eq!(program.line_at(0x108), Some(("member1.s", 2)));
}

#[test]
fn the_strongest_definition_wins() {
    let user = format!(
        "{START} .long one, two, three, absent|.weak absent, one|.equ one 1|.global two|.equ two 20"
    );
    let members =
        [".global two, three, absent2|.equ two 2|.equ three 3", ".global absent|.equ absent 4"];
    let program = program(&[&user, ".global one|.equ one 10"], &members);
    assert_eq!(longs(&program, "_start"), [10, 20, 3, 0]);
}

#[test]
fn a_declaration_alone_takes_a_member_for_a_weak_reference() {
    let user = format!("{START} .long hook|.weak hook");
    assert_eq!(
        longs(&program(&[&user, ".global hook"], &[".global hook|.equ hook 7"]), "_start"),
        [7]
    );
}

#[test]
fn common_symbols_share_the_largest_size() {
    let program =
        program(&[&format!("{START} .long pool|.comm pool, 2"), ".comm pool, 40, 8"], &[]);
    let last = program.segments().last().unwrap();
    assert_eq!((last.size, last.bytes.len(), [last.address]), (40, 0, longs(&program, "_start")));
}

#[test]
fn undeclared_labels_serve_other_files_and_clash_only_when_wanted() {
    let files = ["loop: JMP twice", "loop: NOP|twice: RET"];
    assert_eq!(program(&files, &[".global twice|twice: HALT"]).to_binary().1[1..4], [5, 1, 0]);
    let message = error(&[files[0], files[1], "twice:"], &Options::default()).message;
    assert_eq!(message, "'twice' is defined twice, in file1.s and in file2.s");
}

#[test]
fn constructors_are_listed_by_priority() {
    let first =
        format!("{START} .long __init_array_start, __init_array_end|.section .init_array|.long 3");
    let program = program(
        &[&first, ".section .init_array.200|.long 2|.section .init_array.99|list: .long 1"],
        &[],
    );
    let list = program.address_of("list").unwrap();
    assert_eq!(
        (longs(&program, "_start"), longs(&program, "list")),
        ([list, list + 12], [1, 2, 3])
    );
}

#[test]
fn a_large_program_leaves_bank_0_to_what_needs_it() {
    let source = format!(
        "{START} LDA small|.long big, __heap_start|.zero 65000|.bss|small: .zero 999|.data|big: .zero 70000"
    );
    let program = program(&[&source], &[]);
    assert_eq!((program.address_of("small"), program.entry), (Some(0x100), 0x3_0000));
    let [heap_start, heap_end] = longs(&program, "__heap_start");
    assert!(heap_start >= program.address_of("big").unwrap() + 70000 && heap_end == 0xFB_FF80);
}

#[test]
fn errors_say_what_who_and_by_how_much() {
    let stock = Options { ram: Some(256 << 10), ..Options::default() };
    let undefined = error(&["loop: NOP|JMP lopo"], &stock);
    assert_eq!(
        undefined.message,
        "undefined symbol 'lopo', wanted by 'loop' in file0.s; did you mean 'loop'?"
    );
    assert_eq!(undefined.at.map(|at| at.line), Some(2));
    let cases = [
        (
            "RET|.bss|big: .zero 65540",
            "'big' in file0.s (65540 bytes) does not fit in the RAM that is left, by 4 bytes",
        ),
        (
            ".address $200|p: .long 0|.address $201|q: NOP",
            "'q' in file0.s starts at $000201, but 'p' in file0.s runs 3 bytes",
        ),
        ("p: LDAL p", "'p' comes to $000100, but 'p' in file0.s has 8 bits for it"),
        (".address $40000|NOP", "the program ends at $040001, which is 1 bytes past"),
        ("; nothing", "the program is empty"),
    ];
    for (source, expected) in cases {
        let message = error(&[source], &stock).message;
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn the_map_accounts_for_every_byte() {
    let options = Options { map: true, ..Options::default() };
    let map = attempt(&["JMP far"], &[".global far|far: RET"], &options).unwrap().map;
    for expected in
        ["$000104        1  .text of lib.a(member0.s)", " 5  .text\n", "lib.a(member0.s), for far"]
    {
        assert!(map.contains(expected), "{map}");
    }
}

#[test]
fn a_fixed_section_may_fill_bank_0_but_not_leave_it() {
    let source = |size: u32| format!(".address $C000|.byte 1|buf: .zero {size}");
    assert_eq!(program(&[&source(0x3FFF)], &[]).entry, 0xC000);
    let message = error(&[&source(20_000)], &Options::default()).message;
    assert!(message.starts_with("'buf' in file0.s runs 3617 bytes past"), "{message}");
}
