//! How each low-IR value is used, which decides what may be folded into its users.

use sd8516_isa::Op as MachineOp;

use crate::lir::{Function, Id, Op};

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Uses by live code. 0 means that the value is dead.
    pub count: u32,
    /// The loads and stores that use it as their address, directly or plus a constant.
    pub accesses: u32,
    /// Whether anything else needs it.
    pub escapes: bool,
}

pub fn analyse(function: &Function) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); function.nodes.len()];
    let mut incoming = vec![Vec::new(); function.blocks.len()];
    let mut param_numbers = vec![0; function.nodes.len()];
    let mut pending: Vec<Id> = Vec::new();
    for block in &function.blocks {
        block.edges.iter().for_each(|edge| incoming[edge.to].push(&edge.arguments));
        block
            .params
            .iter()
            .enumerate()
            .for_each(|(number, param)| param_numbers[param.index()] = number);
        pending.extend(block.nodes.iter().filter(|&&id| function[id].op.has_effect()));
        for operand in block.exit_operands() {
            usage[operand.index()].escapes = true;
            pending.push(operand);
        }
    }
    while let Some(id) = pending.pop() {
        usage[id.index()].count += 1;
        if usage[id.index()].count > 1 {
            continue;
        }
        let node = &function[id];
        pending.extend_from_slice(&node.args);
        if let Op::Phi { .. } = node.op {
            for arguments in &incoming[node.block as usize] {
                let argument = arguments[param_numbers[id.index()]];
                usage[argument.index()].escapes = true;
                pending.push(argument);
            }
        }
    }
    for &id in function.blocks.iter().rev().flat_map(|block| block.nodes.iter().rev()) {
        let (node, own) = (&function[id], usage[id.index()]);
        for (number, arg) in node.args.iter().enumerate().filter(|_| own.count > 0) {
            let theirs = &mut usage[arg.index()];
            match (&node.op, number) {
                (Op::Load { .. } | Op::Store { .. }, 0) => theirs.accesses += 1,
                (Op::Binary(MachineOp::Add), 0) if function.number(node.args[1]).is_some() => {
                    theirs.accesses += own.accesses;
                    theirs.escapes |= own.escapes;
                }
                _ => theirs.escapes = true,
            }
        }
    }
    usage
}
