//! Specialises functions whose every call can be seen. A parameter that always gets the same constant
//! becomes that constant; it and any unused parameter are dropped, and so is a result that nobody uses.

use sd8516_ir::{
    Attributes, Extension, Function, Inst, Module, Passing, SymbolId, Table, Terminator, Type,
    Value,
};

use crate::Options;
use crate::analysis::calls::CallGraph;
use crate::manager::Untidy;

#[derive(Clone, PartialEq)]
enum Argument {
    /// Nothing is passed, or nothing that matters.
    Undefined,
    Constant(Inst),
    Varies,
}

#[derive(Clone)]
struct Plan {
    arguments: Vec<Argument>,
    drops_result: bool,
}

impl Plan {
    fn keep<T>(&self, items: &mut Vec<T>) {
        let mut arguments = self.arguments.iter();
        items.retain(|_| arguments.next() == Some(&Argument::Varies));
    }

    fn retype(&self, signature: &mut sd8516_ir::Signature) {
        self.keep(&mut signature.params);
        if self.drops_result {
            (signature.result, signature.result_extension) = (Type::Void, Extension::None);
        }
    }
}

pub fn run(module: &mut Module, _: &Options, untidy: &mut Untidy) -> bool {
    let plans = plan(module);
    if plans.iter().all(Option::is_none) {
        return false;
    }
    for id in module.symbols.ids() {
        let Some(function) = module[id].function_mut() else { continue };
        let mut changed = plans[id].as_ref().inspect(|plan| specialise(function, plan)).is_some();
        for value in function.insts().collect::<Vec<_>>() {
            let Inst::Call(call) = function.inst(value) else { continue };
            let Some(plan) =
                function.as_symbol(call.callee).and_then(|callee| plans[callee].as_ref())
            else {
                continue;
            };
            let node = &mut function.values[value];
            let Inst::Call(call) = &mut node.inst else { continue };
            let old_args = call.args.clone();
            plan.keep(&mut call.args);
            plan.retype(&mut call.signature);
            node.ty = call.signature.result;
            // Only a dropped argument that was computed leaves anything to clean up.
            let mut dropped = old_args
                .iter()
                .zip(&plan.arguments)
                .filter(|(_, argument)| **argument != Argument::Varies);
            changed |= dropped
                .any(|(&arg, _)| !matches!(function.inst(arg), Inst::Const(_) | Inst::Symbol(..)));
        }
        if changed {
            untidy.mark(&module[id].name);
        }
    }
    true
}

pub(super) fn may_change_signature(function: &Function) -> bool {
    let special = Attributes::NAKED | Attributes::INTERRUPT | Attributes::RETURNS_TWICE;
    function.signature.variadic.is_none() && !function.attributes.intersects(special)
}

fn plan(module: &Module) -> Table<SymbolId, Option<Plan>> {
    let graph = CallGraph::new(module);
    let mut plans: Table<SymbolId, Option<Plan>> = Table::filled(module.symbols.len(), None);
    for (id, function) in module.bodies().filter(|&(id, _)| !graph.is_exposed[id]) {
        let signature = &function.signature;
        if may_change_signature(function) {
            plans[id] = Some(Plan {
                arguments: vec![Argument::Undefined; signature.params.len()],
                drops_result: signature.result != Type::Void,
            });
        }
    }
    let mut unused = Vec::new();
    for (caller, function) in module.bodies().filter(|_| graph.is_exposed.contains(&false)) {
        let mut uses = function.use_counts();
        for value in function.insts() {
            let Inst::Call(call) = function.inst(value) else { continue };
            let Some((callee, defined)) =
                function.as_symbol(call.callee).and_then(|id| Some((id, module[id].function()?)))
            else {
                continue;
            };
            plans[callee].take_if(|_| !call.signature.suits(&defined.signature));
            let Some(plan) = &mut plans[callee] else { continue };
            plan.drops_result &= uses[value] == 0;
            for (index, (argument, &arg)) in plan.arguments.iter_mut().zip(&call.args).enumerate() {
                match function.inst(arg) {
                    Inst::Undef => {}
                    Inst::Param(own)
                        if callee == caller
                            && *own as usize == index
                            && defined.signature.params[index].passing == Passing::Direct =>
                    {
                        uses[arg] -= 1
                    }
                    inst @ (Inst::Const(_) | Inst::Symbol(..))
                        if defined.signature.params[index].passing == Passing::Direct
                            && (*argument == Argument::Undefined
                                || *argument == Argument::Constant(inst.clone())) =>
                    {
                        *argument = Argument::Constant(inst.clone());
                    }
                    _ => *argument = Argument::Varies,
                }
            }
        }
        let mut is_used = vec![false; function.signature.params.len()];
        for (value, node) in function.values.entries() {
            if let (Inst::Param(index), 1..) = (&node.inst, uses[value]) {
                is_used[*index as usize] = true;
            }
        }
        unused.extend(
            (0..is_used.len()).filter(|&index| !is_used[index]).map(|index| (caller, index)),
        );
    }
    for (id, index) in unused {
        plans[id].iter_mut().for_each(|plan| plan.arguments[index] = Argument::Undefined);
    }
    for plan in plans.iter_mut() {
        plan.take_if(|plan| {
            !plan.drops_result
                && plan.arguments.iter().all(|argument| *argument == Argument::Varies)
        });
    }
    plans
}

fn specialise(function: &mut Function, plan: &Plan) {
    let old: Vec<Value> = (0..plan.arguments.len()).map(|index| function.param(index)).collect();
    plan.retype(&mut function.signature);
    let (mut renamed, mut kept) = (function.values.ids().collect::<Table<Value, Value>>(), 0);
    for (&param, argument) in old.iter().zip(&plan.arguments) {
        renamed[param] = match argument {
            Argument::Undefined => function.undef(function.ty(param)),
            Argument::Constant(inst) => function.leaf(inst.clone(), function.ty(param)),
            Argument::Varies => {
                kept += 1;
                function.param(kept - 1)
            }
        };
    }
    function.map_uses(|value| renamed[value]);
    if plan.drops_result {
        function.debug.forget_result();
    }
    for block in function.blocks.iter_mut().filter(|_| plan.drops_result) {
        if let Terminator::Return(result) = &mut block.terminator {
            *result = None;
        }
    }
}
