/* The rare cases of float and double arithmetic: NaN, infinity, subnormals, and results near the
 * ends of the range. float.sda and double.sda handle the rest, and jump here for these. */
#include "../number/real.h"

static uint64_t magnitude(uint64_t bits, enum format format)
{
    return bits & ~sign_bit_of(format);
}

static bool is_nan(uint64_t bits, enum format format)
{
    return magnitude(bits, format) > infinity_of(format);
}

static bool is_infinite(uint64_t bits, enum format format)
{
    return magnitude(bits, format) == infinity_of(format);
}

static uint64_t add(uint64_t a, uint64_t b, enum format format)
{
    if (is_nan(a, format) || is_nan(b, format))
        return nan_of(format);
    if (is_infinite(a, format))
        return (a ^ b) == sign_bit_of(format) ? nan_of(format) : a;
    if (is_infinite(b, format))
        return b;
    return __pack_real(__add_real(__unpack_real(a, format), __unpack_real(b, format)), format);
}

static uint64_t multiply(uint64_t a, uint64_t b, enum format format)
{
    if (is_nan(a, format) || is_nan(b, format))
        return nan_of(format);
    if (is_infinite(a, format) || is_infinite(b, format)) {
        if (magnitude(a, format) == 0 || magnitude(b, format) == 0)
            return nan_of(format);
        return ((a ^ b) & sign_bit_of(format)) | infinity_of(format);
    }
    return __pack_real(__multiply_real(__unpack_real(a, format), __unpack_real(b, format)), format);
}

static uint64_t divide(uint64_t a, uint64_t b, enum format format)
{
    uint64_t sign = (a ^ b) & sign_bit_of(format);
    if (is_nan(a, format) || is_nan(b, format))
        return nan_of(format);
    if (is_infinite(a, format) || magnitude(b, format) == 0)
        return (a ^ b) == sign ? nan_of(format) : sign | infinity_of(format);
    if (is_infinite(b, format) || magnitude(a, format) == 0)
        return sign;
    return __pack_real(__divide_real(__unpack_real(a, format), __unpack_real(b, format)), format);
}

uint32_t __add_float_edge(uint32_t a, uint32_t b) { return add(a, b, FLOAT_FORMAT); }
uint32_t __multiply_float_edge(uint32_t a, uint32_t b) { return multiply(a, b, FLOAT_FORMAT); }
uint32_t __divide_float_edge(uint32_t a, uint32_t b) { return divide(a, b, FLOAT_FORMAT); }

uint64_t __add_double_edge(uint64_t a, uint64_t b) { return add(a, b, DOUBLE_FORMAT); }
uint64_t __multiply_double_edge(uint64_t a, uint64_t b) { return multiply(a, b, DOUBLE_FORMAT); }
uint64_t __divide_double_edge(uint64_t a, uint64_t b) { return divide(a, b, DOUBLE_FORMAT); }
