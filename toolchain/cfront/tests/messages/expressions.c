typedef unsigned char u8;
struct s { int bits : 3; const int fixed; } s;
int two(int, int);
__attribute__((interrupt)) void tick(void);

void f(u8 *bytes, const int limit, double real, int n)
{
    int array[2];
    limit = 1; // error: cannot assign to 'limit', which is const
    array = bytes; // error: array type 'int[2]' is not assignable
    s = s; // error: cannot assign to 'struct s', which has a const member
    n + 1 = 2; // error: expression is not assignable
    real = bytes; // error: cannot convert 'u8 *' (aka 'unsigned char *') to 'double' in assignment
    n = real % 2; // error: invalid operands to '%': 'double' and 'int'
    n = two(1); // error: too few arguments in call: expected 2, have 1
    n = two(1, s); // error: cannot convert 'struct s' to 'int' in argument 2
    n = n(1); // error: 'int' is not a function or a pointer to one
    n = n[1]; // error: 'int' is not an array or a pointer
    n = s->bits; // error: 'struct s' is not a pointer; did you mean '.'?
    n = *&s.bits; // error: cannot take the address of a bit-field
    n = (int)s; // error: cannot cast 'struct s' to 'int'
    n = n ? s : 1; // error: the branches of '?:' have incompatible types 'struct s' and 'int'
    n = _Generic(real, int: 1); // error: no association of '_Generic' matches 'double'
    n = __builtin_magic(); // error: unknown builtin '__builtin_magic'
    tick(); // error: 'tick' is an interrupt handler, so it cannot be called
    while (s) {} // error: a condition must be a number or a pointer, not 'struct s'
    break; // error: 'break' is not in a loop or switch
    switch (n) {
    case 1 ... 5:
    case 3: // error: duplicate case value 3
    case n: // error: expected an integer constant
    default:
    default: // error: this switch already has a 'default'
    }
    goto finsh; // error: use of undeclared label 'finsh'; did you mean 'finish'?
    goto finish; // error: cannot jump into the scope of a variable-length array, a cleanup or a statement expression
    char buffer[n];
finish:
    asm("" : "r"(n)); // error: output constraint 'r' must start with '=' or '+'
}

void copies(int n)
{
    union U { char w[n]; int i; } a;
    a = (union U)n; // error: 'this union' cannot have a variable size here
}
