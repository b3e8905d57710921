/* One test decides three branches, and an address is computed between them from a value that is loaded
 * between them too. Each copy that jump threading makes must use its own load. */
#include "check.h"

static volatile unsigned char mode;
static const unsigned char *volatile page;

static unsigned char packing(void) { unsigned char now = mode; return now == 3 || now == 8 ? 8 : 0; }
static unsigned stride(unsigned char packed, unsigned width) { return packed & 8 ? (width + 1) / 2 : width; }

static unsigned char pixel(const unsigned char *row, unsigned char packed, unsigned x)
{
    if (packed & 8)
        return row[x / 2] >> x % 2 * 4 & 15;
    return row[x];
}

__attribute__((noinline)) static int read(unsigned x, unsigned y, unsigned width)
{
    unsigned char packed = packing();
    const unsigned char *first = page;
    return pixel(first + (unsigned long)y * stride(packed, width), packed, x);
}

int main(void)
{
    page = (const unsigned char[]){ 0x10, 0x32, 0x54, 0x76, 0x98, 0xBA };
    assert(read(OPAQUE(1), OPAQUE(1), OPAQUE(4)) == 0xBA);
    mode = 3;
    assert(read(OPAQUE(1), OPAQUE(1), OPAQUE(4)) == 5);
}
