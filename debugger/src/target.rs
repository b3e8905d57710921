//! What the debugger asks of its front end.

use std::any::Any;
use std::ops::Range;

use sd8516_machine::{Machine, Pause};

use crate::{Result, Symbols};

#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub until: u64,
    /// Whether the next instruction runs though it has a breakpoint.
    pub passes: bool,
    /// The debugger is looking through the past, so nothing is paced, drawn or heard.
    pub is_search: bool,
}

/// What `run` may change. `None` keeps things as they were.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub arguments: Option<Vec<String>>,
    /// The file that is the program's standard input.
    pub input: Option<String>,
}

/// A machine with a past. Running again through cycles that have been run repeats them exactly.
pub trait Target: Any {
    fn machine(&self) -> &Machine;

    fn symbols(&self) -> Symbols;

    /// As [`Machine::set_breakpoints`] and [`Machine::set_watchpoints`].
    fn set_traps(&mut self, breakpoints: Vec<u32>, watchpoints: Vec<Range<u32>>);

    /// As [`Machine::run`].
    fn run(&mut self, run: Run) -> Result<Pause>;

    /// Goes to the first instruction boundary at or after a cycle that has been run, and undoes any fault.
    fn seek(&mut self, cycle: u64) -> Result<()>;

    /// The first cycle that can be sought.
    fn earliest(&self) -> u64;

    /// The last cycle before `cycle` that is quick to seek.
    fn checkpoint_before(&self, cycle: u64) -> Option<u64>;

    /// Changes the machine, and forgets the future.
    fn edit(&mut self, change: &dyn Fn(&mut Machine)) -> Result<()>;

    fn restart(&mut self, launch: &Launch) -> Result<()>;

    /// Asked often while the machine runs: whether the front end needs control back.
    fn is_interrupted(&self) -> bool;

    /// Asked at each frame's end: why the run should not go on, if there is a reason.
    fn limit(&self) -> Option<String>;

    /// A line that explains why the program has faulted or aborted.
    fn cause_of_end(&self) -> String;

    /// Shows text from the debugger, after all that the guest has written.
    fn print(&mut self, text: &str);

    fn read_script(&self, path: &str) -> Result<String>;

    fn save_screenshot(&self, path: &str) -> Result<()>;
}
