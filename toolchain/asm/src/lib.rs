//! The SD-8516 assembler.
