//! Reading inputs, and writing outputs so that a failure loses nothing.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sd8516_diagnostics::{read_source, read_source_from};

use crate::{Error, Result};

/// The name of standard input or output.
pub(crate) const STANDARD: &str = "-";

pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new(STANDARD)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes =
        if is_standard(path) { read_source_from(io::stdin().lock()) } else { read_source(path) };
    bytes.map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))
}

/// Whether two paths lead to one existing file.
pub fn same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other && one.is_file())
}

/// Whether an output is written to where it is: standard output, a device, a pipe or an open descriptor.
fn is_stream(path: &Path) -> bool {
    is_standard(path)
        || ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name))
        || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// The file that an output would replace or make, with links followed. `None` for a stream.
pub(crate) fn place_of(path: &Path) -> Option<PathBuf> {
    const MOST_LINKS: usize = 40;
    if is_stream(path) {
        return None;
    }
    let start = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let end = std::iter::successors(Some(start), follow).take(MOST_LINKS).last()?;
    let resolved = || Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?));
    Some(end.canonicalize().ok().or_else(resolved).unwrap_or(end))
}

/// Replaces a file in one step, so that it is never seen half written. `-` is standard output.
pub fn write_output(path: &Path, bytes: &[u8]) -> Result<()> {
    write_output_from(path, bytes)
}

/// As [`write_output`], for contents that need not fit in memory.
pub fn write_output_from(path: &Path, contents: impl Read) -> Result<()> {
    let name = if is_standard(path) { "standard output".into() } else { path.to_string_lossy() };
    replace(path, contents).map_err(|error| Error::new(format!("cannot write {name}: {error}")))
}

fn replace(path: &Path, mut contents: impl Read) -> io::Result<()> {
    if is_standard(path) || path == Path::new("/dev/stdout") {
        let mut stdout = io::stdout().lock();
        return io::copy(&mut contents, &mut stdout).and_then(|_| stdout.flush());
    }
    let Some(path) = place_of(path) else {
        return io::copy(&mut contents, &mut std::fs::File::options().append(true).open(path)?)
            .map(drop);
    };
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Ok(old) = path.metadata() {
        // Some file systems have no permissions to set.
        let _ = file.as_file().set_permissions(old.permissions());
    }
    io::copy(&mut contents, file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
