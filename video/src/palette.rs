//! The colours at power-on: 16 named ones, a 6x6x6 cube and 24 greys.

use sd8516_map::NAMED_COLOURS;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

/// Each colour as `0xRRGGBB`.
pub(crate) fn power_on() -> [u32; 256] {
    std::array::from_fn(|index| match index as u32 {
        0..16 => NAMED_COLOURS[index],
        index @ 16..232 => {
            let cube = index - 16;
            51 * ((cube / 36) << 16 | (cube / 6 % 6) << 8 | (cube % 6))
        }
        index => (8 + 10 * (index - 232)) * 0x01_0101,
    })
}

/// serde's own arrays stop at 32 elements.
pub fn serialize<S: Serializer>(colours: &[u32; 256], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(colours)
}

pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<[u32; 256], D::Error> {
    Vec::deserialize(from)?.try_into().map_err(|_| D::Error::custom("a palette has 256 colours"))
}
