//! The legalisation table: what happens to each operation at each type.

use sd8516_ir::{BinaryOp, CastOp, Extension, Type, UnaryOp};
use sd8516_isa::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// This instruction does it.
    Legal(Op),
    /// Done at 16 bits, on operands extended in this way.
    Promote(Extension),
    /// Done on two pairs.
    Expand,
    /// Has a lowering of its own, which may depend on the operands.
    Custom,
    /// Done by this helper in the run-time library.
    LibCall(&'static str),
}

use Action::*;

pub fn binary(op: BinaryOp, ty: Type) -> Action {
    const ANY: Action = Promote(Extension::None);
    const ZERO: Action = Promote(Extension::Zero);
    const SIGN: Action = Promote(Extension::Sign);
    let float = |single, double| [Custom, LibCall(single), LibCall(double)];
    #[rustfmt::skip]
    let row = match op {
        //                     up to 8 bits, 16 and 32 bits, 64 bits
        BinaryOp::Add =>      [ANY,    Legal(Op::Add),   Expand],
        BinaryOp::Sub =>      [ANY,    Legal(Op::Sub),   Expand],
        BinaryOp::Mul =>      [ANY,    Custom,           Expand],
        BinaryOp::UDiv =>     [ZERO,   Custom,           LibCall("__udivdi3")],
        BinaryOp::SDiv =>     [SIGN,   Custom,           LibCall("__divdi3")],
        BinaryOp::URem =>     [ZERO,   Custom,           LibCall("__umoddi3")],
        BinaryOp::SRem =>     [SIGN,   Custom,           LibCall("__moddi3")],
        BinaryOp::And =>      [ANY,    Legal(Op::And),   Expand],
        BinaryOp::Or =>       [ANY,    Legal(Op::Or),    Expand],
        BinaryOp::Xor =>      [ANY,    Legal(Op::Xor),   Expand],
        BinaryOp::Shl =>      [ANY,    Legal(Op::Shl),   Expand],
        BinaryOp::LShr =>     [ZERO,   Legal(Op::Shr),   Expand],
        BinaryOp::AShr =>     [SIGN,   Legal(Op::Sar),   Expand],
        BinaryOp::RotL =>     [Custom, Legal(Op::Rol),   Expand],
        BinaryOp::RotR =>     [Custom, Legal(Op::Ror),   Expand],
        BinaryOp::UMulHigh => [Custom, Legal(Op::Mulh),  Expand],
        BinaryOp::SMulHigh => [Custom, Legal(Op::Mulhs), Expand],
        BinaryOp::FAdd => float("__addsf3", "__adddf3"),
        BinaryOp::FSub => float("__subsf3", "__subdf3"),
        BinaryOp::FMul => float("__mulsf3", "__muldf3"),
        BinaryOp::FDiv => float("__divsf3", "__divdf3"),
    };
    row[column(ty)]
}

pub fn unary(op: UnaryOp, ty: Type) -> Action {
    let row = match op {
        UnaryOp::FNeg | UnaryOp::FAbs => [Custom; 3],
        UnaryOp::Ctlz => [Custom, Legal(Op::Clz), Expand],
        UnaryOp::Cttz | UnaryOp::Bswap => [Custom, Custom, Expand],
        UnaryOp::Ctpop => {
            [LibCall("__popcountsi2"), LibCall("__popcountsi2"), LibCall("__popcountdi2")]
        }
    };
    row[column(ty)]
}

/// A helper's integer operand or result has at least 32 bits.
pub fn cast(op: CastOp, from: Type, to: Type) -> Action {
    let pick = |names: [&'static str; 4]| {
        LibCall(names[2 * usize::from(from.bits() == 64) + usize::from(to.bits() == 64)])
    };
    match op {
        CastOp::FpTrunc => LibCall("__truncdfsf2"),
        CastOp::FpExt => LibCall("__extendsfdf2"),
        CastOp::FpToSi => pick(["__fixsfsi", "__fixsfdi", "__fixdfsi", "__fixdfdi"]),
        CastOp::FpToUi => pick(["__fixunssfsi", "__fixunssfdi", "__fixunsdfsi", "__fixunsdfdi"]),
        CastOp::SiToFp => pick(["__floatsisf", "__floatsidf", "__floatdisf", "__floatdidf"]),
        CastOp::UiToFp => {
            pick(["__floatunsisf", "__floatunsidf", "__floatundisf", "__floatundidf"])
        }
        _ => Custom,
    }
}

fn column(ty: Type) -> usize {
    usize::from(ty.bits() > 8) + usize::from(ty.bits() > 32)
}
