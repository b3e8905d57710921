//! Copies a loop variable that another trails, as in `previous = node; node = node->next`, before its update.
//!
//! Left to the edge, that copy keeps the old `node` alive beside the new one, and then both have to be moved.

use rustc_hash::FxHashMap;
use sd8516_isa::Op as MachineOp;

use crate::flow::Flow;
use crate::lir::{Function, Id, Node, Op};

/// How many joins a value is followed through on its way round a loop.
const MOST_JOINS: u32 = 3;

/// The parameters that each parameter is passed on to.
struct Onward(FxHashMap<Id, Vec<Id>>);

impl Onward {
    fn new(function: &Function) -> Onward {
        let mut onward: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        for edge in function.blocks.iter().flat_map(|block| &block.edges) {
            for (&argument, &param) in edge.arguments.iter().zip(&function.blocks[edge.to].params) {
                if let Op::Phi { .. } = function[argument].op {
                    let params = onward.entry(argument).or_default();
                    params.extend((params.len() < 4 && !params.contains(&param)).then_some(param));
                }
            }
        }
        Onward(onward)
    }

    fn becomes(&self, from: Id, to: Id, joins: u32) -> bool {
        from == to
            || joins > 0
                && self.0.get(&from).is_some_and(|params| {
                    params.iter().any(|&param| self.becomes(param, to, joins - 1))
                })
    }
}

/// The block parameter that a value is loaded through or computed from.
fn predecessor(function: &Function, next: Id) -> Option<Id> {
    let mut old = *function[next].args.first()?;
    if let Op::Load { .. } = function[next].op {
        old = function.binary(old, MachineOp::Add).map_or(old, |(base, _)| base);
    }
    (matches!(function[old].op, Op::Phi { .. }) && function[old].class == function[next].class)
        .then_some(old)
}

pub fn copy_early(function: &mut Function, flow: &Flow) {
    let onward = Onward::new(function);
    // For each update, the copy that goes just before it.
    let mut copies: FxHashMap<Id, Id> = FxHashMap::default();
    for block in 0..function.blocks.len() {
        for (number, edge) in flow.successors(block).iter().enumerate() {
            let mut arguments = std::mem::take(&mut function.blocks[block].edges[number].arguments);
            for updated in 0..arguments.len() {
                let (next, params) = (arguments[updated], &function.blocks[edge.to].params);
                let Some(old) = predecessor(function, next) else { continue };
                let home = function[next].block;
                if edge.frequency < 0.5 * flow.frequency(home as usize)
                    || !onward.becomes(params[updated], old, MOST_JOINS)
                {
                    continue;
                }
                let is_trailer = |(&argument, &param): (&Id, &Id)| {
                    argument == old && !onward.becomes(param, old, MOST_JOINS)
                };
                let mut later =
                    function.blocks[home as usize].nodes.iter().rev().take_while(|&&id| id != next);
                if let Some(trailer) = arguments.iter().zip(params).position(is_trailer)
                    && later.all(|&id| !function[id].args.contains(&old))
                {
                    let copy = Node {
                        op: Op::Copy,
                        args: [old][..].into(),
                        block: home,
                        ..function[old].clone()
                    };
                    arguments[trailer] = *copies.entry(next).or_insert_with(|| function.add(copy));
                }
            }
            function.blocks[block].edges[number].arguments = arguments;
        }
    }
    if !copies.is_empty() {
        for block in &mut function.blocks {
            block.nodes = block
                .nodes
                .iter()
                .flat_map(|id| copies.get(id).into_iter().chain([id]))
                .copied()
                .collect();
        }
    }
}
