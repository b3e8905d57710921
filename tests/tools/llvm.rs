//! Programs that go through LLVM's tools on their way to the machine.

use crate::{Folder, is_missing};

#[test]
fn dwarfdump_accepts_programs_and_objects() {
    if is_missing("llvm-dwarfdump-19") {
        return;
    }
    let folder = Folder::with(&[
        ("types.c", include_str!("../../toolchain/inspect/tests/programs/types.c")),
        ("calls.c", include_str!("../../toolchain/inspect/tests/programs/calls.c")),
    ]);
    for flags in ["", "-g -O0", "-g -O2", "-g -Os -c"] {
        for source in ["types.c", "calls.c"] {
            let verdict = folder.output(&format!(
                "sd8516 cc -w {flags} {source} -o out; llvm-dwarfdump-19 --verify out 2>&1"
            ));
            assert!(verdict.ends_with("No errors.\n"), "{flags} {source}\n{verdict}");
        }
    }
}

const SHAPES: &str = "shapes by area
disc, 6 wide: 28
box, 16 wide: 256
disc, 200 wide: 31415
box, 320 wide: 128000
done
";

#[test]
fn the_cpp_example_runs() {
    if is_missing("clang++-19") {
        return;
    }
    let folder = Folder::with(&[("shapes.cpp", include_str!("../../examples/shapes.cpp"))]);
    for level in ["-O0", "-O2 -g"] {
        folder.output(&format!(
            "clang++-19 --target=riscv32 -std=c++20 {level} -ffreestanding -fno-exceptions -fno-rtti \
             -fno-threadsafe-statics -fno-use-cxa-atexit -S -emit-llvm shapes.cpp"
        ));
        assert_eq!(folder.output("sd8516 run --headless -fverify shapes.ll"), SHAPES);
        assert_eq!(folder.output("sd8516 llc shapes.ll; sd8516 run --headless shapes.s"), SHAPES);
    }
}

#[test]
fn llvm_optimises_our_ir() {
    if is_missing("opt-19") {
        return;
    }
    let program = r#"
        #include <stdio.h>
        struct pair { char tag; long value; };
        static struct pair make(int n) { return (struct pair){'a' + n % 26, 1000L * n}; }
        unsigned char bytes[256];
        int main(int count, char **arguments) {
            unsigned sum = 0;
            for (int i = 0; i < 256; i++) bytes[i] = i * count;
            for (int i = 0; i < 256; i++) sum += bytes[i];
            struct pair pair = make(sum % 1000);
            printf("%u %c %ld %.1f\n", sum, pair.tag, pair.value, sum / 4.0);
        }
    "#;
    let folder = Folder::with(&[("main.c", program)]);
    for level in ["-O0", "-O2"] {
        folder.output(&format!(
            "sd8516 cc {level} -S -emit-llvm main.c -o - | opt-19 -O2 -S | sd8516 llc >main.s"
        ));
        assert_eq!(folder.output("sd8516 run --headless main.s"), "32640 q 640000 8160.0\n");
    }
}

#[test]
fn no_builtin_keeps_library_calls() {
    let folder =
        Folder::with(&[("main.c", "#include <stdio.h>\nint main(void) { printf(\"hi\\n\"); }")]);
    assert!(!folder.output("sd8516 cc -S main.c -o -").contains("printf"));
    assert!(folder.output("sd8516 cc -fno-builtin -S main.c -o -").contains("printf"));
}
