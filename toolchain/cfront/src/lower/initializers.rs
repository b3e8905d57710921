//! Giving objects their first values, where possible with no copy in between.

use super::places::Place;
use super::statements::Body;
use crate::tree::{Entry, Expr, ExprKind, Local};
use crate::types::Type;
use sd8516_ir::{self as ir, BinaryOp, Flags, Intrinsic, Value};

/// The optimiser takes a compound literal of up to this many bytes apart. A larger one would take stack, and a copy.
const SMALL_LITERAL: u64 = 64;

/// The entries of a value that is just a large compound literal.
pub fn large_literal<'a>(value: &Expr<'a>) -> Option<&'a [Entry<'a>]> {
    let ExprKind::Load(literal) = value.kind else { return None };
    let ExprKind::CompoundLiteral(_, entries) = literal.kind else { return None };
    (value.ty.size()? > SMALL_LITERAL && !literal.ty.is_volatile()).then_some(entries)
}

impl<'a> Body<'_, 'a> {
    /// Returns the object's address.
    pub fn initialize(&mut self, local: &'a Local<'a>, entries: &[Entry<'a>]) -> Value {
        let start = self.local(local);
        self.fill(start, local.ty.get(), entries, &[]);
        start
    }

    /// Makes an aggregate value in memory that the expression cannot otherwise reach.
    pub fn value_into(&mut self, expr: &Expr<'a>, address: Value) {
        match expr.kind {
            ExprKind::Call(callee, arguments) => {
                _ = self.call(expr, callee, arguments, Some(address))
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.either(condition, [then, otherwise], |body, arm| {
                    body.value_into(arm, address);
                    address
                });
            }
            _ if let Some(entries) = large_literal(expr) => {
                self.fill(address, expr.ty, entries, &[])
            }
            _ => {
                let from = self.value(expr);
                self.copy(Place { address, ty: expr.ty, bits: None }, expr, from);
            }
        }
    }

    /// `target = (T){ entries }`. The entries may read the target, so all are worked out before it is written.
    pub fn assign_literal(&mut self, target: &Expr<'a>, entries: &[Entry<'a>]) -> Value {
        let values = entries.iter().map(|entry| entry.value.map(|value| self.detached(value)));
        let values: Vec<_> = values.collect();
        let start = self.accessed_place(target).address;
        self.fill(start, target.ty, entries, &values);
        start
    }

    /// The value of an entry, which no later store can change. An array there is always a literal.
    fn detached(&mut self, value: &Expr<'a>) -> Value {
        if value.ty.layout().is_none() {
            return self.value(value);
        }
        let copy = self.temporary(value.ty);
        self.value_into(value, copy);
        copy
    }

    /// `ready` has the entries' values, or is empty if each is to be worked out in its turn.
    fn fill(&mut self, start: Value, ty: Type<'a>, entries: &[Entry<'a>], ready: &[Option<Value>]) {
        // Only what lies past a gapless run of entries needs zeros first.
        let whole = entries.iter().take_while(|entry| entry.bits.is_none());
        let covered = whole.fold(0, |end, entry| {
            if entry.offset <= end { end.max(entry.offset + entry.size) } else { end }
        });
        let rest = self.builder.field(start, covered);
        let size = self.size(ty);
        let size = self.builder.binary_const(BinaryOp::Sub, size, covered.into());
        self.clear(rest, size);
        for (index, entry) in entries.iter().enumerate() {
            let address = self.builder.field(start, entry.offset);
            let size = self.builder.constant(ir::target::SIZE, entry.size.into());
            match (entry.value, ready.get(index).copied().flatten()) {
                (None, _) => self.clear(address, size),
                (Some(expr), None) if expr.ty.layout().is_some() => self.value_into(expr, address),
                (Some(expr), ready) => {
                    let value = ready.unwrap_or_else(|| self.value(expr));
                    if expr.ty.is_aggregate() {
                        self.block_operation(
                            Intrinsic::MemCopy,
                            [address, value, size],
                            Flags::empty(),
                        );
                    } else {
                        let ty = expr.ty.qualified(ty.qualifiers);
                        self.store(Place { address, ty, bits: entry.bits }, value);
                    }
                }
            }
        }
    }

    fn clear(&mut self, address: Value, size: Value) {
        let zero = self.builder.constant(ir::Type::I8, 0);
        self.block_operation(Intrinsic::MemSet, [address, zero, size], Flags::empty());
    }
}
