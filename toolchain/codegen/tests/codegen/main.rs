//! Compiles IR, and checks the text that comes out or runs it on the processor.

mod arithmetic;
mod guest;
mod interpreter;
mod large;
mod patterns;
mod random;
