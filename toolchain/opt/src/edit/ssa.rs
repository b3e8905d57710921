//! Turns slots that are only loaded and stored whole into SSA values.
//!
//! Phis go on the iterated dominance frontier of a slot's stores, where the slot is live. Passes that
//! copy blocks use this too: they put the affected values in slots for a moment.

use sd8516_ir::{Block, Cfg, Dominators, Flags, Function, Id, Inst, Table, Type, Value};
use smallvec::SmallVec;

use super::Replacements;

struct Variable {
    ty: Type,
    stored_in: SmallVec<[Block; 4]>,
    /// Blocks that load it before they store it.
    live_in: SmallVec<[Block; 4]>,
}

/// `slots` has the address and type of each.
pub fn promote(function: &mut Function, slots: &[(Value, Type)]) {
    if slots.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut numbers = Table::filled(function.values.len(), None);
    (0..).zip(slots).for_each(|(number, slot): (u32, _)| numbers[slot.0] = Some(number));
    let number_of = |address: Value| {
        numbers.get(address.index()).copied().flatten().map(|number| number as usize)
    };

    let mut variables: Vec<Variable> = slots
        .iter()
        .map(|&(_, ty)| Variable { ty, stored_in: SmallVec::new(), live_in: SmallVec::new() })
        .collect();
    for &block in &cfg.order {
        for &value in &function[block].insts {
            let (Inst::Load(address) | Inst::Store { address, .. }) = *function.inst(value) else {
                continue;
            };
            let Some(variable) = number_of(address).map(|number| &mut variables[number]) else {
                continue;
            };
            if variable.stored_in.last() != Some(&block) {
                let list = if function.ty(value) == Type::Void {
                    &mut variable.stored_in
                } else {
                    &mut variable.live_in
                };
                list.extend((list.last() != Some(&block)).then_some(block));
            }
        }
    }
    let phis = place_phis(function, &cfg, &dominators, &variables);

    let mut current: Vec<Value> =
        variables.iter().map(|variable| function.undef(variable.ty)).collect();
    let (mut undo, mut scopes) = (Vec::new(), Vec::<(Block, usize)>::new());
    let mut replacements = Replacements::default();
    let mut last_source = Table::filled(function.blocks.len(), None);
    for &block in &dominators.preorder {
        while let Some((_, mark)) = scopes.pop_if(|scope| !dominators.dominates(scope.0, block)) {
            undo.drain(mark..).rev().for_each(|(number, value)| current[number] = value);
        }
        scopes.push((block, undo.len()));
        let mut insts = std::mem::take(&mut function[block].insts);
        phis[block].iter().for_each(|&(number, phi)| {
            undo.push((number, std::mem::replace(&mut current[number], phi)))
        });
        insts.retain(|&value| {
            match *function.inst(value) {
                Inst::Load(address) if let Some(number) = number_of(address) => {
                    replacements.set(value, current[number])
                }
                Inst::Store { value, address } if let Some(number) = number_of(address) => {
                    undo.push((number, std::mem::replace(&mut current[number], value)));
                }
                _ => return true,
            }
            false
        });
        insts.splice(0..0, phis[block].iter().map(|phi| phi.1));
        function[block].insts = insts;
        for next in function.blocks[block]
            .terminator
            .successors()
            .filter(|&next| last_source[next].replace(block) != Some(block))
        {
            for &(number, phi) in &phis[next] {
                if let Inst::Phi(incoming) = &mut function.values[phi].inst {
                    incoming.push((block, current[number]));
                }
            }
        }
    }
    replacements.apply(function);
}

/// Makes the empty phis that each block needs, with the number of the variable that each is for.
fn place_phis(
    function: &mut Function,
    cfg: &Cfg,
    dominators: &Dominators,
    variables: &[Variable],
) -> Table<Block, Vec<(usize, Value)>> {
    let count = function.blocks.len();
    let mut frontiers: Table<Block, SmallVec<[Block; 2]>> = Table::filled(count, SmallVec::new());
    for &block in &cfg.order {
        for &predecessor in cfg.predecessors(block) {
            let mut runner = predecessor;
            while runner != dominators.parent(block) && frontiers[runner].last() != Some(&block) {
                frontiers[runner].push(block);
                runner = dominators.parent(runner);
            }
        }
    }
    let mut phis = Table::filled(count, Vec::new());
    // Each table holds the number of the last variable for which it was true of a block.
    let [mut stores, mut live] = [(); 2].map(|()| Table::filled(count, usize::MAX));
    let mut pending = Vec::new();
    for (number, variable) in variables.iter().enumerate() {
        if let [only] = variable.stored_in[..]
            && variable
                .live_in
                .iter()
                .all(|&block| block != only && dominators.dominates(only, block))
        {
            continue;
        }
        variable.stored_in.iter().for_each(|&block| stores[block] = number);
        pending.extend(&variable.live_in);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut live[block], number) != number {
                pending.extend(
                    cfg.predecessors(block).iter().filter(|&&source| stores[source] != number),
                );
            }
        }
        pending.extend(&variable.stored_in);
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if std::mem::replace(&mut live[join], usize::MAX) == number {
                    let incoming = Vec::with_capacity(cfg.predecessors(join).len());
                    phis[join].push((
                        number,
                        function.add_inst(
                            Inst::Phi(incoming),
                            variable.ty,
                            Flags::empty(),
                            function[join].loc,
                        ),
                    ));
                    pending.push(join);
                }
            }
        }
    }
    phis
}

/// Slots that stand in for values while blocks are being copied.
#[derive(Default)]
pub struct Temporaries(Vec<(Value, Type)>);

impl Temporaries {
    pub fn add(&mut self, function: &mut Function, ty: Type) -> Value {
        let slot = function.add_slot(ty.bytes(), 1);
        self.0.push((slot, ty));
        slot
    }

    /// Sends each value that leaves its region through a slot, so that the region can be copied.
    /// `region` names a block's region by any one block. A phi's use counts as on its edge's source.
    /// The entry, where leaves count as defined, is in no region.
    pub fn isolate(function: &mut Function, region: &Table<Block, Option<Block>>) -> Self {
        let (mut temporaries, homes) = (Temporaries::default(), function.defining_blocks());
        let mut slots = Table::filled(function.values.len(), None);
        let mut at_ends = Vec::new();
        let mut reload = |function: &mut Function,
                          value: Value,
                          user: Block,
                          at_ends: &mut Vec<(Block, Value)>| {
            let home = *homes.get(value.index())?;
            if region[home].is_none() || region[home] == region[user] {
                return None;
            }
            let (ty, loc) = (function.ty(value), function[value].loc);
            let address = *slots[value].get_or_insert_with(|| {
                let address = temporaries.add(function, ty);
                at_ends.push((
                    home,
                    function.add_inst(
                        Inst::Store { value, address },
                        Type::Void,
                        Flags::empty(),
                        loc,
                    ),
                ));
                address
            });
            Some(function.add_inst(Inst::Load(address), ty, Flags::empty(), loc))
        };
        for block in function.blocks.ids() {
            let mut index = 0;
            let mut loads = Vec::new();
            while let Some(&value) = function[block].insts.get(index) {
                let mut inst = std::mem::replace(&mut function[value].inst, Inst::Undef);
                if let Inst::Phi(incoming) = &mut inst {
                    for (source, operand) in incoming {
                        if let Some(load) = reload(function, *operand, *source, &mut at_ends) {
                            at_ends.push((*source, load));
                            *operand = load;
                        }
                    }
                } else {
                    inst.map_operands(|operand| {
                        reload(function, operand, block, &mut at_ends)
                            .inspect(|&load| loads.push(load))
                            .unwrap_or(operand)
                    });
                }
                function[value].inst = inst;
                index += 1;
            }
            if let Some(load) = function[block]
                .terminator
                .operand()
                .and_then(|operand| reload(function, operand, block, &mut at_ends))
            {
                loads.push(load);
                function[block]
                    .terminator
                    .operand_mut()
                    .into_iter()
                    .for_each(|operand| *operand = load);
            }
            if !loads.is_empty() {
                let phi_count = function.phis(block).len();
                function[block].insts.splice(phi_count..phi_count, loads);
            }
        }
        at_ends.into_iter().for_each(|(block, value)| function[block].insts.push(value));
        temporaries
    }

    /// Back to SSA form.
    pub fn restore(self, function: &mut Function) {
        function.remove_unreachable_blocks();
        promote(function, &self.0);
    }
}
