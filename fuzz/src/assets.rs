//! The target for assets and their settings.

use std::path::PathBuf;

use sd8516_driver::{Build, Options};
use sd8516_runtime::RUNTIME;

use crate::scratch_file;

/// Two tiles of 2 by 2 pixels.
pub fn picture() -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 4, 2);
    encoder.set_color(png::ColorType::GrayscaleAlpha);
    let pixels = [[200, 255], [0, 0]].repeat(4).concat();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}

pub fn sound() -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 8000, bits_per_sample: 24, sample_format };
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    (0..16).for_each(|step| writer.write_sample(step << 18).unwrap());
    writer.finalize().unwrap();
    file.into_inner()
}

/// Any kind of asset, going by its first bytes. The C that it turns into must compile, whatever names are in it.
pub fn convert(input: &[u8]) {
    thread_local!(static NAMED: [PathBuf; 3] = [
        scratch_file("tiles.png", &picture()),
        scratch_file("small.font.png", &picture()),
        scratch_file("beep.wav", &sound()),
    ]);
    let name = match input {
        [b'<', ..] => "input.tmx",
        [b'{', ..] => "input.tmj",
        [b'R', b'I', ..] => "input.wav",
        [0x89, ..] => "input.png",
        _ if input.contains(&b'=') => sd8516_assets::SETTINGS_FILE,
        _ => "input.mml",
    };
    let mut paths = vec![scratch_file(name, input)];
    NAMED.with(|named| paths.extend(named.iter().filter(|_| name.ends_with("toml")).cloned()));
    let options = Options::default();
    let mut build = Build::new(&options, RUNTIME);
    let Ok(converted) = build.convert_assets(&paths) else { return };
    let source = converted.source.replacen("#include <assets.h>", &converted.c_header, 1);
    build.compile_text("records.c", source).unwrap();
}
