//! The few calls to the host's C libraries that no safe crate makes. They are here so that the command can forbid `unsafe`.

mod allocator;
#[cfg(unix)]
pub mod xlib;

pub use allocator::Allocator;

/// Whether this process ignores `signal`, as `nohup` makes it.
#[cfg(unix)]
pub fn is_ignored(signal: std::ffi::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
