/* The float functions that are their double namesakes, rounded once more. */
#include "internal.h"

static float narrow(double x)
{
    return is_finite(x) ? float_from(__pack_real_checked(__from_double(x), FLOAT_FORMAT)) : (float)x;
}

#define ONE_ARGUMENT(name) float name##f(float x) { return narrow(name(x)); }
#define TWO_ARGUMENTS(name) float name##f(float x, float y) { return narrow(name(x, y)); }

ONE_ARGUMENT(asin) ONE_ARGUMENT(acos)
ONE_ARGUMENT(sinh) ONE_ARGUMENT(cosh) ONE_ARGUMENT(tanh)
ONE_ARGUMENT(asinh) ONE_ARGUMENT(acosh) ONE_ARGUMENT(atanh)
ONE_ARGUMENT(exp2) ONE_ARGUMENT(expm1) ONE_ARGUMENT(cbrt)
ONE_ARGUMENT(log2) ONE_ARGUMENT(log10) ONE_ARGUMENT(log1p)
ONE_ARGUMENT(erf) ONE_ARGUMENT(erfc) ONE_ARGUMENT(lgamma) ONE_ARGUMENT(tgamma)
TWO_ARGUMENTS(pow) TWO_ARGUMENTS(hypot) TWO_ARGUMENTS(remainder)

float remquof(float x, float y, int *quotient)
{
    return remquo(x, y, quotient);
}
