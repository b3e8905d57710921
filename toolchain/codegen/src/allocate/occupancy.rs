//! Which units are taken at which positions, as a bitmap that answers for all sixteen units at once.

use super::liveness::Segment;
use crate::registers::{UNIT_COUNT, Units};

pub struct Occupancy {
    /// One row for each 64 positions, holding one word for each unit.
    rows: Vec<[u64; UNIT_COUNT]>,
}

/// The rows that a segment touches, each with the mask of its positions there.
fn rows_of(segment: Segment) -> impl Iterator<Item = (usize, u64)> {
    let (first, last) = (segment.start / 64, (segment.end - 1) / 64);
    (first..last + 1).map(move |row| {
        let from_start = if row == first { u64::MAX << (segment.start % 64) } else { u64::MAX };
        let to_end = if row == last { u64::MAX >> (63 - (segment.end - 1) % 64) } else { u64::MAX };
        (row as usize, from_start & to_end)
    })
}

impl Occupancy {
    pub fn new(positions: u32) -> Occupancy {
        Occupancy { rows: vec![[0; UNIT_COUNT]; positions as usize / 64 + 1] }
    }

    /// The units taken anywhere in the segments.
    pub fn taken(&self, segments: &[Segment]) -> Units {
        let mut seen = [0; UNIT_COUNT];
        for &segment in segments {
            for (row, mask) in rows_of(segment) {
                for (seen, word) in seen.iter_mut().zip(&self.rows[row]) {
                    *seen |= word & mask;
                }
            }
        }
        seen.iter().rev().fold(0, |units, &word| units << 1 | Units::from(word != 0))
    }

    pub fn set(&mut self, segment: Segment, units: Units, taken: bool) {
        for (row, mask) in rows_of(segment) {
            let mut rest = units;
            while rest != 0 {
                let word = &mut self.rows[row][rest.trailing_zeros() as usize];
                *word = if taken { *word | mask } else { *word & !mask };
                rest &= rest - 1;
            }
        }
    }
}
