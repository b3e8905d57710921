//! Writes the entries of `.debug_info`.

use std::ops::Range;

use gimli::write::{
    Address, AttributeValue as Value, Expression, FileId, LocationList, RangeList, Unit,
    UnitEntryId,
};
use gimli::{DwAt, DwTag};
use rustc_hash::FxHashMap;
use sd8516_debuginfo::{
    Count, Encoding, Info, Location, Member, Owner, Piece, Place, Routine, ScopeKind, SourceLine,
    Type, TypeId, Variable,
};

use super::{BASE_TYPES, QUALIFIERS, locations, text};

/// Entries are written recursively, so scopes inside more than this many are left out.
const DEEPEST_SCOPE: u32 = 1000;

struct Writer<'a> {
    unit: &'a mut Unit,
    info: &'a Info,
    files: &'a [FileId],
    /// By type, but for `void`.
    types: Vec<UnitEntryId>,
    /// The variables that hold the lengths of arrays.
    lengths: FxHashMap<&'a str, UnitEntryId>,
}

pub fn write(unit: &mut Unit, info: &Info, name: &str, code: &[Range<u32>], files: &[FileId]) {
    let (root, types) = (unit.root(), info.types.iter().map(|_| unit.reserve()).collect());
    let mut writer = Writer { unit, info, files, types, lengths: FxHashMap::default() };
    writer.name(root, name);
    writer.set(root, gimli::DW_AT_producer, Value::String(text("sd8516")));
    writer.set(root, gimli::DW_AT_language, Value::Language(gimli::DW_LANG_C11));
    if !info.directory.is_empty() {
        writer.set(root, gimli::DW_AT_comp_dir, Value::String(text(&info.directory)));
    }
    if !code.is_empty() {
        // Lists of ranges and locations count from this.
        writer.set(root, gimli::DW_AT_low_pc, Value::Address(Address::Constant(0)));
        writer.range_list(root, code);
    }
    writer.scopes_and_variables();
    info.types.iter().for_each(|(id, ty)| writer.define(id, ty));
}

impl<'a> Writer<'a> {
    fn set(&mut self, entry: UnitEntryId, name: DwAt, value: Value) {
        self.unit.get_mut(entry).set(name, value);
    }

    fn number(&mut self, entry: UnitEntryId, name: DwAt, number: u32) {
        self.set(entry, name, Value::Udata(number.into()));
    }

    fn flag(&mut self, entry: UnitEntryId, name: DwAt, holds: bool) {
        if holds {
            self.set(entry, name, Value::FlagPresent);
        }
    }

    fn name(&mut self, entry: UnitEntryId, name: &str) {
        if !name.is_empty() {
            self.set(entry, gimli::DW_AT_name, Value::String(text(name)));
        }
    }

    fn ty(&mut self, entry: UnitEntryId, ty: TypeId) {
        if let Some(&target) = self.types.get((ty.0 as usize).wrapping_sub(1)) {
            self.set(entry, gimli::DW_AT_type, Value::UnitRef(target));
        }
    }

    fn line(&mut self, entry: UnitEntryId, (file, line): (DwAt, DwAt), at: SourceLine) {
        if let Some(&id) = self.files.get(at.file as usize).filter(|_| at.line != 0) {
            self.set(entry, file, Value::FileIndex(Some(id)));
            self.number(entry, line, at.line);
        }
    }

    fn declared(&mut self, entry: UnitEntryId, name: &str, at: SourceLine) {
        self.name(entry, name);
        self.line(entry, (gimli::DW_AT_decl_file, gimli::DW_AT_decl_line), at);
    }

    fn range_list(&mut self, entry: UnitEntryId, ranges: &[Range<u32>]) {
        let pair = |range: &Range<u32>| gimli::write::Range::OffsetPair {
            begin: range.start.into(),
            end: range.end.into(),
        };
        let list = self.unit.ranges.add(RangeList(ranges.iter().map(pair).collect()));
        self.set(entry, gimli::DW_AT_ranges, Value::RangeListRef(list));
    }

    fn routine(&mut self, entry: UnitEntryId, routine: &Routine) {
        self.declared(entry, &routine.name, routine.declared);
        self.flag(entry, gimli::DW_AT_prototyped, routine.result.is_some());
        self.ty(entry, routine.result.unwrap_or_default());
    }

    /// Leaves out the scopes that have no code, such as those of functions that the linker dropped.
    fn scopes_and_variables(&mut self) {
        let (info, root) = (self.info, self.unit.root());
        // A routine that was inlined has an entry without code, which each copy refers to.
        let mut routines = vec![None; info.routines.len()];
        for scope in info.scopes.iter().filter(|scope| !scope.ranges.is_empty()) {
            if let ScopeKind::Inlined(index, _) = scope.kind
                && routines[index].is_none()
            {
                let entry = self.unit.add(root, gimli::DW_TAG_subprogram);
                self.routine(entry, &info.routines[index]);
                self.set(entry, gimli::DW_AT_inline, Value::Inline(gimli::DW_INL_inlined));
                routines[index] = Some(entry);
            }
        }
        let mut scopes: Vec<Option<UnitEntryId>> = Vec::with_capacity(info.scopes.len());
        let mut depths: Vec<u32> = Vec::with_capacity(info.scopes.len());
        for scope in &info.scopes {
            let depth = scope.parent.map_or(0, |parent| depths[parent] + 1);
            depths.push(depth);
            let parent = scope.parent.map_or(Some(root), |parent| scopes[parent]);
            let entry = parent
                .filter(|_| !scope.ranges.is_empty() && depth < DEEPEST_SCOPE)
                .map(|parent| self.scope(parent, scope.kind, &mut routines));
            match (entry, &scope.ranges[..]) {
                (Some(entry), [only]) => {
                    self.set(
                        entry,
                        gimli::DW_AT_low_pc,
                        Value::Address(Address::Constant(only.start.into())),
                    );
                    self.number(entry, gimli::DW_AT_high_pc, only.end - only.start);
                }
                (Some(entry), ranges) => self.range_list(entry, ranges),
                (None, _) => {}
            }
            scopes.push(entry);
        }
        for variable in &info.variables {
            let parent = match variable.owner {
                Owner::Program | Owner::File => Some(root),
                Owner::Routine(index) => routines[index],
                Owner::Scope(index) => scopes[index],
            };
            parent.into_iter().for_each(|parent| self.variable(parent, variable));
        }
    }

    fn scope(
        &mut self,
        parent: UnitEntryId,
        kind: ScopeKind,
        routines: &mut [Option<UnitEntryId>],
    ) -> UnitEntryId {
        let (entry, index) = match kind {
            ScopeKind::Block => return self.unit.add(parent, gimli::DW_TAG_lexical_block),
            ScopeKind::Function(index) => {
                let (entry, mut base) =
                    (self.unit.add(parent, gimli::DW_TAG_subprogram), Expression::new());
                base.op(gimli::DW_OP_call_frame_cfa);
                self.set(entry, gimli::DW_AT_frame_base, Value::Exprloc(base));
                (entry, index)
            }
            ScopeKind::Inlined(index, call) => {
                let entry = self.unit.add(parent, gimli::DW_TAG_inlined_subroutine);
                self.line(entry, (gimli::DW_AT_call_file, gimli::DW_AT_call_line), call);
                (entry, index)
            }
        };
        match routines[index] {
            Some(origin) => self.set(entry, gimli::DW_AT_abstract_origin, Value::UnitRef(origin)),
            None => self.routine(*routines[index].insert(entry), &self.info.routines[index]),
        }
        entry
    }

    fn variable(&mut self, parent: UnitEntryId, variable: &'a Variable) {
        let tag = if variable.is_parameter {
            gimli::DW_TAG_formal_parameter
        } else {
            gimli::DW_TAG_variable
        };
        let entry = self.unit.add(parent, tag);
        self.declared(entry, &variable.name, variable.declared);
        self.ty(entry, variable.ty);
        self.flag(entry, gimli::DW_AT_external, variable.owner == Owner::Program);
        self.flag(entry, gimli::DW_AT_artificial, variable.is_artificial());
        if variable.is_artificial() {
            self.lengths.entry(&variable.name).or_insert(entry);
        }
        let location = match &variable.location {
            Location::Fixed(Place::Unknown) => return,
            Location::Varying(list) if list.is_empty() => return,
            &Location::Fixed(place) => {
                Value::Exprloc(locations::write(&[Piece { size: 0, place }], variable.is_indirect))
            }
            Location::Varying(list) => {
                let item = |(range, pieces): &(Range<u32>, Vec<Piece>)| {
                    gimli::write::Location::OffsetPair {
                        begin: range.start.into(),
                        end: range.end.into(),
                        data: locations::write(pieces, variable.is_indirect),
                    }
                };
                Value::LocationListRef(
                    self.unit.locations.add(LocationList(list.iter().map(item).collect())),
                )
            }
        };
        self.set(entry, gimli::DW_AT_location, location);
    }

    fn define(&mut self, id: TypeId, ty: &Type) {
        let (entry, root) = (self.types[id.0 as usize - 1], self.unit.root());
        let (tag, name, inner): (DwTag, &str, TypeId) = match *ty {
            Type::Void => (gimli::DW_TAG_unspecified_type, "void", TypeId::VOID),
            Type::Base { ref name, .. } => (gimli::DW_TAG_base_type, name, TypeId::VOID),
            Type::Pointer(target) => (gimli::DW_TAG_pointer_type, "", target),
            Type::Array { element, .. } => (gimli::DW_TAG_array_type, "", element),
            Type::Record { ref name, is_union: true, .. } => {
                (gimli::DW_TAG_union_type, name, TypeId::VOID)
            }
            Type::Record { ref name, .. } => (gimli::DW_TAG_structure_type, name, TypeId::VOID),
            Type::Enum { ref name, underlying, .. } => {
                (gimli::DW_TAG_enumeration_type, name, underlying)
            }
            Type::Typedef { ref name, target } => (gimli::DW_TAG_typedef, name, target),
            Type::Qualified(qualifier, target) => (QUALIFIERS[qualifier as usize].1, "", target),
            Type::Function { result, .. } => (gimli::DW_TAG_subroutine_type, "", result),
        };
        self.unit.add_reserved(entry, root, tag);
        self.name(entry, name);
        self.ty(entry, inner);
        match ty {
            &Type::Base { encoding, size, .. } => {
                self.set(
                    entry,
                    gimli::DW_AT_encoding,
                    Value::Encoding(BASE_TYPES[encoding as usize].1),
                );
                self.number(entry, gimli::DW_AT_byte_size, size);
            }
            Type::Array { count, .. } => {
                let range = self.unit.add(entry, gimli::DW_TAG_subrange_type);
                match count {
                    &Count::Fixed(count) => self.number(range, gimli::DW_AT_count, count),
                    Count::Variable(name)
                        if let Some(&length) = self.lengths.get(name.as_str()) =>
                    {
                        self.set(range, gimli::DW_AT_count, Value::UnitRef(length));
                    }
                    _ => {}
                }
            }
            Type::Record { size, members, .. } => {
                self.flag(entry, gimli::DW_AT_declaration, size.is_none());
                size.iter().for_each(|&size| self.number(entry, gimli::DW_AT_byte_size, size));
                members.iter().for_each(|member| self.member(entry, member));
            }
            Type::Enum { underlying, enumerators, .. } => {
                let types = &self.info.types;
                self.number(
                    entry,
                    gimli::DW_AT_byte_size,
                    types.size(*underlying, |_| None).unwrap_or(0),
                );
                let is_unsigned =
                    matches!(types[*underlying], Type::Base { encoding: Encoding::Unsigned, .. });
                for &(ref name, value) in enumerators {
                    let child = self.unit.add(entry, gimli::DW_TAG_enumerator);
                    self.name(child, name);
                    self.set(
                        child,
                        gimli::DW_AT_const_value,
                        if is_unsigned { Value::Udata(value as u64) } else { Value::Sdata(value) },
                    );
                }
            }
            Type::Function { parameters, variadic, .. } => {
                self.flag(entry, gimli::DW_AT_prototyped, true);
                for &parameter in parameters {
                    let child = self.unit.add(entry, gimli::DW_TAG_formal_parameter);
                    self.ty(child, parameter);
                }
                if *variadic {
                    self.unit.add(entry, gimli::DW_TAG_unspecified_parameters);
                }
            }
            Type::Void | Type::Pointer(_) | Type::Typedef { .. } | Type::Qualified(..) => {}
        }
    }

    fn member(&mut self, record: UnitEntryId, member: &Member) {
        let entry = self.unit.add(record, gimli::DW_TAG_member);
        self.name(entry, &member.name);
        self.ty(entry, member.ty);
        match member.bits {
            None => self.number(entry, gimli::DW_AT_data_member_location, member.offset),
            Some(bits) => {
                self.set(
                    entry,
                    gimli::DW_AT_data_bit_offset,
                    Value::Udata(8 * u64::from(member.offset) + u64::from(bits.start)),
                );
                self.number(entry, gimli::DW_AT_bit_size, bits.width);
            }
        }
    }
}
