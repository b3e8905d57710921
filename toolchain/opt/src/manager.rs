//! Runs lists of passes, with the dumps and checks that the options ask for.

use std::cell::Cell;

use sd8516_ir::{Attributes, Function, Module, SymbolId, Table, llvm, verify, verify_function};

use crate::analysis::calls::CallGraph;
use crate::analysis::globals::{self, Usage};
use crate::{Level, Options, pipeline};

pub type FunctionPass = fn(&mut Function, &Context) -> bool;
pub type ModulePass = fn(&mut Module, &Options, &mut Untidy) -> bool;

#[derive(Clone, Copy)]
pub enum Step {
    Function(&'static str, FunctionPass),
    Module(&'static str, ModulePass),
    /// Takes each function through all the steps, callees before their callers.
    EachFunction(&'static [Step]),
    /// The same, for the functions that a module pass has changed, or that the first step changes.
    Revisit(&'static [Step]),
    /// Cleans up, if anything changed since the last time.
    Tidy,
}

/// What a function pass knows of the rest of the module. There, its own function has no body.
pub struct Context<'a> {
    pub module: &'a Module,
    pub id: SymbolId,
    pub level: Level,
    pub facts: &'a Facts,
}

/// Gathered before each round over the functions.
pub struct Facts {
    pub calls: CallGraph,
    pub usage: Table<SymbolId, Usage>,
    pub has_interrupts: bool,
    /// How many more instructions inlining may copy.
    pub inlining_budget: Cell<usize>,
}

/// Which functions have changed since they were last tidied, by name: symbols get renumbered.
#[derive(Default)]
pub struct Untidy {
    tidy: rustc_hash::FxHashSet<String>,
}

impl Untidy {
    pub fn mark(&mut self, name: &str) {
        self.tidy.remove(name);
    }
}

pub fn run(
    module: &mut Module,
    options: &Options,
    steps: &[Step],
    is_tidy: bool,
) -> Result<String, String> {
    for name in options.disabled.iter().chain(&options.dump_after).filter(|name| *name != "all") {
        pipeline::step_named(name)?;
    }
    let mut manager = Manager { options, dumps: String::new(), untidy: Untidy::default() };
    if is_tidy {
        manager.untidy.tidy.extend(module.bodies().map(|(id, _)| module[id].name.clone()));
    }
    for step in steps {
        match *step {
            Step::Module(name, pass) => manager.module_pass(module, name, pass)?,
            Step::EachFunction(inner) => manager.each_function(module, inner, &[])?,
            Step::Revisit(inner) => manager.each_function(module, &inner[..1], &inner[1..])?,
            Step::Function(..) | Step::Tidy => manager.each_function(module, &[*step], &[])?,
        }
    }
    Ok(manager.dumps)
}

struct Manager<'a> {
    options: &'a Options,
    dumps: String,
    untidy: Untidy,
}

/// Tidying stops after this many rounds, even if more would help.
const TIDY_ROUNDS: usize = 4;

fn is_listed(list: &[String], name: &str) -> bool {
    list.iter().any(|listed| listed == name || listed == "all")
}

impl Manager<'_> {
    fn module_pass(
        &mut self,
        module: &mut Module,
        name: &str,
        pass: ModulePass,
    ) -> Result<(), String> {
        if is_listed(&self.options.disabled, name) || !pass(module, self.options, &mut self.untidy)
        {
            return Ok(());
        }
        if is_listed(&self.options.dump_after, name) {
            self.dumps += &format!("; after {name}\n{}\n", llvm::print(module));
        }
        if self.options.verify {
            verify(module).map_err(|fault| format!("after pass '{name}': {fault}"))
        } else {
            Ok(())
        }
    }

    /// `if_untidy` follows `steps` for each function that they leave untidy.
    fn each_function(
        &mut self,
        module: &mut Module,
        steps: &[Step],
        if_untidy: &[Step],
    ) -> Result<(), String> {
        let size: usize = module.bodies().map(|(_, function)| function.values.len()).sum();
        let facts = Facts {
            calls: CallGraph::new(module),
            usage: globals::usage(module),
            has_interrupts: module
                .bodies()
                .any(|(_, function)| function.attributes.contains(Attributes::INTERRUPT)),
            inlining_budget: Cell::new(20_000 + 8 * size),
        };
        for &id in &facts.calls.bottom_up {
            let Some(mut function) = module[id].function_mut().map(std::mem::take) else {
                continue;
            };
            let context = Context { module, id, level: self.options.level, facts: &facts };
            let mut is_tidy = self.untidy.tidy.contains(&module[id].name);
            let outcome =
                self.steps(&mut function, &context, steps, &mut is_tidy).and_then(|changed| {
                    Ok(self.steps(
                        &mut function,
                        &context,
                        if is_tidy { &[] } else { if_untidy },
                        &mut is_tidy,
                    )? || changed)
                });
            if outcome == Ok(true) {
                function.compact();
            }
            module[id]
                .function_mut()
                .into_iter()
                .for_each(|place| *place = std::mem::take(&mut function));
            outcome?;
            match is_tidy {
                true => _ = self.untidy.tidy.insert(module[id].name.clone()),
                false => self.untidy.mark(&module[id].name),
            }
        }
        Ok(())
    }

    fn steps(
        &mut self,
        function: &mut Function,
        context: &Context,
        steps: &[Step],
        is_tidy: &mut bool,
    ) -> Result<bool, String> {
        let mut changed = false;
        for &step in steps {
            if let Step::Function(name, pass) = step {
                if self.function_pass(function, context, name, pass)? {
                    (changed, *is_tidy) = (true, false);
                }
            } else if !std::mem::replace(is_tidy, true) {
                for _ in 0..TIDY_ROUNDS {
                    let shape = |function: &Function| {
                        (
                            function.blocks.len(),
                            function
                                .blocks
                                .ids()
                                .map(|block| function.phis(block).len())
                                .sum::<usize>(),
                        )
                    };
                    let before = shape(function);
                    changed |= self.steps(function, context, pipeline::TIDY, &mut false)?;
                    if shape(function) == before {
                        break;
                    }
                }
            }
        }
        Ok(changed)
    }

    fn function_pass(
        &mut self,
        function: &mut Function,
        context: &Context,
        name: &str,
        pass: FunctionPass,
    ) -> Result<bool, String> {
        if is_listed(&self.options.disabled, name) || !pass(function, context) {
            return Ok(false);
        }
        let symbol = &context.module[context.id];
        if is_listed(&self.options.dump_after, name) {
            let mut copy = symbol.clone();
            copy.function_mut().into_iter().for_each(|place| *place = function.clone());
            self.dumps += &format!("; after {name}{}\n", llvm::print_symbol(context.module, &copy));
        }
        if self.options.verify {
            verify_function(function).map_err(|fault| {
                format!("after pass '{name}': invalid IR in '{}': {fault}", symbol.name)
            })?;
        }
        Ok(true)
    }
}
