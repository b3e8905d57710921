#define TYPE double
#define BITS uint64_t
#define NAME(function) function
#define FORMAT(constant) DOUBLE_##constant

#include "exact_template.h"

int __isunordered(double x, double y) { return is_nan(x) || is_nan(y); }
int __islessgreater(double x, double y) { return x < y || x > y; }
