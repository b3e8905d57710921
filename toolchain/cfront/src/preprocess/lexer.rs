//! Bytes to preprocessing tokens.
//!
//! [`scan`] measures one token in plain text. Line splices and trigraphs are rare, so the [`Lexer`] only watches
//! for the next one, and scans a cleaned copy when a token comes near it.

use crate::context::{Context, Loc};
use crate::messages::catalogue as msg;
use crate::token::{Token, TokenKind};
use sd8516_diagnostics::Span;

/// How far past a token's end [`scan`] may look: the length of `\U0001F600`.
const LOOKAHEAD: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lexeme {
    Comment,
    OpenComment,
    Punctuator,
    /// An identifier with a `\u` escape in it.
    EscapedWord,
    Other(TokenKind),
}

/// The kind and length of the token that starts `text`, which is not empty and does not start with white space.
pub fn scan(text: &[u8]) -> (Lexeme, usize) {
    let punctuator = |length| (Lexeme::Punctuator, length);
    match *text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            (Lexeme::Other(TokenKind::Number), number_length(text))
        }
        [b'"' | b'\'', ..] => quoted(text, 0).unwrap_or((Lexeme::Other(TokenKind::Stray), 1)),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => quoted(text, 1).unwrap_or_else(|| word(text)),
        [b'u', b'8', b'"' | b'\'', ..] => quoted(text, 2).unwrap_or_else(|| word(text)),
        // Such a quote would be tried against the whole rest of the line, as would each after it.
        [b'\\', b'"' | b'\'', ..] => (Lexeme::Other(TokenKind::Stray), 2),
        [b'/', b'/', ..] => {
            (Lexeme::Comment, memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()))
        }
        [b'/', b'*', ..] => {
            match memchr::memchr_iter(b'/', text).find(|&at| at > 2 && text[at - 1] == b'*') {
                Some(at) => (Lexeme::Comment, at + 1),
                None => (Lexeme::OpenComment, text.len()),
            }
        }
        [b'%', b':', b'%', b':', ..] => punctuator(4),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => punctuator(3),
        [
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!',
            b'=',
            ..,
        ]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..]
        | [b'%', b':', ..] => punctuator(2),
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'), second, ..]
            if first == second =>
        {
            punctuator(2)
        }
        [
            b'!'
            | b'#'
            | b'%'
            | b'&'
            | b'('..=b'/'
            | b':'..=b'?'
            | b'['
            | b']'
            | b'^'
            | b'{'..=b'~',
            ..,
        ] => punctuator(1),
        _ => word(text),
    }
}

fn word(text: &[u8]) -> (Lexeme, usize) {
    let (mut length, mut lexeme) = (0, Lexeme::Other(TokenKind::Identifier));
    loop {
        match text.get(length) {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$') => length += 1,
            Some(b'\\') if let Some((_, size)) = universal_character(&text[length..]) => {
                lexeme = Lexeme::EscapedWord;
                length += size;
            }
            Some(0x80..)
                if let Some(letter) =
                    first_char(&text[length..]).filter(|c| c.is_alphanumeric()) =>
            {
                length += letter.len_utf8();
            }
            _ if length == 0 => {
                return (
                    Lexeme::Other(TokenKind::Stray),
                    first_char(text).map_or(1, char::len_utf8),
                );
            }
            _ => return (lexeme, length),
        }
    }
}

/// The UTF-8 character that starts `text`.
pub fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The character and length of a `\u` or `\U` escape that starts `text`.
pub fn universal_character(text: &[u8]) -> Option<(char, usize)> {
    let length = match text {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => return None,
    };
    let code = text
        .get(2..length)?
        .iter()
        .try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))?;
    Some((char::from_u32(code)?, length))
}

fn number_length(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match text[length..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..]
            | [b'\'', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => 2,
            [b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.', ..] => 1,
            _ => return length,
        };
    }
}

fn quoted(text: &[u8], prefix: usize) -> Option<(Lexeme, usize)> {
    let quote = text[prefix];
    let mut at = prefix + 1;
    loop {
        match *text.get(at)? {
            b'\n' | b'\r' => return None,
            b'\\' => at += 2,
            byte if byte == quote => break,
            _ => at += 1,
        }
    }
    Some((
        Lexeme::Other(if quote == b'"' { TokenKind::String } else { TokenKind::Character }),
        at + 1,
    ))
}

/// A part of a line that has not been made into tokens.
#[derive(Clone, Copy, Default)]
pub struct Unread<'a> {
    pub text: &'a [u8],
    /// The source map's offset of the text.
    pub base: u32,
}

impl<'a> Unread<'a> {
    pub fn tokens(self, cx: &'a Context<'a>) -> Vec<Token<'a>> {
        Lexer { starts_line: false, ..Lexer::new(cx, self.text, self.base) }.rest_of_line()
    }
}

pub struct Lexer<'a> {
    cx: &'a Context<'a>,
    text: &'a [u8],
    /// The source map's offset of the text.
    base: u32,
    at: usize,
    starts_line: bool,
    follows_space: bool,
    /// Where the next line splice or trigraph is, unless that has been passed.
    irregular: usize,
    cleaned: Vec<u8>,
}

impl<'a> Lexer<'a> {
    pub fn new(cx: &'a Context<'a>, text: &'a [u8], base: u32) -> Self {
        let mut lexer = Self {
            cx,
            text,
            base,
            at: 0,
            starts_line: true,
            follows_space: false,
            irregular: 0,
            cleaned: Vec::new(),
        };
        lexer.find_irregular();
        lexer
    }

    pub fn offset(&self) -> u32 {
        self.base + self.at as u32
    }

    /// The next token, or `End` at the end of the text.
    pub fn next(&mut self) -> Token<'a> {
        self.token(true)
    }

    /// The next token, or `End` at the end of the line.
    pub fn next_on_line(&mut self) -> Token<'a> {
        self.token(false)
    }

    pub fn rest_of_line(&mut self) -> Vec<Token<'a>> {
        std::iter::from_fn(|| {
            Some(self.next_on_line()).filter(|token| token.kind != TokenKind::End)
        })
        .collect()
    }

    /// Passes the rest of the line without interning anything.
    pub fn skip_line(&mut self) -> Unread<'a> {
        let (start, base) = (self.at, self.offset());
        match self.plain_line_end() {
            Some(end) => self.at = end,
            None => while self.advance(false).is_some() {},
        }
        Unread { text: &self.text[start..self.at], base }
    }

    /// Where the line ends, unless that may depend on a comment.
    fn plain_line_end(&self) -> Option<usize> {
        let mut at = self.at;
        loop {
            at += match self.text[at..] {
                [] | [b'\n' | b'\r', ..] => return Some(at),
                [b'/', b'*' | b'\\' | b'?', ..] => return None,
                [b'\\' | b'?', ..] => self.irregular_at(at).map_or(1, |(_, length)| length),
                _ => 1,
            };
        }
    }

    /// Reads what follows `#define`, up to the body: the name, and any parameters with their parentheses.
    pub fn macro_head(&mut self) -> Vec<Token<'a>> {
        let mut head = vec![self.next_on_line()];
        self.skip_space(false);
        if !self.follows_space && self.text.get(self.at) == Some(&b'(') {
            let ends = |token: &Token| matches!(token.kind, TokenKind::RightParen | TokenKind::End);
            while !head.last().is_some_and(ends) {
                head.push(self.next_on_line());
            }
        }
        head.pop_if(|last| last.kind == TokenKind::End);
        head
    }

    /// Reads `<name>`, in which `//` and `'` mean nothing.
    pub fn header_name(&mut self) -> Option<Token<'a>> {
        self.skip_space(false);
        let rest = self.text[self.at..].strip_prefix(b"<")?;
        let length = memchr::memchr3(b'>', b'\n', b'\\', rest).filter(|&at| rest[at] == b'>')? + 2;
        let start = self.at;
        self.at += length;
        Some(Token::new(
            TokenKind::String,
            self.cx.intern(&self.text[start..self.at]),
            self.loc_from(start),
        ))
    }

    fn loc_from(&self, start: usize) -> Loc {
        Loc::at(Span::new(self.base + start as u32, self.offset()))
    }

    fn token(&mut self, cross_lines: bool) -> Token<'a> {
        let Some((lexeme, start, was_cleaned)) = self.advance(cross_lines) else {
            return Token::new(TokenKind::End, self.cx.name(""), self.loc_from(self.at));
        };
        let bytes = if was_cleaned { &self.cleaned } else { &self.text[start..self.at] };
        let text = if lexeme == Lexeme::EscapedWord {
            self.cx.intern(&unescape(bytes))
        } else {
            self.cx.intern(bytes)
        };
        let kind = match lexeme {
            Lexeme::Other(kind) => kind,
            Lexeme::Punctuator => text.0.kind,
            _ => TokenKind::Identifier,
        };
        let (starts_line, follows_space) =
            (std::mem::take(&mut self.starts_line), std::mem::take(&mut self.follows_space));
        Token { kind, text, loc: self.loc_from(start), starts_line, follows_space, painted: false }
    }

    /// Moves past the next token. Returns where it starts, and whether its text is in `cleaned`.
    fn advance(&mut self, cross_lines: bool) -> Option<(Lexeme, usize, bool)> {
        loop {
            self.skip_space(cross_lines);
            let start = self.at;
            if matches!(self.text.get(start), None | Some(b'\n' | b'\r')) {
                return None;
            }
            if self.irregular < start {
                self.find_irregular();
            }
            let (mut lexeme, length) = scan(&self.text[start..]);
            let near_irregular = self.may_reach_irregular(lexeme, start + length);
            if near_irregular {
                lexeme = self.scan_cleaned();
            } else {
                self.at += length;
            }
            match lexeme {
                Lexeme::Comment => self.follows_space = true,
                Lexeme::OpenComment => {
                    let span = Span::new(self.base + start as u32, self.base + start as u32 + 2);
                    self.cx.report(Loc::at(span), msg::unterminated_comment());
                }
                _ => return Some((lexeme, start, near_irregular)),
            }
        }
    }

    /// Whether a token that seems to stop at `end` could be another in the cleaned text.
    fn may_reach_irregular(&self, lexeme: Lexeme, end: usize) -> bool {
        let next = self.text.get(end);
        match self.irregular.checked_sub(end) {
            _ if self.irregular == usize::MAX => false,
            None | Some(0) => true,
            // A quote that looks open may be closed after a splice with blanks or a CR in it.
            _ if lexeme == Lexeme::Other(TokenKind::Stray)
                || matches!(next, Some(b'"' | b'\'')) =>
            {
                true
            }
            Some(gap) => {
                gap < LOOKAHEAD
                    && !self.text[end..self.irregular].iter().any(u8::is_ascii_whitespace)
            }
        }
    }

    fn skip_space(&mut self, cross_lines: bool) {
        loop {
            match self.text.get(self.at) {
                // Old editors end a file with Ctrl-Z.
                Some(b' ' | b'\t' | 0x0B | 0x0C | 0x1A) => self.follows_space = true,
                // Code copied from a web page has no-break spaces.
                Some(0xC2) if self.text.get(self.at + 1) == Some(&0xA0) => {
                    self.follows_space = true;
                    self.at += 1;
                }
                Some(b'\n' | b'\r') if cross_lines => {
                    (self.starts_line, self.follows_space) = (true, true)
                }
                Some(b'\\' | b'?') if let Some((None, length)) = self.irregular_at(self.at) => {
                    self.at += length - 1
                }
                _ => return,
            }
            self.at += 1;
        }
    }

    /// The meaning (none, for a line splice) and length of the irregularity at `at`.
    fn irregular_at(&self, at: usize) -> Option<(Option<u8>, usize)> {
        let (byte, length) = match self.text[at..] {
            [b'\\', ..] => (b'\\', 1),
            [b'?', b'?', third, ..] if self.cx.options.language.trigraphs => {
                (b"#[\\]^{|}~"[memchr::memchr(third, b"=(/)'<!>-")?], 3)
            }
            _ => return None,
        };
        let blanks =
            self.text[at + length..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match self.text[at + length + blanks..] {
            [b'\r', b'\n', ..] if byte == b'\\' => Some((None, length + blanks + 2)),
            [b'\r' | b'\n', ..] if byte == b'\\' => Some((None, length + blanks + 1)),
            _ => (length == 3).then_some((Some(byte), 3)),
        }
    }

    fn find_irregular(&mut self) {
        let mut candidates =
            memchr::memchr2_iter(b'\\', b'?', &self.text[self.at..]).map(|at| self.at + at);
        self.irregular =
            candidates.find(|&at| self.irregular_at(at).is_some()).unwrap_or(usize::MAX);
    }

    /// Each byte that the text from here stands for, with the position after it.
    fn clean_bytes(&self) -> impl Iterator<Item = (u8, usize)> {
        let mut at = self.at;
        std::iter::from_fn(move || {
            loop {
                let plain = *self.text.get(at)?;
                let (byte, length) = self.irregular_at(at).unwrap_or((Some(plain), 1));
                at += length;
                if let Some(byte) = byte {
                    return Some((byte, at));
                }
            }
        })
    }

    #[cold]
    fn scan_cleaned(&mut self) -> Lexeme {
        let mut window = 2 * LOOKAHEAD;
        loop {
            self.cleaned = self.clean_bytes().take(window).map(|(byte, _)| byte).collect();
            let (lexeme, length) = scan(&self.cleaned);
            let quote = match lexeme {
                Lexeme::Other(TokenKind::Stray) => self.cleaned.first(),
                Lexeme::Other(TokenKind::Identifier) => self.cleaned.get(length),
                _ => None,
            };
            let opens_quote = matches!(quote, Some(b'"' | b'\''))
                && memchr::memchr2(b'\n', b'\r', &self.cleaned).is_none();
            if self.cleaned.len() < window || (length + LOOKAHEAD <= window && !opens_quote) {
                let end =
                    self.clean_bytes().nth(length - 1).map_or(self.text.len(), |(_, end)| end);
                self.at = end;
                self.cleaned.truncate(length);
                return lexeme;
            }
            window *= 4;
        }
    }
}

fn unescape(mut word: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    while let [first, ..] = word {
        let length = match universal_character(word) {
            Some((letter, length)) => {
                text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
                length
            }
            None => {
                text.push(*first);
                1
            }
        };
        word = &word[length..];
    }
    text
}
