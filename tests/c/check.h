#pragma once

#include <assert.h>

#define IS(type, value) _Generic((value), type: 1, default: 0)

/* Hides a value from the optimiser, so that the code runs rather than being folded. */
#define OPAQUE(value) ({ volatile __typeof__(value) hidden = (value); hidden; })
