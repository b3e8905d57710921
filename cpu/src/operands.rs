//! An instruction's operands, laid out for execution.

use sd8516_isa::{ADDRESS_MASK, Decoded, Extension, Flow, Op, Operand, Reg, Width};

use crate::cpu::RegisterFile;

/// Where a register lies in the [`RegisterFile`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub at: u8,
    /// Only a 24-bit pointer uses this.
    pub bank: u8,
}

impl Place {
    pub const SP: Place = Place::at(RegisterFile::SP);
    pub const ZERO: Place = Place::at(RegisterFile::ZERO);

    pub const fn at(at: u8) -> Place {
        Place { at, bank: 0 }
    }
}

impl From<Reg> for Place {
    #[inline]
    fn from(reg: Reg) -> Place {
        let at = |word: sd8516_isa::Word| word.unit() as u8 * 2;
        match reg {
            Reg::Low(word) | Reg::Word(word) => Place::at(at(word)),
            Reg::High(word) => Place::at(at(word) + 1),
            Reg::Pair(pair) => Place::at(at(pair.low())),
            Reg::Far { bank, offset } => Place { at: at(offset), bank: at(bank) },
            Reg::Quad => Place::at(0),
            Reg::Sp => Place::SP,
        }
    }
}

/// Where an instruction's last operand comes from, or for a store, goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Constant,
    Register(Width),
    Memory(Width),
    /// The set is in the constant.
    Pairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Indexing {
    None,
    Unsigned(Width),
    Signed(Width),
    PostIncrement,
}

/// What the semantics branch on. The interpreter has a handler for each common shape, with the branches gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub width: Width,
    pub source: Source,
    pub base: Width,
    pub indexing: Indexing,
    /// The first operand is SP.
    pub moves_stack: bool,
    /// `SEF` stops this instruction from setting flags.
    pub fast: bool,
    /// The displacement is read from memory, at the address in the constant: see [`read_tail_when_run`].
    pub patched_displacement: Option<Width>,
}

impl Shape {
    pub const fn new(width: Width, source: Source) -> Shape {
        Shape {
            width,
            source,
            base: Width::Long,
            indexing: Indexing::None,
            moves_stack: false,
            fast: false,
            patched_displacement: None,
        }
    }
}

/// A block instruction keeps its first two registers in `base` and `index`, at the widths that the shape gives them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Operands {
    pub first: Place,
    pub last: Place,
    pub base: Place,
    pub index: Place,
    pub index_shift: u8,
    /// `JTAB` keeps its count here.
    pub displacement: i32,
    /// The address of the next instruction.
    pub next: u32,
    pub constant: u64,
}

pub(crate) fn prepare(decoded: &Decoded, address: u32, fast: bool) -> (Shape, Operands) {
    let instruction = &decoded.instruction;
    let mut shape = Shape::new(instruction.width(), Source::Constant);
    shape.fast = fast && instruction.op.obeys_fast();
    let next = (address + decoded.length() as u32) & ADDRESS_MASK;
    let mut operands = Operands { base: Place::ZERO, next, ..Operands::default() };

    for operand in instruction.operands() {
        shape.source = match *operand {
            Operand::Reg(reg) => {
                operands.last = reg.into();
                Source::Register(reg.width())
            }
            Operand::Imm(value) => {
                operands.constant = value as u64;
                Source::Constant
            }
            Operand::Pairs(pairs) => {
                operands.constant = pairs.0.into();
                Source::Pairs
            }
            Operand::Mem(address) | Operand::Sized(_, address) => {
                if let Some(base) = address.base {
                    (shape.base, operands.base) = (base.width(), base.into());
                }
                if let Some(index) = address.index {
                    shape.indexing =
                        if index.signed { Indexing::Signed } else { Indexing::Unsigned }(
                            index.reg.width(),
                        );
                    (operands.index, operands.index_shift) =
                        (index.reg.into(), index.scale.trailing_zeros() as u8);
                } else if address.post_increment {
                    shape.indexing = Indexing::PostIncrement;
                }
                operands.displacement = address.displacement;
                Source::Memory(operand.width().unwrap_or(shape.width))
            }
        };
    }

    match (instruction.op, instruction.operands()) {
        (
            Op::Memcopy | Op::Memfill | Op::Memcmp,
            &[Operand::Reg(target), Operand::Reg(source), _],
        ) => {
            (shape.base, operands.base) = (target.width(), target.into());
            (shape.indexing, operands.index) = (Indexing::Unsigned(source.width()), source.into());
        }
        (Op::Jtab, &[Operand::Reg(index), Operand::Imm(count), _]) => {
            (shape.width, operands.first, operands.displacement) =
                (index.width(), index.into(), count as i32);
        }
        (_, &[Operand::Reg(first), ..]) => {
            (shape.moves_stack, operands.first) = (first == Reg::Sp, first.into())
        }
        _ => {}
    }
    (shape, operands)
}

/// Makes an instruction that a program keeps patching read its constant or address from memory each time it runs,
/// so that a patch no longer changes what was decoded. Gives the length of what is left of it.
pub(crate) fn read_tail_when_run(
    decoded: &Decoded,
    address: u32,
    shape: &mut Shape,
    operands: &mut Operands,
) -> Option<u8> {
    use Op::*;
    let (op, last) = (decoded.instruction.op, decoded.instruction.operands().len().checked_sub(1)?);
    let field =
        decoded.form.tail_field(last).filter(|field| field.extension != Extension::Relative)?;
    let width = Width::ALL.into_iter().find(|width| width.bytes() as usize == field.bytes)?;
    let (is_unsigned, tail) =
        (field.extension == Extension::Unsigned, address + field.offset as u32);
    let takes_any_source = matches!(
        op,
        Mov | Ld | Add | Adc | Sub | Sbc | Cmp | And | Or | Xor | Test | Mul | Jmp | Call
    );
    match shape.source {
        Source::Memory(_) if is_unsigned && op.flow() == Flow::Next => {
            (shape.patched_displacement, operands.constant, operands.displacement) =
                (Some(width), tail.into(), 0);
        }
        Source::Constant
            if takes_any_source && is_unsigned && width <= shape.width && !shape.moves_stack =>
        {
            (shape.source, operands.displacement) = (Source::Memory(width), tail as i32);
        }
        _ => return None,
    }
    Some(field.offset as u8)
}
