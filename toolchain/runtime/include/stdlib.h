/* General utilities: memory, numbers from text, sorting and ending the program. */
#ifndef _STDLIB_H
#define _STDLIB_H

#include <bits/features.h>
#include <bits/size.h>

typedef __WCHAR_TYPE__ wchar_t;
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 32767
#define MB_CUR_MAX ((size_t)4)

void *malloc(size_t), *calloc(size_t count, size_t size), *realloc(void *, size_t);
void *aligned_alloc(size_t alignment, size_t size);
void free(void *);

_Noreturn void exit(int), quick_exit(int), _Exit(int), abort(void);
int atexit(void (*)(void)), at_quick_exit(void (*)(void));
char *getenv(const char *);
int system(const char *);

int atoi(const char *);
long atol(const char *), strtol(const char *, char **, int base);
long long atoll(const char *), strtoll(const char *, char **, int base);
unsigned long strtoul(const char *, char **, int base);
unsigned long long strtoull(const char *, char **, int base);
float strtof(const char *, char **);
double atof(const char *), strtod(const char *, char **);
long double strtold(const char *, char **);

int rand(void);
void srand(unsigned);

void qsort(void *, size_t count, size_t size, int (*)(const void *, const void *));
void *bsearch(const void *key, const void *, size_t count, size_t size,
              int (*)(const void *, const void *));

int abs(int);
long labs(long);
long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

int mblen(const char *, size_t), mbtowc(wchar_t *, const char *, size_t), wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t), wcstombs(char *, const wchar_t *, size_t);

#ifdef __UNIX_NAMES
void *reallocarray(void *, size_t count, size_t size);
long random(void); /* from 0 to 2^31 - 1 */
void srandom(unsigned);
#endif

#endif
