//! Compares the format of a `printf` or `scanf` call with its arguments.
//!
//! Only what changes the meaning is reported: the kind and size of an argument, but not its sign.

use super::Checker;
use crate::messages::catalogue as msg;
use crate::tree::{Builtin, Expr, ExprKind, Format};
use crate::types::{Floating, Integer, Type};

/// One conversion, like `%-8.*ld`.
struct Conversion<'f> {
    text: &'f [u8],
    stars: usize,
    length: &'f [u8],
    letter: Option<u8>,
}

fn take_while<'f>(rest: &mut &'f [u8], wanted: &[u8]) -> &'f [u8] {
    let (taken, after) =
        rest.split_at(rest.iter().take_while(|byte| wanted.contains(byte)).count());
    *rest = after;
    taken
}

fn next_conversion<'f>(format: &mut &'f [u8], scans: bool) -> Option<Conversion<'f>> {
    let start = &format[memchr::memchr(b'%', format)?..];
    let mut rest = &start[1..];
    let stars =
        take_while(&mut rest, b"-+ #'0123456789.*").iter().filter(|&&byte| byte == b'*').count();
    let length = take_while(&mut rest, b"hljztL");
    let letter = rest.split_off_first().copied();
    if scans && letter == Some(b'[') {
        // The first member of the set may itself be a bracket.
        let members = rest.strip_prefix(b"^").unwrap_or(rest).get(1..).unwrap_or_default();
        rest = memchr::memchr(b']', members).map_or(&[], |close| &members[close + 1..]);
    }
    *format = rest;
    Some(Conversion { text: &start[..start.len() - rest.len()], stars, length, letter })
}

/// Whether an argument of type `given` does where `wanted` is expected.
fn suits(given: Type, wanted: Type) -> bool {
    match (given.pointee(), wanted.pointee()) {
        (_, Some(target)) if target.is_void() => given.is_pointer(),
        (Some(source), Some(target)) => {
            suits(source, target) || (source.is_void() && target.size() == Some(1))
        }
        _ => given.is_error() || (given.is_scalar() && given.ir() == wanted.ir()),
    }
}

/// The conversion that would suit a type.
fn conversion_for(ty: Type, scans: bool) -> Option<&'static str> {
    if ty.pointee().is_some_and(|pointee| {
        matches!(pointee.integer(), Some(Integer::Char | Integer::CharWithoutSign))
    }) {
        return Some("%s");
    }
    let ty = if scans { ty.pointee()? } else { ty };
    Some(match (ty.size()?, ty.is_signed()) {
        _ if ty.is_pointer() => "%p",
        (8, _) if ty.is_floating() && scans => "%lf",
        _ if ty.is_floating() => "%f",
        _ if !ty.is_integer() => return None,
        (4, _) if ty.alias.is_some_and(|alias| alias.is("size_t")) => "%zu",
        (size, signed) => [["%hhu", "%hhd"], ["%u", "%d"], ["%lu", "%ld"], ["%llu", "%lld"]]
            [size.ilog2() as usize][usize::from(signed)],
    })
}

impl<'a> Checker<'a> {
    pub(super) fn check_format(&self, format: Format, arguments: &[&'a Expr<'a>]) {
        let Some(&string) = arguments.get(format.string.wrapping_sub(1)) else { return };
        let (Some(mut text), Some(values)) =
            (self.constant_string(string), arguments.get(format.first.wrapping_sub(1)..))
        else {
            return;
        };
        if values
            .iter()
            .any(|value| matches!(value.kind, ExprKind::Builtin(Builtin::ArgumentPack, _)))
        {
            return;
        }
        let mut values = values.iter();
        while let Some(conversion) = next_conversion(&mut text, format.scans) {
            let spelt = conversion.text.escape_ascii();
            if conversion.text == b"%%" || (format.scans && conversion.stars > 0) {
                continue;
            }
            let Some(wanted) = self.wanted_type(&conversion, format.scans) else {
                return self.report(string.loc, msg::bad_conversion(spelt));
            };
            for (wanted, is_star) in
                std::iter::repeat_n((Type::INT, true), conversion.stars).chain([(wanted, false)])
            {
                let Some(value) = values.next() else {
                    return self.report(string.loc, msg::conversion_without_argument(spelt));
                };
                let given = self.promote(value).ty.argument_promoted();
                if !suits(given, wanted) {
                    let mut message = msg::format_mismatch(&spelt, wanted, value.ty);
                    if let Some(better) = conversion_for(given, format.scans).filter(|_| !is_star) {
                        message.text += &msg::did_you_mean(better);
                    }
                    self.report(value.loc, message);
                }
            }
        }
        if let Some(extra) = values.next() {
            self.report(extra.loc, msg::argument_without_conversion());
        }
    }

    fn wanted_type(&self, conversion: &Conversion, scans: bool) -> Option<Type<'a>> {
        let letter = conversion.letter?;
        let ty: Type = match (letter, conversion.length) {
            (b'd' | b'i' | b'n' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B', length) => {
                let integer = match length {
                    b"hh" => Integer::SignedChar,
                    b"h" => Integer::Short,
                    b"" => Integer::Int,
                    b"l" => Integer::Long,
                    b"z" | b"t" => Integer::PTRDIFF,
                    b"ll" | b"j" => Integer::LongLong,
                    _ => return None,
                };
                integer.with_sign(matches!(letter, b'd' | b'i' | b'n')).into()
            }
            (b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G', length) => match length {
                b"" => Floating::Float.into(),
                b"l" => Type::DOUBLE,
                b"L" => Floating::LongDouble.into(),
                _ => return None,
            },
            (b'c' | b's' | b'[', b"") => Integer::Char.into(),
            (b'c' | b's' | b'[', b"l") => Integer::WCHAR.into(),
            (b'p', b"") => Type::VOID.pointer(self.cx),
            _ => return None,
        };
        Some(if scans || matches!(letter, b's' | b'n') {
            ty.pointer(self.cx)
        } else {
            ty.argument_promoted()
        })
    }
}
