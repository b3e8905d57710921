//! The window's pixels: the machine's picture at a whole-number scale, and notices over it.

use sd8516_video::{Mode, Picture, font};

const CELL: usize = Mode::CELL as usize;
pub const FEW_LINES: usize = 8;
const NOTICE_COLOUR: u32 = 0xFF_F2_C8;

/// Where the picture lies in the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    left: usize,
    top: usize,
    across: usize,
    down: usize,
}

impl Placement {
    pub fn new(picture: &Picture, (width, height): (usize, usize)) -> Self {
        // Pixels are square, but for the 80-column mode's, which are half as wide as they are high.
        let tallness = if picture.width > 2 * picture.height { 2 } else { 1 };
        let across =
            (width / picture.width.max(1)).min(height / (picture.height * tallness).max(1)).max(1);
        let down = across * tallness;
        let margin = |room: usize, used| room.saturating_sub(used) / 2;
        Self {
            left: margin(width, picture.width * across),
            top: margin(height, picture.height * down),
            across,
            down,
        }
    }

    /// The picture's pixel that is nearest to a point of the window.
    pub fn pixel_at(self, picture: &Picture, (x, y): (f32, f32)) -> (i16, i16) {
        let place = |at: f32, margin, scale: usize, length: usize| {
            ((at as usize).saturating_sub(margin) / scale).min(length.saturating_sub(1)) as i16
        };
        (
            place(x, self.left, self.across, picture.width),
            place(y, self.top, self.down, picture.height),
        )
    }
}

#[derive(Default)]
pub struct Canvas {
    pub pixels: Vec<u32>,
    size: (usize, usize),
    picture: Picture,
    notice: Vec<String>,
}

impl Canvas {
    /// Brings the pixels up to date, and says whether any changed.
    pub fn paint(&mut self, size: (usize, usize), picture: &Picture, notice: Vec<String>) -> bool {
        let same_layout = (size, picture.width, picture.height)
            == (self.size, self.picture.width, self.picture.height);
        if same_layout && notice == self.notice && *picture == self.picture {
            return false;
        }
        if !same_layout || !self.notice.is_empty() {
            self.pixels.clear();
            self.pixels.resize(size.0 * size.1, 0);
        }
        (self.size, self.notice) = (size, notice);
        self.picture.clone_from(picture);
        self.paint_picture();
        self.paint_notice();
        true
    }

    fn paint_picture(&mut self) {
        let Placement { left, top, across, down } = Placement::new(&self.picture, self.size);
        let mut rows = self.pixels.chunks_mut(self.size.0).skip(top);
        let mut scaled = vec![0; self.picture.width * across];
        let shown = scaled.len().min(self.size.0);
        for source in self.picture.pixels.chunks(self.picture.width.max(1)) {
            for (run, &pixel) in scaled.chunks_exact_mut(across).zip(source) {
                run.fill(pixel);
            }
            for row in rows.by_ref().take(down) {
                row[left..][..shown].copy_from_slice(&scaled[..shown]);
            }
        }
    }

    /// A few lines go at the foot of the window, and more in its middle, on a dark panel.
    fn paint_notice(&mut self) {
        let Some(columns) = self.notice.iter().map(|line| line.chars().count()).max() else {
            return;
        };
        const LINE: usize = CELL + 3;
        let (width, height) = ((columns + 2) * CELL, (self.notice.len() + 1) * LINE);
        let scale =
            (self.size.0 / width).min(self.size.1 / height).clamp(1, (self.size.1 / 220).max(1));
        let left = self.size.0.saturating_sub(width * scale) / 2;
        let top = self.size.1.saturating_sub(height * scale)
            / if self.notice.len() <= FEW_LINES { 1 } else { 2 };

        let glyphs = font::glyphs();
        let lines: Vec<Vec<u8>> = (self.notice.iter())
            .map(|line| {
                line.chars().map(|character| font::glyph_of(character).unwrap_or(b'?')).collect()
            })
            .collect();
        let lit = |x: usize, y: usize| {
            let (x, y) = (x.checked_sub(CELL)?, y.checked_sub(CELL - 1)?);
            let glyph = lines.get(y / LINE)?.get(x / CELL)?;
            Some(glyphs[usize::from(*glyph)].get(y % LINE)? << (x % CELL) >= 0x80)
        };
        for (y, row) in
            self.pixels.chunks_mut(self.size.0).skip(top).take(height * scale).enumerate()
        {
            for (x, run) in row[left..].chunks_mut(scale).take(width).enumerate() {
                let lit = lit(x, y / scale) == Some(true);
                run.iter_mut().for_each(|pixel| {
                    *pixel = if lit { NOTICE_COLOUR } else { *pixel >> 3 & 0x1F_1F_1F }
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(width: usize, height: usize) -> Picture {
        Picture { width, height, pixels: (1..).take(width * height).collect() }
    }

    #[test]
    fn each_mode_gets_the_largest_whole_scale_with_its_aspect() {
        for (width, height, left, top, across, down) in [
            (320, 200, 160, 40, 5, 5),
            (640, 200, 320, 140, 2, 4),
            (256, 224, 448, 92, 4, 4),
            (128, 128, 448, 28, 8, 8),
        ] {
            let placement = Placement::new(&numbered(width, height), (1920, 1080));
            assert_eq!(placement, Placement { left, top, across, down });
        }
    }

    #[test]
    fn the_mouse_points_at_the_pixel_that_is_painted_under_it() {
        let (picture, size) = (numbered(320, 200), (700, 450));
        let mut canvas = Canvas::default();
        assert!(canvas.paint(size, &picture, vec![]));
        assert!(!canvas.paint(size, &picture, vec![]));
        for (x, y) in [(30, 25), (31, 26), (333, 217), (669, 424)] {
            let (column, row) =
                Placement::new(&picture, size).pixel_at(&picture, (x as f32, y as f32));
            assert_eq!(
                canvas.pixels[y * 700 + x],
                picture.pixels[row as usize * 320 + column as usize]
            );
        }
        assert_eq!((canvas.pixels[25 * 700 + 29], canvas.pixels[25 * 700 + 30]), (0, 1));
    }

    #[test]
    fn a_window_smaller_than_the_picture_shows_its_corner() {
        let mut canvas = Canvas::default();
        canvas.paint((2, 1), &numbered(640, 200), vec!["Paused".into()]);
        canvas.paint((2, 1), &numbered(640, 200), vec![]);
        assert_eq!(canvas.pixels, [1, 2]);
    }
}
