//! What the paths into a node agree to keep in host values.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder};
use sd8516_isa::Width;

use super::alu::{Term, container};
use super::effects::{Units, flag_unit, pair_units};
use super::path::Emitter;
use super::plan::{Loop, NodePlan};
use super::state::State;
use crate::semantics::{Flag, FlagSource};

#[derive(Clone, Copy)]
enum Carried {
    Pair(usize),
    Word(usize),
    Flag(Flag),
}

/// A block whose parameters are the origin, the budget, the frame pointer and the carried registers.
pub(super) struct Join {
    pub block: Block,
    carried: Vec<Carried>,
    /// What must be right in the scratch space on arrival.
    flushed: Units,
    /// The state inside the block.
    pub state: State,
}

impl Join {
    /// A loop carries the live registers that it uses. The rest wait in memory.
    pub fn for_loop(emitter: &mut Emitter, plan: &NodePlan, body: Loop) -> Join {
        let carried = plan.live & (body.reads | body.writes);
        Join::new(emitter, plan, carried, plan.live_whole, carried & body.writes, 0)
    }

    /// Other joins carry the live registers that the most common path holds, which is the first of `arrivals`.
    pub fn for_paths(emitter: &mut Emitter, plan: &NodePlan, arrivals: &[&State]) -> Join {
        let common = arrivals[0];
        let dirty = arrivals.iter().fold(0, |dirty, state| dirty | state.dirty);
        let mut unchanged = 0;
        let mut whole = plan.live_whole;
        for pair in 0..8 {
            let views = |state: &State| {
                (state.pairs[pair], state.words[2 * pair], state.words[2 * pair + 1])
            };
            let same_pair = |state: &&State| {
                views(state) == views(common)
                    || state.pairs[pair].is_some_and(|value| Some(value) == common.pairs[pair])
            };
            if arrivals.iter().all(same_pair) {
                unchanged |= pair_units(pair);
            }
            if common.pairs[pair].is_some() {
                whole |= pair_units(pair);
            }
        }
        for flag in Flag::ALL {
            if arrivals
                .iter()
                .all(|state| state.flags[flag as usize] == common.flags[flag as usize])
            {
                unchanged |= flag_unit(flag);
            }
        }
        let kept = unchanged & common.held();
        let carried = plan.live & common.held() & !unchanged;

        let mut join =
            Join::new(emitter, plan, carried, whole, dirty & (carried | kept), common.spent);
        for pair in (0..8).filter(|&pair| kept & pair_units(pair) != 0) {
            join.state.pairs[pair] = common.pairs[pair];
            // A half that was taken from the pair on one path alone does not exist on the others.
            if common.pairs[pair].is_none() {
                join.state.words[2 * pair..][..2].copy_from_slice(&common.words[2 * pair..][..2]);
            }
        }
        for flag in Flag::ALL.into_iter().filter(|&flag| kept & flag_unit(flag) != 0) {
            join.state.flags[flag as usize] = common.flags[flag as usize];
        }
        join
    }

    fn new(
        emitter: &mut Emitter,
        plan: &NodePlan,
        units: Units,
        whole: Units,
        dirty: Units,
        spent: i64,
    ) -> Join {
        let block = emitter.code.create_block();
        let [origin, budget, frame] = [(); 3].map(|()| emitter.code.append_block_param(block, I64));
        let mut state =
            State { spent, dirty, ..State::in_memory(origin, budget, frame, plan.depth) };
        let mut parameter =
            |width| Some(Term::Computed(emitter.code.append_block_param(block, container(width))));
        let mut carried = Vec::new();
        for pair in 0..8 {
            if units & whole & pair_units(pair) == pair_units(pair) {
                state.pairs[pair] = parameter(Width::Long);
                carried.push(Carried::Pair(pair));
                continue;
            }
            for unit in (2 * pair..2 * pair + 2).filter(|unit| units >> unit & 1 != 0) {
                state.words[unit] = parameter(Width::Word);
                carried.push(Carried::Word(unit));
            }
        }
        for flag in Flag::ALL.into_iter().filter(|&flag| units & flag_unit(flag) != 0) {
            state.flags[flag as usize] = parameter(Width::Byte).map(FlagSource::Bit);
            carried.push(Carried::Flag(flag));
        }
        Join { block, carried, flushed: plan.observed & !dirty, state }
    }

    /// Ends the current block with a jump here.
    pub fn arrive(&self, emitter: &mut Emitter) {
        let budget = emitter.offset(emitter.state.budget, self.state.spent - emitter.state.spent);
        let mut arguments: Vec<BlockArg> =
            vec![emitter.state.origin.into(), budget.into(), emitter.state.frame.into()];
        for carried in &self.carried {
            let term = match *carried {
                Carried::Pair(pair) => emitter.pair(pair),
                Carried::Word(unit) => emitter.word(unit),
                Carried::Flag(flag) => emitter.flag(flag).evaluate(emitter, flag),
            };
            arguments.push(emitter.value(term).into());
        }
        emitter.flush(self.flushed);
        emitter.code.ins().jump(self.block, &arguments);
    }
}
