//! Each file in `tests/messages` holds every message that it must give, as `// error: text` or `// warning: text`
//! on the line that the message points to. A first line `// flags: …` sets options.

use crate::{compile, options, run};

#[test]
fn each_file_gives_exactly_its_messages() {
    let mut wrong = String::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/messages")).unwrap()
    {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let flags =
            text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default();
        let (output, sources) = run(
            sd8516_cfront::compile,
            "test.c",
            &text,
            &options(&format!("-ferror-limit=0 {flags}")),
        );
        let mut expected: Vec<_> = (1..)
            .zip(text.lines())
            .flat_map(|(number, line)| {
                line.split("// ")
                    .skip(1)
                    .map(move |comment| (number, comment.trim_end().to_owned()))
            })
            .filter(|(_, comment)| {
                comment.starts_with("error: ") || comment.starts_with("warning: ")
            })
            .collect();
        for message in &output.diagnostics {
            let severity = if message.is_error() { "error" } else { "warning" };
            let found = (
                sources.position(message.span).unwrap().line,
                format!("{severity}: {}", message.message),
            );
            match expected.iter().position(|wanted| *wanted == found) {
                Some(index) => drop(expected.remove(index)),
                None => {
                    wrong += &format!("{}:{}: unexpected {}\n", path.display(), found.0, found.1)
                }
            }
        }
        wrong.extend(
            expected
                .iter()
                .map(|(line, text)| format!("{}:{line}: missing {text}\n", path.display())),
        );
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn an_error_in_a_macro_shows_each_expansion() {
    let text =
        "#define INNER(p) (*p)\n#define OUTER(p) INNER(p)\nint f(int n) { return OUTER(n); }\n";
    let expected = "\
test.c:3:23: error: '*' needs a pointer, not 'int'
  |
3 | int f(int n) { return OUTER(n); }
  |                       ^^^^^^^^
test.c:2:18: note: expanded from macro 'OUTER'
  |
2 | #define OUTER(p) INNER(p)
  |                  ^^^^^^^^
test.c:1:19: note: expanded from macro 'INNER'
  |
1 | #define INNER(p) (*p)
  |                   ^
";
    assert_eq!(compile(text).unwrap_err(), expected);
}

#[test]
fn messages_follow_line_directives() {
    let messages = compile("#line 70 \"grammar.y\"\n\nint a = b;").unwrap_err();
    assert!(
        messages.starts_with("grammar.y:71:9: error: ") && messages.contains("71 | int a = b;"),
        "{messages}"
    );
}

#[test]
fn a_missing_include_is_named() {
    for (text, header) in [
        ("void *p = NULL;", "'#include <stdlib.h>'"),
        ("size_t n;", "'#include <stdlib.h>'"),
        ("#include <stdoi.h>", "did you mean 'stdio.h'?"),
    ] {
        let messages = compile(text).unwrap_err();
        assert!(messages.contains(header), "{messages}");
    }
}

#[test]
fn flags_and_pragmas_choose_the_warnings() {
    let outcome = |flags: &str, pragma: &str| {
        let text = format!("{pragma}\nint f(void) {{ int unused; return 1 / 0; }}");
        let (output, _) = run(sd8516_cfront::compile, "test.c", text, &options(flags));
        (
            output
                .diagnostics
                .iter()
                .filter_map(|message| message.flag)
                .collect::<Vec<_>>()
                .join(" "),
            output.result.is_some(),
        )
    };
    assert_eq!(outcome("", ""), ("division-by-zero".into(), true));
    assert_eq!(outcome("-Wall", ""), ("unused-variable division-by-zero".into(), true));
    assert_eq!(
        outcome("-Wno-unused -Wall -Wsome-other-compilers", ""),
        ("division-by-zero".into(), true)
    );
    assert_eq!(outcome("-Werror", ""), ("division-by-zero".into(), false));
    assert_eq!(outcome("-Werror -Wno-error=div-by-zero", ""), ("division-by-zero".into(), true));
    assert_eq!(outcome("-w -Werror -Wall", ""), (String::new(), true));
    assert_eq!(
        outcome("", "#pragma GCC diagnostic ignored \"-Wdivision-by-zero\""),
        (String::new(), true)
    );
    let restored = "#pragma GCC diagnostic push\n_Pragma(\"GCC diagnostic error \\\"-Wall\\\"\")\n#pragma GCC diagnostic pop";
    assert_eq!(outcome("", restored), ("division-by-zero".into(), true));
}

#[test]
fn errors_stop_at_the_limit() {
    let messages = compile("int a = b c;\n".repeat(100)).unwrap_err();
    assert_eq!(messages.matches("error: ").count(), 21);
    assert!(messages.ends_with("error: too many errors; stopping\n"), "{messages}");
}

#[test]
fn what_is_left_open_gives_one_error() {
    for (text, wanted) in [
        ("int f(char *s) {\n  f(\"open);\n  return 1;\n}", "test.c:2:5: error: missing closing \""),
        (
            "int f(void) {\n  if (1) {\n}\nint g(void) { return 1; }\n",
            "test.c:4:5: note: 'g' is defined inside it",
        ),
        ("int a; /* open\nint b;", "test.c:1:8: error: unterminated comment"),
    ] {
        let messages = compile(text).unwrap_err();
        assert!(
            messages.contains(wanted) && messages.matches("error: ").count() == 1,
            "{messages}"
        );
    }
}
