//! What each pure operation computes. `None` means undefined, or left to the guest.

use std::cmp::Ordering;

use crate::{BinaryOp, CastOp, FloatPredicate, Function, Inst, Predicate, Type, UnaryOp};

/// The bits that a pure instruction of type `ty` gives, if all its operands are constants.
#[inline]
pub fn inst(function: &Function, inst: &Inst, ty: Type) -> Option<u64> {
    let bits = |value| function.as_const(value);
    match *inst {
        Inst::Binary(op, a, b) => binary(op, ty, bits(a)?, bits(b)?),
        Inst::Unary(op, a) => Some(unary(op, ty, bits(a)?)),
        Inst::Cast(op, a) => cast(op, function.ty(a), ty, bits(a)?),
        Inst::Compare(predicate, a, b) => {
            Some(compare(predicate, function.ty(a), bits(a)?, bits(b)?).into())
        }
        Inst::FloatCompare(predicate, a, b) => {
            Some(float_compare(predicate, function.ty(a), bits(a)?, bits(b)?).into())
        }
        Inst::PtrAdd(a, b) => binary(BinaryOp::Add, ty, bits(a)?, bits(b)?),
        _ => None,
    }
}

pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<u64> {
    let (signed_a, signed_b, width) = (ty.signed(a), ty.signed(b), u64::from(ty.bits()));
    let count = (b < width).then_some(b);
    let rotate_left = |count: u64| if count == 0 { a } else { a << count | a >> (width - count) };
    // A float operation done in double precision and then rounded is still correctly rounded.
    let float = |apply: fn(f64, f64) -> f64| {
        let result = apply(to_float(ty, a), to_float(ty, b));
        (!result.is_nan()).then(|| from_float(ty, result))
    };
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::SDiv => signed_a.checked_div(signed_b)? as u64,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SRem => signed_a.checked_rem(signed_b)? as u64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count?,
        BinaryOp::LShr => a >> count?,
        BinaryOp::AShr => (signed_a >> count?) as u64,
        BinaryOp::RotL => rotate_left(b % width),
        BinaryOp::RotR => rotate_left((width - b % width) % width),
        BinaryOp::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        BinaryOp::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        BinaryOp::FAdd => float(|a, b| a + b)?,
        BinaryOp::FSub => float(|a, b| a - b)?,
        BinaryOp::FMul => float(|a, b| a * b)?,
        BinaryOp::FDiv => float(|a, b| a / b)?,
    };
    Some(result & ty.mask())
}

pub fn unary(op: UnaryOp, ty: Type, a: u64) -> u64 {
    match op {
        UnaryOp::FNeg => a ^ ty.sign_bit(),
        UnaryOp::FAbs => a & !ty.sign_bit(),
        UnaryOp::Ctlz => (a.leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::Cttz => a.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::Ctpop => a.count_ones().into(),
        UnaryOp::Bswap => a.swap_bytes() >> (64 - ty.bits()),
    }
}

pub fn cast(op: CastOp, from: Type, to: Type, a: u64) -> Option<u64> {
    let whole = |low: i128, high: i128| {
        let number = to_float(from, a);
        (!number.is_nan() && (low..=high).contains(&(number as i128)))
            .then_some(number as i128 as u64)
    };
    let round = |number: i128| {
        if to == Type::F32 { (number as f32).to_bits().into() } else { (number as f64).to_bits() }
    };
    let result = match op {
        CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast => a,
        CastOp::SExt => from.signed(a) as u64,
        CastOp::FpTrunc | CastOp::FpExt => {
            from_float(to, Some(to_float(from, a)).filter(|x| !x.is_nan())?)
        }
        CastOp::FpToUi => whole(0, to.mask().into())?,
        CastOp::FpToSi => whole(-i128::from(to.sign_bit()), i128::from(to.sign_bit()) - 1)?,
        CastOp::UiToFp => round(a.into()),
        CastOp::SiToFp => round(from.signed(a).into()),
    };
    Some(result & to.mask())
}

pub fn compare(predicate: Predicate, ty: Type, a: u64, b: u64) -> bool {
    let order = if predicate.is_signed() { ty.signed(a).cmp(&ty.signed(b)) } else { a.cmp(&b) };
    match predicate {
        Predicate::Eq => order.is_eq(),
        Predicate::Ne => order.is_ne(),
        Predicate::Ult | Predicate::Slt => order.is_lt(),
        Predicate::Ule | Predicate::Sle => order.is_le(),
        Predicate::Ugt | Predicate::Sgt => order.is_gt(),
        Predicate::Uge | Predicate::Sge => order.is_ge(),
    }
}

pub fn float_compare(predicate: FloatPredicate, ty: Type, a: u64, b: u64) -> bool {
    let outcome = match to_float(ty, a).partial_cmp(&to_float(ty, b)) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    predicate as u8 & outcome != 0
}

pub fn to_float(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

pub fn from_float(ty: Type, number: f64) -> u64 {
    if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}
