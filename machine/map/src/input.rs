//! Keyboard, gamepads and mouse. They change only between frames.

section! { KEYBOARD "Keyboard"
    /// The `MODIFIER_` keys that are held.
    Published KEY_MODIFIERS: u32 = 0x01_EF10, Unsigned(1);
    /// How many characters are in the queue. Write 0 to empty it.
    Published KEY_COUNT: u32 = 0x01_EF11, Unsigned(1);
    /// Typed characters, oldest first: Latin-1, and the key codes below 32 and 127.
    Published KEY_QUEUE: u32 = 0x01_EF12, Area(KEY_QUEUE_SIZE);
    /// Write anything to drop the oldest character.
    Ours KEY_NEXT: u32 = 0x01_EF32, Unsigned(1);
    /// A bit for each held key: bit `code % 8` of byte `code / 8`. A printing key's code is its unshifted ASCII.
    Ours KEYS_HELD: u32 = 0x01_EF40, Area(32);
    /// The queue's capacity.
    Published KEY_QUEUE_SIZE: u32 = 32, Value;
    /// Shift is held.
    Ours MODIFIER_SHIFT: u8 = 1, Value;
    /// Control is held.
    Ours MODIFIER_CONTROL: u8 = 2, Value;
    /// Alt is held.
    Ours MODIFIER_ALT: u8 = 4, Value;
    /// Key code.
    Ours KEY_BACKSPACE: u8 = 8, Value;
    /// Key code.
    Ours KEY_TAB: u8 = 9, Value;
    /// Key code.
    Ours KEY_ENTER: u8 = 13, Value;
    /// Key code.
    Ours KEY_UP: u8 = 17, Value;
    /// Key code.
    Ours KEY_DOWN: u8 = 18, Value;
    /// Key code.
    Ours KEY_LEFT: u8 = 19, Value;
    /// Key code.
    Ours KEY_RIGHT: u8 = 20, Value;
    /// Key code.
    Ours KEY_HOME: u8 = 21, Value;
    /// Key code.
    Ours KEY_END: u8 = 22, Value;
    /// Key code.
    Ours KEY_PAGE_UP: u8 = 23, Value;
    /// Key code.
    Ours KEY_PAGE_DOWN: u8 = 24, Value;
    /// Key code.
    Ours KEY_INSERT: u8 = 25, Value;
    /// Key code.
    Ours KEY_ESCAPE: u8 = 27, Value;
    /// Key code.
    Ours KEY_SPACE: u8 = 32, Value;
    /// Key code.
    Ours KEY_DELETE: u8 = 127, Value;
    /// Key code; never in the queue.
    Ours KEY_SHIFT: u8 = 128, Value;
    /// Key code; never in the queue.
    Ours KEY_CONTROL: u8 = 129, Value;
    /// Key code; never in the queue.
    Ours KEY_ALT: u8 = 130, Value;
}

section! { POINTING "Gamepads and mouse"
    /// The first pad's held buttons, as `PAD_` bits.
    Ours PAD0: u32 = 0x01_EF34, Unsigned(2);
    /// The second pad's.
    Ours PAD1: u32 = 0x01_EF36, Unsigned(2);
    /// The mouse's column, in the picture's pixels.
    Ours MOUSE_X: u32 = 0x01_EF38, Signed(2);
    /// The mouse's row.
    Ours MOUSE_Y: u32 = 0x01_EF3A, Signed(2);
    /// The mouse's held buttons, as `MOUSE_` bits.
    Ours MOUSE_BUTTONS: u32 = 0x01_EF3C, Unsigned(1);
    /// The wheel's steps, summed and wrapping; away from the user is positive.
    Ours MOUSE_WHEEL: u32 = 0x01_EF3D, Signed(1);
    /// Pad button.
    Ours PAD_UP: u16 = 1, Value;
    /// Pad button.
    Ours PAD_DOWN: u16 = 2, Value;
    /// Pad button.
    Ours PAD_LEFT: u16 = 4, Value;
    /// Pad button.
    Ours PAD_RIGHT: u16 = 8, Value;
    /// Pad button.
    Ours PAD_A: u16 = 16, Value;
    /// Pad button.
    Ours PAD_B: u16 = 32, Value;
    /// Pad button.
    Ours PAD_X: u16 = 64, Value;
    /// Pad button.
    Ours PAD_Y: u16 = 128, Value;
    /// Pad button: the left shoulder.
    Ours PAD_L: u16 = 256, Value;
    /// Pad button: the right shoulder.
    Ours PAD_R: u16 = 512, Value;
    /// Pad button.
    Ours PAD_SELECT: u16 = 1024, Value;
    /// Pad button.
    Ours PAD_START: u16 = 2048, Value;
    /// Mouse button.
    Ours MOUSE_LEFT: u8 = 1, Value;
    /// Mouse button.
    Ours MOUSE_RIGHT: u8 = 2, Value;
    /// Mouse button.
    Ours MOUSE_MIDDLE: u8 = 4, Value;
}
