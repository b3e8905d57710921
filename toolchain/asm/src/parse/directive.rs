//! Directives: data, sections, symbols and files.

use std::borrow::Cow;
use std::path::PathBuf;

use sd8516_diagnostics::{Diagnostic, Span, read_source};
use sd8516_object::{ADDRESS_SPACE, Binding, SectionKind, SymbolKind};

use super::blocks::Lines;
use super::lexer::{Cursor, Token};
use super::symbols::Name;
use super::{Parser, Result, suggestion};
use crate::SectionSpec;
use crate::print::{KIND_WORDS, VALUE_DIRECTIVES};
use crate::unit::{Definition, Entry, Item};

/// For suggestions.
const COMMON_DIRECTIVES: &str = ".address .align .ascii .asciz .assert .bss .byte .bytes .data .endif .endm .equ .fill \
    .global .ifdef .incbin .include .long .macro .rept .rodata .section .text .word .zero";

const LARGEST: i64 = ADDRESS_SPACE as i64;

impl Parser<'_> {
    pub(super) fn directive(
        &mut self,
        word: &str,
        line: &mut Cursor<'_>,
        lines: &mut Lines<'_>,
    ) -> Result<()> {
        let span = line.last;
        if let Some(&(_, width)) = VALUE_DIRECTIVES.iter().find(|directive| directive.0 == word) {
            return self.values(line, width);
        }
        match word {
            ".bytes" | ".ascii" => self.values(line, 1)?,
            ".asciz" | ".string" => {
                self.values(line, 1)?;
                self.push(Item::Bytes([0].into()), span);
            }
            ".zero" | ".fill" | ".space" => {
                let count = self.value(line)?;
                let byte = if line.eat(",") { self.constant_in(line, -128, 255)? as u8 } else { 0 };
                self.push(Item::Fill { count, byte }, span.to(line.last));
            }
            ".align" => {
                let bytes = self.alignment(line)?;
                self.push(Item::Align(bytes), span);
            }
            ".address" | ".org" => {
                let address = self.constant_in(line, 0, LARGEST - 1)?;
                self.push(Item::Origin(address as u32), span);
            }
            ".text" | ".rodata" | ".data" | ".bss" => {
                self.switch_section(SectionSpec::new(word), span)
            }
            ".section" | ".pushsection" => {
                let section = section(line)?;
                self.pushed_sections.extend((word == ".pushsection").then(|| self.section.clone()));
                self.switch_section(section, span);
            }
            ".popsection" => {
                let section = self
                    .pushed_sections
                    .pop()
                    .ok_or_else(|| line.error("no section has been pushed"))?;
                self.switch_section(section, span);
            }
            ".equ" => self.equate(line, false)?,
            ".set" => self.equate(line, true)?,
            ".global" | ".globl" => {
                self.declare(line, |entry| entry.binding = Some(Binding::Global))?
            }
            ".weak" => self.declare(line, |entry| entry.binding = Some(Binding::Weak))?,
            ".local" => self.declare(line, |entry| entry.binding = Some(Binding::Local))?,
            ".near" => self.declare(line, |entry| entry.near = true)?,
            ".extern" => self.declare(line, |_| {})?,
            ".comm" => self.common(line)?,
            ".type" => self.symbol_type(line)?,
            ".size" => {
                let label = self.symbol(&Name::read(line)?);
                self.push(Item::End(label), span);
            }
            ".file" | ".loc" => self.source_place(word, line)?,
            ".include" => self.include(line, lines)?,
            ".incbin" => self.include_binary(line, lines)?,
            ".macro" => self.define_macro(line, lines)?,
            ".rept" => self.repeat(line, lines)?,
            ".assert" => {
                let condition = self.value(line)?;
                let message =
                    if line.eat(",") { text(line)? } else { "the assertion fails".to_owned() };
                self.push(Item::Assert(Box::new((condition, message))), span.to(line.last));
            }
            ".error" => return Err(Diagnostic::error(span, text(line)?)),
            ".endm" | ".endmacro" | ".endr" => {
                return Err(line.error(format!("this '{word}' closes nothing")));
            }
            ".if" | ".ifdef" | ".ifndef" | ".elif" | ".elseif" | ".else" | ".endif" => {
                return Err(line.error(format!("'{word}' cannot share a line with a label")));
            }
            _ => {
                let hint = suggestion(word, COMMON_DIRECTIVES.split(' '));
                return Err(line.error(format!("unknown directive '{word}'{hint}")));
            }
        }
        Ok(())
    }

    /// A list of values, among which bytes may be strings. It may end in a comma.
    fn values(&mut self, line: &mut Cursor<'_>, width: u8) -> Result<()> {
        let mut bytes = Vec::new();
        let list = line.last;
        loop {
            let (start, mut ahead) = (line.here(), *line);
            if let (Token::Text(text), 1) = (ahead.next()?, width) {
                *line = ahead;
                bytes.extend(text);
            } else {
                // `*` is this value's address, so what precedes it must be in place first.
                let before = self.unit.statements.len();
                let value = self.value(line)?;
                let field = &mut [0; 8][..width.into()];
                if value.label.is_none() && sd8516_object::store(value.number, field) {
                    bytes.extend_from_slice(field);
                } else {
                    if !bytes.is_empty() {
                        self.unit
                            .statements
                            .insert(before, (Item::Bytes(std::mem::take(&mut bytes).into()), list));
                    }
                    self.push(Item::Value { width, value }, start.to(line.last));
                }
            }
            if !line.eat(",") || line.at_end() {
                self.push(Item::Bytes(bytes.into()), list);
                return Ok(());
            }
        }
    }

    fn alignment(&mut self, line: &mut Cursor<'_>) -> Result<u32> {
        let bytes = self.constant_in(line, 1, LARGEST)? as u32;
        if bytes.is_power_of_two() {
            Ok(bytes)
        } else {
            Err(line.error("an alignment must be a power of two"))
        }
    }

    fn declare(&mut self, line: &mut Cursor<'_>, change: fn(&mut Entry)) -> Result<()> {
        loop {
            let label = self.symbol(&Name::read(line)?);
            change(self.unit.entry_mut(label));
            if !line.eat(",") {
                return Ok(());
            }
        }
    }

    fn common(&mut self, line: &mut Cursor<'_>) -> Result<()> {
        let name = Name::read(line)?;
        line.expect(",")?;
        let size = self.constant_in(line, 0, LARGEST)? as u32;
        let align = if line.eat(",") { self.alignment(line)? } else { 1 };
        self.define(&name, Definition::Common { size, align }).map(drop)
    }

    fn symbol_type(&mut self, line: &mut Cursor<'_>) -> Result<()> {
        let label = self.symbol(&Name::read(line)?);
        line.expect(",")?;
        self.unit.entry_mut(label).kind = match Name::read(line)?.text.as_str() {
            "function" => SymbolKind::Function,
            "object" => SymbolKind::Data,
            _ => return Err(line.error("expected 'function' or 'object'")),
        };
        Ok(())
    }

    /// `.file 1 "name"` or `.loc 1 line`.
    fn source_place(&mut self, word: &str, line: &mut Cursor<'_>) -> Result<()> {
        let number = self.constant(line)?;
        if word == ".file" {
            let index = self.file_index(&text(line)?);
            self.file_numbers.insert(number, index);
        } else {
            let file = *self
                .file_numbers
                .get(&number)
                .ok_or_else(|| line.error("no '.file' has this number"))?;
            let row = self.constant_in(line, 0, u32::MAX.into())? as u32;
            self.push(
                Item::Line { file, line: row, column: 1, flags: Default::default() },
                line.last,
            );
        }
        Ok(())
    }

    fn include(&mut self, line: &mut Cursor<'_>, lines: &Lines<'_>) -> Result<()> {
        let (name, contents) = self.find_file(line, lines)?;
        let file = self.map.add_included(name, contents, line.last);
        self.read_nested(file, None, line.last)
    }

    /// `.incbin "file"`, then perhaps an offset and a length.
    fn include_binary(&mut self, line: &mut Cursor<'_>, lines: &Lines<'_>) -> Result<()> {
        let (_, contents) = self.find_file(line, lines)?;
        let (span, mut bytes): (Span, &[u8]) = (line.last, &contents);
        if line.eat(",") {
            bytes = &bytes[self.constant_in(line, 0, bytes.len() as i64)? as usize..];
        }
        if line.eat(",") {
            bytes = &bytes[..self.constant_in(line, 0, bytes.len() as i64)? as usize];
        }
        self.charge(0, bytes.len(), span)?;
        self.push(Item::Bytes(bytes.into()), span);
        Ok(())
    }

    fn find_file(
        &mut self,
        line: &mut Cursor<'_>,
        lines: &Lines<'_>,
    ) -> Result<(PathBuf, Cow<'static, [u8]>)> {
        let name = text(line)?;
        let asker = self.expansions.written_at(self.map, line.last);
        let asker = self.map.file(self.map.file_at(asker.start).unwrap_or(lines.file)).path();
        let folders =
            asker.parent().into_iter().chain(self.options.include_dirs.iter().map(AsRef::as_ref));
        if let Some(path) = folders.map(|folder| folder.join(&name)).find(|path| path.is_file()) {
            let contents = read_source(&path)
                .map_err(|error| line.error(format!("cannot read '{name}': {error}")))?;
            self.dependencies.push(path.clone());
            return Ok((path, contents.into()));
        }
        match self.options.built_in_files.iter().find(|file| file.0 == name) {
            Some(file) => Ok((name.into(), file.1.as_bytes().into())),
            None => Err(line.error(format!("cannot find '{name}'"))),
        }
    }
}

fn text(line: &mut Cursor<'_>) -> Result<String> {
    let before = *line;
    match line.next()? {
        Token::Text(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        _ => Err(before.expected("a string")),
    }
}

/// `name`, then any of a kind, `near` and `keep`.
fn section(line: &mut Cursor<'_>) -> Result<SectionSpec> {
    let mut section = SectionSpec::new(Name::read(line)?.text);
    while line.eat(",") {
        let word = Name::read(line)?.text.to_ascii_lowercase();
        match (word.as_str(), KIND_WORDS.iter().position(|kind| *kind == word)) {
            (_, Some(kind)) => section.kind = SectionKind::ALL[kind],
            ("near", _) => section.near = true,
            ("keep", _) => section.keep = true,
            _ => {
                return Err(
                    line.error(format!("expected near, keep, or one of {}", KIND_WORDS.join(", ")))
                );
            }
        }
    }
    Ok(section)
}
