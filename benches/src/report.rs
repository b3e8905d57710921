//! The tables, in Markdown.

use crate::measure::Program;
use crate::tools::Compiler::{self, Clang, Ours};
use crate::tools::Runner::{self, Icount, Interp, Jit, Qemu};

/// A heading, the decimal places to show, and the figure.
type Column = (&'static str, usize, fn(&Program) -> Option<f64>);

const MILLION: f64 = 1e6;

const TIMES: &[Column] = &[
    ("jit, s", 3, |p| time(p, Jit)),
    ("qemu, s", 3, |p| time(p, Qemu)),
    ("icount, s", 3, |p| time(p, Icount)),
    ("interp, s", 3, |p| time(p, Interp)),
    ("qemu / jit", 2, |p| Some(time(p, Qemu)? / time(p, Jit)?)),
    ("icount / jit", 2, |p| Some(time(p, Icount)? / time(p, Jit)?)),
    ("interp / jit", 2, |p| Some(time(p, Interp)? / time(p, Jit)?)),
];

const RATES: &[Column] = &[
    ("jit", 0, |p| rate(p, Jit)),
    ("qemu", 0, |p| rate(p, Qemu)),
    ("icount", 0, |p| rate(p, Icount)),
    ("interp", 0, |p| rate(p, Interp)),
    ("interp / icount", 2, |p| Some(rate(p, Interp)? / rate(p, Icount)?)),
];

const COUNTS: &[Column] = &[
    ("ours, millions", 1, |p| Some(p.instructions? / MILLION)),
    ("rv32im, millions", 1, |p| Some(p.riscv_instructions? / MILLION)),
    ("ours / rv32im", 2, |p| Some(p.instructions? / p.riscv_instructions?)),
    ("our cycles, millions", 1, |p| Some(p.cycles? / MILLION)),
    ("cycles an instruction", 2, |p| Some(p.cycles? / p.instructions?)),
];

const COMPILERS: &[Column] = &[
    ("ours, bytes", 0, |p| bytes(p, Ours)),
    ("clang, bytes", 0, |p| bytes(p, Clang)),
    ("ours / clang", 2, |p| Some(bytes(p, Ours)? / bytes(p, Clang)?)),
    ("ours, ms", 1, |p| milliseconds(p, Ours)),
    ("clang, ms", 1, |p| milliseconds(p, Clang)),
    ("clang / ours", 2, |p| Some(milliseconds(p, Clang)? / milliseconds(p, Ours)?)),
    ("our link, ms", 1, |p| Some(p.link_seconds? * 1e3)),
    ("clang / ours and link", 2, |p| {
        Some(milliseconds(p, Clang)? / (milliseconds(p, Ours)? + p.link_seconds? * 1e3))
    }),
];

fn time(program: &Program, runner: Runner) -> Option<f64> {
    program.run_seconds[runner as usize]
}

fn rate(program: &Program, runner: Runner) -> Option<f64> {
    let is_ours = matches!(runner, Jit | Interp);
    let instructions = if is_ours { program.instructions } else { program.riscv_instructions };
    Some(instructions? / time(program, runner)? / MILLION)
}

fn bytes(program: &Program, compiler: Compiler) -> Option<f64> {
    program.bytes[compiler as usize]
}

fn milliseconds(program: &Program, compiler: Compiler) -> Option<f64> {
    Some(program.compile_seconds[compiler as usize]? * 1e3)
}

pub fn tables(programs: &[Program]) -> String {
    let tables = [
        ("Time of the whole process. Ours includes compiling; QEMU's does not", TIMES),
        ("Million guest instructions a second", RATES),
        ("Instructions executed, against gcc -O2", COUNTS),
        (
            "Code and constants at -Os, and time to compile at -O2, against clang for the msp430",
            COMPILERS,
        ),
    ];
    tables.map(|(title, columns)| format!("{title}:\n\n{}", table(programs, columns))).join("\n")
}

fn table(programs: &[Program], columns: &[Column]) -> String {
    let names = programs.iter().map(|program| program.name.clone());
    let mut cells: Vec<Vec<String>> = vec![
        ["program".into()].into_iter().chain(names).chain(["geometric mean".into()]).collect(),
    ];
    for &(heading, places, figure) in columns {
        let figures: Vec<_> = programs.iter().map(figure).collect();
        let shown = figures.iter().copied().chain([geometric_mean(&figures)]);
        let texts =
            shown.map(|figure| figure.map_or("-".into(), |figure| format!("{figure:.places$}")));
        cells.push([heading.into()].into_iter().chain(texts).collect());
    }

    let widths: Vec<_> =
        cells.iter().map(|column| column.iter().map(String::len).max().unwrap_or(0)).collect();
    let line = |cell: &dyn Fn(usize, usize) -> String| {
        let cells: Vec<_> =
            widths.iter().enumerate().map(|(column, &width)| cell(column, width)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let row = |row: usize| line(&|column, width| format!("{:>width$}", cells[column][row]));
    row(0)
        + &line(&|_, width| format!("{:->width$}", ":"))
        + &(1..cells[0].len()).map(row).collect::<String>()
}

fn geometric_mean(figures: &[Option<f64>]) -> Option<f64> {
    let logarithms: Vec<f64> = figures.iter().flatten().map(|figure| figure.ln()).collect();
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}
