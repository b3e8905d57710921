//! A tile layer's cells, in each of Tiled's encodings.

use std::io::Read;

use base64::Engine;

use super::document::Element;
use crate::Result;

/// A tile's number in its map, and how it is turned.
#[derive(Clone, Copy)]
pub(super) struct Cell(pub u32);

impl Cell {
    pub fn tile(self) -> usize {
        (self.0 & 0x0FFF_FFFF) as usize
    }

    pub fn flips_x(self) -> bool {
        self.0 >> 31 & 1 == 1
    }

    pub fn flips_y(self) -> bool {
        self.0 >> 30 & 1 == 1
    }

    /// Rows and columns change places, before the other flips.
    pub fn is_transposed(self) -> bool {
        self.0 >> 29 & 1 == 1
    }
}

pub(super) fn read(layer: &Element, count: usize) -> Result<Vec<Cell>> {
    let data = layer.child("data").ok_or_else(|| layer.error("a layer has no data"))?;
    let damaged = |cause: String| data.error(format!("a layer's data is damaged: {cause}"));
    let numbers: Vec<u32> = match data.get("encoding") {
        None => {
            let numbers = data.all("tile").map(|tile| Ok(tile.optional("gid")?.unwrap_or(0)));
            numbers.collect::<Result<_>>()?
        }
        Some("csv") => {
            let numbers = data.text.split(',').map(|number| number.trim().parse::<u32>());
            numbers.collect::<std::result::Result<_, _>>().map_err(|e| damaged(e.to_string()))?
        }
        Some("base64") => {
            let bytes = unpack(data, count * 4).map_err(|error| damaged(error.to_string()))?;
            bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        }
        Some(other) => return Err(data.error(format!("the encoding {other:?} is unknown"))),
    };
    if numbers.len() != count {
        return Err(damaged(format!("it does not have the layer's {count} cells")));
    }
    Ok(numbers.into_iter().map(Cell).collect())
}

/// Stops just past `size` bytes, whatever the data would unpack to.
fn unpack(data: &Element, size: usize) -> std::result::Result<Vec<u8>, Box<dyn std::error::Error>> {
    let text: String = data.text.split_ascii_whitespace().collect();
    let packed = base64::prelude::BASE64_STANDARD.decode(text)?;
    let reader: Box<dyn Read> = match data.get("compression").unwrap_or_default() {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..])?),
        other => return Err(format!("the compression {other:?} is unknown").into()),
    };
    let mut bytes = Vec::new();
    reader.take(size as u64 + 4).read_to_end(&mut bytes)?;
    Ok(bytes)
}
