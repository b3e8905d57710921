//! Which builtins there are.

use crate::ast::BinaryOp as Op;
use crate::names::Name;
use crate::token::TokenKind;
use crate::types::{Floating, Integer};
use sd8516_ir::{Intrinsic, UnaryOp};
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub enum Known {
    VaStart,
    VaCopy,
    VaEnd,
    ArgumentPack,
    Alloca,
    Trap,
    Unreachable,
    FrameValue(Intrinsic),
    Expect,
    ExpectWithProbability,
    AssumeAligned,
    Prefetch,
    ObjectSize,
    ConstantP,
    Choose,
    Bits(BitCount, Integer),
    /// With the type of its operands, if the name gives one.
    Overflow(Op, Option<Integer>),
    Infinity(Floating),
    Nan(Floating),
    Classify(Class),
    FpClassify,
    Compare(Relation),
    CopySign(Floating),
}

#[derive(Clone, Copy)]
pub enum BitCount {
    Plain(UnaryOp),
    Parity,
    FirstSet,
    RedundantSigns,
}

#[derive(Clone, Copy)]
pub enum Class {
    Nan,
    Infinite,
    SignedInfinite,
    Finite,
    Normal,
    Negative,
}

#[derive(Clone, Copy)]
pub enum Relation {
    Plain(Op),
    LessOrGreater,
    Unordered,
}

const INTEGER_ENDINGS: [(&str, Integer); 3] =
    [("", Integer::Int), ("l", Integer::Long), ("ll", Integer::LongLong)];
const FLOAT_ENDINGS: [(&str, Floating); 3] =
    [("f", Floating::Float), ("", Floating::Double), ("l", Floating::LongDouble)];

impl Known {
    /// `name` is without its prefix.
    pub fn named(name: &str) -> Option<Self> {
        let swap = |integer| Self::Bits(BitCount::Plain(UnaryOp::Bswap), integer);
        Some(match name {
            "va_start" | "c23_va_start" => Self::VaStart,
            "va_copy" => Self::VaCopy,
            "va_end" => Self::VaEnd,
            "va_arg_pack" => Self::ArgumentPack,
            "alloca" => Self::Alloca,
            "trap" => Self::Trap,
            "unreachable" => Self::Unreachable,
            "frame_address" => Self::FrameValue(Intrinsic::FrameAddress),
            "return_address" => Self::FrameValue(Intrinsic::ReturnAddress),
            "expect" => Self::Expect,
            "expect_with_probability" => Self::ExpectWithProbability,
            "assume_aligned" => Self::AssumeAligned,
            "prefetch" => Self::Prefetch,
            "object_size" => Self::ObjectSize,
            "constant_p" => Self::ConstantP,
            "choose_expr" => Self::Choose,
            "bswap16" => swap(Integer::UnsignedInt),
            "bswap32" => swap(Integer::UnsignedLong),
            "bswap64" => swap(Integer::UnsignedLongLong),
            "isnan" => Self::Classify(Class::Nan),
            "isinf" => Self::Classify(Class::Infinite),
            "isinf_sign" => Self::Classify(Class::SignedInfinite),
            "isfinite" => Self::Classify(Class::Finite),
            "isnormal" => Self::Classify(Class::Normal),
            "signbit" | "signbitf" | "signbitl" => Self::Classify(Class::Negative),
            "fpclassify" => Self::FpClassify,
            "isgreater" => Self::Compare(Relation::Plain(Op::Greater)),
            "isgreaterequal" => Self::Compare(Relation::Plain(Op::GreaterEqual)),
            "isless" => Self::Compare(Relation::Plain(Op::Less)),
            "islessequal" => Self::Compare(Relation::Plain(Op::LessEqual)),
            "islessgreater" => Self::Compare(Relation::LessOrGreater),
            "isunordered" => Self::Compare(Relation::Unordered),
            _ => {
                return Self::overflow(name)
                    .or_else(|| Self::bit_count(name))
                    .or_else(|| Self::floating(name));
            }
        })
    }

    /// `add_overflow`, or a typed form such as `uaddl_overflow`.
    fn overflow(name: &str) -> Option<Self> {
        let operation = |stem: &str| match stem {
            "add" => Some(Op::Add),
            "sub" => Some(Op::Subtract),
            "mul" => Some(Op::Multiply),
            _ => None,
        };
        let stem = name.strip_suffix("_overflow")?;
        if let Some(op) = operation(stem) {
            return Some(Self::Overflow(op, None));
        }
        let typed = stem.strip_prefix(['s', 'u'])?;
        INTEGER_ENDINGS.into_iter().find_map(|(ending, integer)| {
            let op = operation(typed.strip_suffix(ending)?)?;
            Some(Self::Overflow(op, Some(integer.with_sign(stem.starts_with('s')))))
        })
    }

    fn bit_count(name: &str) -> Option<Self> {
        INTEGER_ENDINGS.into_iter().find_map(|(ending, integer)| {
            let count = match name.strip_suffix(ending)? {
                "clz" => BitCount::Plain(UnaryOp::Ctlz),
                "ctz" => BitCount::Plain(UnaryOp::Cttz),
                "popcount" => BitCount::Plain(UnaryOp::Ctpop),
                "parity" => BitCount::Parity,
                "ffs" => BitCount::FirstSet,
                "clrsb" => BitCount::RedundantSigns,
                _ => return None,
            };
            Some(Self::Bits(count, integer.unsigned()))
        })
    }

    fn floating(name: &str) -> Option<Self> {
        FLOAT_ENDINGS.into_iter().find_map(|(ending, kind)| match name.strip_suffix(ending)? {
            "inf" | "huge_val" => Some(Self::Infinity(kind)),
            "nan" => Some(Self::Nan(kind)),
            "copysign" => Some(Self::CopySign(kind)),
            _ => None,
        })
    }

    /// How many it takes.
    pub fn arguments(self) -> RangeInclusive<usize> {
        match self {
            Self::ArgumentPack | Self::Trap | Self::Unreachable | Self::Infinity(_) => 0..=0,
            Self::VaEnd | Self::Alloca | Self::FrameValue(_) | Self::ConstantP => 1..=1,
            Self::Bits(..) | Self::Nan(_) | Self::Classify(_) => 1..=1,
            Self::VaStart => 1..=2,
            Self::Prefetch => 1..=3,
            Self::VaCopy
            | Self::Expect
            | Self::ObjectSize
            | Self::Compare(_)
            | Self::CopySign(_) => 2..=2,
            Self::AssumeAligned => 2..=3,
            Self::ExpectWithProbability | Self::Choose | Self::Overflow(..) => 3..=3,
            Self::FpClassify => 6..=6,
        }
    }
}

pub fn has_builtin(name: Name) -> bool {
    let Some(stem) = name.as_str().strip_prefix("__builtin_") else { return false };
    name.0.kind != TokenKind::Identifier
        || Known::named(stem).is_some()
        || matches!(stem, "memcpy" | "memmove" | "memset" | "strlen" | "abs" | "fabs")
}
