//! The messages of `printf`, `dprintf` and editors' log points.

use super::arithmetic::wrap;
use super::lexer::quoted;
use super::{Evaluator, Expression, Format, Value};
use crate::types::Shape;
use crate::{Result, fail};

const WIDEST_FIELD: usize = 1000;
const LONGEST_STRING: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Message {
    /// As for C's `printf`. `%V` shows a value as `print` does.
    format: String,
    arguments: Vec<Expression>,
}

/// What follows a `%`.
struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    letter: char,
}

impl<'a> Conversion<'a> {
    /// Also gives the rest of the text. An argument has a type of its own, so length modifiers are skipped.
    fn parse(text: &'a str) -> Result<(Conversion<'a>, &'a str)> {
        let span = |text: &'a str, set: &str| {
            text.split_at(text.find(|c| !set.contains(c)).unwrap_or(text.len()))
        };
        let number =
            |digits: &str| digits.parse().map_or(0, |number: usize| number.min(WIDEST_FIELD));
        let (flags, text) = span(text, "-+ 0#");
        let (digits, text) = span(text, ".0123456789");
        let (width, precision) =
            digits.split_once('.').map_or((digits, None), |(left, right)| (left, Some(right)));
        let mut rest = span(text, "hlzjtL").1.chars();
        let Some(letter) = rest.next() else {
            fail!("Incomplete format specifier at end of format string")
        };
        Ok((
            Conversion { flags, width: number(width), precision: precision.map(number), letter },
            rest.as_str(),
        ))
    }

    fn pad(&self, text: String) -> String {
        let room = self.width.saturating_sub(text.chars().count());
        if self.flags.contains('-') {
            text + &" ".repeat(room)
        } else if self.flags.contains('0') {
            let sign =
                if text.starts_with("0x") { 2 } else { usize::from(text.starts_with(['-', '+'])) };
            format!("{}{}{}", &text[..sign], "0".repeat(room), &text[sign..])
        } else {
            " ".repeat(room) + &text
        }
    }
}

impl Evaluator<'_> {
    /// Reads `"format", argument...`.
    pub fn parse_printf(&self, text: &str) -> Result<Message> {
        if !text.starts_with('"') {
            fail!("Bad format string: it must be in double quotes.");
        }
        let (format, rest) = quoted(text)?;
        let arguments = match rest.trim().strip_prefix(',') {
            Some(list) => self.parse(list)?.into_list(),
            None if rest.trim().is_empty() => Vec::new(),
            None => fail!("A comma must follow the format string."),
        };
        Ok(Message { format: String::from_utf8_lossy(&format).into(), arguments })
    }

    /// Reads a line such as `x is {x}`.
    pub fn parse_log_message(&self, mut text: &str) -> Result<Message> {
        let (mut format, mut arguments) = (String::new(), Vec::new());
        while let Some((before, after)) = text.split_once('{')
            && let Some((inside, after)) = after.split_once('}')
        {
            format += &(before.replace('%', "%%") + "%V");
            arguments.push(self.parse(inside)?);
            text = after;
        }
        Ok(Message { format: format + &text.replace('%', "%%") + "\n", arguments })
    }

    pub fn message(&mut self, message: &Message) -> Result<String> {
        let (mut out, mut rest, mut arguments) =
            (String::new(), message.format.as_str(), message.arguments.iter());
        while let Some((before, after)) = rest.split_once('%') {
            let conversion;
            (conversion, rest) = Conversion::parse(after)?;
            out += before;
            if conversion.letter == '%' {
                out.push('%');
                continue;
            }
            let Some(argument) = arguments.next() else {
                fail!("Too few arguments for the format string.")
            };
            let value = self.evaluate(argument)?;
            out += &conversion.pad(self.converted(&conversion, &value)?);
        }
        if arguments.next().is_some() {
            fail!("Too many arguments for the format string.");
        }
        Ok(out + rest)
    }

    /// The C string in an array or at an address, or its first `most` bytes.
    pub(super) fn text(&mut self, value: &Value, most: Option<usize>) -> Result<Vec<u8>> {
        let most = most.unwrap_or(LONGEST_STRING);
        let bytes = match value.ty.shape(self.types()) {
            Shape::Array(_, Some(_)) => self.bytes(value)?,
            _ => {
                self.pointee_address(value)
                    .and_then(|address| self.string_at(address, most as u32))?
                    .0
            }
        };
        Ok(bytes.into_iter().take_while(|&byte| byte != 0).take(most).collect())
    }

    fn converted(&mut self, conversion: &Conversion, value: &Value) -> Result<String> {
        let Conversion { flags, precision, letter, .. } = *conversion;
        if letter == 'V' {
            return Ok(self.show(value, Format::default()));
        }
        if letter == 's' {
            return Ok(String::from_utf8_lossy(&self.text(value, precision)?).into());
        }
        let scalar = self.scalar(value)?;
        let bits = self.size_of(&Value::from(scalar.clone()).ty)? * 8;
        let (whole, unsigned, real) =
            (scalar.whole(), wrap(scalar.whole(), bits, false), scalar.real());
        let sign = if flags.contains('+') && real >= 0.0 { "+" } else { "" };
        let prefix = if flags.contains('#') || letter == 'p' { "0x" } else { "" };
        let (digits, decimals) = (precision.unwrap_or(1), precision.unwrap_or(6));
        Ok(match letter {
            'd' | 'i' => format!("{sign}{whole:0digits$}"),
            'u' => format!("{unsigned:0digits$}"),
            'x' | 'p' => format!("{prefix}{unsigned:0digits$x}"),
            'X' => format!("{prefix}{unsigned:0digits$X}"),
            'o' => format!("{unsigned:0digits$o}"),
            'b' => format!("{unsigned:0digits$b}"),
            'c' => char::from(whole as u8).into(),
            'f' => format!("{sign}{real:.decimals$}"),
            'e' => format!("{sign}{real:.decimals$e}"),
            'g' => {
                let rounded = format!("{real:.0$e}", decimals.saturating_sub(1));
                format!("{sign}{}", rounded.parse().unwrap_or(real))
            }
            _ => fail!("Unrecognised format specifier '{letter}' in printf"),
        })
    }
}
