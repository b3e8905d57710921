//! What a player can do to the machine, and the names that files give it.

pub mod script;
pub mod table;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use sd8516_map::Kind;
use serde::{Deserialize, Serialize};

/// A key or button of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Control {
    Pad { pad: u8, button: u16 },
    Key(u8),
    Mouse(u8),
}

/// Something that happens between two frames. Its layout is part of the save states' format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    Press(Control),
    Release(Control),
    /// A character for the keyboard's queue.
    Type(u8),
    Move(i16, i16),
    Wheel(i8),
    Reset,
}

/// Every control, under the memory map's name for it: `PAD_UP` is `pad.up` and `pad2.up`.
pub static CONTROLS: LazyLock<Vec<(String, Control)>> = LazyLock::new(|| {
    let mut controls = Vec::new();
    for entry in sd8516_map::entries().filter(|entry| entry.kind == Kind::Value) {
        let name = entry.name.to_lowercase().replacen('_', ".", 1).replace('_', "");
        match name.split_once('.') {
            Some(("pad", button)) => {
                let control = |pad| Control::Pad { pad, button: entry.value as u16 };
                controls.extend([(format!("pad2.{button}"), control(1)), (name, control(0))]);
            }
            Some(("key", key)) if key != "queuesize" => {
                controls.push((name, Control::Key(entry.value as u8)))
            }
            Some(("mouse", _)) => controls.push((name, Control::Mouse(entry.value as u8))),
            _ => {}
        }
    }
    let printing = ('a'..='z').chain('0'..='9').chain("`-=[]\\;',./".chars());
    controls.extend(printing.map(|key| (format!("key.{key}"), Control::Key(key as u8))));
    controls
});

impl Event {
    /// One read from a state may name a key or button that the machine lacks.
    pub(crate) fn is_possible(self) -> bool {
        static KNOWN: LazyLock<BTreeSet<Control>> =
            LazyLock::new(|| CONTROLS.iter().map(|named| named.1).collect());
        !matches!(self, Event::Press(control) | Event::Release(control) if !KNOWN.contains(&control))
    }
}

impl fmt::Display for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = CONTROLS.iter().find(|(_, control)| control == self).map(|(name, _)| name);
        formatter.write_str(name.ok_or(fmt::Error)?)
    }
}
