/* String functions that BSD programs expect. */
#ifndef _STRINGS_H
#define _STRINGS_H

#include <string.h>

void bzero(void *, size_t), bcopy(const void *from, void *to, size_t);
int bcmp(const void *, const void *, size_t);
char *index(const char *, int), *rindex(const char *, int);
int ffs(int);

#endif
