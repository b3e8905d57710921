//! Turns a planned region into one Cranelift function.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, Function, InstBuilder, JumpTableData, SigRef, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use sd8516_isa::{ADDRESS_MASK, Op, Width};

use super::abi::{Addresses, BUDGET_SHIFT, OUTSIDE_WINDOW, REFUSED, scratch};
use super::alu::Term;
use super::compiler::{helper_signature, region_signature};
use super::join::Join;
use super::path::{Emitter, Spaces};
use super::plan::{Edge, Plan};
use super::region::{Region, Target};
use super::state::State;
use super::view::ALL_UNITS;
use crate::interpreter::Key;
use crate::semantics::{Alu, Binary, Control, Relation, TABLE_CYCLES, TAKEN_CYCLES, execute};

/// A node that has run this often without taking an edge makes the edge cold.
const ENOUGH_RUNS_TO_JUDGE: u32 = 200;

/// A path to a node that is not emitted yet.
struct Arrival {
    /// Empty. `None` stands for the block that is being filled.
    block: Option<Block>,
    state: State,
    runs: u32,
}

struct RegionEmitter<'a> {
    emitter: Emitter<'a>,
    region: &'a Region,
    plan: &'a Plan,
    addresses: Addresses,
    region_signature: SigRef,
    /// Like every gate, these take a key and the host address of SP.
    return_block: Block,
    chain_block: Block,
    gates: Vec<Option<Block>>,
    arrivals: Vec<Vec<Arrival>>,
    loops: Vec<Option<Join>>,
    /// Blocks that leave the region for the interpreter, to be filled last.
    refusals: Vec<(Block, State, Key)>,
}

pub(super) fn emit(
    function: &mut Function,
    context: &mut FunctionBuilderContext,
    isa: &dyn TargetIsa,
    region: &Region,
    plan: &Plan,
    addresses: Addresses,
) {
    function.signature = region_signature();
    let spaces = Spaces::declare(function);
    let mut code = FunctionBuilder::new(function, context);
    let mut edge_block = || {
        let block = code.create_block();
        for kind in [I32, I64] {
            code.append_block_param(block, kind);
        }
        block
    };
    let (entry, return_block, chain_block) = (edge_block(), edge_block(), edge_block());
    let gates = plan.nodes.iter().map(|node| node.has_gate.then(&mut edge_block)).collect();
    let region_signature = code.import_signature(region_signature());
    let helper_signature = code.import_signature(helper_signature(isa));
    let state = State::in_memory(code.block_params(entry)[1], 0);
    let mut it = RegionEmitter {
        emitter: Emitter {
            code,
            state,
            spaces,
            helper_signature,
            refusal: None,
            origin: addresses.origin as i64,
            stores_slowly: false,
            may_refuse: true,
            computed_cost: None,
        },
        region,
        plan,
        addresses,
        region_signature,
        return_block,
        chain_block,
        gates,
        arrivals: plan.nodes.iter().map(|_| Vec::new()).collect(),
        loops: plan.nodes.iter().map(|_| None).collect(),
        refusals: Vec::new(),
    };
    it.entry(entry);
    for (place, &node) in plan.order.iter().enumerate() {
        it.start_node(node);
        it.instruction(node, plan.order.get(place + 1).copied());
    }
    it.exits();
    it.emitter.code.seal_all_blocks();
    it.emitter.code.finalize(isa.frontend_config());
}

fn arguments(values: [Value; 2]) -> [BlockArg; 2] {
    values.map(BlockArg::from)
}

impl RegionEmitter<'_> {
    fn open(&mut self, block: Block) -> [Value; 2] {
        self.emitter.code.switch_to_block(block);
        let values: [Value; 2] =
            self.emitter.code.block_params(block).try_into().expect("it has two parameters");
        self.emitter.state = State::in_memory(values[1], 0);
        values
    }

    fn key_value(&mut self, key: u32) -> Value {
        self.emitter.code.ins().iconst(I32, i64::from(key))
    }

    /// The cells have no tags, so a region also answers for keys that are not its own, by returning them.
    fn entry(&mut self, block: Block) {
        let values = self.open(block);
        if self.region.nodes.iter().any(|node| node.calls_out) {
            let top = self.emitter.code.ins().get_stack_pointer(I64);
            self.require_bound(
                IntCC::UnsignedGreaterThanOrEqual,
                top,
                scratch::HOST_STACK_FLOOR,
                values,
                REFUSED,
            );
        }
        let mut entries = self.plan.entries(self.region);
        let first = entries.next().expect("the root or a loop around it is an entry");
        let root = self.region.nodes[first].step.key;
        let is_other =
            self.emitter.code.ins().icmp_imm_u(IntCC::NotEqual, values[0], i64::from(root.0));
        let (others, unknown) = (self.emitter.cold_block(), self.emitter.cold_block());
        let gate = |it: &Self, node: usize| it.gates[node].expect("entries have gates");
        let root_gate = gate(self, first);
        self.emitter.code.ins().brif(is_other, others, &[], root_gate, &arguments(values));

        let mut switch = Switch::new();
        let mut jumps = vec![(unknown, self.return_block)];
        for node in entries {
            let block = self.emitter.cold_block();
            switch.set_entry(self.region.nodes[node].step.key.0.into(), block);
            jumps.push((block, gate(self, node)));
        }
        self.emitter.code.switch_to_block(others);
        switch.emit(&mut self.emitter.code, values[0], unknown);
        for (from, to) in jumps {
            self.emitter.code.switch_to_block(from);
            self.emitter.code.ins().jump(to, &arguments(values));
        }
    }

    /// Returns `values`, with `reason` in the key, unless `condition` holds.
    fn require(&mut self, condition: Value, mut values: [Value; 2], reason: u32) {
        let (failed, next) = (self.emitter.cold_block(), self.emitter.block());
        self.emitter.code.ins().brif(condition, next, &[], failed, &[]);
        self.emitter.code.switch_to_block(failed);
        values[0] = self.emitter.code.ins().bor_imm_u(values[0], i64::from(reason));
        self.emitter.code.ins().jump(self.return_block, &arguments(values));
        self.emitter.code.switch_to_block(next);
    }

    fn require_bound(
        &mut self,
        relation: IntCC,
        value: Value,
        bound: usize,
        values: [Value; 2],
        reason: u32,
    ) {
        let bound = self.emitter.load_scratch(Width::Quad, bound);
        let bound = self.emitter.value(bound);
        let within = self.emitter.code.ins().icmp(relation, value, bound);
        self.require(within, values, reason);
    }

    fn has_budget_for(&mut self, node: usize, known: Option<Value>) -> Value {
        let need = i64::from(self.plan.nodes[node].need) << BUDGET_SHIFT;
        let budget = known.unwrap_or_else(|| self.emitter.code.ins().get_pinned_reg(I64));
        self.emitter.code.ins().icmp_imm_s(
            IntCC::SignedGreaterThanOrEqual,
            budget,
            need + self.emitter.state.spent,
        )
    }

    fn gate(&mut self, node: usize, block: Block) {
        let plan = &self.plan.nodes[node];
        let mut values = self.open(block);
        // Only the root and the returns from calls are entered in the normal run of things.
        if node != 0 && !plan.follows_gated_edge {
            self.emitter.code.set_cold_block(block);
            self.emitter.state.cold = true;
        }
        values[0] = self.key_value(self.region.nodes[node].step.key.0);
        let has_budget = self.has_budget_for(node, None);
        self.require(has_budget, values, REFUSED);
        if let Some((low, high)) = plan.stack_reach {
            for (relation, offset, bound) in [
                (IntCC::UnsignedGreaterThanOrEqual, low, scratch::WINDOW_START),
                (IntCC::UnsignedLessThanOrEqual, high, scratch::WINDOW_END),
            ] {
                let end = self.emitter.offset(values[1], (offset - plan.depth).into());
                self.require_bound(relation, end, bound, values, REFUSED | OUTSIDE_WINDOW);
            }
        }
        self.emitter.state.frame = self.emitter.offset(values[1], (-plan.depth).into());
        self.emitter.state.depth = plan.depth;
        self.arrive_later(node, 0);
    }

    fn arrive_later(&mut self, node: usize, runs: u32) {
        let block = self.emitter.block();
        self.emitter.code.ins().jump(block, &[]);
        self.arrivals[node].push(Arrival { block: Some(block), state: self.emitter.state, runs });
    }

    /// Joins the paths into `node`, and leaves the emitter where its code goes.
    fn start_node(&mut self, node: usize) {
        if let Some(gate) = self.gates[node] {
            self.gate(node, gate);
        }
        let plan = &self.plan.nodes[node];
        let mut arrivals = std::mem::take(&mut self.arrivals[node]);
        arrivals.sort_by_key(|arrival| std::cmp::Reverse(arrival.runs));
        let join = match (plan.heads, &arrivals[..]) {
            (Some(body), _) => Join::for_loop(&mut self.emitter, plan, body),
            (None, [only]) => return self.resume(only),
            (None, _) => {
                let states: Vec<&State> = arrivals.iter().map(|arrival| &arrival.state).collect();
                Join::for_paths(&mut self.emitter, plan, &states)
            }
        };
        for arrival in &arrivals {
            self.resume(arrival);
            let arguments = join.prepare_arrival(&mut self.emitter);
            self.emitter.charge_down_to(join.state.spent);
            self.emitter.code.ins().jump(join.block, &arguments);
        }
        let cold = plan.heads.is_none() && arrivals.iter().all(|arrival| arrival.state.cold);
        if cold {
            self.emitter.code.set_cold_block(join.block);
        }
        self.emitter.code.switch_to_block(join.block);
        self.emitter.state = State { cold, ..join.state };
        self.loops[node] = plan.heads.and(Some(join));
    }

    fn resume(&mut self, arrival: &Arrival) {
        if let Some(block) = arrival.block {
            self.emitter.code.switch_to_block(block);
        }
        self.emitter.state = arrival.state;
    }

    fn instruction(&mut self, node: usize, emitted_next: Option<usize>) {
        let step = &self.region.nodes[node].step;
        let before = self.emitter.state;
        self.emitter.stores_slowly = step.profile.stores_slowly();
        self.emitter.may_refuse = self.region.nodes[node].effects.may_refuse;
        self.emitter.state.spent += i64::from(step.cycles) << BUDGET_SHIFT | 1;
        let Ok(control) = execute(&mut self.emitter, step.op, step.shape, &step.operands);
        if let Control::Draw(op) = control {
            self.emitter.draw(op, step.cycles);
        }
        if let Some(block) = self.emitter.refusal.take() {
            self.refusals.push((block, before, step.key));
        }
        if self.emitter.computed_cost.is_some() {
            let budget = self.emitter.budget_after_computed_cost();
            self.emitter.code.ins().set_pinned_reg(budget);
            self.emitter.computed_cost = None;
        }
        match control {
            Control::Next => match self.plan.nodes[node].edges[0] {
                Edge::Plain(next)
                    if Some(next) == emitted_next && self.has_no_other_way_in(next) =>
                {
                    self.arrivals[next].push(Arrival {
                        block: None,
                        state: self.emitter.state,
                        runs: 0,
                    });
                }
                _ => self.follow(node, 0),
            },
            Control::Draw(_) => self.follow(node, 0),
            Control::Branch(taken) => self.branch(node, taken, TAKEN_CYCLES),
            Control::Repeat(again) => self.branch(node, again, 0),
            Control::Table(index) => self.table(node, index),
            Control::Jump(target) => self.jump(node, target),
            Control::System => unreachable!("regions hold only what can be translated"),
        }
    }

    fn has_no_other_way_in(&self, node: usize) -> bool {
        self.arrivals[node].is_empty()
            && self.gates[node].is_none()
            && self.plan.nodes[node].heads.is_none()
    }

    /// An estimate of how often an edge was taken.
    fn runs(&self, node: usize, edge: usize) -> u32 {
        let runs = |node: usize| self.region.nodes[node].step.profile.runs;
        let of = |edge: usize| match self.region.nodes[node].targets[edge] {
            Target::Node(target) => runs(target).min(runs(node)),
            Target::Outside(_) => 0,
        };
        // A target that other paths reach too seems hotter than it is, so the rarer side of a branch counts.
        match self.region.nodes[node].targets.len() {
            2 if of(1 - edge) < of(edge) => runs(node) - of(1 - edge),
            _ => of(edge),
        }
    }

    fn edge_block(&mut self, node: usize, edge: usize) -> Block {
        if self.is_rare(node, edge) { self.emitter.cold_block() } else { self.emitter.block() }
    }

    fn is_rare(&self, node: usize, edge: usize) -> bool {
        self.runs(node, edge) == 0
            && self.region.nodes[node].step.profile.runs >= ENOUGH_RUNS_TO_JUDGE
    }

    /// Fills the block of each edge. All but the last, which falls through, cost `taken_cycles`.
    fn follow_each(&mut self, node: usize, blocks: &[(usize, Block)], taken_cycles: u32) {
        let (state, last) = (self.emitter.state, self.region.nodes[node].targets.len() - 1);
        for &(edge, block) in blocks {
            self.emitter.code.switch_to_block(block);
            self.emitter.state = State { cold: state.cold || self.is_rare(node, edge), ..state };
            if edge != last {
                self.emitter.state.spent += i64::from(taken_cycles) << BUDGET_SHIFT;
            }
            self.follow(node, edge);
        }
    }

    fn branch(&mut self, node: usize, taken: Term, taken_cycles: u32) {
        let blocks = [0, 1].map(|edge| (edge, self.edge_block(node, edge)));
        // Cranelift lays out a branch's second block next.
        let common = usize::from(self.runs(node, 1) >= self.runs(node, 0));
        let condition = if common == 1 { taken } else { self.emitter.not(taken) };
        let condition = self.emitter.value(condition);
        self.emitter.code.ins().brif(condition, blocks[1 - common].1, &[], blocks[common].1, &[]);
        self.follow_each(node, &blocks, taken_cycles);
    }

    fn table(&mut self, node: usize, index: Term) {
        let targets = &self.region.nodes[node].targets;
        let last = targets.len() - 1;
        let mut blocks = vec![(last, self.edge_block(node, last))];
        let mut calls = Vec::new();
        for edge in 0..last {
            let known = blocks[1..].iter().find(|&&(earlier, _)| targets[earlier] == targets[edge]);
            let block = known.map(|&(_, block)| block).unwrap_or_else(|| {
                blocks.push((edge, self.edge_block(node, edge)));
                blocks[blocks.len() - 1].1
            });
            calls.push(self.emitter.code.func.dfg.block_call(block, &[]));
        }
        let otherwise = self.emitter.code.func.dfg.block_call(blocks[0].1, &[]);
        let table = self.emitter.code.create_jump_table(JumpTableData::new(otherwise, &calls));
        let index = self.emitter.value(index);
        self.emitter.code.ins().br_table(index, table);
        self.follow_each(node, &blocks, TABLE_CYCLES);
    }

    fn jump(&mut self, node: usize, address: Term) {
        let from = &self.region.nodes[node];
        let (is_return, mode) = (from.step.op == Op::Ret, from.step.key.at(0));
        if !is_return && !from.calls_out && !from.targets.is_empty() {
            return self.follow(node, 0);
        }
        let masked =
            self.emitter.with_constant(Binary::And, Width::Long, address, ADDRESS_MASK.into());
        let key = self.emitter.with_constant(Binary::Or, Width::Long, masked, mode.0.into());
        let key = self.emitter.value(key);
        if from.calls_out {
            return self.call(node, key);
        }
        if let Some(&expected) = from.targets.first() {
            let expected = Term::Constant(Width::Long, self.region.key(expected).address().into());
            let as_expected = self.emitter.compare(Relation::Equal, Width::Long, address, expected);
            let (as_expected, elsewhere) =
                (self.emitter.value(as_expected), self.emitter.cold_block());
            self.emitter.require(as_expected, elsewhere, &[]);
            let state = self.emitter.state;
            self.follow(node, 0);
            self.emitter.code.switch_to_block(elsewhere);
            self.emitter.state = state;
        }
        self.leave(key, if is_return { self.return_block } else { self.chain_block });
    }

    /// A guest call is a host call, so that the host predicts its return. Any other way back unwinds this frame too.
    fn call(&mut self, node: usize, key: Value) {
        let values = self.flush_for_edge(key);
        let callee = self.cell(key);
        let call = self.emitter.code.ins().call_indirect(self.region_signature, callee, &values);
        let results = self.emitter.code.inst_results(call);
        let values = [results[0], results[1]];
        let expected = self.region.key(self.region.nodes[node].targets[0]);
        let as_expected =
            self.emitter.code.ins().icmp_imm_u(IntCC::Equal, values[0], i64::from(expected.0));
        self.require(as_expected, values, 0);
        let next = match self.plan.nodes[node].edges[0] {
            Edge::Gated(next) => self.gates[next].expect("gated edges go to gates"),
            _ => self.chain_block,
        };
        self.emitter.code.ins().jump(next, &arguments(values));
    }

    fn cell(&mut self, key: Value) -> Value {
        self.addresses.load_cell(&mut self.emitter.code, self.emitter.spaces.tables, key)
    }

    /// Ends the current block with one of the node's edges.
    fn follow(&mut self, node: usize, edge: usize) {
        let key = self.region.key(self.region.nodes[node].targets[edge]);
        match self.plan.nodes[node].edges[edge] {
            Edge::Outside => self.leave_for(key.0, self.chain_block),
            Edge::Gated(next) => {
                self.leave_for(key.0, self.gates[next].expect("gated edges go to gates"))
            }
            Edge::Plain(next) => self.arrive_later(next, self.runs(node, edge) + 1),
            Edge::Tested(next) => {
                // On a back edge the test comes last, so that it is the loop's only taken branch.
                let back = self.loops[next]
                    .as_ref()
                    .map(|join| (join.block, join.prepare_arrival(&mut self.emitter)));
                let budget = back.as_ref().and_then(|_| self.emitter.charge_down_to(0));
                let (has_budget, refusal) =
                    (self.has_budget_for(next, budget), self.emitter.cold_block());
                self.refusals.push((refusal, self.emitter.state, key));
                if let Some((header, arguments)) = back {
                    self.emitter.code.ins().brif(has_budget, header, &arguments, refusal, &[]);
                } else {
                    self.emitter.require(has_budget, refusal, &[]);
                    self.arrive_later(next, self.runs(node, edge) + 1);
                }
            }
        }
    }

    fn flush_for_edge(&mut self, key: Value) -> [Value; 2] {
        self.emitter.flush(ALL_UNITS);
        self.emitter.charge_down_to(0);
        [key, self.emitter.offset(self.emitter.state.frame, self.emitter.state.depth.into())]
    }

    fn leave(&mut self, key: Value, through: Block) {
        let values = self.flush_for_edge(key);
        self.emitter.code.ins().jump(through, &arguments(values));
    }

    fn leave_for(&mut self, key: u32, through: Block) {
        let key = self.key_value(key);
        self.leave(key, through);
    }

    fn exits(&mut self) {
        for (block, state, key) in std::mem::take(&mut self.refusals) {
            self.emitter.code.switch_to_block(block);
            self.emitter.state = state;
            self.leave_for(key.0 | REFUSED, self.return_block);
        }
        let values = self.open(self.chain_block);
        let next = self.cell(values[0]);
        self.emitter.code.ins().return_call_indirect(self.region_signature, next, &values);
        let values = self.open(self.return_block);
        self.emitter.code.ins().return_(&values);
    }
}
