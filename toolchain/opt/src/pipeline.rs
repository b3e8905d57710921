//! Every pass, in the order in which it runs.

use crate::manager::Step;
use crate::{late, loops, program, scalar, simplify};
use Step::{EachFunction, Function, Module, Revisit, Tidy};

const PRUNE: Step = Module("prune", program::prune::run);
const GLOBALS: Step = Module("globals", program::globals::run);
const ARGUMENTS: Step = Module("arguments", program::arguments::run);
const INLINE: Step = Function("inline", program::inline::run);
const PROMOTE: Step = Function("promote", scalar::promote::run);
const FORWARD: Step = Function("forward", scalar::forward::run);
const THREAD: Step = Function("thread", scalar::thread::run);
const BRANCHES: Step = Function("branches", scalar::branches::run);
const LIBRARY: Step = Module("library", program::library::run);
const COPIES: Step = Function("copies", scalar::copies::run);
const HOIST: Step = Function("hoist", loops::hoist::run);
const DEAD_CODE: Step = Function("dead-code", scalar::dead_code::run);
const CFG: Step = Function("cfg", scalar::cfg::run);

/// What [`Step::Tidy`] repeats while it keeps removing branches.
pub const TIDY: &[Step] = &[Function("simplify", simplify::run), DEAD_CODE, CFG];

pub const UNOPTIMISED: &[Step] = &[EachFunction(&[INLINE]), PRUNE];

/// The main work on a function.
const OPTIMISE: &[Step] = &[
    INLINE,
    Tidy,
    COPIES,
    PROMOTE,
    THREAD,
    Function("tail-recursion", scalar::tail_calls::remove_recursion),
    FORWARD,
    Tidy,
    BRANCHES,
    Tidy,
    Function("rotate", loops::rotate::run),
    Tidy,
    HOIST,
    Function("unswitch", loops::unswitch::run),
    Tidy,
    Function("idioms", loops::idioms::run),
    Function("unroll-fully", loops::unroll::fully),
    Function("loop-scalars", loops::scalars::run),
    Tidy,
    PROMOTE,
    THREAD,
    FORWARD,
    COPIES,
    Tidy,
    Function("dead-stores", scalar::dead_stores::run),
    Function("wide-loads", scalar::wide_loads::run),
    Function("heads", scalar::heads::run),
    BRANCHES,
    Tidy,
    Function("effects", program::effects::run),
];

/// What comes before [`IMPROVE`], for IR from the front end and for IR that has been through it before.
pub const PREPARE: &[Step] = &[PRUNE, EachFunction(&[PROMOTE, Tidy])];
pub const PREPARE_AGAIN: &[Step] = &[PRUNE];

pub const IMPROVE: &[Step] = &[
    LIBRARY,
    GLOBALS,
    Module("callbacks", program::callbacks::run),
    ARGUMENTS,
    // Again, for literals that have just reached their functions.
    LIBRARY,
    EachFunction(OPTIMISE),
    PRUNE,
    LIBRARY,
    GLOBALS,
    Module("structs", program::structs::run),
    ARGUMENTS,
    Revisit(OPTIMISE),
    Module("tables", program::tables::run),
    EachFunction(&[Tidy]),
    Module("merge-constants", program::merge::run),
    PRUNE,
];

pub const FINISH: &[Step] = &[
    Module("drop-borrowed", program::prune::drop_borrowed_bodies),
    EachFunction(&[
        Function("resize-counters", loops::counters::resize),
        Tidy,
        HOIST,
        Function("reduce", loops::reduce::run),
        Tidy,
        Function("count-down", loops::counters::count_down),
        Function("remainders", late::remainders::run),
        Function("indices", late::indices::run),
        Tidy,
        Function("unroll", loops::unroll::partly),
        Tidy,
        Function("sink", late::sink::run),
        CFG,
        Function("tail-calls", scalar::tail_calls::mark),
    ]),
    Module("order", program::prune::order_by_calls),
];

fn passes() -> impl Iterator<Item = (&'static str, Step)> {
    let steps = [TIDY, PREPARE, IMPROVE, FINISH].into_iter().flatten();
    steps
        .flat_map(
            |step| if let EachFunction(inner) = step { inner } else { std::slice::from_ref(step) },
        )
        .filter_map(|&step| match step {
            Function(name, _) | Module(name, _) => Some((name, step)),
            EachFunction(_) | Revisit(_) | Tidy => None,
        })
}

/// The name of each pass, once.
pub fn pass_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    for (name, _) in passes() {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

pub fn step_named(name: &str) -> Result<Step, String> {
    let found = passes().find(|pass| pass.0 == name).map(|pass| pass.1);
    found.ok_or_else(|| {
        format!("no pass is named '{name}'; the passes are {}", pass_names().join(", "))
    })
}
