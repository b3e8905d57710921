//! Every command, with its names and its help.

use std::fmt::Write;

use sd8516_diagnostics::did_you_mean;

use super::{Console, file_name, first_word, info};
use crate::Direction::{Backwards, Forwards};
use crate::{Error, Motion, Result, fail};

pub struct Command {
    /// The full name, then any others. Any other prefix of a full name will do if only one command has it.
    pub names: &'static str,
    arguments: &'static str,
    summary: &'static str,
    again: Again,
    pub run: fn(&mut Console, &str) -> Result<()>,
}

/// What an empty line does after the command.
#[derive(Clone, Copy)]
enum Again {
    Nothing,
    Same,
    /// It goes on from where it left off.
    More,
}

/// The commands whose lines run up to an `end`.
pub const BLOCKS: [&str; 4] = ["commands", "if", "while", "define"];

macro_rules! commands {
    ($($names:literal $arguments:literal $again:ident $summary:literal $run:expr;)*) => {
        &[$(Command { names: $names, arguments: $arguments, summary: $summary, again: Again::$again, run: $run }),*]
    };
}

const STEP: Motion = Motion::Line { over: false };
const NEXT: Motion = Motion::Line { over: true };
const STEPI: Motion = Motion::Instruction { over: false };
const NEXTI: Motion = Motion::Instruction { over: true };

pub const COMMANDS: &[Command] = commands! {
    "run r" "[ARGS] [< FILE]" Nothing "Build the program again and run it from power-on" |c, a| c.start(a, Some(Motion::Continue));
    "start" "[ARGS] [< FILE]" Nothing "The same, as far as main or an assembly program's entry" |c, a| c.start(a, Some(Motion::Start));
    "starti" "[ARGS] [< FILE]" Nothing "The same, stopping at the KERNAL's first instruction" |c, a| c.start(a, None);
    "continue c cont" "[N]" Same "Run until something stops the program, for the Nth time" |c, a| c.resume(a, Forwards);
    "step s" "[N]" Same "Run to the next line, into your own functions" |c, a| c.repeat(a, STEP, Forwards);
    "next n" "[N]" Same "Run to the next line, over calls" |c, a| c.repeat(a, NEXT, Forwards);
    "stepi si" "[N]" Same "Run one instruction" |c, a| c.repeat(a, STEPI, Forwards);
    "nexti ni" "[N]" Same "Run one instruction, over calls" |c, a| c.repeat(a, NEXTI, Forwards);
    "finish fin" "" Same "Run until the selected frame returns, and show its result" |c, _| c.finish(Forwards);
    "until u" "[LOCATION]" Same "Run to a later line, so out of a loop, or to a place in this frame" |c, a| c.until(a, true);
    "advance" "LOCATION" Nothing "Run to a place, or until this frame returns" |c, a| c.until(a, false);
    "next-frame nf" "[N]" Same "Run to the end of the video frame" |c, a| c.repeat(a, Motion::VideoFrame, Forwards);
    "reverse-continue rc" "[N]" Same "Run backwards to the last breakpoint, or the last change of a watched value" |c, a| c.resume(a, Backwards);
    "reverse-step rs" "[N]" Same "Go back to the start of a line, into your own functions" |c, a| c.repeat(a, STEP, Backwards);
    "reverse-next rn" "[N]" Same "Go back to the start of a line, over calls" |c, a| c.repeat(a, NEXT, Backwards);
    "reverse-stepi rsi" "[N]" Same "Go back one instruction" |c, a| c.repeat(a, STEPI, Backwards);
    "reverse-nexti rni" "[N]" Same "Go back one instruction, over calls" |c, a| c.repeat(a, NEXTI, Backwards);
    "reverse-finish rf" "" Same "Go back to the call of the selected frame" |c, _| c.finish(Backwards);
    "goto" "CYCLE" Nothing "Go to an earlier or later cycle, past any breakpoints" Console::goto;
    "record rec" "" Nothing "Do nothing: every run is recorded" |_, _| Ok(());

    "break b br" "[LOCATION] [if CONDITION]" Nothing "Stop at a LINE, FILE:LINE, +LINES, FUNCTION, LABEL or *ADDRESS" |c, a| c.set_breakpoint(a, false);
    "tbreak tb" "[LOCATION] [if CONDITION]" Nothing "The same, once" |c, a| c.set_breakpoint(a, true);
    "watch wa" "[-l] EXPRESSION [if CONDITION]" Nothing "Stop when a value changes. -l watches the bytes that it stands for now" Console::set_watchpoint;
    "dprintf" "LOCATION, \"FORMAT\", VALUES" Nothing "Print whenever the program passes a place" Console::set_dprintf;
    "condition cond" "N [CONDITION]" Nothing "Change or remove a breakpoint's condition" Console::condition;
    "ignore" "N COUNT" Nothing "Let a breakpoint be passed that many times" Console::ignore;
    "commands" "[N]" Nothing "Give a breakpoint the lines up to 'end' to run. 'silent' may come first" misplaced;
    "delete d" "[N...]" Nothing "Delete breakpoints, or all of them" Console::delete;
    "clear" "[LOCATION]" Nothing "Delete the breakpoints at a place" Console::clear;
    "disable dis" "[N...]" Nothing "Switch breakpoints off" |c, a| c.enable(a, false);
    "enable en" "[N...]" Nothing "Switch them on again" |c, a| c.enable(a, true);

    "backtrace bt where" "[full] [N | -N]" Nothing "Show the calls, or the N innermost or outermost. 'full' adds locals" Console::backtrace;
    "frame f" "[N]" Nothing "Select a frame of the backtrace, or show the selected one" Console::frame;
    "up" "[N]" Same "Select the caller" |c, a| c.climb(a, 1);
    "down" "[N]" Same "Select the callee" |c, a| c.climb(a, -1);
    "print p inspect" "[/F] EXPRESSION" Nothing "Show a value. F is one of x d u o t z c a f s" Console::print;
    "output" "[/F] EXPRESSION" Nothing "Show it bare, with no line break" Console::output;
    "printf" "\"FORMAT\", VALUES" Nothing "Print as C does. %V shows any value" Console::printf;
    "echo" "TEXT" Nothing "Print text, with C's escapes" Console::echo;
    "display disp" "[/F] [EXPRESSION]" Nothing "Show a value at every stop. /i shows an instruction" Console::display;
    "undisplay" "[N...]" Nothing "Stop showing it" Console::undisplay;
    "x" "[/NFU] [ADDRESS]" More "Show N units of memory. F may also be i. U is b, h, w or g: 1, 2, 4 or 8 bytes" Console::examine;
    "set" "[var] LVALUE = EXPRESSION" Nothing "Change a variable, memory or a register. Also 'set args', 'set print elements N', 'set listsize N'" Console::set;
    "whatis" "EXPRESSION | TYPE" Nothing "Name a type" |c, a| c.show_type(a, false);
    "ptype pt" "EXPRESSION | TYPE" Nothing "Write a type out" |c, a| c.show_type(a, true);
    "list l" "[LOCATION | FIRST,LAST | - | .]" More "Show source lines" Console::list;
    "disassemble disas" "[/r] [/s] [ADDRESS [, END | , +LENGTH]]" Nothing "Show a function's instructions. /r adds bytes, /s source lines" Console::disassemble;
    "info i" "TOPIC" Nothing "Show locals, registers, breakpoints and more" Console::info;
    "screenshot" "FILE.png" Nothing "Save the picture that video memory holds now" Console::screenshot;

    "source" "FILE" Nothing "Run a script" |c, a| c.run_script(file_name(a)?);
    "if" "CONDITION" Nothing "Run the lines up to 'else' or 'end', or else those after 'else'" misplaced;
    "while" "CONDITION" Nothing "Repeat the lines up to 'end'" misplaced;
    "define" "NAME" Nothing "Make the lines up to 'end' a command, with $arg0... and $argc" misplaced;
    "help h" "[COMMAND]" Nothing "List the commands, or explain one" Console::help;
    "quit q exit" "[STATUS]" Nothing "Leave the debugger" Console::leave;
};

fn misplaced(_: &mut Console, _: &str) -> Result<()> {
    fail!("This command starts a block.")
}

impl Command {
    pub fn name(&self) -> &'static str {
        first_word(self.names).0
    }
}

/// The one name that is `word`, or else the only one that starts with it.
pub fn complete<T: Copy>(
    word: &str,
    kind: &str,
    choices: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T> {
    let started: Vec<_> = choices.clone().filter(|(name, _)| name.starts_with(word)).collect();
    match (started.iter().find(|(name, _)| *name == word), &started[..]) {
        (Some(&(_, choice)), _) | (_, &[(_, choice)]) => Ok(choice),
        (_, []) => {
            let near = did_you_mean(word, choices.map(|(name, _)| name));
            let hint =
                near.map_or("Try \"help\".".into(), |near| format!("Did you mean \"{near}\"?"));
            fail!("Undefined {kind}: \"{word}\". {hint}")
        }
        _ => {
            let names: Vec<_> = started.iter().map(|(name, _)| *name).collect();
            Err(Error(format!("Ambiguous {kind} \"{word}\": {}.", names.join(", "))))
        }
    }
}

pub fn find(word: &str) -> Result<&'static Command> {
    match COMMANDS.iter().find(|command| command.names.split(' ').any(|name| name == word)) {
        Some(command) => Ok(command),
        None => complete(word, "command", COMMANDS.iter().map(|command| (command.name(), command))),
    }
}

/// What an empty line does after `line`.
pub fn repetition(line: &str) -> String {
    match find(first_word(line).0).map(|command| (command.again, command.name())) {
        Ok((Again::Same, _)) => line.into(),
        Ok((Again::More, "list")) if first_word(line).1 == "-" => line.into(),
        Ok((Again::More, name)) => name.into(),
        _ => String::new(),
    }
}

impl Console {
    fn help(&mut self, topic: &str) -> Result<()> {
        let mut text = String::new();
        if topic.is_empty() {
            for command in COMMANDS {
                _ = writeln!(
                    text,
                    "{:22}{}",
                    command.names.split(' ').take(2).collect::<Vec<_>>().join(", "),
                    command.summary
                );
            }
            text += "\n'help COMMAND' gives its arguments. Expressions are C, with $A, $AB, $sp, $pc, $cycle, $frame,\n\
                $beam_x, $beam_y, the names of device registers, and POINTER[0]@COUNT for an array.";
        } else {
            let command = find(first_word(topic).0)?;
            text = format!("{} {}\n{}.", command.name(), command.arguments, command.summary);
            if let Some((_, others)) = command.names.split_once(' ') {
                _ = write!(text, "\nAlso: {}.", others.replace(' ', ", "));
            }
            for (name, summary, _) in info::TOPICS.iter().filter(|_| command.name() == "info") {
                _ = write!(text, "\n  {name:13}{summary}");
            }
        }
        self.say(text);
        Ok(())
    }
}
