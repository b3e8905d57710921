/* Saved data: a header that names the format and the game's own version, then the bytes. */
#include <sd8516.h>
#include <string.h>

#include "../libc/stdio/channel.h"

typedef struct {
    char format[8];
    uint16_t version;
    uint32_t size;
} Header;

#define FORMAT "VC3SAVE1"
#define DRAFT_SUFFIX ".new"

static bool transfer(int direction, int file, const void *bytes, size_t size) {
    return channel_command(direction, file, bytes, size) == (int32_t)size;
}

bool save_write(const char *name, unsigned version, const void *data, size_t size) {
    char draft[64];
    if (strlen(name) > sizeof draft - sizeof DRAFT_SUFFIX)
        return false;
    strcat(strcpy(draft, name), DRAFT_SUFFIX);
    int file = channel_command(VC3_IO_OPEN, 0, draft,
                               VC3_IO_OPEN_WRITE | VC3_IO_OPEN_CREATE | VC3_IO_OPEN_TRUNCATE);
    if (file < 0)
        return false;

    Header header = {FORMAT, version, size};
    bool written = transfer(VC3_IO_WRITE, file, &header, sizeof header) &&
                   transfer(VC3_IO_WRITE, file, data, size);
    bool closed = channel_command(VC3_IO_CLOSE, file, NULL, 0) >= 0;
    if (written && closed && channel_command(VC3_IO_RENAME, 0, draft, (int32_t)name) >= 0)
        return true;
    channel_command(VC3_IO_REMOVE, 0, draft, 0);
    return false;
}

bool save_read(const char *name, unsigned version, void *data, size_t size) {
    int file = channel_command(VC3_IO_OPEN, 0, name, VC3_IO_OPEN_READ);
    if (file < 0)
        return false;
    Header expected = {FORMAT, version, size}, found;
    bool whole = channel_command(VC3_IO_SEEK_END, file, NULL, 0) == (int32_t)(sizeof found + size);
    channel_command(VC3_IO_SEEK_START, file, NULL, 0);
    bool read = whole && transfer(VC3_IO_READ, file, &found, sizeof found) &&
                memcmp(&found, &expected, sizeof found) == 0 &&
                transfer(VC3_IO_READ, file, data, size);
    channel_command(VC3_IO_CLOSE, file, NULL, 0);
    return read;
}
