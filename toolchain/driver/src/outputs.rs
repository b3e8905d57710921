//! The files that a tool is about to write. None is written if one would destroy the user's work.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use sd8516_object::FileKind;

use crate::input::{Language, is_source_name};
use crate::options::Stage;
use crate::{Error, Options, Result, files};

#[derive(Default)]
pub(crate) struct Outputs(Vec<(PathBuf, Vec<u8>)>);

impl Outputs {
    pub fn has(&self, path: &Path) -> bool {
        self.0.iter().any(|(known, _)| known == path)
    }

    /// Adds an output that must have its file to itself.
    pub fn push(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.0.push((path, bytes));
    }

    /// Adds text that goes after any other for the same file.
    pub fn extend(&mut self, path: PathBuf, bytes: Vec<u8>) {
        match self.0.iter_mut().find(|(known, _)| *known == path) {
            Some((_, earlier)) => earlier.extend(bytes),
            None => self.push(path, bytes),
        }
    }

    pub fn write(&self, options: &Options, dependencies: &[PathBuf]) -> Result<()> {
        // Finding these takes many system calls, and a new file can be none of them.
        let inputs = std::cell::LazyCell::new(|| inputs(options, dependencies));
        let mut written = FxHashSet::default();
        for (path, _) in &self.0 {
            let Some(place) = files::place_of(path) else { continue };
            let problem = if place.exists() && inputs.contains(&place) {
                "it is also an input"
            } else if !is_meant_as_source(options, path, &place) && holds_source(&place) {
                "it holds source code"
            } else if !written.insert(place) {
                "two outputs have that name"
            } else {
                continue;
            };
            return Err(Error::new(format!("will not write {}: {problem}", path.display())));
        }
        self.0.iter().try_for_each(|(path, bytes)| files::write_output(path, bytes))
    }
}

/// Where each file that was read really is.
fn inputs(options: &Options, dependencies: &[PathBuf]) -> FxHashSet<PathBuf> {
    let piped = options.inputs.iter().any(|input| files::is_standard(&input.path));
    let read = dependencies.iter().chain(&options.response_files).map(PathBuf::as_path);
    let read: FxHashSet<_> = read.chain(piped.then_some("/dev/stdin".as_ref())).collect();
    read.iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// `-E` and `-S` write source themselves, and may be run again.
fn is_meant_as_source(options: &Options, path: &Path, place: &Path) -> bool {
    let is_beside = [&options.rules.file, &options.listing].contains(&&Some(path.to_owned()));
    match options.stage {
        _ if is_beside || options.rules.only => false,
        Stage::Preprocess => true,
        Stage::Assembly => Language::from_extension(place).is_some_and(|own| own != Language::C),
        _ => false,
    }
}

fn holds_source(path: &Path) -> bool {
    let is_text = |bytes: Vec<u8>| !bytes.is_empty() && FileKind::of(&bytes).is_none();
    is_source_name(path) && path.is_file() && files::read(path).is_ok_and(is_text)
}
