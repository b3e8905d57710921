use crate::{array, convert, refuses, words};

/// With a chunk of odd size before the samples.
pub fn wav(encoding: u16, channels: u16, size: u16, rate: u32, data: &[u8]) -> Vec<u8> {
    let format =
        [encoding, channels, rate as u16, (rate >> 16) as u16, 0, 0, channels * size, size * 8];
    let format = format.map(u16::to_le_bytes).concat();
    let length = (data.len() as u32).to_le_bytes();
    [b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0", &format[..], b"note\x01\0\0\0x\0data", &length, data]
        .concat()
}

fn samples(file: &[u8]) -> Vec<i16> {
    let converted = convert(&[("a.wav", file)]);
    words(array(&converted, "a_wav_samples")).into_iter().map(|word| word as i16).collect()
}

#[test]
fn every_encoding_gives_the_same_levels() {
    for (encoding, size, data) in [
        (1, 1, vec![192, 0]),
        (1, 2, vec![0, 0x40, 0, 0x80]),
        (1, 3, vec![1, 0, 0x40, 0, 0, 0x80]),
        (1, 4, vec![1, 1, 0, 0x40, 0, 0, 0, 0x80]),
        (3, 4, [0.5_f32, -2.0].map(f32::to_le_bytes).concat()),
        (3, 8, [0.5_f64, -1.0].map(f64::to_le_bytes).concat()),
    ] {
        assert_eq!(samples(&wav(encoding, 1, size, 8000, &data)), [16384, -32768], "{size}");
    }
    // The ends of G.711's tables.
    assert_eq!(samples(&wav(6, 1, 1, 8000, &[0xAA, 0x55])), [32256, -8]);
    assert_eq!(samples(&wav(7, 1, 1, 8000, &[0x00, 0xFF])), [-32124, 0]);
    assert_eq!(samples(&wav(1, 2, 1, 8000, &[192, 128])), [8192]);
    refuses(&[("a.wav", &wav(2, 1, 1, 8000, &[0]))], "a.wav: its samples are compressed");
    refuses(&[("a.wav", &wav(1, 1, 1, 8000, &[0; 9])[..58])], "a.wav: the WAV file is cut short");
}

#[test]
fn a_recording_whose_size_was_never_filled_in_keeps_its_samples() {
    let with = |rest: &[u8]| samples(&[&wav(1, 1, 2, 8000, &[]), rest].concat());
    assert_eq!(with(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 0]), [0, 0, 0, 0, 1]);
    assert_eq!(with(b"LIST\x02\0\0\0ab"), [0; 0]);
}

#[test]
fn a_high_rate_is_lowered_and_what_is_too_shrill_for_it_goes() {
    let level_after = |hertz: f64| {
        let format = hound::SampleFormat::Int;
        let spec = hound::WavSpec {
            channels: 6,
            sample_rate: 96_000,
            bits_per_sample: 24,
            sample_format: format,
        };
        let mut file = std::io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        for at in 0..9600 * 6 {
            let angle = f64::from(at / 6) * hertz / 96_000.0 * std::f64::consts::TAU;
            writer.write_sample((angle.sin() * f64::from(1 << 22)) as i32).unwrap();
        }
        writer.finalize().unwrap();
        let samples = samples(file.get_ref());
        assert_eq!(samples.len(), 4800);
        *samples[200..4600].iter().max().unwrap()
    };
    assert!((16_300..16_400).contains(&level_after(1000.0)));
    assert!(level_after(30_000.0) < 4);
}

#[test]
fn music_loses_its_comments_and_mistakes_name_their_line() {
    let tune = b"\xEF\xBB\xBF// caf\xE9\r\nT120 C#8 // lead\r\n\tD;\rE";
    assert_eq!(array(&convert(&[("a.mml", tune)]), "a_mml"), b"T120 C#8 D;E\0");
    for (text, message) in [
        ("C\n// note\nO9 D", "3: an octave is from 0 to 8"),
        ("C\n[DE\nF", "2: this repeat has no ']'"),
        ("C;D;E;F;\nG", "2: there are only four voices"),
        ("C\n# intro", "2: this is not MML"),
        ("[[[C]99]99]99", "1: with its repeats written out"),
    ] {
        refuses(&[("a.mml", text.as_bytes())], &format!("a.mml:{message}"));
    }
}
