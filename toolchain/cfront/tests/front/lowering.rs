//! What the optimiser is told, which running the program cannot show.

use crate::compile;
use sd8516_ir::llvm;

#[track_caller]
fn lowers(source: &str, checks: &str) {
    llvm::check(checks, &llvm::print(&compile(source).unwrap()))
        .unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn only_what_is_used_is_lowered() {
    let text = "static int a(void) { return 1; } static int b(void) { return a(); } inline int c(void) { return 2; }
        static int d; static int e; static int f; int g(void) { if (0) b(); asm(\"LDA [f]\"); return d + sizeof e; }";
    let module = compile(text).unwrap();
    let emitted: Vec<_> = module
        .symbols
        .iter()
        .filter(|symbol| symbol.is_emitted())
        .map(|symbol| &symbol.name)
        .collect();
    assert_eq!(emitted, ["g", "d", "f"]);
}

#[test]
fn signed_and_pointer_arithmetic_cannot_wrap() {
    lowers(
        "long f(long *p, int i, unsigned u) { return p[i + 1] + (u + 1); }",
        "; CHECK: add nsw i16\n; CHECK: getelementptr inbounds\n; CHECK: add i16",
    );
}

#[test]
fn volatile_accesses_are_marked() {
    lowers(
        "volatile struct { int a : 3; char b[9]; } s, t; void f(void) { s.b[1]; s.a = 1; t = s; }",
        "; CHECK: load volatile i8\n; CHECK: store volatile i8\n; CHECK: memcpy{{.*}}true",
    );
}

#[test]
fn an_implicit_library_call_has_the_real_prototype() {
    lowers(
        "void *f(void) { printf(\"%d\", 1); return malloc(2); }",
        "; CHECK: call i16 (ptr, ...) @printf\n; CHECK: call ptr @malloc(i32 2)",
    );
}

#[test]
fn code_from_a_macro_is_located_at_its_use() {
    let module = compile("#define CALL f()\nvoid f(void)\n{\n  CALL;\n}").unwrap();
    let (_, function) = module.bodies().next().unwrap();
    let places: Vec<_> =
        function.insts().map(|call| (function[call].loc.line, function[call].loc.column)).collect();
    assert_eq!((places, module.files), (vec![(4, 3)], vec!["test.c".into()]));
}

#[test]
fn a_large_compound_literal_takes_no_stack() {
    let text = "typedef struct { int n; char map[9000]; } T; T t;
        void assign(void) { t = (T){ t.n + 1 }; } T give(void) { return (T){ 1 }; }";
    let module = compile(text).unwrap();
    let slots: Vec<_> = module.bodies().map(|(_, function)| function.slots.len()).collect();
    assert_eq!(slots, [0, 0]);
}
