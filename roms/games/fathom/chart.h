/* The map of what the player has seen. */
#pragma once

/* Draws it in place of the view. */
void chart_draw(const char *title);
