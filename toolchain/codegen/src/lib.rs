//! The SD-8516 code generator.
