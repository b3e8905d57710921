//! Reads the layout that input files and controls files share: a line that names the format and
//! its version, then lines of words, with `#` comments.

use std::ops::Range;

use anyhow::{Result, anyhow};
use sd8516_diagnostics::{Diagnostic, SourceMap, did_you_mean};

/// A run of characters without spaces, or a text with its quotes.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a [u8],
    offset: usize,
}

pub struct Mistake {
    place: Range<usize>,
    message: String,
}

impl Word<'_> {
    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { place: self.offset..self.offset + self.text.len(), message: message.into() }
    }

    pub fn is(self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text.as_bytes())
    }

    pub fn number<T: std::str::FromStr>(self, what: &str) -> Result<T, Mistake> {
        String::from_utf8_lossy(self.text)
            .parse()
            .map_err(|_| self.mistake(format!("expected {what}")))
    }

    /// The value that this word names.
    pub fn look_up<T: Copy>(
        self,
        what: &str,
        names: &[(impl AsRef<str>, T)],
    ) -> Result<T, Mistake> {
        if let Some((_, value)) = names.iter().find(|(name, _)| self.is(name.as_ref())) {
            return Ok(*value);
        }
        let written = String::from_utf8_lossy(self.text).to_lowercase();
        let mut names = names.iter().map(|(name, _)| name.as_ref());
        let unprefixed = names
            .clone()
            .filter(|name| name.split_once('.').is_some_and(|(_, end)| end == written));
        let near =
            unprefixed.min_by_key(|name| name.len()).or_else(|| did_you_mean(&written, &mut names));
        let hint = near.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        Err(self.mistake(format!("unknown {what}{hint}")))
    }
}

/// The first line of a file.
pub fn heading(format: &str) -> String {
    format!("sd8516 {format} 1")
}

/// Checks the heading, and gives each further line's first word and the rest to `read_line`.
pub fn read(
    name: &str,
    bytes: Vec<u8>,
    format: &str,
    read_line: impl FnMut(Word, &[Word]) -> Result<(), Mistake>,
) -> Result<()> {
    let mut sources = SourceMap::default();
    let id = sources.add(name, bytes);
    let file = sources.file(id);
    read_lines(file.text(), &heading(format), read_line).map_err(|mistake| {
        let diagnostic = Diagnostic::error(file.span(mistake.place), mistake.message);
        anyhow!(crate::messages::Rendered(sources.render(&diagnostic, false)))
    })
}

fn read_lines(
    text: &[u8],
    heading: &str,
    mut read_line: impl FnMut(Word, &[Word]) -> Result<(), Mistake>,
) -> Result<(), Mistake> {
    let unheaded =
        |place| Mistake { place, message: format!("the first line must be `{heading}`") };
    let (mut offset, mut headed) = (0, false);
    for line in text.split(|&byte| byte == b'\n' || byte == b'\r') {
        match words(line, offset)?.as_slice() {
            [] => {}
            [first, rest @ ..] if headed => read_line(*first, rest)?,
            words
                if words.len() == 3
                    && words.iter().zip(heading.split(' ')).all(|(word, text)| word.is(text)) =>
            {
                headed = true;
            }
            _ => return Err(unheaded(offset..offset + line.len())),
        }
        offset += line.len() + 1;
    }
    if headed { Ok(()) } else { Err(unheaded(0..0)) }
}

fn words(line: &[u8], line_offset: usize) -> Result<Vec<Word<'_>>, Mistake> {
    let mut words = Vec::new();
    let mut rest = line.trim_ascii_start();
    while rest.first().is_some_and(|&byte| byte != b'#') {
        let whole = Word { text: rest, offset: line_offset + line.len() - rest.len() };
        let length = if rest[0] == b'"' {
            quoted_length(rest).ok_or_else(|| whole.mistake("this text has no closing quote"))?
        } else {
            rest.iter()
                .position(|&byte| byte.is_ascii_whitespace() || byte == b'#')
                .unwrap_or(rest.len())
        };
        words.push(Word { text: &rest[..length], ..whole });
        rest = rest[length..].trim_ascii_start();
    }
    Ok(words)
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut index = 1;
    loop {
        match text.get(index)? {
            b'"' => return Some(index + 1),
            b'\\' => index += 2,
            _ => index += 1,
        }
    }
}
