//! Shows the console's bytes on the text screen.
//!
//! The cursor and the colour live in their registers, so a program may change them between bytes.

use sd8516_cpu::Memory;
use sd8516_map as map;
use sd8516_video::{Mode, font};
use serde::{Deserialize, Serialize};

use crate::fields::Fields;

/// Light grey on black.
pub(crate) const POWER_ON_COLOUR: u8 = 0x07;

const TAB_STOP: u32 = 8;
const BACKSPACE: u8 = 8;
const FORM_FEED: u8 = 12;
const ESCAPE: u8 = 27;

/// The bytes of a sequence that is not yet whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Terminal {
    sequence: Vec<u8>,
}

impl Terminal {
    /// An escape sequence that grows longer than this is dropped.
    const LONGEST_SEQUENCE: usize = 32;

    pub fn is_possible(&self) -> bool {
        match self.sequence[..] {
            [] => true,
            [ESCAPE, ..] => self.sequence.len() <= Self::LONGEST_SEQUENCE + 2,
            [first, ..] => self.sequence.len() < first.leading_ones() as usize,
        }
    }

    /// Gives the number of times that it scrolled or erased.
    pub fn print(&mut self, mut bytes: &[u8], mode: Mode, memory: &mut Memory) -> u64 {
        let mut page = Page::new(mode, memory);
        while let Some(&byte) = bytes.first() {
            let plain = bytes.iter().take_while(|byte| matches!(byte, b' '..=b'~')).count();
            if plain > 0 && self.sequence.is_empty() {
                page.put(&bytes[..plain]);
                bytes = &bytes[plain..];
            } else {
                self.take(byte, &mut page);
                bytes = &bytes[1..];
            }
        }
        page.store_cursor();
        page.erasures
    }

    pub fn clear(&mut self, mode: Mode, memory: &mut Memory) {
        self.sequence.clear();
        self.print(&[FORM_FEED], mode, memory);
    }

    fn take(&mut self, byte: u8, page: &mut Page) {
        match (&self.sequence[..], byte) {
            ([], ESCAPE | 0xC2..=0xF4) | ([ESCAPE], b'[') => self.sequence.push(byte),
            ([], 0x80..) => page.put(&[byte]),
            ([], _) => page.control(byte),
            ([ESCAPE, b'[', parameters @ ..], b'@'..=b'~') => {
                page.escape(parameters, byte);
                self.sequence.clear();
            }
            ([ESCAPE, b'[', rest @ ..], b' '..) if rest.len() < Self::LONGEST_SEQUENCE => {
                self.sequence.push(byte);
            }
            ([ESCAPE, ..], _) => self.sequence.clear(),
            ([first, ..], 0x80..=0xBF) => {
                let length = first.leading_ones() as usize;
                self.sequence.push(byte);
                if self.sequence.len() == length {
                    let text = String::from_utf8_lossy(&self.sequence);
                    page.put(&[text.chars().next().and_then(font::glyph_of).unwrap_or(b'?')]);
                    self.sequence.clear();
                }
            }
            // Not UTF-8 after all, so the bytes are glyph numbers.
            (glyphs, _) => {
                page.put(glyphs);
                self.sequence.clear();
                self.take(byte, page);
            }
        }
    }
}

/// The text screen, while it is being printed on.
struct Page<'a> {
    memory: &'a mut Memory,
    columns: u32,
    rows: u32,
    /// Equal to `columns` when a line is full: it wraps only when more comes.
    x: u32,
    y: u32,
    erasures: u64,
}

impl<'a> Page<'a> {
    fn new(mode: Mode, memory: &'a mut Memory) -> Page<'a> {
        let (columns, rows) = (mode.columns(), mode.rows());
        let x = u32::from(memory.byte(map::CURSOR_X)).min(columns);
        let y = u32::from(memory.byte(map::CURSOR_Y)).min(rows - 1);
        Page { memory, columns, rows, x, y, erasures: 0 }
    }

    fn store_cursor(&mut self) {
        self.memory.write(map::CURSOR_X, &[self.x as u8, self.y as u8]);
    }

    fn cell(&self) -> u32 {
        self.y * self.columns + self.x
    }

    fn put(&mut self, mut glyphs: &[u8]) {
        while !glyphs.is_empty() {
            if self.x == self.columns {
                self.new_line();
            }
            let (line, rest) = glyphs.split_at(glyphs.len().min((self.columns - self.x) as usize));
            self.memory.write(map::TEXT_CHARACTERS + self.cell(), line);
            self.colour(self.cell(), line.len() as u32);
            self.x += line.len() as u32;
            glyphs = rest;
        }
    }

    fn control(&mut self, byte: u8) {
        match byte {
            b'\n' => self.new_line(),
            b'\r' => self.x = 0,
            b'\t' => self.x = (self.x + 1).next_multiple_of(TAB_STOP).min(self.columns),
            BACKSPACE => {
                let cell = self.cell().saturating_sub(1);
                (self.x, self.y) = (cell % self.columns, cell / self.columns);
            }
            FORM_FEED => {
                self.erase(0, map::TEXT_CELLS);
                (self.x, self.y) = (0, 0);
            }
            b' '..=b'~' => self.put(&[byte]),
            _ => {}
        }
    }

    /// The ANSI sequences that portable programs use most. Others do nothing.
    fn escape(&mut self, parameters: &[u8], command: u8) {
        let text = String::from_utf8_lossy(parameters);
        let mut numbers = text.split(';').map(|number| number.parse().unwrap_or(0u32));
        let mut next = || numbers.next().unwrap_or(0);
        match command {
            b'H' | b'f' => {
                self.y = next().clamp(1, self.rows) - 1;
                self.x = next().clamp(1, self.columns) - 1;
            }
            b'J' if next() == 0 => self.erase(self.cell(), map::TEXT_CELLS - self.cell()),
            b'J' => self.erase(0, map::TEXT_CELLS),
            b'K' if next() == 0 => self.erase(self.cell(), self.columns - self.x),
            b'K' => self.erase(self.y * self.columns, self.columns),
            b'm' => {
                // 38 and 48 are followed by a colour outside our sixteen.
                let known = numbers.take_while(|number| !matches!(number, 38 | 48));
                let colour = known.fold(self.memory.byte(map::CONSOLE_COLOUR), recolour);
                self.memory.write(map::CONSOLE_COLOUR, &[colour]);
            }
            _ => {}
        }
    }

    fn new_line(&mut self) {
        self.x = 0;
        if self.y + 1 < self.rows {
            self.y += 1;
            return;
        }
        for plane in [map::TEXT_CHARACTERS, map::TEXT_COLOURS] {
            let cells = plane..plane + self.rows * self.columns;
            self.memory.modify(cells, |cells| cells.copy_within(self.columns as usize.., 0));
        }
        self.erase(self.cell(), self.columns);
    }

    fn erase(&mut self, cell: u32, count: u32) {
        self.erasures += 1;
        self.memory.fill(map::TEXT_CHARACTERS + cell, count, b' ');
        self.colour(cell, count);
    }

    fn colour(&mut self, cell: u32, count: u32) {
        let colour = self.memory.byte(map::CONSOLE_COLOUR);
        self.memory.fill(map::TEXT_COLOURS + cell, count, colour);
    }
}

/// Applies one number of an ANSI colour sequence to a cell's colours.
fn recolour(colours: u8, number: u32) -> u8 {
    // ANSI counts red first, and the palette blue.
    let hue = || [0, 4, 2, 6, 1, 5, 3, 7][number as usize % 10];
    match number {
        0 => POWER_ON_COLOUR,
        1 => colours | 8,
        22 => colours & !8,
        30..=37 => colours & 0xF8 | hue(),
        39 => colours & 0xF0 | POWER_ON_COLOUR,
        40..=47 => colours & 15 | hue() << 4,
        49 => colours & 15,
        90..=97 => colours & 0xF0 | 8 | hue(),
        100..=107 => colours & 15 | (8 | hue()) << 4,
        _ => colours,
    }
}
