/* Byte work: packs text with a sliding-window compressor, unpacks it, and checks its CRC. */
#include <string.h>

#include "bench.h"

enum { SIZE = 24000, WINDOW = 4096, SHORTEST = 3, LONGEST = 18, BUCKETS = 1024 };

static unsigned char original[SIZE], packed[SIZE + SIZE / 8 + 1], unpacked[SIZE];
static int latest[BUCKETS], earlier[WINDOW];
static uint32_t crc_table[256];

static void write_text(void)
{
    static const char *const words[] = {"the ",  "goblin ", "sword ",  "opens ", "a ",    "door ",
                                        "north ", "and ",   "treasure ", "of ",  "dark ", "room.\n"};
    for (int at = 0; at < SIZE;) {
        if (random_below(8) == 0)
            original[at++] = 'a' + random_below(26);
        for (const char *c = words[random_below(12)]; *c && at < SIZE; c++)
            original[at++] = *c;
    }
}

static uint32_t crc(const unsigned char *bytes, int count)
{
    uint32_t sum = 0xFFFFFFFF;
    while (count--)
        sum = crc_table[(sum ^ *bytes++) & 0xFF] ^ sum >> 8;
    return ~sum;
}

static unsigned bucket(const unsigned char *bytes)
{
    return (bytes[0] * 33u + bytes[1] * 7u + bytes[2] * 129u) % BUCKETS;
}

static int longest_match(int at, int *distance)
{
    int best = 0, limit = SIZE - at < LONGEST ? SIZE - at : LONGEST;
    if (limit < SHORTEST)
        return 0;
    int from = latest[bucket(original + at)];
    for (int tries = 16; tries && from >= 0 && at - from < WINDOW; tries--) {
        int length = 0;
        while (length < limit && original[from + length] == original[at + length])
            length++;
        if (length > best) {
            best = length;
            *distance = at - from;
        }
        from = earlier[from % WINDOW];
    }
    return best;
}

/* A byte of flags comes before each eight items, which are literals or two-byte matches. */
static int pack(void)
{
    unsigned char *out = packed, *flags = out;
    for (int i = 0; i < BUCKETS; i++)
        latest[i] = -1;
    for (int at = 0, item = 0; at < SIZE; item = (item + 1) % 8) {
        if (item == 0) {
            flags = out++;
            *flags = 0;
        }
        int distance = 0, length = longest_match(at, &distance);
        if (length >= SHORTEST) {
            *flags |= 1 << item;
            *out++ = distance & 0xFF;
            *out++ = (distance >> 8) << 4 | (length - SHORTEST);
        } else {
            length = 1;
            *out++ = original[at];
        }
        for (; length--; at++) {
            if (at + SHORTEST <= SIZE) {
                earlier[at % WINDOW] = latest[bucket(original + at)];
                latest[bucket(original + at)] = at;
            }
        }
    }
    return (int)(out - packed);
}

static void unpack(void)
{
    const unsigned char *in = packed;
    unsigned flags = 1;
    for (unsigned char *out = unpacked; out < unpacked + SIZE; flags >>= 1) {
        if (flags == 1)
            flags = *in++ | 0x100;
        if (flags & 1) {
            const unsigned char *from = out - (in[0] | (in[1] >> 4) << 8);
            for (int length = (in[1] & 15) + SHORTEST; length; length--)
                *out++ = *from++;
            in += 2;
        } else {
            *out++ = *in++;
        }
    }
}

int main(void)
{
    for (int byte = 0; byte < 256; byte++) {
        uint32_t entry = byte;
        for (int bit = 0; bit < 8; bit++)
            entry = entry & 1 ? entry >> 1 ^ 0xEDB88320 : entry >> 1;
        crc_table[byte] = entry;
    }
    for (int round = 0; round < ROUNDS(600); round++) {
        write_text();
        check(crc(packed, pack()));
        unpack();
        check(crc(unpacked, SIZE));
        check(memcmp(original, unpacked, SIZE) == 0);
    }
    return report("compress");
}
