//! Hands the script's and the player's events to the machine as a frame begins, and logs them.

use anyhow::Result;
use sd8516_isa::Width;
use sd8516_machine::Input;
use sd8516_map as map;

use super::{Session, power_on};
use crate::run::input::{Control, Event};

impl Session {
    /// Passes on something that the player did, when the next frame begins.
    ///
    /// Behind the present only a press or a reset counts, and the future is then forgotten.
    pub(crate) fn send(&mut self, event: Event) {
        if self.is_replaying() && matches!(event, Event::Press(_) | Event::Reset) {
            self.branch();
        }
        if !self.is_replaying() {
            self.pending.push(event);
        }
    }

    /// Whether the machine has been told that `control` is down.
    pub(crate) fn is_held(&self, control: Control) -> bool {
        match control {
            Control::Key(code) => {
                self.word(map::KEYS_HELD + u32::from(code / 8)) >> (code % 8) & 1 != 0
            }
            Control::Pad { pad, button } => self.pad(pad) & button != 0,
            Control::Mouse(button) => self.word(map::MOUSE_BUTTONS) as u8 & button != 0,
        }
    }

    pub(super) fn send_events(&mut self) -> Result<()> {
        let frame = self.progress.frames;
        if !self.is_replaying() {
            // A state from the middle of a frame missed that frame's beginning.
            let first = if self.origin.in_frame && self.frames() == 1 { 0 } else { self.frames() };
            let due = self.script.due(first..=self.frames()).chain(self.pending.drain(..));
            self.events.extend(due.map(|event| (frame, event)));
        }
        while let Some(&(_, event)) =
            self.events.get(self.progress.events).filter(|it| it.0 <= frame)
        {
            self.progress.events += 1;
            self.deliver(event)?;
        }
        self.feed_keyboard();
        Ok(())
    }

    fn deliver(&mut self, event: Event) -> Result<()> {
        let (x, y) = (self.word(map::MOUSE_X).cast_signed(), self.word(map::MOUSE_Y).cast_signed());
        let buttons = self.word(map::MOUSE_BUTTONS) as u8;
        let down = matches!(event, Event::Press(_));
        let with = |held: u16, button: u16| if down { held | button } else { held & !button };
        let input = match event {
            Event::Press(control) | Event::Release(control) => match control {
                Control::Key(code) => Input::Key { code, down },
                Control::Pad { pad, button } => {
                    Input::Pad { pad, buttons: with(self.pad(pad), button) }
                }
                Control::Mouse(button) => {
                    Input::Mouse { x, y, buttons: with(buttons.into(), button.into()) as u8 }
                }
            },
            Event::Move(x, y) => Input::Mouse { x, y, buttons },
            Event::Wheel(steps) => Input::Wheel(steps),
            Event::Type(character) => {
                self.progress.typed.push_back(character);
                self.feed_keyboard();
                return Ok(());
            }
            Event::Reset => return self.reset(),
        };
        self.machine.input(input);
        Ok(())
    }

    fn word(&self, address: u32) -> u16 {
        self.machine.memory().load(Width::Word, address) as u16
    }

    fn pad(&self, pad: u8) -> u16 {
        self.word(if pad == 0 { map::PAD0 } else { map::PAD1 })
    }

    fn feed_keyboard(&mut self) {
        let (typed, machine) = (&mut self.progress.typed, &mut self.machine);
        while let Some(character) = typed.pop_front_if(|_| machine.keyboard_has_room()) {
            machine.input(Input::Text(character));
        }
    }

    fn reset(&mut self) -> Result<()> {
        let fresh = power_on(&self.config, &self.options, &mut self.guest)?;
        self.outside.launched = None;
        self.progress.typed.clear();
        self.start_afresh(&fresh.snapshot(None));
        Ok(())
    }
}
