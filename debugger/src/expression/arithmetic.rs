//! C's conversions and operators, with the machine's 16-bit `int`.

use std::cmp::Ordering;

use sd8516_inspect::Encoding;
use sd8516_isa::ADDRESS_MASK;

use super::value::Home;
use super::{Evaluator, Value};
use crate::types::{POINTER_SIZE, Shape, Style, Ty};
use crate::{Result, fail};

const INT_SIZE: u32 = 2;

/// An operand, after the integer promotions.
#[derive(Clone, Debug)]
pub(super) enum Scalar {
    Integer { value: i128, size: u32, signed: bool },
    Float { value: f64, size: u32 },
    Pointer { address: u32, target: Ty },
}

/// The number that the low bits of `value` stand for.
pub(super) fn wrap(value: i128, bits: u32, signed: bool) -> i128 {
    let unused = 128 - bits.clamp(1, 64);
    if signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
}

impl Scalar {
    fn truth(is_true: bool) -> Scalar {
        Scalar::Integer { value: is_true.into(), size: INT_SIZE, signed: true }
    }

    /// Wraps a `long long` as the compiler does when it comes from a wide bit-field.
    fn with_precision(self, precision: Option<u32>) -> Value {
        match (self, precision) {
            (Scalar::Integer { value, size: size @ 8, signed }, Some(bits)) => {
                let value = wrap(value, bits, signed);
                Value { precision, ..Scalar::Integer { value, size, signed }.into() }
            }
            (scalar, _) => scalar.into(),
        }
    }

    pub(super) fn whole(&self) -> i128 {
        match *self {
            Scalar::Integer { value, .. } => value,
            Scalar::Float { value, .. } => value as i128,
            Scalar::Pointer { address, .. } => address.into(),
        }
    }

    pub(super) fn real(&self) -> f64 {
        if let Scalar::Float { value, .. } = *self { value } else { self.whole() as f64 }
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Value {
        match scalar {
            Scalar::Integer { value, size, signed } => {
                Value::of_bits(Ty::integer(size, signed), value as u64)
            }
            Scalar::Pointer { address, target } => Value::of_bits(target.pointer(), address.into()),
            Scalar::Float { value, size } => {
                let bits =
                    if size == 4 { (value as f32).to_bits().into() } else { value.to_bits() };
                Value::of_bits(Ty::Basic(Encoding::Float, size), bits)
            }
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn scalar(&mut self, value: &Value) -> Result<Scalar> {
        let decayed = |target| match value.address() {
            Some(address) => Ok(Scalar::Pointer { address, target }),
            None => fail!("Attempt to take address of value not located in memory."),
        };
        Ok(match value.ty.shape(self.types()) {
            Shape::Integer { size, signed, .. } => {
                let width =
                    if let Home::BitField(_, bits) = value.home { bits.width } else { size * 8 };
                let value = wrap(self.bits(value)?.into(), size * 8, signed);
                let (size, signed) =
                    if width < INT_SIZE * 8 { (INT_SIZE, true) } else { (size, signed) };
                Scalar::Integer { value, size, signed }
            }
            Shape::Float(4) => {
                Scalar::Float { value: f32::from_bits(self.bits(value)? as u32).into(), size: 4 }
            }
            Shape::Float(size) => Scalar::Float { value: f64::from_bits(self.bits(value)?), size },
            Shape::Pointer(target) => Scalar::Pointer { address: self.bits(value)? as u32, target },
            Shape::Array(element, _) => decayed(element)?,
            Shape::Function => decayed(value.ty.clone())?,
            Shape::Void | Shape::Record(_) => {
                fail!(
                    "A value of type {} is not a number or a pointer.",
                    value.ty.name(self.types())
                )
            }
        })
    }

    pub fn is_true(&mut self, value: &Value) -> Result<bool> {
        Ok(self.scalar(value)?.real() != 0.0)
    }

    pub fn integer(&mut self, value: &Value) -> Result<i128> {
        Ok(self.scalar(value)?.whole())
    }

    /// Where a pointer, array, function or number points.
    pub fn pointee_address(&mut self, value: &Value) -> Result<u32> {
        Ok(self.integer(value)? as u32 & ADDRESS_MASK)
    }

    pub(super) fn convert(&mut self, value: &Value, ty: &Ty) -> Result<Value> {
        let types = self.types();
        let bits = match (ty.shape(types), value.ty.shape(types)) {
            (Shape::Void, _) => 0,
            (Shape::Integer { style: Style::Truth, .. }, _) => self.is_true(value)?.into(),
            (Shape::Integer { .. } | Shape::Pointer(_), _) => self.integer(value)? as u64,
            (Shape::Float(size), _) => {
                let value = self.scalar(value)?.real();
                return Ok(Value { ty: ty.clone(), ..Scalar::Float { value, size }.into() });
            }
            (Shape::Record(to), Shape::Record(from))
                if to.iter().map(|it| &it.name).eq(from.iter().map(|it| &it.name))
                    && ty.size(types) == value.ty.size(types) =>
            {
                return Ok(value.part(ty.clone(), 0, None));
            }
            // As in C, a string may lose its final zero, or be filled out with more.
            (Shape::Array(to, Some(room)), Shape::Array(from, Some(count)))
                if from == Ty::CHAR && to.size(types) == Some(1) && value.home == Home::Nowhere =>
            {
                if count > room.saturating_add(1) || room > ADDRESS_MASK {
                    fail!("The string does not fit in {}.", ty.name(types));
                }
                let bytes = self.bytes(value)?.into_iter().chain(std::iter::repeat(0));
                return Ok(Value::of_bytes(ty.clone(), bytes.take(room as usize).map(Some)));
            }
            // This is how the bytes at a label are given a type.
            (Shape::Array(..) | Shape::Record(_), Shape::Array(..))
                if let Some(address) = value.address() =>
            {
                return Ok(Value::at(ty.clone(), address));
            }
            _ => fail!("Cannot convert {} to {}.", value.ty.name(types), ty.name(types)),
        };
        Ok(Value::of_bits(ty.clone(), bits))
    }

    /// `+`, `-`, `~` or `!`.
    pub(super) fn unary(&mut self, operator: &str, operand: &Value) -> Result<Value> {
        let result = match (operator, self.scalar(operand)?) {
            ("!", scalar) => Scalar::truth(scalar.real() == 0.0),
            ("+", scalar) => scalar,
            ("-", Scalar::Float { value, size }) => Scalar::Float { value: -value, size },
            ("-", Scalar::Integer { value, size, signed }) => {
                Scalar::Integer { value: -value, size, signed }
            }
            (_, Scalar::Integer { value, size, signed }) => {
                Scalar::Integer { value: !value, size, signed }
            }
            _ => fail!("Invalid operand to '{operator}'."),
        };
        Ok(result.with_precision(operand.precision))
    }

    pub(super) fn binary(&mut self, operator: &str, left: &Value, right: &Value) -> Result<Value> {
        use Scalar::{Float, Integer, Pointer};
        let stride = |target: &Ty| i128::from(target.size(self.types()).unwrap_or(1).max(1));
        let strides = [left, right].map(|value| match value.ty.shape(self.types()) {
            Shape::Pointer(target) | Shape::Array(target, _) => stride(&target),
            _ => 1,
        });
        let moved = |address: u32, target, bytes: i128| Pointer {
            address: address.wrapping_add(bytes as u32),
            target,
        };
        let width = |value: &&Value| {
            value.precision.or(value.ty.size(self.types()).map(|size| size.saturating_mul(8)))
        };
        let widest = if let "<<" | ">>" = operator {
            left
        } else {
            std::cmp::max_by_key(left, right, width)
        };
        let precision = widest.precision;
        let result = match (operator, self.scalar(left)?, self.scalar(right)?) {
            ("+", Pointer { address, target }, Integer { value, .. }) => {
                moved(address, target, value * strides[0])
            }
            ("+", Integer { value, .. }, Pointer { address, target }) => {
                moved(address, target, value * strides[1])
            }
            ("-", Pointer { address, target }, Integer { value, .. }) => {
                moved(address, target, -value * strides[0])
            }
            ("-", left @ Pointer { .. }, right @ Pointer { .. }) => Integer {
                value: (left.whole() - right.whole()) / strides[0],
                size: POINTER_SIZE,
                signed: true,
            },
            ("<<" | ">>", Integer { value, size, signed }, Integer { value: count, .. }) => {
                if !(0..i128::from(size) * 8).contains(&count) && !self.is_unevaluated {
                    fail!("A shift of {} bits by {count} is undefined.", size * 8);
                }
                let count = count as u32 % 64;
                Integer {
                    value: if operator == "<<" { value << count } else { value >> count },
                    size,
                    signed,
                }
            }
            (_, left, right) => match common_type(&left, &right) {
                Float { size, .. } => {
                    let rounded =
                        |value: f64| if size == 4 { f64::from(value as f32) } else { value };
                    real_operation(operator, rounded(left.real()), rounded(right.real()), size)?
                }
                Integer { size, signed, .. } => {
                    let [left, right] = [left, right].map(|operand| {
                        wrap(operand.whole(), precision.unwrap_or(size * 8), signed)
                    });
                    let right = if self.is_unevaluated { 1 } else { right };
                    whole_operation(operator, left, right, size, signed)?
                }
                Pointer { .. } => {
                    whole_operation(operator, left.whole(), right.whole(), POINTER_SIZE, false)?
                }
            },
        };
        Ok(result.with_precision(precision))
    }
}

/// The usual arithmetic conversions: the operand whose type both take.
pub(super) fn common_type(left: &Scalar, right: &Scalar) -> Scalar {
    let rank = |scalar: &&Scalar| match **scalar {
        Scalar::Integer { size, signed, .. } => (0, size, !signed),
        Scalar::Pointer { .. } => (1, 0, false),
        Scalar::Float { size, .. } => (2, size, false),
    };
    std::cmp::max_by_key(left, right, rank).clone()
}

fn comparison(operator: &str, order: Option<Ordering>) -> Result<Scalar> {
    Ok(Scalar::truth(match operator {
        "==" => order.is_some_and(Ordering::is_eq),
        "!=" => order.is_none_or(Ordering::is_ne),
        "<" => order.is_some_and(Ordering::is_lt),
        ">" => order.is_some_and(Ordering::is_gt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">=" => order.is_some_and(Ordering::is_ge),
        _ => fail!("Invalid operands to '{operator}'."),
    }))
}

fn real_operation(operator: &str, left: f64, right: f64, size: u32) -> Result<Scalar> {
    let value = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => return comparison(operator, left.partial_cmp(&right)),
    };
    Ok(Scalar::Float { value, size })
}

fn whole_operation(
    operator: &str,
    left: i128,
    right: i128,
    size: u32,
    signed: bool,
) -> Result<Scalar> {
    let value = match operator {
        "/" | "%" if right == 0 => fail!("Division by zero"),
        "+" => left + right,
        "-" => left - right,
        "*" => left.wrapping_mul(right),
        "/" => left / right,
        "%" => left % right,
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        _ => return comparison(operator, Some(left.cmp(&right))),
    };
    Ok(Scalar::Integer { value, size, signed })
}
