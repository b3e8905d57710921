/* The start and the end of a program. start.sda has set up the stack. */
#include <signal.h>
#include <stdlib.h>
#include <vc3.h>

typedef void (*procedure)(void);

/* The linker gathers constructors and destructors between these. */
extern const procedure __init_array_start[], __init_array_end[];
extern const procedure __fini_array_start[], __fini_array_end[];

/* Each of these is null unless the program uses atexit, fopen or signal. */
__attribute__((__weak__)) void __run_exit_handlers(void);
__attribute__((__weak__)) void __close_files(void);
__attribute__((__weak__)) int __run_signal_handler(int number);

void __run_constructors(void)
{
    for (const procedure *next = __init_array_start; next != __init_array_end; next++)
        (*next)();
}

void exit(int status)
{
    if (__run_exit_handlers)
        __run_exit_handlers();
    for (const procedure *next = __fini_array_end; next != __fini_array_start;)
        (*--next)();
    if (__close_files)
        __close_files();
    _Exit(status);
}

void _Exit(int status)
{
    for (;;)
        VC3_SYSTEM_EXIT = status;
}

void abort(void)
{
    if (__run_signal_handler)
        __run_signal_handler(SIGABRT);
    for (;;)
        VC3_SYSTEM_ABORT = 1;
}
