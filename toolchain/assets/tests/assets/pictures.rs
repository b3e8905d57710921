use std::io::Write;

use png::{BitDepth, ColorType};

use crate::{array, convert, refuses};

pub const CLEAR: u32 = 0;
pub const BLACK: u32 = 0x0000_00FF;
pub const WHITE: u32 = 0xFFFF_FFFF;
pub const RED: u32 = 0xFF00_00FF;
pub const BLUE: u32 = 0x0000_FFFF;

/// From `0xRRGGBBAA`.
pub fn png(width: usize, pixels: &[u32]) -> Vec<u8> {
    let mut info = png::Info::with_size(width as u32, (pixels.len() / width) as u32);
    (info.color_type, info.bit_depth) = (ColorType::Rgba, BitDepth::Eight);
    let row = |row: &[u32]| row.iter().flat_map(|pixel| pixel.to_be_bytes()).collect();
    encode(info, &pixels.chunks(width).map(row).collect::<Vec<_>>())
}

/// The library's encoder does not interlace, so the rows are given as they are stored.
fn encode(info: png::Info, rows: &[Vec<u8>]) -> Vec<u8> {
    let mut data = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    rows.iter().for_each(|row| data.write_all(&[&[0], &row[..]].concat()).unwrap());
    let mut file = Vec::new();
    let mut writer = png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &data.finish().unwrap()).unwrap();
    drop(writer);
    file
}

fn pack(samples: &[u16], bits: usize) -> Vec<u8> {
    let bits: Vec<_> =
        samples.iter().flat_map(|s| (0..bits).rev().map(move |bit| s >> bit & 1)).collect();
    let byte =
        |bits: &[u16]| bits.iter().zip((0..8).rev()).map(|(bit, at)| (bit << at) as u8).sum();
    bits.chunks(8).map(byte).collect()
}

#[test]
fn every_colour_type_depth_and_interlacing_gives_the_same_pixels() {
    use ColorType::*;
    let types: [(_, &[u8]); 5] = [
        (Grayscale, &[1, 2, 4, 8, 16]),
        (Indexed, &[1, 2, 4, 8]),
        (GrayscaleAlpha, &[8, 16]),
        (Rgb, &[8, 16]),
        (Rgba, &[8, 16]),
    ];
    for (colour_type, depths) in types {
        for (&depth, interlaced) in depths.iter().flat_map(|depth| [(depth, false), (depth, true)])
        {
            let mut info = png::Info::with_size(2, 2);
            (info.color_type, info.interlaced) = (colour_type, interlaced);
            info.bit_depth = BitDepth::from_u8(depth).unwrap();
            info.palette = (colour_type == Indexed).then(|| vec![9, 9, 9, 255, 255, 255].into());
            info.trns = match colour_type {
                Indexed => Some(vec![0].into()),
                Grayscale | Rgb => Some(vec![0; 2 * colour_type.samples()].into()),
                _ => None,
            };
            let white = if colour_type == Indexed { 1 } else { u16::MAX };
            let row = |lit: &[u16]| {
                let samples = lit.iter().flat_map(|lit| vec![lit * white; colour_type.samples()]);
                pack(&samples.collect::<Vec<_>>(), depth.into())
            };
            let top = if interlaced { vec![row(&[1]), row(&[0])] } else { vec![row(&[1, 0])] };
            let file = encode(info, &[top, vec![row(&[0, 1])]].concat());
            let converted = convert(&[("a.png", &file)]);
            assert_eq!(
                array(&converted, "a_png_pixels"),
                [15, 0, 0, 15],
                "{colour_type:?} {depth}"
            );
        }
    }
}

#[test]
fn sheets_are_cut_in_reading_order() {
    let sheet = png(4, &[RED, RED, BLUE, CLEAR, WHITE, CLEAR, RED, BLUE]);
    assert_eq!(
        array(&convert(&[("a.2x2.png", &sheet)]), "a_png_pixels"),
        [16, 16, 15, 0, 17, 0, 16, 17]
    );
    refuses(&[("a.3x2.png", &sheet)], "a.3x2.png: the pixel at 3, 0 is left over");
    refuses(&[("a.0x2.png", &sheet)], "a.0x2.png: a frame of 0x2 is empty");

    let settings = b"colours = 16\n[\"a.png\"]\nframe = [1, 2]\nspacing = 1\nbits = 4\ntransparent = \"#ffffff\"";
    let converted = convert(&[("a.png", &sheet), ("assets.toml", settings)]);
    assert_eq!(array(&converted, "a_png_pixels"), [1, 0, 2, 1]);
}

#[test]
fn a_palette_picture_fixes_the_numbers() {
    let picture = png(4, &[RED, BLUE, BLACK, CLEAR]);
    let swatches: Vec<_> = [BLACK, BLUE, BLUE, RED].into_iter().flat_map(|rgb| [rgb; 8]).collect();
    let converted = convert(&[("a.png", &picture), ("palette.png", &png(32, &swatches.repeat(8)))]);
    assert_eq!(array(&converted, "a_png_pixels"), [3, 1, 16, 0]);

    refuses(
        &[("a.png", &png(1, &[BLUE, 0xFE00_00FF])), ("palette.png", &png(3, &[BLACK, BLUE, RED]))],
        "a.png: the pixel at 0, 1 is #fe0000, which is not in palette.png; the nearest is #ff0000",
    );
}

#[test]
fn a_picture_with_no_holes_can_use_all_256_colours() {
    let pixels: Vec<_> = (0..512).map(|at| (at % 256) << 8 | 255).collect();
    let picture = png(32, &pixels);
    refuses(
        &[("a.png", &picture)],
        "a.png: the pixel at 16, 7 is #0000f0, and the pictures already",
    );
    let converted = convert(&[("a.png", &picture), ("palette.png", &picture)]);
    assert!(array(&converted, "a_png_pixels").iter().copied().eq((0..=255).cycle().take(512)));
    assert!(converted.source.contains("DRAW_OPAQUE"));
}

#[test]
fn what_does_not_fit_is_refused() {
    refuses(
        &[("a.png", &png(2, &[RED, 0xFF00_0080]))],
        "a.png: the pixel at 1, 0 is partly transparent",
    );
    refuses(&[("a.png", b"GIF89a, and so on")], "a.png: this is not a whole PNG file");
    let huge = encode(png::Info::with_size(16_000, 16_000), &[]);
    refuses(&[("a.png", &huge)], "a.png: it is 16000x16000, and all pictures have at most");
}

#[test]
fn fonts_are_ink_on_any_paper() {
    for paper in [CLEAR, WHITE] {
        let sheet = png(4, &[paper, paper, RED, paper, paper, paper, RED, RED]);
        let converted = convert(&[("a.font.2x2.png", &sheet)]);
        assert_eq!(array(&converted, "a_png_glyphs"), [0, 0, 0x80, 0xC0]);
    }
    let shaded = png(3, &[CLEAR, RED, BLUE]);
    refuses(
        &[("font.1x1.png", &shaded)],
        "font.1x1.png: the pixel at 2, 0 is #0000ff, but a font has one",
    );
}
