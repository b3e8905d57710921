//! LLVM's types, laid out by the module's own data layout.

use std::rc::Rc;

use super::Result;
use super::lexer::{Kind, Token};
use super::reader::Reader;
use crate::{Type, target};

/// An aggregate held as a value becomes one value for each scalar in it, so its size is limited.
const MAX_SCALARS: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ty {
    Void,
    /// Up to 64 bits, except as the type of memory.
    Int(u32),
    Ptr,
    F32,
    F64,
    Aggregate(Rc<Aggregate>),
}

#[derive(Debug, PartialEq)]
pub(super) struct Aggregate {
    pub shape: Shape,
    size: u32,
    align: u32,
    depth: u32,
    scalar_count: usize,
}

#[derive(Debug, PartialEq)]
pub(super) enum Shape {
    Array(u32, Ty),
    /// Each field's offset and type.
    Struct(Vec<(u32, Ty)>),
}

impl Ty {
    /// The type that holds a scalar.
    pub fn held_in(&self) -> Type {
        match self {
            Ty::Int(1) => Type::I1,
            Ty::Int(bits) => Type::int(bits.next_power_of_two().max(8)).unwrap_or(Type::I64),
            Ty::Ptr => Type::Ptr,
            Ty::F32 => Type::F32,
            Ty::F64 => Type::F64,
            Ty::Void | Ty::Aggregate(_) => Type::Void,
        }
    }

    /// A scalar's width.
    pub fn bits(&self) -> u32 {
        if let Ty::Int(bits) = self { *bits } else { self.held_in().bits() }
    }

    /// How many scalars it has; an empty aggregate counts as one, which bounds the cost of a walk.
    fn scalar_count(&self) -> usize {
        if let Ty::Aggregate(aggregate) = self { aggregate.scalar_count.max(1) } else { 1 }
    }
}

/// The alignments, in bytes, that a data layout string gives.
pub(super) struct Layout {
    /// By width, in rising order.
    ints: Vec<(u32, u32)>,
    pointer: u32,
    float: u32,
    double: u32,
}

impl Layout {
    /// LLVM's defaults, changed by `text`.
    pub fn new(text: &str) -> std::result::Result<Self, &'static str> {
        let mut layout = Layout {
            ints: vec![(8, 1), (16, 2), (32, 4), (64, 4)],
            pointer: 0,
            float: 4,
            double: 8,
        };
        for item in text.split('-') {
            let mut fields = item.split(':');
            let name = fields.next().unwrap_or_default();
            let mut number =
                || fields.next().and_then(|field| field.parse::<u16>().ok()).map_or(8, u32::from);
            let (first, second) = (number(), number());
            let bytes = |bits: u32| (bits / 8).max(1);
            match (name, name.strip_prefix('i').and_then(|bits| bits.parse().ok())) {
                ("E", _) => return Err("a big-endian data layout"),
                ("p" | "p0", _) if first == Type::Ptr.bits() => layout.pointer = bytes(second),
                ("f32", _) => layout.float = bytes(first),
                ("f64", _) => layout.double = bytes(first),
                (_, Some(bits)) => {
                    layout.ints.retain(|entry| entry.0 != bits);
                    layout.ints.push((bits, bytes(first)));
                    layout.ints.sort_unstable();
                }
                _ => {}
            }
        }
        if layout.pointer == 0 {
            Err("a data layout whose pointers do not have 32 bits")
        } else {
            Ok(layout)
        }
    }

    pub fn align(&self, ty: &Ty) -> u32 {
        match ty {
            Ty::Void => 1,
            Ty::Int(bits) => self
                .ints
                .iter()
                .find(|entry| entry.0 >= *bits)
                .or(self.ints.last())
                .map_or(1, |entry| entry.1),
            Ty::Ptr => self.pointer,
            Ty::F32 => self.float,
            Ty::F64 => self.double,
            Ty::Aggregate(aggregate) => aggregate.align,
        }
    }

    /// The distance between array elements.
    pub fn size(&self, ty: &Ty) -> u32 {
        match ty {
            Ty::Aggregate(aggregate) => aggregate.size,
            scalar => scalar.bits().div_ceil(8).next_multiple_of(self.align(ty)),
        }
    }

    /// The offset and type of a member.
    pub fn member(&self, ty: &Ty, index: u32) -> Option<(u32, Ty)> {
        let Ty::Aggregate(aggregate) = ty else { return None };
        match &aggregate.shape {
            Shape::Array(count, element) => {
                (index < *count).then(|| (index * self.size(element), element.clone()))
            }
            Shape::Struct(fields) => fields.get(index as usize).cloned(),
        }
    }

    /// The offset and type of each scalar in a value.
    pub fn scalars(&self, ty: &Ty, at: Token) -> Result<Vec<(u32, Ty)>> {
        if ty.scalar_count() > MAX_SCALARS {
            return Err(at.unsupported(format_args!(
                "an aggregate value of more than {MAX_SCALARS} scalars"
            )));
        }
        let (mut scalars, mut pending) = (Vec::new(), vec![(0, ty.clone())]);
        while let Some((start, ty)) = pending.pop() {
            match ty {
                Ty::Void => {}
                Ty::Int(bits @ 65..) => {
                    return Err(at.unsupported(format_args!("a value of type i{bits}")));
                }
                Ty::Aggregate(_) => {
                    let members = (0..).map_while(|index| self.member(&ty, index));
                    pending.extend(members.map(|(offset, member)| (start + offset, member)));
                }
                scalar => scalars.push((start, scalar)),
            }
        }
        scalars.reverse();
        Ok(scalars)
    }

    fn aggregate(&self, shape: Shape, size: u64, align: u32, at: Token) -> Result<Ty> {
        let depth =
            |ty: &Ty| if let Ty::Aggregate(aggregate) = ty { aggregate.depth + 1 } else { 1 };
        let (scalar_count, depth) = match &shape {
            Shape::Array(count, element) => {
                (element.scalar_count().saturating_mul(*count as usize), depth(element))
            }
            Shape::Struct(fields) => fields.iter().fold((0, 1), |(count, deepest), (_, ty)| {
                (ty.scalar_count().saturating_add(count), depth(ty).max(deepest))
            }),
        };
        if size > target::MAX_OBJECT_BYTES.into() || depth > super::reader::MAX_DEPTH {
            return Err(
                at.error("this type is larger than the machine's memory, or nested too deeply")
            );
        }
        Ok(Ty::Aggregate(Rc::new(Aggregate {
            shape,
            size: size as u32,
            align,
            depth,
            scalar_count,
        })))
    }
}

impl<'a> Reader<'a> {
    pub fn at_type(&self) -> bool {
        let token = self.tokens.peek();
        let is_integer =
            token.text.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        let words = [
            "void",
            "ptr",
            "float",
            "double",
            "half",
            "bfloat",
            "fp128",
            "x86_fp80",
            "ppc_fp128",
            "{",
            "[",
            "<",
        ];
        token.kind == Kind::Local
            || (token.kind == Kind::Word && (is_integer || words.contains(&token.text)))
    }

    pub fn ty(&mut self) -> Result<Ty> {
        if !self.at_type() {
            return Err(self.tokens.expected("a type"));
        }
        let ty = self.nested(Self::type_body)?;
        let next = self.tokens.peek();
        if next.is("*") || next.is("addrspace") {
            return Err(next.unsupported("a typed pointer or an address space"));
        }
        Ok(ty)
    }

    fn type_body(&mut self) -> Result<Ty> {
        let token = self.tokens.take();
        Ok(match token.text {
            _ if token.kind == Kind::Local => self.named_type(token)?,
            "void" => Ty::Void,
            "ptr" => Ty::Ptr,
            "float" => Ty::F32,
            "double" => Ty::F64,
            "{" => self.struct_type(false, token)?,
            "<" if self.tokens.eat("{") => {
                let ty = self.struct_type(true, token)?;
                self.tokens.expect(">")?;
                ty
            }
            "<" => return Err(token.unsupported("a vector type")),
            "[" => {
                let count = self.tokens.number()?;
                self.tokens.expect("x")?;
                let element = self.ty()?;
                self.tokens.expect("]")?;
                let (size, align) = (
                    u64::from(count) * u64::from(self.layout.size(&element)),
                    self.layout.align(&element),
                );
                self.layout.aggregate(Shape::Array(count, element), size, align, token)?
            }
            other => match other.strip_prefix('i').and_then(|bits| bits.parse().ok()) {
                Some(bits @ 1..=4096) => Ty::Int(bits),
                _ => return Err(token.unsupported(format_args!("the type {other}"))),
            },
        })
    }

    fn struct_type(&mut self, packed: bool, at: Token) -> Result<Ty> {
        let (mut fields, mut size, mut align) = (Vec::new(), 0u64, 1);
        while self.tokens.list_continues(fields.is_empty(), "}")? {
            let field = self.ty()?;
            let field_align = if packed { 1 } else { self.layout.align(&field) };
            let offset = size.next_multiple_of(field_align.into());
            (size, align) = (offset + u64::from(self.layout.size(&field)), align.max(field_align));
            fields.push((offset as u32, field));
        }
        self.layout.aggregate(Shape::Struct(fields), size.next_multiple_of(align.into()), align, at)
    }

    /// Named types are read when first used, since they may come in any order.
    fn named_type(&mut self, name: Token<'a>) -> Result<Ty> {
        if let Some(ty) = self.types.get(name.text) {
            return Ok(ty.clone());
        }
        let start = *self
            .type_positions
            .get(name.text)
            .ok_or_else(|| name.error(format!("no type is named %{}", name.text)))?;
        let resume = std::mem::replace(&mut self.tokens.position, start);
        let ty = if self.tokens.eat("opaque") {
            self.layout.aggregate(Shape::Struct(Vec::new()), 0, 1, name)?
        } else {
            self.ty()?
        };
        self.tokens.position = resume;
        self.types.insert(name.text, ty.clone());
        Ok(ty)
    }

    /// The types of a value's scalars.
    pub fn scalar_types(&self, ty: &Ty) -> Result<Vec<Type>> {
        Ok(self
            .layout
            .scalars(ty, self.tokens.peek())?
            .iter()
            .map(|scalar| scalar.1.held_in())
            .collect())
    }
}
