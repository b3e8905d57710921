//! `run --headless`: statuses, streams, input and the files that it leaves.

use serde_json::Value;

use crate::{Folder, Outcome};

/// Copies the console's input to its output.
const ECHO: &str = r#"
        .include "vc3.inc"
next:   POKE BYTE [IO_COMMAND], #IO_KEY
        LDA [IO_RESULT]
        CMP A, #IO_ERROR_END
        JZ done
        CMP A, #IO_ERROR_WAIT
        JZ wait
        STAL [CONSOLE_OUT]
        JMP next
wait:   YIELD
        JMP next
done:   POKE BYTE [SYSTEM_EXIT], #7
"#;

/// Sounds middle C, and colours a pixel in each frame with the first pad's buttons.
const SHOW: &str = r#"
        .include "vc3.inc"
        POKE BYTE [VIDEO_MODE], #MODE_128X128X16
        POKE WORD [VOICES + VOICE_FREQUENCY], #$112B
        POKE BYTE [VOICES + VOICE_VOLUME], #255
        POKE BYTE [VOICES + VOICE_GATE], #WAVE_SINE
        LDX #0
        LDY #0
frame:  LDC [PAD0]
        PPIXEL
        INC X
        YIELD
        JMP frame
"#;

const CHATTER: &str = "again: POKE BYTE [$01E840], #'y'\nJMP again";

fn folder() -> Folder {
    Folder::with(&[
        ("echo.sda", ECHO),
        ("show.sda", SHOW),
        ("chatter.sda", CHATTER),
        ("slow.sda", "again: POKE BYTE [$01E840], #'y'\nYIELD\nJMP again"),
        ("divide.sda", "start: CALL half\nRET\nhalf: LDB #0\nDIV A, B\nRET"),
        ("pad.txt", "sd8516 input 1\n2 press pad.up pad.left\n+2 release pad.up\n5 tap pad.down"),
    ])
}

#[track_caller]
fn fails(script: &str, expected: i32, parts: &[&str]) {
    let Outcome { status, messages, output } = folder().shell(script);
    assert_eq!((status, output.as_str()), (Some(expected), ""), "{script}\n{messages}");
    assert!(parts.iter().all(|part| messages.contains(part)), "{script}\n{messages}");
}

pub fn json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

/// A PNG's width, height and pixels.
pub fn picture(folder: &Folder, name: &str) -> (u32, u32, Vec<[u8; 3]>) {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(folder.read(name))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    (frame.width, frame.height, bytes.as_chunks().0.to_vec())
}

pub fn sound(folder: &Folder, name: &str) -> Vec<i16> {
    let bytes = folder.read(name);
    let reader = hound::WavReader::new(bytes.as_slice()).unwrap();
    assert_eq!((reader.spec().sample_rate, reader.spec().channels), (48_000, 1));
    reader.into_samples().map(Result::unwrap).collect()
}

#[test]
fn the_streams_and_the_status_are_the_programs() {
    let outcome = folder().shell(r"printf 'a\r\n\0b' | sd8516 run echo.sda --headless");
    assert_eq!(
        (outcome.status, outcome.output.as_str(), outcome.messages.as_str()),
        (Some(7), "a\r\n\0b", "")
    );
}

#[test]
fn each_way_to_stop_has_its_status_and_its_reason() {
    fails("sd8516 run --headless show.sda --max-cycles 1M", 124, &["cycle limit"]);
    fails(
        "sd8516 run --headless divide.sda",
        134,
        &["division by zero", "at divide.sda:4", "from divide.sda:1"],
    );
    fails("echo 'LDA [' > bad.sda; sd8516 run --headless bad.sda", 125, &["bad.sda:1"]);
    fails("sd8516 run --headless missing.c", 125, &["missing.c"]);
    fails("sd8516 run --headless pong", 125, &["not a file", "raster"]);
    fails("sd8516 run --headless show.sda --ram 5K", 125, &["--ram"]);
    fails(
        "sd8516 run --headless show.sda --input echo.sda",
        125,
        &["echo.sda:2", "sd8516 input 1"],
    );
    fails("sd8516 run --headless show.sda --wav no/such.wav", 125, &["cannot write no/such.wav"]);
    fails("sd8516 run --headless show.sda --gif ./show.sda", 125, &["is an input"]);
    fails("sd8516 run --headless show.sda --gif a --wav ./a", 125, &["two outputs"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_display_or_a_full_disk_is_explained() {
    fails("DISPLAY= sd8516 run show.sda", 125, &["use --headless"]);
    fails("echo hi | sd8516 run --headless echo.sda > /dev/full", 125, &["cannot write"]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_with_its_files_finished() {
    let folder = folder();
    let script = "{ sd8516 run --headless chatter.sda --stats s.json || echo $? > status; } | head -c 3; cat status";
    assert_eq!(folder.output(script), "yyy141\n");
    assert!(json(&folder, "s.json")["cycles"].as_u64() > Some(0));
    folder.output("sd8516 run --headless slow.sda --screenshot a.png | true");
    assert_eq!(picture(&folder, "a.png").0, 320);
}

#[test]
fn a_signal_finishes_the_files_even_during_a_read() {
    let folder = folder();
    // The first echo shows that the run is under way.
    let script =
        "mkfifo in out; sd8516 run --headless echo.sda --wav a.wav --screenshot a.png < in > out &
        exec 3> in 4< out; echo go >&3; read line <&4; kill $!; wait $! || echo $?";
    assert_eq!(folder.output(script), "143\n");
    assert!(sound(&folder, "a.wav").len() >= 800);
    assert!(picture(&folder, "a.png").2.iter().any(|&pixel| pixel != [0; 3]));
}

#[test]
fn input_lands_in_its_frame_and_every_output_shows_it() {
    let folder = folder();
    folder.output("sd8516 run --headless show.sda --input pad.txt --frames 30 --screenshot a.png --wav a.wav --gif a.gif");
    let (width, height, pixels) = picture(&folder, "a.png");
    let colour =
        |frame: usize| pixels[..8].iter().position(|&pixel| pixel == pixels[frame]).unwrap();
    assert_eq!(
        ((width, height), [0, 1, 2, 3, 4, 5, 6].map(colour)),
        ((128, 128), [0, 0, 2, 2, 4, 5, 4])
    );

    let samples = sound(&folder, "a.wav");
    let periods = samples.windows(2).filter(|pair| pair[0] <= 0 && pair[1] > 0).count();
    assert_eq!((samples.len(), periods), (24_000, 131));

    let bytes = folder.read("a.gif");
    let decoder = gif::DecodeOptions::new().read_info(bytes.as_slice()).unwrap();
    assert_eq!((decoder.width(), decoder.height()), (128, 128));
    assert_eq!(decoder.into_iter().map(Result::unwrap).count(), 30);
}

#[test]
fn a_recording_replays_to_the_same_state_whatever_the_engine_and_outputs() {
    let folder = folder();
    folder.output(
        "run='sd8516 run --headless show.sda --frames 20'
        $run --input pad.txt --record again.txt --stats 1.json --engine interp --gif a.gif --wav a.wav
        $run --input again.txt --stats 2.json --engine jit-eager
        $run --stats 3.json",
    );
    let [first, second, idle] = ["1.json", "2.json", "3.json"].map(|name| json(&folder, name));
    assert_eq!(first["state_hash"], second["state_hash"]);
    assert_ne!(first["state_hash"], idle["state_hash"]);
    assert_eq!((&first["frames"], &first["registers"]["X"]), (&20.into(), &20.into()));
}

#[test]
fn typing_longer_than_the_keyboards_queue_loses_nothing() {
    let text = "0123456789".repeat(10);
    let folder = Folder::with(&[
        ("echo.sda", ECHO),
        ("keys.txt", &format!("sd8516 input 1\n5 type \"{text}\"")),
    ]);
    assert_eq!(
        folder.shell("sd8516 run --headless echo.sda --input keys.txt < /dev/null").output,
        text
    );
}

#[test]
fn an_option_without_its_value_does_not_replace_the_program() {
    let names = ["game.c", "game.H", "game.sda", "game.inc", "game.o"];
    let folder = Folder::with(&names.map(|name| (name, "mine")));
    for (option, name) in ["screenshot", "stats", "wav", "gif", "record"].into_iter().zip(names) {
        let outcome = folder.shell(&format!("sd8516 run --headless --{option} {name} < /dev/null"));
        assert!(outcome.messages.contains("value missing"), "{}", outcome.messages);
        assert_eq!((outcome.status, folder.read(name)), (Some(125), b"mine".into()));
    }
}

#[test]
fn a_stack_that_ran_down_through_the_kernal_is_blamed() {
    let run = |source: &str| {
        let outcome = Folder::with(&[("a.sda", source)]).shell("sd8516 run --headless a.sda");
        (outcome.status, outcome.messages.contains("probably overflowed"))
    };
    assert_eq!(run("rec: CALL rec"), (Some(134), true));
    assert_eq!(run(".address $030100\nrec: CALL rec"), (Some(134), true));
    assert_eq!(run("DIV A, B"), (Some(134), false));
    assert_eq!(run("MOV SP, #$8000\nPUSH A\nDIV A, B"), (Some(134), false));
    assert_eq!(run("MOV SP, #$8000\nPUSH A\nHALT"), (Some(0), false));
    assert_eq!(run("MOV SP, #$040000\nPUSH A\nHALT"), (Some(0), false));
}

#[test]
fn a_device_cannot_be_worked_past_the_cycle_limit() {
    let spaces = " ".repeat(30_000);
    for (setup, order, text) in [
        (
            "POKE LONG [MUSIC_TEXT], text",
            "POKE BYTE [MUSIC_COMMAND], #SOUND_PLAY",
            format!("[[[{spaces}]255]255]255"),
        ),
        (
            "POKE LONG [MUSIC_TEXT], text",
            "POKE BYTE [MUSIC_COMMAND], #SOUND_LOOP",
            "T2 L1 {C B}".into(),
        ),
        ("POKE LONG [IO_ADDRESS], text", "POKE BYTE [IO_COMMAND], #IO_REMOVE", "missing".into()),
        ("", "POKE LONG [CONSOLE_PRINT], text", r"\x0C".repeat(10_000)),
    ] {
        let source = format!(
            ".include \"vc3.inc\"\n{setup}\nagain: {order}\nINC Z\nJMP again\ntext: .asciz \"{text}\""
        );
        let folder = Folder::with(&[("a.sda", &source)]);
        let script =
            "sd8516 run --headless a.sda --dir . --max-cycles 300K --stats s.json > /dev/null";
        assert_eq!(folder.shell(script).status, Some(124));
        let orders = json(&folder, "s.json")["registers"]["Z"].as_u64().unwrap();
        assert!(orders < 400, "{order} ran {orders} times");
    }
}
