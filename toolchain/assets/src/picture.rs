//! Reads PNG files, and cuts them into frames.

use std::fmt;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::settings::FileSettings;
use crate::{Error, Files, Result};

const MOST_ACROSS: u32 = 16_384;
/// In all of a program's pictures. At a byte each, more would not fit in the machine.
const MOST_PIXELS: usize = 1 << 24;

/// `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Rgb(pub u32);

impl TryFrom<String> for Rgb {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let digits = text.trim_start_matches('#');
        let number = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6);
        number.map(Self).ok_or("a colour is written \"#ff00ff\"")
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

#[derive(Clone)]
pub(crate) struct Picture {
    pub path: PathBuf,
    pub width: usize,
    pub height: usize,
    /// A colour that counts as transparent.
    pub key: Option<Rgb>,
    /// `0xAARRGGBB`, row by row.
    pixels: Rc<Vec<u32>>,
}

impl Picture {
    pub fn keyed(self, key: Option<Rgb>) -> Self {
        Self { key, ..self }
    }

    /// `None` where it is transparent.
    pub fn colour(&self, x: usize, y: usize) -> Result<Option<Rgb>> {
        let pixel = self.raw(x, y);
        match pixel >> 24 {
            0 => Ok(None),
            255 => Ok(Some(Rgb(pixel & 0xFF_FFFF)).filter(|&rgb| Some(rgb) != self.key)),
            alpha => Err(self.error_at(
                x,
                y,
                format!(
                    "is partly transparent (alpha {alpha} of 255), and the screen cannot blend"
                ),
            )),
        }
    }

    /// Pixels that are equal here have the same [`Picture::colour`].
    #[inline]
    pub fn raw(&self, x: usize, y: usize) -> u32 {
        self.pixels[y * self.width + x]
    }

    pub fn error_at(&self, x: usize, y: usize, problem: impl fmt::Display) -> Error {
        Error::new(&self.path, format!("the pixel at {x}, {y} {problem}"))
    }

    pub fn whole(&self) -> Frame {
        Frame { left: 0, top: 0, width: self.width, height: self.height }
    }

    /// The whole frames that `cut` gives, in reading order.
    pub fn frames(&self, cut: &Cut) -> impl Iterator<Item = Frame> + use<> {
        let Cut { width, height, margin, spacing, .. } = *cut;
        let starts = |whole: usize, size: usize| {
            (margin..(whole + 1).saturating_sub(size)).step_by(size + spacing)
        };
        let lefts = starts(self.width, width);
        starts(self.height, height)
            .flat_map(move |top| lefts.clone().map(move |left| Frame { left, top, width, height }))
    }

    /// As [`Self::frames`], but refuses to leave out part of the picture.
    pub fn exact_frames(&self, cut: &Cut, most: usize) -> Result<Vec<Frame>> {
        let Cut { width, height, margin, spacing, .. } = *cut;
        let fail = |problem: String| Err(Error::new(&self.path, problem));
        if width == 0 || height == 0 {
            return fail(format!("a frame of {width}x{height} is empty"));
        }
        let frames: Vec<_> = self.frames(cut).take(most + 1).collect();
        let size = format!("{}x{}", self.width, self.height);
        let slack = margin.max(spacing);
        match frames.last() {
            None => fail(format!("it is {size}, too small for a frame of {width}x{height}")),
            Some(_) if frames.len() > most => {
                fail(format!("it has more than {most} frames of {width}x{height}"))
            }
            Some(last) => {
                let (x, y) = match (last.left + width + slack, last.top + height + slack) {
                    (right, _) if right < self.width => (right, 0),
                    (_, bottom) if bottom < self.height => (0, bottom),
                    _ => return Ok(frames),
                };
                let problem = format!("is left over when {size} is cut into {width}x{height}");
                Err(self.error_at(x, y, problem))
            }
        }
    }
}

/// How a sheet is divided.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub width: usize,
    pub height: usize,
    /// Pixels round the sheet's edge, and between its frames.
    pub margin: usize,
    pub spacing: usize,
    pub key: Option<Rgb>,
}

impl Cut {
    pub fn plain(width: usize, height: usize) -> Self {
        Self { width, height, margin: 0, spacing: 0, key: None }
    }

    pub fn changed_by(self, settings: &FileSettings) -> Self {
        let [width, height] =
            settings.frame.map_or([self.width, self.height], |size| size.map(usize::from));
        Self {
            width,
            height,
            margin: settings.margin.map_or(self.margin, usize::from),
            spacing: settings.spacing.map_or(self.spacing, usize::from),
            key: settings.transparent.or(self.key),
        }
    }
}

/// A rectangle inside a picture.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Frame {
    /// In reading order.
    pub fn points(self) -> impl Iterator<Item = (usize, usize)> {
        (self.top..self.top + self.height)
            .flat_map(move |y| (self.left..self.left + self.width).map(move |x| (x, y)))
    }
}

/// The same for all paths that lead to one file.
pub(crate) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The pictures that have been read. Maps often share theirs.
#[derive(Default)]
pub(crate) struct Pictures {
    known: FxHashMap<PathBuf, Picture>,
    pixel_count: usize,
}

impl Pictures {
    pub fn read(&mut self, path: &Path, files: &mut Files) -> Result<Picture> {
        let identity = identity(path);
        if let Some(known) = self.known.get(&identity) {
            return Ok(known.clone());
        }
        let picture = self.decode(path, &files.bytes(path)?)?;
        self.known.insert(identity, picture.clone());
        Ok(picture)
    }

    fn decode(&mut self, path: &Path, bytes: &[u8]) -> Result<Picture> {
        let unreadable = |error| Error::new(path, format!("this is not a whole PNG file: {error}"));
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
        let too_large = |limit| Error::new(path, format!("it is {width}x{height}, and {limit}"));
        if width.max(height) > MOST_ACROSS {
            return Err(too_large(format!("a side has at most {MOST_ACROSS} pixels")));
        }
        let (width, height) = (width as usize, height as usize);
        self.pixel_count += width * height;
        if self.pixel_count > MOST_PIXELS {
            return Err(too_large(format!("all pictures have at most {MOST_PIXELS} pixels")));
        }

        let mut reader = decoder.read_info().map_err(unreadable)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let info = reader.next_frame(&mut samples).map_err(unreadable)?;
        if (info.width as usize, info.height as usize) != (width, height) {
            return Err(Error::new(path, "its first frame does not fill the picture"));
        }
        let pixels = samples.chunks_exact(info.color_type.samples()).map(|pixel| {
            u32::from_be_bytes(match *pixel {
                [red, green, blue, alpha] => [alpha, red, green, blue],
                _ => [pixel[1], pixel[0], pixel[0], pixel[0]],
            })
        });
        Ok(Picture {
            path: path.into(),
            width,
            height,
            key: None,
            pixels: Rc::new(pixels.collect()),
        })
    }
}
