//! The waveforms, as tables that are built when first heard.
//!
//! A tone's table is summed from only those harmonics that fit below the output's Nyquist
//! frequency, so high notes do not alias. Noise is a long loop, so that it needs no state.

use std::f32::consts::{PI, TAU};
use std::sync::{LazyLock, OnceLock};

const TABLE_BITS: u32 = 12;
const TABLE_SIZE: usize = 1 << TABLE_BITS;
const HIGHEST_HZ: f64 = 22_000.0;
/// Harmonic counts that have a table. Neighbours are close, so a rising note loses little at once.
const HARMONICS: [usize; 30] = [
    0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 13, 16, 19, 23, 27, 32, 38, 45, 54, 64, 76, 91, 108, 128, 161,
    203, 256, 322, 406, 512,
];

/// One period, from -1 to 1, with the first value repeated at the end.
pub struct Table(Box<[f32; TABLE_SIZE + 1]>);

static SINE: LazyLock<Table> = LazyLock::new(|| {
    Table(Box::new(std::array::from_fn(|i| (TAU * i as f32 / TABLE_SIZE as f32).sin())))
});

impl Table {
    /// The value at `phase`, where 2^32 is a whole period.
    #[inline]
    pub fn at(&self, phase: u32) -> f32 {
        const STEP: u32 = 1 << (32 - TABLE_BITS);
        let index = (phase / STEP) as usize;
        let (left, right) = (self.0[index], self.0[index + 1]);
        left + (right - left) * ((phase % STEP) as f32 / STEP as f32)
    }
}

/// A periodic waveform. A pulse is the difference of two sawtooths.
#[derive(Clone, Copy)]
pub enum Tone {
    Square,
    Triangle,
    Sawtooth,
    Sine,
}

impl Tone {
    /// The table to play at `hertz`.
    pub fn table(self, hertz: f64) -> &'static Table {
        static TABLES: [[OnceLock<Table>; HARMONICS.len()]; 4] =
            [const { [const { OnceLock::new() }; HARMONICS.len()] }; 4];
        let fit = (HIGHEST_HZ / hertz) as usize;
        let level = HARMONICS.partition_point(|&count| count <= fit) - 1;
        TABLES[self as usize][level].get_or_init(|| self.sum(HARMONICS[level]))
    }

    fn sum(self, harmonics: usize) -> Table {
        let sine = &SINE.0;
        let mut table = Box::new([0.0; TABLE_SIZE + 1]);
        for harmonic in 1..=harmonics {
            let amplitude = self.amplitude(harmonic);
            if amplitude != 0.0 {
                for (i, value) in table.iter_mut().enumerate() {
                    *value += amplitude * sine[i * harmonic % TABLE_SIZE];
                }
            }
        }
        Table(table)
    }

    /// The Fourier series.
    fn amplitude(self, harmonic: usize) -> f32 {
        let angle = PI * harmonic as f32;
        match (self, harmonic % 4) {
            (Self::Square, 1 | 3) => 4.0 / angle,
            (Self::Triangle, 1) => 8.0 / (angle * angle),
            (Self::Triangle, 3) => -8.0 / (angle * angle),
            (Self::Sawtooth, _) => -2.0 / angle,
            (Self::Sine, _) if harmonic == 1 => 1.0,
            _ => 0.0,
        }
    }
}

/// Samples in a loop of noise: over five seconds.
pub const NOISE_LENGTH: usize = 1 << 18;

/// White noise for colour 0, pink for 1, brown for more. All have the same power.
pub fn noise(colour: u8) -> &'static [f32] {
    static LOOPS: [OnceLock<Vec<f32>>; 3] = [const { OnceLock::new() }; 3];
    let colour = usize::from(colour).min(2);
    LOOPS[colour].get_or_init(|| match colour {
        0 => filtered_noise(&[f32::INFINITY]),
        // Low-pass filters two octaves apart add up to a slope of 3 dB an octave.
        1 => filtered_noise(&[15.0, 60.0, 240.0, 960.0, 3840.0, 15_360.0]),
        _ => filtered_noise(&[30.0]),
    })
}

/// White noise through one-pole low-pass filters in parallel, with these corner frequencies.
fn filtered_noise(corners: &[f32]) -> Vec<f32> {
    const LEVEL: f32 = 0.5;
    const SETTLING: usize = 4096;
    let mut random = fastrand::Rng::with_seed(450);
    let mut samples: Vec<f32> = (0..NOISE_LENGTH).map(|_| random.f32() * 2.0 - 1.0).collect();
    let mut filters: Vec<(f32, f32, f32)> = (corners.iter())
        .map(|corner| {
            (
                1.0 - (-TAU * corner / crate::OUTPUT_RATE as f32).exp(),
                (corners[0] / corner).min(1.0).sqrt(),
                0.0,
            )
        })
        .collect();
    let mut filter = |white: f32| -> f32 {
        let outputs = filters.iter_mut().map(|(speed, gain, state)| {
            *state += (white - *state) * *speed;
            *state * *gain
        });
        outputs.sum()
    };
    // The filters start as the loop's end leaves them, so that the seam makes no click.
    for &white in &samples[NOISE_LENGTH - SETTLING..] {
        filter(white);
    }
    samples.iter_mut().for_each(|sample| *sample = filter(*sample));
    let power =
        samples.iter().map(|&sample| f64::from(sample * sample)).sum::<f64>() / NOISE_LENGTH as f64;
    let scale = LEVEL / power.sqrt() as f32;
    samples.iter_mut().for_each(|sample| *sample *= scale);
    samples
}
