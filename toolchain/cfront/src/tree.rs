//! The typed tree. Names are resolved, every conversion and load is written out, and constants are folded.

use crate::arithmetic::wrap;
use crate::ast::BinaryOp;
use crate::context::{Context, Loc};
use crate::names::Name;
use crate::types::{Bits, Field, Length, Signature, Type};
use sd8516_ir as ir;
use std::cell::{Cell, RefCell};

/// Everything that one file declares with static storage.
#[derive(Default)]
pub struct Unit<'a> {
    pub globals: Vec<&'a Global<'a>>,
    pub assembly: Vec<Name<'a>>,
    /// Every typedef, struct, union and enum, for a debugger to find by name.
    pub named_types: Vec<Type<'a>>,
}

/// A function, or an object with static storage. String literals are among them.
pub struct Global<'a> {
    pub id: u32,
    pub name: Name<'a>,
    pub origin: Origin<'a>,
    /// What its declarations so far add up to.
    pub state: RefCell<GlobalState<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    /// Declared at file scope or with `extern`.
    Linked,
    /// A `static` variable of this function, or a function nested in it.
    Function(Name<'a>),
    String,
    CompoundLiteral,
}

pub struct GlobalState<'a> {
    pub ty: Type<'a>,
    pub loc: Loc,
    pub is_static: bool,
    pub definition: Definition<'a>,
    pub attributes: Attributes<'a>,
    pub is_used: bool,
    /// Known only from a call.
    pub is_implicit: bool,
    /// Some declaration asks for an external definition, which `inline` alone does not.
    pub is_exported: bool,
}

impl GlobalState<'_> {
    /// Whether `inline` has old GNU C's meaning for it.
    pub fn has_gnu_inline(&self, cx: &Context) -> bool {
        cx.options.language.gnu89_inline
            || self.attributes.flags.contains(AttributeFlags::GNU_INLINE)
    }
}

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Elsewhere,
    /// Zero, unless an initialiser follows.
    Tentative,
    Data(&'a Data<'a>),
    Function(&'a Function<'a>),
    Alias(&'a Global<'a>),
}

#[derive(Clone, Copy)]
pub struct Data<'a> {
    /// Zeros follow, up to `size`.
    pub bytes: &'a [u8],
    /// More than the type's size, if a flexible array member has elements.
    pub size: u32,
    /// In order of offset.
    pub pointers: &'a [(u32, Address<'a>)],
}

/// An address that the linker can work out.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    /// `None` for an absolute address.
    pub base: Option<&'a Global<'a>>,
    pub offset: i64,
}

#[derive(Clone, Copy, Default)]
pub struct Attributes<'a> {
    pub flags: AttributeFlags,
    pub function: ir::Attributes,
    /// 0 if none was asked for.
    pub alignment: u32,
    pub section: Option<Name<'a>>,
    /// The name that the linker knows it by.
    pub label: Option<Name<'a>>,
    pub alias: Option<Name<'a>>,
    pub cleanup: Option<&'a crate::ast::Expr<'a>>,
    pub format: Option<Format>,
    /// The size in bits that `mode` gives an integer.
    pub mode: Option<u32>,
    pub vector_size: Option<u64>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct AttributeFlags: u8 {
        const PACKED = 1;
        const WEAK = 2;
        const USED = 4;
        const MAYBE_UNUSED = 8;
        const DEPRECATED = 16;
        const NO_DISCARD = 32;
        const GNU_INLINE = 64;
    }
}

/// `format(printf, string, first)`, counted from 1.
#[derive(Clone, Copy)]
pub struct Format {
    pub scans: bool,
    pub string: usize,
    pub first: usize,
}

pub struct Function<'a> {
    /// How the arguments arrive. In an old-style definition the parameters can have narrower types.
    pub signature: &'a Signature<'a>,
    pub parameters: &'a [&'a Local<'a>],
    /// With `-g`, the variables of its outermost block.
    pub locals: &'a [&'a Local<'a>],
    pub body: &'a [Stmt<'a>],
    /// The labels whose address is taken. Each one's address is its index plus one.
    pub computed_labels: &'a [&'a Label<'a>],
    /// Whether it uses `__builtin_va_arg_pack`, and so has to be compiled afresh for each call.
    pub forwards_arguments: bool,
    /// For a GNU nested function, the ids below this are variables of the functions round it. Else 0.
    pub first_own_id: u32,
    /// The closing brace.
    pub end: Loc,
}

/// A parameter, an automatic variable or a temporary.
pub struct Local<'a> {
    pub id: u32,
    pub name: Option<Name<'a>>,
    pub ty: Cell<Type<'a>>,
    pub alignment: u32,
    pub loc: Loc,
    pub storage: Storage<'a>,
    pub is_used: Cell<bool>,
    /// Something may have given it a value, on some path.
    pub may_be_set: Cell<bool>,
    /// The value of a `const` scalar with a constant initialiser.
    pub constant: Cell<Option<&'a Expr<'a>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage<'a> {
    Automatic,
    /// `register`, perhaps with the register that it takes as an operand of `asm`.
    Register(Option<Name<'a>>),
    Parameter {
        was_array: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type<'a>,
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Error,
    /// An integer or an absolute address, extended as its type would be.
    Integer(i64),
    Float(f64),

    // Places.
    Local(&'a Local<'a>),
    Global(&'a Global<'a>),
    Dereference(&'a Expr<'a>),
    /// Of a place, or of a struct value.
    Member(&'a Expr<'a>, &'a Field<'a>),
    CompoundLiteral(&'a Local<'a>, &'a [Entry<'a>]),

    // Values.
    Load(&'a Expr<'a>),
    AddressOf(&'a Expr<'a>),
    Convert(&'a Expr<'a>),
    Negate(&'a Expr<'a>),
    /// Both operands have one type, but for a shift or a logical operator.
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    /// A pointer plus a `ptrdiff_t` of bytes.
    Offset(&'a Expr<'a>, &'a Expr<'a>),
    Conditional(&'a Expr<'a>, &'a Expr<'a>, &'a Expr<'a>),
    Comma(&'a Expr<'a>, &'a Expr<'a>),
    Assign(&'a Expr<'a>, &'a Expr<'a>),
    Update(&'a Update<'a>),
    Call(&'a Expr<'a>, &'a [&'a Expr<'a>]),
    Builtin(Builtin, &'a [&'a Expr<'a>]),
    /// Statements, and then the value.
    Statements(&'a [Stmt<'a>], Option<&'a Expr<'a>>),
}

/// A compound assignment, increment or decrement.
pub struct Update<'a> {
    pub target: &'a Expr<'a>,
    pub op: BinaryOp,
    /// For a pointer, a count of bytes to add.
    pub operand: &'a Expr<'a>,
    /// The type that the operation is done in.
    pub via: Type<'a>,
    pub yields_old_value: bool,
}

#[derive(Clone, Copy)]
pub enum Builtin {
    Intrinsic(ir::Intrinsic),
    Unary(ir::UnaryOp),
    /// The same bits, as a float or an integer.
    Reinterpret,
    /// Its argument, which is expected to be true, or false.
    Expect(bool),
    /// A division that leaves no remainder.
    ExactDivide,
    /// Operands of any two integer types, and a pointer to the result.
    Overflow(BinaryOp),
    /// Takes the place of the `va_list`, and the size of the argument.
    VaArg,
    /// Stands for the unnamed arguments of the running function.
    ArgumentPack,
    Unreachable,
}

/// A part of an object's initial value. Later entries go over earlier ones, and all else is zero.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub offset: u32,
    pub size: u32,
    pub bits: Option<Bits>,
    /// `None` for zeros. Of an array, the first `size` bytes are taken.
    pub value: Option<&'a Expr<'a>>,
}

pub struct Label<'a> {
    pub id: u32,
    /// The innermost cleanup that is in force at the label.
    pub cleanup: Cell<Option<&'a Cleanup<'a>>>,
    pub defined_at: Cell<Option<Loc>>,
    /// What `&&label` gives, or 0 if that is never asked.
    pub address: Cell<u32>,
    /// Some reachable jump leads here.
    pub is_reached: Cell<bool>,
    pub is_used: Cell<bool>,
}

/// What must be done on leaving a declaration's scope. No jump may enter that scope.
pub struct Cleanup<'a> {
    pub outer: Option<&'a Cleanup<'a>>,
    pub action: Option<&'a Expr<'a>>,
    pub loc: Loc,
}

impl<'a> Cleanup<'a> {
    /// The cleanups that a jump leaves, innermost first.
    pub fn between(from: Option<&'a Self>, to: Option<&'a Self>) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(from, |cleanup| cleanup.outer)
            .take_while(move |&cleanup| to.is_none_or(|to| !std::ptr::eq(cleanup, to)))
    }
}

#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    Expr(&'a Expr<'a>),
    Initialize(&'a Local<'a>, &'a [Entry<'a>]),
    /// Takes this many bytes of stack for an object of variable size.
    Allocate(&'a Local<'a>, &'a Expr<'a>),
    /// Conditions with their bodies, then the `else`.
    If(&'a [(&'a Expr<'a>, &'a [Stmt<'a>])], &'a [Stmt<'a>]),
    Loop(&'a Loop<'a>),
    /// With `-g`, a block that has variables.
    Scope(&'a [&'a Local<'a>], &'a [Stmt<'a>]),
    /// Jumps to a case, else to the default. The body follows as statements of its own.
    Switch(&'a Expr<'a>, &'a [Case<'a>], &'a Label<'a>),
    Label(&'a Label<'a>),
    /// Also `break` and `continue`.
    Goto(&'a Label<'a>, Option<&'a Cleanup<'a>>, Loc),
    ComputedGoto(&'a Expr<'a>),
    Return(Option<&'a Expr<'a>>, Option<&'a Cleanup<'a>>, Loc),
    Asm(&'a Asm<'a>),
}

pub struct Loop<'a> {
    pub condition: Option<&'a Expr<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: &'a [Stmt<'a>],
    pub tests_first: bool,
    pub next: &'a Label<'a>,
    pub exit: &'a Label<'a>,
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub first: i128,
    pub last: i128,
    pub label: &'a Label<'a>,
}

pub struct Asm<'a> {
    /// With operands by number.
    pub template: &'a str,
    pub is_volatile: bool,
    pub operands: &'a [AsmOperand<'a>],
    pub clobbers: &'a [Name<'a>],
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'a> {
    pub constraint: &'a str,
    pub role: AsmRole,
    /// A place, unless it is an `Input`.
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AsmRole {
    Input,
    Output,
    InputAndOutput,
    Memory,
}

impl<'a> Expr<'a> {
    /// What `sizeof` gives. As in GNU C, that is 1 for `void` and functions.
    pub fn size_of(ty: Type<'a>, cx: &Context<'a>, loc: Loc) -> &'a Self {
        let size = |kind| cx.alloc(Self { kind, ty: Type::SIZE, loc });
        match (ty.element().filter(|_| ty.has_variable_size()), ty.length()) {
            (Some(element), Some(length)) => {
                let count = match length {
                    Length::Variable(count) => count,
                    Length::Fixed(count) => size(ExprKind::Integer(count as i64)),
                    Length::Unknown => size(ExprKind::Integer(0)),
                };
                size(ExprKind::Binary(BinaryOp::Multiply, count, Self::size_of(element, cx, loc)))
            }
            _ => ty
                .layout()
                .and_then(|layout| layout.variable_size)
                .unwrap_or_else(|| size(ExprKind::Integer(ty.size().unwrap_or(1) as i64))),
        }
    }

    /// The value of an integer constant or an absolute address.
    pub fn integer(&self) -> Option<i128> {
        if let ExprKind::Integer(bits) = self.kind {
            Some(wrap(bits.into(), 64, self.ty.is_signed()))
        } else {
            None
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.kind, ExprKind::Integer(_) | ExprKind::Float(_))
    }

    /// Whether a constant is true.
    pub fn truth(&self) -> Option<bool> {
        match self.kind {
            ExprKind::Integer(bits) => Some(bits != 0),
            ExprKind::Float(value) => Some(value != 0.0),
            _ => None,
        }
    }

    pub fn is_place(&self) -> bool {
        matches!(self.kind, ExprKind::Member(..)) || self.is_lvalue()
    }

    pub fn is_lvalue(&self) -> bool {
        match self.kind {
            ExprKind::Member(base, _) => base.is_lvalue(),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Dereference(_)
            | ExprKind::CompoundLiteral(..) => true,
            _ => false,
        }
    }

    /// Where the bit-field lies that this names, or whose value it is.
    pub fn bit_field(&self) -> Option<Bits> {
        match self.kind {
            ExprKind::Member(_, field) => field.bits,
            ExprKind::Load(inner) | ExprKind::Assign(inner, _) | ExprKind::Comma(_, inner) => {
                inner.bit_field()
            }
            ExprKind::Update(update) => update.target.bit_field(),
            _ => None,
        }
    }

    /// The function or object that this is the address of.
    pub fn addressed_global(&self) -> Option<&'a Global<'a>> {
        match self.kind {
            ExprKind::AddressOf(&Expr { kind: ExprKind::Global(global), .. }) => Some(global),
            _ => None,
        }
    }

    pub fn without_conversions(&self) -> &Self {
        if let ExprKind::Convert(inner) = self.kind { inner.without_conversions() } else { self }
    }
}

impl<'a> Global<'a> {
    pub fn ty(&self) -> Type<'a> {
        self.state.borrow().ty
    }

    pub fn definition(&self) -> Definition<'a> {
        self.state.borrow().definition
    }

    pub fn attributes(&self) -> Attributes<'a> {
        self.state.borrow().attributes
    }

    /// Whether the program declared it, as it does not a literal.
    pub fn is_named(&self) -> bool {
        matches!(self.origin, Origin::Linked | Origin::Function(_))
    }

    pub fn is_nested_function(&self) -> bool {
        matches!(self.origin, Origin::Function(_)) && self.ty().is_function()
    }

    pub fn has(&self, flag: AttributeFlags) -> bool {
        self.state.borrow().attributes.flags.contains(flag)
    }
}
