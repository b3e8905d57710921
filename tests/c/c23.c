#include "check.h"
#include <stdckdint.h>

constexpr int side = 3 * 4;
constexpr struct { int x, y; } origin = { 1, 2 };
enum byte : unsigned char { LOW, HIGH = 255 };
enum wide { NEGATIVE = -1, LARGE = 100000 };
enum plain { ONLY };

static_assert(sizeof(enum byte) == 1 && IS(unsigned char, HIGH) && sizeof(enum wide) == 4 && IS(int, ONLY));
static_assert(origin.y == 2 && IS(bool, true) && sizeof nullptr == 4);
static_assert(_Generic(const int, int: 0, const int: 1) && IS(char *, "text") && !IS(char, 'a'));

[[nodiscard, gnu::noinline]] static int second(int, [[maybe_unused]] int value) { return value; }

/* Older programs may take these names for themselves. */
static int own_booleans(void)
{
    typedef enum { false, true, maybe } bool;
    return (bool)maybe + sizeof(bool);
}

int main(void)
{
    char grid[side] = { 1 };
    const long fixed = 5;
    typeof_unqual(fixed) changing = fixed;
    auto inferred = grid;
    changing++;
    assert(sizeof grid == 12 && changing == 6 && IS(char *, inferred) && inferred != nullptr);
    assert(second(1, 2) == 2 && own_booleans() == 4 && !(void *)nullptr);
    assert(ckd_mul(&changing, OPAQUE(65536), 65536) && !ckd_sub(&changing, 2, OPAQUE(3u)) && changing == -1);
    switch (OPAQUE(12)) { case side: return 0; }
    return 1;
}
