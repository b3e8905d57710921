//! Hands finished functions and the module's data to the assembler.

use sd8516_asm::{Binding, Label, SectionKind, SectionSpec, SymbolKind, Unit};
use sd8516_ir::{Data, Definition, Id, Linkage, Symbol, SymbolId, Variable};
use sd8516_isa::{Flow, Instruction, Op, Operand};

use crate::debug::Recorder;
use crate::finish::code::{Block, Code, Exit, Step};
use crate::program::Program;

const DEFAULT_PRIORITY: u16 = u16::MAX;

pub struct Output {
    pub unit: Unit,
    /// Nothing is left for the linker to drop, so sections are shared, which lets calls be short.
    whole_program: bool,
    labels: Vec<Option<Label>>,
    recorder: Recorder,
}

impl Output {
    pub fn new(program: &Program, whole_program: bool) -> Output {
        let mut unit = Unit::default();
        unit.files.clone_from(&program.module.files);
        Output {
            unit,
            whole_program,
            labels: vec![None; program.module.symbols.len()],
            recorder: Recorder::default(),
        }
    }

    /// A symbol's label. A declaration enters the object only when this is asked for.
    fn label(&mut self, program: &Program, id: SymbolId) -> Label {
        let Some(symbol) = program.module.symbols.get(id.index()) else {
            return self.unit.symbol(program.name(id));
        };
        *self.labels[id.index()].get_or_insert_with(|| {
            let label = self.unit.symbol(&symbol.name);
            let binding = match symbol.linkage {
                Linkage::Private => Binding::Local,
                Linkage::Weak | Linkage::LinkOnce => Binding::Weak,
                Linkage::External | Linkage::Common | Linkage::AvailableExternally => {
                    Binding::Global
                }
            };
            let kind =
                if symbol.variable().is_some() { SymbolKind::Data } else { SymbolKind::Function };
            // Assembly in this module may define what C only declares.
            if symbol.is_emitted() || symbol.used || binding == Binding::Weak {
                self.unit.declare(label, binding, kind);
            }
            label
        })
    }

    fn enter_section(&mut self, symbol: &Symbol, kind: SectionKind, near: bool) {
        let name = match &symbol.section {
            Some(name) => name.clone(),
            None if near => format!("{}.near", kind.name()),
            None if self.whole_program && kind == SectionKind::Code => kind.name().into(),
            None => format!("{}.{}", kind.name(), symbol.name),
        };
        self.unit.section(SectionSpec { name, kind, near, keep: symbol.used });
        self.unit.align(symbol.align);
    }

    fn step(&mut self, program: &Program, step: &Step) {
        match &step.text {
            Some(text) => self.unit.text(&**text),
            None => {
                let labels = step.symbols.map(|symbol| symbol.map(|id| self.label(program, id)));
                self.unit.instruction_with(step.instruction, labels);
            }
        }
    }

    pub fn function(&mut self, program: &Program, id: SymbolId, code: &Code, order: &[usize]) {
        let (symbol, start) = (&program.module[id], self.label(program, id));
        self.enter_section(symbol, SectionKind::Code, false);
        self.unit.label(start);
        let Some(source) = symbol.function() else { return };
        let mut recorder = Recorder::begin(&mut self.unit, &source.debug, &code.notes, symbol.loc);
        let entries = if source.debug.locals.is_empty() { Vec::new() } else { code.entry_counts() };
        let mut jumps = Vec::with_capacity(order.len());
        let mut labels = vec![None; code.blocks.len()];
        for (position, &index) in order.iter().enumerate() {
            let (taken, onward) = plan_exit(code, index, order.get(position + 1).copied());
            let entries = if let Exit::Table(_, entries, _) = &code.blocks[index].exit {
                &entries[..]
            } else {
                &[]
            };
            for &target in taken.iter().map(|(_, target)| target).chain(&onward).chain(entries) {
                labels[target].get_or_insert_with(|| self.unit.temporary());
            }
            jumps.push((taken, onward));
        }
        let mut tables = Vec::new();
        let mut previous: Option<&Block> = None;
        for (&index, (taken, onward)) in order.iter().zip(jumps) {
            let block = &code.blocks[index];
            let last = previous.replace(block);
            recorder.block(
                entries.get(index) == Some(&1)
                    && last.is_some_and(|last| last.exit.targets().contains(&index)),
            );
            labels[index].into_iter().for_each(|label| self.unit.label(label));
            for step in &block.steps {
                recorder.before(&mut self.unit, step.loc, step.sight);
                self.step(program, step);
                recorder.after(
                    &mut self.unit,
                    step.writes,
                    (step.op() == Op::Call).then_some(step.sight),
                );
            }
            let leaves = |step: &Step| matches!(step.op().flow(), Flow::Jump | Flow::Return);
            if block.exit == Exit::None && !block.steps.last().is_some_and(leaves) {
                recorder.dead_end();
            }
            let mut jump = |unit: &mut Unit, instruction, labels| {
                recorder.before(unit, block.loc, block.sight);
                unit.instruction_with(instruction, labels);
                recorder.after(unit, 0, None);
            };
            if let Exit::Table(register, entries, _) = &block.exit {
                let table = self.unit.temporary();
                let operands =
                    [Operand::Reg(*register), Operand::Imm(entries.len() as i64), Operand::Imm(0)];
                jump(
                    &mut self.unit,
                    Instruction::new(Op::Jtab, &operands),
                    [None, None, Some(table)],
                );
                tables.push((table, entries));
            }
            for (op, target) in taken.into_iter().chain(onward.map(|target| (Op::Jmp, target))) {
                jump(
                    &mut self.unit,
                    Instruction::new(op, &[Operand::Imm(0)]),
                    [labels[target], None, None],
                );
            }
        }
        for (table, entries) in tables {
            self.unit.label(table);
            entries
                .iter()
                .filter_map(|&entry| labels[entry])
                .for_each(|label| self.unit.address(3, label, 0));
        }
        self.unit.end(start);
        self.recorder.end(
            &mut self.unit,
            recorder,
            &source.debug.routine_or(&symbol.name, symbol.loc),
        );
    }

    /// Everything but the code of functions.
    pub fn data(&mut self, program: &Program) {
        for (id, symbol) in program.module.symbols.entries() {
            if !symbol.is_emitted() {
                if symbol.used {
                    self.label(program, id);
                }
                continue;
            }
            let label = self.label(program, id);
            match &symbol.definition {
                Definition::Alias(target) => {
                    let target = self.label(program, *target);
                    self.unit.alias(label, target);
                }
                Definition::Variable(variable) if symbol.linkage == Linkage::Common => {
                    self.unit.common(label, variable.size, symbol.align);
                }
                Definition::Variable(variable) => self.variable(program, id, variable),
                Definition::Function(function) => {
                    for (list, priority) in [
                        (".init_array", function.constructor),
                        (".fini_array", function.destructor),
                    ] {
                        let name = match priority {
                            None => continue,
                            Some(DEFAULT_PRIORITY) => list.into(),
                            Some(priority) => format!("{list}.{priority:05}"),
                        };
                        self.unit.section(SectionSpec { keep: true, ..SectionSpec::new(name) });
                        self.unit.address(4, label, 0);
                    }
                }
            }
        }
        for text in &program.module.assembly {
            self.unit.section(SectionSpec::new(SectionKind::Code.name()));
            self.unit.line(0, 0, 0);
            self.unit.text(text);
        }
        let label = |id: SymbolId| self.labels.get(id.index()).copied().flatten();
        std::mem::take(&mut self.recorder).finish(&mut self.unit, program.module, label);
    }

    fn variable(&mut self, program: &Program, id: SymbolId, variable: &Variable) {
        let Some(data @ Data { bytes, relocations }) = &variable.data else { return };
        let (symbol, label) = (&program.module[id], self.label(program, id));
        let kind = match &symbol.section {
            Some(name) => SectionSpec::new(name).kind,
            None if data.is_zero() => SectionKind::Zero,
            None if variable.constant => SectionKind::ReadOnly,
            None => SectionKind::Data,
        };
        self.enter_section(symbol, kind, program.is_near(id));
        self.unit.label(label);
        let mut written = 0;
        let mut fill_to = |unit: &mut Unit, end: u32, skip: u32| {
            let given = bytes
                .get(written as usize..bytes.len().min(end as usize))
                .filter(|_| !data.is_zero())
                .unwrap_or(&[]);
            if !given.is_empty() {
                unit.bytes(given);
            }
            if let zeros @ 1.. = end.saturating_sub(written + given.len() as u32) {
                unit.zeros(zeros);
            }
            written = end + skip;
        };
        for relocation in relocations {
            fill_to(&mut self.unit, relocation.offset, 4);
            let target = self.label(program, relocation.symbol);
            self.unit.address(4, target, relocation.addend);
        }
        fill_to(&mut self.unit, variable.size, 0);
        self.unit.end(label);
    }
}

/// The branch and the jump that end a block when `next` follows it.
fn plan_exit(
    code: &Code,
    index: usize,
    next: Option<usize>,
) -> (Option<(Op, usize)>, Option<usize>) {
    let block = &code.blocks[index];
    let unless_next = |target| Some(target).filter(|&target| Some(target) != next);
    match block.exit {
        Exit::None => (None, None),
        Exit::Jump(target) | Exit::Table(_, _, target) => (None, unless_next(target)),
        Exit::Branch(condition, then, otherwise)
            if Some(then) == next || Some(otherwise) != next && block.probability < 0.5 =>
        {
            (Some((Op::JmpIf(condition.inverse()), otherwise)), unless_next(then))
        }
        Exit::Branch(condition, then, otherwise) => {
            (Some((Op::JmpIf(condition), then)), unless_next(otherwise))
        }
    }
}
