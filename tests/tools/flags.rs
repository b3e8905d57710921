use crate::Folder;

const MAIN: &str =
    "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\\n\", twice(N)); }\n";
const TWICE: &str = "twice: ADD A, A\n RET\n";

fn project() -> Folder {
    Folder::with(&[("main.c", MAIN), ("twice.s", TWICE)])
}

#[test]
fn a_flavour_comes_from_the_subcommand_a_flag_or_the_name() {
    let script = "sd8516-cc --target=sd8516 -c -DN=21 main.c; sd8516 -flavor as twice.s; ld.sd8516 main.o twice.o -o out";
    assert_eq!(project().output(&format!("{script}; sd8516 run --headless out")), "42\n");
}

#[test]
fn the_printed_commands_make_the_same_program() {
    let folder = project();
    let flags = "main.c twice.s -Os '-DN=(1 + 1)' -Wl,-Map -Wl,map -lm -o 'the out'";
    folder.output(&format!(
        "sd8516 cc -### {flags} 2>steps; test ! -e 'the out'; sh -e steps; test -s map"
    ));
    assert_eq!(folder.output("wc -l <steps; sd8516 run --headless 'the out'"), "3\n4\n");
}

#[test]
fn response_files_as_people_save_them() {
    let folder = Folder::with(&[
        ("main.c", MAIN),
        ("a b.s", TWICE),
        ("args", "\u{FEFF}-D 'N=4'\r\nmain.c @more"),
        ("more", "\"a b.s\"\r\n"),
    ]);
    assert_eq!(folder.output("sd8516 cc @args; sd8516 run --headless a.out"), "8\n");
    folder.refuses("echo @loop >loop; sd8516 cc @loop", &["without end"]);
}

#[test]
fn a_makefile_builds_with_archives_and_rebuilds_after_a_header_changes() {
    let makefile = "CFLAGS = -O2 -Wall -MMD -include n.h\n\
        app: main.o libtwice.a\n\t$(CC) -L. -ltwice main.o -o $@\n\
        libtwice.a: twice.o\n\t$(AR) rc $@ $^\n\
        twice.o: twice.s\n\t$(CC) -c $<\n-include main.d\n";
    let folder = Folder::with(&[
        ("main.c", MAIN),
        ("twice.s", TWICE),
        ("n.h", "#define N 5"),
        ("Makefile", makefile),
    ]);
    let build = "make -s CC=sd8516-cc; sd8516 run --headless app";
    assert_eq!(folder.output(build), "10\n");
    assert_eq!(
        folder.output(&format!("touch -t 200001010000 *.*; echo '#define N 6' >n.h; {build}")),
        "12\n"
    );
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let folder = Folder::with(&[
        ("main.c", "#include \"n.h\"\nint main(void) { return N; }"),
        ("n.h", "#define N 0"),
        ("other.c", "int i;"),
    ]);
    folder.refuses("sd8516 cc main.c -o ./main.c", &["it is also an input"]);
    folder.refuses("ln -s n.h link; sd8516 cc -E main.c -o link", &["it is also an input"]);
    folder.refuses("sd8516 cc -o other.c main.c", &["it holds source code"]);
    folder.refuses("sd8516 cc -S -o other.c main.c", &["it holds source code"]);
    folder.refuses("echo NOP > x.inc; sd8516 cc -o x.inc main.c", &["it holds source code"]);
    folder
        .refuses("echo old >out; sd8516 cc -DN main.c absent.c -o out", &["cannot read absent.c"]);
    assert_eq!(folder.output("cat n.h other.c out"), "#define N 0int i;old\n");
}

#[test]
fn mistakes_on_the_command_line() {
    let folder = project();
    let cases = [
        ("cc", "no input files"),
        ("cc main.c -emit-lvm", "did you mean '-emit-llvm'?"),
        ("cc main.c -o", "'-o' needs a value"),
        ("llc -mtriple=riscv32", "'-mtriple' takes sd8516, not 'riscv32'"),
        ("cc -c main.c twice.s -o both.o", "-o names one file"),
        ("cc twice.s -lnone", "cannot find the library 'none'"),
        ("cc twice.s -o no/such/folder", "cannot write no/such/folder"),
        ("cc twice.s -o /dev/full", "cannot write /dev/full"),
        ("ld bin/sd8516", "bin/sd8516: "),
        ("objdump", "required"),
        ("frobnicate", "unknown command"),
    ];
    for (arguments, message) in cases {
        folder.refuses(&format!("sd8516 {arguments}"), &[message]);
    }
}

#[test]
fn the_macros_can_be_listed_and_read_back() {
    let folder = Folder::with(&[(
        "m.c",
        "#define F(a, rest...) a+ rest\n#define G(...)\n#define H\n#undef H\nint i;",
    )]);
    let listed = folder.output("sd8516 cc -E -dM -DN=2 m.c | tee m.h; sd8516 cc -c m.h");
    assert!(
        listed.starts_with("#define F(a,rest...) a+ rest\n#define G(...) \n#define N 2\n"),
        "{listed}"
    );
    assert!(listed.contains("#define __SD8516__ 1\n") && !listed.contains("int i;"));
}

#[test]
fn the_linker_defines_symbols_and_the_assembler_constants() {
    let folder = Folder::with(&[
        (
            "m.c",
            "extern char base[]; int other(void), more(void); int real(void) { return 4; }\n\
                 char table[] = { 7, 8, 9 }; extern char last;\n\
                 int main(void) { return last != 9 || (long)base != 0x31000 || other() != 4 || more() != 5; }",
        ),
        ("more.s", "more: LDA #FIVE\n RET"),
    ]);
    let flags = "-Wl,--defsym=base=0x30000+8K-4096 -Wl,--defsym=last=table+2 -Wl,--defsym,other=real -Wa,--defsym,FIVE=5";
    folder.output(&format!("sd8516 run --headless m.c more.s {flags}"));
    folder.output(&format!(
        "sd8516 cc -### -O0 m.c more.s {flags} 2>&1 | sh -e; sd8516 run --headless a.out"
    ));
    folder.refuses("sd8516 cc m.c -Wl,--defsym=other=absent", &["undefined symbol 'absent'"]);
    folder.refuses("sd8516 ld m.c --defsym base=1+", &["NAME=VALUE"]);
    folder.refuses("sd8516 cc m.c -Wl,--defsym=last=table+1M", &["outside the section"]);
}

#[test]
fn bash_completes_every_command_and_the_compilers_flags() {
    let folder = project();
    let complete = |line: &str| {
        let script = format!(
            "source <(sd8516 completions bash); COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _sd8516 sd8516 \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo ${{COMPREPLY[*]}}"
        );
        folder.output(&format!("bash -c '{script}'"))
    };
    let (help, offered) = (folder.output("sd8516 --help"), complete("sd8516 \"\""));
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for name in commands.map_while(|line| line.split_whitespace().next()) {
        assert!(offered.split_whitespace().any(|word| word == name), "{name} in {offered}");
    }
    assert_eq!(complete("sd8516 cc -emit"), "-emit-llvm\n");
    assert_eq!(complete("sd8516 run -emit"), "\n");
    assert_eq!(complete("sd8516 run -Wno-sha"), "-Wno-shadow\n");
    assert_eq!(complete("sd8516 run --engine in"), "interp\n");
}
