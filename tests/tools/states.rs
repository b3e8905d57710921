//! `--save-state` and `--load-state`, and the stored files that every later version must open.

use crate::run::{json, picture, sound};
use crate::{Folder, Outcome};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/states");

#[test]
fn two_runs_joined_by_a_state_give_what_one_does() {
    let folder = Folder::with(&[]);
    folder.output(&format!(
        "cp '{STORED}/busy.sda' .; run='sd8516 run --headless busy.sda'
        $run --clock 2M --ram 256K --dir one --frames 30 --wav whole.wav --screenshot whole.png --stats whole.json > whole < /dev/null
        $run --clock 2M --ram 256K --dir two --frames 10 --wav 1.wav --save-state s > parts < /dev/null
        $run --dir two --load-state s --save-state s --frames 10 --wav 2.wav >> parts < /dev/null
        $run --dir two --load-state s --save-state s --max-cycles 323K >> parts 2> /dev/null < /dev/null || test $? = 124
        $run --dir two --load-state s --frames 1 --screenshot 4.png --wav 4.wav --stats 4.json >> parts < /dev/null
        cmp whole parts; cmp one/log two/log"
    ));
    assert_eq!(json(&folder, "4.json")["state_hash"], json(&folder, "whole.json")["state_hash"]);
    assert!(picture(&folder, "4.png") == picture(&folder, "whole.png"));
    let [whole, first, second, last] =
        ["whole.wav", "1.wav", "2.wav", "4.wav"].map(|name| sound(&folder, name));
    assert!(whole[..16_000] == [first, second].concat() && whole[23_200..] == last);
}

#[test]
fn a_state_from_the_middle_of_a_save_finishes_it_or_leaves_the_old_file() {
    let source = r#"#include <stdio.h>
        #include <sd8516.h>
        int main(void) {
            FILE *file = fopen("save", "w");
            fputs("?ew, first", file), rewind(file), fputc('n', file), fseek(file, 5, SEEK_SET), fflush(file);
            for (int i = 0; i < 5; i++) frame_wait();
            fseek(file, 0, SEEK_END), fputs(", second", file);
            return fclose(file) != 0;
        }"#;
    let folder = Folder::with(&[("a.c", source), ("disk/save", "old old old old old old")]);
    folder.shell("sd8516 cc a.c; sd8516 run --headless a.out --dir disk --frames 3 --save-state s");
    let (old, new) = ("1 old old old old old old", "0 new, first, second");
    for (change, expected) in [
        (":", new),
        ("rm save.unfinished", old),
        ("printf 'new, fir5t' > save.unfinished", old),
        ("rm save.unfinished; printf '0123456789' > save", "1 0123456789"),
        ("rm save.unfinished; printf 'new, first, and then a great deal more' > save", new),
    ] {
        let Outcome { output, messages, .. } = folder.shell(&format!(
            "rm -rf copy; cp -r disk copy; cd copy; {change}; set +e
            sd8516 run --headless ../a.out --dir . --load-state ../s; printf '%s ' $?; cat save"
        ));
        assert_eq!(
            (&*output, messages.contains("cannot go on writing")),
            (expected, expected != new),
            "{change}"
        );
    }
}

#[test]
fn the_cycle_limit_counts_from_a_state_and_across_resets() {
    let folder = Folder::with(&[("a.sda", "again: JMP again"), ("i", "sd8516 input 1\n3 reset")]);
    folder.shell(
        "set +e; run='sd8516 run --headless a.sda --max-cycles 250K'
        $run --save-state s; $run --load-state s --stats 1.json; $run --input i --stats 2.json",
    );
    let thousands =
        |name| json(&folder, name)["cycles"].as_u64().unwrap().saturating_add(500) / 1000;
    assert_eq!(["1.json", "2.json"].map(thousands), [500, 50]);
}

#[test]
fn a_state_from_the_end_of_a_program_ends_the_same_way() {
    for (source, status) in [("POKE BYTE [SYSTEM_EXIT], #7", 7), ("DIV A, B", 134), ("HALT", 0)] {
        let folder = Folder::with(&[("a.sda", &format!(".include \"vc3.inc\"\nYIELD\n{source}"))]);
        let [saved, loaded] = ["save", "load"]
            .map(|verb| folder.shell(&format!("sd8516 run --headless a.sda --{verb}-state s")));
        assert_eq!(
            (saved.status, loaded.status, saved.messages),
            (Some(status), Some(status), loaded.messages)
        );
    }
}

#[test]
fn a_state_that_cannot_be_used_is_refused_with_the_reason() {
    let folder = Folder::with(&[("a.sda", "again: JMP again"), ("b.sda", "NOP\nagain: JMP again")]);
    folder.output(
        "sd8516 run --headless a.sda --frames 1 --save-state good; sd8516 cc -g a.sda -o linked",
    );
    folder.output("sd8516 run --headless linked --frames 1 --load-state good");
    let patch = |at| {
        format!("cp good s; printf '\\377' | dd of=s bs=1 seek={at} conv=notrunc 2> /dev/null")
    };
    for (prepare, arguments, reason) in [
        ("cp good s", "b.sda", "another program, \"a\""),
        ("cp good s", "a.sda --ram 1M", "saved with --ram 16384K"),
        ("cp good s", "a.sda --clock 1M", "saved with --clock 4000000"),
        ("cp good s", "a.sda --wav s", "is an input"),
        ("head -c 999 good > s", "a.sda", "cut short"),
        ("head -c 15 good > s", "a.sda", "cut short"),
        (&patch(13), "a.sda", "version 255"),
        (&patch(17), "a.sda", "checksum"),
        (": > s", "a.sda", "not a save state"),
        ("rm s", "a.sda", "cannot load the state s"),
        ("cp good s; cp b.sda a.sda", "a.sda", "another build"),
    ] {
        let script =
            format!("{prepare}; sd8516 run --headless --frames 1 --load-state s {arguments}");
        let Outcome { status, messages, .. } = folder.shell(&script);
        assert!(status == Some(125) && messages.contains(reason), "{script}\n{messages}");
    }
}

#[test]
fn a_signal_writes_the_state_and_the_recording() {
    let folder = Folder::with(&[("a.sda", "POKE BYTE [$01E840], #10\nagain: YIELD\nJMP again")]);
    let script =
        "mkfifo out; sd8516 run --headless a.sda --save-state s --record r --stats 1.json > out &
        read line < out; kill -INT $!; wait $! || echo $?
        sd8516 run --headless a.sda --load-state s --input r --frames 1 --stats 2.json";
    assert_eq!(folder.output(script), "130\n");
    let frames = ["1.json", "2.json"].map(|name| json(&folder, name)["frames"].as_u64().unwrap());
    assert_eq!(frames[0] + 1, frames[1]);
}

#[test]
fn a_program_an_input_file_and_a_state_of_version_1_still_open() {
    let folder = Folder::with(&[]);
    let run = format!("cp '{STORED}'/version-1/* .; sd8516 run --headless program --stats s.json");
    folder.output(&format!("{run} --dir 1 --input input --frames 10 > played < /dev/null"));
    assert_eq!(folder.read("played"), b"\xFF\xFF\xFFstored\r");
    assert_eq!(json(&folder, "s.json")["frames"], 10);

    folder.output(&format!("echo hi | {{ {run} --dir 2 --load-state state --frames 10 --screenshot end.png; }} > resumed 2> notes"));
    assert_eq!(folder.read("resumed"), b"d\rhi\n\xFE\xFE\xFE\xFE");
    let stats = json(&folder, "s.json");
    assert_eq!((&stats["cycles"], &stats["registers"]["K"]), (&1_133_337.into(), &1134.into()));
    assert!(picture(&folder, "end.png") == picture(&folder, "picture.png"));
}
