//! Instruction selection. Blocks and nodes are visited backwards, so a node is selected only if a user asked for its
//! value; what every user folded into itself is never asked for.

mod address;
mod patterns;
mod schedule;
mod usage;

use rustc_hash::FxHashMap;
use sd8516_ir::{Loc, LoopId};
use sd8516_isa::{Op as MachineOp, Width};
use smallvec::SmallVec;

use crate::Goal;
use crate::flow::Flow;
use crate::lir::{self, Exit, Id, Op};
use crate::mir::{self, Inst, Operand, Role, Value, ValueInfo, View};
use crate::program::Program;
use crate::registers::{Class, FRAME_POINTER, Units};
use crate::template::{Argument, Base, Constant, Template};

struct Selector<'a> {
    program: &'a Program<'a>,
    source: &'a lir::Function,
    flow: &'a Flow,
    goal: Goal,
    usage: Vec<usage::Usage>,
    /// The value of each node that a user has asked for.
    value_of: Vec<Option<Value>>,
    /// Whether some user reads more than a node's low byte.
    read_whole: Vec<bool>,
    values: Vec<ValueInfo>,
    operands: Vec<Operand>,
    /// Where the operands of the instruction being built start.
    first_operand: usize,
    block: usize,
    loc: Loc,
    /// The current node's instructions, and the constants that must be in registers before them.
    emitted: Vec<Inst>,
    constants: Vec<Value>,
    /// Constants kept in registers through a loop, and those that each block must define for its loops.
    loop_constants: FxHashMap<(LoopId, Class, Constant), Value>,
    hoisted: Vec<Vec<Value>>,
}

pub fn select(program: &Program, source: &lir::Function, flow: Flow) -> mir::Function {
    let mut selector = Selector {
        program,
        source,
        flow: &flow,
        goal: program.goal,
        usage: usage::analyse(source),
        value_of: vec![None; source.nodes.len()],
        read_whole: vec![false; source.nodes.len()],
        values: Vec::with_capacity(source.nodes.len()),
        operands: Vec::with_capacity(source.nodes.len() * 2),
        first_operand: 0,
        block: 0,
        loc: Loc::default(),
        emitted: Vec::new(),
        constants: Vec::new(),
        loop_constants: FxHashMap::default(),
        hoisted: vec![Vec::new(); source.blocks.len()],
    };
    let mut blocks = vec![mir::Block::default(); source.blocks.len()];
    let mut insts = Vec::with_capacity(source.nodes.len());
    let mut ends = vec![0; blocks.len()];
    for index in (0..blocks.len()).rev() {
        ends[index] = insts.len();
        blocks[index] = selector.block_boundary(index);
        selector.select_block(index, &mut insts);
    }
    insts.reverse();
    let mut start = 0;
    for (block, from_end) in blocks.iter_mut().zip(ends) {
        block.insts = start..(insts.len() - from_end) as u32;
        start = block.insts.end;
    }
    let nodes = (0..source.nodes.len() as u32).take_while(|_| !source.origins.is_empty());
    let origins = nodes.map(|id| selector.origin(Id(id))).collect();
    let Selector { values, operands, .. } = selector;
    let reserved = if source.stack.dynamic { Class::Pair.at(FRAME_POINTER) } else { 0 };
    let mut function = mir::Function {
        flow,
        blocks,
        insts,
        operands,
        values,
        reserved,
        returns_twice: source.returns_twice,
        origins,
    };
    schedule::sink_updates(&mut function);
    if program.goal != Goal::Debug && !source.stack.dynamic {
        mark_early_returns(&mut function);
    }
    function
}

/// Marks the blocks that come before any call or loop, if the function can return from among them.
fn mark_early_returns(function: &mut mir::Function) {
    let insts_of =
        |block: &mir::Block| &function.insts[block.insts.start as usize..block.insts.end as usize];
    let calls = |block: &mir::Block| {
        insts_of(block)
            .iter()
            .any(|inst| matches!(inst.template, Template::Call { tail: false, .. }))
    };
    if !function.blocks.iter().any(calls) {
        return;
    }
    let busy = function
        .blocks
        .iter()
        .enumerate()
        .map(|(index, block)| calls(block) || function.flow.loop_of(index).is_some());
    let frameless = function.flow.frameless_blocks(&busy.collect::<Vec<_>>());
    function
        .blocks
        .iter_mut()
        .zip(frameless)
        .for_each(|(block, frameless)| block.frameless = frameless);
}

impl Selector<'_> {
    /// A block's live parameters, and its arguments for those of its successors.
    fn block_boundary(&mut self, index: usize) -> mir::Block {
        let (source, mut block) = (self.source, mir::Block::default());
        self.block = index;
        for &param in &source.blocks[index].params {
            if self.usage[param.index()].count > 0 {
                block.params.push(self.result(param).value);
            }
        }
        for edge in &source.blocks[index].edges {
            let mut views = Vec::new();
            for (&argument, param) in edge.arguments.iter().zip(&source.blocks[edge.to].params) {
                if self.usage[param.index()].count > 0 {
                    let is_byte = matches!(source[*param].op, Op::Phi { is_byte: true });
                    views.push(
                        self.anywhere(argument, if is_byte { Width::Byte } else { Width::Long }),
                    );
                }
            }
            block.arguments.push(views);
        }
        block
    }

    /// Appends a block's instructions, last first.
    fn select_block(&mut self, index: usize, reversed: &mut Vec<Inst>) {
        let block = &self.source.blocks[index];
        self.loc = block.loc;
        self.exit(&block.exit);
        self.constants.append(&mut self.hoisted[index]);
        self.flush(reversed);
        for &id in block.nodes.iter().rev() {
            let node = &self.source[id];
            let is_asked_for = |id: Id| self.value_of[id.index()].is_some();
            let is_needed = match node.op {
                Op::Wide(_) | Op::WideShift(_) => {
                    is_asked_for(id.result(0)) || is_asked_for(id.result(1))
                }
                _ => node.op.has_effect() || is_asked_for(id),
            };
            if is_needed && !matches!(block.exit, Exit::TailCall(call) if call == id) {
                self.loc = node.loc;
                self.node(id);
                self.flush(reversed);
            }
        }
    }

    fn flush(&mut self, reversed: &mut Vec<Inst>) {
        reversed.extend(self.emitted.drain(..).rev());
        while let Some(value) = self.constants.pop() {
            self.operand(self.whole(value), Role::ConstantDef);
            self.emit(Template::Nothing);
            reversed.append(&mut self.emitted);
        }
    }

    fn exit(&mut self, exit: &Exit) {
        match *exit {
            Exit::Unreachable => self.emit(Template::Unreachable),
            Exit::Jump => self.emit(Template::Jump),
            Exit::TailCall(call) => {
                self.loc = self.source[call].loc;
                self.call(call, true);
            }
            Exit::Return(ref results) => {
                for &(result, unit) in results {
                    let view = self.anywhere(result, Width::Long);
                    self.operand(view, Role::Fixed(unit));
                }
                self.emit(Template::Return);
            }
            Exit::Branch(condition) => {
                let condition = self.test(condition);
                self.emit(Template::Branch(condition));
                self.glue();
            }
            Exit::Table(index, ref table) => {
                let view = self.in_register(index, Width::Long);
                self.operand(view, Role::Use);
                self.emit(Template::Table(table.clone()));
            }
        }
    }

    fn new_value(&mut self, class: Class, constant: Option<Constant>) -> View {
        self.values.push(ValueInfo { class, constant });
        View { value: Value(self.values.len() as u32 - 1), class, offset: 0 }
    }

    fn whole(&self, value: Value) -> View {
        View { value, class: self.values[value.index()].class, offset: 0 }
    }

    /// Where a node's value ended up, and whether more than its low byte is right.
    fn origin(&self, id: Id) -> Option<(View, bool)> {
        let node = &self.source[id];
        match (self.value_of[id.index()], &node.op) {
            (Some(value), op) => {
                let is_whole =
                    matches!(op, Op::Result | Op::StackParameter(_) | Op::Phi { is_byte: false });
                Some((self.whole(value), is_whole || self.read_whole[id.index()]))
            }
            (None, &Op::Half { high }) => {
                let (pair, is_whole) = self.origin(node.args[0])?;
                is_whole.then_some((View { class: Class::Half, offset: high.into(), ..pair }, true))
            }
            (None, _) => None,
        }
    }

    /// The value that a node defines.
    fn result(&mut self, id: Id) -> View {
        if let Some(value) = self.value_of[id.index()] {
            return self.whole(value);
        }
        let node = &self.source[id];
        let constant = match node.op {
            Op::StackParameter(offset) => Some(Constant { base: Base::Parameter, offset }),
            _ => None,
        };
        let view = self.new_value(node.class, constant);
        self.value_of[id.index()] = Some(view.value);
        view
    }

    /// A node's value, for an operand that reads its low `width` and can take it from anywhere.
    fn anywhere(&mut self, id: Id, width: Width) -> View {
        let node = &self.source[id];
        match node.op {
            Op::Constant(constant) => return self.new_value(node.class, Some(constant)),
            // A half is read in place, unless that would keep a whole pair alive for it in other blocks.
            Op::Half { high }
                if self.source.constant(node.args[0]).is_none()
                    && (node.block as usize == self.block
                        || self.usage[node.args[0].index()].count > 1) =>
            {
                let pair = self.anywhere(node.args[0], Width::Long);
                return View { class: Class::Half, offset: high.into(), ..pair };
            }
            _ => {}
        }
        self.read_whole[id.index()] |= width != Width::Byte;
        self.result(id)
    }

    /// The same, for an operand that needs a register. A constant is loaded just before, for this use alone.
    fn in_own_register(&mut self, id: Id, width: Width) -> View {
        let view = self.anywhere(id, width);
        if self.source.constant(id).is_some() {
            self.constants.push(view.value);
        }
        view
    }

    /// The same, but in a loop a constant is loaded before it starts, and stays there if a register can be spared.
    fn in_register(&mut self, id: Id, width: Width) -> View {
        let innermost = self.flow.loop_of(self.block).filter(|_| self.goal == Goal::Speed);
        // `alloca` moves the outgoing arguments.
        let constant = self.source.constant(id).filter(|constant| constant.base != Base::Outgoing);
        let (Some(constant), Some(innermost)) = (constant, innermost) else {
            return self.in_own_register(id, width);
        };
        let key = (innermost, self.source[id].class, constant);
        if let Some(&value) = self.loop_constants.get(&key) {
            return self.whole(value);
        }
        let view = self.anywhere(id, width);
        self.loop_constants.insert(key, view.value);
        self.hoisted[self.flow.before_loop(innermost)].push(view.value);
        view
    }

    /// Adds an operand to the instruction being built, and returns its number.
    fn operand(&mut self, view: View, role: Role) -> u8 {
        self.operands.push(Operand { view, role });
        (self.operands.len() - 1 - self.first_operand) as u8
    }

    fn register(&mut self, view: View, role: Role, width: Width) -> Argument {
        Argument::Register(self.operand(view, role), width.min(view.class.width()))
    }

    fn emit(&mut self, template: Template) {
        let operands = self.first_operand as u32..self.operands.len() as u32;
        self.first_operand = self.operands.len();
        self.emitted.push(Inst { template, operands, clobbers: 0, glued: false, loc: self.loc });
    }

    fn machine(&mut self, op: MachineOp, arguments: &[Argument]) {
        self.emit(Template::Machine(op, SmallVec::from_slice(arguments)));
    }

    /// Says that the last instruction reads the flags of the one before.
    fn glue(&mut self) {
        self.emitted.last_mut().into_iter().for_each(|inst| inst.glued = true);
    }

    fn clobber(&mut self, units: Units) {
        self.emitted.last_mut().into_iter().for_each(|inst| inst.clobbers = units);
    }
}
