use crate::{options, outcome, run};
use sd8516_cfront::{MacroOption, Options};

fn preprocess(text: &str, options: &Options) -> String {
    String::from_utf8(outcome(run(sd8516_cfront::preprocess, "test.c", text, options)).unwrap())
        .unwrap()
}

#[track_caller]
fn expands(text: &str, expected: &str) {
    assert_eq!(
        preprocess(text, &options("")).split_whitespace().collect::<Vec<_>>().join(" "),
        expected
    );
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    expands("#define a b a\n#define b a b\na", "a b a");
    expands("#define id(x) x\n#define loop id(loop) 1\nid(id(loop))", "loop 1");
    expands("#define id(x) x\nid(id)(1) id", "id(1) id");
}

#[test]
fn rescanning_takes_in_the_text_that_follows() {
    expands("#define name call\n#define call(x) [x]\nname\n(1) name", "[1] call");
    expands(
        "#define none\n#define later(f) f none\n#define again(x) x\n#define one() 1\nlater(one)() again(later(one)())",
        "one () 1",
    );
}

#[test]
fn stringizing_keeps_spelling_and_collapses_space() {
    expands(
        "#define s(...) #__VA_ARGS__\ns(  a   /**/ +b , \"\\n\" '\"' \\n ) s()",
        r#""a +b , \"\\n\" '\"' \n" """#,
    );
    expands(
        "#define s(x) #x\n#define e(x) s(x)\n#define n 4\ns(n) e(n+n) e(a n)",
        r#""n" "4+4" "a 4""#,
    );
}

#[test]
fn pasting_skips_empty_arguments() {
    expands(
        "#define j(a,b,c) a##b##c\nj(1,,3) j(,,) j(,x,) j(<,<,=) j(a b,c d,e)",
        "13 x <<= a bc de",
    );
    expands("#define xy 7\n#define x 1\n#define j(a,b) a##b\nj(x,y) j(x,)", "7 1");
}

#[test]
fn optional_parts_follow_the_variable_arguments() {
    expands(
        "#define none\n#define f(a,...) a __VA_OPT__(+ __VA_ARGS__)\nf(1) f(1,none) f(1,2,3)",
        "1 1 1 + 2,3",
    );
    expands(
        "#define f(a,...) a##__VA_OPT__(x y)##a #__VA_OPT__(a)\nf(p) f(p,1)",
        r#"pp "" px yp "p""#,
    );
    expands("#define f(a,rest...) g(a,##rest)\nf(1) f(1,2)", "g(1) g(1,2)");
}

#[test]
fn conditions_use_64_bits_and_short_circuits() {
    expands(
        "#if 1 << 40 > 0 && -1 > 0u && (1 || 1 / 0) && (0 ? 1u : -1) > 0 && 'a' == 97 && true && !unknown\nyes\n#endif",
        "yes",
    );
    expands(
        "#define d defined(d)\n#if 0\n#if (\n#else\n'\n#endif\n#elifdef e\n#elif d\nyes\n#elif 1/0\n#else\n#endif",
        "yes",
    );
    expands(
        "#if __has_include(<stdio.h>) && !__has_include(\"no.h\") && __has_attribute(packed) && __has_builtin(__builtin_clz)\nyes\n#endif",
        "yes",
    );
}

#[test]
fn splices_vanish_anywhere() {
    expands(
        "#def\\\nine a\\\r\nb 1\\  \n2 +\\\n+ // x\\\ny\nab \"a long string that goes on \\\r\nand on\" /\\\n* *\\\n/",
        "12 ++ \"a long string that goes on and on\"",
    );
}

#[test]
fn dynamic_macros_follow_line_directives() {
    expands(
        "#define here __LINE__\nhere\n#line 70 \"a\\\\b.y\"\nhere __FILE__ __COUNTER__ __COUNTER__",
        r#"2 70 "a\\b.y" 0 1"#,
    );
    expands(
        "#define a 1\n#pragma push_macro(\"a\")\n#undef a\n_Pragma(\"pop_macro(\\\"a\\\")\") a",
        r#"#pragma push_macro("a") #pragma pop_macro("a") 1"#,
    );
}

#[test]
fn output_keeps_lines_and_keeps_tokens_apart() {
    let macros = vec![
        MacroOption::Define("m(x)=-x".into()),
        MacroOption::Define("u".into()),
        MacroOption::Undefine("u".into()),
    ];
    let text = format!("-m(-1)\n\n  u{}end", "\n".repeat(20));
    let printed = preprocess(&text, &Options { macros, ..Options::default() });
    assert_eq!(printed, "# 1 \"test.c\"\n- - -1\n\n  u\n# 23 \"test.c\"\nend\n");
}

#[test]
fn a_skipped_or_unused_line_ends_where_a_read_one_would() {
    for rest in [
        "a /* b\n*/ c",
        "a /\\\n* b\n*/ c",
        "a \\ \r\n c",
        "\"/*\" c",
        "a // b /*",
        "'\"' /* \"\n*/",
    ] {
        expands(&format!("#define unused {rest}\n#if 0\n+ {rest}\n#endif\nend"), "end");
    }
    expands("#define f\\\n(x) [x]\n#define g/**/(x)\n#define h (x)\nf(1) g h", "[1] (x) (x)");
}

#[test]
fn a_line_of_escaped_quotes_is_read_once() {
    let line = "\\' ".repeat(200_000);
    expands(&format!("#define s(x)\ns({line}) end \\\n"), "end");
}
