//! What the paths into a node agree to keep in host values.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg};
use sd8516_isa::Width;

use super::alu::{Term, container};
use super::path::Emitter;
use super::plan::{Loop, NodePlan};
use super::state::State;
use super::view::{Units, View, flag_unit};
use crate::semantics::{Flag, FlagSource};

#[derive(Clone, Copy)]
enum Carried {
    View(View),
    Flag(Flag),
}

/// A block whose parameters are the frame pointer and the carried registers.
pub(super) struct Join {
    pub block: Block,
    carried: Vec<Carried>,
    /// What must be right in the scratch space on arrival.
    flushed: Units,
    /// The state inside the block.
    pub state: State,
}

/// Copies to `kept` the widest parts of `view` that are the same value on every path, and gives their units.
fn keep_shared(view: View, arrivals: &[&State], kept: &mut [Option<Term>; View::COUNT]) -> Units {
    let value = arrivals[0].views[view.index()];
    if value.is_some() && arrivals.iter().all(|state| state.views[view.index()] == value) {
        kept[view.index()] = value;
        return view.units();
    }
    view.halves().map(|half| keep_shared(half, arrivals, kept)).sum()
}

impl Join {
    /// A loop carries the live registers that it uses. The rest wait in memory.
    pub fn for_loop(emitter: &mut Emitter, plan: &NodePlan, body: Loop) -> Join {
        let carried = plan.live & (body.reads | body.writes);
        let state = State {
            dirty: carried & body.writes,
            ..State::in_memory(emitter.state.frame, plan.depth)
        };
        Join::new(emitter, plan, carried, plan.live_whole, state)
    }

    /// Other joins carry the live registers that the most common path holds, which is the first of `arrivals`.
    pub fn for_paths(emitter: &mut Emitter, plan: &NodePlan, arrivals: &[&State]) -> Join {
        let common = arrivals[0];
        let dirty = arrivals.iter().fold(0, |dirty, state| dirty | state.dirty);
        let mut kept_views = [None; View::COUNT];
        let mut kept: Units =
            View::pairs().map(|pair| keep_shared(pair, arrivals, &mut kept_views)).sum();
        let kept_flags = Flag::ALL.map(|flag| {
            let source = common.flags[flag as usize];
            let is_shared = source.is_some()
                && arrivals.iter().all(|state| state.flags[flag as usize] == source);
            kept |= if is_shared { flag_unit(flag) } else { 0 };
            source.filter(|_| is_shared)
        });
        let carried = plan.live & common.held() & !kept;
        let held_whole = View::pairs().filter(|pair| common.views[pair.index()].is_some());
        let whole = plan.live_whole | held_whole.map(View::units).sum::<Units>();

        let state = State {
            views: kept_views,
            flags: kept_flags,
            dirty: dirty & (carried | kept),
            ..*common
        };
        Join::new(emitter, plan, carried, whole, state)
    }

    /// Adds `units` to `state` as parameters. Pairs in `whole` go as one value.
    fn new(
        emitter: &mut Emitter,
        plan: &NodePlan,
        units: Units,
        whole: Units,
        state: State,
    ) -> Join {
        let block = emitter.code.create_block();
        let frame = emitter.code.append_block_param(block, I64);
        let mut state = State { frame, depth: plan.depth, open_lines: [None; _], ..state };
        let mut parameter =
            |width| Some(Term::Computed(emitter.code.append_block_param(block, container(width))));
        let mut carried = Vec::new();
        let mut views: Vec<View> = View::pairs().collect();
        while let Some(view) = views.pop() {
            let wanted = if view.width() == Width::Long { units & whole } else { units };
            if wanted & view.units() == view.units() {
                state.views[view.index()] = parameter(view.width());
                carried.push(Carried::View(view));
            } else if units & view.units() != 0 {
                views.extend(view.halves());
            }
        }
        for flag in Flag::ALL.into_iter().filter(|&flag| units & flag_unit(flag) != 0) {
            state.flags[flag as usize] = parameter(Width::Byte).map(FlagSource::Bit);
            carried.push(Carried::Flag(flag));
        }
        Join { block, carried, flushed: plan.observed & !state.dirty, state }
    }

    /// Brings the emitter's registers into line, and gives the arguments for a jump here.
    pub fn prepare_arrival(&self, emitter: &mut Emitter) -> Vec<BlockArg> {
        let mut arguments: Vec<BlockArg> = vec![emitter.state.frame.into()];
        for carried in &self.carried {
            let term = match *carried {
                Carried::View(view) => emitter.view(view),
                Carried::Flag(flag) => emitter.flag(flag).evaluate(emitter, flag),
            };
            arguments.push(emitter.value(term).into());
        }
        emitter.flush(self.flushed);
        arguments
    }
}
