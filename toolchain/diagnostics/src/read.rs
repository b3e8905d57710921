//! Reading input files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MOST_BYTES: u64 = 128 << 20;

/// Text that a byte-order mark says is UTF-16, which PowerShell writes, as UTF-8. Any other is left as it is.
pub fn without_utf16(text: Cow<'static, [u8]>) -> Cow<'static, [u8]> {
    let unit = match *text {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return text,
    };
    let units: Vec<_> = text[2..].as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into_bytes().into()
}

/// Reads an input file. One that is too large for any map, or endless, is refused.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let expected = file.metadata()?.len();
    if expected > MOST_BYTES { Err(too_large()) } else { read_all(file, expected) }
}

/// Like [`read_source`], for standard input.
pub fn read_source_from(reader: impl Read) -> io::Result<Vec<u8>> {
    read_all(reader, 0)
}

fn read_all(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected as usize);
    let mut limited = reader.take(MOST_BYTES + 1);
    limited.read_to_end(&mut bytes)?;
    if limited.limit() == 0 { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than {} MiB", MOST_BYTES >> 20))
}
