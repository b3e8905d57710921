//! Machine IR: selected instructions over virtual registers, still in SSA form.
//!
//! Instructions are three-address. What the two-address machine and the calling convention demand is stated by each
//! operand's [`Role`], and the allocator inserts the moves that meet it. So there are no copies to coalesce away, and the
//! allocator needs to know nothing about what an instruction does.

use std::ops::Range;

use sd8516_ir::Loc;

use crate::flow::Flow;
use crate::registers::{Class, Unit, Units};
use crate::template::{Constant, Template};

/// A virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct ValueInfo {
    pub class: Class,
    /// How to make the value again at any time, so that it never needs a spill slot.
    /// A constant that no instruction defines never occupies a register of its own.
    pub constant: Option<Constant>,
}

/// A value, or one half of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub value: Value,
    pub class: Class,
    /// Units from the start of the value: 1 for the high half of a pair.
    pub offset: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Read from a register before any result is written.
    Use,
    /// Read from a register that no result may share.
    LateUse,
    /// Read from a register that survives the moves into `Fixed` registers: the target of an indirect call.
    Target,
    /// Operand 1, moved from wherever it is into the register of operand 0.
    Tied,
    /// Like `Tied`, but from a register, since a load would destroy flags that the instruction needs.
    TiedRegister,
    /// Operand 2, which may change places with a `TiedRegister` operand.
    Commutes,
    /// Moved from wherever it is into this register.
    Fixed(Unit),
    /// Written after all `Use` operands are read.
    Def,
    /// Written while operands are still to be read.
    EarlyDef,
    /// Left in this register, and moved from there to wherever it lives.
    FixedDef(Unit),
    /// The point where a constant enters its register, if it gets one.
    ConstantDef,
}

impl Role {
    pub fn is_def(self) -> bool {
        matches!(self, Role::Def | Role::EarlyDef | Role::FixedDef(_) | Role::ConstantDef)
    }

    pub fn is_tied(self) -> bool {
        matches!(self, Role::Tied | Role::TiedRegister)
    }

    pub fn needs_register(self) -> bool {
        !matches!(self, Role::Tied | Role::Fixed(_) | Role::FixedDef(_) | Role::ConstantDef)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub view: View,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub template: Template,
    pub operands: Range<u32>,
    /// Units that hold nothing of use afterwards.
    pub clobbers: Units,
    /// Reads flags set by the instruction before, so that no spill code may come between them.
    pub glued: bool,
    pub loc: Loc,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Never empty: the last one is the terminator.
    pub insts: Range<u32>,
    pub params: Vec<Value>,
    /// What each successor's parameters receive, in the order of [`Flow::successors`].
    pub arguments: Vec<Vec<View>>,
    /// On the way to an early return that is worth keeping free of the prologue.
    pub frameless: bool,
}

/// Blocks are in reverse post-order, and their instructions follow each other in `insts`.
pub struct Function {
    pub flow: Flow,
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub operands: Vec<Operand>,
    pub values: Vec<ValueInfo>,
    /// Units that the allocator must leave alone.
    pub reserved: Units,
    /// Calls `setjmp`, so a spill slot may be read again after its value seemed dead.
    pub returns_twice: bool,
    /// If there are variables to find: the value of each node of low IR, and whether more than its low byte is right.
    pub origins: Vec<Option<(View, bool)>>,
}

impl Function {
    pub fn operand_range(&self, inst: u32) -> Range<usize> {
        let range = &self.insts[inst as usize].operands;
        range.start as usize..range.end as usize
    }

    pub fn operands_of(&self, inst: u32) -> &[Operand] {
        &self.operands[self.operand_range(inst)]
    }

    pub fn class(&self, value: Value) -> Class {
        self.values[value.index()].class
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.values[value.index()].constant.is_some()
    }
}
