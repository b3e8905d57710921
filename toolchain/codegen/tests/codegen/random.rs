//! Random modules with many live values, calls, loops and switches. Compiled, they must compute what the interpreter does.

use fastrand::Rng;
use sd8516_codegen::{Goal, Options};
use sd8516_ir::{
    BinaryOp, Block, Builder, Data, Definition, Extension, Flags, Inst, Intrinsic, Linkage, Module,
    Param, Passing, Predicate, Signature, Symbol, SymbolId, Type, UnaryOp, Value, Variable, llvm,
};
use sd8516_opt::Level;

use crate::arithmetic::{INTEGERS, awkward_number, needs_library};
use crate::guest::{GOALS, Guest, assembly, compile, division_helpers, options};
use crate::interpreter::Interpreter;

const SEEDS: u64 = 300;
const ARRAY_BYTES: u32 = 400;

struct Generator<'a> {
    rng: &'a mut Rng,
    module: &'a Module,
    builder: Builder,
    /// The current value of each variable.
    variables: Vec<Value>,
    arrays: Vec<Value>,
    /// Values of this block that expressions may use again.
    recent: Vec<Value>,
    loop_depth: u32,
}

impl Generator<'_> {
    fn integer_type(&mut self) -> Type {
        INTEGERS[self.rng.choice([0, 1, 1, 1, 2, 2, 2, 3]).unwrap()]
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Value {
        let value = match self.rng.u8(if depth == 0 { 0..5 } else { 0..16 }) {
            0 => self.builder.constant(ty, awkward_number(self.rng, ty)),
            1 if !self.recent.is_empty() => self.rng.choice(&self.recent).copied().unwrap(),
            1..=4 => self.rng.choice(&self.variables).copied().unwrap(),
            5 => {
                let (condition, a, b) = (
                    self.condition(depth - 1),
                    self.expression(ty, depth - 1),
                    self.expression(ty, 0),
                );
                self.builder.select(condition, a, b)
            }
            6 => self.condition(depth - 1),
            7 | 8 => {
                let (address, loaded) = (self.address(), self.integer_type());
                self.builder.load(loaded, address, Flags::empty())
            }
            9 => {
                let operand = self.expression(ty, depth - 1);
                self.builder.unary(
                    self.rng.choice([UnaryOp::Ctlz, UnaryOp::Cttz, UnaryOp::Bswap]).unwrap(),
                    operand,
                )
            }
            10 => {
                let other = self.integer_type();
                self.expression(other, depth - 1)
            }
            _ => self.binary(ty, depth - 1),
        };
        let value = self.builder.resize(value, ty, self.rng.bool());
        self.recent.push(value);
        value
    }

    fn binary(&mut self, ty: Type, depth: u32) -> Value {
        use BinaryOp::*;
        let op = self
            .rng
            .choice(BinaryOp::ALL)
            .copied()
            .filter(|&op| !needs_library(op, ty))
            .unwrap_or(Add);
        let (a, mut b) = (self.expression(ty, depth), self.expression(ty, depth));
        if op.is_division() {
            b = self.builder.binary_const(Or, b, 1 << self.rng.u32(..4));
        } else if matches!(op, Shl | LShr | AShr) {
            b = self.builder.binary_const(And, b, u64::from(ty.bits()) - 1);
        }
        self.builder.binary(op, a, b)
    }

    fn condition(&mut self, depth: u32) -> Value {
        if depth > 0 && self.rng.u8(..4) == 0 {
            let (a, b) = (self.condition(depth - 1), self.condition(depth - 1));
            return self.builder.binary(
                self.rng.choice([BinaryOp::And, BinaryOp::Or, BinaryOp::Xor]).unwrap(),
                a,
                b,
            );
        }
        let ty = self.integer_type();
        let a = self.expression(ty, depth);
        let b = if self.rng.u8(..3) == 0 {
            self.builder.constant(ty, 0)
        } else {
            self.expression(ty, 0)
        };
        // The builder would fold a branch on constants, and leave blocks that cannot be reached.
        let compare = Inst::Compare(*self.rng.choice(Predicate::ALL).unwrap(), a, b);
        let value =
            self.builder.function.add_inst(compare, Type::I1, Flags::empty(), Default::default());
        let block = self.builder.current_block();
        self.builder.function[block].insts.push(value);
        value
    }

    /// A number up to `mask`.
    fn small(&mut self, ty: Type, mask: u64) -> Value {
        let narrow = self.integer_type();
        let any = self.expression(narrow, 0);
        let masked = self.builder.binary_const(BinaryOp::And, any, mask);
        self.builder.resize(masked, ty, self.rng.bool())
    }

    /// An address with at least 128 bytes after it.
    fn address(&mut self) -> Value {
        let mut address = self.rng.choice(&self.arrays).copied().unwrap();
        for _ in 0..self.rng.u8(..3) {
            let index = self.small(Type::I32, 7);
            let offset = self.builder.binary_const(
                BinaryOp::Mul,
                index,
                self.rng.choice([1, 2, 4, 8, 12]).unwrap(),
            );
            address = self.builder.ptr_add(address, offset, Flags::empty());
        }
        self.builder.field(address, self.rng.u32(..3) * self.rng.u32(..40))
    }

    fn assign(&mut self, value: Value, among: &[usize]) {
        if let Some(&variable) = self.rng.choice(among) {
            self.variables[variable] = self.builder.resize(
                value,
                self.builder.ty(self.variables[variable]),
                self.rng.bool(),
            );
        }
    }

    fn statements(&mut self, depth: u32, mutable: &[usize]) {
        self.recent.clear();
        for _ in 0..self.rng.u8(1..6) {
            let ty = self.integer_type();
            match self.rng.u8(if depth == 0 { 0..11 } else { 0..20 }) {
                0..=4 => {
                    let value = self.expression(ty, 2);
                    self.assign(value, mutable);
                }
                5 | 6 => {
                    let (value, address) = (self.expression(ty, 1), self.address());
                    self.builder.store(value, address, Flags::empty());
                }
                7 if self.rng.bool() => self.initialiser(),
                7 => self.block_operation(),
                8..=10 => self.call().into_iter().for_each(|result| self.assign(result, mutable)),
                11..=13 => self.conditional(depth - 1, mutable),
                14 => self.switch(ty, depth - 1, mutable),
                15..=17 => self.cascade(mutable),
                _ => self.counted_loop(depth - 1, mutable),
            }
        }
    }

    /// Stores of numbers close to each other.
    fn initialiser(&mut self) {
        let (start, ty) = (self.address(), self.integer_type());
        for _ in 0..4 {
            let (address, number) = (
                self.builder.field(start, self.rng.u32(..4) * ty.bytes()),
                self.builder.constant(ty, self.rng.u64(..)),
            );
            self.builder.store(number, address, Flags::empty());
        }
    }

    fn block_operation(&mut self) {
        let to = self.address();
        let count = match self.rng.u8(..3) {
            0 => self.small(Type::I32, 127),
            kind => {
                self.builder.constant(Type::I32, self.rng.u64(..[10, 128][usize::from(kind) - 1]))
            }
        };
        let (intrinsic, source) = if self.rng.bool() {
            (Intrinsic::MemMove, self.address())
        } else {
            (Intrinsic::MemSet, self.expression(Type::I8, 0))
        };
        self.builder.intrinsic(intrinsic, &[to, source, count], Flags::empty());
    }

    fn call(&mut self) -> Option<Value> {
        let callees: Vec<_> = self.module.bodies().collect();
        let (symbol, function) = self.rng.choice(callees).filter(|_| self.loop_depth < 2)?;
        let argument = |param: &Param| {
            if param.ty == Type::Ptr { self.address() } else { self.expression(param.ty, 0) }
        };
        let args = function.signature.params.iter().map(argument).collect();
        let mut callee = self.builder.symbol(symbol);
        if self.rng.u8(..8) == 0 {
            let (any, zero) = (self.small(Type::I32, 7), self.builder.constant(Type::I32, 8));
            let zero = self.builder.binary(BinaryOp::UDiv, any, zero);
            callee = self.builder.ptr_add(callee, zero, Flags::empty());
        }
        Some(self.builder.call(callee, args, function.signature.clone()))
    }

    /// Fills each arm. One may fall into the next, or return. Then joins those that go on.
    fn arms(&mut self, arms: &[Block], depth: u32, mutable: &[usize], from: Block) {
        let (before, join) = (self.variables.clone(), self.builder.new_block());
        let (mut joining, mut falling) = (Vec::new(), None);
        for (index, &arm) in arms.iter().enumerate() {
            self.join(arm, falling.take().into_iter().chain([(from, before.clone())]).collect());
            if self.rng.u8(..4) != 0 {
                self.statements(depth, mutable);
            }
            let state = (self.builder.current_block(), self.variables.clone());
            match (arms.get(index + 1), self.rng.u8(..8)) {
                (Some(_), 0) => self.finish(),
                (Some(&next), 1) => {
                    self.builder.jump(next);
                    falling = Some(state);
                }
                _ => {
                    self.builder.jump(join);
                    joining.push(state);
                }
            }
        }
        self.join(join, joining);
    }

    fn join(&mut self, block: Block, states: Vec<(Block, Vec<Value>)>) {
        self.builder.switch_to(block);
        self.recent.clear();
        self.variables.clone_from(&states[0].1);
        for (index, variable) in self.variables.iter_mut().enumerate() {
            if states.iter().any(|(_, values)| values[index] != *variable) {
                let incoming = states.iter().map(|(from, values)| (*from, values[index])).collect();
                *variable = self.builder.phi(self.builder.ty(*variable), incoming);
            }
        }
    }

    fn conditional(&mut self, depth: u32, mutable: &[usize]) {
        let (condition, from) = (self.condition(1), self.builder.current_block());
        let arms = [(); 2].map(|()| self.builder.new_block());
        self.builder.branch(condition, arms[0], arms[1]);
        self.arms(&arms, depth, mutable, from);
    }

    /// Tiny branches on a few conditions, with an address built up between them: work for the passes that copy blocks.
    fn cascade(&mut self, mutable: &[usize]) {
        let mut conditions = vec![self.condition(0)];
        let mut addresses = vec![self.rng.choice(&self.arrays).copied().unwrap()];
        let mut numbers = vec![self.expression(Type::I16, 0)];
        for _ in 0..self.rng.u8(2..6) {
            let (address, number) =
                (*self.rng.choice(&addresses).unwrap(), *self.rng.choice(&numbers).unwrap());
            let (condition, from) =
                (*self.rng.choice(&conditions).unwrap(), self.builder.current_block());
            let [then, join] = [(); 2].map(|()| self.builder.new_block());
            self.builder.branch(condition, then, join);
            self.builder.switch_to(then);
            if self.rng.bool() {
                self.builder.store(number, address, Flags::empty());
            }
            let [first, second] =
                [(); 2].map(|()| self.builder.constant(Type::I16, self.rng.u64(..3)));
            let first = if self.rng.bool() {
                first
            } else {
                self.builder.load(Type::I16, address, Flags::empty())
            };
            self.builder.jump(join);
            self.builder.switch_to(join);
            let chosen = self.builder.phi(Type::I16, vec![(then, first), (from, second)]);
            let flag = self.builder.phi(Type::I16, vec![(then, second), (from, number)]);
            numbers.extend([chosen, flag]);
            match self.rng.u8(..4) {
                0 => numbers.push(self.builder.load(Type::I16, address, Flags::VOLATILE)),
                1 => conditions.push(self.builder.compare(Predicate::Ne, chosen, second)),
                _ => {
                    let index = self.builder.binary_const(BinaryOp::And, number, 31);
                    let offset = self.builder.resize(index, Type::I32, false);
                    addresses.push(self.builder.ptr_add(address, offset, Flags::empty()));
                }
            }
        }
        self.recent.clear();
        let loaded = self.builder.load(Type::I16, addresses[addresses.len() - 1], Flags::empty());
        let number = *self.rng.choice(&numbers).unwrap();
        let result = self.builder.binary(BinaryOp::Add, loaded, number);
        self.assign(result, mutable);
    }

    fn switch(&mut self, ty: Type, depth: u32, mutable: &[usize]) {
        let (first, spread) =
            (awkward_number(self.rng, ty), self.rng.choice([1, 1, 2, 7]).unwrap());
        let small = self.small(ty, 15);
        let scaled = self.builder.binary_const(BinaryOp::Mul, small, spread);
        let (value, from) =
            (self.builder.binary_const(BinaryOp::Add, scaled, first), self.builder.current_block());
        let arms: Vec<_> = (0..self.rng.usize(2..7)).map(|_| self.builder.new_block()).collect();
        let mut targets = arms.clone();
        targets.extend((arms.len()..14).map(|_| self.rng.choice(&arms).copied().unwrap()));
        self.rng.shuffle(&mut targets);
        let cases = (0..)
            .zip(targets)
            .map(|(number, arm)| (first.wrapping_add(number * spread) & ty.mask(), arm));
        self.builder.switch(value, arms[0], cases.collect());
        self.arms(&arms, depth.saturating_sub(1), mutable, from);
    }

    /// A loop that walks a pointer, and changes some of the variables.
    fn counted_loop(&mut self, depth: u32, mutable: &[usize]) {
        let mutable: Vec<_> = mutable.iter().copied().filter(|_| self.rng.bool()).collect();
        let (ty, start, trips) = (self.integer_type(), self.address(), self.rng.u32(1..4));
        let (end, before) =
            (self.builder.field(start, trips * ty.bytes()), self.builder.current_block());
        let [header, exit] = [(); 2].map(|()| self.builder.new_block());
        self.builder.continue_in(header);
        let pointer = self.builder.phi(Type::Ptr, vec![(before, start)]);
        let mut phis = vec![pointer];
        for &index in &mutable {
            let initial = self.variables[index];
            self.variables[index] =
                self.builder.phi(self.builder.ty(initial), vec![(before, initial)]);
            phis.push(self.variables[index]);
        }
        let counter = self.rng.choice(&mutable).map(|&index| (index, self.variables[index]));
        if let Some((index, old)) = counter {
            self.variables[index] =
                self.builder.binary_const(BinaryOp::Add, old, self.rng.u64(..4).wrapping_sub(1));
        }
        let mutable_inside: Vec<_> = mutable
            .iter()
            .copied()
            .filter(|&index| counter.is_none_or(|(own, _)| own != index))
            .collect();
        self.loop_depth += 1;
        self.statements(depth, &mutable_inside);
        self.loop_depth -= 1;
        let next = self.builder.field(pointer, ty.bytes());
        let element = self.builder.load(ty, pointer, Flags::empty());
        self.assign(element, &mutable_inside);
        counter.into_iter().for_each(|(_, old)| self.assign(old, &mutable_inside));
        let (again, latch) =
            (self.builder.compare(Predicate::Ne, next, end), self.builder.current_block());
        for (phi, value) in phis
            .into_iter()
            .zip([next].into_iter().chain(mutable.iter().map(|&index| self.variables[index])))
        {
            if let Inst::Phi(incoming) = &mut self.builder.function[phi].inst {
                incoming.push((latch, value));
            }
        }
        self.builder.branch(again, header, exit);
        self.builder.switch_to(exit);
        // What the last trip started with is still wanted after it.
        let last =
            counter.map_or_else(|| self.builder.load(ty, pointer, Flags::empty()), |(_, old)| old);
        self.assign(last, &mutable_inside);
    }

    /// Returns a mixture of most variables, or what a last call gives.
    fn finish(&mut self) {
        let ty = self.builder.function.signature.result;
        let mut result = self.expression(ty, 0);
        if self.rng.u8(..4) == 0 {
            result = self.call().map_or(result, |result| self.builder.resize(result, ty, false));
        } else {
            for variable in self.variables.clone() {
                let part = self.builder.resize(variable, ty, self.rng.bool());
                result = self.builder.binary(
                    self.rng.choice([BinaryOp::Add, BinaryOp::Xor, BinaryOp::Sub]).unwrap(),
                    result,
                    part,
                );
            }
        }
        self.builder.ret(Some(result));
    }
}

fn signature(rng: &mut Rng) -> Signature {
    let param = |_| match rng.u8(..12) {
        0 => {
            Param { passing: Passing::ByVal { size: rng.u32(8..20), align: 1 }, ..Type::Ptr.into() }
        }
        _ => Param {
            extension: rng.choice([Extension::Sign, Extension::Zero]).unwrap(),
            ..rng.choice(INTEGERS).unwrap().into()
        },
    };
    let params: Vec<_> = (0..9).map(param).collect();
    Signature {
        params: params[..rng.usize(1..9)].into(),
        ..Signature::new(&[], rng.choice(INTEGERS).unwrap())
    }
}

fn add_function(
    rng: &mut Rng,
    module: &mut Module,
    array: SymbolId,
    signature: Signature,
    name: String,
    linkage: Linkage,
) -> SymbolId {
    let mut builder = Builder::new(signature.clone());
    let mut arrays = vec![builder.symbol(array)];
    let size = builder.constant(Type::I32, ARRAY_BYTES.into());
    match rng.u8(..6) {
        0 => arrays.push(builder.intrinsic(Intrinsic::Alloca, &[size], Flags::empty())),
        1 | 2 => arrays.push(builder.slot(ARRAY_BYTES, rng.choice([1, 1, 8]).unwrap())),
        _ => {}
    }
    if let [global, local] = arrays[..] {
        builder.intrinsic(Intrinsic::MemMove, &[local, global, size], Flags::empty());
    }
    let receive = |(index, param): (usize, &Param)| {
        let value = builder.param(index);
        if param.ty == Type::Ptr { builder.load(Type::I64, value, Flags::empty()) } else { value }
    };
    let variables = signature.params.iter().enumerate().map(receive).collect();
    let mut generator =
        Generator { rng, module, builder, variables, arrays, recent: Vec::new(), loop_depth: 0 };
    for _ in 0..generator.rng.u8(..5).pow(2) {
        let ty = generator.integer_type();
        let value = generator.expression(ty, 1);
        generator.variables.push(value);
    }
    let (depth, all) = (generator.rng.u32(..4), (0..generator.variables.len()).collect::<Vec<_>>());
    generator.statements(depth, &all);
    generator.finish();
    let function = generator.builder.finish();
    module.add(Symbol::new(name, linkage, Definition::Function(function.into())))
}

fn check(seed: u64) {
    let (mut rng, mut module) = (Rng::with_seed(seed), Module::default());
    let variable = Variable { size: ARRAY_BYTES, constant: false, data: Some(Data::default()) };
    let array = module.add(Symbol::new("array", Linkage::External, Definition::Variable(variable)));
    for index in 0..rng.u8(..4) {
        let (signature, linkage) =
            (signature(&mut rng), if rng.bool() { Linkage::Private } else { Linkage::External });
        add_function(&mut rng, &mut module, array, signature, format!("f{index}"), linkage);
    }
    let signature = Signature::new(&[Type::I64; 2], Type::I64);
    let entry =
        add_function(&mut rng, &mut module, array, signature, "entry".into(), Linkage::External);
    let levels = [Level::O1, Level::O2, Level::Os].map(|level| (level, Goal::Speed));
    for (level, goal) in
        GOALS.map(|goal| (Level::O0, goal)).into_iter().chain([levels[seed as usize % 3]])
    {
        let mut optimised = module.clone();
        let passes = sd8516_opt::Options { level, verify: true, ..Default::default() };
        sd8516_opt::optimise(&mut optimised, &passes)
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        let object = compile(
            &optimised,
            &Options { whole_program: seed.is_multiple_of(2), ..options(goal) },
        );
        let (mut guest, mut interpreter) =
            (Guest::link(vec![object, division_helpers()]), Interpreter::new(&module));
        for _ in 0..6 {
            let [a, b] = [(); 2].map(|()| awkward_number(&mut rng, Type::I64));
            let (actual, expected) =
                (guest.call("entry", a, b), interpreter.call(entry, vec![a, b]));
            let contents =
                &guest.memory.bytes_from(guest.address_of("array"))[..ARRAY_BYTES as usize];
            assert!(
                actual == Ok(expected) && contents == interpreter.contents(array),
                "seed {seed}, {level:?}, {goal:?}: entry({a:#x}, {b:#x}) gave {actual:x?}, not {expected:#x}, or left other bytes\n{}\n{}",
                llvm::print(&module),
                assembly(&optimised, goal),
            );
        }
    }
}

/// `SD8516_SEEDS=100000` makes a longer search.
#[test]
fn random_modules_compute_what_the_interpreter_does() {
    (0..std::env::var("SD8516_SEEDS").map_or(SEEDS, |count| count.parse().unwrap()))
        .for_each(check);
}
