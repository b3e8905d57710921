//! The guest's standard streams, joined to this process's or kept in memory.

use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Instant;

use sd8516_machine::{Stdin, Stream};

use crate::messages::tell;
use crate::output;
use crate::signals::{self, PATIENCE};

const BUFFER_SIZE: usize = 1 << 16;
/// The most host memory for captured output that nobody has taken.
const MOST_CAPTURED: usize = 64 << 20;

/// Started at the first read, so that a program that reads nothing leaves stdin alone.
static STDIN: LazyLock<Mutex<Receiver<Vec<u8>>>> = LazyLock::new(|| start_reader().into());

/// Where the guest's standard input comes from.
pub enum Feed {
    Stdin,
    Keyboard,
    /// These, and then its end.
    Bytes(Vec<u8>),
    /// What this gives each time that more is needed. No bytes is the end, and `None` an interruption.
    Asked(Box<dyn FnMut() -> Option<Vec<u8>>>),
}

pub struct Streams {
    pub input: Feed,
    /// Whether output is kept for [`super::Session::take_output`], rather than written.
    pub capture: bool,
}

pub struct Console {
    /// Bytes for `stream`. One buffer serves both streams, so that they stay in order.
    unwritten: Vec<u8>,
    stream: Stream,
    flushed: Instant,
    failure: Option<io::ErrorKind>,
    captured: Option<Vec<(Stream, Vec<u8>)>>,
    captured_size: usize,
    unread: VecDeque<u8>,
    feed: Feed,
    /// Counts as a signal once it is set.
    pub stop: Option<Arc<AtomicBool>>,
}

impl Console {
    pub fn new(Streams { mut input, capture }: Streams) -> Self {
        let unread =
            if let Feed::Bytes(bytes) = &mut input { std::mem::take(bytes) } else { Vec::new() };
        Self {
            unwritten: Vec::new(),
            stream: Stream::Output,
            flushed: Instant::now(),
            failure: None,
            captured: capture.then(Vec::new),
            captured_size: 0,
            unread: unread.into(),
            feed: input,
            stop: None,
        }
    }

    pub fn take_captured(&mut self) -> Vec<(Stream, Vec<u8>)> {
        self.flush();
        self.captured_size = 0;
        self.captured.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Says something about the run on stderr, after all that the guest has written.
    pub fn report(&mut self, text: &str) {
        self.flush();
        match &mut self.captured {
            _ if text.is_empty() => {}
            Some(captured) => captured.push((Stream::Error, text.into())),
            None => tell(text),
        }
    }

    /// Makes `bytes` the next to be read.
    pub fn give_back(&mut self, bytes: Vec<u8>) {
        bytes.into_iter().rev().for_each(|byte| self.unread.push_front(byte));
    }

    /// Whether the run has been asked to stop, or its output has failed.
    pub fn is_interrupted(&self) -> bool {
        let is_asked = self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed));
        is_asked || signals::status().is_some() || self.failure.is_some()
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
        let sent = match (&mut self.captured, self.stream) {
            _ if self.unwritten.is_empty() => return,
            (None, stream) => output::write(stream, &self.unwritten),
            (Some(_), _) if self.captured_size > MOST_CAPTURED => {
                Err(io::ErrorKind::QuotaExceeded.into())
            }
            (Some(captured), stream) => {
                self.captured_size += self.unwritten.len() + size_of::<(Stream, Vec<u8>)>();
                captured.push((stream, self.unwritten.clone()));
                Ok(())
            }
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
            match self.feed {
                Feed::Stdin | Feed::Asked(_) => {}
                Feed::Keyboard if count == 0 => return Stdin::Keyboard,
                Feed::Keyboard | Feed::Bytes(_) => break,
            }
            // The prompt must show before its answer is awaited.
            self.flush();
            if let Feed::Asked(ask) = &mut self.feed {
                match ask() {
                    Some(bytes) if !bytes.is_empty() => self.unread = bytes.into(),
                    None if count == 0 => return Stdin::Keyboard,
                    _ => break,
                }
                continue;
            }
            match STDIN.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(PATIENCE) {
                Ok(bytes) => self.unread = bytes.into(),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) if self.is_interrupted() => {
                    self.give_back(buffer[..count].into());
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
