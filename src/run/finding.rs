//! The report of a fault that `--check` has found.

use sd8516_check::{Finding, History, is_internal};
use sd8516_inspect::{Inspector, Registers};

use crate::messages::one_line;

/// The registers of the innermost frame that is not the checker's own.
pub fn outside_checker(inspector: &Inspector, registers: Registers, memory: &[u8]) -> Registers {
    let is_checker =
        |address| inspector.function_at(address).is_some_and(|it| is_internal(&it.name));
    let culprit = inspector.frames(registers, memory).find(|frame| !is_checker(frame.address));
    culprit.map_or(registers, |frame| Registers { ip: frame.address, ..frame.registers })
}

/// `registers` are those of the code at fault.
pub fn describe(
    finding: &Finding,
    inspector: &Inspector,
    registers: Registers,
    memory: &[u8],
) -> String {
    let name_at = |address| inspector.function_at(address).map_or("", |function| &function.name);
    let line = |text: &str| one_line(text) + "\n";
    let mut text =
        format!("fault: {}{}", line(&finding.cause), inspector.backtrace(registers, memory));
    text.extend(finding.place.as_deref().map(line));
    for History { event, calls } in
        finding.history.iter().filter(|history| !history.calls.is_empty())
    {
        let main = calls.iter().rposition(|&call| name_at(call) == "main");
        let calls = calls.iter().copied().take(main.map_or(usize::MAX, |index| index + 1));
        text +=
            &format!("it was {event} {}", inspector.backtrace_of(calls).to_string().trim_start());
    }
    text
}
