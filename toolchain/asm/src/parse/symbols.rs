//! Defining and naming symbols: ordinary, `.local` to the last ordinary label, and numbered.

use sd8516_diagnostics::{Diagnostic, Span};

use super::lexer::{Cursor, Token};
use super::{Parser, Result, suggestion};
use crate::Label;
use crate::unit::{Definition, Item};

/// Each local label repeats the name of its scope, so a longer name is replaced by a number there.
const LONGEST_SCOPE: usize = 200;

/// A name as it was written.
pub struct Name {
    pub text: String,
    pub span: Span,
    /// A name in quotes is never local, and never hides a register.
    quoted: bool,
}

impl Name {
    /// `name`, `@name`, `"name"` or `@"name"`.
    pub fn read(line: &mut Cursor<'_>) -> Result<Self> {
        let start = line.here();
        line.eat("@");
        let before = *line;
        let (text, quoted) = match line.next()? {
            Token::Name(name) => (name.to_owned(), false),
            Token::Text(bytes) if !bytes.is_empty() && !bytes.contains(&0) => {
                (String::from_utf8_lossy(&bytes).into_owned(), true)
            }
            _ => return Err(before.expected("a name")),
        };
        Ok(Self { text, span: start.to(line.last), quoted })
    }

    fn is_local(&self) -> bool {
        !self.quoted && self.text.starts_with('.')
    }

    /// `.L12`, as compilers write them: seen in the whole file, and left out of the object.
    fn is_temporary(&self) -> bool {
        self.is_local()
            && self
                .text
                .strip_prefix(".L")
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    }
}

impl Parser<'_> {
    fn full_name(&self, name: &Name) -> String {
        if name.is_local() && !name.is_temporary() {
            format!("{}{}", self.scope, name.text)
        } else {
            name.text.clone()
        }
    }

    pub(super) fn symbol(&mut self, name: &Name) -> Label {
        let known = self.unit.entries.len();
        let label = self.unit.symbol(&self.full_name(name));
        if self.unit.entries.len() > known {
            self.unit.entry_mut(label).span = name.span;
            if name.is_local() {
                self.private.push(label);
            }
        }
        label
    }

    pub(super) fn is_defined(&self, name: &Name) -> bool {
        let label = self.unit.names.get(&self.full_name(name));
        label.is_some_and(|&label| !matches!(self.unit.entry(label).definition, Definition::None))
    }

    pub(super) fn define(&mut self, name: &Name, definition: Definition) -> Result<Label> {
        if !name.quoted {
            self.registers.define(&name.text);
        }
        let label = self.symbol(name);
        let entry = self.unit.entry_mut(label);
        match (&entry.definition, &definition) {
            (Definition::None, _) => {}
            // As when a file of constants is included twice.
            (Definition::Constant(old), Definition::Constant(new)) if old == new => {}
            _ => {
                let error =
                    Diagnostic::error(name.span, format!("'{}' is already defined", name.text));
                return Err(error.with_note(entry.span, "the first definition is here"));
            }
        }
        (entry.definition, entry.span) = (definition, name.span);
        if name.is_temporary() {
            entry.name.clear();
        }
        Ok(label)
    }

    /// Takes a `name:` or `1:` if the line goes on with one.
    pub(super) fn label(&mut self, line: &mut Cursor<'_>) -> Result<bool> {
        let mut start = *line;
        let Some((token, span)) = line.eat_label() else { return Ok(false) };
        let label = if let Token::Number(number) = token {
            let label =
                self.numbered.remove(&(number, true)).unwrap_or_else(|| self.unit.temporary());
            self.numbered.insert((number, false), label);
            self.unit.entry_mut(label).definition = Definition::Here;
            label
        } else {
            let name = Name::read(&mut start)?;
            let label = self.define(&name, Definition::Here)?;
            if !name.is_local() {
                let is_short = name.text.len() <= LONGEST_SCOPE;
                self.scope = if is_short { name.text } else { format!("label {}", label.index()) };
            }
            label
        };
        self.push(Item::Label(label), span);
        Ok(true)
    }

    pub(super) fn numbered_label(
        &mut self,
        number: i64,
        forward: bool,
        span: Span,
    ) -> Result<Label> {
        match self.numbered.get(&(number, forward)) {
            Some(&label) => Ok(label),
            None if forward => {
                let label = self.unit.temporary();
                self.unit.entry_mut(label).span = span;
                self.private.push(label);
                self.numbered.insert((number, true), label);
                Ok(label)
            }
            None => Err(Diagnostic::error(span, format!("there is no '{number}:' before this"))),
        }
    }

    /// `NAME value`, with an optional `,` or `=` between.
    pub(super) fn equate(&mut self, line: &mut Cursor<'_>, variable: bool) -> Result<()> {
        let name = Name::read(line)?;
        let _ = line.eat(",") || line.eat("=");
        let definition = self.definition(line)?;
        if variable {
            self.assign(&name, definition)
        } else {
            self.define(&name, definition).map(drop)
        }
    }

    /// Gives a variable a new value. What used the old one keeps it.
    pub(super) fn assign(&mut self, name: &Name, definition: Definition) -> Result<()> {
        let old = self.symbol(name);
        if self.variables.remove(&old) {
            let binding = self.unit.entry_mut(old).binding.take();
            let new = self.unit.rebind(&self.full_name(name));
            self.unit.entry_mut(new).binding = binding;
        }
        let label = self.define(name, definition)?;
        self.variables.insert(label);
        Ok(())
    }

    pub(super) fn check_private_symbols(&mut self) {
        for label in std::mem::take(&mut self.private) {
            let entry = self.unit.entry(label);
            if self.stopped || !matches!(entry.definition, Definition::None) {
                continue;
            }
            let message = if entry.name.is_empty() {
                "no label of this number follows".to_owned()
            } else {
                let hint = suggestion(&entry.name, self.unit.names.keys().map(String::as_str));
                format!("the local label '{}' is not defined{hint}", entry.name)
            };
            self.report(Err(Diagnostic::error(entry.span, message)));
        }
    }
}
