//! The SD-8516 linker. `docs/toolchain.md` describes what it does for its users.
//!
//! ```text
//! resolve names and pull in library members -> keep what is reached -> place -> relocate and merge
//! ```

mod addressed;
mod collect;
mod entry;
mod error;
mod map;
mod output;
mod place;
mod resolve;
mod synthetic;

pub use error::{Error, Mention};
pub use resolve::{Library, Linker, Module};

use sd8516_object::{ADDRESS_SPACE, Detail, Program};

/// The symbol at which a program starts, if it has one.
pub const START_SYMBOL: &str = "_start";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The symbol to start at, in place of [`START_SYMBOL`].
    pub entry: Option<String>,
    /// Symbols to keep, and to take from libraries, although nothing refers to them.
    pub required: Vec<String>,
    /// Symbols that the command line defines. They beat a library's.
    pub definitions: Vec<(String, Meaning)>,
    /// The RAM that the program must fit in. All 16 MiB by default.
    pub ram: Option<u32>,
    /// A C program's stack. By default it follows from the RAM that the program is run with.
    pub stack_size: Option<u32>,
    pub map: bool,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    Number(u32),
    /// Whatever this other symbol means, plus a number.
    Alias(String, i32),
}

#[derive(Debug)]
pub struct Linked {
    pub program: Program,
    /// Empty unless [`Options::map`] asks for it.
    pub map: String,
}

/// Links named objects with what they need from `libraries`.
pub fn link(
    objects: Vec<Module>,
    libraries: &[Library<'_>],
    options: &Options,
) -> Result<Linked, Vec<Error>> {
    let mut linker = Linker::resolve(objects, libraries, options, Detail::Whole)?;
    linker.add_synthetic_module();
    let entry = linker.entry_symbol(options).map_err(|error| vec![error])?;
    let live = linker.collect(entry, options)?;
    let ram = options.ram.filter(|_| !linker.is_checked()).unwrap_or(ADDRESS_SPACE);
    let layout = linker.place(&live, entry.is_none(), ram).map_err(|error| vec![error])?;
    linker.plan_memory(&layout, options);
    let map = if options.map { linker.map(&layout) } else { String::new() };
    let image = linker.output(&layout)?;
    let entry = linker.entry_address(entry, &layout, &image).map_err(|error| vec![error])?;
    let mut program = Program { entry, image };
    program.fit_ram(ram).map_err(|error| vec![Error::new(error.0)])?;
    Ok(Linked { program, map })
}
