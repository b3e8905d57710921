/* Portable programs often have a getline, random or strlcpy of their own, so the library's are
 * declared only for a program that asks, with any of the usual macros. */
#if defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE || \
    defined _GNU_SOURCE
#define __UNIX_NAMES 1
#endif
