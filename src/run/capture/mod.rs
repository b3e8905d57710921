//! The files that a run leaves behind.

mod animation;
mod draft;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use sd8516_audio::OUTPUT_RATE;
use sd8516_driver::same_file;
use sd8516_video::Picture;

use super::Options;
use super::input::{Event, script};
use super::state_file::SavedState;
use animation::Animation;
pub use draft::Draft;

/// A WAV file counts its bytes in 32 bits.
const MOST_SAMPLES: u32 = OUTPUT_RATE * 12 * 3600;

/// A file, and what is writing it.
struct Capture<W> {
    draft: Draft,
    writer: W,
}

impl<W> Capture<W> {
    fn open(path: &Option<PathBuf>, start: impl FnOnce(File) -> Result<W>) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let (draft, file) = Draft::create(path)?;
        let writer = draft.explain(start(file))?;
        Ok(Some(Self { draft, writer }))
    }
}

fn add_to<W>(
    capture: &mut Option<Capture<W>>,
    add: impl FnOnce(&mut W) -> Result<()>,
) -> Result<()> {
    capture.as_mut().map_or(Ok(()), |Capture { draft, writer }| draft.explain(add(writer)))
}

fn complete<W>(capture: Option<Capture<W>>, finish: impl FnOnce(W) -> Result<()>) -> Result<()> {
    let Some(Capture { draft, writer }) = capture else { return Ok(()) };
    draft.explain(finish(writer))?;
    draft.commit()
}

#[derive(Default)]
pub struct Captures {
    screenshot: Option<Capture<File>>,
    stats: Option<Capture<File>>,
    wav: Option<Capture<hound::WavWriter<BufWriter<File>>>>,
    gif: Option<Capture<Animation<File>>>,
    record: Option<Capture<File>>,
    state: Option<Capture<File>>,
}

impl Captures {
    /// A bad path is found now, rather than after the run.
    pub fn create(options: &Options, sources: &[PathBuf]) -> Result<Self> {
        check_outputs(options, sources, std::iter::empty())?;
        let Options { screenshot, stats, wav, gif, record, save_state, .. } = options;
        let sample_format = hound::SampleFormat::Int;
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: OUTPUT_RATE,
            bits_per_sample: 16,
            sample_format,
        };
        Ok(Self {
            screenshot: Capture::open(screenshot, Ok)?,
            stats: Capture::open(stats, Ok)?,
            wav: Capture::open(wav, |file| {
                Ok(hound::WavWriter::new(BufWriter::with_capacity(1 << 16, file), format)?)
            })?,
            gif: Capture::open(gif, Animation::new)?,
            record: Capture::open(record, Ok)?,
            state: Capture::open(save_state, Ok)?,
        })
    }

    pub fn add_frame(&mut self, picture: &Picture, samples: &[i16]) -> Result<()> {
        add_to(&mut self.gif, |animation| animation.add(picture))?;
        add_to(&mut self.wav, |wav| {
            ensure!(wav.len() < MOST_SAMPLES, "a WAV file holds at most 12 hours");
            let mut block = wav.get_i16_writer(samples.len() as u32);
            samples.iter().for_each(|&sample| block.write_sample(sample));
            Ok(block.flush()?)
        })
    }

    /// Completes every file, even if one of them fails.
    pub fn finish(
        self,
        picture: &Picture,
        events: impl Iterator<Item = (u64, Event)>,
        state: Option<&SavedState>,
        stats: impl FnOnce() -> serde_json::Value,
    ) -> Result<()> {
        let results = [
            complete(self.record, |mut file| Ok(file.write_all(script::text(events).as_bytes())?)),
            state.map_or(Ok(()), |state| {
                complete(self.state, |mut file| Ok(file.write_all(&state.to_bytes()?)?))
            }),
            complete(self.stats, |mut file| {
                Ok(file.write_all(format!("{:#}\n", stats()).as_bytes())?)
            }),
            complete(self.screenshot, |file| write_png(file, picture)),
            complete(self.wav, |wav| Ok(wav.finalize()?)),
            complete(self.gif, Animation::finish),
        ];
        results.into_iter().collect()
    }
}

/// Refuses any output of `options`, or among `more`, that cannot be written or would replace something that is needed.
pub fn check_outputs<'a>(
    options: &'a Options,
    sources: &[PathBuf],
    more: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Options { screenshot, stats, wav, gif, record, save_state, load_state, .. } = options;
    let mut inputs: Vec<_> = sources.iter().chain(&options.input).collect();
    // A run may carry a state on, but nothing else may replace it.
    draft::check_targets(save_state.iter(), &inputs)?;
    let is_carried_on = save_state.iter().zip(load_state).any(|(new, old)| same_file(new, old));
    inputs.extend(load_state);
    let outputs = [screenshot, stats, wav, gif, record].into_iter().flatten().chain(more);
    draft::check_targets(outputs.chain(save_state.iter().filter(|_| !is_carried_on)), &inputs)?;
    Ok(())
}

pub fn write_png(file: impl std::io::Write, picture: &Picture) -> Result<()> {
    let mut encoder = png::Encoder::new(file, picture.width as u32, picture.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.to_rgb())?;
    Ok(writer.finish()?)
}
