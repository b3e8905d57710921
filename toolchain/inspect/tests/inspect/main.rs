//! What the reader says of running programs is compared with what is known to be true.

mod generate;
mod optimised;
mod source;
mod unwinding;

use sd8516_driver::{Build, Options};
use sd8516_inspect::{Frame, Inspector, Registers, Value};
use sd8516_machine::{BufferHost, Config, End, EngineKind, Machine, Pause};
use sd8516_object::{Object, Program};
use sd8516_runtime::RUNTIME;

const CYCLE_LIMIT: u64 = 5_000_000;

/// `SD8516_SEEDS` searches longer.
fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("SD8516_SEEDS").map_or(default, |count| count.parse().unwrap())
}

fn with_build<T>(
    flags: &str,
    work: impl FnOnce(&mut Build) -> Result<T, sd8516_driver::Error>,
) -> T {
    let options = Options::from_flags(&flags.split_whitespace().collect::<Vec<_>>()).unwrap();
    work(&mut Build::new(&options, RUNTIME)).unwrap_or_else(|error| panic!("{error}"))
}

/// Everything goes through its file, so that reading and writing DWARF are tested too.
fn compile(name: &str, source: &str, flags: &str) -> Object {
    let object = with_build(flags, |build| build.compile_text(name, source));
    Object::from_bytes(&object.to_bytes().unwrap()).unwrap()
}

fn link(objects: Vec<Object>, flags: &str) -> Program {
    let named = objects.into_iter().map(|object| ("test.o".to_owned(), object)).collect();
    Program::from_bytes(&with_build(flags, |build| build.link(named)).to_bytes().unwrap()).unwrap()
}

fn build(name: &str, source: &str, flags: &str) -> Program {
    link(vec![compile(name, source, flags)], flags)
}

struct Guest {
    machine: Machine,
    host: BufferHost,
    inspector: Inspector,
    program: Program,
}

impl Guest {
    fn new(mut program: Program) -> Guest {
        let mut machine = Machine::new(
            &Config { engine: EngineKind::Interp, ..Config::default() },
            sd8516_roms::KERNAL,
        );
        machine.load(&mut program, &["test"]).unwrap();
        machine.limit_cycles(CYCLE_LIMIT);
        let inspector = Inspector::new([&program, &sd8516_roms::kernal_program()]);
        Guest { machine, host: BufferHost::default(), inspector, program }
    }

    fn memory(&self) -> &[u8] {
        self.machine.memory().bytes()
    }

    /// Runs to the next store to the variable `stop`, and returns the stack as it was at that instruction.
    fn next_stop(&mut self) -> Option<Vec<Frame>> {
        let stop = self.program.address_of("stop").unwrap();
        self.machine.set_watchpoints(std::iter::once(stop..stop + 1));
        while !matches!(self.machine.run(&mut self.host, false, u64::MAX), Pause::Watchpoint(_)) {
            if let Some(end) = self.machine.end() {
                assert_eq!(end, End::Exit(0));
                return None;
            }
        }
        let cpu = self.machine.cpu();
        let registers =
            Registers::new(self.inspector.instruction_start(cpu.ip - 1), cpu.sp(), |word| {
                cpu.get(word) as u16
            });
        Some(self.inspector.frames(registers, self.memory()).collect())
    }

    fn bytes(&self, value: Value, size: u32) -> Vec<Option<u8>> {
        match value {
            Value::Memory(address) => self.memory()[address as usize..][..size as usize]
                .iter()
                .copied()
                .map(Some)
                .collect(),
            Value::Bytes(bytes) => bytes,
            Value::OptimisedOut => vec![None; size as usize],
        }
    }
}
