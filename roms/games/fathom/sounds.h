/* Who plays where. The music has voices 0 to 2. */
#pragma once
#include "assets.h"
#include "space.h"

enum { EFFECT_VOICE = 3 };
enum { GUN_CHANNEL, DOOR_CHANNEL, BLAST_CHANNEL };

/* Plays a sample, the more softly the farther it is from the player. */
void sound_from(Vector place, int channel, const Sound *sound);
