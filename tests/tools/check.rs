//! `--check`: each fault is found on its line, and correct code is left alone.

use crate::{Folder, Outcome};

const FAULTS: &str = include_str!("check/faults.c");
const CORRECT: &str = include_str!("check/correct.c");

/// Each line of `faults.c` that ends in a comment: its number, its code and the comment.
fn commented_lines() -> impl Iterator<Item = (usize, &'static str, &'static str)> {
    FAULTS.lines().zip(1..).filter_map(|(line, number)| {
        line.split_once(" // ").map(|(code, comment)| (number, code, comment))
    })
}

/// Whether a report's line names this place, and has `text` before it.
fn mentions(messages: &str, text: &str, line: usize) -> bool {
    messages.match_indices(&format!("{text}faults.c:{line}")).any(|(at, found)| {
        !messages[at + found.len()..].starts_with(|next: char| next.is_ascii_digit())
    })
}

fn finds_every_fault(level: &str) {
    let folder = Folder::with(&[("faults.c", FAULTS)]);
    folder.output(&format!("sd8516 cc --check -fverify -w {level} faults.c"));
    let mut failures = String::new();
    for (line, _, parts) in commented_lines().filter(|(_, code, _)| code.contains("CASE")) {
        let Outcome { status, messages, .. } =
            folder.shell(&format!("sd8516 run --headless --dir . a.out -- {line}"));
        let is_there = |part: &str| match part.split_once('@') {
            Some((text, label)) => commented_lines()
                .any(|(line, _, comment)| comment == label && mentions(&messages, text, line)),
            None => messages.contains(part),
        };
        let is_right = status == Some(134)
            && parts.split(" | ").all(is_there)
            && mentions(&messages, "", line)
            && !messages.contains("__check");
        if !is_right {
            failures += &format!("line {line}: {parts}\n{messages}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn finds_every_fault_when_optimising() {
    finds_every_fault("-O2");
}

#[test]
fn finds_every_fault_without_optimising() {
    finds_every_fault("-O0");
}

#[test]
fn leaves_correct_code_alone() {
    let folder = Folder::with(&[("correct.c", CORRECT)]);
    for level in ["-O0", "-O2"] {
        folder.output(&format!(
            "sd8516 run --headless --dir . --check -fverify -w {level} correct.c"
        ));
    }
}

#[test]
fn finds_a_leap_from_one_heap_block_into_another() {
    for allocation in ["malloc(10)", "calloc(5, 2)", "realloc(NULL, 10)"] {
        let text = format!(
            "#include <stdlib.h>\nint main(int one) {{ char *a = {allocation}, *b = calloc(99, 1); return a[60 * one] + *b; }}"
        );
        let folder = Folder::with(&[("a.c", &text)]);
        let messages = folder.shell("sd8516 run --headless --check -w a.c").messages;
        assert!(messages.contains("50 bytes past the end of the 10-byte heap block"), "{messages}");
    }
}

#[test]
fn mixes_checked_and_unchecked_objects() {
    let folder = Folder::with(&[
        (
            "make.c",
            "#include <stdlib.h>\nint *make(void) { int *p = malloc(4); p[0] = p[1] = 1; return p; }",
        ),
        (
            "main.c",
            "int *make(void);\nint main(void) { int *p = make();\nif (p[1])\nreturn p[2]; }",
        ),
    ]);
    folder.output("sd8516 cc -c make.c; sd8516 cc -c --check main.c; sd8516 ld main.o make.o");
    let Outcome { status, messages, .. } = folder.shell("sd8516 run --headless a.out");
    assert_eq!(status, Some(134));
    assert!(
        messages.contains("main.c:4") && messages.contains("allocated at make.c:2"),
        "{messages}"
    );
}

#[test]
fn a_game_shows_the_same_pictures_at_full_speed() {
    let test = concat!(env!("CARGO_MANIFEST_DIR"), "/roms/games/embertail/tests/drowning.input");
    let Outcome { status, output, messages } =
        Folder::with(&[]).shell(&format!("sd8516 test --check '{test}'"));
    assert_eq!(status, Some(0), "{output}{messages}");
}

#[test]
fn says_when_nothing_can_be_checked() {
    let messages =
        Folder::with(&[("a.sda", "HALT")]).shell("sd8516 run --headless --check a.sda").messages;
    assert!(messages.starts_with("warning: --check has no effect"), "{messages}");
}
