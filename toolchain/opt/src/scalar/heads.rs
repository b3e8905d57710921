//! Moves what both arms of a branch begin with up above it, where it is written once.

use sd8516_ir::{Cfg, Function, Inst, Terminator, Value};

use crate::analysis::cost;
use crate::edit::Replacements;
use crate::manager::Context;

/// How far into the second arm an equal instruction is looked for.
const WINDOW: usize = 8;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.blocks.len() < 3 {
        return false;
    }
    let (cfg, mut replacements) = (Cfg::new(function), Replacements::default());
    for &block in cfg.order.iter().rev() {
        let Terminator::Branch(_, then, otherwise) = function[block].terminator else { continue };
        if then == otherwise
            || [then, otherwise].iter().any(|&arm| cfg.predecessors(arm).len() != 1)
        {
            continue;
        }
        let [mut first, mut second] =
            [then, otherwise].map(|arm| std::mem::take(&mut function[arm].insts));
        let (mut place, mut moved) = (0, Vec::new());
        while let Some(&value) = first.get(place).filter(|_| place < WINDOW) {
            // A call is left where it is, so that a backtrace names the right line.
            let can_move = |value: Value, before: &[Value]| match function.inst(value) {
                Inst::Load(_) => {
                    !function.has_effect(value)
                        && !before.iter().any(|&other| function.has_effect(other))
                }
                _ => cost::can_speculate(function, value),
            };
            let resolved = |value: Value| {
                let mut inst = function.inst(value).clone();
                inst.map_operands(|operand| replacements.get(operand));
                (inst, function.ty(value))
            };
            // Equal operands are defined in neither arm.
            let is_twin = |&index: &usize| {
                can_move(second[index], &second[..index])
                    && resolved(second[index]) == resolved(value)
            };
            match can_move(value, &first[..place])
                .then(|| (0..second.len().min(WINDOW)).find(is_twin))
                .flatten()
            {
                Some(index) => {
                    let twin = second.remove(index);
                    function.values[value].flags = function[value].flags & function[twin].flags;
                    replacements.set(twin, value);
                    moved.push(first.remove(place));
                }
                None => place += 1,
            }
        }
        (function[then].insts, function[otherwise].insts) = (first, second);
        function.mark_moved(&moved);
        function[block].insts.extend(moved);
    }
    replacements.apply(function)
}
