//! Reads text a line at a time, and appends what it says to a [`Unit`].

mod blocks;
mod directive;
mod inline;
mod instruction;
mod lexer;
mod macros;
mod registers;
mod symbols;
mod value;

pub(crate) use inline::InlineText;
pub(crate) use lexer::is_name_byte;
pub(crate) use registers::is_printed_register;

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_diagnostics::{Diagnostic, FileId, SourceMap, Span};

use crate::unit::Item;
use crate::{Label, MOST_ERRORS, Options, SectionSpec, Unit};
use blocks::{Conditional, Lines};
use lexer::{Cursor, Token};
use macros::{Expansions, Macro};
use registers::RegisterNames;

type Result<T> = std::result::Result<T, Diagnostic>;

/// How deep includes, macros and `.rept` may nest.
const DEEPEST: usize = 100;
/// How much they may produce in all.
const MOST_NESTED_LINES: usize = 1_000_000;
const MOST_NESTED_BYTES: usize = 32 << 20;

pub(crate) struct Parser<'a> {
    map: &'a mut SourceMap,
    options: &'a Options,
    unit: Unit,
    diagnostics: Vec<Diagnostic>,
    dependencies: Vec<PathBuf>,
    /// Set once there is no point in reading on.
    stopped: bool,
    depth: usize,
    nested_lines: usize,
    nested_bytes: usize,
    macros: FxHashMap<String, Rc<Macro>>,
    expansions: Expansions,
    /// The last ordinary label, which `.local` labels belong to.
    scope: String,
    /// The last `1:` and the next, by number.
    numbered: FxHashMap<(i64, bool), Label>,
    /// Symbols that no other file could define.
    private: Vec<Label>,
    /// Symbols made by `=`, which may be given a new value.
    variables: FxHashSet<Label>,
    registers: RegisterNames,
    section: SectionSpec,
    pushed_sections: Vec<SectionSpec>,
    /// The unit's index for each source file, by name.
    file_indexes: FxHashMap<String, u32>,
    /// The same, by the number that `.file` gave. Once there is one, `.loc` gives the lines.
    file_numbers: FxHashMap<i64, u32>,
}

pub(crate) struct Parsed<'a> {
    pub unit: Unit,
    pub map: &'a SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub dependencies: Vec<PathBuf>,
    pub expansions: Expansions,
}

impl<'a> Parser<'a> {
    pub fn new(map: &'a mut SourceMap, options: &'a Options, unit: Unit) -> Self {
        Self {
            map,
            options,
            registers: RegisterNames::of(&unit),
            unit,
            diagnostics: Vec::new(),
            dependencies: Vec::new(),
            stopped: false,
            depth: 0,
            nested_lines: 0,
            nested_bytes: 0,
            macros: FxHashMap::default(),
            expansions: Expansions::default(),
            scope: String::new(),
            numbered: FxHashMap::default(),
            private: Vec::new(),
            variables: FxHashSet::default(),
            section: SectionSpec::new(".text"),
            pushed_sections: Vec::new(),
            file_indexes: FxHashMap::default(),
            file_numbers: FxHashMap::default(),
        }
    }

    /// Whether the text must be read again, now that its symbols are known.
    pub fn misread_registers(&self) -> bool {
        self.registers.were_misread()
    }

    /// Forgets all but which registers' names are symbols.
    pub fn restart(self, unit: Unit) -> Self {
        let mut parser = Self::new(self.map, self.options, unit);
        parser.registers.learn_symbols(self.registers);
        parser
    }

    pub fn read_file(&mut self, file: FileId) {
        for constant in &self.options.constants {
            let (name, value) = constant.split_once('=').unwrap_or((constant, "1"));
            let line = self.map.add("<command line>", format!("{name} = {value}").into_bytes());
            self.read_whole(line);
        }
        self.read_whole(file);
    }

    pub fn finish(mut self) -> Parsed<'a> {
        self.check_private_symbols();
        self.diagnostics.extend(self.registers.warnings());
        let Self { unit, map, diagnostics, dependencies, expansions, .. } = self;
        Parsed { unit, map, diagnostics, dependencies, expansions }
    }

    fn push(&mut self, item: Item, span: Span) {
        self.unit.statements.push((item, span));
    }

    fn report(&mut self, result: Result<()>) {
        // A line that is repeated makes its mistake each time.
        if let Some(error) = result.err().filter(|error| !self.diagnostics.contains(error)) {
            self.diagnostics.push(error);
            self.stopped |= self.diagnostics.len() >= MOST_ERRORS;
        }
    }

    fn fatal(&mut self, span: Span, message: String) -> Diagnostic {
        self.stopped = true;
        Diagnostic::error(span, message)
    }

    fn read_whole(&mut self, file: FileId) {
        self.read(file, 0..self.map.file(file).text().len());
    }

    /// Reads text that the statement at `cause` brings in.
    fn read_nested(
        &mut self,
        file: FileId,
        range: Option<Range<usize>>,
        cause: Span,
    ) -> Result<()> {
        if self.depth == DEEPEST {
            return Err(self.fatal(
                cause,
                format!("includes, macros and repeats nest more than {DEEPEST} deep"),
            ));
        }
        let size = range.as_ref().map_or(self.map.file(file).text().len(), Range::len);
        self.charge(1, size, cause)?;
        self.depth += 1;
        match range {
            Some(range) => self.read(file, range),
            None => self.read_whole(file),
        }
        self.depth -= 1;
        Ok(())
    }

    fn charge(&mut self, lines: usize, bytes: usize, cause: Span) -> Result<()> {
        (self.nested_lines, self.nested_bytes) =
            (self.nested_lines + lines, self.nested_bytes + bytes);
        if self.nested_lines > MOST_NESTED_LINES || self.nested_bytes > MOST_NESTED_BYTES {
            let megabytes = MOST_NESTED_BYTES >> 20;
            let limit = format!("{MOST_NESTED_LINES} lines or {megabytes} MiB");
            return Err(self
                .fatal(cause, format!("includes, macros and repeats come to more than {limit}")));
        }
        Ok(())
    }

    fn read(&mut self, file: FileId, range: Range<usize>) {
        let source = self.map.file(file).clone();
        let mut lines = Lines::new(file, &source, range);
        let mut conditionals: Vec<Conditional> = Vec::new();
        while let Some(line) = lines.next().filter(|_| !self.stopped) {
            self.nested_lines += usize::from(self.depth > 0);
            if self.options.listing {
                self.push(Item::Listed, line.last);
            }
            let result = match self.conditional(line, &mut conditionals) {
                Ok(true) => self.line(line, &mut lines),
                other => other.map(drop),
            };
            self.report(result);
        }
        if let Some(open) = conditionals.last().filter(|_| !self.stopped) {
            self.report(Err(Diagnostic::error(open.span, "this '.if' has no '.endif'")));
        }
    }

    fn line(&mut self, mut line: Cursor<'_>, lines: &mut Lines<'_>) -> Result<()> {
        while self.label(&mut line)? {}
        let start = line;
        let Token::Name(word) = line.next()? else {
            return if start.at_end() {
                Ok(())
            } else {
                Err(start.expected("an instruction, a directive or a label"))
            };
        };
        if line.peek() == Some(Token::Mark("=")) {
            line = start;
            self.equate(&mut line, true)?;
        } else {
            if !word.eq_ignore_ascii_case(".file") {
                self.note_line(line.last);
            }
            if let Some(definition) = self.macros.get(word).cloned() {
                return self.call_macro(word, &definition, line);
            } else if word.starts_with('.') {
                self.directive(&word.to_ascii_lowercase(), &mut line, lines)?;
            } else {
                self.instruction(word, &mut line)?;
            }
        }
        if line.at_end() { Ok(()) } else { Err(line.expected("the end of the line")) }
    }

    /// Records where the next bytes come from. Those of a macro come from its call.
    fn note_line(&mut self, span: Span) {
        if self.unit.compiled || !self.file_numbers.is_empty() {
            return;
        }
        if let Some(at) = self.map.position(span).filter(|at| !self.expansions.contains(at.file)) {
            let source = self.map.file(at.file).clone();
            let file = self.file_index(source.name());
            self.push(
                Item::Line { file, line: at.line, column: at.column, flags: Default::default() },
                span,
            );
        }
    }

    fn file_index(&mut self, name: &str) -> u32 {
        self.file_indexes.get(name).copied().unwrap_or_else(|| {
            let index = self.unit.files.len() as u32;
            self.unit.files.push(name.to_owned());
            self.file_indexes.insert(name.to_owned(), index);
            index
        })
    }

    fn switch_section(&mut self, section: SectionSpec, span: Span) {
        self.section = section.clone();
        self.push(Item::Section(Box::new(section)), span);
    }
}

/// "; did you mean 'x'?", or nothing.
fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    sd8516_diagnostics::did_you_mean(name, candidates)
        .map_or(String::new(), |near| format!("; did you mean '{near}'?"))
}
