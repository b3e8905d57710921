/* The machine has no environment variables and no command processor. */
#include <errno.h>
#include <stdlib.h>

char *getenv(const char *name)
{
    (void)name;
    return NULL;
}

int system(const char *command)
{
    if (!command)
        return 0;
    errno = ENOSYS;
    return -1;
}
