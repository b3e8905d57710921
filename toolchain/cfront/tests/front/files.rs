//! Headers on disk, and source as editors really save it.

use crate::{compile, options, outcome, run};
use sd8516_cfront::Options;

#[test]
fn headers_are_found_in_order_and_read_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (name, text) in [
        ("src/a.h", "beside"),
        ("one/a.h", "first\n#include_next <a.h>"),
        ("two/a.h", "second"),
        ("two/once.h", "#pragma once\nonce"),
        ("two/guard.h", "#ifndef G\n#define G\nguarded\n#endif\n"),
        ("two/half.h", "#ifndef H\n#define H\n#else\nagain\n#endif\n"),
    ] {
        std::fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        std::fs::write(path(name), text).unwrap();
    }
    let text = "#include \"a.h\"\n#define A <a.h>\n#include A\n#include <once.h>\n#include \"../two/once.h\"\n\
        #include <guard.h>\n#include <guard.h>\n#undef G\n#include <guard.h>\n#include <half.h>\n#include <half.h>\n";
    let options = Options { include_dirs: vec![path("one"), path("two")], ..options("") };
    let (output, _) =
        run(sd8516_cfront::preprocess, path("src/main.c").to_str().unwrap(), text, &options);
    assert_eq!(output.result.unwrap(), b"beside\nfirst\nsecond\nonce\nguarded\nguarded\nagain\n");
    assert_eq!(
        output.dependencies,
        [
            "src/a.h",
            "one/a.h",
            "two/a.h",
            "two/once.h",
            "two/guard.h",
            "two/guard.h",
            "two/half.h",
            "two/half.h"
        ]
        .map(path)
    );

    std::fs::write(path("two/bad.h"), "int = 1;").unwrap();
    let messages =
        outcome(run(sd8516_cfront::compile, "main.c", "\n#include <bad.h>", &options)).unwrap_err();
    assert!(messages.starts_with("In file included from main.c:2:\n"), "{messages}");
}

#[test]
fn line_ends_and_marks_change_nothing() {
    let clean = "#define N \\\n  3 // cafe\nint f(void)\n{\nreturn N + __LINE__;\n}\n";
    let latin1 = clean
        .bytes()
        .enumerate()
        .map(|(at, byte)| if at == clean.find("cafe").unwrap() { 0xE9 } else { byte });
    for variant in [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}{}", clean.trim_end()).into_bytes(),
        latin1.collect(),
        clean.replace("N \\", "N\u{A0}\\").into_bytes(),
    ] {
        assert_eq!(compile(variant), compile(clean));
    }
}

#[test]
fn text_that_cannot_be_read_says_why() {
    let utf16: Vec<u8> = "int a;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (text, cause) in [
        (&utf16[..], "UTF-16"),
        (b"long a = L'\xE9';", "must be UTF-8"),
        ("char *a = \u{201C}x\u{201D};".as_bytes(), "U+201C"),
    ] {
        let messages = compile(text).unwrap_err();
        assert!(messages.contains(cause), "{messages}");
    }
}
