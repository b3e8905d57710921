//! A host whose disk is in memory.

use std::collections::HashMap;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};

use sd8516_driver::object::Program;
use sd8516_machine::{Access, BufferHost, Disk, Host, Stdin, Stream};

#[derive(Default)]
pub struct TestHost {
    pub streams: BufferHost,
    pub files: HashMap<String, Vec<u8>>,
    open: HashMap<u8, (String, Cursor<Vec<u8>>)>,
}

impl TestHost {
    fn file(&mut self, handle: u8) -> &mut Cursor<Vec<u8>> {
        &mut self.open.get_mut(&handle).expect("the machine uses only open handles").1
    }
}

impl Host for TestHost {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.streams.write(stream, bytes)
    }

    fn read_stdin(&mut self, buffer: &mut [u8]) -> Stdin {
        self.streams.read_stdin(buffer)
    }

    fn disk(&mut self) -> Option<&mut dyn Disk> {
        Some(self)
    }

    fn program_names(&mut self) -> Vec<String> {
        sd8516_roms::PROGRAMS.iter().map(|bundled| bundled.name.into()).collect()
    }

    fn program(&mut self, name: &str) -> Option<Program> {
        sd8516_roms::program(name)
    }
}

impl Disk for TestHost {
    fn open(&mut self, handle: u8, name: &str, access: Access) -> io::Result<()> {
        let bytes = self.files.get(name).cloned().or(access.create.then(Vec::new));
        self.open.insert(handle, (name.into(), Cursor::new(bytes.ok_or(ErrorKind::NotFound)?)));
        Ok(())
    }

    fn close(&mut self, handle: u8) -> io::Result<()> {
        self.files.extend(self.open.remove(&handle).map(|(name, file)| (name, file.into_inner())));
        Ok(())
    }

    fn read(&mut self, handle: u8, buffer: &mut [u8]) -> io::Result<usize> {
        self.file(handle).read(buffer)
    }

    fn write(&mut self, handle: u8, bytes: &[u8]) -> io::Result<()> {
        self.file(handle).write_all(bytes)
    }

    fn seek(&mut self, handle: u8, to: SeekFrom) -> io::Result<u64> {
        self.file(handle).seek(to)
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.files.remove(name).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        let bytes = self.files.remove(from).ok_or(ErrorKind::NotFound)?;
        self.files.insert(to.into(), bytes);
        Ok(())
    }

    fn list(&mut self) -> io::Result<Vec<String>> {
        Ok(self.files.keys().cloned().collect())
    }
}
