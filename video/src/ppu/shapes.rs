//! Lines, rectangles and circles.

use std::ops::Range;

use super::{Canvas, Outcome};

type Point = (i32, i32);

impl Canvas<'_> {
    /// Includes both ends. Each point is the one nearest the true line, whichever end is first.
    pub fn line(&mut self, from: Point, to: Point, colour: u8) -> Outcome {
        let steps = (to.0 - from.0).abs().max((to.1 - from.1).abs());
        let first = i32::from(self.progress);
        let mut x = Stepper::new(from.0, to.0, steps, first);
        let mut y = Stepper::new(from.1, to.1, steps, first);
        for step in first..=steps {
            self.begin_step(step as u16)?;
            self.point(x.advance(), y.advance(), colour);
        }
        Ok(())
    }

    pub fn rectangle(&mut self, columns: Range<i32>, rows: Range<i32>, colour: u8) -> Outcome {
        let Some(columns) = self.clip(columns) else { return Ok(()) };
        self.each_row(rows, |canvas, y| canvas.fill(&columns, y, colour))
    }

    pub fn outline(&mut self, columns: Range<i32>, rows: Range<i32>, colour: u8) -> Outcome {
        self.each_row(rows.clone(), |canvas, y| {
            let is_edge = y == rows.start || y == rows.end - 1;
            let hole = if is_edge { 0..0 } else { columns.start + 1..columns.end - 1 };
            canvas.fill_around(columns.clone(), hole, y, colour);
        })
    }

    pub fn disc(&mut self, centre: Point, radius: i32, colour: u8) -> Outcome {
        self.each_row(centre.1 - radius..centre.1 + radius + 1, |canvas, y| {
            let reach = reach(radius, y - centre.1);
            canvas.fill_visible(centre.0 - reach..centre.0 + reach + 1, y, colour);
        })
    }

    /// The pixels of the disc that have a neighbour outside it.
    pub fn circle(&mut self, centre: Point, radius: i32, colour: u8) -> Outcome {
        self.each_row(centre.1 - radius..centre.1 + radius + 1, |canvas, y| {
            let outer = reach(radius, y - centre.1);
            let inner = reach(radius, (y - centre.1).abs() + 1).min(outer - 1);
            let around = |reach| centre.0 - reach..centre.0 + reach + 1;
            canvas.fill_around(around(outer), around(inner), y, colour);
        })
    }

    fn fill_visible(&mut self, columns: Range<i32>, y: i32, colour: u8) {
        if let Some(columns) = self.clip(columns) {
            self.fill(&columns, y, colour);
        }
    }

    fn fill_around(&mut self, columns: Range<i32>, hole: Range<i32>, y: i32, colour: u8) {
        if hole.is_empty() {
            self.fill_visible(columns, y, colour);
        } else {
            self.fill_visible(columns.start..hole.start, y, colour);
            self.fill_visible(hole.end..columns.end, y, colour);
        }
    }
}

/// The greatest x with x² + y² < (radius + ½)², or -1.
fn reach(radius: i32, y: i32) -> i32 {
    (radius * (radius + 1) - y * y).checked_isqrt().unwrap_or(-1)
}

/// One coordinate of a line's points, rounded half up without a division for each.
struct Stepper {
    value: i32,
    remainder: i32,
    change: i32,
    divisor: i32,
}

impl Stepper {
    fn new(from: i32, to: i32, steps: i32, first: i32) -> Stepper {
        let (change, divisor) = (2 * (to - from), 2 * steps.max(1));
        if first == 0 {
            return Stepper { value: from, remainder: steps, change, divisor };
        }
        let travelled = i64::from(change) * i64::from(first) + i64::from(steps);
        let value = from + travelled.div_euclid(divisor.into()) as i32;
        Stepper { value, remainder: travelled.rem_euclid(divisor.into()) as i32, change, divisor }
    }

    fn advance(&mut self) -> i32 {
        let value = self.value;
        self.remainder += self.change;
        let carry = i32::from(self.remainder >= self.divisor) - i32::from(self.remainder < 0);
        self.value += carry;
        self.remainder -= carry * self.divisor;
        value
    }
}
