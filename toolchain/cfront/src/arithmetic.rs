//! C's operators on constants. Integers are exact here, and are then wrapped to their type.

use crate::ast::BinaryOp;
use std::cmp::Ordering;

/// The number that the low `bits` of `value` stand for.
pub fn wrap(value: i128, bits: u32, signed: bool) -> i128 {
    let spare = 128 - bits;
    if signed { value << spare >> spare } else { ((value << spare) as u128 >> spare) as i128 }
}

/// `None` for a division by zero. A shift's count must lie in 0..=64.
pub fn integer(op: BinaryOp, left: i128, right: i128) -> Option<i128> {
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => left.checked_div(right)?,
        BinaryOp::Remainder => left.checked_rem(right)?,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << right,
        BinaryOp::ShiftRight => left >> right,
        BinaryOp::LogicalAnd => (left != 0 && right != 0).into(),
        BinaryOp::LogicalOr => (left != 0 || right != 0).into(),
        _ => compare(op, Some(left.cmp(&right))).into(),
    })
}

/// One of the four basic operations. A `float` result rounded from this one is right too: `double` has more than
/// twice the digits.
pub fn float(op: BinaryOp, left: f64, right: f64) -> f64 {
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        _ => left / right,
    };
    // Hosts differ in which NaN they make.
    if result.is_nan() { f64::NAN } else { result }
}

/// Whether a comparison holds between operands in this order, which a NaN leaves them without.
pub fn compare(op: BinaryOp, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return op == BinaryOp::NotEqual };
    match op {
        BinaryOp::Less => order.is_lt(),
        BinaryOp::Greater => order.is_gt(),
        BinaryOp::LessEqual => order.is_le(),
        BinaryOp::GreaterEqual => order.is_ge(),
        BinaryOp::Equal => order.is_eq(),
        _ => order.is_ne(),
    }
}
