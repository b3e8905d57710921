//! Start-up code, libc and headers for SD-8516 programs.
