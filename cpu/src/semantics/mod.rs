//! What each instruction means, written once over a [`DataPath`].
//!
//! Everything here is inlined into the interpreter's handlers, where the operation and shape are constants.

mod blocks;
mod flags;
mod path;

use sd8516_isa::{ADDRESS_MASK, Op, PairSet, PpuOp, Reg, Status, Width};

pub(crate) use self::flags::{Flag, FlagSource};
use self::flags::{end_bit, holds, read_flag, sum_overflows};
pub(crate) use self::path::{Alu, Attempt, Binary, DataPath, Relation, Shift};
use crate::Fault;
use crate::operands::{Indexing, Operands, Place, Shape, Source};

/// What a branch pays when it is taken.
pub(crate) const TAKEN_CYCLES: u32 = 1;
/// What `JTAB` pays when it is taken.
pub(crate) const TABLE_CYCLES: u32 = TAKEN_CYCLES + Width::Far.transfers();

/// Where control goes after an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Control<V> {
    Next,
    /// To this 32-bit value, cut to 24 bits.
    Jump(V),
    /// To the instruction's constant, if this bit is set.
    Branch(V),
    /// Through the entry with this 32-bit index, if the table has one: see [`table_entry`].
    Table(V),
    /// To the same instruction, if this bit is set.
    Repeat(V),
    /// To the same instruction, until [`crate::Bus::draw`] has done the operation.
    Draw(PpuOp),
    /// The instruction changes the processor's mode. The interpreter's `system` has its meaning.
    System,
}

/// The address of a jump table's entry.
#[inline(always)]
pub(crate) fn table_entry(operands: &Operands, index: u32) -> Option<u32> {
    (index < operands.displacement as u32)
        .then(|| operands.constant as u32 + index * Width::Far.bytes())
}

#[inline(always)]
pub(crate) fn execute<P: DataPath>(
    path: &mut P,
    op: Op,
    shape: Shape,
    operands: &Operands,
) -> Attempt<P, Control<P::Value>> {
    let mut it = Execution { path, shape, operands };
    let width = shape.width;
    match op {
        Op::Mov | Op::Ld | Op::Lea | Op::Add | Op::Sub if shape.moves_stack => {
            it.change_stack(op)?
        }
        Op::Mov | Op::Movzx => {
            let value = it.source(width);
            it.set_first(value);
        }
        Op::Ld => {
            let value = it.source(width);
            it.set_result(value);
        }
        Op::Movsx => {
            let (from, value) = it.natural_source();
            let value = it.path.resize_signed(from, width, value);
            it.set_first(value);
        }
        Op::Lea => {
            let address = it.address();
            let value = it.path.resize(Width::Long, width, address);
            it.set_first(value);
        }
        Op::St | Op::Poke => {
            let value = if op == Op::St { it.first() } else { it.source(width) };
            let base = it.address_without_displacement();
            it.path.store(width, base, operands.displacement, value)?;
            it.step_base(width);
        }
        Op::MovIf(condition) => {
            let (bit, old, new) = (holds(it.path, condition), it.first(), it.source(width));
            let value = it.path.select(bit, new, old);
            it.set_first(value);
        }
        Op::SetIf(condition) => {
            let bit = holds(it.path, condition);
            let value = it.path.resize(Width::Byte, width, bit);
            it.set_first(value);
        }
        Op::Push | Op::PushWord | Op::PushLong => it.push_source()?,
        Op::Pop => it.pop_first(),

        Op::Add => {
            let (left, right) = (it.first(), it.source(width));
            let sum = it.path.binary(Binary::Add, width, left, right);
            it.set_first(sum);
            it.path.set_flags(Status::ZNCV, FlagSource::Sum(width, sum, right));
        }
        Op::Sub | Op::Cmp | Op::Neg => {
            let left = if op == Op::Neg { it.path.constant(width, 0) } else { it.first() };
            let right = it.source(width);
            if op != Op::Cmp {
                let difference = it.path.binary(Binary::Sub, width, left, right);
                it.set_first(difference);
            }
            it.path.set_flags(Status::ZNCV, FlagSource::Difference(width, left, right));
        }
        Op::Adc => it.add_with_carry(false),
        Op::Sbc => it.add_with_carry(true),
        Op::Inc => it.modify(Binary::Add, 1),
        Op::Dec => it.modify(Binary::Sub, 1),
        Op::Not => it.modify(Binary::Xor, width.mask()),
        Op::And => it.logic(Binary::And),
        Op::Or => it.logic(Binary::Or),
        Op::Xor => it.logic(Binary::Xor),
        Op::Test => {
            let value = it.combine(Binary::And);
            it.path.set_flags(Status::ZN, FlagSource::Result(width, value));
        }
        Op::Shl => it.shift(Shift::Left),
        Op::Shr => it.shift(Shift::Right),
        Op::Sar => it.shift(Shift::Arithmetic),
        Op::Rol => it.shift(Shift::RotateLeft),
        Op::Ror => it.shift(Shift::RotateRight),
        Op::Rcl => it.rotate_through_carry(Shift::Left),
        Op::Rcr => it.rotate_through_carry(Shift::Right),
        Op::Clz => {
            let value = it.first();
            let zeros = it.path.leading_zeros(width, value);
            it.set_first(zeros);
        }
        Op::Mul => {
            let product = it.combine(Binary::Mul);
            it.set_first(product);
        }
        Op::Mulh => it.multiply_high(false),
        Op::Mulhs => it.multiply_high(true),
        Op::Div => it.divide(Binary::Div)?,
        Op::Mod => it.divide(Binary::Mod)?,

        Op::Jmp => return Ok(Control::Jump(it.source(Width::Long))),
        Op::JmpIf(condition) => return Ok(Control::Branch(holds(it.path, condition))),
        Op::Jtab => {
            let index = it.first();
            return Ok(Control::Table(it.path.resize(width, Width::Long, index)));
        }
        Op::Call => {
            let target = it.source(Width::Long);
            let next = it.path.constant(Width::Long, operands.next.into());
            push(it.path, Width::Long, next)?;
            return Ok(Control::Jump(target));
        }
        Op::Ret => return Ok(Control::Jump(pop(it.path, Width::Long))),
        Op::Memcopy => return it.copy_block(),
        Op::Memfill => return it.fill_block(),
        Op::Memcmp => return Ok(it.compare_blocks()),

        Op::Setf | Op::Clrf if operands.constant <= Status::ZNCV.bits().into() => {
            let bit = it.path.constant(Width::Byte, (op == Op::Setf).into());
            it.path.set_flags(
                Status::from_bits_retain(operands.constant as u16),
                FlagSource::Bit(bit),
            );
        }
        Op::Getsl => {
            let limit = it.path.stack_limit();
            it.set_first(limit);
        }
        Op::Nop => {}
        Op::Setf | Op::Clrf | Op::Testf | Op::Pushf | Op::Popf | Op::Setsl => {
            return Ok(Control::System);
        }
        Op::Int | Op::Rti | Op::Yield | Op::Halt => return Ok(Control::System),
        Op::Ppu(op) => return Ok(Control::Draw(op)),
    }
    Ok(Control::Next)
}

#[inline(always)]
pub(crate) fn push<P: DataPath>(path: &mut P, width: Width, value: P::Value) -> Attempt<P> {
    let bytes = width.bytes();
    path.check_stack_room(bytes)?;
    let sp = path.read(Width::Long, Place::SP);
    path.store(width, sp, -(bytes as i32), value)?;
    path.move_stack(-(bytes as i32));
    Ok(())
}

#[inline(always)]
pub(crate) fn pop<P: DataPath>(path: &mut P, width: Width) -> P::Value {
    let sp = path.read(Width::Long, Place::SP);
    let value = path.load(width, sp, 0);
    path.move_stack(width.bytes() as i32);
    value
}

struct Execution<'a, P> {
    path: &'a mut P,
    shape: Shape,
    operands: &'a Operands,
}

impl<P: DataPath> Execution<'_, P> {
    #[inline(always)]
    fn first(&mut self) -> P::Value {
        self.path.read(self.shape.width, self.operands.first)
    }

    #[inline(always)]
    fn set_first(&mut self, value: P::Value) {
        self.path.write(self.shape.width, self.operands.first, value);
    }

    #[inline(always)]
    fn set_result(&mut self, value: P::Value) {
        self.set_first(value);
        if !self.shape.fast {
            self.path.set_flags(Status::ZN, FlagSource::Result(self.shape.width, value));
        }
    }

    /// The last operand, at its own width.
    #[inline(always)]
    fn natural_source(&mut self) -> (Width, P::Value) {
        match self.shape.source {
            Source::Register(width) => (width, self.path.read(width, self.operands.last)),
            Source::Memory(width) => {
                let base = self.address_without_displacement();
                let value = self.path.load(width, base, self.operands.displacement);
                self.step_base(width);
                (width, value)
            }
            Source::Constant | Source::Pairs => {
                (self.shape.width, self.path.constant(self.shape.width, self.operands.constant))
            }
        }
    }

    #[inline(always)]
    fn source(&mut self, width: Width) -> P::Value {
        if self.shape.source == Source::Constant {
            return self.path.constant(width, self.operands.constant);
        }
        let (from, value) = self.natural_source();
        self.path.resize(from, width, value)
    }

    #[inline(always)]
    fn read_long(&mut self, width: Width, place: Place) -> P::Value {
        let value = self.path.read(width, place);
        self.path.resize(width, Width::Long, value)
    }

    #[inline(always)]
    fn address_without_displacement(&mut self) -> P::Value {
        let mut base = self.read_long(self.shape.base, self.operands.base);
        if let Some(width) = self.shape.patched_displacement {
            let tail = self.path.constant(Width::Long, self.operands.constant);
            let displacement = self.path.load(width, tail, 0);
            let displacement = self.path.resize(width, Width::Long, displacement);
            base = self.path.binary(Binary::Add, Width::Long, base, displacement);
        }
        let index = match self.shape.indexing {
            Indexing::None | Indexing::PostIncrement => return base,
            Indexing::Unsigned(width) => self.read_long(width, self.operands.index),
            Indexing::Signed(width) => {
                let index = self.path.read(width, self.operands.index);
                self.path.resize_signed(width, Width::Long, index)
            }
        };
        let scaled =
            self.path.shift_by(Shift::Left, Width::Long, index, self.operands.index_shift.into());
        self.path.binary(Binary::Add, Width::Long, base, scaled)
    }

    #[inline(always)]
    fn address(&mut self) -> P::Value {
        let base = self.address_without_displacement();
        self.path.with_constant(Binary::Add, Width::Long, base, self.operands.displacement as u64)
    }

    #[inline(always)]
    fn step_base(&mut self, access: Width) {
        if self.shape.indexing == Indexing::PostIncrement {
            let step = self.path.constant(Width::Long, access.bytes().into());
            self.advance(self.shape.base, self.operands.base, step);
        }
    }

    /// Adds a 32-bit step to a register, at the register's width.
    #[inline(always)]
    fn advance(&mut self, width: Width, place: Place, step: P::Value) {
        let (old, step) =
            (self.path.read(width, place), self.path.resize(Width::Long, width, step));
        let new = self.path.binary(Binary::Add, width, old, step);
        self.path.write(width, place, new);
    }

    #[inline(always)]
    fn combine(&mut self, op: Binary) -> P::Value {
        let (left, right) = (self.first(), self.source(self.shape.width));
        self.path.binary(op, self.shape.width, left, right)
    }

    #[inline(always)]
    fn logic(&mut self, op: Binary) {
        let value = self.combine(op);
        self.set_result(value);
    }

    #[inline(always)]
    fn modify(&mut self, op: Binary, constant: u64) {
        let old = self.first();
        let new = self.path.with_constant(op, self.shape.width, old, constant);
        self.set_result(new);
    }

    /// A subtraction adds the complement, so its carry means "no borrow".
    #[inline(always)]
    fn add_with_carry(&mut self, complement: bool) {
        let width = self.shape.width;
        let (left, mut right) = (self.first(), self.source(width));
        let path = &mut *self.path;
        if complement {
            right = path.with_constant(Binary::Xor, width, right, width.mask());
        }
        let carry_in = read_flag(path, Flag::C);
        let [wide_left, wide_right, carry_in] =
            [(width, left), (width, right), (Width::Byte, carry_in)]
                .map(|(from, value)| path.resize(from, Width::Quad, value));
        let partial = path.binary(Binary::Add, Width::Quad, wide_left, wide_right);
        let total = path.binary(Binary::Add, Width::Quad, partial, carry_in);
        let sum = path.resize(Width::Quad, width, total);
        let carry = if width == Width::Quad {
            let first = path.compare(Relation::Below, width, partial, right);
            let second = path.compare(Relation::Below, width, total, partial);
            path.binary(Binary::Or, Width::Byte, first, second)
        } else {
            let above = path.shift_by(Shift::Right, Width::Quad, total, width.bits());
            path.resize(Width::Quad, Width::Byte, above)
        };
        let overflow = sum_overflows(path, width, left, right, sum);
        path.set_flags(Status::C, FlagSource::Bit(carry));
        path.set_flags(Status::V, FlagSource::Bit(overflow));
        self.set_result(sum);
    }

    #[inline(always)]
    fn shift(&mut self, op: Shift) {
        let width = self.shape.width;
        let (value, count) = (self.first(), self.source(Width::Byte));
        let shifted = self.path.shift(op, width, value, count);
        self.path.set_flags(Status::C, FlagSource::ShiftedOut(op, width, value, count));
        self.set_result(shifted);
    }

    #[inline(always)]
    fn rotate_through_carry(&mut self, op: Shift) {
        let (width, value) = (self.shape.width, self.first());
        let path = &mut *self.path;
        let carry = read_flag(path, Flag::C);
        let carry = path.resize(Width::Byte, width, carry);
        let carry = path.shift_by(
            Shift::Left,
            width,
            carry,
            if op == Shift::Left { 0 } else { width.bits() - 1 },
        );
        let shifted = path.shift_by(op, width, value, 1);
        let rotated = path.binary(Binary::Or, width, shifted, carry);
        let out = end_bit(path, width, value, op == Shift::Left);
        path.set_flags(Status::C, FlagSource::Bit(out));
        self.set_result(rotated);
    }

    #[inline(always)]
    fn multiply_high(&mut self, signed: bool) {
        let width = self.shape.width;
        let (left, right) = (self.first(), self.source(width));
        let path = &mut *self.path;
        let (left, right) = if signed {
            (
                path.resize_signed(width, Width::Quad, left),
                path.resize_signed(width, Width::Quad, right),
            )
        } else {
            (path.resize(width, Width::Quad, left), path.resize(width, Width::Quad, right))
        };
        let product = path.binary(Binary::Mul, Width::Quad, left, right);
        let high = path.shift_by(Shift::Right, Width::Quad, product, width.bits());
        let high = path.resize(Width::Quad, width, high);
        self.set_first(high);
    }

    #[inline(always)]
    fn divide(&mut self, op: Binary) -> Attempt<P> {
        let width = self.shape.width;
        let (dividend, divisor) = (self.first(), self.source(width));
        let by_zero = self.path.is_zero(width, divisor);
        self.path.fault_if(by_zero, Fault::DivisionByZero)?;
        let result = self.path.binary(op, width, dividend, divisor);
        self.set_first(result);
        Ok(())
    }

    #[inline(always)]
    fn push_source(&mut self) -> Attempt<P> {
        if self.shape.source != Source::Pairs {
            let width = self.shape.width.on_stack();
            let value = self.source(width);
            return push(self.path, width, value);
        }
        let pairs = PairSet(self.operands.constant as u8);
        let bytes = pairs.count() * Width::Long.bytes();
        self.path.check_stack_room(bytes)?;
        let sp = self.path.read(Width::Long, Place::SP);
        let mut offset = -(bytes as i32);
        for pair in pairs.iter() {
            let value = self.path.read(Width::Long, Reg::Pair(pair).into());
            self.path.store(Width::Long, sp, offset, value)?;
            offset += Width::Long.bytes() as i32;
        }
        self.path.move_stack(-(bytes as i32));
        Ok(())
    }

    #[inline(always)]
    fn pop_first(&mut self) {
        if self.shape.source == Source::Pairs {
            for pair in PairSet(self.operands.constant as u8).iter() {
                let value = pop(self.path, Width::Long);
                self.path.write(Width::Long, Reg::Pair(pair).into(), value);
            }
        } else {
            let width = self.shape.width;
            let value = pop(self.path, width.on_stack());
            let value = self.path.resize(width.on_stack(), width, value);
            self.set_first(value);
        }
    }

    /// SP is worked out without wrapping, so a frame of any size that does not fit is caught.
    #[inline(always)]
    fn change_stack(&mut self, op: Op) -> Attempt<P> {
        let constant = self.operands.constant;
        if matches!(op, Op::Add | Op::Sub)
            && self.shape.source == Source::Constant
            && constant <= ADDRESS_MASK.into()
        {
            if op == Op::Sub {
                self.path.check_stack_room(constant as u32)?;
            }
            self.path.move_stack(if op == Op::Sub { -(constant as i32) } else { constant as i32 });
            return Ok(());
        }
        let operand = if op == Op::Lea { self.address() } else { self.source(Width::Long) };
        let path = &mut *self.path;
        let old = path.read(Width::Long, Place::SP);
        let old = path.resize(Width::Long, Width::Quad, old);
        let new = match op {
            Op::Add => {
                let step = path.resize_signed(Width::Long, Width::Quad, operand);
                path.binary(Binary::Add, Width::Quad, old, step)
            }
            Op::Sub => {
                let step = path.resize(Width::Long, Width::Quad, operand);
                path.binary(Binary::Sub, Width::Quad, old, step)
            }
            _ => {
                let address = path.resize(Width::Long, Width::Far, operand);
                path.resize(Width::Far, Width::Quad, address)
            }
        };
        let limit = path.stack_limit();
        let limit = path.resize(Width::Long, Width::Quad, limit);
        let goes_down = path.compare(Relation::Less, Width::Quad, new, old);
        let past_limit = path.compare(Relation::Less, Width::Quad, new, limit);
        let overflows = path.binary(Binary::And, Width::Byte, goes_down, past_limit);
        path.fault_if(overflows, Fault::StackOverflow)?;
        let new = path.resize(Width::Quad, Width::Far, new);
        path.set_stack(new);
        Ok(())
    }
}
