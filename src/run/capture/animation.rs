//! `--gif`. Each frame stores only the rows that changed, and in those only the pixels if that is smaller.

use std::io::{BufWriter, Seek, SeekFrom, Write};

use anyhow::Result;
use rustc_hash::FxHashMap;
use sd8516_video::Picture;

/// GIF counts hundredths of a second, and viewers slow anything under two right down.
const DELAY: u16 = 2;
/// Where the file's header has the width and height.
const SIZE_OFFSET: u64 = 6;
/// For the rare frame with over 256 colours: 1 is the most exact, 30 the quickest.
const QUANTISING_SPEED: i32 = 10;
/// No picture has this pixel.
const UNCHANGED: u32 = u32::MAX;

pub struct Animation<W: Write + Seek> {
    encoder: gif::Encoder<BufWriter<W>>,
    /// What the frames so far add up to. It grows to hold the largest mode.
    canvas: Picture,
}

impl<W: Write + Seek> Animation<W> {
    pub fn new(file: W) -> Result<Self> {
        let mut encoder = gif::Encoder::new(BufWriter::new(file), 0, 0, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, canvas: Picture::default() })
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        let (width, height) =
            (picture.width.max(self.canvas.width), picture.height.max(self.canvas.height));
        let mut pixels = vec![0; width * height];
        for (row, source) in pixels.chunks_mut(width).zip(picture.pixels.chunks(picture.width)) {
            row[..source.len()].copy_from_slice(source);
        }
        if (width, height) != (self.canvas.width, self.canvas.height) {
            self.canvas.pixels = vec![UNCHANGED; pixels.len()];
        }
        let row =
            |y: usize| (&pixels[y * width..][..width], &self.canvas.pixels[y * width..][..width]);
        let changed = |&y: &usize| row(y).0 != row(y).1;
        let rows =
            (0..height).find(changed).unwrap_or(0)..(0..height).rfind(changed).unwrap_or(0) + 1;
        let span = rows.start * width..rows.end * width;
        let (new, old) = (&pixels[span.clone()], &self.canvas.pixels[span]);
        let frame = patch(new, old).unwrap_or_else(|| {
            let part = Picture { width, height: rows.len(), pixels: new.into() };
            gif::Frame::from_rgb_speed(
                width as u16,
                rows.len() as u16,
                &part.to_rgb(),
                QUANTISING_SPEED,
            )
        });
        let (across, down) = (width as u16, rows.len() as u16);
        let (top, dispose) = (rows.start as u16, gif::DisposalMethod::Keep);
        self.encoder.write_frame(&gif::Frame {
            top,
            width: across,
            height: down,
            delay: DELAY,
            dispose,
            ..frame
        })?;
        self.canvas = Picture { width, height, pixels };
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let mut file = self.encoder.into_inner()?;
        file.seek(SeekFrom::Start(SIZE_OFFSET))?;
        for length in [self.canvas.width, self.canvas.height] {
            file.write_all(&(length as u16).to_le_bytes())?;
        }
        Ok(file.flush()?)
    }
}

/// Pixels that turn `old` into `new`, unless they need too many colours.
fn patch(new: &[u32], old: &[u32]) -> Option<gif::Frame<'static>> {
    let changes: Vec<_> =
        new.iter().zip(old).map(|(&new, &old)| if new == old { UNCHANGED } else { new }).collect();
    // What a frame costs to store goes by its runs of one colour.
    let runs = |pixels: &[u32]| pixels.chunk_by(u32::eq).count();
    (runs(&changes) < runs(new)).then(|| indexed(&changes)).flatten().or_else(|| indexed(new))
}

/// The gif crate's own way looks up every pixel twice, where once for each run will do.
fn indexed(pixels: &[u32]) -> Option<gif::Frame<'static>> {
    let (mut indexes, mut palette) = (FxHashMap::default(), Vec::new());
    let mut buffer = Vec::with_capacity(pixels.len());
    for run in pixels.chunk_by(u32::eq) {
        let next = indexes.len();
        let index = *indexes.entry(run[0]).or_insert_with(|| {
            palette.extend(&run[0].to_be_bytes()[1..]);
            next
        });
        buffer.resize(buffer.len() + run.len(), u8::try_from(index).ok()?);
    }
    let transparent = indexes.get(&UNCHANGED).map(|&index| index as u8);
    Some(gif::Frame {
        buffer: buffer.into(),
        palette: Some(palette),
        transparent,
        ..gif::Frame::default()
    })
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    #[test]
    fn the_frames_add_up_to_each_picture_and_a_small_change_is_small() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut noise =
            |count| -> Vec<u32> { (0..count).map(|_| random.u32(..256) * 0x01_0001).collect() };
        let mut pictures = vec![noise(64 * 64); 3];
        (pictures[1][70], pictures[1][4000]) = (0, 0x01_0001);
        pictures.push([noise(2048), pictures[2][2048..].into()].concat());
        let mut file = Cursor::new(Vec::new());
        let mut animation = Animation::new(&mut file).unwrap();
        for pixels in pictures.clone() {
            animation.add(&Picture { width: 64, height: 64, pixels }).unwrap();
        }
        animation.finish().unwrap();
        assert!(file.get_ref().len() < 12_000, "{}", file.get_ref().len());

        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut frames = options.read_info(&file.get_ref()[..]).unwrap().into_iter();
        let mut shown = vec![0; 64 * 64];
        for picture in pictures {
            let frame = frames.next().unwrap().unwrap();
            let pixels = shown[usize::from(frame.top) * 64..]
                .iter_mut()
                .zip(frame.buffer.as_chunks::<4>().0);
            for (pixel, &colour) in pixels.filter(|(_, colour)| matches!(colour, [.., 0xFF])) {
                *pixel = u32::from_be_bytes(colour) >> 8;
            }
            assert!(shown == picture);
        }
    }
}
