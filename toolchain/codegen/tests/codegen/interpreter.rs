//! Runs IR directly, to say what compiled code must compute.

use sd8516_ir::{
    Block, Function, Id, Inst, Intrinsic, Module, Passing, SymbolId, Table, Terminator, Type,
    Value, fold,
};

/// Each variable has this much room, at an address made from its number. A function's address is its number.
const OBJECT_BYTES: usize = 512;

pub struct Interpreter<'a> {
    module: &'a Module,
    memory: Vec<u8>,
}

struct Frame<'a> {
    function: &'a Function,
    args: Vec<u64>,
    slots: Vec<u64>,
    values: Table<Value, u64>,
}

impl Frame<'_> {
    fn get(&self, value: Value) -> u64 {
        match *self.function.inst(value) {
            Inst::Const(bits) => bits,
            Inst::Symbol(symbol, offset) => (symbol.index() * OBJECT_BYTES) as u64 + offset as u64,
            Inst::Slot(slot) => self.slots[slot.index()],
            Inst::Param(index) => self.args[index as usize],
            _ => self.values[value],
        }
    }
}

impl<'a> Interpreter<'a> {
    /// Variables start as zeros.
    pub fn new(module: &'a Module) -> Interpreter<'a> {
        Interpreter { module, memory: vec![0; module.symbols.len() * OBJECT_BYTES] }
    }

    pub fn contents(&self, variable: SymbolId) -> &[u8] {
        &self.memory[variable.index() * OBJECT_BYTES..]
            [..self.module[variable].variable().unwrap().size as usize]
    }

    fn allocate(&mut self, size: usize) -> u64 {
        self.memory.resize(self.memory.len() + size, 0);
        (self.memory.len() - size) as u64
    }

    pub fn call(&mut self, symbol: SymbolId, mut args: Vec<u64>) -> u64 {
        let (function, stack) = (self.module[symbol].function().unwrap(), self.memory.len());
        for (arg, param) in args.iter_mut().zip(&function.signature.params) {
            if let Passing::ByVal { size, .. } = param.passing {
                self.memory.extend_from_within(*arg as usize..*arg as usize + size as usize);
                *arg = self.memory.len() as u64 - u64::from(size);
            }
        }
        let slots = function.slots.iter().map(|slot| self.allocate(slot.size as usize)).collect();
        let mut frame =
            Frame { function, args, slots, values: Table::filled(function.values.len(), 0) };
        let mut block = Block::ENTRY;
        loop {
            for &value in &function[block].insts[function.phis(block).len()..] {
                frame.values[value] = self.execute(&frame, value);
            }
            let next = match &function[block].terminator {
                Terminator::Return(value) => {
                    self.memory.truncate(stack);
                    return value.map_or(0, |value| frame.get(value));
                }
                Terminator::Jump(target) => *target,
                Terminator::Branch(condition, then, otherwise) => {
                    *[otherwise, then][frame.get(*condition) as usize]
                }
                Terminator::Switch(switch) => switch
                    .cases
                    .iter()
                    .find(|case| case.0 == frame.get(switch.value))
                    .map_or(switch.default, |case| case.1),
                Terminator::Unreachable => panic!("reached `unreachable`"),
            };
            let passed: Vec<_> = function
                .phis(next)
                .iter()
                .map(|&phi| frame.get(function.incoming(phi, block).unwrap()))
                .collect();
            function
                .phis(next)
                .iter()
                .zip(passed)
                .for_each(|(&phi, bits)| frame.values[phi] = bits);
            block = next;
        }
    }

    fn execute(&mut self, frame: &Frame, value: Value) -> u64 {
        let (function, get) = (frame.function, |value| frame.get(value));
        let (ty, at) = (function.ty(value), |value| frame.get(value) as usize);
        match *function.inst(value) {
            Inst::Binary(op, a, b) => return fold::binary(op, ty, get(a), get(b)).unwrap(),
            Inst::Unary(op, a) => return fold::unary(op, ty, get(a)),
            Inst::Cast(op, a) => return fold::cast(op, function.ty(a), ty, get(a)).unwrap(),
            Inst::Compare(predicate, a, b) => {
                return fold::compare(predicate, function.ty(a), get(a), get(b)).into();
            }
            Inst::Select(condition, a, b) => return get(if get(condition) != 0 { a } else { b }),
            Inst::PtrAdd(a, b) => return (get(a) + get(b)) & Type::Ptr.mask(),
            Inst::Load(address) => {
                return self.memory[at(address)..][..ty.bytes() as usize]
                    .iter()
                    .rfold(0, |all, &byte| all << 8 | u64::from(byte));
            }
            Inst::Call(ref call) => {
                return self.call(
                    SymbolId::new(at(call.callee) / OBJECT_BYTES),
                    call.args.iter().map(|&arg| get(arg)).collect(),
                );
            }
            Inst::Intrinsic(Intrinsic::Alloca, ref args) => return self.allocate(at(args[0])),
            Inst::Store { value, address } => {
                let size = function.ty(value).bytes() as usize;
                self.memory[at(address)..][..size]
                    .copy_from_slice(&get(value).to_le_bytes()[..size]);
            }
            Inst::Intrinsic(Intrinsic::MemMove, ref args) => {
                self.memory.copy_within(at(args[1])..at(args[1]) + at(args[2]), at(args[0]))
            }
            Inst::Intrinsic(Intrinsic::MemSet, ref args) => {
                self.memory[at(args[0])..][..at(args[2])].fill(get(args[1]) as u8)
            }
            ref other => panic!("the interpreter lacks {other:?}"),
        }
        0
    }
}
