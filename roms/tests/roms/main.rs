//! The whole machine, running guest programs on both engines.

mod bench;
mod hardware;
mod host;
mod monitor;
mod pictures;
mod published;

#[test]
fn the_manuals_memory_map_is_current() {
    let page = std::fs::read_to_string("../docs/memory-map.md").unwrap();
    assert!(page.lines().eq(sd8516_map::manual().lines()), "regenerate it, as its first lines say");
}
