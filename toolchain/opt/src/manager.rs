//! Runs lists of passes, with the dumps and checks that the options ask for.

use std::cell::Cell;
use std::sync::OnceLock;

use sd8516_ir::bottom_up::{self, Earlier};
use sd8516_ir::{
    Attributes, Call, Function, Module, SymbolId, Table, llvm, verify, verify_function,
};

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

/// What a function pass knows of the rest of the module.
pub struct Context<'a> {
    /// Its functions are as they were before this round. See [`Context::function`].
    pub module: &'a Module,
    pub id: SymbolId,
    pub level: Level,
    pub facts: &'a Facts,
    /// What inlining has copied to make this function, in this round.
    pub values_copied: Cell<usize>,
    earlier: Earlier<'a, Result<Visited, String>>,
}

impl<'a> Context<'a> {
    /// Another function, after its turn in this round if that comes first.
    pub fn function(&self, id: SymbolId) -> Option<&'a Function> {
        let before = || self.module[id].function().filter(|_| id != self.id);
        self.visited(id).and_then(|visited| visited.function.as_ref()).or_else(before)
    }

    pub fn escapes(&self, id: SymbolId) -> bool {
        self.facts.usage.get_or_init(|| globals::usage(self.module))[id].escapes
    }

    pub fn values_copied_into(&self, id: SymbolId) -> usize {
        self.visited(id).map_or(0, |visited| visited.values_copied)
    }

    /// What is known of the function that a call reaches.
    pub fn callee_attributes(&self, function: &Function, call: &Call) -> Attributes {
        let callee = function.as_symbol(call.callee).and_then(|id| self.function(id));
        callee.map_or(Attributes::empty(), |callee| callee.attributes)
    }

    fn visited(&self, id: SymbolId) -> Option<&'a Visited> {
        self.earlier.get(id)?.as_ref().ok()
    }
}

/// Gathered before each round over the functions.
pub struct Facts {
    pub calls: CallGraph,
    /// Few rounds need it.
    usage: OnceLock<Table<SymbolId, Usage>>,
    pub has_interrupts: bool,
}

/// What one round has made of a function.
struct Visited {
    /// `None` if there was nothing to do.
    function: Option<Function>,
    is_tidy: bool,
    values_copied: usize,
    dumps: String,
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
        let only_tidies = steps.iter().all(|step| matches!(step, Step::Tidy));
        let was_tidy = |id: SymbolId| self.untidy.tidy.contains(&module[id].name);
        if only_tidies && module.bodies().all(|(id, _)| was_tidy(id)) {
            return Ok(());
        }
        let facts = Facts {
            calls: CallGraph::new(module),
            usage: OnceLock::new(),
            has_interrupts: module
                .bodies()
                .any(|(_, function)| function.attributes.contains(Attributes::INTERRUPT)),
        };
        let (functions, level) = (&facts.calls.bottom_up, self.options.level);
        let callees = |id| &facts.calls.callees[id][..];
        let visits = bottom_up::map(module, functions, callees, |id, earlier| {
            let values_copied = Cell::new(0);
            let context = Context { module, id, level, facts: &facts, values_copied, earlier };
            let mut visit = Visit { options: self.options, context, dumps: String::new() };
            let mut is_tidy = was_tidy(id);
            // Other threads may be reading the original.
            let mut function = module[id].function().filter(|_| !(is_tidy && only_tidies)).cloned();
            if let Some(function) = &mut function {
                let mut changed = visit.steps(function, steps, &mut is_tidy)?;
                if !is_tidy {
                    changed |= visit.steps(function, if_untidy, &mut is_tidy)?;
                }
                if changed {
                    function.compact();
                }
            }
            let values_copied = visit.context.values_copied.get();
            Ok(Visited { function, is_tidy, values_copied, dumps: visit.dumps })
        });
        for (&id, visited) in functions.iter().zip(visits) {
            let Visited { function, is_tidy, dumps, .. } = visited?;
            if let (Some(place), Some(function)) = (module[id].function_mut(), function) {
                *place = function;
            }
            self.dumps += &dumps;
            match is_tidy {
                true => _ = self.untidy.tidy.insert(module[id].name.clone()),
                false => self.untidy.mark(&module[id].name),
            }
        }
        Ok(())
    }
}

/// How many ways there are to branch off. Another round of tidying seldom finds anything unless one has gone.
fn choices(function: &Function) -> usize {
    function.blocks.iter().map(|block| block.terminator.successors().skip(1).count()).sum()
}

/// One function's turn in a round.
struct Visit<'a> {
    options: &'a Options,
    context: Context<'a>,
    dumps: String,
}

impl Visit<'_> {
    fn steps(
        &mut self,
        function: &mut Function,
        steps: &[Step],
        is_tidy: &mut bool,
    ) -> Result<bool, String> {
        let mut changed = false;
        for &step in steps {
            if let Step::Function(name, pass) = step {
                if self.function_pass(function, name, pass)? {
                    (changed, *is_tidy) = (true, false);
                }
            } else if !std::mem::replace(is_tidy, true) {
                for _ in 0..TIDY_ROUNDS {
                    let before = choices(function);
                    changed |= self.steps(function, pipeline::TIDY, &mut false)?;
                    if choices(function) == before {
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
        name: &str,
        pass: FunctionPass,
    ) -> Result<bool, String> {
        let context = &self.context;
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
