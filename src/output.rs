//! Writes to this process's stdout and stderr. A reader that has stalled cannot keep a signal from ending the run.

use std::io::{self, Write};

use sd8516_machine::Stream;

pub fn write(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    match stream {
        Stream::Output => send(io::stdout().lock(), bytes),
        Stream::Error => send(io::stderr().lock(), bytes),
    }
}

#[cfg(not(unix))]
fn send(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    stream.write_all(bytes).and_then(|()| stream.flush())
}

#[cfg(unix)]
fn send(mut stream: impl Write + std::os::fd::AsFd, mut bytes: &[u8]) -> io::Result<()> {
    use std::io::ErrorKind::{Interrupted, WouldBlock, WriteZero};
    use std::os::fd::AsRawFd;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    /// How long a reader may take nothing, once a signal has come.
    const GRACE: Duration = Duration::from_millis(500);
    /// A pipe that has any room takes this much without waiting.
    const SURE_TO_FIT: usize = 512;
    /// By file descriptor.
    static ABANDONED: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];

    use rustix::event::{PollFd, PollFlags, poll};

    stream.flush()?;
    let stream = stream.as_fd();
    let is_abandoned = &ABANDONED[stream.as_raw_fd() as usize];
    let is_signalled = || crate::signals::status().is_some();
    while !bytes.is_empty() && !is_abandoned.load(Ordering::Relaxed) {
        let was_signalled = is_signalled();
        let mut wanted = [PollFd::new(&stream, PollFlags::OUT)];
        if !poll(&mut wanted, GRACE.try_into().ok().as_ref()).is_ok_and(|ready| ready > 0) {
            is_abandoned.store(was_signalled, Ordering::Relaxed);
            continue;
        }
        // A longer write may wait, but having made progress it returns when a signal comes.
        let length = if is_signalled() { bytes.len().min(SURE_TO_FIT) } else { bytes.len() };
        // The standard library's write would try again after a signal.
        match rustix::io::write(stream, &bytes[..length]).map_err(io::Error::from) {
            Ok(0) => return Err(WriteZero.into()),
            Ok(count) => bytes = &bytes[count..],
            Err(error) if matches!(error.kind(), Interrupted | WouldBlock) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
