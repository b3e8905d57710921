/* <strings.h>: older names for standard functions. */
#include <strings.h>

void bzero(void *block, size_t size) { memset(block, 0, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
char *index(const char *text, int wanted) { return strchr(text, wanted); }
char *rindex(const char *text, int wanted) { return strrchr(text, wanted); }
int ffs(int bits) { return bits ? __builtin_ctz(bits) + 1 : 0; }
