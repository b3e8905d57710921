//! The SSA intermediate representation of sd8516.
