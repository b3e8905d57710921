//! Targets for what the debugger reads.

use sd8516_inspect::{Inspector, Registers};
use sd8516_object::Program;

pub const SOURCE: &str = include_str!("../seeds/debugged.c");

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
