//! The SD-8516 processor.
//!
//! [`Cpu`] and [`Memory`] are plain data, and an [`Engine`] runs them up to a deadline. Each instruction's
//! meaning is written once, in `semantics`, over a data path: the interpreter's computes values, and the
//! translator's builds Cranelift IR. Both give the same state in the same cycle.

mod block;
mod bus;
mod cpu;
mod engine;
mod interpreter;
mod memory;
mod operands;
mod semantics;
#[cfg(feature = "translator")]
mod translator;
#[cfg(not(feature = "translator"))]
#[path = "no_translator.rs"]
mod translator;

pub use bus::{Act, Bus, Drawn, Fault, NoDevices, Observer, Stop};
pub use cpu::{Activity, Cpu};
pub use engine::{Engine, EngineKind};
pub use memory::{ADDRESS_SPACE, CHUNK_BYTES, Memory, Watch};
