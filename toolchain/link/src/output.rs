//! Builds the program's image: relocated bytes, merged into as few sections as will do, with symbols and lines.

use rustc_hash::FxHashMap;
use sd8516_object::{
    CODE_MARK, DATA_MARK, Line, LineFlags, Object, Place, Placement, Section, SectionKind, Symbol,
};

use crate::Error;
use crate::place::Layout;
use crate::resolve::{Linker, SectionId, SymbolId};

impl Linker {
    pub(crate) fn address(&self, id: SymbolId, layout: &Layout) -> Option<u32> {
        match self.symbol(id).place {
            Place::Absolute(value) => Some(value),
            Place::Section { section, offset } => {
                Some(layout.addresses[id.module][section as usize]? + offset)
            }
            Place::Undefined | Place::Common { .. } => None,
        }
    }

    /// The address of the definition that a symbol stands for.
    pub(crate) fn meant_address(&self, wanted: SymbolId, layout: &Layout) -> Option<u32> {
        self.address(*self.meanings(&wanted).first()?, layout)
    }

    pub(crate) fn output(&self, layout: &Layout) -> Result<Object, Vec<Error>> {
        let mut image = Object {
            compiled: self.modules.iter().any(|module| module.object.compiled),
            ..Object::default()
        };
        // By input section: the image's section that holds it.
        let mut homes = self.per_section(None);
        let files = self.gather_debug_data(layout, &mut image);
        for &(address, id) in layout.order.iter().filter(|(_, id)| self.section(*id).size > 0) {
            let section = self.section(id);
            let continues = |last: &Section| {
                last.kind == section.kind
                    && last.address.map(|start| start + last.size) == Some(address)
            };
            if !image.sections.last().is_some_and(continues) {
                let (name, kind) = (section.kind.name().to_owned(), section.kind);
                image.sections.push(Section {
                    name,
                    kind,
                    address: Some(address),
                    align: 1,
                    ..Section::default()
                });
            }
            let index = image.sections.len() - 1;
            let home = &mut image.sections[index];
            let start = home.size;
            homes[id.module][id.index] = Some((index as u32, start));
            home.size += section.size;
            home.bytes.extend_from_slice(&section.bytes);
            if section.kind != SectionKind::Zero {
                self.relocate(id, layout, &mut home.bytes[start as usize..])
                    .map_err(|error| vec![error])?;
            }
            if let Some(&last) = home.lines.last().filter(|_| section.line_at(0).is_none()) {
                home.lines.push(Line { offset: start, line: 0, flags: LineFlags::empty(), ..last });
            }
            home.lines.extend(section.lines.iter().map(|line| Line {
                offset: start + line.offset,
                file: files[id.module][line.file as usize],
                ..*line
            }));
        }
        image.symbols = self.output_symbols(layout, &homes);
        self.mark_addressed_functions(layout, &mut image);
        Ok(image)
    }

    /// Gives the image every object's files and debugging data. Returns the new number of each file, by object.
    fn gather_debug_data(&self, layout: &Layout, image: &mut Object) -> Vec<Vec<u32>> {
        let (mut numbers, mut renumbered) = (FxHashMap::default(), Vec::new());
        for (module, addresses) in self.modules.iter().zip(&layout.addresses) {
            let number = |name| {
                *numbers.entry(name).or_insert_with(|| {
                    image.files.push(String::clone(name));
                    image.files.len() as u32 - 1
                })
            };
            let files: Vec<_> = module.object.files.iter().map(number).collect();
            let sections = module
                .object
                .sections
                .iter()
                .map(|section| section.size)
                .zip(addresses.iter().copied());
            image.debug.link(
                &module.object.debug,
                Placement { sections: sections.collect(), files: files.clone() },
            );
            renumbered.push(files);
        }
        renumbered
    }

    fn relocate(&self, id: SectionId, layout: &Layout, bytes: &mut [u8]) -> Result<(), Error> {
        for relocation in &self.section(id).relocations {
            let wanted = id.symbol_of(relocation);
            relocation.apply(bytes, self.meant_address(wanted, layout).unwrap_or(0)).map_err(
                |value| {
                    let (name, user) =
                        (&self.symbol(wanted).name, self.describe(id, relocation.offset));
                    let what =
                        if name.is_empty() { "an address".to_owned() } else { format!("'{name}'") };
                    let message = format!(
                        "{what} comes to ${value:06X}, but {user} has {} bits for it",
                        relocation.width * 8
                    );
                    self.error_at(id, relocation.offset, name, message)
                },
            )?;
        }
        Ok(())
    }

    fn output_symbols(&self, layout: &Layout, homes: &[Vec<Option<(u32, u32)>>]) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        // By input section: where its last mark is, and whether that starts data.
        let mut last_marks = self.per_section((0, false));
        for id in self.symbols() {
            let symbol = self.symbol(id);
            let Some(address) = self.address(id, layout) else { continue };
            if symbol.name.is_empty() || self.meanings(&id) != [id] {
                continue;
            }
            let mut place = Place::Absolute(address);
            if let Place::Section { section: input, offset } = symbol.place {
                if let Some((section, start)) = homes[id.module][input as usize] {
                    place = Place::Section { section, offset: start + offset };
                }
                if !symbol.is_named() {
                    let last = &mut last_marks[id.module][input as usize];
                    *last = (offset, symbol.name == DATA_MARK).max(*last);
                }
            }
            symbols.push(Symbol { place, ..symbol.clone() });
        }
        // Data at the end of one section must not swallow the code of the next. A mark there comes later, and wins.
        let ends_in_data = self.sections().filter(|id| last_marks[id.module][id.index].1);
        let resumptions = ends_in_data.filter_map(|id| {
            let (section, start) = homes[id.module][id.index]?;
            let place = Place::Section { section, offset: start + self.section(id).size };
            Some(Symbol { name: CODE_MARK.to_owned(), place, ..Symbol::default() })
        });
        resumptions.chain(symbols).collect()
    }
}
