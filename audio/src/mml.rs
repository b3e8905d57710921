//! Turns Music Macro Language into timed changes to a voice's settings.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::voice::{HERTZ_PER_STEP, Settings, Waveform};
use crate::{SECOND, Ticks};

/// The longest text, in bytes.
pub const TEXT_LIMIT: usize = 32_768;
/// The most commands and slide steps in a piece, with its repeats written out.
const WORK_LIMIT: usize = 65_536;
/// The most bytes in a piece, with its repeats written out.
const READING_LIMIT: usize = 1 << 20;
/// On average, a part's changes are further apart than this: the shortest note has at most three.
pub const CHANGE_SPACING: Ticks = SECOND / 3000;
/// A slide changes pitch this often, in seconds.
const SLIDE_STEP: f64 = 0.004;

/// The offset of the character at which the text stopped making sense.
type Result<T> = std::result::Result<T, usize>;

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Change {
    /// Counted from the start of the piece.
    pub at: Ticks,
    pub settings: Settings,
}

/// What one voice plays.
pub struct Part {
    pub changes: Vec<Change>,
    pub length: Ticks,
}

/// Reads up to `voices` parts, separated by semicolons, from text that ends at a zero byte.
///
/// Adds the bytes read and the commands performed to `steps`, even if it fails.
pub fn parse(text: &[u8], voices: usize, steps: &mut usize) -> Result<Vec<Part>> {
    let length = text.iter().take(TEXT_LIMIT + 1).take_while(|&&byte| byte != 0).count();
    *steps += length;
    if length > TEXT_LIMIT {
        return Err(TEXT_LIMIT);
    }
    let mut reader = Reader { text: &text[..length], ..Reader::default() };
    let parts = read_parts(&mut reader, voices);
    *steps += reader.work.min(WORK_LIMIT) + reader.read_again;
    parts
}

/// Where the player would refuse a text.
pub struct Mistake {
    pub offset: usize,
    /// It passes a limit there, and is not misspelled.
    pub is_too_long: bool,
}

/// What the player would say to `text` as music for all the voices.
pub fn check(text: &[u8]) -> Option<Mistake> {
    if text.len() > TEXT_LIMIT {
        return Some(Mistake { offset: TEXT_LIMIT, is_too_long: true });
    }
    let mut reader = Reader { text, ..Reader::default() };
    let offset = read_parts(&mut reader, crate::VOICE_COUNT).err()?;
    Some(Mistake { offset, is_too_long: reader.is_exhausted() })
}

fn read_parts(reader: &mut Reader, voices: usize) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    let mut tempo = 120;
    loop {
        let mut performer = Performer::new(tempo);
        performer.perform(reader)?;
        tempo = performer.opening_tempo.unwrap_or(performer.tempo);
        parts.push(performer.finish());
        if !reader.eat(b';') || reader.peek().is_none() {
            return Ok(parts);
        }
        if parts.len() == voices {
            return Err(reader.offset);
        }
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a [u8],
    offset: usize,
    work: usize,
    /// The bytes that repeats have gone back over.
    read_again: usize,
}

impl Reader<'_> {
    /// The next character in upper case, past spaces and bar lines.
    fn peek(&mut self) -> Option<u8> {
        while self
            .text
            .get(self.offset)
            .is_some_and(|&byte| byte.is_ascii_whitespace() || byte == b'|')
        {
            self.offset += 1;
        }
        self.text.get(self.offset).map(u8::to_ascii_uppercase)
    }

    fn eat(&mut self, expected: u8) -> bool {
        let found = self.peek() == Some(expected);
        self.offset += usize::from(found);
        found
    }

    fn expect(&mut self, expected: u8) -> Result<()> {
        if self.eat(expected) { Ok(()) } else { Err(self.offset) }
    }

    fn optional_number(&mut self, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        self.peek();
        let start = self.offset;
        let mut value = None;
        while let Some(digit) =
            self.text.get(self.offset).and_then(|&byte| char::from(byte).to_digit(10))
        {
            value = Some(value.unwrap_or(0_u32).saturating_mul(10).saturating_add(digit));
            self.offset += 1;
        }
        if value.is_none_or(|value| range.contains(&value)) { Ok(value) } else { Err(start) }
    }

    fn number(&mut self, range: RangeInclusive<u32>) -> Result<u32> {
        self.optional_number(range)?.ok_or(self.offset)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.number(0..=255)? as u8)
    }

    /// A length and its dots, as a share of a whole note.
    fn length(&mut self, default: Option<f64>) -> Result<f64> {
        let divisor = self.optional_number(1..=192)?;
        let mut length = match divisor {
            Some(divisor) => 1.0 / f64::from(divisor),
            None => default.ok_or(self.offset)?,
        };
        let mut dot = length;
        for _ in 0..4 {
            if self.eat(b'.') {
                dot /= 2.0;
                length += dot;
            }
        }
        Ok(length)
    }

    fn go_back(&mut self, offset: usize) -> Result<()> {
        self.read_again += self.offset - offset;
        self.spend(0)?;
        self.offset = offset;
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.is_exhausted() { Err(self.offset) } else { Ok(()) }
    }

    fn is_exhausted(&self) -> bool {
        self.work > WORK_LIMIT || self.text.len() + self.read_again > READING_LIMIT
    }
}

/// A `[` that has not been closed for the last time.
struct Repeat {
    start: usize,
    passes: u32,
}

/// The state of one part as it is read.
struct Performer {
    changes: Vec<Change>,
    seconds: f64,
    tempo: u32,
    opening_tempo: Option<u32>,
    octave: i32,
    length: f64,
    /// The share of a note for which the gate is open.
    held: f64,
    instrument: Settings,
}

impl Performer {
    fn new(tempo: u32) -> Self {
        let instrument = Settings {
            gate: Some(Waveform::Square),
            volume: 12 * 17,
            sustain: 255,
            ..Settings::default()
        };
        Self {
            changes: Vec::new(),
            seconds: 0.0,
            tempo,
            opening_tempo: None,
            octave: 4,
            length: 0.25,
            held: 0.875,
            instrument,
        }
    }

    fn perform(&mut self, reader: &mut Reader) -> Result<()> {
        let mut repeats: Vec<Repeat> = Vec::new();
        while let Some(command) = reader.peek().filter(|&command| command != b';') {
            reader.spend(1)?;
            if (b'A'..=b'G').contains(&command) {
                let pitch = self.pitch(reader)?;
                self.note(reader, pitch, pitch)?;
                continue;
            }
            let start = reader.offset;
            reader.offset += 1;
            match command {
                b'R' | b'P' => {
                    self.close_gate(self.seconds);
                    self.seconds += self.duration(reader)?;
                }
                b'{' => {
                    let (from, to) = (self.pitch(reader)?, self.pitch(reader)?);
                    reader.expect(b'}')?;
                    self.note(reader, from, to)?;
                }
                b'T' => self.tempo = reader.number(1..=999)?,
                // With no number, its dots would lengthen the notes without limit.
                b'L' => self.length = reader.length(None)?,
                b'O' => self.octave = reader.number(0..=8)? as i32,
                b'<' => self.shift_octave(-1),
                b'>' => self.shift_octave(1),
                b'V' => self.instrument.volume = reader.number(0..=15)? as u8 * 17,
                b'M' if reader.eat(b'S') => self.held = 0.75,
                b'M' if reader.eat(b'N') => self.held = 0.875,
                b'M' if reader.eat(b'L') => self.held = 1.0,
                b'@' => self.choose_instrument(reader)?,
                b'[' => repeats.push(Repeat { start: reader.offset, passes: 1 }),
                b']' => {
                    let repeat = repeats.pop().ok_or(start)?;
                    if repeat.passes < reader.optional_number(1..=255)?.unwrap_or(2) {
                        reader.go_back(repeat.start)?;
                        repeats.push(Repeat { passes: repeat.passes + 1, ..repeat });
                    }
                }
                _ => return Err(start),
            }
        }
        repeats.pop().map_or(Ok(()), |unclosed| Err(unclosed.start - 1))
    }

    fn choose_instrument(&mut self, reader: &mut Reader) -> Result<()> {
        let Settings { gate, attack, decay, sustain, release, shape, .. } = &mut self.instrument;
        if reader.eat(b'E') {
            *attack = reader.byte()?;
            for field in [decay, sustain, release] {
                reader.expect(b',')?;
                *field = reader.byte()?;
            }
        } else {
            *gate = Waveform::from_gate(reader.number(1..=6)? as u8);
            *shape = if reader.eat(b',') { reader.byte()? } else { 0 };
        }
        Ok(())
    }

    fn shift_octave(&mut self, by: i32) {
        self.octave = (self.octave + by).clamp(0, 8);
    }

    /// A note's name, with any octave shifts before it, in semitones from the A of 440 Hz.
    fn pitch(&mut self, reader: &mut Reader) -> Result<f64> {
        while let Some(shift @ (b'<' | b'>')) = reader.peek() {
            self.shift_octave(if shift == b'<' { -1 } else { 1 });
            reader.offset += 1;
        }
        let letter = reader.peek();
        let semitone =
            b"C D EF G A B".iter().position(|&name| Some(name) == letter).ok_or(reader.offset)?;
        reader.offset += 1;
        let accidental =
            if reader.eat(b'#') || reader.eat(b'+') { 1 } else { -i32::from(reader.eat(b'-')) };
        Ok(f64::from((self.octave - 4) * 12 + semitone as i32 - 9 + accidental))
    }

    /// In seconds. `^` adds another length.
    fn duration(&mut self, reader: &mut Reader) -> Result<f64> {
        self.opening_tempo.get_or_insert(self.tempo);
        let mut length = reader.length(Some(self.length))?;
        while reader.eat(b'^') {
            reader.spend(1)?;
            length += reader.length(Some(self.length))?;
        }
        Ok(length * 240.0 / f64::from(self.tempo))
    }

    /// Plays a note that slides between two pitches, which are usually the same.
    fn note(&mut self, reader: &mut Reader, from: f64, to: f64) -> Result<()> {
        let duration = self.duration(reader)?;
        let held = if reader.eat(b'&') { 1.0 } else { self.held };
        let sounding = duration * held;
        let steps = if from == to { 1 } else { ((sounding / SLIDE_STEP) as usize).max(2) };
        reader.spend(steps - 1)?;
        for step in 0..steps {
            let pitch = from + (to - from) * step as f64 / (steps - 1).max(1) as f64;
            let frequency = (440.0 * (pitch / 12.0).exp2() / HERTZ_PER_STEP).round() as u32;
            let at = ticks(self.seconds + sounding * step as f64 / steps as f64);
            self.changes.push(Change { at, settings: Settings { frequency, ..self.instrument } });
        }
        if held < 1.0 {
            self.close_gate(self.seconds + sounding);
        }
        self.seconds += duration;
        Ok(())
    }

    fn close_gate(&mut self, seconds: f64) {
        if let Some(last) = self.changes.last().filter(|last| last.settings.gate.is_some()) {
            self.changes.push(Change { at: ticks(seconds), settings: last.settings.released() });
        }
    }

    fn finish(mut self) -> Part {
        self.close_gate(self.seconds);
        Part { changes: self.changes, length: ticks(self.seconds) }
    }
}

fn ticks(seconds: f64) -> Ticks {
    (seconds * SECOND as f64).round() as Ticks
}
