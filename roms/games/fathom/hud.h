/* What is drawn over the view: the gun, messages and the status bar. */
#pragma once

/* Shows a message for a while. NULL takes it away. */
void hud_say(const char *message);
void hud_draw_gun(void);
void hud_draw_status(int deck_number);
/* Centred, with a shadow. */
void hud_draw_line(int y, const char *text, int colour);
