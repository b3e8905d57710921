//! Cleans up control flow: skips empty blocks, joins straight lines, drops what cannot be reached, and
//! leaves the blocks in reverse postorder.

use sd8516_ir::{Block, Cfg, Function, Inst, Table, Terminator, Value};

use crate::edit::Replacements;
use crate::manager::Context;

/// Edges are not moved onto phis with more entries than this, since each move searches them.
const MAX_PHI_ENTRIES: usize = 128;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let mut cfg = Cfg::new(function);
    let skipped = skip_empty_blocks(function, &cfg) || cfg.order.len() < function.blocks.len();
    if skipped {
        function.remove_unreachable_blocks();
        cfg = Cfg::new(function);
    }
    let joined = join_lines(function, &cfg);
    let order: Vec<Block> = cfg.order.into_iter().filter(|&block| joined[block] == block).collect();
    let changed = skipped || order.len() < function.blocks.len();
    if changed || !order.is_sorted() {
        function.reorder_blocks(&order);
    }
    changed
}

fn skip_empty_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let mut uses = None;
    let mut is_passage = Table::filled(function.blocks.len(), false);
    for &block in &cfg.order[1..] {
        let (Terminator::Jump(target), insts) =
            (&function[block].terminator, &function[block].insts)
        else {
            continue;
        };
        // A block of phis is as good as empty if they only feed the next block's. Before a loop's
        // header it is kept, since loop passes want one way in and one way round.
        let starts_loop = || {
            cfg.predecessors(*target)
                .last()
                .is_some_and(|&last| cfg.position(last) >= cfg.position(*target))
        };
        is_passage[block] = insts.last().is_none_or(|&last| {
            function.inst(last).is_phi()
                && cfg.predecessors(*target).len() <= MAX_PHI_ENTRIES
                && !starts_loop()
                && {
                    let uses = uses.get_or_insert_with(|| function.use_counts());
                    let passed_on = function
                        .phis(*target)
                        .iter()
                        .filter_map(|&phi| function.incoming(phi, block));
                    passed_on.filter(|value| insts.contains(value)).count()
                        == insts.iter().map(|&phi| uses[phi] as usize).sum()
                }
        });
    }
    let mut changed = false;
    let mut moved = Table::filled(function.blocks.len(), None);
    for &block in cfg.order.iter().rev() {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        terminator.map_successors(|next| match moved[next] {
            Some((source, target)) if source == block => target,
            _ => {
                let target = if is_passage[next] { move_edge(function, block, next) } else { next };
                moved[next] = Some((block, target));
                changed |= target != next;
                target
            }
        });
        let leads_nowhere = |target: Block| {
            target != block
                && function[target].insts.is_empty()
                && function[target].terminator == Terminator::Unreachable
        };
        if let Terminator::Branch(_, then, otherwise) = terminator
            && (then == otherwise || leads_nowhere(then) || leads_nowhere(otherwise))
        {
            terminator = Terminator::Jump(if leads_nowhere(then) { otherwise } else { then });
            changed = true;
        }
        function[block].terminator = terminator;
    }
    changed
}

/// Prepares for `source` to go straight to where `passage` leads, and returns that block; or returns
/// `passage` if `source` goes there already with other values.
fn move_edge(function: &mut Function, source: Block, passage: Block) -> Block {
    let Terminator::Jump(target) = function[passage].terminator else { return passage };
    let mut entries: Vec<(Value, Value)> = Vec::new();
    for &phi in function.phis(target) {
        if !matches!(function.inst(phi), Inst::Phi(incoming) if incoming.len() <= MAX_PHI_ENTRIES) {
            return passage;
        }
        let Some(mut value) = function.incoming(phi, passage) else { return passage };
        if function[passage].insts.contains(&value) {
            value = function.incoming(value, source).unwrap_or(value);
        }
        match function.incoming(phi, source) {
            Some(existing) if existing != value => return passage,
            Some(_) => {}
            None => entries.push((phi, value)),
        }
    }
    for (phi, value) in entries {
        if let Inst::Phi(incoming) = &mut function[phi].inst {
            incoming.push((source, value));
        }
    }
    target
}

/// Appends to each block the blocks that only it jumps to. Returns where each block's code now is.
fn join_lines(function: &mut Function, cfg: &Cfg) -> Table<Block, Block> {
    let mut joined: Table<Block, Block> = function.blocks.ids().collect();
    let (mut replacements, mut changed) = (Replacements::default(), false);
    for &block in &cfg.order {
        while let Terminator::Jump(next) = function[block].terminator
            && cfg.predecessors(next).len() == 1
        {
            for &phi in function.phis(next) {
                function.inst(phi).for_each_operand(|value| replacements.set(phi, value));
            }
            let taken = std::mem::take(&mut function[next]);
            let data = &mut function[block];
            data.insts.extend(taken.insts);
            (data.terminator, data.loc, joined[next], changed) =
                (taken.terminator, taken.loc, block, true);
        }
    }
    replacements.apply(function);
    for &block in cfg.order.iter().filter(|_| changed) {
        function.edit_phis(block, |incoming| {
            incoming.iter_mut().for_each(|entry| entry.0 = joined[entry.0])
        });
    }
    joined
}
