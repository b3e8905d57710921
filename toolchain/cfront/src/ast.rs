//! The syntax tree: the program as it was written, with no name looked up and no type worked out.

use crate::context::Loc;
use crate::names::Name;
use crate::token::{Token, TokenKind};
use crate::types::{Qualifiers, Type};

#[derive(Clone, Copy)]
pub struct Identifier<'a> {
    pub name: Name<'a>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
}

/// Each operator in order, with its token, the token that also assigns, and its precedence.
const OPERATORS: [(BinaryOp, TokenKind, Option<TokenKind>, u8); 18] = {
    use {BinaryOp as Op, TokenKind as T};
    [
        (Op::Multiply, T::Star, Some(T::StarEqual), 10),
        (Op::Divide, T::Slash, Some(T::SlashEqual), 10),
        (Op::Remainder, T::Percent, Some(T::PercentEqual), 10),
        (Op::Add, T::Plus, Some(T::PlusEqual), 9),
        (Op::Subtract, T::Minus, Some(T::MinusEqual), 9),
        (Op::ShiftLeft, T::ShiftLeft, Some(T::ShiftLeftEqual), 8),
        (Op::ShiftRight, T::ShiftRight, Some(T::ShiftRightEqual), 8),
        (Op::Less, T::Less, None, 7),
        (Op::Greater, T::Greater, None, 7),
        (Op::LessEqual, T::LessEqual, None, 7),
        (Op::GreaterEqual, T::GreaterEqual, None, 7),
        (Op::Equal, T::EqualEqual, None, 6),
        (Op::NotEqual, T::BangEqual, None, 6),
        (Op::And, T::Amp, Some(T::AmpEqual), 5),
        (Op::Xor, T::Caret, Some(T::CaretEqual), 4),
        (Op::Or, T::Pipe, Some(T::PipeEqual), 3),
        (Op::LogicalAnd, T::AmpAmp, None, 2),
        (Op::LogicalOr, T::PipePipe, None, 1),
    ]
};

impl BinaryOp {
    pub fn from_token(kind: TokenKind) -> Option<Self> {
        OPERATORS.iter().find(|row| row.1 == kind).map(|row| row.0)
    }

    pub fn from_assignment(kind: TokenKind) -> Option<Self> {
        OPERATORS.iter().find(|row| row.2 == Some(kind)).map(|row| row.0)
    }

    pub fn spelling(self) -> &'static str {
        OPERATORS[self as usize].1.spelling()
    }

    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        OPERATORS[self as usize].3
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual)
            || self.is_equality()
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr)
    }

    pub fn takes_floats(self) -> bool {
        matches!(self, Self::Multiply | Self::Divide | Self::Add | Self::Subtract)
            || self.is_comparison()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Complement,
    Not,
    Dereference,
    AddressOf,
    /// `++` or `--`, as `Add` or `Subtract`.
    Prefix(BinaryOp),
    Postfix(BinaryOp),
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    /// Stands for text that could not be parsed.
    Error,
    Name(Name<'a>),
    /// A number or a character constant.
    Constant(Token<'a>),
    String(&'a [Token<'a>]),
    Parenthesized(&'a Expr<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    /// With the place of the operator.
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>, Loc),
    Assign(Option<BinaryOp>, &'a Expr<'a>, &'a Expr<'a>, Loc),
    Conditional(&'a Expr<'a>, Option<&'a Expr<'a>>, &'a Expr<'a>),
    Comma(&'a Expr<'a>, &'a Expr<'a>),
    Cast(&'a TypeName<'a>, &'a Expr<'a>),
    Call(&'a Expr<'a>, &'a [&'a Expr<'a>]),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    Member {
        base: &'a Expr<'a>,
        name: Identifier<'a>,
        arrow: bool,
    },
    Sizeof(TypeOrExpr<'a>),
    Alignof(TypeOrExpr<'a>),
    CompoundLiteral {
        ty: &'a TypeName<'a>,
        initializer: &'a Initializer<'a>,
        is_static: bool,
    },
    /// The association without a type is `default`.
    Generic(TypeOrExpr<'a>, &'a [(Option<&'a TypeName<'a>>, &'a Expr<'a>)]),
    Statements(&'a [Stmt<'a>]),
    LabelAddress(Identifier<'a>),
    VaArg(&'a Expr<'a>, &'a TypeName<'a>),
    Offsetof(&'a TypeName<'a>, &'a [Designator<'a>]),
    TypesCompatible(&'a TypeName<'a>, &'a TypeName<'a>),
}

#[derive(Clone, Copy)]
pub enum TypeOrExpr<'a> {
    Type(&'a TypeName<'a>),
    Expr(&'a Expr<'a>),
}

/// `_Alignas` and `_Noreturn` are parsed as the attributes that mean the same.
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: Identifier<'a>,
    pub arguments: &'a [&'a Expr<'a>],
}

#[derive(Clone, Copy)]
pub struct Specifiers<'a> {
    /// `Typedef`, `Extern`, `Static` or `Register`.
    pub storage: Option<TokenKind>,
    pub is_auto: bool,
    pub is_constexpr: bool,
    pub is_inline: bool,
    pub qualifiers: Qualifiers,
    pub base: BaseType<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub enum BaseType<'a> {
    Missing,
    /// Given by keywords alone.
    Basic(Type<'a>),
    Complex(Type<'a>),
    Named(Identifier<'a>),
    Record(&'a Tagged<'a, Member<'a>>),
    /// With the type after the colon.
    Enum(&'a Tagged<'a, Enumerator<'a>>, Option<&'a TypeName<'a>>),
    Typeof {
        of: TypeOrExpr<'a>,
        unqualified: bool,
    },
}

/// A `struct`, `union` or `enum` specifier.
pub struct Tagged<'a, Item> {
    pub keyword: TokenKind,
    pub tag: Option<Identifier<'a>>,
    pub items: Option<&'a [Item]>,
    pub attributes: &'a [Attribute<'a>],
    /// Followed directly by `;`, which declares the tag afresh.
    pub stands_alone: bool,
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub enum Member<'a> {
    /// Each declarator with its bit-field width.
    Fields(Specifiers<'a>, &'a [(Declarator<'a>, Option<&'a Expr<'a>>)]),
    StaticAssert(&'a StaticAssert<'a>),
}

#[derive(Clone, Copy)]
pub struct Enumerator<'a> {
    pub name: Identifier<'a>,
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub struct Declarator<'a> {
    pub name: Option<Identifier<'a>>,
    /// In the order in which they apply to the base type.
    pub derivations: &'a [Derivation<'a>],
    pub attributes: &'a [Attribute<'a>],
    /// `asm("name")`
    pub label: Option<Name<'a>>,
    /// The name's place, or where it would be.
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub enum Derivation<'a> {
    Pointer(Qualifiers),
    /// The qualifiers are those of the pointer that a parameter becomes.
    Array(ArrayLength<'a>, Qualifiers),
    Function(Parameters<'a>),
}

#[derive(Clone, Copy)]
pub enum ArrayLength<'a> {
    Missing,
    Star,
    Given(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub enum Parameters<'a> {
    Prototype {
        list: &'a [TypeName<'a>],
        variadic: bool,
    },
    /// The old style, `()` included.
    Names(&'a [Identifier<'a>]),
}

/// A type name or a parameter.
#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Declarator<'a>,
}

#[derive(Clone, Copy)]
pub enum Initializer<'a> {
    Expr(&'a Expr<'a>),
    List(&'a [(&'a [Designator<'a>], Initializer<'a>)], Loc),
    /// Several items of a list that are all small `int`s, as `#embed` gives.
    Bytes(&'a [u8], Loc),
}

impl Initializer<'_> {
    pub fn loc(&self) -> Loc {
        match *self {
            Self::Expr(expr) => expr.loc,
            Self::List(_, loc) | Self::Bytes(_, loc) => loc,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Designator<'a> {
    Member(Identifier<'a>),
    /// `[first]` or `[first ... last]`
    Index(&'a Expr<'a>, Option<&'a Expr<'a>>),
}

pub struct StaticAssert<'a> {
    pub condition: &'a Expr<'a>,
    pub message: Option<Name<'a>>,
}

#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    Objects(&'a Specifiers<'a>, &'a [(Declarator<'a>, Option<Initializer<'a>>)]),
    Function(&'a Function<'a>),
    StaticAssert(&'a StaticAssert<'a>),
    /// `asm("…")` outside a function.
    Assembly(Name<'a>),
}

pub struct Function<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Declarator<'a>,
    /// The declarations between an old-style parameter list and the body.
    pub parameter_types: &'a [Declaration<'a>],
    pub body: &'a [Stmt<'a>],
    /// The closing brace.
    pub end: Loc,
}

#[derive(Clone, Copy)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub loc: Loc,
}

/// A label is a statement of its own, so a long run of them does not nest.
#[derive(Clone, Copy)]
pub enum StmtKind<'a> {
    Empty,
    Fallthrough,
    Declaration(Declaration<'a>),
    LocalLabels(&'a [Identifier<'a>]),
    Expr(&'a Expr<'a>),
    Block(&'a [Stmt<'a>]),
    /// The condition and body of the `if` and each `else if`, then the `else`.
    If(&'a [(&'a Expr<'a>, Stmt<'a>)], Option<&'a Stmt<'a>>),
    Loop(&'a Loop<'a>),
    Switch(&'a Expr<'a>, &'a Stmt<'a>),
    Case(&'a Expr<'a>, Option<&'a Expr<'a>>),
    Default,
    Label(Identifier<'a>, &'a [Attribute<'a>]),
    Goto(Identifier<'a>),
    ComputedGoto(&'a Expr<'a>),
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
    Asm(&'a Asm<'a>),
}

/// `for`, `while` or `do`.
pub struct Loop<'a> {
    pub start: Option<Stmt<'a>>,
    pub condition: Option<&'a Expr<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: Stmt<'a>,
    pub tests_first: bool,
}

pub struct Asm<'a> {
    pub template: Name<'a>,
    pub is_volatile: bool,
    /// Has no colon, so `%` means nothing in it.
    pub is_basic: bool,
    pub outputs: &'a [AsmOperand<'a>],
    pub inputs: &'a [AsmOperand<'a>],
    pub clobbers: &'a [Name<'a>],
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'a> {
    pub name: Option<Name<'a>>,
    pub constraint: Name<'a>,
    pub value: &'a Expr<'a>,
}
