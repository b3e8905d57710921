//! `sd8516 dap`, as an editor uses it.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::debug::PROGRAMS;
use crate::run::sound;
use crate::{Folder, SD8516};

struct Editor {
    folder: Folder,
    adapter: Child,
    replies: BufReader<ChildStdout>,
    events: VecDeque<Value>,
    /// The text of the output events that have been passed over.
    output: String,
    /// What the adapter must end with.
    status: Option<i32>,
}

impl Editor {
    fn start() -> Self {
        let mut adapter = Command::new(SD8516)
            .arg("dap")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(adapter.stdout.take().unwrap());
        let mut editor = Self {
            folder: Folder::with(&PROGRAMS),
            adapter,
            replies,
            events: VecDeque::new(),
            output: String::new(),
            status: Some(0),
        };
        assert_eq!(
            editor.ask("initialize", json!({"adapterID": "sd8516"}))["supportsStepBack"],
            true
        );
        editor
    }

    fn launch(program: &str, arguments: &[&str]) -> Self {
        let mut editor = Self::start();
        editor.ask("launch", json!({"program": program, "args": arguments, "cwd": editor.folder.0.path(), "headless": true}));
        editor.event("initialized");
        editor
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(self.replies.read_line(&mut header).unwrap(), 0, "the adapter has gone");
        }
        let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
        serde_json::from_reader((&mut self.replies).take(length)).unwrap()
    }

    fn request(&mut self, command: &str, arguments: Value) -> Value {
        let text = json!({"seq": 1, "type": "request", "command": command, "arguments": arguments})
            .to_string();
        write!(
            self.adapter.stdin.as_mut().unwrap(),
            "Content-Length: {}\r\n\r\n{text}",
            text.len()
        )
        .unwrap();
        loop {
            match self.receive() {
                response if response["type"] == "response" => return response,
                event => self.events.push_back(event),
            }
        }
    }

    #[track_caller]
    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.request(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    #[track_caller]
    fn event(&mut self, name: &str) -> Value {
        loop {
            let mut event = self.events.pop_front().unwrap_or_else(|| self.receive());
            match event["event"].as_str().unwrap() {
                found if found == name => return event["body"].take(),
                "output" => self.output += event["body"]["output"].as_str().unwrap(),
                found => assert!(
                    !matches!(found, "stopped" | "terminated"),
                    "expected {name}, not {event}"
                ),
            }
        }
    }

    /// Makes a motion, and gives the reason and the place of the stop.
    #[track_caller]
    fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({"threadId": 1}));
        let reason = self.event("stopped")["reason"].take();
        let frames = self.ask("stackTrace", json!({"threadId": 1}))["stackFrames"].take();
        let frame = frames
            .as_array()
            .unwrap()
            .iter()
            .find(|frame| frame["source"].is_object())
            .unwrap_or(&frames[0]);
        format!(
            "{} {}:{}",
            reason.as_str().unwrap(),
            frame["name"].as_str().unwrap(),
            frame["line"]
        )
    }

    fn break_at(&mut self, file: &str, breakpoints: Value) -> Value {
        let source = json!({"path": self.folder.0.path().join(file)});
        self.ask("setBreakpoints", json!({"source": source, "breakpoints": breakpoints}))["breakpoints"].take()
    }

    fn scope(&mut self, index: usize) -> Value {
        self.ask("scopes", json!({"frameId": 1}))["scopes"][index].take()
    }

    fn child(&mut self, parent: &Value, name: &str) -> Value {
        let children =
            self.ask("variables", json!({"variablesReference": parent["variablesReference"]}));
        children["variables"]
            .as_array()
            .unwrap()
            .iter()
            .find(|child| child["name"] == name)
            .unwrap()
            .clone()
    }

    fn value(&mut self, expression: &str) -> Value {
        self.ask("evaluate", json!({"expression": expression, "frameId": 1, "context": "watch"}))["result"].take()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.adapter.stdin.take();
        assert!(self.adapter.wait().unwrap().code() == self.status || std::thread::panicking());
    }
}

#[test]
fn a_session_steps_both_ways_and_changes_variables() {
    let mut editor = Editor::launch("tour.c", &["a", "é"]);
    let wanted = json!([{"line": 46}, {"line": 29, "condition": "n == 4"}, {"line": 36, "logMessage": "to {to}"}, {"line": 99}]);
    let placed = editor.break_at("tour.c", wanted);
    assert_eq!((&placed[0]["line"], &placed[3]["verified"]), (&json!(47), &json!(false)));
    assert_eq!(editor.go("configurationDone"), "breakpoint main:47");
    assert_eq!(editor.go("continue"), "breakpoint factorial:29");
    assert_eq!(editor.go("stepIn"), "step factorial:27");
    assert_eq!(editor.go("stepOut"), "step factorial:29");
    let locals = editor.scope(0);
    assert_eq!(editor.child(&locals, "(returned)")["value"], "6");
    assert_eq!(editor.go("stepBack"), "breakpoint factorial:29");
    assert_eq!(editor.go("stepBack"), "step factorial:27");
    assert_eq!(editor.go("reverseContinue"), "breakpoint main:47");
    assert_eq!(editor.go("next"), "step main:48");

    let globals = editor.scope(1);
    let ship = editor.child(&globals, "ship");
    let rock = editor.child(&ship, "next");
    let turn = editor.child(&rock, "turn");
    assert_eq!((&turn["value"], &turn["evaluateName"]), (&json!("-3"), &json!("ship.next.turn")));
    let name = editor.child(&rock, "name")["memoryReference"].take();
    editor.ask("writeMemory", json!({"memoryReference": name, "data": "cw=="}));
    assert_eq!(
        editor.ask("readMemory", json!({"memoryReference": name, "offset": 0, "count": 3}))["data"],
        "c29j"
    );
    let locals = editor.scope(0)["variablesReference"].take();
    let changed = editor.ask(
        "setVariable",
        json!({"variablesReference": locals, "name": "total", "value": "SHOT + 4"}),
    );
    assert_eq!(changed["value"], "10");
    assert_eq!(
        editor.request("evaluate", json!({"expression": "total++", "context": "hover"}))["success"],
        false
    );
    assert_eq!(editor.value("total"), "10");

    let here = editor.ask("stackTrace", json!({"threadId": 1}))["stackFrames"][0]["instructionPointerReference"].take();
    let code = editor.ask(
        "disassemble",
        json!({"memoryReference": here, "instructionOffset": -2, "instructionCount": 3}),
    );
    assert_eq!(
        (&code["instructions"][2]["address"], &code["instructions"][2]["line"]),
        (&here, &json!(48))
    );

    assert_eq!(editor.go("continue"), "breakpoint factorial:29");
    assert_eq!(editor.go("restart"), "breakpoint main:47");
    editor.ask("evaluate", json!({"expression": "ship.at.y = 1", "context": "repl"}));
    assert_eq!(editor.go("continue"), "breakpoint factorial:29");
    editor.ask("continue", json!({"threadId": 1}));
    assert_eq!(editor.event("exited")["exitCode"], 32);
    assert_eq!(editor.output, "to {x = 62, y = 1}\né 32\n");
    editor.event("terminated");
    editor.ask("disconnect", json!({}));
}

#[test]
fn a_data_breakpoint_leads_back_from_a_fault() {
    let mut editor = Editor::launch("overwrite.c", &[]);
    assert_eq!(editor.go("configurationDone"), "exception main:21");
    assert!(editor.ask("exceptionInfo", json!({"threadId": 1}))["description"].is_string());
    let player =
        editor.ask("evaluate", json!({"expression": "player"}))["variablesReference"].take();
    let id = editor
        .ask("dataBreakpointInfo", json!({"variablesReference": player, "name": "lives"}))["dataId"]
        .take();
    editor.ask("setDataBreakpoints", json!({"breakpoints": [{"dataId": id}]}));
    assert_eq!(editor.go("reverseContinue"), "data breakpoint remember:10");
    assert_eq!(editor.value("i"), "8");
}

#[test]
fn a_running_program_takes_breakpoints_and_pauses() {
    let mut editor = Editor::launch("beam.c", &[]);
    editor.ask("configurationDone", json!({}));
    assert!(editor.go("pause").starts_with("pause "));
    editor.ask("continue", json!({"threadId": 1}));
    editor.ask(
        "setFunctionBreakpoints",
        json!({"breakpoints": [{"name": "twice", "condition": "n > 2", "hitCondition": "2"}]}),
    );
    assert_eq!(editor.event("stopped")["reason"], "breakpoint");
    assert_eq!(editor.value("n == frames && n > 3"), "1");
}

#[test]
fn a_failed_launch_says_why() {
    let mut editor = Editor::start();
    std::fs::write(editor.folder.0.path().join("bad.c"), "int main(void) { return missing; }")
        .unwrap();
    let cwd = editor.folder.0.path().to_owned();
    assert_eq!(editor.request("launch", json!({"program": "bad.c", "cwd": cwd}))["success"], false);
    assert!(editor.event("output")["output"].as_str().unwrap().contains("bad.c:1"));
    assert!(editor.request("launch", json!({}))["message"].as_str().unwrap().contains("program"));
    assert_eq!(editor.request("next", json!({}))["success"], false);
}

/// Editors end an adapter by a signal, perhaps as soon as it has answered `disconnect`.
#[test]
fn the_recordings_are_finished_however_the_editor_leaves() {
    for (signal, status) in
        [("TERM", Some(143)), ("HUP", Some(129)), ("INT", Some(130)), ("INT", Some(0)), ("", None)]
    {
        let mut editor = Editor::start();
        let (cwd, flags) = (editor.folder.0.path().to_owned(), ["--record=r", "--wav=a.wav"]);
        editor.ask(
            "launch",
            json!({"program": "beam.c", "flags": flags, "cwd": cwd, "headless": true}),
        );
        editor.ask("evaluate", json!({"expression": "-exec next-frame 2", "context": "repl"}));
        let command = json!({"expression": "-exec screenshot -", "context": "repl"});
        assert_eq!(editor.request("evaluate", command)["success"], false);
        if status.is_some() {
            let last = if status == Some(0) { "terminate" } else { "continue" };
            editor.ask(last, json!({"threadId": 1}));
            editor.folder.output(&format!("kill -{signal} {}", editor.adapter.id()));
            editor.status = status;
            // Waiting would close its input first, which ends it too.
            std::io::copy(&mut editor.replies, &mut std::io::sink()).unwrap();
        } else {
            editor.ask("disconnect", json!({}));
        }
        assert_eq!(editor.folder.read("r"), b"sd8516 input 1\n");
        assert!(sound(&editor.folder, "a.wav").len() >= 1600);
    }
}
