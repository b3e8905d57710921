#include "items.h"
#include "assets.h"
#include "dungeon.h"
#include "frame.h"
#include "hero.h"
#include "log.h"
#include "monsters.h"
#include "view.h"

enum { FLASK_OIL = 350, FLARE_DAMAGE = 20 };

static void drink(void) {
    hero_heal(game.hero.most_health * 2 / 3);
    say(GREEN, "Your wounds close.");
}

static void refill(void) {
    game.hero.oil = least(game.hero.oil + FLASK_OIL, FULL_OIL);
    say(FLAME, "Your lantern burns bright.");
}

static void flare(void) {
    say(FLAME, "White fire leaps from the page!");
    for (int i = MOST_MONSTERS - 1; i > 0; i--) {
        Monster *monster = &game.monsters[i];
        if (monster->kind && game.map[monster->place].sight == IN_SIGHT) {
            view_flash(monster->place, SPARK);
            monster_hurt(monster, FLARE_DAMAGE);
        }
    }
}

static void blink(void) {
    game.hero.place = dungeon_empty_place();
    game.hero.webbed = 0;
    say(BLUE, "You are suddenly somewhere else.");
}

static void reveal(void) {
    for (int place = MAP_WIDTH; place < PLACES - MAP_WIDTH; place++) {
        if (!is_wall(place))
            for (int row = NORTH; row <= SOUTH; row += SOUTH)
                for (int column = WEST; column <= EAST; column++)
                    if (game.map[place + row + column].sight == UNKNOWN)
                        game.map[place + row + column].sight = REMEMBERED;
        /* The whole map is more than one frame's work. */
        if (place % 128 == 0)
            frame_next();
    }
    say(GREEN, "The floor's plan fills your mind.");
}

static const PackItem pack_items[PACK_KINDS] = {
    {"healing potion", "Heals most of your wounds", drink},
    {"flask of oil", "Refills your lantern", refill},
    {"flare scroll", "Burns every foe in sight", flare},
    {"blink scroll", "Takes you somewhere else", blink},
    {"map scroll", "Charts the whole floor", reveal},
};

const PackItem *items_describe(Tile item) { return &pack_items[item - POTION]; }
uint8_t *items_carried(Tile item) { return &game.hero.pack[item - POTION]; }

void items_use(Tile item) {
    --*items_carried(item);
    effect_play(EFFECT_VOICE, magic_mml);
    items_describe(item)->use();
}

void items_pick_up(Square *square) {
    /* Each lies on every other floor, and is better than the one before. */
    static const char *const weapons[] = {"a short sword", "a warden's sabre", "the Dawnblade"};
    static const char *const armours[] = {"a leather jerkin", "a mail shirt", "runed plate"};
    Hero *hero = &game.hero;
    int grade = (game.depth - 1) / 2;
    switch (square->item) {
    case COINS: {
        int coins = random_between(5, 15) * game.depth;
        hero->gold += coins;
        say(GOLD, "You find %d gold.", coins);
        break;
    }
    case WEAPON:
        hero->weapon = grade + 1;
        say(BLUE, "You take up %s.", weapons[grade]);
        break;
    case ARMOUR:
        hero->armour = grade + 1;
        say(BLUE, "You put on %s.", armours[grade]);
        break;
    case EMBER:
        hero->has_ember = true;
        say(GOLD, "The First Ember is yours!");
        break;
    default:
        ++*items_carried(square->item);
        say(PALE, "You pack a %s.", items_describe(square->item)->name);
    }
    effect_play(EFFECT_VOICE, square->item == COINS ? coins_mml : take_mml);
    square->item = 0;
}
