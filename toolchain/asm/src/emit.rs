//! Turns a settled layout into an object: bytes, relocations, lines and symbols.

use sd8516_debuginfo::Info;
use sd8516_diagnostics::{Diagnostic, did_you_mean};
use sd8516_isa::{Extension, Instruction, Op};
use sd8516_object::{
    Binding, CODE_MARK, DATA_MARK, DebugData, Line, LineFlags, Object, Part, Place, Relocation,
    Section, SectionKind, Symbol, store,
};

use crate::expression::{NOT_RELOCATABLE, Term, Value};
use crate::layout::{Layout, Slot};
use crate::unit::{Definition, Entry, Item, Use};
use crate::{Label, MOST_ERRORS};

struct Emitter<'a> {
    layout: &'a Layout<'a>,
    object: Object,
    /// By label: its place among the symbols.
    indexes: Vec<Option<u32>>,
    /// By section: the nameless symbol at its start, which temporaries are relocated against.
    starts: Vec<Option<u32>>,
    /// By section: whether the last bytes were data.
    in_data: Vec<bool>,
    /// By mark: the section and offset that it counts from.
    marks: Vec<Option<(u32, u32)>>,
    /// Whether the file leaves it to the linker to find its labels.
    exports_all: bool,
}

/// The addresses in `debug` are the unit's marks.
pub(crate) fn emit(layout: &Layout<'_>, debug: Info) -> Result<Object, Vec<Diagnostic>> {
    let unit = layout.unit;
    let (sections, files) = (layout.sections.clone(), unit.files.clone());
    let mut emitter = Emitter {
        layout,
        object: Object { sections, files, compiled: unit.compiled, ..Object::default() },
        indexes: vec![None; unit.entries.len()],
        starts: vec![None; layout.sections.len()],
        in_data: vec![false; layout.sections.len()],
        marks: unit.marks.iter().map(|&(label, _)| layout.place_of(label?)).collect(),
        exports_all: !unit.compiled && unit.entries.iter().all(|entry| entry.binding.is_none()),
    };
    let failures = layout.failures().take(MOST_ERRORS);
    let mut errors: Vec<_> =
        failures.map(|(label, reason)| emitter.expression_error(label, reason)).collect();
    for (label, entry) in unit.labels().filter(|(_, entry)| !entry.name.is_empty()) {
        if let Err(reason) = emitter.define(label, entry) {
            errors.push(Diagnostic::error(entry.span, reason));
        }
    }
    if errors.is_empty() {
        for ((item, span), slot) in layout.slots() {
            if let Err(reason) = emitter.statement(item, slot) {
                errors.push(Diagnostic::error(*span, reason));
                if errors.len() == MOST_ERRORS {
                    break;
                }
            }
        }
    }
    if errors.is_empty() { Ok(emitter.finish(debug)) } else { Err(errors) }
}

impl Emitter<'_> {
    /// A slip in a name is the likeliest reason for an expression to be beyond the linker.
    fn expression_error(&self, label: Label, reason: &str) -> Diagnostic {
        let unit = self.layout.unit;
        let entry = unit.entry(label);
        let terms =
            if let Definition::Expression(terms) = &entry.definition { &terms[..] } else { &[] };
        let undefined = terms.iter().find_map(|term| match *term {
            Term::Label(used) => {
                Some(unit.entry(used)).filter(|used| matches!(used.definition, Definition::None))
            }
            _ => None,
        });
        let Some(missing) = undefined else { return Diagnostic::error(entry.span, reason) };
        let defined =
            unit.entries.iter().filter(|entry| !matches!(entry.definition, Definition::None));
        let hint = did_you_mean(&missing.name, defined.map(|entry| entry.name.as_str()));
        let hint = hint.map_or(String::new(), |name| format!("; did you mean '{name}'?"));
        Diagnostic::error(
            entry.span,
            format!("'{}' is not defined in this file{hint}", missing.name),
        )
    }

    /// Adds a symbol that is defined here, or declared. Constants stay out unless they are exported.
    fn define(&mut self, label: Label, entry: &Entry) -> Result<(), String> {
        let layout = self.layout;
        let exported = matches!(entry.binding, Some(Binding::Global | Binding::Weak));
        let place = match (&entry.definition, layout.place_of(label)) {
            (_, Some((section, offset))) => Place::Section { section, offset },
            (&Definition::Common { align, .. }, _) => Place::Common { align },
            _ if !exported => return Ok(()),
            (Definition::Constant(_) | Definition::Expression(_), _) => {
                self.place_of(layout.defined_value(label)).ok_or_else(|| {
                    format!(
                        "'{}' is exported, so it must be a number of 32 bits or lie in this file",
                        entry.name
                    )
                })?
            }
            _ => Place::Undefined,
        };
        let binding = match (entry.binding, place) {
            (Some(binding), _) => binding,
            (None, Place::Common { .. }) => Binding::Global,
            (None, _) if self.exports_all && !entry.name.contains('.') => Binding::Implicit,
            (None, _) => Binding::Local,
        };
        let size = if let Definition::Common { size, .. } = entry.definition { size } else { 0 };
        let symbol = Symbol { name: entry.name.clone(), binding, kind: entry.kind, place, size };
        self.indexes[label.index()] = Some(self.add(symbol));
        Ok(())
    }

    fn place_of(&self, value: Value) -> Option<Place> {
        let Some(anchor) = value.anchor else {
            return store(value.number, &mut [0; 4])
                .then_some(Place::Absolute(value.number as u32));
        };
        let (section, start) = self.layout.place_of(anchor.label)?;
        let offset = u32::try_from(value.number.checked_add(start.into())?).ok()?;
        let inside = offset <= self.object.sections[section as usize].size;
        (inside && value.part() == Some(Part::Whole)).then_some(Place::Section { section, offset })
    }

    fn add(&mut self, symbol: Symbol) -> u32 {
        self.object.symbols.push(symbol);
        self.object.symbols.len() as u32 - 1
    }

    fn add_local(&mut self, name: &str, section: u32, offset: u32) -> u32 {
        self.add(Symbol {
            name: name.to_owned(),
            place: Place::Section { section, offset },
            ..Symbol::default()
        })
    }

    fn statement(&mut self, item: &Item, slot: Slot) -> Result<(), String> {
        let layout = self.layout;
        match item {
            Item::Instruction(used) => match layout.rigid_bytes(used) {
                Some(bytes) => self.append(slot, bytes, false)?,
                None => self.elastic_instruction(used, slot)?,
            },
            Item::Bytes(bytes) => self.append(slot, bytes, true)?,
            &Item::Value { width, value } => {
                let (value, field) = (layout.sum(value)?, &mut [0; 8][..width.into()]);
                if value.anchor.is_none() && !store(value.number, field) {
                    return Err(format!("{} does not fit in {} bits", value.number, width * 8));
                }
                self.append(slot, field, true)?;
                self.relocate(slot.section, slot.offset, width, value)?;
            }
            &Item::Fill { count, byte } => match layout.constant(count) {
                Some(0..) => self.pad(slot, byte, true)?,
                Some(count) => return Err(format!("the count is negative ({count})")),
                None => return Err("the count must be a number that this file defines".into()),
            },
            // Execution may run into the padding between two instructions.
            Item::Align(_) if self.is_code(slot) && !self.in_data[slot.section as usize] => {
                self.pad(
                    slot,
                    Instruction::new(Op::Nop, &[]).encode(0).map_or(0, |bytes| bytes[0]),
                    false,
                )?;
            }
            Item::Align(_) => self.pad(slot, 0, true)?,
            Item::Assert(assertion) => match layout.constant(assertion.0) {
                Some(0) => return Err(assertion.1.clone()),
                Some(_) => {}
                None => return Err("the condition must be a number that this file defines".into()),
            },
            Item::End(label) => {
                let symbol = self.indexes[label.index()]
                    .map(|index| &mut self.object.symbols[index as usize]);
                match symbol {
                    Some(Symbol { place: Place::Section { section, offset }, size, .. })
                        if *section == slot.section && *offset <= slot.offset =>
                    {
                        *size = slot.offset - *offset;
                    }
                    _ if layout.unit.entry(*label).name.is_empty() => {}
                    _ => return Err("'.size' must follow its label, in the same section".into()),
                }
            }
            &Item::Line { file, line, flags, .. } => {
                self.line(slot.section, Line { offset: slot.offset, file, line, flags })
            }
            &Item::Mark(mark) => self.marks[mark as usize] = Some((slot.section, slot.offset)),
            Item::Section(_) | Item::Origin(_) | Item::Label(_) | Item::Listed | Item::Text(_) => {}
        }
        Ok(())
    }

    fn elastic_instruction(&mut self, used: &Use, slot: Slot) -> Result<(), String> {
        let request = self.layout.request(used, slot.section, slot.offset);
        let Some((form, bytes)) = slot.form.and_then(|form| Some((form, request.encode(form)?)))
        else {
            return Err(request.explain());
        };
        self.append(slot, &bytes, false)?;
        for (place, symbolic) in request.operands.iter().enumerate() {
            let Some(symbolic) = symbolic else { continue };
            if let Some(field) =
                form.tail_field(place).filter(|field| field.extension != Extension::Relative)
            {
                self.relocate(
                    slot.section,
                    slot.offset + field.offset as u32,
                    field.bytes as u8,
                    symbolic.value,
                )?;
            }
        }
        Ok(())
    }

    fn is_code(&self, slot: Slot) -> bool {
        self.object.sections[slot.section as usize].kind == SectionKind::Code
    }

    fn pad(&mut self, slot: Slot, byte: u8, is_data: bool) -> Result<(), String> {
        if byte == 0 && self.object.sections[slot.section as usize].kind == SectionKind::Zero {
            return Ok(());
        }
        self.append(slot, &vec![byte; slot.size as usize], is_data)
    }

    fn append(&mut self, slot: Slot, bytes: &[u8], is_data: bool) -> Result<(), String> {
        let index = slot.section as usize;
        if self.is_code(slot) && self.in_data[index] != is_data && !bytes.is_empty() {
            self.in_data[index] = is_data;
            self.add_local(if is_data { DATA_MARK } else { CODE_MARK }, slot.section, slot.offset);
        }
        let section = &mut self.object.sections[index];
        if section.kind != SectionKind::Zero {
            // A statement with an error leaves a gap.
            section.bytes.resize(slot.offset as usize, 0);
            section.bytes.extend_from_slice(bytes);
        } else if bytes.iter().any(|&byte| byte != 0) {
            return Err(only_zeros(section));
        }
        Ok(())
    }

    /// Leaves a field to the linker, if its value has an anchor.
    fn relocate(
        &mut self,
        section: u32,
        offset: u32,
        width: u8,
        value: Value,
    ) -> Result<(), String> {
        let Some(anchor) = value.anchor else { return Ok(()) };
        let entry = self.layout.unit.entry(anchor.label);
        let (symbol, start) = match (self.indexes[anchor.label.index()], anchor.place) {
            (Some(symbol), _) => (symbol, 0),
            (None, Some((section, start))) => {
                let symbol =
                    self.starts[section as usize].unwrap_or_else(|| self.add_local("", section, 0));
                self.starts[section as usize] = Some(symbol);
                (symbol, start)
            }
            (None, None) if entry.name.is_empty() => {
                return Err("this refers to a label that is never placed".into());
            }
            (None, None) => {
                let symbol = self.add(Symbol {
                    name: entry.name.clone(),
                    binding: Binding::Global,
                    ..Symbol::default()
                });
                self.indexes[anchor.label.index()] = Some(symbol);
                (symbol, 0)
            }
        };
        let part = value.part().ok_or(NOT_RELOCATABLE)?;
        let addend = i32::try_from(value.number.saturating_add(start.into()))
            .map_err(|_| "the offset is too large")?;
        let section = &mut self.object.sections[section as usize];
        if section.kind == SectionKind::Zero {
            return Err(only_zeros(section));
        }
        section.bytes[offset as usize..][..width.into()].fill(0);
        section.relocations.push(Relocation { offset, width, part, symbol, addend });
        Ok(())
    }

    fn line(&mut self, section: u32, line: Line) {
        let section = &mut self.object.sections[section as usize];
        if line.offset == section.size || line.file as usize >= self.layout.unit.files.len() {
            return;
        }
        // What a row without code says of its place still holds.
        let empty = section.lines.pop_if(|last| last.offset == line.offset);
        let flags =
            line.flags | empty.map_or(LineFlags::empty(), |last| last.flags - LineFlags::RESUMES);
        let is_same = |last: &Line| (last.file, last.line) == (line.file, line.line);
        // The compiler repeats a line only where that means something.
        if !section.lines.last().is_some_and(is_same) || self.layout.unit.compiled {
            section.lines.push(Line { flags, ..line });
        }
    }

    fn finish(self, mut debug: Info) -> Object {
        let bases = self.object.debug_bases(false);
        let address = |mark: u32| {
            let (section, offset) = self.marks[mark as usize]?;
            let (_, extra) = self.layout.unit.marks[mark as usize];
            (bases[section as usize] + offset).checked_add_signed(extra)
        };
        debug.relocate(|marks| Some(address(marks.start)?..address(marks.end)?));
        Object { debug: DebugData::new(debug), ..self.object }
    }
}

fn only_zeros(section: &Section) -> String {
    format!("section {} can hold nothing but zeros", section.name)
}
