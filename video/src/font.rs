//! The font at power-on: ASCII and Latin-1, with symbols and box drawing in their gaps.

use font8x8::legacy::{BASIC_LEGACY, BLOCK_LEGACY, BOX_LEGACY, LATIN_LEGACY};

/// Glyphs 1 to 15, with their rows.
const SYMBOLS: [(char, u64); 15] = [
    ('☺', 0x3C42_A581_A599_423C),
    ('☻', 0x3C7E_DBFF_DBE7_7E3C),
    ('♥', 0x006C_FEFE_FE7C_3810),
    ('♦', 0x1038_7CFE_7C38_1000),
    ('♣', 0x3838_D6FE_D610_3800),
    ('♠', 0x1038_7CFE_FE54_1038),
    ('•', 0x0000_183C_3C18_0000),
    ('○', 0x003C_4242_4242_3C00),
    ('●', 0x003C_7E7E_7E7E_3C00),
    ('★', 0x1010_FE7C_386C_4400),
    ('♪', 0x181C_1612_70F0_6000),
    ('↑', 0x183C_7E18_1818_1800),
    ('↓', 0x1818_1818_7E3C_1800),
    ('←', 0x0020_60FE_FE60_2000),
    ('→', 0x0008_0CFE_FE0C_0800),
];
const FIRST_SYMBOL: usize = 1;

/// Glyphs 16 to 31.
const BLOCKS: (usize, &str) = (16, "▁▂▃▅▆▇▏▎▍▋▊▉▘▝▖▗");
/// Glyphs 128 to 159.
const BOXES: (usize, &str) = (128, "─│┌┐└┘├┤┬┴┼═║╔╗╚╝╠╣╦╩╬█▀▄▌▐░▒▓▚▞");

/// Every character outside Latin-1 that has a glyph.
fn extras() -> impl Iterator<Item = (usize, char)> {
    let symbols = (FIRST_SYMBOL..).zip(SYMBOLS.iter().map(|symbol| symbol.0));
    symbols.chain([BLOCKS, BOXES].into_iter().flat_map(|(first, text)| (first..).zip(text.chars())))
}

/// The glyph that shows `character`, if there is one.
pub fn glyph_of(character: char) -> Option<u8> {
    match character {
        ' '..='~' | '\u{A0}'..='ÿ' => Some(character as u8),
        _ => extras().find(|&(_, known)| known == character).map(|(glyph, _)| glyph as u8),
    }
}

/// All glyphs: rows from the top, with the left pixel in bit 7.
pub fn glyphs() -> [[u8; 8]; 256] {
    let mut glyphs = [[0; 8]; 256];
    let mirrored = |rows: [u8; 8]| rows.map(u8::reverse_bits);
    glyphs[..0x80].copy_from_slice(&BASIC_LEGACY.map(mirrored));
    glyphs[0xA0..].copy_from_slice(&LATIN_LEGACY.map(mirrored));
    for (glyph, character) in extras() {
        glyphs[glyph] = match character {
            '─'..='╿' => mirrored(BOX_LEGACY[character as usize - '─' as usize]),
            '▀'..='▟' => mirrored(BLOCK_LEGACY[character as usize - '▀' as usize]),
            _ => SYMBOLS[glyph - FIRST_SYMBOL].1.to_be_bytes(),
        };
    }
    glyphs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyphs_face_the_right_way() {
        let rows = |character| glyphs()[usize::from(glyph_of(character).unwrap())];
        assert_eq!(rows('▌'), [0xF0; 8]);
        assert_eq!(rows('L')[0], 0xF0);
        assert_eq!(rows(' '), [0; 8]);
        assert_eq!((glyph_of('é'), glyph_of('▞'), glyph_of('語')), (Some(0xE9), Some(159), None));
    }
}
