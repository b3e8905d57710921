//! What the window's own keys do.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use minifb::Key;
use sd8516_driver::write_output;

use super::bindings::{Command, Source};
use super::notices::pad_buttons;
use super::{State, Window};
use crate::run::outside::data_folder;
use crate::run::state_file::SavedState;
use crate::run::{Event, Session, encode_png};

impl Window {
    /// For any command that leaves the machine alone.
    pub(super) fn pressed(&mut self, source: Source, session: &Session) -> Option<Command> {
        let command = self.player.bindings.commands(source).next();
        let toggled = |state| if self.state == state { State::Running } else { state };
        match (self.state, command) {
            (State::Remapping { pad, button }, None) => self.remap(pad, button, source),
            (State::Remapping { .. }, Some(_)) => {}
            (_, Some(Command::Help)) => self.state = toggled(State::Help),
            (_, Some(Command::Pause)) => self.state = toggled(State::Paused),
            (_, Some(Command::Remap(pad))) => self.state = State::Remapping { pad, button: 0 },
            (_, Some(Command::Mute)) => {
                self.muted = !self.muted;
                self.say(Ok(if self.muted { "Sound off" } else { "Sound on" }.into()));
            }
            (_, Some(Command::Screenshot)) => self.say(save_screenshot(session)),
            (_, Some(Command::Save)) => self.say(save_state(session)),
            (_, Some(other)) => return Some(other),
            (State::Help, None) => self.state = State::Running,
            (State::Running, None) if self.closes_at_end && session.end().is_some() => {
                self.state = State::Closed;
            }
            _ => {}
        }
        None
    }

    /// For the commands that [`Window::pressed`] gives back.
    pub(super) fn obey(&mut self, command: Command, session: &mut Session) {
        match command {
            Command::Reset => {
                self.stop_rewinding(session);
                session.send(Event::Reset);
                self.player.catch_up_with(|_| false);
                self.state = State::Running;
            }
            Command::Load => {
                self.stop_rewinding(session);
                self.say(load_state(session).context("Cannot load the state"));
                self.player.catch_up_with(|control| session.is_held(control));
            }
            _ => {}
        }
    }

    fn say(&mut self, outcome: Result<String>) {
        self.message = Some((outcome.unwrap_or_else(|error| format!("{error:#}")), Instant::now()));
    }

    fn remap(&mut self, pad: u8, button: usize, source: Source) {
        if source != Source::Key(Key::Escape) {
            self.player.bindings.bind(pad_buttons(pad)[button].1, source);
            if button + 1 < pad_buttons(pad).len() {
                self.state = State::Remapping { pad, button: button + 1 };
                return;
            }
        }
        self.state = State::Running;
        self.say(self.save_controls());
    }

    fn save_controls(&self) -> Result<String> {
        let path =
            self.controls_file.as_ref().context("There is no settings directory to save in")?;
        write_with_folder(path, self.player.bindings.to_text().as_bytes())?;
        Ok("Controls saved".into())
    }
}

/// Under the first name that is free.
fn save_screenshot(session: &Session) -> Result<String> {
    let mut names =
        (1..).map(|number| PathBuf::from(format!("{}-{number}.png", session.guest.name)));
    let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    write_output(&path, &encode_png(session.machine.picture())?)?;
    Ok(format!("Saved {}", path.display()))
}

fn state_path(session: &Session) -> Result<PathBuf> {
    let folder = data_folder().context("There is no data directory")?.join(".states");
    Ok(folder.join(format!("{}.state", session.guest.disk_name)))
}

fn save_state(session: &Session) -> Result<String> {
    ensure!(session.end().is_none(), "The program has ended");
    write_with_folder(&state_path(session)?, &session.state().to_bytes()?)?;
    Ok("State saved".into())
}

fn load_state(session: &mut Session) -> Result<String> {
    let path = state_path(session)?;
    ensure!(path.exists(), "none has been saved");
    session.load(SavedState::read(&path)?)?;
    Ok("State loaded".into())
}

fn write_with_folder(path: &Path, bytes: &[u8]) -> Result<()> {
    std::path::absolute(path)?.parent().map(std::fs::create_dir_all).transpose()?;
    Ok(write_output(path, bytes)?)
}
