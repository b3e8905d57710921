//! A compiler's [`Unit`] as text.

use std::fmt::{self, Write};

use sd8516_isa::Operand;
use sd8516_object::{Binding, SectionKind, SymbolKind};

use crate::expression::Term;
use crate::unit::{Definition, Item, Sum};
use crate::{Label, SectionSpec, Unit};

/// The words of `.section` that state a kind, in the order of [`SectionKind::ALL`].
pub(crate) const KIND_WORDS: [&str; SectionKind::ALL.len()] = ["code", "rodata", "data", "bss"];

/// The directive for values of each width.
pub(crate) const VALUE_DIRECTIVES: [(&str, u8); 5] =
    [(".byte", 1), (".word", 2), (".far", 3), (".long", 4), (".quad", 8)];

/// A string as the parser reads it.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii().to_string().replace("\\'", "'"))
}

/// A symbol's name, in quotes unless it is an identifier.
pub(crate) fn spelled(name: &str) -> String {
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if starts_well && name.bytes().all(crate::parse::is_name_byte) {
        name.to_owned()
    } else {
        quoted(name.as_bytes())
    }
}

/// A symbol's name where it is defined. Quotes keep it apart from a register of that name.
fn defined(name: &str) -> String {
    if crate::parse::is_printed_register(name) { quoted(name.as_bytes()) } else { spelled(name) }
}

/// The operands of `.bytes` for `bytes`: text where there is some, and numbers elsewhere.
pub(crate) fn byte_list(bytes: &[u8]) -> String {
    let is_text = |byte: &u8| matches!(byte, b' '..=b'~');
    let runs = bytes.chunk_by(|a, b| is_text(a) == is_text(b)).flat_map(|run| match run {
        [first, _, _, ..] if is_text(first) => vec![quoted(run)],
        _ => run.iter().map(u8::to_string).collect(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

/// `name`, `name + 4` or `name - 4`.
pub(crate) fn plus(name: String, addend: i64) -> String {
    match addend {
        0 => name,
        1.. => format!("{name} + {addend}"),
        _ => format!("{name} - {}", addend.unsigned_abs()),
    }
}

impl Unit {
    fn reference(&self, label: Label) -> String {
        let entry = self.entry(label);
        match &entry.definition {
            _ if !entry.name.is_empty() => format!("@{}", spelled(&entry.name)),
            Definition::Expression(terms) => self.infix(terms),
            _ => format!(".L{}", label.index()),
        }
    }

    fn infix(&self, terms: &[Term]) -> String {
        let mut stack: Vec<String> = Vec::new();
        for term in terms {
            let text = match *term {
                Term::Number(number @ 255..) => format!("${number:X}"),
                Term::Number(number) => number.to_string(),
                Term::Label(label) => self.reference(label),
                Term::Operator(operator) => {
                    let operands = stack.split_off(stack.len() - 2);
                    format!("({})", operands.join(&format!(" {} ", operator.spelling())))
                }
            };
            stack.push(text);
        }
        stack.concat()
    }

    fn sum(&self, sum: Sum) -> String {
        sum.label
            .map_or_else(|| sum.number.to_string(), |label| plus(self.reference(label), sum.number))
    }

    fn write_declaration(&self, f: &mut dyn Write, label: Label) -> fmt::Result {
        let entry = self.entry(label);
        if entry.name.is_empty() {
            return Ok(());
        }
        let name = defined(&entry.name);
        match entry.binding {
            Some(Binding::Global) => writeln!(f, "    .global {name}")?,
            Some(Binding::Weak) => writeln!(f, "    .weak {name}")?,
            Some(Binding::Local) => writeln!(f, "    .local {name}")?,
            Some(Binding::Implicit) | None => {}
        }
        match (&entry.definition, entry.kind) {
            (Definition::None, _) | (_, SymbolKind::Label) => {}
            (_, SymbolKind::Function | SymbolKind::AddressedFunction) => {
                writeln!(f, "    .type {name}, function")?
            }
            (_, SymbolKind::Data) => writeln!(f, "    .type {name}, object")?,
        }
        if entry.near {
            writeln!(f, "    .near {name}")?;
        }
        match &entry.definition {
            Definition::None | Definition::Here => Ok(()),
            Definition::Constant(number) => writeln!(f, "    .equ {name} {number}"),
            Definition::Expression(terms) => writeln!(f, "    .equ {name} {}", self.infix(terms)),
            Definition::Common { size, align } => writeln!(f, "    .comm {name}, {size}, {align}"),
        }
    }

    fn write_item(&self, f: &mut fmt::Formatter<'_>, item: &Item) -> fmt::Result {
        match item {
            Item::Section(section) => write_section(f, section),
            Item::Label(label) => {
                self.write_declaration(f, *label)?;
                match self.entry(*label).name.as_str() {
                    "" => writeln!(f, "{}:", self.reference(*label)),
                    name => writeln!(f, "{}:", defined(name)),
                }
            }
            Item::End(label) => {
                writeln!(f, "    .size {}", self.reference(*label).trim_start_matches('@'))
            }
            Item::Line { file, line, .. } if f.alternate() => writeln!(f, "    .loc {file} {line}"),
            Item::Instruction(used) => {
                let instruction = self.instruction_of(used);
                f.write_str("    ")?;
                instruction.write(f, &|place| {
                    let label = Some(used.labels[place]?);
                    Some(match instruction.operands()[place] {
                        Operand::Imm(number) => self.sum(Sum { label, number }),
                        operand => {
                            self.sum(Sum { label, number: operand.address()?.displacement.into() })
                        }
                    })
                })?;
                f.write_char('\n')
            }
            Item::Bytes(bytes) => {
                bytes.chunks(48).try_for_each(|row| writeln!(f, "    .bytes {}", byte_list(row)))
            }
            Item::Value { width, value } => {
                let directive = VALUE_DIRECTIVES
                    .iter()
                    .find(|directive| directive.1 == *width)
                    .ok_or(fmt::Error)?;
                writeln!(f, "    {} {}", directive.0, self.sum(*value))
            }
            Item::Fill { count, byte: 0 } => writeln!(f, "    .zero {}", self.sum(*count)),
            Item::Align(bytes) => writeln!(f, "    .align {bytes}"),
            Item::Text(text) => writeln!(f, "    {}", text.trim_end()),
            // Only the parser makes the rest.
            Item::Line { .. }
            | Item::Mark(_)
            | Item::Origin(_)
            | Item::Listed
            | Item::Fill { .. }
            | Item::Assert(_) => Ok(()),
        }
    }
}

fn write_section(f: &mut dyn Write, section: &SectionSpec) -> fmt::Result {
    let plain =
        section.name.bytes().all(crate::parse::is_name_byte) && section.name.starts_with('.');
    write!(
        f,
        "\n    .section {}",
        if plain { section.name.clone() } else { spelled(&section.name) }
    )?;
    let odd_kind = section.kind != SectionSpec::new(&section.name).kind;
    for (word, wanted) in [
        (KIND_WORDS[section.kind as usize], odd_kind),
        ("near", section.near),
        ("keep", section.keep),
    ] {
        if wanted {
            write!(f, ", {word}")?;
        }
    }
    f.write_char('\n')
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            for (index, file) in self.files.iter().enumerate() {
                writeln!(f, "    .file {index} {}", quoted(file.as_bytes()))?;
            }
        }
        for (label, entry) in self.labels() {
            if !matches!(entry.definition, Definition::Here) {
                self.write_declaration(f, label)?;
            }
        }
        self.statements.iter().try_for_each(|(item, _)| self.write_item(f, item))
    }
}
