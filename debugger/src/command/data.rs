//! The commands that show and change values and memory.

use std::fmt::Write;

use sd8516_inspect::Encoding;
use sd8516_isa::ADDRESS_MASK;

use super::breaking::pick_numbers;
use super::{Console, file_name, first_word};
use crate::{Format, Result, Ty, Value, fail};

/// For `x`: enough for the largest screen.
const MOST_UNITS: u32 = 1 << 18;
const MOST_ELEMENTS: u32 = 1 << 18;
/// GDB's settings that scripts often carry, and that mean nothing here.
const IGNORED_SETTINGS: [&str; 5] = ["pagination", "confirm", "width", "height", "breakpoint"];

pub(super) struct State {
    format: Format,
    pub displays: Vec<Display>,
    last_display: u32,
    /// Where a bare `x` goes on, and how.
    examined: Examination,
}

pub(super) struct Display {
    pub id: u32,
    pub letters: String,
    pub text: String,
    /// The function whose locals it uses, if it uses any.
    function: Option<String>,
}

#[derive(Clone, Copy)]
struct Examination {
    address: Option<u32>,
    count: u32,
    letter: char,
    size: u32,
}

impl Default for State {
    fn default() -> State {
        let examined = Examination { address: None, count: 1, letter: 'x', size: 4 };
        State { format: Format::default(), displays: Vec::new(), last_display: 0, examined }
    }
}

/// Splits off the letters of `/x`.
pub(super) fn split_letters(text: &str) -> (&str, &str) {
    text.strip_prefix('/').map_or(("", text), first_word)
}

impl Console {
    fn show_value(&self, value: &Value, letters: &str, is_alone: bool) -> Result<String> {
        let format = Format { is_alone, ..self.data.format.with_letter(letters)? };
        Ok(self.debugger.evaluator(self.debugger.selected_frame()).show(value, format))
    }

    /// Adds a value to the history, and gives it as `$1 = 5`.
    pub(super) fn remember(&mut self, value: Value, letters: &str) -> Result<String> {
        let value = self.debugger.compute(|evaluator| evaluator.fixed(value))?;
        let shown = self.show_value(&value, letters, true)?;
        self.debugger.remembered.history.push(value);
        Ok(format!("${} = {shown}", self.debugger.remembered.history.len()))
    }

    pub(super) fn print(&mut self, text: &str) -> Result<()> {
        let (letters, text) = split_letters(text);
        Format::default().with_letter(letters)?;
        let value = self.debugger.evaluate(if text.is_empty() { "$" } else { text })?;
        self.remember(value, letters).map(|shown| self.say(shown))
    }

    pub(super) fn output(&mut self, text: &str) -> Result<()> {
        let (letters, text) = split_letters(text);
        let value = self.debugger.evaluate(text)?;
        self.show_value(&value, letters, true).map(|shown| self.debugger.print(&shown))
    }

    pub(super) fn printf(&mut self, text: &str) -> Result<()> {
        let text = self
            .debugger
            .compute(|it| it.parse_printf(text).and_then(|message| it.message(&message)))?;
        self.debugger.print(&text);
        Ok(())
    }

    pub(super) fn show_type(&mut self, text: &str, in_full: bool) -> Result<()> {
        let ty = self
            .debugger
            .compute(|it| it.parse(text).and_then(|expression| it.type_of(&expression)))?;
        let types = self.debugger.symbols().inspector.types();
        self.say(format_args!(
            "type = {}",
            if in_full { ty.definition(types) } else { ty.name(types) }
        ));
        Ok(())
    }

    pub(super) fn set(&mut self, text: &str) -> Result<()> {
        let words: Vec<_> = text.split_whitespace().collect();
        match words[..] {
            ["args", ..] if !text.starts_with("args =") => self.set_arguments(first_word(text).1),
            ["var" | "variable", ..] => self.debugger.evaluate(first_word(text).1).map(drop),
            _ if text.contains('=') || text.contains("++") || text.contains("--") => {
                self.debugger.evaluate(text).map(drop)
            }
            ["print", "elements", count] => {
                let count = if count == "unlimited" { 0 } else { self.number(count)? };
                self.data.format.elements =
                    if count == 0 { MOST_ELEMENTS } else { count.min(MOST_ELEMENTS) };
                Ok(())
            }
            ["listsize", count] => {
                self.number::<u32>(count).map(|count| self.listing.size = count.max(1))
            }
            ["print", "pretty", ..] => Ok(()),
            [setting, ..] if IGNORED_SETTINGS.contains(&setting) => Ok(()),
            _ => fail!(
                "\"set\" takes an assignment, \"args ARGS\", \"print elements N\" or \"listsize N\"."
            ),
        }
    }

    pub(super) fn screenshot(&mut self, path: &str) -> Result<()> {
        let path = file_name(path)?;
        self.debugger.target.save_screenshot(path)?;
        self.say(format_args!("Saved {path}"));
        Ok(())
    }

    /// With no expression, shows all that are in scope.
    pub(super) fn display(&mut self, text: &str) -> Result<()> {
        let (letters, text) = split_letters(text);
        let function = self.debugger.selected_frame().name(self.debugger.symbols()).to_owned();
        let mut first = 0;
        if !text.is_empty() {
            let uses_locals = self.debugger.compute(|it| {
                let expression = it.parse(text)?;
                it.type_of(&expression).map(|_| it.read_locals)
            })?;
            first = self.data.displays.len();
            self.data.last_display += 1;
            let (id, function) = (self.data.last_display, uses_locals.then(|| function.clone()));
            self.data.displays.push(Display {
                id,
                letters: letters.into(),
                text: text.into(),
                function,
            });
        }
        for index in first..self.data.displays.len() {
            if self.data.displays[index].function.as_ref().is_none_or(|own| *own == function) {
                self.show_display(index);
            }
        }
        Ok(())
    }

    fn show_display(&mut self, index: usize) {
        let Display { id, letters, text, .. } = &self.data.displays[index];
        let (id, letters, text) = (*id, letters.clone(), text.clone());
        if Format::default().with_letter(&letters).is_err() {
            self.say(format_args!("{id}: x/{letters} {text}"));
            return self
                .examine(&format!("/{letters} {text}"))
                .unwrap_or_else(|error| self.say(error));
        }
        let mut evaluator = self.debugger.evaluator(self.debugger.selected_frame());
        let shown = evaluator
            .evaluate_text(&text)
            .and_then(|value| self.show_value(&value, &letters, true));
        let letters = if letters.is_empty() { letters } else { format!("/{letters} ") };
        self.say(format_args!(
            "{id}: {letters}{text} = {}",
            shown.unwrap_or_else(|error| format!("<{error}>"))
        ));
    }

    pub(super) fn undisplay(&mut self, numbers: &str) -> Result<()> {
        let picked =
            pick_numbers(numbers, self.data.displays.iter().map(|it| it.id).collect(), "display")?;
        self.data.displays.retain(|display| !picked.contains(&display.id));
        Ok(())
    }

    pub(super) fn examine(&mut self, text: &str) -> Result<()> {
        let (options, expression) = split_letters(text);
        let mut wanted = self.data.examined;
        let letters = options.trim_start_matches(|c: char| c.is_ascii_digit());
        match &options[..options.len() - letters.len()] {
            "" if text.is_empty() => {}
            "" => wanted.count = 1,
            digits if let Ok(count @ ..=MOST_UNITS) = digits.parse() => wanted.count = count,
            _ => fail!("At most {MOST_UNITS} units can be shown."),
        }
        for letter in letters.chars() {
            match "bhwg".find(letter) {
                Some(power) => wanted.size = 1 << power,
                None if letter == 'i' || Format::LETTERS.contains(letter) => wanted.letter = letter,
                None => fail!("Undefined output format \"{letter}\"."),
            }
        }
        let address = match wanted.address {
            _ if !expression.is_empty() => self.debugger.address_of(expression)?,
            Some(address) => address,
            None => fail!("Argument required (starting display address)."),
        };
        let next = match wanted.letter {
            'i' => self.show_instructions(address, wanted.count),
            's' => (0..wanted.count).try_fold(address, |address, _| self.show_string(address))?,
            _ => self.show_units(address, wanted)?,
        };
        self.data.examined = Examination { address: Some(next & ADDRESS_MASK), ..wanted };
        Ok(())
    }

    fn show_string(&mut self, address: u32) -> Result<u32> {
        let most = self.data.format.elements;
        let (text, length) =
            self.debugger.compute(|evaluator| evaluator.show_string_at(address, most))?;
        self.say(format_args!("{}:\t{text}", self.debugger.symbols().describe(address)));
        Ok(address + length)
    }

    fn show_units(
        &mut self,
        mut address: u32,
        Examination { count, letter, size, .. }: Examination,
    ) -> Result<u32> {
        let size = match letter {
            'c' => 1,
            'a' => 4,
            'f' => size.max(4),
            _ => size,
        };
        let ty =
            if letter == 'f' { Ty::Basic(Encoding::Float, size) } else { Ty::integer(size, true) };
        let format =
            Format { letter: Some(if letter == 'x' { 'z' } else { letter }), ..Format::default() };
        let (in_row, end) = ((16 / size).min(8), address + count * size);
        while address < end {
            let mut row = format!("{}:", self.debugger.symbols().describe(address));
            let mut evaluator = self.debugger.evaluator(Default::default());
            for _ in 0..in_row.min((end - address) / size) {
                let bytes = self.debugger.memory(address, size);
                if bytes.len() < size as usize {
                    fail!("Cannot access memory at address {address:#x}");
                }
                let shown = evaluator
                    .show(&Value::of_bytes(ty.clone(), bytes.iter().copied().map(Some)), format);
                _ = write!(
                    row,
                    "\t{shown:0>0$}",
                    if letter == 't' { size as usize * 8 } else { 0 }
                );
                address += size;
            }
            self.say(row);
        }
        Ok(address)
    }
}
