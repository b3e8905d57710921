//! The sizes of C's types and the data layout, stated once for front end and back end.
//!
//! The machine is little-endian and reads any address at the same cost, so nothing is aligned
//! unless the source asks.

use crate::Type;

pub const CHAR_IS_SIGNED: bool = true;
pub const SHORT: Type = Type::I16;
pub const INT: Type = Type::I16;
pub const LONG: Type = Type::I32;
pub const LONG_LONG: Type = Type::I64;
pub const FLOAT: Type = Type::F32;
pub const DOUBLE: Type = Type::F64;
pub const LONG_DOUBLE: Type = Type::F64;
/// The integer as wide as a pointer: `size_t`, `ptrdiff_t`, and every offset and length in the IR.
pub const SIZE: Type = Type::I32;
pub const POINTER_BYTES: u32 = 4;
/// The alignment of `max_align_t`.
pub const MAX_ALIGN: u32 = 1;
/// No object can be larger than the address space.
pub const MAX_OBJECT_BYTES: u32 = 1 << 24;

/// The same facts in LLVM's notation.
pub const DATA_LAYOUT: &str = "e-p:32:8-i16:8-i32:8-i64:8-f32:8-f64:8-a:8-n16";
