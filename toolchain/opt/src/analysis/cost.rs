//! Estimates of code size, in machine instructions.

use sd8516_ir::{BinaryOp, Block, CastOp, Function, Inst, Intrinsic, Terminator, Type, Value};

pub fn of_inst(function: &Function, value: Value) -> usize {
    let halves = if function.ty(value).bits() == 64 { 2 } else { 1 };
    match *function.inst(value) {
        Inst::Phi(_)
        | Inst::AsmOutput(..)
        | Inst::Intrinsic(
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Unlikely,
            _,
        ) => 0,
        Inst::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast, _) => 0,
        // These mostly become part of an address or a load.
        Inst::PtrAdd(..) => 0,
        Inst::Cast(CastOp::ZExt | CastOp::SExt, source) => {
            usize::from(function.ty(source) == Type::I1 || halves == 2)
        }
        Inst::Binary(op, ..) if op.is_float() => 3 * halves,
        Inst::Binary(BinaryOp::SDiv | BinaryOp::SRem, ..) | Inst::FloatCompare(..) => 4,
        Inst::Cast(..) | Inst::Select(..) => 2,
        Inst::Call(ref call) => 2 + call.args.len(),
        Inst::Intrinsic(_, ref args) => args.len().max(1),
        Inst::Asm(ref asm) => asm.template.lines().count() + asm.operands.len() / 2,
        _ => halves,
    }
}

pub fn of_block(function: &Function, block: Block) -> usize {
    let terminator = match &function[block].terminator {
        Terminator::Branch(..) => 1,
        Terminator::Switch(switch) => 2 + switch.cases.len(),
        _ => 0,
    };
    terminator + function[block].insts.iter().map(|&value| of_inst(function, value)).sum::<usize>()
}

pub fn of_blocks(function: &Function, blocks: impl IntoIterator<Item = Block>) -> usize {
    blocks.into_iter().map(|block| of_block(function, block)).sum()
}

/// Whether an instruction becomes a call, and so costs the caller-saved registers.
pub fn is_call(function: &Function, value: Value) -> bool {
    match *function.inst(value) {
        Inst::Call(_) | Inst::FloatCompare(..) => true,
        Inst::Binary(op, ..) => {
            op.is_float() || (op.is_division() && function.ty(value) == Type::I64)
        }
        Inst::Cast(op, source) => {
            op != CastOp::Bitcast
                && (function.ty(source).is_float() || function.ty(value).is_float())
        }
        _ => false,
    }
}

/// Whether a block may be copied. Assembly text may define labels, so it may not.
pub fn can_copy(function: &Function, block: Block) -> bool {
    !function[block]
        .insts
        .iter()
        .any(|&value| matches!(function.inst(value), Inst::Asm(asm) if asm.template.contains(':')))
}

/// Whether a pure instruction can run where the source would not have run it.
pub fn can_speculate(function: &Function, value: Value) -> bool {
    match *function.inst(value) {
        Inst::Binary(op, _, divisor) if op.is_division() => {
            function.as_signed(divisor).is_some_and(|n| n != 0 && n != -1)
        }
        ref inst => inst.is_pure(),
    }
}
