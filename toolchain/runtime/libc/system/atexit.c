/* Functions to call when the program ends, last registered first. */
#include <stdlib.h>

struct handlers {
    unsigned count;
    void (*functions[32])(void);
};

static struct handlers on_exit, on_quick_exit;

static int add(struct handlers *handlers, void (*function)(void))
{
    if (handlers->count == sizeof handlers->functions / sizeof *handlers->functions)
        return -1;
    handlers->functions[handlers->count++] = function;
    return 0;
}

/* A handler may register another, which then runs next. */
static void run(struct handlers *handlers)
{
    while (handlers->count != 0)
        handlers->functions[--handlers->count]();
}

int atexit(void (*function)(void))
{
    return add(&on_exit, function);
}

int at_quick_exit(void (*function)(void))
{
    return add(&on_quick_exit, function);
}

void __run_exit_handlers(void)
{
    run(&on_exit);
}

void quick_exit(int status)
{
    run(&on_quick_exit);
    _Exit(status);
}
