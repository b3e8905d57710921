//! `sd8516 dap`: the debugger for editors, by the Debug Adapter Protocol on stdin and stdout.
//!
//! One thread reads requests. Each interrupts the running program, is answered on the main thread, and lets it go on.

mod breakpoints;
mod editor;
mod launch;
mod memory;
mod running;
mod variables;
mod wire;

use std::ffi::OsString;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};
use sd8516_debugger::{Console, Debugger};
use sd8516_driver::Error;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::target::Debuggee;
use editor::{Editor, Incoming};
use wire::Request;

/// The machine has one.
const THREAD: u32 = 1;

/// Serve the debugger to an editor, by the Debug Adapter Protocol on stdin and stdout
#[derive(Parser)]
#[command(name = "sd8516 dap", bin_name = "sd8516 dap", no_binary_name = true, after_help = AFTER_HELP)]
struct Command {}

const AFTER_HELP: &str = r#"The editor starts this command, and names the program in its launch request. For example:
  {"type": "sd8516", "request": "launch", "program": "mygame"}
  {"type": "sd8516", "request": "launch", "program": ["a.c", "b.sda"], "args": ["one"],
   "flags": ["-O2", "--clock=8M"], "cwd": "/work", "headless": true, "stdin": "5\n", "stopOnEntry": true}"#;

pub fn command() -> clap::Command {
    Command::command()
}

pub fn main(arguments: Vec<OsString>) -> Result<(), Error> {
    let Some(Command {}) = crate::parse(arguments)? else { return Ok(()) };
    serve().map_err(|error| Error::new(format!("{error:#}")))
}

/// A program that has been launched.
struct Adapter {
    console: Console,
    editor: Rc<Editor>,
    settings: launch::Settings,
    breakpoints: breakpoints::Sets,
    handles: variables::Handles,
    /// While the program runs: the reason to give if its motion is completed.
    running: Option<&'static str>,
    /// The cause, if it is stopped at a fault.
    fault: Option<String>,
}

fn serve() -> Result<()> {
    let editor = Rc::new(Editor::listen());
    let mut adapter = None;
    let served = converse(&editor, &mut adapter);
    let finished = adapter.as_mut().map_or(Ok(()), |adapter| adapter.debuggee().finish());
    served.and(finished)
}

fn converse(editor: &Rc<Editor>, adapter: &mut Option<Adapter>) -> Result<()> {
    loop {
        let is_running = adapter.as_ref().is_some_and(|adapter| adapter.running.is_some());
        match (editor.next(!is_running)?, adapter.as_mut()) {
            (Incoming::Closed, _) => return Ok(()),
            (Incoming::Nothing, Some(adapter)) => adapter.carry_on()?,
            (Incoming::Nothing, None) => {}
            (Incoming::Request(request), _) => {
                editor.respond(&request, answer(&request, editor, adapter))?;
                if request.command == "disconnect" {
                    return Ok(());
                }
            }
        }
    }
}

fn answer(request: &Request, editor: &Rc<Editor>, adapter: &mut Option<Adapter>) -> Result<Value> {
    match (request.command.as_str(), adapter.as_mut()) {
        ("initialize", _) => {
            editor.initialize(&request.arguments);
            Ok(capabilities())
        }
        ("launch", None) => {
            *adapter = Some(Adapter::launch(arguments(request)?, editor.clone())?);
            // Only now can breakpoints be placed.
            editor.event_after_response("initialized", json!({}));
            Ok(json!({}))
        }
        ("terminate", _) => {
            adapter.iter_mut().for_each(|adapter| adapter.running = None);
            editor.event_after_response("terminated", json!({}));
            Ok(json!({}))
        }
        ("disconnect" | "setExceptionBreakpoints", _) => Ok(json!({})),
        ("threads", _) => Ok(json!({"threads": [{"id": THREAD, "name": "SD-8516"}]})),
        (_, Some(adapter)) => adapter.answer(request),
        (command, None) => bail!("'{command}' needs a launched program"),
    }
}

fn arguments<T: DeserializeOwned>(request: &Request) -> Result<T> {
    let given = if request.arguments.is_null() { &json!({}) } else { &request.arguments };
    T::deserialize(given).with_context(|| format!("bad arguments for '{}'", request.command))
}

fn capabilities() -> Value {
    let supported = [
        "ConfigurationDoneRequest",
        "FunctionBreakpoints",
        "ConditionalBreakpoints",
        "HitConditionalBreakpoints",
        "LogPoints",
        "InstructionBreakpoints",
        "DataBreakpoints",
        "StepBack",
        "SteppingGranularity",
        "DelayedStackTraceLoading",
        "EvaluateForHovers",
        "SetVariable",
        "SetExpression",
        "ValueFormattingOptions",
        "ExceptionInfoRequest",
        "ReadMemoryRequest",
        "WriteMemoryRequest",
        "DisassembleRequest",
        "RestartRequest",
        "TerminateRequest",
    ];
    supported.into_iter().map(|feature| (format!("supports{feature}"), true)).collect()
}

impl Adapter {
    fn debugger(&mut self) -> &mut Debugger {
        &mut self.console.debugger
    }

    fn debuggee(&mut self) -> &mut Debuggee {
        self.debugger().target().expect("it was launched with one")
    }

    fn answer(&mut self, request: &Request) -> Result<Value> {
        match request.command.as_str() {
            "configurationDone" => self.start(),
            "restart" => self.restart(),
            "continue" | "next" | "stepIn" | "stepOut" | "stepBack" | "reverseContinue" => {
                self.resume(request)
            }
            "pause" => self.pause(),
            "exceptionInfo" => self.exception_info(),
            "setBreakpoints" => self.set_line_breakpoints(arguments(request)?),
            "setFunctionBreakpoints" | "setInstructionBreakpoints" | "setDataBreakpoints" => {
                self.set_other_breakpoints(&request.command, arguments(request)?)
            }
            "dataBreakpointInfo" => self.data_breakpoint_info(arguments(request)?),
            "stackTrace" => self.stack_trace(arguments(request)?),
            "scopes" => self.scopes(arguments(request)?),
            "variables" => self.variables(arguments(request)?),
            "evaluate" => self.evaluate(arguments(request)?),
            "setVariable" | "setExpression" => self.set_value(arguments(request)?),
            "readMemory" => self.read_memory(arguments(request)?),
            "writeMemory" => self.write_memory(arguments(request)?),
            "disassemble" => self.disassemble(arguments(request)?),
            command => bail!("'{command}' is not supported here"),
        }
    }
}
