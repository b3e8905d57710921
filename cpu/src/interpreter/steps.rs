//! The cache of decoded instructions.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sd8516_isa::{ADDRESS_MASK, Flow, GUARDED_BYTES, MAX_LENGTH, Op, Status, Width, decode};

use super::handlers::{self, Handler};
use super::profile::Profile;
use crate::block::zeroed;
use crate::operands::{Operands, Shape, Source, prepare, read_tail_when_run};
use crate::{Cpu, Memory, Watch};

/// An address, with a bit above it for [`Status::FAST`], which changes what instructions mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(pub u32);

impl Key {
    const FAST: u32 = ADDRESS_MASK + 1;
    pub const COUNT: usize = 2 * Key::FAST as usize;

    #[inline]
    pub fn of(cpu: &Cpu) -> Key {
        Key(cpu.ip & ADDRESS_MASK | if cpu.control.contains(Status::FAST) { Key::FAST } else { 0 })
    }

    #[inline(always)]
    pub fn address(self) -> u32 {
        self.0 & ADDRESS_MASK
    }

    /// Another address, in the same mode.
    #[inline(always)]
    pub fn at(self, address: u32) -> Key {
        Key(self.0 & Key::FAST | address & ADDRESS_MASK)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % Key::COUNT
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Instruction,
    /// An instruction that only the careful way runs, once the engine has had its chance to stop.
    Breakpoint,
    Illegal,
    /// Ends a run of steps, or replaces one whose bytes have changed.
    Link,
}

/// One decoded instruction. The one that follows it in memory is the next step, unless it never falls through.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(super) handler: Handler,
    pub operands: Operands,
    pub key: Key,
    pub op: Op,
    pub shape: Shape,
    pub kind: Kind,
    /// The bytes that the step depends on.
    pub length: u8,
    pub cycles: u8,
    pub profile: Profile,
}

impl Step {
    #[inline(always)]
    pub fn address(&self) -> u32 {
        self.key.address()
    }

    fn link(key: Key, rewrites: u8) -> Step {
        Step {
            handler: handlers::LINK,
            operands: Operands::default(),
            key,
            op: Op::Nop,
            shape: Shape::new(Width::Word, Source::Constant),
            kind: Kind::Link,
            length: 0,
            cycles: 0,
            profile: Profile::new(rewrites),
        }
    }

    fn decode(key: Key, memory: &mut Memory, rewrites: u8, breakpoints: &FxHashSet<u32>) -> Step {
        let address = key.address();
        let link = Step::link(key, rewrites);
        let step = match decode(memory.bytes_from(address), address) {
            None => Step {
                handler: handlers::REFUSE,
                kind: Kind::Illegal,
                length: MAX_LENGTH as u8,
                ..link
            },
            Some(decoded) => {
                let op = decoded.instruction.op;
                let (mut shape, mut operands) = prepare(&decoded, address, key.0 & Key::FAST != 0);
                let head = (rewrites > 1)
                    .then(|| read_tail_when_run(&decoded, address, &mut shape, &mut operands));
                let stops = breakpoints.contains(&address);
                let handler = if address < GUARDED_BYTES || stops {
                    handlers::REFUSE
                } else {
                    handlers::choose(op, shape)
                };
                let (length, cycles) =
                    (head.flatten().unwrap_or(decoded.length() as u8), decoded.cycles() as u8);
                Step {
                    handler,
                    operands,
                    op,
                    shape,
                    kind: if stops { Kind::Breakpoint } else { Kind::Instruction },
                    length,
                    cycles,
                    ..link
                }
            }
        };
        memory.watch(address..address + u32::from(step.length), Watch::CODE);
        step
    }

    fn falls_through(&self) -> bool {
        self.kind == Kind::Instruction && matches!(self.op.flow(), Flow::Next | Flow::Branch)
    }
}

pub(crate) struct Steps {
    pub all: Vec<Step>,
    /// The number of the step for each key, or 0.
    numbers: Box<[u32; Key::COUNT]>,
    /// A change here must be followed by [`Steps::invalidate`].
    pub breakpoints: FxHashSet<u32>,
}

impl Steps {
    /// More than any program has instructions. Only code that keeps changing gets this far.
    const MOST: usize = 1 << 19;
    /// Decoding runs no further ahead than this, and not at all once the cache is full.
    const LONGEST_RUN: usize = 64;

    pub fn new() -> Steps {
        Steps {
            all: vec![Step::link(Key(0), 0)],
            numbers: zeroed(),
            breakpoints: FxHashSet::default(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.all.len() > Steps::MOST
    }

    /// The number of the step at `key`, which is decoded if it has to be.
    #[inline(always)]
    pub fn find(&mut self, key: Key, memory: &mut Memory) -> usize {
        let number = self.numbers[key.index()] as usize;
        if self.all[number].kind == Kind::Link { self.decode(key, memory) } else { number }
    }

    #[cfg(feature = "translator")]
    pub fn update_profile(&mut self, key: Key, change: impl FnOnce(&mut Profile)) {
        let step = &mut self.all[self.numbers[key.index()] as usize];
        if step.kind != Kind::Link {
            change(&mut step.profile);
        }
    }

    #[cold]
    fn decode(&mut self, key: Key, memory: &mut Memory) -> usize {
        let stale = self.numbers[key.index()] as usize;
        let mut step =
            Step::decode(key, memory, self.all[stale].profile.rewrites, &self.breakpoints);
        if stale != 0 {
            // A changed instruction takes its old place if the next step still follows it.
            let follower = self.all.get(stale + 1).map(|next| next.key);
            if !step.falls_through() || follower == Some(key.at(step.operands.next)) {
                self.all[stale] = step;
                return stale;
            }
        }
        let first = self.all.len();
        loop {
            self.numbers[step.key.index()] = self.all.len() as u32;
            self.all.push(step);
            let next = key.at(step.operands.next);
            // Every handler reads the step after its own, so a link ends each run.
            if !step.falls_through()
                || self.numbers[next.index()] != 0
                || self.all.len() - first == Steps::LONGEST_RUN
                || self.is_full()
            {
                self.all.push(Step::link(next, 0));
                return first;
            }
            step = Step::decode(next, memory, 0, &self.breakpoints);
        }
    }

    /// Drops every instruction that has a byte in `changed`.
    pub fn invalidate(&mut self, changed: &Range<u32>) {
        let before = MAX_LENGTH as u32 - 1;
        for distance in 0..before + changed.len() as u32 {
            let address = changed.start.wrapping_sub(before).wrapping_add(distance);
            for key in [Key(0).at(address), Key(Key::FAST).at(address)] {
                let step = &mut self.all[self.numbers[key.index()] as usize];
                if step.kind != Kind::Link && distance + u32::from(step.length) > before {
                    *step = Step::link(key, step.profile.rewrites.saturating_add(1));
                }
            }
        }
    }
}
