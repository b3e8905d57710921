//! Which of the host's keys and buttons work the machine's pads and the window's commands.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use minifb::Key;

use super::gamepads::{BUTTONS, ButtonIndex};
use super::keyboard;
use crate::run::input::{CONTROLS, Control, table};

const FORMAT: &str = "controls";

/// Something that the player holds down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Key(Key),
    /// Of gamepad 0 or 1.
    Button(u8, ButtonIndex),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Command {
    Help,
    Pause,
    Fast,
    Mute,
    Reset,
    Screenshot,
    Remap(u8),
    Save,
    Load,
    Rewind,
}

/// Each command's name, and its line of the help.
pub const COMMANDS: [(&str, Command, &str); 11] = [
    ("help", Command::Help, "Show or hide this help"),
    ("pause", Command::Pause, "Pause"),
    ("fast", Command::Fast, "Fast-forward, while held"),
    ("mute", Command::Mute, "Mute"),
    ("reset", Command::Reset, "Reset"),
    ("screenshot", Command::Screenshot, "Save a screenshot"),
    ("remap", Command::Remap(0), "Choose controls for pad 1"),
    ("remap2", Command::Remap(1), "Choose controls for pad 2"),
    ("save", Command::Save, "Save the state"),
    ("load", Command::Load, "Load it"),
    ("rewind", Command::Rewind, "Rewind, while held"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Control(Control),
    Command(Command),
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Key(key) => formatter.write_str(&keyboard::name(key)),
            Self::Button(0, button) => write!(formatter, "gamepad.{}", BUTTONS[button].0),
            Self::Button(_, button) => write!(formatter, "gamepad2.{}", BUTTONS[button].0),
        }
    }
}

fn named_targets() -> Vec<(&'static str, Target)> {
    let controls =
        CONTROLS.iter().map(|(name, control)| (name.as_str(), Target::Control(*control)));
    controls.chain(COMMANDS.map(|(name, command, _)| (name, Target::Command(command)))).collect()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bindings(BTreeMap<Target, Vec<Source>>);

impl Default for Bindings {
    fn default() -> Self {
        let text = include_bytes!("default-controls.txt");
        Self(BTreeMap::new())
            .changed_by("default-controls.txt", text.into())
            .expect("the default controls are valid")
    }
}

impl Bindings {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::default().changed_by(&path.to_string_lossy(), crate::read_input(path)?)
    }

    /// Applies a controls file. A source that it names loses the jobs that it had before.
    pub fn changed_by(mut self, name: &str, bytes: Vec<u8>) -> Result<Self> {
        let buttons = (0..2)
            .flat_map(|pad| (0..BUTTONS.len()).map(move |button| Source::Button(pad, button)));
        let sources = keyboard::all_keys().map(Source::Key).chain(buttons);
        let sources: Vec<_> = sources.map(|source| (source.to_string(), source)).collect();
        let targets = named_targets();
        let mut changes: BTreeMap<Target, Vec<Source>> = BTreeMap::new();
        table::read(name, bytes, FORMAT, |target, words| {
            let chosen =
                changes.entry(target.look_up("pad button, key or command", &targets)?).or_default();
            for word in words {
                chosen.push(word.look_up("key or gamepad button", &sources)?);
            }
            Ok(())
        })?;
        changes.values().flatten().for_each(|&source| self.unbind(source));
        self.0.extend(changes);
        Ok(self)
    }

    /// As a controls file.
    pub fn to_text(&self) -> String {
        let targets = named_targets();
        let mut text = table::heading(FORMAT) + "\n";
        for (target, sources) in &self.0 {
            let name =
                targets.iter().find(|(_, known)| known == target).map_or("", |(name, _)| name);
            let sources: Vec<_> = sources.iter().map(Source::to_string).collect();
            text += &format!("{name:11} {}\n", sources.join(" "));
        }
        text
    }

    pub(crate) fn targets(&self, source: Source) -> impl Iterator<Item = Target> {
        self.0
            .iter()
            .filter(move |(_, sources)| sources.contains(&source))
            .map(|(target, _)| *target)
    }

    pub(crate) fn commands(&self, source: Source) -> impl Iterator<Item = Command> {
        self.targets(source).filter_map(|target| match target {
            Target::Command(command) => Some(command),
            Target::Control(_) => None,
        })
    }

    /// The keys for `target`, for the help.
    pub(crate) fn keys(&self, target: Target) -> String {
        let keys = self
            .0
            .get(&target)
            .into_iter()
            .flatten()
            .filter(|source| matches!(source, Source::Key(_)));
        keys.map(Source::to_string).collect::<Vec<_>>().join(" ").to_uppercase()
    }

    /// Makes `source` the one key, or the one gamepad button, for `target`.
    pub(crate) fn bind(&mut self, target: Target, source: Source) {
        self.unbind(source);
        let sources = self.0.entry(target).or_default();
        sources.retain(|old| std::mem::discriminant(old) != std::mem::discriminant(&source));
        sources.push(source);
    }

    fn unbind(&mut self, source: Source) {
        self.0.values_mut().for_each(|sources| sources.retain(|&old| old != source));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRE: Target = Target::Control(Control::Pad { pad: 0, button: sd8516_map::PAD_A });

    #[test]
    fn a_file_changes_only_what_it_names() {
        let bindings =
            Bindings::default().changed_by("mine", "sd8516 controls 1\npad.a W F1".into()).unwrap();
        let targets = |key| bindings.targets(Source::Key(key)).collect::<Vec<_>>();
        assert_eq!(
            [targets(Key::W), targets(Key::F1), targets(Key::Z)],
            [vec![FIRE], vec![FIRE], vec![]]
        );
        assert_eq!(targets(Key::F2), [Target::Command(Command::Pause)]);
    }

    #[test]
    fn choosing_a_key_keeps_the_gamepad_button_and_survives_saving() {
        let mut bindings = Bindings::default();
        bindings.bind(FIRE, Source::Key(Key::X));
        let text = bindings.to_text();
        assert!(text.contains("pad.a       gamepad.south x\npad.b       gamepad.east\n"), "{text}");
        assert_eq!(Bindings::default().changed_by("saved", text.into()).unwrap(), bindings);
    }
}
