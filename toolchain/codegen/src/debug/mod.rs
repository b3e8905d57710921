//! Debugging data: which line and scope each instruction is from, and with `-g` where the variables are.
//!
//! [`Tracker`] notes where values lie while allocated code is written out. [`Recorder`] then follows the finished code, and
//! believes a note about a register only where the passes in between cannot have made it false.

mod record;
mod track;

pub use record::Recorder;
pub use track::{Notes, Tracker};
