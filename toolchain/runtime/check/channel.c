/* Checks the buffers of the I/O channel, round each store to VC3_IO_COMMAND. */
#include <vc3.h>

#include "shadow.h"

INLINE void look_at_string(const char *text)
{
    do
        __check_look(text, 1);
    while (*text++);
}

void __check_before_io(int command)
{
    const char *address = (const char *)VC3_IO_ADDRESS;
    size_t length = VC3_IO_LENGTH, room;
    switch (command) {
    case VC3_IO_READ:
        /* Only bytes that really arrive are a fault. One too many shows it, and harms nothing. */
        if ((room = __check_room(address, length)) < length)
            VC3_IO_LENGTH = room + 1;
        break;
    case VC3_IO_WRITE:
        /* Saving a struct is copying it, but printing is looking. */
        (VC3_IO_HANDLE > VC3_IO_STDERR ? __check_reach : __check_look)(address, length);
        break;
    case VC3_IO_RENAME:
        look_at_string((const char *)length);
        /* fall through */
    case VC3_IO_OPEN:
    case VC3_IO_REMOVE:
        look_at_string(address);
    }
}

void __check_after_io(int command)
{
    long count = VC3_IO_RESULT;
    bool lists = command == VC3_IO_LIST || command == VC3_IO_PROGRAMS || command == VC3_IO_ARGUMENTS;
    if (count > 0 && (command == VC3_IO_READ || (lists && count <= VC3_IO_LENGTH)))
        __check_fill((void *)VC3_IO_ADDRESS, count);
}
