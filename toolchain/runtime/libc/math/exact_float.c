#define TYPE float
#define BITS uint32_t
#define NAME(function) function##f
#define FORMAT(constant) FLOAT_##constant

#include "exact_template.h"
