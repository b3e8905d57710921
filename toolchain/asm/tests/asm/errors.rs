use sd8516_asm::Options;

use crate::attempt;

#[test]
fn mistakes_are_named_and_placed() {
    let cases = [
        ("NOP\n  JPM x1", "2:3: error: unknown instruction 'JPM'; did you mean 'JMP'?"),
        ("LDAL 300", "1:1: error: $12C does not fit in 8 bits"),
        ("STA $1000", "1:1: error: ST cannot take these operands (a bare number is a constant"),
        ("ADD A", "1:1: error: ADD takes two operands"),
        ("ADD A B", "1:7: error: expected ','"),
        ("LDA 1 + x", "1:7: error: expected ','"),
        ("LDA [X + Y + A]", "1:14: error: an address has at most"),
        ("a1:\na1:", "2:1: error: 'a1' is already defined"),
        ("JMP .nowhere", "1:5: error: the local label '.nowhere' is not defined"),
        ("JMP 1f", "1:5: error: no label of this number follows"),
        (".byte 1, 256", "1:10: error: 256 does not fit in 8 bits"),
        (".byte 1 / 0", "1:7: error: division by zero"),
        (".bytes \"open", "1:8: error: this string has no closing quote"),
        (r#".bytes " /\", 13, 10, 0"#, r#"1:8: error: this string has no closing quote; \" is"#),
        ("STSP [X]", "1:1: error: ST cannot take these operands (SP goes through a pair"),
        ("LDSP [X]", "1:1: error: LD cannot take these operands (SP goes through a pair"),
        ("PUSH SP", "1:1: error: PUSH cannot take these operands (SP goes through a pair"),
        ("POP SP", "1:1: error: POP cannot take these operands (SP goes through a pair"),
        (
            ".equ width 4\n.word widht * 2",
            "2:7: error: 'widht' is not defined in this file; did you mean 'width'?",
        ),
        ("here: .word here * 2", "1:13: error: only the linker knows"),
        (".equ p q\n.equ q p", "2:6: error: this is defined in terms of itself"),
        ("p: .zero 1 - (q - p)\nq:", "1:4: error: the size of this depends on itself"),
        (".bss\n.byte 1", "2:1: error: section .bss can hold nothing but zeros"),
        (".address $FFFFFF\n.word 1", "2:1: error: this does not fit in the 16 MiB"),
        (".zero 1 << 40", "1:1: error: this does not fit in the 16 MiB"),
        (".if 1\nNOP", "1:1: error: this '.if' has no '.endif'"),
        (".macro m\nNOP", "1:1: error: this '.macro' has no '.endm'"),
        (".macro m p\nLDAL \\p\n.endm\n m 999", "4:2: error: $3E7 does not fit"),
        (
            ".macro m\nm\nm\n.endm\nm",
            "5:1: error: includes, macros and repeats nest more than 100 deep",
        ),
        (
            ".rept 9999\n.rept 9999\n.endr\n.endr",
            "2:1: error: includes, macros and repeats come to more than",
        ),
        (
            ".global big\n.equ big 1 << 32",
            "2:6: error: 'big' is exported, so it must be a number of 32",
        ),
        ("JMP.2 p\n.zero 200\np:", "1:1: error: no JMP of 2 bytes holds these operands"),
        (".include \"absent\"", "1:10: error: cannot find 'absent'"),
        ("p: NOP\n.assert * - p == 2, \"too short\"", "2:1: error: too short"),
    ];
    for (source, expected) in cases {
        let (output, messages) = attempt(source, &Options::default());
        assert!(messages.starts_with(&format!("test.sda:{expected}")), "{source}\n{messages}");
        assert!(output.object.is_none() && messages.contains('^'));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let (_, messages) = attempt(format!("LDA {}1", "(-".repeat(50_000)), &Options::default());
    assert!(messages.contains("nests more than 200 deep"), "{messages}");
}

#[test]
fn a_jumble_of_tokens_gives_an_object_or_an_error() {
    let words: Vec<_> = "LDA|STAB|JMP|JTAB|POKE|ADD|.equ|.byte|.long|.zero|.align|.address|.bss|.text|.weak|.comm|.size|\
        .macro|.endm|.rept|.endr|.if|.else|.endif|.global|p|q|p:|q:|.l|.l:|1:|1f|1b|A|SP|X.S|BYTE|[|]|(|)|+|-|*|>>|&|=|,|,|\
        \\p|@|0|2|-1|$FFFF|$8000000000000000|\"s\"|'|\n|\n|\n|\n|\n|\n"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let options = Options { listing: true, ..Options::default() };
    for _ in 0..30_000 {
        let source: Vec<_> =
            (0..random.usize(1..9)).map(|_| words[random.usize(..words.len())]).collect();
        let (output, messages) = attempt(source.join(" "), &options);
        assert_eq!(output.object.is_some(), !messages.contains("error: "), "{source:?}");
    }
}
