/* A game's frame, over and over: actors that think, move, collide with walls and each other, and are drawn. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum { COLUMNS = 20, ROWS = 15, TILE = 8, SUBPIXELS = 16, ACTORS = 48, SIZE = 6 };
enum kind { NOBODY, HERO, CHASER, BOUNCER, SHOT };

struct actor {
    int x, y, dx, dy;
    unsigned char kind, health, timer;
};

static struct actor actors[ACTORS];
static unsigned char walls[ROWS][COLUMNS], screen[ROWS * TILE][COLUMNS * TILE], sprites[5][SIZE][SIZE];
static long score;

static int is_blocked(int x, int y)
{
    x /= SUBPIXELS;
    y /= SUBPIXELS;
    return walls[y / TILE][x / TILE] || walls[(y + SIZE - 1) / TILE][(x + SIZE - 1) / TILE];
}

static void spawn(enum kind kind, int x, int y)
{
    for (struct actor *actor = actors; actor < actors + ACTORS && !is_blocked(x, y); actor++) {
        if (actor->kind == NOBODY) {
            *actor = (struct actor){x, y, 0, 0, kind, kind == SHOT ? 1 : 3, 0};
            actor->dx = random_below(61) - 30;
            actor->dy = random_below(61) - 30;
            return;
        }
    }
}

static int toward(int from, int to, int speed)
{
    return from < to ? speed : from > to ? -speed : 0;
}

static void think(struct actor *actor)
{
    actor->timer++;
    switch (actor->kind) {
    case HERO:
        if (actor->timer % 4 == 0)
            spawn(SHOT, actor->x, actor->y);
        if (actor->timer % 32 == 0)
            actor->dx = random_below(33) - 16;
        break;
    case CHASER:
        actor->dx = (actor->dx * 3 + toward(actor->x, actors[0].x, 12)) / 4;
        actor->dy = (actor->dy * 3 + toward(actor->y, actors[0].y, 12)) / 4;
        break;
    case BOUNCER:
        if (actor->dy < 40)
            actor->dy++;
        break;
    case SHOT:
        if (actor->timer > 50)
            actor->kind = NOBODY;
        break;
    }
}

static void move(struct actor *actor)
{
    if (is_blocked(actor->x + actor->dx, actor->y))
        actor->dx = -actor->dx;
    else
        actor->x += actor->dx;
    if (is_blocked(actor->x, actor->y + actor->dy))
        actor->dy = -actor->dy;
    else
        actor->y += actor->dy;
}

static void collide(struct actor *shot)
{
    for (int i = 1; i < ACTORS; i++) {
        struct actor *target = &actors[i];
        if (target->kind != CHASER && target->kind != BOUNCER)
            continue;
        if (abs(target->x - shot->x) < SIZE * SUBPIXELS && abs(target->y - shot->y) < SIZE * SUBPIXELS) {
            shot->kind = NOBODY;
            if (--target->health == 0) {
                score += target->kind == CHASER ? 50 : 20;
                target->kind = NOBODY;
            }
            return;
        }
    }
}

static void draw(const struct actor *actor)
{
    int left = actor->x / SUBPIXELS, top = actor->y / SUBPIXELS;
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            unsigned char colour = sprites[actor->kind][y][actor->dx < 0 ? SIZE - 1 - x : x];
            if (colour)
                screen[top + y][left + x] = colour;
        }
    }
}

static void play_frame(int frame)
{
    int x = (TILE + random_below((COLUMNS - 3) * TILE)) * SUBPIXELS;
    if (frame % 3 == 0)
        spawn(frame % 2 ? CHASER : BOUNCER, x, TILE * SUBPIXELS);
    for (int i = 0; i < ACTORS; i++) {
        if (actors[i].kind == NOBODY)
            continue;
        think(&actors[i]);
        move(&actors[i]);
        if (actors[i].kind == SHOT)
            collide(&actors[i]);
        draw(&actors[i]);
    }
}

int main(void)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            walls[row][column] = row % (ROWS - 1) == 0 || column % (COLUMNS - 1) == 0 ||
                                 (row % 4 == 3 && column % 5 == 2);
    for (int i = 0; i < 5 * SIZE * SIZE; i++)
        sprites[i / (SIZE * SIZE)][i / SIZE % SIZE][i % SIZE] = random_below(4);
    spawn(HERO, 80 * SUBPIXELS, 72 * SUBPIXELS);
    for (int round = 0; round < ROUNDS(1800); round++) {
        memset(screen, 0, sizeof screen);
        for (int frame = 0; frame < 60; frame++)
            play_frame(frame);
        for (int i = 0; i < ROWS * TILE; i++)
            check(screen[i][i] + score);
    }
    return report("arena");
}
