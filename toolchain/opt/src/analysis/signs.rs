//! Finds the values that are never negative, even those that go round loops. That makes a signed
//! division unsigned, and one by a power of two a shift or a mask.

use sd8516_ir::{BinaryOp, CastOp, Cfg, Flags, Function, Inst, Table, Type, Value};

/// If this many sweeps do not settle it, nothing is claimed.
const MAX_SWEEPS: usize = 8;

/// A variable that starts so high is probably meant to wrap, whatever C says.
pub fn starts_near_limit(ty: Type, start: i64) -> bool {
    start > (ty.sign_bit() - ty.sign_bit() / 128 - 2) as i64
}

/// Assumes it of every value, and withdraws that until what is left proves itself. The table is empty
/// if the function has no use for it.
pub fn never_negative(function: &Function, cfg: &Cfg) -> Table<Value, bool> {
    let divides =
        |value| matches!(function.inst(value), Inst::Binary(BinaryOp::SDiv | BinaryOp::SRem, ..));
    if cfg.order.len() == 1 || !function.insts().any(divides) {
        return Table::default();
    }
    let at_first = |node: &sd8516_ir::Node| match node.inst {
        _ if !node.ty.is_int() || node.ty == Type::I1 => false,
        Inst::Const(bits) => node.ty.signed(bits) >= 0,
        ref inst => !inst.is_leaf(),
    };
    let mut holds: Table<Value, bool> = function.values.iter().map(at_first).collect();
    for _ in 0..MAX_SWEEPS {
        let mut changed = false;
        for &value in cfg.order.iter().flat_map(|&block| &function[block].insts) {
            if holds[value] && !follows(function, &holds, value) {
                (holds[value], changed) = (false, true);
            }
        }
        if !changed {
            return holds;
        }
    }
    Table::default()
}

fn follows(function: &Function, holds: &Table<Value, bool>, value: Value) -> bool {
    use BinaryOp::*;
    let node = &function[value];
    match node.inst {
        Inst::Phi(ref incoming) => {
            let may_wrap = |start| {
                function.as_signed(start).is_some_and(|start| starts_near_limit(node.ty, start))
            };
            incoming.iter().all(|entry| holds[entry.1] && !may_wrap(entry.1))
        }
        Inst::Cast(op, a) => op == CastOp::ZExt || (op == CastOp::SExt && holds[a]),
        Inst::Select(_, a, b) | Inst::Binary(Or | Xor | SDiv, a, b) => holds[a] && holds[b],
        Inst::Binary(Add | Mul | Shl, a, b) => {
            node.flags.contains(Flags::NSW) && holds[a] && holds[b]
        }
        Inst::Binary(And | URem, a, b) => holds[a] || holds[b],
        Inst::Binary(LShr | UDiv, a, b) => holds[a] || function.as_const(b) > Some(1),
        Inst::Binary(AShr | SRem, a, _) => holds[a],
        _ => false,
    }
}
