//! All that is known of the program before it runs: debug information, labels and source text.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use sd8516_diagnostics::{SourceFile, SourceMap};
use sd8516_inspect::{Inspector, SourceLine};
use sd8516_object::{DATA_MARK, Place, Program, SectionKind, Symbol};

/// A symbol of the linker's, which is all that assembly has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub name: String,
    pub address: u32,
    /// As declared, or else up to the next label.
    pub size: u32,
    pub is_code: bool,
    pub is_kernal: bool,
}

pub struct Symbols {
    pub inspector: Inspector,
    /// Where the program's own code starts: after `main`'s prologue, or at its entry.
    pub start: Option<u32>,
    /// In order of address.
    labels: Vec<Label>,
    constants: HashMap<String, u32>,
    /// By the inspector's number. `None` is a file that cannot be read, as the library's cannot.
    sources: Vec<Option<Arc<SourceFile>>>,
    has_sources: bool,
}

impl Symbols {
    pub fn new(
        program: Option<&Program>,
        kernal: &Program,
        read_source: impl Fn(&Path) -> Option<Vec<u8>>,
    ) -> Symbols {
        let programs = || program.into_iter().chain([kernal]);
        let inspector = Inspector::new(programs());
        let mut labels: Vec<_> =
            programs().flat_map(|it| labels_of(it, std::ptr::eq(it, kernal))).collect();
        labels.sort_by_key(|label| label.address);
        let symbols = programs().flat_map(|program| &program.image.symbols);
        let constants = symbols.filter_map(|symbol| match symbol.place {
            Place::Absolute(value) => Some((symbol.name.clone(), value)),
            _ => None,
        });
        let mut map = SourceMap::new();
        let sources: Vec<_> = (0..inspector.files().len() as u32)
            .map(|file| {
                let text = read_source(&inspector.file_path(file))?;
                let id =
                    (text.len() < map.room()).then(|| map.add(inspector.file_name(file), text))?;
                Some(map.file(id).clone())
            })
            .collect();
        let main =
            inspector.functions().iter().find(|it| &*it.name == "main" && it.scope.is_some());
        Symbols {
            start: main.map(|main| main.body).or(program.map(|program| program.entry)),
            labels,
            constants: constants.collect(),
            has_sources: sources.iter().any(Option::is_some),
            sources,
            inspector,
        }
    }

    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// The program's label comes before the KERNAL's of the same name.
    pub fn label(&self, name: &str) -> Option<&Label> {
        self.labels.iter().filter(|label| label.name == name).min_by_key(|label| label.is_kernal)
    }

    pub fn constant(&self, name: &str) -> Option<u32> {
        self.constants.get(name).copied()
    }

    /// Such as `main+12`, if a function, a label or a device register holds the address.
    pub fn name_of(&self, address: u32) -> Option<String> {
        let compiled = self.inspector.function_at(address).filter(|it| it.scope.is_some());
        let label = || {
            let before = &self.labels[..self.labels.partition_point(|it| it.address <= address)];
            let label =
                before.last().filter(|label| address - label.address < label.size.max(1))?;
            Some((label.name.as_str(), label.address))
        };
        let register = || {
            let registers =
                sd8516_map::entries().filter(|it| !matches!(it.kind, sd8516_map::Kind::Area(_)));
            let mut places =
                registers.map(|entry| (entry.name, entry.value as u32, entry.kind.size()));
            places
                .find(|&(_, start, size)| address.wrapping_sub(start) < size)
                .map(|it| (it.0, it.1))
        };
        let (name, start) =
            compiled.map(|it| (&*it.name, it.range.start)).or_else(label).or_else(register)?;
        Some(if start == address { name.into() } else { format!("{name}+{}", address - start) })
    }

    /// Such as `0x30112 <main+12>`.
    pub fn describe(&self, address: u32) -> String {
        match self.name_of(address) {
            Some(name) => format!("{address:#x} <{name}>"),
            None => format!("{address:#x}"),
        }
    }

    pub fn line_at(&self, address: u32) -> Option<SourceLine> {
        self.inspector.row_at(address).map(|row| row.source)
    }

    /// Such as `game.c:12`.
    pub fn file_and_line(&self, at: SourceLine) -> String {
        format!("{}:{}", self.inspector.file_name(at.file), at.line)
    }

    pub fn has_source(&self, file: u32) -> bool {
        self.sources.get(file as usize).is_some_and(Option::is_some)
    }

    /// Whether stepping stops on this line: it does not in the library or the KERNAL.
    pub fn is_own(&self, at: Option<SourceLine>) -> bool {
        at.is_some_and(|at| self.has_source(at.file) || !self.has_sources)
    }

    /// Whether this is in `main`, or in the routine that an assembly program starts with.
    pub fn is_in_main(&self, address: u32) -> bool {
        let function = self.inspector.function_at(address);
        function.zip(self.start).is_some_and(|(function, start)| function.range.contains(&start))
    }

    /// `None` past the end of the file.
    pub fn text(&self, at: SourceLine) -> Option<String> {
        let file = self.sources.get(at.file as usize)?.as_ref()?;
        let (last, _) =
            file.line_and_column(file.start() + file.text().len().checked_sub(1)? as u32);
        let bytes = (1..=last).contains(&at.line).then(|| file.line(at.line))?;
        Some(String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}').into())
    }
}

fn labels_of(program: &Program, is_kernal: bool) -> Vec<Label> {
    let all = program.image.symbols.iter().filter_map(|symbol| match symbol.place {
        Place::Section { section, offset } => Some((section, offset, symbol)),
        _ => None,
    });
    let marks = all.clone().filter(|(.., symbol)| symbol.name == DATA_MARK);
    let data: HashSet<_> = marks.map(|(section, offset, _)| (section, offset)).collect();
    let mut placed: Vec<_> = all.filter(|(.., symbol)| symbol.is_named()).collect();
    placed.sort_by_key(|&(section, offset, symbol)| (section, offset, symbol.size));
    let label = |&(index, offset, symbol): &(_, u32, &Symbol)| {
        let section = &program.image.sections[index as usize];
        let next = placed.get(placed.partition_point(|it| (it.0, it.1) <= (index, offset)));
        let end = next.filter(|next| next.0 == index).map_or(section.size, |next| next.1);
        let address = section.address.unwrap_or(0) + offset;
        Label {
            name: symbol.name.clone(),
            address,
            size: if symbol.size == 0 { end.saturating_sub(offset) } else { symbol.size },
            is_code: section.kind == SectionKind::Code && !data.contains(&(index, offset)),
            is_kernal,
        }
    };
    placed.iter().map(label).collect()
}
