//! Collects what the conversions make: the two headers, the records in C, and an object with the bulk.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use sd8516_object::{Binding, Object, Place, Section, SectionKind, Symbol, SymbolKind};

use crate::{C_HEADER, Error, LIBRARY_HEADER, Result};

/// The machine's 16 MiB, less room for a program.
const MOST_MEBIBYTES: usize = 15;
/// Of the C that describes the assets, most of it for maps' objects.
const MOST_SOURCE_MEBIBYTES: usize = 8;

/// What the generated files define for themselves, and what every program does.
const OWN_NAMES: [&str; 4] = ["assets_palette", "assets_load_palette", "ASSETS_COLOURS", "main"];

/// A program's assets.
#[derive(Default)]
pub struct Converted {
    /// The text of [`C_HEADER`].
    pub c_header: String,
    /// The text of [`crate::ASSEMBLY_HEADER`].
    pub assembly_header: String,
    /// C that defines the header's records.
    pub source: String,
    /// The arrays that the records point to.
    pub object: Object,
}

pub(crate) struct Output<'a> {
    is_reserved: &'a dyn Fn(&str) -> bool,
    made: Converted,
    /// The asset that is being converted.
    path: PathBuf,
    /// Which asset each name came from.
    names: FxHashMap<String, PathBuf>,
    /// The names of the arrays that equal ones can share, by their type and contents.
    shared: FxHashMap<(&'static str, Vec<u8>), String>,
    private_names: usize,
    size: usize,
}

impl<'a> Output<'a> {
    pub fn new(is_reserved: &'a dyn Fn(&str) -> bool) -> Self {
        let (made, path, names, shared) = Default::default();
        Self { is_reserved, made, path, names, shared, private_names: 0, size: 0 }
    }

    pub fn begin(&mut self, path: &Path) {
        self.path = path.to_owned();
        self.made.c_header.push('\n');
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub fn claim(&mut self, name: &str) -> Result<()> {
        if OWN_NAMES.contains(&name) || (self.is_reserved)(name) {
            let problem = format!(
                "it would define {name}, which C or its libraries have taken; choose another name"
            );
            return Err(Error::new(&self.path, problem));
        }
        let Some(other) = self.names.insert(name.to_owned(), self.path.clone()) else {
            return Ok(());
        };
        let problem = format!("it and {} would both be {name}; rename one", other.display());
        Err(Error::new(&self.path, problem))
    }

    pub fn check_room(&self, size: usize) -> Result<()> {
        if self.size.saturating_add(size) <= MOST_MEBIBYTES << 20 {
            return Ok(());
        }
        let problem = format!(
            "it needs {size} bytes, and takes the assets past the limit of {MOST_MEBIBYTES} MiB"
        );
        Err(Error::new(&self.path, problem))
    }

    /// A number, in capitals, for both C and assembly.
    pub fn constant(&mut self, name: &str, value: usize) -> Result<()> {
        let name = name.to_ascii_uppercase();
        self.claim(&name)?;
        self.define(&name, value);
        Ok(())
    }

    fn define(&mut self, name: &str, value: usize) {
        let _ = writeln!(self.made.c_header, "#define {name} {value}");
        let _ = writeln!(self.made.assembly_header, "        .equ {name} {value}");
    }

    /// An array that the header declares.
    pub fn array(&mut self, element: &str, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.claim(name)?;
        let _ = writeln!(self.made.c_header, "extern const {element} {name}[];");
        self.add_section(name, SectionKind::ReadOnly, bytes)
    }

    /// An array that only records refer to. Returns its name.
    pub fn shared_array(&mut self, element: &'static str, bytes: Vec<u8>) -> Result<String> {
        let key = (element, bytes);
        if let Some(name) = self.shared.get(&key) {
            return Ok(name.clone());
        }
        let name = self.private_name();
        self.add_source(&format!("extern const {element} {name}[];"))?;
        self.add_section(&name, SectionKind::ReadOnly, key.1.clone())?;
        self.shared.insert(key, name.clone());
        Ok(name)
    }

    /// Bytes that the game library changes. Returns their name.
    pub fn writable_bytes(&mut self, bytes: Vec<u8>) -> Result<String> {
        let name = self.private_name();
        self.add_source(&format!("extern uint8_t {name}[];"))?;
        self.add_section(&name, SectionKind::Data, bytes)?;
        Ok(name)
    }

    /// A struct that the header declares.
    pub fn record(&mut self, kind: &str, name: &str, fields: &str) -> Result<()> {
        self.claim(name)?;
        let _ = writeln!(self.made.c_header, "extern const {kind} {name};");
        self.add_source(&format!("const {kind} {name} = {{{fields}}};"))
    }

    /// An array with these initialisers that only records refer to. Returns its name, or a null pointer.
    pub fn list(&mut self, element: &str, items: &[String]) -> Result<String> {
        if items.is_empty() {
            return Ok("0".to_owned());
        }
        let name = self.private_name();
        self.add_source(&format!("static {element} const {name}[] = {{{}}};", items.join(",\n")))?;
        Ok(name)
    }

    pub fn palette(&mut self, colours: &[u32]) {
        self.made.c_header.push('\n');
        self.define("ASSETS_COLOURS", colours.len());
        self.made.c_header += "extern const uint32_t assets_palette[ASSETS_COLOURS];\n\
            /* Makes that the screen's palette. A C program starts with this done. */\n\
            void assets_load_palette(void);\n";
        let colours: Vec<_> = colours.iter().map(u32::to_string).collect();
        let _ = writeln!(
            self.made.source,
            "const uint32_t assets_palette[] = {{{}}};\n\
             __attribute__((constructor(101))) void assets_load_palette(void) {{\n\
             palette_load(0, assets_palette, ASSETS_COLOURS); }}",
            colours.join(", ")
        );
    }

    /// These modes would silently show the pictures in the wrong colours.
    pub fn forbid_16_colour_modes(&mut self) {
        let error = r#"GCC error \"the pictures use colours above 15: give them a palette.png, or put 'colours = 16' in assets.toml\""#;
        for mode in ["MODE_320X200X16", "MODE_128X128X16"] {
            let _ = writeln!(self.made.c_header, "#define {mode} _Pragma(\"{error}\") {mode}");
        }
    }

    fn private_name(&mut self) -> String {
        self.private_names += 1;
        format!("__asset_{}", self.private_names)
    }

    fn add_source(&mut self, line: &str) -> Result<()> {
        let _ = writeln!(self.made.source, "{line}");
        self.check_source(0)
    }

    /// Refuses if `more` bytes of C would be too many.
    pub fn check_source(&self, more: usize) -> Result<()> {
        if self.made.source.len() + more <= MOST_SOURCE_MEBIBYTES << 20 {
            return Ok(());
        }
        let limit = format!("{MOST_SOURCE_MEBIBYTES} MiB");
        Err(Error::new(&self.path, format!("the maps' objects and properties pass {limit} of C")))
    }

    /// Each array has its own, so that the linker drops those that are not used.
    fn add_section(&mut self, name: &str, kind: SectionKind, bytes: Vec<u8>) -> Result<()> {
        self.check_room(bytes.len())?;
        self.size += bytes.len();
        let Object { sections, symbols, .. } = &mut self.made.object;
        let size = bytes.len() as u32;
        symbols.push(Symbol {
            name: name.to_owned(),
            binding: Binding::Global,
            kind: SymbolKind::Data,
            place: Place::Section { section: sections.len() as u32, offset: 0 },
            size,
        });
        let name = format!("{}.{name}", kind.name());
        sections.push(Section { name, kind, align: 1, size, bytes, ..Section::default() });
        Ok(())
    }

    pub fn finish(self) -> Converted {
        const NOTICE: &str = "Made from the project's assets by each build.";
        let Converted { c_header, assembly_header, source, object } = self.made;
        Converted {
            c_header: format!(
                "/* {NOTICE} */\n#ifndef _ASSETS_H\n#define _ASSETS_H\n\n\
                 #include <{LIBRARY_HEADER}> // IWYU pragma: export\n{c_header}\n#endif\n"
            ),
            assembly_header: format!(
                "; {NOTICE}\n.ifndef _ASSETS_INC\n.equ _ASSETS_INC 1\n{assembly_header}.endif\n"
            ),
            source: format!("#include <{C_HEADER}>\n{source}"),
            object: Object { compiled: true, ..object },
        }
    }
}

/// `text` as a C string. Nothing in it can end the string or start a trigraph.
pub(crate) fn c_string(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b" _-.,".contains(&byte) {
            literal.push(byte.into());
        } else {
            let _ = write!(literal, "\\{byte:03o}");
        }
    }
    literal + "\""
}
