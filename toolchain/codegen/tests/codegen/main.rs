//! Compiles IR, and checks the text that comes out or runs it on the processor.

mod arguments;
mod arithmetic;
mod frames;
mod guest;
mod inline_asm;
mod interpreter;
mod large;
mod patterns;
mod random;
