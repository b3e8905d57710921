/* The inverse trigonometric functions. Each is the direction of some point (x, y). */
#include "internal.h"

const fraction __eighth_arctangents[] = {
    0x0000000000000000, 0x1FD5BA9AAC2F6DC6, 0x3EB6EBF25901BAC5, 0x5BD86507937BC23A, 0x76B19C1586ED3DA3,
    0x8F005D5EF7F59F9B, 0xA4BC7D1934F70924, 0xB8053E2BC2319E74, 0xC90FDAA22168C235,
};

/* atan(y / x) for 0 <= y <= x. Turning the point back by the nearest atan(k/8) leaves a small angle. */
static real first_octant(real y, real x)
{
    if (y.digits == 0)
        return y;
    uint32_t sixteenths = (uint32_t)__to_fixed(y, 20 - x.exponent) / (uint32_t)(x.digits >> 47);
    unsigned k = (sixteenths + 1) / 2;
    if (k == 0)
        return __odd_series(divide(y, x), true);
    real slope = __make_real(k, 60, false);
    real tangent = divide(subtract(y, multiply(slope, x)), add(x, multiply(slope, y)));
    return add(__make_real(__eighth_arctangents[k], -1, false), __odd_series(tangent, true));
}

static double direction(real y, real x)
{
    real across = with_sign(x, false), up = with_sign(y, false), angle;
    if (is_smaller_in_magnitude(across, up))
        angle = subtract(scale(PI, -1), first_octant(across, up));
    else
        angle = first_octant(up, across);
    if (x.negative)
        angle = subtract(PI, angle);
    return __to_double(with_sign(angle, y.negative));
}

double atan2(double y, double x)
{
    if (is_nan(x) || is_nan(y))
        return x + y;
    if (is_infinite(x) || is_infinite(y)) { /* beside an infinity, any finite number is zero */
        x = copysign(is_infinite(x), x);
        y = copysign(is_infinite(y), y);
    }
    return direction(__from_double(y), __from_double(x));
}

double atan(double x)
{
    return atan2(x, 1);
}

/* sqrt(1 - x^2), from factors that are exact near 1. */
static real other_side(real x)
{
    return __sqrt_real(multiply(subtract(ONE, x), add(ONE, x)));
}

double asin(double x)
{
    if (is_nan(x) || is_beyond_one(x))
        return is_nan(x) ? x : __domain_error();
    real sine = __from_double(x);
    return direction(sine, other_side(sine));
}

double acos(double x)
{
    if (is_nan(x) || is_beyond_one(x))
        return is_nan(x) ? x : __domain_error();
    real cosine = __from_double(x);
    return direction(other_side(cosine), cosine);
}
