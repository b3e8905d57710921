//! Instructions in memory as text.

use sd8516_isa::{ADDRESS_MASK, Op, Operand, decode};

use crate::Debugger;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disassembled {
    pub address: u32,
    pub bytes: Vec<u8>,
    /// With a comment that names the address that it uses.
    pub text: String,
}

impl Debugger {
    /// From `address` to the end of memory. A byte that starts no instruction stands alone.
    pub fn instructions(&self, address: u32) -> impl Iterator<Item = Disassembled> + '_ {
        std::iter::successors(Some(self.instruction(address & ADDRESS_MASK)), |last| {
            let next = last.address + last.bytes.len() as u32;
            (next <= ADDRESS_MASK).then(|| self.instruction(next))
        })
    }

    /// From just before `address` down to the start of memory.
    pub fn instructions_before(&self, address: u32) -> impl Iterator<Item = Disassembled> + '_ {
        let before =
            |address: &u32| Some(self.symbols.inspector.instruction_start(address.checked_sub(1)?));
        std::iter::successors(before(&address), before).map(|address| self.instruction(address))
    }

    fn instruction(&self, address: u32) -> Disassembled {
        let bytes = self.machine().memory().bytes_from(address);
        let Some(decoded) = decode(bytes, address) else {
            return Disassembled {
                address,
                bytes: bytes[..1].into(),
                text: format!(".bytes ${:02X}", bytes[0]),
            };
        };
        let instruction = decoded.instruction;
        let in_memory =
            instruction.operands().iter().filter_map(Operand::address).find(|it| it.base.is_none());
        let pointer = match instruction.operands() {
            &[_, Operand::Imm(value)]
                if matches!(instruction.op, Op::Ld | Op::Mov) && value > 0xFFFF =>
            {
                Some(value as u32)
            }
            _ => None,
        };
        let used = instruction.target().or(in_memory.map(|it| it.displacement as u32)).or(pointer);
        let text = match used.and_then(|used| self.symbols.name_of(used)) {
            Some(name) => format!("{instruction}  ; {name}"),
            None => instruction.to_string(),
        };
        Disassembled { address, bytes: bytes[..decoded.length()].into(), text }
    }
}
