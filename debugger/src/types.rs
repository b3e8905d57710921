//! The types of expressions: the program's own, and those that an expression makes up.

use std::fmt::Write;
use std::rc::Rc;

use sd8516_inspect::{Count, Encoding, Member, Qualifier, Type, TypeId, Types};

pub const POINTER_SIZE: u32 = 4;
/// A damaged file can join types in a ring, so nothing follows them further than this.
pub const DEEPEST_TYPE: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Declared(TypeId),
    Basic(Encoding, u32),
    Pointer(Rc<Ty>),
    Array(Rc<Ty>, u32),
    /// The result, then the parameters.
    Function(Rc<[Ty]>),
}

/// What a type is, without its typedefs and qualifiers.
#[derive(Clone, Debug)]
pub enum Shape<'a> {
    Void,
    Integer { size: u32, signed: bool, style: Style<'a> },
    Float(u32),
    Pointer(Ty),
    Array(Ty, Option<u32>),
    Record(&'a [Member]),
    Function,
}

/// How an integer is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style<'a> {
    Number,
    /// Plain `char`. The signed and unsigned ones hold pixels and counts more often than text.
    Text,
    Truth,
    Names(&'a [(String, i64)]),
}

impl Ty {
    pub const VOID: Ty = Ty::Declared(TypeId::VOID);
    pub const CHAR: Ty = Ty::Basic(Encoding::SignedChar, 1);
    pub const BYTE: Ty = Ty::integer(1, false);
    pub const INT: Ty = Ty::integer(2, true);
    pub const LONG: Ty = Ty::integer(4, true);
    pub const SIZE: Ty = Ty::integer(4, false);

    pub const fn integer(size: u32, signed: bool) -> Ty {
        Ty::Basic(if signed { Encoding::Signed } else { Encoding::Unsigned }, size)
    }

    pub fn pointer(self) -> Ty {
        Ty::Pointer(Rc::new(self))
    }

    pub fn array(self, count: u32) -> Ty {
        Ty::Array(Rc::new(self), count)
    }

    /// A variable's type, with the present lengths of its variable-length arrays.
    pub fn with_lengths(id: TypeId, types: &Types, length: &dyn Fn(&str) -> Option<u32>) -> Ty {
        fn varying(
            id: TypeId,
            types: &Types,
            length: &dyn Fn(&str) -> Option<u32>,
            depth: usize,
        ) -> Option<Ty> {
            let inner = |id| varying(id, types, length, depth.checked_sub(1)?);
            match &types[types.plain(id)] {
                &Type::Pointer(target) => Some(inner(target)?.pointer()),
                Type::Array { element, count: Count::Fixed(count) } => {
                    Some(inner(*element)?.array(*count))
                }
                Type::Array { element, count: Count::Variable(name) } => {
                    Some(inner(*element).unwrap_or(Ty::Declared(*element)).array(length(name)?))
                }
                _ => None,
            }
        }
        varying(id, types, length, DEEPEST_TYPE).unwrap_or(Ty::Declared(id))
    }

    pub fn shape<'a>(&self, types: &'a Types) -> Shape<'a> {
        let basic = |encoding, size: u32, style| match encoding {
            _ if !matches!(size, 1..=8) => Shape::Void,
            Encoding::Float => Shape::Float(size),
            Encoding::Bool => Shape::Integer { size, signed: false, style: Style::Truth },
            Encoding::Signed | Encoding::SignedChar => Shape::Integer { size, signed: true, style },
            Encoding::Unsigned | Encoding::UnsignedChar => {
                Shape::Integer { size, signed: false, style }
            }
        };
        let id = match self {
            Ty::Declared(id) => types.plain(*id),
            &Ty::Basic(encoding, size) => {
                return basic(
                    encoding,
                    size,
                    if *self == Ty::CHAR { Style::Text } else { Style::Number },
                );
            }
            Ty::Pointer(target) => return Shape::Pointer((**target).clone()),
            Ty::Array(element, count) => return Shape::Array((**element).clone(), Some(*count)),
            Ty::Function(_) => return Shape::Function,
        };
        match &types[id] {
            Type::Base { name, encoding, size } => {
                basic(*encoding, *size, if name == "char" { Style::Text } else { Style::Number })
            }
            Type::Enum { underlying, enumerators, .. } => match types[types.plain(*underlying)] {
                Type::Base { encoding, size, .. } => {
                    basic(encoding, size, Style::Names(enumerators))
                }
                _ => Shape::Void,
            },
            &Type::Pointer(target) => Shape::Pointer(Ty::Declared(target)),
            Type::Array { element, count } => {
                let count = if let &Count::Fixed(count) = count { Some(count) } else { None };
                Shape::Array(Ty::Declared(*element), count)
            }
            Type::Record { members, .. } => Shape::Record(members),
            Type::Function { .. } => Shape::Function,
            Type::Void | Type::Typedef { .. } | Type::Qualified(..) => Shape::Void,
        }
    }

    pub fn size(&self, types: &Types) -> Option<u32> {
        match self {
            Ty::Declared(id) => types.size(*id, |_| None),
            Ty::Basic(_, size) => Some(*size),
            Ty::Pointer(_) => Some(POINTER_SIZE),
            Ty::Array(element, count) => element.size(types)?.checked_mul(*count),
            Ty::Function(_) => None,
        }
    }

    /// As a cast would spell it.
    pub fn name(&self, types: &Types) -> String {
        self.declaration("", types)
    }

    pub fn declaration(&self, name: &str, types: &Types) -> String {
        Speller { types, budget: Speller::BUDGET }.spell(self, name.into(), None)
    }

    /// With its typedefs undone and its members listed.
    pub fn definition(&self, types: &Types) -> String {
        Speller { types, budget: Speller::BUDGET }.spell(self, String::new(), Some(0))
    }
}

struct Speller<'a> {
    types: &'a Types,
    /// How many more types may be visited.
    budget: usize,
}

impl Speller<'_> {
    const BUDGET: usize = 1000;

    /// `inner` is the declarator so far. With an `indent`, a struct, union or enum is written out.
    fn spell(&mut self, ty: &Ty, inner: String, indent: Option<usize>) -> String {
        let before = |base: &str| format!("{base} {inner}").trim_end().to_owned();
        let Some(budget) = self.budget.checked_sub(1) else { return before("...") };
        self.budget = budget;
        let bound = if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        let id = match ty {
            Ty::Declared(id) => *id,
            &Ty::Basic(encoding, size) => return before(&basic_name(encoding, size)),
            Ty::Pointer(target) => return self.spell(target, format!("*{inner}"), indent),
            Ty::Array(element, count) => {
                return self.spell(element, format!("{bound}[{count}]"), indent);
            }
            Ty::Function(parts) => {
                let parameters = self.parameters(parts[1..].iter().cloned(), false);
                return self.spell(&parts[0], format!("{bound}({parameters})"), None);
            }
        };
        let types = self.types;
        let (next, inner) = match &types[id] {
            Type::Void => return before("void"),
            Type::Base { name, .. } => return before(name),
            Type::Typedef { name, .. } if indent.is_none() => return before(name),
            Type::Record { .. } | Type::Enum { .. } => return before(&self.tagged(id, indent)),
            &Type::Typedef { target, .. } => (target, inner),
            &Type::Pointer(target) => (target, format!("*{inner}")),
            Type::Array { element, count: Count::Fixed(count) } => {
                (*element, format!("{bound}[{count}]"))
            }
            Type::Array { element, .. } => (*element, format!("{bound}[]")),
            Type::Function { result, parameters, variadic } => {
                let parameters =
                    self.parameters(parameters.iter().copied().map(Ty::Declared), *variadic);
                (*result, format!("{bound}({parameters})"))
            }
            &Type::Qualified(qualifier, target) => {
                let word = match qualifier {
                    Qualifier::Const => "const",
                    Qualifier::Volatile => "volatile",
                    Qualifier::Restrict => "restrict",
                };
                if !matches!(types[target], Type::Pointer(_)) {
                    return format!("{word} {}", self.spell(&Ty::Declared(target), inner, indent));
                }
                (target, format!(" {word} {inner}").trim_end().into())
            }
        };
        self.spell(&Ty::Declared(next), inner, indent)
    }

    fn parameters(&mut self, types: impl Iterator<Item = Ty>, variadic: bool) -> String {
        let mut names: Vec<_> = types.map(|ty| self.spell(&ty, String::new(), None)).collect();
        names.extend(variadic.then(|| "...".into()));
        if names.is_empty() { "void".into() } else { names.join(", ") }
    }

    fn tagged(&mut self, id: TypeId, indent: Option<usize>) -> String {
        let types = self.types;
        let (keyword, tag, body) = match &types[types.plain(id)] {
            Type::Enum { name, enumerators, .. } => {
                ("enum", name, indent.map(|_| list_enumerators(enumerators)))
            }
            Type::Record { name, is_union, members, size } => {
                let body =
                    indent.filter(|_| size.is_some()).map(|indent| self.members(members, indent));
                (if *is_union { "union" } else { "struct" }, name, body)
            }
            _ => return "void".into(),
        };
        match (tag.as_str(), body) {
            ("", body) => format!("{keyword} {{{}}}", body.as_deref().unwrap_or("...")),
            (_, Some(body)) => format!("{keyword} {tag} {{{body}}}"),
            (_, None) => format!("{keyword} {tag}"),
        }
    }

    fn members(&mut self, members: &[Member], indent: usize) -> String {
        let mut body = String::from("\n");
        for member in members {
            let opened =
                member.name.is_empty().then_some(indent + 4).filter(|&it| it < 4 * DEEPEST_TYPE);
            let declared = self.spell(&Ty::Declared(member.ty), member.name.clone(), opened);
            let width = member.bits.map_or(String::new(), |bits| format!(" : {}", bits.width));
            _ = writeln!(body, "{:indent$}    {declared}{width};", "");
        }
        body + &" ".repeat(indent)
    }
}

fn list_enumerators(enumerators: &[(String, i64)]) -> String {
    let mut implied = 0;
    let spelt = enumerators.iter().map(|(name, value)| {
        let follows = std::mem::replace(&mut implied, value.wrapping_add(1)) == *value;
        if follows { name.clone() } else { format!("{name} = {value}") }
    });
    spelt.collect::<Vec<_>>().join(", ")
}

fn basic_name(encoding: Encoding, size: u32) -> String {
    let width = match size {
        1 => "char",
        2 => "int",
        4 => "long",
        _ => "long long",
    };
    match encoding {
        Encoding::Bool => "_Bool".into(),
        Encoding::Float => if size == 4 { "float" } else { "double" }.into(),
        Encoding::Signed if size == 1 => "signed char".into(),
        Encoding::Signed | Encoding::SignedChar => width.into(),
        Encoding::Unsigned | Encoding::UnsignedChar => format!("unsigned {width}"),
    }
}
