//! `--gif`. Each frame stores only the rows that changed.

use std::io::{BufWriter, Seek, SeekFrom, Write};

use anyhow::Result;
use sd8516_video::Picture;

/// GIF counts hundredths of a second, and viewers slow anything under two right down.
const DELAY: u16 = 2;
/// Where the file's header has the width and height.
const SIZE_OFFSET: u64 = 6;
/// For the rare frame with over 256 colours: 1 is the most exact, 30 the quickest.
const QUANTISING_SPEED: i32 = 10;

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
        let changed = |&row: &usize| {
            let span = row * width..(row + 1) * width;
            width != self.canvas.width
                || self.canvas.pixels.get(span.clone()) != Some(&pixels[span])
        };
        let top = (0..height).find(changed).unwrap_or(0);
        let rows = (0..height).rfind(changed).unwrap_or(0) + 1 - top;
        let patch =
            Picture { width, height: rows, pixels: pixels[top * width..][..rows * width].to_vec() };
        let frame = gif::Frame::from_rgb_speed(
            width as u16,
            rows as u16,
            &patch.to_rgb(),
            QUANTISING_SPEED,
        );
        self.encoder.write_frame(&gif::Frame { top: top as u16, delay: DELAY, ..frame })?;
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
