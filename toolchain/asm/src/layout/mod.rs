//! Gives every statement a size and an offset.
//!
//! Instructions that depend on labels start at their shortest and only grow, so the passes settle. A chain of
//! branches that each push the next out of reach could take a pass apiece; [`PATIENT_PASSES`] keeps the time linear.

use rustc_hash::FxHashMap;
use sd8516_diagnostics::{Diagnostic, Span};
use sd8516_isa::{Form, Op};
use sd8516_object::{ADDRESS_SPACE, Binding, NEAR_MARGIN, Section, SectionKind};

use crate::expression::{Anchor, Operator, Term, Value, evaluate};
use crate::select::{Request, Symbolic, number_of};
use crate::unit::{Definition, Item, Sum};
use crate::{Label, SectionSpec, Unit};

/// After this many passes, every instruction that depends on a label takes its longest form.
const PATIENT_PASSES: usize = 24;
const MOST_PASSES: usize = PATIENT_PASSES + 8;

/// Where a statement goes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    pub section: u32,
    pub offset: u32,
    pub size: u32,
    /// If it is not 0, the statement pads to a multiple of this.
    align: u32,
    pub form: Option<&'static Form>,
}

pub(crate) struct Layout<'a> {
    pub unit: &'a Unit,
    /// Without their contents.
    pub sections: Vec<Section>,
    /// By statement.
    pub slots: Vec<Slot>,
    /// By label: the statement that defines it.
    pub definers: Vec<Option<u32>>,
    /// By label: what its expression comes to.
    results: Vec<Result<Value, &'static str>>,
    /// The labels that have expressions, each after those that it uses.
    order: Vec<Label>,
}

impl<'a> Layout<'a> {
    pub fn new(unit: &'a Unit) -> Result<Self, Vec<Diagnostic>> {
        let mut layout = Layout {
            unit,
            sections: Vec::new(),
            slots: Vec::with_capacity(unit.statements.len()),
            definers: vec![None; unit.entries.len()],
            results: vec![Ok(Value::number(0)); unit.entries.len()],
            order: dependency_order(unit).map_err(|error| vec![error])?,
        };
        let flexible = layout.distribute();
        layout.settle(&flexible).map_err(|error| vec![error])?;
        Ok(layout)
    }

    /// Makes the sections and slots. Returns the statements whose size depends on addresses.
    fn distribute(&mut self) -> Vec<usize> {
        let unit = self.unit;
        let mut flexible = Vec::new();
        let mut by_name = FxHashMap::from_iter([(SectionKind::Code.name(), 0)]);
        let mut name = SectionKind::Code.name();
        let mut section = self.add_section(&SectionSpec::new(name));
        for (index, (item, _)) in unit.statements.iter().enumerate() {
            let mut slot = Slot::default();
            match item {
                Item::Section(spec) => {
                    name = &spec.name;
                    section = *by_name.entry(name).or_insert_with(|| self.add_section(spec));
                    self.sections[section].near |= spec.near;
                    self.sections[section].keep |= spec.keep;
                }
                Item::Origin(address) => {
                    let kind = self.sections[section].kind;
                    section = self.add_section(&SectionSpec { kind, ..SectionSpec::new(name) });
                    self.sections[section].address = Some(*address);
                    by_name.insert(name, section);
                }
                Item::Label(label) => self.definers[label.0 as usize] = Some(index as u32),
                Item::Instruction { instruction, labels: [None, None, None], length: None }
                    if instruction.target().is_none() && instruction.op != Op::Jtab =>
                {
                    slot.form = instruction.form(0);
                    slot.size = slot.form.map_or(0, |form| form.length() as u32);
                }
                Item::Bytes(bytes) => slot.size = bytes.len() as u32,
                Item::Value { width, .. } => slot.size = (*width).into(),
                Item::Fill { count: Sum { label: None, number }, .. } => {
                    slot.size = fill_size(*number)
                }
                Item::Instruction { .. } | Item::Fill { .. } => flexible.push(index),
                Item::Align(bytes) => {
                    slot.align = *bytes;
                    self.sections[section].align = self.sections[section].align.max(*bytes)
                }
                Item::End(_)
                | Item::Line { .. }
                | Item::Mark(_)
                | Item::Listed
                | Item::Assert { .. }
                | Item::Text(_) => {}
            }
            self.slots.push(Slot { section: section as u32, ..slot });
        }
        flexible
    }

    fn add_section(&mut self, spec: &SectionSpec) -> usize {
        self.sections.push(Section {
            name: spec.name.clone(),
            kind: spec.kind,
            align: 1,
            ..Section::default()
        });
        self.sections.len() - 1
    }

    fn settle(&mut self, flexible: &[usize]) -> Result<(), Diagnostic> {
        let mut restless = 0;
        for pass in 0..MOST_PASSES {
            let overflow = self.place();
            let mut settled = true;
            let mut growth = vec![0_u32; self.sections.len()];
            for &index in flexible {
                let old = self.slots[index];
                let growth = &mut growth[old.section as usize];
                // Labels move with the code, but a jump to a number must know where it really stands.
                if let Item::Instruction { labels: [None, None, None], .. } =
                    self.unit.statements[index].0
                {
                    self.slots[index].offset = (old.offset + *growth) % ADDRESS_SPACE;
                }
                self.slots[index] = self.resize(index, pass == PATIENT_PASSES);
                if self.slots[index].size != old.size {
                    *growth = growth.wrapping_add(self.slots[index].size.wrapping_sub(old.size))
                        % ADDRESS_SPACE;
                    (settled, restless) = (false, index);
                }
            }
            if settled {
                let past_the_end = |index| {
                    Diagnostic::error(self.span(index), "this does not fit in the 16 MiB of memory")
                };
                return overflow.map(past_the_end).map_or(Ok(()), Err);
            }
        }
        Err(Diagnostic::error(
            self.span(restless),
            "the size of this depends on itself, and never settles",
        ))
    }

    /// Works out offsets and expressions from the sizes. Returns the first statement that ends past memory.
    fn place(&mut self) -> Option<usize> {
        self.sections.iter_mut().for_each(|section| section.size = 0);
        let (mut overflow, mut total) = (None, 0_u64);
        for (index, slot) in self.slots.iter_mut().enumerate() {
            let section = &mut self.sections[slot.section as usize];
            let address = section.address.unwrap_or(0) + section.size;
            if slot.align != 0 {
                slot.size = address.next_multiple_of(slot.align) - address;
            }
            slot.offset = section.size;
            total += u64::from(slot.size);
            if total.max(u64::from(address) + u64::from(slot.size)) > ADDRESS_SPACE.into() {
                overflow.get_or_insert(index);
            } else {
                section.size += slot.size;
            }
        }
        for position in 0..self.order.len() {
            let label = self.order[position];
            if let Definition::Expression(terms) = &self.unit.entry(label).definition {
                self.results[label.0 as usize] = evaluate(terms, |label| self.value(label));
            }
        }
        overflow
    }

    fn resize(&self, index: usize, impatient: bool) -> Slot {
        let slot = self.slots[index];
        if let Item::Fill { count, .. } = self.unit.statements[index].0 {
            return Slot { size: self.constant(count).map_or(0, fill_size), ..slot };
        }
        let Some(request) = self.request(index) else { return slot };
        let form = match slot.form {
            _ if impatient => request.longest(),
            Some(form) if request.encode(form).is_some() => return slot,
            _ => request.shortest(slot.size as usize),
        };
        Slot { form, size: form.map_or(slot.size, |form| form.length() as u32), ..slot }
    }

    /// The instruction that statement `index` is.
    pub fn request(&self, index: usize) -> Option<Request<'a>> {
        let Item::Instruction { instruction, labels, length } = &self.unit.statements[index].0
        else {
            return None;
        };
        let slot = self.slots[index];
        let address = self.sections[slot.section as usize].address;
        let operands = std::array::from_fn(|place| {
            let label = Some(labels[place]?);
            let value =
                self.sum(Sum { label, number: number_of(&instruction.operands()[place])? }).ok()?;
            Some(Symbolic { value, reach: self.reach(value) })
        });
        let at = address.unwrap_or(0) + slot.offset;
        Some(Request {
            instruction,
            operands,
            section: slot.section,
            at,
            fixed: address.is_some(),
            length: *length,
        })
    }

    /// How many bytes an address needs, wherever the linker puts its anchor.
    fn reach(&self, value: Value) -> usize {
        let Some(anchor) = value.anchor else { return 0 };
        let (mut near, mut offset, mut size) =
            (self.unit.entry(anchor.label).near, value.number, 0);
        if let Some((section, start)) = anchor.place {
            let section = &self.sections[section as usize];
            (near, offset, size) =
                (near || section.near, offset.saturating_add(start.into()), section.size);
        }
        let margin = i64::from(NEAR_MARGIN);
        if near && (-margin..i64::from(size) + margin).contains(&offset) {
            2
        } else if (-margin..i64::from(size.max(ADDRESS_SPACE / 16)) + 1).contains(&offset) {
            3
        } else {
            4
        }
    }

    /// An expression with an error counts as 0; [`Layout::failures`] reports it.
    pub fn value(&self, label: Label) -> Value {
        let entry = self.unit.entry(label);
        match (&entry.definition, self.definers[label.0 as usize]) {
            _ if entry.binding == Some(Binding::Weak) => Value::at(Anchor { label, place: None }),
            (Definition::Constant(number), _) => Value::number(*number),
            (Definition::Expression(_), _) => self.result(label),
            (_, Some(statement)) => {
                let Slot { section, offset, .. } = self.slots[statement as usize];
                match self.sections[section as usize].address {
                    Some(address) => Value::number((address + offset).into()),
                    None => Value::at(Anchor { label, place: Some((section, offset)) }),
                }
            }
            (_, None) => Value::at(Anchor { label, place: None }),
        }
    }

    pub fn result(&self, label: Label) -> Value {
        self.results[label.0 as usize].unwrap_or(Value::number(0))
    }

    /// The expressions that have no value, and why.
    pub fn failures(&self) -> impl Iterator<Item = (Label, &'static str)> {
        self.order.iter().filter_map(|&label| Some((label, self.results[label.0 as usize].err()?)))
    }

    pub fn sum(&self, sum: Sum) -> Result<Value, &'static str> {
        let number = Value::number(sum.number);
        sum.label.map_or(Ok(number), |label| self.value(label).combine(Operator::Add, number))
    }

    pub fn constant(&self, sum: Sum) -> Option<i64> {
        self.sum(sum).ok().filter(|value| value.anchor.is_none()).map(|value| value.number)
    }

    pub fn span(&self, statement: usize) -> Span {
        self.unit.statements[statement].1
    }
}

fn fill_size(count: i64) -> u32 {
    count.clamp(0, u32::MAX.into()) as u32
}

/// A depth-first walk with its own stack, since definitions may form a chain of any length.
fn dependency_order(unit: &Unit) -> Result<Vec<Label>, Diagnostic> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let mut states = vec![State::New; unit.entries.len()];
    let mut order = Vec::new();
    let mut stack = Vec::new();
    for (root, _) in unit.labels() {
        stack.push((root, false));
        while let Some((label, leaving)) = stack.pop() {
            let entry = unit.entry(label);
            let Definition::Expression(terms) = &entry.definition else { continue };
            let state = &mut states[label.0 as usize];
            match *state {
                State::New => {
                    *state = State::Open;
                    stack.push((label, true));
                    stack.extend(terms.iter().filter_map(|term| match term {
                        Term::Label(used) => Some((*used, false)),
                        _ => None,
                    }));
                }
                State::Open if leaving => {
                    *state = State::Done;
                    order.push(label);
                }
                State::Open => {
                    return Err(Diagnostic::error(
                        entry.span,
                        "this is defined in terms of itself",
                    ));
                }
                State::Done => {}
            }
        }
    }
    Ok(order)
}
