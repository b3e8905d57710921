//! What is recorded of a C program beside its lines: functions, scopes, variables and types.
//!
//! This is plain data with the shape of DWARF. The code generator makes it, the assembler and the linker give it
//! addresses, `sd8516-object` stores it, and `sd8516-inspect` answers questions from it.

#![forbid(unsafe_code)]

mod types;

pub use types::{Bits, Count, Encoding, Member, Qualifier, Type, TypeId, Types};

use std::ops::Range;
use std::sync::Arc;

/// A line of one of the object's files. Line 0 is no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    pub file: u32,
    pub line: u32,
}

/// A function as the source has it, however many copies of its code there are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Routine {
    pub name: Arc<str>,
    pub declared: SourceLine,
    /// `None` unless it was compiled with `-g`.
    pub result: Option<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// The code of the routine with this index.
    Function(usize),
    /// A copy of a routine, in place of the call on that line.
    Inlined(usize, SourceLine),
    Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    pub kind: ScopeKind,
    /// An earlier scope. A function has none.
    pub parent: Option<usize>,
    /// In order, and within the parent's.
    pub ranges: Vec<Range<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// Declared outside any function, without `static`.
    Program,
    File,
    /// A `static` variable of the routine with this index.
    Routine(usize),
    Scope(usize),
}

/// Where some bytes are, or what they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Unknown,
    /// At an offset from the frame's base, rounded down to `align`. The base is SP as it was before the call.
    Frame {
        offset: i32,
        align: u32,
    },
    Static(u32),
    /// In the 16-bit register with this unit number.
    Register(u8),
    Constant(u64),
    /// The bytes are an address in the frame.
    FrameAddress(i32),
    /// The bytes are this address plus an offset.
    StaticAddress(u32, i32),
}

/// The next `size` bytes of a variable. A size of 0 is all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub size: u32,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Fixed(Place),
    /// By address of code, in order. Elsewhere the variable is optimised out.
    Varying(Vec<(Range<u32>, Vec<Piece>)>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Arc<str>,
    pub ty: TypeId,
    pub owner: Owner,
    pub declared: SourceLine,
    pub is_parameter: bool,
    /// The location is that of a pointer to the variable, as for a variable-length array.
    pub is_indirect: bool,
    pub location: Location,
}

impl Variable {
    /// Whether the compiler made it, for the length of an array. No name in C has a full stop.
    pub fn is_artificial(&self) -> bool {
        self.name.starts_with('.')
    }
}

/// All that is known of an object or a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Info {
    /// The folder that relative file names start from. Only `-g` records it.
    pub directory: String,
    pub types: Types,
    pub routines: Vec<Routine>,
    pub scopes: Vec<Scope>,
    /// Those of one scope are in the order of their declarations.
    pub variables: Vec<Variable>,
}

impl Info {
    pub fn is_empty(&self) -> bool {
        self.scopes.is_empty() && self.variables.is_empty()
    }

    /// Moves every address. A single one is passed as an empty range. What `moved` refuses is forgotten.
    pub fn relocate(&mut self, moved: impl Fn(Range<u32>) -> Option<Range<u32>>) {
        let move_range = |range: &mut Range<u32>| {
            *range = moved(range.clone()).unwrap_or_default();
            range.start < range.end
        };
        let move_place = |place: &mut Place| {
            if let Place::Static(address) | Place::StaticAddress(address, _) = place {
                match moved(*address..*address) {
                    Some(range) => *address = range.start,
                    None => *place = Place::Unknown,
                }
            }
        };
        self.scopes.iter_mut().for_each(|scope| scope.ranges.retain_mut(move_range));
        for variable in &mut self.variables {
            match &mut variable.location {
                Location::Fixed(place) => move_place(place),
                Location::Varying(list) => list.retain_mut(|(range, pieces)| {
                    pieces.iter_mut().for_each(|piece| move_place(&mut piece.place));
                    move_range(range)
                }),
            }
        }
    }

    /// Takes in another, whose files have the numbers that `file` gives.
    pub fn append(&mut self, other: Info, file: impl Fn(u32) -> u32) {
        if self.directory.is_empty() {
            self.directory = other.directory;
        }
        let line = |at: SourceLine| SourceLine { file: file(at.file), ..at };
        let (ty, routines, scopes) =
            (self.types.append(other.types), self.routines.len(), self.scopes.len());
        self.routines.extend(other.routines.into_iter().map(|routine| Routine {
            declared: line(routine.declared),
            result: routine.result.map(ty),
            ..routine
        }));
        self.scopes.extend(other.scopes.into_iter().map(|scope| Scope {
            kind: match scope.kind {
                ScopeKind::Function(routine) => ScopeKind::Function(routines + routine),
                ScopeKind::Inlined(routine, call) => {
                    ScopeKind::Inlined(routines + routine, line(call))
                }
                ScopeKind::Block => ScopeKind::Block,
            },
            parent: scope.parent.map(|parent| scopes + parent),
            ..scope
        }));
        self.variables.extend(other.variables.into_iter().map(|variable| Variable {
            ty: ty(variable.ty),
            owner: match variable.owner {
                Owner::Routine(routine) => Owner::Routine(routines + routine),
                Owner::Scope(scope) => Owner::Scope(scopes + scope),
                outside => outside,
            },
            declared: line(variable.declared),
            ..variable
        }));
    }
}
