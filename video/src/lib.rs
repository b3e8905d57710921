//! The VC-3's display and its PPU.
//!
//! [`Display`] is the state that a program controls. A [`Screen`] turns it and memory into a
//! [`Picture`], as far as the beam has come. Nothing ticks: the machine lets the screen catch up
//! just before anything that it shows is changed, and never when no picture is wanted.
//!
//! Memory is the whole address space, as a slice.

#![forbid(unsafe_code)]

pub mod beam;
mod display;
pub mod font;
mod mode;
mod palette;
pub mod ppu;
mod screen;

pub use display::Display;
pub use mode::{Layout, Mode};
pub use screen::{Picture, Screen};
