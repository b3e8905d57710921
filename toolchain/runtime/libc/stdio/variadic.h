/* Each function of the printf and scanf families only hands its arguments to its v- twin. */
#ifndef VARIADIC_H
#define VARIADIC_H

#include <stdarg.h>

/* Returns the result of `call`, in which `arguments` stands for all that follow `format`. */
#define RETURN_WITH_ARGUMENTS(call)  \
    do {                             \
        va_list arguments;           \
        va_start(arguments, format); \
        int result = call;           \
        va_end(arguments);           \
        return result;               \
    } while (0)

#endif
