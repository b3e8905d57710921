//! Random expressions, under random conditions, must compute the same after they are optimised, and
//! keep every `nsw` and `nuw` promise that the optimiser adds.

use fastrand::Rng;
use sd8516_ir::{
    BinaryOp, Block, Builder, Definition, Flags, Function, Inst, Linkage, Module, Predicate,
    Signature, Symbol, Table, Terminator, Type, Value, fold, llvm,
};
use sd8516_opt::{Options, optimise};

const SEEDS: u64 = 4000;
const TYPES: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

fn number(rng: &mut Rng, ty: Type) -> u64 {
    let bits = match rng.u8(..6) {
        0 | 1 => rng.i64(-2..=8) as u64,
        2 => 1 << rng.u32(..ty.bits()),
        3 => (1u64 << rng.choice([7, 8, 15, 16, 31, 32, 63]).unwrap())
            .wrapping_add(rng.i64(-2..=1) as u64),
        4 => rng.i64(-300..300) as u64,
        _ => rng.u64(..),
    };
    bits & ty.mask()
}

struct Generator {
    rng: Rng,
    builder: Builder,
    values: Vec<Value>,
}

impl Generator {
    fn operand(&mut self, ty: Type, depth: u32) -> Value {
        if self.rng.bool() {
            self.builder.constant(ty, number(&mut self.rng, ty))
        } else {
            self.expression(ty, depth)
        }
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Value {
        use BinaryOp::*;
        let value = match if depth == 0 { 0 } else { self.rng.u8(..12) } {
            0 => self.rng.choice(&self.values).copied().unwrap(),
            1..=3 => {
                let other = self.rng.choice(TYPES).unwrap();
                self.expression(other, depth - 1)
            }
            4 => self.condition(depth - 1),
            5 => {
                let (condition, a, b) =
                    (self.condition(depth - 1), self.operand(ty, depth - 1), self.operand(ty, 0));
                self.builder.select(condition, a, b)
            }
            _ => {
                let op = self
                    .rng
                    .choice([
                        Add, Add, Sub, Mul, And, And, Or, Xor, Shl, LShr, AShr, UDiv, SDiv, URem,
                        SRem,
                    ])
                    .unwrap();
                let (mut a, mut b) = (self.expression(ty, depth - 1), self.operand(ty, depth - 1));
                if matches!(op, Shl | LShr | AShr) {
                    b = self.builder.binary_const(And, b, u64::from(ty.bits()) - 1);
                } else if self.rng.u8(..5) == 0 {
                    (a, b) = (b, a);
                }
                let promises = matches!(op, Add | Sub | Mul | Shl) && self.rng.u8(..3) == 0;
                self.builder.binary_with(
                    op,
                    a,
                    b,
                    if promises { Flags::NSW } else { Flags::empty() },
                )
            }
        };
        self.values.push(value);
        self.builder.resize(value, ty, self.rng.bool())
    }

    fn condition(&mut self, depth: u32) -> Value {
        let ty = self.rng.choice(TYPES).unwrap();
        let a = if self.rng.bool() {
            self.rng.choice(&self.values).copied().filter(|&a| self.builder.ty(a) != Type::I1)
        } else {
            None
        };
        let a = a.unwrap_or_else(|| self.expression(ty, depth));
        let b = self.operand(self.builder.ty(a), 0);
        self.builder.compare(*self.rng.choice(Predicate::ALL).unwrap(), a, b)
    }
}

fn generate(seed: u64) -> Function {
    let mut builder = Builder::new(Signature::new(&TYPES, Type::I64));
    let values = (0..TYPES.len()).map(|index| builder.param(index)).collect();
    let mut generator = Generator { rng: Rng::with_seed(seed), builder, values };
    let bail = generator.builder.new_block();
    for _ in 0..generator.rng.u8(..4) {
        let (depth, next) = (generator.rng.u32(..3), generator.builder.new_block());
        let condition = generator.condition(depth);
        generator.builder.branch(condition, next, bail);
        generator.builder.switch_to(next);
    }
    let (ty, depth) = (generator.rng.choice(TYPES).unwrap(), generator.rng.u32(1..5));
    let result = generator.expression(ty, depth);
    let mut builder = generator.builder;
    let result = builder.resize(result, Type::I64, false);
    builder.ret(Some(result));
    builder.switch_to(bail);
    let marker = builder.constant(Type::I64, 12345);
    builder.ret(Some(marker));
    builder.finish()
}

/// `None` if the function divides by zero, or breaks a promise.
fn evaluate(function: &Function, args: [u64; 4]) -> Option<u64> {
    let leaf = |node: &sd8516_ir::Node| match node.inst {
        Inst::Const(bits) => bits,
        Inst::Param(index) => args[index as usize],
        _ => 0,
    };
    let mut values: Table<Value, u64> = function.values.iter().map(leaf).collect();
    let (mut previous, mut block) = (Block::ENTRY, Block::ENTRY);
    loop {
        for &value in &function[block].insts {
            let node = &function[value];
            values[value] = match node.inst {
                Inst::Binary(op, a, b) => checked(op, node.ty, values[a], values[b], node.flags)?,
                Inst::Cast(_, a)
                    if node.flags.contains(Flags::NON_NEGATIVE)
                        && function.ty(a).signed(values[a]) < 0 =>
                {
                    return None;
                }
                Inst::Cast(op, a) => fold::cast(op, function.ty(a), node.ty, values[a])?,
                Inst::Compare(predicate, a, b) => {
                    fold::compare(predicate, function.ty(a), values[a], values[b]).into()
                }
                Inst::Select(condition, a, b) => values[if values[condition] != 0 { a } else { b }],
                _ => values[function.incoming(value, previous).unwrap()],
            };
        }
        let next = match function[block].terminator {
            Terminator::Jump(next) => next,
            Terminator::Branch(condition, then, otherwise) => {
                [otherwise, then][values[condition] as usize]
            }
            ref other => return Some(values[other.operand().unwrap()]),
        };
        (previous, block) = (block, next);
    }
}

fn checked(op: BinaryOp, ty: Type, a: u64, b: u64, flags: Flags) -> Option<u64> {
    let result = fold::binary(op, ty, a, b)?;
    let is_exact = |[a, b, result]: [i128; 3]| match op {
        BinaryOp::Add => a + b == result,
        BinaryOp::Sub => a - b == result,
        BinaryOp::Mul => a.checked_mul(b) == Some(result),
        BinaryOp::Shl => a << b == result,
        BinaryOp::SDiv | BinaryOp::SRem => (a, b) != (ty.signed(ty.sign_bit()).into(), -1),
        _ => true,
    };
    let signed_holds = !(flags.contains(Flags::NSW) || op.is_division())
        || is_exact([a, b, result].map(|bits| ty.signed(bits).into()));
    (signed_holds && (!flags.contains(Flags::NUW) || is_exact([a, b, result].map(i128::from))))
        .then_some(result)
}

#[test]
fn optimised_expressions_keep_their_values() {
    for seed in 0..std::env::var("SD8516_SEEDS").map_or(SEEDS, |count| count.parse().unwrap()) {
        let mut before = Module::default();
        let id = before.add(Symbol::new(
            "f",
            Linkage::External,
            Definition::Function(generate(seed).into()),
        ));
        let mut after = before.clone();
        optimise(&mut after, &Options { verify: true, ..Options::default() })
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        let mut rng = Rng::with_seed(!seed);
        for _ in 0..40 {
            let args = TYPES.map(|ty| number(&mut rng, ty));
            let [expected, actual] =
                [&before, &after].map(|module| evaluate(module[id].function().unwrap(), args));
            assert!(
                expected.is_none() || actual == expected,
                "seed {seed}: {args:x?} gave {actual:x?}, not {expected:x?}\n{}\n{}",
                llvm::print(&before),
                llvm::print(&after)
            );
        }
    }
}
