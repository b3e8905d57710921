//! Compares what a test showed or printed with the file that says what it should.

use std::fmt::Write;
use std::fs;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sd8516_diagnostics::without_utf16;
use sd8516_driver::{same_file, write_output};
use sd8516_video::{Mode, Picture};

use super::case::Case;
use super::trial::Outcome;
use super::{counted, shown};
use crate::run::encode_png;

/// Beside the tests. It holds the evidence of those that failed.
pub const FAILURES_FOLDER: &str = "failures";
/// No mode's picture is this wide or high.
const MOST_ACROSS: u32 = 1024;
const HIGHLIGHT: u32 = 0xFF_00FF;

pub enum Seen {
    Picture(Picture),
    Output(Vec<u8>),
}

impl Seen {
    /// How the `expected` file differs, in words and perhaps as a picture.
    pub fn difference(&self, expected: &[u8]) -> Option<(String, Option<Picture>)> {
        match self {
            Seen::Output(output) if expected == output => None,
            Seen::Output(output) => {
                Some((output_difference(&without_utf16(expected.to_vec().into()), output)?, None))
            }
            Seen::Picture(picture) => match decode(expected) {
                Err(error) => Some((format!("cannot be read: {error}"), None)),
                Ok(old) if old == *picture => None,
                Ok(old) => {
                    let (description, marked) = picture_difference(&old, picture);
                    Some((description, Some(marked)))
                }
            },
        }
    }
}

pub struct Expectation {
    path: PathBuf,
    seen: Seen,
}

impl Expectation {
    /// `ending` goes between the test's name and the extension.
    pub fn new(case: &Case, ending: &str, seen: Seen) -> Result<Self> {
        let extension = if matches!(seen, Seen::Picture(_)) { "png" } else { "out" };
        Ok(Self { path: case.file(ending, extension)?, seen })
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
        match sd8516_diagnostics::read_source(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// `sources` are what the test was built from.
    pub fn check(&self, accept: bool, sources: &[PathBuf], outcome: &mut Outcome) -> Result<()> {
        self.remove_evidence();
        let expected = Self::read(&self.path)?;
        let difference = match &expected {
            Some(expected) => self.seen.difference(expected),
            None => Some(("is missing".into(), None)),
        };
        let Some((problem, marked)) = difference else { return Ok(()) };
        let actual = match &self.seen {
            Seen::Picture(picture) => encode_png(picture)?,
            Seen::Output(output) => output.clone(),
        };
        if let Some(what) = expected.as_ref().and_then(|old| self.other_use(old, sources)) {
            bail!(
                "{} cannot be an expectation, since it is {what}; move it or rename the test",
                shown(&self.path)
            );
        }
        if accept {
            write_output(&self.path, &actual)?;
            return Ok(write!(outcome.summary, "\n     wrote {}", shown(&self.path))?);
        }

        writeln!(outcome.problems, "{} {problem}", shown(&self.path))?;
        let folder = self.path.with_file_name(FAILURES_FOLDER);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let mut evidence = vec![("actual", actual)];
        if let Some((expected, marked)) = expected.zip(marked) {
            evidence.extend([("expected", expected), ("difference", encode_png(&marked)?)]);
        }
        for (kind, bytes) in evidence {
            write_output(&self.evidence(kind), &bytes)?;
            writeln!(outcome.problems, "  {kind}: {}", shown(&self.evidence(kind)))?;
        }
        Ok(writeln!(outcome.problems, "  if the actual one is right, run again with --accept")?)
    }

    /// What the file is, if it only happens to have an expectation's name.
    fn other_use(&self, old: &[u8], sources: &[PathBuf]) -> Option<&'static str> {
        let is_screen = |picture: Picture| {
            Mode::ALL.iter().any(|mode| {
                (mode.width as usize, mode.height as usize) == (picture.width, picture.height)
            })
        };
        match self.seen {
            _ if sources.iter().any(|source| same_file(source, &self.path)) => Some("an input"),
            Seen::Output(_) => is_program(old).then_some("a program"),
            Seen::Picture(_) if old.is_empty() || decode(old).is_ok_and(is_screen) => None,
            Seen::Picture(_) => Some("no picture of a screen"),
        }
    }

    fn evidence(&self, kind: &str) -> PathBuf {
        let extension = self.path.extension().unwrap_or_default().to_string_lossy();
        let name = self.path.file_name().unwrap_or_default();
        self.path
            .with_file_name(FAILURES_FOLDER)
            .join(name)
            .with_extension(format!("{kind}.{extension}"))
    }

    fn remove_evidence(&self) {
        for kind in ["actual", "expected", "difference"] {
            _ = fs::remove_file(self.evidence(kind));
        }
    }
}

/// A compiler's `a.out`, in ELF or Mach-O, is not what `a.c` should print.
pub fn is_program(file: &[u8]) -> bool {
    file.starts_with(b"\x7FELF") || file.starts_with(b"\xCF\xFA\xED\xFE")
}

/// An editor, or git, may have changed the expected file's line endings.
fn output_difference(expected: &[u8], actual: &[u8]) -> Option<String> {
    fn lines(text: &[u8]) -> Vec<&[u8]> {
        let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
        let lines = text.split_inclusive(|&byte| byte == b'\n');
        let lines = lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line));
        lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect()
    }
    let (expected, actual) = (lines(expected), lines(actual));
    let at =
        (0..expected.len().max(actual.len())).find(|&at| expected.get(at) != actual.get(at))?;
    let [expected, actual] = [expected, actual].map(|lines| match lines.get(at) {
        Some(line) => format!("\"{}\"", line[..line.len().min(200)].escape_ascii()),
        None => "nothing more".to_owned(),
    });
    Some(format!("has {expected} on line {}, but the test printed {actual}", at + 1))
}

/// What differs, in words and as the actual picture, dimmed, with those pixels lit.
fn picture_difference(expected: &Picture, actual: &Picture) -> (String, Picture) {
    let Picture { width, height, .. } = *actual;
    let same_size = (expected.width, expected.height) == (width, height);
    let differs = |&at: &usize| !same_size || expected.pixels[at] != actual.pixels[at];
    let changed: Vec<_> = (0..actual.pixels.len()).filter(differs).collect();
    let mut pixels: Vec<_> = actual.pixels.iter().map(|rgb| rgb >> 2 & 0x3F_3F3F).collect();
    changed.iter().for_each(|&at| pixels[at] = HIGHLIGHT);
    let description = match changed.first() {
        Some(first) if same_size => {
            format!(
                "differs in {}, the first at {}, {}",
                counted(changed.len() as u64, "pixel"),
                first % width,
                first / width
            )
        }
        _ => {
            format!("is {}x{}, but the screen is {width}x{height}", expected.width, expected.height)
        }
    };
    (description, Picture { width, height, pixels })
}

/// In any colour type, since a PNG optimiser may have been at it.
fn decode(bytes: &[u8]) -> Result<Picture> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    ensure!(width.max(height) <= MOST_ACROSS, "it is larger than any screen");
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let info = reader.next_frame(&mut samples)?;
    let pixels = samples.chunks_exact(info.color_type.samples()).map(|pixel| match *pixel {
        [red, green, blue, ..] => u32::from_be_bytes([0, red, green, blue]),
        _ => u32::from(pixel[0]) * 0x01_0101,
    });
    Ok(Picture { width: width as usize, height: height as usize, pixels: pixels.collect() })
}
