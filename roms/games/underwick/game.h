/* The state of a game. It holds no pointers, so saving it is writing it. */
#pragma once
#include "tiles.h"

/* A place is a square's number, row by row, so a step is one addition. */
enum { MAP_WIDTH = 40, MAP_HEIGHT = 22, PLACES = MAP_WIDTH * MAP_HEIGHT };
enum { NORTH = -MAP_WIDTH, SOUTH = MAP_WIDTH, WEST = -1, EAST = 1 };
static const int steps[4] = {NORTH, SOUTH, WEST, EAST};

enum { DEEPEST = 6, FULL_OIL = 600, MOST_MONSTERS = 28, LOG_LINES = 20 };

/* The music leaves this voice free. */
enum { EFFECT_VOICE = 3 };

enum { UNKNOWN, REMEMBERED, IN_SIGHT };

typedef struct {
    uint8_t terrain; /* a Tile */
    uint8_t item;    /* a Tile, or 0 */
    uint8_t monster; /* an index into game.monsters, or 0 */
    uint8_t sight;
    uint8_t glow[4]; /* the braziers' light on each of its four cells */
} Square;

typedef struct {
    uint8_t kind; /* a Tile, or 0 in a free slot */
    bool awake;
    int place, health;
} Monster;

enum { PACK_KINDS = MAP_SCROLL - POTION + 1 };

typedef struct {
    int place;
    int health, most_health, oil;
    int rank, experience;
    int weapon, armour;
    int gold;
    int webbed; /* turns until the hero can walk again */
    uint8_t pack[PACK_KINDS];
    bool has_ember;
} Hero;

typedef struct {
    char text[COLUMNS + 1];
    uint8_t colour;
} Message;

typedef struct {
    int depth;
    uint32_t turn;
    Hero hero;
    Monster monsters[MOST_MONSTERS]; /* the first is never used */
    Square map[PLACES];
    Message log[LOG_LINES]; /* the newest first */
    int fresh_messages;     /* those since the hero last acted */
    uint8_t foe;            /* the monster whose health is shown, or 0 */
} Game;

extern Game game;

static inline int column_of(int place) { return (unsigned)place % MAP_WIDTH; }
static inline int row_of(int place) { return (unsigned)place / MAP_WIDTH; }
static inline int least(int a, int b) { return a < b ? a : b; }
static inline int greatest(int a, int b) { return a > b ? a : b; }
static inline bool one_in(unsigned odds) { return random_below(odds) == 0; }

static inline bool is_wall(int place) { return game.map[place].terrain <= ORNATE_WALL; }

static inline bool is_floor(int place) {
    return game.map[place].terrain >= FLOOR && game.map[place].terrain <= LITTER;
}

/* A closed door counts, since walking into it opens it. */
static inline bool is_passable(int place) {
    uint8_t terrain = game.map[place].terrain;
    return is_floor(place) || (terrain >= DOOR && terrain <= STAIRS);
}
