//! The SD-8516 instruction set, stated once.
//!
//! [`Op`] says what each operation reads and writes, and `forms.rs` lists its encodings. The decoder,
//! assembler, disassembler, compiler costs and the manual's tables all derive from those two.
//!
//! ```
//! use sd8516_isa::{Instruction, Op, Word, decode};
//!
//! let add = Instruction::new(Op::Add, &[Word::A.into(), Word::B.into()]);
//! let bytes = add.encode(0).unwrap();
//! assert_eq!((bytes.len(), add.cycles(bytes.len())), (2, 2));
//! assert_eq!(decode(&bytes, 0).unwrap().instruction.to_string(), "ADD A, B");
//! ```
#![forbid(unsafe_code)]

mod encoding;
mod forms;
mod instruction;
mod manual;
mod op;
mod pattern;
mod register;
mod status;
mod table;
mod text;

pub use encoding::{Bytes, Form, MAX_LENGTH, TailField};
pub use instruction::{
    Address, BURST_BYTES, INTERRUPT_CYCLES, Index, Instruction, Operand, PairSet,
};
pub use manual::manual;
pub use op::{Flow, Op, PpuOp, Role};
pub use pattern::Extension;
pub use register::{Pair, Reg, Width, Word};
pub use status::{Condition, Status};
pub use table::{Decoded, all_forms, decode, forms};
pub use text::{Mnemonic, mnemonics};

/// Addresses have 24 bits, and accesses wrap there.
pub const ADDRESS_MASK: u32 = 0xFF_FFFF;

/// Where the CPU finds its 256 interrupt vectors of three bytes.
pub const VECTOR_TABLE: u32 = 0x01_E900;

/// Interrupt line `n` enters through vector `FIRST_LINE_VECTOR + n`.
pub const FIRST_LINE_VECTOR: u8 = 0x20;

/// With [`Status::GUARD`] set, a store or jump below this address is a fault.
pub const GUARDED_BYTES: u32 = 0x100;
