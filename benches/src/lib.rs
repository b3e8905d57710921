//! Benchmarks of sd8516 and its comparison with peers.
