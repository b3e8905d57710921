//! Rules for arithmetic and bitwise operations. Constants go on the right and outermost, subtracting
//! one becomes adding its negative, and multiplying by a power of two becomes a shift.

use sd8516_ir::BinaryOp::{self, *};
use sd8516_ir::{CastOp, Flags, Inst, Predicate, Type, UnaryOp, Value, fold, target};

use super::Simplifier;
use crate::analysis::range::Range;

const NONE: Flags = Flags::empty();

impl Simplifier<'_> {
    pub(super) fn binary_rules(
        &mut self,
        op: BinaryOp,
        ty: Type,
        a: Value,
        b: Value,
        flags: Flags,
    ) -> Option<Value> {
        if op.is_float() {
            return self.float_rules(op, ty, a, b);
        }
        if op.is_commutative() && self.bits(a).is_some() {
            return Some(self.emit(Inst::Binary(op, b, a), ty, flags));
        }
        let simpler = match self.bits(b) {
            Some(bits) => self
                .with_constant(op, ty, a, bits, flags)
                .or_else(|| self.with_two_constants(op, ty, a, bits, flags)),
            None if op.is_commutative() => self
                .with_variables(op, ty, a, b, flags)
                .or_else(|| self.with_variables(op, ty, b, a, flags)),
            None => self.with_variables(op, ty, a, b, flags),
        };
        simpler
            .or_else(|| self.unsigned_form(op, a, b, flags))
            .or_else(|| self.narrower_form(op, ty, a, b))
    }

    fn with_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        a: Value,
        bits: u64,
        flags: Flags,
    ) -> Option<Value> {
        let (ones, power) =
            (self.range(a).ones, bits.is_power_of_two().then(|| u64::from(bits.trailing_zeros())));
        let signed_safe = if bits == ty.sign_bit() { flags - Flags::NSW } else { flags };
        Some(match (op, power) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | RotL | RotR, _) if bits == 0 => a,
            (Mul | UDiv | SDiv, Some(0)) => a,
            (And, _) if ones & !bits == 0 => a,
            (Or, _) if ones & !bits == 0 => self.constant(ty, bits),
            (URem, _) if self.range(a).unsigned_max < bits => a,
            (Sub, _) => self.binary_const(Add, a, bits.wrapping_neg(), signed_safe & Flags::NSW),
            (Mul | SDiv, _) if bits == ty.mask() => {
                let zero = self.constant(ty, 0);
                self.binary(Sub, zero, a)
            }
            (Mul, Some(count)) => self.binary_const(Shl, a, count, signed_safe),
            (UDiv, Some(count)) => self.binary_const(LShr, a, count, flags),
            (SDiv, Some(count))
                if bits != ty.sign_bit()
                    && (flags.contains(Flags::EXACT) || ones & (bits - 1) == 0) =>
            {
                self.binary_const(AShr, a, count, Flags::EXACT)
            }
            (SDiv, None) if flags.contains(Flags::EXACT) && ty.signed(bits) > 0 => {
                // An exact quotient is a product with the odd part's inverse, found by Newton's method.
                let (count, odd) = (bits.trailing_zeros(), bits >> bits.trailing_zeros());
                let inverse = (0..5).fold(odd, |guess, _| {
                    guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess)))
                });
                let shifted = self.binary_const(AShr, a, count.into(), Flags::EXACT);
                self.binary_const(Mul, shifted, inverse, NONE)
            }
            (URem, Some(_)) => self.binary_const(And, a, bits - 1, NONE),
            (Xor, _) if ty == Type::I1 => match *self.function.inst(a) {
                Inst::Compare(predicate, x, y) => self.compare(predicate.inverse(), x, y),
                Inst::FloatCompare(predicate, x, y) if self.has_one_use(a) => {
                    self.emit(Inst::FloatCompare(predicate.inverse(), x, y), ty, NONE)
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// `(x INNER first) OP second`
    fn with_two_constants(
        &mut self,
        op: BinaryOp,
        ty: Type,
        a: Value,
        second: u64,
        flags: Flags,
    ) -> Option<Value> {
        if let (Add, Some((Sub, minuend, x))) = (op, self.as_binary(a))
            && let Some(first) = self.bits(minuend)
        {
            let sum = self.constant(ty, first.wrapping_add(second));
            return Some(self.binary(Sub, sum, x));
        }
        // Taking apart what was just put together, as the members of a union are.
        if let (LShr | And, Some((Or, x, y))) = (op, self.as_binary(a)) {
            let kept = if op == And {
                second
            } else {
                u64::MAX.checked_shl(second.min(64) as u32).unwrap_or(0)
            };
            if let Some((rest, _)) = [(x, y), (y, x)]
                .into_iter()
                .find(|&(_, dropped)| self.range(dropped).ones & kept == 0)
            {
                return Some(self.binary_const(op, rest, second, NONE));
            }
        }
        let (inner, x, first) = self.as_binary_const(a)?;
        let (width, shared) = (u64::from(ty.bits()), flags & self.function[a].flags);
        let is_shift = |op| matches!(op, Shl | LShr | AShr);
        if (is_shift(inner) && first >= width) || (is_shift(op) && second >= width) {
            return None;
        }
        Some(match (inner, op) {
            (And, And) | (Or, Or) | (Xor, Xor) => {
                self.binary_const(op, x, fold::binary(op, ty, first, second)?, NONE)
            }
            (Add, Add) | (Mul, Mul) | (Mul, Shl) => {
                self.regrouped(inner, x, op, first, second, shared)?
            }
            (Shl, Mul) => self.regrouped(Mul, x, Shl, second, first, shared)?,
            (Shl, Shl) | (LShr, LShr) if first + second >= width => self.constant(ty, 0),
            (Shl, Shl) | (LShr, LShr) | (AShr, AShr) => {
                self.binary_const(op, x, (first + second).min(width - 1), shared)
            }
            (Shl, LShr) if first == second => self.binary_const(And, x, ty.mask() >> first, NONE),
            (Shl, AShr) if first == second && self.has(a, Flags::NSW) => x,
            (Shl, AShr) if first == second => {
                let low = self.resize(
                    x,
                    Type::int((width - first) as u32).filter(|&low| low != Type::I1)?,
                    true,
                );
                self.resize(low, ty, true)
            }
            (LShr | AShr, Shl) if first == second && self.has(a, Flags::EXACT) => x,
            (LShr | AShr, Shl) if first == second => {
                self.binary_const(And, x, u64::MAX << first, NONE)
            }
            (Mul, SDiv) if first == second && self.has(a, Flags::NSW) => x,
            (UDiv, UDiv) => self.binary_const(
                UDiv,
                x,
                first.checked_mul(second).filter(|&product| product <= ty.mask())?,
                NONE,
            ),
            (SDiv, SDiv) if ty.signed(first) > 0 && ty.signed(second) > 0 => self.binary_const(
                SDiv,
                x,
                first.checked_mul(second).filter(|&product| product < ty.sign_bit())?,
                NONE,
            ),
            (Or | Xor, And) if first & second == 0 => self.binary_const(And, x, second, NONE),
            (And, Or) if first | second == ty.mask() => self.binary_const(Or, x, second, NONE),
            // The mask drops the copies of the sign.
            (AShr, And) if second <= ty.mask() >> first && self.has_one_use(a) => {
                let shifted = self.binary_const(LShr, x, first, NONE);
                self.binary_const(And, shifted, second, NONE)
            }
            _ => return None,
        })
    }

    /// `x OUTER (first OP second)`, keeping the promises that the folded constant also keeps.
    fn regrouped(
        &mut self,
        outer: BinaryOp,
        x: Value,
        op: BinaryOp,
        first: u64,
        second: u64,
        flags: Flags,
    ) -> Option<Value> {
        let ty = self.ty(x);
        let [a, b] = [first, second].map(|bits| Range::constant(ty, bits));
        let kept = flags & Range::binary(op, ty, a, b, NONE).1;
        Some(self.binary_const(outer, x, fold::binary(op, ty, first, second)?, kept))
    }

    /// A commutative operation comes here in both orders.
    fn with_variables(
        &mut self,
        op: BinaryOp,
        ty: Type,
        a: Value,
        b: Value,
        flags: Flags,
    ) -> Option<Value> {
        let is_zero = |value| self.bits(value) == Some(0);
        Some(match (op, self.as_binary(a), self.as_binary(b)) {
            (And | Or, ..) if a == b => a,
            (AShr, ..) if self.bits(a) == Some(ty.mask()) => a,
            (Sub | Xor, ..) if a == b => self.constant(ty, 0),
            (Add, ..) if a == b => self.binary_const(Shl, a, 1, flags),
            (Add, Some((Sub, x, y)), _)
            | (Sub, Some((Add, x, y)), _)
            | (Xor, Some((Xor, x, y)), _)
                if y == b =>
            {
                x
            }
            (Sub, Some((Add, x, y)), _) | (Xor, Some((Xor, x, y)), _) if x == b => y,
            (Sub, _, Some((Sub, x, y))) if x == a => y,
            (Add, _, Some((Sub, zero, y))) if is_zero(zero) => self.binary(Sub, a, y),
            (Sub, _, Some((Sub, zero, y))) if is_zero(zero) => self.binary(Add, a, y),
            (Sub, _, Some((Sub, x, y))) if is_zero(a) && self.has_one_use(b) => {
                self.binary(Sub, y, x)
            }
            (And, Some((Or, x, y)), _) | (Or, Some((And, x, y)), _) if x == b || y == b => b,
            (And, Some((And, x, y)), _) | (Or, Some((Or, x, y)), _) if x == b || y == b => a,
            (Or | Xor | Add, Some((Shl, x, left)), Some((LShr, y, right)))
                if x == y && self.sum_to_width(left, right) =>
            {
                self.binary(RotL, x, left)
            }
            (Or | Xor | Add, Some((LShr, x, right)), Some((Shl, y, left)))
                if x == y && self.sum_to_width(right, left) =>
            {
                self.binary(RotR, x, right)
            }
            // What is done to both operands can be done once, to the result.
            (
                And | Or | Xor,
                Some((inner @ (And | Shl | LShr | AShr), x, m)),
                Some((same, y, n)),
            )
            | (Add | Sub, Some((inner @ Mul, x, m)), Some((same, y, n)))
                if (inner, m) == (same, n) && self.has_one_use(a) && self.has_one_use(b) =>
            {
                let joined = self.binary(op, x, y);
                self.binary(inner, joined, m)
            }
            // `(x + 1) + (y + 2)` and `(x + 1) - (y + 2)` need only one constant.
            (Add | Sub, Some((Add, x, m)), Some((Add, y, n)))
                if self.bits(m).and(self.bits(n)).is_some()
                    && self.has_one_use(a)
                    && self.has_one_use(b) =>
            {
                let (variable, constant) = (self.binary(op, x, y), self.binary(op, m, n));
                self.binary(Add, variable, constant)
            }
            // A constant added to a constant less something joins it.
            (Sub, _, Some((Add, y, n))) if self.bits(a).and(self.bits(n)).is_some() => {
                let constant = self.binary(Sub, a, n);
                self.binary(Sub, constant, y)
            }
            (Sub, ..) => return self.pointer_difference(a, b),
            _ if matches!(op, And | Or | Xor) && self.has_one_use(a) && self.has_one_use(b) => {
                let ((x, signed), (y, also_signed)) =
                    (self.as_extension(a)?, self.as_extension(b)?);
                (self.ty(x) == self.ty(y) && signed == also_signed && self.ty(x) != Type::I8)
                    .then_some(())?;
                let narrow = self.binary(op, x, y);
                self.resize(narrow, ty, signed)
            }
            _ => return None,
        })
    }

    /// Whether `second` is the width less `first`, as in a rotation.
    fn sum_to_width(&self, first: Value, second: Value) -> bool {
        let width = u64::from(self.ty(first).bits());
        let plain = |value| self.as_extension(value).map_or(value, |extension| extension.0);
        match (self.bits(first), self.bits(second), self.as_binary(plain(second))) {
            (Some(first), Some(second), _) => {
                first.wrapping_add(second) == width && first < width && second < width
            }
            (_, _, Some((Sub, whole, part))) => {
                self.bits(whole) == Some(width) && part == plain(first)
            }
            _ => false,
        }
    }

    /// The machine has no signed division.
    fn unsigned_form(&mut self, op: BinaryOp, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let unsigned = match op {
            SDiv => UDiv,
            SRem => URem,
            AShr => LShr,
            _ => return None,
        };
        (self.is_non_negative(a) && (op == AShr || self.is_non_negative(b)))
            .then(|| self.emit(Inst::Binary(unsigned, a, b), self.ty(a), flags))
    }

    /// Does a wide operation in the narrowest type that holds its operands and its result.
    fn narrower_form(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
        if ty <= target::INT {
            return None;
        }
        let (first, second) = (self.range(a), self.range(b));
        let result = Range::binary(op, ty, first, second, NONE).0;
        for (narrow, signed) in
            [(Type::I16, false), (Type::I16, true), (Type::I32, false), (Type::I32, true)]
        {
            let is_narrow = |value| {
                self.bits(value).is_some()
                    || self.as_extension(value).is_some_and(|(source, _)| self.ty(source) <= narrow)
            };
            let count_fits = second.unsigned_max < narrow.bits().into();
            let worthwhile = ty == Type::I64 || (is_narrow(a) && is_narrow(b));
            let suits = match op {
                Mul => true,
                Add | Sub | And | Or | Xor => worthwhile,
                // A shift of an index is the scale of an address.
                Shl => count_fits && (ty == Type::I64 || (worthwhile && second.unsigned_min > 3)),
                LShr | AShr => {
                    signed == (op == AShr) && count_fits && worthwhile && first.fits(narrow, signed)
                }
                UDiv | URem => !signed && first.fits(narrow, false) && second.fits(narrow, false),
                // The least number divided by -1 would overflow.
                SDiv | SRem => {
                    signed
                        && first.fits(narrow, true)
                        && second.fits(narrow, true)
                        && (second.min >= 0 || first.min > -(narrow.sign_bit() as i64))
                }
                _ => false,
            };
            if narrow < ty && suits && (result.fits(narrow, signed) || op == SDiv) {
                let (x, y) = (self.resize(a, narrow, false), self.resize(b, narrow, false));
                let narrow_result = self.binary(op, x, y);
                return Some(self.resize(narrow_result, ty, signed));
            }
        }
        None
    }

    /// Only identities that hold for every value, signed zeros and infinities included.
    fn float_rules(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
        if matches!(op, FAdd | FMul) && self.bits(a).is_some() && self.bits(b).is_none() {
            return Some(self.binary(op, b, a));
        }
        let bits = self.bits(b)?;
        let number = fold::to_float(ty, bits);
        let reciprocal = fold::from_float(ty, 1.0 / number);
        let is_power_of_two = |number: f64| number.is_normal() && number.to_bits() << 12 == 0;
        match op {
            FMul | FDiv if number == 1.0 => Some(a),
            FSub if bits == 0 => Some(a),
            FAdd if bits == ty.sign_bit() => Some(a),
            FDiv if is_power_of_two(number) && is_power_of_two(fold::to_float(ty, reciprocal)) => {
                Some(self.binary_const(FMul, a, reciprocal, NONE))
            }
            _ => None,
        }
    }

    pub(super) fn unary_rules(&mut self, op: UnaryOp, a: Value) -> Option<Value> {
        match (op, self.function.inst(a).clone()) {
            (UnaryOp::FNeg, Inst::Unary(UnaryOp::FNeg, x))
            | (UnaryOp::Bswap, Inst::Unary(UnaryOp::Bswap, x)) => Some(x),
            (UnaryOp::FAbs, Inst::Unary(UnaryOp::FNeg | UnaryOp::FAbs, x)) => {
                Some(self.emit(Inst::Unary(op, x), self.ty(x), NONE))
            }
            _ => None,
        }
    }

    pub(super) fn select_rules(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let is_undefined = |value| *self.function.inst(value) == Inst::Undef;
        match (self.bits(condition), self.function.inst(condition)) {
            (Some(bit), _) => return Some(if bit != 0 { a } else { b }),
            _ if a == b || is_undefined(b) => return Some(a),
            _ if is_undefined(a) => return Some(b),
            (_, &Inst::Binary(Xor, inverse, one)) if self.bits(one) == Some(1) => {
                return Some(self.select(inverse, b, a));
            }
            (_, &Inst::Compare(predicate, x, y))
                if predicate.is_equality()
                    && ty.is_int()
                    && (x.min(y), x.max(y)) == (a.min(b), a.max(b)) =>
            {
                return Some(if predicate == Predicate::Eq { b } else { a });
            }
            _ => {}
        }
        let (then, otherwise) = (self.bits(a).filter(|_| ty.is_int())?, self.bits(b)?);
        if otherwise != 0 && (then == 0 || otherwise.wrapping_sub(then) & ty.mask() == 1) {
            let inverse = self.not(condition);
            return Some(self.select(inverse, b, a));
        }
        let difference = then.wrapping_sub(otherwise) & ty.mask();
        (difference == 1 || (otherwise == 0 && difference.is_power_of_two())).then(|| {
            let bit = self.cast(CastOp::ZExt, condition, ty);
            if ty == Type::I1 {
                return bit;
            }
            let scaled = self.binary_const(Mul, bit, difference, NONE);
            self.binary_const(Add, scaled, otherwise, NONE)
        })
    }
}
