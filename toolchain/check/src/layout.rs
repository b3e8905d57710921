//! The numbers that the compiler, the run-time library and the reader of reports agree on.

use std::fmt::Write;

use sd8516_object::{SHADOW_FORBIDDEN, SHADOW_START};

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $ty:ty = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: $ty = $value;)*

        /// The same numbers for C.
        pub fn c_header() -> String {
            let mut text = String::new();
            $(_ = writeln!(text, "#define {} {}", stringify!($name), $name);)*
            text
        }
    };
}

constants! {
    SHADOW: u32 = SHADOW_START;
    /// Addresses below this are a null pointer and a small offset.
    NULL_PAGE: u32 = sd8516_object::NEAR_MARGIN;

    /// The shadow of a byte that no object owns. This and the next seven codes forbid access.
    /// Any other code is the bits of the byte that were never written.
    FORBIDDEN: u8 = SHADOW_FORBIDDEN;
    FREED: u8 = FORBIDDEN + 1;
    /// The first byte of the record that lies before a heap block.
    BLOCK_MARK: u8 = FORBIDDEN + 2;
    /// The first byte of the margin that lies after a local object.
    LOCAL_MARK: u8 = FORBIDDEN + 3;

    BLOCK_RECORD_BYTES: u32 = 20;
    /// How many calls are remembered of each `malloc` and `free`.
    TRACE_CALLS: u32 = 6;

    /// The kinds of report.
    REPORT_TEXT: u8 = 1;
    REPORT_READ: u8 = 2;
    REPORT_WRITE: u8 = 3;
    REPORT_UNINITIALISED: u8 = 4;
    REPORT_FREE: u8 = 5;
}
