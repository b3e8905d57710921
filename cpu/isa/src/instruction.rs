//! An instruction apart from its encoding, and the one rule that gives its cost.

use crate::{Bytes, Flow, Form, Op, Pair, Reg, Status, Width, Word, forms};

/// The most bytes that a block instruction handles before it repeats.
pub const BURST_BYTES: u32 = 64;

/// The frame (SR, the PPU's progress, the return address) and the vector.
const INTERRUPT_TRANSFERS: u32 = FRAME_TRANSFERS + 2;
const FRAME_TRANSFERS: u32 = 4;

/// What serving an interrupt line costs: an `INT` of no length.
pub const INTERRUPT_CYCLES: u32 = 1 + INTERRUPT_TRANSFERS + 1;

/// The scaled part of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub reg: Reg,
    /// Written `X.S`: a byte or word is extended with its sign. False for a pair.
    pub signed: bool,
    /// 1, 2, 4 or 8.
    pub scale: u8,
}

/// `[base + index * scale + displacement]`, or `[base+]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// A word (extended with zeros), pair, 24-bit pointer or SP.
    pub base: Option<Reg>,
    pub index: Option<Index>,
    pub displacement: i32,
    /// After the access, the base grows by its width.
    pub post_increment: bool,
}

impl Address {
    pub fn absolute(address: u32) -> Address {
        Address { displacement: address as i32, ..Address::default() }
    }

    pub fn based(base: impl Into<Reg>, displacement: i32) -> Address {
        Address { base: Some(base.into()), displacement, ..Address::default() }
    }

    pub fn post_increment(base: impl Into<Reg>) -> Address {
        Address { post_increment: true, ..Address::based(base, 0) }
    }

    pub fn indexed(self, reg: impl Into<Reg>, signed: bool, scale: u8) -> Address {
        Address { index: Some(Index { reg: reg.into(), signed, scale }), ..self }
    }
}

/// `{AB, XY}`: bit `n` stands for `Pair::ALL[n]`. In memory the lowest pair has the lowest address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PairSet(pub u8);

impl PairSet {
    pub fn iter(self) -> impl Iterator<Item = Pair> {
        Pair::ALL.into_iter().filter(move |&pair| self.0 >> pair as u8 & 1 != 0)
    }

    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }
}

impl FromIterator<Pair> for PairSet {
    fn from_iter<T: IntoIterator<Item = Pair>>(pairs: T) -> PairSet {
        PairSet(pairs.into_iter().fold(0, |set, pair| set | 1 << pair as u8))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// A constant, signed or not, or the address that a jump goes to.
    Imm(i64),
    /// Memory, as wide as the instruction's register.
    Mem(Address),
    /// `BYTE [..]`, `WORD [..]` or `LONG [..]`, for `POKE`, `MOVZX` and `MOVSX`.
    Sized(Width, Address),
    Pairs(PairSet),
}

impl Operand {
    pub const fn address(&self) -> Option<&Address> {
        match self {
            Operand::Mem(address) | Operand::Sized(_, address) => Some(address),
            _ => None,
        }
    }

    pub const fn width(&self) -> Option<Width> {
        match *self {
            Operand::Reg(reg) => Some(reg.width()),
            Operand::Sized(width, _) => Some(width),
            _ => None,
        }
    }
}

macro_rules! operand_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Operand {
            fn from(source: $source) -> Operand {
                Operand::$variant(source.into())
            }
        }
    )*};
}
operand_from!(Reg => Reg, Word => Reg, Pair => Reg, i64 => Imm, Address => Mem, PairSet => Pairs);

/// An operation and its operands. The register of `LDA` or `STA` is the first operand.
///
/// A source register of another width is cut, or extended with zeros, to the width of the first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    count: u8,
    operands: [Operand; 3],
}

impl Instruction {
    /// A shift with one operand shifts by 1. An instruction with the wrong operands has no form.
    pub fn new(op: Op, operands: &[Operand]) -> Instruction {
        let mut instruction = Instruction::blank(op, operands.len().min(4) as u8);
        for (slot, operand) in instruction.operands.iter_mut().zip(operands) {
            *slot = *operand;
        }
        if op.is_shift() && operands.len() == 1 {
            instruction.count = 2;
            instruction.operands[1] = Operand::Imm(1);
        }
        instruction
    }

    pub(crate) fn blank(op: Op, count: u8) -> Instruction {
        Instruction { op, count, operands: [Operand::Imm(0); 3] }
    }

    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.count.min(3) as usize]
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..self.count.min(3) as usize]
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.count as usize
    }

    /// The width at which the operation works, and which its constants must fit.
    pub fn width(&self) -> Width {
        match self.op {
            Op::Int => Width::Byte,
            Op::Jmp | Op::JmpIf(_) | Op::Call | Op::Jtab => Width::Far,
            Op::PushLong | Op::Memcopy | Op::Memfill | Op::Memcmp => Width::Long,
            _ => self.operands[0].width().unwrap_or(Width::Word),
        }
    }

    /// The flags that this changes while [`Status::FAST`] is clear. Writing SP changes none.
    pub fn flags_written(&self) -> Status {
        match (self.op, self.operands[0]) {
            (Op::Ld | Op::Add | Op::Sub, Operand::Reg(Reg::Sp)) => Status::empty(),
            (Op::Setf | Op::Clrf, Operand::Imm(mask)) => Status::from_bits_truncate(mask as u16),
            _ => self.op.flags_written(),
        }
    }

    /// The constant address that this jumps to or calls.
    pub fn target(&self) -> Option<u32> {
        match (self.op, self.operands[0]) {
            (Op::Jmp | Op::JmpIf(_) | Op::Call, Operand::Imm(target)) => Some(target as u32),
            _ => None,
        }
    }

    /// The forms that might hold it, whatever its numbers are, shortest first.
    pub fn candidate_forms(&self) -> impl DoubleEndedIterator<Item = &'static Form> {
        let operands = self.operands();
        forms(self.op).iter().filter(|form| form.may_hold(operands))
    }

    /// The shortest form that holds this instruction when it stands at address `at`.
    pub fn form(&self, at: u32) -> Option<&'static Form> {
        self.candidate_forms().find(|form| form.encode(self, at).is_some())
    }

    /// The shortest encoding at address `at`.
    pub fn encode(&self, at: u32) -> Option<Bytes> {
        self.candidate_forms().find_map(|form| form.encode(self, at))
    }

    /// `1 + ceil(length / 2) + transfers + 1 if control is transferred`, plus the multiplier's or divider's time.
    ///
    /// A branch that is taken costs 1 more than this, and `JTAB` then also pays for reading its entry.
    /// Each burst of a block instruction pays for its bytes too, and the PPU for its pixels.
    pub fn cycles(&self, length: usize) -> u32 {
        let transfers_control = matches!(self.op.flow(), Flow::Jump | Flow::Call | Flow::Return);
        let arithmetic = match self.op {
            Op::Mul | Op::Mulh | Op::Mulhs if self.width() <= Width::Word => 4,
            Op::Mul | Op::Mulh | Op::Mulhs => 10,
            Op::Div | Op::Mod => self.width().bits(),
            _ => 0,
        };
        1 + (length as u32).div_ceil(2)
            + self.transfers()
            + u32::from(transfers_control)
            + arithmetic
    }

    fn transfers(&self) -> u32 {
        let memory = self.operands().iter().map(|operand| match operand {
            Operand::Mem(_) if self.op != Op::Lea => self.width().transfers(),
            Operand::Sized(width, _) => width.transfers(),
            _ => 0,
        });
        let stack = match (self.op, self.operands[0]) {
            (_, Operand::Pairs(pairs)) => pairs.count() * Width::Long.transfers(),
            (Op::Push | Op::Pop | Op::PushWord | Op::PushLong | Op::Pushf | Op::Popf, _) => {
                self.width().transfers()
            }
            (Op::Call | Op::Ret, _) => Width::Long.transfers(),
            (Op::Int, _) => INTERRUPT_TRANSFERS,
            (Op::Rti, _) => FRAME_TRANSFERS,
            _ => 0,
        };
        memory.sum::<u32>() + stack
    }
}
