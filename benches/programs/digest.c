/* 32- and 64-bit arithmetic: a stream cipher of adds, rotations and xors, a hash, and modular powers. */
#include "bench.h"

enum { BLOCKS = 256 };

static uint32_t message[BLOCKS][16];

static uint32_t rotate(uint32_t x, int count)
{
    return x << count | x >> (32 - count);
}

static void stir(uint32_t *state, int a, int b, int c, int d)
{
    state[a] += state[b], state[d] = rotate(state[d] ^ state[a], 15);
    state[c] += state[d], state[b] = rotate(state[b] ^ state[c], 11);
    state[a] += state[b], state[d] = rotate(state[d] ^ state[a], 9);
    state[c] += state[d], state[b] = rotate(state[b] ^ state[c], 6);
}

static void encrypt(uint32_t block[16], const uint32_t key[16], uint32_t counter)
{
    uint32_t state[16];
    for (int i = 0; i < 16; i++)
        state[i] = key[i] + counter;
    for (int pass = 0; pass < 6; pass++) {
        for (int i = 0; i < 4; i++)
            stir(state, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            stir(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++)
        block[i] ^= state[i] + key[i];
}

static uint64_t hash(uint64_t sum, const uint32_t *words, int count)
{
    for (int i = 0; i < count; i++) {
        sum = (sum ^ words[i]) * 0x9E3779B97F4A7C15ULL;
        sum ^= sum >> 29;
    }
    return sum;
}

static uint32_t power(uint32_t base, uint32_t exponent, uint32_t modulus)
{
    uint32_t result = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = (uint64_t)result * base % modulus;
        base = (uint64_t)base * base % modulus;
    }
    return result;
}

int main(void)
{
    uint32_t key[16];
    for (int round = 0; round < ROUNDS(3500); round++) {
        uint64_t sum = 0;
        for (int i = 0; i < 16; i++)
            key[i] = random32();
        for (int block = 0; block < BLOCKS; block++) {
            encrypt(message[block], key, block);
            sum = hash(sum, message[block], 16);
        }
        for (int i = 0; i < 16; i++)
            check(power((uint32_t)sum, (uint32_t)(sum >> 32), key[i] | 1));
    }
    return report("digest");
}
