//! Follows a run instruction by instruction, and charges each cycle to an address and to a call stack.

use rustc_hash::FxHashMap;
use sd8516_cpu::{Act, Cpu};
use sd8516_inspect::Inspector;
use sd8516_isa::Op;
use sd8516_machine::Machine;
use sd8516_map::ADDRESS_SPACE;

use super::frames::Frames;
use super::memory::{Heap, Stack};
use super::tree::{FunctionId, INTERRUPTS, NodeId, ROOT, Tree, WAITING};

const RETURN_ADDRESS_BYTES: u32 = 4;

/// Numbers a function together with those that are inlined at some place in it.
type NestId = u32;
/// Matches no instruction's nest, so that the next one looks its stack up.
const NO_NEST: NestId = NestId::MAX;

/// An instruction that has run.
pub struct Site {
    pub address: u32,
    pub cycles: u64,
    nest: NestId,
}

/// A call that has not returned.
#[derive(Clone, Copy)]
struct Call {
    /// Where its return address lies. It is over once SP is above that, whether by a return or by `longjmp`.
    sp: u32,
    /// The function that was called and its caller's stack. `None` until its first instruction.
    called: Option<(FunctionId, NodeId)>,
    /// The function that has taken its place by a jump, and the stack that it jumped from.
    running: Option<FunctionId>,
    base: NodeId,
    /// Where its last instruction was.
    nest: NestId,
    node: NodeId,
}

impl Call {
    fn new(sp: u32, base: NodeId) -> Self {
        Self { sp, called: None, running: None, base, nest: NO_NEST, node: base }
    }
}

pub struct Recorder<'a> {
    pub inspector: &'a Inspector,
    pub tree: Tree,
    pub sites: Vec<Site>,
    pub instructions: u64,
    pub frames: Frames,
    pub stack: Stack,
    pub heap: Heap,
    /// By address: one more than an index into `sites`, or 0.
    site_numbers: Vec<u32>,
    last_site: usize,
    nests: Vec<Vec<FunctionId>>,
    nest_ids: FxHashMap<Vec<FunctionId>, NestId>,
    /// What a nest makes of a stack.
    nodes: FxHashMap<(NodeId, NestId), NodeId>,
    current: Call,
    callers: Vec<Call>,
    /// The cycles since `current.node` last changed.
    pending: u64,
    /// The stack of the last instruction, for the cycles that a device then takes.
    last_node: NodeId,
}

impl<'a> Recorder<'a> {
    pub fn new(inspector: &'a Inspector, machine: &Machine) -> Self {
        let (sites, frames, heap, nests, nest_ids, nodes, callers) = Default::default();
        let mut recorder = Self {
            inspector,
            tree: Tree::new(),
            sites,
            instructions: 0,
            frames,
            stack: Stack::new(machine.cpu()),
            heap,
            site_numbers: vec![0; ADDRESS_SPACE as usize],
            last_site: 0,
            nests,
            nest_ids,
            nodes,
            current: Call::new(u32::MAX, ROOT),
            callers,
            pending: 0,
            last_node: ROOT,
        };
        if machine.cpu().cycles > 0 {
            recorder.resume_calls(machine);
        }
        recorder
    }

    /// Takes up the calls that were under way when a state was saved.
    fn resume_calls(&mut self, machine: &Machine) {
        let registers = sd8516_debugger::registers(machine);
        let frames: Vec<_> = self.inspector.frames(registers, machine.memory().bytes()).collect();
        let mut base = ROOT;
        self.stack.resume_from(frames.iter().filter_map(|frame| frame.base).max().unwrap_or(0));
        for frame in frames.iter().rev() {
            let top = frame.base.unwrap_or(u32::MAX).max(RETURN_ADDRESS_BYTES);
            self.push(Call::new(top - RETURN_ADDRESS_BYTES, base));
            let site = self.site_at(frame.address);
            self.move_to(self.sites[site].nest);
            base = if frame.is_interrupted {
                self.tree.enter(ROOT, INTERRUPTS)
            } else {
                self.current.node
            };
        }
        self.tree.functions.iter_mut().for_each(|function| function.calls = 0);
        self.heap = Heap::default();
        self.heap.learn(&self.tree.functions);
    }

    #[inline]
    pub fn observe(&mut self, act: Act, cycles: u64, cpu: &Cpu) {
        let Act::Instruction { address, op } = act else {
            return self.observe_other(act, cycles, cpu);
        };
        self.last_site = self.site_at(address);
        let site = &mut self.sites[self.last_site];
        site.cycles += cycles;
        if let nest = site.nest
            && nest != self.current.nest
        {
            self.move_to(nest);
        }
        self.pending += cycles;
        self.instructions += 1;
        self.last_node = self.current.node;
        self.stack.observe(op, cpu, self.current.node);
        match op {
            Op::Call | Op::Int => {
                self.pop_below(cpu.sp() + 1, cpu);
                self.push(Call::new(cpu.sp(), self.current.node));
                self.heap.note_arguments(cpu);
            }
            Op::Ret | Op::Rti | Op::Jmp => self.pop_below(cpu.sp(), cpu),
            _ => {}
        }
        if matches!(op, Op::Jmp | Op::JmpIf(_)) {
            self.heap.note_arguments(cpu);
        }
    }

    #[inline(never)]
    fn observe_other(&mut self, act: Act, cycles: u64, cpu: &Cpu) {
        let node = match act {
            Act::Wait => self.tree.enter(ROOT, WAITING),
            // A handler works for itself, not for the function that it happens to interrupt.
            Act::Interrupt { .. } => {
                let node = self.tree.enter(ROOT, INTERRUPTS);
                self.tree.functions[INTERRUPTS as usize].calls += 1;
                self.push(Call::new(cpu.sp(), node));
                node
            }
            _ => {
                self.sites
                    .get_mut(self.last_site)
                    .into_iter()
                    .for_each(|site| site.cycles += cycles);
                self.last_node
            }
        };
        self.frames.charge(node, cycles, act == Act::Wait);
    }

    pub fn end_frame(&mut self, budget: u64) {
        self.settle();
        self.frames.end_frame(budget);
    }

    /// An error may have cut the last frame short.
    pub fn finish(&mut self, budget: u64) {
        self.end_frame(budget);
        self.frames.end_stretch();
    }

    fn settle(&mut self) {
        self.frames.charge(self.current.node, std::mem::take(&mut self.pending), false);
    }

    #[inline]
    fn site_at(&mut self, address: u32) -> usize {
        match self.site_numbers[(address % ADDRESS_SPACE) as usize] {
            0 => self.add_site(address % ADDRESS_SPACE),
            number => number as usize - 1,
        }
    }

    #[cold]
    fn add_site(&mut self, address: u32) -> usize {
        let functions = self.tree.functions_at(self.inspector, address);
        let nest = *self.nest_ids.entry(functions).or_insert_with_key(|functions| {
            self.nests.push(functions.clone());
            self.nests.len() as NestId - 1
        });
        self.heap.learn(&self.tree.functions);
        self.sites.push(Site { address, cycles: 0, nest });
        self.site_numbers[address as usize] = self.sites.len() as u32;
        self.sites.len() - 1
    }

    fn push(&mut self, call: Call) {
        self.settle();
        self.callers.push(std::mem::replace(&mut self.current, call));
    }

    /// Ends the calls whose return addresses lie below `sp`.
    #[inline]
    fn pop_below(&mut self, sp: u32, cpu: &Cpu) {
        while self.current.sp < sp {
            self.settle();
            self.heap.leave(self.callers.len(), cpu);
            self.current = self.callers.pop().unwrap_or(Call::new(u32::MAX, ROOT));
        }
    }

    fn move_to(&mut self, nest: NestId) {
        self.settle();
        let (functions, call) = (&self.nests[nest as usize], &mut self.current);
        let function = functions[0];
        if call.running.replace(function) != Some(function) {
            let is_outermost = self.callers.is_empty();
            match call.called {
                // Code that nothing called has nothing to return to, so it leaves no trail.
                _ if is_outermost => {}
                Some((called, base)) if called == function => call.base = base,
                // A tail call still counts towards its caller.
                Some(_) => call.base = call.node,
                None => call.called = Some((function, call.base)),
            }
            self.tree.functions[function as usize].calls += u64::from(!is_outermost);
            self.heap.enter(function, self.callers.len());
        }
        call.nest = nest;
        call.node = *self.nodes.entry((call.base, nest)).or_insert_with(|| {
            functions.iter().fold(call.base, |node, &function| self.tree.enter(node, function))
        });
    }
}
