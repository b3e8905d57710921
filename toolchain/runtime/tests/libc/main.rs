//! Runs the library on the emulated machine, and compares it with the host wherever the host can tell.

mod arithmetic;
#[cfg(unix)]
mod conversions;
mod guest;
mod inputs;
mod mathematics;
mod programs;
mod sizes;
