//! What a file's name and its settings say about it.

use std::path::{Path, PathBuf};

use crate::settings::{FileSettings, Settings};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Palette,
    Image,
    Font,
    Map,
    Sound,
    Music,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let name = Name::of(path);
        Some(match name.extension.as_str() {
            "png" if name.is_font => Self::Font,
            "png" if name.stem == "palette" => Self::Palette,
            "png" => Self::Image,
            "tmx" | "tmj" => Self::Map,
            "wav" => Self::Sound,
            "mml" => Self::Music,
            _ => return None,
        })
    }

    fn settings(self) -> &'static [&'static str] {
        match self {
            Self::Palette => &[],
            Self::Image => &["name", "frame", "margin", "spacing", "transparent", "bits"],
            Self::Font => {
                &["name", "frame", "margin", "spacing", "transparent", "first", "proportional"]
            }
            Self::Sound => &["name", "rate"],
            Self::Map | Self::Music => &["name"],
        }
    }
}

/// The parts of a name such as `small.font.4x6.png`.
struct Name {
    stem: String,
    is_font: bool,
    frame: Option<[u16; 2]>,
    extension: String,
}

impl Name {
    fn of(path: &Path) -> Self {
        let lower = |text: Option<&std::ffi::OsStr>| {
            text.unwrap_or_default().to_string_lossy().to_ascii_lowercase()
        };
        let whole = lower(path.file_stem());
        let mut parts = whole.split('.');
        let stem = parts.next().unwrap_or_default().to_owned();
        let extension = lower(path.extension());
        let mut name = Self { is_font: stem == "font", stem, frame: None, extension };
        for part in parts {
            let size = part.split_once('x').and_then(|(x, y)| x.parse().ok().zip(y.parse().ok()));
            match size {
                Some(size) if name.extension == "png" => name.frame = Some(size.into()),
                _ if part == "font" => name.is_font = true,
                _ => name.stem += &format!("_{part}"),
            }
        }
        name
    }
}

/// What C calls the asset at `path`, unless the settings say otherwise.
pub fn c_name(path: &Path) -> String {
    let Name { stem, extension, .. } = Name::of(path);
    let prefix = if stem.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
    format!("{prefix}{}_{extension}", identifier(&stem))
}

/// `text` in lower case, with `_` for all that cannot be in a name.
pub(crate) fn identifier(text: &str) -> String {
    let usable = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    text.chars().map(usable).collect()
}

pub(crate) struct Asset {
    pub path: PathBuf,
    pub kind: Kind,
    /// In C.
    pub name: String,
    pub settings: FileSettings,
}

impl Asset {
    pub fn all(paths: &[PathBuf], settings: &Settings) -> Result<Vec<Self>> {
        let mut assets = Vec::new();
        for path in paths {
            let Some(kind) = Kind::of(path) else { continue };
            let mut own = settings.of(path, kind.settings())?;
            own.frame = own.frame.or(Name::of(path).frame);
            let name = own.name.clone().unwrap_or_else(|| c_name(path));
            assets.push(Self { path: path.clone(), kind, name, settings: own });
        }
        Ok(assets)
    }

    pub fn error(&self, message: impl ToString) -> Error {
        Error::new(&self.path, message)
    }
}
