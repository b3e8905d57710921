//! Gives each form its opcode, and finds forms by operation or by opcode.
//!
//! Opcodes are a prefix code. Each form, in table order, takes the first free prefix of the length that its
//! fields leave, so appending a form never moves another.

use std::sync::LazyLock;

use crate::{Form, Instruction, Op};

const INDEX_BITS: u32 = 12;

/// Sorted by operation, then length.
static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let mut space = CodeSpace::default();
    let mut forms = crate::forms::list();
    for form in &mut forms {
        form.opcode = space.claim(form.opcode_bits());
    }
    // Forms are large, and this moves each only once.
    forms.sort_by_cached_key(|form| u32::from(form.op.number()) << 8 | form.length() as u32);
    forms
});

/// Finds forms by opcode, which a compiler has no need of.
struct Decoder {
    /// Each opcode in order, with its form.
    opcodes: Vec<(u64, &'static Form)>,
    /// For each value of an opcode's first [`INDEX_BITS`] bits: how many opcodes come before it.
    index: Vec<u16>,
}

static DECODER: LazyLock<Decoder> = LazyLock::new(|| {
    let mut opcodes: Vec<_> = FORMS.iter().map(|form| (form.opcode, form)).collect();
    opcodes.sort_unstable_by_key(|&(opcode, _)| opcode);
    let mut index = Vec::with_capacity((1 << INDEX_BITS) + 1);
    for (earlier, &(opcode, _)) in (0..).zip(&opcodes) {
        index.resize(prefix(opcode) + 1, earlier);
    }
    index.resize((1 << INDEX_BITS) + 1, opcodes.len() as u16);
    Decoder { opcodes, index }
});

const fn prefix(head: u64) -> usize {
    (head >> (u64::BITS - INDEX_BITS)) as usize
}

/// A buddy allocator of bit prefixes, which are kept in the top bits of a `u64`.
struct CodeSpace {
    /// Indexed by length. The last of each list is taken first.
    free: [Vec<u64>; 41],
}

impl Default for CodeSpace {
    /// $00 and $FF stay illegal, so that running into blank memory faults at once.
    fn default() -> CodeSpace {
        let mut free: [Vec<u64>; 41] = std::array::from_fn(|_| Vec::new());
        for (bits, list) in free.iter_mut().enumerate().take(9).skip(2) {
            let size = 1_u64 << (64 - bits);
            *list = vec![(2 * size).wrapping_neg(), size];
        }
        CodeSpace { free }
    }
}

impl CodeSpace {
    fn claim(&mut self, bits: u32) -> u64 {
        assert!(bits > 0, "the forms need more opcodes than there are");
        self.free[bits as usize].pop().unwrap_or_else(|| {
            let parent = self.claim(bits - 1);
            self.free[bits as usize].push(parent | 1 << (64 - bits));
            parent
        })
    }
}

/// The forms of `op`, shortest first.
pub fn forms(op: Op) -> &'static [Form] {
    let from = &FORMS[FORMS.partition_point(|form| form.op.number() < op.number())..];
    &from[..from.partition_point(|form| form.op == op)]
}

pub fn all_forms() -> &'static [Form] {
    &FORMS
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// Its constants are unsigned, at the instruction's width.
    pub instruction: Instruction,
    pub form: &'static Form,
}

impl Decoded {
    pub const fn length(&self) -> usize {
        self.form.length()
    }

    pub fn cycles(&self) -> u32 {
        self.instruction.cycles(self.length())
    }
}

/// Decodes the instruction that starts `bytes` and stands at address `at`. `None` if it is illegal or cut short.
pub fn decode(bytes: &[u8], at: u32) -> Option<Decoded> {
    let padded = || std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
    let head = u64::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(padded));
    let Decoder { opcodes, index } = &*DECODER;
    let (first, end) = (usize::from(index[prefix(head)]), usize::from(index[prefix(head) + 1]));
    let after = first + opcodes[first..end].partition_point(|&(opcode, _)| opcode <= head);
    let form = opcodes[..after].last()?.1;
    if (head ^ form.opcode).leading_zeros() < form.opcode_bits() {
        return None;
    }
    Some(Decoded { instruction: form.decode(head, bytes, at)?, form })
}
