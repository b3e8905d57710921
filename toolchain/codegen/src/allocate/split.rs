//! Live-range splitting. A piece is cut into *atoms*, which are then dealt out to new pieces.
//! No code is rewritten here: the moves follow later from where each piece ended up.

use std::ops::Range;

use super::assign::{Assigner, Stage};
use super::bundles::Uses;
use super::liveness::{self, READ, Segment, Segments, inst_at, position};
use super::region::{Grower, Link, Worth};
use crate::registers::{Unit, Units};

/// How many times a piece is fitted around interference before it moves to the next stage.
const GLOBAL_ROUNDS: u8 = 3;
const LOCAL_ROUNDS: u8 = 2;
/// A region is taken at once if it keeps this share of what a register for the whole piece would gain.
const GOOD_REGION: f32 = 0.8;

/// Either one group of glued instructions that uses the value, or the stretch of a block between such groups.
struct Atom {
    span: Segment,
    block: usize,
    uses: Range<usize>,
    /// What a register saves here in loads, and in stores.
    loads: f32,
    stores: f32,
    needs_register: bool,
}

/// The atoms worth keeping in one register.
struct Region {
    register: Unit,
    inside: Vec<bool>,
    benefit: f32,
}

impl Assigner<'_> {
    pub fn split(&mut self, index: u32) {
        let piece = &self.pieces[index as usize];
        if piece.uses.is_empty() {
            return;
        }
        let atoms = self.atoms(index);
        let (next, may_fit) = match piece.stage {
            Stage::Global(round) => (Stage::Global(round + 1), round < GLOBAL_ROUNDS),
            Stage::Local(round) => (Stage::Local(round + 1), round < LOCAL_ROUNDS),
            Stage::Minimal => return,
        };
        let region = if may_fit { self.best_region(index, &atoms) } else { None };
        let whole_gain: f32 = atoms.iter().map(|atom| atom.loads + atom.stores).sum();
        let is_good =
            region.as_ref().is_some_and(|region| region.benefit >= GOOD_REGION * whole_gain);
        if !is_good && self.split_at_loops(index, &atoms) {
            return;
        }
        match (region, next) {
            (Some(region), _) => {
                let groups: Vec<_> =
                    region.inside.iter().map(|&inside| usize::from(inside)).collect();
                for (group, part) in self.deal(index, &atoms, &groups, |_| next) {
                    if group == 1 {
                        self.assign(part, region.register)
                    } else {
                        self.enqueue_if_useful(part)
                    }
                }
            }
            (None, Stage::Global(_)) => self.split_into_clusters(index, &atoms),
            (None, _) => self.split_into_uses(index, &atoms),
        }
    }

    /// Cuts a value where the prologue will go, so that it can stay in a scratch register on the way to an early return.
    pub fn split_at_prologue(&mut self, index: u32) -> bool {
        let blocks = &self.function.blocks;
        if !blocks[self.liveness.block_at(self.pieces[index as usize].segments[0].start)].frameless
        {
            return false;
        }
        let atoms = self.atoms(index);
        let groups: Vec<_> =
            atoms.iter().map(|atom| usize::from(blocks[atom.block].frameless)).collect();
        if !groups.contains(&0) {
            return false;
        }
        for (_, part) in self.deal(index, &atoms, &groups, |_| Stage::Global(0)) {
            self.enqueue_if_useful(part);
        }
        true
    }

    fn enqueue_if_useful(&mut self, index: u32) {
        let piece = &self.pieces[index as usize];
        if !(self.is_constant(piece.bundle) && piece.uses.iter().all(|entry| entry.is_def)) {
            self.enqueue(index);
        }
    }

    /// The positions of the glued instructions around one.
    pub fn group_around(&self, inst: u32) -> Segment {
        let insts = &self.function.insts;
        let (mut first, mut end) = (inst, inst + 1);
        while insts[first as usize].glued {
            first -= 1;
        }
        while insts.get(end as usize).is_some_and(|inst| inst.glued) {
            end += 1;
        }
        Segment { start: position(first, READ), end: position(end, READ) }
    }

    fn atoms(&self, index: u32) -> Vec<Atom> {
        let piece = &self.pieces[index as usize];
        let constant = self.is_constant(piece.bundle);
        let mut atoms = Vec::new();
        let mut next_use = 0;
        for segment in &piece.segments {
            let mut start = segment.start;
            while start < segment.end {
                let block = self.liveness.block_at(start);
                let mut end = segment.end.min(self.liveness.span(block).end);
                if let Some(entry) = piece.uses.get(next_use).filter(|entry| entry.at < end) {
                    let group = self.group_around(inst_at(entry.at));
                    end = if group.start > start { group.start } else { end.min(group.end) };
                }
                let count =
                    piece.uses[next_use..].iter().take_while(|entry| entry.at < end).count();
                let uses = next_use..next_use + count;
                let gain = |is_def| {
                    let entries =
                        piece.uses[uses.clone()].iter().filter(|entry| entry.is_def == is_def);
                    entries.map(|entry| entry.gain(constant)).sum()
                };
                let (loads, stores) = (gain(false), gain(true));
                let needs_register =
                    piece.uses[uses.clone()].iter().any(|entry| entry.needs_register);
                atoms.push(Atom {
                    span: Segment { start, end },
                    block,
                    uses,
                    loads,
                    stores,
                    needs_register,
                });
                next_use += count;
                start = end;
            }
        }
        atoms
    }

    /// Replaces a piece by one new piece for each group of atoms, and returns each with its group.
    fn deal(
        &mut self,
        index: u32,
        atoms: &[Atom],
        groups: &[usize],
        stage: impl Fn(usize) -> Stage,
    ) -> Vec<(usize, u32)> {
        let old = &mut self.pieces[index as usize];
        let (bundle, uses) = (old.bundle, std::mem::take(&mut old.uses));
        old.segments.clear();
        let mut order: Vec<_> = (0..atoms.len()).collect();
        order.sort_by_key(|&atom| groups[atom]);
        let mut parts = Vec::new();
        for members in order.chunk_by(|&a, &b| groups[a] == groups[b]) {
            let (mut segments, mut part_uses) = (Segments::new(), Uses::new());
            for atom in members.iter().map(|&atom| &atoms[atom]) {
                liveness::extend(&mut segments, atom.span);
                part_uses.extend_from_slice(&uses[atom.uses.clone()]);
            }
            let part = self.pieces.len() as u32;
            self.parts.extend(segments.iter().map(|segment| ((bundle, segment.start), part)));
            let group = groups[members[0]];
            parts.push((group, self.add_piece(bundle, segments, part_uses, stage(group))));
        }
        parts
    }

    /// Gives each loop that uses the value a piece of its own, dense enough to win a register there.
    fn split_at_loops(&mut self, index: u32, atoms: &[Atom]) -> bool {
        let flow = &self.function.flow;
        let loops = atoms.iter().map(|atom| flow.loop_of(atom.block));
        let Some(outer) = loops.clone().reduce(|a, b| flow.common_loop(a, b)) else { return false };
        let inner: Vec<_> = loops.map(|innermost| flow.child_loop(outer, innermost)).collect();
        let mut used: Vec<_> = atoms
            .iter()
            .zip(&inner)
            .filter(|(atom, _)| atom.loads > 0.0)
            .flat_map(|x| *x.1)
            .collect();
        if used.is_empty() {
            return false;
        }
        used.sort_unstable();
        used.dedup();
        let group_of = |child: &Option<_>| {
            child.and_then(|child| used.binary_search(&child).ok()).map_or(0, |n| n + 1)
        };
        let groups: Vec<_> = inner.iter().map(group_of).collect();
        let stage = self.pieces[index as usize].stage;
        for (_, part) in self.deal(index, atoms, &groups, |_| stage) {
            self.enqueue_if_useful(part);
        }
        true
    }

    /// Keeps the value in memory, except through runs of uses in one block with no call between them.
    fn split_into_clusters(&mut self, index: u32, atoms: &[Atom]) {
        let mut groups = vec![0; atoms.len()];
        let mut previous: Option<usize> = None;
        for (number, atom) in atoms.iter().enumerate() {
            let continues = number > 0 && atoms[number - 1].span.end == atom.span.start;
            let is_call = self.clobbered.taken(&[atom.span]) != 0;
            if !continues || atoms[number - 1].block != atom.block || is_call {
                previous = None;
            }
            if atom.needs_register {
                let group = previous.map_or(number + 1, |previous| groups[previous]);
                groups[previous.unwrap_or(number)..=number].fill(group);
                previous = Some(number).filter(|_| !is_call);
            }
        }
        let is_single = |group: usize| groups.get(group) != Some(&group);
        let stage =
            |group| if group != 0 && is_single(group) { Stage::Minimal } else { Stage::Local(0) };
        self.deal_and_spill_the_rest(index, atoms, &groups, stage);
    }

    /// Keeps the value in memory, except in the instructions that need it in a register.
    fn split_into_uses(&mut self, index: u32, atoms: &[Atom]) {
        let groups: Vec<_> = atoms
            .iter()
            .enumerate()
            .map(|(number, atom)| if atom.needs_register { number + 1 } else { 0 })
            .collect();
        self.deal_and_spill_the_rest(index, atoms, &groups, |_| Stage::Minimal);
    }

    fn deal_and_spill_the_rest(
        &mut self,
        index: u32,
        atoms: &[Atom],
        groups: &[usize],
        stage: impl Fn(usize) -> Stage,
    ) {
        for (group, part) in self.deal(index, atoms, groups, stage) {
            if group != 0 {
                self.enqueue(part);
            }
        }
    }

    /// All links, the most frequent first.
    fn links(&self, atoms: &[Atom]) -> Vec<Link> {
        let flow = &self.function.flow;
        let mut links = Vec::with_capacity(atoms.len() * 2);
        for (from, atom) in atoms.iter().enumerate() {
            let mut link = |to: usize, frequency| {
                links.push(Link { from: from as u32, to: to as u32, frequency })
            };
            let gain = atom.loads + atom.stores;
            if gain > 0.0 {
                // Just enough to come before the other links of its block.
                link(from, gain.max(flow.frequency(atom.block)) * 1.01);
            }
            if atom.span.end == self.liveness.span(atom.block).end {
                for edge in flow.successors(atom.block) {
                    let start = self.liveness.span(edge.to).start;
                    match atoms.binary_search_by_key(&start, |atom| atom.span.start) {
                        Ok(to) if to != from => link(to, edge.frequency),
                        _ => {}
                    }
                }
            } else if atoms.get(from + 1).is_some_and(|next| next.span.start == atom.span.end) {
                link(from + 1, flow.frequency(atom.block));
            }
        }
        links.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        links
    }

    /// What a register is worth in each atom.
    fn worths(&self, index: u32, atoms: &[Atom], links: &[Link]) -> Vec<Worth> {
        // Where a value enters the piece other than by its own definition, it has to be fetched.
        let mut fetches: Vec<f32> =
            atoms.iter().map(|atom| self.function.flow.frequency(atom.block)).collect();
        for link in links.iter().filter(|link| link.from != link.to) {
            let cost = &mut fetches[link.to as usize];
            *cost = (*cost - link.frequency).max(0.0);
        }
        let piece = &self.pieces[index as usize];
        let worth = |(atom, fetches): (&Atom, f32)| {
            let is_defined =
                piece.uses[atom.uses.clone()].first().is_some_and(|entry| entry.is_def)
                    && !self.is_constant(piece.bundle);
            Worth {
                loads: atom.loads - if is_defined { 0.0 } else { fetches },
                stores: atom.stores,
            }
        };
        atoms.iter().zip(fetches).map(worth).collect()
    }

    fn best_region(&self, index: u32, atoms: &[Atom]) -> Option<Region> {
        let (class, scores) = (self.class(index), self.preferences(index));
        let taken: Vec<Units> =
            atoms.iter().map(|atom| self.occupied.taken(&[atom.span])).collect();
        let used: Vec<(&Atom, Units)> = atoms
            .iter()
            .zip(taken.iter().copied())
            .filter(|(atom, _)| !atom.uses.is_empty())
            .collect();
        let useful =
            |units: Units| used.iter().any(|(atom, taken)| atom.loads > 0.0 && taken & units == 0);
        let mut candidates: Vec<_> = class
            .registers()
            .filter(|&unit| class.at(unit) & self.function.reserved == 0 && useful(class.at(unit)))
            .collect();
        candidates.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
        let (mut best, mut grower): (Option<Region>, _) = (None, None);
        for (rank, &register) in candidates.iter().enumerate() {
            // A register cannot beat a preferred one that is free wherever it is.
            let units = class.at(register);
            let outdoes = |&other: &Unit| {
                taken.iter().all(|taken| taken & class.at(other) == 0 || taken & units != 0)
            };
            let score = scores[register as usize];
            let preference = if score < 0.0 { score } else { score * 0.01 };
            let to_beat = best.as_ref().map_or(0.0, |best| best.benefit);
            let free = used.iter().filter(|(_, taken)| taken & units == 0);
            let at_most: f32 = free.map(|(atom, _)| atom.loads + atom.stores).sum();
            if at_most + preference <= to_beat || candidates[..rank].iter().any(outdoes) {
                continue;
            }
            let grower = grower.get_or_insert_with(|| {
                let links = self.links(atoms);
                Grower::new(self.worths(index, atoms, &links), links)
            });
            let saving = grower.grow(taken.iter().map(|taken| taken & units != 0));
            if saving > 0.0 && saving + preference > to_beat {
                best = Some(Region {
                    register,
                    inside: grower.inside(),
                    benefit: saving + preference,
                });
            }
        }
        best
    }
}
