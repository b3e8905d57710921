//! `<math.h>` against the `libm` crate. The limits allow for that library's own error.

use fastrand::Rng;

use crate::guest::evaluate;
use crate::inputs::{Float, cases, floats};

/// Awkward numbers of every size, and ordinary ones across `range`.
fn inputs<F: Float>(range: f64) -> Vec<[F; 3]> {
    let mut rng = Rng::with_seed(3);
    let mut inputs = floats::<F>(300);
    for _ in 0..cases(600) {
        let size = rng.choice([1.0, 4.0, range]).unwrap();
        inputs.push([(); 3].map(|()| F::narrow((rng.f64() * 2.0 - 1.0) * size)));
    }
    inputs
}

fn assert_within<F: Float>(
    ulps: u64,
    expression: &str,
    inputs: &[[F; 3]],
    host: impl Fn([F; 3]) -> F,
) {
    let results = inputs.iter().zip(evaluate::<F, F>(expression, inputs));
    let errors = results.map(|(&operands, got)| (got.distance(host(operands)), operands, got));
    let (worst, operands, got) = errors.max_by_key(|error| error.0).unwrap();
    println!("{expression}: {worst}");
    assert!(worst <= ulps, "{expression} of {operands:?} is {got:?}, not {:?}", host(operands));
}

/// Checks a function and its float twin, whose right answer is the double one rounded.
fn check(name: &str, arguments: &str, ulps: [u64; 2], range: f64, host: impl Fn(f64, f64) -> f64) {
    assert_within(ulps[0], &format!("{name}({arguments})"), &inputs(range), |[a, b, _]| host(a, b));
    let narrowed = |[a, b, _]: [f32; 3]| host(a.into(), b.into()) as f32;
    assert_within(ulps[1], &format!("{name}f({arguments})"), &inputs(range.min(110.0)), narrowed);
}

macro_rules! functions {
    ($($name:ident($($operand:ident),+) within $ulps:expr, across $range:expr;)*) => {$(
        #[test]
        fn $name() {
            let host = |a: f64, b: f64| {
                let [$($operand,)+ ..] = [a, b];
                libm::$name($($operand),+)
            };
            check(stringify!($name), stringify!($($operand),+), $ulps, $range, host);
        }
    )*};
}

functions! {
    sin(a) within [1, 1], across 1e4;
    cos(a) within [1, 1], across 1e4;
    tan(a) within [1, 2], across 1e4;
    asin(a) within [1, 1], across 1.0;
    acos(a) within [1, 1], across 1.0;
    atan(a) within [1, 1], across 50.0;
    atan2(a, b) within [1, 2], across 50.0;
    sinh(a) within [2, 1], across 720.0;
    cosh(a) within [2, 1], across 720.0;
    tanh(a) within [2, 1], across 20.0;
    asinh(a) within [2, 1], across 1e3;
    atanh(a) within [2, 1], across 1.0;
    exp(a) within [1, 1], across 750.0;
    exp2(a) within [1, 1], across 1080.0;
    expm1(a) within [1, 1], across 50.0;
    log(a) within [1, 1], across 1e3;
    log2(a) within [1, 1], across 1e3;
    log10(a) within [1, 1], across 1e3;
    log1p(a) within [1, 1], across 1e3;
    pow(a, b) within [3, 1], across 150.0;
    cbrt(a) within [1, 1], across 1e3;
    hypot(a, b) within [1, 1], across 1e3;
    erf(a) within [1, 1], across 6.0;
    erfc(a) within [4, 1], across 28.0;
    tgamma(a) within [10, 1], across 175.0;
    sqrt(a) within [0, 0], across 1e3;
    fmod(a, b) within [0, 0], across 1e3;
    remainder(a, b) within [0, 0], across 1e3;
    floor(a) within [0, 0], across 1e3;
    ceil(a) within [0, 0], across 1e3;
    trunc(a) within [0, 0], across 1e3;
    round(a) within [0, 0], across 1e3;
    rint(a) within [0, 0], across 1e3;
    fabs(a) within [0, 0], across 1e3;
    copysign(a, b) within [0, 0], across 1e3;
    fdim(a, b) within [0, 0], across 1e3;
}

#[test]
fn acosh() {
    check("acosh", "a", [2, 1], 1e3, |a, _| if a < 1.0 { f64::NAN } else { libm::acosh(a) });
}

/// Beside its zeros at negative arguments, no library keeps `lgamma`'s relative error small.
#[test]
fn lgamma() {
    let mut inputs = inputs::<f64>(500.0);
    inputs.retain(|&[a, ..]| !(-18.0..-2.0).contains(&a));
    assert_within(4, "lgamma(a)", &inputs, |[a, ..]| libm::lgamma(a));
}

#[test]
fn square_roots_beside_ties_round_correctly() {
    let mut doubles = floats::<f64>(5000);
    doubles.extend(doubles.clone().iter().map(|&[a, b, c]| [a * a.next_up(), b, c]));
    assert_within(0, "sqrt(a)", &doubles, |[a, ..]| a.sqrt());
    assert_within(0, "sqrtf(a)", &floats::<f32>(5000), |[a, ..]| a.sqrt());
}

#[test]
fn fma_rounds_once() {
    let mut doubles = floats::<f64>(4000);
    doubles.extend(doubles.clone().iter().map(|&[a, b, _]| [a, b, -a * b]));
    assert_within(0, "fma(a, b, c)", &doubles, |[a, b, c]| a.mul_add(b, c));
    assert_within(0, "fmaf(a, b, c)", &floats::<f32>(2000), |[a, b, c]| a.mul_add(b, c));
}

#[test]
fn numbers_come_apart_and_go_together_exactly() {
    let (doubles, singles) = (inputs::<f64>(2200.0), inputs::<f32>(300.0));
    let twos = |b: f64| if b.abs() < 3000.0 { b as i32 } else { 0 };
    assert_within(0, "ldexp(a, fabs(b) < 3000 ? b : 0)", &doubles, |[a, b, _]| {
        libm::ldexp(a, twos(b))
    });
    let scale = |[a, b, _]: [f32; 3]| libm::ldexpf(a, twos(b.into()));
    assert_within(0, "ldexpf(a, fabs(b) < 3000 ? b : 0)", &singles, scale);
    assert_within(0, "frexp(a, &(int){0})", &doubles, |[a, ..]| libm::frexp(a).0);
    assert_within(0, "modf(a, &b)", &doubles, |[a, ..]| libm::modf(a).0);
    assert_within(0, "nextafter(a, b)", &doubles, |[a, b, _]| libm::nextafter(a, b));
    assert_within(0, "nextafterf(a, b)", &singles, |[a, b, _]| libm::nextafterf(a, b));
    let quotient = |[a, b, _]: [f64; 3]| f64::from(libm::remquo(a, b).1 % 8);
    assert_within(0, "({ int q; remquo(a, b, &q); q % 8; })", &doubles, quotient);
}

/// The double that lies nearest to a multiple of pi/2 needs all of the reduction's digits.
#[test]
fn huge_angles_are_reduced_exactly() {
    let hardest = libm::ldexp(6_381_956_970_095_103.0, 797);
    let multiples = (1..200).map(|k| f64::from(k) * std::f64::consts::FRAC_PI_2);
    let angles: Vec<_> = multiples.chain([hardest, 1e22, f64::MAX]).map(|a| [a; 3]).collect();
    assert_within(1, "cos(a)", &angles, |[a, ..]| libm::cos(a));
    assert_within(1, "sin(a)", &angles, |[a, ..]| libm::sin(a));
    let angles: Vec<_> = angles.iter().map(|triple| triple.map(|a| a as f32)).collect();
    assert_within(1, "cosf(a)", &angles, |[a, ..]| libm::cos(a.into()) as f32);
}
