//! Runs the stages of the sd8516 toolchain.
