//! Structs, unions and enums: their tags, their members and their layout.

use super::{Checker, Symbol};
use crate::ast::{self, BaseType, BinaryOp, Declarator, Enumerator, Member, Tagged, TypeName};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::token::TokenKind;
use crate::tree::{AttributeFlags, Attributes, Expr};
use crate::types::{Bits, Enum, Field, Integer, Kind, Layout, Record, Type};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// The member that holds the elements of a GNU vector. No program can spell it.
pub const VECTOR_ELEMENTS: &str = "[]";

/// A struct or union while its members are being placed.
struct Placer<'a> {
    is_union: bool,
    is_packed: bool,
    /// From `#pragma pack`.
    most_alignment: u32,
    fields: Vec<Field<'a>>,
    names: FxHashMap<Name<'a>, Loc>,
    /// In bits, as is `size`.
    next: u64,
    size: u64,
    /// The sum of the variable sizes so far.
    variable_size: Option<&'a Expr<'a>>,
    alignment: u32,
    flexible_member: Option<Loc>,
}

impl<'a> Placer<'a> {
    fn place(
        &mut self,
        name: Option<Name<'a>>,
        ty: Type<'a>,
        width: Option<u32>,
        attributes: &Attributes,
    ) {
        let is_packed = self.is_packed || attributes.flags.contains(AttributeFlags::PACKED);
        let alignment = if is_packed { 1 } else { ty.align() }
            .max(attributes.alignment)
            .min(self.most_alignment);
        let type_bits = ty.size().unwrap_or(0) * 8;
        // Unless it is packed, a bit-field touches no more bytes than its type has.
        let shares_byte = width.is_some_and(|width| {
            let fits = is_packed
                || self.most_alignment != u32::MAX
                || self.next % 8 + u64::from(width) <= type_bits;
            width > 0 && fits && attributes.alignment == 0
        });
        let start = if shares_byte {
            self.next
        } else {
            self.next.next_multiple_of(u64::from(alignment) * 8)
        };
        let end = start.saturating_add(width.map_or(type_bits, u64::from));
        self.next = if self.is_union { 0 } else { end };
        self.size = self.size.max(end);
        if name.is_some() || width.is_none() {
            self.alignment = self.alignment.max(alignment);
            let bits = width.map(|width| Bits { start: (start % 8) as u32, width });
            let variable_offset = self.variable_size.filter(|_| !self.is_union);
            self.fields.push(Field {
                name,
                ty,
                offset: (start / 8) as u32,
                variable_offset,
                bits,
                alignment,
            });
        }
    }
}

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
    let holds = |field: &Field<'a>| {
        field.name.map_or_else(|| find_field(field.ty, name).is_some(), |own| own == name)
    };
    ty.layout()?.fields.iter().enumerate().find(|(_, field)| holds(field))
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
                        placer.place(None, base, None, &attributes);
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

    fn placer(&self, is_union: bool, attributes: &Attributes, loc: Loc) -> Placer<'a> {
        Placer {
            is_union,
            is_packed: attributes.flags.contains(AttributeFlags::PACKED),
            most_alignment: self.cx.region(loc).pack.unwrap_or(u32::MAX),
            fields: Vec::new(),
            names: FxHashMap::default(),
            next: 0,
            size: 0,
            variable_size: None,
            alignment: attributes.alignment.max(1),
            flexible_member: None,
        }
    }

    fn finish_layout(&self, placer: Placer<'a>, loc: Loc) -> &'a Layout<'a> {
        let size = placer.size.div_ceil(8).next_multiple_of(placer.alignment.into());
        let is_const = |ty: Type| {
            let innermost = std::iter::successors(Some(ty), |ty| ty.element()).last().unwrap_or(ty);
            ty.is_const() || innermost.layout().is_some_and(|layout| layout.has_const_member)
        };
        self.cx.alloc(Layout {
            fields: self.cx.slice(&placer.fields),
            size,
            variable_size: placer.variable_size.map(|sum| {
                self.operate(BinaryOp::Add, sum, self.integer(size.into(), Type::SIZE, loc))
            }),
            alignment: placer.alignment,
            has_const_member: placer.fields.iter().any(|field| is_const(field.ty)),
        })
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
        placer.place(name, ty, width, &attributes);
        if ty.has_variable_size() {
            let size = Expr::size_of(ty, self.cx, loc);
            placer.variable_size = Some(
                placer.variable_size.map_or(size, |sum| self.operate(BinaryOp::Add, sum, size)),
            );
        }
    }

    /// Complex numbers and vectors can be stored, copied and taken apart, like structs. They have no arithmetic.
    pub(super) fn compound_number(
        &mut self,
        name: &str,
        members: &[&str],
        part: Type<'a>,
    ) -> Type<'a> {
        let alias = Some(self.cx.name(name));
        if let Some(&(_, known)) = self
            .compound_numbers
            .iter()
            .find(|(own, known)| own.matches(part) && known.alias == alias)
        {
            return known;
        }
        let mut placer = self.placer(false, &Attributes::default(), Loc::default());
        for member in members {
            placer.place(Some(self.cx.name(member)), part, None, &Attributes::default());
        }
        let layout = Cell::new(Some(self.finish_layout(placer, Loc::default())));
        let record = Record { is_union: false, tag: None, layout, defined_at: Cell::new(None) };
        let ty = Type { alias, ..Kind::Record(self.cx.alloc(record)).into() };
        self.compound_numbers.push((part, ty));
        ty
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
