//! Proves an allocation right, using nothing of the allocator but its result.
//!
//! The allocated code is run on symbols. Each 16-bit cell, in a register or a slot, holds the set of value halves that
//! it is known to equal; at a join only what holds on every path is kept. Every operand must then be found in its register.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::parallel::cells;
use super::{Allocation, Location, Move};
use crate::mir::{Function, Role, Value, View};
use crate::registers::{CALLEE_SAVED, Class, UNIT_COUNT, Unit, Units};

pub type Half = (Value, u8);
type Names = SmallVec<[Half; 2]>;

#[derive(Clone, Default, PartialEq)]
pub struct State(BTreeMap<u32, Names>);

impl State {
    /// Each of some cells, with each half that it holds.
    pub fn contents(&self, cells: Range<u32>) -> impl Iterator<Item = (u32, Half)> {
        self.0.range(cells).flat_map(|(&cell, names)| names.iter().map(move |&half| (cell, half)))
    }

    /// Applies an instruction that has been checked.
    pub fn execute(&mut self, function: &Function, allocation: &Allocation, inst: u32) {
        _ = run(function, allocation, inst, self);
    }

    fn names(&self, location: Location, unit: u8) -> Names {
        match location.offset(unit) {
            Location::Constant(value, offset) => smallvec![(value, offset)],
            place => self.0.get(&cells(place, Class::Half).start).cloned().unwrap_or_default(),
        }
    }

    pub fn apply(&mut self, step: &Move) {
        let moved: SmallVec<[Names; 2]> =
            (0..step.class.units()).map(|unit| self.names(step.from, unit)).collect();
        self.0.extend(cells(step.to, step.class).zip(moved));
    }

    fn holds(&self, register: Unit, view: View) -> bool {
        let wanted = |unit| (view.value, view.offset + unit);
        (0..view.class.units())
            .all(|unit| self.names(Location::Register(register), unit).contains(&wanted(unit)))
    }

    fn destroy(&mut self, units: Units) {
        for unit in (0..UNIT_COUNT as u32).filter(|unit| units >> unit & 1 != 0) {
            self.0.remove(&unit);
        }
    }

    /// Renames across an edge: whatever holds an argument now holds its parameter, and nothing else does.
    fn bind(&mut self, params: &[Value], arguments: &[View]) {
        for names in self.0.values_mut() {
            let mut bound = Names::new();
            for (&param, argument) in params.iter().zip(arguments) {
                let present =
                    |&unit: &u8| names.contains(&(argument.value, argument.offset + unit));
                bound.extend((0..argument.class.units()).filter(present).map(|unit| (param, unit)));
            }
            names.retain(|(value, _)| !params.contains(value));
            names.extend(bound);
        }
    }

    /// Keeps what `other` agrees with, and returns whether anything went.
    fn meet(&mut self, other: &State) -> bool {
        let mut changed = false;
        self.0.retain(|cell, names| {
            let before = names.len();
            names.retain(|name| other.0.get(cell).is_some_and(|theirs| theirs.contains(name)));
            changed |= names.len() < before;
            !names.is_empty()
        });
        changed
    }
}

pub fn check(function: &Function, allocation: &Allocation) -> Result<(), String> {
    entry_states(function, allocation).map(drop)
}

/// Checks the allocation, and returns what is known at the start of each block.
pub fn entry_states(
    function: &Function,
    allocation: &Allocation,
) -> Result<Vec<Option<State>>, String> {
    let mut entry_states: Vec<Option<State>> = vec![None; function.blocks.len()];
    entry_states[0] = Some(State::default());
    // States only shrink, so an operand that is missing on any visit is missing for good.
    let mut pending = std::collections::BTreeSet::from([0]);
    while let Some(index) = pending.pop_first() {
        let block = &function.blocks[index];
        let mut state = entry_states[index].clone().unwrap_or_default();
        let first_move = allocation.moves.partition_point(|&(inst, _)| inst < block.insts.start);
        let mut moves = allocation.moves[first_move..].iter().peekable();
        for inst in block.insts.clone() {
            while let Some((_, step)) = moves.next_if(|(before, _)| *before == inst) {
                let is_copy =
                    matches!((step.from, step.to), (Location::Register(_), Location::Register(_)));
                let is_tied =
                    function.operands_of(inst).iter().any(|operand| operand.role == Role::Tied);
                if function.insts[inst as usize].glued && !is_copy && !is_tied {
                    return Err(format!(
                        "{step:?} may destroy the flags that instruction {inst} reads"
                    ));
                }
                state.apply(step);
            }
            run(function, allocation, inst, &mut state).map_err(|problem| {
                format!(
                    "instruction {inst} ({:?}): {problem}",
                    function.insts[inst as usize].template
                )
            })?;
        }
        for (number, edge) in function.flow.successors(index).iter().enumerate() {
            let mut state = state.clone();
            for step in &allocation.edge_moves[index][number] {
                state.apply(step);
            }
            state.bind(&function.blocks[edge.to].params, &block.arguments[number]);
            let changed = match &mut entry_states[edge.to] {
                Some(known) => known.meet(&state),
                unvisited => unvisited.replace(state).is_none(),
            };
            if changed {
                pending.insert(edge.to);
            }
        }
    }
    Ok(entry_states)
}

/// Checks one instruction's operands, and applies its effect.
fn run(
    function: &Function,
    allocation: &Allocation,
    inst: u32,
    state: &mut State,
) -> Result<(), String> {
    let mut operands = function.operands_of(inst).to_vec();
    if allocation.swapped[inst as usize] {
        let [_, tied, other, ..] = &mut operands[..] else { return Err("nothing to swap".into()) };
        if other.role != Role::Commutes {
            return Err("its operands may not be swapped".into());
        }
        std::mem::swap(&mut tied.view, &mut other.view);
    }
    let registers = &allocation.registers[function.operand_range(inst)];
    let placed =
        || operands.iter().zip(registers).filter(|(operand, _)| operand.role != Role::ConstantDef);
    let units_of = |wanted: fn(Role) -> bool| {
        placed()
            .filter(|(operand, _)| wanted(operand.role))
            .fold(0, |all, (o, &unit)| all | o.view.class.at(unit))
    };
    let (written, written_early) =
        (units_of(Role::is_def), units_of(|role| role == Role::EarlyDef));
    let details = &function.insts[inst as usize];
    for (operand, &register) in placed() {
        let units = operand.view.class.at(register);
        let is_allowed = match operand.role {
            Role::Fixed(unit) | Role::FixedDef(unit) => register == unit,
            Role::Tied | Role::TiedRegister => register == registers[0],
            Role::LateUse => units & (written | details.clobbers) == 0,
            Role::Target => !details.template.is_tail_call() || units & CALLEE_SAVED == 0,
            Role::Use | Role::Commutes => units & written_early == 0,
            Role::EarlyDef => units & details.clobbers == 0,
            Role::Def | Role::ConstantDef => true,
        };
        if !is_allowed
            || register % operand.view.class.units() != 0
            || units & function.reserved != 0
        {
            return Err(format!("{operand:?} may not be in unit {register}"));
        }
        if !operand.role.is_def() && !state.holds(register, operand.view) {
            return Err(format!("{operand:?} is not in unit {register}"));
        }
    }
    state.destroy(details.clobbers);
    for (operand, &register) in placed().filter(|(operand, _)| operand.role.is_def()) {
        for unit in 0..operand.view.class.units() {
            state.0.insert(u32::from(register + unit), smallvec![(operand.view.value, unit)]);
        }
    }
    Ok(())
}
