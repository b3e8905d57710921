//! Chooses the code to translate together: what has run and can be reached from a hot instruction.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;
use sd8516_isa::{ADDRESS_MASK, Flow, GUARDED_BYTES, Op, Width};

use super::effects::Effects;
use crate::interpreter::{Key, Kind, Step, Steps};
use crate::operands::{Indexing, Place, Source};
use crate::semantics::table_entry;
use crate::{Memory, Watch};

const MOST_NODES: usize = 3000;
/// Instructions that have never run are translated too, up to this many, so that a rare path seldom leaves the region.
const MOST_UNTRIED: usize = 32;
/// A region absorbs older ones if that adds no more than this, or than its own new code twice over.
const CHEAP_TO_ABSORB: usize = 400;
const LONGEST_TABLE: i32 = 1024;
/// In all of a region's tables. Each may become a block.
const MOST_TABLE_ENTRIES: i32 = 2 * LONGEST_TABLE;
const LARGEST_INLINED: usize = 120;
const MOST_INLINED: usize = 400;
const DEEPEST_INLINING: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Node(usize),
    /// Another region's code, or the interpreter's.
    Outside(Key),
}

#[derive(Clone)]
pub(super) struct Node {
    pub step: Step,
    pub effects: Effects,
    /// The node is part of an inlined callee or a duplicated path, which cannot be entered from outside.
    pub is_copy: bool,
    /// A loop starts here for the interpreter, though its back edge goes to a copy.
    pub wants_entry: bool,
    /// A call that runs its callee as a host call. Its one target is where that returns to.
    pub calls_out: bool,
    /// A branch's or table's own targets, and last the next instruction. An inlined `RET` has the expected one.
    pub targets: Vec<Target>,
}

/// Node 0 is the root.
pub(super) struct Region {
    pub nodes: Vec<Node>,
    /// The guest bytes that the translation depends on.
    pub spans: Vec<Range<u32>>,
    /// How many instructions were visited or decoded to choose it.
    pub looked_at: usize,
}

impl Region {
    pub fn key(&self, target: Target) -> Key {
        match target {
            Target::Node(node) => self.nodes[node].step.key,
            Target::Outside(key) => key,
        }
    }

    /// `None` if the root itself cannot be translated.
    pub fn around(
        root: Key,
        steps: &mut Steps,
        memory: &mut Memory,
        eager: bool,
    ) -> Option<Region> {
        let policy = Policy { eager, absorbs: true, inlines: true, most_nodes: MOST_NODES };
        let mut region = Search::run(root, steps, memory, policy)?;
        let own = || region.nodes.iter().filter(|node| !node.is_copy);
        let old = own().filter(|node| node.step.profile.covered).count();
        let new = own()
            .filter(|node| !node.step.profile.covered && (eager || node.step.profile.runs > 0))
            .count();
        if new == 0 || old > CHEAP_TO_ABSORB.max(2 * new) {
            // It only has to lead to the entries that exist.
            let policy = Policy { absorbs: false, inlines: new > 0, ..policy };
            let smaller = Search::run(root, steps, memory, policy)?;
            region = Region { looked_at: region.looked_at + smaller.looked_at, ..smaller };
        }
        region.spare_constant_stores(memory);
        region.duplicate_stores_after_joins();
        region.spans.sort_unstable_by_key(|span| span.start);
        region.spans.dedup_by(|next, merged| {
            let joins = next.start <= merged.end;
            if joins {
                merged.end = merged.end.max(next.end);
            }
            joins
        });
        Some(region)
    }

    /// Comes after all decoding: to decode a spared byte would drop the region before it had run.
    fn spare_constant_stores(&mut self, memory: &mut Memory) {
        for node in &mut self.nodes {
            if let Some(stored) = constant_store(&node.step)
                && memory.spare_from_test(&stored)
            {
                node.effects.may_refuse = false;
                self.spans.push(stored);
            }
        }
    }
}

/// How often rewritten code must run before it is trusted to stay. The wait doubles with each rewrite.
pub(super) fn runs_to_settle(step: &Step) -> u32 {
    if step.profile.rewrites < 2 { 0 } else { 4 << step.profile.rewrites.min(14) }
}

#[derive(Clone, Copy)]
struct Policy {
    eager: bool,
    /// Goes on through the entries of other regions.
    absorbs: bool,
    inlines: bool,
    most_nodes: usize,
}

/// The call that a copy of a callee was made for.
#[derive(Clone, Copy)]
struct InlinedCall {
    caller: usize,
    returns_to: Key,
    depth: u32,
}

struct Search<'a> {
    steps: &'a mut Steps,
    memory: &'a mut Memory,
    policy: Policy,
    region: Region,
    /// Copy 0 is the root's own code.
    copies: Vec<InlinedCall>,
    found: FxHashMap<(usize, Key), usize>,
    unexplored: VecDeque<(usize, usize)>,
    untried: usize,
    inlined: usize,
    table_entries: i32,
}

impl Search<'_> {
    fn run(root: Key, steps: &mut Steps, memory: &mut Memory, policy: Policy) -> Option<Region> {
        let mut search = Search {
            steps,
            memory,
            policy,
            region: Region { nodes: Vec::new(), spans: Vec::new(), looked_at: 0 },
            copies: vec![InlinedCall { caller: 0, returns_to: root, depth: 0 }],
            found: FxHashMap::default(),
            unexplored: VecDeque::new(),
            untried: 0,
            inlined: 0,
            table_entries: 0,
        };
        search.visit(0, root);
        while let Some((copy, node)) = search.unexplored.pop_front() {
            search.region.nodes[node].targets = search.explore(copy, node);
        }
        Some(search.region).filter(|region| !region.nodes.is_empty())
    }

    fn visit(&mut self, copy: usize, key: Key) -> Target {
        self.region.looked_at += 1;
        if let Some(&node) = self.found.get(&(copy, key)) {
            return Target::Node(node);
        }
        let decoded = self.steps.all.len();
        let number = self.steps.find(key, self.memory);
        self.region.looked_at += self.steps.all.len() - decoded;
        let (step, node) = (self.steps.all[number], self.region.nodes.len());
        let span = key.address()..key.address() + u32::from(step.length);
        let untried = step.profile.runs == 0 && !step.profile.covered;
        let most_untried = if self.policy.eager { 8 * MOST_UNTRIED } else { MOST_UNTRIED };
        let table_entries = if step.op == Op::Jtab { step.operands.displacement } else { 0 };
        let wanted = node < self.policy.most_nodes
            && (!untried || self.untried < most_untried)
            && self.table_entries + table_entries <= MOST_TABLE_ENTRIES
            && (self.policy.absorbs || copy != 0 || !step.profile.is_entry);
        let possible = step.kind == Kind::Instruction
            && span.start >= GUARDED_BYTES
            && span.end <= ADDRESS_MASK
            && step.profile.runs >= runs_to_settle(&step)
            && (step.op != Op::Jtab || table_span(&step).is_some());
        let Some(effects) = (wanted && possible).then(|| Effects::of(&step)).flatten() else {
            return Target::Outside(key);
        };
        self.table_entries += table_entries;
        self.untried += usize::from(untried);
        self.found.insert((copy, key), node);
        self.unexplored.push_back((copy, node));
        self.region.nodes.push(Node {
            step,
            effects,
            is_copy: copy != 0,
            wants_entry: false,
            calls_out: false,
            targets: Vec::new(),
        });
        self.region.spans.push(span);
        Target::Node(node)
    }

    fn explore(&mut self, copy: usize, node: usize) -> Vec<Target> {
        let step = self.region.nodes[node].step;
        let next = step.key.at(step.operands.next);
        let constant = (step.shape.source == Source::Constant)
            .then(|| step.key.at(step.operands.constant as u32));
        let keys = match step.op.flow() {
            Flow::Branch if step.op == Op::Jtab => self.read_table(&step).chain([next]).collect(),
            Flow::Branch => constant.into_iter().chain([next]).collect(),
            Flow::Repeat if constant.is_none() => vec![step.key, next],
            Flow::Next | Flow::Repeat => vec![next],
            Flow::Jump => constant.into_iter().collect(),
            Flow::Return if copy == 0 => Vec::new(),
            Flow::Return => {
                return vec![self.visit(self.copies[copy].caller, self.copies[copy].returns_to)];
            }
            Flow::Call => {
                let call = InlinedCall {
                    caller: copy,
                    returns_to: next,
                    depth: self.copies[copy].depth + 1,
                };
                if let Some(callee) =
                    constant.filter(|&callee| self.take_room_to_inline(&step, callee, call.depth))
                {
                    self.copies.push(call);
                    return vec![self.visit(self.copies.len() - 1, callee)];
                }
                self.region.nodes[node].calls_out = true;
                vec![next]
            }
        };
        keys.into_iter().map(|key| self.visit(copy, key)).collect()
    }

    fn read_table(&mut self, step: &Step) -> impl Iterator<Item = Key> {
        let span = table_span(step).expect("only tables with a span are visited");
        self.memory.watch(span.clone(), Watch::CODE);
        self.region.spans.push(span);
        let entries = (0..).map_while(|index| table_entry(&step.operands, index));
        entries.map(|entry| step.key.at(self.memory.load(Width::Far, entry) as u32))
    }

    /// A small callee is copied in where the call is about as hot as the root.
    fn take_room_to_inline(&mut self, call: &Step, callee: Key, depth: u32) -> bool {
        let root_runs = self.region.nodes[0].step.profile.runs;
        if !self.policy.inlines || depth > DEEPEST_INLINING || call.profile.runs < root_runs / 8 {
            return false;
        }
        let probe = Policy {
            absorbs: true,
            inlines: false,
            most_nodes: LARGEST_INLINED + 1,
            ..self.policy
        };
        let Some(body) = Search::run(callee, self.steps, self.memory, probe) else { return false };
        self.region.looked_at += body.looked_at;
        let size = body.nodes.len();
        let fits = size <= LARGEST_INLINED && self.inlined + size <= MOST_INLINED;
        let returns = body.nodes.iter().any(|node| node.step.op == Op::Ret);
        if fits && returns {
            self.inlined += size;
        }
        fits && returns
    }
}

/// The bytes that `step` stores to, if they are always the same.
fn constant_store(step: &Step) -> Option<Range<u32>> {
    let is_constant = step.operands.base == Place::ZERO
        && step.shape.indexing == Indexing::None
        && step.shape.patched_displacement.is_none();
    let start = step.operands.displacement as u32 & ADDRESS_MASK;
    (matches!(step.op, Op::St | Op::Poke) && is_constant)
        .then(|| start..start + step.shape.width.bytes())
}

/// The bytes of a jump table that is small enough to translate, and does not wrap.
fn table_span(step: &Step) -> Option<Range<u32>> {
    let (start, count) = (step.operands.constant as u32, step.operands.displacement);
    let span = start..start + count as u32 * Width::Far.bytes();
    (count <= LONGEST_TABLE && span.end <= ADDRESS_MASK).then_some(span)
}
