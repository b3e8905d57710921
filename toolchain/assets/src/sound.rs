//! Recorded sounds, as the 16-bit samples that the machine's channels play.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};
use sd8516_audio::OUTPUT_RATE;

use crate::asset::Asset;
use crate::wav::Wav;
use crate::{Converter, Result};

const LOWEST_RATE: u32 = 1000;
/// The resampler's filter and buffers grow with the ratio of the rates.
const HIGHEST_SOURCE_RATE: u32 = 768_000;

impl Converter<'_> {
    pub fn sound(&mut self, asset: &Asset) -> Result<()> {
        let file = self.files.bytes(&asset.path)?;
        let wav = Wav::parse(&file).map_err(|problem| asset.error(problem))?;
        if !(LOWEST_RATE..=HIGHEST_SOURCE_RATE).contains(&wav.rate) {
            let limits = format!("from {LOWEST_RATE} to {HIGHEST_SOURCE_RATE}");
            return Err(asset.error(format!("its rate is {}, and not {limits}", wav.rate)));
        }
        let rate = asset.settings.rate.unwrap_or(wav.rate.min(OUTPUT_RATE));
        if !(LOWEST_RATE..=OUTPUT_RATE).contains(&rate) {
            return Err(asset.error(format!("'rate' is from {LOWEST_RATE} to {OUTPUT_RATE}")));
        }
        let ratio = f64::from(rate) / f64::from(wav.rate);
        self.output.check_room((wav.samples().len() as f64 * ratio) as usize * 2)?;

        let mut samples: Vec<_> = wav.samples().collect();
        if rate != wav.rate {
            samples = resample(&samples, ratio).map_err(|problem| asset.error(problem))?;
        }
        let bytes =
            samples.iter().flat_map(|level| ((level * 32768.0).round() as i16).to_le_bytes());
        let (name, count) = (&asset.name, samples.len());
        self.output.constant(&format!("{name}_count"), count)?;
        self.output.constant(&format!("{name}_rate"), rate as usize)?;
        self.output.array("int16_t", &format!("{name}_samples"), bytes.collect())?;
        self.output.record("Sound", name, &format!("{name}_samples, {count}, {rate}"))
    }
}

fn resample(
    samples: &[f32],
    ratio: f64,
) -> std::result::Result<Vec<f32>, Box<dyn std::error::Error>> {
    // Long enough to reach over 64 samples at the lower of the two rates.
    let length = (64.0 / ratio.min(1.0)) as usize;
    let filter = SincInterpolationParameters {
        interpolation: rubato::SincInterpolationType::Linear,
        ..SincInterpolationParameters::new(length, WindowFunction::BlackmanHarris2)
    };
    let chunk = length.max(1024);
    let mut resampler = Async::new_sinc(ratio, 1.0, &filter, chunk, 1, FixedAsync::Input)?;
    let input = InterleavedSlice::new(samples, 1, samples.len())?;
    Ok(resampler.process_all(&input, samples.len(), None)?.take_data())
}
