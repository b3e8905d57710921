//! The assembler, the compiler and the linker.

use criterion::{BatchSize, Criterion, Throughput};

use crate::{compile, link, options, programs};

const HELLO: &str = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", 8516); }\n";

fn lines_of(source: &str) -> u64 {
    source.lines().count() as u64
}

/// Lines a second.
pub fn assembler(criterion: &mut Criterion) {
    let routine = |number: u32| {
        format!(
            "routine{number}: ; adds up a table\n LDXY @table{number}\n LDA #0\n LDC #8\n\
             .next: LDB [XY+]\n ADD A, B\n DEC C\n JNZ .next\n JMP routine{}\n\
             table{number}: .word 1, 2, 3, 4, 5, 6, 7, {number} * 2\n",
            number * 7 % 1000
        )
    };
    let (source, options) = ((0..1000).map(routine).collect::<String>(), options(&[]));
    let mut group = criterion.benchmark_group("assembler");
    group.throughput(Throughput::Elements(lines_of(&source)));
    group.bench_function("routines", |bencher| {
        bencher.iter(|| compile(&options, "routines.sda", &source))
    });
}

/// Lines a second, headers aside, over all of `programs/`.
pub fn compiler(criterion: &mut Criterion) {
    let programs = programs();
    let mut group = criterion.benchmark_group("compiler");
    group.throughput(Throughput::Elements(
        programs.iter().map(|(_, source)| lines_of(source)).sum(),
    ));
    for level in ["-O0", "-O2", "-Os"] {
        let options = options(&[level]);
        group.bench_function(&level[1..], |bencher| {
            bencher.iter(|| {
                programs.iter().for_each(|(_, source)| drop(compile(&options, "program.c", source)))
            });
        });
    }
}

/// A small program and what it needs of the library, as it is and optimised again as a whole.
pub fn linker(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("linker");
    for (name, flag) in [("objects", "-fno-lto"), ("whole program", "-flto")] {
        let options = options(&[flag]);
        let object = compile(&options, "hello.c", HELLO);
        group.bench_function(name, |bencher| {
            bencher.iter_batched(
                || object.clone(),
                |object| link(&options, object),
                BatchSize::SmallInput,
            );
        });
    }
}
