//! Structs, unions and enums: their tags and their members.

use super::layout::Placer;
use super::{Checker, Symbol};
use crate::ast::{self, BaseType, Declarator, Enumerator, Member, Tagged, TypeName};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::token::TokenKind;
use crate::tree::{AttributeFlags, Attributes};
use crate::types::{Enum, Field, Integer, Kind, Layout, Record, Type};
use std::cell::Cell;

/// The names of the members, those of anonymous members included.
pub fn member_names<'a>(ty: Type<'a>) -> Vec<Name<'a>> {
    let fields = ty.layout().map_or(&[][..], |layout| layout.fields);
    fields
        .iter()
        .flat_map(|field| field.name.map_or_else(|| member_names(field.ty), |name| vec![name]))
        .collect()
}

/// The member that has this name, or the anonymous one that holds it.
pub fn find_field<'a>(ty: Type<'a>, name: Name<'a>) -> Option<(usize, &'a Field<'a>)> {
    let Layout { fields, by_name, .. } = *ty.layout()?;
    let entry = |&place: &u32| (place as usize, &fields[place as usize]);
    match by_name.binary_search_by_key(&Some(name.0.index), |place| entry(place).1.key()) {
        Ok(found) => Some(entry(&by_name[found])),
        Err(_) => {
            let mut anonymous =
                by_name.iter().map(entry).take_while(|(_, field)| field.name.is_none());
            anonymous.find(|(_, field)| find_field(field.ty, name).is_some())
        }
    }
}

impl<'a> Checker<'a> {
    /// The type that a specifier refers to or introduces. Marks it as being defined if there is a body.
    fn tag_type<Item>(&mut self, specifier: &Tagged<'a, Item>) -> Type<'a> {
        let (tag, loc) = (specifier.tag.map(|tag| tag.name), specifier.loc);
        let declares = specifier.items.is_some() || specifier.stands_alone;
        let earlier =
            tag.and_then(
                |tag| if declares { self.tags.get_innermost(tag) } else { self.tags.get(tag) },
            );
        if let (None, Some(tag), false) = (earlier, tag, declares) {
            if self.excused.get(tag).is_some() {
                return Type::ERROR;
            }
            if !self.at_file_scope() && self.body.function.is_none() {
                self.report(loc, msg::tag_in_prototype(specifier.keyword.spelling(), tag));
            }
        }
        let ty = earlier.unwrap_or_else(|| {
            let defined_at = Cell::new(None);
            let ty = Type::from(if specifier.keyword == TokenKind::Enum {
                Kind::Enum(self.cx.alloc(Enum {
                    tag,
                    underlying: Cell::new(None),
                    constants: Cell::new(&[]),
                    defined_at,
                }))
            } else {
                let is_union = specifier.keyword == TokenKind::Union;
                Kind::Record(self.cx.alloc(Record {
                    is_union,
                    tag,
                    layout: Cell::new(None),
                    defined_at,
                }))
            });
            tag.inspect(|&tag| self.tags.declare(tag, ty));
            ty
        });
        let defined_at = match (ty.kind, specifier.keyword) {
            (Kind::Enum(enumeration), TokenKind::Enum) => &enumeration.defined_at,
            (Kind::Record(record @ Record { is_union: true, .. }), TokenKind::Union)
            | (Kind::Record(record @ Record { is_union: false, .. }), TokenKind::Struct) => {
                &record.defined_at
            }
            _ => {
                return self
                    .error_type(loc, msg::wrong_kind_of_tag(specifier.keyword.spelling(), ty));
            }
        };
        match (specifier.items, defined_at.get()) {
            (Some(_), Some(earlier)) => {
                return self.error_type(
                    loc,
                    msg::type_redefinition(ty).note(earlier, msg::previous_definition()),
                );
            }
            (Some(_), None) => defined_at.set(Some(loc)),
            (None, _) => {}
        }
        ty
    }

    pub(super) fn record(&mut self, specifier: &Tagged<'a, Member<'a>>) -> Type<'a> {
        let ty = self.tag_type(specifier);
        let (Kind::Record(record), Some(members)) = (ty.kind, specifier.items) else { return ty };
        let attributes = self.attributes(specifier.attributes);
        let mut placer = self.placer(record.is_union, &attributes, specifier.loc);
        for member in members {
            match member {
                Member::StaticAssert(assertion) => self.static_assert(assertion),
                Member::Fields(specifiers, fields) => {
                    if specifiers.storage.is_some() {
                        self.report(specifiers.loc, msg::storage_class_not_allowed("a member"));
                    }
                    let (base, attributes) =
                        (self.base_type(specifiers), self.attributes(specifiers.attributes));
                    if matches!(specifiers.base, BaseType::Record(inner) if inner.tag.is_none())
                        && fields.is_empty()
                    {
                        member_names(base)
                            .into_iter()
                            .for_each(|name| self.name_member(&mut placer, name, specifiers.loc));
                        self.place_member(&mut placer, None, base, None, &attributes);
                    } else if fields.is_empty() && !matches!(specifiers.base, BaseType::Enum(..)) {
                        self.report(specifiers.loc, msg::declares_nothing());
                    }
                    fields.iter().for_each(|(declarator, width)| {
                        self.field(&mut placer, base, attributes, declarator, *width)
                    });
                }
            }
        }
        record.layout.set(Some(self.finish_layout(placer, specifier.loc)));
        self.unit.named_types.push(ty);
        if ty.size().is_some_and(|size| size > limits::TYPE_BYTES) {
            self.error_type(specifier.loc, msg::type_too_large(ty))
        } else {
            ty
        }
    }

    fn name_member(&self, placer: &mut Placer<'a>, name: Name<'a>, loc: Loc) {
        if let Some(earlier) = placer.names.insert(name, loc) {
            self.report(
                loc,
                msg::duplicate_member(name).note(earlier, msg::previous_declaration()),
            );
        }
    }

    fn field(
        &mut self,
        placer: &mut Placer<'a>,
        base: Type<'a>,
        attributes: Attributes<'a>,
        declarator: &Declarator<'a>,
        width: Option<&ast::Expr<'a>>,
    ) {
        let (mut ty, attributes) = self.declared(base, attributes, declarator);
        let (name, loc) = (declarator.name.map(|name| name.name), declarator.loc);
        name.inspect(|&name| self.name_member(placer, name, loc));
        if let Some(flexible) = placer.flexible_member.take() {
            self.report(flexible, msg::flexible_member_not_last());
        }
        if ty.is_unsized_array() {
            placer.flexible_member = Some(loc).filter(|_| !placer.is_union);
        } else if !ty.is_complete() {
            ty = self.error_type(loc, msg::incomplete_member(ty));
        }
        let width = width.and_then(|width| {
            let message = match self.integer_constant(width)? {
                _ if ty.is_error() => return None,
                _ if !ty.is_integer() => msg::needs_integer("a bit-field", ty),
                bits if bits > ty.bits().into() => msg::bit_field_too_wide(bits, ty, ty.bits()),
                bits if bits < name.is_some().into() => msg::bit_field_too_narrow(bits),
                bits => return Some(bits as u32),
            };
            self.report(width.loc, message);
            None
        });
        self.place_member(placer, name, ty, width, &attributes);
    }

    pub(super) fn enumeration(
        &mut self,
        specifier: &Tagged<'a, Enumerator<'a>>,
        underlying: Option<&TypeName<'a>>,
    ) -> Type<'a> {
        let ty = self.tag_type(specifier);
        let Kind::Enum(enumeration) = ty.kind else { return ty };
        if let Some(name) = underlying {
            match self.type_name(name).kind {
                Kind::Integer(integer) => enumeration.underlying.set(Some(integer)),
                Kind::Error => {}
                other => self
                    .report(name.specifiers.loc, msg::needs_integer("an enum", Type::from(other))),
            }
        }
        let Some(enumerators) = specifier.items else { return ty };
        let fixed = enumeration.underlying.get();
        let (mut constants, mut next) = (Vec::with_capacity(enumerators.len()), 0);
        for &Enumerator { name, value } in enumerators {
            let value = value.and_then(|value| self.integer_constant(value)).unwrap_or(next);
            let holder = fixed
                .or(Integer::PROMOTED.into_iter().find(|integer| integer.holds(value)))
                .unwrap_or(Integer::UnsignedLongLong);
            if !holder.holds(value) {
                self.report(name.loc, msg::enumerator_out_of_range(value, Type::from(holder)));
            }
            let constant =
                self.integer(value, if fixed.is_some() { ty } else { holder.into() }, name.loc);
            self.declare(name.name, Symbol::Constant(constant));
            constants.push((name.name, value));
            next = value + 1;
        }
        enumeration.constants.set(self.cx.slice(&constants));
        self.unit.named_types.push(Kind::Enum(enumeration).into());
        if fixed.is_none() {
            let is_packed =
                self.attributes(specifier.attributes).flags.contains(AttributeFlags::PACKED)
                    || self.cx.options.language.short_enums;
            let is_signed = constants.iter().any(|&(_, value)| value < 0);
            let mut candidates = Integer::SIZES[usize::from(!is_packed)..]
                .iter()
                .map(|integer| integer.with_sign(is_signed));
            let holder =
                candidates.find(|integer| constants.iter().all(|&(_, value)| integer.holds(value)));
            enumeration.underlying.set(holder.or(Some(Integer::LongLong)));
            // A constant that `int` cannot hold takes the type of the whole enum.
            for (enumerator, &(name, value)) in enumerators
                .iter()
                .zip(&constants)
                .filter(|(_, (_, value))| !Integer::Int.holds(*value))
            {
                self.symbols
                    .declare(name, Symbol::Constant(self.integer(value, ty, enumerator.name.loc)));
            }
        }
        ty
    }
}
