//! The SSA intermediate representation of sd8516.
//!
//! A [`Module`] is a table of [`Symbol`]s. A [`Function`] is a table of [`Node`]s, each named by a
//! [`Value`], and a table of blocks that list instructions in order. Values are scalars only;
//! aggregates live in memory. Operations mean what they mean in LLVM, whose text form is ours.

pub mod binary;
pub mod bottom_up;
mod builder;
mod cfg;
pub mod debug;
mod dominators;
mod entity;
pub mod fold;
mod function;
mod inst;
mod link;
pub mod llvm;
mod loops;
mod module;
pub mod target;
mod types;
mod verify;

pub use builder::Builder;
pub use cfg::Cfg;
pub use dominators::Dominators;
pub use entity::{Block, Id, LoopId, SlotId, SymbolId, Table, Value};
pub use function::{Attributes, BlockData, Function, Loc, Node, Slot};
pub use inst::{
    AsmOperand, AsmRole, BinaryOp, Call, CastOp, Flags, FloatPredicate, InlineAsm, Inst, Intrinsic,
    Predicate, Switch, Terminator, UnaryOp,
};
pub use link::{LinkError, link};
pub use loops::{Loop, Loops};
pub use module::{Data, Definition, Linkage, Module, Relocation, Symbol, Variable};
pub use types::{Extension, Param, Passing, Signature, Type};
pub use verify::{verify, verify_function};
