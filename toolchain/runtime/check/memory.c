/* Stands in for string/memory.sda, which the compiler cannot check. */
#include <string.h>

#include "shadow.h"

void *memmove(void *to, const void *from, size_t size)
{
    __check_copy(to, from, size);
    plain_copy(to, from, size);
    return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
    __check_copy(to, from, size);
    plain_copy(to, from, size);
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    __check_fill(to, size);
    plain_fill(to, byte, size);
    return to;
}

/* Both blocks must be there in full, but only the bytes that decide the result must be written. */
int memcmp(const void *left, const void *right, size_t size)
{
    __check_reach(left, size);
    __check_reach(right, size);
    const unsigned char *a = left, *b = right;
    size_t same = 0;
    while (same < size && a[same] == b[same])
        same++;
    __check_look(left, same + (same < size));
    __check_look(right, same + (same < size));
    return same == size ? 0 : a[same] < b[same] ? -1 : 1;
}
