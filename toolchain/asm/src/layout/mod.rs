//! Gives every statement a size and an offset.
//!
//! Most statements are rigid: their size is known at once. The rest are elastic, and only those are looked at
//! again, so a place is kept as its distance from the last elastic statement before it.

mod order;
mod relax;

use rustc_hash::FxHashMap;
use sd8516_diagnostics::{Diagnostic, Span};
use sd8516_isa::{Bytes, Form, Instruction, Op};
use sd8516_object::{ADDRESS_SPACE, Binding, NEAR_MARGIN, Section, SectionKind};

use crate::expression::{Anchor, Operator, Value};
use crate::select::{Request, Symbolic, number_of};
use crate::unit::{Definition, Item, Sum, Use};
use crate::{Label, SectionSpec, Unit};
use relax::Elastic;

/// Where a statement goes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    pub section: u32,
    pub offset: u32,
    pub size: u32,
    /// That of an elastic instruction.
    pub form: Option<&'static Form>,
}

/// A place in a section, which moves as the elastic statements before it grow.
#[derive(Clone, Copy, Default)]
struct Point {
    section: u32,
    /// The index in [`Layout::ends`] that it counts from.
    after: u32,
    distance: u32,
}

pub(crate) struct Layout<'a> {
    pub unit: &'a Unit,
    /// Without their contents.
    pub sections: Vec<Section>,
    /// By section: its end.
    section_ends: Vec<Point>,
    /// The section that each [`Item::Section`] or [`Item::Origin`] goes to.
    entered: Vec<u32>,
    /// By instruction: its bytes, unless they depend on its address.
    encodings: Vec<Option<Bytes>>,
    elastics: Vec<Elastic>,
    /// 0, for the start of any section, and then the offset at which each elastic statement ends.
    ends: Vec<u32>,
    /// By label: where an [`Item::Label`] puts it.
    points: Vec<Option<Point>>,
    /// What each label that has an expression comes to.
    results: FxHashMap<Label, Result<Value, &'static str>>,
    /// Those labels, each after the ones that it uses.
    order: Vec<Label>,
}

impl<'a> Layout<'a> {
    pub fn new(unit: &'a Unit) -> Result<Self, Diagnostic> {
        let encoding = |instruction: &Instruction| {
            let is_jump = instruction.target().is_some() || instruction.op == Op::Jtab;
            if is_jump { None } else { instruction.encode(0) }
        };
        let mut layout = Layout {
            unit,
            sections: Vec::new(),
            section_ends: Vec::new(),
            entered: Vec::new(),
            encodings: unit.instructions.iter().map(encoding).collect(),
            elastics: Vec::new(),
            ends: vec![0],
            points: vec![None; unit.entries.len()],
            results: FxHashMap::default(),
            order: order::dependency_order(unit)?,
        };
        layout.distribute();
        layout.settle()?;
        layout.check_size()?;
        Ok(layout)
    }

    /// Makes the sections, and finds the labels and elastic statements in them.
    fn distribute(&mut self) {
        let unit = self.unit;
        let mut name = SectionKind::Code.name();
        let mut section = self.add_section(name, SectionKind::Code);
        let mut by_name = FxHashMap::from_iter([(name, section)]);
        for (index, (item, _)) in unit.statements.iter().enumerate() {
            match item {
                Item::Section(spec) => {
                    let SectionSpec { kind, near, keep, .. } = **spec;
                    name = &spec.name;
                    section = *by_name.entry(name).or_insert_with(|| self.add_section(name, kind));
                    self.sections[section].near |= near;
                    self.sections[section].keep |= keep;
                    self.entered.push(section as u32);
                }
                &Item::Origin(address) => {
                    section = self.add_section(name, self.sections[section].kind);
                    self.sections[section].address = Some(address);
                    by_name.insert(name, section);
                    self.entered.push(section as u32);
                }
                Item::Label(label) => self.points[label.index()] = Some(self.section_ends[section]),
                &Item::Align(bytes) => {
                    self.sections[section].align = self.sections[section].align.max(bytes)
                }
                _ => {}
            }
            let size = self.rigid_size(item);
            let end = &mut self.section_ends[section];
            if let Some(size) = size {
                end.distance = end.distance.saturating_add(size);
            } else {
                self.elastics.push(Elastic::new(index, item, *end));
                (end.after, end.distance) = (self.elastics.len() as u32, 0);
            }
        }
    }

    fn add_section(&mut self, name: &str, kind: SectionKind) -> usize {
        self.section_ends.push(Point { section: self.sections.len() as u32, ..Point::default() });
        self.sections.push(Section { name: name.to_owned(), kind, align: 1, ..Section::default() });
        self.sections.len() - 1
    }

    /// `None` for an elastic statement.
    #[inline]
    fn rigid_size(&self, item: &Item) -> Option<u32> {
        match item {
            Item::Instruction(used) => Some(self.rigid_bytes(used)?.len() as u32),
            Item::Bytes(bytes) => Some(bytes.len() as u32),
            &Item::Value { width, .. } => Some(width.into()),
            &Item::Fill { count: Sum { label: None, number }, .. } => Some(fill_size(number)),
            Item::Fill { .. } | Item::Align(_) => None,
            _ => Some(0),
        }
    }

    #[inline]
    pub fn rigid_bytes(&self, used: &Use) -> Option<&Bytes> {
        let is_plain = matches!(used, Use { labels: [None, None, None], length: None, .. });
        self.encodings[used.instruction as usize].as_ref().filter(|_| is_plain)
    }

    /// An offset past memory is cut short, so that sums of them cannot overflow.
    fn offset(&self, point: Point) -> u32 {
        self.ends[point.after as usize].saturating_add(point.distance).min(ADDRESS_SPACE + 1)
    }

    fn check_size(&self) -> Result<(), Diagnostic> {
        let overflows = |total: &mut u64, section: &Section, offset: u32, size: u32| {
            *total += u64::from(size);
            let end = u64::from(section.address.unwrap_or(0) + offset) + u64::from(size);
            end.max(*total) > ADDRESS_SPACE.into()
        };
        let mut total = 0;
        if !self.sections.iter().any(|section| overflows(&mut total, section, 0, section.size)) {
            return Ok(());
        }
        total = 0;
        let culprit = self.slots().find(|(_, slot)| {
            overflows(&mut total, &self.sections[slot.section as usize], slot.offset, slot.size)
        });
        let span = culprit.map_or(Span::NONE, |((_, span), _)| *span);
        Err(Diagnostic::error(span, "this does not fit in the 16 MiB of memory"))
    }

    /// Each statement, and where it goes.
    pub fn slots(&self) -> impl Iterator<Item = (&'a (Item, Span), Slot)> {
        let (mut entered, mut elastics) = (self.entered.iter(), self.elastics.iter());
        let (mut section, mut offsets) = (0, vec![0_u32; self.sections.len()]);
        self.unit.statements.iter().map_while(move |statement @ (item, _)| {
            if let Item::Section(_) | Item::Origin(_) = item {
                section = *entered.next()?;
            }
            let (size, form) = match self.rigid_size(item) {
                Some(size) => (size, None),
                None => elastics.next().map(|elastic| (elastic.size, elastic.form))?,
            };
            let offset = offsets[section as usize];
            offsets[section as usize] = offset.saturating_add(size);
            Some((statement, Slot { section, offset, size, form }))
        })
    }

    /// The section and offset of a label that is placed in this unit.
    pub fn place_of(&self, label: Label) -> Option<(u32, u32)> {
        self.points[label.index()].map(|point| (point.section, self.offset(point)))
    }

    /// An instruction as it would be at `offset` in `section`.
    pub fn request(&self, used: &Use, section: u32, offset: u32) -> Request<'a> {
        let instruction = self.unit.instruction_of(used);
        let address = self.sections[section as usize].address;
        let mut request = Request {
            instruction,
            operands: [None; 3],
            section,
            at: address.unwrap_or(0) + offset,
            fixed: address.is_some(),
            length: used.length,
        };
        for (place, operand) in instruction.operands().iter().enumerate() {
            if let (label @ Some(_), Some(number)) = (used.labels[place], number_of(operand))
                && let Ok(value) = self.sum(Sum { label, number })
            {
                request.operands[place] = Some(Symbolic { value, reach: self.reach(value) });
            }
        }
        request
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

    /// What a use of `label` comes to. A weak definition may be replaced, so only the linker knows that.
    #[inline]
    pub fn value(&self, label: Label) -> Value {
        match self.unit.entry(label).binding {
            Some(Binding::Weak) => Value::at(Anchor { label, place: None }),
            _ => self.defined_value(label),
        }
    }

    /// An expression with an error counts as 0; [`Layout::failures`] reports it.
    #[inline]
    pub fn defined_value(&self, label: Label) -> Value {
        match (&self.unit.entry(label).definition, self.place_of(label)) {
            (Definition::Constant(number), _) => Value::number(*number),
            (Definition::Expression(_), _) => {
                self.results.get(&label).and_then(|result| result.ok()).unwrap_or(Value::number(0))
            }
            (_, Some((section, offset)))
                if let Some(address) = self.sections[section as usize].address =>
            {
                Value::number((address + offset).into())
            }
            (_, place) => Value::at(Anchor { label, place }),
        }
    }

    /// The expressions that have no value, and why.
    pub fn failures(&self) -> impl Iterator<Item = (Label, &'static str)> {
        self.order.iter().filter_map(|&label| Some((label, self.results[&label].err()?)))
    }

    #[inline]
    pub fn sum(&self, sum: Sum) -> Result<Value, &'static str> {
        match (sum.label, sum.number) {
            (None, number) => Ok(Value::number(number)),
            (Some(label), 0) => Ok(self.value(label)),
            (Some(label), number) => {
                self.value(label).combine(Operator::Add, Value::number(number))
            }
        }
    }

    pub fn constant(&self, sum: Sum) -> Option<i64> {
        self.sum(sum).ok().filter(|value| value.anchor.is_none()).map(|value| value.number)
    }
}

fn fill_size(count: i64) -> u32 {
    count.clamp(0, u32::MAX.into()) as u32
}
