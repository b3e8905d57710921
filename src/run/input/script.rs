//! Input files: events, each with the number of frames that pass before it.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use sd8516_map::KEY_ENTER;

use super::table::{self, Mistake, Word};
use super::{CONTROLS, Event};

const FORMAT: &str = "input";

#[derive(Clone, Copy)]
enum Action {
    Press,
    Release,
    Tap,
    Type,
    Move,
    Wheel,
    Reset,
}

const ACTIONS: [(&str, Action); 7] = [
    ("press", Action::Press),
    ("release", Action::Release),
    ("tap", Action::Tap),
    ("type", Action::Type),
    ("move", Action::Move),
    ("wheel", Action::Wheel),
    ("reset", Action::Reset),
];

#[derive(Debug, Default)]
pub struct Script {
    /// In order.
    pub events: Vec<(u64, Event)>,
    /// Whether any event types a character.
    pub(crate) types: bool,
}

impl Script {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(&path.to_string_lossy(), crate::read_input(path)?)
    }

    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let mut events = Vec::new();
        let mut frame = 0;
        table::read(name, bytes, FORMAT, |time, words| {
            let number: u32 = time.number("a frame number, or + and a count of frames")?;
            frame = u64::from(number) + if time.text[0] == b'+' { frame } else { 0 };
            let (action, operands) =
                words.split_first().ok_or_else(|| time.mistake("expected an action after this"))?;
            read_action(*action, operands, |delay, event| events.push((frame + delay, event)))
        })?;
        events.sort_by_key(|&(frame, _)| frame);
        let types = events.iter().any(|(_, event)| matches!(event, Event::Type(_)));
        Ok(Self { events, types })
    }

    /// Whether any event waits for more than `frames` to pass.
    pub(crate) fn goes_on_after(&self, frames: u64) -> bool {
        self.events.last().is_some_and(|last| last.0 > frames)
    }

    pub(crate) fn due(&self, frames: RangeInclusive<u64>) -> impl Iterator<Item = Event> {
        let first = self.events.partition_point(|event| event.0 < *frames.start());
        let due = self.events[first..].iter().take_while(move |event| event.0 <= *frames.end());
        due.map(|event| event.1)
    }
}

fn read_action(
    action: Word,
    operands: &[Word],
    mut add: impl FnMut(u64, Event),
) -> Result<(), Mistake> {
    match (action.look_up("action", &ACTIONS)?, operands) {
        (action @ (Action::Press | Action::Release | Action::Tap), [_, ..]) => {
            for operand in operands {
                let control = operand.look_up("key or button", &CONTROLS)?;
                add(
                    0,
                    if matches!(action, Action::Release) {
                        Event::Release(control)
                    } else {
                        Event::Press(control)
                    },
                );
                if matches!(action, Action::Tap) {
                    add(1, Event::Release(control));
                }
            }
        }
        (Action::Type, [text]) => {
            unquote(*text)?.into_iter().for_each(|byte| add(0, Event::Type(byte)))
        }
        (Action::Move, [x, y]) => add(0, Event::Move(x.number("a column")?, y.number("a row")?)),
        (Action::Wheel, [steps]) => add(0, Event::Wheel(steps.number("steps, from -128 to 127")?)),
        (Action::Reset, []) => add(0, Event::Reset),
        (Action::Type, _) => return Err(action.mistake("this takes one text in quotes")),
        (Action::Move, _) => return Err(action.mistake("this takes a column and a row")),
        (Action::Wheel, _) => return Err(action.mistake("this takes a number of steps")),
        (Action::Reset, _) => return Err(action.mistake("this takes nothing after it")),
        _ => {
            return Err(
                action.mistake("this takes keys or buttons, such as `pad.a` or `key.space`")
            );
        }
    }
    Ok(())
}

/// The machine's characters, which are Latin-1, for a text in quotes.
fn unquote(word: Word) -> Result<Vec<u8>, Mistake> {
    let [b'"', inner @ .., b'"'] = word.text else {
        return Err(word.mistake("expected a text in straight double quotes"));
    };
    let text = match str::from_utf8(inner) {
        Ok(text) => text.to_owned(),
        // Latin-1 has no characters there, and other encodings do.
        Err(_) if inner.iter().any(|byte| (0x80..0xA0).contains(byte)) => {
            return Err(word.mistake("this text is neither UTF-8 nor Latin-1"));
        }
        Err(_) => inner.iter().copied().map(char::from).collect(),
    };
    let mut characters = text.chars();
    let mut bytes = Vec::new();
    while let Some(character) = characters.next() {
        let byte = match character {
            '\\' => match characters.next() {
                Some('n' | 'r') => Some(KEY_ENTER),
                Some('t') => Some(b'\t'),
                Some('x') => {
                    u8::from_str_radix(&characters.by_ref().take(2).collect::<String>(), 16).ok()
                }
                Some(plain @ ('\\' | '"')) => Some(plain as u8),
                _ => None,
            }
            .ok_or(r#"the escapes are \n, \t, \", \\ and \x with two hex digits"#),
            _ => u8::try_from(character).map_err(|_| "the keyboard has only Latin-1 characters"),
        };
        bytes.push(byte.map_err(|message| word.mistake(message))?);
    }
    Ok(bytes)
}

/// An input file.
pub fn text(events: impl Iterator<Item = (u64, Event)>) -> String {
    let lines = events.map(|(frame, event)| line(frame, event));
    [table::heading(FORMAT)].into_iter().chain(lines).map(|line| line + "\n").collect()
}

fn line(frame: u64, event: Event) -> String {
    match event {
        Event::Press(control) => format!("{frame} press {control}"),
        Event::Release(control) => format!("{frame} release {control}"),
        Event::Type(KEY_ENTER) => format!(r#"{frame} type "\n""#),
        Event::Type(byte) => format!(
            r#"{frame} type "{}""#,
            byte.escape_ascii().to_string().replace(r"\'", "'").replace(r"\n", r"\x0a")
        ),
        Event::Move(x, y) => format!("{frame} move {x} {y}"),
        Event::Wheel(steps) => format!("{frame} wheel {steps}"),
        Event::Reset => format!("{frame} reset"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::input::Control;

    fn events(text: &str) -> Vec<(u64, Event)> {
        Script::parse("keys.txt", text.into()).unwrap().events
    }

    #[test]
    fn times_are_absolute_or_relative_and_a_tap_lasts_a_frame() {
        let (start, space) = (Control::Pad { pad: 0, button: 2048 }, Control::Key(32));
        let text = "\u{FEFF}# go\r\nSD8516 input 1\r\n10\ttap Pad.Start # now\r\n+5 press key.space\r\n3 type \"é#\\n\"";
        let typed = [0xE9, b'#', 13].map(|byte| (3, Event::Type(byte)));
        let pressed =
            [(10, Event::Press(start)), (11, Event::Release(start)), (15, Event::Press(space))];
        assert_eq!(events(text), [typed, pressed].concat());
    }

    #[test]
    fn a_text_may_be_saved_as_latin_1() {
        let parse =
            |byte| Script::parse("", [b"sd8516 input 1\n0 type \"", &[byte, b'"'][..]].concat());
        assert_eq!(parse(0xE9).unwrap().events, [(0, Event::Type(0xE9))]);
        assert!(parse(0x80).unwrap_err().to_string().contains("neither UTF-8 nor Latin-1"));
    }

    #[test]
    fn every_recorded_event_reads_back() {
        let all: Vec<_> = (CONTROLS
            .iter()
            .flat_map(|&(_, control)| [Event::Press(control), Event::Release(control)]))
        .chain((0..=255).map(Event::Type))
        .chain([Event::Move(-3, 199), Event::Wheel(-1), Event::Reset])
        .map(|event| (7, event))
        .collect();
        let lines: Vec<_> = all.iter().map(|&(frame, event)| line(frame, event)).collect();
        assert_eq!(events(&format!("sd8516 input 1\n{}", lines.join("\n"))), all);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, expected) in [
            ("", "first line must be `sd8516 input 1`"),
            ("sd8516 input 2", "first line must be"),
            ("sd8516 input 1\n1 tap start", "did you mean `pad.start`"),
            ("sd8516 input 1\n1 pres pad.a", "did you mean `press`"),
            ("sd8516 input 1\n\n-1 reset", "keys.txt:3"),
            ("sd8516 input 1\n1 type \"a\\", "no closing quote"),
            ("sd8516 input 1\n1 type \"€\"", "Latin-1"),
            ("sd8516 input 1\n1 move 5", "a column and a row"),
        ] {
            let message = Script::parse("keys.txt", text.into()).unwrap_err().to_string();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
