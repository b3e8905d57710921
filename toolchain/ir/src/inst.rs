//! Instructions and terminators.

use smallvec::SmallVec;

use crate::{Block, Signature, SlotId, SymbolId, Type, Value};

/// Declares an enum of operations with their names in LLVM's text.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$item_doc:meta])* $item:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$item_doc])* $item,)* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$item,)*];

            pub fn name(self) -> &'static str {
                match self { $($name::$item => $text,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some($name::$item),)* _ => None }
            }
        }
    };
}

named! {
    /// Both operands and the result have one type, shift counts included. On `I1` there are only
    /// `And`, `Or` and `Xor`.
    BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        And = "and",
        Or = "or",
        Xor = "xor",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        /// The count is taken modulo the width.
        RotL = "fshl",
        RotR = "fshr",
        /// The upper half of the double-width product. Up to `I32`.
        UMulHigh = "umulh",
        SMulHigh = "smulh",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | UMulHigh | SMulHigh)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv)
    }
}

named! {
    /// The operand and the result have one type. Counting the zeros of 0 gives the width.
    UnaryOp {
        FNeg = "fneg",
        FAbs = "fabs",
        Ctlz = "ctlz",
        Cttz = "cttz",
        Ctpop = "ctpop",
        Bswap = "bswap",
    }
}

named! {
    CastOp {
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FpTrunc = "fptrunc",
        FpExt = "fpext",
        FpToUi = "fptoui",
        FpToSi = "fptosi",
        UiToFp = "uitofp",
        SiToFp = "sitofp",
        /// To `I32` only.
        PtrToInt = "ptrtoint",
        /// From `I32` only.
        IntToPtr = "inttoptr",
        /// Between a float and the integer of its width.
        Bitcast = "bitcast",
    }
}

named! {
    /// A comparison of integers or pointers.
    Predicate {
        Eq = "eq",
        Ne = "ne",
        Ult = "ult",
        Ule = "ule",
        Ugt = "ugt",
        Uge = "uge",
        Slt = "slt",
        Sle = "sle",
        Sgt = "sgt",
        Sge = "sge",
    }
}

impl Predicate {
    /// True where `self` is false.
    pub fn inverse(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    pub fn unsigned(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self >= Predicate::Slt
    }

    pub fn is_equality(self) -> bool {
        self <= Predicate::Ne
    }
}

named! {
    /// A comparison of floats. Each discriminant is the set of outcomes that make it true:
    /// 1 equal, 2 greater, 4 less, 8 unordered. C's `!=` is `Une`; its others are ordered.
    FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }
}

impl FloatPredicate {
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }
}

named! {
    /// Operations that touch memory or the frame. Arguments and results are in [`Self::signature`].
    Intrinsic {
        /// Destination, source, length. The two are the same or do not overlap.
        MemCopy = "memcpy",
        MemMove = "memmove",
        /// Destination, byte, length.
        MemSet = "memset",
        /// Stores the address of the first unnamed argument through its argument.
        VaStart = "va_start",
        /// Takes that many bytes of stack, until the function returns or `StackRestore`.
        Alloca = "alloca",
        StackSave = "stacksave",
        StackRestore = "stackrestore",
        /// Of the running function.
        FrameAddress = "frameaddress",
        ReturnAddress = "returnaddress",
        Trap = "trap",
        /// The slot holds nothing before this. A slot without markers lives throughout.
        LifetimeStart = "lifetime.start",
        LifetimeEnd = "lifetime.end",
        /// Marks its block as one that seldom runs.
        Unlikely = "donothing",
    }
}

impl Intrinsic {
    pub fn signature(self) -> (&'static [Type], Type) {
        use Type::*;
        match self {
            Self::MemCopy | Self::MemMove => (&[Ptr, Ptr, I32], Void),
            Self::MemSet => (&[Ptr, I8, I32], Void),
            Self::VaStart | Self::StackRestore | Self::LifetimeStart | Self::LifetimeEnd => {
                (&[Ptr], Void)
            }
            Self::Alloca => (&[I32], Ptr),
            Self::StackSave | Self::FrameAddress | Self::ReturnAddress => (&[], Ptr),
            Self::Trap | Self::Unlikely => (&[], Void),
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// `Add`, `Sub`, `Mul`, `Shl`: no signed overflow.
        const NSW = 1;
        /// The same, unsigned.
        const NUW = 2;
        /// Divisions and right shifts: nothing is discarded.
        const EXACT = 4;
        /// `PtrAdd`: stays within one object.
        const INBOUNDS = 8;
        /// Loads, stores, block intrinsics and inline assembly.
        const VOLATILE = 16;
        /// `Call`: the callee touches nothing in the caller's frame.
        const TAIL = 32;
        /// `ZExt`: the operand is not negative, so `SExt` would do as well.
        const NON_NEGATIVE = 64;
        /// `PtrAdd`: moves by no more than its object's size. This is what is left of `INBOUNDS`
        /// once constant offsets have been moved about.
        const SHORT_STEP = 128;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Value,
    pub args: Vec<Value>,
    pub signature: Signature,
}

/// GNU inline assembly. The instruction is `Void`; its results are the [`Inst::AsmOutput`]s that
/// directly follow it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// `%N` or `%xN` (with a modifier letter) is `operands[N]`, `%=` a unique number, `%%` a `%`.
    pub template: String,
    pub operands: Vec<AsmOperand>,
    /// Register names, `cc` and `memory`.
    pub clobbers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    /// As in the source, without `=` and `+`: `r`, `&r`, `i`, `m`, or the number of the output that
    /// an input shares a register with. A `+r` operand is an output and such an input.
    pub constraint: String,
    pub role: AsmRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmRole {
    Output(Type),
    Input(Value),
    /// The address of an object that may be read and written.
    Memory(Value),
}

/// What defines a value. The first five are *leaves*: they belong to no block, and can be used
/// anywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    /// An integer, an absolute address or a float's bits, zero-extended.
    Const(u64),
    Undef,
    /// A symbol's address plus an offset.
    Symbol(SymbolId, i32),
    /// A stack slot's address.
    Slot(SlotId),
    Param(u32),

    Binary(BinaryOp, Value, Value),
    Unary(UnaryOp, Value),
    Cast(CastOp, Value),
    Compare(Predicate, Value, Value),
    FloatCompare(FloatPredicate, Value, Value),
    /// Condition, value if true, value if false.
    Select(Value, Value, Value),
    /// A pointer plus an `I32` count of bytes.
    PtrAdd(Value, Value),
    /// From any address, aligned or not.
    Load(Value),
    Store {
        value: Value,
        address: Value,
    },
    /// One entry for each distinct predecessor. Phis come first in their block.
    Phi(Vec<(Block, Value)>),
    Call(Box<Call>),
    Intrinsic(Intrinsic, SmallVec<[Value; 3]>),
    Asm(Box<InlineAsm>),
    /// The output that is `operands[N]` of the given `Asm`.
    AsmOutput(Value, u32),
}

/// The body of both operand visitors, so that the list of operands is written once.
macro_rules! visit_operands {
    ($inst:expr, $visit:ident, $($borrow:tt)+) => {
        match $inst {
            Inst::Const(_) | Inst::Undef | Inst::Symbol(..) | Inst::Slot(_) | Inst::Param(_) => {}
            Inst::Unary(_, a) | Inst::Cast(_, a) | Inst::Load(a) | Inst::AsmOutput(a, _) => $visit(a),
            Inst::Binary(_, a, b)
            | Inst::Compare(_, a, b)
            | Inst::FloatCompare(_, a, b)
            | Inst::PtrAdd(a, b)
            | Inst::Store { value: a, address: b } => {
                $visit(a);
                $visit(b);
            }
            Inst::Select(a, b, c) => {
                $visit(a);
                $visit(b);
                $visit(c);
            }
            Inst::Phi(incoming) => {
                for (_, value) in incoming {
                    $visit(value);
                }
            }
            Inst::Call(call) => {
                $visit($($borrow)+ call.callee);
                for arg in $($borrow)+ call.args {
                    $visit(arg);
                }
            }
            Inst::Intrinsic(_, args) => {
                for arg in args {
                    $visit(arg);
                }
            }
            Inst::Asm(asm) => {
                for operand in $($borrow)+ asm.operands {
                    if let AsmRole::Input(value) | AsmRole::Memory(value) = $($borrow)+ operand.role {
                        $visit(value);
                    }
                }
            }
        }
    };
}

impl Inst {
    #[inline]
    pub fn is_leaf(&self) -> bool {
        matches!(
            self,
            Inst::Const(_) | Inst::Undef | Inst::Symbol(..) | Inst::Slot(_) | Inst::Param(_)
        )
    }

    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self, Inst::Phi(_))
    }

    /// Whether the result depends on the operands alone. A division can still fault.
    #[inline]
    pub fn is_pure(&self) -> bool {
        use Inst::*;
        matches!(
            self,
            Binary(..)
                | Unary(..)
                | Cast(..)
                | Compare(..)
                | FloatCompare(..)
                | Select(..)
                | PtrAdd(..)
        )
    }

    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |value: &Value| visit(*value);
        visit_operands!(self, visit, &)
    }

    #[inline]
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |value: &mut Value| *value = map(*value);
        visit_operands!(self, visit, &mut)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub value: Value,
    pub default: Block,
    /// Distinct values, zero-extended, in any order.
    pub cases: Vec<(u64, Block)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Terminator {
    #[default]
    Unreachable,
    Return(Option<Value>),
    Jump(Block),
    /// Condition, target if true, target if false.
    Branch(Value, Block, Block),
    Switch(Box<Switch>),
}

impl Terminator {
    #[inline]
    pub fn operand(&self) -> Option<Value> {
        match self {
            Terminator::Unreachable | Terminator::Jump(_) => None,
            Terminator::Return(value) => *value,
            Terminator::Branch(condition, ..) => Some(*condition),
            Terminator::Switch(switch) => Some(switch.value),
        }
    }

    #[inline]
    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            Terminator::Unreachable | Terminator::Jump(_) => None,
            Terminator::Return(value) => value.as_mut(),
            Terminator::Branch(condition, ..) => Some(condition),
            Terminator::Switch(switch) => Some(&mut switch.value),
        }
    }

    /// The target of each edge; one block can come several times.
    #[inline]
    pub fn successors(&self) -> impl Iterator<Item = Block> + '_ {
        let (first, second, cases) = match self {
            Terminator::Unreachable | Terminator::Return(_) => (None, None, &[][..]),
            Terminator::Jump(target) => (Some(*target), None, &[][..]),
            Terminator::Branch(_, then, otherwise) => (Some(*then), Some(*otherwise), &[][..]),
            Terminator::Switch(switch) => (Some(switch.default), None, &switch.cases[..]),
        };
        first.into_iter().chain(second).chain(cases.iter().map(|case| case.1))
    }

    pub fn map_successors(&mut self, mut map: impl FnMut(Block) -> Block) {
        match self {
            Terminator::Unreachable | Terminator::Return(_) => {}
            Terminator::Jump(target) => *target = map(*target),
            Terminator::Branch(_, then, otherwise) => {
                (*then, *otherwise) = (map(*then), map(*otherwise))
            }
            Terminator::Switch(switch) => {
                switch.default = map(switch.default);
                switch.cases.iter_mut().for_each(|case| case.1 = map(case.1));
            }
        }
    }
}
