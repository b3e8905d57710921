//! The part of `--check` that needs C's types: arithmetic, indexes, and the names of local objects.

use super::statements::Body;
use crate::ast::BinaryOp as Op;
use crate::tree::{Expr, ExprKind, Local};
use crate::types::Type;
use sd8516_check::Routine;
use sd8516_ir::{self as ir, BinaryOp, CastOp, Inst, Predicate, Value};

/// Whether an array may be longer than its type says, as the last member of a struct on the heap often is.
fn may_run_on(array: &Expr) -> bool {
    let mut place = array;
    while let ExprKind::Member(base, field) = place.kind {
        let last = base.ty.layout().and_then(|layout| layout.fields.last());
        if !base.ty.is_union() && !last.is_some_and(|last| std::ptr::eq(last, field)) {
            return false;
        }
        place = base;
    }
    let is_member = !std::ptr::eq(place, array);
    let is_token = array.ty.size() == array.ty.element().and_then(Type::size);
    let is_pointed_to =
        matches!(place.kind, ExprKind::Dereference(pointer) if decayed_array(pointer).is_none());
    is_member && (is_token || is_pointed_to)
}

/// The array that a pointer is made from, by decay and addition.
fn decayed_array<'a>(pointer: &Expr<'a>) -> Option<&'a Expr<'a>> {
    match pointer.kind {
        ExprKind::Offset(base, _) if base.ty.matches(pointer.ty) => decayed_array(base),
        ExprKind::AddressOf(array) => {
            array.ty.element()?.matches(pointer.ty.pointee()?).then_some(array)
        }
        _ => None,
    }
}

/// Where an array is, and what it is called.
fn describe(array: &Expr) -> String {
    let (mut root, mut name) = (array, None);
    loop {
        let (own_name, area) = match root.kind {
            ExprKind::Local(local) => (local.name, "stack "),
            ExprKind::Global(global) if global.origin == crate::tree::Origin::String => (None, ""),
            ExprKind::Global(global) => (Some(global.name), "global "),
            ExprKind::Member(base, field) => {
                (root, name) = (base, name.or(field.name));
                continue;
            }
            ExprKind::Dereference(pointer) if let Some(outer) = decayed_array(pointer) => {
                root = outer;
                continue;
            }
            _ => (None, ""),
        };
        let part = if matches!(array.kind, ExprKind::Dereference(_)) { "a row of " } else { "" };
        return match name.or(own_name) {
            Some(name) => format!("{part}the {area}array '{name}'"),
            None => "an array".to_owned(),
        };
    }
}

impl<'a> Body<'_, 'a> {
    pub fn has_checks(&self) -> bool {
        self.unit.cx.options.check
    }

    fn text(&mut self, text: String) -> Value {
        let symbol = self.unit.routines.text(&mut self.unit.module, text);
        self.builder.symbol(symbol)
    }

    fn call_routine(&mut self, routine: Routine, arguments: &[Value]) {
        self.unit.routines.call(&mut self.unit.module, &mut self.builder, routine, arguments);
        // Neither the routine nor its text is left to lower.
        self.unit.jobs.resize_with(self.unit.module.symbols.len(), || None);
    }

    /// Stops the program if `condition` holds. The two signed values take the places of `{}` in `text`.
    fn fail_if(
        &mut self,
        condition: Value,
        text: String,
        values: impl FnOnce(&mut Self) -> [Value; 2],
    ) {
        if self.builder.function.as_const(condition) == Some(0) {
            return;
        }
        let (failure, next) = (self.builder.new_block(), self.builder.new_block());
        self.builder.branch(condition, failure, next);
        self.builder.switch_to(failure);
        let values = values(self);
        let is_wide = values.iter().any(|&value| self.builder.ty(value) == ir::Type::I64);
        let (routine, ty) = if is_wide {
            (Routine::FailWide, ir::Type::I64)
        } else {
            (Routine::Fail, ir::Type::I32)
        };
        let [first, second] = values.map(|value| self.builder.resize(value, ty, true));
        let text = self.text(text);
        self.call_routine(routine, &[text, first, second]);
        self.builder.switch_to(next);
    }

    pub fn name_object(&mut self, local: &Local<'a>, address: Value) {
        if let Some(name) = local.name.filter(|_| self.has_checks()) {
            let name = self.text(name.to_string());
            self.call_routine(Routine::Name, &[address, name]);
        }
    }

    /// The value of a pointer through which memory is about to be read or written.
    pub fn accessed_pointer(&mut self, pointer: &Expr<'a>) -> Value {
        let Some(array) = decayed_array(pointer) else { return self.value(pointer) };
        let (start, offset) = self.start_and_offset(pointer, array);
        let has_end = array.ty.has_variable_size() || array.ty.size().is_some_and(|size| size > 0);
        if let Some(element) = array.ty.element().filter(|_| has_end && !may_run_on(array)) {
            let size = self.size(array.ty);
            let is_outside = self.builder.compare(Predicate::Uge, offset, size);
            let text = format!("out-of-bounds index {{}} into {}, of length {{}}", describe(array));
            self.locate(pointer.loc);
            self.fail_if(is_outside, text, |body| {
                let stride = body.size(element);
                [offset, size].map(|bytes| body.builder.binary(BinaryOp::SDiv, bytes, stride))
            });
        }
        self.builder.ptr_add(start, offset, ir::Flags::empty())
    }

    fn start_and_offset(&mut self, pointer: &Expr<'a>, array: &Expr<'a>) -> (Value, Value) {
        let ExprKind::Offset(base, bytes) = pointer.kind else {
            return (self.accessed_place(array).address, self.builder.int(ir::target::SIZE, 0));
        };
        let (start, offset) = self.start_and_offset(base, array);
        let bytes = self.value(bytes);
        let is_first = self.builder.function.as_const(offset) == Some(0);
        (start, if is_first { bytes } else { self.builder.binary(BinaryOp::Add, offset, bytes) })
    }

    /// How many bits, the sign among them, are enough for a value.
    fn significant_bits(&self, value: Value) -> u32 {
        let function = &self.builder.function;
        match (function.inst(value), function.as_signed(value)) {
            (_, Some(number)) => 65 - (number ^ number >> 63).leading_zeros(),
            (&Inst::Cast(CastOp::SExt, narrow), _) => self.significant_bits(narrow),
            (&Inst::Cast(CastOp::ZExt, narrow), _) => function.ty(narrow).bits() + 1,
            _ => function.ty(value).bits(),
        }
    }

    /// Goes before an operation on integers. A shift's count is as wide as its own type.
    pub fn check_arithmetic(&mut self, op: Op, left: Value, right: Value, ty: Type<'a>) {
        let name = ty.integer().map(Type::from).unwrap_or(ty);
        let can_overflow =
            ty.is_signed() && ty.precision == 0 && !self.unit.cx.options.language.wrapping;
        let zero = self.builder.constant(ty.ir(), 0);
        if op.is_shift() {
            let width = self.builder.constant(self.builder.ty(right), ty.ir().bits().into());
            let is_bad = self.builder.compare(Predicate::Uge, right, width);
            let text = format!("bad shift: by {{}}, but {name} has {{}} bits");
            self.fail_if(is_bad, text, |_| [right, width]);
        } else if matches!(op, Op::Divide | Op::Remainder) {
            let is_zero = self.builder.compare(Predicate::Eq, right, zero);
            self.fail_if(is_zero, "division by zero".to_owned(), |_| [zero, zero]);
        }
        if can_overflow && let Some(overflows) = self.overflows(op, left, right, ty) {
            let (sign, bits) = (op.spelling(), ty.bits());
            let is_negation = op == Op::Subtract && left == zero;
            let operation =
                if is_negation { "-({})".to_owned() } else { format!("{{}} {sign} {{}}") };
            let kind =
                if op.is_shift() { "bad shift, with signed overflow" } else { "signed overflow" };
            let text = format!("{kind}: {operation} does not fit in {name}, which has {bits} bits");
            self.fail_if(overflows, text, |_| [if is_negation { right } else { left }, right]);
        }
    }

    /// Whether a signed operation overflows. `None` if it cannot.
    fn overflows(&mut self, op: Op, left: Value, right: Value, ty: Type<'a>) -> Option<Value> {
        let (unit, bits) = (ty.ir(), ty.bits());
        let [left_bits, right_bits] = [left, right].map(|value| self.significant_bits(value));
        let zero = self.builder.constant(unit, 0);
        let builder = &mut self.builder;
        Some(match op {
            Op::Add | Op::Subtract if left_bits.max(right_bits) < bits => return None,
            Op::Add | Op::Subtract => {
                let (code, toward) = if op == Op::Add {
                    (BinaryOp::Add, Predicate::Slt)
                } else {
                    (BinaryOp::Sub, Predicate::Sgt)
                };
                let result = builder.binary(code, left, right);
                // The result must lie on the side of `left` that the sign of `right` says.
                let went_back = builder.compare(toward, result, left);
                let is_negative = builder.compare(Predicate::Slt, right, zero);
                builder.binary(BinaryOp::Xor, went_back, is_negative)
            }
            Op::Multiply if left_bits + right_bits <= bits => return None,
            Op::Multiply if unit == ir::Type::I64 => {
                self.checked(op, [(left, ty), (right, ty)], ty).1
            }
            Op::Multiply => {
                let low = builder.binary(BinaryOp::Mul, left, right);
                let high = builder.binary(BinaryOp::SMulHigh, left, right);
                let sign = builder.binary_const(BinaryOp::AShr, low, (bits - 1).into());
                builder.compare(Predicate::Ne, high, sign)
            }
            Op::Divide | Op::Remainder if left_bits == bits => {
                let [least, minus_one] =
                    [unit.sign_bit(), u64::MAX].map(|n| builder.constant(unit, n));
                let by_minus_one = builder.compare(Predicate::Eq, right, minus_one);
                if builder.function.as_const(by_minus_one) == Some(0) {
                    return None;
                }
                let is_least = builder.compare(Predicate::Eq, left, least);
                builder.binary(BinaryOp::And, is_least, by_minus_one)
            }
            // Masks are made by shifting into the sign, and fixed point by shifting negative numbers.
            // So only a shift that loses bits is a fault.
            Op::ShiftLeft => {
                let count = builder.resize(right, unit, false);
                let result = builder.binary(BinaryOp::Shl, left, count);
                let [signed, unsigned] = [BinaryOp::AShr, BinaryOp::LShr]
                    .map(|back| builder.binary(back, result, count));
                let is_negative = builder.compare(Predicate::Slt, left, zero);
                let restored = builder.select(is_negative, signed, unsigned);
                builder.compare(Predicate::Ne, restored, left)
            }
            _ => return None,
        })
    }
}
