//! The commands that show source lines and instructions.

use std::fmt::Write;

use sd8516_inspect::SourceLine;

use super::Console;
use super::data::split_letters;
use crate::{Disassembled, Location, Result, fail};

/// Of code that is in no known function.
const USUAL_BYTES: u32 = 32;
const MOST_BYTES: u32 = 1 << 20;

pub(super) struct State {
    pub size: u32,
    /// The line that the program was last shown at, or the first that was last listed.
    first: Option<SourceLine>,
    /// The line after the last that was listed since the program stopped.
    next: Option<u32>,
}

impl Default for State {
    fn default() -> State {
        State { size: 10, first: None, next: None }
    }
}

impl State {
    /// Where a bare line number counts, if a listing has moved away from the program's line.
    pub fn file(&self) -> Option<SourceLine> {
        self.next.and(self.first)
    }
}

impl Console {
    pub(super) fn show_line(&mut self, at: Option<SourceLine>) {
        if let Some((at, text)) = at.and_then(|at| Some((at, self.debugger.symbols().text(at)?))) {
            (self.listing.first, self.listing.next) = (Some(at), None);
            self.say(format_args!("{}\t{text}", at.line));
        }
    }

    pub(super) fn source_line(
        &mut self,
        text: &str,
        near: Option<SourceLine>,
    ) -> Result<SourceLine> {
        let location = self.debugger.parse_location(text, near)?;
        let symbols = self.debugger.symbols();
        let declared = |name: &str| {
            let routines = symbols.inspector.info().routines.iter();
            let routine = routines.filter(|it| &*it.name == name).map(|it| it.declared).next();
            routine
                .or_else(|| Some(symbols.inspector.variable(name, None)?.declared))
                .filter(|at| at.line > 0)
        };
        match &location {
            Location::Line(file, line) => {
                Ok(SourceLine { file: symbols.file_named(file)?, line: *line })
            }
            Location::Name(None, name) if let Some(at) = declared(name) => Ok(at),
            _ => match symbols.line_at(location.addresses(symbols)?[0]) {
                Some(at) => Ok(at),
                None => fail!("No line number information available there."),
            },
        }
    }

    pub(super) fn list(&mut self, text: &str) -> Result<()> {
        let State { size, first, next } = self.listing;
        let from = |at: SourceLine, line: u32| {
            (at.file, line.max(1), line.max(1).saturating_add(size - 1))
        };
        let around = |at: SourceLine| from(at, at.line.saturating_sub(size / 2));
        let up_to =
            |at: SourceLine, last: u32| (at.file, last.saturating_sub(size - 1).max(1), last);
        let (file, first, last) = match (text, first.or_else(|| self.debugger.current_line()), next)
        {
            ("" | "-" | ".", None, _) => fail!("The program has no source lines."),
            ("", Some(at), Some(next)) => from(at, next),
            ("", Some(at), None) => around(at),
            (".", Some(at), _) => around(self.debugger.current_line().unwrap_or(at)),
            ("-", Some(SourceLine { line: ..=1, .. }), _) => {
                fail!("Already at the start of the file.")
            }
            ("-", Some(at), _) => up_to(at, at.line - 1),
            (_, near, _) => match text
                .split_once(',')
                .map(|(first, last)| (first.trim(), last.trim()))
            {
                None => around(self.source_line(text, near)?),
                Some(("", last)) => self.source_line(last, near).map(|at| up_to(at, at.line))?,
                Some((first, "")) => self.source_line(first, near).map(|at| from(at, at.line))?,
                Some((first, last)) => {
                    let first = self.source_line(first, near)?;
                    (first.file, first.line, self.source_line(last, Some(first))?.line)
                }
            },
        };
        let symbols = self.debugger.symbols();
        let lines: Vec<_> = (first..=last)
            .map_while(|line| Some(format!("{line}\t{}", symbols.text(SourceLine { file, line })?)))
            .collect();
        match symbols.inspector.file_name(file) {
            name if !symbols.has_source(file) => fail!("The source of {name} cannot be read."),
            name if lines.is_empty() => fail!("Line number {first} out of range for \"{name}\"."),
            _ => self.say(lines.join("\n")),
        }
        (self.listing.first, self.listing.next) =
            (Some(SourceLine { file, line: first }), Some(first + lines.len() as u32));
        Ok(())
    }

    fn instruction_row(&self, instruction: &Disassembled, with_bytes: bool) -> String {
        let is_next = instruction.address == self.debugger.selected_frame().frame.registers.ip;
        let place = self.debugger.symbols().describe(instruction.address);
        let mut row = format!("{} {place}:\t", if is_next { "=>" } else { "  " });
        if with_bytes {
            let bytes: String =
                instruction.bytes.iter().map(|byte| format!("{byte:02X} ")).collect();
            _ = write!(row, "{bytes:21}\t");
        }
        row + &instruction.text
    }

    /// Gives the address after them.
    pub(super) fn show_instructions(&mut self, mut address: u32, count: u32) -> u32 {
        let instructions: Vec<_> =
            self.debugger.instructions(address).take(count as usize).collect();
        for instruction in instructions {
            self.say(self.instruction_row(&instruction, false));
            address += instruction.bytes.len() as u32;
        }
        address
    }

    pub(super) fn disassemble(&mut self, mut text: &str) -> Result<()> {
        let mut options = String::new();
        while let (letters, rest) = split_letters(text)
            && rest != text
        {
            options += letters;
            text = rest;
        }
        if let Some(letter) = options.chars().find(|&letter| !"rsm".contains(letter)) {
            fail!("Invalid disassembly modifier '{letter}'.");
        }
        let range = self.range_to_disassemble(text)?;
        let instructions: Vec<_> = self
            .debugger
            .instructions(range.start)
            .take_while(|it| it.address < range.end)
            .collect();
        let mut last_line = None;
        for instruction in instructions {
            let symbols = self.debugger.symbols();
            let line = symbols.line_at(instruction.address);
            if let Some(at) = line.filter(|_| options.contains(['s', 'm']) && line != last_line) {
                self.say(format_args!(
                    "{}\t{}",
                    symbols.file_and_line(at),
                    symbols.text(at).unwrap_or_default()
                ));
            }
            last_line = line;
            self.say(self.instruction_row(&instruction, options.contains('r')));
        }
        Ok(())
    }

    fn range_to_disassemble(&mut self, text: &str) -> Result<std::ops::Range<u32>> {
        let Some((start, end)) = text.split_once(',') else {
            let frame = self.debugger.selected_frame().frame;
            let address =
                if text.is_empty() { frame.address } else { self.debugger.address_of(text)? };
            let function = self.debugger.symbols().inspector.function_at(address);
            return Ok(
                function.map_or(address..address + USUAL_BYTES, |function| function.range.clone())
            );
        };
        let start = self.debugger.address_of(start.trim())?;
        let end = match end.trim().strip_prefix('+') {
            Some(length) => start.saturating_add(self.number(length)?),
            None => self.debugger.address_of(end.trim())?,
        };
        if end.saturating_sub(start) > MOST_BYTES {
            fail!("At most {MOST_BYTES} bytes can be disassembled at once.");
        }
        Ok(start..end)
    }
}
