//! Follows real gamepads as they come and go, and gives each a place as pad 0 or 1.

use std::collections::BTreeSet;

use gilrs::{Axis, Button, EventType, Gilrs};

/// A stick counts as pushed past the first tilt, and until it is back inside the second.
const PUSHED: f32 = 0.5;
const RELEASED: f32 = 0.35;

/// A gamepad's buttons by place, since makers disagree about which is A.
pub const BUTTONS: [(&str, Button); 16] = [
    ("up", Button::DPadUp),
    ("down", Button::DPadDown),
    ("left", Button::DPadLeft),
    ("right", Button::DPadRight),
    ("south", Button::South),
    ("east", Button::East),
    ("west", Button::West),
    ("north", Button::North),
    ("l1", Button::LeftTrigger),
    ("r1", Button::RightTrigger),
    ("l2", Button::LeftTrigger2),
    ("r2", Button::RightTrigger2),
    ("l3", Button::LeftThumb),
    ("r3", Button::RightThumb),
    ("select", Button::Select),
    ("start", Button::Start),
];

/// An index into [`BUTTONS`].
pub type ButtonIndex = usize;

fn index_of(button: Button) -> Option<ButtonIndex> {
    BUTTONS.iter().position(|&(_, known)| known == button)
}

#[derive(Default)]
struct Gamepad {
    id: usize,
    buttons: BTreeSet<ButtonIndex>,
    /// The directions in which the left stick is pushed.
    stick: BTreeSet<ButtonIndex>,
    /// Pressed since the last frame, so that a quick tap is not lost.
    tapped: BTreeSet<ButtonIndex>,
}

/// The gamepads that work pad 0 and pad 1.
#[derive(Default)]
pub struct Gamepads([Option<Gamepad>; 2]);

/// Without it there are simply no gamepads.
pub fn open_driver() -> Option<Gilrs> {
    match Gilrs::new() {
        Ok(driver) | Err(gilrs::Error::NotImplemented(driver)) => Some(driver),
        Err(_) => None,
    }
}

impl Gamepads {
    pub fn poll(&mut self, driver: &mut Gilrs) {
        while let Some(event) = driver.next_event() {
            self.handle(event.id.into(), event.event);
        }
    }

    /// A gamepad takes the first free place when it is first used, so one that lies idle takes none.
    fn handle(&mut self, id: usize, event: EventType) {
        let place = self
            .0
            .iter()
            .position(|gamepad| gamepad.as_ref().is_some_and(|gamepad| gamepad.id == id));
        let used = match event {
            EventType::ButtonPressed(..) => true,
            EventType::AxisChanged(Axis::LeftStickX | Axis::LeftStickY, tilt, _) => {
                tilt.abs() > PUSHED
            }
            _ => false,
        };
        let Some(place) =
            place.or_else(|| self.0.iter().position(Option::is_none).filter(|_| used))
        else {
            return;
        };
        let gamepad = self.0[place].get_or_insert_with(|| Gamepad { id, ..Gamepad::default() });
        match event {
            EventType::ButtonPressed(button, _) => {
                gamepad.buttons.extend(index_of(button));
                gamepad.tapped.extend(index_of(button));
            }
            EventType::ButtonReleased(button, _) => {
                gamepad.buttons.retain(|&held| Some(held) != index_of(button))
            }
            EventType::AxisChanged(Axis::LeftStickX, tilt, _) => {
                gamepad.tilt(tilt, Button::DPadRight, Button::DPadLeft)
            }
            EventType::AxisChanged(Axis::LeftStickY, tilt, _) => {
                gamepad.tilt(tilt, Button::DPadUp, Button::DPadDown)
            }
            EventType::Disconnected => self.0[place] = None,
            _ => {}
        }
    }

    /// The pad and button of all that is held, or was tapped since the last call.
    pub fn take_held(&mut self) -> Vec<(u8, ButtonIndex)> {
        let mut held = Vec::new();
        for (pad, gamepad) in (0..).zip(&mut self.0) {
            if let Some(Gamepad { buttons, stick, tapped, .. }) = gamepad {
                let all = &(&*buttons | stick) | &std::mem::take(tapped);
                held.extend(all.into_iter().map(|button| (pad, button)));
            }
        }
        held
    }
}

impl Gamepad {
    fn tilt(&mut self, tilt: f32, positive: Button, negative: Button) {
        for (tilt, direction) in [(tilt, positive), (-tilt, negative)] {
            if tilt > PUSHED {
                self.stick.extend(index_of(direction));
            } else if tilt < RELEASED {
                self.stick.retain(|&held| Some(held) != index_of(direction));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::window::bindings::{Bindings, Source, Target};

    fn code() -> gilrs::ev::Code {
        Button::South.to_nec().unwrap()
    }

    fn press(button: Button) -> EventType {
        EventType::ButtonPressed(button, code())
    }

    /// What the machine sees after these events, under the default controls.
    fn after(gamepads: &mut Gamepads, events: &[(usize, EventType)]) -> String {
        events.iter().for_each(|&(id, event)| gamepads.handle(id, event));
        let held =
            gamepads.take_held().into_iter().map(|(pad, button)| Source::Button(pad, button));
        let bindings = Bindings::default();
        let names = held.flat_map(|source| bindings.targets(source)).map(|target| match target {
            Target::Control(control) => control.to_string(),
            Target::Command(command) => format!("{command:?}"),
        });
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn buttons_map_by_their_place() {
        use Button::*;
        let buttons = [
            DPadUp,
            DPadDown,
            DPadLeft,
            DPadRight,
            South,
            East,
            West,
            North,
            LeftTrigger,
            RightTrigger,
            Select,
            Start,
        ];
        for (button, name) in
            buttons.into_iter().zip("up down left right a b x y l r select start".split(' '))
        {
            assert_eq!(
                after(&mut Gamepads::default(), &[(5, press(button))]),
                format!("pad.{name}")
            );
        }
    }

    #[test]
    fn a_tap_between_two_frames_lasts_one() {
        let mut gamepads = Gamepads::default();
        let tap =
            [(0, press(Button::South)), (0, EventType::ButtonReleased(Button::South, code()))];
        assert_eq!(after(&mut gamepads, &tap), "pad.a");
        assert_eq!(after(&mut gamepads, &[]), "");
    }

    #[test]
    fn the_stick_steers_without_flickering_at_its_threshold() {
        let mut gamepads = Gamepads::default();
        for (axis, tilt, expected) in [
            (Axis::LeftStickX, 0.45, ""),
            (Axis::LeftStickX, 0.55, "pad.right"),
            (Axis::LeftStickX, 0.45, "pad.right"),
            (Axis::LeftStickY, 0.9, "pad.up pad.right"),
            (Axis::LeftStickX, -1.0, "pad.up pad.left"),
            (Axis::LeftStickY, 0.1, "pad.left"),
        ] {
            assert_eq!(
                after(&mut gamepads, &[(0, EventType::AxisChanged(axis, tilt, code()))]),
                expected
            );
        }
    }

    #[test]
    fn unplugging_lets_go_and_frees_the_place() {
        let mut gamepads = Gamepads::default();
        let three = [
            (9, EventType::Connected),
            (3, press(Button::South)),
            (1, press(Button::East)),
            (2, press(Button::West)),
        ];
        assert_eq!(after(&mut gamepads, &three), "pad.a pad2.b");
        assert_eq!(after(&mut gamepads, &[(3, EventType::Disconnected)]), "pad2.b");
        assert_eq!(after(&mut gamepads, &[(2, press(Button::Start))]), "pad.start pad2.b");
    }
}
