//! The screen and the PPU, against slow models that work a pixel at a time.

mod ppu;
mod screen;

/// An address space whose first four banks hold random bytes.
fn random_memory(random: &mut fastrand::Rng) -> Vec<u8> {
    let mut memory = vec![0; size_of::<sd8516_video::ppu::Space>()];
    random.fill(&mut memory[..sd8516_map::STOCK_RAM as usize]);
    memory
}
