//! The words of a command line, and of the response files that it names.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::PathBuf;

use sd8516_diagnostics::without_utf16;

use crate::{Error, Result, files};

const MOST_RESPONSE_FILES: usize = 1000;
const MOST_RESPONSE_MEGABYTES: usize = 4;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// The words that are still to be read, with response files opened as they come.
pub(crate) struct Words {
    pub queue: VecDeque<OsString>,
    pub response_files: Vec<PathBuf>,
    bytes_read: usize,
}

impl Words {
    pub fn new(words: impl IntoIterator<Item = OsString>) -> Self {
        Self { queue: words.into_iter().collect(), response_files: Vec::new(), bytes_read: 0 }
    }

    pub fn next(&mut self) -> Result<Option<OsString>> {
        while let Some(word) = self.queue.pop_front() {
            let Some(name) = word.to_str().and_then(|word| word.strip_prefix('@')) else {
                return Ok(Some(word));
            };
            self.response_files.push(name.into());
            if self.response_files.len() > MOST_RESPONSE_FILES {
                return Err(Error::new(format!(
                    "{name}: response files include each other without end"
                )));
            }
            let mut bytes = without_utf16(files::read(name.as_ref())?.into()).into_owned();
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
            self.bytes_read += bytes.len();
            if self.bytes_read > MOST_RESPONSE_MEGABYTES << 20 {
                return Err(Error::new(format!(
                    "{name}: response files come to more than {MOST_RESPONSE_MEGABYTES} MiB"
                )));
            }
            let words = shlex::bytes::split(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes))
                .ok_or_else(|| Error::new(format!("{name}: a quote is not closed")))?;
            let words =
                words.into_iter().map(String::from_utf8).collect::<std::result::Result<_, _>>();
            self.insert(words.map_err(|error| {
                let word = String::from_utf8_lossy(error.as_bytes());
                Error::new(format!("{name}: '{word}' is not UTF-8; save the file as UTF-8"))
            })?);
        }
        Ok(None)
    }

    pub fn insert(&mut self, words: Vec<String>) {
        words.into_iter().rev().for_each(|word| self.queue.push_front(word.into()));
    }

    pub fn value_of(&mut self, flag: &str) -> Result<String> {
        let word =
            self.queue.pop_front().ok_or_else(|| Error::new(format!("'{flag}' needs a value")))?;
        word.into_string()
            .map_err(|word| Error::new(format!("the value {word:?} of '{flag}' is not UTF-8")))
    }
}
