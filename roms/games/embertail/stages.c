#include "stages.h"
#include "assets.h"
#include "colours.h"

enum { SAVE_VERSION = 1 };

const Stage stages[STAGES] = {
    {&wood_tmx, &wood_tmx_ground, wood_mml, {LIME, -5, 3}},
    {&cave_tmx, &cave_tmx_ground, cave_mml, {ICE_BLUE, 1, -2}},
    {&ruins_tmx, &ruins_tmx_ground, ruins_mml, {AMBER, -12, 2}},
    {&peak_tmx, &peak_tmx_ground, peak_mml, {WHITE, -4, 7}},
};

Record records[STAGES];

const char *stage_title(int stage) {
    return property_text(stages[stage].level->properties, "title", "");
}

bool stage_is_open(int stage) {
    return stage == 0 || (stage > 0 && stage < STAGES && records[stage - 1].seconds);
}

void records_load(void) { save_read("records", SAVE_VERSION, records, sizeof records); }

bool records_offer(int stage, Record result) {
    Record *best = &records[stage];
    bool quicker = !best->seconds || result.seconds < best->seconds;
    bool richer = result.embers > best->embers;
    if (quicker)
        best->seconds = result.seconds;
    if (richer)
        best->embers = result.embers;
    if (quicker || richer)
        save_write("records", SAVE_VERSION, records, sizeof records);
    return quicker || richer;
}
