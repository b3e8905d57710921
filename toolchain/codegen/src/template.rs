//! What a selected instruction will become once its registers and the frame are known.

use sd8516_ir::SymbolId;
use sd8516_isa::{ADDRESS_MASK, Condition, Op, Width};
use smallvec::SmallVec;

/// What a [`Constant`] is counted from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Base {
    #[default]
    Zero,
    /// A symbol of the module or, numbered after those, a run-time helper.
    Symbol(SymbolId),
    /// One of the function's stack objects.
    Object(u32),
    /// The arguments that the caller left on the stack.
    Incoming,
    /// The arguments of the next call.
    Outgoing,
    /// The newest `alloca`, just above the outgoing arguments.
    Dynamic,
    /// Not an address but the *contents* of an incoming stack argument, which never change.
    Parameter,
}

/// A value that is the same throughout one call of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constant {
    pub base: Base,
    pub offset: i32,
}

impl Constant {
    pub fn number(bits: u32) -> Constant {
        Constant { base: Base::Zero, offset: bits as i32 }
    }

    /// Whether it can be an immediate operand. The others are counted from SP.
    pub fn is_immediate(self) -> bool {
        matches!(self.base, Base::Zero | Base::Symbol(_))
    }

    /// What an access or a call reaches through it. A pointer has 32 bits, but the processor ignores the top byte.
    pub fn as_address(self) -> Constant {
        match self.base {
            Base::Zero => Constant::number(self.offset as u32 & ADDRESS_MASK),
            _ => self,
        }
    }

    /// The sum, if one constant can express it.
    pub fn plus(self, other: Constant) -> Option<Constant> {
        let offset = self.offset.wrapping_add(other.offset);
        let base = match (self.base, other.base) {
            (Base::Zero, base) | (base, Base::Zero) => base,
            _ => return None,
        };
        // A relocated field is unsigned and has 24 bits, and nothing lies in the first 256 bytes.
        let fits = !matches!(base, Base::Symbol(_)) || (-0x100..0x10_0000).contains(&offset);
        fits.then_some(Constant { base, offset })
    }
}

/// An address whose registers are the instruction's operands with these numbers, at these widths.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    pub base: Option<(u8, Width)>,
    /// The register, whether it is signed, and its scale.
    pub index: Option<((u8, Width), bool, u8)>,
    pub displacement: Constant,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// The register of the operand with this number, or its low part.
    Register(u8, Width),
    Sp,
    Abcd,
    Immediate(Constant),
    /// With the width that the operand states, if it states one.
    Memory(Option<Width>, Memory),
}

/// A stretch of an inline assembly statement.
#[derive(Clone, Debug)]
pub enum AsmPiece {
    Text(String),
    Symbol(Constant),
    /// The register of an operand, shown as a modifier letter says.
    Register {
        operand: u8,
        modifier: char,
    },
}

#[derive(Clone, Debug)]
pub enum Template {
    /// Only the moves that its operands' roles imply.
    Nothing,
    Machine(Op, SmallVec<[Argument; 3]>),
    /// With no symbol, the last operand holds the target.
    Call {
        symbol: Option<Constant>,
        tail: bool,
    },
    Asm(Vec<AsmPiece>),
    Return,
    /// Control does not get here, or a naked function's assembly has left by itself.
    Unreachable,
    Jump,
    /// To the first successor if the condition holds, else to the second.
    Branch(Condition),
    /// To the successor that the operand picks from the list, or to the first successor if it is past the end.
    Table(Vec<u32>),
}

impl Template {
    pub fn is_tail_call(&self) -> bool {
        matches!(self, Template::Call { tail: true, .. })
    }
}
