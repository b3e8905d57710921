//! Finds the sizes of the elastic statements.
//!
//! Instructions start at their shortest and only grow, so the passes settle. A chain of branches that each push
//! the next out of reach could take a pass apiece; [`PATIENT_PASSES`] keeps the time linear.

use sd8516_diagnostics::Diagnostic;
use sd8516_isa::{Extension, Form, Operand};
use sd8516_object::{ADDRESS_SPACE, Binding};

use super::{Layout, Point, fill_size};
use crate::expression::evaluate;
use crate::select::Request;
use crate::unit::{Definition, Item, Use};

/// After this many passes, every elastic instruction takes its longest form.
const PATIENT_PASSES: usize = 24;
const MOST_PASSES: usize = PATIENT_PASSES + 8;

/// A statement whose size depends on addresses.
#[derive(Clone, Copy)]
pub(super) struct Elastic {
    statement: u32,
    start: Point,
    pub size: u32,
    pub form: Option<&'static Form>,
    risk: Risk,
}

/// What could make a statement's size wrong.
#[derive(Clone, Copy)]
enum Risk {
    Nothing,
    /// It pads to a multiple of this, so any move does.
    Misalignment(u32),
    /// It jumps to a point, and counts the distance in so many bytes.
    Distance(Point, u8),
    Anything,
}

impl Elastic {
    pub fn new(statement: usize, item: &Item, start: Point) -> Self {
        let risk =
            if let Item::Align(bytes) = *item { Risk::Misalignment(bytes) } else { Risk::Anything };
        Self { statement: statement as u32, start, size: 0, form: None, risk }
    }
}

impl Layout<'_> {
    pub(super) fn settle(&mut self) -> Result<(), Diagnostic> {
        let mut restless = 0;
        for pass in 0..MOST_PASSES {
            self.place();
            match self.resize_all(pass == PATIENT_PASSES) {
                Some(statement) => restless = statement,
                None => return Ok(()),
            }
        }
        let (_, span) = self.unit.statements[restless as usize];
        Err(Diagnostic::error(span, "the size of this depends on itself, and never settles"))
    }

    /// Works out offsets and expressions from the sizes.
    fn place(&mut self) {
        self.ends.truncate(1);
        for index in 0..self.elastics.len() {
            let offset = self.offset(self.elastics[index].start);
            let elastic = &mut self.elastics[index];
            if let Risk::Misalignment(bytes) = elastic.risk {
                let base = self.sections[elastic.start.section as usize].address.unwrap_or(0);
                elastic.size = (base + offset).next_multiple_of(bytes) - (base + offset);
            }
            self.ends.push(offset.saturating_add(elastic.size));
        }
        for index in 0..self.sections.len() {
            self.sections[index].size = self.offset(self.section_ends[index]);
        }
        for &label in &self.order {
            if let Definition::Expression(terms) = &self.unit.entry(label).definition {
                let result = evaluate(terms, |label| self.value(label));
                self.results.insert(label, result);
            }
        }
    }

    /// Returns the last statement whose size changed.
    fn resize_all(&mut self, impatient: bool) -> Option<u32> {
        let mut restless = None;
        let mut growth = vec![0_u32; self.sections.len()];
        for index in 0..self.elastics.len() {
            let old = &self.elastics[index];
            if !impatient && self.still_fits(old.risk, self.ends[index + 1]) {
                continue;
            }
            let growth = &mut growth[old.start.section as usize];
            let new = self.resized(old, *growth, impatient);
            if new.size != old.size {
                *growth = growth.wrapping_add(new.size.wrapping_sub(old.size)) % ADDRESS_SPACE;
                restless = Some(new.statement);
            }
            self.elastics[index] = new;
        }
        restless
    }

    /// Whether a statement that ends at `end` is sure to need no other size.
    fn still_fits(&self, risk: Risk, end: u32) -> bool {
        match risk {
            Risk::Nothing | Risk::Misalignment(_) => true,
            Risk::Distance(target, bytes) => {
                let most = 1_i64 << (8 * bytes - 1);
                (-most..most).contains(&(i64::from(self.offset(target)) - i64::from(end)))
            }
            Risk::Anything => false,
        }
    }

    /// `growth` is that of the statements before it in this pass.
    fn resized(&self, old: &Elastic, growth: u32, impatient: bool) -> Elastic {
        let used = match &self.unit.statements[old.statement as usize].0 {
            Item::Instruction(used) => used,
            &Item::Fill { count, .. } => {
                return Elastic { size: self.constant(count).map_or(0, fill_size), ..*old };
            }
            _ => return *old,
        };
        let mut offset = self.offset(old.start);
        // Labels move with the code, but a jump to a number must know where it really stands.
        if used.labels == [None; 3] {
            offset = (offset + growth) % ADDRESS_SPACE;
        }
        let request = self.request(used, old.start.section, offset);
        let form = match old.form {
            _ if impatient => request.longest(),
            Some(form) if request.encode(form).is_some() => Some(form),
            _ => request.shortest(old.size as usize),
        };
        let size = form.map_or(old.size, |form| form.length() as u32);
        let risk = form.map_or(Risk::Anything, |form| self.risk(used, &request, form));
        Elastic { size, form, risk, ..*old }
    }

    /// What could stop `form` from holding an instruction.
    fn risk(&self, used: &Use, request: &Request<'_>, form: &Form) -> Risk {
        let operands = request.instruction.operands();
        let relative = (0..operands.len())
            .filter_map(|place| form.tail_field(place))
            .find(|field| field.extension == Extension::Relative);
        if let Some(field) = relative {
            let ([Some(label), ..], [Operand::Imm(0)]) = (used.labels, operands) else {
                return Risk::Anything;
            };
            let is_weak = self.unit.entry(label).binding == Some(Binding::Weak);
            return match self.points[label.index()] {
                Some(target) if target.section == request.section && !is_weak => {
                    Risk::Distance(target, field.bytes as u8)
                }
                _ => Risk::Anything,
            };
        }
        let is_steady = |place: usize| {
            let Some(label) = used.labels[place] else { return true };
            let Some(value) = request.operands[place].map(|symbolic| symbolic.value) else {
                return false;
            };
            // An address needs more bytes only when it strays from its section.
            let stays = |(section, _): (u32, u32)| {
                value.number == 0 || self.section_ends[section as usize].after == 0
            };
            !matches!(self.unit.entry(label).definition, Definition::Expression(_))
                && value.anchor.is_some_and(|anchor| anchor.place.is_none_or(stays))
        };
        if (0..operands.len()).all(is_steady) { Risk::Nothing } else { Risk::Anything }
    }
}
