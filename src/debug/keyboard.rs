//! Reads lines from stdin on another thread, so that the window lives and Ctrl-C is noticed meanwhile.

use std::cell::Cell;
use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::IDLE_TIME;

const LONGEST_LINE: u64 = 1 << 20;

pub enum Ask {
    /// A line as it comes, with its line break.
    Plain,
    /// With editing, history and completion.
    Edited { prompt: &'static str, vocabulary: Vocabulary },
}

pub enum Answer {
    Line(Vec<u8>),
    /// Ctrl-C, while editing.
    Cancelled,
    End,
}

pub struct Vocabulary {
    pub commands: Vec<String>,
    pub words: Vec<String>,
}

pub struct Keyboard {
    pub is_terminal: bool,
    asks: Sender<Ask>,
    answers: Receiver<Answer>,
    is_asking: Cell<bool>,
}

impl Keyboard {
    /// Nothing is read until it is asked for.
    pub fn new() -> Self {
        let ((asks, asked), (answer, answers)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let mut editor = None;
            asked
                .iter()
                .try_for_each(|ask| answer.send(read(ask, &mut editor).unwrap_or(Answer::End)))
        });
        Self { is_terminal: io::stdin().is_terminal(), asks, answers, is_asking: Cell::new(false) }
    }

    /// False if an earlier question is still open, whose answer will come instead.
    pub fn ask(&self, ask: Ask) -> bool {
        !self.is_asking.replace(true) && self.asks.send(ask).is_ok()
    }

    /// Waits a moment for the answer.
    pub fn answer(&self) -> Option<Answer> {
        let answer = match self.answers.recv_timeout(IDLE_TIME) {
            Err(RecvTimeoutError::Timeout) => return None,
            answer => answer.unwrap_or(Answer::End),
        };
        self.is_asking.set(false);
        Some(answer)
    }
}

fn read(
    ask: Ask,
    editor: &mut Option<Editor<Vocabulary, MemHistory>>,
) -> rustyline::Result<Answer> {
    let Ask::Edited { prompt, vocabulary } = ask else {
        let mut line = Vec::new();
        io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line)?;
        return Ok(if line.is_empty() { Answer::End } else { Answer::Line(line) });
    };
    let config =
        Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let editor = match editor {
        Some(editor) => editor,
        None => editor.insert(Editor::with_history(config, MemHistory::new())?),
    };
    editor.set_helper(Some(vocabulary));
    match editor.readline(prompt) {
        Err(ReadlineError::Interrupted) => Ok(Answer::Cancelled),
        Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
            Ok(Answer::Cancelled)
        }
        line => Ok(Answer::Line(line?.into())),
    }
}

impl Completer for Vocabulary {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..position];
        let (start, choices) = match typed.trim_start() {
            command if !command.contains(' ') => (position - command.len(), &self.commands),
            _ => (
                typed.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len(),
                &self.words,
            ),
        };
        let mut matching: Vec<_> =
            choices.iter().filter(|choice| choice.starts_with(&typed[start..])).cloned().collect();
        matching.sort();
        matching.dedup();
        Ok((start, matching))
    }
}

impl rustyline::hint::Hinter for Vocabulary {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Vocabulary {}
impl rustyline::validate::Validator for Vocabulary {}
impl rustyline::Helper for Vocabulary {}
