//! An output that is collected in a nameless file, and replaces its target only once it is whole.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use sd8516_driver::{is_input_name, same_file, write_output_from};

pub struct Draft {
    target: PathBuf,
    file: File,
}

impl Draft {
    /// Gives the draft and a handle to write it through.
    pub fn create(target: &Path) -> Result<(Self, File)> {
        let file = tempfile::tempfile().with_context(|| cannot_collect(target))?;
        Ok((Self { target: target.into(), file: file.try_clone()? }, file))
    }

    /// Names the target in an error.
    pub fn explain<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| anyhow!("{}: {}", cannot_collect(&self.target), error.root_cause()))
    }

    pub fn commit(mut self) -> Result<()> {
        self.file.rewind()?;
        Ok(write_output_from(&self.target, self.file)?)
    }
}

/// Refuses outputs that cannot be written, or that could replace an input or each other.
pub fn check_targets<'a>(
    targets: impl Iterator<Item = &'a PathBuf>,
    inputs: &[&PathBuf],
) -> Result<()> {
    let mut taken = Vec::new();
    for target in targets {
        let name = target.display();
        ensure!(!target.is_dir(), "cannot write {name}: it is a folder");
        ensure!(
            !inputs.iter().any(|input| same_file(input, target)),
            "{name} is an input, so it cannot be an output too"
        );
        // An option whose value was forgotten takes the program's name for it.
        ensure!(
            !is_input_name(target),
            "will not write {name}: that is the name of source code or an object; is an option's value missing?"
        );
        let is_stream = target == Path::new("-") || target.exists() && !target.is_file();
        if !is_stream {
            let place = writable_place(target).with_context(|| cannot_write(target))?;
            ensure!(!taken.contains(&place), "{name} is named for two outputs");
            taken.push(place);
        }
    }
    Ok(())
}

/// Where `target` leads, if a file can be made there.
fn writable_place(target: &Path) -> io::Result<PathBuf> {
    let path = target.canonicalize().or_else(|_| std::path::absolute(target))?;
    let (folder, name) =
        path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    let folder = folder.canonicalize()?;
    tempfile::tempfile_in(&folder)?;
    Ok(folder.join(name))
}

pub fn cannot_write(target: &Path) -> String {
    format!("cannot write {}", target.display())
}

/// The disk that is full need not be the target's.
fn cannot_collect(target: &Path) -> String {
    format!("{}, which is collected in {}", cannot_write(target), std::env::temp_dir().display())
}
