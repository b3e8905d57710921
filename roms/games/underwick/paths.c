#include "paths.h"
#include <string.h>

uint8_t distances[PLACES];

/* A breadth-first search. */
int paths_measure(int origin, int most) {
    static int queue[PLACES];
    int count = 0;
    memset(distances, OUT_OF_REACH, sizeof distances);
    distances[origin] = 0;
    queue[count++] = origin;
    for (int next = 0; next < count && count < most; next++) {
        int place = queue[next];
        for (int i = 0; i < 4; i++) {
            int beside = place + steps[i];
            if (distances[beside] == OUT_OF_REACH && is_passable(beside)) {
                distances[beside] = least(distances[place] + 1, OUT_OF_REACH - 1);
                queue[count++] = beside;
            }
        }
    }
    return queue[count - 1];
}
