//! The debugger's two front ends, `sd8516 debug` and `sd8516 dap`.

pub mod dap;
mod keyboard;
mod target;
pub mod terminal;

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;

/// How often a stopped program's window is looked after.
const IDLE_TIME: Duration = Duration::from_millis(30);

/// Takes `cc`'s flags from a command line. A debugged program is built with `-g`, and at `-O0` unless they say otherwise.
fn take_flags(arguments: &mut Vec<OsString>) -> Result<sd8516_driver::Options> {
    arguments.splice(0..0, ["-g".into(), "-O0".into()]);
    Ok(sd8516_driver::Options::take_flags(arguments)?)
}
