/* Mathematics, in software. float is several times as quick as double. */
#ifndef _MATH_H
#define _MATH_H

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()
#define HUGE_VALL ((long double)__builtin_inf())
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-32767 - 1)
#define FP_ILOGBNAN 32767
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling MATH_ERRNO

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

int __fpclassifyf(float), __fpclassify(double), __signbitf(float), __signbit(double);
#define fpclassify(x) _Generic((x), float: __fpclassifyf, default: __fpclassify)(x)
#define signbit(x) _Generic((x), float: __signbitf, default: __signbit)(x)
#define isnan(x) (fpclassify(x) == FP_NAN)
#define isinf(x) (fpclassify(x) == FP_INFINITE)
#define isfinite(x) (fpclassify(x) > FP_INFINITE)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)

/* Comparisons raise no exception here, so the quiet ones are the plain ones. */
int __isunordered(double, double), __islessgreater(double, double);
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define islessgreater(x, y) __islessgreater(x, y)
#define isunordered(x, y) __isunordered(x, y)

double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double);
double sinh(double), cosh(double), tanh(double), asinh(double), acosh(double), atanh(double);
double exp(double), exp2(double), expm1(double), log(double), log2(double), log10(double);
double log1p(double), logb(double), sqrt(double), cbrt(double), fabs(double), erf(double);
double erfc(double), lgamma(double), tgamma(double), ceil(double), floor(double), trunc(double);
double round(double), rint(double), nearbyint(double), atan2(double, double), pow(double, double);
double hypot(double, double), fmod(double, double), remainder(double, double);
double copysign(double, double), nextafter(double, double), fdim(double, double);
double fmax(double, double), fmin(double, double), frexp(double, int *), ldexp(double, int);
double scalbn(double, int), scalbln(double, long), modf(double, double *);
double remquo(double, double, int *), nexttoward(double, long double), fma(double, double, double);
double nan(const char *);
int ilogb(double);
long lrint(double), lround(double);
long long llrint(double), llround(double);

float sinf(float), cosf(float), tanf(float), asinf(float), acosf(float), atanf(float);
float sinhf(float), coshf(float), tanhf(float), asinhf(float), acoshf(float), atanhf(float);
float expf(float), exp2f(float), expm1f(float), logf(float), log2f(float), log10f(float);
float log1pf(float), logbf(float), sqrtf(float), cbrtf(float), fabsf(float), erff(float);
float erfcf(float), lgammaf(float), tgammaf(float), ceilf(float), floorf(float), truncf(float);
float roundf(float), rintf(float), nearbyintf(float), atan2f(float, float), powf(float, float);
float hypotf(float, float), fmodf(float, float), remainderf(float, float), copysignf(float, float);
float nextafterf(float, float), fdimf(float, float), fmaxf(float, float), fminf(float, float);
float frexpf(float, int *), ldexpf(float, int), scalbnf(float, int), scalblnf(float, long);
float modff(float, float *), remquof(float, float, int *), nexttowardf(float, long double);
float fmaf(float, float, float), nanf(const char *);
int ilogbf(float);
long lrintf(float), lroundf(float);
long long llrintf(float), llroundf(float);

long double sinl(long double), cosl(long double), tanl(long double), asinl(long double);
long double acosl(long double), atanl(long double), sinhl(long double), coshl(long double);
long double tanhl(long double), asinhl(long double), acoshl(long double), atanhl(long double);
long double expl(long double), exp2l(long double), expm1l(long double), logl(long double);
long double log2l(long double), log10l(long double), log1pl(long double), logbl(long double);
long double sqrtl(long double), cbrtl(long double), fabsl(long double), erfl(long double);
long double erfcl(long double), lgammal(long double), tgammal(long double), ceill(long double);
long double floorl(long double), truncl(long double), roundl(long double), rintl(long double);
long double nearbyintl(long double), atan2l(long double, long double);
long double powl(long double, long double), hypotl(long double, long double);
long double fmodl(long double, long double), remainderl(long double, long double);
long double copysignl(long double, long double), nextafterl(long double, long double);
long double fdiml(long double, long double), fmaxl(long double, long double);
long double fminl(long double, long double), frexpl(long double, int *), ldexpl(long double, int);
long double scalbnl(long double, int), scalblnl(long double, long);
long double modfl(long double, long double *), remquol(long double, long double, int *);
long double nexttowardl(long double, long double), fmal(long double, long double, long double);
long double nanl(const char *);
int ilogbl(long double);
long lrintl(long double), lroundl(long double);
long long llrintl(long double), llroundl(long double);

#endif
