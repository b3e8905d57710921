//! The VC-3 display and its PPU.
