//! Objects and programs as text: to read, or to assemble back to the same bytes.

use std::fmt::Write;

use sd8516_isa::{Decoded, Instruction, Op, Operand, decode, forms};
use sd8516_object::{
    CODE_MARK, DATA_MARK, Object, Part, Place, Relocation, Section, SectionKind, Symbol,
};

use crate::listing::{columns, cycles};
use crate::print::{KIND_WORDS, VALUE_DIRECTIVES, byte_list, plus, quoted, spelled};
use crate::select::number_of;

const DATA_ROW: usize = 8;

pub enum Style<'a> {
    /// With addresses, bytes and cycles. The function gives the text of a file's line, if it can.
    Annotated(&'a mut dyn FnMut(&str, u32) -> Option<String>),
    /// Source for the assembler. A linked program's assembles back to the same bytes.
    Source,
}

/// Disassembles the sections that `wanted` picks.
pub fn disassemble(object: &Object, wanted: impl Fn(&Section) -> bool, style: Style<'_>) -> String {
    let mut labels = vec![Vec::new(); object.sections.len()];
    let mut addresses = Vec::new();
    for symbol in &object.symbols {
        if let Place::Section { section, offset } = symbol.place {
            labels[section as usize].push((offset, symbol));
            let address = object.sections[section as usize].address.filter(|_| symbol.is_named());
            addresses.extend(address.map(|address| (address + offset, symbol)));
        }
    }
    addresses.sort_by_key(|&(address, _)| address);
    let mut writer = Writer { object, style, addresses, out: String::new() };
    for (section, mut labels) in object.sections.iter().zip(labels) {
        if section.size > 0 && wanted(section) {
            labels.sort_by_key(|&(offset, _)| offset);
            writer.section(section, &labels);
        }
    }
    writer.out
}

struct Writer<'a, 'b> {
    object: &'a Object,
    style: Style<'b>,
    /// The named symbols whose addresses are settled, in order.
    addresses: Vec<(u32, &'a Symbol)>,
    out: String,
}

impl Writer<'_, '_> {
    fn section(&mut self, section: &Section, labels: &[(u32, &Symbol)]) {
        let name = spelled(&section.name);
        let _ = match (&self.style, section.address) {
            (Style::Annotated(_), _) => writeln!(self.out, "\nSection {}:", name.trim_matches('"')),
            (Style::Source, address) => {
                let origin = address
                    .map_or(String::new(), |address| format!("    .address ${address:06X}\n"));
                write!(
                    self.out,
                    "\n    .section {name}, {}\n{origin}",
                    KIND_WORDS[section.kind as usize]
                )
            }
        };
        let mut in_code = section.kind == SectionKind::Code;
        let (mut offset, mut next_label, mut last_line) = (0, 0, None);
        while offset < section.size {
            while let Some((_, symbol)) = labels.get(next_label).filter(|label| label.0 <= offset) {
                next_label += 1;
                match symbol.name.as_str() {
                    DATA_MARK => in_code = false,
                    CODE_MARK => in_code = true,
                    "" => {}
                    name => self.label(name),
                }
            }
            let line = section.line_at(offset).map(|line| (line.file, line.line));
            if let Some((file, line)) = line.filter(|_| line != last_line) {
                self.source_line(file, line);
            }
            last_line = line;
            let end = labels.get(next_label).map_or(section.size, |label| label.0);
            offset += self.row(section, offset, end, in_code, labels);
        }
    }

    /// Source keeps labels as comments, because a program may have two of one name.
    fn label(&mut self, name: &str) {
        let comment = if matches!(self.style, Style::Source) { "; " } else { "\n" };
        let _ = writeln!(self.out, "{comment}{}:", spelled(name));
    }

    fn source_line(&mut self, file: u32, line: u32) {
        if let Style::Annotated(text_of) = &mut self.style {
            let file = &self.object.files[file as usize];
            let note =
                format!("; {file}:{line}  {}", text_of(file, line).unwrap_or_default().trim());
            let _ = writeln!(self.out, "{}", note.replace(char::is_control, " ").trim_end());
        }
    }

    /// Writes one instruction or row of data that stops by `end`, and returns its size.
    fn row(
        &mut self,
        section: &Section,
        offset: u32,
        end: u32,
        in_code: bool,
        labels: &[(u32, &Symbol)],
    ) -> u32 {
        let address = section.address.unwrap_or(0) + offset;
        let bytes = section.bytes.get(offset as usize..end as usize).unwrap_or_default();
        let relocations =
            &section.relocations[section.relocations.partition_point(|r| r.offset < offset)..];
        let before_relocation = relocations
            .first()
            .map_or(usize::MAX, |next| next.offset.saturating_sub(offset) as usize);
        let (size, cost, text) = match decode(bytes, address).filter(|_| in_code) {
            _ if bytes.is_empty() => {
                ((end - offset) as usize, String::new(), format!(".zero {}", end - offset))
            }
            Some(decoded) => {
                let size = decoded.length();
                let mut text =
                    self.instruction(&decoded, &bytes[..size], address, offset, relocations);
                if before_relocation >= size {
                    text += &self.target_note(&decoded.instruction, section, labels);
                }
                (size, cycles(&decoded.instruction, size), text)
            }
            None if before_relocation == 0 => {
                let width = relocations[0].width;
                let holder = VALUE_DIRECTIVES.iter().find(|directive| directive.1 >= width);
                let text = format!(
                    "{} {}",
                    holder.map_or("", |found| found.0),
                    self.target(&relocations[0])
                );
                (usize::from(width).min(bytes.len()), String::new(), text)
            }
            None => {
                let size =
                    bytes.len().min(before_relocation).min(if in_code { 1 } else { DATA_ROW });
                (size, String::new(), format!(".bytes {}", byte_list(&bytes[..size])))
            }
        };
        let start = match self.style {
            Style::Annotated(_) => columns(address, &bytes[..size.min(bytes.len())], &cost),
            Style::Source => "    ".to_owned(),
        };
        let _ = writeln!(self.out, "{start}{text}");
        size as u32
    }

    fn instruction(
        &self,
        decoded: &Decoded,
        bytes: &[u8],
        address: u32,
        offset: u32,
        relocations: &[Relocation],
    ) -> String {
        let Decoded { instruction, form } = decoded;
        let mut text = String::new();
        let _ = instruction.write(&mut text, &|place| {
            let field = offset + form.tail_field(place)?.offset as u32;
            relocations
                .iter()
                .take(3)
                .find(|relocation| relocation.offset == field)
                .map(|found| self.target(found))
        });
        if matches!(self.style, Style::Annotated(_)) || instruction.form(address) == Some(form) {
            return text;
        }
        // The assembler would pick a shorter form, so say which this is.
        let mut same_length =
            forms(instruction.op).iter().filter(|other| other.length() == form.length());
        if same_length
            .find_map(|other| other.encode(instruction, address))
            .is_some_and(|again| *again == *bytes)
        {
            text.insert_str(text.find(' ').unwrap_or(text.len()), &format!(".{}", form.length()));
            text
        } else {
            format!(".bytes {} ; {text}", byte_list(bytes))
        }
    }

    /// A comment that names the address an instruction uses.
    fn target_note(
        &self,
        instruction: &Instruction,
        section: &Section,
        labels: &[(u32, &Symbol)],
    ) -> String {
        let used = instruction.operands().iter().find_map(|operand| match operand {
            Operand::Imm(_) if instruction.op == Op::Jtab => None,
            _ if operand.address().is_some_and(|address| address.base.is_none()) => {
                number_of(operand).map(|n| n as u32)
            }
            _ => instruction.target(),
        });
        let (table, address) = match (section.address, used) {
            (Some(_), Some(address)) => (&self.addresses[..], address),
            (None, Some(offset)) if instruction.target().is_some() => (labels, offset),
            _ => return String::new(),
        };
        let before = &table[..table.partition_point(|&(start, _)| start <= address)];
        match before.iter().rev().take(4).find(|(_, symbol)| symbol.is_named()) {
            Some(&(start, symbol)) if address - start < symbol.size.max(1) => {
                format!("  ; {}", plus(spelled(&symbol.name), (address - start).into()))
            }
            _ => String::new(),
        }
    }

    /// The expression that a relocation stands for.
    fn target(&self, relocation: &Relocation) -> String {
        let symbol = &self.object.symbols[relocation.symbol as usize];
        let name = match symbol.place {
            Place::Section { section, .. } if symbol.name.is_empty() => {
                quoted(self.object.sections[section as usize].name.as_bytes())
            }
            _ => spelled(&symbol.name),
        };
        let sum = plus(format!("@{name}"), relocation.addend.into());
        match relocation.part.shift_and_mask() {
            _ if relocation.part == Part::Whole => sum,
            (0, mask) => format!("({sum} & ${mask:X})"),
            (shift, mask) => format!("({sum} >> {shift} & ${mask:X})"),
        }
    }
}
