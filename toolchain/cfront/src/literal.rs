//! The values of numbers, character constants and string literals.

use crate::arithmetic::wrap;
use crate::context::Context;
use crate::messages::{Message, catalogue as msg};
use crate::preprocess::lexer::{first_char, universal_character};
use crate::token::Token;
use crate::types::{Floating, Integer};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};

pub enum Number {
    Integer { value: u64, kind: Integer, unsigned_suffix: bool },
    Float(f64, Floating),
}

/// `None` once an error has been reported.
pub fn number(cx: &Context, token: &Token) -> Option<Number> {
    let spelt = token.text.as_str();
    let joined;
    let text = if spelt.contains('\'') {
        joined = spelt.replace('\'', "");
        &joined
    } else {
        spelt
    };
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let end = digits.find(|c: char| !c.is_digit(radix.max(10))).unwrap_or(digits.len());
    let result = match digits.as_bytes().get(end) {
        Some(b'.' | b'e' | b'E' | b'p' | b'P') if radix != 2 => {
            float(text, radix == 16).ok_or_else(|| msg::bad_number(spelt))
        }
        _ if end == 0 => Err(msg::bad_number(spelt)),
        _ => integer(&digits[..end], radix, &digits[end..]),
    };
    result.map_err(|message| cx.report(token.loc, message)).ok()
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<Number, Message> {
    let length =
        suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U'])).unwrap_or(suffix);
    let unsigned_suffix = length.len() != suffix.len();
    let candidates = match length {
        "" => &Integer::PROMOTED[..],
        "l" | "L" => &Integer::PROMOTED[2..],
        "ll" | "LL" => &Integer::PROMOTED[4..],
        _ => return Err(msg::bad_suffix(suffix)),
    };
    if let Some(digit) = digits.chars().find(|digit| !digit.is_digit(radix)) {
        return Err(msg::bad_digit(digit, if radix == 8 { "an octal" } else { "a binary" }));
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| msg::integer_too_large())?;
    let is_allowed = |kind: Integer| {
        if kind.is_signed() { !unsigned_suffix } else { unsigned_suffix || radix != 10 }
    };
    let kind =
        candidates.iter().copied().find(|&kind| is_allowed(kind) && kind.holds(value.into()));
    Ok(Number::Integer { value, kind: kind.unwrap_or(Integer::UnsignedLongLong), unsigned_suffix })
}

fn float(text: &str, is_hex: bool) -> Option<Number> {
    let (digits, kind) = match text.as_bytes().last()? {
        b'f' | b'F' => (&text[..text.len() - 1], Floating::Float),
        b'l' | b'L' => (&text[..text.len() - 1], Floating::LongDouble),
        _ => (text, Floating::Double),
    };
    let value = match (is_hex, kind) {
        (false, Floating::Float) => digits.parse::<f32>().ok()?.into(),
        (false, _) => digits.parse().ok()?,
        (true, Floating::Float) => {
            f32::from_bits(digits.parse::<Single>().ok()?.to_bits() as u32).into()
        }
        (true, _) => f64::from_bits(digits.parse::<Double>().ok()?.to_bits() as u64),
    };
    Some(Number::Float(value, kind))
}

/// The prefix of a quoted literal, and what lies between its quotes.
pub fn split_quoted(literal: &[u8]) -> (&[u8], &[u8]) {
    let open = memchr::memchr2(b'"', b'\'', literal).unwrap_or(0);
    (&literal[..open], literal.get(open + 1..literal.len().saturating_sub(1)).unwrap_or_default())
}

fn unit_type(cx: &Context, prefix: &[u8]) -> Integer {
    match prefix {
        b"L" => Integer::WCHAR,
        b"u" => Integer::CHAR16,
        b"U" => Integer::CHAR32,
        _ => Integer::plain_char(cx.options.language.unsigned_char),
    }
}

/// Appends the code units of a literal: UTF-8, UTF-16 or UTF-32, by `bits`.
fn decode(cx: &Context, token: &Token, bits: u32, units: &mut Vec<u32>) {
    let encode = |letter: char, units: &mut Vec<u32>| match bits {
        8 => units.extend(letter.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
        16 => units.extend(letter.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
        _ => units.push(letter.into()),
    };
    let mut rest = split_quoted(token.text.bytes()).1;
    while let [first, ..] = *rest {
        let length = match *rest {
            [b'\\', b'u' | b'U', ..] => {
                let Some((letter, length)) = universal_character(rest) else {
                    return cx.report(token.loc, msg::bad_universal_character());
                };
                encode(letter, units);
                length
            }
            [b'\\', escape @ (b'0'..=b'7' | b'x'), ..] => {
                let (radix, start, most) =
                    if escape == b'x' { (16, 2, usize::MAX) } else { (8, 1, 3) };
                let digits = rest[start..]
                    .iter()
                    .map_while(|&digit| char::from(digit).to_digit(radix))
                    .take(most);
                let (count, value) = digits.fold((0, 0u64), |(count, value), digit| {
                    (count + 1, value.saturating_mul(radix.into()).saturating_add(digit.into()))
                });
                if count == 0 || value >> bits != 0 {
                    cx.report(
                        token.loc,
                        msg::bad_numeric_escape(
                            String::from_utf8_lossy(&rest[..start + count]),
                            bits,
                        ),
                    );
                }
                units.push(value as u32);
                start + count
            }
            [b'\\', escape, ..] => {
                let known = memchr::memchr(escape, b"abefnrtvE'\"?\\")
                    .map(|at| b"\x07\x08\x1B\x0C\n\r\t\x0B\x1B'\"?\\"[at]);
                if known.is_none() {
                    cx.report(token.loc, msg::unknown_escape(escape.escape_ascii()));
                }
                units.push(known.unwrap_or(escape).into());
                2
            }
            [0x80..=0xFF, ..] if bits > 8 => {
                let Some(letter) = first_char(rest) else {
                    return cx.report(token.loc, msg::wide_literal_not_utf8());
                };
                encode(letter, units);
                letter.len_utf8()
            }
            _ => {
                units.push(first.into());
                1
            }
        };
        rest = &rest[length..];
    }
}

/// The value and type of a character constant.
pub fn character(cx: &Context, token: &Token) -> (i128, Integer) {
    let (prefix, spelt) = split_quoted(token.text.bytes());
    let unit = if prefix == b"u8" { Integer::UnsignedChar } else { unit_type(cx, prefix) };
    let kind = if prefix.is_empty() { Integer::Int } else { unit };
    let mut units = Vec::new();
    decode(cx, token, unit.bits(), &mut units);
    if let [only] = units[..] {
        return (wrap(only.into(), unit.bits(), unit.is_signed()), kind);
    }
    let message = match units.len() {
        0 => msg::empty_character(),
        _ if !prefix.is_empty() || !spelt.is_ascii() => msg::character_too_large(),
        2 => msg::multi_character(),
        _ => msg::character_too_long(),
    };
    cx.report(token.loc, message);
    (
        wrap(
            units.iter().fold(0, |value, &unit| value << 8 | i128::from(unit)),
            kind.bits(),
            kind.is_signed(),
        ),
        kind,
    )
}

/// The bytes in memory, with the final zero, and the element type of string literals that stand side by side.
pub fn string(cx: &Context, tokens: &[Token]) -> (Vec<u8>, Integer) {
    let mut prefix: &[u8] = b"";
    for token in tokens {
        let own = split_quoted(token.text.bytes()).0;
        if prefix.is_empty() {
            prefix = own;
        } else if !own.is_empty() && own != prefix {
            cx.report(token.loc, msg::mixed_string_kinds());
        }
    }
    let unit = unit_type(cx, prefix);
    let mut units = Vec::new();
    tokens.iter().for_each(|token| decode(cx, token, unit.bits(), &mut units));
    units.push(0);
    (
        units
            .iter()
            .flat_map(|value| value.to_le_bytes().into_iter().take(unit.bits() as usize / 8))
            .collect(),
        unit,
    )
}

/// String literals that the compiler itself reads, as bytes without the final zero.
pub fn text(cx: &Context, tokens: &[Token]) -> Vec<u8> {
    let mut units = Vec::new();
    tokens.iter().for_each(|token| decode(cx, token, 8, &mut units));
    units.iter().map(|&unit| unit as u8).collect()
}
