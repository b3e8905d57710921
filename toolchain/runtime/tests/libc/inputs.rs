//! Seeded operands that lean toward where arithmetic goes wrong.

use fastrand::Rng;

use crate::guest::Scalar;

/// The cases for each operation. `SD8516_SEEDS` in the environment multiplies them, for a long run.
pub fn cases(usual: usize) -> usize {
    usual * std::env::var("SD8516_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

/// Random bits, or long runs of ones and zeros, which cause carries and ties.
pub fn pattern(rng: &mut Rng) -> u64 {
    let mut run = || u64::MAX >> rng.u32(..64);
    let runs = run() ^ run() ^ run();
    match rng.u8(..4) {
        0 => runs,
        1 => rng.u64(..) << rng.u32(..64),
        2 => rng.u64(..) >> rng.u32(..64),
        _ => rng.u64(..),
    }
}

pub fn integers(count: usize) -> Vec<[u64; 3]> {
    let mut rng = Rng::with_seed(1);
    let mut next = || if rng.bool() { pattern(&mut rng) } else { !pattern(&mut rng) };
    (0..cases(count)).map(|_| [next(), next(), next()]).collect()
}

pub trait Float: Scalar + PartialOrd {
    const FRACTION_BITS: u32;
    const EXPONENT_BITS: u32;
    const SIGN: u64 = 1 << (Self::FRACTION_BITS + Self::EXPONENT_BITS);
    fn with_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
    fn narrow(value: f64) -> Self;
    fn widen(self) -> f64;

    /// How many numbers apart two are. All NaNs are equal; the two zeros are not.
    fn distance(self, other: Self) -> u64 {
        match (self.widen().is_nan(), other.widen().is_nan()) {
            (true, true) => 0,
            (false, false) => self.bits().abs_diff(other.bits()),
            _ => u64::MAX,
        }
    }
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Float for $float {
            const FRACTION_BITS: u32 = Self::MANTISSA_DIGITS - 1;
            const EXPONENT_BITS: u32 = size_of::<Self>() as u32 * 8 - Self::MANTISSA_DIGITS;
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
            fn narrow(value: f64) -> Self {
                value as _
            }
            fn widen(self) -> f64 {
                self.into()
            }
        }
    )*};
}
floats!(f32, f64);

/// Every pair of notable numbers, then triples whose exponents are often close or add up to an extreme.
pub fn floats<F: Float>(count: usize) -> Vec<[F; 3]> {
    let top = (1_i64 << F::EXPONENT_BITS) - 1;
    let (bias, hidden) = (top / 2, 1 << F::FRACTION_BITS);
    let infinity = top as u64 * hidden;
    let notable = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0]
        .map(|value| F::narrow(value).bits())
        .into_iter()
        .chain([0, 1, hidden - 1, hidden, infinity - 1, infinity, infinity + 1, F::SIGN - 1])
        .flat_map(|bits| [F::with_bits(bits), F::with_bits(bits | F::SIGN)]);
    let mut triples: Vec<[F; 3]> = notable
        .clone()
        .flat_map(|a| notable.clone().zip(notable.clone().rev()).map(move |(b, c)| [a, b, c]))
        .collect();

    let mut rng = Rng::with_seed(2);
    let digits = i64::from(F::FRACTION_BITS) + 6;
    for _ in 0..cases(count) {
        let centres = [0, top, bias, bias, bias, rng.i64(0..=top), rng.i64(0..=top)];
        let first = rng.choice(centres).unwrap() + rng.i64(-digits..=digits);
        let centres =
            [first, first, first, bias - first, bias + first, top + bias - first, first - bias];
        let spread = if rng.bool() { 1 } else { digits };
        let second = rng.choice(centres).unwrap() + rng.i64(-spread..=spread);
        let third = first + second - bias + rng.i64(-spread..=spread);
        let shared = pattern(&mut rng);
        triples.push([first, second, third].map(|exponent| {
            let fraction =
                if rng.u8(..4) == 0 { shared ^ pattern(&mut rng) >> 40 } else { pattern(&mut rng) };
            let sign = if rng.bool() { F::SIGN } else { 0 };
            F::with_bits(sign | (exponent.clamp(0, top) as u64 * hidden) | (fraction % hidden))
        }));
    }
    triples
}
