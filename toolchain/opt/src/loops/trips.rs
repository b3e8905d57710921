//! Counters, and how many times a loop runs.

use sd8516_ir::{
    BinaryOp, Block, CastOp, Flags, Function, Inst, Predicate, Terminator, Type, Value,
};

use super::{Nest, Shape};
use crate::analysis::range::Range;
use crate::edit::Appender;

/// A header's phi that moves by the same amount each time round.
#[derive(Clone, Copy, PartialEq)]
pub struct Counter {
    pub phi: Value,
    pub start: Value,
    pub step: Value,
    pub next: Value,
}

impl Counter {
    pub fn of(function: &Function, nest: &Nest, shape: Shape, phi: Value) -> Option<Counter> {
        let (start, next) =
            (function.incoming(phi, shape.preheader)?, function.incoming(phi, shape.latch)?);
        let step = match *function.inst(next) {
            Inst::Binary(BinaryOp::Add, a, b) | Inst::PtrAdd(a, b) if a == phi => b,
            Inst::Binary(BinaryOp::Add, a, b) if b == phi => a,
            _ => return None,
        };
        (nest.homes.get(phi.0 as usize) == Some(&shape.header)
            && nest.is_invariant(function, shape, step))
        .then_some(Counter { phi, start, step, next })
    }
}

/// A branch that stays in the loop while a counter compares with an invariant bound in some way.
pub struct Exit {
    pub counter: Counter,
    pub condition: Value,
    pub target: Block,
    pub step: i64,
    pub predicate: Predicate,
    pub bound: Value,
    /// Whether it tests the counter after the step.
    pub tests_next: bool,
    /// Whether the counter is extended for the test, and if so whether by sign.
    extension: Option<bool>,
}

/// How many times a test is made.
pub struct Trips {
    pub count: u64,
    /// If the counter never wraps: whether it is read as signed, and its least and greatest values,
    /// before or after a step.
    pub span: Option<(bool, i128, i128)>,
}

impl Exit {
    /// The test at the bottom of a rotated loop.
    pub fn of(function: &Function, nest: &Nest, shape: Shape) -> Option<Exit> {
        Exit::at(function, nest, shape, shape.latch)
    }

    pub fn at(function: &Function, nest: &Nest, shape: Shape, block: Block) -> Option<Exit> {
        let Terminator::Branch(condition, then, otherwise) = function[block].terminator else {
            return None;
        };
        let Inst::Compare(predicate, a, b) = *function.inst(condition) else { return None };
        let (predicate, target) =
            match [then, otherwise].map(|next| nest.loops.contains(shape.id, next)) {
                [true, false] => (predicate, otherwise),
                [false, true] => (predicate.inverse(), then),
                _ => return None,
            };
        let (predicate, tested, bound) = if nest.is_invariant(function, shape, b) {
            (predicate, a, b)
        } else {
            (predicate.swapped(), b, a)
        };
        let (tested, extension) = match *function.inst(tested) {
            Inst::Cast(op @ (CastOp::SExt | CastOp::ZExt), source) => {
                (source, Some(op == CastOp::SExt))
            }
            _ => (tested, None),
        };
        let phi = if let Inst::Binary(BinaryOp::Add, phi, _) | Inst::PtrAdd(phi, _) =
            *function.inst(tested)
        {
            phi
        } else {
            tested
        };
        let counter = Counter::of(function, nest, shape, phi)
            .filter(|counter| tested == phi || tested == counter.next)?;
        let step =
            function.as_signed(counter.step).filter(|&step| step != 0 && step != i64::MIN)?;
        nest.is_invariant(function, shape, bound).then_some(Exit {
            counter,
            condition,
            target,
            step,
            predicate,
            bound,
            tests_next: tested != phi,
            extension,
        })
    }

    /// Whether the test is `<` or `>`, toward where the counter is going. `None` for `!=`.
    fn is_strict(&self) -> Result<Option<bool>, ()> {
        match (self.predicate.unsigned(), self.step > 0) {
            (Predicate::Ne, _) => Ok(None),
            (Predicate::Ult, true) | (Predicate::Ugt, false) => Ok(Some(true)),
            (Predicate::Ule, true) | (Predicate::Uge, false) => Ok(Some(false)),
            _ => Err(()),
        }
    }

    pub fn extends_counter(&self) -> bool {
        self.extension.is_some()
    }

    pub fn counts_down(&self, function: &Function) -> bool {
        self.step == -1
            && self.tests_next
            && self.predicate == Predicate::Ne
            && function.as_const(self.bound) == Some(0)
            && function.ty(self.bound) == function.ty(self.counter.phi)
            && function.ty(self.bound).is_int()
    }

    /// The number of trips, if it is a constant.
    pub fn trips(&self, function: &Function) -> Option<Trips> {
        let signs: &[bool] = match (self.extension, self.predicate) {
            (Some(true), predicate) if !predicate.is_signed() && !predicate.is_equality() => {
                return None;
            }
            (Some(signed), _) => &[signed],
            (None, Predicate::Ne) => &[true, false],
            (None, predicate) => &[predicate.is_signed()],
        };
        signs.iter().find_map(|&signed| self.trips_read_as(function, signed)).or_else(|| {
            // Single steps reach any bound, if need be by wrapping.
            let distance = function
                .as_const(self.bound)?
                .wrapping_sub(function.as_const(self.counter.start)?)
                .wrapping_mul(self.step as u64);
            let count = (distance.wrapping_sub(self.tests_next.into())
                & function.ty(self.bound).mask())
            .checked_add(1)?;
            (self.predicate == Predicate::Ne && self.step.abs() == 1 && self.extension.is_none())
                .then_some(Trips { count, span: None })
        })
    }

    fn trips_read_as(&self, function: &Function, signed: bool) -> Option<Trips> {
        let ty = function.ty(self.counter.phi);
        let (start, bound) = if ty == Type::Ptr {
            let ((base, start), (same, bound)) =
                (offset_form(function, self.counter.start), offset_form(function, self.bound));
            // Offsets from one base are compared as if the base were in the middle of memory.
            let middle = if signed { 0 } else { 1 << 31 };
            (base == same).then_some((middle + start, middle + bound))?
        } else {
            let read = |value, signed| {
                if signed {
                    function.as_signed(value).map(i128::from)
                } else {
                    function.as_const(value).map(i128::from)
                }
            };
            (
                read(self.counter.start, signed)?,
                read(
                    self.bound,
                    if self.predicate.is_equality() { signed } else { self.predicate.is_signed() },
                )?,
            )
        };
        let step = i128::from(self.step);
        let distance = (bound - start - if self.tests_next { step } else { 0 }) * step.signum();
        let passes = match self.is_strict().ok()? {
            None => (distance >= 0 && distance % step == 0).then_some(distance / step.abs())?,
            Some(strict) => (distance - i128::from(strict)).div_euclid(step.abs()).max(-1) + 1,
        };
        let end = start + (passes + 1) * step;
        let limits = Range::full(ty);
        let allowed = if signed {
            limits.min.into()..=limits.max.into()
        } else {
            0..=i128::from(limits.unsigned_max)
        };
        allowed.contains(&if self.tests_next { end } else { end - step }).then_some(())?;
        Some(Trips {
            count: u64::try_from(passes + 1).ok()?,
            span: allowed.contains(&end).then_some((signed, start.min(end), start.max(end))),
        })
    }

    pub fn is_countable(&self, function: &Function) -> bool {
        let flags = function[self.counter.next].flags;
        // With a test that has no sign, either promise shows that the bound is not stepped over.
        let no_wrap = function.ty(self.counter.phi) == Type::Ptr
            || (flags.contains(Flags::NSW)
                && (self.predicate.is_signed() || self.predicate.is_equality()))
            || (flags.contains(Flags::NUW) && !self.predicate.is_signed() && self.step > 0);
        let suits = match self.is_strict() {
            Ok(None) => self.step.abs() == 1 || no_wrap,
            Ok(Some(strict)) => self.tests_next && ((strict && self.step.abs() == 1) || no_wrap),
            Err(()) => false,
        };
        (suits && self.extension.is_none() && self.step.unsigned_abs().is_power_of_two())
            || self.trips(function).is_some()
    }

    /// Appends one less than the number of trips of a countable loop, as an unsigned number as wide as
    /// the counter.
    pub fn emit_repeats(&self, builder: &mut Appender) -> Value {
        let ty = builder.ty(self.counter.phi).as_int();
        if let Some(trips) = self.trips(builder.function) {
            return builder.constant(ty, trips.count - 1);
        }
        let [start, bound] =
            [self.counter.start, self.bound].map(|value| builder.resize(value, ty, false));
        let distance = if self.step > 0 {
            builder.binary(BinaryOp::Sub, bound, start)
        } else {
            builder.binary(BinaryOp::Sub, start, bound)
        };
        let strictness = self.is_strict().ok().flatten();
        let short_by =
            strictness.map_or(self.step.unsigned_abs() * u64::from(self.tests_next), u64::from);
        let distance = builder.binary_const(BinaryOp::Sub, distance, short_by);
        let repeats =
            builder.binary_const(BinaryOp::LShr, distance, self.step.trailing_zeros().into());
        if strictness.is_none() {
            return repeats;
        }
        // The test before a rotated loop has mostly settled this already.
        let (enters, none) = (
            builder.compare(self.predicate, self.counter.start, self.bound),
            builder.constant(ty, 0),
        );
        builder.select(enters, repeats, none)
    }
}

/// A pointer as something that it shares with others near it, and an offset.
fn offset_form(function: &Function, pointer: Value) -> (Inst, i128) {
    match *function.inst(pointer) {
        Inst::Symbol(symbol, offset) => (Inst::Symbol(symbol, 0), offset.into()),
        Inst::Const(address) => (Inst::Const(0), (address as i32).into()),
        Inst::PtrAdd(base, offset) if let Some(bytes) = function.as_signed(offset) => {
            (Inst::Load(base), bytes.into())
        }
        _ => (Inst::Load(pointer), 0),
    }
}
