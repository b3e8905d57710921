//! The guest's disk: one folder, which cap-std keeps it from leaving by `..`, an absolute path or a link.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use cap_std::fs::{Dir, File, OpenOptions};
use sd8516_machine::{Access, Disk};

/// The guest's file positions are signed 32-bit numbers.
const LARGEST_FILE: u64 = i32::MAX as u64;

pub struct Folder {
    path: PathBuf,
    files: BTreeMap<u8, File>,
}

impl Folder {
    /// The folder is made when a file is first created in it.
    pub fn new(path: PathBuf) -> Self {
        Self { path, files: BTreeMap::new() }
    }

    /// A program's own folder in the user's data directory.
    pub fn named(name: &str) -> Option<Self> {
        Some(Self::new(dirs::data_dir()?.join("sd8516").join(name)))
    }

    fn root(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(&self.path, cap_std::ambient_authority())
    }

    fn file(&mut self, handle: u8) -> io::Result<&mut File> {
        self.files.get_mut(&handle).ok_or(ErrorKind::InvalidInput.into())
    }
}

impl Disk for Folder {
    fn open(&mut self, handle: u8, name: &str, access: Access) -> io::Result<()> {
        if access.create || access.create_new {
            std::fs::create_dir_all(&self.path)?;
        }
        let root = self.root()?;
        // Opening a pipe or a device could wait for ever.
        if root.metadata(name).is_ok_and(|found| !found.is_file()) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let mut options = OpenOptions::new();
        options
            .read(access.read)
            .write(access.write)
            .append(access.append)
            .truncate(access.truncate);
        options.create(access.create).create_new(access.create_new);
        self.files.insert(handle, root.open_with(name, &options)?);
        Ok(())
    }

    fn close(&mut self, handle: u8) -> io::Result<()> {
        self.files.remove(&handle);
        Ok(())
    }

    fn read(&mut self, handle: u8, mut buffer: &mut [u8]) -> io::Result<usize> {
        let mut wanted = self.file(handle)?.take(buffer.len() as u64);
        Ok(io::copy(&mut wanted, &mut buffer)? as usize)
    }

    fn write(&mut self, handle: u8, bytes: &[u8]) -> io::Result<()> {
        let file = self.file(handle)?;
        if file.stream_position()? + bytes.len() as u64 > LARGEST_FILE {
            return Err(ErrorKind::FileTooLarge.into());
        }
        file.write_all(bytes)
    }

    fn seek(&mut self, handle: u8, to: SeekFrom) -> io::Result<u64> {
        self.file(handle)?.seek(to)
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.root()?.remove_file(name)
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        let root = self.root()?;
        root.rename(from, &root, to)
    }

    fn list(&mut self) -> io::Result<Vec<String>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        let entries = self.root()?.entries()?.collect::<io::Result<Vec<_>>>()?;
        Ok(entries.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }
}
