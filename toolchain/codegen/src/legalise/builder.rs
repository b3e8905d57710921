//! Appends nodes to low IR, simplifying as it goes. Expanding a wide or narrow operation leaves many that do nothing:
//! halves that are zero, extensions of what is already extended. Tracking known bits removes them at birth.

use sd8516_ir::{BinaryOp, Loc, Predicate, Type, fold};
use sd8516_isa::{Op as MachineOp, Width};
use smallvec::SmallVec;

use crate::lir::{self, Block, Edge, Exit, Function, Id, Known, Node, Op};
use crate::registers::Class;
use crate::template::Constant;

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    pub block: usize,
    pub loc: Loc,
}

fn int_type(width: Width) -> Type {
    Type::int(width.bits()).unwrap_or(Type::I32)
}

/// All bits up to the highest that is set.
fn smear(bits: u32) -> u32 {
    u32::MAX.unbounded_shr(bits.leading_zeros())
}

impl Known {
    pub fn nothing(class: Class) -> Known {
        Known { ones: class.mask(), signed_bits: class.bits() as u8 }
    }

    pub fn within(class: Class, ones: u32) -> Known {
        Known {
            ones: ones & class.mask(),
            signed_bits: (33 - ones.leading_zeros()).min(class.bits()) as u8,
        }
    }

    /// The low `bits` of a value, extended.
    pub fn extended(class: Class, bits: u32, signed: bool) -> Known {
        match signed {
            true => Known { ones: class.mask(), signed_bits: bits.min(class.bits()) as u8 },
            false => Known::within(class, u32::MAX >> (32 - bits)),
        }
    }

    fn is_extended(self, bits: u32, signed: bool) -> bool {
        if signed {
            u32::from(self.signed_bits) <= bits
        } else {
            self.ones.unbounded_shr(bits) == 0
        }
    }
}

impl Builder {
    pub fn class(&self, id: Id) -> Class {
        self.function[id].class
    }

    pub fn known(&self, id: Id) -> Known {
        self.function[id].known
    }

    pub fn is_non_negative(&self, id: Id) -> bool {
        self.known(id).ones >> (self.class(id).bits() - 1) == 0
    }

    pub fn is_zero(&self, id: Id) -> bool {
        self.function.number(id) == Some(0)
    }

    pub fn add_block(&mut self) -> usize {
        self.function.blocks.push(Block::default());
        self.function.blocks.len() - 1
    }

    /// Adds a parameter for the low `bits` of a register.
    pub fn add_param(&mut self, block: usize, bits: u32) -> Id {
        let class = Class::holding(bits);
        let known = if bits == 1 { Known::within(class, 1) } else { Known::nothing(class) };
        let id = self.unlisted(Op::Phi { is_byte: bits == 8 }, class, &[], known);
        self.function.blocks[block].params.push(id);
        id
    }

    pub fn finish(&mut self, exit: Exit, edges: Vec<Edge>) {
        let block = &mut self.function.blocks[self.block];
        (block.exit, block.edges, block.loc) = (exit, edges, self.loc);
    }

    fn unlisted(&mut self, op: Op, class: Class, args: &[Id], known: Known) -> Id {
        let (args, block, loc) = (SmallVec::from_slice(args), self.block as u32, self.loc);
        self.function.add(Node { op, class, args, known, block, loc })
    }

    pub fn push_known(&mut self, op: Op, class: Class, args: &[Id], known: Known) -> Id {
        let id = self.unlisted(op, class, args, known);
        self.function.blocks[self.block].nodes.push(id);
        id
    }

    pub fn push(&mut self, op: Op, class: Class, args: &[Id]) -> Id {
        self.push_known(op, class, args, Known::nothing(class))
    }

    /// Adds an operation and its results.
    pub fn push_with_results(&mut self, op: Op, args: &[Id], results: &[Class]) -> Id {
        let id = self.push(op, Class::Half, args);
        for &class in results {
            self.push(Op::Result, class, &[id]);
        }
        id
    }

    pub fn number(&mut self, class: Class, bits: u32) -> Id {
        let bits = bits & class.mask();
        let signed = class.width().signed(bits.into());
        let known =
            Known { ones: bits, signed_bits: 65 - (signed ^ signed >> 63).leading_zeros() as u8 };
        self.unlisted(Op::Constant(Constant::number(bits)), class, &[], known)
    }

    pub fn address(&mut self, constant: Constant) -> Id {
        self.unlisted(Op::Constant(constant), Class::Pair, &[], Known::nothing(Class::Pair))
    }

    pub fn unary(&mut self, op: MachineOp, a: Id) -> Id {
        let class = self.class(a);
        match (op, self.function.number(a)) {
            (MachineOp::Neg, Some(bits)) => self.number(class, bits.wrapping_neg()),
            (MachineOp::Clz, _) => {
                self.push_known(Op::Unary(op), class, &[a], Known::within(class, 63))
            }
            _ => self.push(Op::Unary(op), class, &[a]),
        }
    }

    pub fn with_number(&mut self, op: MachineOp, a: Id, bits: u32) -> Id {
        let b = self.number(self.class(a), bits);
        self.binary(op, a, b)
    }

    pub fn binary(&mut self, op: MachineOp, mut a: Id, mut b: Id) -> Id {
        use MachineOp::*;
        if lir::commutes(op)
            && self.function.constant(a).is_some()
            && self.function.number(b).is_none()
        {
            (a, b) = (b, a);
        }
        let class = self.class(a);
        if op.is_shift() {
            b = self.shift_count(b);
        }
        if let Some(simpler) = self.function.number(b).and_then(|bits| self.simplify(op, a, bits)) {
            return simpler;
        }
        match op {
            Sub if self.is_zero(a) => self.unary(Neg, b),
            Shl | Shr | Sar if self.is_zero(a) => a,
            Sar if self.is_non_negative(a) => self.binary(Shr, a, b),
            _ => match self.known_result(op, a, b) {
                Known { ones: 0, .. } => self.number(class, 0),
                known => self.push_known(Op::Binary(op), class, &[a, b], known),
            },
        }
    }

    /// Shifts read six bits of their count, so whatever only changes its other bits can go.
    pub fn shift_count(&mut self, mut count: Id) -> Id {
        loop {
            count = match (&self.function[count].op, self.function.binary(count, MachineOp::And)) {
                (Op::Extend { .. }, _) => self.function[count].args[0],
                (_, Some((a, mask)))
                    if self.function.number(mask).is_some_and(|mask| mask & 63 == 63) =>
                {
                    a
                }
                _ => {
                    return self
                        .function
                        .number(count)
                        .map_or(count, |bits| self.number(Class::Half, bits & 63));
                }
            };
        }
    }

    fn simplify(&mut self, op: MachineOp, a: Id, bits: u32) -> Option<Id> {
        use MachineOp::*;
        let (class, ones) = (self.class(a), self.known(a).ones);
        let folds_as = match op {
            Add => Some(BinaryOp::Add),
            And => Some(BinaryOp::And),
            Or => Some(BinaryOp::Or),
            Xor => Some(BinaryOp::Xor),
            Shl => Some(BinaryOp::Shl),
            Shr => Some(BinaryOp::LShr),
            Sar => Some(BinaryOp::AShr),
            _ => None,
        };
        if let (Some(op), Some(left)) = (folds_as, self.function.number(a))
            && let Some(result) =
                fold::binary(op, int_type(class.width()), left.into(), bits.into())
        {
            return Some(self.number(class, result as u32));
        }
        Some(match op {
            Add | Sub | Or | Xor | Shl | Shr | Sar | Rol | Ror if bits == 0 => a,
            Mul | Div if bits == 1 => a,
            Mul | Mulh if bits == 0 => self.number(class, 0),
            Mulh if bits == 1 => self.number(class, 0),
            And if ones & !bits == 0 => a,
            And if bits == 0xFF => self.extend(a, Width::Byte, false, class),
            And if bits == 0xFFFF => self.extend(a, Width::Word, false, class),
            Or if bits == class.mask() => self.number(class, bits),
            Xor if bits == class.mask() => self.unary(Not, a),
            Xor if bits == 1
                && matches!(self.function[a].op, Op::Compare(..) | Op::CompareWide(_)) =>
            {
                self.invert(a)
            }
            Shl if let Some((whole, count)) = self.function.binary(a, Sar)
                && self.function.number(count) == Some(bits) =>
            {
                self.with_number(And, whole, u32::MAX.unbounded_shl(bits))
            }
            Sub => self.with_number(Add, a, bits.wrapping_neg()),
            Ror => self.with_number(Rol, a, class.bits() - bits % class.bits()),
            Shr | Sar if bits == 16 && class == Class::Pair => {
                let high = self.half(a, true);
                self.extend(high, Width::Word, op == Sar, class)
            }
            Add => {
                let sum = self.function.constant(a)?.plus(Constant::number(bits))?;
                self.address(sum)
            }
            _ => return None,
        })
    }

    fn invert(&mut self, compare: Id) -> Id {
        let Node { op, args, known, .. } = self.function[compare].clone();
        let op = match op {
            Op::Compare(predicate, width) => Op::Compare(predicate.inverse(), width),
            Op::CompareWide(predicate) => Op::CompareWide(predicate.inverse()),
            other => other,
        };
        self.push_known(op, Class::Half, &args, known)
    }

    fn known_result(&self, op: MachineOp, a: Id, b: Id) -> Known {
        use MachineOp::*;
        let (class, left, right) = (self.class(a), self.known(a), self.known(b));
        let up_to = |most: Option<u32>| most.map_or(u32::MAX, smear);
        let ones = match (op, self.function.number(b)) {
            (And, _) => left.ones & right.ones,
            (Or | Xor, _) => left.ones | right.ones,
            (Add, _) => up_to(left.ones.checked_add(right.ones)),
            (Mul, _) => up_to(left.ones.checked_mul(right.ones)),
            (Mulh, _) => {
                smear(((u64::from(left.ones) * u64::from(right.ones)) >> class.bits()) as u32)
            }
            (Shl, Some(count)) => left.ones.unbounded_shl(count),
            (Shr, Some(count)) => left.ones.unbounded_shr(count),
            // A division by zero must still happen, so its result is never known to be 0.
            (Shr | Div, _) => smear(left.ones) | 1,
            (Mod, _) => smear(left.ones.min(right.ones)) | 1,
            _ => u32::MAX,
        };
        let signed_bits = match (op, self.function.number(b)) {
            (And | Or | Xor, _) => left.signed_bits.max(right.signed_bits),
            (Add | Sub, _) => left.signed_bits.max(right.signed_bits) + 1,
            (Sar, count) => left.signed_bits.saturating_sub(count.unwrap_or(0) as u8).max(1),
            _ => u8::MAX,
        };
        let known = Known::within(class, ones);
        Known { signed_bits: known.signed_bits.min(signed_bits), ..known }
    }

    /// The 16-bit instruction that gives the high half of a product, if its factors are that narrow.
    fn narrow_product(&self, factors: &[Id]) -> Option<MachineOp> {
        let are_narrow =
            |signed| factors.iter().all(|&factor| self.known(factor).is_extended(16, signed));
        are_narrow(false)
            .then_some(MachineOp::Mulh)
            .or(are_narrow(true).then_some(MachineOp::Mulhs))
    }

    /// A half of a pair. The low half of a 16-bit value is itself.
    pub fn half(&mut self, a: Id, high: bool) -> Id {
        let (node, shift) = (&self.function[a], if high { 16 } else { 0 });
        let known = Known::within(Class::Half, node.known.ones >> shift);
        let signed_bits = node.known.signed_bits.saturating_sub(shift).clamp(1, known.signed_bits);
        match (&node.op, self.function.number(a)) {
            _ if node.class == Class::Half => a,
            (_, Some(bits)) => self.number(Class::Half, bits >> shift),
            _ if known.ones == 0 => self.number(Class::Half, 0),
            (Op::Binary(MachineOp::Mul), _)
                if high && let Some(op) = self.narrow_product(&node.args) =>
            {
                let [a, b] = [node.args[0], node.args[1]].map(|factor| self.half(factor, false));
                self.binary(op, a, b)
            }
            (&Op::Extend { signed, from }, _) if !high => {
                self.extend(node.args[0], from, signed, Class::Half)
            }
            _ => self.push_known(
                Op::Half { high },
                Class::Half,
                &[a],
                Known { signed_bits, ..known },
            ),
        }
    }

    /// The low `from` of a value, extended to a class.
    pub fn extend(&mut self, a: Id, from: Width, signed: bool, class: Class) -> Id {
        if let Some(bits) = self.function.number(a) {
            let bits =
                if signed { from.signed(bits.into()) as u32 } else { bits & from.mask() as u32 };
            return self.number(class, bits);
        }
        let node = &self.function[a];
        if from >= class.width() {
            return if class == Class::Half { self.half(a, false) } else { a };
        }
        let signed = signed && node.known.ones >> (from.bits() - 1) & 1 != 0;
        match node.op {
            _ if node.class == class && node.known.is_extended(from.bits(), signed) => a,
            Op::Half { high: false } => self.extend(node.args[0], from, signed, class),
            Op::Extend { signed: inner_signed, from: inner }
                if inner >= from || signed || !inner_signed =>
            {
                self.extend(
                    node.args[0],
                    from.min(inner),
                    if inner < from { inner_signed } else { signed },
                    class,
                )
            }
            _ if class == Class::Half && node.known.is_extended(from.bits(), signed) => {
                self.half(a, false)
            }
            _ => {
                let mut known = Known::extended(class, from.bits(), signed);
                if !signed {
                    known = Known::within(class, known.ones & node.known.ones);
                }
                self.push_known(Op::Extend { signed, from }, class, &[a], known)
            }
        }
    }

    pub fn compare(&mut self, mut predicate: Predicate, width: Width, mut a: Id, mut b: Id) -> Id {
        if self.function.constant(a).is_some_and(Constant::is_immediate) {
            (predicate, a, b) = (predicate.swapped(), b, a);
        }
        let ty = int_type(width);
        let [left, right] =
            [a, b].map(|id| self.function.number(id).map(|bits| u64::from(bits) & ty.mask()));
        if let (Some(left), Some(right)) = (left, right) {
            return self.number(Class::Half, fold::compare(predicate, ty, left, right).into());
        }
        // Tests against zero can use the flags that computed the value.
        let against_zero = match (predicate, right.map(|bits| ty.signed(bits))) {
            (Predicate::Sgt, Some(-1)) => Some(Predicate::Sge),
            (Predicate::Sle, Some(-1)) => Some(Predicate::Slt),
            (Predicate::Ult, Some(1)) | (Predicate::Ule, Some(0)) => Some(Predicate::Eq),
            (Predicate::Uge, Some(1)) | (Predicate::Ugt, Some(0)) => Some(Predicate::Ne),
            _ => None,
        };
        if let Some(simpler) = against_zero {
            (predicate, b) = (simpler, self.number(self.class(b), 0));
        }
        if self.is_zero(b) && self.known(a).ones == 1 && predicate.is_equality() {
            let bit = self.half(a, false);
            if matches!(self.function[bit].op, Op::Compare(..) | Op::CompareWide(_)) {
                return if predicate == Predicate::Ne { bit } else { self.invert(bit) };
            }
        }
        self.push_known(
            Op::Compare(predicate, width),
            Class::Half,
            &[a, b],
            Known::within(Class::Half, 1),
        )
    }

    pub fn compare_with(&mut self, predicate: Predicate, a: Id, bits: u32) -> Id {
        let b = self.number(self.class(a), bits);
        self.compare(predicate, self.class(a).width(), a, b)
    }

    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        let class = self.class(a);
        match [condition, a, b].map(|id| self.function.number(id)) {
            [Some(0), ..] => b,
            [Some(_), ..] => a,
            [_, Some(x), Some(y)] if x == y => a,
            _ if a == b => a,
            [_, Some(1), Some(0)] => self.extend(condition, Width::Word, false, class),
            [_, Some(0), Some(1)] => {
                let inverse = self.with_number(MachineOp::Xor, condition, 1);
                self.extend(inverse, Width::Word, false, class)
            }
            _ => {
                let (x, y) = (self.known(a), self.known(b));
                let known =
                    Known { ones: x.ones | y.ones, signed_bits: x.signed_bits.max(y.signed_bits) };
                self.push_known(Op::Select, class, &[condition, a, b], known)
            }
        }
    }

    /// Loads `width`, and extends it to a class.
    pub fn load(
        &mut self,
        address: Id,
        width: Width,
        signed: bool,
        class: Class,
        volatile: bool,
    ) -> Id {
        let known = Known::extended(class, width.bits(), signed);
        self.push_known(Op::Load { width, signed, volatile }, class, &[address], known)
    }
}
