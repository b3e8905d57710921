//! The KERNAL's prompt.

use sd8516_machine::End;

use crate::bench::{Bench, ENGINES};

/// What the prompt answers to each line of `commands`.
fn answers(commands: &str) -> Vec<String> {
    let mut bench = Bench::new(ENGINES[0], None).with_stdin(commands);
    bench.host.disk.files.insert("scores".into(), Vec::new());
    assert_eq!(bench.finish(), End::Quit(0));
    bench.stdout().split("> ").skip(1).map(String::from).collect()
}

#[test]
fn stores_examines_and_runs() {
    let code =
        crate::bench::assemble("code.sda", ".address $C000\nLDA $1234\nLDZ #2\nRET").to_binary().1;
    let bytes: String = code.iter().map(|byte| format!(" {byte:x}")).collect();
    let answers =
        answers(&format!("s 30000 48 69 ff\nM $30000 30008\ns c000{bytes}\ng c000\nm 0\n"));
    assert_eq!(
        answers[1],
        "030000 48 69 FF 00 00 00 00 00 Hi......\n030008 00 00 00 00 00 00 00 00 ........\n"
    );
    assert!(answers[3].starts_with("A=1234 B=0000 X=0000 Y=0000\n"), "{}", answers[3]);
    assert!(answers[3].ends_with(" Z=0002\n"), "{}", answers[3]);
    assert_eq!(answers[4].lines().count(), 8);
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let answers =
        answers("s 200 1 100\ns 200 1 2z\ns ffffff 1 2\nm 1000000\ng\nm 200 200\nhelpme\n");
    assert!(
        answers[..5].iter().all(|answer| answer.starts_with("Bad address or byte")),
        "{answers:?}"
    );
    assert!(answers[5].starts_with("000200 00 00"));
    assert!(answers[6].starts_with("No such command"));
}

#[test]
fn lists_programs_and_files() {
    let answers = answers("list\n  DIR\n");
    assert_eq!(answers[0].lines().count(), sd8516_roms::PROGRAMS.len());
    assert!(answers[0].contains("  raster\n"));
    assert_eq!(answers[1], "  scores\n");
}

#[test]
fn a_typed_line_can_be_corrected_and_launches_a_program() {
    let mut bench = Bench::new(ENGINES[1], None);
    bench.frame(false);
    bench.type_text("Rusé\x08\x08\x08aster");
    let row = bench.bytes(sd8516_map::CURSOR_Y, 1)[0];
    assert_eq!(bench.screen_row(row.into()), "> Raster");
    assert_eq!(bench.bytes(sd8516_map::CURSOR_STATE, 1), [1]);
    bench.type_text("\r");
    assert_eq!(bench.bytes(sd8516_map::CURSOR_STATE, 1), [0]);
    assert_eq!(bench.screen_row(20).trim(), "RACING THE BEAM");
    assert!(!bench.stdout().contains("Raster"), "typing is shown only on the screen");
}
