/* Saved data: a header that names the format and the game's own version, then the bytes. */
#include <sd8516.h>
#include <string.h>

typedef struct {
    char format[8];
    uint16_t version;
    uint32_t size;
} Header;

#define FORMAT "VC3SAVE1"
#define DRAFT_SUFFIX ".new"

static int32_t command(int command, const void *address, int32_t length) {
    VC3_IO_ADDRESS = (void *)address;
    VC3_IO_LENGTH = length;
    /* The device reads and writes the buffer behind the compiler's back. */
    __asm__ volatile("" : : : "memory");
    VC3_IO_COMMAND = command;
    __asm__ volatile("" : : : "memory");
    return VC3_IO_RESULT;
}

/* Makes the file the one that later commands use. */
static bool open_file(const char *name, int how) {
    int32_t handle = command(VC3_IO_OPEN, name, how);
    VC3_IO_HANDLE = handle;
    return handle >= 0;
}

static bool transfer(int direction, const void *bytes, size_t size) {
    return command(direction, bytes, size) == (int32_t)size;
}

bool save_write(const char *name, unsigned version, const void *data, size_t size) {
    char draft[64];
    if (strlen(name) > sizeof draft - sizeof DRAFT_SUFFIX)
        return false;
    strcat(strcpy(draft, name), DRAFT_SUFFIX);
    if (!open_file(draft, VC3_IO_OPEN_WRITE | VC3_IO_OPEN_CREATE | VC3_IO_OPEN_TRUNCATE))
        return false;

    Header header = {FORMAT, version, size};
    bool written =
        transfer(VC3_IO_WRITE, &header, sizeof header) && transfer(VC3_IO_WRITE, data, size);
    if (command(VC3_IO_CLOSE, NULL, 0) >= 0 && written &&
        command(VC3_IO_RENAME, draft, (int32_t)name) >= 0)
        return true;
    command(VC3_IO_REMOVE, draft, 0);
    return false;
}

bool save_read(const char *name, unsigned version, void *data, size_t size) {
    if (!open_file(name, VC3_IO_OPEN_READ))
        return false;
    Header expected = {FORMAT, version, size}, found;
    bool whole = command(VC3_IO_SEEK_END, NULL, 0) == (int32_t)(sizeof found + size);
    command(VC3_IO_SEEK_START, NULL, 0);
    bool read = whole && transfer(VC3_IO_READ, &found, sizeof found) &&
                memcmp(&found, &expected, sizeof found) == 0 && transfer(VC3_IO_READ, data, size);
    command(VC3_IO_CLOSE, NULL, 0);
    return read;
}
