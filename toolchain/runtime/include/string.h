/* Blocks of memory and strings. */
#ifndef _STRING_H
#define _STRING_H

#include <bits/features.h>
#include <bits/size.h>

void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *memccpy(void *, const void *, int, size_t), *mempcpy(void *, const void *, size_t);
void *memset(void *, int, size_t), *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);

size_t strlen(const char *), strnlen(const char *, size_t);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
char *stpcpy(char *, const char *);
char *strdup(const char *), *strndup(const char *, size_t);

int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t);

char *strchr(const char *, int), *strrchr(const char *, int);
char *strstr(const char *, const char *), *strpbrk(const char *, const char *);
size_t strspn(const char *, const char *), strcspn(const char *, const char *);
char *strtok(char *, const char *), *strtok_r(char *, const char *, char **);

char *strerror(int);

#ifdef __UNIX_NAMES
size_t strlcpy(char *, const char *, size_t), strlcat(char *, const char *, size_t);
char *strsep(char **, const char *), *strcasestr(const char *, const char *);
void *memmem(const void *, size_t, const void *wanted, size_t);
#endif

#endif
