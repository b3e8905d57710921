//! Function bodies and statements.

use super::{Lowering, calls, debug};
use crate::context::Loc;
use crate::tree::{Asm, AsmRole, Case, Cleanup, Expr, Function, Global, Label, Local, Loop, Stmt};
use crate::types::Qualifiers;
use rustc_hash::FxHashMap;
use sd8516_ir::{self as ir, BinaryOp, Block, Builder, Flags, Predicate, Value};

/// A `case first ... last` with more values than this is tested as a range.
const LISTED_CASES: i128 = 64;

/// One function while it is being lowered.
pub struct Body<'l, 'a> {
    pub unit: &'l mut Lowering<'a>,
    pub builder: Builder,
    pub function: &'a Function<'a>,
    /// The address of each variable, by its id.
    pub locals: FxHashMap<u32, Value>,
    pub variables: debug::Variables<'a>,
    labels: FxHashMap<u32, Block>,
    /// What `__builtin_va_arg_pack` stands for.
    pub forwarded: Vec<(Value, ir::Param)>,
    /// The variables of outer functions that a nested one uses. Its hidden parameter points to their addresses.
    pub captures: Vec<&'a Local<'a>>,
    /// The block that all `goto *` go through, and the slot that holds their target.
    dispatcher: Option<(Block, Value)>,
}

pub fn function<'a>(
    unit: &mut Lowering<'a>,
    global: &Global<'a>,
    function: &'a Function<'a>,
    forwarded: Option<Vec<ir::Param>>,
) -> ir::Function {
    let mut signature = calls::signature(function.signature, global.is_nested_function());
    let (named, first) =
        (signature.params.len(), signature.params.len() - function.parameters.len());
    for (param, local) in signature.params[first..].iter_mut().zip(function.parameters) {
        param.no_alias =
            local.ty.get().qualifiers.contains(Qualifiers::RESTRICT) && local.ty.get().is_pointer();
    }
    if let Some(forwarded) = &forwarded {
        signature.params.extend(forwarded);
        signature.variadic = None;
    }
    let mut builder = Builder::new(signature);
    let forwarded = forwarded
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, param)| (builder.param(named + index), param))
        .collect();
    let mut body = Body {
        unit,
        builder,
        function,
        locals: FxHashMap::default(),
        variables: debug::Variables::default(),
        labels: FxHashMap::default(),
        forwarded,
        captures: Vec::new(),
        dispatcher: None,
    };

    let attributes = global.attributes().function;
    body.locate(global.state.borrow().loc);
    body.begin_routine(global);
    for (index, (local, &passed)) in
        function.parameters.iter().zip(function.signature.parameters).enumerate()
    {
        let (value, ty) = (body.builder.param(first + index), local.ty.get());
        if ty.is_aggregate() {
            let is_naked = attributes.contains(ir::Attributes::NAKED);
            if body.has_checks() && !is_naked && ty.size().is_some_and(|size| size > 0) {
                // Arguments lie side by side, but a local gets margins.
                let arguments = [body.local(local), value, body.size(ty)];
                body.builder.intrinsic(ir::Intrinsic::MemCopy, &arguments, Flags::empty());
            } else {
                body.locals.insert(local.id, value);
            }
        } else if !attributes.contains(ir::Attributes::NAKED) {
            let (value, address) = (body.convert(value, passed, ty), body.local(local));
            body.builder.store(value, address, Flags::empty());
        }
    }
    body.statements(function.body);
    body.locate(function.end);
    if !attributes.contains(ir::Attributes::NAKED) {
        body.leave(None, global.name.is("main"));
    }
    if let Some((block, slot)) = body.dispatcher {
        body.dispatch(block, slot);
    }
    body.list_variables();
    if !body.captures.is_empty() {
        body.unit.captures.insert(global.id, body.captures);
    }
    body.builder.finish()
}

impl<'a> Body<'_, 'a> {
    pub fn locate(&mut self, loc: Loc) {
        self.builder.loc = ir::Loc { point: self.builder.loc.point, ..self.unit.location(loc) };
    }

    fn block(&mut self, label: &Label) -> Block {
        *self.labels.entry(label.id).or_insert_with(|| self.builder.new_block())
    }

    fn enter(&mut self, label: &Label) {
        let block = self.block(label);
        self.builder.continue_in(block);
    }

    pub fn statements(&mut self, statements: &[Stmt<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        match *statement {
            Stmt::Expr(expr) => _ = self.located_value(expr),
            Stmt::Initialize(local, entries) => {
                self.locate(local.loc);
                self.initialize(local, entries);
            }
            Stmt::Allocate(local, size) => {
                let size = self.located_value(size);
                let slack = u64::from(local.alignment - 1);
                let size = self.builder.binary_const(BinaryOp::Add, size, slack);
                let mut address =
                    self.builder.intrinsic(ir::Intrinsic::Alloca, &[size], Flags::empty());
                if slack > 0 {
                    let number = self.builder.resize(address, ir::target::SIZE, false);
                    let negated = self.builder.binary_const(BinaryOp::Mul, number, u64::MAX);
                    let padding = self.builder.binary_const(BinaryOp::And, negated, slack);
                    address = self.builder.ptr_add(address, padding, Flags::INBOUNDS);
                }
                self.keep_address(local, address);
                self.locals.insert(local.id, address);
                self.name_object(local, address);
            }
            Stmt::If(arms, otherwise) => {
                let end = self.builder.new_block();
                for (index, &(condition, body)) in arms.iter().enumerate() {
                    let is_last = index + 1 == arms.len() && otherwise.is_empty();
                    let (then, next) = (
                        self.builder.new_block(),
                        if is_last { end } else { self.builder.new_block() },
                    );
                    self.locate(condition.loc);
                    self.branch(condition, then, next);
                    self.builder.switch_to(then);
                    self.statements(body);
                    self.builder.jump(end);
                    self.builder.switch_to(next);
                }
                if !otherwise.is_empty() {
                    self.statements(otherwise);
                    self.builder.continue_in(end);
                }
            }
            Stmt::Loop(looping) => self.looping(looping),
            Stmt::Scope(locals, statements) => self.scope(locals, statements),
            Stmt::Switch(value, cases, default) => self.switch(value, cases, default),
            Stmt::Label(label) => self.enter(label),
            Stmt::Goto(label, from, loc) => {
                self.locate(loc);
                self.keep_line();
                self.clean_up(from, label.cleanup.get());
                let block = self.block(label);
                self.builder.jump(block);
            }
            Stmt::ComputedGoto(target) => {
                let target = self.located_value(target);
                let target = self.builder.resize(target, ir::target::INT, false);
                let new =
                    || (self.builder.new_block(), self.builder.slot(ir::target::INT.bytes(), 1));
                let (block, slot) = *self.dispatcher.get_or_insert_with(new);
                self.builder.store(target, slot, Flags::empty());
                self.builder.jump(block);
            }
            Stmt::Return(value, cleanup, loc) => {
                self.locate(loc);
                let result = match value {
                    Some(value) if value.ty.is_aggregate() => {
                        let destination = self.builder.param(0);
                        self.value_into(value, destination);
                        None
                    }
                    _ => value.map(|value| self.value(value)),
                };
                self.clean_up(cleanup, None);
                self.leave(result, false);
            }
            Stmt::Asm(asm) => self.asm(asm),
        }
    }

    fn located_value(&mut self, expr: &Expr<'a>) -> Value {
        self.locate(expr.loc);
        self.value(expr)
    }

    fn clean_up(&mut self, from: Option<&'a Cleanup<'a>>, to: Option<&'a Cleanup<'a>>) {
        Cleanup::between(from, to)
            .filter_map(|cleanup| cleanup.action)
            .for_each(|action| _ = self.value(action));
    }

    /// Returns. A missing result is zero from `main`, and anything from other functions.
    fn leave(&mut self, result: Option<Value>, is_main: bool) {
        let ty = self.builder.function.signature.result;
        let missing = || {
            (ty != ir::Type::Void).then(|| {
                if is_main { self.builder.constant(ty, 0) } else { self.builder.undef(ty) }
            })
        };
        let result = result.or_else(missing);
        self.builder.ret(result);
    }

    fn looping(&mut self, looping: &Loop<'a>) {
        let (top, exit) = (self.builder.new_block(), self.block(looping.exit));
        let test = |body: &mut Self, then: Block| match looping.condition {
            Some(condition) => {
                body.locate(condition.loc);
                body.branch(condition, then, exit);
            }
            None => body.builder.jump(then),
        };
        self.builder.continue_in(top);
        if looping.tests_first && looping.condition.is_some() {
            let start = self.builder.new_block();
            test(self, start);
            self.builder.switch_to(start);
        }
        self.statements(looping.body);
        if self.labels.contains_key(&looping.next.id) {
            self.enter(looping.next);
        }
        looping.step.map(|step| self.located_value(step));
        if looping.tests_first {
            self.builder.jump(top)
        } else {
            test(self, top)
        }
        self.builder.switch_to(exit);
    }

    fn switch(&mut self, value: &Expr<'a>, cases: &[Case<'a>], default: &Label) {
        let value = self.located_value(value);
        let ty = self.builder.ty(value);
        let mut listed = Vec::with_capacity(cases.len());
        for case in cases {
            let block = self.block(case.label);
            if case.last - case.first < LISTED_CASES {
                listed.extend(
                    (case.first..=case.last).map(|number| (number as u64 & ty.mask(), block)),
                );
                continue;
            }
            let distance = self.builder.binary_const(BinaryOp::Sub, value, case.first as u64);
            let span = self.builder.constant(ty, (case.last - case.first) as u64);
            let (is_inside, next) =
                (self.builder.compare(Predicate::Ule, distance, span), self.builder.new_block());
            self.builder.branch(is_inside, block, next);
            self.builder.switch_to(next);
        }
        let default = self.block(default);
        match self.builder.function.as_const(value) {
            Some(known) => self
                .builder
                .jump(listed.iter().find(|case| case.0 == known).map_or(default, |case| case.1)),
            None => self.builder.switch(value, default, listed),
        }
    }

    fn dispatch(&mut self, block: Block, slot: Value) {
        self.builder.switch_to(block);
        let (target, nowhere) =
            (self.builder.load(ir::target::INT, slot, Flags::empty()), self.builder.new_block());
        let cases = (1..)
            .zip(self.function.computed_labels)
            .map(|(address, label)| (address, self.block(label)))
            .collect();
        self.builder.switch(target, nowhere, cases);
        self.builder.switch_to(nowhere);
        self.builder.intrinsic(ir::Intrinsic::Trap, &[], Flags::empty());
    }

    fn asm(&mut self, asm: &Asm<'a>) {
        self.locate(asm.loc);
        let (mut operands, mut tied, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for (index, operand) in asm.operands.iter().enumerate() {
            let role = match operand.role {
                AsmRole::Input => ir::AsmRole::Input(self.value(operand.value)),
                AsmRole::Memory => ir::AsmRole::Memory(self.place(operand.value).address),
                AsmRole::Output | AsmRole::InputAndOutput => {
                    let place = self.place(operand.value);
                    if operand.role == AsmRole::InputAndOutput {
                        tied.push(ir::AsmOperand {
                            constraint: index.to_string(),
                            role: ir::AsmRole::Input(self.load(place)),
                        });
                    }
                    outputs.push(place);
                    ir::AsmRole::Output(place.ty.ir())
                }
            };
            operands.push(ir::AsmOperand { constraint: operand.constraint.into(), role });
        }
        operands.append(&mut tied);
        let clobbers = asm.clobbers.iter().map(|clobber| clobber.to_string()).collect();
        let flags = if asm.is_volatile { Flags::VOLATILE } else { Flags::empty() };
        let results = self
            .builder
            .inline_asm(ir::InlineAsm { template: asm.template.into(), operands, clobbers }, flags);
        outputs.into_iter().zip(results).for_each(|(place, value)| _ = self.store(place, value));
    }
}
