//! How objects and programs are spelled in 32-bit little-endian ELF.

mod read;
mod write;

pub use read::{kind, read};
pub use write::write;

use object::elf::{FileFlags, Machine, SectionFlags};

/// In `st_other`: a function whose address is taken.
const STO_ADDRESSED: u8 = 0x80;
/// Unofficial: no number has been assigned to the SD-8516.
const MACHINE: Machine = Machine(0x8516);

/// Stored in `e_ident[EI_ABIVERSION]`. Raise it when the encoding, the ABI or this format changes.
const FORMAT_VERSION: u8 = 1;

const FILE_COMPILED: FileFlags = FileFlags(1);
const SECTION_NEAR: SectionFlags = SectionFlags(0x1000_0000);
const SECTION_FIXED: SectionFlags = SectionFlags(0x2000_0000);

const IR_SECTION: &str = ".sd8516.ir";
