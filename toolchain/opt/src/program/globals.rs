//! Private variables whose every use can be seen: one that is never written is a constant, and writes to
//! one that is never read are dropped.

use sd8516_ir::{Definition, Inst, Module, Table};

use crate::Options;
use crate::analysis::{alias, globals};
use crate::manager::Untidy;
use crate::scalar::dead_stores::is_plain_write;

/// Larger runs of zeros stay variables, which take no room in the program's file.
const MAX_ZERO_BYTES: u32 = 64;

pub fn run(module: &mut Module, _: &Options, untidy: &mut Untidy) -> bool {
    let usage = globals::usage(module);
    let [mut now_constant, mut unread] =
        [(); 2].map(|()| Table::filled(module.symbols.len(), false));
    for id in module.symbols.ids().filter(|&id| !usage[id].escapes) {
        let Definition::Variable(variable) = &mut module[id].definition else { continue };
        let Some(data) = &variable.data else { continue };
        unread[id] = usage[id].is_written && !usage[id].is_read;
        now_constant[id] = !usage[id].is_written
            && !variable.constant
            && (variable.size <= MAX_ZERO_BYTES || !data.is_zero());
        variable.constant |= now_constant[id];
    }
    if !now_constant.contains(&true) && !unread.contains(&true) {
        return false;
    }
    for symbol in module.symbols.iter_mut() {
        let mut is_affected = false;
        symbol.for_each_reference(|id| is_affected |= now_constant[id] || unread[id]);
        let Some(function) = symbol.function_mut().filter(|_| is_affected) else { continue };
        let origins = alias::origins(function);
        for block in function.blocks.ids() {
            let mut insts = std::mem::take(&mut function[block].insts);
            insts.retain(|&value| {
                let address = match *function.inst(value) {
                    _ if !is_plain_write(function, value) => return true,
                    Inst::Store { address, .. } => address,
                    Inst::Intrinsic(_, ref args) => args[0],
                    _ => return true,
                };
                !matches!(*function.inst(origins[address]), Inst::Symbol(id, _) if unread[id])
            });
            function[block].insts = insts;
        }
        untidy.mark(&symbol.name);
    }
    true
}
