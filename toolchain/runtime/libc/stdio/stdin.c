/* Standard input: the host's, or lines typed at the keyboard. */
#include <errno.h>

#include "channel.h"
#include "stream.h"

static int fill_from_console(FILE *stream)
{
    static unsigned char buffer[128];
    long count;
    while ((count = channel_command(VC3_IO_READ, VC3_IO_STDIN, buffer, sizeof buffer)) == VC3_IO_ERROR_WAIT)
        __asm__ volatile("YIELD");
    if (count < 0) {
        errno = EIO;
        return -1;
    }
    stream->next = buffer;
    stream->end = buffer + count;
    return count != 0;
}

static const struct stream_driver driver = {.fill = fill_from_console};

FILE __stdin = {.driver = &driver};
