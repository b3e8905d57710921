/* Shapes that the PPU lacks, made of its rows. */
#include "state.h"

typedef struct {
    int x, y, width, height;
    int oval_width, oval_height; /* of the oval whose quarters are its corners */
} Rounded;

static uint32_t squared(unsigned number) { return (uint32_t)number * number; }

/* How many pixels a corner leaves out of `row`, which counts from the top or the bottom. It is no
 * more than `before`, which the row before left out. */
static int inset(const Rounded *shape, int row, int before) {
    /* In half pixels, from the oval's middle to the row's. */
    int width = shape->oval_width, rise = shape->oval_height - 1 - 2 * row;
    if (rise <= 0)
        return 0;
    /* A small oval needs some bits after the point. */
    int bits = width < 4096 ? 4 : 0, gap = before < (width - 1) / 2 ? before : (width - 1) / 2;
    unsigned radius = (unsigned)width << bits;
    uint32_t room = squared(radius) - squared((uint32_t)radius * rise / shape->oval_height);
    while (gap > 0 && squared((unsigned)(width - 2 * gap + 1) << bits) <= room)
        gap--;
    return gap;
}

static void draw_rounded(Rounded shape, bool is_filled, int colour) {
    if (shape.width <= 0 || shape.height <= 0)
        return;
    int corner_rows = shape.oval_height ? (shape.oval_height + 1) / 2 : 1;
    /* An outline's row reaches in as far as the row before it began. */
    int before = shape.width;
    for (int row = 0; row < corner_rows; row++) {
        int gap = inset(&shape, row, before), span = shape.width - 2 * gap;
        int edge = is_filled || before - gap > span ? span : before > gap ? before - gap : 1;
        int rows[] = {shape.y + row, shape.y + shape.height - 1 - row};
        for (int i = 0; i < 2; i++) {
            fill_rect(shape.x + gap, rows[i], edge, 1, colour);
            if (edge < span)
                fill_rect(shape.x + gap + span - edge, rows[i], edge, 1, colour);
        }
        before = gap;
    }
    int top = shape.y + corner_rows, rows = shape.height - 2 * corner_rows;
    fill_rect(shape.x, top, is_filled ? shape.width : 1, rows, colour);
    fill_rect(shape.x + shape.width - 1, top, 1, rows, colour);
}

void draw_oval(int x, int y, int width, int height, int colour) {
    draw_rounded((Rounded){x, y, width, height, width, height}, false, colour);
}

void fill_oval(int x, int y, int width, int height, int colour) {
    draw_rounded((Rounded){x, y, width, height, width, height}, true, colour);
}

static Rounded round_rect(int x, int y, int width, int height, int radius) {
    int across = width < height ? width : height;
    if (radius <= across / 2)
        across = radius > 0 ? 2 * radius : 0;
    return (Rounded){x, y, width, height, across, across};
}

void draw_round_rect(int x, int y, int width, int height, int radius, int colour) {
    draw_rounded(round_rect(x, y, width, height, radius), false, colour);
}

void fill_round_rect(int x, int y, int width, int height, int radius, int colour) {
    draw_rounded(round_rect(x, y, width, height, radius), true, colour);
}

/* A side of a triangle, followed downwards. */
typedef struct {
    Fixed x, step;
} Side;

static Side side(Point from, Point to) {
    Fixed step = to.y == from.y ? 0 : FIXED(to.x - from.x) / (to.y - from.y);
    return (Side){FIXED(from.x) + FIXED(1) / 2, step};
}

static void fill_between(Side *one, Side other, int y, int end, int colour) {
    for (; y < end; y++, one->x += one->step, other.x += other.step) {
        int a = one->x >> 16, b = other.x >> 16;
        fill_rect(a < b ? a : b, y, (a < b ? b - a : a - b) + 1, 1, colour);
    }
}

static void order(Point *upper, Point *lower) {
    if (upper->y > lower->y) {
        Point held = *upper;
        *upper = *lower;
        *lower = held;
    }
}

void fill_triangle(int x0, int y0, int x1, int y1, int x2, int y2, int colour) {
    Point top = {x0, y0}, middle = {x1, y1}, bottom = {x2, y2};
    order(&top, &middle);
    order(&middle, &bottom);
    order(&top, &middle);
    if (top.y == bottom.y)
        draw_line(middle.x, top.y, bottom.x, top.y, colour);
    Side longest = side(top, bottom);
    fill_between(&longest, side(top, middle), top.y, middle.y, colour);
    fill_between(&longest, side(middle, bottom), middle.y, bottom.y + 1, colour);
}

void fill_pattern(int x, int y, int width, int height, unsigned pattern, int colour) {
    x -= __camera_x;
    y -= __camera_y;
    trim_to_screen(&x, &width, WIDEST_SCREEN);
    trim_to_screen(&y, &height, VC3_VIDEO_HEIGHT);
    if (width <= 0 || height <= 0)
        return;
    /* Four rows as a 1-bit sprite, turned so that the pattern's corner stays at the screen's. */
    uint8_t rows[4][WIDEST_SCREEN / 8];
    for (int row = 0; row < 4; row++) {
        unsigned bits = pattern >> (3 - (y + row) % 4) * 4 & 15;
        __builtin_memset(rows[row], bits * 0x111 >> (4 - x % 4) & 0xFF, sizeof rows[row]);
    }
    for (; height > 0; height -= 4, y += 4)
        blit(x, y, width, height < 4 ? height : 4, rows, colour, DRAW_1_BIT, sizeof rows[0]);
}
