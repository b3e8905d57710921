//! Conversions: those that C makes silently, and casts.

use super::Checker;
use crate::ast::{self, TypeName};
use crate::context::Loc;
use crate::messages::catalogue as msg;
use crate::tree::{Entry, Expr, ExprKind};
use crate::types::{Floating, Integer, Kind, Type};
use std::fmt;

/// Why a value is being converted as if by assignment.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    /// Counted from 1.
    Argument(usize),
    Return,
    Jump,
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Assignment => f.write_str("in assignment"),
            Self::Initialization => f.write_str("in initialisation"),
            Self::Argument(number) => write!(f, "in argument {number}"),
            Self::Return => f.write_str("in return"),
            Self::Jump => f.write_str("in 'goto'"),
        }
    }
}

pub fn is_null_pointer(value: &Expr) -> bool {
    let may_be_null = value.ty.is_integer()
        || value
            .ty
            .pointee()
            .is_some_and(|pointee| pointee.is_void() && pointee.qualifiers.is_empty());
    matches!(value.ty.kind, Kind::NullPointer) || (may_be_null && value.integer() == Some(0))
}

/// The type that the usual arithmetic conversions give two promoted operands.
pub fn common_type<'a>(a: Type<'a>, b: Type<'a>) -> Type<'a> {
    match (a.kind, b.kind) {
        (Kind::Floating(x), Kind::Floating(y)) if x < y => b,
        (Kind::Floating(_), _) => a,
        (_, Kind::Floating(_)) => b,
        // Each rank is wider than the one below, so width decides, and then lack of sign.
        _ if (a.bits(), !a.is_signed()) >= (b.bits(), !b.is_signed()) => a,
        _ => b,
    }
}

/// The type of the value that is in a place.
pub fn stored_type<'a>(place: &Expr<'a>) -> Type<'a> {
    let ty = place.ty.unqualified();
    match place.bit_field() {
        Some(bits) if (Integer::Long.bits() + 1..ty.bits()).contains(&bits.width) => {
            Type { precision: bits.width as u8, ..ty }
        }
        _ => ty,
    }
}

impl<'a> Checker<'a> {
    /// The type of the value that an expression of this type gives.
    pub(super) fn decayed(&self, ty: Type<'a>) -> Type<'a> {
        match ty.element() {
            Some(element) => element.pointer(self.cx),
            None if ty.is_function() => ty.pointer(self.cx),
            None => ty.unqualified(),
        }
    }

    /// Loads from a place, or turns an array or function into a pointer.
    pub(super) fn rvalue(&self, expr: &'a Expr<'a>) -> &'a Expr<'a> {
        if !expr.is_place() || expr.ty.is_error() {
            return expr;
        }
        let ty = self.decayed(expr.ty);
        if expr.ty.element().is_some() || expr.ty.is_function() {
            return self.address_of(expr, ty);
        }
        if !ty.is_complete() && !ty.is_void() {
            return self.error(expr.loc, msg::incomplete_type(ty));
        }
        if !self.body.may_repeat {
            self.lint_uninitialized(expr);
        }
        self.constant_contents(expr)
            .unwrap_or_else(|| self.node(ExprKind::Load(expr), stored_type(expr), expr.loc))
    }

    pub(super) fn address_of(&self, place: &'a Expr<'a>, ty: Type<'a>) -> &'a Expr<'a> {
        self.note_may_be_set(place);
        match self.constant_place(place) {
            Some(address) if address.base.is_none() && !ty.is_error() => {
                self.integer(address.offset.into(), ty, place.loc)
            }
            _ => self.node(ExprKind::AddressOf(place), ty, place.loc),
        }
    }

    /// The integer promotions.
    pub(super) fn promote(&self, value: &'a Expr<'a>) -> &'a Expr<'a> {
        let Some(integer) = value.ty.integer() else { return value };
        let promoted = match value.bit_field() {
            Some(bits) if bits.width <= Integer::Int.bits() => {
                Integer::Int.with_sign(integer.is_signed() || bits.width < Integer::Int.bits())
            }
            _ => integer.promoted(),
        };
        if matches!(value.ty.kind, Kind::Integer(own) if own == promoted) {
            value
        } else {
            self.convert(value, promoted.into())
        }
    }

    /// Converts a value that is known to be convertible, and folds constants.
    pub(super) fn convert(&self, value: &'a Expr<'a>, to: Type<'a>) -> &'a Expr<'a> {
        let (from, loc) = (value.ty, value.loc);
        if from.is_error() || to.is_error() {
            return self.invalid(loc);
        }
        match (value.kind, value.integer(), to.kind) {
            (_, _, Kind::Void) => {}
            _ if let (true, Some(truth)) = (to.is_bool(), value.truth()) => {
                return self.integer(truth.into(), to, loc);
            }
            (_, Some(number), Kind::Floating(Floating::Float)) => {
                return self.float((number as f32).into(), to, loc);
            }
            (_, Some(number), Kind::Floating(_)) => return self.float(number as f64, to, loc),
            (_, Some(number), _) => return self.integer(number, to, loc),
            (ExprKind::Float(number), _, Kind::Floating(_)) => return self.float(number, to, loc),
            (ExprKind::Float(number), ..) if let Some(integer) = to.integer() => {
                return self.integer((number as i128).clamp(integer.min(), integer.max()), to, loc);
            }
            _ => {}
        }
        let is_same = std::mem::discriminant(&from.kind) == std::mem::discriminant(&to.kind)
            && from.precision == to.precision;
        if is_same && from.matches(to) && value.bit_field().is_none() {
            value
        } else {
            self.node(ExprKind::Convert(value), to, loc)
        }
    }

    /// A constant, rounded to its type.
    pub(super) fn float(&self, value: f64, ty: Type<'a>, loc: Loc) -> &'a Expr<'a> {
        let is_single = matches!(ty.kind, Kind::Floating(Floating::Float));
        self.node(ExprKind::Float(if is_single { (value as f32).into() } else { value }), ty, loc)
    }

    /// Converts as an assignment does.
    pub(super) fn assignable(
        &self,
        value: &'a Expr<'a>,
        to: Type<'a>,
        purpose: Purpose,
    ) -> &'a Expr<'a> {
        let (from, to, loc) = (value.ty, to.unqualified(), value.loc);
        match (from.pointee(), to.pointee()) {
            _ if from.is_error() || to.is_error() => {}
            _ if from.is_arithmetic() && to.is_arithmetic() => self.lint_narrowing(value, to, None),
            _ if (to.is_pointer() && is_null_pointer(value))
                || (to.is_bool() && from.is_pointer()) => {}
            (Some(source), Some(target)) => {
                let are_integers = source.is_integer() && target.is_integer();
                if are_integers
                    && !source.matches(target)
                    && source.integer().map(Integer::unsigned)
                        == target.integer().map(Integer::unsigned)
                {
                    self.report(loc, msg::pointer_sign(from, to, purpose));
                } else if !source.is_void() && !target.is_void() && !source.matches(target) {
                    self.report(loc, msg::incompatible_pointers(from, to, purpose));
                } else if !target.qualifiers.contains(source.qualifiers) && !source.is_function() {
                    self.report(loc, msg::discarded_qualifiers(from, to, purpose));
                }
            }
            (None, Some(_)) if from.is_integer() => {
                self.report(loc, msg::integer_to_pointer(from, to, purpose))
            }
            (Some(_), None) if to.is_integer() && to.bits() < from.bits() => {
                self.report(loc, msg::pointer_cut_implicitly(from, to, purpose, to.bits()));
            }
            (Some(_), None) if to.is_integer() => {
                self.report(loc, msg::pointer_to_integer(from, to, purpose))
            }
            _ if to.layout().is_some() && from.matches(to) => {}
            _ => return self.error(loc, msg::cannot_convert(from, to, purpose)),
        }
        self.convert(value, to)
    }

    pub(super) fn cast(
        &mut self,
        to: &TypeName<'a>,
        operand: &ast::Expr<'a>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let to = self.type_name(to).unqualified();
        let operand = self.expr(operand);
        if to.is_void() {
            self.note_may_be_set(operand);
        }
        let value = self.rvalue(operand);
        let from = value.ty;
        match to.kind {
            _ if from.is_error() || to.is_error() => return self.invalid(loc),
            Kind::Void => {}
            Kind::Record(_) if from.matches(to) => {}
            Kind::Record(record)
                if record.is_union
                    && to.layout().is_some_and(|layout| {
                        layout.fields.iter().any(|field| field.ty.matches(from))
                    }) =>
            {
                return self.union_holding(value, to, loc);
            }
            _ if !from.is_scalar()
                || !to.is_scalar()
                || (from.is_floating() && to.is_pointer())
                || (from.is_pointer() && to.is_floating()) =>
            {
                return self.error(loc, msg::bad_cast(from, to));
            }
            _ if value.is_constant() || to.is_bool() => {}
            _ if from.is_pointer() && to.is_integer() && to.bits() < from.bits() => {
                self.report(loc, msg::pointer_cut(from, to, to.bits()))
            }
            _ if to.is_pointer() && from.is_integer() && from.bits() < to.bits() => {
                self.report(loc, msg::pointer_from_narrow(from, to))
            }
            _ => {}
        }
        self.node(self.convert(value, to).kind, to, loc)
    }

    fn union_holding(&mut self, value: &'a Expr<'a>, ty: Type<'a>, loc: Loc) -> &'a Expr<'a> {
        if !self.require_object("this union", ty, loc) {
            return self.invalid(loc);
        }
        let local = self.cx.alloc(self.new_local(None, ty, loc));
        let size = value.ty.size().unwrap_or(0) as u32;
        let entries = self.cx.slice(&[Entry { offset: 0, size, bits: None, value: Some(value) }]);
        self.rvalue(self.node(ExprKind::CompoundLiteral(local, entries), ty, loc))
    }
}
