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

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has('+') => "+",
            false if self.has(' ') => " ",
            false => "",
        }
    }

    /// Fills the field. Zeros, where they are allowed, go between a number's sign or base and its digits.
    fn pad(&self, prefix: &str, text: &str, allows_zeros: bool) -> String {
        let width = self.width.saturating_sub(prefix.len());
        if self.has('-') {
            format!("{prefix}{text:width$}")
        } else if self.has('0') && allows_zeros {
            format!("{prefix}{text:0>width$}")
        } else {
            format!("{:>1$}", format!("{prefix}{text}"), self.width)
        }
    }

    /// `unsigned` is the same bits as `whole`.
    fn integer(&self, whole: i128, unsigned: i128) -> String {
        let base = |prefix| if self.has('#') && unsigned != 0 { prefix } else { "" };
        let (prefix, digits) = match self.letter {
            'd' | 'i' => (self.sign(whole < 0), whole.unsigned_abs().to_string()),
            'u' => ("", unsigned.to_string()),
            'x' => (base("0x"), format!("{unsigned:x}")),
            'X' => (base("0X"), format!("{unsigned:X}")),
            'o' => ("", format!("{}{unsigned:o}", base("0"))),
            'b' => (base("0b"), format!("{unsigned:b}")),
            _ => ("0x", format!("{unsigned:x}")),
        };
        let digits = format!("{digits:0>0$}", self.precision.unwrap_or(0));
        self.pad(prefix, &digits, self.precision.is_none())
    }

    fn real(&self, value: f64) -> String {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6));
        let scientific = |decimals: usize| {
            let text = format!("{size:.decimals$e}");
            let (digits, power) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), power.parse::<i32>().unwrap_or(0))
        };
        let (digits, power) = match self.letter.to_ascii_lowercase() {
            _ if !size.is_finite() => (size.to_string().to_lowercase(), None),
            'f' => (format!("{size:.precision$}"), None),
            'e' => (scientific(precision).0, Some(scientific(precision).1)),
            _ => {
                let decimals = precision.saturating_sub(1);
                let (digits, power) = match scientific(decimals) {
                    (_, power) if (-4..=decimals as i32).contains(&power) => {
                        (format!("{size:.0$}", (decimals as i32 - power) as usize), None)
                    }
                    (digits, power) => (digits, Some(power)),
                };
                match digits.contains('.') && !self.has('#') {
                    true => (digits.trim_end_matches('0').trim_end_matches('.').into(), power),
                    false => (digits, power),
                }
            }
        };
        let text = digits + &power.map_or(String::new(), |power| format!("e{power:+03}"));
        let text = if self.letter.is_uppercase() { text.to_uppercase() } else { text };
        self.pad(self.sign(value.is_sign_negative()), &text, size.is_finite())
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
            out += &self.converted(&conversion, &value)?;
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
        let text = match conversion.letter {
            'V' => self.show(value, Format::default()),
            's' => String::from_utf8_lossy(&self.text(value, conversion.precision)?).into(),
            'c' => char::from(self.integer(value)? as u8).into(),
            'd' | 'i' | 'u' | 'x' | 'X' | 'o' | 'b' | 'p' => {
                let scalar = self.scalar(value)?;
                let (whole, bits) = (scalar.whole(), self.size_of(&Value::from(scalar).ty)? * 8);
                return Ok(conversion.integer(whole, wrap(whole, bits, false)));
            }
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' => {
                return Ok(conversion.real(self.scalar(value)?.real()));
            }
            letter => fail!("Unrecognised format specifier '{letter}' in printf"),
        };
        Ok(conversion.pad("", &text, true))
    }
}
