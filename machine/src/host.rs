//! What the machine asks of the computer that it runs on.

use std::io::{self, SeekFrom};

use sd8516_map as map;
use sd8516_object::Program;
use serde::{Deserialize, Serialize};

/// One of the guest's two outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// The answer to a read of standard input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdin {
    /// This many bytes were read. 0 means the end.
    Read(usize),
    /// The guest is to wait for what is typed, through [`crate::Machine::input`].
    Keyboard,
}

/// Everything outside the machine. How long it takes to answer makes no difference to the guest.
pub trait Host {
    /// Called often, with few bytes: buffer them. An error ends the run.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    /// Reads until `buffer` is full or a line ends, so that a run does not depend on how a pipe delivers.
    fn read_stdin(&mut self, buffer: &mut [u8]) -> Stdin;

    /// The disk, if one is fitted.
    fn disk(&mut self) -> Option<&mut dyn Disk> {
        None
    }

    /// The names of the programs that the KERNAL's prompt can launch.
    fn program_names(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// One of those programs.
    fn program(&mut self, _name: &str) -> Option<Program> {
        None
    }
}

/// The guest's files. The implementation must keep `name` from leading anywhere else.
///
/// The machine chooses each `handle`, and uses it only while it is open and as its [`Access`] allows.
/// The guest is told an error's [`io::ErrorKind`].
pub trait Disk {
    fn open(&mut self, handle: u8, name: &str, access: Access) -> io::Result<()>;
    fn close(&mut self, handle: u8) -> io::Result<()>;
    /// Fills `buffer`, unless the file ends first.
    fn read(&mut self, handle: u8, buffer: &mut [u8]) -> io::Result<usize>;
    fn write(&mut self, handle: u8, bytes: &[u8]) -> io::Result<()>;
    fn seek(&mut self, handle: u8, to: SeekFrom) -> io::Result<u64>;
    fn remove(&mut self, name: &str) -> io::Result<()>;
    fn rename(&mut self, from: &str, to: &str) -> io::Result<()>;
    /// In any order.
    fn list(&mut self) -> io::Result<Vec<String>>;
}

/// How a file is opened. The fields mean what they do in [`std::fs::OpenOptions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub read: bool,
    /// Also set for appending.
    pub write: bool,
    pub create: bool,
    pub truncate: bool,
    pub append: bool,
    pub create_new: bool,
}

/// A file that the guest has open.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OpenFile {
    pub name: String,
    pub access: Access,
    /// Where the last read, write or seek left off.
    pub position: u64,
    /// What the guest has put in a file that was empty once opened.
    pub contents: Option<Digest>,
}

/// Tells a file's contents from others. It can follow writes in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest {
    pub length: u64,
    sum: u64,
}

impl Digest {
    /// Adds `bytes` at `position`, or takes them away if they are there. Zeros count as a hole does.
    pub fn toggle(&mut self, position: u64, bytes: &[u8]) {
        for (at, &byte) in (position..).zip(bytes).filter(|&(_, &byte)| byte != 0) {
            let mix = |x: u64| (x ^ x >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            self.sum ^= mix(mix(mix(at << 8 | u64::from(byte))));
        }
        if !bytes.is_empty() {
            self.length = self.length.max(position + bytes.len() as u64);
        }
    }
}

/// Appends.
impl io::Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.toggle(self.length, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Access {
    pub(crate) fn from_bits(bits: u8) -> Access {
        Access {
            read: bits & map::IO_OPEN_READ != 0,
            write: bits & (map::IO_OPEN_WRITE | map::IO_OPEN_APPEND) != 0,
            create: bits & map::IO_OPEN_CREATE != 0,
            truncate: bits & map::IO_OPEN_TRUNCATE != 0,
            append: bits & map::IO_OPEN_APPEND != 0,
            create_new: bits & map::IO_OPEN_NEW != 0,
        }
    }
}

/// A host with no disk, whose streams are in memory: for tests and for embedding.
#[derive(Clone, Debug, Default)]
pub struct BufferHost {
    /// What is left of standard input. With `None`, the guest waits for the keyboard.
    pub stdin: Option<std::collections::VecDeque<u8>>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Host for BufferHost {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Output => self.stdout.extend_from_slice(bytes),
            Stream::Error => self.stderr.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn read_stdin(&mut self, buffer: &mut [u8]) -> Stdin {
        let Some(stdin) = &mut self.stdin else { return Stdin::Keyboard };
        let line_end = stdin.iter().take(buffer.len()).position(|&byte| byte == b'\n');
        let count = line_end.map_or(stdin.len().min(buffer.len()), |index| index + 1);
        buffer.iter_mut().zip(stdin.drain(..count)).for_each(|(place, byte)| *place = byte);
        Stdin::Read(count)
    }
}
