//! Places in the program, as the user names them.

use std::path::{Path, PathBuf};

use sd8516_inspect::{Call, Frame, SourceLine};

use crate::{Activation, Debugger, Result, Symbols, fail};

/// It keeps its meaning when the program is built again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Line(PathBuf, u32),
    /// A function or a label, in one file or in any.
    Name(Option<PathBuf>, String),
    Address(u32),
}

impl Location {
    /// Where to stop: once in each copy of the code.
    pub fn addresses(&self, symbols: &Symbols) -> Result<Vec<u32>> {
        let inspector = &symbols.inspector;
        let mut addresses = match self {
            &Location::Address(address) => vec![address],
            Location::Line(file, line) => match inspector.addresses_of_line(file, *line) {
                Some((_, addresses)) => addresses,
                None => {
                    symbols.file_named(file)?;
                    fail!(
                        "There is no code at line {line} of \"{}\", or later in the same function.",
                        file.display()
                    )
                }
            },
            Location::Name(file, name) => {
                let mut addresses = inspector.addresses_of_function(name);
                if let Some(label) = symbols.label(name).filter(|label| label.is_code) {
                    let is_assembly =
                        inspector.function_at(label.address).is_none_or(|it| it.scope.is_none());
                    if addresses.is_empty() || is_assembly && addresses.contains(&label.address) {
                        addresses = vec![label.address];
                    }
                }
                if let Some(file) = file {
                    let is_in_file = |at: SourceLine| inspector.file_path(at.file).ends_with(file);
                    addresses.retain(|&address| symbols.line_at(address).is_some_and(is_in_file));
                }
                if addresses.is_empty() {
                    let names = inspector.functions().iter().map(|function| &*function.name);
                    let near = sd8516_diagnostics::did_you_mean(name, names);
                    let hint =
                        near.map_or(String::new(), |near| format!(" Did you mean \"{near}\"?"));
                    fail!("Function \"{name}\" not defined.{hint}");
                }
                addresses
            }
        };
        addresses.sort_unstable();
        addresses.dedup();
        Ok(addresses)
    }

    /// For each address, a frame without registers in the function that is meant. Calls that are inlined there may
    /// start at the same address.
    pub fn sites(&self, symbols: &Symbols) -> Result<Vec<Activation>> {
        let inspector = &symbols.inspector;
        let line = match self {
            Location::Line(file, line) => inspector.addresses_of_line(file, *line).map(|it| it.0),
            _ => None,
        };
        let is_meant = |call: &Call| match self {
            Location::Name(_, name) => call.name == name,
            _ => line.is_some() && call.source == line,
        };
        let site = |address| Activation {
            frame: Frame { address, ..Frame::default() },
            depth: 0,
            inlined: inspector.calls_at(address).iter().position(is_meant).unwrap_or(0),
        };
        Ok(self.addresses(symbols)?.into_iter().map(site).collect())
    }
}

impl Symbols {
    /// `name` is a whole path or its last components.
    pub fn file_named(&self, name: &Path) -> Result<u32> {
        let files = (0..self.inspector.files().len() as u32)
            .filter(|&file| self.inspector.file_path(file).ends_with(name));
        match files.min_by_key(|&file| !self.has_source(file)) {
            Some(file) => Ok(file),
            None => fail!("No source file named {}.", name.display()),
        }
    }
}

impl Debugger {
    /// The selected frame's line or, before the program has got to one of its own, its first.
    pub(crate) fn current_line(&self) -> Option<SourceLine> {
        let line = self.selected_frame().source(&self.symbols);
        if self.symbols.is_own(line) { line } else { self.symbols.line_at(self.symbols.start?) }
    }

    /// Reads `LINE`, `FILE:LINE`, `+LINES`, `-LINES`, `FUNCTION`, `FILE:FUNCTION` or `*ADDRESS`. Bare numbers count
    /// in the file of `near`.
    pub fn parse_location(&mut self, text: &str, near: Option<SourceLine>) -> Result<Location> {
        if text.is_empty() {
            return Ok(Location::Address(self.selected_frame().frame.registers.ip));
        }
        if text.starts_with(['*', '$']) || text.starts_with("0x") {
            let text = text.strip_prefix('*').unwrap_or(text);
            return self.address_of(text).map(Location::Address);
        }
        let (file, place) = match text.rsplit_once(':') {
            Some((file, place)) => {
                (Some(PathBuf::from(file.trim().trim_matches(['"', '\'']))), place.trim())
            }
            None => (None, text),
        };
        let Ok(number) = place.parse::<i64>() else {
            return Ok(Location::Name(file, place.into()));
        };
        let (file, origin) = match (file, near.or_else(|| self.current_line())) {
            (Some(file), _) => (file, 0),
            (None, Some(near)) => (
                self.symbols.inspector.file_path(near.file),
                if place.starts_with(['+', '-']) { near.line } else { 0 },
            ),
            (None, None) => fail!("The program has no source lines."),
        };
        Ok(Location::Line(
            file,
            number.saturating_add(origin.into()).clamp(1, u32::MAX.into()) as u32,
        ))
    }

    /// Where an expression points. A label stands for its address, as in assembly.
    pub fn address_of(&mut self, text: &str) -> Result<u32> {
        let is_variable = self
            .symbols
            .inspector
            .variable(text, self.selected_frame().call(&self.symbols).as_ref());
        match self.symbols.label(text) {
            Some(label) if is_variable.is_none() => Ok(label.address),
            _ => self
                .compute(|it| it.evaluate_text(text).and_then(|value| it.pointee_address(&value))),
        }
    }
}
