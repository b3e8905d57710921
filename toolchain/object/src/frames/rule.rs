//! What is known of a frame at one instruction, and what each instruction does to that.

use sd8516_isa::{Instruction, Op, Operand, Pair, Reg, Role, Width};

pub(super) const RETURN_ADDRESS_BYTES: i32 = 4;
/// The units of AB, CD, XY and IJ.
pub(crate) const CALLER_SAVED: u16 = 0x00FF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReturnAddress {
    /// In the four bytes below the base.
    OnStack,
    In(Pair),
    Lost,
}

/// How to find the caller, just before one instruction. The *base* is SP as it will be after the return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRule {
    /// The base less SP, if that is known.
    pub depth: Option<i32>,
    /// A pair that SP was copied to, and the base less that pair.
    pub pointer: Option<(Pair, i32)>,
    pub return_address: ReturnAddress,
    /// A bit for each unit that may no longer hold what the caller left there.
    pub changed: u16,
    /// By unit: how far below the base the caller's value is kept, or 0.
    pub saved: [u16; 16],
    /// It was entered by an interrupt, and leaves by `RTI`.
    pub is_handler: bool,
}

impl FrameRule {
    /// At a function's first instruction.
    pub const ENTRY: FrameRule = FrameRule {
        depth: Some(RETURN_ADDRESS_BYTES),
        pointer: None,
        return_address: ReturnAddress::OnStack,
        changed: 0,
        saved: [0; 16],
        is_handler: false,
    };

    fn overwrite(&mut self, units: u16) {
        self.changed |= units;
        self.pointer.take_if(|(pair, _)| Reg::Pair(*pair).units() & units != 0);
        if matches!(self.return_address, ReturnAddress::In(pair) if Reg::Pair(pair).units() & units != 0)
        {
            self.return_address = ReturnAddress::Lost;
        }
    }

    fn set_depth(&mut self, depth: Option<i32>) {
        self.depth = depth;
        let Some(depth) = depth else { return };
        self.saved
            .iter_mut()
            .filter(|saved| i32::from(**saved) > depth)
            .for_each(|saved| *saved = 0);
        if depth < RETURN_ADDRESS_BYTES && self.return_address == ReturnAddress::OnStack {
            self.return_address = ReturnAddress::Lost;
        }
    }

    fn grow(&mut self, bytes: i32) {
        self.set_depth(self.depth.and_then(|depth| depth.checked_add(bytes)));
    }

    /// The units that a register's words on top of the stack belong to, each with its distance below the base.
    fn slots(&self, reg: Reg) -> impl Iterator<Item = (usize, u16)> + use<> {
        let units =
            if matches!(reg, Reg::Word(_) | Reg::Pair(_) | Reg::Quad) { reg.units() } else { 0 };
        let (first, top) = (
            units.trailing_zeros() as usize,
            self.depth.and_then(|depth| u16::try_from(depth).ok()),
        );
        (0..units.count_ones() as u16)
            .filter_map(move |word| Some((first + usize::from(word), top?.checked_sub(2 * word)?)))
    }

    fn push(&mut self, reg: Reg) {
        self.grow(reg.width().on_stack().bytes() as i32);
        if self.depth == Some(RETURN_ADDRESS_BYTES) && reg.width() >= Width::Far {
            self.return_address = ReturnAddress::OnStack;
            return;
        }
        for (unit, depth) in self.slots(reg) {
            if self.changed >> unit & 1 == 0 && self.saved[unit] == 0 {
                self.saved[unit] = depth;
            }
        }
    }

    fn pop(&mut self, reg: Reg) {
        let restored =
            self.slots(reg).filter(|&(unit, depth)| depth != 0 && self.saved[unit] == depth);
        let restored = restored.fold(0, |all, (unit, _)| all | 1 << unit);
        self.overwrite(reg.units());
        self.changed &= !restored;
        if let (Reg::Pair(pair), Some(RETURN_ADDRESS_BYTES), ReturnAddress::OnStack) =
            (reg, self.depth, self.return_address)
        {
            self.return_address = ReturnAddress::In(pair);
        }
        self.grow(-(reg.width().on_stack().bytes() as i32));
    }

    /// How far below the base a register points.
    fn distance(&self, reg: Reg) -> Option<i32> {
        match reg {
            Reg::Sp => self.depth,
            _ => self.pointer.filter(|&(pair, _)| reg == Reg::Pair(pair)).map(|(_, depth)| depth),
        }
    }

    pub(super) fn step(&mut self, instruction: &Instruction) {
        const SP: Operand = Operand::Reg(Reg::Sp);
        let (op, operands) = (instruction.op, instruction.operands());
        match (op, operands) {
            (Op::Push, &[Operand::Reg(reg)]) => self.push(reg),
            (Op::Pop, &[Operand::Reg(reg)]) => self.pop(reg),
            (Op::Push, &[Operand::Pairs(pairs)]) => {
                let listed = Pair::ALL
                    .into_iter()
                    .rev()
                    .filter(|&pair| pairs.iter().any(|member| member == pair));
                listed.for_each(|pair| self.push(pair.into()));
            }
            (Op::Pop, &[Operand::Pairs(pairs)]) => {
                pairs.iter().for_each(|pair| self.pop(pair.into()))
            }
            (Op::PushWord | Op::PushLong | Op::Pushf, _) => {
                self.grow(instruction.width().bytes() as i32)
            }
            (Op::Popf, _) => self.grow(-(Width::Word.bytes() as i32)),
            (Op::Sub, &[SP, Operand::Imm(bytes)]) => self.grow(bytes as i32),
            (Op::Add, &[SP, Operand::Imm(bytes)]) => self.grow((bytes as i32).wrapping_neg()),
            (Op::Mov, &[SP, Operand::Reg(source)]) => self.set_depth(self.distance(source)),
            (Op::Lea, &[SP, Operand::Mem(address)]) if address.index.is_none() => {
                let start = address.base.and_then(|base| self.distance(base));
                self.set_depth(start.and_then(|depth| depth.checked_sub(address.displacement)));
            }
            (Op::Mov, &[Operand::Reg(reg @ Reg::Pair(pair)), SP]) => {
                self.overwrite(reg.units());
                let is_lasting =
                    |(pair, _): (Pair, i32)| Reg::Pair(pair).units() & CALLER_SAVED == 0;
                if !self.pointer.is_some_and(is_lasting) {
                    self.pointer = self.depth.map(|depth| (pair, depth)).or(self.pointer);
                }
            }
            (Op::Call | Op::Int, _) => self.overwrite(CALLER_SAVED),
            // One burst changes no register.
            (Op::Memcopy | Op::Memfill, [_, _, Operand::Imm(_)]) => {}
            _ => {
                for (operand, &role) in operands.iter().zip(op.roles()) {
                    let stepped = operand
                        .address()
                        .filter(|address| address.post_increment)
                        .and_then(|address| address.base);
                    let written = match (operand, role) {
                        (&Operand::Reg(reg), Role::Write | Role::Modify) => Some(reg),
                        _ => stepped,
                    };
                    match written {
                        Some(Reg::Sp) => self.depth = None,
                        Some(reg) => self.overwrite(reg.units()),
                        None => {}
                    }
                }
            }
        }
    }

    /// What holds whichever of two ways an instruction was reached.
    pub(super) fn meet(&self, other: &FrameRule) -> FrameRule {
        FrameRule {
            depth: self.depth.filter(|_| self.depth == other.depth),
            pointer: self.pointer.filter(|_| self.pointer == other.pointer),
            return_address: if self.return_address == other.return_address {
                self.return_address
            } else {
                ReturnAddress::Lost
            },
            changed: self.changed | other.changed,
            saved: std::array::from_fn(|unit| {
                if self.saved[unit] == other.saved[unit] { self.saved[unit] } else { 0 }
            }),
            is_handler: self.is_handler,
        }
    }
}
