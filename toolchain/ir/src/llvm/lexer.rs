//! Splits LLVM IR into tokens, and steps through them.

use super::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, type, number or punctuation mark.
    Word,
    Local,
    Global,
    /// `name:`
    Label,
    /// `!name`, or a lone `!`.
    Metadata,
    /// `#0` or `#dbg_value`.
    Hash,
    /// With its quotes.
    String,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without its sigil.
    pub text: &'a str,
    pub line: u32,
    pub column: u32,
}

impl Token<'_> {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { line: self.line, column: self.column, message: message.into() }
    }

    pub fn unsupported(&self, what: impl std::fmt::Display) -> Error {
        self.error(format!("{what} is not supported"))
    }

    pub fn is(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word
    }

    /// The text without quotes, its escapes decoded.
    pub fn bytes(&self) -> Vec<u8> {
        let mut rest = self.text.trim_matches('"').as_bytes();
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(&byte) = rest.split_off_first() {
            let hex = || u8::from_str_radix(std::str::from_utf8(rest.get(..2)?).ok()?, 16).ok();
            let (decoded, used) = match byte {
                b'\\' if rest.first() == Some(&b'\\') => (byte, 1),
                b'\\' => hex().map_or((byte, 0), |decoded| (decoded, 2)),
                _ => (byte, 0),
            };
            bytes.push(decoded);
            rest = &rest[used..];
        }
        bytes
    }

    pub fn string(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

pub(super) struct Tokens<'a> {
    /// The last is `Kind::End`.
    pub all: Vec<Token<'a>>,
    pub position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut all = Vec::with_capacity(text.len() / 4);
        let mut lines = 0;
        for (whole, line) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
            lines = line;
            let mut rest = whole.trim_start();
            while !rest.is_empty() && !rest.starts_with(';') {
                let column = (whole.len() - rest.len()) as u32 + 1;
                let unclosed =
                    || Error { line, column, message: "this string has no closing quote".into() };
                let (kind, text, tail) = split_token(rest).ok_or_else(unclosed)?;
                all.push(Token { kind, text, line, column });
                rest = tail.trim_start();
            }
        }
        all.push(Token { kind: Kind::End, text: "end of file", line: lines.max(1), column: 1 });
        Ok(Tokens { all, position: 0 })
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.all[(self.position + count).min(self.all.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn take(&mut self) -> Token<'a> {
        self.position += 1;
        self.all[(self.position - 1).min(self.all.len() - 1)]
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.peek().is(word);
        self.position += usize::from(found);
        found
    }

    pub fn expected(&self, what: &str) -> Error {
        self.peek().error(format!("expected {what}, found '{}'", self.peek().text))
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("'{word}'"))) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.peek().kind == kind { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    pub fn number(&mut self) -> Result<u32> {
        let number = self.peek().text.parse().map_err(|_| self.expected("a number below 2^32"))?;
        self.take();
        Ok(number)
    }

    pub fn alignment(&mut self) -> Result<u32> {
        let token = self.peek();
        let is_valid = |align: &u32| align.is_power_of_two() && *align <= 1 << 16;
        Some(self.number()?)
            .filter(is_valid)
            .ok_or_else(|| token.error("an alignment is a power of two up to 65536"))
    }

    /// Whether a list goes on: takes the comma before each item but the first, or else `close`.
    pub fn list_continues(&mut self, is_first: bool, close: &str) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if is_first || self.eat(",") {
            Ok(true)
        } else {
            Err(self.expected(&format!("',' or '{close}'")))
        }
    }

    /// Skips a bracketed group, if one comes next.
    pub fn skip_group(&mut self, open: &str, close: &str) {
        let mut depth = usize::from(self.eat(open));
        while depth > 0 && self.peek().kind != Kind::End {
            let token = self.take();
            depth = depth + usize::from(token.is(open)) - usize::from(token.is(close));
        }
    }

    pub fn skip_line(&mut self) {
        let line = self.take().line;
        while self.peek().line == line && self.peek().kind != Kind::End {
            self.take();
        }
    }

    /// Skips `!name !0` or `!name !{...}`, if it comes next.
    pub fn skip_attachment(&mut self) -> bool {
        if self.peek().kind != Kind::Metadata || self.ahead(1).kind != Kind::Metadata {
            return false;
        }
        self.take();
        if self.take().text.is_empty() {
            self.skip_group("{", "}");
        }
        self.skip_group("(", ")");
        true
    }
}

/// The first token of `text`, and what follows it.
fn split_token(text: &str) -> Option<(Kind, &str, &str)> {
    let (mut kind, body) = match text.as_bytes()[0] {
        b'%' => (Kind::Local, &text[1..]),
        b'@' => (Kind::Global, &text[1..]),
        b'!' => (Kind::Metadata, &text[1..]),
        b'#' => (Kind::Hash, &text[1..]),
        b'"' => (Kind::String, text),
        _ => (Kind::Word, text),
    };
    let len = match body.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => body.bytes().take_while(|&byte| is_name_byte(byte) || byte == b'+').count(),
    };
    if len == 0 && kind == Kind::Word {
        let (mark, rest) = text.split_at(text.chars().next()?.len_utf8());
        return Some((kind, mark, rest));
    }
    let (name, mut rest) = body.split_at(len);
    if matches!(kind, Kind::Word | Kind::String) && rest.starts_with(':') {
        (kind, rest) = (Kind::Label, &rest[1..]);
    }
    Some((kind, name, rest))
}
