//! The target for what an editor sends.

use sd8516::fuzzed::{Request, Server, read_request};

use crate::debugging::Debuggee;

const OPENING: &str = r#"{"command": "launch", "arguments": {"program": "debugged.c"}}
{"command": "setFunctionBreakpoints", "arguments": {"breakpoints": [{"name": "depth"}]}}
{"command": "configurationDone"}
{"command": "scopes"}
"#;

/// The input goes to the reader as it is. Then each line is a request without its header or its number.
///
/// The debuggee stands in for whatever is launched, so no request can build, write a file or open a window.
pub fn requests(input: &[u8]) {
    let mut stream = input;
    while let Ok(Some(_)) = read_request(&mut stream) {}

    let opening = if input.starts_with(b"\n") { "" } else { OPENING };
    let text = [opening.as_bytes(), input].concat();
    let mut server = Server::new(|_| Ok(()), Some(Box::new(Debuggee::new(input))));
    for mut request in text.split(|&byte| byte == b'\n').filter_map(framed) {
        // This is the one path that the server itself looks up.
        if let Some(source) = request.arguments.get_mut("source") {
            let path = crate::scratch_path("debugged.c");
            *source = [("path", path.to_str())].into_iter().collect();
        }
        server.respond(&request).unwrap();
        server.carry_on().unwrap();
    }
}

fn framed(line: &[u8]) -> Option<Request> {
    let body = [br#"{"seq": 1, "#, line.strip_prefix(b"{")?].concat();
    let header = format!("Content-Length: {}\r\n\r\n", body.len());
    read_request(&mut &[header.as_bytes(), &body].concat()[..]).ok()?
}
