//! Passes that suit code to the machine, at the price of hiding its meaning from the others.

pub mod indices;
pub mod remainders;
pub mod sink;
