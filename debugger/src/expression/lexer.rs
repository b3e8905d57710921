//! Splits a C expression into tokens.

use crate::{Result, fail};

/// This also bounds the depth of the parser's and the evaluator's recursion.
const MOST_TOKENS: usize = 400;
/// `$C000` is a number, as in assembly, while `$1` is an earlier value and `$AB` a register.
const FEWEST_DOLLAR_DIGITS: usize = 4;

/// Longer ones come first.
const PUNCTUATION: [&str; 45] = [
    "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "::", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!",
    "<", ">", "=", "?", ":", ",", ".", "(", ")", "[", "]", "@", ";",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// With the size and signedness that C gives it.
    Integer {
        value: u64,
        size: u32,
        signed: bool,
    },
    Float {
        value: f64,
        size: u32,
    },
    Character(u8),
    /// Without the final zero.
    String(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Literal(Literal),
    Name(String),
    /// What follows a `$`.
    Dollar(String),
    Punctuation(&'static str),
}

/// Each token, with the text from its start on.
pub fn tokens(text: &str) -> Result<Vec<(Token, &str)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if tokens.len() == MOST_TOKENS {
            fail!("An expression has at most {MOST_TOKENS} tokens.");
        }
        let (token, after) = token(rest)?;
        tokens.push((token, rest));
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn token(text: &str) -> Result<(Token, &str)> {
    let word = |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_');
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let (spelt, rest) = text.split_at(number_length(text));
            let Some(number) = number(&spelt.to_ascii_lowercase()) else {
                fail!("Invalid number \"{spelt}\".")
            };
            Ok((Token::Literal(number), rest))
        }
        [b'"', ..] => {
            quoted(text).map(|(bytes, rest)| (Token::Literal(Literal::String(bytes)), rest))
        }
        [b'\'', ..] => Ok(match quoted(text)? {
            (bytes, rest) if bytes.len() == 1 => {
                (Token::Literal(Literal::Character(bytes[0])), rest)
            }
            // A file's name, or a label that is no C name.
            (bytes, rest) => (Token::Name(String::from_utf8_lossy(&bytes).into_owned()), rest),
        }),
        [b'$', b'$', ..] => Ok((Token::Dollar("$".into()), &text[2..])),
        [b'$', ..] => {
            let (name, rest) = text[1..].split_at(word(&text[1..]).unwrap_or(text.len() - 1));
            let is_number = name.len() >= FEWEST_DOLLAR_DIGITS
                && name.bytes().all(|digit| digit.is_ascii_hexdigit())
                && !name.eq_ignore_ascii_case("abcd");
            let number = is_number.then(|| number(&format!("0x{name}"))).flatten();
            Ok((number.map_or_else(|| Token::Dollar(name.into()), Token::Literal), rest))
        }
        _ => match word(text).unwrap_or(text.len()) {
            0 => match PUNCTUATION.iter().find(|&mark| text.starts_with(mark)) {
                Some(mark) => Ok((Token::Punctuation(mark), &text[mark.len()..])),
                None => fail!("A syntax error in expression, near `{text}'."),
            },
            length => Ok((Token::Name(text[..length].into()), &text[length..])),
        },
    }
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_hex = bytes.get(1).is_some_and(|letter| letter.eq_ignore_ascii_case(&b'x'));
    let goes_on = |at: usize| match bytes[at] {
        b'+' | b'-' => !is_hex && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len())
}

/// `text` is in lower case.
fn number(text: &str) -> Option<Literal> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        _ if text.contains(['.', 'e']) => {
            return Some(match text.strip_suffix('f') {
                Some(digits) => {
                    Literal::Float { value: digits.parse::<f32>().ok()?.into(), size: 4 }
                }
                None => Literal::Float { value: text.trim_end_matches('l').parse().ok()?, size: 8 },
            });
        }
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let (digits, suffix) = digits.split_at(digits.trim_end_matches(['u', 'l']).len());
    let value = u64::from_str_radix(digits, radix).ok()?;
    let least_size = match suffix.replacen('u', "", 1).as_str() {
        "" => 2,
        "l" => 4,
        "ll" => 8,
        _ => return None,
    };
    let unsigned = suffix.contains('u');
    let types = [2, 4, 8].into_iter().flat_map(|size| [(size, true), (size, false)]);
    let (size, signed) = types
        .filter(|&(size, signed)| {
            size >= least_size && if signed { !unsigned } else { unsigned || radix != 10 }
        })
        .find(|&(size, signed)| u128::from(value) >> (size * 8 - u32::from(signed)) == 0)
        .unwrap_or((8, false));
    Some(Literal::Integer { value, size, signed })
}

/// The bytes between the quote that `text` starts with and its match, and what follows.
pub fn quoted(text: &str) -> Result<(Vec<u8>, &str)> {
    let mut escaped = false;
    let quote = text.as_bytes()[0];
    for (at, &byte) in text.as_bytes().iter().enumerate().skip(1) {
        if byte == quote && !escaped {
            return Ok((unescape(&text[1..at]), &text[at + 1..]));
        }
        escaped = byte == b'\\' && !escaped;
    }
    fail!("Unterminated string in expression.")
}

/// The escape letters of C, and the bytes that they stand for.
pub const ESCAPES: [(u8, u8); 8] =
    [(b'a', 7), (b'b', 8), (b't', 9), (b'n', 10), (b'v', 11), (b'f', 12), (b'r', 13), (b'e', 27)];

pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let [first, ..] = *rest {
        let numeric = |start: usize, radix: u32, most: usize| {
            let digits = rest[start..].iter().map_while(|&digit| char::from(digit).to_digit(radix));
            digits.take(most).fold((0, start), |(value, end): (u8, _), digit| {
                (value.wrapping_mul(radix as u8).wrapping_add(digit as u8), end + 1)
            })
        };
        let (byte, length) = match *rest {
            [b'\\', b'0'..=b'7', ..] => numeric(1, 8, 3),
            [b'\\', b'x', ..] => numeric(2, 16, 2),
            [b'\\', letter, ..] => {
                (ESCAPES.iter().find(|known| known.0 == letter).map_or(letter, |known| known.1), 2)
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}
