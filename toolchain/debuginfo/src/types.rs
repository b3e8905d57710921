//! C's types, as a graph.

use std::ops::{Index, IndexMut};

const POINTER_BYTES: u32 = 4;
/// Questions give up after following this many types, since a damaged file can join them in a ring.
const LONGEST_CHAIN: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u32);

impl TypeId {
    pub const VOID: TypeId = TypeId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Bool,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
}

/// The length of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Unknown,
    Fixed(u32),
    /// The value of the artificial variable of this name, in the frame that has the array.
    Variable(String),
}

/// Where a bit-field lies, from the lowest bit of the byte at its offset. `start` is below 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits {
    pub start: u32,
    pub width: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Empty for an anonymous struct or union.
    pub name: String,
    pub ty: TypeId,
    pub offset: u32,
    pub bits: Option<Bits>,
}

/// The name of a struct, union or enum is its tag, and is empty if it has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Base {
        name: String,
        encoding: Encoding,
        size: u32,
    },
    Pointer(TypeId),
    Array {
        element: TypeId,
        count: Count,
    },
    /// An incomplete one has no size.
    Record {
        name: String,
        is_union: bool,
        size: Option<u32>,
        members: Vec<Member>,
    },
    Enum {
        name: String,
        underlying: TypeId,
        enumerators: Vec<(String, i64)>,
    },
    Typedef {
        name: String,
        target: TypeId,
    },
    Qualified(Qualifier, TypeId),
    Function {
        result: TypeId,
        parameters: Vec<TypeId>,
        variadic: bool,
    },
}

impl Type {
    fn rename(&mut self, renamed: impl Fn(TypeId) -> TypeId) {
        let rename = |id: &mut TypeId| *id = renamed(*id);
        match self {
            Type::Void | Type::Base { .. } => {}
            Type::Pointer(id)
            | Type::Array { element: id, .. }
            | Type::Enum { underlying: id, .. }
            | Type::Typedef { target: id, .. }
            | Type::Qualified(_, id) => rename(id),
            Type::Record { members, .. } => {
                members.iter_mut().for_each(|member| rename(&mut member.ty))
            }
            Type::Function { result, parameters, .. } => {
                parameters.iter_mut().chain([result]).for_each(rename)
            }
        }
    }
}

/// A table of types. It lists all but `void`, which every id outside it stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Types(pub Vec<Type>);

impl Types {
    pub fn add(&mut self, ty: Type) -> TypeId {
        self.0.push(ty);
        TypeId(self.0.len() as u32)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type)> {
        (1..).map(TypeId).zip(&self.0)
    }

    /// Takes in another table, and returns what its ids have become.
    pub fn append(&mut self, other: Types) -> impl Fn(TypeId) -> TypeId + Copy + use<> {
        let first = self.0.len();
        let renamed = move |id: TypeId| match id {
            TypeId::VOID => id,
            _ => TypeId(id.0.saturating_add(first as u32)),
        };
        self.0.extend(other.0);
        self.0[first..].iter_mut().for_each(|ty| ty.rename(renamed));
        renamed
    }

    /// The type without its typedefs and qualifiers. A struct that only another file defines becomes that one.
    pub fn plain(&self, mut id: TypeId) -> TypeId {
        for _ in 0..LONGEST_CHAIN {
            match &self[id] {
                Type::Typedef { target, .. } | Type::Qualified(_, target) => id = *target,
                Type::Record { name, size: None, .. } => return self.tag(name).unwrap_or(id),
                _ => return id,
            }
        }
        TypeId::VOID
    }

    /// The complete struct, union or enum with this tag.
    pub fn tag(&self, tag: &str) -> Option<TypeId> {
        self.find(|ty| matches!(ty, Type::Record { name, size: Some(_), .. } | Type::Enum { name, .. } if name == tag))
    }

    pub fn typedef(&self, wanted: &str) -> Option<TypeId> {
        self.find(|ty| matches!(ty, Type::Typedef { name, .. } if name == wanted))
    }

    /// An enumeration constant's enum and value.
    pub fn enumerator(&self, wanted: &str) -> Option<(TypeId, i64)> {
        self.iter().find_map(|(id, ty)| {
            let Type::Enum { enumerators, .. } = ty else { return None };
            enumerators.iter().find(|(name, _)| name == wanted).map(|&(_, value)| (id, value))
        })
    }

    fn find(&self, is_wanted: impl Fn(&Type) -> bool) -> Option<TypeId> {
        self.iter().find(|(_, ty)| is_wanted(ty)).map(|(id, _)| id)
    }

    /// The size in bytes. `length` gives the value of a [`Count::Variable`].
    pub fn size(&self, mut id: TypeId, length: impl Fn(&str) -> Option<u32>) -> Option<u32> {
        let mut elements = 1_u32;
        for _ in 0..LONGEST_CHAIN {
            match &self[self.plain(id)] {
                Type::Base { size, .. } | Type::Record { size: Some(size), .. } => {
                    return elements.checked_mul(*size);
                }
                Type::Pointer(_) => return elements.checked_mul(POINTER_BYTES),
                Type::Enum { underlying, .. } => id = *underlying,
                Type::Array { element, count } => {
                    let count = match count {
                        Count::Unknown => return None,
                        Count::Fixed(count) => *count,
                        Count::Variable(name) => length(name)?,
                    };
                    (id, elements) = (*element, elements.checked_mul(count)?);
                }
                _ => return None,
            }
        }
        None
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        self.0.get((id.0 as usize).wrapping_sub(1)).unwrap_or(&Type::Void)
    }
}

impl IndexMut<TypeId> for Types {
    fn index_mut(&mut self, id: TypeId) -> &mut Type {
        &mut self.0[id.0 as usize - 1]
    }
}
