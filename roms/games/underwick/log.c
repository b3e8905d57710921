#include "log.h"
#include "game.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void say(int colour, const char *format, ...) {
    memmove(game.log + 1, game.log, sizeof game.log - sizeof(Message));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(game.log[0].text, sizeof game.log[0].text, format, arguments);
    va_end(arguments);
    game.log[0].colour = colour;
    game.fresh_messages++;
}

void log_draw(int last_row, int count, int bright) {
    page_clear(0, last_row - count + 1, COLUMNS, count, BLACK);
    for (int age = 0; age < count; age++)
        page_text(0, last_row - age, game.log[age].text, age < bright ? game.log[age].colour : TAN);
}
