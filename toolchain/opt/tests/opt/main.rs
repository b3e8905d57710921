//! Tests of single passes on `.ll` files, and of the simplifier on random expressions.

mod expressions;
mod files;
