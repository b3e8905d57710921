//! `new`, `test` and `bundle`.

use crate::run::picture;
use crate::{Folder, is_missing};

const PAINTER: &str = r#"#include <sd8516.h>
    #include <stdio.h>
    int main(void) {
        screen_mode(MODE_128X128X16);
        for (;; frame_wait()) {
            if (button_pressed(0, PAD_A)) draw_pixel(COLUMN, 7, 15), puts("painted");
            if (button_pressed(0, PAD_B)) for (uint64_t end = cycle_count() + 150000; cycle_count() < end;);
        }
    }"#;

#[test]
fn a_new_project_passes_its_tests_and_is_never_overwritten() {
    let folder = Folder::with(&[("used/notes", "mine"), ("old/main.c", "int main;")]);
    folder.output("sd8516 new 'jeu é'; cd 'jeu é'; sd8516 test -Wall -Wextra; sd8516 cc main.c");
    for name in ["'jeu é'", "used", "used/notes"] {
        folder.refuses(&format!("sd8516 new {name}"), &["is in use"]);
    }
    let linked =
        "cd 'jeu é'; ln -sf ../../used/notes .sd8516/stdio.h; sd8516 cc .; cat ../used/notes";
    assert_eq!(folder.output(linked), "mine");
    folder.refuses("sd8516 new --editor 'jeu é'", &[".clangd is already there"]);
    assert_eq!(
        folder.output("sd8516 new --editor old; cat old/main.c; test -f old/.sd8516/stdio.h"),
        "int main;"
    );
}

#[test]
fn a_project_that_did_not_fit_on_the_disk_can_be_made_again() {
    let folder = Folder::with(&[]);
    folder.refuses("trap '' XFSZ; ulimit -f 2; sd8516 new game", &["cannot write game/main.c"]);
    folder.output("sd8516 new game");
}

#[test]
fn clangd_finds_the_headers_and_knows_the_sizes() {
    let sizes = r#"#include "assets.h"
        #include <stdio.h>
        char large[100000];
        _Static_assert(sizeof(int) == 2 && sizeof(long) == 4 && sizeof(void *) == 4 && sizeof(size_t) == 4, "");
        _Static_assert(sizeof(long double) == 8 && sizeof(MapObject) == 33 && sizeof late_mml[0] == 1, "");"#;
    let folder = Folder::with(&[("sizes.c", sizes)]);
    if is_missing("clangd-19") {
        return;
    }
    folder.output(
        "sd8516 new game; mkdir game/src; mv sizes.c game/src; echo C > game/assets/late.mml; sd8516 cc game
        clangd-19 --log=error --check-locations=false --check=game/main.c
        clangd-19 --log=error --check-locations=false --check=game/src/sizes.c",
    );
}

#[test]
fn programs_pass_by_their_status_and_output() {
    let folder = Folder::with(&[
        (
            "all/disk.c",
            "#include <stdio.h>\nint main(void) { return fopen(\"f\", \"r\") || !fopen(\"f\", \"w\"); }",
        ),
        (
            "all/echo.c",
            "// test: -DN=3 --status 3 -- b\r\n#include <stdio.h>\nint main(int n, char **a) { printf(\"%c\\n%s\\n\", getchar(), a[1]); return N; }",
        ),
        ("all/echo.stdin", "a"),
        ("all/echo.out", "\u{FEFF}a\r\nb"),
        ("all/more/main.c", "int f(void); int main(void) { return f(); }"),
        ("all/more/other.c", "int f(void) { return 0; }"),
        ("bad/asserts.c", "#include <assert.h>\nint main(void) { assert(!\"\\33[2J\"); }"),
        ("bad/broken.c", "int main(void) { return x; }"),
        ("bad/endless.c", "/* test: --max-cycles 1M */\nint main(void) { for (;;); }"),
        ("bad/option.sda", "\n; test: --frams 3\nRET"),
        ("bad/prints.c", "#include <stdio.h>\nint main(void) { puts(\"one\\n\\33\"); }"),
        ("bad/prints.out", "one\ntwo\n"),
        ("none/notes.txt", ""),
    ]);
    assert!(
        folder
            .output("sd8516 test all; sd8516 test -w all all/disk.c")
            .ends_with("3 passed, 0 failed\n")
    );
    folder.refuses(
        "sd8516 test bad all",
        &[
            "status 134",
            "broken.c:1:25: error",
            "status 124",
            "option.sda:2: unexpected argument '--frams'",
            r#"prints.out has "two" on line 2, but the test printed "\x1b""#,
        ],
    );
    folder.refuses("sd8516 test none", &["none holds no tests"]);
}

#[test]
fn expectations_fail_until_they_are_accepted() {
    let input = "sd8516 input 1\n# test: --picture 3 --full-speed 2..\n5 tap pad.a";
    let folder = Folder::with(&[("game/main.c", PAINTER), ("game/tests/a.input", input)]);
    let missing = ["a-3.png is missing", "a.png is missing", "a.out is missing"];
    folder.refuses("sd8516 test game -DCOLUMN=4", &missing);
    folder.refuses("sd8516 test game -DCOLUMN=4", &missing);
    folder.output("sd8516 test game -DCOLUMN=4 --accept");

    folder
        .refuses("sd8516 test game -DCOLUMN=5", &["a.png differs in 2 pixels, the first at 4, 7"]);
    let lit = |kind| {
        let pixels = picture(&folder, &format!("game/tests/failures/a.{kind}.png")).2;
        (0..pixels.len())
            .filter(|&at| pixels[at] != pixels[0])
            .map(|at| at - 7 * 128)
            .collect::<Vec<_>>()
    };
    assert_eq!(["expected", "actual", "difference"].map(lit), [vec![4], vec![5], vec![4, 5]]);
    let after = "cd game/tests; sd8516 test a.input -DCOLUMN=4 --engine interp > /dev/null; test ! -e failures; cat a.out";
    assert_eq!(folder.output(after), "painted\n");

    let slow = "echo '\n20 tap pad.b' >> game/tests/a.input; sd8516 test game -DCOLUMN=4 --accept";
    folder.refuses(slow, &["still busy at the end of 2 frames: 21, 22"]);
}

const GREETER: &str = "#include <stdio.h>\nint main(void) { puts(\"hi\"); return getchar() > 0; }";

#[test]
fn a_tests_files_count_however_they_were_saved() {
    let folder =
        Folder::with(&[("UP.C", GREETER), ("UP.OUT", "WRONG"), ("c.c", GREETER), ("c.StdIn", "x")]);
    folder.refuses("sd8516 test UP.C c.c", &["UP.OUT has \"WRONG\"", "status 1"]);
    folder.output(r"printf '\377\376h\0i\0\r\0\n\0' > UP.OUT; sd8516 test UP.C");
    let reset = r"printf 'sd8516 input 1\n# test: --frames 3\n2 reset' > L.INPUT; echo 'again: JMP again' > L.SDA
        sd8516 test L.INPUT --accept > /dev/null; mv L.png L.PNG; sd8516 test L.SDA";
    assert!(folder.output(reset).starts_with("ok   L.SDA (3 frames, 2000"));
    let named = folder.output("cp c.c 'two\nlines.c'; sd8516 test two*");
    assert!(named.starts_with(r"ok   two\nlines.c (1 frame, "), "{named}");
}

#[test]
fn accepting_and_bundling_replace_only_their_own_kind_of_file() {
    let folder =
        Folder::with(&[("a.c", GREETER), ("p.c", GREETER), ("p.png", "art"), ("k.input", "mine")]);
    folder.output("sd8516 cc a.c; cp a.out kept; sd8516 test a.c --accept; cmp a.out kept");
    folder.refuses(
        "echo '\n// test: --frames 1' >> a.c; sd8516 test a.c --accept",
        &["it is a program"],
    );
    folder.refuses("sd8516 test p.c --accept", &["no picture of a screen"]);
    folder.refuses("sd8516 bundle a.c -o k.input", &["is not a bundle"]);
    folder.refuses("sd8516 bundle a.c -o .", &["it is a folder"]);
    let again = "sd8516 bundle a.c -o b; sd8516 bundle a.c -o b; cmp a.out kept; cat p.png k.input";
    assert_eq!(folder.output(again), "artmine");
}

#[test]
fn a_test_that_the_checker_stops_shows_the_finding() {
    let source =
        "#include <stdlib.h>\nint main(void) { char *p = malloc(1); free(p); return *p = 0; }";
    Folder::with(&[("a.c", source)]).refuses("sd8516 test --check a.c", &["it was freed", "a.c:2"]);
}

#[test]
fn the_bundled_games_pass_their_tests() {
    let games = concat!(env!("CARGO_MANIFEST_DIR"), "/roms/games");
    Folder::with(&[]).output(&format!("sd8516 test -Wall '{games}'"));
}

#[test]
fn a_bundle_runs_without_its_sources_and_takes_runs_options() {
    let source = r#"#include <stdio.h>
        #include <vc3.h>
        int main(int count, char **words) { printf("%s %s %lu\n", words[0], words[count - 1], VC3_CLOCK_HZ); return N; }"#;
    let folder = Folder::with(&[("game/main.c", source)]);
    folder.refuses("sd8516 bundle game -DN=0 -o game/main.c", &["it is also an input"]);
    folder.refuses("sd8516 bundle game -DN=0 -o game", &["it is a folder"]);
    folder.refuses("sd8516 bundle game -DN=0 -o out --name ../up", &["cannot name a folder"]);
    let script = "sd8516 bundle -o first -DN=7 game --clock 8M; rm -r game; mv first sd8516-cc
        ./sd8516-cc --headless -- hi || echo $?; ./sd8516-cc --headless --clock 1M || true";
    assert_eq!(folder.output(script), "first hi 8000000\n7\nfirst first 1000000\n");

    let mut bytes = folder.read("sd8516-cc");
    let inside = bytes.len() - 100;
    bytes[inside] ^= 1;
    std::fs::write(folder.0.path().join("damaged"), bytes).unwrap();
    let outcome = folder.shell("cp damaged sd8516-cc; ./sd8516-cc --headless");
    assert!(outcome.status == Some(125) && outcome.messages.contains("damaged"));
}

/// Saves the files that the page names, applies its changes and runs its commands, in order.
#[test]
fn the_tutorial_can_be_followed() {
    let folder = Folder::with(&[]);
    let project = folder.0.path().join("gems");
    let page = include_str!("../../docs/tutorial.md");
    let pieces: Vec<_> = page.split("```").collect();
    for [prose, block] in pieces.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        match language {
            "sh" => {
                let place = if project.exists() { "cd gems;" } else { "" };
                // A person plays where the page opens a window.
                let headless = "--headless --frames 100";
                let text = text
                    .replace("run --watch", "run")
                    .replace("sd8516 run", &format!("sd8516 run -Wall {headless}"));
                let text = text.replace("\n./gem-hunt", &format!("\n./gem-hunt {headless}"));
                folder.output(&format!("export XDG_DATA_HOME=\"$PWD/data\"; {place} {text}"));
            }
            "diff" => {
                let mut source = std::fs::read_to_string(project.join("main.c")).unwrap();
                for change in text.split("@@\n") {
                    let without = |mark| -> String {
                        let lines = change.lines().filter(|line| !line.starts_with(mark));
                        lines
                            .map(|line| format!("{}\n", line.get(1..).unwrap_or_default()))
                            .collect()
                    };
                    assert_eq!(source.matches(&without('+')).count(), 1, "{change}");
                    source = source.replace(&without('+'), &without('-'));
                }
                std::fs::write(project.join("main.c"), source).unwrap();
                folder.output("sd8516 cc -Wall -Wextra gems");
            }
            _ => std::fs::write(project.join(prose.rsplit('`').nth(1).unwrap()), text).unwrap(),
        }
    }
    assert!(folder.output("sd8516 test gems").ends_with("3 passed, 0 failed\n"));
}
