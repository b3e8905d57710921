/* One fault for each line with a comment. The program is given a line's number, and runs that line.
 * The comment holds parts of the report, between bars. Nothing here is volatile: the optimiser may do its worst. */
#include <limits.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair { int first, second; };
struct bits { unsigned low : 3, high : 5; long wide : 20; };
struct named { char name[4]; int after; };
struct large { char bytes[300]; int last; };

int table[10], neighbour[1000];
char letters[8];
int grid[3][4];
int one = 1;

__attribute__((noinline)) static int peek(const char *bytes, long index)
{
    return bytes[index]; // peek
}

static char *make(size_t size)
{
    return malloc(size); // make
}

static void drop(void *block)
{
    free(block); // drop
}

static char *stale(void)
{
    char *block = make(8);
    drop(block);
    return block;
}

static int by_value(struct pair pair) { return pair.first; }
static int second_of(long unused, struct pair pair) { return pair.second; }
static int handed_on(struct pair pair) { return second_of(0, pair); }
static int wipe(struct named named, int size) { return *(char *)memset(&named, 0, size); }

static FILE *file_of_twenty(void)
{
    FILE *file = tmpfile();
    fputs("twenty bytes of text", file);
    rewind(file);
    return file;
}

#define CASE break; case __LINE__:

int main(int count, char **arguments)
{
    int two = count, most = INT_MAX - 2 + two, least = -most - 1, *null = (int *)arguments[count];
    long long_most = LONG_MAX - 2 + two;
    long long huge = LLONG_MAX - 2 + two;
    char local[8] = "local", *heap = make(10);
    struct pair *pair = (struct pair *)make(sizeof *pair);
    struct bits *bits = (struct bits *)make(sizeof *bits);
    switch (atoi(arguments[1])) {
    CASE heap[10] = 0; // out-of-bounds heap write of 1 byte | just past the end of the 10-byte heap block | allocated at @make
    CASE heap[-1] = 0; // out-of-bounds heap write | 1 byte before the start of the 10-byte heap block
    CASE return *(long *)(heap + 8); // out-of-bounds heap read of 4 bytes | just past the end
    CASE return peek(heap, 10); // out-of-bounds heap read | at @peek | allocated at @make
    CASE return peek(heap, -two); // 2 bytes before the start of the 10-byte
    CASE return peek(heap, 5000); // out-of-bounds heap read
    CASE return peek(malloc(0), 0); // the 0-byte heap block
    CASE return peek(aligned_alloc(64, 64), 64); // just past the end of the 64-byte heap block
    CASE return peek(realloc(calloc(20, 1), 5), 5); // just past the end of the 5-byte heap block
    CASE return peek(strdup("four"), 5); // just past the end of the 5-byte heap block | in strdup
    CASE return peek(local, 8); // out-of-bounds stack read | just past the end of the 8-byte local variable 'local'
    CASE { char row[100]; return peek(row, 200); } // 100 bytes past the end of the 100-byte local variable 'row'
    CASE return peek(local, -1); // 1 byte before the start of the 8-byte local variable 'local'
    CASE return peek(letters, 8); // out-of-bounds global read | just past the end of the 8-byte global variable 'letters'
    CASE return peek(letters, -1); // 1 byte before the start of the 8-byte global variable 'letters'
    CASE return peek((char *)neighbour, 2500); // 500 bytes past the end of the 2000-byte global variable 'neighbour'
    CASE { static char own[3]; return peek(own, 3); } // static variable 'own'
    CASE return peek("abc", 4); // 4-byte string literal
    CASE return peek((char *)0xDEADBEEF, 0); // belongs to no object
    CASE table[10] = 1; // out-of-bounds index 10 into the global array 'table', of length 10
    CASE return table[100 * two]; // index 200 into the global array 'table'
    CASE return *(table + 1 - two); // index -1 into
    CASE local[two * 4]++; // index 8 into the stack array 'local', of length 8
    CASE return grid[0][two + 2]; // index 4 into a row of the global array 'grid', of length 4
    CASE return grid[two + 1][0]; // index 3 into the global array 'grid', of length 3
    CASE { struct named named; named.name[two + 2] = 0; } // index 4 into the stack array 'name'
    CASE return ((char *)table)[100 * two]; // out-of-bounds global read | 180 bytes past the end of the 20-byte global variable 'table'
    CASE { int line[two]; line[two] = 0; } // index 2 into the stack array 'line', of length 2
    CASE { char line[two]; return peek(line, 2); } // just past the end of the 2-byte local variable 'line'
    CASE { char line[two]; return peek(line, -1); } // before the start of the 2-byte local variable 'line'
    CASE return peek(__builtin_alloca(two), 2); // 2-byte stack object
    CASE memcpy(heap, neighbour, 11); // out-of-bounds heap write of 11 bytes
    CASE memmove(neighbour, local, 7 + two); // out-of-bounds stack read of 9 bytes
    CASE memset(letters, 0, 9); // out-of-bounds global write of 9 bytes
    CASE { void *(*copy)(void *, const void *, size_t) = memcpy; copy(heap, neighbour, 11); } // out-of-bounds heap write
    CASE return memcmp(local, neighbour, 9); // out-of-bounds stack read of 9 bytes
    CASE strcpy(local, "eight ch"); // out-of-bounds stack write | in strcpy
    CASE strcat(local, "ish"); // out-of-bounds stack write
    CASE sprintf(letters, "%ld", 12345678L); // out-of-bounds global write
    CASE printf("%s", (char *)memset(heap, 'x', 10)); // out-of-bounds heap read
    CASE sscanf("a-long-word", "%s", local); // out-of-bounds stack write
    CASE fread(heap, 1, 20, file_of_twenty()); // out-of-bounds heap write
    CASE fgets(local, 20, file_of_twenty()); // out-of-bounds stack write
    CASE fwrite(local, 1, 9, stdout); // out-of-bounds stack read
    CASE return by_value(pair[1]); // out-of-bounds heap read of 4 bytes
    CASE return *stale(); // use after free: read of 1 byte | freed at @drop | allocated at @make
    CASE stale()[3] = 0; // use after free: write | 3 bytes into the 8-byte freed heap block
    CASE return strlen(stale()); // use after free
    CASE { char *old = stale(); make(8); *old = 0; } // use after free
    CASE realloc(heap, 11); *heap = 0; // use after free
    CASE { FILE *file = tmpfile(); fclose(file); fputc(0, file); } // use after free
    CASE free(stale()); // double free | freed at @drop | allocated at @make
    CASE realloc(stale(), 1); // double free
    CASE free(heap + 1); // invalid free | 1 byte into the 10-byte heap block
    CASE free(local); // invalid free | local variable 'local'
    CASE free(table); // invalid free | global variable 'table'
    CASE return *null; // load through a null pointer
    CASE { int unused = *(int *)0; } // load through a null pointer
    CASE return ((struct large *)null)->last; // load through a null pointer
    CASE return null[1000 * two]; // load through a null pointer
    CASE *null = 0; // store through a null pointer
    CASE return strlen((char *)null); // load through a null pointer
    CASE return heap[3]; // uninitialised heap memory: read of 1 byte | 3 bytes into | allocated at @make
    CASE { int unused = pair->first; } // uninitialised
    CASE pair->first++; // uninitialised
    CASE pair->first = 1; one = pair->second; // uninitialised
    CASE pair->first = 1; { struct pair copy = *pair; return copy.second; } // uninitialised | 'copy'
    CASE pair->first = 1; return handed_on(*pair); // uninitialised | local variable 'pair' | in second_of
    CASE return wipe((struct named){"abc"}, 5 + two); // out-of-bounds stack write of 7 bytes | local variable 'named'
    CASE heap[0] |= 1; // uninitialised
    CASE ((struct { char map[100][100]; int score; } *)null)->score = 1; // store through a null pointer
    CASE return div(least, 1 - two).quot; // -32768 / -1 does not fit
    CASE return ldiv(-long_most - 1, 1 - two).quot; // -2147483648 / -1 does not fit
    CASE heap[0] = 0; heap[1] = heap[2]; return heap[1]; // uninitialised
    CASE return ((char *)realloc(calloc(4, 1), 8))[4]; // uninitialised
    CASE bits->low = 1; return bits->high; // uninitialised
    CASE bits->low = bits->high = 1; return bits->wide; // uninitialised
    CASE heap[0] = 'a'; puts(heap); // uninitialised
    CASE return most + 1; // signed overflow: 32767 + 1 does not fit in 'int', which has 16 bits
    CASE return most + 1 > most; // signed overflow
    CASE return least + -two; // -32768 + -2 does not fit
    CASE return least - 1; // -32768 - 1 does not fit
    CASE return two - least; // 2 - -32768 does not fit
    CASE return 200 * two * 200; // 400 * 200 does not fit
    CASE return least / (1 - two); // -32768 / -1 does not fit
    CASE return least % (1 - two); // -32768 % -1 does not fit
    CASE return -least; // -(-32768) does not fit
    CASE return abs(least); // -(-32768) does not fit
    CASE most++; // 32767 + 1
    CASE --least; // -32768 - 1
    CASE most *= two; // 32767 * 2
    CASE { long day = 24 * 60 * 60; } // 1440 * 60 does not fit in 'int'
    CASE { const int full = INT_MAX; return full + 1; } // 32767 + 1
    CASE { unsigned char byte = 253 + two; return byte * byte; } // 255 * 255
    CASE long_most += two; // 2147483647 + 2 does not fit in 'long', which has 32 bits
    CASE return long_most * -two; // 2147483647 * -2
    CASE huge++; // 9223372036854775807 + 1 does not fit in 'long long'
    CASE return -huge - two; // -9223372036854775807 - 2
    CASE return huge / 2 * (two + 1); // 4611686018427387903 * 3
    CASE return 1 << 8 * two; // bad shift: by 16, but 'int' has 16 bits
    CASE return 1 << 20; // bad shift: by 20
    CASE return 1u >> -two; // bad shift: by -2, but 'unsigned int' has 16 bits
    CASE return 1 << 0x8000L * two; // bad shift: by 65536
    CASE long_most >>= 16 * two; // bad shift: by 32, but 'long' has 32 bits
    CASE return 500 * two << 8; // 1000 << 8 does not fit in 'int'
    CASE one / (two - 2); // division by zero
    }
    return 0;
}
