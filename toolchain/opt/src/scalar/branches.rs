//! Removes branches: two tests of one value become a range check, and a choice between values that
//! are already at hand becomes a select.
//!
//! A taken branch costs about as much as a conditional move, so nothing is computed ahead to make a
//! select possible.

use sd8516_ir::{BinaryOp, Block, Cfg, Function, Inst, Predicate, Terminator, Type, Value};

use crate::analysis::range::Span;
use crate::manager::Context;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.blocks.len() < 3 {
        return false;
    }
    let (cfg, uses) = (Cfg::new(function), function.use_counts());
    let mut changed = false;
    for &block in cfg.order.iter().rev() {
        let is_used_once =
            |value: Value| uses.get(value.0 as usize).is_none_or(|&count| count == 1);
        changed |= join_tests(function, &cfg, block, is_used_once)
            .or_else(|| make_selects(function, &cfg, block))
            .is_some();
    }
    if changed {
        function.remove_unreachable_blocks();
    }
    changed
}

/// The value that a block's branch compares with a constant, and the values that go to `target`.
fn test_toward(function: &Function, block: Block, target: Block) -> Option<(Value, Span)> {
    let Terminator::Branch(condition, then, otherwise) = function[block].terminator else {
        return None;
    };
    let Inst::Compare(predicate, value, constant) = *function.inst(condition) else { return None };
    let ty = Some(function.ty(value))
        .filter(|ty| ty.is_int() && *ty != Type::I1 && (then == target) != (otherwise == target))?;
    Some((
        value,
        Span::passing(
            if then == target { predicate } else { predicate.inverse() },
            ty,
            function.as_const(constant)?,
        )?,
    ))
}

/// `x < 10 || x > 19` becomes `x - 20 <= -11`, unsigned.
fn join_tests(
    function: &mut Function,
    cfg: &Cfg,
    block: Block,
    is_used_once: impl Fn(Value) -> bool,
) -> Option<()> {
    let Terminator::Branch(_, then, otherwise) = function[block].terminator else { return None };
    [(then, otherwise), (otherwise, then)].into_iter().find_map(|(second, shared)| {
        let Terminator::Branch(condition, a, b) = function[second].terminator else { return None };
        let agrees = |&phi: &Value| function.incoming(phi, block) == function.incoming(phi, second);
        (cfg.predecessors(second) == [block]
            && function[second].insts == [condition]
            && is_used_once(condition))
        .then_some(())?;
        let ((value, first_span), (same, second_span)) =
            (test_toward(function, block, shared)?, test_toward(function, second, shared)?);
        let (ty, other) = (function.ty(value), if a == shared { b } else { a });
        let span = first_span
            .join(second_span, ty)
            .filter(|_| value == same && function.phis(shared).iter().all(agrees))?;
        // The shorter of the two spans is the one tested, which keeps the constants small.
        let rest = Span { first: span.last.wrapping_add(1), last: span.first.wrapping_sub(1) };
        let (span, inside, outside) = if span.extent(ty) < rest.extent(ty) {
            (span, shared, other)
        } else {
            (rest, other, shared)
        };
        let mut builder = function.append_to(block, function[block].loc);
        let (distance, extent) = (
            builder.binary_const(BinaryOp::Sub, value, span.first),
            builder.constant(ty, span.extent(ty) + 1),
        );
        match inside == then || outside == otherwise {
            true => {
                let test = builder.compare(Predicate::Ult, distance, extent);
                builder.terminate(Terminator::Branch(test, inside, outside));
            }
            false => {
                let test = builder.compare(Predicate::Uge, distance, extent);
                builder.terminate(Terminator::Branch(test, outside, inside));
            }
        }
        function.rename_predecessor(other, second, block);
        Some(())
    })
}

fn make_selects(function: &mut Function, cfg: &Cfg, block: Block) -> Option<()> {
    let Terminator::Branch(condition, then, otherwise) = function[block].terminator else {
        return None;
    };
    // Each arm as the block that it comes to the join from, and the join.
    let arm = |next: Block| match function[next].terminator {
        Terminator::Jump(join)
            if function[next].insts.is_empty() && cfg.predecessors(next) == [block] =>
        {
            (next, join)
        }
        _ => (block, next),
    };
    let ((first, join), (second, same)) = (arm(then), arm(otherwise));
    (join == same && first != second && cfg.predecessors(join).len() <= 8).then_some(())?;
    let choice =
        |&phi: &Value| Some((phi, function.incoming(phi, first)?, function.incoming(phi, second)?));
    let choices: Vec<(Value, Value, Value)> =
        function.phis(join).iter().map(choice).collect::<Option<_>>()?;
    let mut differing = choices.iter().filter(|choice| choice.1 != choice.2);
    if let Some(&(_, a, b)) = differing.next() {
        // A constant that is moved in before the branch costs no more, unless both arms need one.
        let is_constant = |value| {
            matches!(function.inst(value), Inst::Const(_) | Inst::Symbol(..) | Inst::Slot(_))
        };
        let is_cheap = is_constant(a) == is_constant(b);
        (is_cheap && function.ty(a).bits() <= 32 && differing.next().is_none()).then_some(())?;
    }
    for (phi, a, b) in choices {
        let chosen = if a == b {
            a
        } else {
            function.append_to(block, function[block].loc).select(condition, a, b)
        };
        if let Inst::Phi(incoming) = &mut function[phi].inst {
            incoming.retain(|entry| entry.0 != block);
            incoming.push((block, chosen));
        }
    }
    function[block].terminator = Terminator::Jump(join);
    Some(())
}
