//! Input past a limit is refused, input below it is compiled, and no input makes the front end panic.

use crate::compile;

/// For each way to nest: what comes before, what opens, the middle, what closes, and what comes after.
const NESTINGS: [[&str; 5]; 10] = [
    ["int x; int f(void) { return ", "(", "x", ")", "; }"],
    ["int x; int f(void) { return ", "-~", "x", "", "; }"],
    ["int f(int x) { return ", "f(", "x", ")", "; }"],
    ["int f(int x) { return ", "x ? 1 : ", "x", "", "; }"],
    ["void f(int x) { ", "if (x) {", "", "}", "}"],
    ["int ", "(*", "p", ")", ";"],
    ["int x = ", "{", "1", "}", ";"],
    ["", "struct {", "int x;", "} s;", ""],
    ["#define f(x) x\nint x = ", "f(", "1", ")", ";"],
    ["#if ", "(", "1", ")", "\n#endif"],
];

#[test]
fn deep_nesting_is_compiled_or_refused() {
    for [before, open, middle, close, after] in NESTINGS {
        let text =
            |depth| [before, &open.repeat(depth), middle, &close.repeat(depth), after].concat();
        compile(text(900)).unwrap();
        let messages = compile(text(50_000)).unwrap_err();
        assert!(messages.contains("levels deep") || messages.contains("too large"), "{open}");
    }
}

#[test]
fn long_chains_are_compiled_or_refused() {
    for link in ["+x", "&&x", ",x++"] {
        let text = |length| format!("int f(int x) {{ return x{}; }}", link.repeat(length));
        compile(text(10_000)).unwrap();
        assert!(compile(text(100_000)).unwrap_err().contains("operators"), "{link}");
    }
    let arms: String = (0..10_000).map(|n| format!("if (x == {n}) return 1; else ")).collect();
    let cases: String = (0..10_000).map(|n| format!("case {n}: ")).collect();
    compile(format!("int f(int x) {{ {arms} switch (x) {cases} return 2; return 3; }}")).unwrap();
}

#[test]
fn what_would_fill_the_memory_is_refused() {
    let doubling: String = (0..60).map(|n| format!("#define m{} m{n} m{n}\n", n + 1)).collect();
    for text in [
        format!("#define m0\n{doubling}m60"),
        format!("#define j(a) a##a\n#define d(a) j(a)\n{}x{}", "d(".repeat(60), ")".repeat(60)),
        "char a[1L << 30][1L << 30];".into(),
        "char a[] = { [2000000000] = 1 };".into(),
        "char a[] = { [0 ... 2000000000] = 1 };".into(),
    ] {
        assert!(compile(&text).unwrap_err().contains("too large"), "{text}");
    }
    assert!(compile("char a[1L << 25];").unwrap_err().contains("more than the address space"));
}

#[test]
fn what_is_harmless_once_is_refused_when_it_adds_up() {
    let many = |count, item: fn(usize) -> String| (0..count).map(item).collect::<String>();
    let doubling = many(40, |n| format!("#define m{} m{n} m{n}\n", n + 1));
    let guarded = many(501, |n| format!("int x{n} [[gnu::cleanup(c)]];"));
    for (text, cause) in [
        (format!("#define m0 \"{}\"\n{doubling}char *a = m40;", "x".repeat(10_000)), "expansion"),
        (many(9, |n| format!("char a{n}[] = {{ [16000000] = 1 }};")), "more than 32 MiB"),
        ("char a[] = { [0 ... 9] = 1 }, b[] = { [0 ... 4194304] = 1 };".into(), "ranges"),
        (
            format!("typedef int t0;{}", many(3000, |n| format!("typedef t{n} *t{};", n + 1))),
            "deep",
        ),
        (format!("#define f({}z)", many(5000, |n| format!("p{n},"))), "4096 parameters"),
        (
            format!("void c(int *); void f(void) {{ {guarded} }}"),
            "500 variable-length arrays and cleanups",
        ),
    ] {
        assert!(compile(&text).unwrap_err().contains(cause), "{cause}");
    }
}

/// Damages the message tests, which between them use most of the language.
#[test]
fn damaged_programs_give_messages_or_valid_ir() {
    let seeds = std::env::var("SD8516_SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let mut paths: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/messages"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
    paths.sort();
    let texts: Vec<_> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<_> = texts[random.usize(..texts.len())]
            .split_inclusive(|c: char| !c.is_alphanumeric())
            .collect();
        for _ in 0..words.len() / 30 {
            let (from, to) = (random.usize(..words.len()), random.usize(..words.len()));
            words[to] = words[from];
        }
        let text = words.concat();
        let result = std::panic::catch_unwind(|| compile(&text));
        assert!(
            result.is_ok_and(|result| result
                .err()
                .is_none_or(|messages| messages.contains("error: "))),
            "seed {seed}:\n{text}"
        );
    }
}

#[test]
fn types_that_double_at_each_level_are_compared_and_shown() {
    let chain = |name: &str, first: &str| {
        let link = |n| format!("typedef void {name}{}({name}{n} *, {name}{n} *);", n + 1);
        format!("typedef void {name}0({first});{}", (0..60).map(link).collect::<String>())
    };
    let both = |first| format!("{}{} a60 f; b60 f;", chain("a", "int"), chain("b", first));
    compile(both("int")).unwrap();
    assert!(compile(both("long")).unwrap_err().contains("error: "));

    let link = |n| format!("void f{}(__typeof__(f{n}) *, __typeof__(f{n}) *);", n + 1);
    let unnamed = format!("void f0(int);{} int f60;", (0..60).map(link).collect::<String>());
    assert!(compile(unnamed).unwrap_err().contains("error: "));
}

#[test]
fn a_long_table_does_not_pay_for_a_runaway_macro() {
    let doubling: String = (0..22).map(|n| format!("#define m{} m{n} m{n}\n", n + 1)).collect();
    let text = format!("char t[] = {{ {} }};\n#define m0\n{doubling}m22", "1,".repeat(50_000));
    assert!(compile(text).unwrap_err().contains("expansion is too large"));
}

#[test]
fn nested_variable_sizes_and_inferred_types_are_worked_out_once() {
    let link = |n| format!("typedef struct {{ t{n} a, b; }} t{};", n + 1);
    let structs: String = (0..60).map(link).collect();
    compile(format!("void f(int n) {{ typedef char t0[n]; {structs} t60 x; }}")).unwrap();
    let (open, close) = ("({ __auto_type a = ".repeat(60), "; a; })".repeat(60));
    compile(format!("int f(int n) {{ return {open} n {close}; }}")).unwrap();
}
