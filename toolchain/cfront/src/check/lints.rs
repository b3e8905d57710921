//! Warnings about code that is valid but most likely wrong. Many are about `int` having only 16 bits.

use super::{Checker, Symbol};
use crate::arithmetic::{self, wrap};
use crate::ast::{self, BinaryOp, ExprKind as Syntax, UnaryOp};
use crate::context::Loc;
use crate::messages::{Message, Warning, catalogue as msg};
use crate::tree::{AttributeFlags, Case, Expr, ExprKind, Local, Origin, Storage};
use crate::types::{Integer, Kind, Length, Type};

/// The least and greatest value that an operand can have, going by its type.
fn range(value: &Expr) -> (i128, i128) {
    let (bits, signed) =
        (value.bit_field().map_or(value.ty.bits(), |bits| bits.width), value.ty.is_signed());
    let max = (1 << (bits - u32::from(signed))) - 1;
    (if signed { -max - 1 } else { 0 }, max)
}

fn may_be_negative(value: &Expr) -> bool {
    match value.kind {
        ExprKind::Integer(number) => value.ty.is_signed() && number < 0,
        ExprKind::Binary(op, ..) if op.is_comparison() || op.is_logical() => false,
        ExprKind::Binary(BinaryOp::And, left, right) => [left, right]
            .iter()
            .all(|side| side.ty.is_signed() && side.integer().is_none_or(|mask| mask < 0)),
        _ => value.ty.is_signed(),
    }
}

impl<'a> Checker<'a> {
    /// `exact` is what a constant operation should have given.
    pub(super) fn lint_overflow(&self, exact: i128, ty: Type<'a>, loc: Loc) {
        let wrapped = wrap(exact, ty.bits(), true);
        if ty.is_signed() && wrapped != exact && !self.cx.options.language.wrapping {
            self.report_if_reachable(
                loc,
                self.with_long_hint(msg::overflow(exact, ty, ty.bits(), wrapped), ty),
            );
        }
    }

    /// `1 << 15` and `0xFFFF << 4` are fine masks for an `int`, but not what they seem beside a `long`.
    fn lint_widened_shift(&self, value: &Expr<'a>, to: Type<'a>) {
        let Some(exact) = self.unwrapped(value).filter(|_| to.bits() > value.ty.bits()) else {
            return;
        };
        let message = if value.ty.is_signed() {
            msg::shifted_into_sign(to)
        } else {
            msg::shift_overflow(exact, value.ty, value.ty.bits())
        };
        self.report_if_reachable(value.loc, self.with_long_hint(message, value.ty));
    }

    /// What a constant would be with a wider `int`, if a shift in it silently made it something else.
    fn unwrapped(&self, value: &Expr<'a>) -> Option<i128> {
        self.wrapped_shift.filter(|(shift, _)| std::ptr::eq(*shift, value)).map(|(_, exact)| exact)
    }

    /// Remembers such a shift, or a mask that is built on one. `left_exact` is from [`Self::exact_value`].
    pub(super) fn follow_shift(
        &mut self,
        op: BinaryOp,
        left_exact: i128,
        [left, right, result]: [&'a Expr<'a>; 3],
    ) {
        let (a, Some(b), Some(value)) = (left_exact, self.exact_value(right), result.integer())
        else {
            return;
        };
        let bits = Integer::Int.bits();
        let exact = match op {
            _ if result.ty.bits() != bits => return,
            BinaryOp::ShiftLeft if (0..bits.into()).contains(&b) && left.integer() == Some(a) => {
                a << b
            }
            BinaryOp::Or => a | b,
            _ => return,
        };
        // A signed shift that loses bits has had its warning.
        let is_silent = if result.ty.is_signed() { exact >> bits == 0 } else { exact > 0 };
        if exact != value && is_silent {
            self.wrapped_shift = Some((result, exact));
        }
    }

    pub(super) fn exact_value(&self, value: &Expr<'a>) -> Option<i128> {
        self.unwrapped(value).or_else(|| value.integer())
    }

    fn with_long_hint(&self, message: Message, ty: Type) -> Message {
        if ty.bits() == Integer::Int.bits() {
            message.note(Loc::default(), msg::use_long())
        } else {
            message
        }
    }

    /// Takes the operands as they were written, and as they have been converted.
    pub(super) fn lint_arithmetic(
        &self,
        op: BinaryOp,
        written: [&'a Expr<'a>; 2],
        [left, right]: [&'a Expr<'a>; 2],
        operator: Loc,
    ) {
        let ty = left.ty;
        self.lint_widened_shift(written[0], ty);
        self.lint_widened_shift(written[1], right.ty);
        match (op, left.integer(), right.integer()) {
            _ if !ty.is_integer() => {}
            (BinaryOp::Divide | BinaryOp::Remainder, _, Some(0)) => {
                self.report_if_reachable(operator, msg::division_by_zero())
            }
            (_, _, Some(..0)) if op.is_shift() => {
                self.report_if_reachable(operator, msg::negative_shift())
            }
            (_, _, Some(count)) if op.is_shift() && count >= ty.bits().into() => {
                self.report_if_reachable(
                    operator,
                    self.with_long_hint(msg::shift_too_far(count, ty, ty.bits()), ty),
                );
            }
            // A shift into the sign bit alone is how masks are written.
            (BinaryOp::ShiftLeft, Some(value), Some(count)) => {
                let exact = value << count;
                if ty.is_signed() && exact.unsigned_abs() >> ty.bits() != 0 {
                    self.report_if_reachable(
                        operator,
                        self.with_long_hint(msg::shift_overflow(exact, ty, ty.bits()), ty),
                    );
                }
            }
            // Unsigned arithmetic is meant to wrap, but hardly at 16 bits, and not by adding a negative number.
            (BinaryOp::Add | BinaryOp::Multiply, Some(a), Some(b))
                if !ty.is_signed() && ty.bits() == Integer::Int.bits() =>
            {
                let exact = arithmetic::integer(op, a, b).unwrap_or(0);
                let wrapped = wrap(exact, ty.bits(), false);
                if wrapped != exact && !written.iter().any(|side| may_be_negative(side)) {
                    let message = msg::overflow(exact, ty, ty.bits(), wrapped);
                    self.report_if_reachable(operator, self.with_long_hint(message, ty));
                }
            }
            (_, Some(a), Some(b)) => arithmetic::integer(op, a, b)
                .into_iter()
                .for_each(|exact| self.lint_overflow(exact, ty, operator)),
            _ if op.is_comparison() && !operator.is_from_macro() => {
                self.lint_comparison(op, written, [left, right], operator)
            }
            _ => {}
        }
    }

    fn lint_comparison(
        &self,
        op: BinaryOp,
        written: [&'a Expr<'a>; 2],
        converted: [&'a Expr<'a>; 2],
        operator: Loc,
    ) {
        let ty = converted[0].ty;
        for (side, other) in [(0, 1), (1, 0)] {
            if !ty.is_signed() && may_be_negative(written[side]) {
                if !written[side].is_constant()
                    && (!written[other].is_constant() || !op.is_equality())
                {
                    self.report(operator, msg::sign_compare(written[0].ty, written[1].ty));
                }
                // A negative value turns into a large one, so the range of its type says nothing.
                if !written[side].is_constant() {
                    continue;
                }
            }
            let (least, most) = range(written[side]);
            if let Some(constant) =
                converted[other].integer().filter(|constant| !(least..=most).contains(constant))
            {
                let order = if side == 0 { least.cmp(&constant) } else { constant.cmp(&least) };
                self.report_if_reachable(
                    operator,
                    msg::comparison_out_of_range(
                        constant,
                        written[side].ty,
                        arithmetic::compare(op, Some(order)),
                    ),
                );
            }
        }
    }

    /// A silent conversion between arithmetic types, or into a bit-field of some width.
    pub(super) fn lint_narrowing(&self, value: &'a Expr<'a>, to: Type<'a>, width: Option<u32>) {
        self.lint_widened_shift(value, to);
        let Some(target) = to.integer().filter(|_| !to.is_bool() && value.ty.is_arithmetic())
        else {
            return;
        };
        let (from, bits) = (value.ty, width.unwrap_or(to.bits()));
        match (value.kind, value.integer()) {
            (_, Some(number)) => {
                let stored = wrap(number, bits, to.is_signed());
                // Masks such as `~0x80`, bytes such as `0xFF` and flags of one bit are meant as bit patterns.
                let is_pattern = if to.is_signed() {
                    number >> bits == 0 && (bits == 1 || bits == 8 || from.bits() == bits)
                } else {
                    number >> bits == -1
                };
                if stored != number && !is_pattern {
                    self.report_if_reachable(
                        value.loc,
                        msg::constant_changed(number, to, bits, stored),
                    );
                }
            }
            (ExprKind::Float(number), _) if !target.holds(number as i128) => {
                self.report_if_reachable(value.loc, msg::float_out_of_range(number, to, bits));
            }
            (ExprKind::Binary(op @ (BinaryOp::Multiply | BinaryOp::ShiftLeft), ..), _)
                if from.bits() == Integer::Int.bits() && from.bits() < bits =>
            {
                self.report(
                    value.loc,
                    msg::widened_too_late(op.spelling(), to).note(Loc::default(), msg::use_long()),
                );
            }
            _ if width.is_none()
                && !value.is_constant()
                && (from.is_floating() || from.bits() > bits)
                && self.cx.warns(Warning::Conversion, value.loc) =>
            {
                self.report(value.loc, msg::may_lose_value(from, to));
            }
            _ => {}
        }
    }

    /// `flags & MASK == 0` compares first.
    pub(super) fn lint_precedence(
        &self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        operator: Loc,
    ) {
        let comparison = |side: &ast::Expr| {
            if let Syntax::Binary(inner, ..) = side.kind {
                Some(inner).filter(|op| op.is_comparison())
            } else {
                None
            }
        };
        if matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
            && let (Some(inner), None) | (None, Some(inner)) = (comparison(left), comparison(right))
        {
            self.report(operator, msg::comparison_binds_first(op.spelling(), inner.spelling()));
        }
    }

    pub(super) fn lint_string_comparison(&self, left: &Expr<'a>, right: &Expr<'a>, operator: Loc) {
        if [left, right].iter().any(|side| {
            side.addressed_global().is_some_and(|global| global.origin == Origin::String)
        }) {
            self.report(operator, msg::string_comparison());
        }
    }

    pub(super) fn lint_array_bounds(&self, array: &Expr<'a>, index: &Expr<'a>) {
        let (Some(Length::Fixed(length)), Some(position)) = (array.ty.length(), index.integer())
        else {
            return;
        };
        // Old code ends a struct with an array of one, and allocates more.
        let is_open_ended = matches!(array.kind, ExprKind::Member(..)) && length <= 1;
        if !(0..length.into()).contains(&position) && !is_open_ended && !array.loc.is_from_macro() {
            self.report_if_reachable(index.loc, msg::index_out_of_bounds(position, array.ty));
        }
    }

    pub(super) fn lint_sizeof(&self, operand: &Expr<'a>) {
        if let ExprKind::Local(&Local {
            name: Some(name),
            storage: Storage::Parameter { was_array: true },
            ..
        }) = operand.kind
        {
            self.report(operand.loc, msg::size_of_array_parameter(name, operand.ty));
        }
    }

    pub(super) fn lint_returned_address(&self, value: &Expr<'a>) {
        let mut inner = value;
        let mut is_address = false;
        loop {
            inner = match inner.kind {
                ExprKind::AddressOf(place) => {
                    is_address = true;
                    place
                }
                ExprKind::Convert(next)
                | ExprKind::Offset(next, _)
                | ExprKind::Member(next, _)
                | ExprKind::Dereference(next) => next,
                ExprKind::Local(&Local { name: Some(name), .. })
                    if is_address && value.ty.is_pointer() =>
                {
                    return self.report(value.loc, msg::returns_stack_address(name));
                }
                _ => return,
            };
        }
    }

    pub(super) fn lint_discarded(&self, written: &ast::Expr<'a>, value: &Expr<'a>) {
        if let ExprKind::Call(callee, _) = value.kind
            && let Some(function) = callee
                .addressed_global()
                .filter(|function| function.has(AttributeFlags::NO_DISCARD))
        {
            self.report(written.loc, msg::result_ignored(function.name));
        }
        let message = match written.kind {
            _ if written.loc.is_from_macro() || value.ty.is_error() => return,
            _ if matches!(value.kind, ExprKind::Load(place) if place.ty.is_volatile()) => return,
            Syntax::Binary(BinaryOp::Equal, ..) => msg::comparison_unused(),
            Syntax::Name(name) if value.ty.pointee().is_some_and(Type::is_function) => {
                msg::function_not_called(name)
            }
            Syntax::Binary(op, ..) if !op.is_logical() => msg::value_unused(),
            Syntax::Name(_) | Syntax::Constant(_) | Syntax::Member { .. } | Syntax::Index(..) => {
                msg::value_unused()
            }
            Syntax::Unary(op, _) if !matches!(op, UnaryOp::Prefix(_) | UnaryOp::Postfix(_)) => {
                msg::value_unused()
            }
            _ => return,
        };
        // What is left of a broken line is seldom a whole statement.
        if !self.cx.has_errors() {
            self.report(written.loc, message);
        }
    }

    pub(super) fn note_may_be_set(&self, place: &Expr) {
        if let ExprKind::Local(local) = place.kind {
            local.may_be_set.set(true);
        }
    }

    pub(super) fn lint_uninitialized(&self, place: &Expr<'a>) {
        if let ExprKind::Local(local @ &Local { name: Some(name), .. }) = place.kind
            && self.reachable
            && !local.may_be_set.replace(true)
            && !self.cx.has_errors()
        {
            self.report(
                place.loc,
                msg::uninitialized(name).note(local.loc, msg::declared_here(name)),
            );
        }
    }

    pub(super) fn lint_unused_locals(&self) {
        for (name, symbol) in self.symbols.innermost() {
            if let Symbol::Local(local) = symbol
                && !local.is_used.get()
                && !self.cx.has_errors()
            {
                let is_parameter = matches!(local.storage, Storage::Parameter { .. });
                self.report(
                    local.loc,
                    if is_parameter {
                        msg::unused_parameter(name)
                    } else {
                        msg::unused_variable(name)
                    },
                );
            }
        }
    }

    pub(super) fn lint_unused_globals(&self) {
        for global in self.unit.globals.iter().filter(|global| global.is_named()) {
            let state = global.state.borrow();
            let attributes = &state.attributes;
            let is_excused =
                attributes.flags.intersects(AttributeFlags::USED | AttributeFlags::MAYBE_UNUSED)
                    || attributes.function.contains(sd8516_ir::Attributes::INLINE_HINT)
                    || attributes.constructor.or(attributes.destructor).is_some()
                    || state.ty.is_const();
            if state.is_static && !state.is_used && !is_excused {
                let unused = if state.ty.is_function() {
                    msg::unused_function
                } else {
                    msg::unused_variable
                };
                self.report(state.loc, unused(global.name));
            }
        }
    }

    /// Whether a switch without a default has a case for each constant of its enum. Warns of one that has none.
    pub(super) fn covers_enum(&self, value: &Expr<'a>, cases: &[Case]) -> bool {
        let Kind::Enum(enumeration) = value.ty.kind else { return false };
        let is_handled = |constant: i128| {
            cases
                .get(cases.partition_point(|case| case.last < constant))
                .is_some_and(|case| case.first <= constant)
        };
        let missing =
            enumeration.constants.get().iter().find(|&&(_, constant)| !is_handled(constant));
        missing
            .inspect(|(name, _)| self.report(value.loc, msg::enumerator_not_handled(name)))
            .is_none()
    }
}
