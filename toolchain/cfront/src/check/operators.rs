//! Unary, binary, conditional and assignment operators.

use super::Checker;
use super::conversions::{Purpose, common_type, is_null_pointer, stored_type};
use crate::arithmetic;
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::context::Loc;
use crate::messages::catalogue as msg;
use crate::tree::{Builtin, Expr, ExprKind, Local, Storage, Update};
use crate::types::Type;

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &ast::Expr<'a>, loc: Loc) -> &'a Expr<'a> {
        // An element one past the end may have its address taken.
        let outer = self.reachable;
        let is_element =
            op == UnaryOp::AddressOf && matches!(operand.kind, ast::ExprKind::Index(..));
        self.reachable &= !is_element;
        let operand = self.expr(operand);
        self.reachable |= outer && is_element;
        if operand.ty.is_error() {
            return self.invalid(loc);
        }
        let value = match op {
            UnaryOp::AddressOf => return self.take_address(operand, loc),
            UnaryOp::Prefix(step) | UnaryOp::Postfix(step) => {
                return self.update(
                    step,
                    operand,
                    self.integer(1, Type::INT, loc),
                    op == UnaryOp::Postfix(step),
                    loc,
                    loc,
                );
            }
            _ => self.promote(self.rvalue(operand)),
        };
        let ty = value.ty;
        let result = match op {
            UnaryOp::Dereference if let Some(pointee) = ty.pointee() => {
                return self.node(ExprKind::Dereference(value), pointee, loc);
            }
            UnaryOp::Plus if ty.is_arithmetic() => self.convert(value, ty),
            UnaryOp::Negate if ty.is_arithmetic() => {
                value.integer().inspect(|&number| self.lint_overflow(-number, ty, loc));
                if self.leaves_fault_to_check(BinaryOp::Subtract, self.zero(ty, loc), value) {
                    return self.node(ExprKind::Negate(value), ty, loc);
                }
                self.negate(value)
            }
            UnaryOp::Complement if ty.is_integer() => {
                self.operate(BinaryOp::Xor, value, self.integer(-1, ty, loc))
            }
            UnaryOp::Not if ty.is_scalar() => {
                self.operate(BinaryOp::Equal, value, self.zero(ty, loc))
            }
            _ if ty.is_error() => value,
            UnaryOp::Dereference => self.error(loc, msg::not_a_pointer(ty)),
            _ => self.error(loc, msg::bad_operand(ty)),
        };
        self.node(result.kind, result.ty, loc)
    }

    pub(super) fn zero(&self, ty: Type<'a>, loc: Loc) -> &'a Expr<'a> {
        self.convert(self.integer(0, Type::INT, loc), ty)
    }

    pub(super) fn negate(&self, value: &'a Expr<'a>) -> &'a Expr<'a> {
        match (value.kind, value.integer()) {
            (_, Some(number)) => self.integer(-number, value.ty, value.loc),
            (ExprKind::Float(number), _) => self.float(-number, value.ty, value.loc),
            _ => self.node(ExprKind::Negate(value), value.ty, value.loc),
        }
    }

    pub(super) fn take_address(&self, place: &'a Expr<'a>, loc: Loc) -> &'a Expr<'a> {
        let obstacle = match place.kind {
            _ if place.ty.is_error() => return place,
            _ if !place.is_lvalue() => "a value that is not in memory",
            _ if place.bit_field().is_some() => "a bit-field",
            ExprKind::Local(Local { storage: Storage::Register(_), .. }) => "a register variable",
            _ => {
                let address = self.address_of(place, place.ty.pointer(self.cx));
                return self.node(address.kind, address.ty, loc);
            }
        };
        self.error(loc, msg::not_addressable(obstacle))
    }

    /// Applies an operator to operands that have been converted for it, and folds constants.
    pub(super) fn operate(
        &self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        let (ty, loc) =
            (if op.is_comparison() { Type::INT } else { left.ty }, left.loc.to(right.loc));
        if left.ty.is_error() || right.ty.is_error() {
            return self.invalid(loc);
        }
        if let (Some(a), Some(b)) = (left.integer(), right.integer())
            && let Some(result) =
                arithmetic::integer(op, a, if op.is_shift() { b.clamp(0, 64) } else { b })
        {
            return self.integer(result, ty, loc);
        }
        match (left.kind, right.kind) {
            (ExprKind::Float(a), ExprKind::Float(b)) if op.is_comparison() => {
                self.integer(arithmetic::compare(op, a.partial_cmp(&b)).into(), ty, loc)
            }
            (ExprKind::Float(a), ExprKind::Float(b)) => {
                self.float(arithmetic::float(op, a, b), ty, loc)
            }
            _ => self.node(ExprKind::Binary(op, left, right), ty, loc),
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr<'a>,
        right: &ast::Expr<'a>,
        operator: Loc,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let mut operands = None;
        let result = if op.is_logical() {
            let left = self.scalar(left, "an operand of '&&' or '||'");
            let reachable = self.reachable;
            self.reachable &= left.truth() != Some(op == BinaryOp::LogicalOr);
            let right = self.scalar(right, "an operand of '&&' or '||'");
            self.reachable = reachable;
            self.logical(op, left, right)
        } else {
            self.lint_precedence(op, left, right, operator);
            let left = self.value(left);
            let left_exact = self.exact_value(left);
            let right = self.value(right);
            operands = left_exact.map(|exact| (exact, left, right));
            self.combine(op, left, right, operator)
        };
        let result =
            if result.loc == loc { result } else { self.node(result.kind, result.ty, loc) };
        if let Some((left_exact, left, right)) = operands {
            self.follow_shift(op, left_exact, [left, right, result]);
        }
        result
    }

    pub(super) fn logical(
        &self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        let loc = left.loc.to(right.loc);
        match left.truth() {
            _ if left.ty.is_error() || right.ty.is_error() => self.invalid(loc),
            Some(truth) if truth == (op == BinaryOp::LogicalOr) => {
                self.integer(truth.into(), Type::INT, loc)
            }
            Some(_) => self.operate(BinaryOp::NotEqual, right, self.zero(right.ty, loc)),
            None => self.node(ExprKind::Binary(op, left, right), Type::INT, loc),
        }
    }

    /// The operands as an arithmetic operator takes them, if it does.
    fn arithmetic_operands(
        &self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        operator: Loc,
    ) -> Option<[&'a Expr<'a>; 2]> {
        let suits =
            |value: &Expr| value.ty.is_integer() || (value.ty.is_floating() && op.takes_floats());
        if !suits(left) || !suits(right) {
            return None;
        }
        let promoted = [self.promote(left), self.promote(right)];
        let common = common_type(promoted[0].ty, promoted[1].ty);
        let converted = if op.is_shift() {
            promoted
        } else {
            promoted.map(|value| self.convert(value, common))
        };
        self.lint_arithmetic(op, [left, right], converted, operator);
        Some(converted)
    }

    /// Whether an operation on constants goes wrong, and is left unfolded for `--check` to find if it ever runs.
    fn leaves_fault_to_check(&self, op: BinaryOp, left: &Expr<'a>, right: &Expr<'a>) -> bool {
        let runs =
            self.body.function.is_some() && !self.in_static_initializer && !self.needs_constant;
        let (true, Some(a), Some(b)) =
            (self.cx.options.check && runs, left.integer(), right.integer())
        else {
            return false;
        };
        let bits = left.ty.bits();
        if op.is_shift() && !(0..bits.into()).contains(&b) {
            return true;
        }
        let may_take_sign = op == BinaryOp::ShiftLeft && a >= 0;
        let overflows = |exact| arithmetic::wrap(exact, bits, !may_take_sign) != exact;
        left.ty.is_signed() && arithmetic::integer(op, a, b).is_some_and(overflows)
    }

    /// Any binary operator but `&&` and `||`.
    pub(super) fn combine(
        &self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        operator: Loc,
    ) -> &'a Expr<'a> {
        if let Some([left, right]) = self.arithmetic_operands(op, left, right, operator) {
            if self.leaves_fault_to_check(op, left, right) {
                return self.node(ExprKind::Binary(op, left, right), left.ty, operator);
            }
            return self.operate(op, left, right);
        }
        match (op, left.ty.pointee(), right.ty.pointee()) {
            _ if left.ty.is_error() || right.ty.is_error() => self.invalid(operator),
            (BinaryOp::Add | BinaryOp::Subtract, Some(_), _) if right.ty.is_integer() => {
                self.offset(left, self.scaled(op, right, left.ty, operator), operator)
            }
            (BinaryOp::Add, _, Some(_)) if left.ty.is_integer() => {
                self.offset(right, self.scaled(op, left, right.ty, operator), operator)
            }
            (BinaryOp::Subtract, Some(a), Some(b)) if a.matches(b) => {
                self.pointer_difference(left, right, operator)
            }
            _ if op.is_comparison()
                && [left, right]
                    .iter()
                    .all(|value| value.ty.is_pointer() || value.ty.is_integer()) =>
            {
                self.compare_pointers(op, left, right, operator)
            }
            _ => self.error(operator, msg::bad_operands(op.spelling(), left.ty, right.ty)),
        }
    }

    /// The size of what a pointer points to, as a `ptrdiff_t`.
    fn stride(&self, pointer: Type<'a>, loc: Loc) -> &'a Expr<'a> {
        match pointer.pointee() {
            Some(ty) if ty.is_complete() || ty.is_void() || ty.is_function() => {
                self.convert(Expr::size_of(ty, self.cx, loc), Type::PTRDIFF)
            }
            _ => self.error(loc, msg::incomplete_arithmetic(pointer)),
        }
    }

    /// The bytes that adding or subtracting `index` moves a pointer by.
    pub(super) fn scaled(
        &self,
        op: BinaryOp,
        index: &'a Expr<'a>,
        pointer: Type<'a>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let (index, stride) = (self.convert(index, Type::PTRDIFF), self.stride(pointer, loc));
        let bytes = if stride.integer() == Some(1) {
            index
        } else {
            self.operate(BinaryOp::Multiply, index, stride)
        };
        if op == BinaryOp::Subtract { self.negate(bytes) } else { bytes }
    }

    pub(super) fn offset(
        &self,
        pointer: &'a Expr<'a>,
        bytes: &'a Expr<'a>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        match (pointer.integer(), bytes.integer()) {
            (Some(address), Some(bytes)) => self.integer(address + bytes, pointer.ty, loc),
            _ => self.node(ExprKind::Offset(pointer, bytes), pointer.ty, loc),
        }
    }

    /// The offsets of two constant addresses in one object.
    fn constant_offsets(
        &self,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    ) -> Option<[&'a Expr<'a>; 2]> {
        let addresses = [self.constant_address(left)?, self.constant_address(right)?];
        let [a, b] = addresses.map(|address| address.base.map(|base| base.id));
        (a.is_some() && a == b).then(|| {
            addresses.map(|address| self.integer(address.offset.into(), Type::PTRDIFF, left.loc))
        })
    }

    fn pointer_difference(
        &self,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let stride = self.stride(left.ty, loc);
        let [left, right] = self
            .constant_offsets(left, right)
            .unwrap_or([left, right])
            .map(|value| self.convert(value, Type::PTRDIFF));
        let bytes = self.operate(BinaryOp::Subtract, left, right);
        match stride.integer() {
            Some(0 | 1) => bytes,
            Some(_) if bytes.is_constant() => self.operate(BinaryOp::Divide, bytes, stride),
            _ => self.node(
                ExprKind::Builtin(Builtin::ExactDivide, self.cx.slice(&[bytes, stride])),
                Type::PTRDIFF,
                loc,
            ),
        }
    }

    fn compare_pointers(
        &self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        operator: Loc,
    ) -> &'a Expr<'a> {
        match (left.ty.pointee(), right.ty.pointee()) {
            _ if is_null_pointer(left) || is_null_pointer(right) => {
                if op.is_equality() && (self.is_never_null(left) || self.is_never_null(right)) {
                    return self.integer((op == BinaryOp::NotEqual).into(), Type::INT, operator);
                }
            }
            (Some(a), Some(b)) if a.matches(b) || a.is_void() || b.is_void() => {
                self.lint_string_comparison(left, right, operator)
            }
            (Some(_), Some(_)) => self.report(operator, msg::distinct_pointers(left.ty, right.ty)),
            _ => self.report(operator, msg::pointer_and_integer(left.ty, right.ty)),
        }
        let ty = if left.ty.is_pointer() { left.ty } else { right.ty };
        let [left, right] = self
            .constant_offsets(left, right)
            .unwrap_or([self.convert(left, ty), self.convert(right, ty)]);
        self.operate(op, left, right)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &ast::Expr<'a>,
        then: Option<&ast::Expr<'a>>,
        otherwise: &ast::Expr<'a>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let mut condition = self.condition(condition);
        let reachable = self.reachable;
        self.reachable &= condition.truth() != Some(false);
        let then = match then {
            Some(then) => self.value(then),
            None => {
                let saved;
                (condition, saved) = self.save(self.promote(condition));
                saved
            }
        };
        let then_ends =
            std::mem::replace(&mut self.reachable, reachable && condition.truth() != Some(true));
        let otherwise = self.value(otherwise);
        self.reachable |= then_ends;
        let result = self.select(condition, then, otherwise, loc);
        self.node(result.kind, result.ty, loc)
    }

    pub(super) fn select(
        &self,
        condition: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: &'a Expr<'a>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let (a, b) = (then.ty, otherwise.ty);
        let ty = match (a.pointee(), b.pointee()) {
            _ if a.is_error() || b.is_error() || condition.ty.is_error() => {
                return self.invalid(loc);
            }
            _ if a.is_arithmetic() && b.is_arithmetic() => {
                common_type(self.promote(then).ty, self.promote(otherwise).ty)
            }
            _ if a.is_void() || b.is_void() => Type::VOID,
            (Some(_), _) if is_null_pointer(otherwise) => a,
            _ if b.is_pointer() && is_null_pointer(then) => b,
            (Some(x), Some(y)) => {
                if !x.matches(y) && !x.is_void() && !y.is_void() {
                    self.report(loc, msg::distinct_branches(a, b));
                }
                let pointee = if x.matches(y) { x.composite(y, self.cx) } else { Type::VOID };
                pointee.qualified(x.qualifiers | y.qualifiers).pointer(self.cx)
            }
            _ if (a.is_pointer() && b.is_integer()) || (a.is_integer() && b.is_pointer()) => {
                self.report(loc, msg::distinct_branches(a, b));
                if a.is_pointer() { a } else { b }
            }
            _ if a.matches(b) => a,
            _ => return self.error(loc, msg::incompatible_branches(a, b)),
        };
        let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
        match condition.truth() {
            Some(true) => then,
            Some(false) => otherwise,
            None => self.node(ExprKind::Conditional(condition, then, otherwise), ty, loc),
        }
    }

    pub(super) fn require_modifiable(&self, target: &'a Expr<'a>) -> bool {
        let ty = target.ty;
        let message = match target.kind {
            _ if ty.is_error() => return false,
            _ if !target.is_lvalue() || ty.is_function() || ty.is_void() => msg::not_assignable(),
            _ if ty.element().is_some() => msg::array_not_assignable(ty),
            ExprKind::Local(&Local { name: Some(name), loc, .. }) if ty.is_const() => {
                msg::const_variable(name).note(loc, msg::declared_here(name))
            }
            ExprKind::Global(global) if ty.is_const() => msg::const_variable(global.name)
                .note(global.state.borrow().loc, msg::declared_here(global.name)),
            _ if ty.is_const() => msg::const_place(ty),
            _ if ty.layout().is_some_and(|layout| layout.has_const_member) => msg::const_member(ty),
            _ => return true,
        };
        self.report(target.loc, message);
        false
    }

    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        target: &ast::Expr<'a>,
        value: &ast::Expr<'a>,
        operator: Loc,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let (target, value) = (self.expr(target), self.value(value));
        if let Some(op) = op {
            return self.update(op, target, value, false, operator, loc);
        }
        self.note_may_be_set(target);
        if !self.require_modifiable(target) {
            return self.invalid(loc);
        }
        target.bit_field().inspect(|bits| self.lint_narrowing(value, target.ty, Some(bits.width)));
        let value = self.assignable(value, target.ty, Purpose::Assignment);
        self.node(ExprKind::Assign(target, value), stored_type(target), loc)
    }

    fn update(
        &self,
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        yields_old_value: bool,
        operator: Loc,
        loc: Loc,
    ) -> &'a Expr<'a> {
        if !self.require_modifiable(target) || value.ty.is_error() {
            return self.invalid(loc);
        }
        self.lint_uninitialized(target);
        let old = self.rvalue(target);
        let (via, operand) = match self.arithmetic_operands(op, old, value, operator) {
            Some([old, operand]) => (old.ty, operand),
            None if old.ty.pointee().is_some()
                && value.ty.is_integer()
                && matches!(op, BinaryOp::Add | BinaryOp::Subtract) =>
            {
                (old.ty, self.scaled(op, value, old.ty, operator))
            }
            None => {
                return self.error(operator, msg::bad_operands(op.spelling(), target.ty, value.ty));
            }
        };
        self.node(
            ExprKind::Update(self.cx.alloc(Update { target, op, operand, via, yields_old_value })),
            old.ty,
            loc,
        )
    }
}
