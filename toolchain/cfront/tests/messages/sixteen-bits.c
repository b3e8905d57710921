#include <stdio.h>
#include <stdlib.h>

long area = 320 * 200; // warning: overflow: 64000 does not fit in 16 bits of 'int', and becomes -1536
long fine = 320L * 200 + 320u * 200;
int score = 40000; // warning: 40000 does not fit in 16 bits of 'int', and becomes -25536
unsigned colour = 0xFF00FF; // warning: 16711935 does not fit in 16 bits of 'unsigned int', and becomes 255
int huge = 1e6; // warning: 1000000 does not fit in 16 bits of 'int'
long bit = 1 << 20; // warning: shift count 20 is too large: 'int' has a width of 16 bits
long mask = 0xFF << 12; // warning: shift overflows: 1044480 does not fit in 16 bits of 'int'
long chosen = sizeof(int) > 2 ? 1 << 20 : 0;
long sign = 1 << 15; // warning: shift overflows into the sign bit of 'int', so the value is negative when it is widened to 'long'
long flags = (1 << 15) | 3; // warning: shift overflows into the sign bit of 'int', so the value is negative when it is widened to 'long'
long size = 100 * 1024u; // warning: overflow: 102400 does not fit in 16 bits of 'unsigned int', and becomes 36864
long end = 0xC000 + 0x8000; // warning: overflow: 81920 does not fit in 16 bits of 'unsigned int', and becomes 16384
long red = 0xFFu << 12; // warning: shift overflows: 1044480 does not fit in 16 bits of 'unsigned int'
unsigned top = 1 << 15, all = -1, high = ~0u << 4, four = 5u + -1;
unsigned char low = ~0x80;
char byte = 0xFF;
int pattern = 0x8000;
struct { unsigned two : 2; int one : 1; } fields = { 4, 1 }; // warning: 4 does not fit in 2 bits of 'unsigned int', and becomes 0

int traps(char *p, unsigned char b, int i, long l)
{
    l = b << 24; // warning: shift count 24 is too large: 'int' has a width of 16 bits
    i = (int)p; // warning: cast from pointer 'char *' to 'int' cuts it from 32 bits to 16
    i = p; // warning: converting pointer 'char *' to 'int' in assignment cuts it from 32 bits to 16
    p = (char *)i; // warning: cast to 'char *' from 'int', which is narrower than a pointer's 32 bits
    p = (char *)(long)p + (long)(char *)0x100;
    for (i = 0; i < 64000; i++) {} // warning: comparison is always true: 64000 is outside the range of 'int'
    printf("%d", l); // warning: format '%d' expects 'int', but the argument has type 'long'; did you mean '%ld'?
    printf("%lu", i); // warning: format '%lu' expects 'unsigned long', but the argument has type 'int'; did you mean '%d'?
    printf("%s", 1.5); // warning: format '%s' expects 'char *', but the argument has type 'double'; did you mean '%f'?
    printf("%*d %%", 1); // warning: format '%*d' has no argument
    printf("%y", 1); // warning: invalid conversion '%y' in format
    printf("", 1); // warning: the format does not use this argument
    printf("%zu %hhx %c %-8.*f %p %lld", sizeof i, b, b, 2, 1.0f, p, 1LL);
    scanf("%*d %[]%] %lf", p, &i); // warning: format '%lf' expects 'double *', but the argument has type 'int *'; did you mean '%d'?
    if (i)
        return 1;
} // warning: 'traps' can reach its end without returning a value of type 'int'

enum side { LEFT, RIGHT };
int endless(int i) { while (1) if (i) return 1; }
int aborts(int i) { if (i) return 1; else abort(); }
int covers(enum side s) { switch (s) { case LEFT: return 1; case RIGHT: return 2; } }
int breaks(int i) { do { if (i) break; return 1; } while (0); } // warning: 'breaks' can reach its end without returning a value of type 'int'
int main(void) {}
