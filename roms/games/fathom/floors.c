/* The floor and ceiling, in rows. A row has one depth, so it is a straight line across the deck's
 * surface, in one shade. Only the spans that the walls left bare are drawn. */
#include "light.h"
#include "view.h"

/* Places on the surface have 16 bits after the point. A span never passes a wall, so it stays
 * on the surface. */
typedef struct {
    uint32_t u, v; /* at the screen's left edge */
    int32_t du, dv;
    const uint8_t *shade;
    int start; /* of the span that is open */
} Row;

static Row rows[HORIZON];

static void aim_row(Row *row, int y) {
    enum { SCALE = 65536L * SURFACE_TEXELS / CELL };
    long depth = (long)FOCAL_LENGTH * CELL / (2 * y + 1);
    int32_t ahead_u = depth * view.direction.x / (UNIT / SCALE);
    int32_t ahead_v = depth * view.direction.y / (UNIT / SCALE);
    row->du = -ahead_v / FOCAL_LENGTH;
    row->dv = ahead_u / FOCAL_LENGTH;
    row->u = (long)view.eye.x * SCALE + ahead_u - row->du * (VIEW_WIDTH / 2);
    row->v = (long)view.eye.y * SCALE + ahead_v - row->dv * (VIEW_WIDTH / 2);
    row->shade = view_shade(NORMAL_SHADE * 8, depth < INT16_MAX ? depth : INT16_MAX);
}

static void draw_span(int y, int end) {
    const Row *row = &rows[y];
    const uint8_t *shade = row->shade;
    uint8_t *upper = view.pixels + (HORIZON - 1 - y) * VIEW_WIDTH + row->start;
    uint8_t *lower = upper + (2L * y + 1) * VIEW_WIDTH;
    uint32_t u = row->u + row->du * row->start, du = row->du;
    uint32_t v = row->v + row->dv * row->start, dv = row->dv;
    for (int count = end - row->start; count; count--, u += du, v += dv) {
        const TexelPair *pair = &surface[v >> 16][u >> 16];
        *upper++ = shade[pair->upper];
        *lower++ = shade[pair->lower];
    }
}

void floors_draw(void) {
    for (int y = 0; y < HORIZON; y++)
        aim_row(&rows[y], y);
    /* Where the walls get shorter, spans begin. Where they get taller, spans end. */
    int covered = HORIZON;
    for (int x = 0; x <= VIEW_WIDTH; x++) {
        int reach = x < VIEW_WIDTH ? view.wall_reach[x] : HORIZON;
        while (covered > reach)
            rows[--covered].start = x;
        while (covered < reach)
            draw_span(covered++, x);
    }
}
