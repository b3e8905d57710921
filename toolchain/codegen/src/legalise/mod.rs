//! Legalisation: from the IR's types and operations to low IR's, as [`table`] directs.

mod arithmetic;
mod builder;
mod calls;
mod control;
mod inline_asm;
mod memory;
mod objects;
mod switch;
mod table;
mod wide;

use sd8516_ir::{
    self as ir, BinaryOp, CastOp, Cfg, Extension, FloatPredicate, Id as _, Inst, Predicate,
    SymbolId, Table, Type, UnaryOp, Value,
};
use sd8516_isa::{Op as MachineOp, Width};

use crate::lir::{self, Id};
use crate::program::Program;
use crate::registers::Class;
use crate::template::{Base, Constant};
use crate::{Error, Goal};
use builder::Builder;
use table::Action;

/// The low and the high pair of a 64-bit value. Any other value is in the first, and repeated in the second.
type Parts = [Id; 2];

struct Legaliser<'a, 'm> {
    program: &'a mut Program<'m>,
    symbol: SymbolId,
    source: &'m ir::Function,
    goal: Goal,
    build: Builder,
    values: Table<Value, Option<Parts>>,
    use_counts: Table<Value, u32>,
    /// For a narrow value, the widest extension of it, if there is one.
    extensions: Table<Value, Option<Value>>,
    /// For each block, what it passes to the phis of its successors, sorted by successor.
    phi_arguments: Table<ir::Block, Vec<(ir::Block, Value)>>,
    /// Where the unnamed arguments start.
    named_stack_bytes: u32,
    /// No callee can have the address of anything in the frame.
    frame_is_private: bool,
    parameters: Vec<Parts>,
    /// The outputs of the last inline assembly statement.
    asm_outputs: Vec<Option<Parts>>,
}

pub fn legalise<'m>(
    program: &mut Program<'m>,
    symbol: SymbolId,
    source: &'m ir::Function,
) -> Result<lir::Function, Error> {
    let mut legaliser = Legaliser {
        goal: program.goal,
        program,
        symbol,
        source,
        build: Builder::default(),
        values: Table::filled(source.values.len(), None),
        use_counts: source.use_counts(),
        extensions: Table::filled(source.values.len(), None),
        phi_arguments: Table::filled(source.blocks.len(), Vec::new()),
        named_stack_bytes: 0,
        frame_is_private: false,
        parameters: Vec::new(),
        asm_outputs: Vec::new(),
    };
    legaliser.build.function.nodes.reserve(source.values.len() * 2);
    let cfg = Cfg::new(source);
    legaliser.prepare_blocks(&cfg);
    legaliser.build.loc = legaliser.program.module[symbol].loc;
    legaliser.survey_frame();
    legaliser.receive_arguments();
    legaliser.place_objects(&cfg);
    for &block in &cfg.order {
        legaliser.build.block = block.index();
        for &value in &source[block].insts[source.phis(block).len()..] {
            legaliser.build.loc = source[value].loc;
            legaliser.values[value] = legaliser.instruction(value)?;
        }
        legaliser.build.loc = source[block].loc;
        legaliser.terminator(block);
    }
    if !source.debug.locals.is_empty() {
        let parts = |(value, node): (Value, &ir::Node)| match node.inst {
            Inst::Param(index) => legaliser.parameters.get(index as usize).copied(),
            _ => legaliser.values[value],
        };
        legaliser.build.function.origins = source.values.entries().map(parts).collect();
    }
    Ok(legaliser.build.function)
}

fn width_of(ty: Type) -> Width {
    match ty.bits() {
        0..=8 => Width::Byte,
        16 => Width::Word,
        _ => Width::Long,
    }
}

fn is_wide(ty: Type) -> bool {
    ty.bits() == 64
}

impl Legaliser<'_, '_> {
    /// Makes a block for each of the source's, with parameters for its phis.
    fn prepare_blocks(&mut self, cfg: &Cfg) {
        let source = self.source;
        for block in source.blocks.ids() {
            self.build.add_block();
            if !cfg.is_reachable(block) {
                continue;
            }
            for &value in &source[block].insts {
                match source.inst(value) {
                    Inst::Phi(incoming) => {
                        let ty = source.ty(value);
                        let low = self.build.add_param(block.index(), ty.bits());
                        let high =
                            if is_wide(ty) { self.build.add_param(block.index(), 32) } else { low };
                        self.values[value] = Some([low, high]);
                        incoming.iter().for_each(|&(from, argument)| {
                            self.phi_arguments[from].push((block, argument))
                        });
                    }
                    &Inst::Cast(CastOp::SExt | CastOp::ZExt, narrow) => {
                        let widest = &mut self.extensions[narrow];
                        if widest
                            .is_none_or(|other| source.ty(other).bits() < source.ty(value).bits())
                        {
                            *widest = Some(value);
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn numbers(&mut self, ty: Type, bits: u64) -> Parts {
        let low = self.build.number(Class::holding(ty.bits()), bits as u32);
        [low, if is_wide(ty) { self.build.number(Class::Pair, (bits >> 32) as u32) } else { low }]
    }

    fn parts(&mut self, value: Value) -> Parts {
        if let Some(parts) = self.values[value] {
            return parts;
        }
        let ty = self.source.ty(value);
        let parts = match *self.source.inst(value) {
            // Small negative bytes get the short encodings this way.
            Inst::Const(bits) if ty == Type::I8 => self.numbers(ty, ty.signed(bits) as u64),
            Inst::Const(bits) => self.numbers(ty, bits),
            Inst::Symbol(symbol, offset) => {
                let start = Constant { base: Base::Symbol(symbol), offset: 0 };
                let start = self.build.address(start);
                // An offset too large for one operand becomes an addition in this block, which others cannot share.
                return [self.build.with_number(MachineOp::Add, start, offset as u32); 2];
            }
            Inst::Param(index) => self.parameters[index as usize],
            _ => self.numbers(ty, 0),
        };
        self.values[value] = Some(parts);
        parts
    }

    fn low(&mut self, value: Value) -> Id {
        self.parts(value)[0]
    }

    fn instruction(&mut self, value: Value) -> Result<Option<Parts>, Error> {
        let source = self.source;
        let ty = source.ty(value);
        Ok(Some(match *source.inst(value) {
            Inst::Binary(op, a, b) => {
                let (a, b) = (self.parts(a), self.parts(b));
                self.binary(op, ty, a, b)
            }
            Inst::PtrAdd(a, b) => {
                let (a, b) = (self.low(a), self.low(b));
                [self.build.binary(MachineOp::Add, a, b); 2]
            }
            Inst::Unary(op, a) => {
                let a = self.parts(a);
                self.unary(op, ty, a)
            }
            Inst::Cast(op, a) => {
                let parts = self.parts(a);
                self.cast(op, source.ty(a), ty, parts)
            }
            Inst::Compare(predicate, a, b) => {
                let (left, right) = (self.parts(a), self.parts(b));
                [self.compare(predicate, source.ty(a), left, right); 2]
            }
            Inst::FloatCompare(predicate, a, b) => {
                let operands = [self.parts(a), self.parts(b)];
                [self.float_compare(predicate, source.ty(a), operands); 2]
            }
            Inst::Select(condition, a, b) => {
                let (condition, a, b) = (self.low(condition), self.parts(a), self.parts(b));
                let low = self.build.select(condition, a[0], b[0]);
                [low, if is_wide(ty) { self.build.select(condition, a[1], b[1]) } else { low }]
            }
            Inst::Load(address) => self.load(value, address),
            Inst::Store { value: stored, address } => {
                let (address, parts) = (self.low(address), self.parts(stored));
                self.store(
                    address,
                    source.ty(stored),
                    parts,
                    source[value].flags.contains(ir::Flags::VOLATILE),
                );
                return Ok(None);
            }
            Inst::Call(ref call) => return Ok(self.source_call(call)),
            Inst::Intrinsic(intrinsic, ref args) => {
                return Ok(self.intrinsic(intrinsic, args).map(|id| [id; 2]));
            }
            Inst::Asm(ref asm) => {
                self.inline_asm(asm)
                    .map_err(|message| self.program.error(self.build.loc, message))?;
                return Ok(None);
            }
            Inst::AsmOutput(_, index) => {
                return Ok(self.asm_outputs.get(index as usize).copied().flatten());
            }
            _ => self.parts(value),
        }))
    }

    fn promote(&mut self, byte: Id, extension: Extension) -> Id {
        match extension {
            Extension::None => byte,
            _ => self.build.extend(byte, Width::Byte, extension == Extension::Sign, Class::Half),
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, a: Parts, b: Parts) -> Parts {
        match table::binary(op, ty) {
            Action::Legal(op) => [self.build.binary(op, a[0], b[0]); 2],
            Action::Promote(extension) => {
                let a = self.promote(a[0], extension);
                let b = if op.is_division() { self.promote(b[0], extension) } else { b[0] };
                self.binary(op, Type::I16, [a; 2], [b; 2])
            }
            Action::Expand => self.wide_binary(op, a, b),
            Action::Custom if ty.bits() <= 8 => [self.byte_binary(op, a[0], b[0]); 2],
            Action::Custom if op == BinaryOp::Mul => [self.multiply(a[0], b[0]); 2],
            Action::Custom => [self.divide(op, a[0], b[0]); 2],
            Action::LibCall(name) => match self.narrow_division(op, a, b) {
                Some(result) => result,
                None => self.helper(name, &[(ty, a), (ty, b)], ty),
            },
        }
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, a: Parts) -> Parts {
        match (table::unary(op, ty), op) {
            (Action::Legal(op), _) => [self.build.unary(op, a[0]); 2],
            (Action::Expand, _) => self.wide_unary(op, a),
            (Action::LibCall(name), _) => {
                let operand_type = if is_wide(ty) { ty } else { Type::I32 };
                let operand = self.resize(a, ty, operand_type, false);
                let count = self.helper(name, &[(operand_type, operand)], Type::I16);
                self.resize(count, Type::I16, ty, false)
            }
            (_, UnaryOp::FNeg | UnaryOp::FAbs) => {
                let (op, bits) = if op == UnaryOp::FNeg {
                    (MachineOp::Xor, 1 << 31)
                } else {
                    (MachineOp::And, !0 >> 1)
                };
                let top = self.build.with_number(op, a[1], bits);
                [if is_wide(ty) { a[0] } else { top }, top]
            }
            _ => [self.bit_operation(op, ty.bits(), a[0]); 2],
        }
    }

    /// Truncates or extends an integer.
    fn resize(&mut self, [low, high]: Parts, from: Type, to: Type, signed: bool) -> Parts {
        let class = Class::holding(to.bits());
        let result = match (from.bits(), to.bits()) {
            (from, to) if from == to => return [low, high],
            (_, 1) => {
                let low = self.build.half(low, false);
                self.build.with_number(MachineOp::And, low, 1)
            }
            (1, _) => {
                let bit = self.build.extend(low, Width::Word, false, class);
                if signed { self.build.unary(MachineOp::Neg, bit) } else { bit }
            }
            (from, to) if to < from => self.build.extend(low, class.width(), false, class),
            _ => self.build.extend(low, width_of(from), signed, class),
        };
        match (is_wide(to), signed) {
            (false, _) => [result; 2],
            (true, false) => [result, self.build.number(Class::Pair, 0)],
            (true, true) => [result, self.build.with_number(MachineOp::Sar, result, 31)],
        }
    }

    fn cast(&mut self, op: CastOp, from: Type, to: Type, a: Parts) -> Parts {
        let signed = matches!(op, CastOp::SExt | CastOp::SiToFp);
        let Action::LibCall(name) = table::cast(op, from, to) else {
            return self.resize(a, from, to, signed);
        };
        let [operand_type, result_type] =
            [from, to].map(|ty| if ty.bits() < 32 { Type::I32 } else { ty });
        let operand = self.resize(a, from, operand_type, signed);
        let result = self.helper(name, &[(operand_type, operand)], result_type);
        self.resize(result, result_type, to, false)
    }

    fn compare(&mut self, predicate: Predicate, ty: Type, a: Parts, b: Parts) -> Id {
        match ty {
            _ if is_wide(ty) => self.wide_compare(predicate, a, b),
            // As a signed number, a true condition is -1.
            Type::I1 if predicate.is_signed() => {
                self.build.compare(predicate.unsigned(), Width::Word, b[0], a[0])
            }
            Type::I1 => self.build.compare(predicate, Width::Word, a[0], b[0]),
            _ => self.build.compare(predicate, width_of(ty), a[0], b[0]),
        }
    }

    fn float_compare(&mut self, predicate: FloatPredicate, ty: Type, operands: [Parts; 2]) -> Id {
        use FloatPredicate::*;
        let (names, test) = match predicate {
            False => return self.build.number(Class::Half, 0),
            Oeq => (["__eqsf2", "__eqdf2"], Predicate::Eq),
            Ogt => (["__gtsf2", "__gtdf2"], Predicate::Sgt),
            Oge => (["__gesf2", "__gedf2"], Predicate::Sge),
            Olt => (["__ltsf2", "__ltdf2"], Predicate::Slt),
            Ole => (["__lesf2", "__ledf2"], Predicate::Sle),
            Ord => (["__unordsf2", "__unorddf2"], Predicate::Eq),
            One => {
                let [less, greater] =
                    [Olt, Ogt].map(|predicate| self.float_compare(predicate, ty, operands));
                return self.build.binary(MachineOp::Or, less, greater);
            }
            _ => {
                let opposite = self.float_compare(predicate.inverse(), ty, operands);
                return self.build.with_number(MachineOp::Xor, opposite, 1);
            }
        };
        let [order, _] = self.helper(
            names[usize::from(is_wide(ty))],
            &operands.map(|parts| (ty, parts)),
            Type::I16,
        );
        self.build.compare_with(test, order, 0)
    }
}
