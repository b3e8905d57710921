/* Standard output and standard error. They have no buffer, so what is printed shows at once. */
#include <stdint.h>

#include "channel.h"
#include "stream.h"

static bool write_console(FILE *stream, const char *bytes, size_t count)
{
    char handle = (uintptr_t)stream->state;
    if (count == 1 && handle == VC3_IO_STDOUT) {
        VC3_CONSOLE_OUT = *bytes;
        return true;
    }
    return channel_command(VC3_IO_WRITE, handle, bytes, count) >= 0;
}

static const struct stream_driver driver = {.write = write_console};

FILE __stdout = {.driver = &driver, .state = (void *)(uintptr_t)VC3_IO_STDOUT};
FILE __stderr = {.driver = &driver, .state = (void *)(uintptr_t)VC3_IO_STDERR};
