//! Reads back the entries that `write` makes. Every index in the result is in range, whatever the file holds.

use gimli::{AttributeValue as Value, DwAt, EndianSlice, LittleEndian, UnitOffset};
use rustc_hash::FxHashMap;
use sd8516_debuginfo::{
    Bits, Count, Encoding, Info, Location, Member, Owner, Place, Routine, Scope, ScopeKind,
    SourceLine, Type, TypeId, Variable,
};

use super::{BASE_TYPES, Encoded, QUALIFIERS, locations};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// What an entry means to those inside it.
#[derive(Clone, Copy)]
enum Parent {
    Unit,
    Type(TypeId),
    /// A routine without code.
    Routine(usize),
    Scope(usize),
    Other,
}

struct Reader<'a> {
    unit: gimli::UnitRef<'a, Bytes<'a>>,
    info: Info,
    /// A type gets its number when it is first mentioned.
    types: FxHashMap<UnitOffset, TypeId>,
    routines: FxHashMap<UnitOffset, usize>,
}

pub fn read(sections: &Encoded) -> gimli::Result<Info> {
    let dwarf =
        gimli::Dwarf::load(|id| gimli::Result::Ok(Bytes::new(sections.section(id), LittleEndian)))?;
    let Some(header) = dwarf.units().next()? else { return Ok(Info::default()) };
    let unit = dwarf.unit(header)?;
    let info = Info {
        directory: unit.comp_dir.map(|name| name.to_string_lossy().into()).unwrap_or_default(),
        ..Info::default()
    };
    let mut reader = Reader {
        unit: unit.unit_ref(&dwarf),
        info,
        types: FxHashMap::default(),
        routines: FxHashMap::default(),
    };
    let (mut entries, mut parents) = (unit.entries(), Vec::new());
    while let Some(entry) = entries.next_dfs()? {
        parents.truncate(entry.depth().max(0) as usize);
        let own = match parents.last() {
            None => Parent::Unit,
            Some(&parent) => reader.entry(entry, parent)?,
        };
        parents.push(own);
    }
    Ok(reader.info)
}

fn name(entry: &Entry) -> String {
    match entry.attr_value(gimli::DW_AT_name) {
        Some(Value::String(name)) => name.to_string_lossy().into(),
        _ => String::new(),
    }
}

fn number(entry: &Entry, attribute: DwAt) -> Option<u32> {
    entry.attr_value_raw(attribute)?.udata_value()?.try_into().ok()
}

fn reference(entry: &Entry, attribute: DwAt) -> Option<UnitOffset> {
    if let Value::UnitRef(offset) = entry.attr_value_raw(attribute)? { Some(offset) } else { None }
}

fn line(entry: &Entry, file: DwAt, line: DwAt) -> SourceLine {
    SourceLine {
        file: number(entry, file).unwrap_or(0).saturating_sub(1),
        line: number(entry, line).unwrap_or(0),
    }
}

fn declared(entry: &Entry) -> SourceLine {
    line(entry, gimli::DW_AT_decl_file, gimli::DW_AT_decl_line)
}

impl<'a> Reader<'a> {
    fn type_at(&mut self, offset: UnitOffset) -> TypeId {
        *self.types.entry(offset).or_insert_with(|| self.info.types.add(Type::Void))
    }

    fn type_of(&mut self, entry: &Entry) -> TypeId {
        reference(entry, gimli::DW_AT_type).map_or(TypeId::VOID, |offset| self.type_at(offset))
    }

    fn entry(&mut self, entry: &Entry<'a>, parent: Parent) -> gimli::Result<Parent> {
        let origin = reference(entry, gimli::DW_AT_abstract_origin)
            .and_then(|offset| self.routines.get(&offset).copied());
        let (kind, parent) = match (entry.tag(), parent, origin) {
            (_, Parent::Type(id), _) => {
                self.part(entry, id);
                return Ok(Parent::Other);
            }
            (gimli::DW_TAG_subprogram, Parent::Unit, _) => {
                let routine = origin.unwrap_or_else(|| self.routine(entry));
                if entry.has_attr(gimli::DW_AT_inline) {
                    return Ok(Parent::Routine(routine));
                }
                (ScopeKind::Function(routine), None)
            }
            (gimli::DW_TAG_inlined_subroutine, Parent::Scope(outer), Some(routine)) => (
                ScopeKind::Inlined(
                    routine,
                    line(entry, gimli::DW_AT_call_file, gimli::DW_AT_call_line),
                ),
                Some(outer),
            ),
            (gimli::DW_TAG_lexical_block, Parent::Scope(outer), _) => {
                (ScopeKind::Block, Some(outer))
            }
            (gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter, ..) => {
                self.variable(entry, parent)?;
                return Ok(Parent::Other);
            }
            _ => return Ok(self.define(entry).map_or(Parent::Other, Parent::Type)),
        };
        let (mut ranges, mut list) = (Vec::new(), self.unit.die_ranges(entry)?);
        while let Some(range) = list.next()? {
            ranges.extend(
                Some(range.begin as u32..range.end as u32).filter(|range| !range.is_empty()),
            );
        }
        self.info.scopes.push(Scope { kind, parent, ranges });
        Ok(Parent::Scope(self.info.scopes.len() - 1))
    }

    fn routine(&mut self, entry: &Entry) -> usize {
        let result = entry.has_attr(gimli::DW_AT_prototyped).then(|| self.type_of(entry));
        self.info.routines.push(Routine {
            name: name(entry).into(),
            declared: declared(entry),
            result,
        });
        self.routines.insert(entry.offset(), self.info.routines.len() - 1);
        self.info.routines.len() - 1
    }

    fn variable(&mut self, entry: &Entry<'a>, parent: Parent) -> gimli::Result<()> {
        let mut is_indirect = false;
        let location = match entry.attr_value(gimli::DW_AT_location) {
            None => Location::Fixed(Place::Unknown),
            Some(Value::Exprloc(expression)) => {
                let pieces;
                (pieces, is_indirect) = locations::read(expression)?;
                Location::Fixed(pieces.first().map_or(Place::Unknown, |piece| piece.place))
            }
            Some(other) => {
                let (mut list, mut items) = (Vec::new(), self.unit.attr_locations(other)?);
                while let Some(item) =
                    items.as_mut().map(gimli::LocListIter::next).transpose()?.flatten()
                {
                    let (pieces, through_pointer) = locations::read(item.data)?;
                    is_indirect |= through_pointer;
                    list.push((item.range.begin as u32..item.range.end as u32, pieces));
                }
                Location::Varying(list)
            }
        };
        let owner = match parent {
            Parent::Unit if entry.has_attr(gimli::DW_AT_external) => Owner::Program,
            Parent::Unit => Owner::File,
            Parent::Routine(routine) => Owner::Routine(routine),
            Parent::Scope(scope) => match (self.info.scopes[scope].kind, &location) {
                (ScopeKind::Function(routine), Location::Fixed(Place::Static(_))) => {
                    Owner::Routine(routine)
                }
                _ => Owner::Scope(scope),
            },
            Parent::Type(_) | Parent::Other => return Ok(()),
        };
        let (ty, is_parameter) =
            (self.type_of(entry), entry.tag() == gimli::DW_TAG_formal_parameter);
        let (name, declared) = (name(entry).into(), declared(entry));
        self.info.variables.push(Variable {
            name,
            ty,
            owner,
            declared,
            is_parameter,
            is_indirect,
            location,
        });
        Ok(())
    }

    fn define(&mut self, entry: &Entry) -> Option<TypeId> {
        let (name, inner, size) =
            (name(entry), self.type_of(entry), number(entry, gimli::DW_AT_byte_size));
        let ty = match entry.tag() {
            gimli::DW_TAG_base_type => {
                let code = number(entry, gimli::DW_AT_encoding);
                let known = BASE_TYPES.iter().find(|known| Some(known.1.0.into()) == code);
                Type::Base {
                    name,
                    encoding: known.map_or(Encoding::Unsigned, |known| known.0),
                    size: size.filter(|size| (1..=8).contains(size))?,
                }
            }
            gimli::DW_TAG_pointer_type => Type::Pointer(inner),
            gimli::DW_TAG_array_type => Type::Array { element: inner, count: Count::Unknown },
            tag @ (gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type) => Type::Record {
                name,
                is_union: tag == gimli::DW_TAG_union_type,
                size,
                members: Vec::new(),
            },
            gimli::DW_TAG_enumeration_type => {
                Type::Enum { name, underlying: inner, enumerators: Vec::new() }
            }
            gimli::DW_TAG_typedef => Type::Typedef { name, target: inner },
            gimli::DW_TAG_subroutine_type => {
                Type::Function { result: inner, parameters: Vec::new(), variadic: false }
            }
            tag => Type::Qualified(QUALIFIERS.iter().find(|known| known.1 == tag)?.0, inner),
        };
        let id = self.type_at(entry.offset());
        self.info.types[id] = ty;
        Some(id)
    }

    /// Adds a member, an enumerator, a parameter or a length to a type.
    fn part(&mut self, entry: &Entry, whole: TypeId) {
        let ty = self.type_of(entry);
        match &mut self.info.types[whole] {
            Type::Array { count, .. } => {
                let holder = reference(entry, gimli::DW_AT_count)
                    .and_then(|offset| self.unit.entry(offset).ok());
                let fixed = number(entry, gimli::DW_AT_count).map_or(Count::Unknown, Count::Fixed);
                *count = holder.map_or(fixed, |variable| Count::Variable(name(&variable)));
            }
            Type::Record { members, .. } => {
                let first_bit = number(entry, gimli::DW_AT_data_bit_offset).unwrap_or(0);
                let bits = number(entry, gimli::DW_AT_bit_size)
                    .map(|width| Bits { start: first_bit % 8, width: width.clamp(1, u64::BITS) });
                let offset =
                    number(entry, gimli::DW_AT_data_member_location).unwrap_or(first_bit / 8);
                members.push(Member { name: name(entry), ty, offset, bits });
            }
            Type::Enum { enumerators, .. } => {
                match entry.attr_value_raw(gimli::DW_AT_const_value) {
                    Some(Value::Sdata(value)) => enumerators.push((name(entry), value)),
                    Some(Value::Udata(value)) => enumerators.push((name(entry), value as i64)),
                    _ => {}
                }
            }
            Type::Function { variadic, .. }
                if entry.tag() == gimli::DW_TAG_unspecified_parameters =>
            {
                *variadic = true
            }
            Type::Function { parameters, .. } => parameters.push(ty),
            _ => {}
        }
    }
}
