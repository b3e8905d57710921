//! Fonts: a sheet of glyphs in one colour, kept as a bit for each pixel.

use crate::asset::Asset;
use crate::picture::{Cut, Frame, Picture, Rgb};
use crate::{Converter, Result};

const CHARACTERS: usize = 256;
/// Widths are kept in a byte, with a pixel of space added.
const MOST_ACROSS: usize = 254;

impl Converter<'_> {
    pub fn font(&mut self, asset: &Asset) -> Result<()> {
        let cut = Cut::plain(8, 8).changed_by(&asset.settings);
        let Cut { width, height, .. } = cut;
        if width.max(height) > MOST_ACROSS {
            return Err(asset.error(format!("a glyph's side has at most {MOST_ACROSS} pixels")));
        }
        let picture = self.picture(&asset.path)?.keyed(cut.key);
        let frames = picture.exact_frames(&cut, CHARACTERS)?;
        let usual_first = if frames.len() == CHARACTERS { 0 } else { b' ' };
        let first = asset.settings.first.unwrap_or(usual_first);
        if usize::from(first) + frames.len() > CHARACTERS {
            let count = frames.len();
            return Err(asset.error(format!("{count} glyphs from {first} pass character 255")));
        }

        let mut inks = Inks::of(&picture, &frames)?;
        let (mut glyphs, mut advances) = (Vec::new(), Vec::new());
        for frame in &frames {
            let (stride, mut used) = (width.div_ceil(8), 0);
            let mut glyph = vec![0; stride * height];
            for (x, y) in frame.points() {
                if inks.is_inked(x, y)? {
                    let (column, row) = (x - frame.left, y - frame.top);
                    glyph[row * stride + column / 8] |= 0x80 >> (column % 8);
                    used = used.max(column + 1);
                }
            }
            glyphs.extend(glyph);
            advances.push(if used == 0 { width.div_ceil(2) } else { used + 1 } as u8);
        }

        let name = &asset.name;
        self.output.array("uint8_t", &format!("{name}_glyphs"), glyphs)?;
        let advances = match asset.settings.proportional {
            Some(true) => self.output.shared_array("uint8_t", advances)?,
            _ => "0".to_owned(),
        };
        let count = frames.len();
        let fields = format!("{width}, {height}, {first}, {count}, {name}_glyphs, {advances}");
        self.output.record("Font", name, &fields)
    }
}

/// Tells a font's ink from its paper.
struct Inks<'a> {
    picture: &'a Picture,
    paper: Option<Rgb>,
    ink: Option<Rgb>,
}

impl<'a> Inks<'a> {
    /// The paper is what is transparent, or if nothing is, the colour of the first pixel.
    fn of(picture: &'a Picture, frames: &[Frame]) -> Result<Self> {
        let mut colours =
            frames.iter().flat_map(|frame| frame.points()).map(|(x, y)| picture.colour(x, y));
        let first = colours.next().transpose()?.flatten();
        let has_holes = colours.any(|colour| matches!(colour, Ok(None)));
        Ok(Self { picture, paper: first.filter(|_| !has_holes), ink: None })
    }

    fn is_inked(&mut self, x: usize, y: usize) -> Result<bool> {
        let Some(rgb) = self.picture.colour(x, y)?.filter(|&rgb| Some(rgb) != self.paper) else {
            return Ok(false);
        };
        let ink = *self.ink.get_or_insert(rgb);
        if rgb != ink {
            let problem = format!("is {rgb}, but a font has one colour, and this one's is {ink}");
            return Err(self.picture.error_at(x, y, problem));
        }
        Ok(true)
    }
}
