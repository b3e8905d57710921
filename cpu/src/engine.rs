//! Runs the processor up to a deadline, on whichever engine suits each stretch of code.

use crate::interpreter::{Pause, Steps, interpret, run_carefully, serve_interrupt};
use crate::translator::Translator;
use crate::{Activity, Bus, Cpu, Memory, Stop, Watch};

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
}

impl Engine {
    pub fn new(kind: EngineKind) -> Engine {
        let translator =
            Translator::new(kind == EngineKind::JitEager).filter(|_| kind != EngineKind::Interp);
        Engine { kind, steps: Steps::new(), translator, memory_identity: 0 }
    }

    pub fn kind(&self) -> EngineKind {
        self.kind
    }

    /// The host memory that translated code takes up now.
    pub fn translated_bytes(&self) -> usize {
        self.translator.as_ref().map_or(0, Translator::mapped_bytes)
    }

    /// Runs whole instructions until `cpu.cycles >= deadline`. A waiting processor skips straight there.
    pub fn run(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
    ) -> Stop {
        loop {
            match cpu.activity {
                Activity::Halted => return Stop::Halted,
                Activity::Waiting => cpu.cycles = cpu.cycles.max(deadline),
                Activity::Running => {}
            }
            if cpu.cycles >= deadline {
                return Stop::Deadline;
            }
            self.drop_stale_code(memory);
            let result = if cpu.interrupt_is_due() {
                serve_interrupt(cpu, memory, bus)
            } else {
                self.advance(cpu, memory, bus, deadline)
            };
            if let Err(stop) = result {
                return stop;
            }
        }
    }

    fn advance(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
    ) -> Result<(), Stop> {
        let pause = match &mut self.translator {
            Some(translator) => translator.advance(&mut self.steps, cpu, memory, bus, deadline),
            None => interpret::<false>(&mut self.steps, cpu, memory, deadline, |_| false),
        };
        let Pause::Refused(number) = pause else { return Ok(()) };
        let step = &mut self.steps.all[number];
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
                *self = Engine::new(self.kind);
            }
            self.memory_identity = memory.identity;
        }
        while let Some(changed) = memory.stale_code.pop() {
            self.steps.invalidate(&changed);
            if let Some(translator) = &mut self.translator {
                translator.invalidate(&changed, &mut self.steps);
            }
            memory.unwatch(changed, Watch::CODE);
        }
    }
}
