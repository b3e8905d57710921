//! Builds and runs guest programs.

use std::io;

use sd8516_driver::{Build, Options};
use sd8516_machine::{BufferHost, Config, Disk, End, Host, Machine, MemoryDisk, Stdin, Stream};
use sd8516_object::Program;
use sd8516_runtime::RUNTIME;

use crate::inputs::cases;

/// All that the library needs of a KERNAL.
const KERNAL: &str =
    ".include \"vc3.inc\"\n.address KERNAL_CODE\nLDAB [SYSTEM_ENTRY]\nCALL AB\nHALT\n";
const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

/// Links one source file, whose name gives its language.
pub fn build(name: &str, source: &str) -> Program {
    // Without builtins the compiler leaves every call to the library.
    let options = Options::from_flags(&["-fno-builtin", "-I", PROGRAMS]).unwrap();
    let mut build = Build::new(&options, RUNTIME);
    let object = build.compile_text(name, source).unwrap_or_else(|error| panic!("{error}"));
    build.link(vec![(name.into(), object)]).unwrap_or_else(|error| panic!("{error}"))
}

#[derive(Default)]
pub struct Guest {
    pub config: Config,
    pub arguments: Vec<&'static str>,
    pub console: BufferHost,
    pub disk: MemoryDisk,
}

impl Guest {
    pub fn with_input(input: impl Into<Vec<u8>>) -> Guest {
        let console = BufferHost { stdin: Some(input.into().into()), ..BufferHost::default() };
        Guest { console, ..Guest::default() }
    }

    pub fn run(&mut self, mut program: Program) -> End {
        let (_, kernal) = build("kernal.sda", KERNAL).to_binary();
        let mut machine = Machine::new(&self.config, &kernal);
        machine.load(&mut program, &self.arguments).unwrap();
        machine.limit_cycles(2_000_000_000 * cases(1) as u64);
        loop {
            if let Some(end) = machine.run_frame(self, false) {
                return end;
            }
        }
    }

    /// Runs a C program that must succeed, and returns what it printed.
    pub fn output_of(&mut self, source: &str) -> Vec<u8> {
        let end = self.run(build("test.c", source));
        assert_eq!(end, End::Exit(0), "{}", String::from_utf8_lossy(&self.console.stderr));
        std::mem::take(&mut self.console.stdout)
    }
}

impl Host for Guest {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.console.write(stream, bytes)
    }

    fn read_stdin(&mut self, buffer: &mut [u8]) -> Stdin {
        self.console.read_stdin(buffer)
    }

    fn disk(&mut self) -> Option<&mut dyn Disk> {
        Some(&mut self.disk)
    }
}

/// A type that C and Rust both have.
pub trait Scalar: Copy + std::fmt::Debug {
    const C_NAME: &str;
    fn bytes(self) -> Vec<u8>;
    fn from_bytes(bytes: &[u8]) -> Self;
}

macro_rules! scalars {
    ($($rust:ty = $c:literal),*) => {$(
        impl Scalar for $rust {
            const C_NAME: &str = $c;
            fn bytes(self) -> Vec<u8> {
                self.to_le_bytes().into()
            }
            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().unwrap())
            }
        }
    )*};
}
scalars!(f32 = "float", f64 = "double", i16 = "int", i32 = "long", u32 = "unsigned long");
scalars!(i64 = "long long", u64 = "unsigned long long");

/// The values of a C expression in `a`, `b` and `c`, computed by the guest.
pub fn evaluate<In: Scalar, Out: Scalar>(expression: &str, inputs: &[[In; 3]]) -> Vec<Out> {
    let source = format!(
        "typedef {} input;\ntypedef {} output;\n#define EXPRESSION {expression}\n#include \"evaluate.h\"\n",
        In::C_NAME,
        Out::C_NAME
    );
    let bytes: Vec<u8> = inputs.iter().flatten().flat_map(|input| input.bytes()).collect();
    let output = Guest::with_input(bytes).output_of(&source);
    assert_eq!(output.len(), inputs.len() * size_of::<Out>());
    output.chunks(size_of::<Out>()).map(Out::from_bytes).collect()
}
