int twice = 1;
int twice = 2; // error: redefinition of 'twice'
long twice; // error: conflicting types for 'twice': here it is 'long'
static int twice; // error: 'twice' is declared both with and without 'static'
int (*handler(char))[3];
int handler(char); // error: conflicting types for 'handler': here it is 'int (char)'
struct unknown object = { 0 }; // error: 'object' has incomplete type 'struct unknown'
struct s { int a, a; }; // error: duplicate member 'a'
struct s { int b; }; // error: redefinition of 'struct s'
union s wrong; // error: 'union' is used with the tag of 'struct s'
struct t { struct t inner; }; // error: a member cannot have incomplete type 'struct t'
struct u { unsigned bits : 20; }; // error: bit-field is 20 bits wide, but 'unsigned int' has only 16
struct v { char rest[]; int after; }; // error: an array without a length must be the last member
int negative[-1]; // error: array has a negative length
int variable[twice]; // error: an array outside a function needs a constant length
int computed = twice + 1; // error: the initialiser of a static object must be constant
int cut = (int)&twice; // warning: cast from pointer 'int *' to 'int' cuts it from 32 bits to 16 // error: the initialiser of a static object must be constant
int pair[2] = { [2] = 1 }; // error: 'int[2]' has no element 2
struct { int height; } box = { .hieght = 1 }; // error: no member named 'hieght' in 'struct (unnamed)'; did you mean 'height'?
int list[] = 3; // error: array 'int[]' needs an initialiser in braces
long short both; // error: these keywords do not name a type together
enum small : char { BIG = 300 }; // error: enumerator's value 300 does not fit 'char'
_Alignas(3) int odd; // error: alignment must be a power of two, up to 65536
_Atomic int shared; // error: atomic types are not supported
_Static_assert(sizeof(int) == 4, "int is small"); // error: static assertion failed: int is small
__attribute__((interrupt)) int tick(void) { return 0; } // error: an interrupt handler must take and return 'void'
int octal = 09; // error: invalid digit '9' in an octal constant
int suffix = 1lul; // error: invalid suffix 'lul' on integer constant
char escape = '\x100'; // error: escape sequence '\x100' is not a value of 8 bits
