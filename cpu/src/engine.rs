//! Runs the processor up to a deadline, on whichever engine suits each stretch of code.

use crate::interpreter::{Pause, Steps, interpret, run_carefully, serve_interrupt};
use crate::{Activity, Bus, Cpu, Memory, Stop, Watch};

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
    /// The memory that `steps` came from.
    memory_identity: u64,
}

impl Engine {
    pub fn new(kind: EngineKind) -> Engine {
        Engine { kind, steps: Steps::new(), memory_identity: 0 }
    }

    pub fn kind(&self) -> EngineKind {
        self.kind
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
                match interpret::<false>(&mut self.steps, cpu, memory, deadline, |_| false) {
                    Pause::Asked => Ok(()),
                    Pause::Refused(number) => {
                        run_carefully(cpu, memory, bus, &self.steps.all[number])
                    }
                }
            };
            if let Err(stop) = result {
                return stop;
            }
        }
    }

    fn drop_stale_code(&mut self, memory: &mut Memory) {
        if self.memory_identity != memory.identity || self.steps.is_full() {
            if self.memory_identity != 0 {
                *self = Engine::new(self.kind);
            }
            self.memory_identity = memory.identity;
        }
        while let Some(changed) = memory.stale_code.pop() {
            self.steps.invalidate(&changed);
            memory.unwatch(changed, Watch::CODE);
        }
    }
}
