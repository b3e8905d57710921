//! Guest software for the VC-3: KERNAL, games and demos.
