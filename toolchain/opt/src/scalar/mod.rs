//! Passes over one function that know nothing of loops.

pub mod branches;
pub mod cfg;
pub mod copies;
pub mod dead_code;
pub mod dead_stores;
pub mod forward;
pub mod heads;
pub mod promote;
pub mod tail_calls;
pub mod thread;
pub mod wide_loads;
