#include "sparks.h"
#include "assets.h"
#include "colours.h"

enum { BLAST_FRAME_TIME = 4 };

static Thing sparks[32], blasts[4];
static int shake;

/* The newest spark takes the place of the oldest, so no time goes on looking for a slot. */
void add_sparks(const Thing *at, int count, int colour) {
    static unsigned next;
    for (int i = 0; i < count; i++) {
        int angle = random_below(256), speed = random_between(12, 44);
        sparks[next++ % COUNT(sparks)] =
            (Thing){.life = speed / 2 + 12, .x = at->x, .y = at->y, .dx = cosine(angle, speed),
                    .dy = sine(angle, speed), .colour = i % 3 ? colour : WHITE};
    }
}

void add_blast(const Thing *at, int scatter) {
    add_thing(blasts, COUNT(blasts),
              (Thing){.life = BLAST_PNG_FRAMES * BLAST_FRAME_TIME,
                      .x = at->x + random_between(-scatter, scatter),
                      .y = at->y + random_between(-scatter, scatter), .dx = -8});
}

void shake_screen(int frames) { shake = frames; }

int shake_offset(void) { return sine(shake * 80, shake / 4); }

void sparks_move(void) {
    shake -= shake > 0;
    EACH(spark, sparks) {
        move_thing(spark);
        spark->dy++;
        spark->life--;
    }
    EACH(blast, blasts) {
        move_thing(blast);
        blast->life--;
    }
}

void sparks_draw(void) {
    EACH(blast, blasts) draw_thing(blast, &blast_png, blast->age / BLAST_FRAME_TIME);
    EACH(spark, sparks) {
        int size = spark->life > 10 ? 2 : 1;
        fill_rect(spark->x >> 4, spark->y >> 4, size, size, spark->colour);
    }
}
