//! The binary form of a module, which object files carry for whole-program optimisation.
//!
//! A magic number, a version and a checksum come first. The rest is each field in the order in which
//! it is declared, with every number as LEB128.

use std::sync::Arc;

use sd8516_debuginfo::{
    Bits, Count, Encoding, Member, Qualifier, Routine, SourceLine, Type as SourceType, TypeId,
    Types,
};
use smallvec::SmallVec;

use crate::debug::{Binding, FunctionDebug, Global, Local, ModuleDebug, Point, Scope, Source};
use crate::*;

const MAGIC: &[u8; 4] = b"SDIR";
/// Goes up whenever a type of the IR changes.
const VERSION: u8 = 1;

pub fn write(module: &Module) -> Vec<u8> {
    let mut body = Vec::new();
    module.write(&mut body);
    seal(&body)
}

/// Puts the heading before a module's fields.
pub fn seal(body: &[u8]) -> Vec<u8> {
    [MAGIC, &[VERSION][..], &checksum(body), body].concat()
}

/// The checksum finds damage. Only [`crate::verify`] finds a module that was malformed when it was written.
pub fn read(bytes: &[u8]) -> Result<Module, String> {
    let Some([version, rest @ ..]) = bytes.strip_prefix(MAGIC) else {
        return Err("this is not sd8516 IR".into());
    };
    if *version != VERSION {
        return Err(format!(
            "the IR has version {version}, but this compiler reads version {VERSION}; rebuild it"
        ));
    }
    let body = rest
        .split_first_chunk()
        .filter(|(sum, body)| **sum == checksum(body))
        .map(|(_, body)| body);
    let mut module =
        body.and_then(|mut body| Module::read(&mut body)).ok_or("the IR is damaged")?;
    module.symbols.iter_mut().filter_map(Symbol::function_mut).for_each(Function::index_leaves);
    Ok(module)
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

trait Stored: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(input: &mut &[u8]) -> Option<Self>;
}

impl Stored for u64 {
    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline]
    fn read(input: &mut &[u8]) -> Option<Self> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = *input.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}

/// Stores a type as another, through a pair of conversions.
macro_rules! converted {
    ($($ty:ty as $stored:ty: $to:expr, $from:expr;)*) => {$(
        impl Stored for $ty {
            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                let to: fn(&$ty) -> $stored = $to;
                to(self).write(out);
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Option<Self> {
                let from: fn($stored) -> Option<$ty> = $from;
                from(Stored::read(input)?)
            }
        }
    )*};
}

converted! {
    u8 as u64: |&n| n.into(), |n| n.try_into().ok();
    u16 as u64: |&n| n.into(), |n| n.try_into().ok();
    u32 as u64: |&n| n.into(), |n| n.try_into().ok();
    usize as u64: |&n| n as u64, |n| n.try_into().ok();
    i32 as u32: |&n| n as u32, |n| Some(n as i32);
    i64 as u64: |&n| n as u64, |n| Some(n as i64);
    TypeId as u32: |id| id.0, |n| Some(TypeId(n));
    Types as Vec<SourceType>: |types| types.0.clone(), |types| Some(Types(types));
    bool as u64: |&n| n.into(), |n| Some(n != 0);
    String as Vec<u8>: |text| text.as_bytes().to_vec(), |bytes| String::from_utf8(bytes).ok();
    Arc<str> as String: |text| text.to_string(), |text| Some(text.into());
    SmallVec<[Value; 3]> as Vec<Value>: |values| values.to_vec(), |values| Some(SmallVec::from_slice(&values));
    Value as u32: |id| id.0, |n| Some(Value(n));
    Block as u32: |id| id.0, |n| Some(Block(n));
    SlotId as u32: |id| id.0, |n| Some(SlotId(n));
    SymbolId as u32: |id| id.0, |n| Some(SymbolId(n));
    Flags as u8: Flags::bits, Flags::from_bits;
    Attributes as u16: Attributes::bits, Attributes::from_bits;
    BinaryOp as usize: |&op| op as usize, |n| BinaryOp::ALL.get(n).copied();
    UnaryOp as usize: |&op| op as usize, |n| UnaryOp::ALL.get(n).copied();
    CastOp as usize: |&op| op as usize, |n| CastOp::ALL.get(n).copied();
    Predicate as usize: |&op| op as usize, |n| Predicate::ALL.get(n).copied();
    FloatPredicate as usize: |&op| op as usize, |n| FloatPredicate::ALL.get(n).copied();
    Intrinsic as usize: |&op| op as usize, |n| Intrinsic::ALL.get(n).copied();
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.len().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let len = usize::read(input).filter(|&len| len <= input.len())?;
        let mut items = Vec::with_capacity(len);
        for _ in 0..len {
            items.push(T::read(input)?);
        }
        Some(items)
    }
}

impl<K, T: Stored> Stored for Table<K, T> {
    fn write(&self, out: &mut Vec<u8>) {
        Vec::write(self, out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some(Vec::read(input)?.into_iter().collect())
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::read(input)? { Some(T::read(input)?) } else { None })
    }
}

impl<T: Stored> Stored for Box<T> {
    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        T::read(input).map(Box::new)
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

macro_rules! structs {
    ($($ty:ident { $($field:ident)* $(; $derived:ident)? })*) => {$(
        impl Stored for $ty {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                Some($ty { $($field: Stored::read(input)?,)* $($derived: Default::default())? })
            }
        }
    )*};
}

structs! {
    Module { name symbols files assembly debug }
    Symbol { name linkage definition align section used unnamed_address loc global }
    Variable { size constant data }
    Data { bytes relocations }
    Relocation { offset symbol addend }
    Function { signature attributes constructor destructor values blocks slots debug; leaves }
    Signature { params result result_extension variadic }
    Param { ty extension passing no_alias }
    Node { inst ty flags loc }
    BlockData { insts terminator loc }
    Slot { size align }
    Loc { line column file point }
    Call { callee args signature }
    InlineAsm { template operands clobbers }
    AsmOperand { constraint role }
    Switch { value default cases }
    ModuleDebug { directory types globals }
    Global { name ty declared is_external function constant }
    FunctionDebug { routine scopes points locals }
    Routine { name declared result }
    SourceLine { file line }
    Scope { parent call }
    Point { scope bindings }
    Binding { local offset size source }
    Local { name ty scope declared is_parameter is_indirect home }
    Member { name ty offset bits }
    Bits { start width }
}

macro_rules! enums {
    ($($ty:ident { $($tag:literal $variant:ident $(($($item:ident)*))? $({$($field:ident)*})?,)* })*) => {$(
        impl Stored for $ty {
            fn write(&self, out: &mut Vec<u8>) {
                match self {$(
                    $ty::$variant $(($($item),*))? $({$($field),*})? => {
                        out.push($tag);
                        $($($item.write(out);)*)?
                        $($($field.write(out);)*)?
                    }
                )*}
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                match input.split_off_first()? {
                    $($tag => {
                        $($(let $item = Stored::read(input)?;)*)?
                        Some($ty::$variant $(($($item),*))? $({$($field: Stored::read(input)?),*})?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

enums! {
    Type { 0 Void, 1 I1, 2 I8, 3 I16, 4 I32, 5 I64, 6 Ptr, 7 F32, 8 F64, }
    Extension { 0 None, 1 Sign, 2 Zero, }
    Passing { 0 Direct, 1 ByVal { size align }, 2 StructReturn { size }, }
    Linkage { 0 Private, 1 External, 2 Weak, 3 Common, 4 LinkOnce, 5 AvailableExternally, }
    Definition { 0 Function(function), 1 Variable(variable), 2 Alias(target), }
    AsmRole { 0 Output(ty), 1 Input(value), 2 Memory(address), }
    Terminator { 0 Unreachable, 1 Return(value), 2 Jump(target), 3 Branch(condition a b), 4 Switch(switch), }
    Source { 0 Value(value), 1 Constant(bits), 2 Stored(address), }
    Encoding { 0 Bool, 1 Signed, 2 Unsigned, 3 SignedChar, 4 UnsignedChar, 5 Float, }
    Qualifier { 0 Const, 1 Volatile, 2 Restrict, }
    Count { 0 Unknown, 1 Fixed(count), 2 Variable(name), }
    SourceType {
        0 Void, 1 Base { name encoding size }, 2 Pointer(target), 3 Array { element count },
        4 Record { name is_union size members }, 5 Enum { name underlying enumerators }, 6 Typedef { name target },
        7 Qualified(qualifier target), 8 Function { result parameters variadic },
    }
    Inst {
        0 Const(bits), 1 Undef, 2 Symbol(symbol offset), 3 Slot(slot), 4 Param(index),
        5 Binary(op a b), 6 Unary(op a), 7 Cast(op a), 8 Compare(predicate a b), 9 FloatCompare(predicate a b),
        10 Select(condition a b), 11 PtrAdd(base offset), 12 Load(address), 13 Store { value address },
        14 Phi(incoming), 15 Call(call), 16 Intrinsic(intrinsic args), 17 Asm(asm), 18 AsmOutput(asm index),
    }
}
