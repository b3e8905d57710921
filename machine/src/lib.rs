//! The VC-3 computer: clock, events, devices and loader.
