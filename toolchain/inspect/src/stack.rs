//! Unwinding: from a frame's registers to its caller's.

use sd8516_isa::{
    ADDRESS_MASK, FIRST_LINE_VECTOR, Instruction, Op, Pair, VECTOR_TABLE, Word, decode,
};
use sd8516_object::{FrameRule, ReturnAddress};

use crate::Inspector;

const INTERRUPT_LINES: u32 = 8;
/// How far below SP the traces of finished calls are looked for.
const DEAD_STACK_BYTES: u32 = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub ip: u32,
    pub sp: u32,
    /// By [`Word::unit`]. `None` if a callee has overwritten it and kept no copy.
    pub words: [Option<u16>; 16],
}

impl Registers {
    pub fn new(ip: u32, sp: u32, word: impl Fn(Word) -> u16) -> Registers {
        Registers { ip, sp, words: std::array::from_fn(|unit| Some(word(Word::from_unit(unit)))) }
    }

    pub fn pair(&self, pair: Pair) -> Option<u32> {
        let (low, high) = (self.words[pair.low().unit()]?, self.words[pair.high().unit()]?);
        Some(u32::from(high) << 16 | u32::from(low))
    }
}

/// One call on the stack. [`Inspector::calls_at`] its address gives the functions that were inlined in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// `ip` is where the frame will go on.
    pub registers: Registers,
    /// What to look lines and scopes up by: `ip`, or one less if the frame is waiting for a call.
    pub address: u32,
    /// The canonical frame address: SP once the frame has returned. It stays the same throughout a call.
    /// `None` where assembly has moved SP by an unknown amount.
    pub base: Option<u32>,
    /// An interrupt line stopped it, between two instructions.
    pub is_interrupted: bool,
}

pub(crate) fn read<const N: usize>(memory: &[u8], address: u32) -> Option<[u8; N]> {
    memory.get((address & ADDRESS_MASK) as usize..)?.first_chunk().copied()
}

impl Inspector {
    /// Code that no program holds is taken to have just been called.
    fn rule_at(&self, address: u32) -> &FrameRule {
        self.frame_tables
            .iter()
            .find_map(|table| table.rule_at(address))
            .unwrap_or(&FrameRule::ENTRY)
    }

    fn frame_at(&self, registers: Registers, address: u32, is_interrupted: bool) -> Frame {
        let rule = self.rule_at(address);
        let from_pair =
            || rule.pointer.and_then(|(pair, depth)| Some((registers.pair(pair)?, depth)));
        let base = rule.depth.map(|depth| (registers.sp, depth)).or_else(from_pair);
        let base = base.map(|(start, depth)| start.wrapping_add_signed(depth) & ADDRESS_MASK);
        Frame { registers, address, base, is_interrupted }
    }

    /// The frame that is running.
    pub fn frame(&self, registers: Registers) -> Frame {
        self.frame_at(registers, registers.ip, false)
    }

    /// After a return has left SP at `sp`: a call that was made from a frame which ended there, if its return address
    /// still lies on the dead stack. A function that calls nothing leaves none, so this may be an earlier one's.
    pub fn last_call_below(&self, sp: u32, memory: &[u8]) -> Option<u32> {
        (sp.saturating_sub(DEAD_STACK_BYTES)..sp.saturating_sub(4)).rev().find_map(|slot| {
            let ip = u32::from_le_bytes(read(memory, slot)?);
            let call = ip.checked_sub(1).filter(|&call| self.function_at(call).is_some())?;
            let registers = Registers { ip, sp: slot + 4, ..Registers::default() };
            let fits = self.frame_at(registers, call, false).base == Some(sp)
                && self.instruction_before(ip, memory)?.op == Op::Call;
            fits.then_some(call)
        })
    }

    /// The frame that `frame` returns to. `None` at the end of the stack, or if it is overwritten there.
    pub fn caller(&self, frame: &Frame, memory: &[u8]) -> Option<Frame> {
        let (rule, base) = (self.rule_at(frame.address), frame.base?);
        let ip = match rule.return_address {
            ReturnAddress::OnStack if base > frame.registers.sp => {
                u32::from_le_bytes(read(memory, base.checked_sub(4)?)?)
            }
            // Only in a frame that has called nothing, so that every two steps climb the stack.
            ReturnAddress::In(pair)
                if frame.address == frame.registers.ip
                    && !rule.is_handler
                    && base >= frame.registers.sp =>
            {
                frame.registers.pair(pair)?
            }
            _ => return None,
        } & ADDRESS_MASK;
        let words = std::array::from_fn(|unit| match rule.saved[unit] {
            0 if rule.changed >> unit & 1 == 0 => frame.registers.words[unit],
            0 => None,
            depth => read(memory, base.wrapping_sub(depth.into())).map(u16::from_le_bytes),
        });
        let entered_by = if rule.is_handler { Op::Int } else { Op::Call };
        let is_waiting =
            self.instruction_before(ip, memory).is_some_and(|before| before.op == entered_by)
                && !(rule.is_handler && self.serves_line(frame.address, memory));
        let is_interrupted = rule.is_handler && !is_waiting && self.function_at(ip).is_some();
        (is_waiting || is_interrupted).then(|| {
            self.frame_at(
                Registers { ip, sp: base, words },
                ip - u32::from(is_waiting),
                is_interrupted,
            )
        })
    }

    /// Whether the code at `address` is the handler of an interrupt line, which may arrive just after an `INT`.
    fn serves_line(&self, address: u32, memory: &[u8]) -> bool {
        let start = self.function_at(address).map(|function| function.range.start);
        let vectors = (0..INTERRUPT_LINES)
            .map(|line| VECTOR_TABLE + 3 * (u32::from(FIRST_LINE_VECTOR) + line));
        vectors
            .filter_map(|vector| read(memory, vector))
            .any(|bytes| Some(u32::from_le_bytes(bytes) & ADDRESS_MASK) == start)
    }

    /// The whole stack, innermost first.
    pub fn frames<'a>(
        &'a self,
        registers: Registers,
        memory: &'a [u8],
    ) -> impl Iterator<Item = Frame> + 'a {
        std::iter::successors(Some(self.frame(registers)), move |frame| self.caller(frame, memory))
    }

    /// Where the instruction that holds `address` starts.
    pub fn instruction_start(&self, address: u32) -> u32 {
        self.frame_tables
            .iter()
            .find_map(|table| table.instruction_start(address))
            .unwrap_or(address)
    }

    /// The instruction that ends just before `address`.
    pub fn instruction_before(&self, address: u32, memory: &[u8]) -> Option<Instruction> {
        let start = self.instruction_start(address.checked_sub(1)?);
        let decoded = decode(memory.get(start as usize..)?, start)?;
        (start + decoded.length() as u32 == address).then_some(decoded.instruction)
    }
}
