//! What GNU and C23 attributes mean.

use super::Checker;
use crate::ast::{self, Attribute};
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::tree::{AttributeFlags as Flag, Attributes, Format};
use crate::types::{Integer, Type};
use crate::{limits, literal};
use sd8516_ir::{Attributes as Function, target};

enum Meaning {
    Flag(Flag),
    Function(Function),
    Aligned,
    Section,
    Alias,
    Cleanup,
    Format,
    Mode,
    VectorSize,
    Constructor,
    Destructor,
    /// A hint that the compiler has no use for.
    Nothing,
}

fn meaning(name: &str) -> Option<Meaning> {
    Some(match name {
        "packed" => Meaning::Flag(Flag::PACKED),
        "weak" => Meaning::Flag(Flag::WEAK),
        "used" | "retain" | "externally_visible" => Meaning::Flag(Flag::USED),
        "unused" | "maybe_unused" => Meaning::Flag(Flag::MAYBE_UNUSED),
        "deprecated" => Meaning::Flag(Flag::DEPRECATED),
        "nodiscard" | "warn_unused_result" => Meaning::Flag(Flag::NO_DISCARD),
        "gnu_inline" => Meaning::Flag(Flag::GNU_INLINE),
        "noinline" | "noipa" => Meaning::Function(Function::NO_INLINE),
        "always_inline" => Meaning::Function(Function::ALWAYS_INLINE),
        "noreturn" | "_Noreturn" => Meaning::Function(Function::NO_RETURN),
        "returns_twice" => Meaning::Function(Function::RETURNS_TWICE),
        "interrupt" => Meaning::Function(Function::INTERRUPT),
        "naked" => Meaning::Function(Function::NAKED),
        "cold" => Meaning::Function(Function::COLD),
        "pure" => Meaning::Function(Function::NO_WRITES),
        "const" => Meaning::Function(Function::NO_WRITES | Function::NO_READS),
        "aligned" => Meaning::Aligned,
        "section" => Meaning::Section,
        "alias" => Meaning::Alias,
        "cleanup" => Meaning::Cleanup,
        "format" => Meaning::Format,
        "mode" => Meaning::Mode,
        "vector_size" => Meaning::VectorSize,
        "constructor" => Meaning::Constructor,
        "destructor" => Meaning::Destructor,
        "access"
        | "alloc_align"
        | "alloc_size"
        | "artificial"
        | "assume_aligned"
        | "designated_init"
        | "fallthrough"
        | "flatten"
        | "format_arg"
        | "hot"
        | "leaf"
        | "malloc"
        | "may_alias"
        | "no_instrument_function"
        | "no_sanitize"
        | "noclone"
        | "nocommon"
        | "nonnull"
        | "nonstring"
        | "nothrow"
        | "optimize"
        | "reproducible"
        | "returns_nonnull"
        | "sentinel"
        | "unsequenced"
        | "visibility" => Meaning::Nothing,
        _ => return None,
    })
}

pub fn has_attribute(name: &str) -> bool {
    meaning(name).is_some()
}

impl Attributes<'_> {
    /// Adds what another declaration of the same thing says.
    pub(super) fn merge(&mut self, new: Self) {
        self.flags |= new.flags;
        self.function |= new.function;
        self.alignment = self.alignment.max(new.alignment);
        self.section = new.section.or(self.section);
        self.label = new.label.or(self.label);
        self.alias = new.alias.or(self.alias);
        self.cleanup = new.cleanup.or(self.cleanup);
        self.format = new.format.or(self.format);
        self.mode = new.mode.or(self.mode);
        self.vector_size = new.vector_size.or(self.vector_size);
        self.constructor = new.constructor.or(self.constructor);
        self.destructor = new.destructor.or(self.destructor);
    }
}

impl<'a> Checker<'a> {
    pub(super) fn attributes(&mut self, list: &[Attribute<'a>]) -> Attributes<'a> {
        let mut attributes = Attributes::default();
        for attribute in list {
            let ast::Identifier { name, loc } = attribute.name;
            match meaning(name.bare()) {
                Some(meaning) => {
                    if self.apply_attribute(meaning, attribute.arguments, &mut attributes).is_none()
                    {
                        self.report(loc, msg::bad_attribute_arguments(name));
                    }
                }
                None => self.report(loc, msg::unknown_attribute(name)),
            }
        }
        attributes
    }

    fn apply_attribute(
        &mut self,
        meaning: Meaning,
        arguments: &[&'a ast::Expr<'a>],
        out: &mut Attributes<'a>,
    ) -> Option<()> {
        let word = |argument: &ast::Expr<'a>| {
            if let ast::ExprKind::Name(name) = argument.kind { Some(name.bare()) } else { None }
        };
        match (meaning, arguments) {
            (Meaning::Flag(flag), _) => out.flags |= flag,
            (Meaning::Function(function), _) => out.function |= function,
            (Meaning::Nothing, _) => {}
            (Meaning::Aligned, []) => out.alignment = out.alignment.max(target::MAX_ALIGN),
            (Meaning::Aligned, [value]) => match self.integer_constant(value).map(u32::try_from) {
                None | Some(Ok(0)) => {}
                Some(Ok(bytes @ ..=limits::ALIGNMENT)) if bytes.is_power_of_two() => {
                    out.alignment = out.alignment.max(bytes)
                }
                Some(_) => self.report(value.loc, msg::bad_alignment(limits::ALIGNMENT)),
            },
            (Meaning::Section, [name]) => out.section = Some(self.attribute_text(name)?),
            (Meaning::Alias, [name]) => out.alias = Some(self.attribute_text(name)?),
            (Meaning::Cleanup, [function]) => out.cleanup = Some(function),
            (Meaning::Format, [style, string, first]) => {
                let style = word(style)?.trim_start_matches("gnu_");
                let (string, first) = (
                    self.integer_constant(string)?.try_into().ok()?,
                    self.integer_constant(first)?.try_into().ok()?,
                );
                out.format = matches!(style, "printf" | "scanf").then_some(Format {
                    scans: style == "scanf",
                    string,
                    first,
                });
            }
            (Meaning::Mode, [mode]) => {
                out.mode = Some(match word(mode)? {
                    "QI" | "byte" => 8,
                    "HI" | "word" => 16,
                    "SI" | "pointer" => 32,
                    "DI" => 64,
                    _ => return None,
                });
            }
            (Meaning::VectorSize, [bytes]) => {
                out.vector_size = Some(self.integer_constant(bytes)?.try_into().ok()?)
            }
            (Meaning::Constructor, [] | [_]) => out.constructor = Some(self.priority(arguments)?),
            (Meaning::Destructor, [] | [_]) => out.destructor = Some(self.priority(arguments)?),
            _ => return None,
        }
        Some(())
    }

    fn attribute_text(&self, argument: &ast::Expr<'a>) -> Option<Name<'a>> {
        let ast::ExprKind::String(tokens) = argument.kind else { return None };
        Some(self.cx.intern(&literal::text(self.cx, tokens)))
    }

    fn priority(&mut self, arguments: &[&'a ast::Expr<'a>]) -> Option<u16> {
        arguments
            .first()
            .map_or(Some(u16::MAX), |priority| self.integer_constant(priority)?.try_into().ok())
    }
}

/// The type as the `mode` attribute leaves it.
pub fn with_mode<'a>(ty: Type<'a>, attributes: &Attributes) -> Type<'a> {
    match Integer::SIZES.into_iter().find(|integer| Some(integer.bits()) == attributes.mode) {
        Some(integer) if ty.is_integer() => {
            Type::from(integer.with_sign(ty.is_signed())).qualified(ty.qualifiers)
        }
        _ => ty,
    }
}
