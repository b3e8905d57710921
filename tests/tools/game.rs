//! The game library, the disk and the bundled game, through `run`.

use crate::Folder;
use crate::run::{json, picture, sound};

/// Starts a game and sweeps up and down, firing, until the foes have won.
fn flight() -> String {
    let sweep = "+40 press pad.up\n+30 release pad.up\n+40 press pad.down\n+30 release pad.down\n";
    format!("sd8516 input 1\n30 tap pad.start\n40 press pad.a\n{}", sweep.repeat(20))
}

#[test]
fn the_library_passes_its_own_checks() {
    let folder = Folder::with(&[
        ("checks.c", include_str!("game_library.c")),
        (
            "input.txt",
            "sd8516 input 1\n5 press pad2.b key.q mouse.right\n5 move 12 34\n5 type \"hi\"",
        ),
    ]);
    let output = folder.output(
        "sd8516 run --headless checks.c --input input.txt --dir disk --max-cycles 50M; ls disk",
    );
    assert_eq!(output, "score\n");
}

#[test]
fn the_manuals_game_scores_and_saves() {
    let manual = include_str!("../../docs/game-library.md");
    let source = manual.split("```").nth(1).unwrap().trim_start_matches('c');
    let folder = Folder::with(&[("coins.c", source)]);
    folder.output("sd8516 run --headless coins.c -Wall --frames 120 --dir disk");
    assert_eq!(folder.read("disk/best"), b"VC3SAVE1\x01\0\x02\0\0\0\x01\0");
}

#[test]
fn a_program_cannot_leave_its_disk() {
    let source = r#"#include <stdio.h>
        int main(int count, char **names) {
            while (*++names) {
                FILE *file = fopen(*names, "a");
                printf("%d%d ", file != NULL, rename(*names, "moved") == 0);
            }
        }"#;
    let folder = Folder::with(&[("open.c", source), ("secret", "kept"), ("disk/own", "")]);
    let script = r#"ln -s .. disk/up
        sd8516 run --headless open.c --dir disk -- own ../secret "$PWD/secret" up/secret up/new; cat secret"#;
    assert_eq!(folder.output(script), "11 00 00 00 00 kept");
}

#[test]
#[cfg(target_os = "linux")]
fn each_program_gets_a_disk_of_its_own_when_it_first_writes() {
    let source = r#"#include <stdio.h>
        int main(int count, char **arguments) { putchar(fopen("file", arguments[1]) ? 'y' : 'n'); }"#;
    let folder = Folder::with(&[("one/main.c", source), ("two/main.c", source)]);
    let script = r#"export XDG_DATA_HOME="$PWD/data"; run='sd8516 run --headless'
        $run one/main.c -- r; test ! -e data; $run one/main.c -- w; $run ./one/main.c -- r; $run two/main.c -- r"#;
    assert_eq!(folder.output(script), "nyyn");
}

#[test]
fn duskwing_is_played_to_its_end_and_remembers_the_score() {
    let folder = Folder::with(&[("flight.txt", &flight())]);
    folder.output(
        "run='sd8516 run --headless duskwing'
        $run --dir one --frames 30 --screenshot new.png --wav title.wav
        $run --dir one --frames 5000 --input flight.txt --stats 1.json
        $run --dir two --frames 5000 --input flight.txt --stats 2.json --engine interp
        $run --dir one --frames 30 --screenshot again.png",
    );
    assert!(sound(&folder, "title.wav").iter().any(|&sample| sample > 3000));
    assert_eq!(json(&folder, "1.json")["state_hash"], json(&folder, "2.json")["state_hash"]);
    let best = u32::from_le_bytes(*folder.read("one/best").last_chunk().unwrap());
    assert!(best >= 500 && best.is_multiple_of(50), "{best}");

    // The two title screens differ only in the high score, at the top right.
    let (new, again) = (picture(&folder, "new.png").2, picture(&folder, "again.png").2);
    let changed = |rows: std::ops::Range<usize>| {
        (rows.start * 320..rows.end * 320).filter(|&at| new[at] != again[at]).count()
    };
    assert!(changed(4..12) > 0 && changed(12..20) == 0);
}
