//! Builds modules into a program, and calls its functions on a bare processor.

use sd8516_codegen::{Goal, Options, generate};
use sd8516_cpu::{Cpu, Engine, EngineKind, Memory, NoDevices, Stop};
use sd8516_diagnostics::SourceMap;
use sd8516_ir::{Module, llvm};
use sd8516_isa::{Instruction, Op, Pair, Reg, Width};
use sd8516_object::{Object, Program};
use sd8516_opt::Level;

pub const GOALS: [Goal; 3] = [Goal::Debug, Goal::Speed, Goal::Size];
pub const CALLEE_SAVED: [Pair; 4] = [Pair::KT, Pair::EF, Pair::GZ, Pair::LM];

const RAM: u32 = 0x10_0000;
/// A `HALT` here is what functions return to.
const RETURN_ADDRESS: u32 = 0x1_0000;
const MOST_CYCLES: u64 = 50_000_000;

pub fn parse(text: &str) -> Module {
    llvm::parse("test.ll", text).unwrap_or_else(|error| panic!("{error:?}\n{text}"))
}

pub fn options(goal: Goal) -> Options {
    Options { goal, whole_program: false, verify: true }
}

pub fn assembly(module: &Module, goal: Goal) -> String {
    generate(module, &options(goal)).unwrap().to_string()
}

pub fn compile(module: &Module, options: &Options) -> Object {
    let unit = generate(module, options)
        .unwrap_or_else(|error| panic!("{error}\n{}", llvm::print(module)));
    let output = sd8516_asm::assemble(&mut SourceMap::default(), unit, &Default::default());
    output
        .object
        .unwrap_or_else(|| panic!("{:?}\n{}", output.diagnostics, assembly(module, options.goal)))
}

pub fn assemble(text: &str) -> Object {
    let mut map = SourceMap::default();
    let file = map.add("test.sda", text.as_bytes().to_vec());
    let output = sd8516_asm::assemble_file(&mut map, file, &Default::default());
    output.object.unwrap_or_else(|| panic!("{}", map.render(&output.diagnostics[0], false)))
}

/// C as IR, optimised as the goal's usual level does.
pub fn translate_c(source: &str, goal: Goal) -> Module {
    let mut map = SourceMap::default();
    let file = map.add("test.c", source.as_bytes().to_vec());
    let output = sd8516_cfront::compile(&mut map, file, &Default::default());
    let messages =
        || output.diagnostics.iter().map(|message| map.render(message, false)).collect::<String>();
    let mut module = output.result.clone().unwrap_or_else(|| panic!("{}", messages()));
    let level = match goal {
        Goal::Debug => Level::O0,
        Goal::Speed => Level::O2,
        Goal::Size => Level::Os,
    };
    sd8516_opt::optimise(&mut module, &sd8516_opt::Options { level, ..Default::default() })
        .unwrap();
    module
}

pub fn compile_c(source: &str, goal: Goal) -> Object {
    compile(&translate_c(source, goal), &options(goal))
}

/// What `long long test(long long n)` returns for each goal.
pub fn run_c(source: &str, n: u64) -> [u64; 3] {
    GOALS.map(|goal| Guest::new(&translate_c(source, goal), goal).call("test", n, 0).unwrap())
}

/// The helpers that `-Os` calls for signed division. For speed they are compiled inline.
pub fn division_helpers() -> Object {
    let helpers = [
        ("__divhi3", "sdiv", 16),
        ("__modhi3", "srem", 16),
        ("__divsi3", "sdiv", 32),
        ("__modsi3", "srem", 32),
    ];
    let text = helpers.map(|(name, op, bits)| {
        format!("define i{bits} @{name}(i{bits} %a, i{bits} %b) {{\n%r = {op} i{bits} %a, %b\nret i{bits} %r\n}}\n")
    });
    compile(&parse(&text.concat()), &options(Goal::Speed))
}

pub struct Guest {
    program: Program,
    engine: Engine,
    pub memory: Memory,
    pub cpu: Cpu,
}

impl Guest {
    /// Links the objects, keeping everything that they export.
    pub fn link(objects: Vec<Object>) -> Guest {
        let required: Vec<_> =
            objects.iter().flat_map(Object::exports).map(|symbol| symbol.name.clone()).collect();
        let options = sd8516_link::Options {
            entry: required.first().cloned(),
            required,
            ram: Some(RAM),
            ..Default::default()
        };
        let modules =
            objects.into_iter().map(|object| sd8516_link::Module::new("test", object)).collect();
        let program = sd8516_link::link(modules, &[], &options).unwrap().program;
        let mut memory = Memory::new(RAM);
        program.segments().for_each(|segment| memory.write(segment.address, segment.bytes));
        memory.write(
            RETURN_ADDRESS,
            &Instruction::new(Op::Halt, &[]).encode(RETURN_ADDRESS).unwrap(),
        );
        Guest { program, engine: Engine::new(EngineKind::Interp), memory, cpu: Cpu::new(0) }
    }

    pub fn new(module: &Module, goal: Goal) -> Guest {
        Guest::link(vec![compile(module, &options(goal)), division_helpers()])
    }

    pub fn address_of(&self, name: &str) -> u32 {
        self.program.address_of(name).unwrap()
    }

    /// Calls a function with two 64-bit arguments, in ABCD and XYIJ, and returns ABCD.
    /// SP and the callee-saved pairs must come back unchanged.
    pub fn call(&mut self, name: &str, a: u64, b: u64) -> Result<u64, String> {
        let sp = RAM - 4;
        self.memory.write(sp, &RETURN_ADDRESS.to_le_bytes());
        self.cpu = Cpu::new(self.address_of(name));
        self.cpu.set(Reg::Sp, sp.into());
        self.cpu.set(Reg::Quad, a);
        self.cpu.set(Pair::XY, b & Width::Long.mask());
        self.cpu.set(Pair::IJ, b >> 32);
        let marker = |pair: Pair| 0x9E37_79B9 ^ pair as u64;
        CALLEE_SAVED.into_iter().for_each(|pair| self.cpu.set(pair, marker(pair)));
        match self.engine.run(&mut self.cpu, &mut self.memory, &mut NoDevices, MOST_CYCLES) {
            Stop::Halted if self.cpu.sp() != RAM => {
                Err(format!("SP came back as {:#x}", self.cpu.sp()))
            }
            Stop::Halted => {
                match CALLEE_SAVED.into_iter().find(|&pair| self.cpu.get(pair) != marker(pair)) {
                    Some(pair) => Err(format!("{pair:?} was not restored")),
                    None => Ok(self.cpu.get(Reg::Quad)),
                }
            }
            stop => Err(format!("{stop:?} at {:#x}", self.cpu.ip)),
        }
    }
}
