use sd8516_asm::Options;
use sd8516_object::{Binding, Part, SectionKind};

use crate::{attempt, bytes, code, object};

#[test]
fn the_published_spellings() {
    let source = "
        .equ count $1234
        LDA $5          ; a bare number is a constant; \"quotes\" and café are fine here
        lda [$5]
        LDA [x]
        LDCD [@count]
        STAL [count]
        LDAL #';'
        LDELM 0x1F
        SHL A
    x:  ADD A, #31
        BC @x";
    let expected = [
        "LDA #5",
        "LDA [5]",
        "LDA [X]",
        "LDCD [$1234]",
        "STAL [$1234]",
        "LDAL #59",
        "LDELM #31",
        "SHL A, #1",
        "ADD A, #31",
    ];
    let found = code(source);
    assert_eq!(found[..9], expected);
    assert!(found[9].starts_with("JC $0001"), "{found:?}");
}

#[test]
fn addresses_in_any_order() {
    let found = code(
        "LDA [table + X.s*2 - 2]\nLDA [X + SP]\nLDAL [ELM+]\nPOKE byte [AB - 4 + 1], 7\n.equ table $4000",
    );
    assert_eq!(
        found,
        ["LDA [X.S*2 + $3FFE]", "LDA [SP + X]", "LDAL [ELM+]", "POKE BYTE [AB - 3], #7"]
    );
}

#[test]
fn data() {
    assert_eq!(bytes(r#".bytes "a;\n", 13, -1, '\', '\''"#), b"a;\n\r\xFF\\'");
    assert_eq!(
        bytes(".word $1234, -2\n.long 1\n.far $010203"),
        [0x34, 0x12, 0xFE, 0xFF, 1, 0, 0, 0, 3, 2, 1]
    );
    assert_eq!(bytes(".asciz \"/\\ \"\n.fill 2, 7\n.zero 1\n.align 4"), b"/\\ \0\x07\x07\0\0");
    assert_eq!(bytes(".address 16\n.byte 1, *, 2, *"), [1, 17, 2, 19]);
}

#[test]
fn expressions_follow_c() {
    let source = ".byte 2+3*4, (2+3)*4, 1<<2|1, 7%4, %101, 0b11, ~0 & 15, !5, 3>2 && 1, <$123456, >$123456, ^$123456";
    assert_eq!(bytes(source), [14, 20, 5, 3, 5, 3, 15, 0, 1, 0x56, 0x34, 0x12]);
    assert_eq!(bytes(".byte size\nfrom: .zero 3\nto:\n.equ size to - from"), [3, 0, 0, 0]);
    assert_eq!(bytes("start: .byte 1\n.fill 4 - (* - start), 9"), [1, 9, 9, 9]);
}

#[test]
fn local_and_numbered_labels() {
    let source = ".address 0\none: .byte .end\n.end:\ntwo: .byte .end, one.end\n.end:\n1: .byte 1b, 1f\n1: .byte 1b";
    assert_eq!(bytes(source), [1, 3, 1, 3, 5, 5]);
}

#[test]
fn macros_paste_nest_and_keep_their_labels_apart() {
    let source = "
        .macro wait reg, count=3
            LD\\reg \\count
        .again: DEC \\reg
            JNZ .again
        .endm
        .macro twice what
            wait X, \\what
            wait Y
        .endm
        twice [AB + 2]";
    let found = code(source);
    assert_eq!(found, ["LDX [AB + 2]", "DEC X", "JNZ $000102", "LDY #3", "DEC Y", "JNZ $000108"]);
}

#[test]
fn a_macros_own_labels_leave_its_strings_and_directives_alone() {
    let source = r#"
        .address 0
        .macro put value
            .byte \value
        .endm
        .macro both
        1: .fill: .fill 1, 9
        @.text: .bytes ".text\\"
            put .fill
            .byte @.text
        .endm
        both
        both"#;
    assert_eq!(bytes(source), b"\x09.text\\\x00\x01\x09.text\\\x09\x0A");
}

#[test]
fn conditionals_repeats_and_variables() {
    let source = "
        total = 0
        .rept 4, step
            .if step == 1
                .byte 100
            .elif step & 1
                .byte 200
            .else
                .byte total
            .endif
            total = total + 5
        .endr
        .ifndef total
            ' not read
        .endif";
    assert_eq!(bytes(source), [0, 100, 10, 200]);
}

#[test]
fn files_as_people_save_them() {
    let clean = bytes("go:\n LDA 1 ; é\n JMP go\n");
    assert_eq!(bytes(b"\xEF\xBB\xBFgo:\r\n\tLDA\xC2\xA01 ; \xE9\r\n\tJMP go"), clean);
    assert_eq!(bytes("go:\r LDA 1\r JMP go\r"), clean);
}

#[test]
fn includes_and_constants_from_outside() {
    let built_in_files = &[("io.inc", ".equ PORT 7\n"), ("blob", "abcdef")];
    let options = Options { built_in_files, constants: vec!["N=2".into()], ..Options::default() };
    let source = ".include \"io.inc\"\n.include \"io.inc\"\n.byte PORT\n.incbin \"blob\", 1, N";
    assert_eq!(attempt(source, &options).0.object.unwrap().sections[0].bytes, b"\x07bc");
}

#[test]
fn branches_take_the_shortest_form_that_reaches() {
    let length = |gap: usize| bytes(format!("JZ over\n.zero {gap}\nover:")).len() - gap;
    assert_eq!([length(127), length(128), length(32767), length(32768)], [2, 4, 4, 5]);
    assert_eq!(bytes("JMP.4 next\nnext:").len(), 4);
}

#[test]
fn a_chain_of_branches_that_push_each_other_settles() {
    // Each branch spans the next, and is one byte from its limit; the last is past it.
    let links: String =
        (0..300).map(|n| format!("JMP l{n}\n.zero 61\nl{}:\n.zero 3\n", n + 999)).collect();
    let chain = (0..300).fold(links, |text, n| {
        text.replace(&format!("JMP l{n}\n"), &format!("JMP l{}\n", n + 1000))
    });
    let object = object(format!(".address 0\n{chain}.zero 200\nl1299:"));
    let code = &object.sections[1].bytes;
    let first = sd8516_isa::decode(code, 0).unwrap();
    assert!(first.length() > 2);
    assert_eq!(first.instruction.target(), Some(2 * first.length() as u32 + 125));
}

#[test]
fn padding_follows_the_branches_before_it() {
    let source = |gap| format!("JZ over\n.zero {gap}\n.align 4\nover: .byte 7");
    assert_eq!([126, 127].map(|gap| bytes(source(gap)).len()), [129, 133]);
    assert_eq!(bytes(source(127))[2..4], [128, 0]);
}

#[test]
fn an_address_grows_when_it_strays_from_a_near_section() {
    let width = |offset| {
        let source = format!("LDA [end + {offset}]\n.section .text.x, near\nJMP end\nend:");
        object(source).sections[0].relocations[0].width
    };
    assert_eq!([width(255), width(256)], [2, 3]);
}

#[test]
fn the_linker_gets_what_the_assembler_cannot_know() {
    let object = object(
        "LDA [far + 2]\nLDA [close]\nLDAL ^far\nLDX far & $FFFF\n.section .bss.x, near\nclose: .zero 2",
    );
    let fields: Vec<_> =
        object.sections[0].relocations.iter().map(|r| (r.width, r.part, r.addend)).collect();
    assert_eq!(
        fields,
        [(3, Part::Whole, 2), (2, Part::Whole, 0), (1, Part::Bank, 0), (2, Part::Offset, 0)]
    );
    let zeros = &object.sections[1];
    assert_eq!(
        (zeros.kind, zeros.near, zeros.size, zeros.bytes.len()),
        (SectionKind::Zero, true, 2, 0)
    );
}

#[test]
fn labels_are_offered_to_other_files_until_one_is_declared() {
    let bindings = |text| Vec::from_iter(object(text).symbols.iter().map(|symbol| symbol.binding));
    assert_eq!(bindings("one:\n.two: RET"), [Binding::Implicit, Binding::Local]);
    assert_eq!(bindings(".global one\none:\ntwo: RET"), [Binding::Global, Binding::Local]);
}

#[test]
fn the_listing_shows_addresses_and_cycles() {
    let options = Options { listing: true, ..Options::default() };
    let listing =
        attempt(".address $C000\n; wait\nloop: DEC A\n JNZ loop\n.byte 1, 2", &options).0.listing;
    let rows: Vec<Vec<_>> = listing.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[1], ["2", ";", "wait"]);
    assert_eq!((rows[2][0], &rows[2][3..]), ("00C000", &["2", "3", "loop:", "DEC", "A"][..]));
    assert_eq!(rows[3][2..], ["FC", "2/3", "4", "JNZ", "loop"]);
    assert_eq!(rows[4], ["00C004", "01", "02", "5", ".byte", "1,", "2"]);
}

#[test]
fn local_labels_do_not_repeat_a_very_long_name() {
    let [first, second] = ["1", "2"].map(|end| "a".repeat(5000) + end);
    let text = format!(".address $100\n{first}: NOP\n.x: .word .x\n{second}: NOP\n.x: .word .x");
    assert_eq!(bytes(&text), bytes(text.replace(&first, "one").replace(&second, "two")));
    assert_eq!(object(&text).symbols.iter().filter(|symbol| symbol.name.len() > 5000).count(), 2);
}
