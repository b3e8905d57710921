//! The semantics, compiled once for each common operation and shape.

use sd8516_isa::Width::{Byte, Far, Long, Quad, Word};
use sd8516_isa::{ADDRESS_MASK, Condition, Op, Width};

use super::steps::Step;
use super::values::{SlowWay, Values};
use crate::operands::Source::{Constant, Memory as Mem, Pairs, Register};
use crate::operands::{Indexing, Operands, Shape};
use crate::semantics::{Control, TABLE_CYCLES, TAKEN_CYCLES, execute, table_entry};
use crate::{Cpu, Fault, Memory};

/// Runs the first of the steps, and hands on to the next while control falls through and cycles are left.
/// That is a jump in an optimised build, and a run of steps is too short to fill the stack in any other.
pub(super) type Handler = fn(&mut Cpu, &mut Memory, &[Step], i64) -> Progress;

/// Where a run of handlers stopped, in two registers.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// Before the step that it stopped at. It is one less than the cycles to the deadline, so its sign is the test.
    pub cycles_left: i64,
    /// How many steps there are from that one on, and above them its outcome.
    place: u64,
}

impl Progress {
    #[inline(always)]
    fn new(steps: &[Step], cycles_left: i64, outcome: Outcome) -> Progress {
        Progress { cycles_left, place: steps.len() as u64 | u64::from(outcome.0) << 32 }
    }

    #[inline(always)]
    pub fn steps_left(self) -> usize {
        self.place as u32 as usize
    }

    /// [`Outcome::NEXT`] if the cycles ran out before it.
    #[inline(always)]
    pub fn outcome(self) -> Outcome {
        Outcome((self.place >> 32) as u32)
    }
}

/// What a handler did, in one register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Outcome(u32);

impl Outcome {
    pub const NEXT: Outcome = Outcome(u32::MAX);
    /// Nothing: the instruction needs the careful way.
    pub const REFUSED: Outcome = Outcome(u32::MAX - 1);
    /// Nothing: this step only stands for the one at its address.
    pub const LINK: Outcome = Outcome(u32::MAX - 2);

    /// `extra_cycles` is at most those of a burst.
    #[inline(always)]
    fn to(address: u32, extra_cycles: u32) -> Outcome {
        Outcome(address & ADDRESS_MASK | extra_cycles << 24)
    }

    /// Where control went, and what that cost beyond the instruction's fixed cycles.
    #[inline(always)]
    pub fn transfer(self) -> Option<(u32, u32)> {
        (self.0 < Outcome::LINK.0).then_some((self.0 & ADDRESS_MASK, self.0 >> 24))
    }

    #[inline(always)]
    pub fn of<S>(
        control: Control<u64>,
        path: &Values<S>,
        address: u32,
        operands: &Operands,
        op: Op,
    ) -> Outcome {
        match control {
            Control::Next if !matches!(op, Op::Memcopy | Op::Memfill) => Outcome::NEXT,
            Control::Next | Control::Repeat(0) => Outcome::to(operands.next, path.spent),
            Control::Repeat(_) => Outcome::to(address, path.spent),
            Control::Jump(target) => Outcome::to(target as u32, 0),
            Control::Branch(0) => Outcome::NEXT,
            Control::Branch(_) => Outcome::to(operands.constant as u32, TAKEN_CYCLES),
            Control::Table(index) => match table_entry(operands, index as u32) {
                Some(entry) => {
                    Outcome::to(path.memory.load(Width::Far, entry) as u32, TABLE_CYCLES)
                }
                None => Outcome::NEXT,
            },
            Control::Draw(_) | Control::System => Outcome::REFUSED,
        }
    }
}

struct GiveUp;

impl SlowWay for GiveUp {
    type Refusal = ();

    #[inline(always)]
    fn store(&mut self, _: &Cpu, _: &mut Memory, _: u32, _: &[u8], _: u32) -> Result<(), ()> {
        Err(())
    }

    #[inline(always)]
    fn fault(_: Fault) {}
}

// Without optimisation nothing would prune the copies, and compiling them takes tens of gigabytes.
#[cfg_attr(not(debug_assertions), inline(always))]
fn run(
    cpu: &mut Cpu,
    memory: &mut Memory,
    steps: &[Step],
    cycles_left: i64,
    op: Op,
    shape: Shape,
) -> Progress {
    let [step, next, ..] = steps else {
        return Progress::new(steps, cycles_left, Outcome::REFUSED);
    };
    let mut path = Values { cpu, memory, slow_way: GiveUp, spent: 0 };
    let outcome = match execute(&mut path, op, shape, &step.operands) {
        Ok(control) => Outcome::of(control, &path, step.address(), &step.operands, op),
        Err(()) => Outcome::REFUSED,
    };
    if outcome != Outcome::NEXT {
        return Progress::new(steps, cycles_left, outcome);
    }
    let cycles_left = cycles_left - i64::from(step.cycles);
    if cycles_left < 0 {
        std::hint::cold_path();
        return Progress::new(&steps[1..], cycles_left, Outcome::NEXT);
    }
    (next.handler)(cpu, memory, &steps[1..], cycles_left)
}

pub(super) const REFUSE: Handler =
    |_, _, steps, cycles_left| Progress::new(steps, cycles_left, Outcome::REFUSED);
pub(super) const LINK: Handler =
    |_, _, steps, cycles_left| Progress::new(steps, cycles_left, Outcome::LINK);

/// Makes a handler for every operation in the first list with every shape in the second, and returns the one that fits.
macro_rules! specialise {
    ($op:ident, $shape:ident, [$($ops:expr),*], $shapes:tt) => {$(
        if $op == $ops {
            specialise!(@shapes $ops, $shape, $shapes);
        }
    )*};
    (@shapes $op:expr, $shape:ident, [$($shapes:expr),*]) => {$(
        if $shape == const { $shapes } {
            return Some(|cpu, memory, steps, cycles| run(cpu, memory, steps, cycles, $op, const { $shapes }));
        }
    )*};
}

const fn same(width: Width) -> Shape {
    Shape::new(width, Register(width))
}

const fn constant(width: Width) -> Shape {
    Shape::new(width, Constant)
}

const fn from(width: Width, source: Width) -> Shape {
    Shape::new(width, Register(source))
}

const fn addressed(shape: Shape, base: Width, indexing: Indexing) -> Shape {
    Shape { base, indexing, ..shape }
}

pub(super) fn choose(op: Op, shape: Shape) -> Handler {
    let special = match shape.source {
        Mem(_) => memory_access(op, shape),
        _ if op == Op::Poke => memory_access(op, shape),
        _ if op.condition().is_some() => conditional(op, shape),
        _ => arithmetic(op, shape),
    };
    special.unwrap_or(|cpu, memory, steps, cycles| {
        run(cpu, memory, steps, cycles, steps[0].op, steps[0].shape)
    })
}

fn arithmetic(op: Op, shape: Shape) -> Option<Handler> {
    use Op::*;
    specialise!(
        op,
        shape,
        [Mov, Ld, Add, Sub, Cmp, And, Or, Xor, Test, Shl, Shr],
        [constant(Byte), constant(Word)]
    );
    specialise!(
        op,
        shape,
        [Mov, Add, Sub, Cmp, And, Or, Xor, Test],
        [same(Byte), same(Word), same(Long)]
    );
    specialise!(
        op,
        shape,
        [Mov, Ld, Add, Sub, Cmp, And, Or, Xor, Test, Shl, Shr, Rol],
        [constant(Long)]
    );
    specialise!(
        op,
        shape,
        [Adc, Sbc, Mul, Mulh, Mulhs, Div, Mod, Sar],
        [same(Word), constant(Word), constant(Long)]
    );
    specialise!(op, shape, [Adc, Sbc, Mul, Mulh, Mulhs, Div, Mod, Rcl, Rcr, Clz], [same(Long)]);
    specialise!(op, shape, [Inc, Dec, Neg, Not, Push, Pop], [same(Byte), same(Word), same(Long)]);
    specialise!(op, shape, [Shl, Shr], [same(Word), from(Quad, Word)]);
    specialise!(op, shape, [Add, Sub, Cmp, Or, Xor, Mul], [from(Word, Byte), from(Long, Byte)]);
    specialise!(op, shape, [Add, Sub, Or, Xor, Mul, Shl, Shr, Sar], [from(Long, Word)]);
    specialise!(op, shape, [Movzx, Movsx], [from(Word, Byte), from(Long, Byte), from(Long, Word)]);
    specialise!(op, shape, [Inc], [same(Far)]);
    specialise!(op, shape, [Add, Sub], [Shape { moves_stack: true, ..constant(Long) }]);
    specialise!(op, shape, [Push, Pop], [Shape::new(Word, Pairs)]);
    specialise!(op, shape, [Jmp, Call], [constant(Far), from(Far, Long)]);
    specialise!(op, shape, [Jtab, Ret, Nop], [constant(Word)]);
    None
}

fn conditional(op: Op, shape: Shape) -> Option<Handler> {
    macro_rules! each_condition {
        ($($condition:ident),*) => {
            specialise!(op, shape, [$(Op::JmpIf(Condition::$condition)),*], [constant(Far)]);
            specialise!(op, shape, [$(Op::SetIf(Condition::$condition)),*], [same(Word), same(Long)]);
            specialise!(op, shape, [$(Op::MovIf(Condition::$condition)),*], [same(Word), same(Long)]);
        };
    }
    each_condition!(Equal, NotEqual, AboveOrEqual, Below, Above, BelowOrEqual);
    each_condition!(GreaterOrEqual, Less, Greater, LessOrEqual, Negative, NotNegative);
    None
}

fn memory_access(op: Op, shape: Shape) -> Option<Handler> {
    macro_rules! each_mode {
        ($ops:tt, $($shapes:expr),*) => {$(
            specialise!(op, shape, $ops, [
                $shapes,
                addressed($shapes, Word, Indexing::None),
                addressed($shapes, Long, Indexing::PostIncrement),
                addressed($shapes, Long, Indexing::Unsigned(Byte)),
                addressed($shapes, Long, Indexing::Unsigned(Word)),
                addressed($shapes, Long, Indexing::Signed(Word)),
                addressed($shapes, Long, Indexing::Unsigned(Long))
            ]);
        )*};
    }
    const fn access(width: Width, memory: Width) -> Shape {
        Shape::new(width, Mem(memory))
    }
    use Op::*;
    each_mode!([Ld, St], access(Byte, Byte));
    each_mode!([Ld, St, Lea], access(Word, Word), access(Long, Long));
    each_mode!([Movzx, Movsx], access(Word, Byte), access(Long, Byte), access(Long, Word));
    each_mode!([Poke], constant(Byte), constant(Word), constant(Long));
    specialise!(op, shape, [Lea], [addressed(access(Word, Word), Word, Indexing::Unsigned(Word))]);
    specialise!(op, shape, [Ld, St], [addressed(access(Byte, Byte), Far, Indexing::None)]);
    None
}
