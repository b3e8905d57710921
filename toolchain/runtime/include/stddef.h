/* Common types and macros. */
#ifndef _STDDEF_H
#define _STDDEF_H

#include <bits/size.h>

typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __WCHAR_TYPE__ wchar_t;
typedef long double max_align_t;
#if defined __SD8516__ || __STDC_VERSION__ > 201710L
typedef __typeof__(nullptr) nullptr_t;
#endif

#define offsetof(type, member) __builtin_offsetof(type, member)
#if __STDC_VERSION__ > 201710L
#define unreachable() __builtin_unreachable()
#endif

#endif
