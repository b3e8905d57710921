struct point { int x, y; } // error: expected ';' after declaration
int count = 1 // error: expected ';' after declaration
typedef long distance;
distanse far(distanse d) { return d * 2; } // error: unknown type name 'distanse'; did you mean 'distance'?
point origin; // error: unknown type name 'point'; did you mean 'struct point'?

int f(struct point *p, int total)
{
    int broken = 1 + * ; // error: expected an expression
    total = broken + origin.x // error: expected ';' after expression
    if (total > ) { // error: expected an expression
        total = totl + 1; // error: use of undeclared identifier 'totl'; did you mean 'total'?
    } else {
        total = totl * p->z; // error: no member named 'z' in 'struct point'
    }
    for (int i = 0; i < 3, i++) // error: expected ';'
        total += i;
    for (int i = 0, i < 3; i++) // error: expected ';' after declaration
        total += i;
    f(p, (total + 1); // error: expected ')'
    total = 1 @ 2; // error: stray '@' in program
    else total++; // error: 'else' without an 'if'
    retrun total; // error: unknown type name 'retrun'; did you mean 'return'? // error: redefinition of 'total'
    return p.x + count; // error: 'struct point *' is a pointer; did you mean '->'?
}

int table[] = { 1, 2 3 }; // error: expected ',' or '}'
int g(void) { return table[0]; }
