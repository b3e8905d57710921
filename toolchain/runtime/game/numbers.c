/* Trigonometry, fixed point and random numbers, without floating point. */
#include <sd8516.h>

/* 32,768 times the sine, over a quarter turn. */
static const uint16_t quarter_sine[65] = {
    0, 804, 1608, 2411, 3212, 4011, 4808, 5602, 6393, 7180, 7962, 8740, 9512, 10279, 11039, 11793,
    12540, 13279, 14010, 14733, 15447, 16151, 16846, 17531, 18205, 18868, 19520, 20160, 20788,
    21403, 22006, 22595, 23170, 23732, 24279, 24812, 25330, 25833, 26320, 26791, 27246, 27684,
    28106, 28511, 28899, 29269, 29622, 29957, 30274, 30572, 30853, 31114, 31357, 31581, 31786,
    31972, 32138, 32286, 32413, 32522, 32610, 32679, 32729, 32758, 32768,
};

static unsigned magnitude(int number) { return number < 0 ? -(unsigned)number : number; }

int sine(int angle, int radius) {
    unsigned step = angle & 127;
    uint32_t scaled = (uint32_t)quarter_sine[step > 64 ? 128 - step : step] * magnitude(radius);
    unsigned length = (scaled + 16384) >> 15;
    return (angle & 128) != (radius < 0 ? 128 : 0) ? -length : length;
}

int cosine(int angle, int radius) { return sine((unsigned)angle + 64, radius); }

/* The angle whose tangent is i / 64. */
static const uint8_t arctangent[65] = {
    0, 1, 1, 2, 3, 3, 4, 4, 5, 6, 6, 7, 8, 8, 9, 9, 10, 11, 11, 12, 12, 13, 13, 14, 15, 15, 16, 16,
    17, 17, 18, 18, 19, 19, 20, 20, 21, 21, 22, 22, 23, 23, 24, 24, 25, 25, 25, 26, 26, 27, 27, 27,
    28, 28, 29, 29, 29, 30, 30, 30, 31, 31, 31, 32, 32,
};

static int shallow_angle(unsigned rise, unsigned run) {
    return run ? arctangent[((uint32_t)rise * 64 + run / 2) / run] : 0;
}

int angle_of(int dx, int dy) {
    unsigned across = magnitude(dx), down = magnitude(dy);
    int angle = down <= across ? shallow_angle(down, across) : 64 - shallow_angle(across, down);
    if (dx < 0)
        angle = 128 - angle;
    return (dy < 0 ? -angle : angle) & 255;
}

unsigned square_root(uint32_t number) {
    unsigned root = 0;
    for (unsigned bit = 0x8000; bit; bit >>= 1) {
        unsigned guess = root | bit;
        if ((uint32_t)guess * guess <= number)
            root = guess;
    }
    return root;
}

int fixed_to_int(Fixed number) { return number >> 16; }
Fixed fixed_mul(Fixed a, Fixed b) { return (int64_t)a * b >> 16; }
Fixed fixed_div(Fixed a, Fixed b) { return (int64_t)a * 65536 / b; }

bool rects_overlap(int x0, int y0, int width0, int height0, int x1, int y1, int width1,
                   int height1) {
    return x0 < x1 + width1 && x1 < x0 + width0 && y0 < y1 + height1 && y1 < y0 + height0 &&
           width0 > 0 && height0 > 0 && width1 > 0 && height1 > 0;
}

static uint32_t random_state;

void random_seed(uint32_t seed) { random_state = seed * 0x9E3779B9; }

unsigned random_below(unsigned limit) {
    /* A linear congruential generator, of which only the top half is good. */
    random_state = random_state * 1664525 + 1013904223;
    return (random_state >> 16) * limit >> 16;
}

int random_between(int low, int high) { return low + random_below((unsigned)high - low + 1); }
