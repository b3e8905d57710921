//! One test, and the options that its comments give it.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;

use crate::messages::headline;
use crate::run::{Hardware, quantity};

pub const INPUT_EXTENSION: &str = "input";

pub struct Case {
    /// Its expectations have this name, with other endings.
    pub path: PathBuf,
    /// What is built.
    pub files: Vec<PathBuf>,
    pub input: Option<PathBuf>,
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
pub struct Settings {
    #[arg(long, value_parser = |text: &str| quantity(text, 1..=u64::MAX))]
    pub(super) frames: Option<u64>,
    #[arg(long, value_parser = |text: &str| quantity(text, 0..=u64::MAX))]
    pub(super) max_cycles: Option<u64>,
    #[arg(long = "picture", value_parser = |text: &str| quantity(text, 1..=u64::MAX))]
    pub(super) pictures: Vec<u64>,
    #[arg(long)]
    pub(super) no_picture: bool,
    #[arg(long, value_parser = frame_range)]
    pub(super) full_speed: Vec<RangeInclusive<u64>>,
    #[arg(long, default_value_t = 0)]
    pub(super) status: u8,
    #[command(flatten)]
    pub(super) hardware: Hardware,
    #[arg(last = true)]
    pub(super) arguments: Vec<OsString>,
    /// All that the comments say, with the compiler's flags.
    #[arg(skip)]
    pub(super) words: Vec<OsString>,
}

fn frame_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").ok_or("expected FIRST..LAST, or FIRST..")?;
    let first = quantity(first, 0..=u64::MAX)?;
    Ok(first..=if last.is_empty() { u64::MAX } else { quantity(last, first..=u64::MAX)? })
}

/// The file that is named as `path` is, but with `extension` in small letters, capitals or any mixture.
pub fn beside(path: &Path, extension: &str) -> Result<Option<PathBuf>> {
    let spellings = (0..1 << extension.len()).map(|capitals: u32| {
        let letter = |(at, c): (usize, char)| {
            if capitals >> at & 1 == 0 { c } else { c.to_ascii_uppercase() }
        };
        path.with_extension(extension.char_indices().map(letter).collect::<String>())
    });
    let mut found = spellings.filter(|path| path.is_file());
    let Some(first) = found.next() else { return Ok(None) };
    if let Some(other) = found.find(|other| !sd8516_driver::same_file(&first, other)) {
        bail!("{} and {} are both there; remove one", first.display(), other.display());
    }
    Ok(Some(first))
}

impl Case {
    pub fn name(&self) -> String {
        super::shown(&self.path).trim_start_matches("./").to_owned()
    }

    /// Whether this is a project's game, which need not end, and not a program that checks itself.
    pub fn is_play(&self) -> bool {
        self.input.as_ref() == Some(&self.path)
    }

    /// The file beside the test whose name goes on with `ending` and `extension`, whether or not it exists.
    pub fn file(&self, ending: &str, extension: &str) -> Result<PathBuf> {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("{ending}.{extension}"));
        let path = self.path.with_file_name(name);
        Ok(beside(&path, extension)?.unwrap_or(path))
    }

    pub fn settings(&self) -> Result<Settings> {
        let own_input = self.input.iter().filter(|_| !self.is_play());
        let mut paths = [&self.path].into_iter().filter(|path| !path.is_dir()).chain(own_input);
        paths.try_fold(Settings::of(Vec::new())?, |settings, path| {
            settings.changed_by(&path.to_string_lossy(), crate::read_input(path)?)
        })
    }
}

impl Settings {
    pub fn of(words: Vec<OsString>) -> Result<Self> {
        let mut own = words.clone();
        sd8516_driver::Options::take_flags(&mut own).map_err(headline)?;
        Ok(Self { words, ..Self::try_parse_from(own).map_err(headline)? })
    }

    /// Adds the options in a file's comments, a line at a time so that a mistake has a place.
    pub fn changed_by(mut self, name: &str, bytes: Vec<u8>) -> Result<Self> {
        for (line, text) in directives(bytes)? {
            let place = || format!("{name}:{line}");
            let more =
                shlex::split(&text).context("a quotation is not closed").with_context(place)?;
            self.words.extend(more.into_iter().map(OsString::from));
            self = Self::of(self.words).with_context(place)?;
        }
        Ok(self)
    }
}

/// The options in comments that start with `test:`, each with its line's number.
fn directives(bytes: Vec<u8>) -> Result<Vec<(usize, String)>> {
    const MOST: usize = 100;
    let bytes = sd8516_diagnostics::without_utf16(bytes.into());
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let directive = |(number, line): (usize, &str)| {
        let line = line.trim_start_matches('\u{FEFF}').trim();
        let comment = ["#", ";", "//", "/*"].iter().find_map(|mark| line.strip_prefix(mark))?;
        let options = comment.trim_start().strip_prefix("test:")?.trim_end_matches("*/").trim();
        options.starts_with('-').then(|| (number, options.to_owned()))
    };
    let found: Vec<_> = (1..).zip(text.split(['\n', '\r'])).filter_map(directive).collect();
    ensure!(found.len() <= MOST, "a test has at most {MOST} lines of options");
    Ok(found)
}
