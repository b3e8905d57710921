/* Field of view by symmetric shadowcasting: if you see a square, it sees you. Each quarter of the
 * view is scanned a row at a time, between two slopes that walls make narrower. */
#include "sight.h"

enum { LANTERN_SIZES = 4, BRAZIER_REACH = 4 };

typedef struct {
    int side, depth;
} Slope;

typedef struct {
    int origin;
    int outward, sideways; /* steps on the map */
    int deepest;
    void (*visit)(int place, int across, int down);
} Quarter;

LanternLight *lantern;

static LanternLight lanterns[LANTERN_SIZES];
static uint8_t brazier_light[2 * BRAZIER_REACH + 1][2 * BRAZIER_REACH + 1][4];
/* Squares on a diagonal are in two quarters, and so are listed twice. */
static int in_sight[2 * (2 * VIEW_DOWN + 1) * (2 * VIEW_ACROSS + 1)], in_sight_count;

/* Fills in the light on a square's cells. `reach` is in quarters of a square. */
static void shine(uint8_t light[4], int across, int down, int reach) {
    for (int cell = 0; cell < 4; cell++) {
        int x = across * 4 + (cell % 2 ? 1 : -1), y = down * 4 + (cell / 2 ? 1 : -1);
        int far = x * x + y * y, edge = reach * reach;
        light[cell] = (far < edge) + (far < edge * 3 / 4) + (far < edge / 2) + (far < edge / 4);
    }
}

void sight_prepare(void) {
    static const int reaches[LANTERN_SIZES] = {8, 14, 19, 24};
    for (int down = -VIEW_DOWN; down <= VIEW_DOWN; down++)
        for (int across = -VIEW_ACROSS; across <= VIEW_ACROSS; across++)
            for (int size = 0; size < LANTERN_SIZES; size++)
                shine(lanterns[size][down + VIEW_DOWN][across + VIEW_ACROSS], across, down,
                      reaches[size]);
    for (int down = -BRAZIER_REACH; down <= BRAZIER_REACH; down++)
        for (int across = -BRAZIER_REACH; across <= BRAZIER_REACH; across++)
            shine(brazier_light[down + BRAZIER_REACH][across + BRAZIER_REACH], across, down,
                  BRAZIER_REACH * 4 + 3);
}

/* The square that a slope crosses at `depth`. An exact tie goes up if `round_up`. */
static int crossing(Slope slope, int depth, bool round_up) {
    unsigned from_edge = 2 * depth * (slope.side + slope.depth) + slope.depth - !round_up;
    return from_edge / (2 * slope.depth) - depth;
}

static void scan(const Quarter *quarter, int depth, Slope start, Slope end) {
    if (depth > quarter->deepest)
        return;
    int first = crossing(start, depth, true), last = crossing(end, depth, false);
    int place = quarter->origin + depth * quarter->outward + first * quarter->sideways;
    bool was_open = false;
    for (int side = first; side <= last; side++, place += quarter->sideways) {
        bool open = !is_wall(place) && game.map[place].terrain != DOOR;
        bool centre_shows = (side > first || side * start.depth >= depth * start.side) &&
                            (side < last || side * end.depth <= depth * end.side);
        if (!open || centre_shows) {
            int out = quarter->outward < 0 ? -depth : depth;
            if (quarter->sideways == EAST)
                quarter->visit(place, side, out);
            else
                quarter->visit(place, out, side);
        }
        Slope edge = {2 * side - 1, 2 * depth};
        if (open && !was_open && side > first)
            start = edge;
        else if (!open && was_open)
            scan(quarter, depth + 1, start, edge);
        was_open = open;
    }
    if (was_open)
        scan(quarter, depth + 1, start, end);
}

/* Visits what can be seen from `origin`. The map's border is solid, so no scan leaves it. */
static void survey(int origin, int across, int down, void (*visit)(int, int, int)) {
    visit(origin, 0, 0);
    for (int i = 0; i < 4; i++) {
        bool upright = steps[i] == NORTH || steps[i] == SOUTH;
        Quarter quarter = {origin, steps[i], upright ? EAST : SOUTH, upright ? down : across,
                           visit};
        scan(&quarter, 1, (Slope){-1, 1}, (Slope){1, 1});
    }
}

static bool any_light(const uint8_t light[4]) { return light[0] | light[1] | light[2] | light[3]; }

static void notice(int place, int across, int down) {
    Square *square = &game.map[place];
    if (down < -VIEW_DOWN || down > VIEW_DOWN)
        return;
    if (any_light((*lantern)[down + VIEW_DOWN][across + VIEW_ACROSS]) || any_light(square->glow)) {
        square->sight = IN_SIGHT;
        in_sight[in_sight_count++] = place;
    }
}

void sight_look(void) {
    while (in_sight_count) {
        Square *square = &game.map[in_sight[--in_sight_count]];
        if (square->sight == IN_SIGHT)
            square->sight = REMEMBERED;
    }
    int oil = game.hero.oil;
    lantern = &lanterns[(oil > 0) + (oil > FULL_OIL / 6) + (oil > FULL_OIL / 3)];
    survey(game.hero.place, VIEW_ACROSS, VIEW_DOWN, notice);
}

static void add_glow(int place, int across, int down) {
    const uint8_t *light = brazier_light[down + BRAZIER_REACH][across + BRAZIER_REACH];
    uint8_t *glow = game.map[place].glow;
    for (int cell = 0; cell < 4; cell++)
        glow[cell] = greatest(glow[cell], light[cell]);
}

void sight_kindle(int place) {
    game.map[place].terrain = BRAZIER;
    survey(place, BRAZIER_REACH, BRAZIER_REACH, add_glow);
}
