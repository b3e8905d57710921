//! `sd8516 objdump`.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use sd8516_asm::{Style, disassemble};
use sd8516_diagnostics::{read_source, read_source_from};
use sd8516_driver::{Build, Options, parse_size};
use sd8516_object::{
    ADDRESS_SPACE, Archive, Binding, Detail, FileKind, Object, Place, Program, Section, SectionKind,
};

use crate::messages::say;
use crate::quotes::Quotes;

const EXAMPLES: &str = "\
Examples:
  sd8516 objdump game.c
  sd8516 objdump -h -t game";

/// Disassembles objects, archives and programs, with bytes, cycles, symbols and source lines.
#[derive(Parser)]
#[command(name = "sd8516 objdump", disable_help_flag = true, no_binary_name = true, after_help = EXAMPLES)]
pub struct Command {
    /// What to show. C and assembly are compiled first; `-` is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Disassemble the code (the default)
    #[arg(short = 'd', long, short_aliases = ['S', 'l', 'r'], action = clap::ArgAction::Count)]
    disassemble: u8,
    /// Show data as well
    #[arg(short = 'D', long, short_alias = 's')]
    disassemble_all: bool,
    /// List the sections
    #[arg(short = 'h', long)]
    headers: bool,
    /// List the symbols
    #[arg(short = 't', long)]
    syms: bool,
    /// Write only source text, which assembles back to a linked program's bytes
    #[arg(long, conflicts_with_all = ["headers", "syms"])]
    reassemble: bool,
    /// Read a raw memory image that starts at this address, such as 0xC000
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    origin: Option<u32>,
    /// Print help
    #[arg(long, action = clap::ArgAction::Help)]
    help: Option<bool>,
}

fn address(text: &str) -> Result<u32, &'static str> {
    parse_size(text)
        .filter(|&address| address < ADDRESS_SPACE)
        .ok_or("expected an address of up to 24 bits")
}

pub fn main(arguments: Vec<OsString>) -> Result<u8> {
    let arguments = Command::try_parse_from(arguments)?;
    for path in &arguments.files {
        for (title, object) in read(path, arguments.origin)? {
            say(&show(&title, &object, &arguments))?;
        }
    }
    Ok(0)
}

/// The objects in a file, each with a title.
fn read(path: &Path, origin: Option<u32>) -> Result<Vec<(String, Object)>> {
    let name = path.display().to_string();
    let bytes = if name == "-" { read_source_from(std::io::stdin()) } else { read_source(path) };
    let bytes = bytes.context(name.clone())?;
    let alone = |object| vec![(name.clone(), object)];
    let objects = match (origin, FileKind::of(&bytes)) {
        (Some(origin), _) => {
            let fits = bytes.len() <= (ADDRESS_SPACE - origin) as usize;
            ensure!(fits, "{name}: it runs past the end of memory");
            let (name, address, size) = (".text".into(), Some(origin), bytes.len() as u32);
            let section = Section { name, address, size, bytes, ..Section::default() };
            Ok(alone(Object { sections: vec![section], ..Object::default() }))
        }
        (_, Some(FileKind::Object)) => Object::from_bytes(&bytes).map(alone),
        (_, Some(FileKind::Program)) => Program::from_bytes(&bytes).map(|program| {
            vec![(format!("{name}, which starts at ${:06X}", program.entry), program.image)]
        }),
        (_, Some(FileKind::Archive)) => Archive::from_bytes(&bytes).and_then(|archive| {
            let titled = |(member, object)| (format!("{name}({member})"), object);
            let members = archive.members()?.into_iter();
            members.map(|member| archive.member(member, Detail::Whole).map(titled)).collect()
        }),
        (_, None) => {
            Ok(alone(Build::new(&Options::default(), crate::RUNTIME).compile_text(&name, bytes)?))
        }
    };
    objects.context(name)
}

fn show(title: &str, object: &Object, arguments: &Command) -> String {
    let mut out = format!("; {}\n", title.escape_debug());
    if arguments.reassemble {
        return out + &disassemble(object, |_| true, Style::Source);
    }
    if arguments.headers {
        out += "\naddress     size  section\n";
        for section in object.sections.iter().filter(|section| section.size > 0) {
            let address =
                section.address.map_or("      -".to_owned(), |address| format!("${address:06X}"));
            let _ = writeln!(out, "{address} {:>8}  {}", section.size, section.name.escape_debug());
        }
    }
    if arguments.syms {
        out += &symbol_table(object);
    }
    if arguments.disassemble > 0
        || arguments.disassemble_all
        || !(arguments.headers || arguments.syms)
    {
        let mut quotes = Quotes::default();
        let mut text_of = |file: &str, line| quotes.line(file, line);
        let wanted =
            |section: &Section| arguments.disassemble_all || section.kind == SectionKind::Code;
        out += &disassemble(object, wanted, Style::Annotated(&mut text_of));
    }
    out
}

fn symbol_table(object: &Object) -> String {
    let mut out = "\nvalue       size  binding  section and name\n".to_owned();
    for symbol in object.symbols.iter().filter(|symbol| symbol.is_named()) {
        let (value, section) = match symbol.place {
            Place::Undefined => (0, "(undefined)"),
            Place::Absolute(value) => (value, "(absolute)"),
            Place::Common { .. } => (0, "(common)"),
            Place::Section { section, offset } => {
                let section = &object.sections[section as usize];
                (section.address.unwrap_or(0) + offset, section.name.as_str())
            }
        };
        let binding = match symbol.binding {
            Binding::Local => "local",
            Binding::Global | Binding::Implicit => "global",
            Binding::Weak => "weak",
        };
        let (section, name) = (section.escape_debug(), symbol.name.escape_debug());
        let _ = writeln!(out, "${value:06X} {:>8}  {binding:<7}  {section} {name}", symbol.size);
    }
    out
}
