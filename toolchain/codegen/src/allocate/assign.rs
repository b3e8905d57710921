//! The main loop: give each *piece* of a bundle a register, taking it from lighter pieces or splitting when none is free.

use std::collections::{BTreeMap, BinaryHeap};

use smallvec::SmallVec;

use super::OutOfRegisters;
use super::bundles::{Bundles, Hint, Use, Uses};
use super::liveness::{
    CLOBBER, Liveness, Position, READ, SETUP, Segment, Segments, inst_at, position,
};
use super::occupancy::Occupancy;
use crate::mir::{Function, Role, Value};
use crate::registers::{CALLEE_SAVED, CALLER_SAVED, Class, UNIT_COUNT, Unit, Units, whole_pairs};

/// What saving and restoring one more pair costs, in moves on each call of the function.
const SAVE_COST: f32 = 0.9;
/// The worth of a register to a use that can also take its value straight from memory.
const FLEXIBLE_USE: f32 = 0.6;
/// Added to each piece's length, so that small differences among short pieces do not decide evictions.
const LENGTH_BIAS: f32 = 40.0;
/// A piece evicted this often stops evicting others, which bounds the work.
const MOST_EVICTIONS: u8 = 6;

/// How far splitting has gone. Every split moves its parts onward or into a deeper loop, so allocation ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Has been split this many times.
    Global(u8),
    /// Lies in one block, and has been split this many times since.
    Local(u8),
    /// Covers one group of glued instructions that needs a register.
    Minimal,
}

/// Part of a bundle that stays in one place: a register, or else the bundle's slot.
pub struct Piece {
    pub bundle: u32,
    pub segments: Segments,
    pub uses: Uses,
    pub register: Option<Unit>,
    pub stage: Stage,
    weight: f32,
    evictions: u8,
    deferred: bool,
}

pub struct Assigner<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub bundles: &'a Bundles,
    /// Piece `n` is the whole of bundle `n` until that is split, which leaves it with no segments.
    pub pieces: Vec<Piece>,
    /// The piece that starts at each position of a split bundle.
    pub parts: BTreeMap<(u32, Position), u32>,
    /// Units held by pieces or destroyed by instructions.
    pub occupied: Occupancy,
    /// Units destroyed by instructions.
    pub clobbered: Occupancy,
    /// For each unit, the segments that hold it: start to end and piece.
    holders: [BTreeMap<Position, (Position, u32)>; UNIT_COUNT],
    /// Units that cost nothing more to use.
    pub paid_for: Units,
    /// Pairs that hold 16-bit values somewhere.
    halved: Units,
    /// The register that each bundle had last.
    last_register: Vec<Option<Unit>>,
    queue: BinaryHeap<(u64, u32)>,
}

impl Use {
    /// What having the value in a register saves here.
    pub fn gain(&self, constant: bool) -> f32 {
        match (self.needs_register, self.is_def && constant) {
            (_, true) => 0.0,
            (true, _) => self.frequency,
            (false, _) => self.frequency * FLEXIBLE_USE,
        }
    }
}

impl<'a> Assigner<'a> {
    pub fn new(
        function: &'a Function,
        liveness: &'a Liveness,
        bundles: &'a Bundles,
    ) -> Assigner<'a> {
        Assigner {
            function,
            liveness,
            bundles,
            pieces: Vec::with_capacity(bundles.list.len()),
            parts: BTreeMap::new(),
            occupied: clobbers(function),
            clobbered: clobbers(function),
            holders: Default::default(),
            paid_for: CALLER_SAVED,
            halved: 0,
            last_register: vec![None; bundles.list.len()],
            queue: BinaryHeap::new(),
        }
    }

    pub fn run(&mut self) -> Result<(), OutOfRegisters> {
        for (index, bundle) in self.bundles.list.iter().enumerate() {
            self.add_piece(
                index as u32,
                bundle.segments.clone(),
                bundle.uses.clone(),
                Stage::Global(0),
            );
        }
        let has_frameless_blocks = self.function.blocks[0].frameless;
        for piece in 0..self.pieces.len() as u32 {
            if !(has_frameless_blocks && self.split_at_prologue(piece)) {
                self.enqueue(piece);
            }
        }
        while let Some((_, index)) = self.queue.pop() {
            if self.take_free_register(index) || self.evict_for(index) {
                continue;
            }
            let piece = &mut self.pieces[index as usize];
            if piece.stage == Stage::Minimal {
                return Err(OutOfRegisters(inst_at(piece.segments[0].start)));
            } else if piece.deferred {
                self.split(index);
            } else {
                // Splitting waits until the other pieces are placed, to see the interference that it must avoid.
                piece.deferred = true;
                self.enqueue(index);
            }
        }
        Ok(())
    }

    pub fn class(&self, piece: u32) -> Class {
        self.bundles.list[self.pieces[piece as usize].bundle as usize].class
    }

    pub fn is_constant(&self, bundle: u32) -> bool {
        self.bundles.list[bundle as usize].constant.is_some()
    }

    pub fn is_split(&self, bundle: u32) -> bool {
        self.pieces[bundle as usize].segments.is_empty()
    }

    /// The register that holds a value at a position where it is live.
    pub fn register_at(&self, value: Value, at: Position) -> Option<Unit> {
        let bundle = self.bundles.of(value)?;
        let piece = if self.is_split(bundle) {
            *self.parts.range(..=(bundle, at)).next_back()?.1
        } else {
            bundle
        };
        self.pieces[piece as usize].register
    }

    pub fn add_piece(&mut self, bundle: u32, segments: Segments, uses: Uses, stage: Stage) -> u32 {
        let constant = self.is_constant(bundle);
        let gain: f32 = uses.iter().map(|entry| entry.gain(constant)).sum();
        let weight = match stage {
            Stage::Minimal => f32::INFINITY,
            // A constant is cheaper to bring back, and never stored.
            _ => gain * if constant { 0.5 } else { 1.0 } / (length(&segments) as f32 + LENGTH_BIAS),
        };
        self.pieces.push(Piece {
            bundle,
            segments,
            uses,
            register: None,
            stage,
            weight,
            evictions: 0,
            deferred: false,
        });
        self.pieces.len() as u32 - 1
    }

    /// Pieces that want a particular register go first, then long ones, then the short ones in program order.
    pub fn enqueue(&mut self, index: u32) {
        let piece = &self.pieces[index as usize];
        let (first, last) =
            (piece.segments[0].start, piece.segments[piece.segments.len() - 1].end - 1);
        let (length, local) = (
            length(&piece.segments),
            self.liveness.block_at(first) == self.liveness.block_at(last),
        );
        let wants_register = piece.uses.iter().any(|entry| matches!(entry.hint, Hint::Register(_)));
        let (rank, order) = match piece.stage {
            Stage::Minimal => (5, self.class(index).units().into()),
            _ if piece.weight == 0.0 => (0, length),
            _ if piece.deferred => (1, piece.weight.to_bits()),
            _ if wants_register => (4, piece.weight.to_bits()),
            _ if local => (2, !first),
            _ => (3, length),
        };
        self.queue.push((rank << 32 | u64::from(order), index));
    }

    pub fn assign(&mut self, index: u32, register: Unit) {
        let class = self.class(index);
        let piece = &mut self.pieces[index as usize];
        piece.register = Some(register);
        for &segment in &piece.segments {
            self.occupied.set(segment, class.at(register), true);
            for unit in register..register + class.units() {
                self.holders[unit as usize].insert(segment.start, (segment.end, index));
            }
        }
        self.paid_for |= whole_pairs(class.at(register));
        if class == Class::Half {
            self.halved |= whole_pairs(class.at(register));
        }
        if !self.function.blocks[self.liveness.block_at(piece.segments[0].start)].frameless {
            self.last_register[piece.bundle as usize] = Some(register);
        }
    }

    fn evict(&mut self, index: u32) {
        let class = self.class(index);
        let piece = &mut self.pieces[index as usize];
        let Some(register) = piece.register.take() else { return };
        piece.evictions = piece.evictions.saturating_add(1);
        for &segment in &piece.segments {
            self.occupied.set(segment, class.at(register), false);
            for unit in register..register + class.units() {
                self.holders[unit as usize].remove(&segment.start);
            }
        }
        self.enqueue(index);
    }

    /// For each register, the moves that it would save less what it would cost to use.
    pub fn preferences(&self, index: u32) -> [f32; UNIT_COUNT] {
        let (piece, class) = (&self.pieces[index as usize], self.class(index));
        let mut scores = [0.0; UNIT_COUNT];
        for entry in &piece.uses {
            let wanted = match entry.hint {
                Hint::None => None,
                Hint::Register(unit) => Some(unit),
                Hint::Beside { value, at, units } => {
                    self.register_at(value, at).and_then(|unit| unit.checked_add_signed(units))
                }
            };
            if let Some(score) = wanted.and_then(|unit| scores.get_mut(unit as usize)) {
                // Between equals a value stays where it arrived, or it might displace another that did.
                *score += entry.frequency * if entry.is_def { 1.02 } else { 1.0 };
            }
        }
        let first_block = self.liveness.block_at(piece.segments[0].start);
        let frameless = self.function.blocks[first_block].frameless;
        if let Some(unit) = self.last_register[piece.bundle as usize].filter(|_| !frameless) {
            scores[unit as usize] += self.function.flow.frequency(first_block).min(1.0) * 0.5;
        }
        // The tie-breakers are far below any frequency that matters.
        for register in class.registers() {
            let (units, score) = (class.at(register), &mut scores[register as usize]);
            if units & CALLEE_SAVED != 0 {
                *score -= if frameless || units & !self.paid_for != 0 { SAVE_COST } else { 2e-4 };
            }
            // Keeping halves together leaves whole pairs free, and the translator likes a pair to have one shape.
            if (units & self.halved != 0) != (class == Class::Half) {
                *score -= 1e-4;
            }
        }
        scores
    }

    fn take_free_register(&mut self, index: u32) -> bool {
        let (piece, class) = (&self.pieces[index as usize], self.class(index));
        let mut taken = self.occupied.taken(&piece.segments) | self.function.reserved;
        if self.is_split(piece.bundle) && piece.weight == 0.0 || self.is_cheap_to_remake(piece) {
            taken |= !self.paid_for;
        }
        let scores = self.preferences(index);
        let free = class.registers().filter(|&register| class.at(register) & taken == 0);
        let best =
            free.reduce(
                |best, next| {
                    if scores[next as usize] > scores[best as usize] { next } else { best }
                },
            );
        best.inspect(|&register| self.assign(index, register)).is_some()
    }

    /// Whether making a constant again at each use costs less than saving a register to keep it in.
    fn is_cheap_to_remake(&self, piece: &Piece) -> bool {
        piece.stage == Stage::Global(0)
            && self.is_constant(piece.bundle)
            && piece.uses.iter().map(|entry| entry.gain(true)).sum::<f32>() < 2.0 + SAVE_COST
    }

    /// The pieces in the way of `index` in a register, if all of them are lighter.
    fn lighter_holders(&self, index: u32, register: Unit) -> Option<SmallVec<[u32; 8]>> {
        let piece = &self.pieces[index as usize];
        let mut holders = SmallVec::new();
        for unit in register..register + self.class(index).units() {
            for segment in &piece.segments {
                let earlier = self.holders[unit as usize].range(..segment.end).rev();
                for (_, &(_, holder)) in earlier.take_while(|(_, (end, _))| *end > segment.start) {
                    if self.pieces[holder as usize].weight >= piece.weight {
                        return None;
                    }
                    holders.push(holder);
                }
            }
        }
        holders.sort_unstable();
        holders.dedup();
        Some(holders)
    }

    fn evict_for(&mut self, index: u32) -> bool {
        let (piece, class) = (&self.pieces[index as usize], self.class(index));
        if piece.evictions >= MOST_EVICTIONS || self.is_cheap_to_remake(piece) {
            return false;
        }
        let blocked = self.clobbered.taken(&piece.segments) | self.function.reserved;
        let candidates = class.registers().filter(|&register| class.at(register) & blocked == 0);
        let cheapest = candidates
            .filter_map(|register| {
                let holders = self.lighter_holders(index, register)?;
                let cost: f32 =
                    holders.iter().map(|&holder| self.pieces[holder as usize].weight).sum();
                Some((cost, register, holders))
            })
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, register, holders)) = cheapest else { return false };
        for holder in holders {
            self.evict(holder);
        }
        self.assign(index, register);
        true
    }
}

fn length(segments: &[Segment]) -> u32 {
    segments.iter().map(|segment| segment.end - segment.start).sum()
}

/// The units that instructions destroy, by filling them with arguments or results or through a callee.
fn clobbers(function: &Function) -> Occupancy {
    let mut occupancy = Occupancy::new(position(function.insts.len() as u32, READ));
    for inst in 0..function.insts.len() as u32 {
        let (mut filled, mut destroyed) = (0, function.insts[inst as usize].clobbers);
        for operand in function.operands_of(inst) {
            match operand.role {
                Role::Fixed(unit) => filled |= operand.view.class.at(unit),
                Role::FixedDef(unit) => destroyed |= operand.view.class.at(unit),
                _ => {}
            }
        }
        if function.insts[inst as usize].template.is_tail_call() {
            // The epilogue restores these before the jump reads its target.
            filled |= CALLEE_SAVED;
        }
        for (moment, units) in [(SETUP, filled), (CLOBBER, destroyed)] {
            if units != 0 {
                let start = position(inst, moment);
                occupancy.set(Segment { start, end: start + 1 }, units, true);
            }
        }
    }
    occupancy
}
