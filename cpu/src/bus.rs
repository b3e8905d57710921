//! What the processor asks of the machine around it, and why it stops.

use std::fmt;

use sd8516_isa::{Op, PpuOp};

use crate::{Cpu, Memory};

/// The devices that act in the middle of a run.
pub trait Bus {
    /// `bytes` are about to land at `address`, and at least one is watched as [`crate::Watch::OBSERVED`].
    /// `cycle` is the storing instruction's last: one less than the cycle count after it.
    fn observe(&mut self, memory: &Memory, address: u32, bytes: &[u8], cycle: u64);

    /// Does a bounded slice of a PPU operation, which starts at `cpu.cycles` and keeps its place in `cpu.progress`.
    /// The instruction repeats until the operation is done, and `progress` then returns to 0.
    /// It may read only AB, CD, XY and IJ, and only [`PpuOp::Sprites`] may change them.
    fn draw(&mut self, op: PpuOp, cpu: &mut Cpu, memory: &mut Memory) -> Drawn;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drawn {
    /// On top of the instruction's own.
    pub cycles: u32,
    pub done: bool,
}

/// A bus with nothing on it.
pub struct NoDevices;

impl Bus for NoDevices {
    fn observe(&mut self, _: &Memory, _: u32, _: &[u8], _: u64) {}

    fn draw(&mut self, _: PpuOp, _: &mut Cpu, _: &mut Memory) -> Drawn {
        Drawn { cycles: 0, done: true }
    }
}

/// Something that the processor spends cycles on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// A block or PPU instruction is one of these for each of its slices.
    Instruction { address: u32, op: Op },
    /// Entering the handler of an interrupt line.
    Interrupt { line: u8 },
    /// Sleeping after a `YIELD`.
    Wait,
    /// Held up by a device that the last instruction set to work. Only the machine reports this.
    Stall,
}

/// Hears of each act, with its cycles and the state after it.
pub type Observer<'a> = &'a mut dyn FnMut(Act, u64, &Cpu, &Memory);

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Deadline,
    /// The last instruction stored to these bytes, and at least one is watched as [`crate::Watch::CONTROL`].
    Control {
        address: u32,
        length: u32,
    },
    /// The instruction at `ip` has a breakpoint, and has not run.
    Breakpoint,
    /// A write waits for [`Memory::take_trapped_write`].
    Trapped,
    Halted,
    /// The instruction at `ip` could not run. It changed no register and took no time.
    Fault(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    IllegalOpcode,
    DivisionByZero,
    StackOverflow,
    /// A store to this address, outside the fitted RAM.
    UnfittedStore(u32),
    /// A store to this address, under the null guard.
    NullStore(u32),
    /// A store to this address, in code that the null guard protects.
    CodeStore(u32),
    /// Control arrived under the null guard.
    NullJump,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::IllegalOpcode => f.write_str("illegal opcode"),
            Fault::DivisionByZero => f.write_str("division by zero"),
            Fault::StackOverflow => f.write_str("stack overflow"),
            Fault::UnfittedStore(address) => {
                write!(f, "store to ${address:06X}, outside the fitted RAM")
            }
            Fault::NullStore(address) => {
                write!(f, "store through a null pointer, to ${address:06X}")
            }
            Fault::CodeStore(address) => {
                write!(f, "store through a null or stray pointer, to the code at ${address:06X}")
            }
            Fault::NullJump => f.write_str("jump or call through a null pointer"),
        }
    }
}

impl std::error::Error for Fault {}
