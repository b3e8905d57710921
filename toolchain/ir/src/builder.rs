//! Appends instructions to a function, folding those whose operands are constants.

use std::borrow::BorrowMut;

use crate::{
    AsmRole, BinaryOp, Block, Call, CastOp, Flags, FloatPredicate, Function, InlineAsm, Inst,
    Intrinsic, Loc, Predicate, Signature, Switch, SymbolId, Terminator, Type, UnaryOp, Value, fold,
    target,
};

/// Builds one function. Code that follows a terminator goes to a new, unreachable block, and a
/// block left without a terminator ends in `Unreachable`.
#[derive(Debug, Default)]
pub struct Builder<F = Function> {
    pub function: F,
    /// Given to each new instruction.
    pub loc: Loc,
    current: Option<Block>,
}

impl Builder {
    /// Starts in the entry block, which must never be jumped to.
    pub fn new(signature: Signature) -> Self {
        let mut function = Function::new(signature);
        let current = Some(function.add_block());
        Builder { function, loc: Loc::default(), current }
    }

    /// The function, without its unreachable blocks.
    pub fn finish(mut self) -> Function {
        self.function.remove_unreachable_blocks();
        self.function
    }
}

impl Function {
    /// A builder that appends to a block of this function.
    pub fn append_to(&mut self, block: Block, loc: Loc) -> Builder<&mut Function> {
        Builder { function: self, loc, current: Some(block) }
    }
}

impl<F: BorrowMut<Function>> Builder<F> {
    fn get(&self) -> &Function {
        self.function.borrow()
    }

    fn get_mut(&mut self) -> &mut Function {
        self.function.borrow_mut()
    }

    pub fn new_block(&mut self) -> Block {
        self.get_mut().add_block()
    }

    pub fn switch_to(&mut self, block: Block) {
        self.current = Some(block);
    }

    /// Falls through into `block`, and goes on there.
    pub fn continue_in(&mut self, block: Block) {
        self.jump(block);
        self.switch_to(block);
    }

    pub fn current_block(&mut self) -> Block {
        *self.current.get_or_insert_with(|| self.function.borrow_mut().add_block())
    }

    /// Whether the last thing built was a terminator.
    pub fn is_terminated(&self) -> bool {
        self.current.is_none()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.get().ty(value)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.get_mut().constant(ty, bits)
    }

    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        self.get_mut().constant(ty, number as u64)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.get_mut().undef(ty)
    }

    pub fn symbol(&mut self, symbol: SymbolId) -> Value {
        self.get_mut().symbol(symbol, 0)
    }

    pub fn param(&mut self, index: usize) -> Value {
        self.get_mut().param(index)
    }

    /// Makes a stack object, and returns its address.
    pub fn slot(&mut self, size: u32, align: u32) -> Value {
        self.get_mut().add_slot(size, align)
    }

    pub fn push(&mut self, inst: Inst, ty: Type, flags: Flags) -> Value {
        if let Some(bits) = fold::inst(self.get(), &inst, ty) {
            return self.constant(ty, bits);
        }
        let (block, value) =
            (self.current_block(), self.function.borrow_mut().add_inst(inst, ty, flags, self.loc));
        self.get_mut()[block].insts.push(value);
        value
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.binary_with(op, a, b, Flags::empty())
    }

    pub fn binary_with(&mut self, op: BinaryOp, a: Value, b: Value, flags: Flags) -> Value {
        self.push(Inst::Binary(op, a, b), self.ty(a), flags)
    }

    pub fn binary_const(&mut self, op: BinaryOp, a: Value, b: u64) -> Value {
        let b = self.constant(self.ty(a), b);
        self.binary(op, a, b)
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.push(Inst::Unary(op, a), self.ty(a), Flags::empty())
    }

    /// Does nothing if `value` has that type already.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.ty(value) == to {
            value
        } else {
            self.push(Inst::Cast(op, value), to, Flags::empty())
        }
    }

    /// Converts between any two integer or pointer types, extending by sign if `signed`.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.ty(value);
        if from == to {
            return value;
        }
        let value = self.cast(CastOp::PtrToInt, value, from.as_int());
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        let value = self.cast(
            if to.bits() < from.bits() { CastOp::Trunc } else { extend },
            value,
            to.as_int(),
        );
        self.cast(CastOp::IntToPtr, value, to)
    }

    pub fn compare(&mut self, predicate: Predicate, a: Value, b: Value) -> Value {
        self.push(Inst::Compare(predicate, a, b), Type::I1, Flags::empty())
    }

    pub fn float_compare(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.push(Inst::FloatCompare(predicate, a, b), Type::I1, Flags::empty())
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        match self.get().as_const(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None => {
                self.push(Inst::Select(condition, then, otherwise), self.ty(then), Flags::empty())
            }
        }
    }

    /// Adds an `I32` count of bytes. C's pointer arithmetic has `Flags::INBOUNDS`.
    pub fn ptr_add(&mut self, base: Value, offset: Value, flags: Flags) -> Value {
        match (self.get().inst(base), self.get().as_const(offset)) {
            (_, Some(0)) => base,
            (&Inst::Symbol(symbol, start), Some(bytes)) => {
                self.get_mut().symbol(symbol, start.wrapping_add(bytes as i32))
            }
            _ => self.push(Inst::PtrAdd(base, offset), Type::Ptr, flags),
        }
    }

    /// The address of a member.
    pub fn field(&mut self, base: Value, offset: u32) -> Value {
        let offset = self.constant(target::SIZE, offset.into());
        self.ptr_add(base, offset, Flags::INBOUNDS)
    }

    pub fn load(&mut self, ty: Type, address: Value, flags: Flags) -> Value {
        self.push(Inst::Load(address), ty, flags)
    }

    pub fn store(&mut self, value: Value, address: Value, flags: Flags) {
        self.push(Inst::Store { value, address }, Type::Void, flags);
    }

    /// Must come first in its block. Entries for blocks that turn out not to lead here are dropped
    /// by [`Self::finish`].
    pub fn phi(&mut self, ty: Type, incoming: Vec<(Block, Value)>) -> Value {
        self.push(Inst::Phi(incoming), ty, Flags::empty())
    }

    pub fn call(&mut self, callee: Value, args: Vec<Value>, signature: Signature) -> Value {
        let result = signature.result;
        self.push(Inst::Call(Box::new(Call { callee, args, signature })), result, Flags::empty())
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value], flags: Flags) -> Value {
        self.push(Inst::Intrinsic(intrinsic, args.into()), intrinsic.signature().1, flags)
    }

    /// Returns the value of each `Output` operand, in order.
    pub fn inline_asm(&mut self, asm: InlineAsm, flags: Flags) -> Vec<Value> {
        let roles: Vec<_> = asm.operands.iter().map(|operand| operand.role).collect();
        let asm = self.push(Inst::Asm(Box::new(asm)), Type::Void, flags);
        let output = |(index, role)| match role {
            AsmRole::Output(ty) => Some(self.push(Inst::AsmOutput(asm, index), ty, Flags::empty())),
            _ => None,
        };
        (0..).zip(roles).filter_map(output).collect()
    }

    /// Ends the current block, if there is one.
    pub fn terminate(&mut self, terminator: Terminator) {
        if let Some(block) = self.current.take() {
            self.get_mut()[block].terminator = terminator;
            self.get_mut()[block].loc = self.loc;
        }
    }

    pub fn jump(&mut self, target: Block) {
        self.terminate(Terminator::Jump(target));
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        match self.get().as_const(condition) {
            Some(bit) => self.jump(if bit != 0 { then } else { otherwise }),
            None => self.terminate(Terminator::Branch(condition, then, otherwise)),
        }
    }

    pub fn switch(&mut self, value: Value, default: Block, cases: Vec<(u64, Block)>) {
        self.terminate(Terminator::Switch(Box::new(Switch { value, default, cases })));
    }

    pub fn ret(&mut self, value: Option<Value>) {
        self.terminate(Terminator::Return(value));
    }

    pub fn unreachable(&mut self) {
        self.terminate(Terminator::Unreachable);
    }
}
