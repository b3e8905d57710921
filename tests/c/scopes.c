#include "check.h"

typedef int name;
extern int table[];
int tentative, tentative;
struct later *forward;
struct later { int value; };

static int shadow(name name) { return name; }
static int (*pick(int (*function)(name)))(int) { return function; }
static int counter(void) { static int count; { static int count = 50; count++; } return ++count; }
static int own_enum(int size[sizeof(enum { INNER = 4 })]) { return INNER + *size; }

int main(void)
{
    name name = 2;
    assert(name * name == 4 && (**pick(shadow))(3) == 3 && own_enum(&name) == 6);
    {
        struct later;
        struct first { struct later *next; } first;
        struct later { long other; } later = { 5 };
        first.next = &later;
        int tentative = 1;
        { extern int tentative; assert(tentative == 0); }
        assert(first.next->other == 5 && tentative == 1);
    }
    assert(counter() == 1 && counter() == 2 && 1[table] == 6 && sizeof forward->value == 2);
}

int table[] = { 5, 6 };
