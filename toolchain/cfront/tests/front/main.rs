//! The front end on its own. What compiled programs do is tested in the root package's `tests/c`.

mod files;
mod limits;
mod lowering;
mod messages;
mod preprocessor;

use sd8516_cfront::{Options, Output};
use sd8516_diagnostics::{FileId, SourceMap};
use sd8516_ir::Module;

/// A library small enough to show in full.
const HEADERS: [(&str, &str); 2] = [
    (
        "stdio.h",
        "int printf(const char *, ...) __attribute__((format(printf, 1, 2)));\nint scanf(const char *, ...) __attribute__((format(scanf, 1, 2)));\n",
    ),
    (
        "stdlib.h",
        "#define NULL ((void *)0)\ntypedef __SIZE_TYPE__ size_t;\nvoid *malloc(size_t);\n_Noreturn void abort(void);\n",
    ),
];

fn options(flags: &str) -> Options {
    let mut options =
        Options { system_headers: HEADERS.into(), line_markers: false, ..Options::default() };
    flags.split_whitespace().for_each(|flag| assert!(options.apply_flag(flag), "{flag}"));
    options
}

type Stage<T> = fn(&mut SourceMap, FileId, &Options) -> Output<T>;

fn run<T: Send>(
    stage: Stage<T>,
    name: &str,
    text: impl AsRef<[u8]>,
    options: &Options,
) -> (Output<T>, SourceMap) {
    let mut sources = SourceMap::new();
    let file = sources.add(name, text.as_ref().to_vec());
    let output = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sd8516_ir::bottom_up::STACK_BYTES);
        thread.spawn_scoped(scope, || stage(&mut sources, file, options)).unwrap().join().unwrap()
    });
    (output, sources)
}

/// The result, or the messages as the user sees them.
fn outcome<T>((output, sources): (Output<T>, SourceMap)) -> Result<T, String> {
    output.result.ok_or_else(|| {
        output.diagnostics.iter().map(|message| sources.render(message, false)).collect()
    })
}

fn compile(text: impl AsRef<[u8]>) -> Result<Module, String> {
    let module = outcome(run(sd8516_cfront::compile, "test.c", text, &options("")))?;
    sd8516_ir::verify(&module).unwrap();
    Ok(module)
}
