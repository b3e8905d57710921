//! The topics of `info`.

use sd8516_isa::{Pair, Status};

use super::{Console, first_word, table};
use crate::{Error, Format, Result, Ty};

type Show = fn(&mut Console, &str) -> Result<()>;

pub const TOPICS: &[(&str, &str, Show)] = &[
    ("locals", "the selected frame's variables", |c, _| c.show_own_variables(false)),
    ("args", "its parameters", |c, _| c.show_own_variables(true)),
    ("frame", "its addresses", Console::show_frame_details),
    ("stack", "the backtrace", Console::backtrace),
    ("registers", "all registers, or those that are named", Console::show_registers),
    ("beam", "the cycle, the video frame and where the beam is", Console::show_beam),
    ("breakpoints", "breakpoints and watchpoints", |c, _| c.show_breakpoints(false)),
    ("watchpoints", "watchpoints alone", |c, _| c.show_breakpoints(true)),
    ("display", "what is shown at every stop", Console::show_displays),
    ("line", "the addresses of a LOCATION", Console::show_line_addresses),
    ("symbol", "what lies at an ADDRESS", Console::show_symbol),
    ("functions", "the functions whose names hold some TEXT", Console::show_functions),
    ("variables", "the global variables whose names hold some TEXT", Console::show_globals),
    ("sources", "the source files that can be read", Console::show_sources),
];

/// GDB's abbreviations that are not unique prefixes here.
const SHORT_TOPICS: [(&str, &str); 3] = [("b", "breakpoints"), ("f", "frame"), ("s", "stack")];

impl Console {
    pub(super) fn info(&mut self, text: &str) -> Result<()> {
        let (topic, rest) = first_word(text);
        let topic =
            SHORT_TOPICS.iter().find(|short| short.0 == topic).map_or(topic, |short| short.1);
        table::complete(topic, "info command", TOPICS.iter().map(|&(name, _, show)| (name, show)))?(
            self, rest,
        )
    }

    fn say_all(&mut self, lines: Vec<String>, otherwise: &str) -> Result<()> {
        self.say(if lines.is_empty() { otherwise.into() } else { lines.join("\n") });
        Ok(())
    }

    fn show_own_variables(&mut self, parameters: bool) -> Result<()> {
        self.show_variables(self.debugger.selected_frame(), parameters, "");
        Ok(())
    }

    fn show_frame_details(&mut self, _: &str) -> Result<()> {
        let (activation, symbols) = (self.debugger.selected_frame(), self.debugger.symbols());
        let registers = activation.frame.registers;
        let mut lines = vec![
            format!(
                "Stack level {}: {}",
                self.debugger.selected_level(),
                self.debugger.describe_frame(activation)
            ),
            format!(" pc = {}, sp = {:#x}", symbols.describe(registers.ip), registers.sp),
        ];
        let lifetime = self.debugger.lifetime_of(activation);
        lines.extend(lifetime.map(|it| {
            format!(" returns to {}, with sp = {:#x}", symbols.describe(it.bounds[1]), it.sp)
        }));
        self.say_all(lines, "")
    }

    fn show_registers(&mut self, names: &str) -> Result<()> {
        let mut evaluator = self.debugger.evaluator(self.debugger.selected_frame());
        let mut show = |name: &str, letter| {
            let name = name.trim_start_matches('$');
            crate::Register::parse(name)
                .ok_or_else(|| Error(format!("Invalid register `{name}'")))?;
            let value = evaluator.evaluate_text(&format!("${name}"))?;
            let shown = evaluator.show(&value, Format { letter, ..Format::default() });
            Ok(if shown.starts_with('<') { "<not saved>".into() } else { shown })
        };
        let mut row = |name: &str| {
            Ok(format!("{name:4}{:12}{:12}", show(name, Some('z'))?, show(name, None)?))
        };
        let rows: Result<Vec<_>> = if names.is_empty() {
            let pairs = Pair::ALL.map(|pair| {
                [format!("{pair:?}"), format!("{:?}", pair.low()), format!("{:?}", pair.high())]
            });
            let mut rows: Vec<_> =
                pairs.iter().map(|names| names.iter().map(|name| row(name)).collect()).collect();
            rows.extend(["SP", "IP"].map(&mut row));
            let status = self.debugger.machine().cpu().status();
            rows.push(Ok(format!("SR  {:#06x}      [{}]", status.bits(), flag_names(status))));
            rows.into_iter().collect()
        } else {
            names.split_whitespace().map(row).collect()
        };
        self.say_all(rows?.iter().map(|row: &String| row.trim_end().into()).collect(), "")
    }

    pub(super) fn show_beam(&mut self, _: &str) -> Result<()> {
        let machine = self.debugger.machine();
        let beam = machine.beam();
        let blank = match (beam.x, beam.y) {
            (_, ..0) => ", in the vertical blank",
            (..0, _) => ", in the horizontal blank",
            _ => "",
        };
        let (cycle, frame) = (machine.cpu().cycles, machine.frames());
        self.say(format_args!(
            "Cycle {cycle}, frame {frame}; the beam is on line {} at x = {}{blank}.",
            beam.line(),
            beam.x
        ));
        Ok(())
    }

    fn show_displays(&mut self, _: &str) -> Result<()> {
        let lines = self.data.displays.iter().map(|it| {
            format!(
                "{}: {}{}",
                it.id,
                if it.letters.is_empty() { String::new() } else { format!("/{} ", it.letters) },
                it.text
            )
        });
        self.say_all(lines.collect(), "There are no auto-display expressions now.")
    }

    fn show_line_addresses(&mut self, location: &str) -> Result<()> {
        let at = self.source_line(location, None)?;
        let symbols = self.debugger.symbols();
        let rows = symbols.inspector.rows().iter().filter(|row| row.source == at).map(|row| {
            let [start, end] =
                [row.range.start, row.range.end].map(|address| symbols.describe(address));
            format!("{} starts at address {start} and ends at {end}.", symbols.file_and_line(at))
        });
        self.say_all(rows.collect(), &format!("{} has no code.", symbols.file_and_line(at)))
    }

    fn show_symbol(&mut self, address: &str) -> Result<()> {
        let address = self.debugger.address_of(address)?;
        self.say_all(
            Vec::from_iter(self.debugger.symbols().name_of(address)),
            &format!("No symbol matches {address:#x}."),
        )
    }

    fn show_functions(&mut self, part: &str) -> Result<()> {
        let symbols = self.debugger.symbols();
        let wanted = symbols.inspector.functions().iter().filter(|function| {
            function.name.contains(part)
                && (!part.is_empty() || symbols.is_own(symbols.line_at(function.range.start)))
        });
        let lines = wanted.map(|function| {
            let line = symbols
                .line_at(function.range.start)
                .map(|at| format!(" at {}", symbols.file_and_line(at)));
            format!("{:#08x}  {}{}", function.range.start, function.name, line.unwrap_or_default())
        });
        self.say_all(lines.collect(), "No function matches.")
    }

    fn show_globals(&mut self, part: &str) -> Result<()> {
        let symbols = self.debugger.symbols();
        let lines =
            symbols.inspector.globals().filter(|variable| variable.name.contains(part)).map(
                |variable| {
                    let declaration = Ty::Declared(variable.ty)
                        .declaration(&variable.name, symbols.inspector.types());
                    format!("{}:\t{declaration};", symbols.file_and_line(variable.declared))
                },
            );
        self.say_all(lines.collect(), "No variable matches.")
    }

    fn show_sources(&mut self, _: &str) -> Result<()> {
        let symbols = self.debugger.symbols();
        let files =
            (0..).zip(symbols.inspector.files()).filter(|&(file, _)| symbols.has_source(file));
        self.say_all(files.map(|(_, name)| name.clone()).collect(), "No source file can be read.")
    }
}

fn flag_names(status: Status) -> String {
    status.iter_names().map(|(name, _)| name).collect::<Vec<_>>().join(" ")
}
