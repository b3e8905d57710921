// flags: -w
/* No header is included: the library's functions still get their real prototypes. */
char *malloc();
int printf();
static long later();
int narrow(char);

scale(value, factor, offset)
    float factor;
    char value;
{
    return value * factor + offset;
}

int narrow(c) char c; { return c; }

main()
{
    char *text = malloc(10);
    if (scale(0x102, 1.5, 4) != 7 || narrow(-2) != -2 || undeclared(2) != 3 || later(-1) != -1)
        abort();
    memset(text, 'x', 10);
    if (sprintf(text, "%ld", labs(-70000)) != 5 || strlen(text) != 5 || sqrt(9) != 3 || printf("%s", "") != 0)
        abort();
    exit(0);
}

undeclared(n) { return n + 1; }
static long later(n) long n; { return n; }
