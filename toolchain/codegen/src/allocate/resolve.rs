//! Turns the places of pieces into spill slots, operand registers and moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::assign::Assigner;
use super::liveness::{self, Position, READ, Segment, WRITE, inst_at, position};
use super::parallel::Sequencer;
use super::{Allocation, Location, Move};
use crate::mir::{Role, Value, View};
use crate::registers::{Class, Units};

/// The sets of simultaneous moves that come before one instruction, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// The last instruction's results leave their fixed registers.
    Results,
    /// New values are stored to their slots.
    Stores,
    /// Values pass from one piece to the next.
    Splits,
    /// Operands enter tied and fixed registers.
    Operands,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Point {
    Before(u32, Phase),
    /// A block and the number of its successor.
    Edge(usize, usize),
}

struct Resolver<'a> {
    assigner: &'a Assigner<'a>,
    slots: Vec<u32>,
    /// Values whose slot is filled where they are defined, and so stays right for as long as they live.
    in_slot: Vec<bool>,
    moves: Vec<(Point, Move)>,
    allocation: Allocation,
}

pub fn resolve(assigner: &Assigner) -> Allocation {
    let function = assigner.function;
    let (slots, cells) = assign_slots(assigner);
    let allocation = Allocation {
        registers: vec![0; function.operands.len()],
        swapped: vec![false; function.insts.len()],
        moves: Vec::new(),
        edge_moves: function
            .blocks
            .iter()
            .map(|block| vec![Vec::new(); block.arguments.len()])
            .collect(),
        cells,
    };
    let in_slot = vec![false; function.values.len()];
    let mut resolver = Resolver { assigner, slots, in_slot, moves: Vec::new(), allocation };
    resolver.connect_pieces();
    resolver.pass_block_arguments();
    resolver.place_operands();
    resolver.sequence()
}

/// Gives a slot to each bundle that is in memory somewhere. Bundles whose extents do not overlap share one.
fn assign_slots(assigner: &Assigner) -> (Vec<u32>, u32) {
    let bundles = &assigner.bundles.list;
    let in_memory = assigner
        .pieces
        .iter()
        .filter(|piece| !piece.segments.is_empty() && piece.register.is_none());
    let mut spilled: Vec<_> =
        in_memory.map(|piece| piece.bundle).filter(|&b| !assigner.is_constant(b)).collect();
    spilled.sort_unstable_by_key(|&bundle| (bundles[bundle as usize].segments[0].start, bundle));
    spilled.dedup();
    let (mut slots, mut cells) = (vec![0; bundles.len()], 0);
    let mut by_end: [BinaryHeap<Reverse<(Position, u32)>>; 2] = Default::default();
    for index in spilled {
        let bundle = &bundles[index as usize];
        let heap = &mut by_end[usize::from(bundle.class == Class::Pair)];
        let slot = match heap.peek() {
            Some(&Reverse((end, slot)))
                if end <= bundle.segments[0].start && !assigner.function.returns_twice =>
            {
                heap.pop();
                slot
            }
            _ => {
                cells += u32::from(bundle.class.units());
                cells - u32::from(bundle.class.units())
            }
        };
        heap.push(Reverse((bundle.segments[bundle.segments.len() - 1].end, slot)));
        slots[index as usize] = slot;
    }
    (slots, cells)
}

impl Resolver<'_> {
    /// Where a value is while it has no register.
    fn home(&self, value: Value) -> Location {
        match self.assigner.bundles.of(value) {
            Some(bundle) if !self.assigner.is_constant(bundle) => {
                Location::Slot(self.slots[bundle as usize])
            }
            _ => Location::Constant(value, 0),
        }
    }

    fn locate(&self, value: Value, at: Position) -> Location {
        self.assigner.register_at(value, at).map_or_else(|| self.home(value), Location::Register)
    }

    fn locate_view(&self, view: View, at: Position) -> Location {
        self.locate(view.value, at).offset(view.offset)
    }

    fn add(&mut self, point: Point, class: Class, from: Location, to: Location) {
        // A register that merely stays is listed too, so that it is never taken as a temporary.
        if !matches!(to, Location::Constant(..)) {
            self.moves.push((point, Move { class, from, to }));
        }
    }

    /// Every change of place of a value in a split bundle: inside blocks, and across edges.
    fn transitions(&self) -> Vec<(Value, Point, f32, Location, Location)> {
        let Assigner { function, liveness, bundles, parts, .. } = self.assigner;
        let split_bundle =
            |value| bundles.of(value).filter(|&bundle| self.assigner.is_split(bundle));
        let mut transitions = Vec::new();
        for value in (0..function.values.len() as u32).map(Value) {
            let Some(bundle) = split_bundle(value) else { continue };
            for segment in &liveness.segments[value.index()] {
                for (&(_, at), _) in parts.range((bundle, segment.start + 1)..(bundle, segment.end))
                {
                    let block = liveness.block_at(at);
                    if at != liveness.span(block).start {
                        let (point, frequency) = (
                            Point::Before(inst_at(at), Phase::Splits),
                            function.flow.frequency(block),
                        );
                        transitions.push((
                            value,
                            point,
                            frequency,
                            self.locate(value, at - 1),
                            self.locate(value, at),
                        ));
                    }
                }
            }
        }
        for block in 0..function.blocks.len() {
            for (number, edge) in function.flow.successors(block).iter().enumerate() {
                for &value in
                    liveness.live_in[edge.to].iter().filter(|&&value| split_bundle(value).is_some())
                {
                    let from = self.locate(value, liveness.span(block).end - 1);
                    let to = self.locate(value, liveness.span(edge.to).start);
                    if from != to {
                        transitions.push((
                            value,
                            Point::Edge(block, number),
                            edge.frequency,
                            from,
                            to,
                        ));
                    }
                }
            }
        }
        transitions.retain(|&(.., from, to)| from != to);
        transitions
    }

    fn connect_pieces(&mut self) {
        let Assigner { function, liveness, .. } = self.assigner;
        let transitions = self.transitions();
        let mut store_frequency = vec![0.0; function.values.len()];
        let is_frameless = |point| match point {
            Point::Before(inst, _) => {
                function.blocks[liveness.block_at(position(inst, READ))].frameless
            }
            Point::Edge(block, _) => function.blocks[block].frameless,
        };
        for &(value, _, frequency, _, to) in &transitions {
            if matches!(to, Location::Slot(_)) {
                store_frequency[value.index()] += frequency;
            }
        }
        let mut stored_after_prologue = vec![false; function.values.len()];
        for value in (0..function.values.len() as u32)
            .map(Value)
            .filter(|&value| !function.is_constant(value))
        {
            let Some(&Segment { start: defined, .. }) = liveness.segments[value.index()].first()
            else {
                continue;
            };
            let block = liveness.block_at(defined);
            if self.assigner.register_at(value, defined).is_none() {
                self.in_slot[value.index()] = true;
            } else if store_frequency[value.index()] >= function.flow.frequency(block) * 0.99 {
                if function.blocks[block].frameless {
                    stored_after_prologue[value.index()] = true;
                    continue;
                }
                let is_parameter = function.blocks[block].params.contains(&value);
                let after = if is_parameter {
                    defined
                } else {
                    self.assigner.group_around(inst_at(defined)).end
                };
                if after < liveness.span(block).end {
                    self.in_slot[value.index()] = true;
                    let from = self.locate(value, defined);
                    self.add(
                        Point::Before(inst_at(after), Phase::Stores),
                        function.class(value),
                        from,
                        self.home(value),
                    );
                }
            }
        }
        self.store_after_prologue(&stored_after_prologue);
        for (value, point, _, from, to) in transitions {
            let is_stored = self.in_slot[value.index()]
                || stored_after_prologue[value.index()] && !is_frameless(point);
            if !(matches!(to, Location::Slot(_)) && is_stored) {
                self.add(point, function.class(value), from, to);
            }
        }
    }

    /// Stores values from before the prologue as soon as there is a frame, rather than where they are defined.
    fn store_after_prologue(&mut self, wanted: &[bool]) {
        let Assigner { function, liveness, .. } = self.assigner;
        for block in (0..function.blocks.len()).filter(|&block| function.blocks[block].frameless) {
            for (number, edge) in function.flow.successors(block).iter().enumerate() {
                let entering = liveness.live_in[edge.to]
                    .iter()
                    .filter(|_| !function.blocks[edge.to].frameless);
                for &value in entering.filter(|value| wanted[value.index()]) {
                    if self.assigner.register_at(value, liveness.span(edge.to).start).is_some() {
                        let from = self.locate(value, liveness.span(block).end - 1);
                        self.add(
                            Point::Edge(block, number),
                            function.class(value),
                            from,
                            self.home(value),
                        );
                    }
                }
            }
        }
    }

    fn pass_block_arguments(&mut self) {
        let Assigner { function, liveness, .. } = self.assigner;
        for (index, block) in function.blocks.iter().enumerate() {
            for (number, edge) in function.flow.successors(index).iter().enumerate() {
                for (&argument, &param) in
                    block.arguments[number].iter().zip(&function.blocks[edge.to].params)
                {
                    let from = self.locate_view(argument, liveness.span(index).end - 1);
                    let to = self.locate(param, liveness.span(edge.to).start);
                    if !(self.in_slot[argument.value.index()]
                        && self.home(argument.value).offset(argument.offset) == to)
                    {
                        self.add(Point::Edge(index, number), argument.class, from, to);
                    }
                }
            }
        }
    }

    fn place_operands(&mut self) {
        let function = self.assigner.function;
        let mut overwritten_by_splits: Vec<Units> = vec![0; function.insts.len()];
        for &(point, step) in &self.moves {
            if let (Point::Before(inst, _), Location::Register(unit)) = (point, step.to) {
                overwritten_by_splits[inst as usize] |= step.class.at(unit);
            }
        }
        for inst in 0..function.insts.len() as u32 {
            let (before, after) =
                (Point::Before(inst, Phase::Operands), Point::Before(inst + 1, Phase::Results));
            let first = function.operand_range(inst).start;
            for (index, operand) in function.operands_of(inst).iter().enumerate() {
                let view = operand.view;
                let location =
                    self.locate_view(view, position(inst, liveness::moment(operand.role)));
                let register = match (operand.role, location) {
                    (Role::Fixed(unit), _) => {
                        let from =
                            self.nearest_copy(view, inst, overwritten_by_splits[inst as usize]);
                        self.add(before, view.class, from, Location::Register(unit));
                        unit
                    }
                    (Role::FixedDef(unit), _) => {
                        if !self.is_unused(view.value, inst) {
                            self.add(after, view.class, Location::Register(unit), location);
                        }
                        unit
                    }
                    (Role::ConstantDef, Location::Register(unit)) => {
                        self.add(after, view.class, self.home(view.value), location);
                        unit
                    }
                    (_, Location::Register(unit)) => unit,
                    _ => 0,
                };
                self.allocation.registers[first + index] = register;
            }
            if function.operands_of(inst).get(1).is_some_and(|operand| operand.role.is_tied()) {
                self.tie(inst, overwritten_by_splits[inst as usize]);
            }
        }
    }

    fn is_unused(&self, value: Value, defined_by: u32) -> bool {
        let segments = &self.assigner.liveness.segments[value.index()];
        segments[0].end == position(defined_by, WRITE) + 1
    }

    /// Where to fetch an operand from. A value that has only just moved to memory is still in its old register.
    fn nearest_copy(&self, view: View, inst: u32, overwritten: Units) -> Location {
        let (liveness, at) = (self.assigner.liveness, position(inst, READ));
        let location = self.locate_view(view, at);
        if !matches!(location, Location::Register(_))
            && at != liveness.span(liveness.block_at(at)).start
            && let Location::Register(unit) = self.locate_view(view, at - 1)
            && view.class.at(unit) & overwritten == 0
        {
            return Location::Register(unit);
        }
        location
    }

    /// Brings the tied operand into the result's register, or swaps it with the one that is there already.
    fn tie(&mut self, inst: u32, overwritten: Units) {
        let function = self.assigner.function;
        let (operands, first) = (function.operands_of(inst), function.operand_range(inst).start);
        let (result, tied) = (self.allocation.registers[first], operands[1].view);
        let from = self.nearest_copy(tied, inst, overwritten);
        let point = Point::Before(inst, Phase::Operands);
        self.allocation.registers[first + 1] = result;
        let other_is_there = operands.get(2).is_some_and(|other| other.role == Role::Commutes)
            && self.allocation.registers[first + 2] == result;
        match from {
            Location::Register(unit) if other_is_there => {
                self.allocation.swapped[inst as usize] = true;
                self.allocation.registers[first + 2] = unit;
            }
            _ => self.add(point, tied.class, from, Location::Register(result)),
        }
    }

    fn sequence(mut self) -> Allocation {
        let Assigner { function, liveness, occupied, paid_for, .. } = self.assigner;
        self.moves.sort_by_key(|&(point, _)| point);
        let mut sequencer = Sequencer::new(self.allocation.cells, function.reserved);
        let mut steps = Vec::new();
        for set in self.moves.chunk_by(|a, b| a.0 == b.0) {
            if set.iter().all(|(_, step)| step.from == step.to) {
                continue;
            }
            let point = set[0].0;
            let (block, leaves, arrives) = match point {
                Point::Before(inst, _) => {
                    let at = position(inst, READ);
                    (liveness.block_at(at), at.saturating_sub(1), at)
                }
                Point::Edge(block, number) => {
                    let to = function.flow.successors(block)[number].to;
                    (block, liveness.span(block).end - 1, liveness.span(to).start)
                }
            };
            let spare = || {
                let around = [leaves, arrives].map(|start| Segment { start, end: start + 1 });
                let cheap = if function.blocks[block].frameless {
                    crate::registers::CALLER_SAVED
                } else {
                    *paid_for
                };
                cheap & !function.reserved & !occupied.taken(&around)
            };
            sequencer.sequence(set.iter().map(|&(_, step)| step).collect(), spare, &mut steps);
            match point {
                Point::Before(inst, _) => {
                    self.allocation.moves.extend(steps.drain(..).map(|step| (inst, step)))
                }
                Point::Edge(block, number) => {
                    self.allocation.edge_moves[block][number] = std::mem::take(&mut steps)
                }
            }
        }
        self.allocation.cells = sequencer.cells;
        self.allocation
    }
}
