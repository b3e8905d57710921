#include "check.h"

#define FIRST_ODD(array) ({ __label__ found; int *p = (array); for (;; p++) if (*p & 1) goto found; found: *p; })

int original(void) { return 6; }
int second_name(void) __attribute__((alias("first_name")));
int first_name(void) __attribute__((alias("original")));

struct digit { int value; };
static int join(struct digit tens, struct digit ones) { return tens.value * 10 + ones.value; }

static int hidden_labels(void)
{
    int path = 0;
    {
        __label__ next;
        { __label__ next; goto next; return -1; next: path = 1; }
        goto next;
        return -2;
    next:
        path = path * 10 + 2;
    }
    goto next;
    return -3;
next:
    return path;
}

static long order;
static void note(int *digit) { order = order * 10 + *digit; }

static int scopes(int leave)
{
    int a __attribute__((cleanup(note))) = 1;
    for (;;) {
        int b __attribute__((cleanup(note))) = 2;
        if (leave)
            return order;
        break;
    }
    return ({ int c __attribute__((cleanup(note))) = 3; order; });
}

static int started;
__attribute__((constructor(200))) static void second(void) { started *= 3; }
__attribute__((constructor(101))) static void first(void) { started = 2; }

int real(void) { return 8; }
int other_name(void) __attribute__((alias("real")));
int labelled(void) __asm__("real");
extern int absent __attribute__((weak));
inline int only_inline(int n) { return n + 1; }
typedef int int32 __attribute__((mode(SI)));

static int nested(int depth)
{
    int calls = 0;
    char marks[depth];
    void mark(int at) { marks[at] = ++calls; }
    int descend(int at)
    {
        int last(void) { return marks[at - 1] + sizeof marks; }
        return at == depth ? last() : (mark(at), descend(at + 1));
    }
    return descend(0) * 10 + calls;
}

int main(void)
{
    long __attribute__((vector_size(8))) pair = { 1, 2 }, copy = pair;
    assert(copy[1] == 2 && sizeof copy == 8 && nested(3) == 63);
    assert(FIRST_ODD(((int[]){ 2, 4, 5 })) + FIRST_ODD((int[]){ 7 }) == 12);
    assert(hidden_labels() == 12);
    assert(scopes(1) == 0 && order == 21);
    order = 0;
    assert(scopes(0) == 2 && order == 231);
    assert(started == 6 && other_name() == 8 && labelled() == 8 && !&absent && OPAQUE(&only_inline)(1) == 2);
    assert(sizeof(int32) == 4 && sizeof(void) == 1 && __builtin_types_compatible_p(int32, const long));

    unsigned value = 0x1234, sum;
    asm("ROL %0, #8" : "+r"(value));
    asm("MOV %[out], %[in]\nADD %[out], %2" : [out] "=&r"(sum) : [in] "r"(value), "i"(2));
    assert(value == 0x3412 && sum == 0x3414);

    assert(second_name() == 6);

    struct digit shared;
    assert(join(({ shared.value = 1; shared; }), ({ shared.value = 2; shared; })) == 12);
    __auto_type checked_once = ({ goto only; only: 5L; });
    assert(IS(long, checked_once) && checked_once == 5);
}
