//! The files that a run leaves behind.

mod animation;
mod draft;

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sd8516_audio::OUTPUT_RATE;
use sd8516_driver::{same_file, write_output};
use sd8516_video::Picture;

use super::Options;
use animation::Animation;
pub use draft::Draft;

/// A WAV file counts its bytes in 32 bits.
const MOST_SAMPLES: u32 = OUTPUT_RATE * 12 * 3600;

/// A file that grows with the run, and what is writing it.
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

/// A file that has missed something is given up, so that it never replaces a whole one.
fn add_to<W>(
    capture: &mut Option<Capture<W>>,
    add: impl FnOnce(&mut W) -> Result<()>,
) -> Result<()> {
    let Some(Capture { draft, writer }) = capture else { return Ok(()) };
    draft.explain(add(writer)).inspect_err(|_| *capture = None)
}

fn complete<W>(capture: Option<Capture<W>>, finish: impl FnOnce(W) -> Result<()>) -> Result<()> {
    let Some(Capture { draft, writer }) = capture else { return Ok(()) };
    draft.explain(finish(writer))?;
    draft.commit()
}

#[derive(Default)]
pub struct Captures {
    wav: Option<Capture<hound::WavWriter<BufWriter<File>>>>,
    gif: Option<Capture<Animation<File>>>,
}

impl Captures {
    pub fn create(options: &Options) -> Result<Self> {
        let sample_format = hound::SampleFormat::Int;
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: OUTPUT_RATE,
            bits_per_sample: 16,
            sample_format,
        };
        Ok(Self {
            wav: Capture::open(&options.wav, |file| {
                Ok(hound::WavWriter::new(BufWriter::with_capacity(1 << 16, file), format)?)
            })?,
            gif: Capture::open(&options.gif, Animation::new)?,
        })
    }

    pub fn add_frame(&mut self, picture: &Picture, samples: &[i16]) -> Result<()> {
        let has_room = self.wav.as_ref().is_none_or(|wav| wav.writer.len() < MOST_SAMPLES);
        ensure!(has_room, "a WAV file holds at most 12 hours");
        add_to(&mut self.gif, |animation| animation.add(picture))?;
        add_to(&mut self.wav, |wav| {
            let mut block = wav.get_i16_writer(samples.len() as u32);
            samples.iter().for_each(|&sample| block.write_sample(sample));
            Ok(block.flush()?)
        })
    }

    /// Completes both files, even if one of them fails.
    pub fn finish(self) -> Result<()> {
        let wav = complete(self.wav, |wav| Ok(wav.finalize()?));
        wav.and(complete(self.gif, Animation::finish))
    }
}

/// Writes an output that is made all at once, if it was asked for.
pub fn save(path: &Option<PathBuf>, contents: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    Ok(write_output(path, &contents().with_context(|| draft::cannot_write(path))?)?)
}

/// Refuses any output of `options`, or among `more`, that cannot be written or would replace something that is needed.
pub fn check_outputs<'a>(
    options: &'a Options,
    sources: &[PathBuf],
    more: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Options { save_state, load_state, .. } = options;
    let redirected = Some(PathBuf::from("/dev/stdin")).filter(|stdin| stdin.is_file());
    let mut inputs: Vec<_> = sources.iter().chain(&options.input).chain(&redirected).collect();
    #[cfg(feature = "window")]
    inputs.extend(&options.controls);
    // A run may carry a state on, but nothing else may replace it.
    draft::check_targets(save_state.iter(), &inputs)?;
    let is_carried_on = save_state.iter().zip(load_state).any(|(new, old)| same_file(new, old));
    inputs.extend(load_state);
    let outputs = options.recordings().chain(more);
    draft::check_targets(outputs.chain(save_state.iter().filter(|_| !is_carried_on)), &inputs)
}

pub fn encode_png(picture: &Picture) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, picture.width as u32, picture.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.to_rgb())?;
    writer.finish()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capture_that_failed_once_leaves_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.gif");
        std::fs::write(&path, "old").unwrap();
        let mut capture = Capture::open(&Some(path.clone()), Ok).unwrap();
        add_to(&mut capture, |_| anyhow::bail!("full")).unwrap_err();
        complete(capture, |_| Ok(())).unwrap();
        assert_eq!(std::fs::read(path).unwrap(), b"old");
    }
}
