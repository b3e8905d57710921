use sd8516_object::Program;

use crate::Folder;

fn program(folder: &Folder, flags: &str) -> Program {
    folder.output(&format!("sd8516 cc {flags} -o out"));
    Program::from_bytes(&folder.read("out")).unwrap()
}

#[test]
fn a_program_pays_only_for_what_it_uses() {
    let source = "#include <stdio.h>\nint main(int count, char **words) { CALL; }";
    let folder = Folder::with(&[("main.c", source)]);
    let hello = program(&folder, "main.c '-DCALL=puts(\"hi\")'");
    assert!(hello.segments().map(|segment| segment.size).sum::<u32>() < 1024);
    let has_floats = |call| {
        program(&folder, &format!("main.c '-DCALL={call}'")).address_of("__format_float").is_some()
    };
    assert!(!has_floats("printf(\"%d\", count)") && has_floats("printf(\"%f\", count / 2.)"));
}

#[test]
fn objects_are_optimised_together_unless_that_is_switched_off() {
    let folder = Folder::with(&[
        ("a.c", "int add(int, int);\nint main(void) { return add(2, -2); }"),
        ("b.c", "int add(int a, int b) { return a + b; }"),
    ]);
    folder.output("sd8516 cc -c a.c b.c");
    assert_eq!(program(&folder, "a.o b.o").address_of("add"), None);
    for flags in ["-fno-lto a.o b.o", "-O0 a.o b.o", "-fno-lto a.c b.c"] {
        assert!(program(&folder, flags).address_of("add").is_some());
        folder.output("sd8516 run --headless out");
    }
}

#[test]
fn a_library_function_declared_with_other_widths_is_refused_unless_it_is_replaced() {
    let folder = Folder::with(&[
        ("old.c", "void *malloc(unsigned);\nint main(int n, char **words) { return !malloc(n); }"),
        ("main.c", "int log(int);\nint main(void) { return log(8) - 3; }"),
        ("log.c", "int log(int n) { return n > 1 ? 1 + log(n / 2) : 0; }"),
    ]);
    for script in ["sd8516 cc old.c", "sd8516 cc -O0 -c old.c; sd8516 cc old.o"] {
        folder.refuses(
            script,
            &[
                "old.c:2",
                "'malloc' is called with an integer of 16 bits as argument 1",
                "libc defines it with an integer of 32 bits",
            ],
        );
    }
    folder.output("sd8516 cc -O0 -c log.c; sd8516 run --headless main.c log.o");
}

#[test]
fn a_mismatched_call_is_refused_however_its_definition_arrives() {
    let folder = Folder::with(&[
        ("a.c", "int main(void) { return sum(1, 2); }"),
        ("b.c", "long sum(long a, long b) { return a + b; }"),
    ]);
    folder.output("sd8516 cc -c b.c; ar rc libb.a b.o");
    for flags in ["b.c", "b.o", "libb.a", "-fno-lto b.c"] {
        folder.refuses(
            &format!("sd8516 cc -w a.c {flags}"),
            &["a.c:1", "'sum' is called as returning"],
        );
    }
}

#[test]
fn the_real_headers_have_their_formats_checked() {
    for call in [
        "printf(\"%d\", n)",
        "snprintf(0, 0, \"%d\", n)",
        "scanf(\"%d\", &n)",
        "sscanf(\"1\", \"%d\", &n)",
    ] {
        let source = format!("#include <stdio.h>\nlong n;\nint main(void) {{ {call}; }}");
        Folder::with(&[("a.c", &source)]).refuses("sd8516 cc -Werror a.c", &["a.c:3", "format"]);
    }
}

#[test]
fn foreign_ir_cannot_pass_a_wide_variable_argument() {
    let module = "target datalayout = \"e-m:e-p:32:32-i64:64-n32-S128\"\ndeclare i32 @sum(i32, ...)\n\
        define i32 @main() {\n  %r = call i32 (i32, ...) @sum(i32 1, i64 2)\n  ret i32 %r\n}\n";
    Folder::with(&[("a.ll", module)])
        .refuses("sd8516 cc -c a.ll", &["'main' passes a 64-bit value"]);
}

#[test]
fn c_and_assembly_call_each_other() {
    let main = "#include <stdio.h>\nint x = 5;\nint plus_x(int n) { return n + x; }\nint work(int);\n\
        int main(void) { printf(\"%d\\n\", work(1)); }";
    let work = ".global work\nwork: LDB [@x]\n ADD A, B\n JMP plus_x";
    let folder = Folder::with(&[("main.c", main), ("work.sda", work)]);
    assert_eq!(
        folder.output(
            "sd8516 run --headless work.sda main.c; sd8516 run --headless -O0 main.c work.sda"
        ),
        "11\n11\n"
    );
}

#[test]
fn a_label_does_not_replace_a_library_function_by_accident() {
    let main = "#include <stdlib.h>\nint zero(void);\nint main(void) { END(zero()); }";
    let folder = Folder::with(&[
        ("main.c", main),
        ("zero.s", "zero: JMP start\nexit: LDA [0]\n DIV A, A\nstart: LDA 0\n RET"),
    ]);
    folder.output("sd8516 run --headless -DEND=return main.c zero.s");
    folder.refuses("sd8516 cc -DEND=exit main.c zero.s", &["zero.s:2:1: error: C uses 'exit'"]);
}

#[test]
fn a_program_may_replace_a_library_function_for_the_library_too() {
    let source = "#include <stdio.h>\n#include <string.h>\nstatic char pool[9];\n\
        void *malloc(size_t size) { return pool; }\nint main(void) { strdup(\"mine\"); puts(pool); }";
    assert_eq!(
        Folder::with(&[("main.c", source)]).output("sd8516 run --headless -w main.c"),
        "mine\n"
    );
}

#[test]
fn small_library_functions_are_inlined_with_what_they_call() {
    let source = "#include <ctype.h>\nint main(int n, char **v) { return toupper(n + 'a') - 'B'; }";
    let folder = Folder::with(&[("main.c", source)]);
    let program = program(&folder, "main.c");
    assert_eq!(["toupper", "islower"].map(|name| program.address_of(name)), [None, None]);
    folder.output("sd8516 run --headless out");
}

#[test]
fn borrowed_library_functions_share_the_librarys_state() {
    let source = "#include <stdio.h>\n#include <stdlib.h>\n\
        static int down(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }\n\
        int (*volatile real_rand)(void) = rand;\n\
        int main(void) { int v[] = {1, 3, 2}; qsort(v, 3, sizeof *v, down);\n\
        srand(7); int first = rand(); srand(7); printf(\"%d%d%d %d\\n\", v[0], v[1], v[2], first == real_rand()); }";
    assert_eq!(
        Folder::with(&[("main.c", source)]).output("sd8516 run --headless main.c"),
        "321 1\n"
    );
}

#[test]
fn one_file_runs_with_any_ram_that_holds_it() {
    let source = "#include <stdio.h>\n#include <stdlib.h>\nchar low[40000], high[SIZE];\n\
        int main(int n, char **v) { low[n] = high[n] = 1; printf(\"%d\\n\", low[1] + high[1] + !!malloc(1000000)); }";
    let folder = Folder::with(&[("main.c", source)]);
    let script = "sd8516 cc -O0 -DSIZE=60000 main.c; sd8516 run --headless a.out; sd8516 run --headless --ram 256K a.out";
    assert_eq!(folder.output(script), "3\n2\n");
    folder.refuses(
        "sd8516 cc -O0 -DSIZE=70000 --ram 256K main.c",
        &["'high' in main.c (70000 bytes) does not fit", "by 4464 bytes"],
    );
}

#[test]
fn assembly_and_ir_output_build_the_same_program() {
    let source = "#include <stdio.h>\nstatic const char *const sp[] = {\"a\", \"b\"};\n\
        int main(int n, char **v) { static int calls; printf(\"%s %.1f\\n\", sp[n], ++calls / 2.); }";
    let folder = Folder::with(&[("main.c", source)]);
    let through_text = "sd8516 cc -S -g main.c; sd8516 run --headless main.s";
    let through_ir =
        "sd8516 cc -S -emit-llvm main.c -o - | sd8516 llc >ir.s; sd8516 run --headless ir.s";
    assert_eq!(folder.output(&format!("{through_text}; {through_ir}")), "b 0.5\nb 0.5\n");
}

#[test]
fn link_errors_point_into_the_source() {
    let folder = Folder::with(&[
        ("a.c", "long size(void);\nint main(void) {\n    return size();\n}"),
        ("b.c", "\nchar size(void) { return 1; }"),
        ("c.c", "int main(void) { return 0; }"),
        (
            "d.ll",
            "declare i32 @abs(i32)\ndefine i32 @main() {\n  %r = call i32 @abs(i32 70000)\n  ret i32 %r\n}",
        ),
    ]);
    folder.refuses(
        "sd8516 cc a.c",
        &["a.c:3:12: error: undefined symbol 'size', wanted by 'main'", "^^^^"],
    );
    folder.refuses(
        "sd8516 cc -O0 -c a.c b.c; sd8516 ld a.o b.o",
        &["a.c:3:12: error: 'size' is called", "b.c:2"],
    );
    folder.refuses("sd8516 cc a.c c.c", &["c.c:1:5: error: 'main' is defined twice", "a.c:2"]);
    folder.refuses("sd8516 cc b.c", &["undefined symbol 'main'"]);
    folder.refuses("sd8516 llc d.ll", &["'abs' is called as returning"]);
}

#[test]
fn a_mismatched_struct_is_named_by_its_size() {
    let file = |size, rest| format!("typedef struct {{ char a[{size}]; }} S; {rest}");
    let folder = Folder::with(&[
        ("takes.c", &file(6, "int f(int, S); int main(void) { return f(1, (S){0}); }")),
        ("gives.c", &file(6, "S g(void); int main(void) { return g().a[0]; }")),
        ("b.c", &file(8, "int f(int n, S s) { return n; } S g(void) { return (S){0}; }")),
    ]);
    let message = "called with a struct of 6 bytes as argument 2, but b.c:1 defines it with a struct of 8 bytes";
    folder.refuses("sd8516 cc takes.c b.c", &[message]);
    folder.refuses(
        "sd8516 cc -O0 -c b.c; sd8516 cc gives.c b.o",
        &["as returning a struct of 6 bytes"],
    );
}

#[test]
fn what_is_expected_is_laid_out_first() {
    let folder = Folder::with(&[(
        "a.c",
        "volatile int v; void f(int a) { if (__builtin_expect(a > 3, HINT)) v = 111; else v = 222; v = 0; v = a; v = 1; }",
    )]);
    for hint in [0, 1] {
        let text = folder.output(&format!("sd8516 cc -S -DHINT={hint} a.c -o -"));
        assert_eq!(text.find("#111").unwrap() < text.find("#222").unwrap(), hint == 1, "{text}");
    }
}

#[test]
fn forced_inlining_that_doubles_at_each_level_stops() {
    let level = |n| {
        format!(
            "static inline __attribute__((always_inline)) void f{}(void) {{ f{n}(); f{n}(); }}",
            n + 1
        )
    };
    let levels: String = (0..24).map(level).collect();
    let text = format!(
        "volatile int v; static void f0(void) {{ v++; }} {levels} int main(void) {{ f24(); }}"
    );
    Folder::with(&[("a.c", &text)]).output("sd8516 cc --ram 256K a.c");
}

#[test]
fn a_mistake_in_a_header_is_told_once() {
    let folder = Folder::with(&[
        ("a.h", "typedef struct { int a; } T;"),
        ("a.c", "#include \"a.h\"\n#include \"a.h\"\n"),
        ("b.c", "#include \"a.h\"\n#include \"a.h\"\nint b = c;"),
    ]);
    let messages = folder.shell("sd8516 cc a.c b.c").messages;
    let counts = ["conflicting types", "#pragma once", "undeclared"]
        .map(|part| messages.matches(part).count());
    assert_eq!(counts, [1, 1, 1], "{messages}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_is_the_same_on_one_core_as_on_several() {
    let game = concat!(env!("CARGO_MANIFEST_DIR"), "/roms/games/underwick");
    let script = format!(
        "core=$(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status)
        taskset -c $core sd8516 cc -g '{game}' -o alone; sd8516 cc -g '{game}' -o together"
    );
    let folder = Folder::with(&[]);
    folder.output(&script);
    assert!(folder.read("alone") == folder.read("together"));
}
