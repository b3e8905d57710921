//! Questions that passes ask. Nothing here changes the IR.

pub mod alias;
pub mod calls;
pub mod cost;
pub mod globals;
pub mod range;
pub mod signs;
