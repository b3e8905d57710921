//! Expands LLVM's intrinsics into the IR's own operations and calls of the C library.

use smallvec::smallvec;

use super::body::{Body, Parts};
use super::constants::low_bits;
use super::integers::is_native;
use super::types::Ty;
use crate::{
    BinaryOp, CastOp, Flags, FloatPredicate, Function, Inst, Intrinsic, Predicate, Signature, Type,
    UnaryOp, Value, fold, target,
};

/// Hints and debug records, which can be dropped with their arguments.
pub(super) fn is_ignored(name: &str) -> bool {
    const HINTS: &[&str] = &[
        "dbg.",
        "assume",
        "experimental.noalias",
        "invariant.",
        "prefetch",
        "donothing",
        "sideeffect",
        "va_end",
    ];
    HINTS.iter().any(|hint| name["llvm.".len()..].starts_with(hint))
}

/// Those that are a function of the same name in `<math.h>`.
const MATH: &[&str] = &[
    "sqrt",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "pow",
    "exp",
    "exp2",
    "log",
    "log2",
    "log10",
    "fma",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
];

impl Body<'_, '_> {
    /// `ty` is the first argument's type. `None` if the intrinsic is unknown.
    pub fn intrinsic(
        &mut self,
        full_name: &str,
        ty: &Ty,
        args: &[Value],
        result: &Ty,
    ) -> Option<Parts> {
        let is_type = |word: &&str| {
            word.strip_prefix(['i', 'f', 'p']).is_some_and(|bits| bits.parse::<u32>().is_ok())
        };
        let words: Vec<&str> = full_name
            .split('.')
            .skip(1)
            .filter(|word| !is_type(word) && *word != "inline")
            .collect();
        let name = words.join(".");
        let value = match (name.as_str(), args) {
            (
                "expect" | "expect.with.probability" | "threadlocal.address" | "ssa.copy",
                &[value, ..],
            ) => value,
            ("is.constant", _) => self.builder.constant(Type::I1, 0),
            ("objectsize", &[_, minimum, ..]) => self.builder.constant(
                result.held_in(),
                self.builder.function.as_const(minimum)?.wrapping_sub(1),
            ),
            ("ptrmask", &[pointer, mask]) => self.mask_pointer(pointer, mask),
            (_, &[a, b]) if name.ends_with(".with.overflow") => {
                let (signed, op) = signed_operation(words[0])?;
                return Some(self.with_overflow(op, signed, ty, a, b).into());
            }
            _ if matches!(ty, Ty::F32 | Ty::F64) => self.float_intrinsic(&name, args, result)?,
            _ => match self.integer_intrinsic(&name, ty, args, result) {
                Some(value) => value,
                None => return self.memory_intrinsic(&name, args),
            },
        };
        Some(smallvec![value])
    }

    fn memory_intrinsic(&mut self, name: &str, args: &[Value]) -> Option<Parts> {
        let none = Flags::empty();
        let function = &self.builder.function;
        let value = match (Intrinsic::from_name(name), args) {
            (
                Some(op @ (Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet)),
                &[to, from, len, volatile],
            ) => {
                let flags =
                    if function.as_const(volatile) == Some(0) { none } else { Flags::VOLATILE };
                let len = self.builder.resize(len, target::SIZE, false);
                self.builder.intrinsic(op, &[to, from, len], flags)
            }
            (Some(op @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)), &[.., object]) => {
                match function.inst(object) {
                    Inst::Slot(_) => self.builder.intrinsic(op, &[object], none),
                    _ => return Some(Parts::new()),
                }
            }
            (Some(op @ (Intrinsic::FrameAddress | Intrinsic::ReturnAddress)), &[level]) => {
                match function.as_const(level)? {
                    0 => self.builder.intrinsic(op, &[], none),
                    _ => self.builder.constant(Type::Ptr, 0),
                }
            }
            (Some(op), _) => self.builder.intrinsic(op, args, none),
            (None, _) if matches!(name, "debugtrap" | "ubsantrap") => {
                self.builder.intrinsic(Intrinsic::Trap, &[], none)
            }
            (None, &[to, from]) if name == "va_copy" => {
                let list = self.builder.load(Type::Ptr, from, none);
                self.builder.store(list, to, none);
                return Some(Parts::new());
            }
            _ => return None,
        };
        Some(std::iter::once(value).filter(|&value| self.builder.ty(value) != Type::Void).collect())
    }

    fn integer_intrinsic(
        &mut self,
        name: &str,
        ty: &Ty,
        args: &[Value],
        result: &Ty,
    ) -> Option<Value> {
        let (Ty::Int(bits), none) = (ty.clone(), Flags::empty()) else { return None };
        let zero = self.builder.constant(ty.held_in(), 0);
        let less = if name.starts_with('s') { Predicate::Slt } else { Predicate::Ult };
        Some(match (name, args) {
            ("smin" | "umin" | "smax" | "umax", &[a, b]) => {
                let first = self.compare(
                    if name.ends_with("min") { less } else { less.swapped() },
                    ty,
                    a,
                    b,
                );
                self.builder.select(first, a, b)
            }
            ("scmp" | "ucmp", &[a, b]) if matches!(result, Ty::Int(..=64)) => {
                let [greater, smaller] = [less.swapped(), less].map(|predicate| {
                    let holds = self.compare(predicate, ty, a, b);
                    self.resize(holds, &Ty::Int(1), result, false)
                });
                self.binary(BinaryOp::Sub, result, greater, smaller, none)
            }
            ("abs", &[a, _]) => {
                let (negative, negated) = (
                    self.compare(Predicate::Slt, ty, a, zero),
                    self.binary(BinaryOp::Sub, ty, zero, a, none),
                );
                self.builder.select(negative, negated, a)
            }
            ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat", &[a, b]) => {
                let (signed, op) = signed_operation(&name[..4])?;
                let [exact, overflow] = self.with_overflow(op, signed, ty, a, b);
                let limit = if signed {
                    let negative = self.compare(Predicate::Slt, ty, a, zero);
                    let [low, high] = [1 << (bits - 1), low_bits(bits - 1)]
                        .map(|limit| self.builder.constant(ty.held_in(), limit));
                    self.builder.select(negative, low, high)
                } else {
                    self.builder.constant(
                        ty.held_in(),
                        if op == BinaryOp::Add { low_bits(bits) } else { 0 },
                    )
                };
                self.builder.select(overflow, limit, exact)
            }
            ("fshl" | "fshr", &[high, low, count]) if high == low && is_native(ty) => {
                self.builder.binary(BinaryOp::from_name(name)?, high, count)
            }
            ("fshl" | "fshr", &[high, low, count]) if bits > 1 => {
                self.funnel_shift(name == "fshl", ty, high, low, count)
            }
            ("ctlz" | "cttz" | "ctpop" | "bswap" | "bitreverse", &[a, ..]) => {
                self.bit_operation(name, ty, a)
            }
            _ => return None,
        })
    }

    fn funnel_shift(
        &mut self,
        left: bool,
        ty: &Ty,
        high: Value,
        low: Value,
        count: Value,
    ) -> Value {
        let count = self.builder.binary_const(BinaryOp::URem, count, ty.bits().into());
        let top = self.builder.constant(ty.held_in(), (ty.bits() - 1).into());
        let rest = self.builder.binary(BinaryOp::Sub, top, count);
        let (near, toward, far, away) = match left {
            true => (high, BinaryOp::Shl, low, BinaryOp::LShr),
            false => (low, BinaryOp::LShr, high, BinaryOp::Shl),
        };
        // The far half moves in two steps, so that neither is by the whole width.
        let (near, far) =
            (self.builder.binary(toward, near, count), self.builder.binary_const(away, far, 1));
        let far = self.builder.binary(away, far, rest);
        let joined = self.builder.binary(BinaryOp::Or, near, far);
        self.narrow(joined, ty)
    }

    fn bit_operation(&mut self, name: &str, ty: &Ty, value: Value) -> Value {
        let mut value = self.widen(value, ty, false);
        let builder = &mut self.builder;
        let (held, spare) = (builder.ty(value), u64::from(builder.ty(value).bits() - ty.bits()));
        if name == "bitreverse" {
            for (distance, pattern) in
                [(1, 0x5555_5555_5555_5555), (2, 0x3333_3333_3333_3333), (4, 0x0f0f_0f0f_0f0f_0f0f)]
            {
                let (low, high) = (
                    builder.binary_const(BinaryOp::And, value, pattern),
                    builder.binary_const(BinaryOp::LShr, value, distance),
                );
                let (low, high) = (
                    builder.binary_const(BinaryOp::Shl, low, distance),
                    builder.binary_const(BinaryOp::And, high, pattern),
                );
                value = builder.binary(BinaryOp::Or, low, high);
            }
        }
        let op = UnaryOp::from_name(name).unwrap_or(UnaryOp::Bswap);
        if op == UnaryOp::Cttz && spare > 0 {
            value = builder.binary_const(BinaryOp::Or, value, 1 << ty.bits());
        }
        if op != UnaryOp::Bswap || held != Type::I8 {
            value = builder.unary(op, value);
        }
        let value = match op {
            UnaryOp::Ctlz if spare > 0 => builder.binary_const(BinaryOp::Sub, value, spare),
            UnaryOp::Bswap if spare > 0 => builder.binary_const(BinaryOp::LShr, value, spare),
            _ => value,
        };
        self.narrow(value, ty)
    }

    /// The wrapped result, and whether it differs from the true one.
    fn with_overflow(
        &mut self,
        op: BinaryOp,
        signed: bool,
        ty: &Ty,
        a: Value,
        b: Value,
    ) -> [Value; 2] {
        let none = Flags::empty();
        let result = self.binary(op, ty, a, b, none);
        let zero = self.builder.constant(ty.held_in(), 0);
        let overflow = match (op, signed) {
            (BinaryOp::Add, false) => self.compare(Predicate::Ult, ty, result, a),
            (BinaryOp::Sub, false) => self.compare(Predicate::Ult, ty, a, b),
            (BinaryOp::Add | BinaryOp::Sub, true) => {
                let should_fall = self.compare(
                    if op == BinaryOp::Add { Predicate::Slt } else { Predicate::Sgt },
                    ty,
                    b,
                    zero,
                );
                let fell = self.compare(Predicate::Slt, ty, result, a);
                self.builder.binary(BinaryOp::Xor, should_fall, fell)
            }
            _ if ty.bits() <= 32 => {
                let wide = Ty::Int((2 * ty.bits()).next_power_of_two().max(8));
                let [a, b, kept] =
                    [a, b, result].map(|value| self.resize(value, ty, &wide, signed));
                let full = self.builder.binary(op, a, b);
                self.builder.compare(Predicate::Ne, full, kept)
            }
            _ => {
                // Dividing back finds it, except by 0, and by -1, which overflows with the least number.
                let [one, minus_one, least] = [1, low_bits(ty.bits()), 1 << (ty.bits() - 1)]
                    .map(|bits| self.builder.constant(ty.held_in(), bits));
                let by_minus_one =
                    self.builder.compare(Predicate::Eq, a, if signed { minus_one } else { zero });
                let by_zero = self.builder.compare(Predicate::Eq, a, zero);
                let special = self.builder.binary(BinaryOp::Or, by_zero, by_minus_one);
                let divisor = self.builder.select(special, one, a);
                let back = self.binary(
                    if signed { BinaryOp::SDiv } else { BinaryOp::UDiv },
                    ty,
                    result,
                    divisor,
                    none,
                );
                let differs = self.builder.compare(Predicate::Ne, back, b);
                let is_least = self.builder.compare(Predicate::Eq, b, least);
                let never = self.builder.constant(Type::I1, 0);
                let special_overflow = self.builder.select(by_zero, never, is_least);
                self.builder.select(special, special_overflow, differs)
            }
        };
        [result, overflow]
    }

    fn float_intrinsic(&mut self, name: &str, args: &[Value], result: &Ty) -> Option<Value> {
        let ty = self.builder.ty(*args.first()?);
        Some(match (name, args) {
            ("fabs", &[a]) => self.builder.unary(UnaryOp::FAbs, a),
            ("fmuladd", &[a, b, c]) => {
                let product = self.builder.binary(BinaryOp::FMul, a, b);
                self.builder.binary(BinaryOp::FAdd, product, c)
            }
            ("copysign", &[magnitude, sign]) => {
                let [magnitude, sign] =
                    [(magnitude, !ty.sign_bit()), (sign, ty.sign_bit())].map(|(value, mask)| {
                        let bits = self.builder.cast(CastOp::Bitcast, value, ty.as_int());
                        self.builder.binary_const(BinaryOp::And, bits, mask)
                    });
                let joined = self.builder.binary(BinaryOp::Or, magnitude, sign);
                self.builder.cast(CastOp::Bitcast, joined, ty)
            }
            ("is.fpclass", &[value, classes]) => {
                self.is_in_classes(value, self.builder.function.as_const(classes)?)
            }
            ("fptosi.sat" | "fptoui.sat", &[value]) => {
                self.saturating_conversion(name == "fptosi.sat", value, result)?
            }
            ("minnum", _) => self.math_call("fmin", args),
            ("maxnum", _) => self.math_call("fmax", args),
            _ if MATH.contains(&name) => self.math_call(name, args),
            _ => return None,
        })
    }

    fn saturating_conversion(&mut self, signed: bool, value: Value, result: &Ty) -> Option<Value> {
        let (ty, Ty::Int(bits @ 2..=64)) = (self.builder.ty(value), result) else { return None };
        let magnitude = bits - u32::from(signed);
        let op = if signed { CastOp::FpToSi } else { CastOp::FpToUi };
        let mut whole = self.cast(
            op,
            value,
            &if ty == Type::F32 { Ty::F32 } else { Ty::F64 },
            result,
            Flags::empty(),
        )?;
        let bound = 2f64.powi(magnitude as i32);
        let (lowest, low_bound) = if signed { (1 << magnitude, -bound) } else { (0, 0.0) };
        for (predicate, bound, limit) in [
            (FloatPredicate::Olt, low_bound, lowest),
            (FloatPredicate::Oge, bound, low_bits(magnitude)),
            (FloatPredicate::Uno, 0.0, 0),
        ] {
            let (bound, limit) = (
                self.builder.constant(ty, fold::from_float(ty, bound)),
                self.builder.constant(result.held_in(), limit),
            );
            let beyond = self.builder.float_compare(predicate, value, bound);
            whole = self.builder.select(beyond, limit, whole);
        }
        Some(whole)
    }

    /// Each class of float is a range of bit patterns, for one sign or for both.
    fn is_in_classes(&mut self, value: Value, classes: u64) -> Value {
        let ty = self.builder.ty(value);
        let (sign, infinity) = (ty.sign_bit(), fold::from_float(ty, f64::INFINITY));
        let normal = infinity & infinity.wrapping_neg();
        let quiet = infinity + normal / 2;
        // LLVM's bit for the positive and for the negative class, and the range of magnitudes.
        let ranges = [
            (0, 0, infinity + 1, quiet),
            (1, 1, quiet, sign),
            (9, 2, infinity, infinity + 1),
            (8, 3, normal, infinity),
            (7, 4, 1, normal),
            (6, 5, 0, 1),
        ];
        let bits = self.builder.cast(CastOp::Bitcast, value, ty.as_int());
        let mut found = self.builder.constant(Type::I1, 0);
        for (positive, negative, start, end) in ranges {
            for (_, sign) in [(positive, 0), (negative, sign)]
                .into_iter()
                .filter(|(bit, _)| classes >> bit & 1 != 0)
            {
                let (distance, len) = (
                    self.builder.binary_const(BinaryOp::Sub, bits, start + sign),
                    self.builder.constant(ty.as_int(), end - start),
                );
                let inside = self.builder.compare(Predicate::Ult, distance, len);
                found = self.builder.binary(BinaryOp::Or, found, inside);
            }
        }
        found
    }

    /// Calls the `double` function `name`, or its `float` twin.
    pub fn math_call(&mut self, name: &str, args: &[Value]) -> Value {
        let ty = self.builder.ty(args[0]);
        let signature = Signature::new(&vec![ty; args.len()], ty);
        let name = format!("{name}{}", if ty == Type::F32 { "f" } else { "" });
        let callee = self
            .builder
            .symbol(self.reader.library_function(&name, Function::new(signature.clone())));
        self.builder.call(callee, args.to_vec(), signature)
    }
}

/// Splits `sadd`, `umul` and their like.
fn signed_operation(word: &str) -> Option<(bool, BinaryOp)> {
    let op = BinaryOp::from_name(word.strip_prefix(['s', 'u'])?)?;
    matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
        .then_some((word.starts_with('s'), op))
}
