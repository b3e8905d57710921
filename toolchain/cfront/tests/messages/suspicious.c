// flags: -Wall -Wextra -Wshadow
[[deprecated]] int old;
[[nodiscard]] int must(void);
static void never(void) {} // warning: unused function 'never'
int few[2] = { 1, 2, 3 }; // warning: too many initialisers for 'int[2]'
char word[2] = "abc"; // warning: string is too long for 'char[2]'
int odd __attribute__((shiny(1, 2))); // warning: unknown attribute 'shiny' is ignored
enum side { LEFT, RIGHT };

int *f(int n, unsigned u, const char *text, int list[4], enum side side, int spare) // warning: unused parameter 'spare'
{
    int unset, idle; // warning: unused variable 'idle'
    if (n = 1) {} // warning: the result of an assignment is used as a condition
    if (n & 1 == 0) {} // warning: '==' is evaluated before '&'; add parentheses
    if (n < u); // warning: comparison of integers of different signs: 'int' and 'unsigned int' // warning: this ';' is the whole body of the 'if'
    if (text == "yes") {} // warning: this compares the address of a string; use 'strcmp' to compare its text
    n == 2; // warning: the result of this comparison is unused; did you mean '='?
    must; // warning: this does not call 'must'; did you mean 'must()'?
    must(); // warning: the result of 'must' should not be ignored
    n = unset + old; // warning: 'unset' is used before it is given a value // warning: 'old' is deprecated
    n = few[2] + *&few[1]; // warning: index 2 is outside the array 'int[2]'
    u = sizeof list; // warning: 'list' is a parameter, so this is the size of the pointer 'int *'
    list = &few[2];
    list = text; // warning: incompatible pointer types: converting 'const char *' to 'int *' in assignment
    char *plain = text; // warning: converting 'const char *' to 'char *' in initialisation discards qualifiers
    long area = n * *plain; // warning: '*' is done in 16 bits, and only then widened to 'long'
    switch (side) { case LEFT: mustt(area); } // warning: enumerator 'RIGHT' is not handled in this switch // warning: implicit declaration of function 'mustt'; did you mean 'must'?
    { int n = 0; (void)n; } // warning: 'n' hides an outer declaration
done: // warning: unused label 'done'
    return &n; // warning: the address of local variable 'n' is returned
}
