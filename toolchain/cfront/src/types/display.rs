//! Types as messages show them.

use super::{Kind, Length, Type};
use crate::names::Name;
use std::fmt;

/// Parameter lists past this many are left out, since types can share them exponentially.
const MOST_LISTS: u32 = 64;

impl Type<'_> {
    /// Writes the type around `inner`, as a declarator would.
    fn spell(self, inner: String, with_aliases: bool, lists: &mut u32) -> String {
        let names = ["const ", "volatile ", "restrict "].into_iter().enumerate();
        let qualifiers: String = names
            .filter(|(bit, _)| self.qualifiers.bits() >> bit & 1 != 0)
            .map(|(_, name)| name)
            .collect();
        let grouped = || if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        let tagged = |keyword, tag: Option<Name>| {
            format!("{keyword} {}", tag.or(self.alias).map_or("(unnamed)", Name::as_str))
        };
        let base = match self.kind {
            _ if let Some(alias) = self.alias.filter(|_| with_aliases) => alias.to_string(),
            Kind::Pointer(pointee) => {
                return pointee.spell(
                    format!("*{qualifiers}{inner}").trim_end().into(),
                    with_aliases,
                    lists,
                );
            }
            Kind::Array(array) => {
                let length = match array.length {
                    Length::Unknown => String::new(),
                    Length::Fixed(length) => length.to_string(),
                    Length::Variable(_) => "*".into(),
                };
                return array.element.qualified(self.qualifiers).spell(
                    format!("{}[{length}]", grouped()),
                    with_aliases,
                    lists,
                );
            }
            Kind::Function(signature) if *lists == MOST_LISTS => {
                return signature.result.spell(format!("{}(...)", grouped()), with_aliases, lists);
            }
            Kind::Function(signature) => {
                *lists += 1;
                let mut list: Vec<String> = signature
                    .parameters
                    .iter()
                    .map(|ty| ty.spell(String::new(), true, lists))
                    .collect();
                list.extend(signature.variadic.then(|| "...".into()));
                let list = if list.is_empty() && signature.has_prototype {
                    "void".into()
                } else {
                    list.join(", ")
                };
                return signature.result.spell(
                    format!("{}({list})", grouped()),
                    with_aliases,
                    lists,
                );
            }
            Kind::Error => "int".into(),
            Kind::Void => "void".into(),
            Kind::NullPointer => "nullptr_t".into(),
            Kind::Integer(integer) => integer.name().into(),
            Kind::Floating(floating) => floating.name().into(),
            Kind::Record(record) => {
                tagged(if record.is_union { "union" } else { "struct" }, record.tag)
            }
            Kind::Enum(enumeration) => tagged("enum", enumeration.tag),
        };
        format!(
            "{qualifiers}{base}{}{inner}",
            if inner.is_empty() || inner.starts_with('[') { "" } else { " " }
        )
    }
}

/// In quotes, followed by what its typedefs stand for.
impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (written, real) =
            (self.spell(String::new(), true, &mut 0), self.spell(String::new(), false, &mut 0));
        let says_nothing = ["struct ", "union ", "enum "]
            .iter()
            .any(|keyword| real.replace(keyword, "") == written);
        if written == real || says_nothing {
            write!(f, "'{written}'")
        } else {
            write!(f, "'{written}' (aka '{real}')")
        }
    }
}
