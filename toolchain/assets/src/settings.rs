//! `assets.toml`: what a file's name cannot say.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::picture::Rgb;
use crate::{Error, Files, Result};

pub const FILE_NAME: &str = "assets.toml";
const VERSION: usize = 1;

pub(crate) fn is_named(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(FILE_NAME))
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "the settings of a file")]
pub(crate) struct FileSettings {
    #[serde(default, deserialize_with = "c_identifier")]
    pub name: Option<String>,
    pub frame: Option<[u16; 2]>,
    pub margin: Option<u16>,
    pub spacing: Option<u16>,
    pub transparent: Option<Rgb>,
    pub bits: Option<u8>,
    pub first: Option<u8>,
    pub proportional: Option<bool>,
    pub rate: Option<u32>,
}

/// Names that start with `_` are kept for the compiler, the linker and the library.
fn c_identifier<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> std::result::Result<Option<String>, D::Error> {
    let name = String::deserialize(from)?;
    if name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Ok(Some(name));
    }
    Err(serde::de::Error::custom("a name in C has letters, digits and '_', and a letter first"))
}

struct Table {
    settings: FileSettings,
    /// The keys that it has, and their offsets.
    keys: Vec<(String, usize)>,
}

pub(crate) struct Settings {
    path: PathBuf,
    /// The size of the palette that is made when there is no picture of one.
    pub colours: usize,
    /// By the end of a file's path.
    tables: BTreeMap<PathBuf, Table>,
}

impl Settings {
    /// Reads the settings file among `paths`, if there is one.
    pub fn read(paths: &[PathBuf], files: &mut Files) -> Result<Self> {
        let mut settings = Self { path: PathBuf::new(), colours: 256, tables: BTreeMap::new() };
        let mut named = paths.iter().filter(|path| is_named(path));
        let Some(path) = named.next() else { return Ok(settings) };
        if let Some(second) = named.next() {
            let message = format!("a program has one settings file, and {} is it", path.display());
            return Err(Error::new(second, message));
        }
        settings.path = path.clone();
        let text = files.text(path)?;
        let document = DeTable::parse(&text).map_err(|error| settings.explain(error))?;
        for (key, value) in document.into_inner() {
            settings.add(key.get_ref(), key.span().start, value, paths)?;
        }
        Ok(settings)
    }

    fn add(
        &mut self,
        key: &str,
        offset: usize,
        value: Spanned<DeValue>,
        paths: &[PathBuf],
    ) -> Result<()> {
        let problem = match (key, value.get_ref()) {
            ("version", _) if self.value::<usize>(value.clone())? == VERSION => return Ok(()),
            ("version", _) => format!("only version {VERSION} of these settings is known"),
            ("colours" | "colors", _) => {
                self.colours = self.value(value)?;
                if [16, 256].contains(&self.colours) {
                    return Ok(());
                }
                "the screen has 16 or 256 colours".to_owned()
            }
            (_, DeValue::Table(table)) if paths.iter().any(|path| path.ends_with(key)) => {
                let keys = table.keys().map(|key| (key.to_string(), key.span().start)).collect();
                self.tables.insert(key.into(), Table { keys, settings: self.value(value)? });
                return Ok(());
            }
            (_, DeValue::Table(_)) => {
                format!("no asset is called {key:?}; a heading is written [\"hero.png\"]")
            }
            _ => format!("{key:?} is not 'colours' or 'version', nor below a file's heading"),
        };
        Err(Error::at(&self.path, offset, problem))
    }

    fn value<'de, T: Deserialize<'de>>(&self, value: Spanned<DeValue<'de>>) -> Result<T> {
        T::deserialize(ValueDeserializer::from(value)).map_err(|error| self.explain(error))
    }

    fn explain(&self, error: toml::de::Error) -> Error {
        Error::at(&self.path, error.span().unwrap_or_default().start, error.message())
    }

    /// The settings of the file at `path`, which may have only the `allowed` ones.
    pub fn of(&self, path: &Path, allowed: &[&str]) -> Result<FileSettings> {
        let matching = self.tables.iter().filter(|(end, _)| path.ends_with(end));
        let Some((_, table)) = matching.max_by_key(|(end, _)| end.as_os_str().len()) else {
            return Ok(FileSettings::default());
        };
        match table.keys.iter().find(|(key, _)| !allowed.contains(&key.as_str())) {
            Some((key, offset)) => {
                let message = format!("'{key}' means nothing for {}", path.display());
                Err(Error::at(&self.path, *offset, message))
            }
            None => Ok(table.settings.clone()),
        }
    }
}
