//! What every C program is built with: the headers, the start-up code and the library.
//!
//! The sources are C and assembly, in `include/`, `start/`, `libc/`, `game/` and `check/`. The build script
//! compiles them with our own toolchain, and this crate embeds the result.

#![forbid(unsafe_code)]

pub const RUNTIME: sd8516_driver::Runtime = sd8516_driver::Runtime {
    headers: include!(concat!(env!("OUT_DIR"), "/headers.rs")),
    start: include_bytes!(concat!(env!("OUT_DIR"), "/start.o")),
    library: include_bytes!(concat!(env!("OUT_DIR"), "/libc.a")),
    checked_library: include_bytes!(concat!(env!("OUT_DIR"), "/checked.a")),
};
