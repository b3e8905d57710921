//! What is known of an integer or a pointer: its bounds, read as signed and as unsigned, and which
//! of its bits may be set.

use sd8516_ir::{BinaryOp, CastOp, Flags, Predicate, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
    pub unsigned_min: u64,
    pub unsigned_max: u64,
    pub ones: u64,
}

/// Every bit up to the highest that is set.
fn fill_down(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

fn above(zeros: u32) -> u64 {
    u64::MAX.checked_shl(zeros).unwrap_or(0)
}

impl Range {
    pub fn full(ty: Type) -> Self {
        let max = (ty.mask() >> 1) as i64;
        Range { min: !max, max, unsigned_min: 0, unsigned_max: ty.mask(), ones: ty.mask() }
    }

    pub fn constant(ty: Type, bits: u64) -> Self {
        Range {
            min: ty.signed(bits),
            max: ty.signed(bits),
            unsigned_min: bits,
            unsigned_max: bits,
            ones: bits,
        }
    }

    pub fn signed(ty: Type, min: i64, max: i64) -> Self {
        Range { min, max, ..Range::full(ty) }.tightened(ty)
    }

    pub fn unsigned(ty: Type, unsigned_min: u64, unsigned_max: u64) -> Self {
        Range { unsigned_min, unsigned_max, ..Range::full(ty) }.tightened(ty)
    }

    /// Lets each view sharpen the others. Only unreachable code has an empty range; it is made full.
    fn tightened(mut self, ty: Type) -> Self {
        self.unsigned_max = self.unsigned_max.min(self.ones);
        if self.min >= 0 || self.max < 0 {
            self.unsigned_min = self.unsigned_min.max(self.min as u64 & ty.mask());
            self.unsigned_max = self.unsigned_max.min(self.max as u64 & ty.mask());
        }
        if (self.unsigned_min ^ self.unsigned_max) & ty.sign_bit() == 0 {
            self.min = self.min.max(ty.signed(self.unsigned_min));
            self.max = self.max.min(ty.signed(self.unsigned_max));
        }
        self.ones &= fill_down(self.unsigned_max);
        if self.min > self.max || self.unsigned_min > self.unsigned_max {
            Range::full(ty)
        } else {
            self
        }
    }

    pub fn as_constant(&self) -> Option<u64> {
        (self.unsigned_min == self.unsigned_max).then_some(self.unsigned_min)
    }

    /// Whether cutting the value to `ty` and extending it again gives it back.
    pub fn fits(&self, ty: Type, signed: bool) -> bool {
        let limits = Range::full(ty);
        if signed {
            self.min >= limits.min && self.max <= limits.max
        } else {
            self.unsigned_max <= limits.unsigned_max
        }
    }

    pub fn union(self, other: Range) -> Range {
        Range {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            unsigned_min: self.unsigned_min.min(other.unsigned_min),
            unsigned_max: self.unsigned_max.max(other.unsigned_max),
            ones: self.ones | other.ones,
        }
    }

    /// What is left of `self`, given that `self PREDICATE other`.
    pub fn given(mut self, ty: Type, predicate: Predicate, other: Range) -> Range {
        use Predicate::*;
        let strict = matches!(predicate, Ult | Ugt | Slt | Sgt);
        if matches!(predicate, Eq | Ult | Ule) {
            self.unsigned_max =
                self.unsigned_max.min(other.unsigned_max.saturating_sub(strict.into()));
        }
        if matches!(predicate, Eq | Ugt | Uge) {
            self.unsigned_min =
                self.unsigned_min.max(other.unsigned_min.saturating_add(strict.into()));
        }
        if matches!(predicate, Eq | Slt | Sle) {
            self.max = self.max.min(other.max.saturating_sub(strict.into()));
        }
        if matches!(predicate, Eq | Sgt | Sge) {
            self.min = self.min.max(other.min.saturating_add(strict.into()));
        }
        if predicate == Ne && other.as_constant().is_some() && self.as_constant().is_none() {
            self.unsigned_min += u64::from(self.unsigned_min == other.unsigned_min);
            self.unsigned_max -= u64::from(self.unsigned_max == other.unsigned_min);
            self.min = self.min.saturating_add((self.min == other.min).into());
            self.max = self.max.saturating_sub((self.max == other.min).into());
        }
        self.tightened(ty)
    }

    /// The outcome of `self PREDICATE other`, if it is certain.
    pub fn decide(&self, predicate: Predicate, other: &Range) -> Option<bool> {
        let holds = |predicate| {
            let (a, b) = if matches!(
                predicate,
                Predicate::Ugt | Predicate::Uge | Predicate::Sgt | Predicate::Sge
            ) {
                (other, self)
            } else {
                (self, other)
            };
            match predicate {
                Predicate::Eq => a.as_constant().is_some() && a.as_constant() == b.as_constant(),
                Predicate::Ne => {
                    let apart = |a: &Range, b: &Range| {
                        a.max < b.min
                            || a.unsigned_max < b.unsigned_min
                            || a.as_constant().is_some_and(|bits| bits & !b.ones != 0)
                    };
                    apart(a, b) || apart(b, a)
                }
                Predicate::Ult | Predicate::Ugt => a.unsigned_max < b.unsigned_min,
                Predicate::Ule | Predicate::Uge => a.unsigned_max <= b.unsigned_min,
                Predicate::Slt | Predicate::Sgt => a.max < b.min,
                Predicate::Sle | Predicate::Sge => a.max <= b.min,
            }
        };
        if holds(predicate) { Some(true) } else { holds(predicate.inverse()).then_some(false) }
    }

    pub fn cast(self, op: CastOp, to: Type) -> Range {
        let full = Range::full(to);
        match op {
            CastOp::ZExt => Range { min: full.min, max: full.max, ..self },
            CastOp::SExt if self.min >= 0 => self,
            CastOp::SExt => Range {
                min: self.min,
                max: self.max,
                ones: full.ones & above(self.ones.trailing_zeros()),
                ..full
            },
            CastOp::Trunc if self.fits(to, false) => Range { min: full.min, max: full.max, ..self },
            CastOp::Trunc if self.fits(to, true) => {
                Range { min: self.min, max: self.max, ones: self.ones & full.ones, ..full }
            }
            CastOp::Trunc => Range { ones: self.ones & full.ones, ..full },
            CastOp::PtrToInt | CastOp::IntToPtr => self,
            _ => full,
        }
        .tightened(to)
    }

    /// The range of `a OP b`, and `flags` with the promises that the ranges prove added.
    pub fn binary(op: BinaryOp, ty: Type, a: Range, b: Range, flags: Flags) -> (Range, Flags) {
        let mut range = Range::full(ty);
        let count = b.as_constant().filter(|&count| count < ty.bits().into());
        match (op, count) {
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, _) | (BinaryOp::Shl, Some(_)) => {
                return Range::arithmetic(op, ty, a, b, flags);
            }
            (BinaryOp::Shl, None) => range.ones &= above(a.ones.trailing_zeros()),
            (BinaryOp::And, _) => {
                (range.ones, range.unsigned_max) =
                    (a.ones & b.ones, a.unsigned_max.min(b.unsigned_max))
            }
            (BinaryOp::Or, _) => {
                (range.ones, range.unsigned_min) =
                    (a.ones | b.ones, a.unsigned_min.max(b.unsigned_min))
            }
            (BinaryOp::Xor, _) => range.ones = a.ones | b.ones,
            (BinaryOp::LShr, Some(count)) => {
                (range.ones, range.unsigned_min, range.unsigned_max) =
                    (a.ones >> count, a.unsigned_min >> count, a.unsigned_max >> count);
            }
            (BinaryOp::LShr, None) => range.unsigned_max = a.unsigned_max,
            (BinaryOp::AShr, Some(count)) => {
                (range.min, range.max) = (a.min >> count, a.max >> count)
            }
            (BinaryOp::AShr, None) => (range.min, range.max) = (a.min.min(0), a.max.max(-1)),
            (BinaryOp::UDiv, _) => {
                (range.unsigned_min, range.unsigned_max) = (
                    a.unsigned_min / b.unsigned_max.max(1),
                    a.unsigned_max / b.unsigned_min.max(1),
                );
            }
            (BinaryOp::URem, _) if b.unsigned_max > 0 => {
                range.unsigned_max = a.unsigned_max.min(b.unsigned_max - 1)
            }
            (BinaryOp::SDiv, _) if b.min > 0 => {
                (range.min, range.max) = ((a.min / b.min).min(0), (a.max / b.min).max(0))
            }
            (BinaryOp::SRem, _) => {
                let limit = b.min.unsigned_abs().max(b.max.unsigned_abs()).saturating_sub(1) as i64;
                (range.min, range.max) = (a.min.clamp(-limit, 0), a.max.clamp(0, limit));
            }
            _ => {}
        }
        let range = range.tightened(ty);
        // A division that was folded away could not fault.
        let hides_fault = op.is_division() && b.unsigned_min == 0 && range.as_constant().is_some();
        (if hides_fault { Range::full(ty) } else { range }, flags)
    }

    fn arithmetic(op: BinaryOp, ty: Type, a: Range, b: Range, mut flags: Flags) -> (Range, Flags) {
        let bounds = |[a_min, a_max, b_min, b_max]: [i128; 4]| match op {
            BinaryOp::Add => (a_min + b_min, a_max + b_max),
            BinaryOp::Sub => (a_min - b_max, a_max - b_min),
            BinaryOp::Shl => (a_min << b_min, a_max << b_min),
            _ => {
                let corners = [(a_min, b_min), (a_min, b_max), (a_max, b_min), (a_max, b_max)]
                    .map(|(a, b)| a.saturating_mul(b));
                corners.into_iter().fold((i128::MAX, i128::MIN), |(low, high), corner| {
                    (low.min(corner), high.max(corner))
                })
            }
        };
        let mut range = Range::full(ty);
        let mut clamp = |(low, high): (i128, i128), floor: i128, ceiling: i128, flag| {
            let is_proved = low >= floor && high <= ceiling;
            flags.set(flag, is_proved || flags.contains(flag));
            // Much code negates the least number, or subtracts times that wrap, and tests the result.
            if is_proved || (flags.contains(flag) && op != BinaryOp::Sub) {
                (low.clamp(floor, ceiling), high.clamp(floor, ceiling))
            } else {
                (floor, ceiling)
            }
        };
        let (min, max) = clamp(
            bounds([a.min, a.max, b.min, b.max].map(i128::from)),
            range.min.into(),
            range.max.into(),
            Flags::NSW,
        );
        let unsigned = bounds(
            [a.unsigned_min, a.unsigned_max, b.unsigned_min, b.unsigned_max].map(i128::from),
        );
        let (unsigned_min, unsigned_max) = clamp(unsigned, 0, ty.mask().into(), Flags::NUW);
        (range.min, range.max, range.unsigned_min, range.unsigned_max) =
            (min as i64, max as i64, unsigned_min as u64, unsigned_max as u64);
        range.ones &= match op {
            BinaryOp::Shl => a.ones << b.unsigned_min,
            BinaryOp::Mul => above(a.ones.trailing_zeros() + b.ones.trailing_zeros()),
            _ => above((a.ones | b.ones).trailing_zeros()),
        };
        (range.tightened(ty), flags)
    }
}

/// The values that pass a comparison with a constant: from `first` up to `last`, wrapping around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub first: u64,
    pub last: u64,
}

impl Span {
    /// `None` if every value passes, or none.
    pub fn passing(predicate: Predicate, ty: Type, bits: u64) -> Option<Span> {
        let (least, before, after) = (
            if predicate.is_signed() { ty.sign_bit() } else { 0 },
            bits.wrapping_sub(1),
            bits.wrapping_add(1),
        );
        let (first, last) = match predicate.unsigned() {
            Predicate::Eq => (bits, bits),
            Predicate::Ne => (after, before),
            Predicate::Ult => (least, before),
            Predicate::Ule => (least, bits),
            Predicate::Ugt => (after, least.wrapping_sub(1)),
            _ => (bits, least.wrapping_sub(1)),
        };
        let span = Span { first: first & ty.mask(), last: last & ty.mask() };
        (span.extent(ty) != ty.mask()).then_some(span)
    }

    /// One less than the number of values.
    pub fn extent(self, ty: Type) -> u64 {
        self.last.wrapping_sub(self.first) & ty.mask()
    }

    /// The values in either, if they are one span and not every value.
    pub fn join(self, other: Span, ty: Type) -> Option<Span> {
        [(self, other), (other, self)].into_iter().find_map(|(a, b)| {
            let gap = u128::from(b.first.wrapping_sub(a.first) & ty.mask());
            let extent = u128::from(a.extent(ty)).max(gap + u128::from(b.extent(ty)));
            (gap <= u128::from(a.extent(ty)) + 1 && extent < ty.mask().into()).then(|| Span {
                first: a.first,
                last: a.first.wrapping_add(extent as u64) & ty.mask(),
            })
        })
    }
}
