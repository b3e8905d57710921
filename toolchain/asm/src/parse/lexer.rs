//! Splits one line into tokens. Text is bytes, so comments and strings may be in any encoding.

use sd8516_diagnostics::{Diagnostic, Span};

use super::Result;

const PUNCTUATION: [&str; 33] = [
    "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "&", "|", "^", "~",
    "!", "<", ">", "(", ")", "[", "]", "{", "}", ",", ":", "=", "#", "@", "$", "\\",
];

/// As text copied from a web page has it.
const NO_BREAK_SPACE: &[u8] = "\u{A0}".as_bytes();

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A mnemonic, register, directive or symbol.
    Name(&'a str),
    Number(i64),
    /// `1f` or `1b`.
    Numbered {
        number: i64,
        forward: bool,
    },
    Text(Vec<u8>),
    Mark(&'static str),
    End,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

/// A place in a line. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    /// The source map's offset of `rest`.
    at: u32,
    /// The last token taken.
    pub last: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a [u8], at: u32) -> Self {
        Self { rest: line, at, last: Span::new(at, at) }
    }

    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(count);
        (self.rest, self.at) = (rest, self.at + count as u32);
        self.last.end = self.at;
        taken
    }

    fn take_word(&mut self) -> &'a str {
        let length = self.rest.iter().take_while(|&&byte| is_name_byte(byte)).count();
        str::from_utf8(self.take(length)).unwrap_or_default()
    }

    fn skip_space(&mut self) {
        let last = self.last;
        loop {
            match self.rest {
                [b' ' | b'\t' | 0x0C | 0x1A | 0xA0, ..] => self.take(1),
                rest if rest.starts_with(NO_BREAK_SPACE) => self.take(NO_BREAK_SPACE.len()),
                _ => break,
            };
        }
        self.last = last;
    }

    /// The rest of the line, from its next token on.
    pub fn rest(&self) -> &'a [u8] {
        let mut ahead = *self;
        ahead.skip_space();
        ahead.rest
    }

    /// The span of the next token.
    pub fn here(&self) -> Span {
        let mut ahead = *self;
        let _ = ahead.next();
        ahead.last
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        { *self }.next().ok()
    }

    pub fn at_end(&self) -> bool {
        matches!(self.rest(), [] | [b';', ..])
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let mut ahead = *self;
        let found = self.rest().starts_with(mark.as_bytes())
            && matches!(ahead.next(), Ok(Token::Mark(next)) if next == mark);
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes a label with its colon, if the line goes on with one.
    pub fn eat_label(&mut self) -> Option<(Token<'a>, Span)> {
        let mut ahead = *self;
        ahead.eat("@");
        let label = (ahead.next().ok()?, ahead.last);
        ahead.eat(":").then(|| {
            *self = ahead;
            label
        })
    }

    pub fn expect(&mut self, mark: &str) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("'{mark}'"))) }
    }

    /// An error at the next token. If that is itself faulty, its own error.
    pub fn expected(&self, what: &str) -> Diagnostic {
        { *self }
            .next()
            .err()
            .unwrap_or_else(|| Diagnostic::error(self.here(), format!("expected {what}")))
    }

    /// An error at the last token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.last, message)
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        self.skip_space();
        self.last = Span::new(self.at, self.at);
        match *self.rest {
            [] | [b';', ..] => Ok(Token::End),
            [b'0'..=b'9', ..] => {
                let word = self.take_word();
                self.decimal_or_prefixed(word)
            }
            [b'$', digit, ..] if digit.is_ascii_alphanumeric() => {
                self.take(1);
                let digits = self.take_word();
                self.number(digits, 16)
            }
            [first, ..] if is_name_byte(first) => Ok(Token::Name(self.take_word())),
            [b'"', ..] => self.string(),
            [b'\'', ..] => self.character(),
            [first, ..] => {
                let Some(mark) =
                    PUNCTUATION.iter().find(|mark| self.rest.starts_with(mark.as_bytes()))
                else {
                    let character = self
                        .rest
                        .utf8_chunks()
                        .next()
                        .and_then(|chunk| chunk.valid().chars().next());
                    self.take(character.map_or(1, char::len_utf8));
                    return Err(self.error(match character {
                        Some(character) => format!("unexpected character {character:?}"),
                        None => format!("unexpected byte ${first:02X}"),
                    }));
                };
                self.take(mark.len());
                Ok(Token::Mark(mark))
            }
        }
    }

    /// The digits after a `%` that starts a value.
    pub fn binary(&mut self) -> Result<Token<'a>> {
        let digits = self.take_word();
        self.number(digits, 2)
    }

    fn decimal_or_prefixed(&self, word: &str) -> Result<Token<'a>> {
        let (stem, suffix) = word.split_at(word.len() - 1);
        match (word.as_bytes(), stem.parse()) {
            (_, Ok(number)) if matches!(suffix, "f" | "b") => {
                Ok(Token::Numbered { number, forward: suffix == "f" })
            }
            ([b'0', b'x' | b'X', ..], _) => self.number(&word[2..], 16),
            ([b'0', b'b' | b'B', ..], _) => self.number(&word[2..], 2),
            _ => self.number(word, 10),
        }
    }

    fn number(&self, digits: &str, radix: u32) -> Result<Token<'a>> {
        u64::from_str_radix(&digits.replace('_', ""), radix)
            .map(|number| Token::Number(number as i64))
            .map_err(|error| {
                self.error(match error.kind() {
                    std::num::IntErrorKind::PosOverflow => {
                        "this number does not fit in 64 bits".to_owned()
                    }
                    _ => format!("this is not a number in base {radix}"),
                })
            })
    }

    fn string(&mut self) -> Result<Token<'a>> {
        self.take(1);
        let mut text = Vec::new();
        while !self.rest.starts_with(b"\"") {
            let Some(byte) = self.text_byte() else {
                let hint = if text.contains(&b'"') {
                    r#"; \" is a quote inside it, so write \\ for a backslash at its end"#
                } else {
                    ""
                };
                return Err(self.error(format!("this string has no closing quote{hint}")));
            };
            text.push(byte);
        }
        self.take(1);
        Ok(Token::Text(text))
    }

    fn character(&mut self) -> Result<Token<'a>> {
        self.take(1);
        let lone_backslash = self.rest.starts_with(b"\\'") && !self.rest.starts_with(b"\\''");
        let byte = if lone_backslash { Some(self.take(1)[0]) } else { self.text_byte() };
        match (byte, self.rest) {
            (Some(byte), [b'\'', ..]) => {
                self.take(1);
                Ok(Token::Number(byte.into()))
            }
            _ => Err(self.error("expected one byte between single quotes")),
        }
    }

    /// A backslash that starts no escape is itself, as in pictures drawn with text.
    fn text_byte(&mut self) -> Option<u8> {
        let hex = |digit: u8| char::from(digit).to_digit(16);
        let (byte, length) = match *self.rest {
            [] => return None,
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'0', ..] => (0, 2),
            [b'\\', quoted @ (b'\\' | b'"' | b'\''), ..] => (quoted, 2),
            [b'\\', b'x', high, low, ..] => match (hex(high), hex(low)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, 4),
                _ => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        self.take(length);
        Some(byte)
    }
}
