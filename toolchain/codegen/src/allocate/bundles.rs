//! Coalescing. Values that a move would connect, and that are never live together, join one *bundle*: they share
//! a register if they can, and a spill slot if they cannot.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::liveness::{
    self, Liveness, Position, READ, Segment, Segments, WRITE, inst_at, position,
};
use crate::mir::{Function, Role, Value, View};
use crate::registers::{Class, Unit};

/// A register that would save a move.
#[derive(Clone, Copy, Debug)]
pub enum Hint {
    None,
    Register(Unit),
    /// Wherever `value` is at that position, plus some units.
    Beside {
        value: Value,
        at: Position,
        units: i8,
    },
}

/// One place where a bundle is read or written.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub at: Position,
    pub frequency: f32,
    pub needs_register: bool,
    pub is_def: bool,
    pub hint: Hint,
}

pub type Uses = SmallVec<[Use; 3]>;

pub struct Bundle {
    pub class: Class,
    /// The constant that is its only member.
    pub constant: Option<Value>,
    pub segments: Segments,
    pub uses: Uses,
}

pub struct Bundles {
    pub list: Vec<Bundle>,
    of_value: Vec<Option<u32>>,
}

impl Bundles {
    pub fn new(function: &Function, liveness: &Liveness) -> Bundles {
        let mut merger = Merger::new(function, liveness);
        if !function.returns_twice {
            merger.merge_block_parameters();
            merger.merge_tied_operands();
        }
        let mut bundles = merger.finish();
        bundles.collect_uses(function, liveness);
        bundles
    }

    /// None for a constant that never occupies a register.
    pub fn of(&self, value: Value) -> Option<u32> {
        self.of_value[value.index()]
    }

    fn add_use(&mut self, value: Value, entry: Use) {
        if let Some(bundle) = self.of(value) {
            self.list[bundle as usize].uses.push(entry);
        }
    }

    fn collect_uses(&mut self, function: &Function, liveness: &Liveness) {
        for (index, block) in function.blocks.iter().enumerate() {
            let frequency = function.flow.frequency(index);
            for inst in block.insts.clone() {
                for operand in function.operands_of(inst) {
                    let entry = Use {
                        at: position(inst, liveness::moment(operand.role)),
                        frequency,
                        needs_register: operand.role.needs_register(),
                        is_def: operand.role.is_def(),
                        hint: operand_hint(function, inst, operand.view, operand.role),
                    };
                    self.add_use(operand.view.value, entry);
                }
            }
            for (edge, arguments) in function.flow.successors(index).iter().zip(&block.arguments) {
                let (leaves, arrives) =
                    (liveness.span(index).end - 1, liveness.span(edge.to).start);
                for (argument, &param) in arguments.iter().zip(&function.blocks[edge.to].params) {
                    if self.of(argument.value) == self.of(param) {
                        continue;
                    }
                    let units = argument.offset as i8;
                    let entry = |at, is_def, hint| Use {
                        at,
                        frequency: edge.frequency,
                        needs_register: false,
                        is_def,
                        hint,
                    };
                    let beside_param = Hint::Beside { value: param, at: arrives, units: -units };
                    self.add_use(argument.value, entry(leaves, false, beside_param));
                    self.add_use(
                        param,
                        entry(
                            arrives,
                            true,
                            Hint::Beside { value: argument.value, at: leaves, units },
                        ),
                    );
                }
            }
        }
        for bundle in &mut self.list {
            bundle.uses.sort_unstable_by_key(|entry| entry.at);
        }
    }
}

fn operand_hint(function: &Function, inst: u32, view: View, role: Role) -> Hint {
    let operands = function.operands_of(inst);
    match role {
        Role::Fixed(unit) | Role::FixedDef(unit) => {
            unit.checked_sub(view.offset).map_or(Hint::None, Hint::Register)
        }
        Role::Tied | Role::TiedRegister | Role::Commutes => Hint::Beside {
            value: operands[0].view.value,
            at: position(inst, WRITE),
            units: -(view.offset as i8),
        },
        Role::Def => match operands.get(1) {
            Some(tied) if tied.role.is_tied() => Hint::Beside {
                value: tied.view.value,
                at: position(inst, READ),
                units: tied.view.offset as i8,
            },
            _ => Hint::None,
        },
        _ => Hint::None,
    }
}

/// Union-find over values. Merging looks up the smaller set's segments in the larger's, so long chains stay cheap.
struct Merger<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    parent: Vec<u32>,
    /// The segments of each set with more than one member, by start.
    merged: Vec<BTreeMap<Position, Position>>,
    /// Whether the set holds a block parameter.
    crosses_edges: Vec<bool>,
}

impl<'a> Merger<'a> {
    fn new(function: &'a Function, liveness: &'a Liveness) -> Merger<'a> {
        let count = function.values.len();
        let (merged, crosses_edges) = (vec![BTreeMap::new(); count], vec![false; count]);
        Merger { function, liveness, parent: (0..count as u32).collect(), merged, crosses_edges }
    }

    fn root(&self, value: Value) -> usize {
        let mut index = value.index();
        while self.parent[index] as usize != index {
            index = self.parent[index] as usize;
        }
        index
    }

    fn segments(&self, root: usize) -> Segments {
        if self.merged[root].is_empty() {
            self.liveness.segments[root].clone()
        } else {
            self.merged[root].iter().map(|(&start, &end)| Segment { start, end }).collect()
        }
    }

    /// Returns whether the two now share a bundle.
    fn merge(&mut self, a: Value, b: Value) -> bool {
        let function = self.function;
        if function.is_constant(a)
            || function.is_constant(b)
            || function.class(a) != function.class(b)
        {
            return false;
        }
        let (mut small, mut large) = (self.root(a), self.root(b));
        if small == large {
            return true;
        }
        let size = |root: usize| self.merged[root].len().max(self.liveness.segments[root].len());
        if size(small) > size(large) {
            (small, large) = (large, small);
        }
        let added = self.segments(small);
        let target = &mut self.merged[large];
        if target.is_empty() {
            target.extend(
                self.liveness.segments[large].iter().map(|segment| (segment.start, segment.end)),
            );
        }
        if added
            .iter()
            .any(|new| target.range(..new.end).next_back().is_some_and(|(_, &end)| end > new.start))
        {
            return false;
        }
        target.extend(added.iter().map(|segment| (segment.start, segment.end)));
        self.merged[small].clear();
        self.parent[small] = large as u32;
        self.crosses_edges[large] |= self.crosses_edges[small];
        true
    }

    fn merge_block_parameters(&mut self) {
        let function = self.function;
        let mut copies = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            for (edge, arguments) in function.flow.successors(index).iter().zip(&block.arguments) {
                for (argument, &param) in arguments.iter().zip(&function.blocks[edge.to].params) {
                    self.crosses_edges[param.index()] = true;
                    copies.push((edge.frequency, argument.value, param));
                }
            }
        }
        copies.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, argument, param) in copies {
            self.merge(argument, param);
        }
    }

    /// For each value, the fixed register that it came from and the one that it is bound for, through tied operands.
    fn origins_and_destinations(&self) -> [Vec<Option<Unit>>; 2] {
        let function = self.function;
        let (mut origins, mut destinations) =
            (vec![None; function.values.len()], vec![None; function.values.len()]);
        for inst in (0..function.insts.len() as u32).rev() {
            let operands = function.operands_of(inst);
            for operand in operands {
                let index = operand.view.value.index();
                match operand.role {
                    Role::FixedDef(unit) => origins[index] = Some(unit),
                    Role::Fixed(unit) => destinations[index] = Some(unit),
                    Role::Tied | Role::TiedRegister | Role::Commutes => {
                        destinations[index] =
                            destinations[index].or(destinations[operands[0].view.value.index()]);
                    }
                    _ => {}
                }
            }
        }
        [origins, destinations]
    }

    fn merge_tied_operands(&mut self) {
        let [mut origins, destinations] = self.origins_and_destinations();
        for inst in 0..self.function.insts.len() as u32 {
            let [result, tied, rest @ ..] = self.function.operands_of(inst) else { continue };
            if !tied.role.is_tied() {
                continue;
            }
            let result = result.view.value;
            let other = rest.first().filter(|operand| operand.role == Role::Commutes);
            let mut candidates: SmallVec<[Value; 2]> =
                [tied].into_iter().chain(other).map(|o| o.view.value).collect();
            // In `sum = x + sum + y` the intermediate result belongs with the loop-carried `sum`.
            candidates.sort_by_key(|&value| {
                let agreement = origins[value.index()]
                    .zip(destinations[result.index()])
                    .map(|(from, to)| from == to);
                let root = self.root(value);
                (
                    root != self.root(result),
                    !self.crosses_edges[root],
                    agreement != Some(true),
                    agreement == Some(false),
                )
            });
            if let Some(chosen) = candidates.into_iter().find(|&value| self.merge(result, value)) {
                origins[result.index()] = origins[chosen.index()];
            }
        }
    }

    fn finish(self) -> Bundles {
        let function = self.function;
        let mut bundles = Bundles { list: Vec::new(), of_value: vec![None; function.values.len()] };
        for value in (0..function.values.len() as u32).map(Value) {
            if self.liveness.segments[value.index()].is_empty() {
                continue;
            }
            let root = self.root(value);
            if bundles.of_value[root].is_none() {
                bundles.of_value[root] = Some(bundles.list.len() as u32);
                bundles.list.push(Bundle {
                    class: function.class(value),
                    constant: function.is_constant(value).then_some(value),
                    segments: self.joined_segments(root),
                    uses: Uses::new(),
                });
            }
            bundles.of_value[value.index()] = bundles.of_value[root];
        }
        bundles
    }

    /// A set's segments, with the gap closed where one member turns into the next inside an instruction.
    fn joined_segments(&self, root: usize) -> Segments {
        let mut joined = Segments::new();
        for mut segment in self.segments(root) {
            let inst = inst_at(segment.start);
            if let Some(last) = joined.last()
                && inst_at(last.end - 1) == inst
                && self
                    .function
                    .operands_of(inst)
                    .iter()
                    .all(|o| !matches!(o.role, Role::FixedDef(_)))
                && self.function.insts[inst as usize].clobbers == 0
            {
                segment.start = last.end;
            }
            liveness::extend(&mut joined, segment);
        }
        joined
    }
}
