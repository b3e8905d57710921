//! GDB's command language: reads lines and scripts, and runs their blocks.

mod breaking;
mod data;
mod frames;
mod info;
mod running;
mod source;
mod table;

use std::collections::BTreeMap;

use crate::expression::lexer::unescape;
use crate::{Debugger, Error, Launch, Result, fail};

/// Of blocks, scripts and the user's own commands together.
const DEEPEST_NESTING: usize = 40;
/// After a user's command has been given its arguments.
const LONGEST_LINE: usize = 1 << 16;

pub struct Console {
    pub debugger: Debugger,
    /// The exit status, once the user has asked to leave.
    pub quit: Option<u8>,
    /// The lines of a block whose `end` has not come.
    unfinished: Vec<String>,
    open_blocks: usize,
    nesting: usize,
    /// What an empty line does.
    repeated: String,
    defined: BTreeMap<String, Vec<String>>,
    /// The commands of the breakpoints that were last hit.
    queued: Vec<String>,
    /// While those run: whether one has moved the program, which ends them.
    has_resumed: Option<bool>,
    /// What `set args` has asked of the next run.
    launch: Launch,
    data: data::State,
    listing: source::State,
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    let (word, rest) = line.split_at(
        line.find(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).unwrap_or(line.len()),
    );
    (word, rest.trim_start())
}

/// 1 if the line opens a block, and -1 if it closes one.
fn nesting_change(line: &str) -> isize {
    match first_word(line).0 {
        "end" => -1,
        word => {
            table::find(word).is_ok_and(|command| table::BLOCKS.contains(&command.name())).into()
        }
    }
}

/// The position of the first line that is `word`, outside any inner block.
fn find_at_top(lines: &[String], word: &str) -> Option<usize> {
    let mut depth = 0;
    lines.iter().position(|line| {
        let is_found = depth == 0 && first_word(line).0 == word;
        depth += nesting_change(line);
        is_found
    })
}

impl Console {
    pub fn new(debugger: Debugger) -> Console {
        Console {
            debugger,
            quit: None,
            unfinished: Vec::new(),
            open_blocks: 0,
            nesting: 0,
            repeated: String::new(),
            defined: BTreeMap::new(),
            queued: Vec::new(),
            has_resumed: None,
            launch: Launch::default(),
            data: data::State::default(),
            listing: source::State::default(),
        }
    }

    pub fn is_in_block(&self) -> bool {
        self.open_blocks > 0
    }

    /// Forgets a block that has not been ended.
    pub fn cancel(&mut self) {
        self.unfinished.clear();
        self.open_blocks = 0;
    }

    /// Takes a line from the keyboard, where an empty one repeats the last command.
    pub fn type_line(&mut self, line: &str) -> Result<()> {
        let line = if line.trim().is_empty() && !self.is_in_block() {
            self.repeated.clone()
        } else {
            line.into()
        };
        self.repeated = table::repetition(&line);
        self.execute(&line)
    }

    /// Runs a line or, if it is part of a block, keeps it until the block's end.
    pub fn execute(&mut self, line: &str) -> Result<()> {
        self.open_blocks = self.open_blocks.saturating_add_signed(nesting_change(line));
        self.unfinished.push(line.trim().into());
        if self.is_in_block() {
            return Ok(());
        }
        let lines = std::mem::take(&mut self.unfinished);
        self.run_lines(&lines).map_err(|error| Error(crate::printable(&error.0)))
    }

    /// Stops at the first error, and names its line.
    pub fn run_script(&mut self, path: &str) -> Result<()> {
        let text = self.debugger.target.read_script(path)?;
        let mut start = 0;
        for (index, line) in text
            .trim_start_matches('\u{FEFF}')
            .replace("\r\n", "\n")
            .split(['\n', '\r'])
            .enumerate()
        {
            if !self.is_in_block() {
                start = index + 1;
            }
            self.execute(line).map_err(|error| Error(format!("{path}:{start}: {error}")))?;
        }
        self.finish_input().map_err(|error| Error(format!("{path}:{start}: {error}")))
    }

    /// Fails if a block is still open.
    pub fn finish_input(&mut self) -> Result<()> {
        if self.is_in_block() {
            self.cancel();
            fail!("This block has no \"end\".");
        }
        Ok(())
    }

    /// What Tab completes: the names of commands, and the words that may follow one.
    pub fn vocabulary(&self) -> (Vec<String>, Vec<String>) {
        let commands = table::COMMANDS.iter().map(|command| command.name().to_owned());
        let (symbols, frame) = (self.debugger.symbols(), self.debugger.selected_frame());
        let locals =
            frame.call(symbols).map(|call| symbols.inspector.locals(&call)).unwrap_or_default();
        let variables =
            locals.into_iter().chain(symbols.inspector.globals()).map(|variable| &*variable.name);
        let labels = symbols
            .labels()
            .iter()
            .filter(|label| !label.is_kernal)
            .map(|label| label.name.as_str());
        let words = variables.chain(labels).chain(info::TOPICS.iter().map(|topic| topic.0));
        (commands.chain(self.defined.keys().cloned()).collect(), words.map(String::from).collect())
    }

    fn say(&mut self, line: impl std::fmt::Display) {
        self.debugger.print(&format!("{line}\n"));
    }

    fn is_cut_short(&self) -> bool {
        self.quit.is_some() || self.has_resumed == Some(true)
    }

    /// Lets Ctrl-C end a script that would go on for ever.
    fn check_for_interruption(&self) -> Result<()> {
        if self.debugger.target.is_interrupted() { Err(Error("Quit".into())) } else { Ok(()) }
    }

    fn run_lines(&mut self, lines: &[String]) -> Result<()> {
        if self.nesting == DEEPEST_NESTING {
            fail!("Blocks, scripts and commands nest at most {DEEPEST_NESTING} deep.");
        }
        self.nesting += 1;
        let result = self.run_each(lines);
        self.nesting -= 1;
        result
    }

    fn run_each(&mut self, mut lines: &[String]) -> Result<()> {
        while let [line, rest @ ..] = lines
            && !self.is_cut_short()
        {
            lines = rest;
            if nesting_change(line) > 0 {
                let body = &rest[..find_at_top(rest, "end").unwrap_or(rest.len())];
                lines = rest.get(body.len() + 1..).unwrap_or_default();
                self.run_block(line, body)?;
            } else if !line.is_empty() && !line.starts_with('#') {
                self.run_command(line)?;
                self.run_queued()?;
            }
        }
        Ok(())
    }

    fn run_command(&mut self, line: &str) -> Result<()> {
        let (word, arguments) = first_word(line);
        let Some(body) = self.defined.get(word) else {
            return (table::find(if word.is_empty() { line } else { word })?.run)(self, arguments);
        };
        let arguments: Vec<_> = arguments.split_whitespace().collect();
        let substituted = body.iter().map(|line| {
            let line = line.replace("$argc", &arguments.len().to_string());
            arguments.iter().enumerate().rev().try_fold(line, |line, (index, argument)| {
                Some(line.replace(&format!("$arg{index}"), argument))
                    .filter(|line| line.len() <= LONGEST_LINE)
            })
        });
        let Some(lines) = substituted.collect::<Option<Vec<_>>>() else {
            fail!("A line has at most {LONGEST_LINE} characters.")
        };
        self.check_for_interruption()?;
        self.run_lines(&lines)
    }

    /// A loop, not recursion, since a breakpoint's `continue` may lead to it again any number of times.
    fn run_queued(&mut self) -> Result<()> {
        while self.has_resumed.is_none() && !self.queued.is_empty() {
            let lines = std::mem::take(&mut self.queued);
            self.has_resumed = Some(false);
            let result = self.run_lines(&lines);
            self.has_resumed = None;
            result?;
        }
        Ok(())
    }

    fn run_block(&mut self, head: &str, body: &[String]) -> Result<()> {
        let (word, argument) = first_word(head);
        match table::find(word)?.name() {
            "if" => {
                let split = find_at_top(body, "else").unwrap_or(body.len());
                let is_true = self.holds(argument)?;
                self.run_lines(if is_true {
                    &body[..split]
                } else {
                    body.get(split + 1..).unwrap_or_default()
                })
            }
            "while" => {
                while !self.is_cut_short() && self.holds(argument)? {
                    self.check_for_interruption()?;
                    self.run_lines(body)?;
                }
                Ok(())
            }
            "commands" => self.set_commands(argument, body),
            _ => {
                let is_taken = table::COMMANDS
                    .iter()
                    .any(|command| command.names.split(' ').any(|name| name == argument));
                if first_word(argument) != (argument, "") || argument.is_empty() || is_taken {
                    fail!("\"define\" takes a name that no built-in command has.");
                }
                self.defined.insert(argument.into(), body.into());
                Ok(())
            }
        }
    }

    fn holds(&mut self, condition: &str) -> Result<bool> {
        self.debugger.compute(|it| it.evaluate_text(condition).and_then(|value| it.is_true(&value)))
    }

    /// The value of an expression, which must fit the type.
    fn number<T: TryFrom<i128>>(&mut self, text: &str) -> Result<T> {
        let number = self
            .debugger
            .compute(|it| it.evaluate_text(text).and_then(|value| it.integer(&value)))?;
        T::try_from(number).map_err(|_| Error(format!("The number {number} is out of range.")))
    }

    /// 1 if there is no text.
    fn count(&mut self, text: &str) -> Result<usize> {
        if text.is_empty() { Ok(1) } else { self.number(text) }
    }

    fn echo(&mut self, text: &str) -> Result<()> {
        let text = text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text);
        self.debugger.print(&String::from_utf8_lossy(&unescape(text)));
        Ok(())
    }

    fn leave(&mut self, status: &str) -> Result<()> {
        self.quit = Some(if status.is_empty() { 0 } else { self.number::<i128>(status)? as u8 });
        Ok(())
    }
}

/// A file's name, with or without quotes.
fn file_name(text: &str) -> Result<&str> {
    match text.trim_matches(['"', '\'']) {
        "" => fail!("This command takes a file's name."),
        name => Ok(name),
    }
}
