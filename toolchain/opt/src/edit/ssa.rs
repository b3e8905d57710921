//! Turns slots that are only loaded and stored whole into SSA values.
//!
//! Phis go on the iterated dominance frontier of a slot's stores, where the slot is live. Passes that
//! copy blocks use this too: they put the affected values in slots for a moment.

use sd8516_ir::debug::Source;
use sd8516_ir::{
    BinaryOp, Block, CastOp, Cfg, Dominators, Flags, Function, Id, Inst, Table, Type, Value,
};
use smallvec::SmallVec;

use super::Replacements;
use super::bindings::{Watcher, rebind_block};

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
    let frontiers = frontiers(&cfg, &dominators);
    let phis = place_phis(function, &cfg, &dominators, &frontiers, &variables);
    let mut watcher = Watcher::new(
        function,
        &frontiers,
        variables.iter().map(|variable| &variable.stored_in[..]),
    );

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
        if let Some(watcher) = &mut watcher {
            watcher.visit(function, &dominators, block, (&phis[block], &insts), number_of);
        }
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

pub(super) type Frontiers = Table<Block, SmallVec<[Block; 2]>>;

fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Frontiers {
    let count = cfg.block_count();
    let mut frontiers: Frontiers = Table::filled(count, SmallVec::new());
    for &block in &cfg.order {
        for &predecessor in cfg.predecessors(block) {
            let mut runner = predecessor;
            while runner != dominators.parent(block) && frontiers[runner].last() != Some(&block) {
                frontiers[runner].push(block);
                runner = dominators.parent(runner);
            }
        }
    }
    frontiers
}

/// Makes the empty phis that each block needs, with the number of the variable that each is for.
fn place_phis(
    function: &mut Function,
    cfg: &Cfg,
    dominators: &Dominators,
    frontiers: &Frontiers,
    variables: &[Variable],
) -> Table<Block, Vec<(usize, Value)>> {
    let count = function.blocks.len();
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
        let mut isolator = Isolator {
            region,
            homes: function.defining_blocks(),
            slots: Table::filled(function.values.len(), None),
            temporaries: Temporaries::default(),
            at_starts: Vec::new(),
            at_ends: Vec::new(),
        };
        // These wait for the end: an address that is computed again must start from its own operands, and
        // not from what stands for them in its block.
        let mut rewrites = Vec::new();
        for block in function.blocks.ids() {
            for index in 0..function[block].insts.len() {
                let value = function[block].insts[index];
                let mut crosses = function.inst(value).is_phi();
                function
                    .inst(value)
                    .for_each_operand(|operand| crosses |= isolator.crosses(operand, block));
                if crosses {
                    let inst = function.inst(value).clone();
                    rewrites.push((value, isolator.rewritten(function, inst, block)));
                }
            }
            if let Some(operand) = function[block].terminator.operand() {
                let operand = isolator.fetch(function, operand, block, 0);
                function[block]
                    .terminator
                    .operand_mut()
                    .into_iter()
                    .for_each(|place| *place = operand);
            }
            let phi_count =
                if isolator.at_starts.is_empty() { 0 } else { function.phis(block).len() };
            function[block].insts.splice(phi_count..phi_count, isolator.at_starts.drain(..));
        }
        rewrites.into_iter().for_each(|(value, inst)| function[value].inst = inst);
        isolator.at_ends.iter().for_each(|&(block, value)| function[block].insts.push(value));
        for block in function.blocks.ids() {
            rebind_block(function, block, |source| match source {
                Source::Value(value) if isolator.crosses(value, block) => {
                    isolator.slots[value].map(Source::Stored)
                }
                other => Some(other),
            });
        }
        isolator.temporaries
    }

    /// Back to SSA form.
    pub fn restore(self, function: &mut Function) {
        function.remove_unreachable_blocks();
        promote(function, &self.0);
    }
}

struct Isolator<'a> {
    region: &'a Table<Block, Option<Block>>,
    homes: Table<Value, Block>,
    slots: Table<Value, Option<Value>>,
    temporaries: Temporaries,
    /// New instructions for the start of the current block, and for the ends of any.
    at_starts: Vec<Value>,
    at_ends: Vec<(Block, Value)>,
}

impl Isolator<'_> {
    fn crosses(&self, value: Value, user: Block) -> bool {
        let home = self.homes.get(value.index()).and_then(|&home| self.region[home]);
        home.is_some() && home != self.region[user]
    }

    fn rewritten(&mut self, function: &mut Function, mut inst: Inst, block: Block) -> Inst {
        if let Inst::Phi(incoming) = &mut inst {
            for (source, operand) in incoming {
                let mark = self.at_starts.len();
                *operand = self.fetch(function, *operand, *source, 0);
                self.at_ends.extend(self.at_starts.drain(mark..).map(|value| (*source, value)));
            }
        } else {
            inst.map_operands(|operand| self.fetch(function, operand, block, 0));
        }
        inst
    }

    /// What stands for `value` in the block `user`.
    fn fetch(&mut self, function: &mut Function, value: Value, user: Block, depth: u32) -> Value {
        if !self.crosses(value, user) {
            return value;
        }
        let (ty, loc) = (function.ty(value), function[value].loc);
        let fetched = if depth < MAX_RECOMPUTED_DEPTH && is_part_of_address(function, value) {
            let mut node = function[value].clone();
            node.inst.map_operands(|operand| self.fetch(function, operand, user, depth + 1));
            function.values.push(node)
        } else {
            let address = *self.slots[value].get_or_insert_with(|| {
                let address = self.temporaries.add(function, ty);
                let store = function.add_inst(
                    Inst::Store { value, address },
                    Type::Void,
                    Flags::empty(),
                    loc,
                );
                self.at_ends.push((self.homes[value], store));
                address
            });
            function.add_inst(Inst::Load(address), ty, Flags::empty(), loc)
        };
        self.at_starts.push(fetched);
        fetched
    }
}

const MAX_RECOMPUTED_DEPTH: u32 = 5;

/// Whether to compute a value again where it is used. In a phi it would take a register, and hide what
/// it points into and how it moves.
fn is_part_of_address(function: &Function, value: Value) -> bool {
    match *function.inst(value) {
        Inst::PtrAdd(base, _) => {
            !matches!(function.inst(base), Inst::Phi(incoming) if incoming.iter().take(8).any(|entry| entry.1 == value))
        }
        Inst::Binary(BinaryOp::Shl, index, count) => {
            matches!(function.inst(index), Inst::Cast(..)) && function.as_const(count).is_some()
        }
        Inst::Cast(CastOp::SExt | CastOp::ZExt, source) => {
            function.ty(source) != Type::I1 && !matches!(function.inst(source), Inst::Load(_))
        }
        _ => false,
    }
}
