//! The C front end of sd8516.
