/* What the mathematical functions share.
 *
 * Each function deals with its special arguments, works on `real` numbers, and rounds once. Power
 * series are summed in fixed point, which is several times as quick as floating point here. */
#ifndef MATH_INTERNAL_H
#define MATH_INTERNAL_H

#include <math.h>

#include "../helpers/arithmetic.h"
#include "../number/real.h"

/* A number from 0 up to 1, in units of 2^-64. */
typedef uint64_t fraction;

#define ONE ((real){REAL_TOP_BIT, 0, false})
#define TWO ((real){REAL_TOP_BIT, 1, false})
#define PI ((real){0xC90FDAA22168C235ULL, 1, false})
#define LN_2 ((real){0xB17217F7D1CF79ACULL, -1, false})
#define LOG2_E ((real){0xB8AA3B295C17F0BCULL, 0, false})

/* Tests on the bits, which cost far less than floating comparisons. */
static inline uint64_t magnitude_bits(double x) { return double_bits(x) & ~DOUBLE_SIGN; }
static inline int exponent_of(double x) { return double_exponent(double_bits(x)); }
static inline bool is_negative(double x) { return double_bits(x) >> 63; }
static inline bool is_zero(double x) { return magnitude_bits(x) == 0; }
static inline bool is_finite(double x) { return exponent_of(x) <= DOUBLE_BIAS; }
static inline bool is_infinite(double x) { return magnitude_bits(x) == DOUBLE_INFINITY; }
static inline bool is_nan(double x) { return magnitude_bits(x) > DOUBLE_INFINITY; }
static inline bool is_beyond_one(double x) { return magnitude_bits(x) > double_bits(1) && !is_nan(x); }
static inline bool is_unit(double x) { return magnitude_bits(x) == double_bits(1); }

/* Set errno, and return NaN or an infinity. */
double __domain_error(void), __pole_error(bool negative);

real __from_double(double), __from_long(long);
double __to_double(real); /* sets errno on overflow and underflow */

#define add(a, b) __add_real(a, b)
#define subtract(a, b) __add_real(a, negate(b))
#define multiply(a, b) __multiply_real(a, b)
#define divide(a, b) __divide_real(a, b)

static inline real with_sign(real x, bool negative) { return (real){x.digits, x.exponent, negative}; }
static inline real negate(real x) { return with_sign(x, !x.negative); }
static inline real scale(real x, int twos) { return (real){x.digits, x.exponent + twos, x.negative}; }

/* The low 64 bits of x * 2^places, in two's complement. */
uint64_t __to_fixed(real x, int places);

fraction __multiply_fractions(fraction, fraction);

/* x (c[0] + x (c[step] + x (c[2 step] + ...))) for `count` terms, or the same with each + a -. */
fraction __series(fraction x, const fraction *c, int step, int count, bool alternating);

/* x (1 + change), or x (1 - change). */
real __adjust(real x, fraction change, bool down);

/* x + x^3/3 + x^5/5 + ..., which is atanh(x), or with alternating signs atan(x). |x| < 0.18. */
real __odd_series(real x, bool alternating);

/* 1/2!, 1/3!, 1/4!... and 1/3, 1/5, 1/7... */
extern const fraction __inverse_factorials[], __inverse_odds[];

/* atan(k/8) for k from 0 to 8. */
extern const fraction __eighth_arctangents[];

/* 32 binary places of 1/(2 pi), after skipping `skipped` of them, which may be as low as -64. */
uint32_t __turn_bits(int skipped);

/* The square root of a number whose top two bits are not both clear, rounded down. */
uint32_t __integer_root(uint64_t n);

real __sqrt_real(real), __exp_real(real), __expm1_real(real), __log_real(real), __log1p_real(real);
real __sin_pi_real(real); /* sin(pi x) */

/* Splits x into 2^twos and a number near 1, and returns the natural logarithm of the latter. */
real __log_split(real x, int *twos);

/* 2^(a + b). Keeping the terms apart keeps the digits that their sum would lose. */
real __exp2_of_sum(real a, real b);

#endif
