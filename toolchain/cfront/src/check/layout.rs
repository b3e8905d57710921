//! Where the members of a struct or union lie.

use super::Checker;
use crate::ast::BinaryOp;
use crate::context::Loc;
use crate::names::Name;
use crate::tree::{AttributeFlags, Attributes, Expr};
use crate::types::{Bits, Field, Kind, Layout, Record, Type};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// The member that holds the elements of a GNU vector. No program can spell it.
pub const VECTOR_ELEMENTS: &str = "[]";

/// A struct or union while its members are being placed.
pub struct Placer<'a> {
    pub is_union: bool,
    is_packed: bool,
    /// From `#pragma pack`.
    most_alignment: u32,
    fields: Vec<Field<'a>>,
    pub names: FxHashMap<Name<'a>, Loc>,
    /// In bits, as is `size`.
    next: u64,
    size: u64,
    /// The sum of the variable sizes so far, or in a union the greatest.
    variable_size: Option<&'a Expr<'a>>,
    alignment: u32,
    pub flexible_member: Option<Loc>,
}

impl<'a> Placer<'a> {
    fn packs(&self, attributes: &Attributes) -> bool {
        self.is_packed || attributes.flags.contains(AttributeFlags::PACKED)
    }

    fn alignment_of(&self, ty: Type, attributes: &Attributes) -> u32 {
        let own = if self.packs(attributes) { 1 } else { ty.align() };
        own.max(attributes.alignment).min(self.most_alignment)
    }

    fn place(
        &mut self,
        name: Option<Name<'a>>,
        ty: Type<'a>,
        width: Option<u32>,
        attributes: &Attributes,
    ) {
        let (is_packed, alignment) = (self.packs(attributes), self.alignment_of(ty, attributes));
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

impl<'a> Checker<'a> {
    pub(super) fn placer(&self, is_union: bool, attributes: &Attributes, loc: Loc) -> Placer<'a> {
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

    pub(super) fn finish_layout(&mut self, placer: Placer<'a>, loc: Loc) -> &'a Layout<'a> {
        let size = placer.size.div_ceil(8).next_multiple_of(placer.alignment.into());
        let variable_size = placer.variable_size.map(|variable| {
            let variable = self.rounded_up(variable, placer.alignment);
            self.joined_size(&placer, variable, self.integer(size.into(), Type::SIZE, loc))
        });
        let is_const = |ty: Type| {
            let innermost = std::iter::successors(Some(ty), |ty| ty.element()).last().unwrap_or(ty);
            ty.is_const() || innermost.layout().is_some_and(|layout| layout.has_const_member)
        };
        let by_name = self.cx.arena.alloc_slice_fill_iter(0..placer.fields.len() as u32);
        by_name.sort_by_key(|&place| placer.fields[place as usize].key());
        self.cx.alloc(Layout {
            fields: self.cx.slice(&placer.fields),
            by_name,
            size,
            variable_size,
            alignment: placer.alignment,
            has_const_member: placer.fields.iter().any(|field| is_const(field.ty)),
        })
    }

    pub(super) fn place_member(
        &mut self,
        placer: &mut Placer<'a>,
        name: Option<Name<'a>>,
        ty: Type<'a>,
        width: Option<u32>,
        attributes: &Attributes,
    ) {
        let before = placer
            .variable_size
            .map(|size| self.rounded_up(size, placer.alignment_of(ty, attributes)));
        placer.variable_size = before;
        placer.place(name, ty, width, attributes);
        if ty.has_variable_size() {
            let own = self.worked_out(Expr::size_of(ty, self.cx, Loc::default()));
            placer.variable_size =
                Some(before.map_or(own, |before| self.joined_size(placer, before, own)));
        }
    }

    fn joined_size(&mut self, placer: &Placer, a: &'a Expr<'a>, b: &'a Expr<'a>) -> &'a Expr<'a> {
        self.worked_out(if placer.is_union {
            self.select(self.operate(BinaryOp::Greater, a, b), a, b, a.loc)
        } else {
            self.operate(BinaryOp::Add, a, b)
        })
    }

    fn rounded_up(&mut self, size: &'a Expr<'a>, alignment: u32) -> &'a Expr<'a> {
        if alignment == 1 {
            return size;
        }
        let slack = i128::from(alignment - 1);
        let [slack, mask] = [slack, !slack].map(|bits| self.integer(bits, Type::SIZE, size.loc));
        self.worked_out(self.operate(BinaryOp::And, self.operate(BinaryOp::Add, size, slack), mask))
    }

    /// Reads a variable size that is worked out once, where the type is defined. Else the work would double with
    /// each struct that holds two of another.
    fn worked_out(&mut self, size: &'a Expr<'a>) -> &'a Expr<'a> {
        let (save, saved) = self.save(size);
        self.pending_sizes.push(save);
        saved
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
}
