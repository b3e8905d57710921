//! Fits one instruction into a form, when some of its numbers may be known only to the linker.

use sd8516_isa::{Bytes, Extension, Form, Instruction, Op, Operand, Reg, Width};
use sd8516_object::Part;

use crate::expression::Value;

/// Stand-ins for unknown numbers of one to four bytes. No shorter field holds one, signed or not.
const PROBES: [i64; 4] = [0xA5, 0xA5A5, 0xA5_A5A5, 0xA5A5_A5A5];

/// An operand's number that depends on a label.
#[derive(Clone, Copy)]
pub(crate) struct Symbolic {
    pub value: Value,
    /// How many bytes the whole address may need.
    pub reach: usize,
}

/// An instruction, with what is known of it in the current layout.
pub(crate) struct Request<'a> {
    pub instruction: &'a Instruction,
    pub operands: [Option<Symbolic>; 3],
    pub section: u32,
    /// Its address if `fixed`, and otherwise its offset in the section.
    pub at: u32,
    pub fixed: bool,
    /// The length that the user insists on.
    pub length: Option<u8>,
}

impl Request<'_> {
    /// The shortest form of at least `length` bytes.
    pub fn shortest(&self, length: usize) -> Option<&'static Form> {
        self.instruction
            .candidate_forms()
            .find(|form| form.length() >= length && self.encode(form).is_some())
    }

    pub fn longest(&self) -> Option<&'static Form> {
        self.instruction.candidate_forms().rfind(|form| self.encode(form).is_some())
    }

    /// The bytes in `form`. Fields that need a relocation hold rubbish.
    pub fn encode(&self, form: &Form) -> Option<Bytes> {
        if self.length.is_some_and(|length| usize::from(length) != form.length()) {
            return None;
        }
        let mut instruction = *self.instruction;
        let width = instruction.width();
        for (place, operand) in instruction.operands_mut().iter_mut().enumerate() {
            let field = form.tail_field(place);
            let relative = field.is_some_and(|field| field.extension == Extension::Relative);
            let number = match self.operands[place] {
                Some(Symbolic { value, .. }) if value.anchor.is_some() && relative => {
                    value.place().filter(|&(section, _)| section == self.section)?.1
                }
                Some(symbolic) if symbolic.value.anchor.is_some() => {
                    field.and(symbolic.probe(operand, width))?
                }
                _ if relative && !self.fixed => return None,
                Some(symbolic) => symbolic.value.number,
                None => continue,
            };
            set_number(operand, number)?;
        }
        form.encode(&instruction, self.at)
    }

    /// Why no form holds it.
    pub fn explain(&self) -> String {
        let instruction = self.instruction;
        let (op, operands) = (instruction.op, instruction.operands());
        if let (Some(length), Some(_)) =
            (self.length, Request { length: None, ..*self }.shortest(0))
        {
            return format!("no {op} of {length} bytes holds these operands");
        }
        if self.operands.iter().flatten().any(|symbolic| symbolic.value.part().is_none()) {
            return crate::expression::NOT_RELOCATABLE.to_owned();
        }
        // If it has a form with a small number, the number is to blame.
        for (place, operand) in operands.iter().enumerate() {
            let mut tamed = Request { length: None, ..*self };
            tamed.operands[place] = Some(Symbolic { value: Value::number(1), reach: 0 });
            if let (Some(written), Some(_)) = (number_of(operand), tamed.shortest(0)) {
                return match self.operands[place]
                    .map_or(Value::number(written), |symbolic| symbolic.value)
                {
                    Value { anchor: Some(_), .. } => {
                        format!("{op} needs a constant here, not an address")
                    }
                    Value { number, .. } => out_of_range(instruction, operand, number),
                };
            }
        }
        let hint = match (op, operands) {
            (Op::St | Op::Push | Op::Pop, [Operand::Reg(Reg::Sp), ..])
            | (Op::Ld, [Operand::Reg(Reg::Sp), Operand::Mem(_)]) => {
                "SP goes through a pair: 'MOV XY, SP' first, or 'MOV SP, XY' afterwards"
            }
            (Op::Ld | Op::St, [_, Operand::Reg(_)]) => {
                "MOV copies a register; brackets mean memory, and '@' marks a symbol that is named like a register"
            }
            (Op::St, [_, Operand::Imm(_)]) => {
                "a bare number is a constant; put an address in brackets"
            }
            (Op::Push, [Operand::Imm(_)]) => "PUSHW and PUSHL push a constant",
            (Op::Poke | Op::Movzx | Op::Movsx, [Operand::Mem(_), _] | [_, Operand::Mem(_)]) => {
                "write BYTE, WORD or LONG before the brackets"
            }
            (
                Op::Ld | Op::St | Op::Lea | Op::Poke | Op::Movzx | Op::Movsx | Op::Jmp | Op::Call,
                _,
            ) => op.summary(),
            _ if operands.iter().any(|operand| operand.address().is_some()) => {
                "only loads and stores reach memory"
            }
            _ => op.summary(),
        };
        format!("{op} cannot take these operands ({hint})")
    }
}

fn out_of_range(instruction: &Instruction, operand: &Operand, number: i64) -> String {
    let width = instruction.width();
    let shown = if number > 255 { format!("${number:X}") } else { number.to_string() };
    match operand {
        Operand::Imm(_)
            if number as u64 > width.mask() && width.signed(number as u64) != number =>
        {
            let is_address = width == Width::Word && (0..1 << 24).contains(&number);
            let hint = if is_address {
                "; for an address, '& $FFFF' gives the offset and '^' the bank"
            } else {
                ""
            };
            format!("{shown} does not fit in {} bits{hint}", width.bits())
        }
        Operand::Imm(_) => format!("{shown} is out of range for {}", instruction.op),
        _ => format!("the address {shown} is out of range"),
    }
}

impl Symbolic {
    fn probe(&self, operand: &Operand, width: Width) -> Option<i64> {
        let most = match operand.address() {
            None => width.bytes() as usize,
            Some(address) if address.base.is_none() && address.index.is_none() => 3,
            Some(_) => 4,
        };
        let bytes = match self.value.part()? {
            Part::Whole => self.reach,
            Part::Offset => 2,
            // The bank of an address below 0 has 16 bits.
            Part::Bank if self.reach > 3 => 2,
            Part::LowByte | Part::HighByte | Part::Bank => 1,
        };
        Some(PROBES[bytes.min(most) - 1])
    }
}

/// An operand's constant or displacement.
pub(crate) fn number_of(operand: &Operand) -> Option<i64> {
    match operand {
        Operand::Imm(number) => Some(*number),
        _ => Some(operand.address()?.displacement.into()),
    }
}

/// `None` if the operand has no number, or no room for this one.
pub(crate) fn set_number(operand: &mut Operand, number: i64) -> Option<()> {
    match operand {
        Operand::Imm(constant) => *constant = number,
        Operand::Mem(address) | Operand::Sized(_, address) => {
            address.displacement =
                i32::try_from(number).or(u32::try_from(number).map(u32::cast_signed)).ok()?;
        }
        Operand::Reg(_) | Operand::Pairs(_) => return None,
    }
    Some(())
}
