/* Pads, keys and the mouse. */
#include "state.h"

static unsigned pad_buttons(int pad) { return pad ? VC3_PAD1 : VC3_PAD0; }

bool button_held(int pad, unsigned buttons) { return pad_buttons(pad) & buttons; }

bool button_pressed(int pad, unsigned buttons) {
    return pad_buttons(pad) & ~__earlier_input.pads[pad != 0] & buttons;
}

bool button_repeated(int pad, unsigned buttons) {
    unsigned frames = __earlier_input.frames_held[pad != 0];
    return button_pressed(pad, buttons) ||
           (button_held(pad, buttons) && frames >= 15 && frames % 4 == 3);
}

static bool key_bit(const volatile uint8_t *keys, uint8_t key) {
    return keys[key / 8] >> key % 8 & 1;
}

bool key_held(int key) { return key_bit(VC3_KEYS_HELD, key); }

bool key_pressed(int key) { return key_held(key) && !key_bit(__earlier_input.keys, key); }

int key_typed(void) {
    if (!VC3_KEY_COUNT)
        return 0;
    uint8_t character = VC3_KEY_QUEUE[0];
    VC3_KEY_NEXT = 1;
    return character;
}

int mouse_x(void) { return VC3_MOUSE_X; }
int mouse_y(void) { return VC3_MOUSE_Y; }

bool mouse_held(unsigned buttons) { return VC3_MOUSE_BUTTONS & buttons; }

bool mouse_pressed(unsigned buttons) {
    return VC3_MOUSE_BUTTONS & ~__earlier_input.mouse & buttons;
}
