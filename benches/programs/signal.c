/* Fixed point in loops over arrays: matrix products, a filter and a Fourier transform. */
#include "bench.h"

enum { SIDE = 24, SAMPLES = 1024, TAPS = 31 };

static int16_t left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];
static int16_t sound[SAMPLES + TAPS], taps[TAPS], sine[SAMPLES];
static int16_t real[SAMPLES], imaginary[SAMPLES];

static int16_t times(int16_t a, int16_t b)
{
    return (int16_t)((int32_t)a * b >> 14);
}

static void multiply_matrices(void)
{
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            int32_t sum = 0;
            for (int k = 0; k < SIDE; k++)
                sum += (int32_t)left[row][k] * right[k][column];
            product[row][column] = (int16_t)(sum >> 12);
        }
    }
}

static void filter(void)
{
    for (int i = 0; i < SAMPLES; i++) {
        int32_t sum = 0;
        for (int tap = 0; tap < TAPS; tap++)
            sum += (int32_t)sound[i + tap] * taps[tap];
        sum /= 4096;
        real[i] = sum > 8000 ? 8000 : sum < -8000 ? -8000 : (int16_t)sum;
        imaginary[i] = 0;
    }
}

static void transform(void)
{
    for (int i = 1, j = 0; i < SAMPLES; i++) {
        int bit = SAMPLES / 2;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j |= bit;
        if (i < j) {
            int16_t held = real[i];
            real[i] = real[j];
            real[j] = held;
        }
    }
    for (int half = 1, stride = SAMPLES / 2; half < SAMPLES; half *= 2, stride /= 2) {
        for (int k = 0; k < half; k++) {
            int16_t c = sine[k * stride + SAMPLES / 4], s = sine[k * stride];
            for (int a = k; a < SAMPLES; a += 2 * half) {
                int b = a + half;
                int x = times(real[b], c) + times(imaginary[b], s);
                int y = times(imaginary[b], c) - times(real[b], s);
                real[b] = (real[a] - x) >> 1;
                imaginary[b] = (imaginary[a] - y) >> 1;
                real[a] = (real[a] + x) >> 1;
                imaginary[a] = (imaginary[a] + y) >> 1;
            }
        }
    }
}

int main(void)
{
    for (int i = 0; i < SAMPLES / 2; i++) { /* a parabola is near enough to a sine */
        sine[i] = (int16_t)((int32_t)i * (SAMPLES / 2 - i) / 4);
        sine[i + SAMPLES / 2] = -sine[i];
    }
    for (int tap = 0; tap < TAPS; tap++)
        taps[tap] = sine[(tap + 1) * 16] / 64;
    for (int round = 0; round < ROUNDS(6000); round++) {
        for (int i = 0; i < SIDE * SIDE; i++) {
            left[i / SIDE][i % SIDE] = random_below(4096) - 2048;
            right[i % SIDE][i / SIDE] = random_below(4096) - 2048;
        }
        for (int i = 0; i < SAMPLES + TAPS; i++)
            sound[i] = sine[i * 5 % SAMPLES] / 8 + random_below(2000) - 1000;
        multiply_matrices();
        filter();
        transform();
        for (int i = 0; i < SIDE; i++)
            check((int32_t)product[i][SIDE - 1 - i] + real[i] - imaginary[i]);
    }
    return report("signal");
}
