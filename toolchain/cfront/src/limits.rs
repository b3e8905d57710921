//! The sizes past which input is refused. Each is far above what real programs need.

/// Brackets, blocks, declarators and macro arguments inside one another.
pub const NESTING: u32 = 2_000;
/// Operators in one expression. Later stages recurse once for each.
pub const OPERATORS: u32 = 30_000;
pub const INCLUDE_DEPTH: usize = 200;
pub const INCLUDES: usize = 50_000;
/// All the text of one translation unit.
pub const SOURCE_BYTES: u64 = 128 << 20;
/// Macros may make this many tokens, and [`EXPANSION_PER_TOKEN`] more for each token of source.
pub const EXPANSION: u64 = 4_000_000;
pub const EXPANSION_PER_TOKEN: u64 = 200;
/// How many of those can be saved up. Else a long table would let a runaway macro after it fill the memory.
pub const SAVED_PER_TOKEN: u64 = 8;
/// A long token counts once more for each this many bytes.
pub const BYTES_PER_TOKEN: usize = 16;
/// A token made by `#` or `##`.
pub const TOKEN_BYTES: usize = 1 << 20;
/// An object, which must fit the address space.
pub const OBJECT_BYTES: u64 = 1 << 24;
/// A type, whose size must fit `ptrdiff_t`.
pub const TYPE_BYTES: u64 = i32::MAX as u64;
/// The initialised bytes of all objects in one translation unit. Those that are unused need not fit the machine.
pub const DATA_BYTES: u64 = 32 << 20;
/// Values that the `[first ... last]` designators of one translation unit stand for.
pub const REPEATED_INITIALIZERS: u64 = 1 << 22;
pub const MACRO_PARAMETERS: usize = 4_096;
/// Variable-length arrays and `cleanup` variables in scope at once. Each jump out repeats the code for all.
pub const CLEANUPS: usize = 500;
pub const ALIGNMENT: u32 = 1 << 16;
