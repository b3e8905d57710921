//! A host whose disk is in memory.

use std::io;

use sd8516_driver::object::Program;
use sd8516_machine::{BufferHost, Disk, Host, MemoryDisk, Stdin, Stream};

#[derive(Default)]
pub struct TestHost {
    pub streams: BufferHost,
    pub disk: MemoryDisk,
}

impl Host for TestHost {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.streams.write(stream, bytes)
    }

    fn read_stdin(&mut self, buffer: &mut [u8]) -> Stdin {
        self.streams.read_stdin(buffer)
    }

    fn disk(&mut self) -> Option<&mut dyn Disk> {
        Some(&mut self.disk)
    }

    fn program_names(&mut self) -> Vec<String> {
        sd8516_roms::PROGRAMS.iter().map(|bundled| bundled.name.into()).collect()
    }

    fn program(&mut self, name: &str) -> Option<Program> {
        sd8516_roms::program(name)
    }
}
