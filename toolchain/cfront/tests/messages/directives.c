#define SAME 1 + 2
#define SAME 1  +  2
#define SAME 1+2 // warning: macro 'SAME' is redefined
#define TWICE(a, a) // error: duplicate macro parameter 'a'
#define TEXT(a) #b // error: '#' is not followed by a macro parameter
#define EDGE ## x // error: '##' cannot start or end a macro
#define JOIN(a, b) a##b
#defien X // error: invalid preprocessing directive '#defien'; did you mean 'define'?
int few = JOIN(1); // error: wrong number of arguments to macro 'JOIN': expected 2, have 1
int bad = 1 JOIN(+, -) 1; // error: pasting gives '+-', which is not one token
#if 1 / 0 // error: division by zero in preprocessor expression
#elif VERSION(2) // error: function-like macro 'VERSION' is not defined
#elif 1 2 // error: expected an operator before '2'
#else
#else // error: #else after #else
#endif X // warning: extra tokens at the end of #endif
#endif // error: #endif without #if
#error it is "broken" // error: it is "broken"
#warning mind the gap // warning: mind the gap
#ifdef OPEN // error: this conditional has no #endif
