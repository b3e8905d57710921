//! The optimiser of sd8516.
//!
//! [`pipeline`] lists every pass in order. A pass is a function of one IR function or of the whole
//! module, and says whether it changed anything. Analyses are rebuilt by each pass that needs them,
//! so none can go stale, and every search has a budget, so time grows in step with size.

mod analysis;
mod edit;
mod late;
mod loops;
mod manager;
mod pipeline;
mod program;
mod scalar;
mod simplify;

use sd8516_ir::Module;

use manager::Step;
pub use pipeline::pass_names;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Only what the language needs: `always_inline`, and dropping unused private symbols.
    O0,
    /// Everything that makes code both faster and no larger, and loop rotation.
    O1,
    #[default]
    O2,
    Os,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// Names of passes to leave out.
    pub disabled: Vec<String>,
    /// Names of passes, or `all`, after which to print what changed.
    pub dump_after: Vec<String>,
    /// Check the IR after every pass.
    pub verify: bool,
}

/// Runs every pass: [`improve`], then [`finish`]. Returns the dumps that were asked for. Fails if an
/// option names no pass, or if `verify` finds a fault.
pub fn optimise(module: &mut Module, options: &Options) -> Result<String, String> {
    Ok(improve(module, options)? + &finish(module, options)?)
}

/// The same, for a module that was joined from others after [`improve`].
pub fn optimise_again(module: &mut Module, options: &Options) -> Result<String, String> {
    Ok(improve_after(pipeline::PREPARE_AGAIN, module, options)? + &finish(module, options)?)
}

/// The passes whose result is a good start for optimising again, as part of a whole program.
pub fn improve(module: &mut Module, options: &Options) -> Result<String, String> {
    improve_after(pipeline::PREPARE, module, options)
}

fn improve_after(first: &[Step], module: &mut Module, options: &Options) -> Result<String, String> {
    let steps = match options.level {
        Level::O0 => pipeline::UNOPTIMISED,
        _ => &[first, pipeline::IMPROVE].concat(),
    };
    manager::run(module, options, steps, false)
}

/// The passes that shape code for the machine. They run once, just before code generation.
pub fn finish(module: &mut Module, options: &Options) -> Result<String, String> {
    let steps = if options.level == Level::O0 { &[] } else { pipeline::FINISH };
    manager::run(module, options, steps, true)
}

/// Runs just the named passes, in the order given.
pub fn run_passes(
    module: &mut Module,
    options: &Options,
    names: &[&str],
) -> Result<String, String> {
    names
        .iter()
        .map(|name| manager::run(module, options, &[pipeline::step_named(name)?], false))
        .collect()
}
