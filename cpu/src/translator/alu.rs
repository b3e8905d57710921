//! Arithmetic as Cranelift IR.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Type, Value};
use sd8516_isa::Width;

use super::path::Emitter;
use crate::interpreter::Calculator;
use crate::semantics::{Alu, Binary, Relation, Shift};

/// A value during translation. A 24-bit one is kept in 32 bits, with the top byte 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Constant(Width, u64),
    Computed(Value),
    /// SP, at this depth from the frame pointer.
    Sp(i32),
}

pub(super) const fn container(width: Width) -> Type {
    match width {
        Width::Byte => I8,
        Width::Word => I16,
        Width::Far | Width::Long => I32,
        Width::Quad => I64,
    }
}

impl Emitter<'_> {
    pub fn value(&mut self, term: Term) -> Value {
        match term {
            Term::Constant(width, value) => self.code.ins().iconst(container(width), value as i64),
            Term::Computed(value) => value,
            Term::Sp(depth) => {
                let from_origin = self.offset(self.state.frame, -self.origin);
                let frame = self.code.ins().ireduce(I32, from_origin);
                self.code.ins().iadd_imm_s(frame, i64::from(depth))
            }
        }
    }

    pub fn definition(&self, value: Value) -> Option<InstructionData> {
        let graph = &self.code.func.dfg;
        graph.value_def(value).inst().map(|inst| graph.insts[inst])
    }

    /// A number that `value` never exceeds.
    pub fn ceiling(&self, value: Value, patience: u32) -> u64 {
        let most = u64::MAX >> (64 - self.code.func.dfg.value_type(value).bits());
        let of = |value| if patience == 0 { most } else { self.ceiling(value, patience - 1) };
        let ceiling = match self.definition(value) {
            Some(InstructionData::UnaryImm { imm, .. }) => imm.bits() as u64,
            Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) => of(arg),
            Some(InstructionData::Load { opcode: Opcode::Uload8, .. }) => u8::MAX.into(),
            Some(InstructionData::Load { opcode: Opcode::Uload16, .. }) => u16::MAX.into(),
            Some(InstructionData::Binary { opcode, args: [left, right] }) => match opcode {
                Opcode::Band => of(left).min(of(right)),
                Opcode::Iadd => of(left).saturating_add(of(right)),
                Opcode::Ushr => match self.definition(right) {
                    Some(InstructionData::UnaryImm { imm, .. }) => {
                        of(left) >> (imm.bits() as u32 % most.count_ones())
                    }
                    _ => of(left),
                },
                Opcode::Ishl => of(left).saturating_mul(1 << of(right).min(63)),
                _ => most,
            },
            _ => most,
        };
        ceiling.min(most)
    }

    fn wrapped(&mut self, width: Width, value: Value) -> Term {
        Term::Computed(if width == Width::Far {
            self.code.ins().band_imm_u(value, width.mask() as i64)
        } else {
            value
        })
    }

    /// Changes the container.
    pub fn convert(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.code.func.dfg.value_type(value);
        match from.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.code.ins().ireduce(to, value),
            std::cmp::Ordering::Less if signed => self.code.ins().sextend(to, value),
            std::cmp::Ordering::Less => match self.definition(value) {
                // A narrow load has done this already.
                Some(InstructionData::Unary { opcode: Opcode::Ireduce, arg })
                    if self.ceiling(arg, 2) >> from.bits() == 0 =>
                {
                    self.convert(arg, to, false)
                }
                _ => self.code.ins().uextend(to, value),
            },
        }
    }

    /// The value with its sign at the top of its container.
    fn signed(&mut self, width: Width, term: Term) -> Value {
        let value = self.value(term);
        if width != Width::Far {
            return value;
        }
        let at_top = self.code.ins().ishl_imm_u(value, 8);
        self.code.ins().sshr_imm_u(at_top, 8)
    }
}

impl Alu for Emitter<'_> {
    type Value = Term;

    fn constant(&mut self, width: Width, value: u64) -> Term {
        Term::Constant(width, value & width.mask())
    }

    fn binary(&mut self, op: Binary, width: Width, left: Term, right: Term) -> Term {
        let divides = matches!(op, Binary::Div | Binary::Mod);
        let keeps_zero = matches!(op, Binary::Add | Binary::Or | Binary::Xor);
        match (left, right) {
            // The fault has left the region before this.
            (_, Term::Constant(_, 0)) if divides => return right,
            (Term::Constant(_, a), Term::Constant(_, b)) => {
                return Term::Constant(width, Calculator.binary(op, width, a, b));
            }
            (other @ Term::Computed(_), Term::Constant(_, 0))
            | (Term::Constant(_, 0), other @ Term::Computed(_))
                if keeps_zero =>
            {
                return other;
            }
            _ => {}
        }
        let (mut left, mut right) = (self.value(left), self.value(right));
        if divides {
            (left, right) = (self.convert(left, I32, false), self.convert(right, I32, false));
        }
        let code = self.code.ins();
        let result = match op {
            Binary::Add => code.iadd(left, right),
            Binary::Sub => code.isub(left, right),
            Binary::Mul => code.imul(left, right),
            Binary::Div => code.udiv(left, right),
            Binary::Mod => code.urem(left, right),
            Binary::And => code.band(left, right),
            Binary::Or => code.bor(left, right),
            Binary::Xor => code.bxor(left, right),
        };
        let result = self.convert(result, container(width), false);
        self.wrapped(width, result)
    }

    fn shift(&mut self, op: Shift, width: Width, value: Term, count: Term) -> Term {
        let rotates = matches!(op, Shift::RotateLeft | Shift::RotateRight);
        let within_width = match (value, count) {
            (Term::Constant(_, value), Term::Constant(_, count)) => {
                return Term::Constant(width, Calculator.shift(op, width, value, count));
            }
            (Term::Computed(_), Term::Constant(_, 0)) => return value,
            (_, Term::Constant(_, count)) => count < width.bits().into(),
            _ => false,
        };
        let signed = op == Shift::Arithmetic;
        let mut value = if signed { self.signed(width, value) } else { self.value(value) };
        // Cranelift takes a count modulo the container's width.
        if !within_width && !rotates {
            value = self.convert(value, I64, signed);
        }
        let count = self.value(count);
        let code = self.code.ins();
        let result = match op {
            Shift::Left => code.ishl(value, count),
            Shift::Right => code.ushr(value, count),
            Shift::Arithmetic => code.sshr(value, count),
            Shift::RotateLeft => code.rotl(value, count),
            Shift::RotateRight => code.rotr(value, count),
        };
        let result = self.convert(result, container(width), false);
        self.wrapped(width, result)
    }

    fn resize(&mut self, from: Width, to: Width, value: Term) -> Term {
        if from == to {
            return value;
        }
        if let Term::Constant(_, value) = value {
            return self.constant(to, value);
        }
        let value = self.value(value);
        let value = self.convert(value, container(to), false);
        if from < to { Term::Computed(value) } else { self.wrapped(to, value) }
    }

    fn resize_signed(&mut self, from: Width, to: Width, value: Term) -> Term {
        if let Term::Constant(_, value) = value {
            return Term::Constant(to, Calculator.resize_signed(from, to, value));
        }
        let value = self.signed(from, value);
        let value = self.convert(value, container(to), true);
        self.wrapped(to, value)
    }

    fn leading_zeros(&mut self, width: Width, value: Term) -> Term {
        let value = self.value(value);
        let zeros = Term::Computed(self.code.ins().clz(value));
        if width == Width::Far { self.with_constant(Binary::Sub, width, zeros, 8) } else { zeros }
    }

    fn compare(&mut self, relation: Relation, width: Width, left: Term, right: Term) -> Term {
        if let (Term::Constant(_, left), Term::Constant(_, right)) = (left, right) {
            return Term::Constant(Width::Byte, Calculator.compare(relation, width, left, right));
        }
        let (condition, left, right) = match relation {
            Relation::Equal => (IntCC::Equal, self.value(left), self.value(right)),
            Relation::Below => (IntCC::UnsignedLessThan, self.value(left), self.value(right)),
            Relation::Less => {
                (IntCC::SignedLessThan, self.signed(width, left), self.signed(width, right))
            }
        };
        Term::Computed(self.code.ins().icmp(condition, left, right))
    }

    fn not(&mut self, bit: Term) -> Term {
        if let Term::Computed(value) = bit
            && let Some(InstructionData::IntCompare { cond, args: [left, right], .. }) =
                self.definition(value)
        {
            return Term::Computed(self.code.ins().icmp(cond.complement(), left, right));
        }
        self.is_zero(Width::Byte, bit)
    }

    fn select(&mut self, bit: Term, if_set: Term, if_clear: Term) -> Term {
        let (bit, if_set, if_clear) = (self.value(bit), self.value(if_set), self.value(if_clear));
        Term::Computed(self.code.ins().select(bit, if_set, if_clear))
    }
}
