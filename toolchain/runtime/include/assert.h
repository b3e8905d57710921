/* Checks that stop the program. There is no include guard: each inclusion looks at NDEBUG anew. */
#undef assert

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
_Noreturn void __assert_failed(const char *test, const char *file, long line, const char *function);
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __assert_failed(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif

#define static_assert _Static_assert
