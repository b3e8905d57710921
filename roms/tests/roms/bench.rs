//! A machine on a test bench.

use sd8516_driver::object::Program;
use sd8516_driver::{Build, Options};
use sd8516_machine::{Config, End, EngineKind, Input, Machine};

use crate::host::TestHost;

pub const ENGINES: [EngineKind; 2] = [EngineKind::Interp, EngineKind::JitEager];

/// No test program runs for longer.
const MOST_FRAMES: u64 = 600;

/// Assembles `text` as the file `name`.
pub fn assemble(name: &str, text: &str) -> Program {
    let options = Options::default();
    let mut build = Build::new(&options, sd8516_runtime::RUNTIME);
    let object = build.compile_text(name, text).unwrap();
    build.link(vec![(name.into(), object)]).unwrap()
}

pub struct Bench {
    pub machine: Machine,
    pub host: TestHost,
}

impl Bench {
    pub fn new(engine: EngineKind, program: Option<&Program>) -> Bench {
        let mut machine =
            Machine::new(&Config { engine, ..Config::default() }, sd8516_roms::KERNAL);
        if let Some(program) = program {
            machine.load(&mut program.clone(), &["rom"]).unwrap();
        }
        Bench { machine, host: TestHost::default() }
    }

    pub fn with_source(text: &str) -> Bench {
        Bench::new(EngineKind::Interp, Some(&assemble("test.sda", text)))
    }

    pub fn with_stdin(mut self, text: &str) -> Bench {
        self.host.streams.stdin = Some(text.bytes().collect());
        self
    }

    pub fn frame(&mut self, draw: bool) -> Option<End> {
        self.machine.run_frame(&mut self.host, draw)
    }

    pub fn finish(&mut self) -> End {
        (0..MOST_FRAMES).find_map(|_| self.frame(false)).expect("the program ends")
    }

    /// Types Latin-1 `text`, and gives the program time to take it.
    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|character| self.machine.input(Input::Text(character as u8)));
        self.frame(false);
    }

    pub fn stdout(&self) -> &str {
        str::from_utf8(&self.host.streams.stdout).unwrap()
    }

    pub fn bytes(&self, address: u32, count: usize) -> &[u8] {
        &self.machine.memory().bytes()[address as usize..][..count]
    }

    /// A row of the 40-column screen.
    pub fn screen_row(&self, row: u32) -> String {
        let glyphs = self.bytes(sd8516_map::TEXT_CHARACTERS + 40 * row, 40);
        glyphs.trim_ascii_end().iter().map(|&glyph| char::from(glyph)).collect()
    }
}
