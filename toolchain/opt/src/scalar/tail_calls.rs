//! Calls that are the last thing a function does. A call of itself becomes a loop, even if its result
//! is still to be added or multiplied; any other is marked, so that it can become a jump.

use sd8516_ir::{
    Attributes, BinaryOp, Block, Cfg, Flags, Function, Inst, Intrinsic, Terminator, Value,
};

use crate::Level;
use crate::analysis::alias::{self, Use};
use crate::analysis::cost;
use crate::manager::Context;

/// Whether the frame can be given up while a callee runs.
fn frame_is_private(function: &Function, context: &Context) -> bool {
    let uses_frame = |value| {
        matches!(
            function.inst(value),
            Inst::Intrinsic(
                Intrinsic::Alloca
                    | Intrinsic::VaStart
                    | Intrinsic::FrameAddress
                    | Intrinsic::ReturnAddress,
                _
            )
        )
    };
    if function.signature.copies_structs()
        || function.attributes.intersects(Attributes::INTERRUPT | Attributes::NAKED)
        || function.insts().any(uses_frame)
        || function.calls_setjmp(context.module)
    {
        return false;
    }
    let mut escapes = false;
    if !function.slots.is_empty() {
        let origins = alias::origins(function);
        alias::for_each_pointer_use(function, |pointer, kind| {
            escapes |=
                kind == Use::Escape && matches!(function.inst(origins[pointer]), Inst::Slot(_))
        });
    }
    !escapes
}

/// What the function returns when it leaves `block`, if it then does nothing else.
fn returned_after(function: &Function, block: Block) -> Option<Option<Value>> {
    match function[block].terminator {
        Terminator::Return(result) => Some(result),
        Terminator::Jump(next)
            if function[next].insts.last().is_none_or(|&last| function.inst(last).is_phi()) =>
        {
            let Terminator::Return(result) = function[next].terminator else { return None };
            Some(result.map(|value| {
                function
                    .incoming(value, block)
                    .filter(|_| function[next].insts.contains(&value))
                    .unwrap_or(value)
            }))
        }
        _ => None,
    }
}

pub fn mark(function: &mut Function, context: &Context) -> bool {
    let ends_in_call = |&block: &Block| {
        function[block].insts.last().is_some_and(|&last| {
            matches!(function.inst(last), Inst::Call(call) if !call.signature.copies_structs())
                && returned_after(function, block)
                    .is_some_and(|result| result.is_none_or(|result| result == last))
        })
    };
    let blocks: Vec<Block> = function.blocks.ids().filter(ends_in_call).collect();
    if blocks.is_empty() || !frame_is_private(function, context) {
        return false;
    }
    // A return of its own costs each call a copy of the epilogue.
    let may_copy = context.level != Level::Os || function.slots.is_empty();
    for block in blocks {
        if let (Some(result), Some(&call)) =
            (returned_after(function, block), function[block].insts.last())
            && (may_copy || matches!(function[block].terminator, Terminator::Return(_)))
        {
            function[call].flags |= Flags::TAIL;
            function[block].terminator = Terminator::Return(result);
        }
    }
    function.remove_unreachable_blocks();
    true
}

/// A call of the function itself, whose result is returned as it is or after `pending`.
struct Recursion {
    block: Block,
    call: Value,
    /// The instruction, its operation, and its other operand.
    pending: Option<(Value, BinaryOp, Value)>,
}

fn find_recursion(function: &Function, context: &Context, block: Block) -> Option<Recursion> {
    let result = returned_after(function, block)?;
    let insts = &function[block].insts;
    let position = insts.iter().rposition(|&value| !cost::can_speculate(function, value))?;
    let Inst::Call(details) = function.inst(insts[position]) else { return None };
    (function.as_symbol(details.callee) == Some(context.id)
        && details.signature.suits(&function.signature))
    .then_some(())?;
    let call = insts[position];
    let pending = match result.map(|result| (result, function.inst(result))) {
        Some((result, &Inst::Binary(op @ (BinaryOp::Add | BinaryOp::Mul), a, b)))
            if (a == call) != (b == call) =>
        {
            Some((result, op, if a == call { b } else { a }))
        }
        Some((result, _)) if result != call => return None,
        _ => None,
    };
    // What else follows the call will run before it, so must not need its result.
    let mut needs_result = false;
    for &value in insts[position + 1..].iter().filter(|&&value| Some(value) != result) {
        function
            .inst(value)
            .for_each_operand(|operand| needs_result |= operand == call || Some(operand) == result);
    }
    (!needs_result).then_some(Recursion { block, call, pending })
}

pub fn remove_recursion(function: &mut Function, context: &Context) -> bool {
    let symbol = &context.module[context.id];
    if !context.facts.calls.is_recursive[context.id]
        || symbol.linkage == sd8516_ir::Linkage::Weak
        || function.signature.variadic.is_some()
    {
        return false;
    }
    let mut sites: Vec<Recursion> = Cfg::new(function)
        .order
        .iter()
        .filter_map(|&block| find_recursion(function, context, block))
        .collect();
    let operation = sites.iter().find_map(|site| site.pending).map(|pending| pending.1);
    sites.retain(|site| site.pending.is_none_or(|pending| Some(pending.1) == operation));
    if sites.is_empty() || !frame_is_private(function, context) {
        return false;
    }
    let header = function.add_block();
    function.blocks.swap(Block::ENTRY.0 as usize, header.0 as usize);
    for next in function[header].terminator.successors().collect::<Vec<_>>() {
        function.rename_predecessor(next, Block::ENTRY, header);
    }
    function[Block::ENTRY].terminator = Terminator::Jump(header);
    // `restrict` spoke of one call, and no longer holds across several.
    function.signature.params.iter_mut().for_each(|param| param.no_alias = false);

    let mut starts: Vec<Value> =
        (0..function.signature.params.len()).map(|index| function.param(index)).collect();
    starts.extend(
        operation
            .map(|op| function.constant(function.signature.result, (op == BinaryOp::Mul).into())),
    );
    let loc = function[header].loc;
    let phis: Vec<Value> = starts
        .iter()
        .map(|&start| {
            function.add_inst(Inst::Phi(Vec::new()), function.ty(start), Flags::empty(), loc)
        })
        .collect();
    let params = starts[..function.signature.params.len()].to_vec();
    let current = |value: Value| {
        params.iter().position(|&param| param == value).map_or(value, |index| phis[index])
    };
    function.map_uses(current);
    let total = operation.zip(phis.last().copied());

    let mut edges = vec![(Block::ENTRY, starts)];
    for site in sites {
        let block = if site.block == Block::ENTRY { header } else { site.block };
        let Inst::Call(call) = function.inst(site.call) else { continue };
        let mut values = call.args.clone();
        function[block].insts.retain(|&value| {
            value != site.call && Some(value) != site.pending.map(|pending| pending.0)
        });
        let mut builder = function.append_to(block, function[site.call].loc);
        values.extend(total.map(|(op, total)| {
            site.pending.map_or(total, |pending| builder.binary(op, total, current(pending.2)))
        }));
        builder.jump(header);
        edges.push((block, values));
    }
    for block in function.blocks.ids() {
        if let (Some((op, total)), &Terminator::Return(Some(result))) =
            (total, &function[block].terminator)
        {
            let mut builder = function.append_to(block, function[block].loc);
            let result = builder.binary(op, total, result);
            builder.ret(Some(result));
        }
    }
    for (index, &phi) in phis.iter().enumerate() {
        function[phi].inst =
            Inst::Phi(edges.iter().map(|(block, values)| (*block, values[index])).collect());
    }
    function[header].insts.splice(0..0, phis.iter().copied());
    function.remove_unreachable_blocks();
    true
}
