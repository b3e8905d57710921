//! GCC's builtin functions.
//!
//! Most are put together from ordinary operators, so they fold when their arguments are constant.

mod floats;
mod names;
mod shortcuts;

pub use names::has_builtin;

use super::Checker;
use super::constants::constant_bits;
use super::conversions::Purpose;
use crate::ast::{self, BinaryOp as Op};
use crate::context::Loc;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::tree::{Builtin, Expr, ExprKind};
use crate::types::{Integer, Type};
use names::{BitCount, Known};
use sd8516_ir::{Intrinsic, UnaryOp};

impl<'a> Checker<'a> {
    /// `None` if there is no builtin of this name.
    pub(super) fn builtin(
        &mut self,
        name: Name<'a>,
        arguments: &[&'a ast::Expr<'a>],
        loc: Loc,
    ) -> Option<&'a Expr<'a>> {
        let stem =
            name.as_str().strip_prefix("__builtin_").or(name.is("alloca").then_some("alloca"))?;
        let known = Known::named(stem)?;
        let count = known.arguments();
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
                if let Some(last) = arguments.get(1) {
                    self.unevaluated(last);
                }
                self.intrinsic(Intrinsic::VaStart, &[self.address_of(list, pointer)], void, loc)
            }
            Known::VaCopy => {
                let (target, source) = (self.va_list(arguments[0]), self.value(arguments[1]));
                let source = self.assignable(source, target.ty, Purpose::Argument(2));
                self.convert(self.node(ExprKind::Assign(target, source), target.ty, loc), void)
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
            Known::Expect => self.hinted(arguments, Integer::Long.into(), true, loc),
            Known::ExpectWithProbability => {
                self.hinted(arguments, Integer::Long.into(), false, loc)
            }
            Known::AssumeAligned => self.hinted(arguments, pointer, false, loc),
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
            Known::Overflow(op, operands) => self.overflow(name, op, operands, arguments, loc),
            Known::Infinity(kind) => self.float(f64::INFINITY, kind.into(), loc),
            Known::Nan(kind) => self.float(f64::NAN, kind.into(), loc),
            Known::Classify(class) => self.is_of_class(class, arguments[0]),
            Known::FpClassify => self.choose_by_class(arguments, loc),
            Known::Compare(relation) => self.compare_floats(relation, arguments),
            Known::CopySign(kind) => self.copy_sign(kind, arguments),
        })
    }

    /// The first argument. With `is_expected`, the second says whether it is likely to be true.
    fn hinted(
        &mut self,
        arguments: &[&'a ast::Expr<'a>],
        ty: Type<'a>,
        is_expected: bool,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let (value, hint) = (self.scalar(arguments[0], "this argument"), self.value(arguments[1]));
        let mut value = self.convert(value, ty);
        let matters = self.cx.options.optimize
            && !value.is_constant()
            && self.constant_address(value).is_none();
        if let Some(likely) = hint.truth().filter(|_| is_expected && matters) {
            let kind = ExprKind::Builtin(Builtin::Expect(likely), self.cx.slice(&[value]));
            value = self.node(kind, ty, loc);
        }
        self.after(hint, value)
    }

    fn overflow(
        &mut self,
        name: Name<'a>,
        op: Op,
        operands: Option<Integer>,
        arguments: &[&'a ast::Expr<'a>],
        loc: Loc,
    ) -> &'a Expr<'a> {
        let values = [0, 1, 2].map(|index| match operands {
            Some(integer) if index < 2 => self.argument(arguments, index, integer.into()),
            _ => self.value(arguments[index]),
        });
        let types = [Some(values[0].ty), Some(values[1].ty), values[2].ty.pointee()];
        if !types.iter().all(|ty| ty.is_some_and(Type::is_integer))
            && !values.iter().any(|value| value.ty.is_error())
        {
            self.report(loc, msg::bad_overflow_arguments(name));
        }
        self.node(ExprKind::Builtin(Builtin::Overflow(op), self.cx.slice(&values)), Type::BOOL, loc)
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
}
