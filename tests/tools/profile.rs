//! `profile`: its sums, its view of the call stack, and the files that it writes.

use serde_json::Value;

use crate::Folder;
use crate::run::json;

/// Recursion of both kinds, a tail call, an inlined function, `longjmp`, interrupts, waiting and the heap.
const BUSY: &str = r#"
#include <setjmp.h>
#include <stdlib.h>
#include <vc3.h>
#define APART __attribute__((noinline))
volatile int sink;
jmp_buf escape;
void *volatile kept[2];

static inline __attribute__((always_inline)) void inlined(void) { sink = 1; sink = 2; }
APART void spin(long count) { while (count--) sink++; }
APART void tail(void) { sink = 0; spin(100); }
APART void odd(int n);
APART void even(int n) { if (n) odd(n - 1); sink++; }
APART void odd(int n) { even(n - 1); sink++; }
APART void deep(int n) { volatile char room[100]; room[n] = 0; if (n) deep(n - 1); sink = room[n]; }
APART void thrower(void) { longjmp(escape, 1); }
APART void catcher(void) { if (!setjmp(escape)) thrower(); inlined(); spin(7); sink++; }
APART void slow_frame(void) { spin(12000); sink++; }
__attribute__((interrupt)) void on_frame(void) { sink++; }

int main(void)
{
    tail();
    even(20);
    deep(9);
    catcher();
    kept[0] = malloc(1000);
    kept[1] = calloc(10, 30);
    kept[0] = realloc(kept[0], 2000);
    free(kept[0]);
    *(volatile unsigned long *)VC3_VECTOR_VBLANK = (unsigned long)on_frame;
    VC3_IRQ_ENABLE = VC3_IRQ_VBLANK;
    asm volatile("SETF #$200");
    for (int frame = 0; frame < 6; frame++) {
        if (frame == 3)
            slow_frame();
        asm volatile("YIELD");
    }
    return 3;
}
"#;

/// Each instruction's cost follows from the rule in the manual.
const COUNTED: &str = "
start:  MOV X, #10
again:  CALL work
        DEC X
        JNZ again
        HALT
work:   ADD A, B
        RET
";

fn sum(rows: &Value, field: &str) -> u64 {
    rows.as_array().unwrap().iter().map(|row| row[field].as_u64().unwrap()).sum()
}

fn function(profile: &Value, name: &str, field: &str) -> u64 {
    let row = profile["functions"].as_array().unwrap().iter().find(|row| row["name"] == name);
    row.unwrap_or_else(|| panic!("no row for {name}"))[field].as_u64().unwrap()
}

fn profile_busy(folder: &Folder, options: &str) -> Value {
    folder
        .output(&format!("sd8516 profile --headless busy.c --json p.json {options} || [ $? = 3 ]"));
    json(folder, "p.json")
}

#[test]
fn totals_equal_the_cycles_of_a_run_that_is_not_profiled() {
    let folder = Folder::with(&[("busy.c", BUSY)]);
    for options in [
        "busy.c",
        "busy.c -O0",
        "busy.c --check",
        "busy.c --max-cycles 70001",
        "duskwing --frames 30",
    ] {
        folder.shell(&format!(
            "set +e; sd8516 run --headless {options} --stats run.json
             sd8516 profile --headless {options} --stats own.json --json p.json"
        ));
        let [run, own, profile] =
            ["run.json", "own.json", "p.json"].map(|name| json(&folder, name));
        assert_eq!(own["state_hash"], run["state_hash"], "{options}");
        assert_eq!(profile["instructions"], run["instructions"], "{options}");
        let frames = &profile["frames"];
        let totals = [
            profile["cycles"].as_u64().unwrap(),
            sum(&profile["functions"], "self"),
            sum(&profile["stacks"], "cycles"),
            sum(frames, "busy") + sum(frames, "waiting"),
        ];
        assert_eq!(totals, [run["cycles"].as_u64().unwrap(); 4], "{options}");
    }
}

#[test]
fn follows_every_way_in_and_out_of_a_function() {
    let profile = profile_busy(&Folder::with(&[("busy.c", BUSY)]), "");
    let stacks = profile["stacks"].as_array().unwrap().iter().map(|row| {
        let names = row["stack"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        names.skip_while(|&name| name == "_start").collect::<Vec<_>>().join(" ")
    });
    let stacks: Vec<_> = stacks.collect();
    let ending = |last: &str| Vec::from_iter(stacks.iter().filter(|stack| stack.ends_with(last)));
    assert_eq!(ending("spin"), ["main tail spin", "main catcher spin", "main slow_frame spin"]);
    assert_eq!(ending("inlined"), ["main catcher inlined"]);
    assert_eq!(ending("deep"), ["main deep"]);
    assert_eq!(ending("on_frame"), ["(interrupts) on_frame"]);

    let field = |name, field| function(&profile, name, field);
    assert_eq!(field("even", "total"), field("even", "self") + field("odd", "self"));
    assert_eq!(["even", "odd", "deep", "spin"].map(|name| field(name, "calls")), [11, 10, 10, 3]);
    assert_eq!(field("(interrupts)", "self"), 8 * field("on_frame", "calls"));
    let apart = field("(waiting)", "self") + field("(interrupts)", "self");
    assert_eq!(Some(sum(&profile["lines"], "cycles") + apart), profile["cycles"].as_u64());
}

#[test]
fn finds_the_worst_frame_and_the_high_water_marks() {
    let profile = profile_busy(&Folder::with(&[("busy.c", BUSY)]), "");
    let worst = &profile["worst_frames"][0];
    assert_eq!((&worst["first"], &worst["functions"][0]["name"]), (&4.into(), &"spin".into()));
    assert!(worst["last"].as_u64() > Some(4) && worst["busy"].as_u64() > worst["budget"].as_u64());
    let (stack, heap) = (&profile["stack"], &profile["heap"]);
    assert!((1040..1200).contains(&stack["peak_bytes"].as_u64().unwrap()), "{stack}");
    assert_eq!(stack["deepest"].as_array().unwrap().last().unwrap(), "deep");
    let heap =
        ["peak_bytes", "allocations", "final_bytes"].map(|field| heap[field].as_u64().unwrap());
    assert_eq!(heap, [2300, 3, 300]);
}

#[test]
fn takes_up_the_calls_of_a_saved_state() {
    let folder = Folder::with(&[("busy.c", BUSY)]);
    folder.output("sd8516 run --headless busy.c --frames 4 --save-state s");
    let profile = profile_busy(&folder, "--load-state s");
    assert!(function(&profile, "slow_frame", "total") > function(&profile, "spin", "self"));
}

#[test]
fn counts_and_traces_assembly_exactly() {
    let folder = Folder::with(&[("<a&b>.sda", COUNTED)]);
    let report = folder
        .output("sd8516 profile --headless '<a&b>.sda' --json p.json --flame f.svg --trace t.txt");
    let profile = json(&folder, "p.json");
    // ADD takes 2 cycles, and RET 5.
    assert_eq!(["self", "calls"].map(|field| function(&profile, "work", field)), [70, 10]);
    assert!(report.contains(&format!("Total: {} cycles", profile["cycles"])), "{report}");
    assert!(report.contains("CALL work"), "{report}");
    let [trace, flame] =
        ["t.txt", "f.svg"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    assert_eq!(Some(trace.lines().count() as u64), profile["instructions"].as_u64());
    assert_eq!(
        trace.lines().filter(|line| line.contains("DEC X") && line.contains("X=$")).count(),
        10
    );
    assert!(flame.contains("work (70 cycles") && flame.contains("&lt;a&amp;b&gt;"));
}

#[test]
fn passes_on_arguments_and_needs_no_display() {
    let echo = "#include <stdio.h>\nint main(int n, char **words) { puts(words[1]); return n; }";
    let folder = Folder::with(&[("a.c", echo)]);
    let outcome = folder.shell("DISPLAY= sd8516 profile -O0 a.c -- first second");
    assert_eq!(outcome.status, Some(3), "{}", outcome.messages);
    assert!(outcome.output.starts_with("first\nTotal: "), "{}", outcome.output);
}

#[test]
fn never_writes_over_an_input_or_another_output() {
    let folder = Folder::with(&[("a.sda", COUNTED), ("keys", "")]);
    for options in ["--json a.sda", "--input keys --report keys", "--stats x --trace x"] {
        let outcome = folder.shell(&format!("sd8516 profile --headless a.sda {options}"));
        assert_eq!((outcome.status, &*outcome.output), (Some(125), ""), "{options}");
    }
    assert_eq!(folder.read("a.sda"), COUNTED.as_bytes());
}

#[test]
#[cfg(all(target_os = "linux", feature = "window"))]
fn a_mistake_in_the_controls_is_an_error_and_no_lack_of_a_display() {
    let folder = Folder::with(&[("a.sda", COUNTED), ("keys", "sd8516 controls 1\npad.q z")]);
    for command in ["profile", "debug --batch"] {
        let outcome = folder.shell(&format!("DISPLAY= sd8516 {command} a.sda --controls keys"));
        assert_eq!(outcome.status, Some(125));
        assert!(outcome.messages.starts_with("keys:2:1: error"), "{}", outcome.messages);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_output_that_fails_does_not_cost_the_others() {
    let folder = Folder::with(&[("a.sda", COUNTED)]);
    let outcome = folder.shell("sd8516 profile --headless a.sda --wav /dev/full --json p.json");
    assert!(outcome.status == Some(125) && outcome.output.starts_with("Total: "));
    assert_eq!(function(&json(&folder, "p.json"), "work", "calls"), 10);
}

#[test]
fn a_files_name_stays_on_its_line_and_out_of_the_markup() {
    let folder = Folder::with(&[("a\n\x1B\u{FFFF}.sda", COUNTED)]);
    let shown = folder.output("sd8516 profile --headless *.sda --trace - --flame -");
    assert!(
        shown.contains(r"a\n\u{1b}\u{ffff}.sda:7") && !shown.contains(['\x1B', '\u{FFFF}']),
        "{shown}"
    );
}
