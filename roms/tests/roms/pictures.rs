//! Pixel-exact pictures: of the demos, and of stores made under the beam.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use sd8516_machine::Picture;
use sd8516_map as map;

use crate::bench::{Bench, ENGINES, assemble};

fn read_png(path: &Path) -> Option<Vec<u8>> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rgb).unwrap();
    Some(rgb)
}

fn write_png(path: &Path, size: &Picture, rgb: &[u8]) {
    let mut encoder =
        png::Encoder::new(File::create(path).unwrap(), size.width as u32, size.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(rgb).unwrap();
}

fn expect_picture(name: &str, picture: &Picture) {
    let (stored, actual) =
        (Path::new("tests/pictures").join(format!("{name}.png")), picture.to_rgb());
    if crate::accepts() {
        write_png(&stored, picture, &actual);
    }
    let expected = read_png(&stored).unwrap_or_default();
    if actual != expected {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        let differs = |index| actual.get(index) != expected.get(index);
        let difference: Vec<_> =
            (0..actual.len()).map(|index| 255 * u8::from(differs(index))).collect();
        write_png(&path, picture, &actual);
        write_png(&path.with_extension("difference.png"), picture, &difference);
        panic!(
            "{} is not as expected (the difference is beside it); SD8516_ACCEPT=1 accepts it",
            path.display()
        );
    }
}

/// Drawing only the last frame must give the same picture and state as drawing all.
fn check_demo(name: &str, frames: u64) {
    let mut hashes = Vec::new();
    for (engine, draws_all) in ENGINES.into_iter().zip([true, false]) {
        let mut bench = Bench::new(engine, sd8516_roms::program(name).as_ref());
        for frame in 1..=frames {
            assert_eq!(bench.frame(draws_all || frame == frames), None);
        }
        expect_picture(&format!("{name}-{frames}"), bench.machine.picture());
        hashes.push(bench.machine.state_hash());
    }
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn the_raster_demo() {
    check_demo("raster", 20);
    check_demo("raster", 75);
}

#[test]
fn the_sprite_demo() {
    check_demo("sprites", 30);
}

#[test]
fn the_sprite_demo_shows_a_new_picture_every_frame() {
    let mut bench = Bench::new(ENGINES[1], sd8516_roms::program("sprites").as_ref());
    let bases: Vec<u8> =
        (0..20).map(|_| (bench.frame(false), bench.bytes(map::VIDEO_BASE + 2, 1)[0]).1).collect();
    assert!(bases[2..].windows(2).all(|pair| pair[0] != pair[1]), "{bases:?}");
}

/// Runs `change` from the middle of line 100 of frame 2, and gives that frame's lit pixels and the first
/// pixel that was begun no earlier than the change's last cycle.
fn under_the_beam(setup: &str, change: &str) -> (Vec<usize>, usize) {
    let source = format!(
        r#".include "vc3.inc"
        .address $C000
            POKE BYTE [VIDEO_MODE], #7
            {setup}
            YIELD
            POKE BYTE [IRQ_ENABLE], #IRQ_RASTER
            POKE WORD [VIDEO_RASTER], #100
            YIELD
        .rept 35
            NOP
        .endr
            {change}
            STAL [LATCH]
            HALT"#
    );
    let program = assemble("beam.sda", &source);
    let [interpreted, translated] = ENGINES.map(|engine| {
        let mut bench = Bench::new(engine, Some(&program));
        while bench.frame(true).is_none() {}
        let latched = u64::from_le_bytes(bench.bytes(map::LATCH_CYCLES, 8).try_into().unwrap());
        let stored = latched - 5 - 1;
        let begins = |x: u64| ((262 + 62 + 100) * 1600 + 320 + 4 * x) * 4_000_000 / 25_152_000;
        let x = (0..320).find(|&x| begins(x) >= stored).unwrap() as usize;
        assert!((50..270).contains(&x));
        let pixels = &bench.machine.picture().pixels;
        ((0..pixels.len()).filter(|&index| pixels[index] != 0).collect(), 100 * 320 + x)
    });
    assert!(interpreted == translated);
    interpreted
}

#[test]
fn a_register_write_shows_from_its_own_pixel_on() {
    let white_buffer = "LDC #15\n\
        POKE LONG [PPU_TARGET], #$030000\nPCLEAR";
    let white_text = "LDAB TEXT_COLOURS\nLDCL #$FF\nLDX #1000\nMEMFILL AB, CL, X";
    for (setup, change) in [
        ("", "POKE LONG [PALETTE_ENTRY], #$00FFFFFF"),
        (white_buffer, "POKE LONG [VIDEO_BASE], #$030000"),
        (white_text, "POKE BYTE [VIDEO_MODE], #1"),
    ] {
        let (lit, first) = under_the_beam(setup, change);
        assert!(lit.into_iter().eq(first..64000), "{change}");
    }
}

#[test]
fn a_scroll_shows_from_its_own_pixel_on() {
    let white_row_0 = "LDI #320\nLDJ #1\nLDC #15\nPRECT";
    let (lit, first) = under_the_beam(white_row_0, "POKE WORD [VIDEO_SCROLL_Y], #100");
    assert!(lit.into_iter().eq((0..320).chain(first..101 * 320)));
}

#[test]
fn pixels_show_only_ahead_of_the_beam() {
    let (_, first) = under_the_beam("", "STAB [$030000]");
    let (lit, same) =
        under_the_beam("LDAB #$0F0F0F0F", &format!("STAB [FRAME_BUFFER + {first} - 2]"));
    assert_eq!((lit, same), (vec![first, first + 1], first));

    // The row lands after its 41 cycles, and the instruction's own 2 follow.
    let (lit, after) = under_the_beam("LDY #100\nLDI #320\nLDJ #1\nLDC #15", "PRECT");
    assert!(
        (after - 4..after - 2).contains(&lit[0]) && lit.len() == 101 * 320 - lit[0],
        "{lit:?} {after}"
    );
}
