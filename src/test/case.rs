//! One test, and the options that its comments give it.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Parser;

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
    pub frames: Option<u64>,
    #[arg(long, value_parser = |text: &str| quantity(text, 0..=u64::MAX))]
    pub max_cycles: Option<u64>,
    #[arg(long = "picture", value_parser = |text: &str| quantity(text, 1..=u64::MAX))]
    pub pictures: Vec<u64>,
    #[arg(long)]
    pub no_picture: bool,
    #[arg(long, value_parser = frame_range)]
    pub full_speed: Vec<RangeInclusive<u64>>,
    #[arg(long, default_value_t = 0)]
    pub status: u8,
    #[command(flatten)]
    pub hardware: Hardware,
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
    /// All that the comments say, with the compiler's flags.
    #[arg(skip)]
    pub words: Vec<OsString>,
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
        let mut words = Vec::new();
        let mut settings = Settings::of(&words)?;
        let own_input = self.input.iter().filter(|_| !self.is_play());
        for path in [&self.path].into_iter().filter(|path| !path.is_dir()).chain(own_input) {
            for (line, text) in directives(path)? {
                let place = || format!("{}:{line}", path.display());
                let more =
                    shlex::split(&text).context("a quotation is not closed").with_context(place)?;
                words.extend(more.into_iter().map(OsString::from));
                settings = Settings::of(&words).with_context(place)?;
            }
        }
        Ok(settings)
    }
}

impl Settings {
    fn of(words: &[OsString]) -> Result<Self> {
        let first_line = |error: &dyn ToString| {
            let text = error.to_string();
            anyhow!("{}", text.lines().next().unwrap_or_default().trim_start_matches("error: "))
        };
        let mut own = words.to_vec();
        sd8516_driver::Options::take_flags(&mut own).map_err(|error| first_line(&error))?;
        let settings = Self::try_parse_from(own).map_err(|error| first_line(&error))?;
        Ok(Self { words: words.to_vec(), ..settings })
    }
}

/// The options in comments that start with `test:`, each with its line's number.
fn directives(path: &Path) -> Result<Vec<(usize, String)>> {
    const MOST: usize = 100;
    let bytes = sd8516_diagnostics::read_source(path)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let bytes = sd8516_diagnostics::without_utf16(bytes.into());
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let directive = |(number, line): (usize, &str)| {
        let line = line.trim_start_matches('\u{FEFF}').trim();
        let comment = ["#", ";", "//", "/*"].iter().find_map(|mark| line.strip_prefix(mark))?;
        let options = comment.trim_start().strip_prefix("test:")?.trim_end_matches("*/").trim();
        options.starts_with('-').then(|| (number, options.to_owned()))
    };
    let found: Vec<_> = (1..).zip(text.split(['\n', '\r'])).filter_map(directive).collect();
    anyhow::ensure!(found.len() <= MOST, "a test has at most {MOST} lines of options");
    Ok(found)
}
