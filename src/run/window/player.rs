//! Turns the state of the host's keys, gamepads and mouse into events and commands.

use std::collections::BTreeSet;

use minifb::{MouseButton, MouseMode, Window};
use sd8516_map as map;
use sd8516_video::Picture;

use super::bindings::{Bindings, Command, Source, Target};
use super::canvas::Placement;
use super::gamepads::{self, Gamepads};
use super::keyboard::{self, Keyboard};
use crate::run::input::{CONTROLS, Control, Event};

const MOUSE_BUTTONS: [(MouseButton, u8); 3] = [
    (MouseButton::Left, map::MOUSE_LEFT),
    (MouseButton::Right, map::MOUSE_RIGHT),
    (MouseButton::Middle, map::MOUSE_MIDDLE),
];

/// What minifb reports for one step of the wheel.
const WHEEL_STEP: f32 = match (cfg!(windows), cfg!(target_os = "macos")) {
    (true, _) => 12.0,
    (_, true) => 1.0,
    _ => 2.0,
};

pub struct Player {
    pub bindings: Bindings,
    keyboard: Keyboard,
    gamepads: Gamepads,
    driver: Option<gilrs::Gilrs>,
    had_focus: bool,
    held: BTreeSet<Source>,
    typed: Vec<u8>,
    /// What the machine has been told.
    controls: BTreeSet<Control>,
    mouse: (i16, i16),
    /// A touchpad scrolls by fractions of a step.
    wheel: f32,
}

impl Player {
    pub fn new(window: &mut Window, bindings: Bindings) -> Self {
        let keyboard = Keyboard::default();
        window.set_input_callback(Box::new(keyboard.clone()));
        Self {
            bindings,
            keyboard,
            gamepads: Gamepads::default(),
            driver: gamepads::open_driver(),
            had_focus: false,
            held: BTreeSet::new(),
            typed: Vec::new(),
            controls: BTreeSet::new(),
            mouse: (0, 0),
            wheel: 0.0,
        }
    }

    /// Looks at the devices, and gives what has gone down since last time.
    pub fn poll(&mut self, window: &mut Window) -> Vec<Source> {
        if std::mem::replace(&mut self.had_focus, window.is_active()) && !self.had_focus {
            self.keyboard.release_all();
        }
        if let Some(driver) = &mut self.driver {
            self.gamepads.poll(driver);
        }
        let keys;
        (keys, self.typed) = self.keyboard.take();
        let buttons =
            self.gamepads.take_held().into_iter().map(|(pad, button)| Source::Button(pad, button));
        let before = std::mem::replace(
            &mut self.held,
            keys.into_iter().map(Source::Key).chain(buttons).collect(),
        );
        self.held.difference(&before).copied().collect()
    }

    /// Each update of the window reports the wheel afresh.
    pub fn scroll(&mut self, movement: Option<(f32, f32)>) {
        self.wheel += movement.map_or(0.0, |(_, amount)| amount / WHEEL_STEP);
    }

    pub fn is_holding(&self, command: Command) -> bool {
        self.held.iter().any(|&source| self.bindings.commands(source).any(|held| held == command))
    }

    /// After a jump in time, the machine must hear again of all that differs from what it `believes`.
    pub fn catch_up_with(&mut self, believes: impl Fn(Control) -> bool) {
        self.controls = CONTROLS.iter().map(|named| named.1).filter(|&it| believes(it)).collect();
        self.mouse = (-1, -1);
    }

    /// What the machine has yet to be told.
    pub fn take_events(&mut self, window: &Window, picture: &Picture) -> Vec<Event> {
        let mut controls = BTreeSet::new();
        for &source in &self.held {
            controls.extend(self.bindings.targets(source).filter_map(|target| match target {
                Target::Control(control) => Some(control),
                Target::Command(_) => None,
            }));
            if let Source::Key(key) = source {
                controls.extend(keyboard::machine_code(key).map(Control::Key));
            }
        }
        let clicked =
            MOUSE_BUTTONS.into_iter().filter(|&(button, _)| window.get_mouse_down(button));
        controls.extend(clicked.map(|(_, bit)| Control::Mouse(bit)));

        let mut events = Vec::new();
        if let Some(point) = window.get_unscaled_mouse_pos(MouseMode::Discard) {
            let (x, y) = Placement::new(picture, window.get_size()).pixel_at(picture, point);
            if std::mem::replace(&mut self.mouse, (x, y)) != (x, y) {
                events.push(Event::Move(x, y));
            }
        }

        if self.wheel.abs() >= 1.0 {
            events.push(Event::Wheel(self.wheel as i8));
            self.wheel = self.wheel.fract();
        }
        events.extend(self.controls.difference(&controls).copied().map(Event::Release));
        events.extend(controls.difference(&self.controls).copied().map(Event::Press));
        events.extend(self.typed.drain(..).map(Event::Type));
        self.controls = controls;
        events
    }
}
