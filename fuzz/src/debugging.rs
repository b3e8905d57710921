//! Targets for what the debugger reads.

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use sd8516::fuzzed::Session;
use sd8516_debugger::{Console, Debugger, Error, Launch, Result, Run, Symbols, Target};
use sd8516_driver::{Build, Options};
use sd8516_inspect::{Inspector, Registers};
use sd8516_machine::{Machine, Pause};
use sd8516_object::Program;
use sd8516_runtime::RUNTIME;

use crate::{chosen, session};

const SOURCE: &str = include_str!("../seeds/debugged.c");
/// A script may loop for ever, so it is interrupted once the debugger has asked this often.
const PATIENCE: u32 = 300;

pub fn program(flags: &[&str]) -> Program {
    let options = Options::from_flags(flags).unwrap();
    let source = crate::scratch_file("debugged.c", SOURCE.as_bytes());
    Build::new(&options, RUNTIME).program(&[source]).unwrap()
}

/// Asks everything of a program's debug information. Its own bytes stand for the guest's memory.
pub fn information(input: &[u8]) {
    let Ok(program) = Program::from_bytes(input) else { return };
    let inspector = Inspector::new([&program]);
    for function in inspector.functions().iter().take(8) {
        inspector.addresses_of_function(&function.name);
    }
    for row in inspector.rows().iter().take(40) {
        inspector.addresses_of_line(&inspector.file_path(row.source.file), row.source.line);
        let registers = || Registers::new(row.range.start, input.len() as u32 / 2, |_| 64);
        let _ = inspector.backtrace(registers(), input).to_string();
        let frame = inspector.frame(registers());
        for call in inspector.calls_at(frame.address) {
            for variable in inspector.locals(&call).into_iter().chain(inspector.globals().take(8)) {
                inspector.value(variable, &frame, input);
                inspector.size_of(variable.ty, &call, &frame, input);
            }
        }
    }
    let _ = program.to_bytes();
}

/// Commands and expressions, a line at a time.
pub fn commands(input: &[u8]) {
    let mut console = Console::new(Debugger::new(Box::new(Debuggee::new(input))));
    for line in
        ["tbreak depth", "continue"].into_iter().chain(String::from_utf8_lossy(input).lines())
    {
        let _ = console.type_line(line);
    }
}

fn start(program: &Program) -> Session {
    let mut session =
        session::start(Some(program.clone()), &["--clock=500K", "--ram=256K"]).unwrap();
    session.keep_history(1 << 24);
    session
}

/// A front end that reaches no file.
pub struct Debuggee {
    session: Session,
    program: &'static Program,
    questions: Cell<u32>,
}

impl Debuggee {
    pub fn new(input: &[u8]) -> Self {
        static PROGRAMS: LazyLock<[Program; 2]> =
            LazyLock::new(|| ["-O0", "-O2"].map(|level| program(&["-g", level])));
        let program = chosen(input, &PROGRAMS.each_ref());
        Self { session: start(program), program, questions: Cell::new(0) }
    }
}

fn explained(error: impl ToString) -> Error {
    Error(error.to_string())
}

impl Target for Debuggee {
    fn machine(&self) -> &Machine {
        &self.session.machine
    }

    fn symbols(&self) -> Symbols {
        Symbols::new(Some(self.program), &sd8516_roms::kernal_program(), |_| Some(SOURCE.into()))
    }

    fn set_traps(&mut self, breakpoints: Vec<u32>, watchpoints: Vec<Range<u32>>) {
        self.session.machine.set_breakpoints(breakpoints);
        self.session.machine.set_watchpoints(watchpoints);
    }

    fn run(&mut self, run: Run) -> Result<Pause> {
        if run.passes {
            self.session.machine.pass_breakpoint();
        }
        self.session.run(run.until).map_err(explained)
    }

    fn seek(&mut self, cycle: u64) -> Result<()> {
        self.session.seek(cycle).map_err(explained)
    }

    fn earliest(&self) -> u64 {
        self.session.earliest()
    }

    fn checkpoint_before(&self, cycle: u64) -> Option<u64> {
        self.session.checkpoint_before(cycle)
    }

    fn edit(&mut self, change: &dyn Fn(&mut Machine)) -> Result<()> {
        self.session.edit(change).map_err(explained)
    }

    fn restart(&mut self, _: &Launch) -> Result<()> {
        self.session = start(self.program);
        Ok(())
    }

    fn is_interrupted(&self) -> bool {
        self.questions.update(|count| count + 1);
        self.questions.get() > PATIENCE
    }

    fn limit(&self) -> Option<String> {
        None
    }

    fn cause_of_end(&self) -> String {
        self.session.report()
    }

    fn print(&mut self, _: &str) {}

    fn read_script(&self, _: &str) -> Result<String> {
        Ok("print 1\nsource again".into())
    }

    fn save_screenshot(&self, _: &str) -> Result<()> {
        Ok(())
    }
}
