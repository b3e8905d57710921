//! The guest's standard streams, joined to this process's.

use std::collections::VecDeque;
use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use sd8516_machine::{Stdin, Stream};

use super::signals;

const BUFFER_SIZE: usize = 1 << 16;
/// How long output may wait in the buffer, and how long Ctrl-C may wait for a read.
const PATIENCE: Duration = Duration::from_millis(15);

pub struct Console {
    /// Bytes for `stream`. One buffer serves both streams, so that they stay in order.
    unwritten: Vec<u8>,
    stream: Stream,
    flushed: Instant,
    failure: Option<io::ErrorKind>,
    unread: VecDeque<u8>,
    /// Started at the first read, so that a program that reads nothing leaves stdin alone.
    reader: Option<Receiver<Vec<u8>>>,
}

impl Console {
    pub fn new() -> Self {
        Self {
            unwritten: Vec::new(),
            stream: Stream::Output,
            flushed: Instant::now(),
            failure: None,
            unread: VecDeque::new(),
            reader: None,
        }
    }

    /// Why output was lost, if any was.
    pub fn failure(&self) -> Option<io::ErrorKind> {
        self.failure
    }

    pub fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if stream != self.stream || self.unwritten.len() >= BUFFER_SIZE {
            self.flush();
            self.stream = stream;
        }
        self.unwritten.extend_from_slice(bytes);
        self.failure.map_or(Ok(()), |kind| Err(kind.into()))
    }

    pub fn flush(&mut self) {
        let send = |stream: &mut dyn Write| {
            stream.write_all(&self.unwritten).and_then(|()| stream.flush())
        };
        let sent = match self.stream {
            _ if self.unwritten.is_empty() => return,
            Stream::Output => send(&mut io::stdout()),
            Stream::Error => send(&mut io::stderr()),
        };
        self.failure = self.failure.or(sent.err().map(|error| error.kind()));
        self.unwritten.clear();
        self.flushed = Instant::now();
    }

    pub fn flush_if_stale(&mut self) {
        if !self.unwritten.is_empty() && self.flushed.elapsed() > PATIENCE {
            self.flush();
        }
    }

    /// Reads until `buffer` is full or a line ends.
    pub fn read(&mut self, buffer: &mut [u8]) -> Stdin {
        let mut count = 0;
        while count < buffer.len() && !buffer[..count].ends_with(b"\n") {
            if let Some(byte) = self.unread.pop_front() {
                buffer[count] = byte;
                count += 1;
                continue;
            }
            // The prompt must show before its answer is awaited.
            self.flush();
            match self.reader.get_or_insert_with(start_reader).recv_timeout(PATIENCE) {
                Ok(bytes) => self.unread = bytes.into(),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) if signals::status().is_some() => {
                    return Stdin::Keyboard;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Stdin::Read(count)
    }
}

/// Reads on another thread, since Ctrl-C does not end a read.
fn start_reader() -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(0);
    std::thread::spawn(move || {
        let mut stdin = io::BufReader::with_capacity(BUFFER_SIZE, io::stdin());
        while let Ok(bytes @ [_, ..]) = stdin.fill_buf() {
            let length = bytes.len();
            if sender.send(bytes.to_vec()).is_err() {
                break;
            }
            stdin.consume(length);
        }
    });
    receiver
}
