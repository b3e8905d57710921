/* Each function of the printf and scanf families only hands its arguments to its v- twin. */
#ifndef VARIADIC_H
#define VARIADIC_H

#include <stdarg.h>

/* Defines a function that returns `call`, in which `arguments` stands for all that follow `format`. */
#define VARIADIC(declarator, call)   \
    int declarator                   \
    {                                \
        va_list arguments;           \
        va_start(arguments, format); \
        int result = call;           \
        va_end(arguments);           \
        return result;               \
    }

#endif
