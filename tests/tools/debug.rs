//! `sd8516 debug`, driven by scripts.

use crate::{Folder, Outcome};

pub const PROGRAMS: [(&str, &str); 6] = [
    ("beam.c", include_str!("debugged/beam.c")),
    ("count.sda", include_str!("debugged/count.sda")),
    ("overwrite.c", include_str!("debugged/overwrite.c")),
    ("tour.c", include_str!("debugged/tour.c")),
    ("inlined.c", include_str!("debugged/inlined.c")),
    ("shuffled.c", include_str!("debugged/shuffled.c")),
];

/// Pipes `script` to the debugger. Its errors are among the output.
fn debug(arguments: &str, script: &str) -> Outcome {
    let folder = Folder::with(&[&PROGRAMS[..], &[("script", script)]].concat());
    folder.shell(&format!("sd8516 debug --headless {arguments} < script 2>&1"))
}

/// Whether `line` is `pattern`, in which `…` stands for any text.
fn matches(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).filter_map(|at| line.get(at..)).any(|it| matches(rest, it))
    })
}

/// Checks a conversation, whose commands start with `> `. Blank lines and the amount of space do not count.
#[track_caller]
fn converse(arguments: &str, conversation: &str) {
    let lines = |text: &str| -> Vec<String> {
        let squeezed =
            text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        squeezed.filter(|line| !line.is_empty()).collect()
    };
    let expected = lines(conversation);
    let commands = expected.iter().filter_map(|line| line.strip_prefix("> "));
    let script: String = commands.map(|command| format!("echo \\n>\\n\n{command}\n")).collect();
    let output = debug(arguments, &script).output;
    let actual = lines(&output);
    for (index, pattern) in expected.iter().enumerate() {
        let line = actual.get(index).map_or("", String::as_str);
        let is_right = if pattern.starts_with("> ") { line == ">" } else { matches(pattern, line) };
        assert!(is_right, "expected {pattern:?}, not {line:?}, in:\n{output}");
    }
    assert_eq!(actual.len(), expected.len(), "{output}");
}

#[test]
fn a_watchpoint_and_reverse_continue_find_an_overwrite() {
    converse(
        "overwrite.c",
        "> run
        -8 lives
        overwrite.c:21: …player.lives == 3…
        Program stopped by a fault: …
        …abort…
        #… in main () at overwrite.c:21
        21 assert(player.lives == 3);
        > watch player.lives
        Watchpoint 1: player.lives
        > reverse-continue
        Watchpoint 1: player.lives
        Old value = -8
        New value = 3
        …remember (count=8) at overwrite.c:10
        10 player.trail[i] = -count;
        > print i
        $1 = 8
        > up
        #1 0x… in main () at overwrite.c:16
        16 remember(round == 37 ? 8 : round % 8);
        > print round
        $2 = 37
        > reverse-continue
        No more reverse-execution history.
        …
        => …
        > continue
        Watchpoint 1: player.lives
        Old value = 3
        New value = -8
        Written at overwrite.c:10
        …remember (count=8) at overwrite.c:9
        9 for (int i = 0; i <= count; i++)",
    );
}

#[test]
fn stepping_goes_both_ways() {
    converse(
        "tour.c -- one",
        "> break factorial if n == 1
        Breakpoint 1 at 0x…: file tour.c, line 27.
        > start
        main (argc=2, argv=0x…) at tour.c:47
        47 int total = 0;
        > next 2
        48 for (int i = 0; i < 3; i++) {
        49 total += factorial(i + 2);
        > step
        factorial (n=2) at tour.c:27
        27 if (n <= 1)
        > continue
        Breakpoint 1, factorial (n=1) at tour.c:27
        27 if (n <= 1)
        > bt
        #0 factorial (n=1) at tour.c:27
        #1 0x… in factorial (n=2) at tour.c:29
        #2 0x… in main (argc=2, argv=0x…) at tour.c:49
        > delete
        > up
        #1 0x… in factorial (n=2) at tour.c:29
        29 return n * factorial(n - 1);
        > finish
        Run till exit from #1 0x… in factorial (n=2) at tour.c:29
        0x… in main (argc=2, argv=0x…) at tour.c:49
        49 total += factorial(i + 2);
        Value returned is $1 = 2
        > reverse-step
        factorial (n=1) at tour.c:28
        28 return 1;
        > reverse-finish
        Run back to call of #0 factorial (n=1) at tour.c:28
        0x… in factorial (n=2) at tour.c:29
        29 return n * factorial(n - 1);
        > reverse-next 3
        29 return n * factorial(n - 1);
        27 if (n <= 1)
        main (argc=2, argv=0x…) at tour.c:49
        49 total += factorial(i + 2);
        > until 51
        main (argc=2, argv=0x…) at tour.c:51
        51 ship.at = moved(ship.at, total);
        > step
        moved (from=..., by=32) at tour.c:35
        35 Point to = {from.x + by, from.y};
        > finish
        Run till exit from #0 moved (from=..., by=32) at tour.c:35
        …main (argc=2, argv=0x…) at tour.c:5…
        5…
        Value returned is $2 = {x = 62, y = -40}
        > advance 54
        main (argc=2, argv=0x…) at tour.c:54
        54 if (!setjmp(escape))
        > info locals
        total = 32
        row = {0, 0, 0, 0}
        > next 2
        55 leave();
        56 printf(\"%s %d\\n\", argv[argc - 1], total);
        > continue
        one 32
        Program stopped by a fault: division by zero
        …__divhi3 () at …
        #1 0x… in main (argc=2, argv=0x…) at tour.c:57
        57 return total / (argc - 2 + row[0]);
        > reverse-next
        main (argc=2, argv=0x…) at tour.c:57
        57 return total / (argc - 2 + row[0]);
        > set var row[0] = 4
        > continue
        [Program exited with status 8]
        > reverse-next
        main (argc=2, argv=0x…) at tour.c:57
        57 return total / (argc - 2 + row[0]);
        > print row[0]
        $3 = 4",
    );
}

#[test]
fn values_are_shown_and_changed() {
    converse(
        "tour.c",
        r#"> print ship
        $1 = {name = "ship", kind = SHIP, at = {x = 30, y = -40}, alive = 1, turn = 7, score = 0, raw = {0, 0, 0, 0}, next = 0x… <rock>}
        > start
        main (argc=1, argv=0x…) at tour.c:47
        47 int total = 0;
        > print *ship.next
        $2 = {name = "rock", kind = ROCK, at = {x = 1, y = 2}, alive = 1, turn = -3, score = 70000, raw = {112, 17, 1, 0}, next = 0x0}
        > print $.next->at
        Cannot access memory at address 0xa
        > print/x rock.raw
        $3 = {0x70, 0x11, 0x1, 0x0}
        > print grid
        $4 = {{1, 2, 0 <repeats 10 times>}, {0 <repeats 12 times>}, {0 <repeats 12 times>}}
        > print grid[0][0]@2
        $5 = {1, 2}
        > print &grid[1]
        $6 = (int (*)[12]) 0x… <grid+24>
        > print motto
        $7 = 0x… "a \"b\"\n"
        > print motto[0]
        $8 = 97 'a'
        > print (enum kind)(ship.kind + 1)
        $9 = SHOT
        > print sizeof(struct thing) * 100 + sizeof *argv
        $10 = 2304
        > print 200 * 200
        $11 = -25536
        > print speed * 3
        $12 = 4.5
        > print rock.turn = 17
        $13 = -15
        > print rock.alive
        $14 = 1
        > set var ship.name = "boat"
        > set ship.next->at = ship.at
        > printf "%s|%-4d|%04x|%V\n", ship.name, rock.at.y, 255, rock.at
        boat|-40 |00ff|{x = 30, y = -40}
        > print total = 9, 1 / 0
        Division by zero
        > print total == 9
        $15 = 0
        > print $1.name
        $16 = "ship"
        > print moved::calls
        $17 = 0
        > print VC3_CLOCK_HZ
        $18 = 4000000
        > print totla
        No symbol "totla" in current context. Did you mean "total"?
        > print $_streq(ship.name, "boat") * 10 + $_strlen(motto) + $_streq(motto, "a")
        $19 = 16
        > whatis moved
        type = Point (Point, int)
        > ptype ship.at
        type = struct {
        int x;
        int y;
        }
        > x/3dh &rock.at
        0x… <rock+10>: 30 -40 28707"#,
    );
}

#[test]
fn assembly_is_debugged_by_its_lines_and_labels() {
    converse(
        "count.sda",
        r#"> break bump
        Breakpoint 1 at 0xc…: file count.sda, line 8.
        > condition 1 $X == 2
        > run
        Breakpoint 1, bump () at count.sda:8
        8 bump: LDA [total]
        > bt 2
        #0 bump () at count.sda:8
        #1 …start () at count.sda:3
        (…
        > print total
        $1 = 3
        > x/s word
        0xc… <word>: "Hello"
        > stepi
        9 ADD A, X
        => 0xc… <bump+…>: ADD A, X
        > set $A = $0100
        > watch $X
        Watchpoint 2: $X
        > continue
        Watchpoint 2: $X
        Old value = 2
        New value = 1
        start () at count.sda:5
        5 JNZ again
        > delete
        > reverse-next 2
        4 DEC X
        3 again: CALL bump
        > continue
        [Program exited with status 0]
        > print/x total
        $2 = 0x103"#,
    );
}

#[test]
fn inlined_calls_have_frames() {
    converse(
        "-O2 inlined.c",
        "> break 13 if round == 2
        Breakpoint 1 at 0x…: file inlined.c, line 13.…
        > run
        Breakpoint 1, main () at inlined.c:13
        13 show(round);
        > step
        show (value=2) at inlined.c:5 [inlined]
        5 port = value;
        > next
        6 port = 0;
        > bt
        #0 show (value=2) at inlined.c:6 [inlined]
        #1 …main () at inlined.c:13
        > reverse-finish
        Run back to call of #0 show (value=2) at inlined.c:6 [inlined]
        Breakpoint 1, main () at inlined.c:13
        13 show(round);
        > next
        14 port = -1;
        > reverse-step
        show (value=2) at inlined.c:6 [inlined]
        6 port = 0;
        > finish
        Run till exit from #0 show (value=2) at inlined.c:6 [inlined]
        main () at inlined.c:14
        14 port = -1;",
    );
}

/// A loop within a line is left at full speed, and must still end on the very next line.
#[test]
fn a_long_line_is_stepped_over() {
    converse(
        "inlined.c",
        "> advance 16
        main () at inlined.c:16
        16 for (int spin = 0; spin < 5000; spin++) if (spin == 4000) show(spin);
        > step
        show (value=4000) at inlined.c:5
        5 port = value;
        > up
        #1 …main () at inlined.c:16
        16 for …
        > reverse-next
        main () at inlined.c:16
        16 for …
        > next
        17 return rounds;",
    );
}

#[test]
fn a_watched_local_ends_with_its_call() {
    converse(
        "tour.c",
        "> tbreak 36
        Temporary breakpoint 1 at 0x…: file tour.c, line 36.
        > run
        Temporary breakpoint 1, moved (from=..., by=32) at tour.c:36
        36 calls++;
        > watch to.y
        Watchpoint 2: to.y
        > continue
        Watchpoint 2 deleted because the program has left its function.
        …main …
        5…
        > info breakpoints
        No breakpoints or watchpoints.",
    );
}

/// Each motion is made many times, and then undone as many. Interrupts and waits fall among them.
#[test]
fn going_back_retraces_the_steps() {
    let walks = [("step", 30), ("next", 12), ("stepi", 300), ("nexti", 60)];
    for (program, start) in [
        ("tour.c", "start"),
        ("beam.c", "start\nnext-frame 2\nuntil 20"),
        ("beam.c --clock 300K", "start\nnext"),
    ] {
        for (motion, count) in walks {
            let walk =
                |command: &str| format!("{command}\nprintf \"@%d\\n\", $cycle\n").repeat(count);
            let script = format!(
                "{start}\n{motion}\nprintf \"@%d\\n\", $cycle\n{}{}",
                walk(motion),
                walk(&format!("reverse-{motion}"))
            );
            let output = debug(program, &script).output;
            let cycles: Vec<u64> =
                output.lines().filter_map(|line| line.strip_prefix('@')?.parse().ok()).collect();
            assert!(
                cycles[..=count].is_sorted_by(|one, next| one < next),
                "{program}, {motion}: {output}"
            );
            assert!(cycles.iter().eq(cycles.iter().rev()), "{program}, {motion}: {cycles:?}");
        }
    }
}

#[test]
fn scripts_have_blocks_and_report_their_errors() {
    let script = "\u{FEFF}# Every call.\r\ndefine show\r\n  printf \"%d:%d \", $count++, $arg0\r\nend\r\nset $count = 0\r\n\
        break factorial\r\ncommands\r\n  silent\r\n  if n > 2\r\n    show n\r\n  else\r\n    echo .\r\n  end\r\n  continue\r\nend\r\n\
        dprintf moved, \"by %d\\n\", by\r\nset args a b\r\nrun\r\nwhile $count-- > 1\r\n  output $count\r\nend\r\nbad\r\necho unreached";
    let folder = Folder::with(&[PROGRAMS[3], ("all.gdb", script)]);
    let outcome =
        folder.shell("sd8516 debug -batch -ex 'echo <' -x all.gdb -ex 'echo >' --headless tour.c");
    let (_, output) = outcome.output.rsplit_once("line 35.\n").unwrap();
    assert_eq!(output, "..0:3 ..1:4 2:3 ..by 32\nb 32\n[Program exited with status 32]\n21>");
    assert_eq!(
        (outcome.status, outcome.messages.as_str()),
        (Some(1), "all.gdb:22: Undefined command: \"bad\". Try \"help\".\n")
    );
}

#[test]
fn going_back_repeats_no_input_or_output() {
    let program = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n);\nprintf(\"got %d\\n\", n);\nreturn n; }";
    let folder = Folder::with(&[("read.c", program), ("nine", "9\n")]);
    let output = folder.output(
        "echo 7 | sd8516 debug --headless --batch -ex run -ex rc -ex c -ex 'run < nine' read.c",
    );
    let said: Vec<_> = output.lines().filter(|line| line.starts_with(['g', '['])).collect();
    let exited = |status| format!("[Program exited with status {status}]");
    assert_eq!(said, ["got 7", &exited(7), &exited(7), "got 9", &exited(9)]);
}

#[test]
fn a_screenshot_replaces_no_source() {
    let folder = Folder::with(&PROGRAMS);
    let debug = |command| {
        format!("sd8516 debug --headless --batch -ex 'next-frame 3' -ex '{command}' beam.c")
    };
    assert!(folder.output(&debug("screenshot now.png")).contains("frame 3;"));
    assert!(folder.read("now.png").starts_with(b"\x89PNG"));
    folder.refuses(&debug("screenshot beam.c"), &["beam.c is an input"]);
}

#[test]
fn no_command_panics() {
    let commands = "p p/x p/s output x x/3i x/2s x/5gf set whatis ptype display undisplay watch b tbreak delete condition \
        ignore list disassemble info bt frame up down s n si rs rn rsi rf finish until advance rc c goto printf help clear start";
    let words = "ship rock grid motto total argv main factorial speed NULL int char struct thing Point unsigned sizeof -l if \
        0 1 2 -1 40 99999999999 0xFFFFFF 1e300 'a' \"%d%s\" $ $1 $A $sp $pc $x1 * & + - / % << = == ++ ! ? : :: , . -> [ ] ( ) @ \
        next at locals registers line é '";
    let (commands, words): (Vec<_>, Vec<_>) =
        (commands.split_whitespace().collect(), words.split_whitespace().collect());
    let mut random = fastrand::Rng::with_seed(8);
    let mut script = String::new();
    for _ in 0..3000 {
        let command = commands[random.usize(..commands.len())];
        let arguments: Vec<_> =
            (0..random.usize(..5)).map(|_| words[random.usize(..words.len())]).collect();
        script += &format!("{command} {}\n", arguments.join(" "));
    }
    script += &format!("p {}1\np {}1\necho survived", "(".repeat(399), "-".repeat(100_000));
    let outcome = debug("--max-cycles 40K tour.c", &script);
    assert_eq!(
        outcome.status,
        Some(1),
        "{}",
        outcome.output.lines().rev().take(9).collect::<String>()
    );
    assert!(outcome.output.ends_with("survived"));
}

#[test]
fn a_breakpoint_in_optimised_code_stops_once_each_time() {
    let places = [("29", 10), ("32", 10), ("mixed", 10), ("12", 10), ("37", 3)];
    for level in ["-O2", "-Os"] {
        for (place, times) in places {
            let script =
                format!("break {place}\ncommands\nsilent\necho stop\\n\ncontinue\nend\nrun\n");
            let output = debug(&format!("{level} shuffled.c"), &script).output;
            assert_eq!(output.matches("stop\n").count(), times, "{level} {place}\n{output}");
        }
    }
}

#[test]
fn a_breakpoint_stays_in_its_function() {
    let output = debug("-O2 shuffled.c", "break 15\n").output;
    assert!(output.contains("no code at line 15"), "{output}");
}

#[test]
fn moved_code_shows_no_later_value_of_an_array() {
    let steps = "stepi\nframe\nprint text[0]\n".repeat(90);
    let output = debug("-O2 shuffled.c", &format!("tbreak 29\nrun\n{steps}")).output;
    let (first_pass, _) = output.split_once("shown = text").unwrap();
    let after_line = first_pass.split("total += last;\n").skip(1);
    let values: Vec<_> =
        after_line.filter_map(|rest| rest.lines().find(|it| it.starts_with('$'))).collect();
    assert!(values.iter().all(|value| !value.contains("'A'")), "{output}");
    assert!(output.contains("total += last;") && output.contains("'A'"), "{output}");
}

#[test]
fn finish_shows_no_result_that_was_dropped() {
    let output = debug("-O2 shuffled.c", "break announce\nrun\nfinish\n").output;
    assert!(output.contains("Run till exit") && !output.contains("Value returned"), "{output}");
}

/// What `sd8516 debug --batch a.c` and these arguments print, after `before` has run.
pub fn batch(source: &str, before: &str, arguments: &str) -> String {
    let script = format!("{before}; sd8516 debug --headless --batch -w a.c {arguments} 2>&1");
    Folder::with(&[("a.c", source)]).shell(&script).output
}

#[test]
fn a_state_from_run_loads_whatever_its_level() {
    let source = "int main(int one) { for (;;) if (one) break; return 1 / (one - 1); }";
    for level in ["", "-O0", "-Os"] {
        let save = format!("sd8516 run --headless -w {level} a.c --save-state s || :");
        let output = batch(source, &save, "--load-state s -ex run");
        assert!(output.contains("stopped by a fault: division by zero"), "{level}\n{output}");
    }
    let save = "sd8516 run --headless -w b.c --save-state s";
    let output =
        batch(source, &format!("echo 'int main(void) {{}}' > b.c; {save}"), "--load-state s");
    assert!(output.contains("another program"), "{output}");
}

#[test]
fn a_mended_value_is_used_by_the_line_that_faulted() {
    for statement in [
        "return 12 / d;",
        "return 12u / d;",
        "*(d ? &d : 0) = 6; return d;",
        "if (!d) abort(); return 6;",
    ] {
        let source = format!("#include <stdlib.h>\nint d;\nint main(void) {{\n{statement}\n}}");
        let output = batch(&source, ":", "-ex run -ex 'set var d = 2' -ex continue");
        assert!(output.ends_with("exited with status 6]\n"), "{output}");
    }
}

#[test]
fn the_checker_has_no_frames() {
    let source = "int main(int one) { char a[2], *p = a; return p[2 * one]; }";
    let output = batch(source, ":", "--check -ex run -ex bt");
    assert!(output.contains("#0  ") && !output.contains("check"), "{output}");
}

#[test]
fn a_screenshot_needs_no_finished_frame() {
    let output = batch("int main(void) {}", ":", "--screenshot a.png -ex start && head -c 4 a.png");
    assert!(output.ends_with("PNG"), "{output}");
}

#[test]
fn a_failing_check_does_not_enter_its_line_again() {
    let source = "int main(int one) {\nint ten = 10 * one;\nreturn ten / (one - 1);\n}";
    let output = batch(source, ":", "--check -ex 'break 3' -ex run -ex continue");
    assert!(
        output.contains("fault: division by zero") && !output.contains("locations"),
        "{output}"
    );
}

#[test]
fn piped_lines_may_end_in_any_way() {
    for end in ["\n", "\r\n", "\r"] {
        let script = ["# First.", "bad", "if 1", "print 2", "end", "print 3"].join(end);
        let output = debug("count.sda", &script).output;
        assert!(output.ends_with("\n$1 = 2\n$2 = 3\n"), "{output}");
    }
}

#[test]
fn only_a_bare_bracket_redirects() {
    let source = "#include <stdio.h>\nint main(int n, char **v) { while (*++v) puts(*v); return getchar(); }";
    let output = batch(source, "printf A > 'i n'", r#"-ex 'run "a<b" \< "c\"<"<"i n" d'"#);
    assert_eq!(output, "a<b\n<\nc\"<\nd\n[Program exited with status 65]\n");
}

#[test]
fn no_output_replaces_a_file_that_a_command_reads() {
    let folder = Folder::with(&[("a.c", "int main(void) {}"), ("mine", "info line\n")]);
    for flags in ["-x mine", "-ex 'source mine'", "-ex 'run < mine'", "< mine"] {
        let command = format!("sd8516 debug --headless --batch a.c --stats mine {flags}");
        assert!(folder.shell(&format!("{command} 2>&1")).output.contains("mine is an input"));
        assert_eq!(folder.output("cat mine"), "info line\n", "{flags}");
    }
}

#[test]
fn assembly_that_is_linked_after_the_start_up_code_has_a_caller() {
    let folder = Folder::with(&[
        ("m.c", "int f(int);\nint main(void) { return f(2) + 1; }"),
        ("f.sda", ".global f\nf: ADD A, 7\nRET"),
    ]);
    let output = folder.output("sd8516 debug --headless --batch m.c f.sda -ex 'b f' -ex r -ex bt");
    assert!(output.contains("in main () at m.c:2"), "{output}");
}

#[test]
fn start_stays_at_a_loaded_state() {
    let folder = Folder::with(&[("a.c", "int main(void) {\nfor (volatile int i;;)\ni = 1;\n}")]);
    folder.output("sd8516 run --headless -O0 -g a.c --frames 2 --save-state s");
    let debug = "sd8516 debug --headless --batch a.c --load-state s --max-cycles 1M";
    assert!(folder.output(&format!("{debug} -ex start")).starts_with("main () at a.c:"));
}
