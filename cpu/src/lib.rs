//! The SD-8516 processor: semantics, interpreter and translator.
