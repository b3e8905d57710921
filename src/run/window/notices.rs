//! The words that are shown over the picture.

use std::time::Duration;

use clap::builder::StyledStr;
use sd8516_machine::End;

use super::bindings::{Bindings, COMMANDS, Target};
use super::canvas::FEW_LINES;
use super::{State, Window};
use crate::run::input::{CONTROLS, Control};

const MESSAGE_TIME: Duration = Duration::from_secs(2);
/// What fits in the window at its first size.
const COLUMNS: usize = 78;

impl Window {
    /// `otherwise` is shown unless the player has asked for something else.
    pub(super) fn notice(&self, otherwise: &str) -> Vec<String> {
        let message = self.message.as_ref().filter(|(_, said)| said.elapsed() < MESSAGE_TIME);
        wrap(match (self.state, message) {
            (State::Help, ..) => return help(&self.player.bindings),
            (State::Remapping { pad, button }, ..) => {
                let ask = format!(
                    "Press a key or button for pad {} {}",
                    pad + 1,
                    pad_buttons(pad)[button].0
                );
                return vec![ask, String::new(), "Escape keeps the rest as they are".into()];
            }
            _ if self.is_rewinding => "Rewinding",
            (_, Some((message, _))) => message,
            (State::Paused, _) => "Paused",
            _ => otherwise,
        })
    }

    pub(super) fn epitaph(&self, end: Option<End>) -> String {
        let cause = match end {
            Some(End::Exit(0)) => "Finished".into(),
            Some(End::Exit(status)) => format!("Finished with status {status}"),
            Some(End::Fault(fault)) => format!("Fault: {fault}"),
            Some(End::Abort) => "Aborted".into(),
            _ => return String::new(),
        };
        cause + if self.closes_at_end { ". Press a key" } else { "" }
    }
}

/// A failed build's messages, without a terminal's colours or the warnings that would crowd out the error.
pub fn from_first_error(messages: &str) -> String {
    let plain = StyledStr::from(messages.to_owned()).to_string();
    let is_error = |line: &str| {
        let quotes_source =
            line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|');
        let level = line.split(": ").find(|part| ["error", "warning", "note"].contains(part));
        !quotes_source && level == Some("error")
    };
    let first = plain.lines().position(is_error).unwrap_or(0);
    plain.split_inclusive('\n').skip(first).collect()
}

/// The first lines of `text`.
fn wrap(text: &str) -> Vec<String> {
    let lines = text.lines().flat_map(|line| {
        let characters: Vec<char> = line.chars().collect();
        characters.chunks(COLUMNS).map(String::from_iter).collect::<Vec<_>>()
    });
    lines.take(FEW_LINES).collect()
}

/// The names and targets of one pad's buttons.
pub fn pad_buttons(wanted: u8) -> Vec<(String, Target)> {
    let buttons = CONTROLS
        .iter()
        .filter(|(_, control)| matches!(control, Control::Pad { pad, .. } if *pad == wanted));
    buttons
        .filter_map(|(name, control)| {
            Some((name.split_once('.')?.1.to_uppercase(), Target::Control(*control)))
        })
        .collect()
}

fn help(bindings: &Bindings) -> Vec<String> {
    let commands = COMMANDS
        .map(|(_, command, text)| format!("{:11}{text}", bindings.keys(Target::Command(command))));
    let headings = [String::new(), format!("{:11}{:15}Pad 2", "", "Pad 1")];
    let pads = pad_buttons(0).into_iter().zip(pad_buttons(1));
    let pads = pads.map(|((name, first), (_, second))| {
        format!("{name:11}{:15}{}", bindings.keys(first), bindings.keys(second))
    });
    commands.into_iter().chain(headings).chain(pads).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failed_build_shows_its_error_first() {
        let warning = "a.c:1:2: warning: not an: error: here\n1 | puts(\"a: error: b\");\n";
        let messages = format!("{warning}a.c:3:4: \x1b[31merror\x1b[0m: bad\n3 | oops\n");
        assert_eq!(super::from_first_error(&messages), "a.c:3:4: error: bad\n3 | oops\n");
    }
}
