//! The SD-8516 instruction table.
