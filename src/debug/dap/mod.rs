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
use std::io;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Parser;
use sd8516_debugger::{Console, Debugger, Target};
use sd8516_machine::Stream;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::IDLE_TIME;
use super::target::{Debuggee, User};
use crate::messages::render;
use crate::{output, signals};
use editor::Editor;
pub use wire::{Request, read_request};

/// The machine has one.
const THREAD: u32 = 1;

/// Serve the debugger to an editor, by the Debug Adapter Protocol on stdin and stdout
#[derive(Parser)]
#[command(name = "sd8516 dap", bin_name = "sd8516 dap", no_binary_name = true, after_help = AFTER_HELP)]
pub struct Command {}

const AFTER_HELP: &str = r#"The editor starts this command, and names the program in its launch request. For example:
  {"type": "sd8516", "request": "launch", "program": "mygame"}
  {"type": "sd8516", "request": "launch", "program": ["a.c", "b.sda"], "args": ["one"],
   "flags": ["-O2", "--clock=8M"], "cwd": "/work", "headless": true, "stdin": "5\n", "stopOnEntry": true}"#;

pub fn main(arguments: Vec<OsString>) -> Result<u8> {
    Command::try_parse_from(arguments)?;
    signals::listen()?;
    let mut server = Server::new(|bytes| output::write(Stream::Output, bytes), None);
    let served = server.serve_stdin();
    served.and(server.finish())?;
    // nvim-dap always ends a finished adapter by a signal, and warns of any status but 0.
    Ok(signals::status().filter(|_| !server.editor.is_terminated.get()).unwrap_or(0))
}

/// One conversation with an editor.
pub struct Server {
    editor: Rc<Editor>,
    stand_in: Option<Box<dyn Target>>,
    adapter: Option<Adapter>,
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

impl Server {
    /// A `stand_in` is debugged in place of whatever the editor launches.
    pub fn new(write: fn(&[u8]) -> io::Result<()>, stand_in: Option<Box<dyn Target>>) -> Self {
        Self { editor: Rc::new(Editor::new(wire::Sender::new(write))), stand_in, adapter: None }
    }

    /// Goes on until the editor leaves or a signal comes.
    fn serve_stdin(&mut self) -> Result<()> {
        let ((sender, requests), waiting) = (mpsc::channel(), self.editor.waiting.clone());
        std::thread::spawn(move || {
            loop {
                let request = read_request(&mut io::stdin().lock());
                let is_last = !matches!(request, Ok(Some(_)));
                waiting.fetch_add(1, Ordering::Relaxed);
                if sender.send(request).is_err() || is_last {
                    break;
                }
            }
        });
        while signals::status().is_none() {
            let is_running = self.adapter.as_ref().is_some_and(|it| it.running.is_some());
            let Ok(request) =
                requests.recv_timeout(if is_running { Duration::ZERO } else { IDLE_TIME })
            else {
                self.carry_on()?;
                continue;
            };
            self.editor.waiting.fetch_sub(1, Ordering::Relaxed);
            let Some(request) = request? else { break };
            self.respond(&request)?;
            if request.command == "disconnect" {
                break;
            }
        }
        Ok(())
    }

    pub fn respond(&mut self, request: &Request) -> Result<()> {
        let outcome = self.answer(request);
        self.editor.respond(request, outcome)?;
        self.editor.flush()
    }

    /// Runs the program until there is a request, or else looks after its window.
    pub fn carry_on(&mut self) -> Result<()> {
        self.adapter.as_mut().map_or(Ok(()), Adapter::carry_on)?;
        self.editor.flush()
    }

    /// Ends the run, and writes its files.
    fn finish(&mut self) -> Result<()> {
        self.adapter.take().as_mut().and_then(Adapter::debuggee).map_or(Ok(()), Debuggee::finish)
    }

    fn answer(&mut self, request: &Request) -> Result<Value> {
        match (request.command.as_str(), &mut self.adapter) {
            ("initialize", _) => {
                self.editor.initialize(&request.arguments);
                return Ok(capabilities());
            }
            ("launch", None) => self.launch(arguments(request)?)?,
            ("terminate", adapter) => {
                adapter.iter_mut().for_each(|adapter| adapter.running = None);
                self.editor.terminate();
            }
            // An editor may kill the process as soon as it has the response.
            ("disconnect", _) => {
                self.finish().inspect_err(|error| self.editor.warn(&render(error)))?
            }
            ("setExceptionBreakpoints", _) => {}
            ("threads", _) => return Ok(json!({"threads": [{"id": THREAD, "name": "SD-8516"}]})),
            (_, Some(adapter)) => return adapter.answer(request),
            (command, None) => bail!("'{command}' needs a launched program"),
        }
        Ok(json!({}))
    }

    fn launch(&mut self, settings: launch::Settings) -> Result<()> {
        let target = self.stand_in.take().map_or_else(|| settings.launch(&self.editor), Ok)?;
        self.adapter = Some(Adapter {
            console: Console::new(Debugger::new(target)),
            editor: self.editor.clone(),
            settings,
            breakpoints: Default::default(),
            handles: Default::default(),
            running: None,
            fault: None,
        });
        // Only now can breakpoints be placed.
        self.editor.event_after_response("initialized", json!({}));
        Ok(())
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

    /// `None` for a stand-in, which has no window and no files.
    fn debuggee(&mut self) -> Option<&mut Debuggee> {
        self.debugger().target()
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
                Ok(self.replace_breakpoints(request.command.clone().into(), &arguments(request)?))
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
