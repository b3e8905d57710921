//! Reads WAV files as one channel.
//!
//! The `hound` crate refuses 64-bit floats, telephone encodings, chunks of odd size and files that were written
//! to a pipe, all of which sound editors make.

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xFFFE;

/// Writers that cannot go back to fill in a size leave one at least this large.
const UNKNOWN_SIZE: usize = 0x7FFF_0000;

pub(crate) struct Wav<'a> {
    pub rate: u32,
    data: &'a [u8],
    channels: usize,
    sample_size: usize,
    decode: fn(&[u8]) -> f32,
}

impl<'a> Wav<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, String> {
        if !file.starts_with(b"RIFF") || file.get(8..12) != Some(b"WAVE") {
            return Err("this is not a WAV file".into());
        }
        let format = chunk(file, b"fmt ")?;
        let damaged = "the WAV file's description of its samples is damaged";
        let word = |at: usize| {
            let bytes = format.get(at..).and_then(<[u8]>::first_chunk);
            bytes.copied().map(u16::from_le_bytes).ok_or(damaged)
        };
        let encoding = if word(0)? == EXTENSIBLE { word(24)? } else { word(0)? };
        let (channels, frame_size) = (usize::from(word(2)?), usize::from(word(12)?));
        let rate = u32::from(word(4)?) | u32::from(word(6)?) << 16;
        let sample_size = frame_size.checked_div(channels).filter(|_| rate > 0).ok_or(damaged)?;
        let decode: fn(&[u8]) -> f32 = match (encoding, sample_size) {
            (INTEGER, 1) => |sample| (f32::from(sample[0]) - 128.0) / 128.0,
            (INTEGER, 2..=8) => |sample| i64::from_le_bytes(at_top(sample)) as f32 / 2_f32.powi(63),
            (FLOAT, 4) => |sample| f32::from_le_bytes(at_top(sample)),
            (FLOAT, 8) => |sample| f64::from_le_bytes(at_top(sample)) as f32,
            (A_LAW, 1) => |sample| a_law(sample[0]) / 32768.0,
            (MU_LAW, 1) => |sample| mu_law(sample[0]) / 32768.0,
            _ => {
                return Err(format!(
                    "its samples are compressed (format {encoding:#x}); save it as plain PCM"
                ));
            }
        };
        Ok(Self { rate, data: chunk(file, b"data")?, channels, sample_size, decode })
    }

    /// The mean of the channels at each moment, from -1 to 1.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = f32> {
        self.data.chunks_exact(self.channels * self.sample_size).map(|frame| {
            let sum: f32 = frame.chunks_exact(self.sample_size).map(self.decode).sum();
            if sum.is_finite() { sum / self.channels as f32 } else { 0.0 }
        })
    }
}

fn chunk<'a>(file: &'a [u8], wanted: &[u8; 4]) -> Result<&'a [u8], String> {
    let mut rest = &file[12..];
    while let Some((name, after)) = rest.split_first_chunk::<4>()
        && let Some((size, body)) = after.split_first_chunk()
    {
        let size = u32::from_le_bytes(*size) as usize;
        match body.get(..size) {
            // A recorder that was stopped has left the size as it began.
            Some([]) if name == wanted && !starts_with_chunk(body) => return Ok(body),
            Some(contents) if name == wanted => return Ok(contents),
            None if name == wanted && size >= UNKNOWN_SIZE => return Ok(body),
            None => break,
            Some(_) => rest = body.get(size.next_multiple_of(2)..).unwrap_or_default(),
        }
    }
    Err("the WAV file is cut short".into())
}

fn starts_with_chunk(bytes: &[u8]) -> bool {
    let [name, size, ..] = bytes.as_chunks().0 else { return false };
    name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b" _".contains(&byte))
        && u32::from_le_bytes(*size) as usize <= bytes.len() - 8
}

/// `bytes` as the high end of a little-endian number.
fn at_top<const SIZE: usize>(bytes: &[u8]) -> [u8; SIZE] {
    let mut number = [0; SIZE];
    number[SIZE - bytes.len()..].copy_from_slice(bytes);
    number
}

/// G.711's encodings are tiny floats: a sign, three bits of exponent and four of mantissa.
fn a_law(byte: u8) -> f32 {
    let byte = byte ^ 0x55;
    let (exponent, mantissa) = (byte >> 4 & 7, i32::from(byte & 15) << 4 | 8);
    let size = if exponent == 0 { mantissa } else { (mantissa + 0x100) << (exponent - 1) };
    (if byte & 0x80 == 0 { -size } else { size }) as f32
}

fn mu_law(byte: u8) -> f32 {
    const BIAS: i32 = 0x84;
    let size = (((i32::from(!byte & 15) << 3) + BIAS) << (!byte >> 4 & 7)) - BIAS;
    (if byte & 0x80 == 0 { -size } else { size }) as f32
}
