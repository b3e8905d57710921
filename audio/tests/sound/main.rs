//! Listens to the sound hardware. Addresses are written out, as a guest program has them.

mod music;
mod samples;
mod voices;

use std::f64::consts::TAU;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use sd8516_audio::{Sound, Ticks};

const MS: Ticks = 25_152;
const RATE: f64 = 48_000.0;
/// A voice's peak at full volume.
const PEAK: f64 = 6400.0;

struct Rig {
    sound: Sound,
    memory: Vec<u8>,
    now: Ticks,
}

impl Rig {
    fn unheard() -> Self {
        let mut memory = vec![0; 0x4_0000];
        Self { sound: Sound::new(&mut memory), memory, now: 0 }
    }

    fn new() -> Self {
        let mut rig = Self::unheard();
        rig.sound.start_rendering();
        rig
    }

    fn store(&mut self, address: usize, bytes: &[u8]) {
        self.memory[address..][..bytes.len()].copy_from_slice(bytes);
        self.sound.written(self.now, address..address + bytes.len(), &mut self.memory);
    }

    fn listen(&mut self, time: Ticks) -> Vec<i16> {
        self.now += time;
        self.sound.advance(self.now, &mut self.memory);
        let mut samples = Vec::new();
        self.sound.take_samples(&mut samples);
        samples
    }

    fn hash(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((&self.sound, &self.memory))
    }
}

/// The amplitude of the sine wave of `hertz` in `samples`, under a Hann window.
fn amplitude(samples: &[i16], hertz: f64) -> f64 {
    let count = samples.len() as f64;
    let (mut real, mut imaginary) = (0.0, 0.0);
    for (n, &sample) in samples.iter().enumerate() {
        let weighted = f64::from(sample) * (1.0 - (TAU * n as f64 / count).cos());
        let (sin, cos) = (TAU * hertz * n as f64 / RATE).sin_cos();
        (real, imaginary) = (real + weighted * cos, imaginary + weighted * sin);
    }
    2.0 * real.hypot(imaginary) / count
}

fn peak(samples: &[i16]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).abs()).fold(0.0, f64::max)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[test]
fn state_is_the_same_whether_or_not_anyone_listens() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut heard, mut unheard) = (Rig::new(), Rig::unheard());
    for rig in [&mut heard, &mut unheard] {
        let tune = b"T900 L16 CDE {C>C}; @6 [C R]3";
        rig.memory[..tune.len()].copy_from_slice(tune);
    }
    for _ in 0..3000 {
        let address = random.usize(0x1_EF80..0x1_EFFF);
        let bytes = [0; 2].map(|_| if random.bool() { random.u8(..) } else { random.u8(..4) });
        let wait = random.u64(..3 * MS);
        heard.listen(wait / 2);
        heard.listen(wait - wait / 2);
        unheard.listen(wait);
        heard.store(address, &bytes);
        unheard.store(address, &bytes);
    }
    assert_eq!(heard.hash(), unheard.hash());
    assert!(unheard.listen(MS).is_empty());
}
