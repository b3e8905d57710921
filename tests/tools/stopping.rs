//! However a run is stopped from outside, it ends and keeps its recordings.

use crate::run::{json, sound};
use crate::{Folder, is_missing};

const IDLE: &str = "POKE BYTE [$01E840], #10\nagain: YIELD\nJMP again";

fn can_drive_windows() -> bool {
    cfg!(feature = "window") && !is_missing("xvfb-run") && !is_missing("xdotool")
}

#[test]
fn a_hang_up_finishes_the_outputs_unless_it_is_ignored() {
    let folder = Folder::with(&[("a.sda", IDLE)]);
    let script = "mkfifo out; for start in '' nohup; do
            $start sd8516 run --headless a.sda --record r > out < /dev/null &
            read line < out; kill -HUP $!; test -z $start || { sleep 0.2; kill -TERM $!; }
            wait $! || echo $?; rm r
        done";
    assert_eq!(folder.output(script), "129\n143\n");
}

#[test]
fn a_signal_is_obeyed_while_nobody_reads_the_output() {
    let folder = Folder::with(&[("a.sda", "again: POKE BYTE [$01E840], #10\nJMP again")]);
    let script = "mkfifo out; timeout -s KILL 30 sh -c 'echo $$ > pid; exec sd8516 run --headless a.sda --record r' > out &
        exec 3< out; read line <&3; sleep 0.3; kill -INT $(cat pid); wait $! || echo $?; cat r";
    assert_eq!(folder.output(script), "130\nsd8516 input 1\n");
}

#[test]
fn a_window_that_is_destroyed_or_loses_its_display_finishes_the_outputs() {
    let script = "mkfifo out; sd8516 run a.sda --wav $1.wav --stats $1.json > out &
        read line < out; xdotool $1 $(xdotool search --sync --name SD-8516); wait $!; echo $?; rm out";
    let folder = Folder::with(&[("a.sda", IDLE), ("script", script)]);
    if !can_drive_windows() {
        return;
    }
    let outcome = folder.shell(
        "timeout 60 xvfb-run -a -s -noreset sh -c 'sh script windowclose; sh script windowkill'",
    );
    assert_eq!(outcome.output, "0\n0\n", "{}", outcome.messages);
    for way in ["windowclose", "windowkill"] {
        assert!(sound(&folder, &format!("{way}.wav")).len() >= 800);
        let stats = json(&folder, &format!("{way}.json"));
        let [longest, whole] =
            ["longest_frame_seconds", "host_seconds"].map(|name| stats[name].as_f64().unwrap());
        assert!(0.0 < longest && longest < whole);
    }
}

#[test]
fn the_debugger_opens_another_window_after_one_is_destroyed() {
    let script = "mkfifo out; sd8516 debug --batch -ex run -ex 'next-frame 3' a.sda > out &
        exec 3< out; read line <&3; xdotool windowclose $(xdotool search --sync --name SD-8516); cat <&3";
    let folder = Folder::with(&[("a.sda", IDLE), ("script", script)]);
    if can_drive_windows() {
        let output = folder.shell("timeout 60 xvfb-run -a -s -noreset sh script").output;
        let closings = output.matches("its window was closed").count();
        assert!(closings == 1 && output.contains("the beam is on"), "{output}");
    }
}

#[test]
fn the_debugger_keeps_its_recording_when_it_is_terminated() {
    let folder = Folder::with(&[("a.sda", IDLE)]);
    let script =
        "mkfifo out; sd8516 debug --headless --batch -ex run a.sda --record r > out 2> /dev/null &
        exec 3< out; read line <&3; kill -TERM $!; wait $! || echo $?; cat r";
    assert_eq!(folder.output(script), "143\nsd8516 input 1\n");
}
