//! The SD-8516 linker.
