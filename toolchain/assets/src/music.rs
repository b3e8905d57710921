//! MML files: checked by the machine's own player, and kept without their comments.

use crate::asset::Asset;
use crate::{Converter, Error, Result};

impl Converter<'_> {
    pub fn music(&mut self, asset: &Asset) -> Result<()> {
        let source = self.files.text(&asset.path)?;
        // With the offset in the file of each byte that is kept.
        let (mut text, mut offsets) = (Vec::new(), Vec::new());
        let mut start = 0;
        for line in source.split_inclusive(['\n', '\r']) {
            let commands = line.split("//").next().unwrap_or_default().bytes();
            for (offset, byte) in (start..).zip(commands) {
                let is_space = byte.is_ascii_whitespace();
                if text.len() > sd8516_audio::MML_TEXT_LIMIT || byte == 0 {
                    let problem = "the music goes on here, past what the player can read";
                    return Err(Error::at(&asset.path, offset, problem));
                }
                // A space matters only where it ends a number.
                if !is_space || text.last().is_some_and(u8::is_ascii_digit) {
                    text.push(if is_space { b' ' } else { byte });
                    offsets.push(offset);
                }
            }
            start += line.len();
        }
        if let Some(mistake) = sd8516_audio::check_mml(&text) {
            let offset = offsets.get(mistake.offset).or(offsets.last()).unwrap_or(&0);
            return Err(Error::at(&asset.path, *offset, explain(&text, &mistake)));
        }
        text.truncate(text.trim_ascii_end().len());
        text.push(0);
        self.output.array("char", &asset.name, text)
    }
}

/// The player says only where it stopped.
fn explain(text: &[u8], mistake: &sd8516_audio::Mistake) -> &'static str {
    let (before, rest) = text.split_at(mistake.offset.min(text.len()));
    let previous = before.trim_ascii_end().last().map(u8::to_ascii_uppercase);
    let range = match previous {
        Some(b'T') => Some("a tempo is from 1 to 999"),
        Some(b'O') => Some("an octave is from 0 to 8"),
        Some(b'V') => Some("a volume is from 0 to 15"),
        Some(b'@') => Some("a waveform is from 1 to 6"),
        Some(b',') => Some("a number from 0 to 255 goes here"),
        _ => None,
    };
    match rest.first() {
        _ if mistake.is_too_long => {
            "with its repeats written out, the music is too long for the player"
        }
        _ if let Some(range) = range => range,
        _ if previous == Some(b';') && has_all_parts(before) => "there are only four voices",
        Some(b'0'..=b'9') if previous == Some(b']') => "a repeat plays from 1 to 255 times",
        Some(b'0'..=b'9') => "this number is out of place or range; a length is from 1 to 192",
        Some(b'[') => "this repeat has no ']'",
        Some(b']') => "no repeat is open here",
        Some(_) => "this is not MML; a comment starts with //",
        None => "the music ends in the middle of a command",
    }
}

fn has_all_parts(text: &[u8]) -> bool {
    text.split(|&byte| byte == b';').count() > sd8516_map::VOICE_COUNT as usize
}
