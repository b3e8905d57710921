//! Source files and messages for the sd8516 toolchain.
