/* Strings, narrow and wide, to floating point. */
#include <stdlib.h>
#include <wchar.h>

#include "../number/reader.h"

#define TO_FLOAT(narrow, wide, type, from_bits, format)                                  \
    STRING_TO_NUMBER(narrow(const char *text, char **end), __read_string, type,          \
                     from_bits(__read_float(&reader, format)))                           \
    STRING_TO_NUMBER(wide(const wchar_t *text, wchar_t **end), __read_wide_string, type, \
                     from_bits(__read_float(&reader, format)))

TO_FLOAT(strtof, wcstof, float, float_from, FLOAT_FORMAT)
TO_FLOAT(strtod, wcstod, double, double_from, DOUBLE_FORMAT)
TO_FLOAT(strtold, wcstold, long double, double_from, DOUBLE_FORMAT)

double atof(const char *text)
{
    return strtod(text, NULL);
}
