/* Wide characters, which hold Unicode code points. Streams and multibyte strings hold UTF-8. */
#ifndef _WCHAR_H
#define _WCHAR_H

#include <bits/mbstate.h>
#include <bits/size.h>

typedef __WCHAR_TYPE__ wchar_t;
typedef long wint_t;
typedef struct __stream FILE;
struct tm;

#define WEOF (-1L)
#define WCHAR_MIN (-__WCHAR_MAX__ - 1)
#define WCHAR_MAX __WCHAR_MAX__

int wprintf(const wchar_t *, ...), vwprintf(const wchar_t *, __builtin_va_list);
int fwprintf(FILE *, const wchar_t *, ...), vfwprintf(FILE *, const wchar_t *, __builtin_va_list);
int swprintf(wchar_t *, size_t, const wchar_t *, ...);
int vswprintf(wchar_t *, size_t, const wchar_t *, __builtin_va_list);
int wscanf(const wchar_t *, ...), vwscanf(const wchar_t *, __builtin_va_list);
int fwscanf(FILE *, const wchar_t *, ...), vfwscanf(FILE *, const wchar_t *, __builtin_va_list);
int swscanf(const wchar_t *, const wchar_t *, ...);
int vswscanf(const wchar_t *, const wchar_t *, __builtin_va_list);

wint_t getwchar(void), getwc(FILE *), fgetwc(FILE *), ungetwc(wint_t, FILE *);
wint_t putwchar(wchar_t), putwc(wchar_t, FILE *), fputwc(wchar_t, FILE *);
wchar_t *fgetws(wchar_t *, int size, FILE *);
int fputws(const wchar_t *, FILE *), fwide(FILE *, int);

float wcstof(const wchar_t *, wchar_t **);
double wcstod(const wchar_t *, wchar_t **);
long double wcstold(const wchar_t *, wchar_t **);
long wcstol(const wchar_t *, wchar_t **, int base);
long long wcstoll(const wchar_t *, wchar_t **, int base);
unsigned long wcstoul(const wchar_t *, wchar_t **, int base);
unsigned long long wcstoull(const wchar_t *, wchar_t **, int base);

wchar_t *wmemcpy(wchar_t *, const wchar_t *, size_t), *wmemmove(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemset(wchar_t *, wchar_t, size_t), *wmemchr(const wchar_t *, wchar_t, size_t);
int wmemcmp(const wchar_t *, const wchar_t *, size_t);
size_t wcslen(const wchar_t *);
wchar_t *wcscpy(wchar_t *, const wchar_t *), *wcsncpy(wchar_t *, const wchar_t *, size_t);
wchar_t *wcscat(wchar_t *, const wchar_t *), *wcsncat(wchar_t *, const wchar_t *, size_t);
int wcscmp(const wchar_t *, const wchar_t *), wcsncmp(const wchar_t *, const wchar_t *, size_t);
int wcscoll(const wchar_t *, const wchar_t *);
size_t wcsxfrm(wchar_t *, const wchar_t *, size_t);
wchar_t *wcschr(const wchar_t *, wchar_t), *wcsrchr(const wchar_t *, wchar_t);
wchar_t *wcsstr(const wchar_t *, const wchar_t *), *wcspbrk(const wchar_t *, const wchar_t *);
size_t wcsspn(const wchar_t *, const wchar_t *), wcscspn(const wchar_t *, const wchar_t *);
wchar_t *wcstok(wchar_t *, const wchar_t *, wchar_t **);
size_t wcsftime(wchar_t *, size_t, const wchar_t *format, const struct tm *);

wint_t btowc(int);
int wctob(wint_t), mbsinit(const mbstate_t *);
size_t mbrlen(const char *, size_t, mbstate_t *);
size_t mbrtowc(wchar_t *, const char *, size_t, mbstate_t *), wcrtomb(char *, wchar_t, mbstate_t *);
size_t mbsrtowcs(wchar_t *, const char **, size_t, mbstate_t *);
size_t wcsrtombs(char *, const wchar_t **, size_t, mbstate_t *);

#endif
