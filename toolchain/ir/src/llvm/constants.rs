//! Reads constants: scalars, address expressions, and aggregates as bytes and relocations.

use super::Result;
use super::lexer::{Kind, Token};
use super::reader::Reader;
use super::types::{Shape, Ty};
use crate::{Data, Relocation, SymbolId, Type, fold};

/// `bits`, plus a symbol's address if there is one.
#[derive(Clone, Copy, Default)]
pub(super) struct Scalar {
    pub symbol: Option<SymbolId>,
    pub bits: u64,
}

pub(super) fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64u32.saturating_sub(count)).unwrap_or(0)
}

pub(super) fn sign_extend(bits: u64, width: u32) -> u64 {
    let unused = 64 - width.clamp(1, 64);
    (((bits << unused) as i64) >> unused) as u64
}

impl Reader<'_> {
    pub fn scalar_constant(&mut self, ty: &Ty) -> Result<Scalar> {
        let mut scalar = self.nested(|reader| reader.scalar_body(ty))?;
        scalar.bits &= low_bits(ty.bits());
        Ok(scalar)
    }

    fn typed_scalar(&mut self) -> Result<(Ty, Scalar)> {
        let ty = self.ty()?;
        Ok((ty.clone(), self.scalar_constant(&ty)?))
    }

    fn scalar_body(&mut self, ty: &Ty) -> Result<Scalar> {
        let token = self.tokens.take();
        let plain = |bits| Ok(Scalar { symbol: None, bits });
        match token.text {
            _ if token.kind == Kind::Global => {
                Ok(Scalar { symbol: Some(self.symbol(token)), bits: 0 })
            }
            "zeroinitializer" | "undef" | "poison" | "null" | "false" => plain(0),
            "true" => plain(1),
            "getelementptr" => self.constant_element(),
            "ptrtoint" | "inttoptr" | "bitcast" | "trunc" => {
                self.tokens.expect("(")?;
                let (_, scalar) = self.typed_scalar()?;
                self.tokens.expect("to")?;
                self.ty()?;
                self.tokens.expect(")")?;
                Ok(scalar)
            }
            "add" | "sub" => {
                while self.tokens.eat("nsw") || self.tokens.eat("nuw") {}
                self.tokens.expect("(")?;
                let (_, a) = self.typed_scalar()?;
                self.tokens.expect(",")?;
                let (_, b) = self.typed_scalar()?;
                self.tokens.expect(")")?;
                match (token.text, a.symbol, b.symbol) {
                    ("add", symbol, None) | ("add", None, symbol) => {
                        Ok(Scalar { symbol, bits: a.bits.wrapping_add(b.bits) })
                    }
                    ("sub", symbol, None) => {
                        Ok(Scalar { symbol, bits: a.bits.wrapping_sub(b.bits) })
                    }
                    ("sub", first, second) if first == second => plain(a.bits.wrapping_sub(b.bits)),
                    _ => Err(token.unsupported("a constant made of two addresses")),
                }
            }
            word if word.starts_with(|c: char| c.is_ascii_alphabetic())
                && self.tokens.peek().is("(") =>
            {
                Err(token.unsupported(format_args!("the constant expression '{word}'")))
            }
            text => {
                let bits = match ty {
                    Ty::F32 | Ty::F64 => float_bits(text, ty.held_in()),
                    Ty::Int(..=64) => text.parse::<i128>().ok().map(|number| number as u64),
                    _ => None,
                };
                bits.filter(|_| token.kind == Kind::Word)
                    .map_or(Err(token.error(format!("expected a constant, found '{text}'"))), plain)
            }
        }
    }

    /// Skips the words after `getelementptr`, and says whether `inbounds` was one.
    pub fn element_flags(&mut self) -> bool {
        let inbounds = self.tokens.eat("inbounds");
        while self.tokens.eat("nuw") || self.tokens.eat("nusw") || self.tokens.eat("inrange") {
            self.tokens.skip_group("(", ")");
        }
        inbounds
    }

    fn constant_element(&mut self) -> Result<Scalar> {
        self.element_flags();
        self.tokens.expect("(")?;
        let mut walk = ElementWalk::new(self.ty()?);
        self.tokens.expect(",")?;
        let (_, mut address) = self.typed_scalar()?;
        while self.tokens.list_continues(false, ")")? {
            let at = self.tokens.peek();
            let (ty, index) = self.typed_scalar()?;
            if index.symbol.is_some() {
                return Err(at.unsupported("an address as a constant index"));
            }
            let offset = match walk.step(self, Some(index.bits), at)? {
                Step::Field(offset) => offset.into(),
                Step::Scale(size) => sign_extend(index.bits, ty.bits()).wrapping_mul(size.into()),
            };
            address.bits = address.bits.wrapping_add(offset);
        }
        Ok(address)
    }

    /// Reads a constant of any type into `data`, at `offset`.
    pub fn constant_into(&mut self, ty: &Ty, data: &mut Data, offset: u32) -> Result<()> {
        let token = self.tokens.peek();
        let mut write = |bytes: &[u8]| {
            data.bytes.resize(offset as usize, 0);
            data.bytes.extend_from_slice(bytes);
        };
        if ["zeroinitializer", "undef", "poison"].iter().any(|word| self.tokens.eat(word)) {
            return Ok(());
        }
        if !matches!(ty, Ty::Aggregate(_)) {
            match self.scalar_constant(ty)? {
                Scalar { symbol: None, bits } => {
                    write(&bits.to_le_bytes()[..ty.bits().div_ceil(8).min(8) as usize])
                }
                Scalar { symbol: Some(symbol), bits } if ty.bits() >= Type::Ptr.bits() => {
                    write(&[0; Type::Ptr.bytes() as usize]);
                    data.relocations.push(Relocation { offset, symbol, addend: bits as i32 });
                }
                _ => return Err(token.unsupported("part of an address as a constant")),
            }
            return Ok(());
        }
        let mismatch = || token.error("this constant does not match its type");
        if self.tokens.eat("c") {
            let bytes = self.tokens.expect_kind(Kind::String, "a string")?.bytes();
            write(&bytes);
            return if bytes.len() == self.layout.size(ty) as usize {
                Ok(())
            } else {
                Err(mismatch())
            };
        }
        let packed = self.tokens.eat("<");
        let close =
            if self.tokens.eat("[") { "]" } else { self.tokens.expect("{").map(|()| "}")? };
        let mut count = 0;
        while self.tokens.list_continues(count == 0, close)? {
            let written = self.ty()?;
            let (start, member) = self.layout.member(ty, count).ok_or_else(mismatch)?;
            if self.layout.size(&written) != self.layout.size(&member) {
                return Err(mismatch());
            }
            self.nested(|reader| reader.constant_into(&member, data, offset + start))?;
            count += 1;
        }
        if packed { self.tokens.expect(">") } else { Ok(()) }
    }
}

impl Data {
    /// The scalar of `ty` that a constant has at `offset`.
    pub(super) fn scalar_at(&self, offset: u32, ty: &Ty) -> Scalar {
        if let Ok(index) =
            self.relocations.binary_search_by_key(&offset, |relocation| relocation.offset)
        {
            let Relocation { symbol, addend, .. } = self.relocations[index];
            return Scalar { symbol: Some(symbol), bits: addend as u64 };
        }
        Scalar { symbol: None, bits: self.bits_at(offset, ty.bits().div_ceil(8)) }
    }
}

fn float_bits(text: &str, ty: Type) -> Option<u64> {
    let Some(hex) = text.strip_prefix("0x") else {
        return Some(fold::from_float(ty, text.parse().ok()?));
    };
    let double = u64::from_str_radix(hex, 16).ok()?;
    Some(match ty {
        Type::F32 if f64::from_bits(double).is_nan() => {
            (double >> 63) << 31 | 0xff << 23 | (double >> 29 & 0x7f_ffff)
        }
        Type::F32 => fold::from_float(ty, f64::from_bits(double)),
        _ => double,
    })
}

/// What one index of a `getelementptr` adds.
pub(super) enum Step {
    Field(u32),
    /// The index times this.
    Scale(u32),
}

/// Follows the indices of a `getelementptr` through its type.
pub(super) struct ElementWalk {
    ty: Ty,
    started: bool,
}

impl ElementWalk {
    pub fn new(ty: Ty) -> Self {
        ElementWalk { ty, started: false }
    }

    pub fn step(
        &mut self,
        reader: &Reader,
        constant_index: Option<u64>,
        at: Token,
    ) -> Result<Step> {
        if std::mem::replace(&mut self.started, true) {
            let invalid = || at.error("this index does not suit the type");
            let Ty::Aggregate(aggregate) = self.ty.clone() else { return Err(invalid()) };
            match &aggregate.shape {
                Shape::Array(_, element) => self.ty = element.clone(),
                Shape::Struct(fields) => {
                    let (offset, field) = constant_index
                        .and_then(|index| fields.get(index as usize))
                        .ok_or_else(invalid)?;
                    self.ty = field.clone();
                    return Ok(Step::Field(*offset));
                }
            }
        }
        Ok(Step::Scale(reader.layout.size(&self.ty)))
    }
}
