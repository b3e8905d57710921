//! Ctrl-C, SIGTERM and SIGHUP ask the run to stop, so that its files are finished. A second Ctrl-C stops it at once.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

#[cfg(unix)]
use signal_hook::consts::SIGHUP;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// How long a signal may go unnoticed by anything that waits.
pub const PATIENCE: Duration = Duration::from_millis(15);

static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn listen() -> io::Result<()> {
    let asked = Arc::<AtomicBool>::default();
    flag::register_conditional_default(SIGINT, asked.clone())?;
    flag::register(SIGINT, asked)?;
    flag::register_usize(SIGINT, RECEIVED.clone(), SIGINT as usize)?;
    listen_for_termination()
}

/// Leaves Ctrl-C to the caller.
pub fn listen_for_termination() -> io::Result<()> {
    flag::register_usize(SIGTERM, RECEIVED.clone(), SIGTERM as usize)?;
    #[cfg(unix)]
    if !sd8516_system::is_ignored(SIGHUP) {
        flag::register_usize(SIGHUP, RECEIVED.clone(), SIGHUP as usize)?;
    }
    Ok(())
}

/// The usual exit status for the signal that has come, if one has.
pub fn status() -> Option<u8> {
    let signal = RECEIVED.load(Ordering::Relaxed);
    (signal != 0).then_some(128 + signal as u8)
}
