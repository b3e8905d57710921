//! Finished code: real instructions in blocks whose order and jumps are still open.

use std::sync::Arc;

use sd8516_ir::{Loc, SymbolId};
use sd8516_isa::{Condition, Instruction, Op, Operand, Reg, Role, Status};
use smallvec::{SmallVec, smallvec};

use crate::debug::Notes;
use crate::registers::{Class, Units};

/// A set of register units and, above them, flags, SP and the spill area.
pub type Resources = u32;

pub const FLAGS: Resources = flags(Status::ZNCV);

pub const SP: Resources = 1 << 20;
/// Only spill code touches the spill area.
pub const SPILLS: Resources = 1 << 21;

pub const fn flags(status: Status) -> Resources {
    (status.intersection(Status::ZNCV).bits() as u32) << Units::BITS
}

fn units(operand: &Operand) -> Resources {
    match *operand {
        Operand::Reg(Reg::Sp) => SP,
        Operand::Reg(reg) => reg.units().into(),
        Operand::Pairs(pairs) => {
            pairs.iter().fold(0, |all, pair| all | u32::from(Class::Pair.at(2 * pair as u8)))
        }
        _ => 0,
    }
}

/// Where the variables are just before an instruction. The default shows none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sight {
    /// The number of a snapshot in the [`Notes`].
    pub snapshot: u32,
    /// The units that were live when it was taken.
    pub live: Units,
    /// Those that it has become wrong about all the same.
    pub spoiled: Units,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub instruction: Instruction,
    /// Added to the constant or displacement of the operand with the same number.
    pub symbols: [Option<SymbolId>; 3],
    /// Inline assembly, which stands in place of the instruction.
    pub text: Option<Arc<str>>,
    pub reads: Resources,
    pub writes: Resources,
    pub loc: Loc,
    pub sight: Sight,
}

impl Step {
    pub fn new(op: Op, operands: &[Operand], loc: Loc) -> Step {
        let instruction = Instruction::new(op, operands);
        let (mut reads, mut writes) = (flags(op.flags_read()), flags(instruction.flags_written()));
        if let Op::Push | Op::Pop = op {
            (reads, writes) = (SP, SP);
        }
        let is_one_burst = matches!(operands, [_, _, Operand::Imm(_)]);
        for (operand, &role) in operands.iter().zip(op.roles()) {
            reads |= if role != Role::Write { units(operand) } else { 0 };
            writes |= if role != Role::Read && !is_one_burst { units(operand) } else { 0 };
            if let Some(address) = operand.address() {
                let base = address.base.map_or(0, |base| units(&base.into()));
                reads |= base | address.index.map_or(0, |index| units(&index.reg.into()));
                writes |= if address.post_increment { base } else { 0 };
            }
        }
        Step {
            instruction,
            symbols: [None; 3],
            text: None,
            reads,
            writes,
            loc,
            sight: Sight::default(),
        }
    }

    pub fn op(&self) -> Op {
        self.instruction.op
    }

    pub fn operands(&self) -> &[Operand] {
        self.instruction.operands()
    }

    /// Whether it only computes a register from registers and constants, and cannot fault.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        let is_plain = |operand: &Operand| match operand {
            Operand::Reg(reg) => *reg != Reg::Sp,
            Operand::Imm(_) => true,
            _ => self.op() == Lea,
        };
        let computes = matches!(
            self.op(),
            Mov | Movzx | Movsx | Lea | Add | Sub | And | Or | Xor | Cmp | Test
        );
        (computes || self.op().is_shift()) && self.operands().iter().all(is_plain)
    }

    pub fn is_spill_code(&self) -> bool {
        matches!(self.op(), Op::Ld | Op::St) && (self.reads | self.writes) & SPILLS != 0
    }

    /// Whether it can go, given what is live after it.
    pub fn is_dead(&self, live: Resources) -> bool {
        self.writes & live == 0 && (self.is_pure() || self.op() == Op::Ld && self.is_spill_code())
    }

    /// What is live before it.
    pub fn live_before(&self, live: Resources) -> Resources {
        if self.is_dead(live) { live } else { live & !self.writes | self.reads }
    }

    pub fn same_code(&self, other: &Step) -> bool {
        (self.instruction, self.symbols, &self.text)
            == (other.instruction, other.symbols, &other.text)
    }

    /// Its size, taking each symbol to need 24 bits.
    pub fn length(&self) -> usize {
        crate::cost::length(&self.instruction) + 2 * self.symbols.iter().flatten().count()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Exit {
    /// The last step has left the function.
    #[default]
    None,
    Jump(usize),
    Branch(Condition, usize, usize),
    /// The entries, then where to go past their end.
    Table(Reg, Vec<usize>, usize),
}

impl Exit {
    pub fn targets(&self) -> SmallVec<[usize; 2]> {
        match self {
            Exit::None => smallvec![],
            Exit::Jump(target) => smallvec![*target],
            Exit::Branch(_, then, otherwise) => smallvec![*then, *otherwise],
            Exit::Table(_, entries, default) => entries.iter().chain([default]).copied().collect(),
        }
    }

    pub fn map_targets(&mut self, map: impl Fn(usize) -> usize) {
        match self {
            Exit::None => {}
            Exit::Jump(target) => *target = map(*target),
            Exit::Branch(_, then, otherwise) => (*then, *otherwise) = (map(*then), map(*otherwise)),
            Exit::Table(_, entries, default) => {
                entries.iter_mut().chain([default]).for_each(|target| *target = map(*target))
            }
        }
    }

    pub fn reads(&self) -> Resources {
        match self {
            Exit::Branch(condition, ..) => flags(condition.flags_read()),
            Exit::Table(index, ..) => index.units().into(),
            Exit::None | Exit::Jump(_) => 0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub exit: Exit,
    /// Those of the exit.
    pub loc: Loc,
    pub sight: Sight,
    pub frequency: f32,
    /// How often a branch goes to its first target.
    pub probability: f32,
}

/// Blocks are in reverse post-order, but for some that later passes append.
pub struct Code {
    pub blocks: Vec<Block>,
    /// The units written, by it or its callees, on any path that returns.
    pub written: Units,
    pub notes: Notes,
}

impl Code {
    /// How many edges from reachable blocks enter each block. The call enters the first.
    pub fn entry_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.blocks.len()];
        let mut pending = vec![0];
        while let Some(block) = pending.pop() {
            counts[block] += 1;
            if counts[block] == 1 {
                pending.extend(self.blocks[block].exit.targets());
            }
        }
        counts
    }

    /// Tells each [`Sight`] what is live.
    pub fn note_live_units(&mut self) {
        let live_in = self.liveness();
        for block in &mut self.blocks {
            let mut live = block.live_out(&live_in);
            block.sight.live = live as Units;
            for step in block.steps.iter_mut().rev() {
                live = step.live_before(live);
                step.sight.live = live as Units;
            }
        }
    }

    /// What is live on entry to each block.
    pub fn liveness(&self) -> Vec<Resources> {
        let mut live_in = vec![0; self.blocks.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, block) in self.blocks.iter().enumerate().rev() {
                let live = block
                    .steps
                    .iter()
                    .rfold(block.live_out(&live_in), |live, step| step.live_before(live));
                changed |= std::mem::replace(&mut live_in[index], live) != live;
            }
        }
        live_in
    }
}

impl Block {
    /// Goes on with another block's steps and exit, in place of its own exit.
    pub fn append(&mut self, mut next: Block) {
        self.steps.append(&mut next.steps);
        (self.exit, self.loc, self.sight, self.probability) =
            (next.exit, next.loc, next.sight, next.probability);
    }

    /// What is live after the last step.
    pub fn live_out(&self, live_in: &[Resources]) -> Resources {
        self.exit.targets().iter().fold(self.exit.reads(), |live, &target| live | live_in[target])
    }
}
