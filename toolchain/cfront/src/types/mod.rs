//! C's types. A [`Type`] is a small value; whatever it is built from lives in the arena.

mod display;
mod numbers;

pub use numbers::{Floating, Integer};

use crate::context::{Context, Loc};
use crate::names::Name;
use crate::tree::Expr;
use rustc_hash::FxHashSet;
use sd8516_ir::{self as ir, target};
use std::cell::Cell;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
    }
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// The type of whatever has had an error reported. It suits every use, so that no second error follows.
    Error,
    Void,
    Integer(Integer),
    Floating(Floating),
    NullPointer,
    Pointer(&'a Type<'a>),
    Array(&'a Array<'a>),
    Function(&'a Signature<'a>),
    Record(&'a Record<'a>),
    Enum(&'a Enum<'a>),
}

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub kind: Kind<'a>,
    /// An array's are those of its elements.
    pub qualifiers: Qualifiers,
    /// If not 0, the width that arithmetic wraps at. As in GCC, a bit-field wider than `long` keeps its width.
    pub precision: u8,
    /// If not 0, the alignment that a typedef asked for.
    pub alignment: u32,
    /// The typedef that the program called it by.
    pub alias: Option<Name<'a>>,
}

pub struct Array<'a> {
    pub element: Type<'a>,
    pub length: Length<'a>,
    size: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Length<'a> {
    Unknown,
    Fixed(u64),
    /// Reads the hidden variable that holds it.
    Variable(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub result: Type<'a>,
    pub parameters: &'a [Type<'a>],
    pub variadic: bool,
    pub has_prototype: bool,
}

pub struct Record<'a> {
    pub is_union: bool,
    pub tag: Option<Name<'a>>,
    /// `None` while it is incomplete.
    pub layout: Cell<Option<&'a Layout<'a>>>,
    /// Where its definition begins, once it has begun.
    pub defined_at: Cell<Option<Loc>>,
}

pub struct Layout<'a> {
    pub fields: &'a [Field<'a>],
    /// The places of the fields, in the order of [`Field::key`].
    pub by_name: &'a [u32],
    /// Leaves out members of variable size.
    pub size: u64,
    /// The whole size, if GNU C's members of variable size make it variable.
    pub variable_size: Option<&'a Expr<'a>>,
    pub alignment: u32,
    pub has_const_member: bool,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// `None` for an anonymous struct or union. Unnamed bit-fields are not listed.
    pub name: Option<Name<'a>>,
    pub ty: Type<'a>,
    pub offset: u32,
    /// To be added to `offset`.
    pub variable_offset: Option<&'a Expr<'a>>,
    pub bits: Option<Bits>,
    pub alignment: u32,
}

impl Field<'_> {
    /// What fields are sorted by. Anonymous ones come first.
    pub fn key(&self) -> Option<u32> {
        self.name.map(|name| name.0.index)
    }
}

/// Where a bit-field lies, from the lowest bit of the first byte that it touches.
#[derive(Clone, Copy)]
pub struct Bits {
    pub start: u32,
    pub width: u32,
}

impl Bits {
    pub fn bytes(self) -> u32 {
        (self.start + self.width).div_ceil(8)
    }
}

pub struct Enum<'a> {
    pub tag: Option<Name<'a>>,
    /// `None` while it is incomplete.
    pub underlying: Cell<Option<Integer>>,
    pub constants: Cell<&'a [(Name<'a>, i128)]>,
    pub defined_at: Cell<Option<Loc>>,
}

impl<'a> From<Kind<'a>> for Type<'a> {
    fn from(kind: Kind<'a>) -> Self {
        Self::new(kind)
    }
}

impl From<Integer> for Type<'_> {
    fn from(integer: Integer) -> Self {
        Self::new(Kind::Integer(integer))
    }
}

impl From<Floating> for Type<'_> {
    fn from(floating: Floating) -> Self {
        Self::new(Kind::Floating(floating))
    }
}

impl<'a> Type<'a> {
    pub const ERROR: Self = Self::new(Kind::Error);
    pub const VOID: Self = Self::new(Kind::Void);
    pub const BOOL: Self = Self::new(Kind::Integer(Integer::Bool));
    pub const INT: Self = Self::new(Kind::Integer(Integer::Int));
    pub const SIZE: Self = Self::new(Kind::Integer(Integer::SIZE));
    pub const PTRDIFF: Self = Self::new(Kind::Integer(Integer::PTRDIFF));
    pub const DOUBLE: Self = Self::new(Kind::Floating(Floating::Double));

    const fn new(kind: Kind<'a>) -> Self {
        Self { kind, qualifiers: Qualifiers::empty(), precision: 0, alignment: 0, alias: None }
    }

    pub fn pointer(self, cx: &Context<'a>) -> Self {
        if self.is_error() { self } else { Kind::Pointer(cx.alloc(self)).into() }
    }

    pub fn array(self, cx: &Context<'a>, length: Length<'a>) -> Self {
        let size = match (length, self.size()) {
            (Length::Fixed(length), Some(size)) => Some(length.saturating_mul(size)),
            _ => None,
        };
        Self::new(Kind::Array(cx.alloc(Array { element: self, length, size })))
            .qualified(self.qualifiers)
    }

    pub fn qualified(self, more: Qualifiers) -> Self {
        Self { qualifiers: self.qualifiers | more, ..self }
    }

    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::empty(), ..self }
    }

    pub fn is_const(self) -> bool {
        self.qualifiers.contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers.contains(Qualifiers::VOLATILE)
    }

    pub fn is_error(self) -> bool {
        matches!(self.kind, Kind::Error)
    }

    pub fn is_void(self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_bool(self) -> bool {
        self.integer() == Some(Integer::Bool)
    }

    pub fn integer(self) -> Option<Integer> {
        match self.kind {
            Kind::Integer(integer) => Some(integer),
            Kind::Enum(enumeration) => {
                Some(enumeration.underlying.get().unwrap_or(Integer::UnsignedInt))
            }
            _ => None,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Integer(_) | Kind::Enum(_))
    }

    pub fn is_floating(self) -> bool {
        matches!(self.kind, Kind::Floating(_))
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_integer() || self.is_floating()
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, Kind::Pointer(_) | Kind::NullPointer)
    }

    pub fn is_scalar(self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind, Kind::Array(_) | Kind::Record(_))
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind, Kind::Function(_))
    }

    pub fn is_signed(self) -> bool {
        self.integer().is_some_and(Integer::is_signed)
    }

    /// The width of an integer or pointer.
    pub fn bits(self) -> u32 {
        if self.precision != 0 {
            self.precision.into()
        } else {
            self.integer().map_or(self.ir().bits(), Integer::bits)
        }
    }

    pub fn pointee(self) -> Option<Self> {
        if let Kind::Pointer(pointee) = self.kind { Some(*pointee) } else { None }
    }

    pub fn element(self) -> Option<Self> {
        if let Kind::Array(array) = self.kind {
            Some(Self { qualifiers: self.qualifiers, ..array.element })
        } else {
            None
        }
    }

    pub fn length(self) -> Option<Length<'a>> {
        if let Kind::Array(array) = self.kind { Some(array.length) } else { None }
    }

    pub fn is_unsized_array(self) -> bool {
        matches!(self.length(), Some(Length::Unknown))
    }

    pub fn signature(self) -> Option<&'a Signature<'a>> {
        if let Kind::Function(signature) = self.kind { Some(signature) } else { None }
    }

    pub fn layout(self) -> Option<&'a Layout<'a>> {
        if let Kind::Record(record) = self.kind { record.layout.get() } else { None }
    }

    pub fn is_union(self) -> bool {
        matches!(self.kind, Kind::Record(record) if record.is_union)
    }

    /// How the IR holds a value of this type. It holds an aggregate by its address.
    pub fn ir(self) -> ir::Type {
        match self.kind {
            Kind::Error | Kind::Void => ir::Type::Void,
            Kind::Floating(floating) => floating.ir(),
            _ => self.integer().map_or(ir::Type::Ptr, Integer::ir),
        }
    }

    /// The size in bytes, unless it is unknown or variable.
    pub fn size(self) -> Option<u64> {
        match self.kind {
            Kind::Void | Kind::Function(_) => None,
            Kind::Error => Some(1),
            Kind::Array(array) => array.size,
            Kind::Record(_) => self
                .layout()
                .filter(|layout| layout.variable_size.is_none())
                .map(|layout| layout.size),
            Kind::Enum(enumeration) if enumeration.underlying.get().is_none() => None,
            _ => Some(self.ir().bytes().into()),
        }
    }

    pub fn align(self) -> u32 {
        match self.kind {
            _ if self.alignment != 0 => self.alignment,
            Kind::Array(array) => array.element.align(),
            _ => self.layout().map_or(target::MAX_ALIGN, |layout| layout.alignment),
        }
    }

    pub fn is_complete(self) -> bool {
        self.size().is_some() || self.has_variable_size()
    }

    pub fn has_variable_size(self) -> bool {
        match self.kind {
            Kind::Array(array) => array.size.is_none() && !matches!(array.length, Length::Unknown),
            _ => self.layout().is_some_and(|layout| layout.variable_size.is_some()),
        }
    }

    /// Whether it has a variable size, or leads to a type that has.
    pub fn is_variably_modified(self) -> bool {
        self.has_variable_size()
            || self.pointee().or(self.element()).is_some_and(Self::is_variably_modified)
    }

    /// The type that a value takes when it is passed without a prototype.
    pub fn argument_promoted(self) -> Self {
        match self.kind {
            Kind::Floating(Floating::Float) => Self::DOUBLE,
            _ => self
                .integer()
                .filter(|&integer| integer < Integer::Int)
                .map_or(self, |integer| integer.promoted().into()),
        }
    }

    pub fn is_compatible(self, other: Self) -> bool {
        self.is_compatible_given(other, &mut Compared::default())
    }

    fn is_compatible_given(self, other: Self, compared: &mut Compared<'a>) -> bool {
        self.is_error()
            || other.is_error()
            || (self.qualifiers == other.qualifiers && self.matches_given(other, compared))
    }

    /// Whether the types are compatible, but for their own qualifiers.
    pub fn matches(self, other: Self) -> bool {
        self.matches_given(other, &mut Compared::default())
    }

    fn matches_given(self, other: Self, compared: &mut Compared<'a>) -> bool {
        match (self.kind, other.kind) {
            (Kind::Error, _)
            | (_, Kind::Error)
            | (Kind::Void, Kind::Void)
            | (Kind::NullPointer, Kind::NullPointer) => true,
            (Kind::Enum(a), Kind::Enum(b)) => std::ptr::eq(a, b),
            (Kind::Record(a), Kind::Record(b)) => std::ptr::eq(a, b),
            (Kind::Floating(a), Kind::Floating(b)) => a == b,
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                std::ptr::eq(a, b) || a.is_compatible_given(*b, compared)
            }
            (Kind::Array(a), Kind::Array(b)) => {
                !matches!((a.length, b.length), (Length::Fixed(a), Length::Fixed(b)) if a != b)
                    && a.element.matches_given(b.element, compared)
            }
            (Kind::Function(a), Kind::Function(b)) => {
                std::ptr::eq(a, b) || !compared.insert((a, b)) || a.is_compatible(b, compared)
            }
            _ => self.is_integer() && self.integer() == other.integer(),
        }
    }

    /// Joins what two compatible types know.
    pub fn composite(self, other: Self, cx: &Context<'a>) -> Self {
        match (self.kind, other.kind) {
            (Kind::Pointer(a), Kind::Pointer(b)) if !std::ptr::eq(a, b) && self.alias.is_none() => {
                a.composite(*b, cx).pointer(cx).qualified(self.qualifiers)
            }
            (Kind::Array(a), Kind::Array(b)) if !std::ptr::eq(a, b) => {
                let length =
                    if matches!((a.length, b.length), (Length::Unknown, _) | (_, Length::Fixed(_)))
                    {
                        b.length
                    } else {
                        a.length
                    };
                a.element.composite(b.element, cx).array(cx, length).qualified(self.qualifiers)
            }
            (Kind::Function(a), Kind::Function(b)) if b.has_prototype && !a.has_prototype => other,
            _ => self,
        }
    }
}

/// The pairs of function types that one comparison has met. The first difference ends it, so these
/// agree; without them a type that uses another twice would double the work at each level.
type Compared<'a> = FxHashSet<(*const Signature<'a>, *const Signature<'a>)>;

impl<'a> Signature<'a> {
    fn is_compatible(&self, other: &Self, compared: &mut Compared<'a>) -> bool {
        let suits_old_style = |new: &Self| {
            !new.variadic && new.parameters.iter().all(|ty| ty.argument_promoted().matches(*ty))
        };
        self.result.matches_given(other.result, compared)
            && match (self.has_prototype, other.has_prototype) {
                (true, true) => {
                    (self.variadic, self.parameters.len())
                        == (other.variadic, other.parameters.len())
                        && self
                            .parameters
                            .iter()
                            .zip(other.parameters)
                            .all(|(a, b)| a.matches_given(*b, compared))
                }
                (true, false) => suits_old_style(self),
                (false, true) => suits_old_style(other),
                (false, false) => true,
            }
    }
}
