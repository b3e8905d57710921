//! A processor with a program in it.

use sd8516_cpu::{ADDRESS_SPACE, Bus, Cpu, Engine, EngineKind, Memory, NoDevices, Stop};
use sd8516_diagnostics::SourceMap;
use sd8516_isa::Reg;

pub const ORIGIN: u32 = 0x1000;
pub const EXACT_ENGINES: [EngineKind; 2] = [EngineKind::Interp, EngineKind::JitEager];

pub fn assemble(source: &str) -> Vec<u8> {
    let mut map = SourceMap::default();
    let file = map.add("test.sda", format!(".address {ORIGIN}\n{source}\n").into_bytes());
    let output = sd8516_asm::assemble_file(&mut map, file, &Default::default());
    let object = output.object.unwrap_or_else(|| panic!("{source}: {:?}", output.diagnostics));
    object.sections.into_iter().find(|section| section.address == Some(ORIGIN)).unwrap().bytes
}

pub struct Computer {
    pub cpu: Cpu,
    pub memory: Memory,
    pub engine: Engine,
}

impl Computer {
    pub fn new(kind: EngineKind, source: &str) -> Computer {
        let (mut cpu, mut memory) = (Cpu::new(ORIGIN), Memory::new(ADDRESS_SPACE));
        cpu.set(Reg::Sp, 0x9000);
        memory.write(ORIGIN, &assemble(source));
        Computer { cpu, memory, engine: Engine::new(kind) }
    }

    pub fn run_with(&mut self, bus: &mut dyn Bus, deadline: u64) -> Stop {
        self.engine.run(&mut self.cpu, &mut self.memory, bus, deadline)
    }

    pub fn run(&mut self, deadline: u64) -> Stop {
        self.run_with(&mut NoDevices, deadline)
    }
}

pub fn on_both_engines(source: &str, test: impl Fn(&mut Computer)) {
    for kind in EXACT_ENGINES {
        test(&mut Computer::new(kind, source));
    }
}
