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
fn a_disassembly_assembles_back_to_the_same_bytes() {
    let folder = Folder::with(&[(
        "main.c",
        "#include <stdio.h>\nint main(int n) { printf(\"%d %f\", n, n / 3.); }",
    )]);
    folder.output("sd8516 cc -w main.c -o main; sd8516 cc -w main.c --oformat binary -o one.bin");
    folder.output("sd8516 objdump --reassemble main | sd8516 as --oformat=binary -o two.bin");
    assert!(
        folder.read("one.bin").len() > 1000 && folder.read("one.bin") == folder.read("two.bin")
    );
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
fn includes_are_found_beside_the_file_and_listed_for_make() {
    let main = ".include \"a b.inc\"\n.incbin \"blob\"\n.include \"vc3.inc\"\n.byte N, ^FONT";
    let folder =
        Folder::with(&[("src/main.s", main), ("src/a b.inc", ".byte 1"), ("art/blob", "xy")]);
    folder.output("sd8516 as src/main.s -Iart -DN=2+3 -MD -MP --oformat binary -o out.bin");
    assert_eq!(folder.read("out.bin"), b"\x01xy\x05\x01");
    let rule =
        "out.bin: src/main.s \\\n  src/a\\ b.inc \\\n  art/blob\nsrc/a\\ b.inc:\nart/blob:\n";
    assert_eq!(String::from_utf8(folder.read("out.d")).unwrap(), rule);
}

#[test]
fn capital_s_goes_through_the_preprocessor_and_keeps_its_lines() {
    let good = "#include \"n.h\"\n; it's a comment\n.byte #N, N + 1\n";
    let folder = Folder::with(&[
        ("n.h", "\n\n#define N 7\n"),
        ("good.S", good),
        ("bad.S", "#include \"n.h\"\n\n LDAL N * 99"),
    ]);
    assert_eq!(folder.output("sd8516 cc good.S --oformat binary -o -"), "\x07\x08");
    folder.refuses("sd8516 cc bad.S", &["bad.S:3:2: error: $2B5 does not fit"]);
}

#[test]
fn an_undefined_label_is_shown_with_a_caret_even_from_an_object() {
    let folder = Folder::with(&[("a.s", "loop: NOP\n  JMP @lopo\n")]);
    folder.refuses(
        "sd8516 as a.s; sd8516 ld a.o",
        &["a.s:2:8: error: undefined symbol 'lopo'", "|        ^^^^\n"],
    );
}
