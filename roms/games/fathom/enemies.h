/* The station's machines. */
#pragma once
#include "things.h"

int enemy_health(Kind kind);
void enemy_update(Thing *enemy);
