//! Register allocation. docs/code-generator.md explains the design.

mod assign;
mod bundles;
mod checker;
mod liveness;
mod occupancy;
mod parallel;
mod region;
mod resolve;
mod split;

pub use checker::{Half, State, check, entry_states};
pub use parallel::cells;

use crate::mir::{Function, Value};
use crate::registers::{Class, Unit};

/// Where a value is at some moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Unit),
    /// In the spill area, counted in 16-bit cells.
    Slot(u32),
    /// Nowhere: made afresh from this constant, starting this many units into it.
    Constant(Value, u8),
}

impl Location {
    /// The location of the part that starts `units` into this one.
    fn offset(self, units: u8) -> Location {
        match self {
            Location::Register(unit) => Location::Register(unit + units),
            Location::Slot(cell) => Location::Slot(cell + u32::from(units)),
            Location::Constant(value, offset) => Location::Constant(value, offset + units),
        }
    }
}

/// One step of spill code. At least one side is a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub class: Class,
    pub from: Location,
    pub to: Location,
}

#[derive(Clone, Debug, Default)]
pub struct Allocation {
    /// The register of each operand. A `Commutes` operand that changed places has the tied operand's value in its register.
    pub registers: Vec<Unit>,
    /// Whether each instruction's tied and commuting operands changed places.
    pub swapped: Vec<bool>,
    /// Moves in order, each with the instruction that it comes before.
    pub moves: Vec<(u32, Move)>,
    /// The moves on each edge, by block and successor.
    pub edge_moves: Vec<Vec<Vec<Move>>>,
    /// The size of the spill area, in 16-bit cells.
    pub cells: u32,
}

/// The instruction with this index needs more registers at once than there are. Only inline assembly can.
#[derive(Debug)]
pub struct OutOfRegisters(pub u32);

pub fn allocate(function: &Function) -> Result<Allocation, OutOfRegisters> {
    let liveness = liveness::Liveness::new(function);
    let bundles = bundles::Bundles::new(function, &liveness);
    let mut assigner = assign::Assigner::new(function, &liveness, &bundles);
    assigner.run()?;
    Ok(resolve::resolve(&assigner))
}
