//! Every integer operation at every width, on variables and on constants, against the IR's own folding.

use fastrand::Rng;
use sd8516_ir::{
    BinaryOp, Builder, Definition, Function, Linkage, Module, Predicate, Signature, Symbol, Type,
    UnaryOp, Value, fold,
};

use crate::guest::{GOALS, Guest, assembly};

pub const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// A number that is likely to lie on some edge.
pub fn awkward_number(rng: &mut Rng, ty: Type) -> u64 {
    let near = match rng.u8(..6) {
        0 => 0,
        1 => 1 << rng.u32(..ty.bits()),
        2 => ty.sign_bit(),
        3 => rng.u64(..40),
        4 => rng.u64(..) >> rng.u32(..64),
        _ => rng.u64(..),
    };
    let number = near.wrapping_add_signed(rng.i64(-1..=1));
    (if rng.u8(..4) == 0 { number.wrapping_neg() } else { number }) & ty.mask()
}

/// Whether only the run-time library can do it.
pub fn needs_library(op: BinaryOp, ty: Type) -> bool {
    op.is_float()
        || ty == Type::I64
            && (op.is_division() || matches!(op, BinaryOp::UMulHigh | BinaryOp::SMulHigh))
}

/// `i64 f(i64, i64)`, which works on the low `ty` of its arguments.
fn function(ty: Type, body: impl FnOnce(&mut Builder, Value, Value) -> Value) -> Function {
    let mut builder = Builder::new(Signature::new(&[Type::I64; 2], Type::I64));
    let [a, b] = [0, 1].map(|index| {
        let param = builder.param(index);
        builder.resize(param, ty, false)
    });
    let result = body(&mut builder, a, b);
    let result = builder.resize(result, Type::I64, false);
    builder.ret(Some(result));
    builder.finish()
}

/// Tries an operation on two variables, and with each of `constants` as its second operand.
fn check(
    ty: Type,
    constants: &[u64],
    build: impl Fn(&mut Builder, Value, Value) -> Value,
    expect: impl Fn(u64, u64) -> Option<u64>,
) {
    let mut rng = Rng::with_seed(ty.bits().into());
    let seconds: Vec<_> = [None].into_iter().chain(constants.iter().copied().map(Some)).collect();
    let mut module = Module::default();
    for (index, constant) in seconds.iter().enumerate() {
        let function = function(ty, |builder, a, b| {
            let b = constant.map_or(b, |bits| builder.constant(ty, bits));
            build(builder, a, b)
        });
        module.add(Symbol::new(
            format!("f{index}"),
            Linkage::External,
            Definition::Function(function.into()),
        ));
    }
    for goal in &GOALS[1..] {
        let mut guest = Guest::new(&module, *goal);
        for (index, constant) in seconds.iter().enumerate() {
            for _ in 0..if constant.is_some() { 24 } else { 400 } {
                let b = constant.unwrap_or_else(|| awkward_number(&mut rng, ty));
                let multiple =
                    b.wrapping_mul(rng.u64(..) >> rng.u32(..64)).wrapping_sub(rng.u64(..2));
                let a = if rng.u8(..4) == 0 {
                    multiple & ty.mask()
                } else {
                    awkward_number(&mut rng, ty)
                };
                let Some(expected) = expect(a, b) else { continue };
                let [dirty_a, dirty_b] = [a, b].map(|bits| bits | rng.u64(..) & !ty.mask());
                let actual = guest.call(&format!("f{index}"), dirty_a, dirty_b);
                assert_eq!(
                    actual,
                    Ok(expected),
                    "f{index}({a:#x}, {b:#x}) in\n{}",
                    assembly(&module, *goal)
                );
            }
        }
    }
}

fn constants(ty: Type, count: usize) -> Vec<u64> {
    let mut rng = Rng::with_seed(1);
    (0..=u64::from(ty.bits()))
        .chain(std::iter::repeat_with(|| awkward_number(&mut rng, ty)).take(count))
        .collect()
}

#[test]
fn binary_operations() {
    for ty in INTEGERS {
        for &op in BinaryOp::ALL.iter().filter(|&&op| !needs_library(op, ty)) {
            let count = if op.is_division() || op == BinaryOp::Mul { 150 } else { 20 };
            check(
                ty,
                &constants(ty, count),
                |builder, a, b| builder.binary(op, a, b),
                |a, b| fold::binary(op, ty, a, b),
            );
        }
    }
}

#[test]
fn wide_division_by_powers_of_two() {
    let ty = Type::I64;
    for op in [BinaryOp::UDiv, BinaryOp::SDiv, BinaryOp::URem, BinaryOp::SRem] {
        for divisor in [1, 2, 16, 1 << 31, 1 << 32, 1 << 62] {
            check(
                ty,
                &[],
                |builder, a, _| builder.binary_const(op, a, divisor),
                |a, _| fold::binary(op, ty, a, divisor),
            );
        }
    }
}

#[test]
fn comparisons() {
    for ty in INTEGERS {
        for &predicate in Predicate::ALL {
            let expect = |a, b| Some(fold::compare(predicate, ty, a, b).into());
            check(ty, &constants(ty, 40), |builder, a, b| builder.compare(predicate, a, b), expect);
        }
    }
}

#[test]
fn bit_counts_and_byte_swaps() {
    for ty in INTEGERS {
        for op in [UnaryOp::Ctlz, UnaryOp::Cttz, UnaryOp::Bswap] {
            check(
                ty,
                &[],
                |builder, a, _| builder.unary(op, a),
                |a, _| Some(fold::unary(op, ty, a)),
            );
        }
    }
}
