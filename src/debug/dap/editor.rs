//! The editor at the other end: what it is sent, and what it has said of itself.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use sd8516_machine::Stream;
use serde_json::{Value, json};

use super::wire::{Request, Sender};
use crate::debug::target::User;
use crate::run::{Feed, Streams};
use crate::signals;

pub struct Editor {
    /// How many requests have been read and not yet taken.
    pub waiting: Arc<AtomicUsize>,
    sender: Sender,
    /// A response comes before the events that its request causes.
    held_events: RefCell<Vec<(&'static str, Value)>>,
    failure: RefCell<Option<io::Error>>,
    /// The start of a character that the guest has not finished writing.
    unfinished: RefCell<Vec<u8>>,
    /// The guest's standard input.
    pub stdin: RefCell<Option<String>>,
    /// What to take from our line numbers.
    pub line_shift: Cell<u32>,
    /// It has been told that debugging is over.
    pub is_terminated: Cell<bool>,
}

impl Editor {
    pub fn new(sender: Sender) -> Self {
        Self {
            waiting: Arc::default(),
            sender,
            held_events: RefCell::default(),
            failure: RefCell::default(),
            unfinished: RefCell::default(),
            stdin: RefCell::default(),
            line_shift: Cell::new(0),
            is_terminated: Cell::new(false),
        }
    }

    pub fn initialize(&self, arguments: &Value) {
        self.line_shift.set((arguments["linesStartAt1"] == false).into());
    }

    /// Sends any held events, and gives any failure to send.
    pub fn flush(&self) -> Result<()> {
        for (event, body) in self.held_events.take() {
            self.sender.event(event, body)?;
        }
        Ok(self.failure.take().map_or(Ok(()), Err)?)
    }

    pub fn respond(&self, request: &Request, outcome: Result<Value>) -> Result<()> {
        Ok(self.sender.respond(request, outcome)?)
    }

    pub fn event_after_response(&self, event: &'static str, body: Value) {
        self.held_events.borrow_mut().push((event, body));
    }

    pub fn terminate(&self) {
        self.is_terminated.set(true);
        self.event_after_response("terminated", json!({}));
    }

    fn output(&self, category: &str, text: &str) {
        if let Err(error) = self.sender.output(category, text) {
            self.failure.replace(Some(error));
        }
    }
}

impl User for Editor {
    fn streams(self: Rc<Self>, is_headless: bool) -> Streams {
        let input = match self.stdin.borrow().clone() {
            None if !is_headless => Feed::Keyboard,
            text => Feed::Bytes(text.unwrap_or_default().into()),
        };
        Streams { input, capture: true }
    }

    fn show_output(&self, stream: Stream, bytes: &[u8]) {
        let mut bytes = [&self.unfinished.take(), bytes].concat();
        let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        if str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
            self.unfinished.replace(bytes.split_off(bytes.len() - tail.len()));
        }
        self.output(
            if stream == Stream::Output { "stdout" } else { "stderr" },
            &String::from_utf8_lossy(&bytes),
        );
    }

    fn print(&self, text: &str) {
        self.output("console", text);
    }

    fn warn(&self, text: &str) {
        self.output("stderr", text);
    }

    fn is_interrupting(&self) -> bool {
        self.waiting.load(Ordering::Relaxed) > 0
            || self.failure.borrow().is_some()
            || signals::status().is_some()
    }
}
