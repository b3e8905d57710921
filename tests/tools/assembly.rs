use crate::Folder;

const HELLO: &str = "
        .address $C000
start:  LDELM @text
        LDAH $18
        INT $10
        RET
text:   .bytes \"Hello\", 13, 10, 0
";

#[test]
fn the_stages_one_by_one() {
    let folder = Folder::with(&[("my game.ASM", HELLO)]);
    let script = "sd8516 as 'my game.ASM'; sd8516 ld 'my game.o'; sd8516 run --headless a.out";
    assert_eq!(folder.output(script), "Hello\n");
}

#[test]
fn objdump_shows_bytes_cycles_symbols_and_lines() {
    let folder = Folder::with(&[("hello.sda", HELLO)]);
    let text = folder.output("sd8516 cc hello.sda -o hello; sd8516 objdump hello");
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in
        ["start: ; hello.sda:3 start: LDELM @text 00C000", " 10 9 INT $10", ".bytes \"Hello\", 13"]
    {
        assert!(words.contains(part), "{text}");
    }
}

#[test]
fn an_undefined_label_is_shown_with_a_caret_even_from_an_object() {
    let folder = Folder::with(&[("a.s", "loop: NOP\n  JMP @lopo\n")]);
    folder.refuses(
        "sd8516 as a.s; sd8516 ld a.o",
        &["a.s:2:8: error: undefined symbol 'lopo'", "|        ^^^^\n"],
    );
}
