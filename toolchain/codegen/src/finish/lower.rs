//! Writes out allocated machine IR as real instructions, with spill code, prologues and epilogues in place.

use sd8516_ir::{Attributes, Loc, SymbolId};
use sd8516_isa::{Address, Op, Operand, Reg, Width};
use smallvec::SmallVec;

use super::code::{Block, Code, Exit, FLAGS, Resources, SPILLS, Sight, Step};
use super::frame::Frame;
use crate::Goal;
use crate::allocate::{Allocation, Location, Move};
use crate::debug::{Notes, Tracker};
use crate::lir;
use crate::mir::{Function, Role};
use crate::program::Program;
use crate::registers::{CALLEE_SAVED, Class, FRAME_POINTER, Unit, Units, register, register_name};
use crate::template::{Argument, AsmPiece, Base, Constant, Memory, Template};

/// Shrink-wrapping gives up if the prologue would be needed in more places than this.
const MOST_PROLOGUES: usize = 4;

struct Lowerer<'a> {
    program: &'a Program<'a>,
    function: &'a Function,
    allocation: &'a Allocation,
    attributes: Attributes,
    frame: Frame,
    /// The units that callers expect back unchanged.
    preserved: Units,
    /// Whether the prologue has run where code is being written.
    framed: bool,
    steps: Vec<Step>,
    loc: Loc,
    tracker: Option<Tracker<'a>>,
}

/// What a stretch of code asks of the frame.
#[derive(Clone, Copy, Default)]
struct Needs {
    written: Units,
    memory: bool,
}

impl Needs {
    fn add_constant(&mut self, constant: Constant) {
        self.memory |= matches!(constant.base, Base::Object(_) | Base::Outgoing | Base::Dynamic);
    }

    fn add_move(&mut self, function: &Function, step: &Move) {
        match step.to {
            Location::Register(unit) => self.written |= step.class.at(unit),
            _ => self.memory = true,
        }
        if let Location::Constant(value, _) = step.from {
            self.add_constant(function.values[value.index()].constant.unwrap_or_default());
        }
    }
}

/// What each block needs, counting the moves on the edges into it.
fn survey(function: &Function, allocation: &Allocation) -> Vec<Needs> {
    let mut needs = vec![Needs::default(); function.blocks.len()];
    let mut moves = allocation.moves.iter().peekable();
    for (index, block) in function.blocks.iter().enumerate() {
        let own = &mut needs[index];
        while let Some((_, step)) = moves.next_if(|(inst, _)| *inst < block.insts.end) {
            own.add_move(function, step);
        }
        for inst in block.insts.clone() {
            let details = &function.insts[inst as usize];
            own.written |= details.clobbers;
            for (operand, &unit) in function
                .operands_of(inst)
                .iter()
                .zip(&allocation.registers[function.operand_range(inst)])
            {
                if operand.role.is_def() && operand.role != Role::ConstantDef && inst > 0 {
                    own.written |= operand.view.class.at(unit);
                }
            }
            if let Template::Machine(_, arguments) = &details.template {
                for argument in arguments {
                    if let Argument::Memory(_, memory) = argument {
                        own.add_constant(memory.displacement);
                    }
                }
            }
        }
        for (edge, steps) in
            function.flow.successors(index).iter().zip(&allocation.edge_moves[index])
        {
            steps.iter().for_each(|step| needs[edge.to].add_move(function, step));
        }
    }
    needs
}

/// The blocks from which the function may return. After `setjmp` any may, as `longjmp` leads back.
fn returning_blocks(function: &Function) -> Vec<bool> {
    let leaves = |block: &usize| {
        let last = &function.insts[function.blocks[*block].insts.end as usize - 1].template;
        matches!(last, Template::Return) || last.is_tail_call() || function.returns_twice
    };
    let mut returning = vec![false; function.blocks.len()];
    let mut pending: Vec<_> = (0..returning.len()).filter(leaves).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut returning[block], true) {
            pending.extend(function.flow.predecessors(block));
        }
    }
    returning
}

/// Which blocks run before the prologue.
fn shrink_wrap(function: &Function, needs: &[Needs], saved: Units, goal: Goal) -> Vec<bool> {
    let needs_frame: Vec<_> =
        needs.iter().map(|needs| needs.memory || needs.written & saved != 0).collect();
    let frameless = function.flow.frameless_blocks(&needs_frame);
    let edges = (0..frameless.len())
        .filter(|&block| frameless[block])
        .flat_map(|block| function.flow.successors(block));
    let prologues = edges.filter(|edge| !frameless[edge.to]).count();
    match goal {
        Goal::Speed if prologues <= MOST_PROLOGUES => frameless,
        Goal::Size if prologues <= 1 => frameless,
        _ => vec![false; frameless.len()],
    }
}

/// `None` if the frame is too large.
pub fn lower(
    program: &Program,
    symbol: SymbolId,
    function: &Function,
    allocation: &Allocation,
    low: &lir::Function,
) -> Option<Code> {
    let source = program.module[symbol].function()?;
    let (attributes, stack) = (source.attributes, &low.stack);
    let mut needs = survey(function, allocation);
    let returning = returning_blocks(function);
    let must_preserve = match attributes {
        _ if attributes.contains(Attributes::NAKED) => 0,
        _ if attributes.contains(Attributes::INTERRUPT) => Units::MAX,
        _ => CALLEE_SAVED,
    };
    // The caller never sees what is written on the way to `abort` or `longjmp`. But a backtrace may need its frame pointer.
    needs
        .iter_mut()
        .zip(returning)
        .filter(|(_, returns)| !returns)
        .for_each(|(needs, _)| needs.written &= Class::Pair.at(FRAME_POINTER));
    let written = needs.iter().fold(0, |all, needs| all | needs.written);
    let saved = written & must_preserve;
    let frame =
        Frame::new(stack, allocation.cells, saved, attributes.contains(Attributes::INTERRUPT))?;
    let frameless = match stack.dynamic || frame.is_empty() {
        true => vec![false; needs.len()],
        false => shrink_wrap(function, &needs, saved, program.goal),
    };
    let loc = program.module[symbol].loc;
    let mut lowerer = Lowerer {
        program,
        function,
        allocation,
        attributes,
        tracker: Tracker::new(source, low, function, allocation, &frame),
        frame,
        preserved: must_preserve | !written,
        framed: false,
        steps: Vec::new(),
        loc,
    };
    let mut code = Code { blocks: lowerer.blocks(&frameless), written, notes: Notes::default() };
    if let Some(tracker) = lowerer.tracker {
        code.notes = tracker.notes;
        code.note_live_units();
    }
    Some(code)
}

impl<'a> Lowerer<'a> {
    /// The tracker, if it needs to hear of each step.
    fn follower(&mut self) -> Option<&mut Tracker<'a>> {
        self.tracker.as_mut().filter(|tracker| tracker.follows_values())
    }

    fn sight(&mut self) -> Sight {
        let loc = self.loc;
        Sight {
            snapshot: self.follower().map_or(0, |tracker| tracker.snapshot(loc)),
            ..Sight::default()
        }
    }

    /// Writes some steps, and notes where the variables are before the first.
    fn sighted(&mut self, write: impl FnOnce(&mut Self)) {
        let first = self.steps.len();
        write(self);
        if first < self.steps.len() && self.tracker.is_some() {
            self.steps[first].sight = self.sight();
        }
    }

    fn tracked_move(&mut self, step: &Move) {
        self.sighted(|lowerer| lowerer.spill_code(step));
        self.follower().into_iter().for_each(|tracker| tracker.apply(step));
    }

    fn blocks(&mut self, frameless: &[bool]) -> Vec<Block> {
        let (function, flow) = (self.function, &self.function.flow);
        // An edge with code of its own becomes a block, directly after the one that it leaves.
        let has_code = |block: usize, number: usize| {
            let enters_frame = frameless[block] && !frameless[flow.successors(block)[number].to];
            enters_frame || !self.allocation.edge_moves[block][number].is_empty()
        };
        let edges_with_code: Vec<SmallVec<[usize; 2]>> = (0..frameless.len())
            .map(|block| {
                (0..flow.successors(block).len())
                    .filter(|&number| has_code(block, number))
                    .collect()
            })
            .collect();
        let mut numbers = vec![0];
        edges_with_code
            .iter()
            .enumerate()
            .for_each(|(block, edges)| numbers.push(numbers[block] + 1 + edges.len()));

        let mut blocks = Vec::with_capacity(numbers[frameless.len()]);
        let mut moves = self.allocation.moves.iter().peekable();
        if !frameless[0] {
            self.frame.prologue(self.loc, &mut self.steps);
        }
        for (index, block) in function.blocks.iter().enumerate() {
            self.framed = !frameless[index];
            self.follower().into_iter().for_each(|tracker| tracker.enter(index));
            for inst in block.insts.clone() {
                self.loc = function.insts[inst as usize].loc;
                while let Some((_, step)) = moves.next_if(|(before, _)| *before == inst) {
                    self.tracked_move(step);
                }
                self.sighted(|lowerer| lowerer.instruction(inst));
                let allocation = self.allocation;
                self.follower()
                    .into_iter()
                    .for_each(|tracker| tracker.state.execute(function, allocation, inst));
            }
            let edges = flow.successors(index);
            let mut targets: Vec<_> = edges.iter().map(|edge| numbers[edge.to]).collect();
            edges_with_code[index]
                .iter()
                .enumerate()
                .for_each(|(nth, &edge)| targets[edge] = numbers[index] + 1 + nth);
            let (exit, frequency) =
                (self.exit(block.insts.end - 1, &targets), flow.frequency(index));
            blocks.push(self.finish_block(
                exit,
                frequency,
                edges.first().map_or(1.0, |edge| edge.frequency / frequency),
            ));
            let at_exit = self.follower().map(|tracker| tracker.state.clone());
            for &number in &edges_with_code[index] {
                self.follower()
                    .into_iter()
                    .zip(at_exit.clone())
                    .for_each(|(tracker, state)| tracker.state = state);
                let edge = edges[number];
                self.framed = !frameless[edge.to];
                if frameless[index] && self.framed {
                    self.frame.prologue(self.loc, &mut self.steps);
                }
                self.allocation.edge_moves[index][number]
                    .iter()
                    .for_each(|step| self.tracked_move(step));
                blocks.push(self.finish_block(Exit::Jump(numbers[edge.to]), edge.frequency, 1.0));
            }
        }
        blocks
    }

    fn finish_block(&mut self, exit: Exit, frequency: f32, probability: f32) -> Block {
        Block {
            steps: std::mem::take(&mut self.steps),
            exit,
            loc: self.loc,
            sight: self.sight(),
            frequency,
            probability,
        }
    }

    fn exit(&self, terminator: u32, targets: &[usize]) -> Exit {
        match &self.function.insts[terminator as usize].template {
            Template::Jump => Exit::Jump(targets[0]),
            Template::Branch(condition) => Exit::Branch(*condition, targets[0], targets[1]),
            Template::Table(entries) => {
                let entries = entries.iter().map(|&entry| targets[entry as usize]).collect();
                Exit::Table(self.whole_register(terminator, 0), entries, targets[0])
            }
            _ => Exit::None,
        }
    }

    fn unit(&self, inst: u32, operand: u8) -> Unit {
        self.allocation.registers[self.function.operand_range(inst).start + usize::from(operand)]
    }

    fn whole_register(&self, inst: u32, operand: u8) -> Reg {
        register(
            self.unit(inst, operand),
            self.function.operands_of(inst)[usize::from(operand)].view.class.width(),
        )
    }

    /// Adds an instruction. Each operand comes with the constant that is part of it.
    fn push(&mut self, op: Op, operands: &[(Operand, Constant)]) -> &mut Step {
        let mut step = Step::new(
            op,
            &operands.iter().map(|operand| operand.0).collect::<SmallVec<[_; 3]>>(),
            self.loc,
        );
        for (symbol, (_, constant)) in step.symbols.iter_mut().zip(operands) {
            if let Base::Symbol(id) = constant.base {
                *symbol = Some(id);
            }
        }
        self.steps.push_mut(step)
    }

    fn spill_code(&mut self, step: &Move) {
        let plain = |operand: Operand| (operand, Constant::default());
        let reg = |unit| plain(register(unit, step.class.width()).into());
        let (op, operands) = match (step.from, step.to) {
            (Location::Register(from), Location::Register(to)) => (Op::Mov, [reg(to), reg(from)]),
            (Location::Register(from), Location::Slot(cell)) => {
                (Op::St, [reg(from), plain(self.frame.slot(cell).into())])
            }
            (Location::Slot(cell), Location::Register(to)) => {
                (Op::Ld, [reg(to), plain(self.frame.slot(cell).into())])
            }
            (Location::Constant(value, units), Location::Register(to)) => {
                let mut constant = self.function.values[value.index()].constant.unwrap_or_default();
                constant.offset += 2 * i32::from(units);
                let address = plain(self.frame.address(constant, self.framed).into());
                match constant.base {
                    Base::Parameter => (Op::Ld, [reg(to), address]),
                    _ if constant.is_immediate() => (Op::Mov, [reg(to), immediate(constant)]),
                    _ => (Op::Lea, [reg(to), address]),
                }
            }
            _ => unreachable!("the allocator moves through a register: {step:?}"),
        };
        let pushed = self.push(op, &operands);
        pushed.reads |= if matches!(step.from, Location::Slot(_)) { SPILLS } else { 0 };
        pushed.writes |= if matches!(step.to, Location::Slot(_)) { SPILLS } else { 0 };
    }

    fn address(&self, inst: u32, memory: Memory) -> Address {
        let reg = |(operand, width): (u8, Width)| register(self.unit(inst, operand), width);
        let mut address = self.frame.address(memory.displacement, self.framed);
        address.base = memory.base.map(reg).or(address.base);
        memory
            .index
            .map_or(address, |(index, signed, scale)| address.indexed(reg(index), signed, scale))
    }

    /// The units of an instruction's results, or of its other operands.
    fn operand_units(&self, inst: u32, results: bool) -> Resources {
        let operands = self
            .function
            .operands_of(inst)
            .iter()
            .zip(0..)
            .filter(|(operand, _)| operand.role.is_def() == results);
        operands.fold(0, |all, (operand, number)| {
            all | Resources::from(operand.view.class.at(self.unit(inst, number)))
        })
    }

    fn instruction(&mut self, inst: u32) {
        let details = &self.function.insts[inst as usize];
        let mut leaves = false;
        let (op, operands): (Op, SmallVec<[_; 3]>) = match &details.template {
            Template::Machine(op, arguments) => return self.machine(inst, *op, arguments),
            Template::Call { symbol, tail } => {
                let last = (details.operands.len() as u8).wrapping_sub(1);
                let target = symbol.map_or_else(
                    || (self.whole_register(inst, last).into(), Constant::default()),
                    |target| immediate(target.as_address()),
                );
                leaves = *tail;
                (if *tail { Op::Jmp } else { Op::Call }, [target].into_iter().collect())
            }
            Template::Return if !self.attributes.contains(Attributes::NAKED) => {
                leaves = true;
                (
                    if self.attributes.contains(Attributes::INTERRUPT) { Op::Rti } else { Op::Ret },
                    SmallVec::new(),
                )
            }
            Template::Asm(_) => (Op::Nop, SmallVec::new()),
            _ => return,
        };
        if leaves && self.framed {
            self.frame.epilogue(self.loc, &mut self.steps);
        }
        let reads = self.operand_units(inst, false);
        let preserved = self.preserved;
        let writes = self.operand_units(inst, true) | Resources::from(details.clobbers) | FLAGS;
        // After `setjmp` returns again, no register is sure to agree with its slot.
        let writes = if self.function.returns_twice { writes | SPILLS } else { writes };
        let text = if let Template::Asm(pieces) = &details.template {
            Some(self.asm_text(inst, pieces).into())
        } else {
            None
        };
        let step = self.push(op, &operands);

        (step.reads, step.writes, step.text) =
            (reads | if leaves { preserved.into() } else { 0 }, writes, text);
    }

    fn machine(&mut self, inst: u32, mut op: Op, arguments: &[Argument]) {
        if let (Op::MovIf(condition), true) = (op, self.allocation.swapped[inst as usize]) {
            op = Op::MovIf(condition.inverse());
        }
        let lower = |argument: &Argument| match *argument {
            Argument::Register(operand, width) => {
                (register(self.unit(inst, operand), width).into(), Constant::default())
            }
            Argument::Sp => (Reg::Sp.into(), Constant::default()),
            Argument::Abcd => (Reg::Quad.into(), Constant::default()),
            Argument::Immediate(constant) => immediate(constant),
            Argument::Memory(width, mut memory) => {
                if op != Op::Lea && memory.base.is_none() && memory.index.is_none() {
                    memory.displacement = memory.displacement.as_address();
                }
                let address = self.address(inst, memory);
                (
                    width.map_or(Operand::Mem(address), |width| Operand::Sized(width, address)),
                    memory.displacement,
                )
            }
        };
        let operands: SmallVec<[_; 3]> = arguments.iter().map(lower).collect();
        self.push(op, &operands);
    }

    fn asm_text(&self, inst: u32, pieces: &[AsmPiece]) -> String {
        let show = |piece: &AsmPiece| match *piece {
            AsmPiece::Text(ref text) => text.clone(),
            AsmPiece::Register { operand, modifier } => {
                register_name(self.whole_register(inst, operand), modifier)
            }
            AsmPiece::Symbol(Constant { base: Base::Symbol(symbol), offset: 0 }) => {
                format!("@{}", self.program.name(symbol))
            }
            AsmPiece::Symbol(Constant { base: Base::Symbol(symbol), offset }) => {
                format!("@{}{offset:+}", self.program.name(symbol))
            }
            AsmPiece::Symbol(Constant { offset, .. }) => offset.to_string(),
        };
        pieces.iter().map(show).collect()
    }
}

fn immediate(constant: Constant) -> (Operand, Constant) {
    (Operand::Imm(constant.offset.into()), constant)
}
