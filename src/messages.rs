//! What a command says: results on stdout, and errors on stderr.

use std::process::ExitCode;

use anyhow::Result;
use sd8516_machine::Stream;

/// A message that is laid out already, with its own "error:" and line breaks.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rendered(pub String);

/// As lines for the user.
pub fn render(error: &anyhow::Error) -> String {
    if error.is::<Rendered>() || error.is::<sd8516_driver::Error>() {
        error.to_string()
    } else {
        sd8516_diagnostics::printable(&format!("error: {error:#}\n"))
    }
}

/// The first line of a message, without its "error:".
pub fn headline(message: impl ToString) -> anyhow::Error {
    let text = message.to_string();
    anyhow::anyhow!("{}", text.lines().next().unwrap_or_default().trim_start_matches("error: "))
}

/// A name or a text from a program, with nothing in it that a terminal would obey or that would end the line.
pub fn one_line(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        // XML has no way to hold the last two.
        match character.is_control() && character != '\t'
            || matches!(character, '\u{FFFE}' | '\u{FFFF}')
        {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// Writes to stdout.
pub fn say(text: &str) -> Result<()> {
    Ok(sd8516_driver::write_output("-".as_ref(), text.as_bytes())?)
}

/// Writes to stderr, which may be closed.
pub fn tell(message: &str) {
    _ = crate::output::write(Stream::Error, message.as_bytes());
}

/// A command's status, or `failure` once its error has been told. A request for help is no failure.
pub fn exit_code(result: Result<u8>, failure: u8) -> ExitCode {
    let error = match result.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(status) => return status.into(),
        Err(Ok(usage)) => match usage.print() {
            Ok(()) => return if usage.use_stderr() { failure } else { 0 }.into(),
            Err(error) => anyhow::Error::new(error).context("cannot write standard output"),
        },
        Err(Err(error)) => error,
    };
    tell(&render(&error));
    failure.into()
}
