//! Link errors, with the source lines that they concern.

use sd8516_object::Place;

use crate::resolve::{Linker, SectionId, SymbolId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub at: Option<Mention>,
    pub note: Option<Box<Error>>,
    /// Something did not fit in memory.
    pub lacks_room: bool,
}

/// A source line, and the name on it to point at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub file: String,
    pub line: u32,
    pub name: String,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), at: None, note: None, lacks_room: false }
    }

    #[must_use]
    pub fn with_note(self, note: Self) -> Self {
        Self { note: Some(Box::new(note)), ..self }
    }
}

impl Linker {
    /// An error at the line that produced a section's byte.
    pub(crate) fn error_at(
        &self,
        id: SectionId,
        offset: u32,
        name: &str,
        message: String,
    ) -> Error {
        let files = &self.modules[id.module].object.files;
        let at = self.section(id).line_at(offset).map(|line| Mention {
            file: files[line.file as usize].clone(),
            line: line.line,
            name: name.to_owned(),
        });
        Error { at, ..Error::new(message) }
    }

    pub(crate) fn error_at_symbol(&self, id: SymbolId, message: String) -> Error {
        let symbol = self.symbol(id);
        let Place::Section { section, offset } = symbol.place else { return Error::new(message) };
        self.error_at(
            SectionId { module: id.module, index: section as usize },
            offset,
            &symbol.name,
            message,
        )
    }

    /// "'name' in file", for the function or variable that holds a section's byte.
    pub(crate) fn describe(&self, id: SectionId, at: u32) -> String {
        let module = &self.modules[id.module];
        let holders = module.object.symbols.iter().filter_map(|symbol| match symbol.place {
            Place::Section { section, offset }
                if section as usize == id.index && offset <= at && symbol.is_named() =>
            {
                Some((offset, symbol))
            }
            _ => None,
        });
        match holders.max_by_key(|&(offset, symbol)| (at - offset < symbol.size, offset)) {
            Some((_, symbol)) => format!("'{}' in {}", symbol.name, module.name),
            None => format!("section {} of {}", self.section(id).name, module.name),
        }
    }
}
