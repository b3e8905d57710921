//! Prints docs/memory-map.md.

fn main() {
    print!("{}", sd8516_map::manual());
}
