//! Values as text, laid out as GDB does.

use std::fmt::Write;

use sd8516_isa::ADDRESS_MASK;

use super::arithmetic::{Scalar, wrap};
use super::lexer::ESCAPES;
use super::{Evaluator, Value};
use crate::types::{DEEPEST_TYPE, Shape, Style, Ty};
use crate::{Result, fail};

/// More equal elements than this in a row are shown once.
const MOST_REPEATS: u32 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// One of [`Format::LETTERS`], or `None` to go by the type.
    pub letter: Option<char>,
    /// The most elements, members and characters that are shown.
    pub elements: u32,
    /// Whether a pointer is shown with its type.
    pub is_alone: bool,
    /// Whether arrays and structs are left out, as they are in a backtrace.
    pub is_brief: bool,
}

impl Default for Format {
    fn default() -> Format {
        Format { letter: None, elements: 200, is_alone: false, is_brief: false }
    }
}

impl Format {
    pub const LETTERS: &str = "xduotzcafs";

    pub fn with_letter(self, letters: &str) -> Result<Format> {
        match letters.parse() {
            _ if letters.is_empty() => Ok(self),
            Ok(letter) if Format::LETTERS.contains(letter) => {
                Ok(Format { letter: Some(letter), ..self })
            }
            _ => fail!("Undefined output format \"{letters}\"."),
        }
    }
}

/// Text in C's notation, without its quotes.
fn escaped(bytes: &[u8], quote: u8) -> String {
    let spell = |&byte: &u8| match ESCAPES.iter().find(|known| known.1 == byte) {
        Some(&(letter, _)) => format!("\\{}", char::from(letter)),
        None if byte == quote || byte == b'\\' => format!("\\{}", char::from(byte)),
        None if byte == b' ' || byte.is_ascii_graphic() => char::from(byte).into(),
        None => format!("\\{byte:03o}"),
    };
    bytes.iter().map(spell).collect()
}

fn quoted(bytes: &[u8], is_cut: bool) -> String {
    format!("\"{}\"{}", escaped(bytes, b'"'), if is_cut { "..." } else { "" })
}

/// The fewest digits that give the number back.
fn real(value: f64, size: u32) -> String {
    let text = if size == 4 { format!("{:?}", value as f32) } else { format!("{value:?}") };
    text.trim_end_matches(".0").to_lowercase()
}

/// An enumerator's name, or several single bits' names.
fn enumerated(value: i128, names: &[(String, i64)]) -> String {
    if let Some((name, _)) = names.iter().find(|it| it.1 == value as i64) {
        return name.clone();
    }
    let are_flags = names.iter().all(|it| it.1.count_ones() <= 1);
    let set: Vec<_> = names.iter().filter(|it| are_flags && value as i64 & it.1 != 0).collect();
    if value == 0 || set.iter().fold(0, |all, it| all | it.1) != value as i64 {
        return value.to_string();
    }
    format!("({})", set.iter().map(|it| it.0.as_str()).collect::<Vec<_>>().join(" | "))
}

impl Evaluator<'_> {
    /// What cannot be read is shown in angle brackets, with the reason.
    pub fn show(&mut self, value: &Value, mut format: Format) -> String {
        let mut text = String::new();
        if let Shape::Pointer(target) = value.ty.shape(self.types())
            && format.is_alone
            && format.letter.is_none()
            && !self.is_text(&target, format)
        {
            text = format!("({}) ", value.ty.name(self.types()));
        }
        self.write(&mut text, value, &mut format, DEEPEST_TYPE);
        text
    }

    /// The C string at an address, up to `most` characters, and whether there are more.
    pub fn string_at(&mut self, address: u32, most: u32) -> Result<(Vec<u8>, bool)> {
        let rest = self.machine.memory().bytes().get(address as usize..).unwrap_or_default();
        let length = rest.iter().take(most as usize).take_while(|&&byte| byte != 0).count();
        let mut bytes = self.read(address, length as u32 + 1)?;
        let is_cut = bytes.pop() != Some(0);
        Ok((bytes, is_cut))
    }

    pub fn show_string_at(&mut self, address: u32, most: u32) -> Result<(String, u32)> {
        let (bytes, is_cut) = self.string_at(address, most)?;
        Ok((quoted(&bytes, is_cut), bytes.len() as u32 + u32::from(!is_cut)))
    }

    fn is_text(&self, element: &Ty, format: Format) -> bool {
        match (element.shape(self.types()), format.letter) {
            (Shape::Integer { size: 1, .. }, Some('s')) => true,
            (Shape::Integer { style, .. }, None) => style == Style::Text,
            _ => false,
        }
    }

    /// `format.elements` counts down over the whole value.
    fn write(&mut self, out: &mut String, value: &Value, format: &mut Format, depth: usize) {
        let is_absent = value.bytes.as_ref().is_some_and(|bytes| bytes.iter().all(Option::is_none));
        let written = match value.ty.shape(self.types()) {
            Shape::Array(..) | Shape::Record(_) if is_absent && !value.is_in_memory() => {
                Ok("<optimised out>".into())
            }
            Shape::Array(..) | Shape::Record(_) if format.is_brief || depth == 0 => {
                Ok("...".into())
            }
            Shape::Array(element, Some(count)) if self.is_text(&element, *format) => {
                self.text_array(value, count, format)
            }
            Shape::Array(element, Some(count)) => {
                return self.array(out, (value, &element, count), format, depth);
            }
            Shape::Record(_) => return self.record(out, value, format, depth),
            Shape::Void => Ok("void".into()),
            Shape::Function => self.pointee_address(value).map(|address| {
                format!("{{{}}} {}", value.ty.name(self.types()), self.symbols.describe(address))
            }),
            _ => self.number(value, *format),
        };
        format.elements = format.elements.saturating_sub(1);
        *out += &written.unwrap_or_else(|error| format!("<{error}>"));
    }

    fn text_array(&mut self, value: &Value, count: u32, format: &mut Format) -> Result<String> {
        let bytes = self.bytes(value)?;
        let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1) as u32;
        let shown = length.min(count).min(format.elements.max(1));
        format.elements = format.elements.saturating_sub(shown);
        Ok(quoted(&bytes[..shown as usize], shown < length))
    }

    fn array(
        &mut self,
        out: &mut String,
        (array, element, count): (&Value, &Ty, u32),
        format: &mut Format,
        depth: usize,
    ) {
        let size = element.size(self.types()).unwrap_or(0) as usize;
        let bytes = self.bytes(array).unwrap_or_default();
        let mut index = 0;
        out.push('{');
        while index < count && format.elements > 0 {
            let rest = bytes.get(index as usize * size..).unwrap_or_default();
            let run = rest
                .chunks(size.max(1))
                .take_while(|&chunk| Some(chunk) == rest.get(..size))
                .count() as u32;
            *out += if index > 0 { ", " } else { "" };
            let (before, item) = (format.elements, self.element(array, element, index));
            self.write(out, &item, format, depth - 1);
            format.elements = format.elements.min(before - 1);
            if run > MOST_REPEATS {
                _ = write!(out, " <repeats {run} times>");
            }
            index += if run > MOST_REPEATS { run } else { 1 };
        }
        *out += if index < count { "...}" } else { "}" };
    }

    fn record(&mut self, out: &mut String, record: &Value, format: &mut Format, depth: usize) {
        out.push('{');
        for (index, (name, member)) in self.members(record).into_iter().enumerate() {
            if format.elements == 0 {
                *out += "...";
                break;
            }
            _ = write!(out, "{}{name} = ", if index > 0 { ", " } else { "" });
            let before = format.elements;
            self.write(out, &member, format, depth - 1);
            format.elements = format.elements.min(before - 1);
        }
        out.push('}');
    }

    fn number(&mut self, value: &Value, format: Format) -> Result<String> {
        let scalar = self.scalar(value)?;
        let bits = value.ty.size(self.types()).unwrap_or(4).min(8) * 8;
        let (whole, unsigned) = (scalar.whole(), wrap(scalar.whole(), bits, false));
        let character = |number: i128| format!("{number} '{}'", escaped(&[number as u8], b'\''));
        Ok(match (format.letter, scalar) {
            (Some('x'), _) => format!("{unsigned:#x}"),
            (Some('z'), _) => format!("0x{unsigned:00$x}", bits as usize / 4),
            (Some('o'), _) => {
                if unsigned == 0 {
                    "0".into()
                } else {
                    format!("0{unsigned:o}")
                }
            }
            (Some('t'), _) => format!("{unsigned:b}"),
            (Some('u'), _) => unsigned.to_string(),
            (Some('d'), _) => wrap(whole, bits, true).to_string(),
            (Some('c'), _) => character(if bits == 8 { whole } else { wrap(whole, 8, true) }),
            (Some('a'), _) => self.symbols.describe(whole as u32),
            (_, Scalar::Float { value, size }) => real(value, size),
            (_, Scalar::Pointer { address, target }) => {
                let place = self.symbols.describe(address);
                if address == 0 || !self.is_text(&target, format) {
                    return Ok(place);
                }
                match self.show_string_at(address & ADDRESS_MASK, format.elements.max(1)) {
                    Ok((text, _)) => format!("{place} {text}"),
                    Err(error) => format!("{place} <{error}>"),
                }
            }
            _ => match value.ty.shape(self.types()) {
                Shape::Integer { style: Style::Text, .. } => character(whole),
                Shape::Integer { style: Style::Truth, .. } if whole <= 1 => {
                    (whole == 1).to_string()
                }
                Shape::Integer { style: Style::Names(names), .. } => enumerated(whole, names),
                _ => whole.to_string(),
            },
        })
    }
}
