//! The commands that show the stack and its variables.

use super::{Console, first_word};
use crate::{Activation, Format, Result, fail};

/// Runaway recursion leaves thousands.
const USUAL_FRAMES: usize = 100;

impl Console {
    fn show_frame(&mut self, level: usize, activation: Activation) {
        let frame = self.debugger.describe_frame(activation);
        self.say(format_args!("#{level:<2} {frame}"));
    }

    pub(super) fn backtrace(&mut self, text: &str) -> Result<()> {
        let (is_full, count) = match first_word(text) {
            ("full" | "-full", count) => (true, count),
            _ => (false, text),
        };
        let stack: Vec<_> = self.debugger.stack().collect();
        let count = if count.is_empty() { USUAL_FRAMES as isize } else { self.number(count)? };
        let first = if count < 0 { stack.len().saturating_add_signed(count) } else { 0 };
        for (level, &activation) in stack.iter().enumerate().skip(first).take(count.unsigned_abs())
        {
            if activation.frame.is_interrupted && activation.inlined == 0 {
                self.say("    <interrupt handler called>");
            }
            self.show_frame(level, activation);
            if is_full {
                self.show_variables(activation, false, "        ");
            }
        }
        if let more @ 1.. = (stack.len() - first).saturating_sub(count.unsigned_abs()) {
            self.say(format_args!("({more} more frames follow; \"bt -N\" shows the outermost)"));
        }
        Ok(())
    }

    pub(super) fn frame(&mut self, level: &str) -> Result<()> {
        if !level.is_empty() {
            let level = self.number(level)?;
            self.debugger.select(level)?;
        }
        let activation = self.debugger.selected_frame();
        self.show_frame(self.debugger.selected_level(), activation);
        self.show_line(activation.source(self.debugger.symbols()));
        Ok(())
    }

    pub(super) fn climb(&mut self, count: &str, sign: isize) -> Result<()> {
        let (from, count) = (self.debugger.selected_level(), self.count(count)?);
        let to = if sign > 0 {
            from.saturating_add(count).min(self.debugger.stack().count() - 1)
        } else {
            from.saturating_sub(count)
        };
        match sign {
            _ if to != from || count == 0 => self.debugger.select(to)?,
            1 => fail!("Initial frame selected; you can't go up."),
            _ => fail!("Bottom (innermost) frame selected; you can't go down."),
        }
        self.frame("")
    }

    pub(super) fn show_variables(
        &mut self,
        activation: Activation,
        parameters: bool,
        indent: &str,
    ) {
        let mut evaluator = self.debugger.evaluator(activation);
        let wanted =
            evaluator.locals().into_iter().filter(|&(.., is_parameter)| is_parameter == parameters);
        let lines: Vec<_> = wanted
            .map(|(name, value, _)| {
                format!("{indent}{name} = {}", evaluator.show(&value, Format::default()))
            })
            .collect();
        let is_described = activation
            .call(self.debugger.symbols())
            .and_then(|call| call.routine?.result)
            .is_some();
        match (lines.is_empty(), is_described) {
            (false, _) => self.say(lines.join("\n")),
            (_, false) => self.say(format_args!("{indent}No symbol table info available.")),
            _ => self.say(format_args!(
                "{indent}{}",
                if parameters { "No arguments." } else { "No locals." }
            )),
        }
    }
}
