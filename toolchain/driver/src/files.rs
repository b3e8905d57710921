//! Reading inputs, and writing outputs so that a failure loses nothing.

use std::io::{self, Read, Write};
use std::path::Path;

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
    // A device or a pipe is written to, not replaced; a link keeps pointing where it did.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return io::copy(&mut contents, &mut std::fs::File::create(path)?).map(drop);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    io::copy(&mut contents, file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
