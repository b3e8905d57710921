/* Classes of ASCII characters. */
#ifndef _CTYPE_H
#define _CTYPE_H

int isalnum(int), isalpha(int), isblank(int), iscntrl(int), isdigit(int), isgraph(int);
int islower(int), isprint(int), ispunct(int), isspace(int), isupper(int), isxdigit(int);
int tolower(int), toupper(int);
int isascii(int), toascii(int);

#endif
