//! `--check`: finds memory errors and undefined behaviour while a program runs.
//!
//! ```text
//! cfront: arithmetic and indexes -> instrument -> the optimiser -> finish -> the run-time library -> Finding
//! ```
//!
//! Each byte of the program's memory has a shadow byte in the upper half of RAM, which says whether it may be used
//! and which of its bits were never written. [`instrument`] puts a call before each access as the source has it, and
//! the optimiser cannot remove those. [`finish`] then skips each call whose shadow is zero, and puts margins round
//! what is left on the stack. The library, in `runtime/check`, keeps the shadow and fills in a report.

mod accesses;
mod fast_paths;
mod finding;
mod frames;
mod layout;
mod objects;
mod routines;

pub use finding::{Finding, History};
pub use layout::c_header;
pub use routines::{Routine, Routines, is_internal};

use sd8516_ir::{Attributes, Definition, Function, Linkage, Module, Symbol};
use sd8516_object::CHECK_SYMBOL;

/// Passes that would take a call, or its line, out of a report.
pub const HARMFUL_PASSES: [&str; 3] = ["library", "heads", "tail-calls"];

/// Adds the checks of memory to a module that has not been optimised.
pub fn instrument(module: &mut Module) {
    each_function(module, accesses::instrument);
    let report = Definition::Variable(Default::default());
    module.add(Symbol { used: true, ..Symbol::new(CHECK_SYMBOL, Linkage::External, report) });
}

pub fn is_instrumented(module: &Module) -> bool {
    module.find(CHECK_SYMBOL).is_some_and(|id| module[id].used)
}

/// Completes an instrumented module, after the last optimisation.
pub fn finish(module: &mut Module) {
    if is_instrumented(module) {
        each_function(module, |function, module, routines| {
            // The margins are no part of an object, so its size is taken first.
            fast_paths::add(function, module, routines);
            frames::guard(function, module, routines);
        });
    }
}

fn each_function(module: &mut Module, edit: impl Fn(&mut Function, &mut Module, &mut Routines)) {
    let mut routines = Routines::of(module);
    // A check is an effect, whatever the source has promised.
    for function in module.symbols.iter_mut().filter_map(Symbol::function_mut) {
        function.attributes -= Attributes::NO_WRITES | Attributes::NO_READS;
    }
    let bodies = module.bodies().filter(|(_, body)| !body.attributes.contains(Attributes::NAKED));
    for id in bodies.map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(mut function) = module[id].function_mut().map(std::mem::take) else { continue };
        edit(&mut function, module, &mut routines);
        module[id].definition = Definition::Function(Box::new(function));
    }
}
