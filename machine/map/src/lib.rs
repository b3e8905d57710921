//! The VC-3 memory map.
