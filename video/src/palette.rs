//! The colours at power-on: 16 named ones, a 6x6x6 cube and 24 greys.

/// In the order that PC text modes made familiar, but softer.
const NAMED: [u32; 16] = [
    0x000000, // black
    0x1F3A93, // blue
    0x1E8A3C, // green
    0x1B9AA6, // cyan
    0xB0282E, // red
    0x8C3AA8, // purple
    0xA8622A, // brown
    0xB4B8BE, // light grey
    0x50545C, // dark grey
    0x5B8CFF, // light blue
    0x6EE060, // light green
    0x74E8F0, // light cyan
    0xFF6458, // light red
    0xFF86D0, // pink
    0xFFE04A, // yellow
    0xFFFFFF, // white
];

/// Each colour as `0xRRGGBB`.
pub(crate) fn power_on() -> [u32; 256] {
    std::array::from_fn(|index| match index as u32 {
        0..16 => NAMED[index],
        index @ 16..232 => {
            let cube = index - 16;
            51 * ((cube / 36) << 16 | (cube / 6 % 6) << 8 | (cube % 6))
        }
        index => (8 + 10 * (index - 232)) * 0x01_0101,
    })
}
