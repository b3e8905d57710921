//! Low IR: SSA in which every value has 16 or 32 bits and every operation is one that the CPU has.
//!
//! Legalisation writes it and selection reads it. A byte is a 16-bit value whose upper half may hold anything,
//! and a condition is a 16-bit 0 or 1.

use sd8516_ir::{Loc, Predicate};
use sd8516_isa::{Op as MachineOp, Width};
use smallvec::SmallVec;

use crate::mir::Role;
use crate::registers::{Class, Unit, Units};
use crate::template::{AsmPiece, Constant};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The `Result` nodes of an operation follow it directly.
    pub fn result(self, number: usize) -> Id {
        Id(self.0 + 1 + number as u32)
    }
}

/// An operation on registers that the convention or an inline assembly statement chose.
#[derive(Clone, Debug, Default)]
pub struct Placed {
    pub arguments: Vec<Role>,
    pub results: Vec<Role>,
    pub clobbers: Units,
    /// A call with arguments on the stack.
    pub uses_stack: bool,
}

#[derive(Clone, Debug)]
pub enum Op {
    /// Belongs to no block.
    Constant(Constant),
    /// A parameter of its block.
    Phi {
        is_byte: bool,
    },
    /// One of the results of the argument.
    Result,
    /// The contents of the incoming argument at this offset.
    StackParameter(i32),
    /// A two-operand instruction. A shift's count may be of either class.
    Binary(MachineOp),
    Unary(MachineOp),
    /// The low `from` of the argument, extended.
    Extend {
        signed: bool,
        from: Width,
    },
    /// The same value, in a register of its own.
    Copy,
    /// A half of a pair.
    Half {
        high: bool,
    },
    /// Compares the low `Width` of two values.
    Compare(Predicate, Width),
    /// Compares low, high with low, high, for `<` or `>=`.
    CompareWide(Predicate),
    /// Condition, value if true, value if false.
    Select,
    /// `Add` or `Sub` of low, high and low, high. Two results.
    Wide(MachineOp),
    /// Shifts low, high by a count. Two results.
    WideShift(MachineOp),
    Load {
        width: Width,
        signed: bool,
        volatile: bool,
    },
    /// Address, value.
    Store {
        width: Width,
        volatile: bool,
    },
    /// `Memcopy` or `Memfill`: destination, source or byte, count.
    Block(MachineOp),
    /// Its results are the parameters that arrive in registers.
    Entry(Box<Placed>),
    /// The arguments, then the callee.
    Call(Box<Placed>),
    Asm(Box<Placed>, Vec<AsmPiece>),
    /// Takes that many bytes from the stack, and gives their address.
    Alloca,
    ReadSp,
    WriteSp,
}

impl Op {
    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Load { volatile: true, .. }
                | Store { .. }
                | Block(_)
                | Entry(_)
                | Call(_)
                | Asm(..)
                | WriteSp
        )
    }
}

/// What is known of a value's bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    /// The bits that may be 1.
    pub ones: u32,
    /// The value is its low this many bits, extended with their sign.
    pub signed_bits: u8,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub class: Class,
    pub args: SmallVec<[Id; 4]>,
    pub known: Known,
    pub block: u32,
    pub loc: Loc,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: usize,
    pub arguments: Vec<Id>,
    /// How likely it is, beside the block's other edges and before loops are considered.
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub enum Exit {
    #[default]
    Unreachable,
    Return(SmallVec<[(Id, Unit); 2]>),
    /// The block's last node is a call that never comes back here.
    TailCall(Id),
    Jump,
    /// Takes the first edge if the value is not 0, else the second.
    Branch(Id),
    /// Takes the edge that the value picks from the list, or the first edge if it is past the end.
    Table(Id, Vec<u32>),
}

impl Exit {
    pub fn operands_mut(&mut self) -> SmallVec<[&mut Id; 2]> {
        match self {
            Exit::Return(values) => values.iter_mut().map(|(value, _)| value).collect(),
            Exit::Branch(value) | Exit::Table(value, _) => [value].into_iter().collect(),
            Exit::Unreachable | Exit::TailCall(_) | Exit::Jump => SmallVec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Id>,
    pub nodes: Vec<Id>,
    pub exit: Exit,
    /// No two lead to the same block.
    pub edges: Vec<Edge>,
    /// Known to run rarely.
    pub cold: bool,
    /// The exit's place.
    pub loc: Loc,
}

impl Block {
    /// The values that the exit itself reads.
    pub fn exit_operands(&self) -> SmallVec<[Id; 2]> {
        match &self.exit {
            Exit::Return(values) => values.iter().map(|&(value, _)| value).collect(),
            Exit::Branch(value) | Exit::Table(value, _) => SmallVec::from_slice(&[*value]),
            Exit::Unreachable | Exit::TailCall(_) | Exit::Jump => SmallVec::new(),
        }
    }
}

/// What a function keeps on the stack, apart from spills and saved registers.
#[derive(Clone, Debug, Default)]
pub struct StackUse {
    /// The size of each object.
    pub objects: Vec<u32>,
    /// The most bytes of arguments that any call passes on the stack.
    pub outgoing: u32,
    /// SP moves by amounts known only at run time.
    pub dynamic: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub stack: StackUse,
    pub returns_twice: bool,
    /// If there are variables to find: the low and high part of each value of the IR.
    pub origins: Vec<Option<[Id; 2]>>,
}

impl std::ops::Index<Id> for Function {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Function {
    /// Makes a node, which the caller then lists in its block.
    pub fn add(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    pub fn constant(&self, id: Id) -> Option<Constant> {
        if let Op::Constant(constant) = self[id].op { Some(constant) } else { None }
    }

    /// The value's bits, if it is a plain number.
    pub fn number(&self, id: Id) -> Option<u32> {
        self.constant(id)
            .filter(|constant| constant.base == Default::default())
            .map(|constant| constant.offset as u32)
    }

    /// The operands, if the value is this two-operand operation.
    pub fn binary(&self, id: Id, op: MachineOp) -> Option<(Id, Id)> {
        let node = &self[id];
        matches!(node.op, Op::Binary(actual) if actual == op).then(|| (node.args[0], node.args[1]))
    }
}

pub fn commutes(op: MachineOp) -> bool {
    use MachineOp::*;
    matches!(op, Add | Adc | And | Or | Xor | Mul | Mulh | Mulhs)
}
