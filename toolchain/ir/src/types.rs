//! Scalar types and function signatures.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// No value: the type of a store, or of a call without a result.
    #[default]
    Void,
    /// A condition. It is never loaded or stored.
    I1,
    I8,
    I16,
    I32,
    I64,
    Ptr,
    F32,
    F64,
}

impl Type {
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Type::Void => 0,
            Type::I1 => 1,
            Type::I8 => 8,
            Type::I16 => 16,
            Type::I32 | Type::Ptr | Type::F32 => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    #[inline]
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The integer type of exactly that many bits.
    pub fn int(bits: u32) -> Option<Type> {
        [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64]
            .into_iter()
            .find(|ty| ty.bits() == bits)
    }

    /// The integer type of the same width.
    pub fn as_int(self) -> Type {
        match self {
            Type::Ptr | Type::F32 => Type::I32,
            Type::F64 => Type::I64,
            other => other,
        }
    }

    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self, Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// All of the type's bits set.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX.unbounded_shr(64 - self.bits())
    }

    #[inline]
    pub const fn sign_bit(self) -> u64 {
        self.mask() ^ (self.mask() >> 1)
    }

    /// Reads the type's bits as a two's-complement number.
    #[inline]
    pub const fn signed(self, bits: u64) -> i64 {
        ((bits & self.mask()) ^ self.sign_bit()).wrapping_sub(self.sign_bit()) as i64
    }
}

/// How a value narrower than a register is widened when it is passed or returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extension {
    #[default]
    None,
    Sign,
    Zero,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Passing {
    #[default]
    Direct,
    /// The argument points to an object, which the call copies to the stack. The parameter points
    /// to the copy.
    ByVal { size: u32, align: u32 },
    /// The hidden first pointer, to where a struct result goes. The function's result is `Void`.
    StructReturn { size: u32 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Param {
    pub ty: Type,
    pub extension: Extension,
    pub passing: Passing,
    /// C's `restrict`. Only a definition's parameters need say it.
    pub no_alias: bool,
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Param { ty, ..Param::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// In a call's signature, one for every argument, the unnamed ones too.
    pub params: Vec<Param>,
    pub result: Type,
    pub result_extension: Extension,
    /// For a variadic function, how many of `params` are named.
    pub variadic: Option<u32>,
}

impl Signature {
    pub fn new(params: &[Type], result: Type) -> Self {
        Signature {
            params: params.iter().map(|&ty| ty.into()).collect(),
            result,
            ..Signature::default()
        }
    }

    pub fn named_params(&self) -> &[Param] {
        &self.params[..self
            .variadic
            .map_or(self.params.len(), |named| self.params.len().min(named as usize))]
    }

    /// Whether some argument is a struct that the call copies.
    pub fn copies_structs(&self) -> bool {
        self.params.iter().any(|param| matches!(param.passing, Passing::ByVal { .. }))
    }

    pub fn returns_struct(&self) -> bool {
        self.params.iter().any(|param| matches!(param.passing, Passing::StructReturn { .. }))
    }

    /// Whether a call with this signature passes and receives just what `defined` expects.
    pub fn suits(&self, defined: &Signature) -> bool {
        let shape = |param: &Param| (param.ty, param.passing);
        self.result == defined.result
            && self.variadic == defined.variadic
            && self.named_params().iter().map(shape).eq(defined.named_params().iter().map(shape))
    }
}

/// As LLVM writes it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Ptr => f.write_str("ptr"),
            Type::F32 => f.write_str("float"),
            Type::F64 => f.write_str("double"),
            integer => write!(f, "i{}", integer.bits()),
        }
    }
}

/// As LLVM writes a function's type.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut params: Vec<String> =
            self.named_params().iter().map(|param| param.ty.to_string()).collect();
        params.extend(self.variadic.map(|_| "...".into()));
        write!(f, "{} ({})", self.result, params.join(", "))
    }
}
