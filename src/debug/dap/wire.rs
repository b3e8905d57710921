//! The Debug Adapter Protocol's framing: a `Content-Length` header, then JSON.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

const LONGEST_HEADER: u64 = 1 << 10;
const LONGEST_MESSAGE: u64 = 1 << 25;

#[derive(Debug, Deserialize)]
pub struct Request {
    seq: i64,
    pub(super) command: String,
    #[serde(default)]
    pub arguments: Value,
}

/// `None` at the end of the input.
pub fn read_request(input: &mut impl BufRead) -> Result<Option<Request>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.take(LONGEST_HEADER).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse::<u64>().ok();
            }
            Some(_) => {}
            None if line.trim().is_empty() => break,
            None => anyhow::bail!("expected a Content-Length header, not {line:?}"),
        }
    }
    let length = length.context("a message has no Content-Length")?;
    ensure!(length <= LONGEST_MESSAGE, "a message is at most {LONGEST_MESSAGE} bytes");
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    serde_json::from_slice(&body).map(Some).context("a message is not a request")
}

/// Numbers and writes what goes to the editor.
pub struct Sender {
    write: fn(&[u8]) -> io::Result<()>,
    sent: Cell<i64>,
}

impl Sender {
    pub fn new(write: fn(&[u8]) -> io::Result<()>) -> Self {
        Self { write, sent: Cell::new(0) }
    }

    pub fn event(&self, event: &str, body: Value) -> io::Result<()> {
        self.send(json!({"type": "event", "event": event, "body": body}))
    }

    pub fn output(&self, category: &str, text: &str) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.event("output", json!({"category": category, "output": text}))
    }

    pub fn respond(&self, request: &Request, outcome: Result<Value>) -> io::Result<()> {
        let mut response = json!({
            "type": "response",
            "request_seq": request.seq,
            "command": request.command,
            "success": outcome.is_ok(),
        });
        match outcome {
            Ok(body) => response["body"] = body,
            Err(error) => {
                response["message"] = format!("{error:#}").into();
                response["body"] = json!({});
            }
        }
        self.send(response)
    }

    fn send(&self, mut message: Value) -> io::Result<()> {
        self.sent.update(|sent| sent + 1);
        message["seq"] = self.sent.get().into();
        let text = message.to_string();
        (self.write)(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes())
    }
}
