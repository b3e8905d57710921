//! The compiler's helpers give the host's results, bit for bit.

use crate::guest::{Scalar, evaluate};
use crate::inputs::{Float, floats, integers};

pub fn assert_exact<In: Scalar, Out: Scalar + PartialOrd>(
    expression: &str,
    inputs: &[[In; 3]],
    host: impl Fn(In, In) -> Out,
) {
    let is_nan = |value: Out| value.partial_cmp(&value).is_none();
    for (&[a, b, _], got) in inputs.iter().zip(evaluate::<In, Out>(expression, inputs)) {
        let wanted = host(a, b);
        let same = got.bytes() == wanted.bytes() || (is_nan(got) && is_nan(wanted));
        assert!(same, "{expression} with a = {a:?}, b = {b:?} is {got:?}, not {wanted:?}");
    }
}

macro_rules! float_tests {
    ($($module:ident: $float:ty, $other:ty;)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn operations_round_to_nearest_even() {
                let inputs = floats::<$float>(20_000);
                assert_exact("a + b", &inputs, |a, b| a + b);
                assert_exact("a - b", &inputs, |a, b| a - b);
                assert_exact("a * b", &inputs, |a, b| a * b);
                assert_exact("a / b", &inputs, |a, b| a / b);
            }

            #[test]
            fn comparisons_know_nan_and_both_zeros() {
                let all = "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) \
                    + 32 * (a > b) + 64 * __builtin_isunordered(a, b)";
                assert_exact(all, &floats::<$float>(5000), |a, b| {
                    let tests = [a < b, a <= b, a == b, a != b, a >= b, a > b, a.is_nan() || b.is_nan()];
                    tests.into_iter().rev().fold(0, |bits, test| 2 * bits + i16::from(test))
                });
            }

            #[test]
            fn converts_from() {
                let mut inputs = floats::<$float>(5000);
                let scale = <$float>::narrow(f32::MIN_POSITIVE.into());
                inputs.extend(inputs.clone().into_iter().map(|triple| triple.map(|x| x * scale)));
                assert_exact("a", &inputs, |a, _| a as $other);
                inputs.retain(|[a, ..]| !a.is_nan());
                assert_exact("a", &inputs, |a, _| a as i32);
                assert_exact("a", &inputs, |a, _| a as u32);
                assert_exact("a", &inputs, |a, _| a as i64);
                assert_exact("a", &inputs, |a, _| a as u64);
            }

            #[test]
            fn converts_to() {
                let inputs = integers(3000);
                assert_exact("(long)a", &inputs, |a, _| a as i32 as $float);
                assert_exact("(unsigned long)a", &inputs, |a, _| a as u32 as $float);
                assert_exact("(long long)a", &inputs, |a, _| a as i64 as $float);
                assert_exact("a", &inputs, |a, _| a as $float);
            }
        }
    )*};
}
float_tests! { float: f32, f64; double: f64, f32; }

#[test]
fn division_of_every_width() {
    let mut inputs = integers(20_000);
    // Dividends just beside a multiple of the divisor are where a guessed digit is wrong.
    inputs.extend(
        integers(5000).iter().map(|&[a, b, c]| [(a - a % b.max(1)).wrapping_sub(c & 1), b, c]),
    );
    inputs.retain(|&[_, b, _]| b != 0);
    assert_exact("a / b", &inputs, |a, b| a / b);
    assert_exact("a % b", &inputs, |a, b| a % b);

    macro_rules! signed {
        ($($integer:ty),*) => {$(
            let mut inputs: Vec<_> = inputs.iter().take(3000).map(|triple| triple.map(|n| n as $integer)).collect();
            inputs.retain(|&[a, b, _]| a.checked_div(b).is_some());
            assert_exact("a / b", &inputs, |a, b| a / b);
            assert_exact("a % b", &inputs, |a, b| a % b);
        )*};
    }
    signed!(i16, i32, i64);
}

#[test]
fn long_long_products_shifts_and_bit_counts() {
    let inputs = integers(2000);
    assert_exact("a * b", &inputs, u64::wrapping_mul);
    assert_exact("a << b % 64", &inputs, |a, b| a << (b % 64));
    assert_exact("a >> b % 64", &inputs, |a, b| a >> (b % 64));
    assert_exact("(long long)a >> b % 64", &inputs, |a, b| a as i64 >> (b % 64));
    assert_exact("__builtin_popcountll(a)", &inputs, |a, _| a.count_ones());
}
