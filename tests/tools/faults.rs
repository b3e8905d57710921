//! What a fault's report says.

use crate::Folder;

const LEVELS: [&str; 3] = ["-O0", "-O2", "-Os"];

/// The report of a program that must fault, without addresses, registers and the library's frames.
fn report(name: &str, source: &str, flags: &str) -> String {
    let outcome =
        Folder::with(&[(name, source)]).shell(&format!("sd8516 run --headless -w {flags} {name}"));
    assert_eq!(outcome.status, Some(134), "{flags}\n{}", outcome.messages);
    let lines =
        outcome.messages.lines().filter(|line| !line.contains("=$") && !line.contains(" libc/"));
    let shorten = |line: &str| match line
        .trim_start()
        .strip_prefix("called from ")
        .or(line.strip_prefix("  at "))
    {
        Some(place) => format!("{}\n", place.rsplit_once(", ").map_or(place, |(place, _)| place)),
        None => format!("{line}\n"),
    };
    lines.map(shorten).collect()
}

#[test]
fn each_fault_has_its_cause_line_and_callers_at_every_level() {
    for (statement, cause) in [
        ("return 100 / (n - 1);", "fault: division by zero"),
        ("return 100u % (unsigned)(n - 1);", "fault: division by zero"),
        ("int zero = 0; return 100 / zero;", "fault: division by zero"),
        ("return 100 / (n > 1);", "fault: division by zero"),
        ("return 1LL / (n - 1);", "fault: division by zero"),
        ("int *p = 0; *p = n;", "fault: store through a null pointer, to $000000"),
        (
            "int *volatile p = 0; p[150] = n;",
            "fault: store through a null or stray pointer, to the code at $00012C",
        ),
        (
            "strcpy(n ? 0 : malloc(9), \"overrun\");",
            "fault: store through a null pointer, to $000000",
        ),
        (
            "int (*volatile f)(void) = 0; return f() + 1;",
            "fault: jump or call through a null pointer",
        ),
        ("__builtin_trap();", "fault: illegal opcode"),
        ("abort();", "fault: the program aborted"),
        ("assert(n > 1);", "f.c:6: inner: assertion failed: n > 1\nfault: an assertion failed"),
    ] {
        let source = format!(
            "#include <assert.h>\n#include <stdlib.h>\n#include <string.h>
            static int inner(int n)
            {{
                {statement}
                return n;
            }}
            __attribute__((noinline)) int outer(int n) {{ return inner(n) * 3; }}
            int main(int argc) {{ return outer(argc) + 1; }}"
        );
        for level in LEVELS {
            let expected = format!("{cause}\nf.c:6, in inner\nf.c:9, in outer\nf.c:10, in main\n");
            assert_eq!(report("f.c", &source, level), expected, "{statement} {level}");
        }
    }
}

#[test]
fn tail_calls_are_in_the_backtrace() {
    let source = "void (*volatile callback)(void);
        __attribute__((noinline)) void last(void) { callback(); }
        __attribute__((noinline)) void first(void) { last(); }
        int main(void) { first(); return 1; }";
    let expected = "fault: jump or call through a null pointer\nf.c:2, in last\nf.c:3, in first\nf.c:4, in main\n";
    assert_eq!(report("f.c", source, "-O2"), expected);
}

#[test]
fn deep_recursion_is_folded() {
    let source = "int odd(int n);
        int even(int n) { volatile int kept = n; return odd(n + 1) + kept; }
        int odd(int n) { return even(n + 1) * 3; }
        int main(void) { return even(0) + 1; }";
    for level in LEVELS {
        let report = report("f.c", source, &format!("{level} --stack-size 4K"));
        assert!(
            report.starts_with("fault: stack overflow\n") && report.lines().count() < 9,
            "{report}"
        );
        assert!(report.contains("  ... those 2 calls "), "{report}");
        assert!(report.ends_with("f.c:4, in main\nnote: all 4096 bytes of the stack are in use; --stack-size sets its size\n"), "{report}");
    }
}

#[test]
fn a_large_frame_or_array_overflows_before_it_is_used() {
    for length in ["5000", "5000L * n", "0x1000010 * n", "-40 * n"] {
        let source = format!(
            "__attribute__((noinline)) int f(int n) {{ volatile char bytes[{length}]; return bytes[0] = 1; }}
            int main(int argc) {{ return f(argc) + 1; }}"
        );
        for level in LEVELS {
            let report = report("f.c", &source, &format!("{level} --stack-size 4K"));
            assert!(
                report.starts_with(
                    "fault: stack overflow\nf.c:1, in f\nf.c:2, in main\nnote: this needs "
                ),
                "{report}"
            );
        }
    }
}

#[test]
fn an_overwritten_return_address_is_named_as_the_likely_cause() {
    let source = "__attribute__((noinline)) void f(int n) { volatile char bytes[4]; while (n--) bytes[n] = 0x77; }
        int main(int argc) { f(12 * argc); return 1; }";
    assert!(
        report("f.c", source, "")
            .contains("a return address on the stack may have been overwritten")
    );
}

#[test]
fn assembly_unwinds_through_pushes() {
    let source = "main:\n CALL outer\n RET\nouter:\n PUSH AB\n PUSH X\n CALL inner\n POP X\n POP AB\n RET\ninner:\n PUSHA\n DIV A, B\n POPA\n RET\n";
    let report = report("f.sda", source, "");
    assert_eq!(
        report,
        "fault: division by zero\nf.sda:13, in inner\nf.sda:7, in outer\nf.sda:2, in main\n"
    );
}

#[test]
fn the_function_that_lost_its_return_address_is_named() {
    let source = "#include <stdio.h>\n#include <string.h>
        __attribute__((noinline)) void f(int n) { char bytes[4]; memset(bytes, 0, n); puts(bytes); }
        int main(int argc) { f(40 * argc); return 1; }";
    for level in LEVELS {
        let report = report("f.c", source, level);
        assert!(report.contains("is a call at f.c:3, in f"), "{level}\n{report}");
    }
}

#[test]
fn a_program_may_overwrite_a_function_whose_address_it_takes() {
    let source = "#include <string.h>
        int one(void) { return 1; }
        int two(void) { return 2; }
        int (*volatile call)(void) = one;
        int main(void) { int old = call(); memcpy((void *)call, (void *)two, 3); return old + call() != 3; }";
    let folder = Folder::with(&[("f.c", source)]);
    for level in LEVELS {
        folder.output(&format!("sd8516 run --headless -w {level} f.c"));
    }
    folder.output("sd8516 cc -w f.c && sd8516 run --headless a.out");
}
