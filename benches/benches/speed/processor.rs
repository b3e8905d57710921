//! Guest instructions a second, on both engines.

use std::time::Instant;

use criterion::{BenchmarkGroup, Criterion, Throughput, measurement::WallTime};
use sd8516_machine::{Config, EngineKind};

use crate::{Running, programs};

/// The body of a loop for each class. XY and IJ point at spare memory.
const CLASSES: [(&str, &str); 11] = [
    ("arithmetic-8", "ADD AL, BL\n XOR BH, AL\n SUB CL, BH\n INC BL"),
    ("arithmetic-16", "ADD A, B\n XOR C, A\n SUB B, C\n OR B, #1"),
    ("arithmetic-32", "ADD AB, CD\n ADC KT, AB\n XOR CD, KT\n INC CD"),
    ("shifts", "ROL AB, #5\n SHR CD, #1\n XOR CD, AB\n SHL AB, C\n INC AB"),
    ("multiply", "MUL AB, CD\n ADD AB, #7\n MULH KT, AB\n ADD CD, #3"),
    ("divide", "ADD AB, #30001\n MOV CD, AB\n OR KT, #3\n DIV CD, KT\n ADD KT, CD"),
    ("loads", "LDA [XY + C*2]\n ADD C, A\n INC C\n LDKT [IJ + 8]\n ADD EF, KT"),
    ("stores", "STA [XY + A*2]\n INC A\n STCD [IJ + 8]\n STAL [IJ]"),
    ("branches", "INC A\n TEST A, #2\n JZ 1f\n INC B\n1: CMP A, B\n JB 2f\n INC C\n2:"),
    ("calls", "PUSH AB\n CALL leaf\n POP CD"),
    ("blocks", "MEMCOPY XY, IJ, #32\n MEMFILL IJ, AL, #16\n INC A"),
];

/// An iteration of a benchmark. A run stops only between frames, so times are scaled to this.
const INSTRUCTIONS: u64 = 1_000_000;

fn on_both_engines(group: &mut BenchmarkGroup<'_, WallTime>, name: &str, file: &str, source: &str) {
    group.throughput(Throughput::Elements(INSTRUCTIONS));
    for (engine_name, engine) in [("jit", EngineKind::Jit), ("interp", EngineKind::Interp)] {
        let config = Config { engine, clock: 60_000_000, ..Config::default() };
        let mut running = None;
        group.bench_function(format!("{name}/{engine_name}"), |bencher| {
            let running = running.get_or_insert_with(|| Running::new(&config, file, source));
            bencher.iter_custom(|iterations| {
                let (first, start) = (running.0.cpu().instructions, Instant::now());
                let wanted = iterations * INSTRUCTIONS;
                while running.0.cpu().instructions - first < wanted {
                    running.frame(false);
                }
                start
                    .elapsed()
                    .mul_f64(wanted as f64 / (running.0.cpu().instructions - first) as f64)
            });
        });
    }
}

pub fn instruction_classes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("instructions");
    for (name, body) in CLASSES {
        let source = format!(
            ".address $C000\n MOV XY, #$40000\n MOV IJ, #$80000\n\
             again:\n.rept 8\n{body}\n.endr\n JMP again\nleaf: INC AB\n RET\n"
        );
        on_both_engines(&mut group, name, "class.sda", &source);
    }
}

pub fn compiled_c(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compiled");
    for (name, source) in programs() {
        let endless =
            format!("#include \"bench.h\"\n#undef ROUNDS\n#define ROUNDS(full) 1 || 1\n{source}");
        on_both_engines(&mut group, name, "program.c", &endless);
    }
}
