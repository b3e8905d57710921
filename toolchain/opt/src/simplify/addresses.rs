//! Rules for pointer arithmetic. They aim at the machine's `[base + index * scale + displacement]`:
//! constants move outermost or into the symbol, and an index into a small object is computed in 16 bits.

use sd8516_ir::{BinaryOp, CastOp, Flags, Inst, Predicate, Type, Value, target};

use super::Simplifier;
use crate::analysis::alias::object_size;

/// The largest scale of an address, as a shift.
const MAX_SCALE: u32 = 3;

impl Simplifier<'_> {
    fn offset_by(&mut self, base: Value, offset: Value, flags: Flags) -> Value {
        self.emit(Inst::PtrAdd(base, offset), Type::Ptr, flags)
    }

    fn displaced(&mut self, base: Value, bytes: u64, flags: Flags) -> Value {
        let offset = self.constant(target::SIZE, bytes);
        self.offset_by(base, offset, flags)
    }

    fn step_flags(flags: Flags) -> Flags {
        if flags.intersects(Flags::INBOUNDS | Flags::SHORT_STEP) {
            Flags::SHORT_STEP
        } else {
            Flags::empty()
        }
    }

    pub(super) fn address_rules(
        &mut self,
        base: Value,
        offset: Value,
        flags: Flags,
    ) -> Option<Value> {
        let inner_flags = self.function[base].flags;
        let inner = if let Inst::PtrAdd(start, first) = *self.function.inst(base) {
            Some((start, first))
        } else {
            None
        };
        if let Some(bytes) = self.bits(offset) {
            return match (self.function.inst(base), inner) {
                _ if bytes == 0 => Some(base),
                (&Inst::Symbol(symbol, start), _) => {
                    Some(self.function.symbol(symbol, start.wrapping_add(bytes as i32)))
                }
                (_, Some((start, first))) if let Some(first) = self.bits(first) => {
                    Some(self.displaced(start, first.wrapping_add(bytes), flags & inner_flags))
                }
                _ => None,
            };
        }
        if let Some((start, first)) = inner
            && self.bits(first).is_some()
            && (self.has_one_use(base) || self.function.inst(start).is_leaf())
        {
            let indexed = self.offset_by(start, offset, Self::step_flags(flags));
            return Some(self.offset_by(indexed, first, Flags::empty()));
        }
        if let Some((rest, bytes)) = self.split_constant(offset) {
            let bytes = bytes & target::SIZE.mask();
            // A step that is off by a little still fits the margin that `short_index` leaves.
            let is_small = flags.contains(Flags::INBOUNDS)
                && target::SIZE.signed(bytes).abs() <= MARGIN.into();
            let indexed = self.offset_by(
                base,
                rest,
                if is_small { Flags::SHORT_STEP } else { Flags::empty() },
            );
            return Some(self.displaced(indexed, bytes, Flags::empty()));
        }
        let short = self.short_index(base, offset, flags)?;
        Some(self.offset_by(base, short, flags))
    }

    /// `value` as `x * factor`.
    fn as_product(&self, value: Value) -> (Value, u64) {
        match self.as_binary_const(value) {
            Some((BinaryOp::Mul, x, factor)) => (x, factor),
            Some((BinaryOp::Shl, x, count)) if count < 31 => (x, 1 << count),
            _ => (value, 1),
        }
    }

    /// An offset of the form `extend(x + c) * factor` as `extend(x) * factor`, and the bytes left over.
    fn split_constant(&mut self, offset: Value) -> Option<(Value, u64)> {
        let (index, factor) = self.as_product(offset);
        let (sum, signed) = self.as_extension(index).unwrap_or((index, true));
        let Some((BinaryOp::Add, x, addend)) = self.as_binary_const(sum) else { return None };
        // If the sum is needed anyway, as in `a[++i]`, using `x` would keep both alive.
        if !self.has_one_use(sum) && self.feeds_itself(x, sum) {
            return None;
        }
        let signed = if sum == index
            || (self.has(sum, Flags::NSW) && (signed || self.has(index, Flags::NON_NEGATIVE)))
        {
            true
        } else if !signed && self.has(sum, Flags::NUW) {
            false
        } else {
            return None;
        };
        let addend = if signed { self.ty(sum).signed(addend) as u64 } else { addend };
        let wide = self.resize(x, target::SIZE, signed);
        Some((
            self.binary_const(BinaryOp::Mul, wide, factor, Flags::empty()),
            addend.wrapping_mul(factor),
        ))
    }

    /// Whether `next` may be the new value of the variable `x`.
    fn feeds_itself(&self, x: Value, next: Value) -> bool {
        match self.function.inst(x) {
            Inst::Phi(incoming) => incoming.iter().take(8).any(|entry| entry.1 == next),
            inst => matches!(inst, Inst::Load(_)),
        }
    }

    /// A step within a small object needs no 32-bit multiplication.
    fn short_index(&mut self, base: Value, offset: Value, flags: Flags) -> Option<Value> {
        let (index, factor) = self.as_product(offset);
        if Self::step_flags(flags).is_empty()
            || (factor.is_power_of_two() && factor <= 1 << MAX_SCALE)
            || factor > 0x7fff
            || factor == 0
        {
            return None;
        }
        let mut origin = base;
        for _ in 0..4 {
            if let Inst::PtrAdd(start, _) = *self.function.inst(origin) {
                origin = start;
            }
        }
        let scale = factor.trailing_zeros().min(MAX_SCALE);
        ((object_size(self.function, self.context, origin)? + MARGIN) >> scale <= 0x7fff)
            .then_some(())?;
        let narrow = self.resize(index, target::INT, true);
        let narrow = self.binary_const(BinaryOp::Mul, narrow, factor >> scale, Flags::NSW);
        let wide = self.cast(CastOp::SExt, narrow, target::SIZE);
        Some(self.binary_const(BinaryOp::Shl, wide, scale.into(), Flags::NSW))
    }

    /// A pointer as a base and a constant offset. For a symbol, the base is its start.
    fn split_address(&mut self, pointer: Value) -> (Value, i64) {
        match *self.function.inst(pointer) {
            Inst::Symbol(symbol, offset) => (self.function.symbol(symbol, 0), offset.into()),
            Inst::PtrAdd(base, offset) if let Some(bytes) = self.function.as_signed(offset) => {
                (base, bytes)
            }
            _ => (pointer, 0),
        }
    }

    pub(super) fn compare_addresses(
        &mut self,
        predicate: Predicate,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let ((first, x), (second, y)) = (self.split_address(a), self.split_address(b));
        let sizes = [first, second].map(|base| object_size(self.function, self.context, base));
        let is_within = |offset: i64, size: Option<u32>, end: i64| {
            size.is_some_and(|size| (0..i64::from(size) + end).contains(&offset))
        };
        let may_merge = |base| {
            self.function.as_symbol(base).is_some_and(|id| self.context.module[id].unnamed_address)
        };
        let holds = if first == second
            && (predicate.is_equality() || (is_within(x, sizes[0], 1) && is_within(y, sizes[1], 1)))
        {
            sd8516_ir::fold::compare(predicate, Type::I32, x as u32 as u64, y as u32 as u64)
        } else if predicate.is_equality()
            && is_within(x, sizes[0], 0)
            && is_within(y, sizes[1], 0)
            && !may_merge(first)
            && !may_merge(second)
        {
            predicate == Predicate::Ne
        } else {
            return None;
        };
        Some(self.constant(Type::I1, holds.into()))
    }

    pub(super) fn pointer_difference(&mut self, a: Value, b: Value) -> Option<Value> {
        let (&Inst::Cast(CastOp::PtrToInt, a), &Inst::Cast(CastOp::PtrToInt, b)) =
            (self.function.inst(a), self.function.inst(b))
        else {
            return None;
        };
        let ((first, x), (second, y)) = (self.split_address(a), self.split_address(b));
        let distance = x.wrapping_sub(y) as u64;
        match *self.function.inst(first) {
            _ if first == second => Some(self.constant(target::SIZE, distance)),
            Inst::PtrAdd(base, offset) if base == second => {
                Some(self.binary_const(BinaryOp::Add, offset, distance, Flags::empty()))
            }
            _ => None,
        }
    }
}

/// How many bytes a `SHORT_STEP` may exceed its object's size by.
const MARGIN: u32 = 1024;
