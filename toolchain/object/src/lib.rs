//! SD-8516 object files and linked programs.
