/* long double has the format of double, so each of its functions is the other's. */
#include <math.h>

#define RETURNING(type, name) type name##l(long double x) { return name(x); }
#define WITH(type, name) long double name##l(long double x, type y) { return name(x, y); }
#define UNARY(name) RETURNING(long double, name)
#define BINARY(name) WITH(long double, name)

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh)
UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log)
UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb) UNARY(sqrt) UNARY(cbrt) UNARY(fabs) UNARY(erf)
UNARY(erfc) UNARY(lgamma) UNARY(tgamma) UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(round)
UNARY(rint) UNARY(nearbyint)
BINARY(atan2) BINARY(pow) BINARY(hypot) BINARY(fmod) BINARY(remainder) BINARY(copysign)
BINARY(nextafter) BINARY(nexttoward) BINARY(fdim) BINARY(fmax) BINARY(fmin)
WITH(int *, frexp) WITH(int, ldexp) WITH(int, scalbn) WITH(long, scalbln)
RETURNING(int, ilogb) RETURNING(long, lrint) RETURNING(long, lround)
RETURNING(long long, llrint) RETURNING(long long, llround)

long double nanl(const char *detail) { return nan(detail); }
long double fmal(long double x, long double y, long double z) { return fma(x, y, z); }
long double remquol(long double x, long double y, int *quotient) { return remquo(x, y, quotient); }

long double modfl(long double x, long double *whole)
{
    double part, rest = modf(x, &part);
    *whole = part;
    return rest;
}
