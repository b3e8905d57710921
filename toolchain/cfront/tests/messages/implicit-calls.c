// flags: -Wno-implicit
long vague();

void f(void)
{
    matches(1, "text");
    wide(1); // error: this call of 'wide' does not match the function; declare it before the call
    pointer(); // error: this call of 'pointer' does not match the function; declare it before the call
    vague(1); // warning: the arguments of this call do not match the parameters of 'vague'
}

void matches(int n, const char *text) {}
int wide(long n) { return 0; }
char *pointer(void) { return 0; }
long vague(n) long n; { return n; }
