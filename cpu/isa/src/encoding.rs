//! Packs operands into a form's fields, and unpacks them.
//!
//! An instruction is a head of one to five bytes, then a tail. The head holds the opcode and the operands'
//! small fields in order, most significant bit first. The tail holds their whole-byte numbers in order.

use crate::pattern::{Class, Extension, Mode, Number, Pattern};
use crate::{Address, Index, Instruction, Op, Operand, PairSet, Reg, Width};

/// No instruction is longer.
pub const MAX_LENGTH: usize = 12;

/// An encoded instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bytes {
    bytes: [u8; MAX_LENGTH],
    length: u8,
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length as usize]
    }
}

/// Where an operand's constant or displacement lies in an instruction's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TailField {
    pub offset: usize,
    pub bytes: usize,
    pub extension: Extension,
}

/// One encoding of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub op: Op,
    patterns: [Pattern; 3],
    operand_count: u8,
    head_bytes: u8,
    length: u8,
    field_bits: u8,
    /// The head with all fields 0, in the top bits.
    pub(crate) opcode: u64,
}

impl Form {
    pub(crate) fn new(op: Op, head_bytes: u8, operands: &[Pattern]) -> Form {
        let mut patterns = [Pattern::Pairs; 3];
        patterns[..op.roles().len()].copy_from_slice(operands);
        let field_bits = operands.iter().map(|pattern| pattern.head_bits()).sum::<u32>() as u8;
        let tail_bytes = operands.iter().map(|pattern| pattern.tail_bytes()).sum::<u32>() as u8;
        let (operand_count, length) = (operands.len() as u8, head_bytes + tail_bytes);
        Form { op, patterns, operand_count, head_bytes, length, field_bits, opcode: 0 }
    }

    pub const fn length(&self) -> usize {
        self.length as usize
    }

    pub(crate) fn patterns(&self) -> &[Pattern] {
        &self.patterns[..self.operand_count as usize]
    }

    pub(crate) const fn opcode_bits(&self) -> u32 {
        (self.head_bytes * 8 - self.field_bits) as u32
    }

    /// The bytes that hold the number of operand `operand`, if this form keeps it where a linker can patch it.
    pub fn tail_field(&self, operand: usize) -> Option<TailField> {
        let Number::Tail { bytes, extension } = self.patterns().get(operand)?.number()? else {
            return None;
        };
        let earlier: u32 =
            self.patterns[..operand].iter().map(|pattern| pattern.tail_bytes()).sum();
        Some(TailField {
            offset: self.head_bytes as usize + earlier as usize,
            bytes: bytes as usize,
            extension,
        })
    }

    /// A quick test that rules out most of an operation's forms, and needs no operand's number.
    #[inline]
    pub(crate) fn may_hold(&self, operands: &[Operand]) -> bool {
        self.patterns.iter().zip(operands).all(|(pattern, operand)| match (pattern, operand) {
            (Pattern::Reg(class), Operand::Reg(reg)) => class.code(*reg).is_some(),
            (Pattern::Mem(_, mode), Operand::Mem(address) | Operand::Sized(_, address)) => {
                mode.base.is_some() == address.base.is_some()
                    && mode.index.is_some() == address.index.is_some()
            }
            (Pattern::Imm(_), Operand::Imm(_)) | (Pattern::Pairs, Operand::Pairs(_)) => true,
            _ => false,
        })
    }

    /// The bytes of `instruction` at address `at`, if this form can hold it.
    pub fn encode(&self, instruction: &Instruction, at: u32) -> Option<Bytes> {
        if instruction.op != self.op || instruction.operand_count() != self.patterns().len() {
            return None;
        }
        let mut packer = Packer { fields: 0, tail: 0, tail_bits: 0, end: self.end(at) };
        for (pattern, operand) in self.patterns().iter().zip(instruction.operands()) {
            match (*pattern, *operand) {
                (Pattern::Reg(class), Operand::Reg(reg)) => packer.reg(class, reg)?,
                (Pattern::Imm(number), Operand::Imm(value)) => {
                    packer.number(number, value, instruction.width())?
                }
                (Pattern::Mem(None, mode), Operand::Mem(address)) => {
                    packer.address(mode, address)?
                }
                (Pattern::Mem(Some(wanted), mode), Operand::Sized(width, address))
                    if width == wanted =>
                {
                    packer.address(mode, address)?;
                }
                (Pattern::Pairs, Operand::Pairs(pairs)) if pairs.0 != 0 => {
                    packer.field(pairs.0.into(), 8)
                }
                _ => return None,
            }
        }
        Some(self.with_fields(packer.fields, packer.tail))
    }

    /// The opcode, then the low bits of `fields` and the low bytes of `tail`, whether or not they are legal.
    pub fn with_fields(&self, fields: u64, tail: u64) -> Bytes {
        let head_bytes = self.head_bytes as usize;
        let head = self.opcode | (fields & ((1 << self.field_bits) - 1)) << (64 - 8 * head_bytes);
        let all = u128::from(head.swap_bytes()) | u128::from(tail) << (8 * head_bytes);
        let all = (all & ((1 << (8 * self.length)) - 1)).to_le_bytes();
        Bytes { bytes: std::array::from_fn(|index| all[index]), length: self.length }
    }

    /// `head` is the first eight of `bytes`, most significant first.
    #[inline]
    pub(crate) fn decode(&self, head: u64, bytes: &[u8], at: u32) -> Option<Instruction> {
        let tail = bytes.get(self.head_bytes as usize..self.length())?;
        let mut unpacker = Unpacker { fields: head << self.opcode_bits(), tail, end: self.end(at) };
        let mut instruction = Instruction::blank(self.op, self.operand_count);
        for (operand, pattern) in instruction.operands_mut().iter_mut().zip(self.patterns()) {
            *operand = match *pattern {
                Pattern::Reg(class) => Operand::Reg(unpacker.reg(class)?),
                Pattern::Imm(number) => Operand::Imm(unpacker.number(number)),
                Pattern::Mem(None, mode) => Operand::Mem(unpacker.address(mode)?),
                Pattern::Mem(Some(width), mode) => Operand::Sized(width, unpacker.address(mode)?),
                Pattern::Pairs => {
                    Operand::Pairs(PairSet(Some(unpacker.field(8) as u8).filter(|&set| set != 0)?))
                }
            };
        }
        let width = instruction.width();
        for (operand, pattern) in instruction.operands_mut().iter_mut().zip(self.patterns()) {
            if let Operand::Imm(value) = operand {
                // A constant too wide for its register is no instruction, so each one has a text that encodes to it.
                let relative = matches!(
                    pattern,
                    Pattern::Imm(Number::Tail { extension: Extension::Relative, .. })
                );
                if !relative && !fits(*value, width) {
                    return None;
                }
                *value = (*value as u64 & width.mask()) as i64;
            }
        }
        Some(instruction)
    }

    fn end(&self, at: u32) -> i64 {
        i64::from(at) + i64::from(self.length)
    }
}

/// Whether `value` is a number of this width, signed or unsigned.
fn fits(value: i64, width: Width) -> bool {
    value as u64 <= width.mask() || width.signed(value as u64) == value
}

fn extend(field: u64, bytes: u8, extension: Extension, end: i64) -> i64 {
    let unused = 64 - 8 * bytes;
    let signed = (field << unused) as i64 >> unused;
    match extension {
        Extension::Unsigned => (field << unused >> unused) as i64,
        Extension::Signed => signed,
        Extension::Relative => signed + end,
    }
}

struct Packer {
    fields: u64,
    tail: u64,
    tail_bits: u8,
    end: i64,
}

impl Packer {
    fn field(&mut self, value: u32, bits: u32) {
        self.fields = self.fields << bits | u64::from(value);
    }

    #[inline]
    fn reg(&mut self, class: Class, reg: Reg) -> Option<()> {
        class.code(reg).map(|code| self.field(code, class.bits()))
    }

    /// Numbers match modulo the width, so `#-1` and `#$FFFF` are the same word.
    fn number(&mut self, number: Number, value: i64, width: Width) -> Option<()> {
        if !fits(value, width) {
            return None;
        }
        match number {
            Number::Small { bits, first, step } => {
                let distance = value.wrapping_sub(first.into()) as u64 & width.mask();
                let field = distance / step as u64;
                (field >> bits == 0 && field * step as u64 == distance)
                    .then(|| self.field(field as u32, bits.into()))
            }
            Number::Tail { bytes, extension } => {
                let field = match extension {
                    Extension::Relative => value.wrapping_sub(self.end) as u64,
                    Extension::Signed => width.signed(value as u64) as u64,
                    Extension::Unsigned => value as u64 & width.mask(),
                };
                let lost =
                    (extend(field, bytes, extension, self.end) ^ value) as u64 & width.mask();
                (lost == 0).then(|| {
                    self.tail |= (field & u64::MAX >> (64 - 8 * bytes)) << self.tail_bits;
                    self.tail_bits += 8 * bytes;
                })
            }
        }
    }

    fn address(&mut self, mode: Mode, address: Address) -> Option<()> {
        if mode.post_increment != address.post_increment {
            return None;
        }
        match (mode.base, address.base) {
            (Some(class), Some(base)) => self.reg(class, base)?,
            (None, None) => {}
            _ => return None,
        }
        match (mode.index, address.index) {
            (Some(pattern), Some(index)) if index.is_valid() => {
                self.reg(pattern.class, index.reg)?;
                match pattern.signed {
                    None => self.field(index.signed.into(), 1),
                    Some(signed) => (signed == index.signed).then_some(())?,
                }
                match pattern.scale {
                    None => self.field(index.scale.trailing_zeros(), 2),
                    Some(scale) => (scale == index.scale).then_some(())?,
                }
            }
            (None, None) => {}
            _ => return None,
        }
        self.number(mode.displacement, address.displacement.into(), Width::Long)
    }
}

struct Unpacker<'a> {
    fields: u64,
    tail: &'a [u8],
    end: i64,
}

impl Unpacker<'_> {
    fn field(&mut self, bits: u32) -> u32 {
        let value = self.fields.unbounded_shr(64 - bits);
        self.fields <<= bits;
        value as u32
    }

    fn reg(&mut self, class: Class) -> Option<Reg> {
        class.reg(self.field(class.bits()))
    }

    fn number(&mut self, number: Number) -> i64 {
        match number {
            Number::Small { bits, first, step } => {
                i64::from(first) + i64::from(self.field(bits.into())) * i64::from(step)
            }
            Number::Tail { bytes, extension } => {
                let (field, rest) = self.tail.split_at(bytes as usize);
                self.tail = rest;
                let field = field.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
                extend(field, bytes, extension, self.end)
            }
        }
    }

    fn address(&mut self, mode: Mode) -> Option<Address> {
        let mut address = Address { post_increment: mode.post_increment, ..Address::default() };
        if let Some(class) = mode.base {
            address.base = Some(self.reg(class)?);
        }
        if let Some(pattern) = mode.index {
            let reg = self.reg(pattern.class)?;
            let signed = pattern.signed.unwrap_or_else(|| self.field(1) != 0);
            let scale = pattern.scale.unwrap_or_else(|| 1 << self.field(2));
            address.index = Some(Some(Index { reg, signed, scale }).filter(Index::is_valid)?);
        }
        address.displacement = self.number(mode.displacement) as i32;
        Some(address)
    }
}

impl Index {
    fn is_valid(&self) -> bool {
        matches!(self.scale, 1 | 2 | 4 | 8) && !(self.signed && self.reg.width() > Width::Word)
    }
}
