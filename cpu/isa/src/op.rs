//! The operations: name, operands, flags and flow of control, a row each.

use crate::{Condition, Status};

/// What an operation does to one of its operands. An address's registers are read whatever the role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Modify,
}

/// Where control goes after an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// To its target, or to the next instruction.
    Branch,
    Jump,
    /// To its target, with the address of the next instruction on the stack.
    Call,
    Return,
    /// To itself until its work is done, so that interrupts get in.
    Repeat,
}

/// The PPU's operations. They take their arguments from fixed registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PpuOp {
    Pixel,
    Line,
    Rect,
    Box,
    Circle,
    Disc,
    Sprite,
    Sprites,
    Map,
    Clear,
}

impl PpuOp {
    pub const ALL: [PpuOp; 10] = {
        use PpuOp::*;
        [Pixel, Line, Rect, Box, Circle, Disc, Sprite, Sprites, Map, Clear]
    };

    /// What follows `P` in the mnemonic.
    pub const fn suffix(self) -> &'static str {
        ["PIXEL", "LINE", "RECT", "BOX", "CIRCLE", "DISC", "SPRITE", "SPRITES", "MAP", "CLEAR"]
            [self as usize]
    }
}

macro_rules! operations {
    ($($op:ident $(($argument:ident))? $name:literal [$($role:ident),*] $reads:ident $writes:ident $flow:ident $summary:literal)*) => {
        /// An operation, apart from its operands and their width.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        // A tag of its own makes an operation much quicker to match and compare.
        #[repr(u8)]
        pub enum Op {
            $(#[doc = concat!("`", $summary, "`")] $op $(($argument))?,)*
        }

        impl Op {
            /// Every operation, each condition and PPU operation apart.
            pub fn all() -> Vec<Op> {
                let mut all = Vec::new();
                $(all.extend(operations!(@each $op $($argument)?));)*
                all
            }

            /// Different for each operation and in their order, but much quicker to compare.
            #[allow(non_snake_case)]
            pub(crate) const fn number(self) -> u16 {
                enum Stem { $($op),* }
                match self {
                    $(Op::$op $(($argument))? => (Stem::$op as u16) << 8 $(| $argument as u16)?,)*
                }
            }

            const fn row(self) -> &'static Row {
                match self {
                    $(Op::$op { .. } => &Row {
                        stem: $name,
                        roles: &[$(Role::$role),*],
                        reads: $reads,
                        writes: $writes,
                        flow: Flow::$flow,
                        summary: $summary,
                    },)*
                }
            }
        }
    };
    (@each $op:ident) => { [Op::$op] };
    (@each $op:ident $argument:ident) => { $argument::ALL.map(Op::$op) };
}

struct Row {
    stem: &'static str,
    roles: &'static [Role],
    reads: Status,
    writes: Status,
    flow: Flow,
    summary: &'static str,
}

const NONE: Status = Status::empty();
const Z: Status = Status::Z;
const C: Status = Status::C;
const ZN: Status = Status::ZN;
const ZNC: Status = Status::ZNC;
const ZNCV: Status = Status::ZNCV;

operations! {
    //                name       operands                 reads writes flow
    Ld                "LD"       [Write, Read]            NONE  ZN     Next   "a = a constant or memory"
    St                "ST"       [Read, Write]            NONE  NONE   Next   "memory = a"
    Poke              "POKE"     [Write, Read]            NONE  NONE   Next   "memory = a constant"
    Mov               "MOV"      [Write, Read]            NONE  NONE   Next   "a = b"
    Movzx             "MOVZX"    [Write, Read]            NONE  NONE   Next   "a = b, extended with zeros"
    Movsx             "MOVSX"    [Write, Read]            NONE  NONE   Next   "a = b, extended with its sign"
    Lea               "LEA"      [Write, Read]            NONE  NONE   Next   "a = the sum in the brackets, to 32 bits"
    MovIf(Condition)  "CMOV"     [Modify, Read]           NONE  NONE   Next   "a = b if the condition holds"
    SetIf(Condition)  "SET"      [Write]                  NONE  NONE   Next   "a = 1 if the condition holds, else 0"
    Push              "PUSH"     [Read]                   NONE  NONE   Next   "push a register or a set of pairs"
    Pop               "POP"      [Write]                  NONE  NONE   Next   "pop a register or a set of pairs"
    PushWord          "PUSHW"    [Read]                   NONE  NONE   Next   "push a 16-bit constant"
    PushLong          "PUSHL"    [Read]                   NONE  NONE   Next   "push a 32-bit constant"
    Add               "ADD"      [Modify, Read]           NONE  ZNCV   Next   "a = a + b"
    Adc               "ADC"      [Modify, Read]           C     ZNCV   Next   "a = a + b + C"
    Sub               "SUB"      [Modify, Read]           NONE  ZNCV   Next   "a = a - b; C = no borrow"
    Sbc               "SBC"      [Modify, Read]           C     ZNCV   Next   "a = a - b - (1 - C)"
    Cmp               "CMP"      [Read, Read]             NONE  ZNCV   Next   "the flags of SUB"
    Neg               "NEG"      [Modify]                 NONE  ZNCV   Next   "a = 0 - a"
    Inc               "INC"      [Modify]                 NONE  ZN     Next   "a = a + 1"
    Dec               "DEC"      [Modify]                 NONE  ZN     Next   "a = a - 1"
    And               "AND"      [Modify, Read]           NONE  ZN     Next   "a = a and b"
    Or                "OR"       [Modify, Read]           NONE  ZN     Next   "a = a or b"
    Xor               "XOR"      [Modify, Read]           NONE  ZN     Next   "a = a xor b"
    Test              "TEST"     [Read, Read]             NONE  ZN     Next   "the flags of AND"
    Not               "NOT"      [Modify]                 NONE  ZN     Next   "invert each bit of a"
    Shl               "SHL"      [Modify, Read]           NONE  ZNC    Next   "shift a left by b mod 64; C = last bit out, or 0"
    Shr               "SHR"      [Modify, Read]           NONE  ZNC    Next   "shift a right, bringing in zeros"
    Sar               "SAR"      [Modify, Read]           NONE  ZNC    Next   "shift a right, bringing in its sign"
    Rol               "ROL"      [Modify, Read]           NONE  ZNC    Next   "rotate a left by b; C = the new low bit"
    Ror               "ROR"      [Modify, Read]           NONE  ZNC    Next   "rotate a right by b; C = the new top bit"
    Rcl               "RCL"      [Modify]                 C     ZNC    Next   "rotate a left by 1 through C"
    Rcr               "RCR"      [Modify]                 C     ZNC    Next   "rotate a right by 1 through C"
    Clz               "CLZ"      [Modify]                 NONE  NONE   Next   "a = the number of its leading zeros"
    Mul               "MUL"      [Modify, Read]           NONE  NONE   Next   "a = the low half of a * b"
    Mulh              "MULH"     [Modify, Read]           NONE  NONE   Next   "a = the high half of a * b, unsigned"
    Mulhs             "MULHS"    [Modify, Read]           NONE  NONE   Next   "a = the high half of a * b, signed"
    Div               "DIV"      [Modify, Read]           NONE  NONE   Next   "a = a / b, unsigned"
    Mod               "MOD"      [Modify, Read]           NONE  NONE   Next   "a = the remainder of a / b, unsigned"
    Jmp               "JMP"      [Read]                   NONE  NONE   Jump   "jump"
    JmpIf(Condition)  "J"        [Read]                   NONE  NONE   Branch "jump if the condition holds"
    Jtab              "JTAB"     [Read, Read, Read]       NONE  NONE   Branch "if a < b, jump to entry a of the 3-byte addresses at c"
    Call              "CALL"     [Read]                   NONE  NONE   Call   "push the next address as 4 bytes, and jump"
    Ret               "RET"      []                       NONE  NONE   Return "pop 4 bytes, and jump there"
    Memcopy           "MEMCOPY"  [Modify, Modify, Modify] NONE  NONE   Repeat "copy c bytes from address b to address a; they may overlap"
    Memfill           "MEMFILL"  [Modify, Read, Modify]   NONE  NONE   Repeat "fill c bytes at address a with the byte b"
    Memcmp            "MEMCMP"   [Modify, Modify, Modify] NONE  ZNCV   Repeat "pass up to c equal bytes at a and b; CMP the first two that differ"
    Pushf             "PUSHF"    []                       ZNCV  NONE   Next   "push SR"
    Popf              "POPF"     []                       NONE  ZNCV   Next   "pop SR"
    Setf              "SETF"     [Read]                   NONE  NONE   Next   "set the bits of SR that are in the mask"
    Clrf              "CLRF"     [Read]                   NONE  NONE   Next   "clear the bits of SR that are in the mask"
    Testf             "TESTF"    [Read]                   ZNCV  Z      Next   "Z = no bit of the mask is set in SR"
    Setsl             "SETSL"    [Read]                   NONE  NONE   Next   "the stack limit = a"
    Getsl             "GETSL"    [Write]                  NONE  NONE   Next   "a = the stack limit"
    Int               "INT"      [Read]                   ZNCV  ZNCV   Call   "enter an interrupt handler through a vector"
    Rti               "RTI"      []                       NONE  ZNCV   Return "return from an interrupt handler"
    Yield             "YIELD"    []                       NONE  NONE   Next   "sleep until the next interrupt or frame"
    Halt              "HALT"     []                       NONE  NONE   Next   "stop the machine"
    Nop               "NOP"      []                       NONE  NONE   Next   "nothing"
    Ppu(PpuOp)        "P"        []                       NONE  NONE   Repeat "draw with the PPU"
}

impl Op {
    /// The mnemonic, without the register, condition or PPU operation that may follow it.
    pub const fn stem(self) -> &'static str {
        self.row().stem
    }

    /// One line for the manual, in which the operands are `a`, `b` and `c`.
    pub const fn summary(self) -> &'static str {
        self.row().summary
    }

    pub const fn roles(self) -> &'static [Role] {
        self.row().roles
    }

    pub const fn flow(self) -> Flow {
        self.row().flow
    }

    pub const fn condition(self) -> Option<Condition> {
        match self {
            Op::MovIf(condition) | Op::SetIf(condition) | Op::JmpIf(condition) => Some(condition),
            _ => None,
        }
    }

    pub const fn flags_read(self) -> Status {
        match self.condition() {
            Some(condition) => condition.flags_read(),
            None => self.row().reads,
        }
    }

    /// See [`crate::Instruction::flags_written`] for the cases that depend on operands.
    pub const fn flags_written(self) -> Status {
        self.row().writes
    }

    /// Whether the flags are left alone while [`Status::FAST`] is set.
    pub const fn obeys_fast(self) -> bool {
        matches!(self, Op::Ld | Op::Dec)
    }

    pub const fn is_shift(self) -> bool {
        matches!(self, Op::Shl | Op::Shr | Op::Sar | Op::Rol | Op::Ror)
    }
}
