#include "chart.h"
#include "deck.h"
#include "player.h"
#include "ray.h"
#include "things.h"
#include "view.h"

enum { SCALE = 7 }; /* pixels to a cell */

static Vector on_chart(Vector place) {
    return (Vector){(long)place.x * SCALE / CELL, (long)place.y * SCALE / CELL};
}

static int colour_of(const Cell *cell) {
    switch (cell->wall) {
    case 0:
        return SEA + 7;
    case PLAIN_DOOR:
        return BRASS;
    case RED_DOOR:
        return RED;
    case BLUE_DOOR:
        return BLUE;
    case LIFT:
        return GREEN;
    default:
        return SEA + 15;
    }
}

static void draw_player(Vector at) {
    Vector tip = plus(at, vector_at(player.angle, 6));
    for (int side = -1; side <= 1; side += 2) {
        Vector wing = plus(at, vector_at(player.angle + side * (QUARTER_TURN / 2 * 3), 4));
        draw_line(tip.x, tip.y, wing.x, wing.y, WHITE);
        draw_line(at.x, at.y, wing.x, wing.y, WHITE);
    }
}

/* With no view to cast them, a few rays keep the chart growing. */
static void look_ahead(void) {
    for (int turn = -QUARTER_TURN / 2; turn <= QUARTER_TURN / 2; turn += QUARTER_TURN / 128)
        ray_cast(player.place, vector_at(player.angle + turn, UNIT));
}

void chart_draw(const char *title) {
    look_ahead();
    Vector centre = on_chart(player.place);
    draw_clear(SEA + 1);
    draw_camera(centre.x - VIEW_WIDTH / 2, centre.y - HORIZON);
    for (int line = -MAP_SIDE * SCALE; line < 2 * MAP_SIDE * SCALE; line += 2 * SCALE) {
        fill_rect(line, centre.y - HORIZON, 1, VIEW_HEIGHT, SEA + 3);
        fill_rect(centre.x - VIEW_WIDTH / 2, line, VIEW_WIDTH, 1, SEA + 3);
    }
    for (int row = 0; row < MAP_SIDE; row++)
        for (int column = 0; column < MAP_SIDE; column++)
            if (cells[row][column].seen)
                fill_rect(column * SCALE, row * SCALE, SCALE, SCALE,
                          colour_of(&cells[row][column]));
    EACH_THING(thing) {
        Vector at = on_chart(thing->place);
        if (thing->kind <= PEARL && cell_at(thing->place)->seen)
            fill_circle(at.x, at.y, 1,
                        thing->kind == RED_KEY    ? RED
                        : thing->kind == BLUE_KEY ? BLUE
                                                  : AMBER);
    }
    draw_player(centre);
    draw_camera(0, 0);
    draw_text(6, VIEW_HEIGHT - 14, title, FOAM);
}
