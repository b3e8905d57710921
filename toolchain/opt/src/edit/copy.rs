//! Copies blocks within a function. Their values must first be isolated: see `Temporaries`.

use rustc_hash::FxHashMap;
use sd8516_ir::debug::Source;
use sd8516_ir::{Block, BlockData, Function, Inst, Terminator, Value};

use super::bindings::rebind_block;

#[derive(Default)]
pub struct Copied {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Copied {
    /// Copies `blocks`. Edges among them lead to the copies; edges out lead where they did, and the
    /// phis there get entries for the copies.
    pub fn new(function: &mut Function, blocks: &[Block]) -> Self {
        let mut copied = Copied::default();
        for &block in blocks {
            let mut data: BlockData = function[block].clone();
            for value in &mut data.insts {
                let copy = function.values.push(function[*value].clone());
                copied.values.insert(std::mem::replace(value, copy), copy);
            }
            copied.blocks.insert(block, function.blocks.push(data));
        }
        for &block in blocks {
            let copy = copied.block(block);
            for &value in &function.blocks[copy].insts {
                match &mut function.values[value].inst {
                    Inst::Phi(incoming) => incoming
                        .iter_mut()
                        .for_each(|entry| *entry = (copied.block(entry.0), copied.value(entry.1))),
                    inst => inst.map_operands(|operand| copied.value(operand)),
                }
            }
            rebind_block(function, copy, |source| match source {
                Source::Value(value) => Some(Source::Value(copied.value(value))),
                other => Some(other),
            });
            let terminator = &mut function[copy].terminator;
            terminator
                .operand_mut()
                .into_iter()
                .for_each(|operand| *operand = copied.value(*operand));
            let mut exits: Vec<Block> =
                terminator.successors().filter(|next| !copied.blocks.contains_key(next)).collect();
            terminator.map_successors(|next| copied.block(next));
            exits.sort_unstable();
            exits.dedup();
            for exit in exits {
                function.edit_phis(exit, |incoming| {
                    let original =
                        incoming.iter().find(|entry| entry.0 == block).map(|entry| entry.1);
                    incoming.extend(original.map(|value| (copy, copied.value(value))));
                });
            }
        }
        copied
    }

    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }
}

/// Gives some of a block's predecessors a copy of their own, which jumps to `target` if one is given.
/// The block must not be its own successor. Phis keep entries for lost edges until
/// `remove_unreachable_blocks`.
pub fn split_off(
    function: &mut Function,
    block: Block,
    predecessors: &[Block],
    target: Option<Block>,
) {
    // Ending the original in the jump for a moment saves copying a large switch.
    let terminator = target
        .map(|target| std::mem::replace(&mut function[block].terminator, Terminator::Jump(target)));
    let copy = Copied::new(function, &[block]).block(block);
    terminator.into_iter().for_each(|terminator| function[block].terminator = terminator);
    for &predecessor in predecessors {
        function[predecessor]
            .terminator
            .map_successors(|next| if next == block { copy } else { next });
    }
}
