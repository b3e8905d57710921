//! The instructions for each low-IR operation.

use sd8516_ir::Predicate;
use sd8516_isa::Op::{self as MachineOp, *};
use sd8516_isa::{BURST_BYTES, Condition, Width};

use super::Selector;
use crate::lir::{self, Id, Op, Placed};
use crate::mir::{Role, View};
use crate::registers::{A, C, Class, X};
use crate::template::{Argument, Base, Constant, Memory, Template};

/// The second operand of an instruction.
#[derive(Clone, Copy)]
enum Source {
    Immediate(Constant),
    /// A register's low part, which the CPU extends with zeros.
    Register(View, Width),
}

fn condition_of(predicate: Predicate) -> Condition {
    match predicate {
        Predicate::Eq => Condition::Equal,
        Predicate::Ne => Condition::NotEqual,
        Predicate::Ult => Condition::Below,
        Predicate::Ule => Condition::BelowOrEqual,
        Predicate::Ugt => Condition::Above,
        Predicate::Uge => Condition::AboveOrEqual,
        Predicate::Slt => Condition::Less,
        Predicate::Sle => Condition::LessOrEqual,
        Predicate::Sgt => Condition::Greater,
        Predicate::Sge => Condition::GreaterOrEqual,
    }
}

impl Selector<'_> {
    pub(super) fn node(&mut self, id: Id) {
        let node = &self.source[id];
        let args = &node.args[..];
        match node.op {
            Op::Constant(_) | Op::Phi { .. } | Op::Result => {}
            Op::StackParameter(_) => {
                let parameter = self.result(id);
                self.constants.push(parameter.value);
            }
            Op::Binary(op) => self.binary(id, op),
            Op::Unary(op) => {
                let result = self.result(id);
                self.two_address(op, result, args[0], None, Width::Long);
            }
            Op::Extend { signed, from } => self.extend(id, signed, from),
            Op::Copy => {
                let (copy, original) = (self.result(id), self.anywhere(args[0], Width::Long));
                self.copy(copy, original);
            }
            Op::Half { high } => self.half(id, high),
            Op::Compare(..) | Op::CompareWide(_) => {
                let condition = self.compare(id);
                self.set_if(id, condition);
            }
            Op::Select => {
                let (chosen, otherwise) = (
                    self.in_register(args[1], Width::Long),
                    self.in_own_register(args[2], Width::Long),
                );
                let condition = self.test(args[0]);
                let result = self.define(id);
                self.operand(otherwise, Role::TiedRegister);
                let chosen = self.register(chosen, Role::Commutes, Width::Long);
                self.machine(MovIf(condition), &[result, chosen]);
                self.glue();
            }
            Op::Wide(op) => self.wide(id, op),
            Op::WideShift(op) => self.wide_shift(id, op),
            Op::Load { width, signed, .. } => self.load(id, width, signed),
            Op::Store { width, .. } => self.store(args[0], args[1], width),
            Op::Block(op) => self.block_operation(op, args),
            Op::Entry(ref placed) => self.placed(id, placed, Template::Nothing),
            Op::Call(_) => self.call(id, false),
            Op::Asm(ref placed, ref pieces) => {
                self.placed(id, placed, Template::Asm(pieces.clone()))
            }
            Op::Alloca => {
                let size = self.read(args[0], Width::Long);
                self.machine(Sub, &[Argument::Sp, size]);
                let displacement = Constant { base: Base::Dynamic, offset: 0 };
                let result = self.define(id);
                self.machine(
                    Lea,
                    &[result, Argument::Memory(None, Memory { displacement, ..Memory::default() })],
                );
            }
            Op::ReadSp => {
                let result = self.define(id);
                self.machine(Mov, &[result, Argument::Sp]);
            }
            Op::WriteSp => {
                let value = self.read(args[0], Width::Long);
                self.machine(Mov, &[Argument::Sp, value]);
            }
        }
    }

    fn load(&mut self, id: Id, width: Width, signed: bool) {
        let result = self.result(id);
        let extends =
            width != result.class.width() && (self.read_whole[id.index()] || width != Width::Byte);
        let result = self.register(result, Role::Def, if extends { Width::Long } else { width });
        let memory = self.memory(self.sum(self.source[id].args[0], true), Class::Pair);
        let op = [Ld, if signed { Movsx } else { Movzx }][usize::from(extends)];
        self.machine(op, &[result, Argument::Memory(extends.then_some(width), memory)]);
    }

    fn store(&mut self, address: Id, value: Id, width: Width) {
        let memory = self.memory(self.sum(address, true), Class::Pair);
        if let Some(constant) = self.immediate(value, width) {
            self.machine(
                Poke,
                &[Argument::Memory(Some(width), memory), Argument::Immediate(constant)],
            );
        } else {
            let value = self.read(value, width);
            self.machine(St, &[value, Argument::Memory(None, memory)]);
        }
    }

    fn half(&mut self, id: Id, high: bool) {
        let whole = self.source[id].args[0];
        let mut pair = self.anywhere(whole, Width::Long);
        if self.source.constant(whole).is_some() {
            // Half of an address cannot be made by itself.
            let copy = self.new_value(Class::Pair, None);
            self.copy(copy, pair);
            pair = copy;
        }
        let result = self.result(id);
        self.copy(result, View { class: Class::Half, offset: high.into(), ..pair });
    }

    fn define(&mut self, id: Id) -> Argument {
        let result = self.result(id);
        self.register(result, Role::Def, Width::Long)
    }

    fn read(&mut self, id: Id, width: Width) -> Argument {
        let view = self.in_register(id, width);
        self.register(view, Role::Use, width)
    }

    fn copy(&mut self, to: View, from: View) {
        self.operand(to, Role::Def);
        self.operand(from, Role::Tied);
        self.emit(Template::Nothing);
    }

    fn immediate(&self, id: Id, width: Width) -> Option<Constant> {
        match self.source.number(id) {
            Some(bits) => Some(Constant::number(bits & width.mask() as u32)),
            None => self
                .source
                .constant(id)
                .filter(|constant| constant.is_immediate() && width == Width::Long),
        }
    }

    fn fits_byte(&self, id: Id) -> bool {
        self.source.number(id).is_some_and(|bits| bits <= 0xFF)
    }

    /// The operand of a zero extension that is used only once, with its width.
    fn zero_extended(&self, id: Id) -> Option<(Id, Width)> {
        match self.source[id].op {
            Op::Extend { signed: false, from } if self.usage[id.index()].count == 1 => {
                Some((self.source[id].args[0], from))
            }
            _ => None,
        }
    }

    /// `id` as the source of an instruction of this width, of which only `demand` matters.
    fn source_of(&mut self, id: Id, width: Width, demand: Width) -> Source {
        match (self.immediate(id, width), self.zero_extended(id)) {
            (Some(constant), _) => Source::Immediate(constant),
            (_, Some((narrow, from))) => {
                Source::Register(self.in_register(narrow, from), from.min(width))
            }
            _ => Source::Register(self.in_register(id, demand), width),
        }
    }

    fn source_argument(&mut self, source: Source, role: Role) -> Argument {
        match source {
            Source::Immediate(constant) => Argument::Immediate(constant),
            Source::Register(view, width) => self.register(view, role, width),
        }
    }

    /// `result = a`, then `op result, source`.
    fn two_address(
        &mut self,
        op: MachineOp,
        result: View,
        a: Id,
        source: Option<Source>,
        demand: Width,
    ) {
        let commutes = match source {
            Some(Source::Register(view, width)) => {
                lir::commutes(op) && view.class == result.class && width == view.class.width()
            }
            _ => false,
        };
        let a = if commutes { self.in_own_register(a, demand) } else { self.anywhere(a, demand) };
        let result = self.register(result, Role::Def, Width::Long);
        self.operand(a, if commutes { Role::TiedRegister } else { Role::Tied });
        match source.map(|source| {
            self.source_argument(source, if commutes { Role::Commutes } else { Role::LateUse })
        }) {
            Some(source) => self.machine(op, &[result, source]),
            None => self.machine(op, &[result]),
        }
    }

    fn binary(&mut self, id: Id, mut op: MachineOp) {
        let node = &self.source[id];
        let (mut a, mut b, width) = (node.args[0], node.args[1], node.class.width());
        if let Add | Shl = op {
            let sum = self.sum(id, false);
            let saves_work =
                if op == Add { sum.folded > 0 && !sum.is_plain_addition() } else { sum.folded > 1 };
            if saves_work {
                let result = self.define(id);
                let memory = self.memory(sum, node.class);
                return self.machine(Lea, &[result, Argument::Memory(None, memory)]);
            }
        }
        if lir::commutes(op) && self.zero_extended(a).is_some() && self.source.constant(b).is_none()
        {
            (a, b) = (b, a);
        }
        let keeps_to_low_byte =
            matches!(op, Add | Sub | And | Or | Xor | Mul | Shl) && !self.read_whole[id.index()];
        let demand =
            if keeps_to_low_byte || op == And && self.fits_byte(b) { Width::Byte } else { width };
        let source = match self.source.number(b).map(|bits| width.signed(bits.into())) {
            Some(number @ -128..0) if op == Add => {
                op = Sub;
                Source::Immediate(Constant::number(-number as u32))
            }
            _ if op.is_shift() => self.source_of(b, Width::Word, Width::Byte),
            _ => self.source_of(b, width, demand),
        };
        let result = self.result(id);
        self.two_address(op, result, a, Some(source), demand);
    }

    fn extend(&mut self, id: Id, signed: bool, from: Width) {
        let narrow = self.source[id].args[0];
        if self.is_foldable_compare(narrow) && self.usage[narrow.index()].count == 1 {
            let condition = self.compare(narrow);
            return self.set_if(id, condition);
        }
        let (result, narrow) = (self.define(id), self.read(narrow, from));
        self.machine(if signed { Movsx } else { Movzx }, &[result, narrow]);
    }

    fn set_if(&mut self, id: Id, condition: Condition) {
        let result = self.define(id);
        self.machine(SetIf(condition), &[result]);
        self.glue();
    }

    /// Comparing again costs no more than testing a stored result, unless it keeps two values alive in place of one.
    fn is_foldable_compare(&self, id: Id) -> bool {
        let node = &self.source[id];
        let is_near = node.block as usize == self.block;
        let is_only_use = || {
            self.usage[id.index()].count == 1
                && self.flow.loop_of(node.block as usize) == self.flow.loop_of(self.block)
        };
        match node.op {
            Op::Compare(..) => {
                is_near || is_only_use() || self.source.constant(node.args[1]).is_some()
            }
            Op::CompareWide(_) => is_near || is_only_use(),
            _ => false,
        }
    }

    /// Sets the flags from a 0-or-1 value, and returns the condition that means 1.
    pub(super) fn test(&mut self, id: Id) -> Condition {
        if self.is_foldable_compare(id) {
            return self.compare(id);
        }
        let value = self.read(id, Width::Word);
        self.machine(Cmp, &[value, Argument::Immediate(Constant::number(0))]);
        Condition::NotEqual
    }

    fn compare(&mut self, id: Id) -> Condition {
        let node = &self.source[id];
        let (predicate, mut width, mut a, mut b) = match node.op {
            Op::Compare(predicate, width) => (predicate, width, node.args[0], node.args[1]),
            Op::CompareWide(predicate) => (predicate, Width::Long, node.args[0], node.args[2]),
            _ => return self.test(id),
        };
        let against_zero = matches!(node.op, Op::Compare(..)) && self.source.number(b) == Some(0);
        let mut op = Cmp;
        if against_zero && predicate.is_equality() && self.usage[a.index()].count == 1 {
            if let Some(operands) = self.source.binary(a, And) {
                (op, (a, b)) = (Test, operands);
                width = if self.fits_byte(b) { Width::Byte } else { width };
            } else if let Op::Extend { from, .. } = self.source[a].op {
                (a, width) = (self.source[a].args[0], from.min(width));
            }
        }
        let source = self.source_of(b, width, width);
        let (left, right) = (self.read(a, width), self.source_argument(source, Role::Use));
        self.machine(op, &[left, right]);
        if let Op::CompareWide(_) = node.op {
            let (scratch, high) =
                (self.new_value(Class::Pair, None), self.source_of(node.args[3], width, width));
            self.two_address(Sbc, scratch, node.args[1], Some(high), width);
            self.glue();
        }
        match predicate {
            Predicate::Slt if against_zero => Condition::Negative,
            Predicate::Sge if against_zero => Condition::NotNegative,
            _ => condition_of(predicate),
        }
    }

    fn wide(&mut self, id: Id, op: MachineOp) {
        let args = &self.source[id].args;
        let halves = if self.value_of[id.result(1).index()].is_some() { 2 } else { 1 };
        for (half, op) in
            [op, if op == Add { Adc } else { Sbc }].into_iter().enumerate().take(halves)
        {
            let (result, source) = (
                self.result(id.result(half)),
                self.source_of(args[2 + half], Width::Long, Width::Long),
            );
            self.two_address(op, result, args[half], Some(source), Width::Long);
            if half == 1 {
                self.glue();
            }
        }
    }

    fn wide_shift(&mut self, id: Id, op: MachineOp) {
        let args = &self.source[id].args;
        // Bits leave one pair and enter the other.
        let (leaves, enters) = if op == Shl { (0, 1) } else { (1, 0) };
        let needs_both = self.value_of[id.result(enters).index()].is_some();
        let results = [0, 1].map(|half| self.result(id.result(half)));
        let count = self.source_of(args[2], Width::Word, Width::Byte);
        match self.source.number(args[2]) {
            Some(bits) if bits == 1 || !needs_both => {
                self.two_address(op, results[leaves], args[leaves], Some(count), Width::Long);
                if needs_both {
                    self.two_address(
                        if op == Shl { Rcl } else { Rcr },
                        results[enters],
                        args[enters],
                        None,
                        Width::Long,
                    );
                    self.glue();
                }
            }
            _ => {
                for (half, unit) in [A, C].into_iter().enumerate() {
                    let value = self.anywhere(args[half], Width::Long);
                    self.operand(results[half], Role::FixedDef(unit));
                    self.operand(value, Role::Fixed(unit));
                }
                let count = self.source_argument(count, Role::Target);
                self.machine(op, &[Argument::Abcd, count]);
            }
        }
    }

    fn block_operation(&mut self, op: MachineOp, args: &[Id]) {
        let second_width = if op == Memfill { Width::Byte } else { Width::Long };
        if let Some(count @ 1..=BURST_BYTES) = self.source.number(args[2]) {
            let (to, from) = (self.read(args[0], Width::Long), self.read(args[1], second_width));
            return self.machine(op, &[to, from, Argument::Immediate(Constant::number(count))]);
        }
        // A longer block counts its registers down, so they are copies.
        let count = match (self.source.number(args[2]), self.zero_extended(args[2])) {
            (Some(count @ ..0x1_0000), _) => {
                self.new_value(Class::Half, Some(Constant::number(count)))
            }
            (_, Some((narrow, Width::Word))) if self.source[narrow].class == Class::Half => {
                self.anywhere(narrow, Width::Word)
            }
            _ => self.anywhere(args[2], Width::Long),
        };
        let views =
            [self.anywhere(args[0], Width::Long), self.anywhere(args[1], second_width), count];
        let places = [(A, Width::Long), (C, second_width), (X, Width::Long)];
        let arguments =
            [0, 1, 2].map(|n| self.register(views[n], Role::Fixed(places[n].0), places[n].1));
        self.machine(op, &arguments);
        self.clobber(
            views.iter().zip(places).fold(0, |all, (view, (unit, _))| all | view.class.at(unit)),
        );
    }

    pub(super) fn call(&mut self, id: Id, tail: bool) {
        let node = &self.source[id];
        let (Op::Call(placed), Some(&callee)) = (&node.op, node.args.last()) else { return };
        let mut placed = Placed::clone(placed);
        if tail {
            placed.results.clear();
        }
        let symbol = self.immediate(callee, Width::Long);
        if symbol.is_none() {
            placed.arguments.push(Role::Target);
        }
        self.placed(id, &placed, Template::Call { symbol, tail });
    }

    fn placed(&mut self, id: Id, placed: &Placed, template: Template) {
        for (number, &role) in placed.results.iter().enumerate() {
            let result = self.result(id.result(number));
            self.operand(result, role);
        }
        for (&argument, &role) in self.source[id].args.iter().zip(&placed.arguments) {
            let view = match role.needs_register() {
                true => self.in_register(argument, Width::Long),
                false => self.anywhere(argument, Width::Long),
            };
            self.operand(view, role);
        }
        self.emit(template);
        self.clobber(placed.clobbers);
    }
}
