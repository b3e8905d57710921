//! The one palette that all of a program's pictures share.

use std::path::PathBuf;

use rustc_hash::FxHashMap;
use sd8516_map::NAMED_COLOURS;

use crate::Result;
use crate::output::Output;
use crate::picture::{Frame, Picture, Rgb};

const MOST_COLOURS: usize = 256;
/// As many as text and the 16-colour modes show.
const FEW_COLOURS: usize = 16;

/// Most pixels are looked up in a table of this many bits.
const RECENT_BITS: u32 = 10;

pub(crate) struct Palette {
    colours: Vec<Rgb>,
    /// The colours that pictures use. None is 0, which means transparent.
    numbers: FxHashMap<Rgb, u8>,
    source: Source,
}

enum Source {
    /// It gains colours as pictures ask for them, up to this size.
    Automatic(usize),
    File(PathBuf),
}

impl Palette {
    pub fn automatic(size: usize) -> Self {
        let colours = NAMED_COLOURS.map(Rgb).into();
        Self { colours, numbers: FxHashMap::default(), source: Source::Automatic(size) }
    }

    /// A colour for each swatch, or if there are too many for that, for each different colour.
    pub fn from_picture(picture: &Picture) -> Result<Self> {
        let side = swatch_side(picture)?;
        let by_place = (picture.width / side) * (picture.height / side) <= MOST_COLOURS;
        let source = Source::File(picture.path.clone());
        let mut palette = Self { colours: Vec::new(), numbers: FxHashMap::default(), source };
        for (x, y) in picture.whole().points().filter(|(x, y)| x % side == 0 && y % side == 0) {
            let (colour, number) = (picture.colour(x, y)?, palette.colours.len());
            let is_new = |rgb| !palette.numbers.contains_key(&rgb) && palette.colours[0] != rgb;
            if !by_place && number > 0 && !colour.is_some_and(is_new) {
                continue;
            }
            let number = u8::try_from(number).map_err(|_| {
                picture.error_at(x, y, format!("is one colour more than {MOST_COLOURS}"))
            })?;
            palette.colours.push(colour.unwrap_or(Rgb(0)));
            if let Some(rgb) = colour.filter(|_| number > 0) {
                palette.numbers.entry(rgb).or_insert(number);
            }
        }
        Ok(palette)
    }

    /// A byte for each pixel of `frames`, none above `most`. `zero_is_drawn` frees 0 from meaning transparent.
    pub fn pixels(
        &mut self,
        picture: &Picture,
        frames: &[Frame],
        most: u8,
        zero_is_drawn: bool,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // Recent pixels and their numbers, by a hash. It starts full of transparent black, which is 0.
        let mut recent = [(0, 0); 1 << RECENT_BITS];
        for frame in frames {
            frame.points().try_for_each(|(x, y)| {
                let raw = picture.raw(x, y);
                let known =
                    &mut recent[(raw.wrapping_mul(0x9E37_79B1) >> (32 - RECENT_BITS)) as usize];
                if known.0 != raw {
                    let number = match picture.colour(x, y)? {
                        Some(rgb) if !(zero_is_drawn && rgb == self.colours[0]) => {
                            self.number(rgb, most).map_err(|problem| {
                                picture.error_at(x, y, format!("is {rgb}, {problem}"))
                            })?
                        }
                        _ => 0,
                    };
                    *known = (raw, number);
                }
                bytes.push(known.1);
                Ok(())
            })?;
        }
        Ok(bytes)
    }

    fn number(&mut self, rgb: Rgb, most: u8) -> std::result::Result<u8, String> {
        let number = match self.numbers.get(&rgb) {
            Some(&number) => number,
            None => {
                let number = self.add(rgb)?;
                self.numbers.insert(rgb, number);
                number
            }
        };
        if number > most {
            return Err(format!("which is colour {number}, but 4 bits hold only 1 to {most}"));
        }
        Ok(number)
    }

    fn add(&mut self, rgb: Rgb) -> std::result::Result<u8, String> {
        let is_full = self.colours.len() == MOST_COLOURS;
        let is_background = rgb == self.colours[0];
        let is_unused = |number: &usize| !self.numbers.values().any(|&n| usize::from(n) == *number);
        let named = (1..FEW_COLOURS).find(|&number| self.colours.get(number) == Some(&rgb));
        let number = match &self.source {
            Source::Automatic(_) if let Some(named) = named => named,
            // A 16-colour mode drops the high bits of this copy, and so draws colour 0.
            Source::Automatic(FEW_COLOURS) if is_background => FEW_COLOURS,
            Source::File(_) if is_background && !is_full => self.colours.len().max(FEW_COLOURS),
            Source::Automatic(FEW_COLOURS) => (1..FEW_COLOURS)
                .find(is_unused)
                .ok_or("and the pictures already use all 16 colours")?,
            Source::Automatic(_) if !is_full => self.colours.len(),
            Source::Automatic(_) => {
                return Err("and the pictures already use 240 colours of their own; \
                            use fewer, or up to 256 with a palette.png"
                    .into());
            }
            Source::File(path) if is_background => {
                let path = path.display();
                return Err(format!("which in {path} is only colour 0, and that is transparent"));
            }
            Source::File(path) => {
                let nearest = self.nearest(rgb);
                return Err(format!(
                    "which is not in {}; the nearest is {nearest}",
                    path.display()
                ));
            }
        };
        let skipped = NAMED_COLOURS.iter().skip(self.colours.len());
        self.colours.extend(skipped.copied().map(Rgb));
        self.colours.resize(self.colours.len().max(number + 1), rgb);
        self.colours[number] = rgb;
        Ok(number as u8)
    }

    fn nearest(&self, rgb: Rgb) -> Rgb {
        let distance = |other: &&Rgb| -> u32 {
            let channels = rgb.0.to_le_bytes().into_iter().zip(other.0.to_le_bytes());
            channels.map(|(one, other)| u32::from(one.abs_diff(other)).pow(2)).sum()
        };
        *self.colours.iter().min_by_key(distance).unwrap_or(&rgb)
    }

    pub fn write(&self, output: &mut Output) {
        if self.numbers.is_empty() && matches!(self.source, Source::Automatic(_)) {
            return;
        }
        let colours: Vec<_> = self.colours.iter().map(|rgb| rgb.0).collect();
        output.palette(&colours);
        let is_high = |(&rgb, &number): (&Rgb, &u8)| {
            let low = usize::from(number) % FEW_COLOURS;
            self.colours[low] != rgb
        };
        if matches!(self.source, Source::Automatic(_)) && self.numbers.iter().any(is_high) {
            output.forbid_16_colour_modes();
        }
    }
}

/// The side of the largest equal squares, each of one colour, that make up the picture.
fn swatch_side(picture: &Picture) -> Result<usize> {
    let mut side = common_divisor(picture.width, picture.height);
    for (x, y) in picture.whole().points() {
        let colour = picture.colour(x, y)?;
        if x > 0 && colour != picture.colour(x - 1, y)? {
            side = common_divisor(side, x);
        }
        if y > 0 && colour != picture.colour(x, y - 1)? {
            side = common_divisor(side, y);
        }
    }
    Ok(side)
}

fn common_divisor(one: usize, other: usize) -> usize {
    if other == 0 { one } else { common_divisor(other, one % other) }
}
