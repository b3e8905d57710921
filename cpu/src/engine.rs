//! Runs the processor up to a deadline, on whichever engine suits each stretch of code.

use std::ops::Range;

use sd8516_isa::Flow;

use crate::interpreter::{Key, Kind, Pause, Steps, interpret, run_carefully, serve_interrupt};
use crate::translator::Translator;
use crate::{Act, Activity, Bus, Cpu, Memory, Observer, Stop, Watch};

/// When translated code outgrows this, all of it is dropped, and what is still hot is translated again.
const MOST_TRANSLATED_BYTES: usize = 32 << 20;

/// Without the `translator` feature, or on a host that Cranelift does not know, every kind interprets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineKind {
    Interp,
    /// Translates hot code on a background thread.
    #[default]
    Jit,
    /// Translates all code when it is first reached, on the same thread.
    JitEager,
}

/// Decoded and translated code. It holds no state of the machine, so it can be dropped or replaced between runs.
pub struct Engine {
    kind: EngineKind,
    steps: Steps,
    translator: Option<Translator>,
    /// The memory that `steps` came from.
    memory_identity: u64,
    /// The cycle in which no breakpoint stops the processor.
    passes_at: Option<u64>,
}

impl Engine {
    pub fn new(kind: EngineKind) -> Engine {
        let translator =
            Translator::new(kind == EngineKind::JitEager).filter(|_| kind != EngineKind::Interp);
        Engine { kind, steps: Steps::new(), translator, memory_identity: 0, passes_at: None }
    }

    pub fn kind(&self) -> EngineKind {
        self.kind
    }

    /// The host memory that translated code takes up now.
    pub fn translated_bytes(&self) -> usize {
        self.translator.as_ref().map_or(0, Translator::mapped_bytes)
    }

    /// How many regions have been handed to the code generator.
    pub fn translations(&self) -> u64 {
        self.translator.as_ref().map_or(0, Translator::translations)
    }

    /// Makes runs end with [`Stop::Breakpoint`] before the instructions at these addresses, and no others.
    pub fn set_breakpoints(&mut self, addresses: impl IntoIterator<Item = u32>) {
        let old = std::mem::replace(&mut self.steps.breakpoints, addresses.into_iter().collect());
        let changed: Vec<_> = old.symmetric_difference(&self.steps.breakpoints).copied().collect();
        changed
            .into_iter()
            .for_each(|address| self.invalidate(&(address..address.saturating_add(1))));
    }

    /// Lets the instruction that starts in this cycle run, though it has a breakpoint. `None` lets none.
    pub fn pass_breakpoint_at(&mut self, cycle: Option<u64>) {
        self.passes_at = cycle;
    }

    /// Runs whole instructions until `cpu.cycles >= deadline`. A waiting processor skips straight there.
    pub fn run(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
    ) -> Stop {
        self.run_by::<false>(cpu, memory, bus, deadline, &mut |_, _, _, _| {})
    }

    /// [`Engine::run`] on the interpreter, an act at a time.
    pub fn run_observed(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
        observer: Observer,
    ) -> Stop {
        self.run_by::<true>(cpu, memory, bus, deadline, observer)
    }

    #[inline(always)]
    fn run_by<const OBSERVED: bool>(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
        observer: Observer,
    ) -> Stop {
        loop {
            let start = cpu.cycles;
            let mut tell = |act, cpu: &Cpu, memory: &Memory| {
                if OBSERVED && cpu.cycles > start {
                    observer(act, cpu.cycles - start, cpu, memory);
                }
            };
            if memory.trapped_write.is_some() {
                return Stop::Trapped;
            }
            match cpu.activity {
                Activity::Halted => return Stop::Halted,
                Activity::Waiting => {
                    cpu.cycles = cpu.cycles.max(deadline);
                    tell(Act::Wait, cpu, memory);
                }
                Activity::Running => {}
            }
            if cpu.cycles >= deadline {
                return Stop::Deadline;
            }
            self.drop_stale_code(memory);
            let result = if cpu.interrupt_is_due() {
                let line = cpu.pending.trailing_zeros() as u8;
                let result = serve_interrupt(cpu, memory, bus);
                tell(Act::Interrupt { line }, cpu, memory);
                result
            } else if OBSERVED {
                let number = self.steps.find(Key::of(cpu), memory);
                let act = Act::Instruction { address: cpu.ip, op: self.steps.all[number].op };
                let pause = interpret::<false>(&mut self.steps, cpu, memory, start + 1, |_| false);
                let result = self.resolve(pause, cpu, memory, bus);
                tell(act, cpu, memory);
                result
            } else {
                let pause = self.advance(cpu, memory, bus, deadline);
                self.resolve(pause, cpu, memory, bus)
            };
            if let Err(stop) = result {
                return stop;
            }
        }
    }

    #[inline]
    fn advance(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        mut deadline: u64,
    ) -> Pause {
        if let Some(translator) = &mut self.translator {
            match translator.rests_until(cpu.cycles) {
                Some(end) => deadline = deadline.min(end),
                None => return translator.advance(&mut self.steps, cpu, memory, bus, deadline),
            }
        }
        interpret::<false>(&mut self.steps, cpu, memory, deadline, |_| false)
    }

    /// Runs the instruction that the quick ways refused, if there is one.
    #[inline]
    fn resolve(
        &mut self,
        pause: Pause,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
    ) -> Result<(), Stop> {
        let Pause::Refused(number) = pause else { return Ok(()) };
        let step = &mut self.steps.all[number];
        if step.kind != Kind::Instruction && self.steps.breakpoints.contains(&step.address()) {
            if self.passes_at != Some(cpu.cycles) {
                return Err(Stop::Breakpoint);
            }
            let result = run_carefully(cpu, memory, bus, step);
            if step.op.flow() == Flow::Repeat && cpu.ip == step.address() {
                // Its next slice is no new arrival.
                self.passes_at = Some(cpu.cycles);
            }
            return result.map(drop);
        }
        if run_carefully(cpu, memory, bus, step)?
            && step.profile.note_slow_store()
            && let Some(translator) = &mut self.translator
        {
            // Its next translation calls out for the store, instead of leaving the region.
            translator.invalidate(&(step.address()..step.address() + 1), &mut self.steps);
        }
        Ok(())
    }

    fn drop_stale_code(&mut self, memory: &mut Memory) {
        if self.memory_identity != memory.identity
            || self.steps.is_full()
            || self.translated_bytes() > MOST_TRANSLATED_BYTES
        {
            if self.memory_identity != 0 {
                let breakpoints = std::mem::take(&mut self.steps.breakpoints);
                self.steps = Steps::new();
                self.steps.breakpoints = breakpoints;
                self.translator.iter_mut().for_each(Translator::forget_everything);
            }
            self.memory_identity = memory.identity;
        }
        while let Some(changed) = memory.stale_code.pop() {
            self.invalidate(&changed);
            memory.unwatch(changed, Watch::CODE);
        }
    }

    fn invalidate(&mut self, changed: &Range<u32>) {
        self.steps.invalidate(changed);
        if let Some(translator) = &mut self.translator {
            translator.invalidate(changed, &mut self.steps);
        }
    }
}
