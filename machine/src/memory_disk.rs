//! A disk in memory, for tests and for embedding.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};

use crate::{Access, Disk};

#[derive(Clone, Debug, Default)]
pub struct MemoryDisk {
    pub files: BTreeMap<String, Vec<u8>>,
    /// Each open file's name, position, and whether it appends.
    open: HashMap<u8, (String, u64, bool)>,
}

impl MemoryDisk {
    fn with_cursor<T>(
        &mut self,
        handle: u8,
        act: impl FnOnce(&mut Cursor<&mut Vec<u8>>) -> io::Result<T>,
    ) -> io::Result<T> {
        let (name, position, _) = self.open.get_mut(&handle).ok_or(ErrorKind::InvalidInput)?;
        let mut cursor = Cursor::new(self.files.get_mut(name).ok_or(ErrorKind::NotFound)?);
        cursor.set_position(*position);
        let result = act(&mut cursor);
        *position = cursor.position();
        result
    }
}

impl Disk for MemoryDisk {
    fn open(&mut self, handle: u8, name: &str, access: Access) -> io::Result<()> {
        match self.files.contains_key(name) {
            true if access.create_new => return Err(ErrorKind::AlreadyExists.into()),
            false if !access.create => return Err(ErrorKind::NotFound.into()),
            true if !access.truncate => {}
            _ => drop(self.files.insert(name.into(), Vec::new())),
        }
        self.open.insert(handle, (name.into(), 0, access.append));
        Ok(())
    }

    fn close(&mut self, handle: u8) -> io::Result<()> {
        self.open.remove(&handle);
        Ok(())
    }

    fn read(&mut self, handle: u8, buffer: &mut [u8]) -> io::Result<usize> {
        self.with_cursor(handle, |file| file.read(buffer))
    }

    fn write(&mut self, handle: u8, bytes: &[u8]) -> io::Result<()> {
        if let Some((_, _, true)) = self.open.get(&handle) {
            self.seek(handle, SeekFrom::End(0))?;
        }
        self.with_cursor(handle, |file| file.write_all(bytes))
    }

    fn seek(&mut self, handle: u8, to: SeekFrom) -> io::Result<u64> {
        self.with_cursor(handle, |file| file.seek(to))
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.files.remove(name).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        let contents = self.files.remove(from).ok_or(ErrorKind::NotFound)?;
        self.files.insert(to.into(), contents);
        Ok(())
    }

    fn list(&mut self) -> io::Result<Vec<String>> {
        Ok(self.files.keys().cloned().collect())
    }
}
