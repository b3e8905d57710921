//! Files as people save and name them, and outputs that must lose nothing.

use crate::Folder;

/// Each of these files takes part in one run, which prints `7 k`.
const PROJECT: [(&str, &str); 7] = [
    (
        "Mön jeu/MAIN.C",
        "#include <stdio.h>\n#include \"thé n.h\"\nint twice(int), next(int);\n// café\n\
         int main(void) {\n    printf(\"%d %c\\n\", next(twice(N)), \\\n    getchar());\n}\n",
    ),
    ("Mön jeu/thé n.h", "/* café */\n#define N M\n"),
    ("Mön jeu/TWICE.SDA", "; café\n    .include \"thé.inc\"\n    RET\n"),
    ("Mön jeu/thé.inc", "twice:\n    ADD A, A ; café\n"),
    (
        "Mön jeu/NEXT.LL",
        "; café\ndefine i16 @next(i16 %a) {\n    %b = add i16 %a, 1\n    ret i16 %b\n}\n",
    ),
    ("Mön jeu/KEYS.TXT", "sd8516 input 1\n# café\n1    type \"k\\n\"\n"),
    ("flags", "# café\n-D    M=3\n"),
];

#[test]
fn a_file_as_people_save_it_works_like_a_clean_one() {
    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
    }
    let forms: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{FEFF}{}", text.trim_end()).into(),
        |text| text.replace("    ", "\t").into(),
        |text| text.split("café").map(str::as_bytes).collect::<Vec<_>>().join(&b"caf\xE9"[..]),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let folder = Folder::with(&PROJECT);
    for (number, form) in forms.iter().enumerate() {
        for (name, text) in PROJECT {
            std::fs::write(folder.0.path().join(name), form(text)).unwrap();
        }
        let run = "sd8516 run --headless @flags --input M*/KEYS.TXT M*/*.C M*/*.SDA M*/*.LL";
        assert_eq!(folder.output(run), "7 k\n", "form {number}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_named_in_latin_1_has_its_headers() {
    let script = "mv M* \"$(printf 'caf\\351')\"; sd8516 cc -c @flags c*/*.C c*/*.SDA; ls *.o";
    assert_eq!(Folder::with(&PROJECT).output(script), "MAIN.o\nTWICE.o\n");
}

#[test]
fn no_output_of_any_kind_replaces_an_input() {
    let source = "int main(void) {}";
    let folder = Folder::with(&[("x.c", source), ("other.c", source), ("flags", "-Os")]);
    folder.output("ln -s x.c link; ln -s . here; ln -s other.c elsewhere");
    for name in ["x.c", "link", "here/x.c", "flags"] {
        for flag in ["-E -o", "-S -o", "-o", "-M -MF", "-MD -MF", "-Map", "--listing"] {
            folder.refuses(&format!("sd8516 cc @flags x.c {flag} {name}"), &["also an input"]);
        }
    }
    folder.refuses("sd8516 cc -E - -o x.c <x.c", &["also an input"]);
    folder.refuses("sd8516 cc x.c -M -MF other.c", &["holds source code"]);
    folder.refuses("sd8516 cc x.c -o elsewhere", &["holds source code"]);
    folder.refuses("sd8516 cc x.c -o out -Map here/out", &["two outputs"]);
    folder.output("ln x.c hard; sd8516 cc x.c -o hard");
    assert_eq!(folder.output("cat x.c other.c flags"), [source, source, "-Os"].concat());
}

#[test]
fn an_output_keeps_its_link_its_permissions_and_a_log_that_it_joins() {
    let folder = Folder::with(&[("x.c", "int i;"), ("log", "old\n")]);
    folder.output("ln -s later link; sd8516 cc -c x.c -o link; test -L link; test -s later");
    assert_eq!(
        folder.output("chmod 600 later; sd8516 cc -c x.c -o link; ls -l later | cut -c1-10"),
        "-rw-------\n"
    );
    assert_eq!(
        folder.output("sd8516 cc -E -P x.c -o /dev/stderr 2>>log; cat log"),
        "old\nint i;\n"
    );
}

#[test]
fn a_full_disk_or_a_closed_pipe_is_a_clean_error() {
    let folder =
        Folder::with(&[("x.c", "char a[300000] = { [0 ... 299999] = 1 };"), ("x.o", "old")]);
    folder.refuses("trap '' XFSZ; ulimit -f 8; sd8516 cc -c x.c", &["cannot write x.o"]);
    assert_eq!(folder.output("cat x.o; ls -A"), "oldbin\nx.c\nx.o\n");
    for command in ["cc -S x.c -o -", "objdump -D x.c"] {
        let outcome = folder.shell(&format!("(sd8516 {command} || echo $? >&2) | true"));
        assert_eq!(
            outcome.messages,
            "error: cannot write standard output: Broken pipe (os error 32)\n1\n"
        );
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text = "int f(void) __asm__(\"f\\033[2J\"); // \u{9B}2J\x1B[2J\nint f(void) { return 1 / 0; } // \u{9B}\x1B\n\
                int main(void) { return f(); }";
    let folder = Folder::with(&[("\x1B[2J.c", text), ("a.sda", "NOP ; \x1B[2J")]);
    folder.output("sd8516 cc -w -O0 -c *.c");
    for command in [
        "cc -O0 *.c --print-map",
        "cc -v -c *.o",
        "cc -w -O0 -g -S *.c -o -",
        "cc *.o *.o",
        "as a.sda --listing -",
        "objdump -dht *.o",
        "run --headless -O0 *.c",
        "run --headless *.o --input *.c",
        "run --headless *.o --screenshot *.c",
    ] {
        let outcome = folder.shell(&format!("sd8516 {command}"));
        let shown = outcome.output + &outcome.messages;
        assert!(!shown.is_empty() && !shown.contains(['\x1B', '\u{9B}']), "{command}: {shown:?}");
    }
}

#[test]
fn an_object_whose_ir_is_malformed_is_refused() {
    let folder = Folder::with(&[("main.c", "int main(int count) { return count * 3; }")]);
    folder.output("sd8516 cc -c main.c");
    let mut object = sd8516_object::Object::from_bytes(&folder.read("main.o")).unwrap();
    let mut module = sd8516_ir::binary::read(&object.ir[1..]).unwrap();
    module.symbols.iter_mut().filter_map(|it| it.function_mut()).for_each(|it| it.values.clear());
    object.ir.splice(1.., sd8516_ir::binary::write(&module));
    std::fs::write(folder.0.path().join("main.o"), object.to_bytes().unwrap()).unwrap();
    folder.refuses("sd8516 cc main.o", &["main.o: invalid IR in 'main'"]);
}

#[test]
fn bitcode_and_thin_archives_are_refused_by_name() {
    let folder = Folder::with(&[("main.c", "int main(void) {}"), ("libthin.a", "!<thin>\n")]);
    folder.refuses("sd8516 cc main.c libthin.a", &["libthin.a: this is a thin archive"]);
    folder.refuses("sd8516 cc main.c -L. -lthin", &["libthin.a: this is a thin archive"]);
    folder.refuses(r"printf 'BC\300\336' > x.bc; sd8516 cc x.bc", &["x.bc: this is LLVM bitcode"]);
}
