//! A program pays only for what it uses.

use sd8516_machine::End;
use sd8516_object::Program;

use crate::guest::{Guest, build};

fn source(body: &str) -> String {
    format!("#include <stdarg.h>\n#include <stdio.h>\n{body}\n")
}

fn float_code_in(program: &Program) -> Vec<&'static str> {
    let names =
        ["__format_float", "__read_float", "__big_scale", "__adddf3", "__muldf3", "__pack_real"];
    names
        .into_iter()
        .filter(|name| program.address_of(name).is_some_and(|address| address != 0))
        .collect()
}

#[test]
fn puts_links_under_a_kilobyte() {
    let program = build("hi.c", &source("int main(void) { puts(\"hi\"); }"));
    let size: u32 = program.segments().map(|segment| segment.size).sum();
    println!("puts: {size} bytes");
    assert!(size < 1024, "{size} bytes");
}

#[test]
fn integer_formats_link_no_float_code() {
    let body = "int main(int count, char **words) {
        long long n; char word[9];
        scanf(\"%lld of %8[a-g]\", &n, word);
        return printf(words[1], count, n, word);
    }";
    assert_eq!(float_code_in(&build("test.c", &source(body))), [""; 0]);
}

#[test]
fn printing_a_float_links_no_arithmetic() {
    let program = build("test.c", &source("int main(void) { printf(\"%f\", 0.1); }"));
    assert_eq!(float_code_in(&program), ["__format_float", "__big_scale"]);
}

#[test]
fn formats_known_only_at_run_time_work() {
    let body = "static void say(const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        vprintf(format, arguments);
    }
    int main(void) {
        char in[8], out[8];
        float x;
        scanf(\"%7s %7s\", in, out);
        scanf(in, &x);
        say(out, x);
    }";
    assert_eq!(Guest::with_input("%f %.2e 1250").output_of(&source(body)), b"1.25e+03");
}

#[test]
fn scanf_through_a_pointer_reads_floats() {
    let body = "int (*volatile scan)(const char *, ...) = scanf;
        int main(void) { double x; return !(scan(\"%lf\", &x) == 1 && x == 0.5); }";
    Guest::with_input(".5").output_of(&source(body));
}

#[test]
fn assembly_can_print_a_float() {
    let assembly = "
        .global main
        main:   PUSHL #$3FF80000
                PUSHL #0
                LDAB @format
                CALL printf
                ADD SP, #8
                LDA #0
                RET
        format: .asciz \"%g\"";
    let mut guest = Guest::default();
    assert_eq!(guest.run(build("test.sda", assembly)), End::Exit(0));
    assert_eq!(guest.console.stdout, b"1.5");
}
