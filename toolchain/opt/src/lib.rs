//! The optimiser of sd8516.
