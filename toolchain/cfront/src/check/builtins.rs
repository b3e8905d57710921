//! GCC's builtin functions, and the library functions that are cheaper done in place.
//!
//! Most are put together from ordinary operators, so they fold when their arguments are constant.

use super::Checker;
use super::constants::constant_bits;
use super::conversions::{Purpose, common_type};
use crate::ast::{self, BinaryOp as Op};
use crate::context::Loc;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::tree::{Builtin, Definition, Expr, ExprKind, Global};
use crate::types::{Floating, Integer, Type};
use sd8516_ir::{Intrinsic, UnaryOp};
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
enum Known {
    VaStart,
    VaCopy,
    VaEnd,
    ArgumentPack,
    Alloca,
    Trap,
    Unreachable,
    FrameValue(Intrinsic),
    /// Gives its first argument, and hints at something that we have no use for.
    Hint,
    Prefetch,
    ObjectSize,
    ConstantP,
    Choose,
    Bits(BitCount, Integer),
    Overflow(Op),
    Constant(f64, Floating),
    Classify(Class),
    FpClassify,
    Compare(Op),
    LessGreater,
    Unordered,
    CopySign(Floating),
}

#[derive(Clone, Copy)]
enum BitCount {
    Plain(UnaryOp),
    Parity,
    FirstSet,
    RedundantSigns,
}

#[derive(Clone, Copy)]
enum Class {
    Nan,
    Infinite,
    SignedInfinite,
    Finite,
    Normal,
    Negative,
}

/// The builtin of this name, without its prefix, and how many arguments it takes.
fn known(name: &str) -> Option<(Known, RangeInclusive<usize>)> {
    let exactly = |known, count| Some((known, count..=count));
    match name {
        "va_start" | "c23_va_start" => Some((Known::VaStart, 1..=2)),
        "va_copy" => exactly(Known::VaCopy, 2),
        "va_end" => exactly(Known::VaEnd, 1),
        "va_arg_pack" => exactly(Known::ArgumentPack, 0),
        "alloca" => exactly(Known::Alloca, 1),
        "trap" => exactly(Known::Trap, 0),
        "unreachable" => exactly(Known::Unreachable, 0),
        "frame_address" => exactly(Known::FrameValue(Intrinsic::FrameAddress), 1),
        "return_address" => exactly(Known::FrameValue(Intrinsic::ReturnAddress), 1),
        "expect" | "expect_with_probability" | "assume_aligned" => Some((Known::Hint, 2..=3)),
        "prefetch" => Some((Known::Prefetch, 1..=3)),
        "object_size" => exactly(Known::ObjectSize, 2),
        "constant_p" => exactly(Known::ConstantP, 1),
        "choose_expr" => exactly(Known::Choose, 3),
        "bswap16" => exactly(Known::Bits(BitCount::Plain(UnaryOp::Bswap), Integer::UnsignedInt), 1),
        "bswap32" => {
            exactly(Known::Bits(BitCount::Plain(UnaryOp::Bswap), Integer::UnsignedLong), 1)
        }
        "bswap64" => {
            exactly(Known::Bits(BitCount::Plain(UnaryOp::Bswap), Integer::UnsignedLongLong), 1)
        }
        "isnan" => exactly(Known::Classify(Class::Nan), 1),
        "isinf" => exactly(Known::Classify(Class::Infinite), 1),
        "isinf_sign" => exactly(Known::Classify(Class::SignedInfinite), 1),
        "isfinite" => exactly(Known::Classify(Class::Finite), 1),
        "isnormal" => exactly(Known::Classify(Class::Normal), 1),
        "signbit" | "signbitf" | "signbitl" => exactly(Known::Classify(Class::Negative), 1),
        "fpclassify" => exactly(Known::FpClassify, 6),
        "isgreater" => exactly(Known::Compare(Op::Greater), 2),
        "isgreaterequal" => exactly(Known::Compare(Op::GreaterEqual), 2),
        "isless" => exactly(Known::Compare(Op::Less), 2),
        "islessequal" => exactly(Known::Compare(Op::LessEqual), 2),
        "islessgreater" => exactly(Known::LessGreater, 2),
        "isunordered" => exactly(Known::Unordered, 2),
        _ if let Some(stem) = name.strip_suffix("_overflow") => {
            let stem = stem.trim_start_matches('u');
            let is = |op: &str| {
                [op, &format!("s{op}")]
                    .iter()
                    .any(|start| matches!(stem.strip_prefix(start), Some("" | "l" | "ll")))
            };
            let (_, op) = [("add", Op::Add), ("sub", Op::Subtract), ("mul", Op::Multiply)]
                .into_iter()
                .find(|(op, _)| is(op))?;
            exactly(Known::Overflow(op), 3)
        }
        _ => {
            let integer = |stem: &str| {
                Some(
                    Integer::PROMOTED[1 + 2 * ["", "l", "ll"]
                        .iter()
                        .position(|&end| name.strip_prefix(stem) == Some(end))?],
                )
            };
            let floating = |stem: &str| {
                Some(
                    [Floating::Float, Floating::Double, Floating::LongDouble][["f", "", "l"]
                        .iter()
                        .position(|&end| name.strip_prefix(stem) == Some(end))?],
                )
            };
            let counts = [
                ("clz", BitCount::Plain(UnaryOp::Ctlz)),
                ("ctz", BitCount::Plain(UnaryOp::Cttz)),
                ("popcount", BitCount::Plain(UnaryOp::Ctpop)),
                ("parity", BitCount::Parity),
                ("ffs", BitCount::FirstSet),
                ("clrsb", BitCount::RedundantSigns),
            ];
            (counts
                .into_iter()
                .find_map(|(stem, count)| exactly(Known::Bits(count, integer(stem)?), 1)))
            .or_else(|| {
                exactly(
                    Known::Constant(f64::INFINITY, floating("inf").or(floating("huge_val"))?),
                    0,
                )
            })
            .or_else(|| exactly(Known::Constant(f64::NAN, floating("nan")?), 1))
            .or_else(|| exactly(Known::CopySign(floating("copysign")?), 2))
        }
    }
}

pub fn has_builtin(name: Name) -> bool {
    let Some(stem) = name.as_str().strip_prefix("__builtin_") else { return false };
    name.0.kind != crate::token::TokenKind::Identifier
        || known(stem).is_some()
        || matches!(stem, "memcpy" | "memmove" | "memset" | "strlen" | "abs" | "fabs")
}

impl<'a> Checker<'a> {
    /// `None` if there is no builtin of this name.
    pub(super) fn builtin(
        &mut self,
        name: Name<'a>,
        arguments: &[&'a ast::Expr<'a>],
        loc: Loc,
    ) -> Option<&'a Expr<'a>> {
        let (known, count) = known(
            name.as_str().strip_prefix("__builtin_").or(name.is("alloca").then_some("alloca"))?,
        )?;
        if !count.contains(&arguments.len()) {
            let (amount, wanted) = if arguments.len() < *count.start() {
                ("few", count.start())
            } else {
                ("many", count.end())
            };
            return Some(self.error(loc, msg::argument_count(amount, wanted, arguments.len())));
        }
        let (void, pointer) = (Type::VOID, Type::VOID.pointer(self.cx));
        let is_variadic = self.body.signature.is_some_and(|signature| signature.variadic);
        Some(match known {
            Known::VaStart | Known::ArgumentPack if !is_variadic => {
                self.error(loc, msg::needs_variadic_function(name))
            }
            Known::VaStart => {
                let list = self.va_list(arguments[0]);
                arguments.get(1).inspect(|last| _ = self.unevaluated(last));
                self.intrinsic(Intrinsic::VaStart, &[self.address_of(list, pointer)], void, loc)
            }
            Known::VaCopy => {
                let (target, source) = (self.va_list(arguments[0]), self.value(arguments[1]));
                self.convert(
                    self.node(
                        ExprKind::Assign(
                            target,
                            self.assignable(source, target.ty, Purpose::Argument(2)),
                        ),
                        target.ty,
                        loc,
                    ),
                    void,
                )
            }
            Known::VaEnd | Known::Prefetch => {
                let value = self.value(arguments[0]);
                self.convert(value, void)
            }
            Known::ArgumentPack => {
                self.body.forwards_arguments = true;
                self.node(ExprKind::Builtin(Builtin::ArgumentPack, &[]), Type::INT, loc)
            }
            Known::Alloca => {
                let size = self.argument(arguments, 0, Type::SIZE);
                self.intrinsic(Intrinsic::Alloca, &[size], pointer, loc)
            }
            Known::Trap | Known::Unreachable => {
                self.reachable = false;
                let unreachable =
                    self.node(ExprKind::Builtin(Builtin::Unreachable, &[]), void, loc);
                if matches!(known, Known::Trap) {
                    self.after(self.intrinsic(Intrinsic::Trap, &[], void, loc), unreachable)
                } else {
                    unreachable
                }
            }
            Known::FrameValue(intrinsic) => match self.integer_constant(arguments[0]) {
                Some(0) => self.intrinsic(intrinsic, &[], pointer, loc),
                _ => self.zero(pointer, loc),
            },
            Known::Hint => {
                let (value, hint) =
                    (self.scalar(arguments[0], "this argument"), self.value(arguments[1]));
                let ty = if name.is("__builtin_assume_aligned") {
                    pointer
                } else {
                    Integer::Long.into()
                };
                let mut value = self.convert(value, ty);
                let matters = self.cx.options.optimize
                    && !value.is_constant()
                    && self.constant_address(value).is_none();
                if let Some(likely) =
                    hint.truth().filter(|_| matters && name.is("__builtin_expect"))
                {
                    let kind = ExprKind::Builtin(Builtin::Expect(likely), self.cx.slice(&[value]));
                    value = self.node(kind, ty, loc);
                }
                self.after(hint, value)
            }
            Known::ObjectSize => {
                self.unevaluated(arguments[0]);
                let wants_least =
                    self.integer_constant(arguments[1]).is_some_and(|kind| kind & 2 != 0);
                self.integer(if wants_least { 0 } else { -1 }, Type::SIZE, loc)
            }
            Known::ConstantP => {
                let value = self.unevaluated(arguments[0]);
                self.note_may_be_set(value);
                let value = self.rvalue(value);
                self.integer(
                    (value.is_constant() || self.constant_string(value).is_some()).into(),
                    Type::INT,
                    loc,
                )
            }
            Known::Choose => {
                let chosen = if self.integer_constant(arguments[0]) == Some(0) { 2 } else { 1 };
                self.unevaluated(arguments[3 - chosen]);
                self.expr(arguments[chosen])
            }
            Known::Bits(count, integer) => {
                let value = self.scalar(arguments[0], "this argument");
                self.count_bits(count, self.convert(value, integer.into()), loc)
            }
            Known::Overflow(op) => {
                let values: Vec<_> =
                    arguments.iter().map(|argument| self.value(argument)).collect();
                let types = [Some(values[0].ty), Some(values[1].ty), values[2].ty.pointee()];
                if !types.iter().all(|ty| ty.is_some_and(Type::is_integer))
                    && !values.iter().any(|value| value.ty.is_error())
                {
                    self.report(loc, msg::bad_overflow_arguments(name));
                }
                self.node(
                    ExprKind::Builtin(Builtin::Overflow(op), self.cx.slice(&values)),
                    Type::BOOL,
                    loc,
                )
            }
            Known::Constant(value, kind) => self.float(value, kind.into(), loc),
            Known::Classify(class) => {
                let value = self.float_argument(arguments[0]);
                self.with_bits(value, |checker, bits| checker.classify(class, bits))
            }
            Known::FpClassify => {
                let [nan, infinite, normal, subnormal, zero] =
                    [0, 1, 2, 3, 4].map(|index| self.argument(arguments, index, Type::INT));
                let value = self.float_argument(arguments[5]);
                self.with_bits(value, |checker, bits| {
                    let small = checker.select(checker.magnitude(bits), subnormal, zero, loc);
                    let classes =
                        [(Class::Normal, normal), (Class::Infinite, infinite), (Class::Nan, nan)];
                    classes.into_iter().fold(small, |rest, (class, result)| {
                        checker.select(checker.classify(class, bits), result, rest, loc)
                    })
                })
            }
            Known::Compare(_) | Known::LessGreater | Known::Unordered => {
                let (a, b) = (self.float_argument(arguments[0]), self.float_argument(arguments[1]));
                self.compare_floats(known, a, b)
            }
            Known::CopySign(kind) => {
                let (size, sign) = (
                    self.argument(arguments, 0, kind.into()),
                    self.argument(arguments, 1, kind.into()),
                );
                let (size, sign) = (self.float_bits(size), self.float_bits(sign));
                let sign = self.with_constant(Op::And, sign, 1 << (kind.ir().bits() - 1));
                self.reinterpret(self.operate(Op::Or, self.magnitude(size), sign), kind.into())
            }
        })
    }

    fn argument(
        &mut self,
        arguments: &[&'a ast::Expr<'a>],
        index: usize,
        ty: Type<'a>,
    ) -> &'a Expr<'a> {
        let value = self.value(arguments[index]);
        self.assignable(value, ty, Purpose::Argument(index + 1))
    }

    fn float_argument(&mut self, argument: &ast::Expr<'a>) -> &'a Expr<'a> {
        let value = self.value(argument);
        if value.ty.is_floating() {
            value
        } else {
            self.assignable(value, Type::DOUBLE, Purpose::Argument(1))
        }
    }

    fn with_constant(&self, op: Op, value: &'a Expr<'a>, constant: i128) -> &'a Expr<'a> {
        if value.ty.is_error() {
            value
        } else {
            self.operate(op, value, self.integer(constant, value.ty, value.loc))
        }
    }

    fn bit_operation(&self, op: UnaryOp, value: &'a Expr<'a>) -> &'a Expr<'a> {
        let (ty, loc) = (value.ty, value.loc);
        let Some(bits) = constant_bits(value) else {
            return self.node(
                ExprKind::Builtin(Builtin::Unary(op), self.cx.slice(&[value])),
                ty,
                loc,
            );
        };
        self.constant_from_bits(sd8516_ir::fold::unary(op, ty.ir(), bits), ty, loc)
    }

    fn count_bits(&mut self, count: BitCount, value: &'a Expr<'a>, loc: Loc) -> &'a Expr<'a> {
        let result = match count {
            _ if value.ty.is_error() => value,
            BitCount::Plain(UnaryOp::Bswap) => return self.bit_operation(UnaryOp::Bswap, value),
            BitCount::Plain(op) => self.bit_operation(op, value),
            BitCount::Parity => {
                self.with_constant(Op::And, self.bit_operation(UnaryOp::Ctpop, value), 1)
            }
            BitCount::FirstSet => {
                let (save, saved) = self.save(value);
                self.select(
                    save,
                    self.with_constant(Op::Add, self.bit_operation(UnaryOp::Cttz, saved), 1),
                    self.zero(value.ty, loc),
                    loc,
                )
            }
            BitCount::RedundantSigns => {
                let (save, saved) = self.save(value);
                let signs = self.negate(self.with_constant(
                    Op::ShiftRight,
                    save,
                    (value.ty.bits() - 1).into(),
                ));
                self.with_constant(
                    Op::Subtract,
                    self.bit_operation(UnaryOp::Ctlz, self.operate(Op::Xor, signs, saved)),
                    1,
                )
            }
        };
        self.convert(result, Type::INT)
    }

    fn reinterpret(&self, value: &'a Expr<'a>, ty: Type<'a>) -> &'a Expr<'a> {
        match constant_bits(value) {
            _ if value.ty.is_error() => value,
            Some(bits) => self.constant_from_bits(bits, ty, value.loc),
            None => self.node(
                ExprKind::Builtin(Builtin::Reinterpret, self.cx.slice(&[value])),
                ty,
                value.loc,
            ),
        }
    }

    fn float_bits(&self, value: &'a Expr<'a>) -> &'a Expr<'a> {
        self.reinterpret(
            value,
            if value.ty.bits() == 32 { Integer::UnsignedLong } else { Integer::UnsignedLongLong }
                .into(),
        )
    }

    /// Tests on the bits of a float need no floating-point code.
    fn with_bits(
        &mut self,
        value: &'a Expr<'a>,
        test: impl FnOnce(&Self, &'a Expr<'a>) -> &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        let (save, bits) = self.save(self.float_bits(value));
        if bits.ty.is_error() { bits } else { self.after(save, test(self, bits)) }
    }

    fn magnitude(&self, bits: &'a Expr<'a>) -> &'a Expr<'a> {
        self.with_constant(Op::And, bits, (1 << bits.ty.bits().saturating_sub(1)) - 1)
    }

    fn classify(&self, class: Class, bits: &'a Expr<'a>) -> &'a Expr<'a> {
        let (infinity, least_normal): (i128, i128) = if bits.ty.bits() == 32 {
            (f32::INFINITY.to_bits().into(), f32::MIN_POSITIVE.to_bits().into())
        } else {
            (f64::INFINITY.to_bits().into(), f64::MIN_POSITIVE.to_bits().into())
        };
        let (magnitude, loc) = (self.magnitude(bits), bits.loc);
        match class {
            Class::Nan => self.with_constant(Op::Greater, magnitude, infinity),
            Class::Infinite => self.with_constant(Op::Equal, magnitude, infinity),
            Class::Finite => self.with_constant(Op::Less, magnitude, infinity),
            Class::Normal => self.with_constant(
                Op::Less,
                self.with_constant(Op::Subtract, magnitude, least_normal),
                infinity - least_normal,
            ),
            Class::Negative => {
                self.with_constant(Op::GreaterEqual, bits, 1 << (bits.ty.bits() - 1))
            }
            Class::SignedInfinite => {
                let is_infinite = self.classify(Class::Infinite, bits);
                self.select(
                    self.classify(Class::Negative, bits),
                    self.negate(is_infinite),
                    is_infinite,
                    loc,
                )
            }
        }
    }

    fn compare_floats(&mut self, known: Known, a: &'a Expr<'a>, b: &'a Expr<'a>) -> &'a Expr<'a> {
        let ty = common_type(a.ty, b.ty);
        let ((save_a, a), (save_b, b)) =
            (self.save(self.convert(a, ty)), self.save(self.convert(b, ty)));
        let result = match known {
            Known::Compare(op) => self.operate(op, a, b),
            Known::LessGreater => self.logical(
                Op::LogicalOr,
                self.operate(Op::Less, a, b),
                self.operate(Op::Greater, a, b),
            ),
            _ => self.logical(
                Op::LogicalOr,
                self.operate(Op::NotEqual, a, a),
                self.operate(Op::NotEqual, b, b),
            ),
        };
        self.after(save_a, self.after(save_b, result))
    }

    /// What a call of a library function comes to, if that is better than the call.
    pub(super) fn library_shortcut(
        &mut self,
        function: &Global<'a>,
        arguments: &[&'a Expr<'a>],
        result: Type<'a>,
        loc: Loc,
    ) -> Option<&'a Expr<'a>> {
        let state = function.state.borrow();
        let is_defined_here = !matches!(state.definition, Definition::Elsewhere)
            || self.body.function.is_some_and(|own| own.id == function.id);
        if state.is_static
            || state.attributes.label.is_some()
            || !(self.cx.options.language.builtins || state.is_implicit)
        {
            return None;
        }
        drop(state);
        match (function.name.bytes(), arguments) {
            (b"abs" | b"labs" | b"llabs", &[value])
                if value.ty.is_signed() && value.ty.matches(result) && !is_defined_here =>
            {
                let (save, saved) = self.save(value);
                Some(self.select(
                    self.with_constant(Op::Less, save, 0),
                    self.negate(saved),
                    saved,
                    loc,
                ))
            }
            _ if is_defined_here => None,
            (b"fabs" | b"fabsf" | b"fabsl", &[value])
                if value.ty.is_floating() && value.ty.matches(result) =>
            {
                Some(self.bit_operation(UnaryOp::FAbs, value))
            }
            (b"alloca", &[size]) if size.ty.is_integer() && result.is_pointer() => Some(
                self.intrinsic(Intrinsic::Alloca, &[self.convert(size, Type::SIZE)], result, loc),
            ),
            (b"strlen", &[text]) if result.is_integer() => {
                Some(self.integer(self.constant_string(text)?.len() as i128, result, loc))
            }
            (name @ (b"memcpy" | b"memmove" | b"memset"), &[target, source, size])
                if target.ty.is_pointer() && size.ty.is_integer() =>
            {
                let (intrinsic, source) = match name {
                    b"memset" if source.ty.is_integer() => {
                        (Intrinsic::MemSet, self.convert(source, Integer::UnsignedChar.into()))
                    }
                    b"memcpy" if source.ty.is_pointer() => (Intrinsic::MemCopy, source),
                    b"memmove" if source.ty.is_pointer() => (Intrinsic::MemMove, source),
                    _ => return None,
                };
                (result.is_pointer() || result.is_void()).then(|| {
                    self.intrinsic(
                        intrinsic,
                        &[target, source, self.convert(size, Type::SIZE)],
                        result,
                        loc,
                    )
                })
            }
            _ => None,
        }
    }
}
