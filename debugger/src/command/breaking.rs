//! The commands that set, change and list breakpoints and watchpoints.

use std::fmt::Write;

use super::{Console, first_word};
use crate::{Activation, Breakpoint, Result, fail};

/// Splits off `if CONDITION`.
fn split_condition(text: &str) -> (&str, &str) {
    let is_keyword = |&(at, _): &(usize, &str)| {
        (at == 0 || text[..at].ends_with([' ', '\t']))
            && text[at + 2..].starts_with([' ', '\t', '('])
    };
    text.match_indices("if")
        .find(is_keyword)
        .map_or((text, ""), |(at, _)| (text[..at].trim(), &text[at + 2..]))
}

/// The numbers among `known` that words such as `1 3-5` pick. No words pick all.
pub(super) fn pick_numbers(text: &str, known: Vec<u32>, kind: &str) -> Result<Vec<u32>> {
    let mut picked = Vec::new();
    for word in text.split_whitespace() {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let (Ok(first), Ok(last)) = (first.parse::<u32>(), last.parse()) else {
            fail!("\"{word}\" is not a {kind} number.")
        };
        let before = picked.len();
        picked.extend(known.iter().filter(|id| (first..=last).contains(id)));
        if picked.len() == before {
            fail!("No {kind} number {word}.");
        }
    }
    Ok(if text.is_empty() { known } else { picked })
}

impl Console {
    fn pick(&self, text: &str) -> Result<Vec<u32>> {
        let text = text.replace("$bpnum", &self.debugger.last_id.to_string());
        pick_numbers(
            &text,
            self.debugger.breakpoints().iter().map(|it| it.id).collect(),
            "breakpoint",
        )
    }

    /// The breakpoint that the text starts with, and the rest.
    fn pick_one<'a>(&self, text: &'a str) -> Result<(u32, &'a str)> {
        let (number, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        match self.pick(number)?[..] {
            [id] if !number.is_empty() => Ok((id, rest.trim())),
            _ => fail!("Argument required (a breakpoint number)."),
        }
    }

    fn announce_new(&mut self, kind: &str) -> Result<()> {
        let breakpoint = self.debugger.breakpoint(self.debugger.last_id)?.clone();
        let (symbols, sites) = (self.debugger.symbols(), breakpoint.sites());
        let mut text = format!("{kind} {} at {:#x}", breakpoint.id, sites[0].frame.address);
        if let Some(at) = sites[0].source(symbols) {
            _ = write!(text, ": file {}, line {}.", symbols.inspector.file_name(at.file), at.line);
        }
        if sites.len() > 1 {
            _ = write!(text, " ({} locations)", sites.len());
        }
        self.say(text);
        Ok(())
    }

    pub(super) fn set_breakpoint(&mut self, text: &str, is_temporary: bool) -> Result<()> {
        let (location, condition) = split_condition(text);
        let location = self.debugger.parse_location(location, self.listing.file())?;
        self.debugger.break_at(location, condition)?.is_temporary = is_temporary;
        self.announce_new(if is_temporary { "Temporary breakpoint" } else { "Breakpoint" })
    }

    pub(super) fn set_dprintf(&mut self, text: &str) -> Result<()> {
        let Some((location, message)) = text.split_once(',') else {
            fail!("Format string required.")
        };
        let location = self.debugger.parse_location(location.trim(), self.listing.file())?;
        let frame = location.sites(self.debugger.symbols())?[0];
        let message = self.debugger.evaluator(frame).parse_printf(message.trim())?;
        self.debugger.break_at(location, "")?.message = Some(message);
        self.announce_new("Dprintf")
    }

    pub(super) fn set_watchpoint(&mut self, text: &str) -> Result<()> {
        let (text, condition) = split_condition(text);
        let mut watch = match first_word(text) {
            ("", "") => fail!("Argument required (an expression)."),
            ("-l" | "-location", text) => {
                let value = self.debugger.compute(|evaluator| evaluator.evaluate_text(text))?;
                self.debugger.watch_place(text, value)?
            }
            _ => self.debugger.watch_expression(text, self.debugger.selected_frame())?,
        };
        watch.text = text.into();
        let id = self.debugger.add_watch(watch, condition)?.id;
        self.say(format_args!("Watchpoint {id}: {text}"));
        Ok(())
    }

    pub(super) fn condition(&mut self, text: &str) -> Result<()> {
        let (id, condition) = self.pick_one(text)?;
        self.debugger.set_condition(id, condition)?;
        if condition.is_empty() {
            self.say(format_args!("Breakpoint {id} now unconditional."));
        }
        Ok(())
    }

    pub(super) fn ignore(&mut self, text: &str) -> Result<()> {
        let (id, count) = self.pick_one(text)?;
        let count = self.number(count)?;
        self.debugger.breakpoint(id)?.ignored = count;
        self.say(format_args!("Will ignore next {count} crossings of breakpoint {id}."));
        Ok(())
    }

    pub(super) fn set_commands(&mut self, numbers: &str, lines: &[String]) -> Result<()> {
        for id in self.pick(if numbers.is_empty() { "$bpnum" } else { numbers })? {
            self.debugger.breakpoint(id)?.commands = lines.into();
        }
        Ok(())
    }

    pub(super) fn delete(&mut self, text: &str) -> Result<()> {
        match first_word(text) {
            ("display", numbers) => return self.undisplay(numbers),
            ("breakpoints", numbers) => self.pick(numbers)?,
            _ => self.pick(text)?,
        }
        .into_iter()
        .for_each(|id| self.debugger.delete(id));
        Ok(())
    }

    pub(super) fn clear(&mut self, text: &str) -> Result<()> {
        let addresses = self
            .debugger
            .parse_location(text, self.listing.file())?
            .addresses(self.debugger.symbols())?;
        let is_there =
            |breakpoint: &&Breakpoint| addresses.iter().any(|&it| breakpoint.site_at(it).is_some());
        let ids: Vec<_> =
            self.debugger.breakpoints().iter().filter(is_there).map(|it| it.id).collect();
        if ids.is_empty() {
            fail!("No breakpoint there.");
        }
        for id in ids {
            self.debugger.delete(id);
            self.say(format_args!("Deleted breakpoint {id}"));
        }
        Ok(())
    }

    pub(super) fn enable(&mut self, numbers: &str, is_enabled: bool) -> Result<()> {
        for id in self.pick(numbers)? {
            self.debugger.breakpoint(id)?.is_enabled = is_enabled;
        }
        Ok(())
    }

    pub(super) fn show_breakpoints(&mut self, only_watchpoints: bool) -> Result<()> {
        let wanted = self
            .debugger
            .breakpoints()
            .iter()
            .filter(|it| it.watch().is_some() || !only_watchpoints);
        let rows: String = wanted.map(|breakpoint| self.breakpoint_rows(breakpoint)).collect();
        match rows.as_str() {
            "" => self.say(if only_watchpoints {
                "No watchpoints."
            } else {
                "No breakpoints or watchpoints."
            }),
            rows => self.say(format_args!("Num  Type        Disp Enb Address   What{rows}")),
        }
        Ok(())
    }

    fn breakpoint_rows(&self, breakpoint: &Breakpoint) -> String {
        let symbols = self.debugger.symbols();
        let place = |site: &Activation| {
            let line = site
                .source(symbols)
                .map_or(String::new(), |at| format!(" at {}", symbols.file_and_line(at)));
            format!("{:#08x}  in {}{line}", site.frame.address, site.name(symbols))
        };
        let places: Vec<_> = breakpoint.sites().iter().map(place).collect();
        let (kind, what) = match breakpoint.watch() {
            Some(watch) => ("watchpoint", format!("{:10}{}", "", watch.text)),
            None if places.is_empty() => ("breakpoint", "<PENDING>".into()),
            None => (
                if breakpoint.message.is_some() { "dprintf" } else { "breakpoint" },
                places.join(&format!("\n{:26}", "")),
            ),
        };
        let fate = if breakpoint.is_temporary { "del" } else { "keep" };
        let mut rows = format!(
            "\n{:<5}{kind:12}{fate:5}{:4}{what}",
            breakpoint.id,
            if breakpoint.is_enabled { "y" } else { "n" }
        );
        let notes = [
            breakpoint.condition.as_ref().map(|(text, _)| format!("stop only if {text}")),
            (breakpoint.hits > 0).then(|| {
                format!(
                    "already hit {} time{}",
                    breakpoint.hits,
                    if breakpoint.hits == 1 { "" } else { "s" }
                )
            }),
            (breakpoint.ignored > 0).then(|| format!("ignore next {} hits", breakpoint.ignored)),
        ];
        for note in notes.iter().flatten().chain(&breakpoint.commands) {
            _ = write!(rows, "\n        {note}");
        }
        rows
    }
}
