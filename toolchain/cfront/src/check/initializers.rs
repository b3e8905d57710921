//! Initialisers. Braces, designators and left-out braces all come down to a flat list of [`Entry`]s.

use super::Checker;
use super::conversions::Purpose;
use super::tagged::find_field;
use crate::ast::{Designator, Initializer};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::tree::{Definition, Entry, Expr, ExprKind, Global, Local, Origin};
use crate::types::{Bits, Integer, Length, Qualifiers, Type};
use rustc_hash::FxHashMap;

/// With this many constant entries, copying an automatic object from an image beats storing each.
const COPIED_ENTRIES: usize = 8;

/// A reading position among the items of one pair of braces.
struct Items<'i, 'a> {
    rest: &'i [(&'a [Designator<'a>], Initializer<'a>)],
    /// How many designators of the first item have been followed.
    followed: usize,
    /// How many of its bytes have been taken, if it comes from `#embed`.
    taken: usize,
    /// Its expression, which is checked only once however many levels look at it.
    checked: Option<&'a Expr<'a>>,
}

impl<'i, 'a> Items<'i, 'a> {
    fn new(rest: &'i [(&'a [Designator<'a>], Initializer<'a>)]) -> Self {
        Self { rest, followed: 0, taken: 0, checked: None }
    }

    fn designator(&self) -> Option<Designator<'a>> {
        self.rest.first()?.0.get(self.followed).copied()
    }

    fn next_item(&mut self) {
        *self = Self::new(&self.rest[1..]);
    }

    /// Moves past one value, or past `count` embedded bytes.
    fn advance(&mut self, count: usize) {
        match self.rest[0].1 {
            Initializer::Bytes(bytes, _) if self.taken + count < bytes.len() => {
                (self.taken, self.checked) = (self.taken + count, None)
            }
            _ => self.next_item(),
        }
    }
}

/// An object or a part of one.
#[derive(Clone, Copy)]
struct Part<'a> {
    ty: Type<'a>,
    offset: u64,
    bits: Option<Bits>,
}

#[derive(Default)]
struct Entries<'a> {
    list: Vec<Entry<'a>>,
    /// The end of the furthest entry.
    extent: u64,
    /// The member last given to each union, by the union's offset and layout.
    union_members: FxHashMap<(u64, usize), u64>,
}

impl<'a> Checker<'a> {
    pub(super) fn initialize_static(
        &mut self,
        global: &'a Global<'a>,
        initializer: &Initializer<'a>,
    ) {
        let outer = std::mem::replace(&mut self.in_static_initializer, true);
        let (ty, entries) = self.initializer(global.ty(), initializer);
        let data = self.evaluate_entries(&entries.list, ty.size().unwrap_or(0) as u32);
        self.in_static_initializer = outer;
        let mut state = global.state.borrow_mut();
        state.ty = ty;
        match data {
            Ok(data) => state.definition = Definition::Data(self.cx.alloc(data)),
            Err(value) => self.report(value.loc, msg::not_constant_initializer()),
        }
    }

    pub(super) fn initialize_automatic(
        &mut self,
        local: &'a Local<'a>,
        initializer: &Initializer<'a>,
    ) -> &'a [Entry<'a>] {
        let (ty, Entries { list, extent, .. }) = self.initializer(local.ty.get(), initializer);
        local.ty.set(ty);
        if !ty.is_error() && ty.size().is_some_and(|size| extent > size) {
            self.report(initializer.loc(), msg::automatic_flexible_member());
        }
        let is_dense = list.iter().map(|entry| u64::from(entry.size)).sum::<u64>() * 2 >= extent;
        if list.len() >= COPIED_ENTRIES
            && is_dense
            && let Ok(data) = self.evaluate_entries(&list, 0)
        {
            let bytes = Type::from(Integer::UnsignedChar)
                .qualified(Qualifiers::CONST)
                .array(self.cx, Length::Fixed(extent));
            let image = self.new_global(
                local.name.unwrap_or(self.function_name()),
                Origin::CompoundLiteral,
                bytes,
                local.loc,
            );
            image.state.borrow_mut().definition = Definition::Data(self.cx.alloc(data));
            return self.cx.slice(&[Entry {
                offset: 0,
                size: data.size,
                bits: None,
                value: Some(self.global(image, local.loc)),
            }]);
        }
        self.cx.slice(&list)
    }

    /// The entries, and the type with any missing length filled in.
    fn initializer(
        &mut self,
        ty: Type<'a>,
        initializer: &Initializer<'a>,
    ) -> (Type<'a>, Entries<'a>) {
        let (mut entries, part, loc) =
            (Entries::default(), Part { ty, offset: 0, bits: None }, initializer.loc());
        let length = match *initializer {
            Initializer::List(items, _) => Some(self.braced(part, items, loc, &mut entries)),
            Initializer::Bytes(..) => None,
            Initializer::Expr(value) => {
                let value = self.checked_initializer.take().unwrap_or_else(|| self.expr(value));
                let length = self.string_entry(part, value, &mut entries);
                if length.is_none() && ty.element().is_none() {
                    self.value_entry(part, value, &mut entries);
                } else if length.is_none() && !value.ty.is_error() {
                    self.report(loc, msg::array_needs_list(ty));
                }
                length
            }
        };
        let Some(element) = ty.element().filter(|_| ty.is_unsized_array()) else {
            return (ty, entries);
        };
        let ty = self.array_of(element, length.map(Length::Fixed), loc);
        if self.require_object("this array", ty, loc) {
            (ty, entries)
        } else {
            (Type::ERROR, Entries::default())
        }
    }

    fn add_entry(
        &self,
        entries: &mut Entries<'a>,
        part: Part<'a>,
        size: u64,
        value: Option<&'a Expr<'a>>,
        loc: Loc,
    ) {
        let end = part.offset.saturating_add(size);
        if end > limits::OBJECT_BYTES {
            return self.report(loc, msg::initializer_too_large());
        }
        entries.extent = entries.extent.max(end);
        entries.list.push(Entry {
            offset: part.offset as u32,
            size: size as u32,
            bits: part.bits,
            value,
        });
    }

    /// Wipes what earlier items put in a part that is being given anew.
    fn clear(&self, entries: &mut Entries<'a>, part: Part<'a>, loc: Loc) {
        if part.offset < entries.extent && part.bits.is_none() {
            self.add_entry(entries, part, part.ty.size().unwrap_or(0), None, loc);
        }
    }

    fn value_entry(&self, part: Part<'a>, value: &'a Expr<'a>, entries: &mut Entries<'a>) {
        let value = self.rvalue(value);
        part.bits.inspect(|bits| self.lint_narrowing(value, part.ty, Some(bits.width)));
        let size = part.bits.map_or(part.ty.size().unwrap_or(0), |bits| bits.bytes().into());
        self.add_entry(
            entries,
            part,
            size,
            Some(self.assignable(value, part.ty, Purpose::Initialization)),
            value.loc,
        );
    }

    /// If `value` is a literal that can fill the array, adds it and returns its length.
    fn string_entry(
        &self,
        part: Part<'a>,
        value: &'a Expr<'a>,
        entries: &mut Entries<'a>,
    ) -> Option<u64> {
        let (element, ExprKind::Global(literal), Some(Length::Fixed(length))) =
            (part.ty.element()?, value.kind, value.ty.length())
        else {
            return None;
        };
        let suits = match literal.origin {
            Origin::String => element.is_integer() && element.size() == value.ty.element()?.size(),
            Origin::CompoundLiteral => part.ty.matches(value.ty),
            _ => false,
        };
        let room = if let Some(Length::Fixed(room)) = part.ty.length() { room } else { length };
        if suits {
            if length > room + 1 {
                self.report(value.loc, msg::string_too_long(part.ty));
            }
            self.clear(entries, part, value.loc);
            self.add_entry(
                entries,
                part,
                length.min(room) * element.size()?,
                Some(value),
                value.loc,
            );
        }
        suits.then_some(length)
    }

    /// The first item's value, unless it is in braces.
    fn peek_value(&mut self, items: &mut Items<'_, 'a>) -> Option<&'a Expr<'a>> {
        if items.checked.is_none() {
            items.checked = match items.rest.first()?.1 {
                Initializer::Expr(value) => Some(self.expr(value)),
                Initializer::Bytes(bytes, loc) => {
                    Some(self.integer(bytes[items.taken].into(), Type::INT, loc))
                }
                Initializer::List(..) => None,
            };
        }
        items.checked
    }

    /// Initialises a part from its own pair of braces. Returns an array's length.
    fn braced(
        &mut self,
        part: Part<'a>,
        list: &[(&'a [Designator<'a>], Initializer<'a>)],
        loc: Loc,
        entries: &mut Entries<'a>,
    ) -> u64 {
        self.clear(entries, part, loc);
        let mut items = Items::new(list);
        let mut length = 0;
        let only_value = if matches!(list, [([], _)]) && part.ty.element().is_some() {
            self.peek_value(&mut items)
        } else {
            None
        };
        if let Some(length) = only_value.and_then(|value| self.string_entry(part, value, entries)) {
            return length;
        } else if part.ty.is_error() {
            return 0;
        } else if part.ty.is_aggregate() {
            length = self.parts(part, &mut items, true, entries);
        } else if !list.is_empty() {
            self.part(part, &mut items, entries);
        }
        if let Some((_, extra)) = items.rest.first() {
            self.report(extra.loc(), msg::excess_initializers(part.ty));
        }
        length
    }

    /// Initialises a part from as many items as it takes. That is at least one.
    fn part(&mut self, part: Part<'a>, items: &mut Items<'_, 'a>, entries: &mut Entries<'a>) {
        let (first, is_designated) = (items.rest[0].1, items.designator().is_some());
        if part.ty.is_error() {
            return items.next_item();
        }
        if let (Initializer::List(list, loc), false) = (first, is_designated) {
            self.braced(part, list, loc, entries);
            return items.next_item();
        }
        if let Some(value) = if is_designated { None } else { self.peek_value(items) } {
            if self.string_entry(part, value, entries).is_some() {
                return items.advance(1);
            }
            if !part.ty.is_aggregate() || (part.ty.layout().is_some() && value.ty.matches(part.ty))
            {
                self.value_entry(part, value, entries);
                return items.advance(1);
            }
            if count(part.ty) == 0 {
                self.report(value.loc, msg::excess_initializers(part.ty));
                return items.advance(1);
            }
        }
        self.parts(part, items, false, entries);
    }

    /// Initialises the members or elements of `whole` in turn. Returns how far it got.
    fn parts(
        &mut self,
        whole: Part<'a>,
        items: &mut Items<'_, 'a>,
        is_braced: bool,
        entries: &mut Entries<'a>,
    ) -> u64 {
        let (count, mut index, mut length, mut is_first) = (count(whole.ty), 0, 0, true);
        while let Some(&(_, item)) = items.rest.first() {
            let mut last = index;
            match items.designator() {
                // A new designator starts again from the nearest brace.
                Some(_) if !is_braced && !is_first => break,
                Some(designator) => match self.designate(whole.ty, designator, items) {
                    Some(range) => (index, last) = range,
                    None => {
                        items.next_item();
                        is_first = false;
                        continue;
                    }
                },
                None if index >= count && is_braced => {
                    self.report(item.loc(), msg::excess_initializers(whole.ty));
                    let excess = items.rest.iter().take_while(|item| item.0.is_empty()).count();
                    *items = Items::new(&items.rest[excess..]);
                    continue;
                }
                None if index >= count => break,
                None => {}
            }
            is_first = false;
            let part = self.select_part(whole, index, item.loc(), entries);
            let holds_bytes =
                whole.ty.element().is_some_and(|ty| ty.is_integer() && ty.bits() == 8);
            if let (Initializer::Bytes(bytes, loc), true) = (item, holds_bytes) {
                let run = &bytes[items.taken..][..(bytes.len() - items.taken)
                    .min((count - index).try_into().unwrap_or(usize::MAX))];
                let value = self.string(run, Integer::UnsignedChar, loc);
                self.add_entry(entries, part, run.len() as u64, Some(value), loc);
                items.advance(run.len());
                last = index + run.len() as u64 - 1;
            } else {
                let mark = entries.list.len();
                self.part(part, items, entries);
                self.repeat(entries, mark, last - index, part.ty.size().unwrap_or(0), item.loc());
            }
            index = if whole.ty.is_union() { count } else { last + 1 };
            length = index.max(length);
        }
        length
    }

    fn select_part(
        &self,
        whole: Part<'a>,
        index: u64,
        loc: Loc,
        entries: &mut Entries<'a>,
    ) -> Part<'a> {
        let Some(layout) = whole.ty.layout() else {
            let ty = whole.ty.element().unwrap_or(Type::ERROR);
            return Part {
                ty,
                offset: whole.offset.saturating_add(index.saturating_mul(ty.size().unwrap_or(0))),
                bits: None,
            };
        };
        let key = (whole.offset, std::ptr::from_ref(layout).addr());
        if whole.ty.is_union()
            && entries.union_members.insert(key, index).is_some_and(|earlier| earlier != index)
        {
            self.clear(entries, whole, loc);
        }
        let field = &layout.fields[index as usize];
        Part {
            ty: field.ty,
            offset: whole.offset.saturating_add(field.offset.into()),
            bits: field.bits,
        }
    }

    /// The first and last index that a designator picks.
    fn designate(
        &mut self,
        ty: Type<'a>,
        designator: Designator<'a>,
        items: &mut Items<'_, 'a>,
    ) -> Option<(u64, u64)> {
        match designator {
            Designator::Member(name) => {
                let Some((index, field)) = find_field(ty, name.name) else {
                    self.report_missing_member(ty, name);
                    return None;
                };
                // An anonymous member looks the name up again.
                items.followed += usize::from(field.name.is_some());
                Some((index as u64, index as u64))
            }
            Designator::Index(first, last) => {
                let low = self.integer_constant(first)?;
                let high = last.map_or(Some(low), |last| self.integer_constant(last))?;
                if ty.element().is_none() || low < 0 || high < low || high >= count(ty).into() {
                    self.report(
                        first.loc,
                        msg::designator_out_of_range(if low < 0 { low } else { high }, ty),
                    );
                    return None;
                }
                items.followed += 1;
                Some((low as u64, high as u64))
            }
        }
    }

    /// Copies the entries from `mark` on to the next `times` elements.
    fn repeat(
        &mut self,
        entries: &mut Entries<'a>,
        mark: usize,
        times: u64,
        stride: u64,
        loc: Loc,
    ) {
        if times == 0 || mark == entries.list.len() {
            return;
        }
        let mut originals = entries.list[mark..].to_vec();
        let repeats = times.saturating_mul(originals.len() as u64);
        self.repeated_values = self.repeated_values.saturating_add(repeats);
        if self.repeated_values > limits::REPEATED_INITIALIZERS {
            return self.report(loc, msg::too_many_repeats(limits::REPEATED_INITIALIZERS));
        }
        for (first, again) in entries.list[mark..].iter_mut().zip(&mut originals) {
            if let Some(value) = first
                .value
                .filter(|value| !self.in_static_initializer && value.ty.element().is_none())
            {
                let (save, saved) = self.save(value);
                (first.value, again.value) = (Some(save), Some(saved));
            }
        }
        for step in 1..=times {
            for entry in &originals {
                let part = Part {
                    ty: Type::ERROR,
                    offset: u64::from(entry.offset) + step * stride,
                    bits: entry.bits,
                };
                self.add_entry(entries, part, entry.size.into(), entry.value, loc);
            }
        }
    }
}

/// How many members or elements there are to initialise.
fn count(ty: Type) -> u64 {
    match ty.length() {
        Some(Length::Fixed(length)) => length,
        Some(_) => limits::TYPE_BYTES,
        None => ty.layout().map_or(0, |layout| layout.fields.len() as u64),
    }
}
