//! The self-checking programs in `tests/programs`, and the ways in which a program starts and ends.

use sd8516_machine::{End, Fault};

use crate::guest::{Guest, build};

macro_rules! self_checking {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            Guest::default().output_of(concat!("#include \"", stringify!($name), ".c\"\n"));
        }
    )*};
}
self_checking!(strings, sorting, heap, formats, wide, numbers, control, unix);

#[test]
fn heap_on_the_stock_machine() {
    let mut guest = Guest::default();
    guest.config.ram = sd8516_map::STOCK_RAM;
    guest.output_of("#include \"heap.c\"\n");
}

#[test]
fn files() {
    let mut guest = Guest::default();
    guest.output_of("#include \"files.c\"\n");
    let left: Vec<_> =
        guest.disk.files.iter().map(|(name, bytes)| (&name[..], &bytes[..])).collect();
    assert_eq!(
        left,
        [("log", &b"redirected\n"[..]), ("unclosed", b"flushed by line\nand at exit")]
    );
}

/// How a program whose `main` has this body ends, and what it prints.
fn run_main(declarations: &str, body: &str) -> (End, String, String) {
    let headers = ["assert", "signal", "stdio", "stdlib"]
        .map(|name| format!("#include <{name}.h>\n"))
        .concat();
    let source = format!("{headers}{declarations}\nint main(int argc, char **argv) {{ {body} }}\n");
    let mut guest = Guest { arguments: vec!["name", "two words", ""], ..Guest::default() };
    let end = guest.run(build("test.c", &source));
    let [out, error] =
        [guest.console.stdout, guest.console.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (end, out, error)
}

#[test]
fn main_gets_its_arguments_and_gives_the_status() {
    let (end, out, _) = run_main("", "while (*argv) puts(*argv++); return argc;");
    assert_eq!((end, &out[..]), (End::Exit(3), "name\ntwo words\n\n"));
}

#[test]
fn constructors_handlers_and_destructors_run_in_order() {
    let declarations = "
        __attribute__((constructor)) static void second(void) { putchar('2'); }
        __attribute__((constructor(101))) static void first(void) { putchar('1'); }
        __attribute__((destructor)) static void last(void) { putchar('5'); }
        static void early(void) { putchar('4'); }
        static void late(void) { putchar('3'); }";
    let register = "atexit(early); atexit(late); at_quick_exit(early);";
    for (ending, printed) in [("exit(7);", "12345"), ("quick_exit(7);", "124"), ("_Exit(7);", "12")]
    {
        let (end, out, _) = run_main(declarations, &format!("{register}{ending}"));
        assert_eq!((end, &out[..]), (End::Exit(7), printed));
    }
}

#[test]
fn a_failed_assertion_says_where_and_aborts() {
    let (end, out, error) = run_main(
        "static void note(int n) { putchar('0' + n); }",
        "signal(SIGABRT, note); assert(argc == 1);",
    );
    assert_eq!((end, &out[..]), (End::Abort, "6"));
    assert_eq!(error, "test.c:6: main: assertion failed: argc == 1\n");
}

#[test]
fn names_beyond_the_standard_are_the_programs_own() {
    let declarations = "static int getline(int n) { return n; } static int random = 4;";
    assert_eq!(run_main(declarations, "return getline(random);").0, End::Exit(4));
}

#[test]
fn an_unhandled_signal_ends_the_program() {
    assert_eq!(run_main("", "raise(SIGTERM);").0, End::Exit(143));
}

#[test]
fn start_up_arms_the_guards() {
    assert_eq!(run_main("int *volatile null;", "null[2] = 1;").0, End::Fault(Fault::NullStore(4)));
    let endless =
        "void dive(volatile char *above) { volatile char here[99]; dive(here); *above = 0; }";
    assert_eq!(run_main(endless, "dive(*argv);").0, End::Fault(Fault::StackOverflow));
}
