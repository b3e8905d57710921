#include "check.h"

static int classify(long value)
{
    switch (value) {
    case -1: return 1;
    case 'a' ... 'z': return 2;
    default: value = 3; [[fallthrough]];
    case 4: return value;
    case 1000 ... 100000: return 5;
    }
}

static int unrolled(int count)
{
    int done = 0;
    switch (count % 3)
    case 0: do { done++;
    case 2:      done++;
    case 1:      done++; } while ((count -= 3) > 0);
    return done;
}

static int interpret(const char *program)
{
    static void *const operations[] = { &&stop, &&increment, &&twice };
    static const int offsets[] = { &&twice - &&stop };
    int value = 0;
    goto *operations[*program++];
increment: value++; goto *operations[*program++];
twice: value *= 2; goto *operations[*program++];
stop:
    if (value < 10) { program--; goto *(&&stop + offsets[0]); }
    return value;
}

static int total;
static int bump(void) { return total += 10; }

int main(void)
{
    assert(classify(-1) == 1 && classify('q') == 2 && classify(0) == 3 && classify(4) == 4 && classify(70000) == 5);
    assert(unrolled(7) == 7 && unrolled(9) == 9 && interpret("\1\1\2\1") == 10);

    int sum = 0;
    for (int i = 0; i < 10; i++) {
        switch (i) { case 2: continue; case 3: break; }
        if (i == 5)
            break;
        sum += i;
    }
    assert(sum == 8);

    assert((OPAQUE(0) && bump()) == 0 && (OPAQUE(2) || bump()) == 1 && total == 0);
    total += bump();
    assert(total == 20 && (bump() ?: 1) == 30);

    goto inside;
    if (0) { inside: sum = 1; }
    assert(sum == 1);
    { last: }
}
