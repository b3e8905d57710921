//! Pictures and sprite sheets.

use crate::asset::Asset;
use crate::picture::Cut;
use crate::{Converter, Result};

/// Frames are counted in an `int`.
const MOST_FRAMES: usize = i16::MAX as usize;

impl Converter<'_> {
    /// `as_tileset` is how a map cuts this picture, if one does.
    pub fn image(&mut self, asset: &Asset, as_tileset: Option<Cut>) -> Result<()> {
        let picture = self.picture(&asset.path)?;
        let whole = Cut::plain(picture.width, picture.height);
        let cut = as_tileset.unwrap_or(whole).changed_by(&asset.settings);
        let picture = picture.keyed(cut.key);
        // Tiled ignores what is left over at a tileset's edges.
        let frames = match as_tileset.filter(|_| asset.settings.frame.is_none()) {
            Some(_) => picture.frames(&cut).take(MOST_FRAMES).collect(),
            None => picture.exact_frames(&cut, MOST_FRAMES)?,
        };
        let is_packed = match asset.settings.bits {
            None | Some(8) => false,
            Some(4) => true,
            Some(bits) => return Err(asset.error(format!("'bits' is 4 or 8, not {bits}"))),
        };

        let most = if is_packed { 15 } else { 255 };
        let mut flags = vec![if is_packed { "DRAW_4_BIT" } else { "0" }];
        let is_solid = |(x, y)| matches!(picture.colour(x, y), Ok(Some(_)));
        let mut pixels = match self.palette.pixels(&picture, &frames, most, false) {
            // A picture with no holes can use colour 0 too.
            Err(_) if frames.iter().all(|frame| frame.points().all(is_solid)) => {
                flags.push("DRAW_OPAQUE");
                self.palette.pixels(&picture, &frames, most, true)?
            }
            pixels => pixels?,
        };
        if is_packed {
            let pairs = pixels.chunks(cut.width).flat_map(|row| row.chunks(2));
            pixels = pairs.map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 4).collect();
        }

        let (name, Cut { width, height, .. }) = (&asset.name, cut);
        for (part, value) in [("width", width), ("height", height), ("frames", frames.len())] {
            self.output.constant(&format!("{name}_{part}"), value)?;
        }
        self.output.array("uint8_t", &format!("{name}_pixels"), pixels)?;
        let flags = flags.join(" | ");
        self.output.record("Image", name, &format!("{width}, {height}, {name}_pixels, 0, {flags}"))
    }
}
