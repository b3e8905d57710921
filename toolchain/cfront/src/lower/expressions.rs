//! Operators and conversions.

use super::initializers::large_literal;
use super::statements::Body;
use crate::ast::BinaryOp as Op;
use crate::tree::{Builtin, Expr, ExprKind, Update};
use crate::types::{Bits, Type};
use sd8516_ir::{
    self as ir, BinaryOp, Block, CastOp, Flags, FloatPredicate, Predicate, UnaryOp, Value,
};

impl<'a> Body<'_, 'a> {
    /// The value of an aggregate is its address. That of a `void` expression means nothing.
    pub fn value(&mut self, expr: &Expr<'a>) -> Value {
        let ty = expr.ty;
        match expr.kind {
            ExprKind::Error => self.nothing(),
            ExprKind::Integer(number) => self.builder.int(ty.ir(), number),
            ExprKind::Float(number) => {
                self.builder.constant(ty.ir(), ir::fold::from_float(ty.ir(), number))
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Dereference(_)
            | ExprKind::Member(..)
            | ExprKind::CompoundLiteral(..) => self.place(expr).address,
            ExprKind::AddressOf(place) => self.place(place).address,
            ExprKind::Load(place) => {
                let place = self.accessed_place(place);
                self.load(place)
            }
            ExprKind::Convert(operand) if ty.is_bool() => self.truth_as(operand, ty),
            ExprKind::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, operand.ty, ty)
            }
            ExprKind::Negate(operand) => {
                let (value, zero) = (self.value(operand), self.builder.constant(ty.ir(), 0));
                if ty.is_floating() {
                    self.builder.unary(UnaryOp::FNeg, value)
                } else {
                    self.arithmetic(Op::Subtract, zero, value, ty)
                }
            }
            ExprKind::Binary(op, ..) if op.is_comparison() || op.is_logical() => {
                self.truth_as(expr, ty)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                if matches!(op, Op::Divide | Op::Remainder) {
                    self.locate(expr.loc);
                }
                self.arithmetic(op, left, right, ty)
            }
            ExprKind::Offset(pointer, bytes) => {
                let (pointer, bytes) = (self.value(pointer), self.value(bytes));
                self.arithmetic(Op::Add, pointer, bytes, ty)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], ty)
            }
            ExprKind::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            ExprKind::Assign(target, source)
                if let Some(entries) = large_literal(source)
                    && !target.ty.is_volatile() =>
            {
                self.assign_literal(target, entries)
            }
            ExprKind::Assign(target, source) => {
                let (value, place) = (self.value(source), self.accessed_place(target));
                if !ty.is_aggregate() {
                    return self.store(place, value);
                }
                self.copy(place, source, value);
                place.address
            }
            ExprKind::Update(update) => self.update(update, ty),
            ExprKind::Call(callee, arguments) => self.call(expr, callee, arguments, None),
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, arguments, ty),
            ExprKind::Statements(statements, last) => {
                self.statements(statements);
                last.map(|last| self.value(last)).unwrap_or_else(|| self.nothing())
            }
        }
    }

    pub fn nothing(&mut self) -> Value {
        self.builder.undef(ir::target::INT)
    }

    pub fn convert(&mut self, value: Value, from: Type<'a>, to: Type<'a>) -> Value {
        let (source, target) = (from.ir(), to.ir());
        // Floats convert to and from no integer narrower than `long`.
        let widened = |ty: Type| {
            if ty.ir() < ir::target::LONG {
                (ir::target::LONG, true)
            } else {
                (ty.ir(), ty.is_signed())
            }
        };
        match (from.is_floating(), to.is_floating()) {
            _ if !to.is_scalar() => value,
            _ if to.is_bool() && !from.is_bool() => {
                let truth = self.is_nonzero(value);
                self.builder.cast(CastOp::ZExt, truth, target)
            }
            (true, true) => self.builder.cast(
                if target < source { CastOp::FpTrunc } else { CastOp::FpExt },
                value,
                target,
            ),
            (true, false) => {
                let (wide, signed) = widened(to);
                let number = self.builder.cast(
                    if signed { CastOp::FpToSi } else { CastOp::FpToUi },
                    value,
                    wide,
                );
                self.builder.resize(number, target, signed)
            }
            (false, true) => {
                let (wide, signed) = widened(from);
                let number = self.builder.resize(value, wide, from.is_signed());
                self.builder.cast(
                    if signed { CastOp::SiToFp } else { CastOp::UiToFp },
                    number,
                    target,
                )
            }
            (false, false) => {
                let value = self.builder.resize(value, target, from.is_signed());
                self.wrap(value, to)
            }
        }
    }

    fn wrap(&mut self, value: Value, ty: Type) -> Value {
        if ty.precision == 0 {
            value
        } else {
            self.extract(value, Bits { start: 0, width: ty.bits() }, ty.is_signed())
        }
    }

    /// For a pointer, `right` is a count of bytes to add.
    fn arithmetic(&mut self, op: Op, left: Value, mut right: Value, ty: Type<'a>) -> Value {
        let wraps = self.unit.cx.options.language.wrapping;
        if ty.is_pointer() {
            return self.builder.ptr_add(
                left,
                right,
                if wraps { Flags::empty() } else { Flags::INBOUNDS },
            );
        }
        let (signed, unsigned, float) = match op {
            Op::Add => (BinaryOp::Add, BinaryOp::Add, BinaryOp::FAdd),
            Op::Subtract => (BinaryOp::Sub, BinaryOp::Sub, BinaryOp::FSub),
            Op::Multiply => (BinaryOp::Mul, BinaryOp::Mul, BinaryOp::FMul),
            Op::Divide => (BinaryOp::SDiv, BinaryOp::UDiv, BinaryOp::FDiv),
            Op::Remainder => (BinaryOp::SRem, BinaryOp::URem, BinaryOp::SRem),
            Op::ShiftRight => (BinaryOp::AShr, BinaryOp::LShr, BinaryOp::AShr),
            Op::ShiftLeft => [BinaryOp::Shl; 3].into(),
            Op::And => [BinaryOp::And; 3].into(),
            Op::Or => [BinaryOp::Or; 3].into(),
            _ => [BinaryOp::Xor; 3].into(),
        };
        if self.has_checks() && ty.is_integer() {
            self.check_arithmetic(op, left, right, ty);
        }
        if op.is_shift() {
            right = self.builder.resize(right, ty.ir(), false);
        }
        let cannot_wrap =
            ty.is_signed() && !wraps && matches!(op, Op::Add | Op::Subtract | Op::Multiply);
        let op = if ty.is_floating() {
            float
        } else if ty.is_signed() {
            signed
        } else {
            unsigned
        };
        let result = self.builder.binary_with(
            op,
            left,
            right,
            if cannot_wrap { Flags::NSW } else { Flags::empty() },
        );
        self.wrap(result, ty)
    }

    fn update(&mut self, update: &Update<'a>, ty: Type<'a>) -> Value {
        // The operand comes first: a call in it may change the target.
        let (operand, place) = (self.value(update.operand), self.accessed_place(update.target));
        let old = self.load(place);
        let left = self.convert(old, ty, update.via);
        let result = self.arithmetic(update.op, left, operand, update.via);
        let new = self.convert(result, update.via, ty);
        let new = self.store(place, new);
        if update.yields_old_value { old } else { new }
    }

    fn is_nonzero(&mut self, value: Value) -> Value {
        let ty = self.builder.ty(value);
        let zero = self.builder.constant(ty, 0);
        if ty.is_float() {
            self.builder.float_compare(FloatPredicate::Une, value, zero)
        } else {
            self.builder.compare(Predicate::Ne, value, zero)
        }
    }

    fn truth_as(&mut self, expr: &Expr<'a>, ty: Type) -> Value {
        let truth = self.truth(expr);
        self.builder.cast(CastOp::ZExt, truth, ty.ir())
    }

    /// Whether a scalar is not zero, as an `I1`.
    fn truth(&mut self, expr: &Expr<'a>) -> Value {
        match expr.kind {
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                let (a, b) = (self.value(left), self.value(right));
                let (integer, float) = match op {
                    Op::Less => (Predicate::Slt, FloatPredicate::Olt),
                    Op::Greater => (Predicate::Sgt, FloatPredicate::Ogt),
                    Op::LessEqual => (Predicate::Sle, FloatPredicate::Ole),
                    Op::GreaterEqual => (Predicate::Sge, FloatPredicate::Oge),
                    Op::Equal => (Predicate::Eq, FloatPredicate::Oeq),
                    _ => (Predicate::Ne, FloatPredicate::Une),
                };
                if left.ty.is_floating() {
                    return self.builder.float_compare(float, a, b);
                }
                self.builder.compare(
                    if left.ty.is_signed() { integer } else { integer.unsigned() },
                    a,
                    b,
                )
            }
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                let (decided, rest, end) =
                    (self.builder.new_block(), self.builder.new_block(), self.builder.new_block());
                let is_or = op == Op::LogicalOr;
                if is_or {
                    self.branch(left, decided, rest)
                } else {
                    self.branch(left, rest, decided)
                }
                self.builder.switch_to(decided);
                self.builder.jump(end);
                self.builder.switch_to(rest);
                let (last, early) =
                    (self.truth(right), self.builder.constant(ir::Type::I1, is_or.into()));
                let incoming = vec![(decided, early), (self.builder.current_block(), last)];
                self.builder.continue_in(end);
                self.builder.phi(ir::Type::I1, incoming)
            }
            _ => {
                let value = self.value(expr);
                self.is_nonzero(value)
            }
        }
    }

    pub fn branch(&mut self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        match condition.kind {
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                let rest = self.builder.new_block();
                if op == Op::LogicalOr {
                    self.branch(left, then, rest)
                } else {
                    self.branch(left, rest, otherwise)
                }
                self.builder.switch_to(rest);
                self.branch(right, then, otherwise);
            }
            ExprKind::Binary(Op::Equal, operand, zero) if zero.truth() == Some(false) => {
                self.branch(operand, otherwise, then)
            }
            ExprKind::Binary(Op::NotEqual, operand, zero) if zero.truth() == Some(false) => {
                self.branch(operand, then, otherwise)
            }
            ExprKind::Convert(operand) if keeps_truth(operand.ty, condition.ty) => {
                self.branch(operand, then, otherwise)
            }
            ExprKind::Builtin(Builtin::Expect(likely), &[operand]) => {
                let rare = self.builder.new_block();
                let (yes, no, next) =
                    if likely { (then, rare, otherwise) } else { (rare, otherwise, then) };
                self.branch(operand, yes, no);
                self.builder.switch_to(rare);
                self.builder.intrinsic(ir::Intrinsic::Unlikely, &[], Flags::empty());
                self.builder.jump(next);
            }
            ExprKind::Comma(first, second) => {
                self.value(first);
                self.branch(second, then, otherwise);
            }
            _ => {
                let truth = self.truth(condition);
                self.builder.branch(truth, then, otherwise);
            }
        }
    }

    /// Lowers each arm on its own side of a branch. Returns what they gave, and the blocks that they ended in.
    pub fn either(
        &mut self,
        condition: &Expr<'a>,
        arms: [&Expr<'a>; 2],
        lower: impl Fn(&mut Self, &Expr<'a>) -> Value,
    ) -> Vec<(Block, Value)> {
        let (blocks, end) =
            ([self.builder.new_block(), self.builder.new_block()], self.builder.new_block());
        self.branch(condition, blocks[0], blocks[1]);
        let mut results = Vec::with_capacity(2);
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.builder.switch_to(block);
            let value = lower(self, arm);
            results.push((self.builder.current_block(), value));
            self.builder.jump(end);
        }
        self.builder.switch_to(end);
        results
    }

    fn conditional(&mut self, condition: &Expr<'a>, arms: [&Expr<'a>; 2], ty: Type<'a>) -> Value {
        let incoming = self.either(condition, arms, Self::value);
        if ty.is_void() { self.nothing() } else { self.builder.phi(ty.ir(), incoming) }
    }
}

/// Whether a conversion gives zero only for zero.
fn keeps_truth(from: Type, to: Type) -> bool {
    to.is_bool() || (!from.is_floating() && !to.is_floating() && from.bits() <= to.bits())
}
