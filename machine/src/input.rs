//! Keyboard, gamepads and mouse. Their whole state is in their registers.

use sd8516_cpu::Memory;
use sd8516_map as map;

use crate::Machine;
use crate::fields::Fields;

/// Something that the player did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A key went down or up: a `KEY_` code, or a printing key's unshifted ASCII. It types nothing.
    Key { code: u8, down: bool },
    /// A Latin-1 character, or a `KEY_` code below 128, was typed. A full queue drops it.
    Text(u8),
    /// The `PAD_` buttons now held on pad 0 or 1.
    Pad { pad: u8, buttons: u16 },
    /// The mouse's place in the picture, and the `MOUSE_` buttons now held.
    Mouse { x: i16, y: i16, buttons: u8 },
    /// Steps of the mouse's wheel, away from the user.
    Wheel(i8),
}

impl Machine {
    /// Takes input between frames. A program that has ended takes none.
    pub fn input(&mut self, input: Input) {
        if self.end.is_some() {
            return;
        }
        let has_room = self.keyboard_has_room();
        let memory = &mut self.memory;
        match input {
            Input::Key { code, down } => {
                set_bit(memory, map::KEYS_HELD + u32::from(code / 8), 1 << (code % 8), down);
                if (map::KEY_SHIFT..=map::KEY_ALT).contains(&code) {
                    let modifier = map::MODIFIER_SHIFT << (code - map::KEY_SHIFT);
                    set_bit(memory, map::KEY_MODIFIERS, modifier, down);
                }
            }
            Input::Text(character) if has_room => {
                let count = memory.byte(map::KEY_COUNT);
                memory.write(map::KEY_QUEUE + u32::from(count), &[character]);
                memory.write(map::KEY_COUNT, &[count + 1]);
                self.signal(map::IRQ_KEY);
            }
            Input::Text(_) => {}
            Input::Pad { pad, buttons } => {
                memory.write(if pad == 0 { map::PAD0 } else { map::PAD1 }, &buttons.to_le_bytes());
            }
            Input::Mouse { x, y, buttons } => {
                memory.write(map::MOUSE_X, &x.to_le_bytes());
                memory.write(map::MOUSE_Y, &y.to_le_bytes());
                memory.write(map::MOUSE_BUTTONS, &[buttons]);
            }
            Input::Wheel(steps) => {
                let sum = memory.byte(map::MOUSE_WHEEL).wrapping_add_signed(steps);
                memory.write(map::MOUSE_WHEEL, &[sum]);
            }
        }
    }

    /// Whether an [`Input::Text`] would be queued. Scripted typing can wait for this.
    pub fn keyboard_has_room(&self) -> bool {
        u32::from(self.memory.byte(map::KEY_COUNT)) < map::KEY_QUEUE_SIZE
    }
}

/// Takes the oldest character from the keyboard's queue.
pub(crate) fn take_typed(memory: &mut Memory) -> Option<u8> {
    let remaining = memory.byte(map::KEY_COUNT).min(map::KEY_QUEUE_SIZE as u8).checked_sub(1)?;
    let character = memory.byte(map::KEY_QUEUE);
    memory.modify(map::KEY_QUEUE..map::KEY_QUEUE + map::KEY_QUEUE_SIZE, |queue| {
        queue.copy_within(1.., 0)
    });
    memory.write(map::KEY_COUNT, &[remaining]);
    Some(character)
}

fn set_bit(memory: &mut Memory, address: u32, bit: u8, on: bool) {
    let others = memory.byte(address) & !bit;
    memory.write(address, &[if on { others | bit } else { others }]);
}
