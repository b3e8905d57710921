//! Types as messages show them.

use super::{Kind, Length, Type};
use crate::token::Name;
use std::fmt;

impl Type<'_> {
    /// Writes the type around `inner`, as a declarator would.
    fn spell(self, inner: String, with_aliases: bool) -> String {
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
                return pointee
                    .spell(format!("*{qualifiers}{inner}").trim_end().into(), with_aliases);
            }
            Kind::Array(array) => {
                let length = match array.length {
                    Length::Unknown => String::new(),
                    Length::Fixed(length) => length.to_string(),
                    Length::Variable(_) => "*".into(),
                };
                return array
                    .element
                    .qualified(self.qualifiers)
                    .spell(format!("{}[{length}]", grouped()), with_aliases);
            }
            Kind::Function(signature) => {
                let mut list: Vec<String> =
                    signature.parameters.iter().map(|ty| ty.spell(String::new(), true)).collect();
                list.extend(signature.variadic.then(|| "...".into()));
                let list = if list.is_empty() && signature.has_prototype {
                    "void".into()
                } else {
                    list.join(", ")
                };
                return signature.result.spell(format!("{}({list})", grouped()), with_aliases);
            }
            Kind::Error => "int".into(),
            Kind::Void => "void".into(),
            Kind::NullPointer => "nullptr_t".into(),
            Kind::Integer(integer) => integer.name().into(),
            Kind::Floating(floating) => {
                ["float", "double", "long double"][floating as usize].into()
            }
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
        let (written, real) = (self.spell(String::new(), true), self.spell(String::new(), false));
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
