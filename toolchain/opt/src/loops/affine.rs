//! Values that move by the same amount each time round a loop.

use sd8516_ir::{BinaryOp, CastOp, Flags, Function, Inst, Type, Value};

use super::trips::Counter;
use super::{Nest, Shape};
use crate::edit::Appender;

const MAX_DEPTH: u32 = 8;

/// How a narrow value is read as part of a wider sum.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// It is not narrow, so it may wrap as the sum does.
    Whole,
    Signed,
    Unsigned,
}

impl Reading {
    fn promise(self) -> Flags {
        match self {
            Reading::Whole => Flags::empty(),
            Reading::Signed => Flags::NSW,
            Reading::Unsigned => Flags::NUW,
        }
    }
}

/// An expression with its extensions pushed down to the leaves.
pub enum Affine {
    Invariant(Value, Reading),
    Counter(Counter, Reading),
    /// `Add` or `Sub`; or `Mul` or `Shl` by something invariant. The first may be a pointer.
    Binary(BinaryOp, Box<Affine>, Box<Affine>),
}

impl Affine {
    pub fn of(function: &Function, nest: &Nest, shape: Shape, value: Value) -> Option<Affine> {
        Finder { function, nest, shape }.find(value, Reading::Whole, 0)
    }

    pub fn depends_on(&self, phi: Value) -> bool {
        match self {
            Affine::Invariant(..) => false,
            Affine::Counter(counter, _) => counter.phi == phi,
            Affine::Binary(_, a, b) => a.depends_on(phi) || b.depends_on(phi),
        }
    }

    pub fn constant_step(&self, function: &Function) -> Option<i64> {
        let read = |value, reading| {
            if reading == Reading::Unsigned {
                function.as_const(value).map(|bits| bits as i64)
            } else {
                function.as_signed(value)
            }
        };
        match self {
            Affine::Invariant(..) => Some(0),
            Affine::Counter(counter, reading) => read(counter.step, *reading),
            Affine::Binary(op, a, b) => match (op, &**b) {
                (BinaryOp::Add, _) => {
                    a.constant_step(function)?.checked_add(b.constant_step(function)?)
                }
                (BinaryOp::Sub, _) => {
                    a.constant_step(function)?.checked_sub(b.constant_step(function)?)
                }
                (BinaryOp::Mul, &Affine::Invariant(factor, reading)) => {
                    a.constant_step(function)?.checked_mul(read(factor, reading)?)
                }
                (_, &Affine::Invariant(count, _)) => {
                    a.constant_step(function)?.checked_mul(1 << function.as_const(count)?)
                }
                _ => None,
            },
        }
    }

    /// Appends the value the first time round, and its step. Integers are computed in `ty`.
    pub fn emit(&self, builder: &mut Appender, ty: Type) -> (Value, Value) {
        let mut read = |value, reading| {
            if builder.ty(value) == Type::Ptr {
                value
            } else {
                builder.resize(value, ty, reading == Reading::Signed)
            }
        };
        match self {
            Affine::Invariant(value, reading) => (read(*value, *reading), builder.constant(ty, 0)),
            Affine::Counter(counter, reading) => {
                (read(counter.start, *reading), read(counter.step, *reading))
            }
            Affine::Binary(op, a, b) => {
                let ((a, a_step), (b, b_step)) = (a.emit(builder, ty), b.emit(builder, ty));
                let start = if builder.ty(a) == Type::Ptr {
                    builder.ptr_add(a, b, Flags::empty())
                } else {
                    builder.binary(*op, a, b)
                };
                (
                    start,
                    builder.binary(
                        *op,
                        a_step,
                        if matches!(op, BinaryOp::Add | BinaryOp::Sub) { b_step } else { b },
                    ),
                )
            }
        }
    }
}

struct Finder<'a> {
    function: &'a Function,
    nest: &'a Nest,
    shape: Shape,
}

impl Finder<'_> {
    fn find(&self, value: Value, reading: Reading, depth: u32) -> Option<Affine> {
        let node = &self.function[value];
        if self.nest.is_invariant(self.function, self.shape, value) {
            return Some(Affine::Invariant(value, reading));
        }
        let find = |value, reading| {
            if depth < MAX_DEPTH { self.find(value, reading, depth + 1) } else { None }
        };
        let keeps_promise = |value: Value| self.function[value].flags.contains(reading.promise());
        let (op, a, b) = match node.inst {
            Inst::Phi(_) => {
                let counter = Counter::of(self.function, self.nest, self.shape, value)?;
                return keeps_promise(counter.next).then_some(Affine::Counter(counter, reading));
            }
            Inst::Cast(CastOp::SExt, source) if reading != Reading::Unsigned => {
                return find(source, Reading::Signed);
            }
            Inst::Cast(CastOp::ZExt, source) => {
                let as_signed = node
                    .flags
                    .contains(Flags::NON_NEGATIVE)
                    .then(|| find(source, Reading::Signed))
                    .flatten();
                return as_signed.or_else(|| find(source, Reading::Unsigned));
            }
            Inst::PtrAdd(base, offset) => (BinaryOp::Add, base, offset),
            Inst::Binary(op, a, b) if keeps_promise(value) => (op, a, b),
            _ => return None,
        };
        let is_fixed = |value| self.nest.is_invariant(self.function, self.shape, value);
        let (a, b) = match op {
            BinaryOp::Add | BinaryOp::Sub => (a, b),
            BinaryOp::Mul if is_fixed(b) => (a, b),
            BinaryOp::Mul if is_fixed(a) => (b, a),
            BinaryOp::Shl if self.function.as_const(b)? < node.ty.bits().min(31).into() => (a, b),
            _ => return None,
        };
        Some(Affine::Binary(op, find(a, reading)?.into(), find(b, reading)?.into()))
    }
}
