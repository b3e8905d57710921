/* Classes of ASCII characters. A comparison or two costs no more than a table, and is smaller. */
#include <ctype.h>

/* Below `first` the subtraction wraps to a large number, so one comparison tests both ends. */
#define BETWEEN(c, first, last) ((unsigned)(c) - (first) <= (unsigned)((last) - (first)))

/* The one bit in which a lower-case letter differs from its capital. */
#define LOWER_CASE 0x20

int isascii(int c) { return BETWEEN(c, 0, 0x7F); }
int isdigit(int c) { return BETWEEN(c, '0', '9'); }
int islower(int c) { return BETWEEN(c, 'a', 'z'); }
int isupper(int c) { return BETWEEN(c, 'A', 'Z'); }
int isalpha(int c) { return BETWEEN(c | LOWER_CASE, 'a', 'z'); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isxdigit(int c) { return isdigit(c) || BETWEEN(c | LOWER_CASE, 'a', 'f'); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int isspace(int c) { return c == ' ' || BETWEEN(c, '\t', '\r'); }
int iscntrl(int c) { return BETWEEN(c, 0, 0x1F) || c == 0x7F; }
int isprint(int c) { return BETWEEN(c, ' ', '~'); }
int isgraph(int c) { return BETWEEN(c, '!', '~'); }
int ispunct(int c) { return isgraph(c) && !isalnum(c); }

int toascii(int c) { return c & 0x7F; }
int tolower(int c) { return isupper(c) ? c + LOWER_CASE : c; }
int toupper(int c) { return islower(c) ? c - LOWER_CASE : c; }
