//! Keeps allocation near linear in the function's size.
//!
//! Its work follows the number of blocks that each value lives through, which is quadratic when thousands of values cross
//! thousands of blocks. Few of those could have a register anyway, so the least used ones go to memory beforehand.

use rustc_hash::FxHashMap;
use sd8516_ir::Loc;

use crate::flow::Flow;
use crate::lir::{Function, Id, Known, Node, Op};
use crate::registers::Class;
use crate::template::{Base, Constant};

/// The sum of all values' spans, in blocks, may be this much for each block, and the allowance besides.
const SPAN_PER_BLOCK: usize = 32;
const ALLOWANCE: usize = 20_000;

pub fn demote(function: &mut Function, flow: &Flow) {
    let addresses = choose(function, flow);
    if addresses.is_empty() {
        return;
    }
    for index in 0..function.blocks.len() {
        let mut block = std::mem::take(&mut function.blocks[index]);
        let mut rewriter =
            Rewriter { function, addresses: &addresses, block: index as u32, nodes: Vec::new() };
        block.params.iter().for_each(|&param| rewriter.store(param));
        for &id in &block.nodes {
            for number in 0..rewriter.function[id].args.len() {
                rewriter.function.nodes[id.index()].args[number] =
                    rewriter.load(rewriter.function[id].args[number]);
            }
            rewriter.nodes.push(id);
            rewriter.store(id);
        }
        for operand in block
            .exit
            .operands_mut()
            .into_iter()
            .chain(block.edges.iter_mut().flat_map(|edge| &mut edge.arguments))
        {
            *operand = rewriter.load(*operand);
        }
        block.nodes = rewriter.nodes;
        function.blocks[index] = block;
    }
}

/// The values to demote, each with the address of its new stack object.
fn choose(function: &mut Function, flow: &Flow) -> FxHashMap<Id, Id> {
    let mut addresses = FxHashMap::default();
    if function.blocks.len() * function.nodes.len() <= ALLOWANCE {
        return addresses;
    }
    let (mut spans, mut frequencies) =
        (vec![0; function.nodes.len()], vec![0.0; function.nodes.len()]);
    for (index, block) in function.blocks.iter().enumerate() {
        let args = block.nodes.iter().flat_map(|&id| &function[id].args);
        for id in args
            .chain(block.edges.iter().flat_map(|edge| &edge.arguments))
            .copied()
            .chain(block.exit_operands())
        {
            let home = function[id].block as usize;
            if home != index && function.constant(id).is_none() {
                spans[id.index()] = flow.span(home, index).max(spans[id.index()]);
                frequencies[id.index()] += flow.frequency(index);
            }
        }
    }
    let mut excess = spans
        .iter()
        .sum::<usize>()
        .saturating_sub(SPAN_PER_BLOCK * function.blocks.len() + ALLOWANCE);
    let mut order: Vec<_> = (0..spans.len()).filter(|&id| excess > 0 && spans[id] > 0).collect();
    let density = |id: usize| frequencies[id] / spans[id] as f32;
    order.sort_by(|&a, &b| density(a).total_cmp(&density(b)));
    for id in order {
        if excess == 0 {
            break;
        }
        excess = excess.saturating_sub(spans[id]);
        let op = Op::Constant(Constant {
            base: Base::Object(function.stack.objects.len() as u32),
            offset: 0,
        });
        function.stack.objects.push(function.nodes[id].class.bytes());
        let (class, args) = (Class::Pair, Default::default());
        let address =
            Node { op, class, args, known: Known::nothing(class), block: 0, loc: Loc::default() };
        addresses.insert(Id(id as u32), function.add(address));
    }
    addresses
}

struct Rewriter<'a> {
    function: &'a mut Function,
    addresses: &'a FxHashMap<Id, Id>,
    block: u32,
    nodes: Vec<Id>,
}

impl Rewriter<'_> {
    fn push(&mut self, op: Op, args: &[Id], like: Id) -> Id {
        let id = self.function.add(Node {
            op,
            args: args.into(),
            block: self.block,
            ..self.function[like].clone()
        });
        self.nodes.push(id);
        id
    }

    fn store(&mut self, id: Id) {
        if let Some(&address) = self.addresses.get(&id) {
            self.push(
                Op::Store { width: self.function[id].class.width(), volatile: false },
                &[address, id],
                id,
            );
        }
    }

    fn load(&mut self, id: Id) -> Id {
        let (width, home) = (self.function[id].class.width(), self.function[id].block);
        match self.addresses.get(&id).filter(|_| home != self.block) {
            Some(&address) => {
                self.push(Op::Load { width, signed: false, volatile: false }, &[address], id)
            }
            None => id,
        }
    }
}
