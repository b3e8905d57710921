/* The first colours of palette.png. The rest are used only by pictures. */
#ifndef COLOURS_H
#define COLOURS_H

enum { INK = 1, WHITE, CREAM, GOLD, AMBER, ORANGE, RUST, BROWN, LIME = 16, ICE_BLUE = 20 };

#endif
