//! The few calls to the host's C libraries that no safe crate makes. They are here so that the command can forbid `unsafe`.

#![cfg(unix)]

pub mod xlib;

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

/// Whether this process ignores `signal`, as `nohup` makes it.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Waits until a write to `stream` would make progress or fail. False if `patience` runs out or a signal comes.
pub fn wait_for_room(stream: BorrowedFd, patience: Duration) -> bool {
    let mut wanted = libc::pollfd { fd: stream.as_raw_fd(), events: libc::POLLOUT, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`, which outlives the call.
    unsafe { libc::poll(&raw mut wanted, 1, patience.as_millis() as c_int) > 0 }
}

/// One write, past the standard library's buffer, which would try again after a signal.
pub fn write(stream: BorrowedFd, bytes: &[u8]) -> io::Result<usize> {
    // SAFETY: the pointer and the length are a slice's, which is only read.
    let count = unsafe { libc::write(stream.as_raw_fd(), bytes.as_ptr().cast(), bytes.len()) };
    count.try_into().map_err(|_| io::Error::last_os_error())
}
