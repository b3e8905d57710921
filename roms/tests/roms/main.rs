//! The whole machine, running guest programs on both engines.

mod bench;
mod hardware;
mod host;
mod monitor;
mod pictures;
mod published;
mod random;

/// Whether to rewrite the expected pictures and the generated page.
fn accepts() -> bool {
    std::env::var_os("SD8516_ACCEPT").is_some()
}

#[test]
fn the_manuals_memory_map_is_current() {
    let path = "../docs/memory-map.md";
    if accepts() {
        std::fs::write(path, sd8516_map::manual()).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page.lines().eq(sd8516_map::manual().lines()), "SD8516_ACCEPT=1 rewrites it");
}
