/* Exact results, errors and the type-generic macros. */
#include <assert.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <tgmath.h>

#define GIVES(error, test) (errno = 0, assert(test), assert(errno == error))

static void exact_results(void)
{
    double power = 1, factorial = 1;
    for (int n = 1; n <= 22; n++) {
        power *= 10;
        factorial *= n;
        assert(pow(10, n) == power && pow(10, -n) == 1 / power && log10(power) == n);
        assert(tgamma(n + 1) == factorial && cbrt(n * n * n) == n && hypot(3 * n, 4 * n) == 5 * n);
    }
    for (int n = -1074; n < 1024; n += 9)
        assert(pow(2, n) == ldexp(1, n) && exp2(n) == ldexp(1, n) && log2(exp2(n)) == n && ilogb(exp2(n)) == n);
    assert(pow(-2, 63) == -0x1p63 && pow(81, 0.25) == 3 && exp(0) == 1 && log(1) == 0 && cos(0) == 1);
    assert(exp(0.0F) == 1 && log(1.0F) == 0 && cos(0.0F) == 1 && sin((float)M_PI_2) == 1);
    assert(4 * atan(1) == M_PI && acos(-1) == M_PI && exp(1) == M_E && atan2(0.0F, -1.0F) == (float)M_PI);
    assert(lround(-2.5) == -3 && lrint(2.5F) == 2 && llrint(0x1p62) == 1LL << 62);
    assert(fmax(1, NAN) == 1 && fmin(NAN, 2) == 2 && signbit(fmin(0.0, -0.0)) && fmin(1, 2) == 1);
}

static void errors(void)
{
    GIVES(EDOM, isnan(sqrt(-1)) && isnan(log(-1.0F)) && isnan(asin(2)) && isnan(fmod(1, 0)));
    GIVES(EDOM, isnan(sin(INFINITY)));
    GIVES(ERANGE, log(0) == -HUGE_VAL);
    GIVES(ERANGE, exp(1000) == HUGE_VAL);
    GIVES(ERANGE, pow(10.0F, 39.0F) == HUGE_VALF);
    GIVES(ERANGE, strtod("1e-400", NULL) == 0);
    GIVES(ERANGE, strtol("-2147483649", NULL, 10) == LONG_MIN);
    GIVES(ERANGE, strtoul("4294967296", NULL, 10) == ULONG_MAX);
    GIVES(0, strtol("-2147483648", NULL, 10) == LONG_MIN && strtoul("-1", NULL, 10) == ULONG_MAX);
    GIVES(0, ldexp(1, -1074) == DBL_TRUE_MIN && sin(0) == 0 && strtod("0", NULL) == 0);
}

int main(void)
{
    exact_results();
    errors();
    assert(sizeof sqrt(1.0F) == 4 && sizeof sqrt(1) == 8 && sizeof pow(1.0F, 2) == 8 && sqrt(4.0L) == 2);
    assert(fpclassify(FLT_TRUE_MIN) == FP_SUBNORMAL && isnormal((double)FLT_TRUE_MIN) && isunordered(1, NAN));
    assert(atoi(" -12x") == -12 && atol("+70000") == 70000 && atoll("5000000000") == 5000000000 && atof(".5") == 0.5);
    assert(div(-7, 2).quot == -3 && ldiv(-7, 2).rem == -1 && imaxdiv(7, -2).rem == 1 && llabs(-3) == 3);
    assert(fegetround() == FE_TONEAREST && fesetround(FE_TONEAREST) == 0 && fesetround(1) != 0);
}
