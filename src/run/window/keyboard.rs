//! The host's keys: which are held, and what they type.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use minifb::Key::{self, *};
use sd8516_map as map;

/// Keys that the machine has too, with their codes, apart from letters and digits.
const SHARED_KEYS: [(Key, u8); 33] = [
    (Backspace, map::KEY_BACKSPACE),
    (Tab, map::KEY_TAB),
    (Enter, map::KEY_ENTER),
    (NumPadEnter, map::KEY_ENTER),
    (Up, map::KEY_UP),
    (Down, map::KEY_DOWN),
    (Left, map::KEY_LEFT),
    (Right, map::KEY_RIGHT),
    (Home, map::KEY_HOME),
    (End, map::KEY_END),
    (PageUp, map::KEY_PAGE_UP),
    (PageDown, map::KEY_PAGE_DOWN),
    (Insert, map::KEY_INSERT),
    (Escape, map::KEY_ESCAPE),
    (Space, map::KEY_SPACE),
    (Delete, map::KEY_DELETE),
    (LeftShift, map::KEY_SHIFT),
    (RightShift, map::KEY_SHIFT),
    (LeftCtrl, map::KEY_CONTROL),
    (RightCtrl, map::KEY_CONTROL),
    (LeftAlt, map::KEY_ALT),
    (RightAlt, map::KEY_ALT),
    (Backquote, b'`'),
    (Minus, b'-'),
    (Equal, b'='),
    (LeftBracket, b'['),
    (RightBracket, b']'),
    (Backslash, b'\\'),
    (Semicolon, b';'),
    (Apostrophe, b'\''),
    (Comma, b','),
    (Period, b'.'),
    (Slash, b'/'),
];

#[rustfmt::skip]
const LETTERS_AND_DIGITS: [Key; 36] = [
    Key0, Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9,
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
];

#[rustfmt::skip]
const HOST_ONLY_KEYS: [Key; 28] = [
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12, Pause,
    NumPad0, NumPad1, NumPad2, NumPad3, NumPad4, NumPad5, NumPad6, NumPad7, NumPad8, NumPad9,
    NumPadDot, NumPadSlash, NumPadAsterisk, NumPadMinus, NumPadPlus,
];

/// Every key that can be given a job.
pub fn all_keys() -> impl Iterator<Item = Key> {
    SHARED_KEYS.iter().map(|&(key, _)| key).chain(LETTERS_AND_DIGITS).chain(HOST_ONLY_KEYS)
}

pub fn name(key: Key) -> String {
    format!("{key:?}").trim_start_matches("Key").to_lowercase()
}

/// The machine's code for the same key.
pub fn machine_code(key: Key) -> Option<u8> {
    let printing = LETTERS_AND_DIGITS.into_iter().zip((b'0'..=b'9').chain(b'a'..=b'z'));
    printing.chain(SHARED_KEYS).find(|&(known, _)| known == key).map(|(_, code)| code)
}

#[derive(Default)]
struct State {
    held: BTreeSet<Key>,
    /// Pressed since the last frame, so that a quick tap is not lost.
    tapped: BTreeSet<Key>,
    typed: Vec<u8>,
}

/// One clone listens to the window, and another is read each frame.
#[derive(Clone, Default)]
pub struct Keyboard(Rc<RefCell<State>>);

impl Keyboard {
    /// The keys that are held or were tapped, and the text typed, since the last call.
    pub fn take(&self) -> (BTreeSet<Key>, Vec<u8>) {
        let state = &mut *self.0.borrow_mut();
        (&state.held | &std::mem::take(&mut state.tapped), std::mem::take(&mut state.typed))
    }

    /// A window without the focus hears of no releases.
    pub fn release_all(&self) {
        self.0.borrow_mut().held.clear();
    }
}

impl minifb::InputCallback for Keyboard {
    /// Text comes through the user's layout. Only some hosts send control characters this way.
    fn add_char(&mut self, character: u32) {
        if let Ok(byte @ (b' '..=b'~' | 0xA0..)) = u8::try_from(character) {
            self.0.borrow_mut().typed.push(byte);
        }
    }

    fn set_key_state(&mut self, key: Key, down: bool) {
        let state = &mut *self.0.borrow_mut();
        if !down {
            state.held.remove(&key);
            return;
        }
        if !all_keys().any(|known| known == key) {
            return;
        }
        state.held.insert(key);
        state.tapped.insert(key);
        let holding = |code| state.held.iter().any(|&key| machine_code(key) == Some(code));
        let typed = match machine_code(key) {
            Some(code @ (..b' ' | map::KEY_DELETE)) => Some(code),
            // Windows reports AltGr as Control and Alt.
            Some(letter @ b'a'..=b'z') if holding(map::KEY_CONTROL) && !holding(map::KEY_ALT) => {
                Some(letter & 31)
            }
            _ => None,
        };
        state.typed.extend(typed);
    }
}

#[cfg(test)]
mod tests {
    use minifb::InputCallback;

    use super::*;

    #[test]
    fn text_follows_the_layout_and_enter_is_typed_once() {
        let mut keyboard = Keyboard::default();
        for (key, character) in [(Key2, 'é'), (Enter, '\r'), (E, '€')] {
            keyboard.set_key_state(key, true);
            keyboard.add_char(character.into());
            keyboard.set_key_state(key, false);
        }
        assert_eq!(keyboard.take(), (BTreeSet::from([Key2, E, Enter]), vec![0xE9, 13]));
        assert_eq!(keyboard.take(), Default::default());
    }

    #[test]
    fn every_shared_key_can_be_recorded() {
        for code in all_keys().filter_map(machine_code) {
            assert!(crate::run::input::Control::Key(code).to_string().starts_with("key."));
        }
    }
}
