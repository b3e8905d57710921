#include "sounds.h"
#include "player.h"

enum { LOUDEST = 80, SOFTEST = 12 };

void sound_from(Vector place, int channel, const Sound *sound) {
    int volume = LOUDEST - rough_distance(place, player.place) / (CELL / 5);
    sound_play(channel, sound, greatest(volume, SOFTEST), false);
}
