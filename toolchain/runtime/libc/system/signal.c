/* Signals. The machine sends none: a fault stops the run with a report instead. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

typedef void (*handler)(int);

static handler handlers[SIGTERM + 1];

static int is_signal(int number)
{
    if (number > 0 && number <= SIGTERM)
        return 1;
    errno = EINVAL;
    return 0;
}

handler signal(int number, handler new_handler)
{
    if (!is_signal(number))
        return SIG_ERR;
    handler previous = handlers[number];
    handlers[number] = new_handler;
    return previous;
}

/* Returns 0 if the signal has its default action. */
int __run_signal_handler(int number)
{
    handler current = handlers[number];
    if (current != SIG_DFL && current != SIG_IGN) {
        handlers[number] = SIG_DFL;
        current(number);
    }
    return current != SIG_DFL;
}

int raise(int number)
{
    if (!is_signal(number))
        return -1;
    if (__run_signal_handler(number))
        return 0;
    if (number == SIGABRT)
        abort();
    _Exit(128 + number); /* the status that a shell shows for a process that a signal ended */
}
