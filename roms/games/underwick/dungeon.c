/* A floor is a grid of rooms, joined as a random tree with a few loops. Nothing that comes later
 * can cut a path, so every floor can be finished. */
#include "dungeon.h"
#include "assets.h"
#include "monsters.h"
#include "paths.h"
#include "sight.h"
#include <string.h>

enum { ROOMS_ACROSS = 4, ROOMS_DOWN = 3, ROOMS = ROOMS_ACROSS * ROOMS_DOWN };
enum { PLOT_WIDTH = MAP_WIDTH / ROOMS_ACROSS, PLOT_HEIGHT = MAP_HEIGHT / ROOMS_DOWN };

typedef struct {
    int corner, width, height;
    bool joined;
} Room;

static const Floor floors[DEEPEST] = {
    {"The Cellars", CELLARS, cellars_mml, {RAT, RAT, RAT, BAT}},
    {"The Old Gaol", CELLARS, cellars_mml, {RAT, BAT, SLIME, GOBLIN}},
    {"The Dripping Caves", CAVES, caves_mml, {BAT, SLIME, GOBLIN, SPIDER}},
    {"The Glowcap Deeps", CAVES, caves_mml, {GOBLIN, SPIDER, SKELETON, SHADE}},
    {"The Ossuary", CRYPT, crypt_mml, {SKELETON, SKELETON, SHADE, GOLEM}},
    {"The Cold Hearth", CRYPT, crypt_mml, {SKELETON, SPIDER, SHADE, GOLEM}},
};

static Room rooms[ROOMS];

const Floor *dungeon_floor(void) { return &floors[game.depth - 1]; }

static int place_inside_border(void) {
    int row = random_between(1, MAP_HEIGHT - 2);
    return row * MAP_WIDTH + random_between(1, MAP_WIDTH - 2);
}

static int place_in(const Room *room) {
    int row = random_below(room->height);
    return room->corner + row * MAP_WIDTH + random_below(room->width);
}

static int middle_of(const Room *room) {
    return room->corner + room->height / 2 * MAP_WIDTH + room->width / 2;
}

static bool is_empty(int place) {
    return is_floor(place) && !game.map[place].item && !game.map[place].monster &&
           place != game.hero.place;
}

int dungeon_empty_place(void) {
    for (;;) {
        int place = place_inside_border();
        if (is_empty(place))
            return place;
    }
}

/* ---- Digging ---- */

static void dig_room(Room *room, int plot_column, int plot_row) {
    int width = random_between(5, PLOT_WIDTH - 2), height = random_between(4, PLOT_HEIGHT - 1);
    int left = plot_column * PLOT_WIDTH + random_between(1, PLOT_WIDTH - 1 - width);
    int top = plot_row * PLOT_HEIGHT + random_between(1, PLOT_HEIGHT - height);
    *room = (Room){top * MAP_WIDTH + left, width, height, false};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            game.map[room->corner + y * MAP_WIDTH + x].terrain = FLOOR;
}

static void dig_passage(const Room *from, const Room *to) {
    int place = middle_of(from), goal = middle_of(to);
    while (place != goal) {
        if (column_of(place) != column_of(goal))
            place += column_of(place) < column_of(goal) ? EAST : WEST;
        else
            place += place < goal ? SOUTH : NORTH;
        game.map[place].terrain = FLOOR;
    }
}

static void join_rooms(void) {
    rooms[0].joined = true;
    for (int apart = ROOMS - 1; apart;) {
        int index = random_below(ROOMS), other = index + (one_in(2) ? 1 : ROOMS_ACROSS);
        if (other >= ROOMS || (other == index + 1 && other % ROOMS_ACROSS == 0))
            continue;
        Room *a = &rooms[index], *b = &rooms[other];
        if (a->joined != b->joined) {
            dig_passage(a, b);
            a->joined = b->joined = true;
            apart--;
        } else if (a->joined && one_in(12)) {
            dig_passage(a, b);
        }
    }
}

/* Crumbles rock that lies beside floor, which turns rooms into caves. */
static void erode(void) {
    for (int tries = 0; tries < 420; tries++) {
        int place = place_inside_border();
        if (is_floor(place + steps[random_below(4)]))
            game.map[place].terrain = FLOOR;
    }
}

/* ---- Furnishing ---- */

/* Could this place be blocked? Yes, if the open places round it make one unbroken arc. */
static bool can_block(int place) {
    static const int ring[8] = {NORTH, NORTH + EAST, EAST, SOUTH + EAST,
                                SOUTH, SOUTH + WEST, WEST, NORTH + WEST};
    if (!is_empty(place))
        return false;
    int arcs = 0;
    for (int i = 0; i < 8; i++)
        arcs += is_passable(place + ring[i]) && !is_passable(place + ring[(i + 1) % 8]);
    return arcs <= 1;
}

static bool block(int place, Tile terrain) {
    bool possible = can_block(place);
    if (possible)
        game.map[place].terrain = terrain;
    return possible;
}

static void hang_door(int place, int along, int across) {
    if (is_floor(place) && is_wall(place - across) && is_wall(place + across) &&
        is_floor(place - along) && is_floor(place + along) && !one_in(4))
        game.map[place].terrain = DOOR;
}

static void hang_doors(const Room *room) {
    for (int x = 0; x < room->width; x++)
        hang_door(room->corner + NORTH + x, SOUTH, EAST);
    for (int y = 0; y < room->height; y++)
        hang_door(room->corner + WEST + y * MAP_WIDTH, EAST, SOUTH);
}

static void flood(int place, int size) {
    if (size && block(place, WATER))
        for (int i = 0; i < 4; i++)
            flood(place + steps[i], one_in(4) ? 0 : size - 1);
}

static void furnish(const Room *room, Region region) {
    int hearth = room->corner + MAP_WIDTH + (one_in(2) ? 1 : room->width - 2);
    if (!one_in(3) && block(hearth, COLD_BRAZIER) && one_in(2))
        sight_kindle(hearth);
    if (one_in(region == CAVES ? 2 : 7))
        flood(place_in(room), 3);
    for (int count = random_below(4); count; count--)
        block(place_in(room), OBSTACLE);
}

void dungeon_dress(void) {
    for (int place = 0; place < PLACES + NORTH; place++) {
        uint8_t *terrain = &game.map[place].terrain;
        if (*terrain == ROCK && !is_wall(place + SOUTH))
            *terrain = one_in(5) ? ORNATE_WALL : WALL;
        else if (*terrain == FLOOR && one_in(3))
            *terrain = one_in(5) ? LITTER : WORN_FLOOR;
    }
}

/* ---- Stocking ---- */

static void scatter(Tile item, int count) {
    while (count--)
        game.map[dungeon_empty_place()].item = item;
}

static void stock(const Floor *floor) {
    scatter(COINS, 5);
    scatter(POTION, 2);
    scatter(OIL, 1);
    scatter(game.depth % 2 ? WEAPON : ARMOUR, 1);
    for (int scrolls = 0; scrolls < 2; scrolls++)
        scatter(random_between(FLARE_SCROLL, MAP_SCROLL), 1);
    for (int count = 9 + game.depth; count;) {
        int place = dungeon_empty_place();
        if (distances[place] > 6) {
            monster_add(floor->monsters[random_below(4)], place);
            count--;
        }
    }
}

void dungeon_dig(void) {
    const Floor *floor = dungeon_floor();
    memset(game.map, 0, sizeof game.map);
    memset(game.monsters, 0, sizeof game.monsters);
    game.foe = 0;

    for (int i = 0; i < ROOMS; i++)
        dig_room(&rooms[i], i % ROOMS_ACROSS, i / ROOMS_ACROSS);
    join_rooms();
    if (floor->region == CAVES)
        erode();
    else
        for (int i = 0; i < ROOMS; i++)
            hang_doors(&rooms[i]);
    game.hero.place = middle_of(&rooms[random_below(ROOMS)]);
    for (int i = 0; i < ROOMS; i++)
        furnish(&rooms[i], floor->region);
    dungeon_dress();

    int farthest = paths_measure(game.hero.place, PLACES);
    if (game.depth < DEEPEST)
        game.map[farthest].terrain = STAIRS;
    else
        monster_add(SNUFFER, farthest);
    stock(floor);
}
