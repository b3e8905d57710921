/* The message log. */
#pragma once

/* Adds a message of up to one line. */
__attribute__((format(printf, 2, 3))) void say(int colour, const char *format, ...);
/* Draws the newest `count` messages, ending on `last_row`. All but the newest `bright` are dim. */
void log_draw(int last_row, int count, int bright);
